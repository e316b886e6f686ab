//! `link`: edges between items. One is written once, on the item that depends.

use super::App;
use super::items::Changed;
use crate::error::{Error, Result};
use crate::store::lock::Lock;
use crate::work::graph::Graph;
use crate::work::item::Item;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Edge {
    BlockedBy,
    Parent,
    Related,
    Enables,
}

impl Edge {
    fn key(self) -> &'static str {
        match self {
            Self::BlockedBy => "blocked_by",
            Self::Parent => "parent",
            Self::Related => "related",
            Self::Enables => "enables",
        }
    }
}

impl App {
    /// Adds or removes all of `edges`, or none.
    pub fn link(&self, name: &str, edges: &[(Edge, String)], remove: bool) -> Result<Changed> {
        let lock = self.lock()?;
        let mut item = self.find_locked(&lock, name)?;
        if remove {
            self.unlink(&lock, &mut item, edges)?;
        } else {
            self.add_edges(&mut item, edges)?;
        }
        self.save(&lock, &mut item)?;
        if self.config.layout == crate::store::config::Layout::ByStatus {
            self.refile_all(&lock, &self.catalog()?.graph()?.descendants(&item.id))?;
        }
        Ok(Changed { item: self.view(&item)? })
    }

    /// The ID that `name` means. An unreadable file's ID will do, since it still blocks.
    pub(super) fn link_target(&self, name: &str) -> Result<String> {
        self.find(name).map(|item| item.id).or_else(|error| {
            let is_exact =
                error.code == "unreadable" && !self.catalog()?.paths_of(name)?.is_empty();
            if is_exact { Ok(name.to_owned()) } else { Err(error) }
        })
    }

    fn add_edges(&self, item: &mut Item, edges: &[(Edge, String)]) -> Result<()> {
        let mut added = Vec::new();
        for (edge, name) in edges {
            let other = self.link_target(name)?;
            if other.eq_ignore_ascii_case(&item.id) {
                return Err(Error::refused(
                    "self-link",
                    format!("{other} cannot be linked to itself"),
                )
                .hint("name another item"));
            }
            if *edge != Edge::Parent {
                item.add_to(edge.key(), &other)?;
            } else if !item.parent().is_some_and(|parent| parent.eq_ignore_ascii_case(&other)) {
                self.guard_inherited_blockers(item)?;
                item.doc.set(edge.key(), other.as_str())?;
            }
            added.push((*edge, other));
        }
        self.refuse_cycle(&item.id, |graph| {
            for (edge, other) in &added {
                match edge {
                    Edge::BlockedBy => graph.add_blocker(&item.id, other),
                    Edge::Parent => graph.set_parent(&item.id, other),
                    Edge::Related | Edge::Enables => {}
                }
            }
        })
    }

    /// Refuses the edges that `add` makes on `id` if they close a circle.
    pub(super) fn refuse_cycle(&self, id: &str, add: impl FnOnce(&mut Graph)) -> Result<()> {
        let mut graph = self.catalog()?.graph()?;
        let had_one = graph.cycle_from(id).map(|circle| circle.join(" "));
        add(&mut graph);
        let Some(circle) = graph.cycle_from(id).filter(|circle| Some(circle.join(" ")) != had_one)
        else {
            return Ok(());
        };
        let shown = if circle.len() > 12 {
            [&circle[..6], &["…"], &circle[circle.len() - 4..]].concat()
        } else {
            circle
        };
        Err(Error::refused("cycle", format!("that would make a cycle: {}", shown.join(" -> ")))
            .hint("remove one of its links first, with `sprag link --remove`"))
    }

    fn unlink(&self, lock: &Lock, item: &mut Item, edges: &[(Edge, String)]) -> Result<()> {
        let mut others = Vec::new();
        for (edge, name) in edges {
            // A ghost has no item to resolve to, and is removed by its name.
            let written =
                item.list(edge.key()).into_iter().find(|id| id.eq_ignore_ascii_case(name));
            let other = written.map_or_else(|| self.link_target(name), Ok)?;
            let removed = match edge {
                Edge::Parent
                    if item.parent().is_some_and(|parent| parent.eq_ignore_ascii_case(&other)) =>
                {
                    self.guard_inherited_blockers(item)?;
                    item.doc.set(edge.key(), serde_json::Value::Null).map(|()| true)?
                }
                Edge::Parent => false,
                Edge::BlockedBy => {
                    self.guard_unblocking(item, &other)?;
                    let mut blocker = self.find(&other).ok();
                    let from_blocker = blocker
                        .as_mut()
                        .map(|blocker| blocker.remove_from("blocks", &item.id))
                        .transpose()?;
                    others.extend(blocker);
                    item.remove_from(edge.key(), &other)? || from_blocker == Some(true)
                }
                Edge::Related | Edge::Enables => item.remove_from(edge.key(), &other)?,
            };
            if !removed {
                self.warn(format!("{} has no `{}` link to {other}", item.id, edge.key()));
            }
        }
        others.iter_mut().try_for_each(|other| self.save(lock, other))
    }

    fn guard_unblocking(&self, item: &Item, blocker: &str) -> Result<()> {
        let graph = self.catalog()?.graph()?;
        let is_open =
            graph.open_blockers(&item.id).iter().any(|open| open.id.eq_ignore_ascii_case(blocker));
        if is_open
            && self.any_started(&[vec![item.id.as_str()], graph.descendants(&item.id)].concat())
        {
            let command = format!("sprag link {} --blocked-by {blocker} --remove", item.id);
            self.require_person("unlink the blocker of a started item", &command)?;
        }
        Ok(())
    }

    /// Leaving a blocked parent would shed its blockers.
    fn guard_inherited_blockers(&self, item: &Item) -> Result<()> {
        let blockers = self.catalog()?.surroundings(item)?.open_blockers(&item.id);
        if blockers.iter().any(|blocker| blocker.through.is_some()) && self.any_started(&[&item.id])
        {
            let command = format!(
                "sprag link {} --parent {} --remove",
                item.id,
                item.parent().unwrap_or_default()
            );
            self.require_person("take a started item from its blocked parent", &command)?;
        }
        Ok(())
    }

    /// An item that cannot be read counts as started, and so does one that another worktree holds.
    pub(super) fn any_started(&self, ids: &[&str]) -> bool {
        ids.iter().any(|id| {
            self.find(id).map_or(true, |item| {
                item.is_open() && (self.is_started(&item) || self.live_claim(id).is_some())
            })
        })
    }

    pub(super) fn is_started(&self, item: &Item) -> bool {
        item.history().len() > 1
            || !self.position(item).is_ok_and(|position| position.node_index == 0)
    }
}
