//! What an item's file holds for its gates: `approvals`, `waivers` and `evidence`. It is in the file
//! so that it travels with the branch and a reviewer sees it.

mod approvals;
mod evidence;
mod waivers;

use serde::de::DeserializeOwned;
use serde_json::Value;

pub use self::approvals::{Approvable, Approval};
pub use self::evidence::{Base, Evidence, FrozenTests, MadeChild, Planned, Spent, place_and_mark};
pub use self::waivers::Waiver;
use super::item::Item;
use crate::error::Problem;
use crate::store::yaml::{Kind, Node};

impl Item {
    fn records<T: DeserializeOwned>(&self, key: &str) -> Vec<T> {
        self.nodes(key).iter().filter_map(read).collect()
    }

    /// The approvals and waivers that cannot be read, and so count for nothing.
    pub(super) fn record_problems(&self) -> Vec<Problem> {
        let approvals =
            self.nodes("approvals").iter().filter(|node| read::<Approval>(node).is_none());
        let waivers = self.nodes("waivers").iter().filter(|node| read::<Waiver>(node).is_none());
        let problem = |what: &str, node: &Node| {
            let message =
                format!("this {what} cannot be read and does not count; restore it from git");
            Problem::new("bad-value", self.path(), self.doc.line_of(node), message)
        };
        approvals
            .map(|node| problem("approval", node))
            .chain(waivers.map(|node| problem("waiver", node)))
            .collect()
    }
}

fn read<T: DeserializeOwned>(node: &Node) -> Option<T> {
    serde_json::from_value(node.to_json())
        .or_else(|_| serde_json::from_value(with_digits_as_text(node)))
        .ok()
}

/// A YAML formatter may take the quotes off a hash that happens to be all digits.
fn with_digits_as_text(node: &Node) -> Value {
    match &node.kind {
        Kind::Scalar { text, .. } if text.len() >= 8 => text.as_str().into(),
        Kind::Map { entries, .. } => {
            entries.iter().map(|(key, value)| (key.key(), with_digits_as_text(value))).collect()
        }
        _ => node.to_json(),
    }
}
