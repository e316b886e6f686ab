//! Wherever code changed, the suites run on the head and are held to the base, whether or not an
//! item closed.

use std::collections::HashSet;

use super::commands::Reruns;
use super::finding::Finding;
use super::range::Scope;
use super::subject::Subject;
use super::test_changes;
use super::verifier::Verifier;
use crate::app::gates::GateFacts;
use crate::cycle::checks::evidence::{self, CommandPlace};
use crate::cycle::checks::{expectations, passing};
use crate::cycle::gate::{Excuse, Verdict};
use crate::cycle::inspection::Commands;
use crate::cycle::position;
use crate::cycle::runs::CommandRun;
use crate::cycle::scope::FileKind;
use crate::cycle::suite::{self, Report, Task, TestRuns, Work};
use crate::cycle::testing::delta::{TestDelta, file_of};
use crate::cycle::testing::expectations::Expectation;
use crate::cycle::testing::suites::{Selected, Selector};
use crate::error::Result;
use crate::store::config::{CONFIG_PATH, Strictness};
use crate::store::tree::{Change, Changes};
use crate::store::{globs, text};
use crate::work::catalog::Selection;
use crate::work::fields::Status;
use crate::work::item::Item;
use crate::work::key::Key;
use crate::work::records::place_and_mark;

/// The item that a suite's failure is told of, and the name of its criterion.
type Owner<'a> = (&'a Item, &'a str);

