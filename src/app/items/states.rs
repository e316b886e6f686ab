//! Items as their furthest copies have them. Lists, `show`, `status` and the board all read here.
//!
//! Only blocking is a matter of place: an item waits until its blocker has ended in the worktree
//! where it is worked on, since that is when the blocker's code is there.

use std::collections::HashMap;

use super::link::link_target;
use super::view::{ItemView, view_of};
use crate::app::claims::Everywhere;
use crate::app::project::Project;
use crate::error::{Code, Result};
use crate::work::catalog::Selection;
use crate::work::copies::{OtherCopy, Ranked};
use crate::work::fields::Status;
use crate::work::graph::Graph;
use crate::work::id::ItemId;
use crate::work::item::Item;
use crate::work::summary::{Links, Summary};

#[derive(Debug, Clone, Copy, Default)]
pub struct Wanted {
    pub finished_too: bool,
    pub json: bool,
    /// This worktree's own copies, however old.
    pub only_here: bool,
}

pub struct States {
    /// In no order.
    pub items: Vec<ItemView>,
    /// With the links of the furthest copies. An item is open in it until it has ended here.
    pub graph: Graph,
}

pub fn states(project: &Project, wanted: Wanted) -> Result<States> {
    let (catalog, holders) = (project.checked_catalog()?, project.claims().holders());
    let everywhere = (!wanted.only_here).then(|| Everywhere::read(project)).transpose()?;
    let further = everywhere.as_ref().map(further_copies).unwrap_or_default();

    let selection = if wanted.finished_too { Selection::All } else { Selection::Open };
    let mut own = if wanted.json {
        catalog.summaries_with_json(selection)
    } else {
        catalog.summaries(selection)
    }?;
    own.retain(|summary| !further.contains_key(&summary.id));
    let graph = if wanted.finished_too { catalog.graph() } else { catalog.open_graph() }?;
    let view = |summary: Summary| {
        let holder = holders.get(&summary.id).cloned();
        ItemView::new(summary, &graph, holder)
    };
    let mut items: Vec<ItemView> = own.into_iter().map(view).collect();
    let everywhere = match &everywhere {
        Some(everywhere) if !further.is_empty() => everywhere,
        _ => return Ok(States { items, graph }),
    };

    let graph = graph_with(project, &further)?;
    for (id, copy) in &further {
        if wanted.finished_too || !copy.contents.course.has_ended {
            items.push(view_there(project, everywhere, copy, &graph, holders.get(*id).cloned()));
        }
    }
    Ok(States { items, graph })
}

/// One item and its view. An item whose own copy counts is read without the others.
pub fn state_of(project: &Project, name: &str) -> Result<(Item, ItemView)> {
    let own = project.find(name).and_then(|item| Ok((view_of(project, &item)?, item)));
    let id = match &own {
        Ok((view, item)) if view.further.is_some() => item.id.as_str(),
        Err(error) if error.code == Code::NotFound => name,
        _ => return own.map(|(view, item)| (item, view)),
    };
    let everywhere = Everywhere::read(project)?;
    let found = everywhere.named(id).and_then(|copy| Some((copy, copy.load(&project.repo)?)));
    let Some((copy, item)) = found else { return own.map(|(view, item)| (item, view)) };
    let graph = graph_with(project, &further_copies(&everywhere))?;
    let view = view_there(project, &everywhere, copy, &graph, project.claims().holder_of(&item.id));
    Ok((item, view))
}

/// The ID that `name` means, in any worktree or branch.
pub fn id_anywhere(project: &Project, name: &str) -> Result<ItemId> {
    link_target(project, name).or_else(|error| {
        Everywhere::read(project)?.named(name).map(|copy| copy.id().clone()).ok_or(error)
    })
}

fn further_copies<'e>(everywhere: &'e Everywhere<'_>) -> HashMap<&'e ItemId, &'e OtherCopy> {
    everywhere.ids().filter_map(|id| Some((id, everywhere.further(id)?))).collect()
}

fn graph_with(project: &Project, further: &HashMap<&ItemId, &OtherCopy>) -> Result<Graph> {
    let mut unplaced = further.clone();
    let mut links = project.catalog()?.links()?;
    for own in &mut links {
        if let Some(copy) = unplaced.remove(&own.id) {
            *own = Links { status: own.status, ..copy.contents.links.clone() };
        }
    }
    let mut new: Vec<&OtherCopy> = unplaced.into_values().collect();
    new.sort_by_key(|copy| copy.id());
    links.extend(
        new.iter().map(|copy| Links { status: Status::Active, ..copy.contents.links.clone() }),
    );
    Ok(Graph::new(links))
}

fn view_there(
    project: &Project,
    everywhere: &Everywhere<'_>,
    copy: &OtherCopy,
    graph: &Graph,
    holder: Option<String>,
) -> ItemView {
    let is_open_there = |blocker: &ItemId| {
        let copies = everywhere.ranked(blocker);
        // A run brings what has landed to its worktrees as it takes them up.
        let has_landed =
            |it: &Ranked<'_>| it.course.has_ended && it.other.is_some_and(OtherCopy::has_landed);
        if copy.is_in_run() && copies.iter().any(has_landed) {
            return false;
        }
        let beside =
            copies.iter().find(|it| it.other.is_some_and(|other| other.place == copy.place));
        match beside {
            Some(beside) => !beside.course.has_ended,
            None => {
                graph.status(blocker).is_none_or(Status::is_open)
                    || is_unmerged_there(project, copy, blocker)
            }
        }
    };
    let blockers = if copy.contents.course.has_ended {
        Vec::new()
    } else {
        graph.blockers_where(copy.id(), is_open_there)
    };
    let view = ItemView::waiting_for(blockers, copy.contents.summary.clone(), graph, holder);
    ItemView { further: Some(copy.clone()), ..view }
}

/// Whether a blocker that has ended here has yet to end in the worktree of `copy`.
fn is_unmerged_there(project: &Project, copy: &OtherCopy, blocker: &ItemId) -> bool {
    let Some(there) = copy.worktree() else { return false };
    let paths = project.catalog().and_then(|catalog| catalog.paths_of(blocker)).unwrap_or_default();
    !paths
        .iter()
        .any(|path| Item::load(&there, path).is_ok_and(|it| it.is_some_and(|it| !it.is_open())))
}
