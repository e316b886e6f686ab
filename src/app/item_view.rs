//! An item as front ends show it: its front matter, and what is computed from other items.

use serde::ser::Error as _;
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use crate::work::fields::Status;
use crate::work::graph::{Blocker, Graph};
use crate::work::summary::Summary;

#[derive(Debug, Clone)]
pub struct ItemView {
    /// Its `status` is the computed one, so it may be blocked.
    pub summary: Summary,
    pub blocked_by: Vec<String>,
    pub blocks: Vec<String>,
    pub open_blockers: Vec<Blocker>,
    pub claimed_by: Option<String>,
    pub held_in: Option<HeldIn>,
}

/// The other worktree in which an item is being worked on, or was closed. Its copy is newer than this one's.
#[derive(Debug, Clone, Serialize)]
pub struct HeldIn {
    pub worktree: String,
    /// Where the item stands there.
    pub place: String,
}

impl ItemView {
    pub fn new(mut summary: Summary, graph: &Graph, claimed_by: Option<String>) -> Self {
        let owned = |ids: Vec<&str>| ids.into_iter().map(str::to_owned).collect();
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
        place(self.summary.node.as_deref(), self.summary.phase.as_deref())
    }
}

pub fn place(node: Option<&str>, phase: Option<&str>) -> String {
    let node = node.unwrap_or("backlog");
    phase.map_or_else(|| node.to_owned(), |phase| format!("{node}:{phase}"))
}

#[derive(Serialize)]
struct Computed<'a> {
    status: Status,
    path: &'a str,
    blocked_by: &'a [String],
    blocks: &'a [String],
    open_blockers: Vec<&'a str>,
    claimed_by: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    held_in: Option<&'a HeldIn>,
}

/// Joins the stored JSON and the computed keys as text, since a list may hold thousands of items.
impl Serialize for ItemView {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let computed = serde_json::to_string(&Computed {
            status: self.summary.status,
            path: &self.summary.path,
            blocked_by: &self.blocked_by,
            blocks: &self.blocks,
            open_blockers: self.open_blockers.iter().map(|blocker| blocker.id.as_str()).collect(),
            claimed_by: self.claimed_by.as_deref(),
            held_in: self.held_in.as_ref(),
        })
        .map_err(S::Error::custom)?;
        let stored = self.summary.json.as_ref().and_then(|json| json.strip_suffix('}'));
        let stored =
            stored.ok_or_else(|| S::Error::custom("the item was loaded without its JSON"))?;
        RawValue::from_string([stored, ",", &computed[1..]].concat())
            .map_err(S::Error::custom)?
            .serialize(serializer)
    }
}
