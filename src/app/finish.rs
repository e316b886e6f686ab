//! The two ends of an item: complete, once its last gate has passed, and dropped.

use super::App;
use super::transition::{Journey, Transition, with_gate};
use crate::cycle::checks::section::{LEARNED_HEADING, open_done_boxes};
use crate::cycle::position::{self, Position};
use crate::error::{Error, Result};
use crate::store::document::Document;
use crate::store::lock::Lock;
use crate::store::time;
use crate::work::fields::Status;
use crate::work::item::Item;

/// What `close` may write into the Closure section first.
#[derive(Debug, Clone, Copy, Default)]
pub struct Closure<'a> {
    pub learned: Option<&'a str>,
    /// The caller vouches for the Definition of Done.
    pub done: bool,
}

impl App {
    /// Marks the item complete and returns the items that this frees.
    pub(super) fn complete(&self, lock: &Lock, item: &mut Item) -> Result<Vec<String>> {
        let unblocked = self.end_item(lock, item, Status::Complete)?;
        self.warn_of_questions(item);
        Ok(unblocked)
    }

    /// Gives the plan and the investigation of an item that has ended the status that says so.
    pub(super) fn end_documents(&self, item: &Item) -> Result<()> {
        let status = if item.status() == Status::Complete { "complete" } else { "abandoned" };
        let documents = self.workspace.documents(position::route_of(self.workflow()?, item), item);
        for path in ["plan", "investigation"].into_iter().filter_map(|kind| documents.find(kind)) {
            if Document::load(&self.repo, &path)?
                .is_some_and(|found| found.field("status") != Some("complete"))
            {
                self.set_document_status(&path, status)?;
            }
        }
        Ok(())
    }

    /// Sets a linked document's `status`, if it has front matter.
    pub(super) fn set_document_status(&self, path: &str, status: &str) -> Result<()> {
        let Some(mut document) =
            Document::load(&self.repo, path)?.filter(Document::has_front_matter)
        else {
            return Ok(());
        };
        let original = document.text().to_owned();
        document.set("status", status)?;
        if document.text() != original && document.fields().get("last_updated").is_some() {
            document.set("last_updated", time::stamp(self.now()))?;
        }
        document.save(&self.repo, &original)
    }

    fn end_item(&self, lock: &Lock, item: &mut Item, status: Status) -> Result<Vec<String>> {
        let is_here =
            self.claims().get(&item.id).is_none_or(|claim| claim.worktree == self.repo.root);
        let wrote_code =
            self.position(item).is_ok_and(|position| position.has_reached_code(&item.history()));
        if item.evidence().base.is_some() && is_here && wrote_code {
            match self.changes_of(item) {
                Ok(changes) => {
                    if changes.is_empty() && status == Status::Complete {
                        self.warn(format!(
                            "{} changed no file; an item that is not wanted ends with `sprag drop`",
                            item.id
                        ));
                    }
                    item.update_evidence(|evidence| evidence.record_changes(&changes))?
                }
                Err(error) => self.warn(format!("its changed paths were not recorded: {error}")),
            }
        }
        item.doc.set("status", status.name())?;
        item.doc.set("closed", time::date(self.now()))?;
        item.end_visit(self.now())?;
        item.mirror_position()?;
        self.save(lock, item)?;
        self.end_claim(lock, item);
        self.end_documents(item).unwrap_or_else(|error| self.warn(error.message));
        if self.catalog()?.surroundings(item)?.blocks(&item.id).is_empty() {
            return Ok(Vec::new());
        }
        let graph = self.catalog()?.graph()?;
        let freed: Vec<&str> = graph
            .waiters(&item.id)
            .into_iter()
            .filter(|id| graph.open_blockers(id).is_empty())
            .collect();
        self.refile_all(lock, &freed)?;
        Ok(freed.into_iter().map(str::to_owned).collect())
    }

    /// Archives an item that will not be done.
    pub fn drop_item(&self, name: &str, reason: &str) -> Result<Transition> {
        let reason = required_reason(reason)?;
        // A person may drop an item whoever holds it.
        if self.caller.is_agent() {
            return self.coordinated(name, None, || self.archive(name, reason)).map_err(with_gate);
        }
        self.archive(name, reason).inspect(|_| self.send_queued())
    }

    fn archive(&self, name: &str, reason: &str) -> Result<Transition> {
        let lock = self.lock()?;
        let mut item = self.find_locked(&lock, name)?;
        self.require_open(&item).and_then(|()| self.require_droppable(&item)).map_err(with_gate)?;
        let step = Some((item.node().unwrap_or_default(), Status::Archived.name().to_owned()));
        item.doc.set("resolution", reason)?;
        let unblocked = Some(self.end_item(&lock, &mut item, Status::Archived)?);
        drop(lock);
        self.conclude(&item, Journey { step, unblocked, ..Journey::default() })
    }

    fn require_droppable(&self, item: &Item) -> Result<()> {
        if !self.caller.is_agent() {
            return Ok(());
        }
        self.require_access(item)?;
        let graph = self.catalog()?.graph()?;
        // Its descendants would shed the blockers that they have through it.
        let sheds = if graph.open_blockers(&item.id).is_empty() {
            Vec::new()
        } else {
            graph.descendants(&item.id)
        };
        if self.any_started(&[graph.waiters(&item.id), sheds].concat()) {
            self.require_person(
                "drop the blocker of a started item",
                &format!("sprag drop {} --reason R", item.id),
            )?;
        }
        Ok(())
    }

    /// Writes `closure` into the work file, where it stays even if the close is then refused.
    pub(super) fn fill_closure(
        &self,
        name: &str,
        Closure { learned, done }: Closure<'_>,
    ) -> Result<()> {
        if learned.is_none() && !done {
            return Ok(());
        }
        let lock = self.lock()?;
        let mut item = self.find_locked(&lock, name)?;
        let position = self.position_to_move_from(&item)?;
        self.require_access(&item)?;
        self.scaffolder(position).add_closure(&mut item)?;
        let outline = item.doc.outline();
        let written = outline
            .section(LEARNED_HEADING)
            .map(|section| outline.visible(section.body).replace('\r', ""))
            .unwrap_or_default();
        // Before the last node of work there is nothing yet to vouch for.
        let done = done
            && Position { phase_index: position.node().phases.len() - 1, ..position }.verb()
                == "close";
        let open = if done { open_done_boxes(&outline) } else { Vec::new() };
        for mark in open.iter().map(|found| found.mark).rev().collect::<Vec<_>>() {
            let length = item.doc.text()[mark..].find(']').unwrap_or(0);
            item.doc.splice(mark..mark + length, "x");
        }
        if let Some(learned) = learned.map(str::trim).filter(|learned| !written.contains(learned)) {
            item.doc.append_to_section(LEARNED_HEADING, learned);
        }
        self.save(&lock, &mut item)
    }
}

pub(super) fn required_reason(reason: &str) -> Result<&str> {
    Some(reason.trim()).filter(|reason| !reason.is_empty()).ok_or_else(|| {
        Error::input("reason-required", "the reason is empty").hint("say why with `--reason`")
    })
}
