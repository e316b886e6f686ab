//! Hand edits of plans, decisions, investigations and notes.

use super::attempt::Effect;
use super::{Edit, Guard};
use crate::app::claims;
use crate::app::gates::GateFacts;
use crate::app::project::Project;
use crate::cycle::approval::{self, Standing};
use crate::cycle::inspection::Facts;
use crate::error::{Code, Error, Result};
use crate::store::document::Document;
use crate::store::globs;
use crate::work::documents::DocumentKind;
use crate::work::item::Item;
use crate::work::records::Approvable;

pub fn says_approved(document: &Document) -> bool {
    document.status().is_some_and(approval::is_approved_status)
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

impl Guard<'_> {
    pub(super) fn document(&self, edit: &Edit<'_>) -> Result<()> {
        let parse = |text: String| Document::parse(edit.path, text).ok();
        let Some(before) = self.before(edit) else {
            return self.after(edit).and_then(parse).map_or(Ok(()), |new| self.new_document(&new));
        };
        let (before, after) = (parse(before), self.after(edit).and_then(parse));
        let owner = |document: &Document| document.item_id();
        if let Some(after) =
            after.as_ref().filter(|after| owner(after) != before.as_ref().and_then(owner))
        {
            self.refuse_twin(after)?;
        }
        let Some(before) = before.filter(Document::has_front_matter) else { return Ok(()) };
        let Some((item, kind)) = owner_of(self.project, &before) else { return Ok(()) };
        let approved_hash =
            item.approval(&Approvable::Document(kind.clone())).and_then(|approval| approval.hash);
        let stays_approved =
            after.as_ref().is_some_and(|a| Some(approval::hash(a)) == approved_hash);
        if stays_approved {
            return Ok(());
        }
        let claims_approval = match (&after, edit.effect) {
            (Some(after), _) => says_approved(after),
            (None, Effect::Rewrite { clue, .. }) => {
                clue.contains("status") && approval::APPROVED.iter().any(|word| clue.contains(word))
            }
            _ => false,
        };
        if claims_approval && !says_approved(&before) {
            let message = format!("{}: only `sprag approve` marks it approved", edit.path);
            return Err(Error::refused(Code::Ungated, message).hint(self.way_to_approve(&item.id)));
        }
        // In its own node a document may be revised, at the price of its approval.
        let at = self.project.position(&item)?;
        let behind = &at.route.nodes[..at.node_index];
        let home = behind.iter().find(|node| node.scaffolds.iter().any(|made| made.key() == kind));
        match (home, approval::standing(&item, &kind, &before)) {
            (Some(home), Standing::Holds(_)) => {
                let message = format!("{} is approved, so only its boxes may be ticked", edit.path);
                Err(Error::refused(Code::ApprovedDocument, message).hint(format!(
                    "to change it, run `sprag enter {} {} --reason R` and have it approved again",
                    item.id, home.name
                )))
            }
            _ => Ok(()),
        }
    }

    fn new_document(&self, new: &Document) -> Result<()> {
        let (project, paths) = (self.project, &self.project.config.paths);
        let is_under = |folder: &str| globs::is_under(&new.path, folder);
        if is_under(&paths.brain) {
            return match new.field("id") {
                Some(id) if GateFacts::of(project).has_note(id)? => Err(Error::refused(
                    Code::DuplicateId,
                    format!("{id} is already the ID of a note"),
                )
                .hint("run `sprag brain deposit` for a free ID")),
                _ => Ok(()),
            };
        }
        let is_paper = [&paths.plans, &paths.investigations, &paths.adr]
            .into_iter()
            .any(|folder| is_under(folder));
        let Some(id) = new.item_id().filter(|_| is_paper) else { return Ok(()) };
        if says_approved(new) && project.find(&id).is_ok() {
            let message = format!("{}: only `sprag approve` marks it approved", new.path);
            return Err(Error::refused(Code::Ungated, message).hint(self.way_to_approve(&id)));
        }
        self.refuse_twin(new)
    }

    /// Refuses a `backlog_id` that another plan or investigation has.
    fn refuse_twin(&self, new: &Document) -> Result<()> {
        let (project, paths) = (self.project, &self.project.config.paths);
        let folders =
            [("plan", &paths.plans), ("investigation", &paths.investigations), ("adr", &paths.adr)];
        let kind = folders.into_iter().find(|(_, folder)| globs::is_under(&new.path, folder));
        let (Some((kind, folder)), Some(id)) = (kind, new.item_id()) else {
            return Ok(());
        };
        // One item may lead to several decisions, and folders may be shared between kinds.
        let is_twin = |path: &String| {
            let other =
                Document::load(&project.repo, path).ok().flatten().filter(|_| *path != new.path);
            other.is_some_and(|other| {
                other.item_id().is_some_and(|theirs| theirs.eq_ignore_ascii_case(&id))
            })
        };
        if kind == "adr" || folders.iter().filter(|(_, other)| *other == folder).count() > 1 {
            return Ok(());
        }
        match globs::expand(&project.repo.root, &format!("{folder}/*.md")).into_iter().find(is_twin)
        {
            Some(twin) => Err(Error::refused(
                Code::DuplicateId,
                format!("{twin} is already the {kind} of {id}"),
            )
            .hint("edit that file, or run `sprag new TITLE` for a free ID")),
            None => Ok(()),
        }
    }
}
