//! What a command that moves an item answers.

use serde::Serialize;
use serde_json::Value;

use super::App;
use super::item_view::ItemView;
use crate::cycle::gate::{Gate, Verdict};
use crate::cycle::plan::PlanTerms;
use crate::error::{Error, Kind, Result};
use crate::monitor::assessment::Assessment;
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
    pub recalled: Vec<Value>,
    pub assessment: Option<Assessment>,
    /// What to do where the item now stands.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub guide: Option<String>,
    /// What may be edited there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub editable: Option<String>,
    /// Whether the next node ends the route and asks for nothing more, so `close` is the next step.
    #[serde(skip)]
    pub is_last_stretch: bool,
    /// The items that this one's end has freed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unblocked: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gardening: Option<Value>,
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
}

impl Default for Journey {
    fn default() -> Self {
        Self {
            step: None,
            changed_node: false,
            gate: Gate::of(Vec::new()),
            created: Vec::new(),
            unblocked: None,
        }
    }
}

impl App {
    /// Builds the answer once the lock is released. Nothing here can undo the move.
    pub(super) fn conclude(&self, item: &Item, journey: Journey) -> Result<Transition> {
        let position = self.position(item).ok().filter(|_| item.is_open());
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
            recalled: Vec::new(),
            assessment: self.assess_move(item, &from, &to, Vec::new()),
            guide: position.and_then(|at| at.phase().guide.clone()),
            editable,
            is_last_stretch: position.is_some_and(|at| {
                at.following().is_none_or(|next| {
                    next.following().is_none() && next.node().scaffolds.is_empty()
                })
            }),
            unblocked: journey.unblocked,
            gardening: None,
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
