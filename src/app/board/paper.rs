//! An item's documents as a person reads and edits them.

use crate::app::App;
use crate::cycle::approval;
use crate::cycle::plan::PlanTerms;
use crate::cycle::position;
use crate::error::{Error, Result};
use crate::store::document::Document;
use crate::work::item::Item;

#[derive(Debug)]
pub struct Paper {
    /// A `cycle_docs` key, or `item` for the work file.
    pub kind: String,
    pub document: Document,
    /// What its front matter changes about the gates, which the rendered text does not show.
    pub terms: Vec<String>,
    /// What an approval would be bound to.
    pub hash: String,
    /// The text that was last approved, if it has changed since.
    pub approved_text: Option<String>,
}

impl App {
    /// The work file, and then the item's documents in the order of its route.
    pub(super) fn papers(&self, item: &Item) -> Vec<Paper> {
        let mut papers = vec![self.paper(item, "item".into(), item.doc.clone())];
        let Ok(workflow) = self.workflow() else { return papers };
        let documents = self.workspace.documents(position::route_of(workflow, item), item);
        for (kind, path) in documents.all().into_iter().rev() {
            if papers.iter().any(|paper| paper.document.path == path) {
                continue;
            }
            // A link in a cloned repository could name any file of the machine.
            match self.repo.contained(&path).and_then(|_| Ok(Document::load(&self.repo, &path)?)) {
                Ok(found) => papers.extend(found.map(|found| self.paper(item, kind, found))),
                Err(error) => self.warn(error.message),
            }
        }
        papers
    }

    fn paper(&self, item: &Item, kind: String, document: Document) -> Paper {
        Paper {
            terms: if kind == "plan" { PlanTerms::read(&document).describe() } else { Vec::new() },
            hash: approval::hash(&document),
            approved_text: self.approved_text(item, &kind),
            kind,
            document,
        }
    }

    /// Replaces the body of the work file or of one of its documents, if it still is `was`.
    pub fn rewrite(&self, name: &str, path: &str, was: &str, body: &str) -> Result<()> {
        let lock = self.lock()?;
        let mut item = self.find_locked(&lock, name)?;
        if path == item.path() {
            replace_body(&mut item.doc, was, body)?;
            return self.save(&lock, &mut item);
        }
        let mut documents = self.papers(&item).into_iter().map(|paper| paper.document);
        let mut document = documents.find(|document| document.path == path).ok_or_else(|| {
            Error::input("not-found", format!("{path} is no document of {}", item.id))
        })?;
        let original = document.text().to_owned();
        replace_body(&mut document, was, body)?;
        document.save(&self.repo, &original)
    }
}

fn replace_body(document: &mut Document, was: &str, body: &str) -> Result<()> {
    if document.body() != was {
        let message = format!("{} has changed since you opened it", document.path);
        return Err(Error::refused("changed", message)
            .hint("copy your text, cancel, and edit the new version"));
    }
    let end = document.text().len();
    // Front matter may end the file with no line end, which the body must not run into.
    let is_open_line = was.is_empty() && end > 0 && !document.text().ends_with('\n');
    let lead = if is_open_line { "\n" } else { "" };
    document.splice(end - was.len()..end, &format!("{lead}{body}"));
    Ok(())
}
