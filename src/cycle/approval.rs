//! An approval is bound to a hash of its document, less what changes as the work goes on.

use std::collections::BTreeMap;

use similar::{ChangeTag, TextDiff};

use crate::store::document::Document;
use crate::store::text::on_one_line;
use crate::store::{markdown, text, yaml};
use crate::work::documents::DocumentKind;
use crate::work::item::Item;
use crate::work::records::{Approvable, Approval};

const UNBOUND_KEYS: [&str; 7] =
    ["status", "date", "created", "generated", "updated", "last_updated", "lifecycle_phase"];

/// Ticks, status, timestamps and all that a formatter changes do not count.
pub fn hash(document: &Document) -> String {
    // A box whose brackets are escaped reads the same, and is a box no longer.
    let outline = document.outline();
    let boxes = outline.checkboxes(outline.whole()).len();
    digest(document, &format!("{boxes} {}", markdown::content(&body_with_marks(document, " "))))
}

/// Whether `hash` was taken of this document. The first release hashed the Markdown as written.
pub fn is_hash_of(hash: Option<&str>, document: &Document) -> bool {
    let as_written = || {
        let body = body_with_marks(document, "");
        digest(document, &on_one_line(&body))
    };
    hash.is_some_and(|hash| hash == self::hash(document) || hash == as_written())
}

/// The lines of the body that a revision has removed or added, each after a `-` or `+`. Ticks do not count.
pub fn changed_lines(earlier: &Document, now: &Document) -> Vec<String> {
    let [earlier, now] = [earlier, now].map(|document| body_with_marks(document, " "));
    TextDiff::from_lines(&earlier, &now)
        .iter_all_changes()
        .filter(|line| line.tag() != ChangeTag::Equal && !line.value().trim().is_empty())
        .map(|line| format!("{} {}", line.tag(), line.value().trim_end()))
        .collect()
}

fn digest(document: &Document, body: &str) -> String {
    let is_bound = |key: &str| !UNBOUND_KEYS.iter().any(|unbound| yaml::same_key(unbound, key));
    let entries = document.fields().entries().iter().filter(|(key, _)| is_bound(key.key()));
    let fields: BTreeMap<&str, serde_json::Value> =
        entries.map(|(key, value)| (key.key(), value.to_json())).collect();
    text::digest(format!("{} {body}", serde_json::json!(fields)))
}

/// The body, with `mark` in every box.
fn body_with_marks(document: &Document, mark: &str) -> String {
    let outline = document.outline();
    let mut body = String::new();
    let mut copied = outline.whole().start;
    for found in outline.checkboxes(outline.whole()) {
        body.extend([&document.text()[copied..found.mark], mark]);
        copied = found.mark + document.text()[found.mark..].find(']').unwrap_or(0);
    }
    body + &document.text()[copied..]
}

#[derive(Debug)]
pub enum Standing {
    Missing,
    /// The document has changed since.
    Outdated(Approval),
    Holds(Approval),
}

pub fn standing(item: &Item, kind: &DocumentKind, document: &Document) -> Standing {
    match item.approval(&Approvable::Document(kind.clone())) {
        None => Standing::Missing,
        Some(approval) if is_hash_of(approval.hash.as_deref(), document) => {
            Standing::Holds(approval)
        }
        Some(approval) => Standing::Outdated(approval),
    }
}

/// Something that a gate wants approved.
#[derive(Debug, Clone, PartialEq)]
pub struct WantedApproval {
    pub subject: Approvable,
    /// The status that approving gives the document.
    pub sets: String,
}

/// The statuses that an approval gives.
pub const APPROVED: [&str; 2] = ["approved", "accepted"];

pub fn is_approved_status(status: &str) -> bool {
    APPROVED.iter().any(|word| status.eq_ignore_ascii_case(word))
}
