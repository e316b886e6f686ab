//! An epic whose breakdown is being revised goes before its children, which the revision may change
//! or remove.

use std::collections::HashMap;

use crate::app::project::Project;
use crate::cycle::position::Position;
use crate::error::Result;
use crate::work::catalog::Selection;
use crate::work::graph::Graph;
use crate::work::id::ItemId;
use crate::work::item::Item;

/// Whether the item has made children, and has since gone back to before the gate that makes them.
pub fn is_being_revised(project: &Project, item: &Item) -> bool {
    let will_make_children = |at: Position<'_>| {
        std::iter::successors(Some(at), Position::following).any(|it| it.phase().makes_children())
    };
    item.is_open()
        && !item.evidence().children.is_empty()
        && project.position(item).is_ok_and(will_make_children)
}

#[derive(Default)]
pub struct Revisions {
    pub epics: Vec<Item>,
    /// Each item below one of them, with that epic.
    held_back: HashMap<ItemId, ItemId>,
}

impl Revisions {
    pub fn read(project: &Project, graph: &Graph) -> Result<Self> {
        let mut revisions = Self::default();
        let open = project.checked_catalog()?.summaries(Selection::Open)?;
        for summary in open.iter().filter(|summary| summary.has_records) {
            let below = graph.descendants(&summary.id);
            if !below.is_empty()
                && let Ok(epic) = project.find(&summary.id)
                && is_being_revised(project, &epic)
            {
                revisions
                    .held_back
                    .extend(below.into_iter().map(|id| (id.clone(), epic.id.clone())));
                revisions.epics.push(epic);
            }
        }
        Ok(revisions)
    }

    pub fn hold_back(&self, id: &ItemId) -> bool {
        self.held_back.contains_key(id)
    }

    /// Why the item waits, if it is held back.
    pub fn reason_for(&self, id: &ItemId) -> Option<String> {
        self.held_back.get(id).map(|epic| format!("it waits for the revised breakdown of {epic}"))
    }
}
