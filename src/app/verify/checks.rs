//! Wherever code changed, the project's checks run on the head and are held to the base.

use super::commands::Reruns;
use super::finding::Finding;
use super::subject::Subject;
use super::suites::worked_in_range;
use super::verifier::Verifier;
use crate::app::gates::GateFacts;
use crate::cycle::checks::evidence::CommandPlace;
use crate::cycle::inspection::Commands;
use crate::cycle::lint::{self, Base, Check, Report};
use crate::cycle::suite::TestRuns;
use crate::error::Result;

impl Verifier<'_> {
    pub(super) fn run_checks(&self, subjects: &[Subject], reruns: &mut Reruns) -> Result<()> {
        let (workspace, changes) = (&self.project.workspace, &self.range.all_changes);
        if !changes.keys().any(|path| self.bears_on_tests(path)) {
            return Ok(());
        }
        let facts = GateFacts::of(self.project);
        let commands = Commands::Run(&*self.project.progress);
        let runs = TestRuns { workspace, facts: &facts, commands };
        let base = Base { changes, commit: self.range.base.commit.as_deref() };
        for check in Check::all(&self.project.config) {
            let report = lint::judge(&runs, &check, base)?;
            if report.objection.is_none() {
                reruns.passed.push(report.summary(&check));
            }
            reruns.findings.extend(self.check_findings(subjects, &check, report));
        }
        for found in lint::weakenings(workspace, changes) {
            let finding = Finding::at("check-weakened", &found.path, found.line, found.message);
            reruns.findings.push(finding.warning());
        }
        Ok(())
    }

    /// One for each new finding, or one for a check that could not be judged.
    fn check_findings(&self, subjects: &[Subject], check: &Check, report: Report) -> Vec<Finding> {
        let Some(objection) = report.objection else { return Vec::new() };
        let name = check.criterion();
        let waived: Vec<&Subject> = worked_in_range(subjects)
            .filter(|it| it.item.waivers_in_force().iter().any(|waiver| waiver.criterion == name))
            .collect();
        // A waiver does not cover the files that other work changed.
        let is_unwaived = |path: &String| {
            let is_theirs = waived.iter().any(|subject| subject.changes.contains_key(path));
            waived.is_empty() || (self.range.changes.contains_key(path) && !is_theirs)
        };
        let place = CommandPlace::of_check(&self.project.workspace, &check.name);
        if report.new.is_empty() {
            let message = format!("`{}` {} [{name}]", check.command, objection.clause);
            let mut code = self.range.changes.keys().filter(|path| self.bears_on_tests(path));
            let finding = Finding::at("check-fails", &place.path, place.line, message);
            let finding = Finding { output: objection.output, hint: objection.fix, ..finding };
            return vec![finding.error_if(code.any(is_unwaived))];
        }
        let as_finding = |found: &lint::Finding| {
            let (path, line) = match found.path.as_str() {
                "" => (place.path.as_str(), place.line),
                path => (path, found.line.max(1)),
            };
            let message = format!("new to `{}`: {} [{name}]", check.command, found.message);
            Finding::at("check-fails", path, line, message).error_if(is_unwaived(&found.path))
        };
        report.new.iter().map(as_finding).collect()
    }
}
