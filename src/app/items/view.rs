//! An item as front ends show it: its front matter, and what is computed from other items.

use indexmap::IndexMap;
use serde::ser::Error as _;
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use crate::app::claims::{self, HeldIn};
use crate::app::project::Project;
use crate::error::Result;
use crate::work::fields::Status;
use crate::work::graph::{Blocker, Graph};
use crate::work::history;
use crate::work::id::ItemId;
use crate::work::item::Item;
use crate::work::summary::Summary;

#[derive(Debug, Clone)]
pub struct ItemView {
    /// Its `status` is the computed one, so it may be blocked.
    pub summary: Summary,
    pub blocked_by: Vec<ItemId>,
    pub blocks: Vec<ItemId>,
    pub open_blockers: Vec<Blocker>,
    pub claimed_by: Option<String>,
    pub held_in: Option<HeldIn>,
}

impl ItemView {
    pub fn new(mut summary: Summary, graph: &Graph, claimed_by: Option<String>) -> Self {
        let owned = |ids: Vec<&ItemId>| ids.into_iter().cloned().collect();
        let open_blockers = graph.open_blockers(&summary.id);
        if !open_blockers.is_empty() && summary.status.is_open() {
            summary.status = Status::Blocked;
        }
        let claimed_by = claimed_by.filter(|_| summary.status.is_open());
        Self {
            blocked_by: owned(graph.blocked_by(&summary.id)),
            blocks: owned(graph.blocks(&summary.id)),
            open_blockers,
            claimed_by,
            held_in: None,
            summary,
        }
    }

    /// `plan`, or `implement:tests`.
    pub fn place(&self) -> String {
        history::place_label(self.summary.node.as_deref(), self.summary.phase.as_deref())
    }
}

/// The answer of a command that changes one item.
#[derive(Debug, Serialize)]
pub struct Changed {
    pub item: ItemView,
}

/// An item as programs see it: its front matter, then the keys that are worked out.
#[derive(Serialize)]
struct ItemJson<'a> {
    /// The values are not parsed, since a list may hold thousands of items.
    #[serde(flatten)]
    front: IndexMap<String, &'a RawValue>,
    status: Status,
    path: &'a str,
    blocked_by: &'a [ItemId],
    blocks: &'a [ItemId],
    open_blockers: Vec<&'a ItemId>,
    claimed_by: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    held_in: Option<&'a HeldIn>,
}

impl Serialize for ItemView {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let front = self
            .summary
            .json
            .as_deref()
            .ok_or_else(|| S::Error::custom("the item was loaded without its JSON"))?;
        let json = ItemJson {
            front: serde_json::from_str(front).map_err(S::Error::custom)?,
            status: self.summary.status,
            path: &self.summary.path,
            blocked_by: &self.blocked_by,
            blocks: &self.blocks,
            open_blockers: self.open_blockers.iter().map(|blocker| &blocker.id).collect(),
            claimed_by: self.claimed_by.as_deref(),
            held_in: self.held_in.as_ref(),
        };
        json.serialize(serializer)
    }
}

pub fn with_held_in(project: &Project, mut view: ItemView) -> ItemView {
    if view.claimed_by.is_some() {
        view.held_in = claims::held_in(project, &view.summary.id).map(|(_, held_in)| held_in);
    }
    view
}

pub fn view_of(project: &Project, item: &Item) -> Result<ItemView> {
    let graph = project.catalog()?.surroundings(item)?;
    Ok(with_held_in(
        project,
        ItemView::new(Summary::of(item), &graph, project.claims().holder_of(&item.id)),
    ))
}
