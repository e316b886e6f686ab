//! Runs an item's new tests on the head, in the user's checkout, and on the code without its changes,
//! in a scratch checkout whose controls hold.

use super::before::{Before, Others};
use super::outcome::{Outcome, Proof, TestProof};
use crate::app::gates::GateFacts;
use crate::app::verify::subject::Subject;
use crate::app::verify::verifier::Verifier;
use crate::cycle::inspection::Commands;
use crate::cycle::plan::PlanTerms;
use crate::cycle::position;
use crate::cycle::runs::{CommandRun, Invocation, Variant};
use crate::store::text;

use crate::cycle::suite::{self, SET_SETUP, TestRuns};
use crate::cycle::testing::compare::Index;
use crate::cycle::testing::delta::{TestDelta, file_of};
use crate::cycle::testing::suites::Selector;
use crate::cycle::testing::{ledger, source};
use crate::error::Result;
use crate::store::tree::ABSENT;
use crate::work::documents::DocumentKind;

/// One item's tests on their way through the runs.
struct Trial<'a> {
    subject: &'a Subject,
    delta: &'a TestDelta,
    runs: TestRuns<'a>,
    before: Before,
}

impl Verifier<'_> {
    /// A row for each of the item's tests, and the commands that ran them.
    pub(super) fn prove(
        &self,
        subject: &Subject,
        others: Others<'_>,
        delta: &TestDelta,
        plan: &PlanTerms,
    ) -> Result<(Vec<TestProof>, Vec<String>)> {
        let item = &subject.item;
        let has_tests = !delta.written.is_empty() || !item.tests_to_fix().is_empty();
        if !has_tests && plan.reproduce.is_none() {
            return Ok(Default::default());
        }
        let selector = Selector::new(&self.project.config, item, &subject.changes);
        let suites = match &plan.test {
            _ if !has_tests => Vec::new(),
            Some(narrower) => vec![selector.command(narrower, None)],
            None => selector.focused(&delta.files()),
        };
        let facts = GateFacts::of(self.project);
        let commands = Commands::Run(&*self.project.progress);
        let runs = TestRuns { workspace: &self.project.workspace, facts: &facts, commands };
        let trial = Trial { subject, delta, runs, before: self.before(subject, others) };

        let mut rows = rows_of(subject, delta);
        for selected in &suites {
            for tried in trial.try_suite(&selected.invocation, rows_of(subject, delta))? {
                // Of several suites, the one that ran a test speaks for it.
                match rows.iter_mut().find(|row| row.file == tried.file && row.name == tried.name) {
                    Some(row) if (tried.head, tried.base) >= (row.head, row.base) => *row = tried,
                    Some(_) => {}
                    None => rows.push(tried),
                }
            }
        }
        let has_named = rows.iter().any(|row| row.name.is_some());
        rows.retain(|row| row.name.is_some() || !has_named || !source::is_parsed(&row.file));
        let reproduction = plan.reproduce.as_ref().map(|command| selector.command(command, None));
        if let Some(selected) = &reproduction {
            let documents = self.documents.documents(position::route_of(self.workflow, item), item);
            let plan = documents.find(&DocumentKind::Plan).unwrap_or_default();
            rows.push(trial.try_command(
                &selected.invocation,
                TestProof::untried(&plan, Some(&selected.shown)),
            )?);
        }
        Ok((rows, suites.into_iter().chain(reproduction).map(|selected| selected.shown).collect()))
    }
}

/// The tests that were added or changed. A program in which none was stands for itself.
fn rows_of(subject: &Subject, delta: &TestDelta) -> Vec<TestProof> {
    let mut rows: Vec<TestProof> = delta
        .own
        .iter()
        .map(|own| TestProof::untried(&own.test.file, Some(&own.test.name)))
        .collect();
    rows.dedup_by(|a, b| a.file == b.file && a.name == b.name);
    for file in delta.files().into_iter().filter(|file| subject.changes.contains_key(*file)) {
        let is_listed = rows.iter().any(|row| row.file == file);
        let has_only_lost =
            source::is_parsed(file) && delta.retired.iter().any(|key| file_of(key) == file);
        if !is_listed && !has_only_lost && source::is_program(file) {
            rows.push(TestProof::untried(file, None));
        }
    }
    rows
}

