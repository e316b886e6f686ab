//! What a gate is told of the world beyond its item and the tree.

use jiff::Timestamp;

use super::approvers::is_granted;
use super::breaches::breach_verdicts;
use super::review;
use super::subagents::has_subagent_run;
use crate::app::claims;
use crate::app::notes::{self, Notes};
use crate::app::project::Project;
use crate::cycle::checks::review::{Attempt, Fault};
use crate::cycle::gate::Verdict;
use crate::cycle::inspection::{Facts, Inspection};
use crate::error::Result;
use crate::store::config::Approver;
use crate::store::tree::Changes;
use crate::work::catalog::Selection;
use crate::work::graph::Blocker;
use crate::work::id::ItemId;
use crate::work::item::Item;
use crate::work::records::Approvable;
use crate::work::summary::Links;

pub struct GateFacts<'p> {
    project: &'p Project,
}

impl<'p> GateFacts<'p> {
    pub fn of(project: &'p Project) -> Self {
        Self { project }
    }
}

impl Facts for GateFacts<'_> {
    fn blockers(&self, item: &Item) -> Result<Vec<Blocker>> {
        Ok(self.project.catalog()?.surroundings(item)?.open_blockers(&item.id))
    }

    fn has_item(&self, id: &ItemId) -> Result<bool> {
        Ok(!self.project.checked_catalog()?.paths_of(id)?.is_empty())
    }

    fn item(&self, id: &ItemId) -> Option<Item> {
        ItemId::is_valid(id)
            .then(|| self.project.catalog().ok()?.find(id, &*self.project.progress).ok())?
            .filter(|item| item.id == *id)
    }

    fn children(&self, item: &Item) -> Result<Vec<Links>> {
        self.project.catalog()?.children(&item.id)
    }

    fn review(&self, inspection: &Inspection<'_>) -> Result<Attempt> {
        review::run_review(self.project, inspection)
    }

    fn review_fault(&self, inspection: &Inspection<'_>) -> Option<Fault> {
        review::last_fault(self.project, inspection)
    }

    fn has_note(&self, id: &str) -> Result<bool> {
        Notes::of(self.project).exists(id)
    }

    fn subagent_ran(&self, item: &Item, name: &str) -> Option<bool> {
        has_subagent_run(self.project, item, name)
    }

    fn finished_changes(&self, since: Timestamp) -> Result<Vec<Changes>> {
        self.project.finished_changes(since)
    }

    fn dropped_changes(&self) -> Result<Vec<Changes>> {
        self.project.changes_of_each(Selection::DroppedLast)
    }

    fn has_coding_sibling(&self, item: &Item) -> Result<bool> {
        let codes = |other: &Item| {
            self.project.position(other).is_ok_and(|position| {
                position.has_reached_code(&other.history()) || other.is_spike()
            })
        };
        Ok(claims::items_here(self.project)
            .iter()
            .any(|(_, other)| other.id != item.id && codes(other)))
    }

    fn caller_may_approve(&self, subject: &Approvable) -> bool {
        !self.project.caller.is_agent()
            || (self.project.config.approval == Approver::Agent && !subject.needs_a_person())
    }

    fn caller_is_person(&self) -> bool {
        !self.project.caller.is_agent()
    }

    fn caller_is_granted(&self, subject: &Approvable) -> bool {
        [Approvable::PLAN, Approvable::Expectations].contains(subject) && is_granted(self.project)
    }

    fn look_again(&self) {
        // A fault shows again wherever the index is next used.
        if let Ok(catalog) = self.project.catalog() {
            catalog.invalidate();
            let _ = catalog.check(&*self.project.progress);
        }
    }

    fn objections(&self, item: &Item) -> Vec<Verdict> {
        [notes::tension_verdicts(self.project, item), breach_verdicts(self.project, item)].concat()
    }
}
