//! What a rule may ask about the project.

use crate::cycle::position::Position;
use crate::error::Result;
use crate::store::document::Document;
use crate::work::documents::DocumentKind;
use crate::work::id::ItemId;
use crate::work::item::Item;

/// An answer may cost a read of the disk or the index, so a rule asks only for what it needs.
pub trait Facts {
    /// Whether the agent may approve anything. `approve` itself decides what.
    fn may_approve(&self) -> bool;

    fn position(&self, item: &Item) -> Result<Position<'_>>;

    fn is_started(&self, item: &Item) -> bool;

    /// The digest of the item's records as sprag last wrote them.
    fn last_seal(&self, item: &Item) -> Option<String>;

    /// The work files that have this ID.
    fn paths_of(&self, id: &ItemId) -> Result<Vec<String>>;

    fn has_item(&self, id: &ItemId) -> bool;

    fn has_note(&self, id: &str) -> Result<bool>;

    /// The open item that a document belongs to, and the document's kind.
    fn owner_of(&self, document: &Document) -> Option<(Item, DocumentKind)>;

    /// The documents that lie directly in a folder.
    fn documents_in(&self, folder: &str) -> impl Iterator<Item = Document>;
}

/// The hint for an agent that tried to approve by hand.
pub(super) fn way_to_approve(facts: &impl Facts, id: &str) -> String {
    if facts.may_approve() {
        format!("run `sprag approve {id}`")
    } else {
        format!("ask the user to review it and run `sprag approve {id}`")
    }
}
