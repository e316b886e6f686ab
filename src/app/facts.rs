//! What a gate is told of the world beyond its item and the tree.

use super::App;
use crate::cycle::gate::Verdict;
use crate::cycle::inspection::Facts;
use crate::error::Result;
use crate::store::config::Approver;
use crate::store::tree::Changes;
use crate::work::catalog::{Catalog, Selection};
use crate::work::graph::Blocker;
use crate::work::item::Item;
use jiff::Timestamp;

impl Facts for App {
    fn blockers(&self, item: &Item) -> Result<Vec<Blocker>> {
        Ok(self.catalog()?.surroundings(item)?.open_blockers(&item.id))
    }

    fn has_item(&self, id: &str) -> Result<bool> {
        Ok(!self.checked_catalog()?.paths_of(id)?.is_empty())
    }

    fn has_note(&self, id: &str) -> Result<bool> {
        self.note_exists(id)
    }

    fn subagent_ran(&self, item: &Item, name: &str) -> Option<bool> {
        self.has_subagent_run(item, name)
    }

    fn finished_changes(&self, since: Timestamp) -> Result<Vec<Changes>> {
        let mut finished =
            self.catalog()?.summaries(Selection::FinishedSince(since.as_millisecond()))?;
        finished.sort_by_key(|item| item.finished_at);
        let items = finished.iter().filter_map(|item| Item::load(&self.repo, &item.path).ok()?);
        Ok(items.map(|item| item.evidence().recorded_changes()).collect())
    }

    fn has_coding_sibling(&self, item: &Item) -> Result<bool> {
        let codes = |other: &Item| {
            self.position(other).is_ok_and(|position| {
                position.has_reached_code(&other.history()) || other.is_spike()
            })
        };
        Ok(self.items_here().iter().any(|(_, other)| other.key() != item.key() && codes(other)))
    }

    fn caller_may_approve(&self, kind: &str) -> bool {
        !self.caller.is_agent()
            || (self.config.approval == Approver::Agent
                && kind != crate::cycle::approval::CONFIRMATION)
    }

    fn caller_is_granted(&self, kind: &str) -> bool {
        kind == "plan" && self.is_granted()
    }

    fn look_again(&self, meanwhile: &dyn Fn()) {
        self.catalog().into_iter().for_each(Catalog::invalidate);
        // A fault shows again wherever the index is next used.
        let _ =
            self.catalog().and_then(|catalog| catalog.while_checking(&*self.progress, meanwhile));
    }

    fn objections(&self, item: &Item) -> Vec<Verdict> {
        [self.tension_verdicts(item), self.breach_verdicts(item)].concat()
    }
}
