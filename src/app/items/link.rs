//! `link`: edges between items. One is written once, on the item that depends.

use super::progress::any_started;
use super::view::{Changed, view_of};
use crate::app::claims;
use crate::app::project::{Edit, Project};
use crate::error::{Code, Error, Result};
use crate::store::config::Layout;
use crate::work::graph::Graph;
use crate::work::id::ItemId;
use crate::work::item::Item;
use crate::work::key::Key;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Edge {
    BlockedBy,
    Parent,
    Related,
    Enables,
}

impl Edge {
    fn key(self) -> Key {
        match self {
            Self::BlockedBy => Key::BlockedBy,
            Self::Parent => Key::Parent,
            Self::Related => Key::Related,
            Self::Enables => Key::Enables,
        }
    }
}

/// Adds or removes all of `edges`, or none.
pub fn link(
    project: &Project,
    name: &str,
    edges: &[(Edge, String)],
    remove: bool,
) -> Result<Changed> {
    let mut edit = project.begin_edit()?;
    let mut item = claims::find_locked(&edit, name)?;
    link_in(&mut edit, &mut item, edges, remove)?;
    edit.commit()?;
    Ok(Changed { item: view_of(project, &item)? })
}

/// The same as part of a larger edit. It saves the item.
pub fn link_in(
    edit: &mut Edit<'_>,
    item: &mut Item,
    edges: &[(Edge, String)],
    remove: bool,
) -> Result<()> {
    let (project, earlier_parent) = (edit.project, item.parent());
    if remove {
        unlink(edit, item, edges)?;
    } else {
        add_edges(project, item, edges)?;
    }
    claims::save(edit, item)?;
    claims::refile_all(edit, &earlier_parent.iter().chain(&item.parent()).collect::<Vec<_>>())?;
    if project.config.layout == Layout::ByStatus {
        claims::refile_all(edit, &project.catalog()?.graph()?.descendants(&item.id))?;
    }
    Ok(())
}

/// The ID that `name` means. An unreadable file's ID will do, since it still blocks.
pub fn link_target(project: &Project, name: &str) -> Result<ItemId> {
    let error = match claims::find_here(project, name) {
        Ok(item) => return Ok(item.id),
        Err(error) => error,
    };
    let id = ItemId::new(name);
    let is_taken = error.code == Code::Unreadable && !project.catalog()?.paths_of(&id)?.is_empty();
    if is_taken { Ok(id) } else { Err(error) }
}

fn add_edges(project: &Project, item: &mut Item, edges: &[(Edge, String)]) -> Result<()> {
    let mut added = Vec::new();
    for (edge, name) in edges {
        let other = link_target(project, name)?;
        if other.eq_ignore_ascii_case(&item.id) {
            return Err(Error::refused(
                Code::SelfLink,
                format!("{other} cannot be linked to itself"),
            )
            .hint("name another item"));
        }
        if *edge != Edge::Parent {
            item.add_to(edge.key(), &other)?;
        } else if item.parent().as_ref() != Some(&other) {
            guard_inherited_blockers(project, item)?;
            if !item.is_open() {
                // Its old work would stand for the parent's.
                let command = format!("sprag link {} --parent {other}", item.id);
                project.require_person("give a parent to an item that has ended", &command)?;
            }
            item.set(edge.key(), other.as_str())?;
            note_who_gave_parent(project, item)?;
        }
        added.push((*edge, other));
    }
    refuse_cycle(project, &item.id, |graph| {
        for (edge, other) in &added {
            match edge {
                Edge::BlockedBy => graph.add_blocker(&item.id, other),
                Edge::Parent => graph.set_parent(&item.id, other),
                Edge::Related | Edge::Enables => {}
            }
        }
    })
}

/// An agent may not split its way round a parent's gates, so its splits are known as such.
pub(super) fn note_who_gave_parent(project: &Project, item: &mut Item) -> Result<()> {
    let is_agent = project.caller.is_agent();
    if item.evidence().parent_by_agent == is_agent {
        return Ok(());
    }
    item.update_evidence(|evidence| evidence.parent_by_agent = is_agent)
}

