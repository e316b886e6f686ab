//! Judges one phase's exit. Every criterion is tried, so one refusal lists all that is left, and
//! one that cannot be evaluated is unmet.
//!
//! `judgement` turns a gate that held into a pass, and `test_changes` says what the item did to the tests.

mod judgement;
mod test_changes;

use std::cell::{OnceCell, RefCell};
use std::collections::HashSet;
use std::rc::Rc;

use jiff::Timestamp;

use super::changes::OwnChanges;
use super::checks::boxes::{self, BOXES};
use super::checks::built_in::{self, BLOCKERS, PATHS};
use super::checks::children::{self, CHILDREN};
use super::checks::review::{self, Attempt, Fault, REVIEW};
use super::checks::{lint, requests};
use super::criterion::Criterion;
use super::documents::Documents;
use super::gate::{Gate, Verdict};
use super::plan::PlanTerms;
use super::position::Position;
use super::scope::FileKind;
use super::testing::delta::TestDelta;
use super::workflow::{Node, Workflow};
use super::workspace::Workspace;
use crate::error::Result;
use crate::store::config::Paths;
use crate::store::progress::Progress;
use crate::store::tree::Changes;
use crate::work::graph::Blocker;
use crate::work::id::ItemId;
use crate::work::item::Item;
use crate::work::records::{Approvable, FrozenTests};
use crate::work::summary::Links;

pub use self::judgement::{Judgement, Pass};

/// What a gate needs to know of the world beyond the item and the tree.
pub trait Facts {
    fn blockers(&self, item: &Item) -> Result<Vec<Blocker>>;
    fn has_item(&self, id: &ItemId) -> Result<bool>;
    /// The item with exactly this ID.
    fn item(&self, id: &ItemId) -> Option<Item>;
    fn children(&self, item: &Item) -> Result<Vec<Links>>;
    /// Has the reviewer read the change, and records what it said. No lock may be held.
    fn review(&self, inspection: &Inspection<'_>) -> Result<Attempt>;
    /// Why the last try to review this change gave no verdict.
    fn review_fault(&self, inspection: &Inspection<'_>) -> Option<Fault>;
    fn has_note(&self, id: &str) -> Result<bool>;
    /// Whether the subagent ran in the item's present phase; `None` where no hook could have seen it.
    fn subagent_ran(&self, item: &Item, name: &str) -> Option<bool>;
    /// What the items that ended since an instant changed, oldest first.
    fn finished_changes(&self, since: Timestamp) -> Result<Vec<Changes>>;
    /// What the items that were dropped since the last close had changed.
    fn dropped_changes(&self) -> Result<Vec<Changes>>;
    /// Whether another open item is writing code in this worktree.
    fn has_coding_sibling(&self, item: &Item) -> Result<bool>;
    /// Whether the caller's approval of this kind of document is final.
    fn caller_may_approve(&self, subject: &Approvable) -> bool;
    /// Whether a grant lets the caller approve it provisionally.
    fn caller_is_granted(&self, subject: &Approvable) -> bool;
    fn caller_is_person(&self) -> bool;
    /// Looks at the other items again, since a command has run.
    fn look_again(&self);
    /// Unmet criteria that other systems raise.
    fn objections(&self, item: &Item) -> Vec<Verdict>;
}

/// Whether a gate may start commands.
#[derive(Clone, Copy)]
pub enum Commands<'a> {
    /// Only the evidence at hand counts.
    AtHand,
    Run(&'a dyn Progress),
}

/// One look at one item's gate.
pub struct Inspection<'a> {
    pub workspace: &'a Workspace,
    pub workflow: &'a Workflow,
    pub facts: Box<dyn Facts + 'a>,
    pub item: &'a Item,
    pub position: Position<'a>,
    pub(super) commands: Commands<'a>,
    pub(super) findings: RefCell<Gate>,
    /// The tests as they stand, if this gate has seen them fail.
    frozen: RefCell<Option<FrozenTests>>,
    changes: OnceCell<Result<Rc<Changes>>>,
    amended_changes: OnceCell<OwnChanges>,
    delta: OnceCell<TestDelta>,
    /// Whether the changes were given, and so are not those of the worktree.
    pub(super) is_afterwards: bool,
    plan: OnceCell<PlanTerms>,
}

impl<'a> Inspection<'a> {
    pub fn new(
        workspace: &'a Workspace,
        workflow: &'a Workflow,
        facts: impl Facts + 'a,
        item: &'a Item,
        position: Position<'a>,
        commands: Commands<'a>,
    ) -> Self {
        let (changes, amended_changes, delta, plan) = Default::default();
        let findings = RefCell::new(Gate::of(Vec::new()));
        Self {
            workspace,
            workflow,
            facts: Box::new(facts),
            item,
            position,
            commands,
            findings,
            frozen: RefCell::default(),
            changes,
            amended_changes,
            delta,
            is_afterwards: false,
            plan,
        }
    }

