//! What a command that moves an item answers.

use serde::Serialize;

use super::App;
use super::garden::Gardening;
use super::item_view::ItemView;
use super::recall::ENTRY_BYTES;
use crate::brain::search::Hit;
use crate::cycle::gate::{Gate, Verdict};
use crate::cycle::plan::PlanTerms;
use crate::error::{Error, Kind, Result};
use crate::monitor::assessment::Assessment;
use crate::monitor::situation::Line;
use crate::work::fields::Status;
use crate::work::item::Item;

#[derive(Debug, Serialize)]
pub struct Transition {
    /// The item's ID.
    pub slug: String,
    /// Such as `plan->implement`; within one node, `tests->code`.
    pub transition: String,
    pub actor: String,
    pub item: ItemView,
    /// The criteria that were passed on the way.
    pub gate: Gate,
    pub created: Vec<String>,
    /// Notes that bear on the item, or on an error of its gate.
    pub recalled: Vec<Hit>,
    pub assessment: Option<Assessment>,
    /// The cycle of the node in which the item now stands.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cycle: Option<String>,
    /// What to do where the item now stands.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub guide: Option<String>,
    /// What may be edited there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub editable: Option<String>,
    /// What to run when that is done, in words.
    #[serde(skip)]
    pub then: Option<String>,
    /// The IDs of those `recalled` that this caller was handed earlier for this item.
    #[serde(skip)]
    pub heard: Vec<String>,
    /// The items that this one's end has freed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unblocked: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gardening: Option<Gardening>,
}

/// What has happened to an item so far in one command.
#[derive(Debug)]
pub(super) struct Journey {
    /// The latest step, or the latest between nodes if there was one.
    pub step: Option<(String, String)>,
    pub changed_node: bool,
    pub gate: Gate,
    pub created: Vec<String>,
    pub unblocked: Option<Vec<String>>,
    /// The summaries of the items that overcame the errors that its gates' commands printed.
    pub recalled: Vec<Hit>,
}

impl Default for Journey {
    fn default() -> Self {
        Self {
            step: None,
            changed_node: false,
            gate: Gate::of(Vec::new()),
            created: Vec::new(),
            unblocked: None,
            recalled: Vec::new(),
        }
    }
}

impl App {
    /// Tells of the moves that came before a refusal, which stand.
    pub(super) fn report_way_so_far(&self, item: &Item, journey: &mut Journey) {
        let Some(at) = self.position(item).ok().filter(|_| journey.step.is_some()) else { return };
        let created = journey.created.iter().map(|path| format!("; created {path}"));
        self.warn(format!(
            "{} got as far as {}{}",
            item.id,
            at.label(),
            created.collect::<String>()
        ));
        if journey.changed_node {
            let bearing = self.recalled_or_none(self.recall_for(item, ENTRY_BYTES));
            let heard = self.heard_before(item, &bearing);
            let unheard = bearing.iter().filter(|hit| !heard.contains(&hit.id));
            unheard.for_each(|hit| self.warn(format!("recalled {}", hit.line())));
            journey.recalled.extend(bearing);
        }
    }

    /// Builds the answer once the lock is released. Nothing here can undo the move.
    pub(super) fn conclude(&self, item: &Item, journey: Journey) -> Result<Transition> {
        let position = self.position(item).ok().filter(|_| item.is_open());
        let gardening = (item.status() == Status::Complete && journey.step.is_some())
            .then(|| self.garden(item));
        self.send_home(item);
        let (mut recalled, mut heard) = (journey.recalled, Vec::new());
        let is_taken_up = journey.step.is_none() && self.live_claim(&item.id).is_some();
        if item.is_open() && (journey.changed_node || is_taken_up) {
            let mut bearing = self.recalled_or_none(self.recall_for(item, ENTRY_BYTES));
            bearing.retain(|hit| recalled.iter().all(|known| known.id != hit.id));
            heard = self.heard_before(item, &bearing);
            heard.retain(|_| !is_taken_up);
            recalled.extend(bearing);
        }
        let learnings = recalled.iter().map(|hit| Line::new(&hit.id, &hit.title)).collect();
        let here = || item.node().unwrap_or_default();
        let (from, to) = journey.step.unwrap_or_else(|| (here(), here()));
        let editable = position.map(|at| {
            at.phase().editable(&PlanTerms::of(&self.workspace.documents(at.route, item)))
        });
        Ok(Transition {
            slug: item.id.clone(),
            transition: format!("{from}->{to}"),
            actor: self.actor().to_owned(),
            item: self.view(item)?,
            gate: journey.gate,
            created: journey.created,
            recalled,
            assessment: self.assess_move(item, &from, &to, learnings),
            cycle: position.and_then(|at| at.node().cycle.clone()),
            guide: position.and_then(|at| self.guide(item, at)),
            editable,
            then: position.map(|at| self.then(item, at)),
            heard,
            unblocked: journey.unblocked,
            gardening,
        })
    }
}

/// Gives every refused transition a `gate`, so that a program reads all refusals one way.
pub(super) fn with_gate(error: Error) -> Error {
    if error.kind != Kind::Refused || error.details.contains_key("gate") {
        return error;
    }
    let verdict = Verdict {
        name: error.code.to_owned(),
        message: error.message.clone(),
        ..Verdict::default()
    };
    error.detail("gate", Gate::of(vec![verdict]))
}
