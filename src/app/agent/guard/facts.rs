//! Answers the rules' questions from the project.

use super::Guard;
use crate::app::gates::GateFacts;
use crate::app::project::Project;
use crate::app::{claims, items};
use crate::cycle::inspection::Facts as _;
use crate::cycle::position::Position;
use crate::error::Result;
use crate::guard::Facts;
use crate::store::document::Document;
use crate::store::globs;
use crate::work::documents::DocumentKind;
use crate::work::id::ItemId;
use crate::work::item::Item;
use crate::work::records::Approvable;

impl Facts for Guard<'_> {
    fn may_approve(&self) -> bool {
        let facts = GateFacts::of(self.project);
        facts.caller_may_approve(&Approvable::PLAN) || facts.caller_is_granted(&Approvable::PLAN)
    }

    fn position(&self, item: &Item) -> Result<Position<'_>> {
        self.project.position(item)
    }

    fn is_started(&self, item: &Item) -> bool {
        items::is_started(self.project, item)
    }

    fn last_seal(&self, item: &Item) -> Option<String> {
        item.seals(&self.project.repo).digests.pop()
    }

    fn paths_of(&self, id: &ItemId) -> Result<Vec<String>> {
        self.project.checked_catalog()?.paths_of(id)
    }

    fn has_item(&self, id: &ItemId) -> bool {
        self.project.find(id).is_ok()
    }

    fn has_note(&self, id: &str) -> Result<bool> {
        GateFacts::of(self.project).has_note(id)
    }

    fn owner_of(&self, document: &Document) -> Option<(Item, DocumentKind)> {
        owner_of(self.project, document)
    }

    fn documents_in(&self, folder: &str) -> impl Iterator<Item = Document> {
        let repo = &self.project.repo;
        let paths = globs::expand(&repo.root, &format!("{folder}/*.md"));
        paths.into_iter().filter_map(|path| Document::load(repo, &path).ok().flatten())
    }
}

/// The open item that a document belongs to, and the document's kind.
pub fn owner_of(project: &Project, document: &Document) -> Option<(Item, DocumentKind)> {
    let with_kind = |item: Item| {
        let route = project.position(&item).ok()?.route;
        let documents = project.workspace.documents(route, &item).all();
        let (kind, _) = documents.into_iter().find(|(_, path)| *path == document.path)?;
        item.is_open().then_some((item, kind))
    };
    let here = claims::items_here(project).into_iter().find_map(|(_, item)| with_kind(item));
    here.or_else(|| with_kind(project.find(&document.item_id()?).ok()?))
}