impl Trial<'_> {
    fn try_suite(
        &self,
        invocation: &Invocation,
        mut rows: Vec<TestProof>,
    ) -> Result<Vec<TestProof>> {
        let head = self.runs.here(invocation)?.unwrap_or_default();
        let base = self.in_scratch(invocation, Variant::With(&self.before.with_tests))?;
        rows.extend(self.mended_older_tests(&rows, &base, &head));
        // Beside named tests, a file whose tests the runner does not name is a helper.
        if head.ledger.names_tests() && rows.iter().any(|row| row.name.is_some()) {
            rows.retain(|row| {
                row.name.is_some()
                    || (!source::is_parsed(&row.file) && row.outcome_in(&head) != Outcome::NotRun)
            });
        }
        let is_unnamed_failure =
            base.exit.is_some() && !base.passed() && !base.ledger.names_tests();
        let is_alone = rows.len() == 1;

        for row in &mut rows {
            (row.base, row.head) = (row.outcome_in(&base), row.outcome_in(&head));
            row.note_skipped_cases(&head);
            // Tests that live in a new module cannot exist without it.
            let is_new =
                self.subject.changes.get(&row.file).is_some_and(|change| change.before == ABSENT);
            let lacks_module = is_new && self.before.inseparable.contains(&row.file);
            if self.before.inseparable.contains(&row.file) {
                row.base = if lacks_module { Outcome::DoesNotBuild } else { Outcome::Inseparable };
            }
            if row.base == Outcome::NotRun
                && is_unnamed_failure
                && is_alone
                && self.in_scratch(invocation, Variant::With(&self.before.without_tests))?.passed()
            {
                row.base = Outcome::Fails;
            }
            row.conclude((lacks_module || row.wants_code_in(&base)) && self.may_need_new_code(row));
            if row.base == Outcome::NotRun && row.head == Outcome::Passes {
                row.cause = Some(match (&base.fault, base.ledger.gaps.first()) {
                    (Some(fault), _) => format!("on the base code the command {fault}"),
                    _ if is_unnamed_failure => {
                        "on the base code the command fails, and does not name this test".into()
                    }
                    (None, Some(gap)) => format!("on the base code {gap}"),
                    (None, None) => "on the base code it did not run".into(),
                });
            }
        }
        self.control(invocation, &base, &mut rows)?;
        Ok(rows)
    }

    /// A plan's `reproduce` command, which is one test.
    fn try_command(&self, invocation: &Invocation, mut row: TestProof) -> Result<TestProof> {
        let outcome = |run: &CommandRun| match run.exit {
            None => Outcome::NotRun,
            Some(_) if run.passed() => Outcome::Passes,
            Some(_) => Outcome::Fails,
        };
        row.base = outcome(&self.in_scratch(invocation, Variant::With(&self.before.with_tests))?);
        row.head = outcome(&self.runs.here(invocation)?.unwrap_or_default());
        row.conclude(false);
        if row.proof == Proof::Proven {
            let control = self.in_scratch(invocation, Variant::Same)?;
            if !control.passed() {
                row.disbelieve(&not_built(&control));
            }
        }
        Ok(row)
    }

    /// A test is proven only if it passes in a scratch checkout of the head, and it is said to need no
    /// change only if such a checkout tests its own code.
    fn control(
        &self,
        invocation: &Invocation,
        base: &CommandRun,
        rows: &mut [TestProof],
    ) -> Result<()> {
        let is_red = |row: &TestProof| {
            row.head == Outcome::Passes
                && row.base != Outcome::Passes
                && row.base != Outcome::Inseparable
        };
        if rows.iter().any(is_red) {
            let control = self.in_scratch(invocation, Variant::Same)?;
            for row in rows
                .iter_mut()
                .filter(|row| is_red(row) && row.outcome_in(&control) != Outcome::Passes)
            {
                row.disbelieve(&not_built(&control));
            }
        }
        let is_green = |row: &TestProof| row.proof == Proof::PassesWithoutChange;
        if rows.iter().any(is_green)
            && !rows.iter().any(|row| row.proof == Proof::Proven)
            && let Some(doubt) =
                suite::doubt_own_code(&self.runs, invocation, &self.subject.changes, base)?
        {
            let cause = format!("{}; {SET_SETUP}", doubt.clause);
            rows.iter_mut().filter(|row| is_green(row)).for_each(|row| row.disbelieve(&cause));
        }
        Ok(())
    }

    /// A new row in a table, a new fixture or `--fixes` shows in a test whose own text did not change.
    fn mended_older_tests(
        &self,
        rows: &[TestProof],
        base: &CommandRun,
        head: &CommandRun,
    ) -> Vec<TestProof> {
        let (now, item) = (Index::of(&head.ledger.tests), &self.subject.item);
        let fixes = item.tests_to_fix();
        let wants_any = rows.iter().all(|row| row.name.is_none());
        let mut mended = Vec::new();
        for test in base.ledger.with(ledger::Outcome::Failed) {
            let is_in_bare_file =
                rows.iter().any(|row| row.name.is_none() && test.is_in(&row.file));
            let is_wanted =
                wants_any || is_in_bare_file || fixes.iter().any(|name| test.answers_to(name));
            let is_listed = rows.iter().any(|row| {
                row.is_run_by(test) && (row.name.is_some() || !source::is_parsed(&row.file))
            });
            if is_wanted && !is_listed && now.outcome(test) == Some(ledger::Outcome::Passed) {
                let file = test
                    .file
                    .as_deref()
                    .or(rows.first().map(|row| &*row.file))
                    .unwrap_or(item.path());
                mended.push(TestProof::untried(file, Some(&test.name)));
            }
        }
        mended
    }

    /// One missing name keeps a whole file from loading, but only the tests that use a name which
    /// the item brought are shown to need it. Where none does, they reach it through a helper.
    fn may_need_new_code(&self, row: &TestProof) -> bool {
        let in_file = self.delta.own.iter().filter(|own| own.test.file == row.file);
        let users = Vec::from_iter(in_file.filter(|own| own.names_new_code));
        users.is_empty() || users.iter().any(|own| row.name.as_ref() == Some(&own.test.name))
    }

    fn in_scratch(&self, invocation: &Invocation, variant: Variant<'_>) -> Result<CommandRun> {
        Ok(self.runs.in_scratch(invocation, variant)?.unwrap_or_default())
    }
}

fn not_built(control: &CommandRun) -> String {
    match control.fault.as_ref().filter(|_| control.exit.is_none()) {
        Some(fault) => {
            let words = text::clip(control.tail.lines().last().unwrap_or_default(), 160);
            format!("in a scratch checkout of the head it {fault}. {words}")
        }
        None => format!("it does not pass in a scratch checkout of the head either; {SET_SETUP}"),
    }
}