/// Refuses the edges that `add` makes on `id` if they close a circle.
pub fn refuse_cycle(project: &Project, id: &ItemId, add: impl FnOnce(&mut Graph)) -> Result<()> {
    let circle_in = |graph: &Graph| -> Vec<String> {
        graph.cycle_from(id).into_iter().flatten().map(ItemId::to_string).collect()
    };
    let mut graph = project.catalog()?.graph()?;
    let earlier = circle_in(&graph);
    add(&mut graph);
    let mut circle = circle_in(&graph);
    if circle.is_empty() || circle == earlier {
        return Ok(());
    }
    if circle.len() > 12 {
        circle.splice(6..circle.len() - 4, ["…".to_owned()]);
    }
    Err(Error::refused(Code::Cycle, format!("that would make a cycle: {}", circle.join(" -> ")))
        .hint("remove one of its links first, with `sprag link --remove`"))
}

fn unlink(edit: &mut Edit<'_>, item: &mut Item, edges: &[(Edge, String)]) -> Result<()> {
    let project = edit.project;
    let mut others = Vec::new();
    for (edge, name) in edges {
        // A ghost has no item to resolve to, and is removed by its name.
        let written = item.ids(edge.key()).into_iter().find(|id| *id == name.as_str());
        let other = written.map_or_else(|| link_target(project, name), Ok)?;
        let removed = match edge {
            Edge::Parent if item.parent().as_ref() == Some(&other) => {
                guard_inherited_blockers(project, item)?;
                item.set(edge.key(), serde_json::Value::Null).map(|()| true)?
            }
            Edge::Parent => false,
            Edge::BlockedBy => {
                guard_unblocking(project, item, &other)?;
                let mut blocker = project.find(&other).ok();
                let from_blocker = blocker
                    .as_mut()
                    .map(|blocker| blocker.remove_from(Key::Blocks, &item.id))
                    .transpose()?;
                others.extend(blocker);
                item.remove_from(edge.key(), &other)? || from_blocker == Some(true)
            }
            Edge::Related | Edge::Enables => item.remove_from(edge.key(), &other)?,
        };
        if !removed {
            project.warn(format!("{} has no `{}` link to {other}", item.id, edge.key()));
        }
    }
    others.iter_mut().try_for_each(|other| claims::save(edit, other))
}

fn guard_unblocking(project: &Project, item: &Item, blocker: &ItemId) -> Result<()> {
    let graph = project.catalog()?.graph()?;
    let is_open = graph.open_blockers(&item.id).iter().any(|open| open.id == *blocker);
    let command = format!("sprag link {} --blocked-by {blocker} --remove", item.id);
    if is_open && item.evidence().planned.is_some_and(|planned| planned.after.contains(blocker)) {
        project.require_person("change the order of an approved breakdown", &command)?;
    }
    if is_open && any_started(project, &[vec![&item.id], graph.descendants(&item.id)].concat()) {
        project.require_person("unlink the blocker of a started item", &command)?;
    }
    Ok(())
}

/// Leaving a parent would shed its blockers, and let it close without this item.
fn guard_inherited_blockers(project: &Project, item: &Item) -> Result<()> {
    let blockers = project.catalog()?.surroundings(item)?.open_blockers(&item.id);
    let is_shedding = blockers.iter().any(|blocker| blocker.through.is_some())
        && any_started(
            project,
            &[vec![&item.id], project.catalog()?.graph()?.descendants(&item.id)].concat(),
        );
    let is_awaited = item.is_open()
        && item.parent().is_some_and(|parent| {
            project.find(&parent).is_ok() && any_started(project, &[&parent])
        });
    if is_shedding || is_awaited {
        let command = format!(
            "sprag link {} --parent {} --remove",
            item.id,
            item.parent().unwrap_or_default()
        );
        project.require_person("part an item from its parent once either is started", &command)?;
    }
    Ok(())
}
