//! Runs an item's gate, for `check` and for every move.

use serde::Serialize;

use super::App;
use super::caller::Channel;
use super::recall::{seen_before, with_recalled};
use crate::brain::search::Hit;
use crate::cycle::gate::Gate;
use crate::cycle::inspection::{Commands, Facts, Inspection};
use crate::cycle::position::{self, Position};
use crate::error::{Error, Result};
use crate::store::tree::Changes;
use crate::work::item::Item;

#[derive(Debug, Serialize)]
pub struct Checked {
    pub slug: String,
    /// `plan`, or `implement:tests`.
    pub place: String,
    pub gate: Gate,
    /// What to run now, in words.
    #[serde(skip)]
    pub then: String,
}

impl App {
    pub fn inspect<'a>(
        &'a self,
        item: &'a Item,
        position: Position<'a>,
        commands: Commands<'a>,
    ) -> Result<Inspection<'a>> {
        Ok(Inspection::new(&self.workspace, self.workflow()?, self, item, position, commands))
    }

    /// The gate on the evidence at hand. No command is run.
    pub fn gate_at_hand(&self, item: &Item, position: Position<'_>) -> Result<Gate> {
        Ok(self.inspect(item, position, Commands::AtHand)?.gate())
    }

    pub(super) fn may_run_commands(&self) -> bool {
        self.caller.channel != Channel::Hook
    }

    /// Runs the commands that the gate lacks evidence of. The lock must not be held, so anything
    /// may have changed afterwards, and the gate is then judged afresh. Returns what the brain
    /// knows of the errors that they printed.
    pub(super) fn gather_evidence(&self, item: &Item, position: Position<'_>) -> Result<Vec<Hit>> {
        let was_detached = self.detaches() && self.gather_detached(item)?;
        let commands = if was_detached { Commands::AtHand } else { Commands::Run(&*self.progress) };
        let gate = self.inspect(item, position, commands)?.gate();
        gate.remarks.iter().for_each(|remark| self.warn(remark));
        if was_detached {
            self.catalog()?.invalidate();
        }
        self.brain_changed();
        Ok(self.learn_from_runs(item, &gate))
    }

    /// The gate, without moving the item.
    pub fn check(&self, name: Option<&str>) -> Result<Checked> {
        let mut item =
            self.checked_catalog()?.find(&self.named_or_current(name)?, &*self.progress)?;
        let mut position = self.position_to_move_from(&item)?;
        self.warn_of_older_copy(&item);
        self.show_life(&item);
        let mut gate = self.gate_at_hand(&item, position)?;
        let mut recalled = Vec::new();
        if gate.wants_run() && self.may_run_commands() {
            recalled = self.gather_evidence(&item, position)?;
            item = self.find(&item.id)?;
            position = self.position_to_move_from(&item)?;
            gate = self.gate_at_hand(&item, position)?;
        }
        if item.is_spike() {
            self.keep_spike_diff(&self.lock()?, &mut item)?;
        }
        if !gate.excused.is_empty() {
            self.file_excused(&self.lock()?, &item, &gate);
        }
        self.observe_gate(&item, &gate);
        if !gate.passed {
            return Err(with_recalled(refusal(&item, position, &gate, position.verb()), &recalled));
        }
        recalled.iter().for_each(|hit| self.warn(seen_before(hit)));
        let there = self.command_there(&item, "check").map(|command| format!("run `{command}`"));
        Ok(Checked {
            then: there.unwrap_or_else(|| self.then(&item, position)),
            slug: item.id,
            place: position.label(),
            gate,
        })
    }

    /// The position of an open item. A hand edit of its node is pointed out, and has no effect.
    pub(super) fn position_to_move_from(&self, item: &Item) -> Result<Position<'_>> {
        self.require_open(item)?;
        let position = self.position(item)?;
        match position::node_problem(self.workflow()?, item) {
            Some(problem) if problem.kind == "unknown-node" => {
                let hint = format!(
                    "run `sprag enter {} {}` to put it back",
                    item.id,
                    position.node().name
                );
                return Err(Error::input("unknown-node", problem.to_string()).hint(hint));
            }
            Some(problem) if self.caller.channel != Channel::Hook => self.warn(problem.to_string()),
            _ => {}
        }
        Ok(position)
    }

    pub fn changes_of(&self, item: &Item) -> Result<Changes> {
        self.workspace.changes_of(item, &|since| self.finished_changes(since))
    }
}

/// The error for an unmet gate; `verb` is the command to run again.
pub fn refusal(item: &Item, position: Position<'_>, gate: &Gate, verb: &str) -> Error {
    let mut message = format!("{} cannot leave {}:", item.id, position.label());
    for verdict in gate.unmet() {
        message += &format!("\n- {} [{}]", verdict.message, verdict.name);
        message.extend(
            verdict
                .output
                .iter()
                .flat_map(|output| output.lines())
                .map(|line| format!("\n    {line}")),
        );
    }
    let mut steps: Vec<&str> = Vec::new();
    let plain = gate.unmet().any(|verdict| verdict.fix.is_none()).then_some("fix the above");
    // A person who approves a draft has to approve it again.
    let is_draft = gate.unmet().any(|verdict| verdict.fix.is_none() && !verdict.wants_run);
    let due = gate.unmet().filter(|verdict| !is_draft || verdict.approves.is_none());
    for step in plain.into_iter().chain(due.filter_map(|verdict| verdict.fix.as_deref())) {
        if !steps.contains(&step) {
            steps.push(step);
        }
    }
    let code = if gate.is_blocked() { "blocked" } else { "gate-unmet" };
    Error::refused(code, message)
        .hint(format!("{}; then run `sprag {verb} {}`", steps.join("; "), item.id))
        .detail("gate", gate)
}
