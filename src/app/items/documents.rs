//! Finds an item's documents, and keeps their `status` in step with it.

use crate::app::project::{Edit, Project};
use crate::cycle::position::{self, Position};
use crate::cycle::scaffold::Scaffolder;
use crate::error::Result;
use crate::store::document::Document;
use crate::store::git;
use crate::work::documents::DocumentKind;
use crate::work::fields::Status;
use crate::work::item::Item;

pub fn scaffolder<'a>(project: &'a Project, position: Position<'a>) -> Scaffolder<'a> {
    Scaffolder { workspace: &project.workspace, position, now: project.now() }
}

pub fn investigation_of(project: &Project, item: &Item) -> Option<String> {
    project
        .workspace
        .documents(project.position(item).ok()?.route, item)
        .linked(&DocumentKind::Investigation)
}

/// Gives the plan, investigation and breakdown of an item that has ended the status that says so.
pub fn end_documents(edit: &mut Edit<'_>, item: &Item) -> Result<()> {
    let project = edit.project;
    let status = if item.status() == Status::Complete { "complete" } else { "abandoned" };
    let documents =
        project.workspace.documents(position::route_of(project.workflow()?, item), item);
    for path in [DocumentKind::Plan, DocumentKind::Investigation, DocumentKind::Breakdown]
        .iter()
        .filter_map(|kind| documents.find(kind))
    {
        if Document::load(&project.repo, &path)?
            .is_some_and(|found| found.status() != Some("complete"))
        {
            set_document_status(edit, &path, status)?;
        }
    }
    Ok(())
}

/// Undoes [`end_documents`] for an item that was dropped.
pub fn revive_documents(edit: &mut Edit<'_>, item: &Item) -> Result<()> {
    let project = edit.project;
    let route = position::route_of(project.workflow()?, item);
    for (kind, path) in project.workspace.documents(route, item).all() {
        if Document::load(&project.repo, &path)?.is_some_and(|it| it.status() == Some("abandoned"))
        {
            let status = if kind == DocumentKind::Investigation { "active" } else { "draft" };
            set_document_status(edit, &path, status)?;
        }
    }
    Ok(())
}

/// Sets a linked document's `status`, if it has front matter.
pub fn set_document_status(edit: &mut Edit<'_>, path: &str, status: &str) -> Result<()> {
    let project = edit.project;
    let Some(mut document) =
        Document::load(&project.repo, path)?.filter(Document::has_front_matter)
    else {
        return Ok(());
    };
    let original = document.text().to_owned();
    document.set_status(status)?;
    if document.text() != original {
        document.renew_stamp(project.now())?;
    }
    document.save(edit, &original)
}

/// The documents that a copy on a branch links to, as they are at that `revision`.
pub fn documents_at(
    project: &Project,
    item: &Item,
    revision: &str,
) -> Vec<(DocumentKind, Document)> {
    let load = |kind: DocumentKind| {
        let path = item.linked_paths_of(&kind).into_iter().find(|path| path.ends_with(".md"))?;
        let text = git::file_at(&project.repo.root, revision, path)?;
        Some((kind, Document::parse(path, text).ok()?))
    };
    item.linked_kinds().into_iter().filter_map(load).collect()
}
