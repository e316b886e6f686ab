//! The front matter that a new work file begins with.

use indexmap::IndexSet;
use jiff::Timestamp;
use serde_json::{Value, json};

use super::fields::Priority;
use super::history::Visit;
use super::id::ItemId;
use super::key::Key;
use crate::store::time;

pub struct NewFront<'a> {
    pub id: &'a ItemId,
    pub title: &'a str,
    pub created: Timestamp,
    pub category: &'a str,
    pub priority: Priority,
    pub effort: &'a str,
    pub milestone: Option<&'a str>,
    pub labels: &'a [String],
    pub parent: Option<ItemId>,
    pub spawned_by: Option<&'a ItemId>,
    pub spawned_by_investigation: Option<&'a ItemId>,
    pub blocked_by: Vec<ItemId>,
    pub first_visit: Visit,
    pub fixes: &'a [String],
    /// Keys that only some items have.
    pub extra: &'a [(Key, Value)],
}

impl NewFront<'_> {
    /// Every key of the format, in its order, even where it is empty.
    pub fn to_json(&self) -> Value {
        let mut front = json!({
            "template": "work_item",
            "id": self.id,
            "title": self.title,
            "status": "active",
            "owner": null,
            "created": time::date(self.created),
            "closed": null,
            "milestone": self.milestone,
            "priority": self.priority.name(),
            "effort": self.effort,
            "category": self.category,
            "labels": self.labels.iter().collect::<IndexSet<_>>(),
            "parent": self.parent,
            "spawned_by": self.spawned_by,
            "spawned_by_investigation": self.spawned_by_investigation,
            "blocked_by": self.blocked_by,
            "blocks": [],
            "enables": [],
            "related": [],
            "current_node": self.first_visit.node,
            "current_phase": self.first_visit.phase,
            "node_history": [self.first_visit.to_json()],
            "cycle_docs": {},
            "memory_refs": [],
            "documents": {"investigations": [], "adrs": [], "plans": [], "checkpoints": []},
        });
        if !self.fixes.is_empty() {
            front[Key::Fixes.name()] = json!(self.fixes);
        }
        for (key, value) in self.extra {
            front[key.name()] = value.clone();
        }
        front
    }
}