    /// Judges these changes in place of the worktree's, for an item that is checked afterwards.
    #[must_use]
    pub fn given(self, changes: Changes, delta: TestDelta) -> Self {
        Self {
            changes: Ok(Rc::new(changes)).into(),
            delta: delta.into(),
            is_afterwards: true,
            ..self
        }
    }

    /// The phase's criteria, and whatever passed earlier and no longer holds.
    pub fn gate(&self) -> Gate {
        let history = self.item.history();
        let applies = |criterion: &&Criterion| criterion.applies(&history);
        let own = self.position.phase().criteria.iter().filter(applies);
        let mut criteria: Vec<Verdict> =
            own.map(|criterion| self.judge(self.position.node(), criterion)).collect();
        for check in lint::due(self) {
            let name = check.criterion();
            let judge = || self.settle(&name, lint::judge(self, &check));
            criteria.push(self.waiver(&name).unwrap_or_else(judge));
        }

        let standing = self
            .position
            .standing(&history)
            .into_iter()
            .filter(|(_, criterion)| applies(criterion));
        let mut lapsed: Vec<Verdict> =
            standing.map(|(node, criterion)| self.judge(node, criterion)).collect();
        lapsed.extend(built_in::ALL.map(|(name, judge)| self.settle(name, judge(self))));
        lapsed.extend(
            self.facts
                .objections(self.item)
                .into_iter()
                .map(|verdict| self.settle(&verdict.name.clone(), Ok(verdict))),
        );
        for verdict in lapsed.into_iter().filter(|verdict| !verdict.passed || verdict.waived) {
            if !criteria.contains(&verdict) {
                criteria.push(verdict);
            }
        }
        criteria.extend(requests::verdicts(self));
        // A proof or a review of work that still waits for another would be of the wrong tree.
        if !criteria.iter().any(|verdict| verdict.name == BLOCKERS) {
            criteria.extend(self.settle_all(BOXES, || boxes::verdicts(self)));
            let is_all_else_met = criteria.iter().all(|verdict| verdict.passed);
            criteria.extend(self.settle_all(REVIEW, || review::verdicts(self, is_all_else_met)));
        }
        let mut findings = self.findings.replace(Gate::of(Vec::new()));
        let mut seen = HashSet::new();
        findings.excused.retain(|excused| seen.insert(excused.test.clone()));
        findings.remarks.retain(|remark| seen.insert(remark.clone()));
        Gate { passed: criteria.iter().all(|verdict| verdict.passed), criteria, ..findings }
    }

    /// The part of the gate that reads only documents, and so asks nothing of git.
    pub fn documents_gate(&self) -> Gate {
        let (history, node) = (self.item.history(), self.position.node());
        let own = self.position.phase().criteria.iter().map(|criterion| (node, criterion));
        let is_of_documents = |(node, criterion): &(&Node, &Criterion)| {
            let approval = criterion.check.approvable(node);
            criterion.applies(&history)
                && !criterion.check.runs_command()
                && approval.is_none_or(|wanted| wanted.subject.document().is_some())
        };
        let criteria = own.chain(self.position.standing(&history)).filter(is_of_documents);
        Gate::of(criteria.map(|(node, criterion)| self.judge(node, criterion)).collect())
    }

    /// The gate, in the form from which a move can get its [`Pass`].
    pub fn judge_exit(&self) -> Judgement {
        let gate = self.gate();
        Judgement::new(gate, self.frozen.take())
    }

