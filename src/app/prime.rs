//! `prime`: what an agent needs to carry on, at a session's start and after compaction.

use serde::Serialize;

use super::App;
use super::listing::{Filter, Listing};
use crate::brain::search::Hit;
use crate::cycle::gate::{Gate, Verdict};
use crate::cycle::plan::PlanTerms;
use crate::cycle::position::Position;
use crate::error::Result;
use crate::work::fields::Status;
use crate::work::item::Item;

const READY_SHOWN: usize = 3;
const RECALL_BYTES: usize = 450;

#[derive(Debug, Serialize)]
pub struct Primer {
    /// The item under way, if there is one.
    pub item: Option<Briefing>,
    pub unmet: Vec<Verdict>,
    /// What to do next.
    pub next: String,
    /// The other items that are under way here.
    pub others: Vec<String>,
    /// With no item under way, the best of those that are ready.
    pub ready: Vec<Candidate>,
    /// With none ready either, those that wait for another.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub blocked: Vec<Candidate>,
    pub recalled: Vec<Hit>,
    pub paused: bool,
}

/// Where an item stands, and what may be done there.
#[derive(Debug, Serialize)]
pub struct Briefing {
    pub id: String,
    pub title: String,
    pub path: String,
    /// `plan`, or `implement:tests`.
    pub place: String,
    pub guide: Option<String>,
    pub editable: String,
    pub documents: Vec<String>,
    /// The latest of its notes.
    pub last_note: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Candidate {
    pub id: String,
    pub title: String,
}

impl App {
    pub fn prime(&self) -> Result<Primer> {
        let mut items = self.guarded_items()?;
        if items.is_empty() {
            items.extend(self.named_or_current(None).and_then(|id| self.find(&id)).ok());
        }
        let mut primer = Primer {
            item: None,
            unmet: Vec::new(),
            next: String::new(),
            others: self.items_here().into_iter().map(|(_, item)| item.id).collect(),
            ready: Vec::new(),
            blocked: Vec::new(),
            recalled: Vec::new(),
            paused: self.is_paused(),
        };
        let Some(item) = items.first() else {
            let few = Filter { limit: Some(READY_SHOWN), is_for_text: true, ..Filter::default() };
            primer.ready = candidates(self.ready(&few)?);
            if primer.ready.is_empty() {
                primer.blocked =
                    candidates(self.list(&Filter { status: Some(Status::Blocked), ..few })?);
            }
            return Ok(Primer { next: self.way_to_start(), ..primer });
        };
        let at = self.position(item)?;
        let gate = self.gate_at_hand(item, at)?;
        primer.others.retain(|id| *id != item.id);

        Ok(Primer {
            item: Some(self.brief(item, at)),
            next: next_step(item, at, &gate),
            unmet: gate.unmet().cloned().collect(),
            recalled: self.recall_for(item, RECALL_BYTES).unwrap_or_default(),
            ..primer
        })
    }

    /// What a subagent needs to know of its parent's item.
    pub fn briefing(&self) -> Result<Option<Briefing>> {
        let items = self.guarded_items()?;
        items.first().map(|item| Ok(self.brief(item, self.position(item)?))).transpose()
    }

    fn brief(&self, item: &Item, at: Position<'_>) -> Briefing {
        let documents = self.workspace.documents(at.route, item);
        Briefing {
            id: item.id.clone(),
            title: item.title().to_owned(),
            path: item.path().to_owned(),
            place: at.label(),
            guide: self.guide(item, at),
            editable: at.phase().editable(&PlanTerms::of(&documents)),
            documents: documents.all().into_iter().map(|(_, path)| path).collect(),
            last_note: item.journal().pop().map(|entry| entry.text),
        }
    }
}

fn candidates(listing: Listing) -> Vec<Candidate> {
    let summaries = listing.items.into_iter().map(|item| item.summary);
    summaries.map(|item| Candidate { id: item.id, title: item.title }).collect()
}

/// Whether a person must act before the agent can do anything more about this gate.
pub(super) fn waits_for_person(gate: &Gate) -> bool {
    gate.unmet().any(|verdict| verdict.waits_for_person)
        && gate.unmet().all(|verdict| verdict.waits_for_person || verdict.wants_run)
}

pub(super) fn next_step(item: &Item, at: Position<'_>, gate: &Gate) -> String {
    let command = format!("run `sprag {} {}`", at.verb(), item.id);
    let is_held_up = |verdict: &&Verdict| match gate.is_blocked() {
        true => verdict.name == crate::cycle::checks::built_in::BLOCKERS,
        false => verdict.waits_for_person && waits_for_person(gate),
    };
    match gate.unmet().find(is_held_up).and_then(|verdict| verdict.fix.as_ref()) {
        Some(fix) => format!("{fix}; then {command}"),
        None if gate.unmet().all(|verdict| verdict.wants_run) => command,
        None => format!("meet the above, then {command}"),
    }
}
