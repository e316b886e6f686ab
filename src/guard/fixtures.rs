//! A project held in memory, for the rules' tables.

use super::Facts;
use crate::cycle::position::Position;
use crate::cycle::workflow::{DEFAULT_WORKFLOW, WORKFLOW_PATH, Workflow};
use crate::error::Result;
use crate::store::document::Document;
use crate::store::globs;
use crate::work::documents::DocumentKind;
use crate::work::id::ItemId;
use crate::work::item::Item;

pub const WORK_FILE: &str = "docs/work/WORK-W-1.md";
pub const PLAN: &str = "docs/plans/PLAN-W-1.md";
pub const NOTE_ID: &str = "LEARN-001";

pub struct FakeProject {
    pub workflow: Workflow,
    pub items: Vec<Item>,
    /// All are plans.
    pub documents: Vec<Document>,
    pub seal: Option<String>,
}

impl FakeProject {
    pub fn with(items: Vec<Item>) -> Self {
        let workflow = Workflow::parse(WORKFLOW_PATH, DEFAULT_WORKFLOW).unwrap();
        Self { workflow, items, documents: Vec::new(), seal: None }
    }
}

impl Facts for FakeProject {
    fn may_approve(&self) -> bool {
        false
    }

    fn position(&self, item: &Item) -> Result<Position<'_>> {
        Position::of(&self.workflow, item)
    }

    fn is_started(&self, item: &Item) -> bool {
        item.node().is_some_and(|node| node != "backlog")
    }

    fn last_seal(&self, _: &Item) -> Option<String> {
        self.seal.clone()
    }

    fn paths_of(&self, id: &ItemId) -> Result<Vec<String>> {
        let named = self.items.iter().filter(|item| item.id == *id);
        Ok(named.map(|item| item.path().to_owned()).collect())
    }

    fn has_item(&self, id: &ItemId) -> bool {
        self.items.iter().any(|item| item.id == *id)
    }

    fn has_note(&self, id: &str) -> Result<bool> {
        Ok(id == NOTE_ID)
    }

    fn owner_of(&self, document: &Document) -> Option<(Item, DocumentKind)> {
        let id = document.item_id()?;
        let item = self.items.iter().find(|item| item.id == id)?;
        Some((item.clone(), DocumentKind::Plan))
    }

    fn documents_in(&self, folder: &str) -> impl Iterator<Item = Document> {
        self.documents.iter().filter(|document| globs::is_under(&document.path, folder)).cloned()
    }
}

/// A file with these lines of front matter.
pub fn file(fields: &str) -> String {
    format!("---\n{fields}\n---\n")
}

/// W-1 with these further fields.
pub fn item(fields: &str) -> Item {
    Item::parse(WORK_FILE, file(&format!("id: W-1\n{fields}"))).unwrap()
}

/// The code of a denial, or `allowed`.
pub fn outcome<T>(ruling: &Result<T>) -> &'static str {
    match ruling {
        Ok(_) => "allowed",
        Err(error) => error.code.name(),
    }
}