    /// The gate of a parent that leaves its plan or its code unwritten, as its children did the work.
    pub fn judge_handover(&self) -> Judgement {
        let mut criteria =
            Vec::from(built_in::ALL.map(|(name, judge)| self.settle(name, judge(self))));
        criteria.retain(|verdict| !verdict.passed || verdict.waived);
        let verdict = match children::have_done_the_work(self) {
            Ok(false) => {
                Ok(Verdict::unmet(self.item.path(), 1, "its children have not done its work"))
            }
            outcome => outcome.map(|_| Verdict::met("its children did the work")),
        };
        criteria.push(self.settle(CHILDREN, verdict));
        criteria.extend(requests::verdicts(self));
        Judgement::new(Gate::of(criteria), None)
    }

    /// One criterion of `node`, with the item's waivers applied.
    pub fn judge(&self, node: &Node, criterion: &Criterion) -> Verdict {
        // A waived command is not worth its wait, and a hook may not run it anyway.
        let runs = criterion.check.runs_command();
        let mut verdict = match self.waiver(&criterion.name).filter(|_| runs) {
            Some(waived) => waived,
            None => self.settle(&criterion.name, criterion.check.judge(self, node, criterion.line)),
        };
        if let Some(advice) = criterion.message.as_ref().filter(|_| !verdict.passed) {
            verdict.message = format!("{} ({advice})", verdict.message);
        }
        verdict
    }

    fn settle(&self, name: &str, outcome: Result<Verdict>) -> Verdict {
        let verdict = outcome.unwrap_or_else(|error| Verdict {
            message: error.message,
            fix: error.hint,
            ..Verdict::default()
        });
        // Blockers cannot be waived, and a waiver of paths covers only the files that it lists.
        let can_be_waived = !verdict.passed && name != BLOCKERS && name != PATHS;
        self.waiver(name).filter(|_| can_be_waived).unwrap_or_else(|| verdict.named(name))
    }

    /// For a built-in criterion that runs commands, and has a verdict for each of its parts.
    fn settle_all(&self, name: &str, judge: impl Fn() -> Result<Vec<Verdict>>) -> Vec<Verdict> {
        if let Some(waived) = self.waiver(name) {
            return Vec::from_iter(self.position.ends_work().then_some(waived));
        }
        match judge() {
            Ok(verdicts) => verdicts.into_iter().map(|verdict| verdict.named(name)).collect(),
            Err(error) => vec![self.settle(name, Err(error))],
        }
    }

    fn waiver(&self, name: &str) -> Option<Verdict> {
        // One that lists boxes covers only those, and `boxes-kept` reads it itself.
        let mut waivers = self.item.waivers_in_force().into_iter();
        let waiver = waivers.rfind(|waiver| waiver.criterion == name && waiver.boxes.is_empty())?;
        Some(
            Verdict {
                waived: true,
                ..Verdict::met(format!("waived by {}: {}", waiver.by, waiver.reason))
            }
            .named(name),
        )
    }

    pub fn documents(&self) -> Documents<'a> {
        self.workspace.documents(self.position.route, self.item)
    }

    pub fn plan(&self) -> &PlanTerms {
        self.plan.get_or_init(|| PlanTerms::of(&self.documents()))
    }

    pub fn changes(&self) -> Result<Rc<Changes>> {
        let read = || {
            self.workspace
                .changes_of(self.item, &|since| self.facts.finished_changes(since))
                .map(Rc::new)
        };
        self.changes.get_or_init(read).clone()
    }

    /// What has changed since the item was reopened, if it was. Work that was built on the item fails
    /// without it, so only a failure from before these changes is an old one.
    pub fn changes_of_amendment(&self) -> Result<Option<Changes>> {
        let finished = |since| self.facts.finished_changes(since);
        let read = || self.workspace.changes_of_amendment(self.item, &finished);
        self.item.is_amended().then(read).transpose()
    }

    /// A hash of the item's code and tests, which a person's confirmation is bound to.
    pub fn work_hash(&self) -> Result<String> {
        Ok(work_hash(&self.workspace.config.paths, &*self.changes()?))
    }

    /// The item's changes that no phase so far allowed.
    pub fn strays(&self) -> Result<Vec<String>> {
        built_in::strays(self)
    }

    pub(super) fn freeze(&self, tests: FrozenTests) {
        self.frozen.replace(Some(tests));
    }
}

pub fn work_hash(paths: &Paths, changes: &Changes) -> String {
    let work = changes.iter().filter(|(path, _)| FileKind::of(paths, path) != FileKind::Docs);
    let work: Vec<_> = work.map(|(path, change)| (path, &change.after)).collect();
    crate::store::text::digest(serde_json::json!(work).to_string())
}