impl Verifier<'_> {
    /// The items that have changed code and are not closed.
    pub(super) fn unfinished(&self, subjects: &[Subject]) -> Vec<Finding> {
        let mut findings = Vec::new();
        for Subject { item, changes, .. } in
            subjects.iter().filter(|subject| subject.item.is_open())
        {
            let code: Vec<&String> = changes
                .keys()
                .filter(|path| self.bears_on_tests(path) && self.kind_of(path) != FileKind::Free)
                .collect();
            if !code.is_empty() {
                let message = format!(
                    "{} has changed {} and is not closed",
                    item.id,
                    text::some_of(&code, 3)
                );
                let finding = Finding::on("unfinished", item, Key::CurrentNode, message);
                let is_error = self.project.config.verify.unfinished == Strictness::Error;
                findings.push(
                    finding
                        .error_if(is_error)
                        .hint(format!("finish it with `sprag close {}`", item.id)),
                );
            }
        }
        findings
    }

    /// The changed expectations in files that no item answers for.
    pub(super) fn expectations_without_item(&self, subjects: &[Subject]) -> Vec<Finding> {
        let is_claimed = |path: &String| {
            worked_in_range(subjects).any(|subject| subject.changes.contains_key(path))
        };
        let accepted = self.accepted(subjects);
        let loose = self.delta().expectations.iter();
        let loose =
            loose.filter(|changed| !is_claimed(&changed.path) && !accepted.contains(&changed.key));
        loose.map(|changed| self.unapproved(subjects, changed)).collect()
    }

    pub(super) fn run_suites(&self, subjects: &[Subject], reruns: &mut Reruns) -> Result<()> {
        let name_of = |subject: &Subject| {
            reruns
                .tested
                .iter()
                .find(|(id, _)| *id == subject.item.id)
                .map(|(_, name)| name.clone())
        };
        let tested: Vec<(&Subject, String)> =
            subjects.iter().filter_map(|subject| Some((subject, name_of(subject)?))).collect();
        let is_due = !tested.is_empty()
            || self.range.scope == Scope::Everything
            || self.range.all_changes.keys().any(|path| self.bears_on_tests(path));
        if !is_due {
            return Ok(());
        }
        let facts = GateFacts::of(self.project);
        let commands = Commands::Run(&*self.project.progress);
        let runs = TestRuns { workspace: &self.project.workspace, facts: &facts, commands };
        let accepted = self.accepted(subjects);
        // A file that an item was let change cannot be put back to see what else in it matters.
        let mut delta = self.delta().clone();
        let settled_files: HashSet<&str> =
            accepted.iter().map(|key| file_of(place_and_mark(key).0)).collect();
        delta.doubts.retain(|doubt| !settled_files.contains(&*doubt.path));
        // An item that a gate has just filed for a broken test does not answer for it yet.
        let workers = worked_in_range(subjects)
            .filter(|subject| !subject.changes.is_empty() || !subject.item.is_open());
        let work = Work {
            changes: &self.range.changes,
            amendment: None,
            delta: &delta,
            task: Task::of(&delta, workers.map(|subject| &subject.item)),
            accepted: accepted.clone(),
            unjudged: Changes::new(),
            unjudged_delta: &TestDelta::default(),
        };
        let is_waived =
            |item: &Item| expectations::is_waived(position::route_of(self.workflow, item), item);
        let is_thorough = !worked_in_range(subjects).any(|subject| is_waived(&subject.item));

        let mut seen = Vec::new();
        for (selected, owner) in self.suites_due(subjects, &tested)? {
            let mut report = suite::judge(&runs, &selected, &work, is_thorough)?;
            // What fails without the rejected work may have passed with it, at the real base.
            if self.range.has_rejected_work() && !report.excused.is_empty() {
                let whole = Work { changes: &self.range.all_changes, ..work.clone() };
                let Report { objection, excused, .. } =
                    suite::judge(&runs, &selected, &whole, false)?;
                report = Report { objection: report.objection.or(objection), excused, ..report };
            }
            seen.extend(report.run.clone());
            if !is_thorough {
                report.expectations.clear();
            }
            if seen.last().is_some_and(|run| run.passed() && !run.ledger.names_tests()) {
                reruns.unnamed.push(selected.shown.clone());
            }
            self.add_suite_findings(subjects, &selected, owner, report, reruns)?;
        }
        let has_failed = reruns.findings.iter().any(|finding| finding.kind == "tests-fail");
        for (subject, name) in &tested {
            let verdict = self.own_tests(subject, &runs, &seen, has_failed)?;
            reruns.findings.extend(
                verdict.map(|verdict| {
                    Finding::unmet("tests-fail", &subject.item, &verdict.named(name))
                }),
            );
        }
        Ok(())
    }

    /// Each command once, with the first item that had it pass.
    fn suites_due<'s>(
        &self,
        subjects: &'s [Subject],
        tested: &'s [(&Subject, String)],
    ) -> Result<Vec<(Selected, Option<Owner<'s>>)>> {
        let mut due = Vec::new();
        for (subject, name) in tested {
            let (item, changes) = (&subject.item, self.changes_under_test(subject));
            let inspection = self.inspect(item, self.project.position(item)?);
            let suites = evidence::select(&inspection, &changes, true)?.unwrap_or_default();
            due.extend(suites.into_iter().map(|selected| (selected, Some((item, name.as_str())))));
        }
        if due.is_empty() || self.range.has_rejected_work() {
            let (config, changes) = (&self.project.config, &self.range.all_changes);
            let selector = match worked_in_range(subjects).next() {
                Some(subject) => Selector::new(config, &subject.item, changes),
                None => Selector::without_item(config, changes),
            };
            due.extend(selector.full().into_iter().map(|selected| (selected, None)));
        }
        let mut keys = HashSet::new();
        due.retain(|(selected, _)| keys.insert(selected.invocation.key.clone()));
        Ok(due)
    }

    fn add_suite_findings(
        &self,
        subjects: &[Subject],
        selected: &Selected,
        owner: Option<Owner<'_>>,
        report: Report,
        reruns: &mut Reruns,
    ) -> Result<()> {
        let place = CommandPlace::of_tests(&self.project.workspace);
        match report.objection.map(|objection| place.objection(&selected.shown, objection)) {
            None => {
                let outcome = match &report.run {
                    Some(run) if run.ledger.found_no_tests => "finds no tests",
                    Some(run) if !run.passed() => "fails only in tests that are excused",
                    _ => "passes",
                };
                reruns.passed.push(format!("`{}` {outcome}", selected.shown));
            }
            Some(verdict) => {
                let finding = match owner {
                    Some((item, name)) => {
                        Finding::unmet("tests-fail", item, &verdict.clone().named(name))
                    }
                    None => Finding::at("tests-fail", &place.path, place.line, verdict.reason())
                        .error_if(
                            reruns.waived.is_empty() || self.has_unwaived_code(subjects, reruns),
                        ),
                };
                reruns.findings.push(Finding {
                    output: verdict.output,
                    hint: verdict.fix,
                    ..finding
                });
            }
        }
        reruns.approved.extend(report.approved);
        for remark in report.remarks {
            reruns
                .findings
                .push(Finding::at("not-judged", &place.path, place.line, remark).warning());
        }
        reruns
            .findings
            .extend(report.expectations.iter().map(|changed| self.unapproved(subjects, changed)));
        let filed = self.project.catalog()?.summaries(Selection::OpenFiledForTests)?;
        // A gate files only a few of a run's failures, so one that is filed shows that it saw the run.
        let is_known = report
            .excused
            .iter()
            .any(|(test, _)| filed.iter().any(|item| item.filed_for.as_ref() == Some(test)));
        for (test, reason) in report.excused {
            let finding = |kind, story| {
                Finding::at(kind, CONFIG_PATH, 1, format!("{test} {story} (`{}`)", selected.shown))
            };
            reruns.findings.push(match reason {
                Excuse::Flaky => finding("flaky", "failed and then passed").warning(),
                // With no revision given the base may be the very commit that broke it.
                Excuse::AlreadyBroken => finding("already-broken", "fails, as it does at the base")
                    .error_if(self.range.scope == Scope::Everything && !is_known),
            });
        }
        Ok(())
    }

    /// What is amiss with the tests that the item itself answers for.
    fn own_tests(
        &self,
        subject: &Subject,
        runs: &TestRuns<'_>,
        seen: &[CommandRun],
        has_failed: bool,
    ) -> Result<Option<Verdict>> {
        let (item, place) = (&subject.item, CommandPlace::of_tests(&self.project.workspace));
        let delta = test_changes::delta(self.project, self.range, subject);
        let changes = self.changes_under_test(subject);
        let inspection =
            self.inspect_and_run(item, self.project.position(item)?).given(changes.clone(), delta);
        if evidence::select(&inspection, &changes, true)?.is_none() {
            return Ok(Some(place.no_command()));
        }
        if let Some(selected) = evidence::reproduction(&inspection, &changes)
            && let Some(refusal) = passing::still_reproduces(&place, runs, &selected)?
        {
            return Ok(Some(refusal));
        }
        // Later work may have renamed the tests that once failed for this item.
        let was_reworked =
            subject.shared.iter().any(|path| test_changes::may_hold_tests(self.project, path));
        if has_failed || subject.is_settled() || was_reworked {
            return Ok(None);
        }
        passing::unseen(&inspection, &place, runs, seen.to_vec())
    }

    /// The whole range, and the item's own paths too, since they choose the suites.
    fn changes_under_test(&self, subject: &Subject) -> Changes {
        let unchanged = |path: &String| {
            let blob = self.range.blob_now(path).to_owned();
            (path.clone(), Change { before: blob.clone(), after: blob })
        };
        subject.changes.keys().map(unchanged).chain(self.range.changes.clone()).collect()
    }

    /// Whether code changed beside that of the items whose tests a person waived.
    fn has_unwaived_code(&self, subjects: &[Subject], reruns: &Reruns) -> bool {
        let waived: Vec<&Subject> = worked_in_range(subjects)
            .filter(|subject| reruns.waived.contains(&subject.item.id))
            .collect();
        let mut code = self.range.changes.keys().filter(|path| self.bears_on_tests(path));
        code.any(|path| !waived.iter().any(|subject| subject.changes.contains_key(path)))
    }

    fn accepted(&self, subjects: &[Subject]) -> HashSet<String> {
        worked_in_range(subjects)
            .flat_map(|subject| expectations::accepted(&subject.item, self.delta()))
            .collect()
    }

    /// On a branch with no item at all, as a person may make, `verify.no_item` decides its weight.
    fn unapproved(&self, subjects: &[Subject], changed: &Expectation) -> Finding {
        let has_items = subjects
            .iter()
            .any(|subject| !subject.is_settled() && subject.item.evidence().base.is_some());
        let is_error = self.range.was_adopted
            && (has_items || self.project.config.verify.no_item == Strictness::Error);
        let message = format!("{}, and nobody approved that", changed.what);
        let output = (!changed.lines.is_empty()).then(|| changed.lines.join("\n"));
        let mut hint =
            "undo that, or make the change under an item and have a person run `sprag approve`"
                .to_owned();
        // The base is tested in a copy that has been set up, and the head as it is.
        if let Some(setup) =
            self.project.config.setup_for(None).filter(|_| changed.is_of_lost_test())
        {
            hint = format!("run `{setup}`, if this checkout has not been set up; otherwise {hint}");
        }
        Finding { output, ..Finding::at("tests-changed", &changed.path, changed.line, message) }
            .error_if(is_error)
            .hint(hint)
    }

    pub(super) fn bears_on_tests(&self, path: &str) -> bool {
        let is_among_tests = globs::any(&self.project.config.paths.tests, path);
        (self.kind_of(path) != FileKind::Docs || is_among_tests) && !self.adds_wiring(path)
    }

    fn kind_of(&self, path: &str) -> FileKind {
        FileKind::of(&self.project.config.paths, path)
    }
}

/// The items whose work is in the range.
pub(super) fn worked_in_range(subjects: &[Subject]) -> impl Iterator<Item = &Subject> {
    subjects.iter().filter(|subject| {
        !subject.is_settled() && subject.is_touched && subject.item.status() != Status::Archived
    })
}
