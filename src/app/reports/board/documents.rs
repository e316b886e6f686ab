//! An item's documents as a person reads and edits them.

use crate::app::project::Project;
use crate::app::{claims, decisions};
use crate::cycle::plan::PlanTerms;
use crate::cycle::{approval, position};
use crate::error::{Code, Error, Result};
use crate::store::document::Document;
use crate::work::documents::DocumentKind;
use crate::work::item::Item;

#[derive(Debug)]
pub struct ShownDocument {
    /// A `cycle_docs` key, or `item` for the work file.
    pub kind: DocumentKind,
    pub document: Document,
    /// What its front matter changes about the gates, which the rendered text does not show.
    pub terms: Vec<String>,
    /// What an approval would be bound to.
    pub hash: String,
    /// The text that was last approved, if it has changed since.
    pub approved_text: Option<String>,
}

/// The work file, and then the item's documents in the order of its route.
pub fn documents_of(project: &Project, item: &Item) -> Vec<ShownDocument> {
    let mut papers =
        vec![shown_document(project, item, DocumentKind::Other("item".into()), item.doc.clone())];
    let Ok(workflow) = project.workflow() else { return papers };
    let documents = project.workspace.documents(position::route_of(workflow, item), item);
    for (kind, path) in documents.all().into_iter().rev() {
        if papers.iter().any(|paper| paper.document.path == path) {
            continue;
        }
        // A link in a cloned repository could name any file of the machine.
        match project.repo.contained(&path).and_then(|_| Ok(Document::load(&project.repo, &path)?))
        {
            Ok(found) => {
                papers.extend(found.map(|found| shown_document(project, item, kind, found)))
            }
            Err(error) => project.warn(error.message),
        }
    }
    papers
}

fn shown_document(
    project: &Project,
    item: &Item,
    kind: DocumentKind,
    document: Document,
) -> ShownDocument {
    ShownDocument {
        terms: if kind == DocumentKind::Plan {
            PlanTerms::read(&document).describe()
        } else {
            Vec::new()
        },
        hash: approval::hash(&document),
        approved_text: decisions::approved_text(project, item, &kind),
        kind,
        document,
    }
}

/// Replaces the body of the work file or of one of its documents, if it still is `was`.
pub fn replace_document_body(
    project: &Project,
    name: &str,
    path: &str,
    was: &str,
    body: &str,
) -> Result<()> {
    let mut edit = project.begin_edit()?;
    let mut item = claims::find_locked(&edit, name)?;
    if path == item.path() {
        replace_body(&mut item.doc, was, body)?;
        claims::save(&mut edit, &mut item)?;
        return edit.commit();
    }
    let mut documents = documents_of(project, &item).into_iter().map(|paper| paper.document);
    let mut document = documents.find(|document| document.path == path).ok_or_else(|| {
        Error::input(Code::NotFound, format!("{path} is no document of {}", item.id))
    })?;
    let original = document.text().to_owned();
    replace_body(&mut document, was, body)?;
    document.save(&mut edit, &original)?;
    edit.commit()
}

fn replace_body(document: &mut Document, was: &str, body: &str) -> Result<()> {
    if document.body() != was {
        let message = format!("{} has changed since you opened it", document.path);
        return Err(Error::refused(Code::Changed, message)
            .hint("copy your text, cancel, and edit the new version"));
    }
    let end = document.text().len();
    // Front matter may end the file with no line end, which the body must not run into.
    let is_open_line = was.is_empty() && end > 0 && !document.text().ends_with('\n');
    let lead = if is_open_line { "\n" } else { "" };
    document.splice(end - was.len()..end, &format!("{lead}{body}"));
    Ok(())
}
