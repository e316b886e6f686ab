//! Runs an item's gate, and tells it the facts that lie outside the item.

use jiff::Timestamp;
use serde::Serialize;

use super::App;
use super::caller::Channel;
use super::create::NewItem;
use super::recall::{seen_before, with_recalled};
use crate::brain::search::Hit;
use crate::cycle::gate::{Excuse, Gate, Verdict};
use crate::cycle::inspection::{Commands, Facts, Inspection};
use crate::cycle::position::{self, Position};
use crate::error::{Error, Result};
use crate::store::config::Approver;
use crate::store::lock::Lock;
use crate::store::text;
use crate::store::tree::Changes;
use crate::work::catalog::Selection;
use crate::work::fields::FILED_FOR;
use crate::work::graph::Blocker;
use crate::work::item::Item;

/// One gate files no more items than this, however much is broken.
const MAX_FILED: usize = 25;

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
        self.catalog()?.invalidate();
        self.brain_changed();
        Ok(self.learn_from_runs(item, &gate))
    }

    /// The gate, without moving the item.
    pub fn check(&self, name: Option<&str>) -> Result<Checked> {
        let mut item =
            self.checked_catalog()?.find(&self.named_or_current(name)?, &*self.progress)?;
        let mut position = self.position_to_move_from(&item)?;
        self.require_own_copy(&item, "check").map_err(super::transition::with_gate)?;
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
        Ok(Checked {
            then: self.then(&item, position),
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

    /// Files each already broken or flaky test as an item, unless one is open for it.
    pub(super) fn file_excused(&self, lock: &Lock, item: &Item, gate: &Gate) {
        let file = || -> Result<()> {
            let open = self.checked_catalog()?.summaries(Selection::Open)?;
            // What another item wrote to fail is that item's to mend, and no bug.
            let coding = open.iter().filter(|other| other.phase.is_some());
            let expected: Vec<String> = coding
                .filter_map(|other| Item::load(&self.repo, &other.path).ok()??.evidence().tests)
                .flat_map(|tests| tests.failed)
                .collect();
            let is_filed = |test: &str| {
                expected.iter().any(|name| name == test)
                    || open.iter().any(|known| known.filed_for.as_deref() == Some(test))
            };
            for excused in
                gate.excused.iter().filter(|excused| !is_filed(&excused.test)).take(MAX_FILED)
            {
                let (label, title, story) = match excused.reason {
                    Excuse::AlreadyBroken => (
                        "already-broken",
                        "Already broken",
                        "failed before that item's changes too",
                    ),
                    Excuse::Flaky => ("flaky", "Flaky", "both failed and passed on one tree"),
                };
                let request = NewItem {
                    title: format!("{title}: {}", text::clip(&excused.test, 200)),
                    category: self.workflow()?.named("maintenance").map(|route| route.name.clone()),
                    labels: vec![label.into()],
                    body: Some(format!(
                        "The gate of {} ran `{}`, and this test {story}.",
                        item.id, excused.command
                    )),
                    extra: [(FILED_FOR.to_owned(), excused.test.as_str().into())]
                        .into_iter()
                        .collect(),
                    ..NewItem::default()
                };
                let filed = self.create_locked(lock, &request)?;
                self.warn(format!("{}; not counted, and filed as {}", request.title, filed.id));
            }
            Ok(())
        };
        if let Some(Err(error)) = (!gate.excused.is_empty()).then(file) {
            self.warn(format!("a failing test could not be filed: {error}"));
        }
    }
}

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

    fn objections(&self, item: &Item) -> Vec<Verdict> {
        [self.tension_verdicts(item), self.breach_verdicts(item)].concat()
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
