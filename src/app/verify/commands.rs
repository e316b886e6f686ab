//! Runs the commands that the items' gates ran, each once, on the tree as it is now.

use std::collections::HashSet;

use super::finding::Finding;
use super::gates::{self, Passed};
use super::range::Scope;
use super::subject::Subject;
use super::test_changes;
use super::verifier::Verifier;
use crate::app::gates::GateFacts;
use crate::cycle::criterion::Recheck;
use crate::cycle::gate::{Excuse, Excused};
use crate::cycle::inspection::{Commands, Inspection};
use crate::cycle::position::Position;
use crate::error::Result;
use crate::store::config::CONFIG_PATH;
use crate::store::tree::{Change, Changes};
use crate::work::catalog::Selection;

#[derive(Default)]
pub struct Reruns {
    pub findings: Vec<Finding>,
    /// What held, in words.
    pub passed: Vec<String>,
    seen: HashSet<String>,
}

impl Verifier<'_> {
    pub(super) fn rerun(
        &self,
        subject: &Subject,
        position: Position<'_>,
        reruns: &mut Reruns,
    ) -> Result<()> {
        let due = due(subject, position);
        if due.is_empty() || (subject.is_settled() && self.range.scope != Scope::Everything) {
            return Ok(());
        }
        // Later work may have renamed the tests that once failed for this item.
        let mut item = subject.item.clone();
        if subject.is_settled() || !subject.shared.is_empty() {
            item.update_evidence(|evidence| {
                evidence.tests.iter_mut().for_each(|tests| tests.failed.clear())
            })?;
        }
        let commands = Commands::Run(&*self.project.progress);
        let look = Inspection::new(
            &self.project.workspace,
            self.project.workflow()?,
            GateFacts::of(self.project),
            &item,
            position,
            commands,
        )
        .given(
            self.changes_under_test(subject),
            test_changes::delta(self.project, self.range, subject),
        );
        for Passed { node, criterion } in due {
            let verdict = look.judge(node, criterion);
            if verdict.waived || !reruns.seen.insert(verdict.message.clone()) {
                continue;
            }
            if verdict.passed {
                reruns.passed.push(verdict.message);
                continue;
            }
            let kind = criterion.check.finding_kind();
            reruns.findings.push(Finding::unmet(kind, &item, &verdict));
        }
        let (excused, remarks) = look.asides();
        remarks.into_iter().for_each(|remark| self.project.warn(remark));
        for excused in excused.iter().filter(|excused| reruns.seen.insert(excused.test.clone())) {
            reruns.findings.push(self.excused(excused)?);
        }
        Ok(())
    }

    /// The whole range, so that only what failed at the base is excused. The item's own paths are
    /// named too, since they choose the suites.
    fn changes_under_test(&self, subject: &Subject) -> Changes {
        let unchanged = |path: &String| {
            let blob = self.range.blob_now(path).to_owned();
            (path.clone(), Change { before: blob.clone(), after: blob })
        };
        subject.changes.keys().map(unchanged).chain(self.range.changes.clone()).collect()
    }

    fn excused(&self, Excused { test, reason, command }: &Excused) -> Result<Finding> {
        let finding = |kind, story| {
            Finding::at(kind, CONFIG_PATH, 1, format!("{test} {story} (`{command}`)"))
        };
        if *reason == Excuse::Flaky {
            return Ok(finding("flaky", "failed and then passed").warning());
        }
        // With no revision given the base may be the very commit that broke it.
        let filed = self.project.catalog()?.summaries(Selection::OpenFiledForTests)?;
        let is_filed = filed.iter().any(|item| item.filed_for.as_ref() == Some(test));
        Ok(finding("already-broken", "fails, as it does at the base")
            .error_if(self.range.scope == Scope::Everything && !is_filed))
    }
}

/// The commands to run. The whole suites make the narrower runs before them needless.
fn due<'w>(subject: &Subject, position: Position<'w>) -> Vec<Passed<'w>> {
    let mut due = gates::passed(&subject.item, position);
    due.retain(|passed| {
        passed.criterion.check.recheck() == Recheck::Rerun && !passed.is_waived(&subject.item)
    });
    let is_tests = |passed: &Passed<'_>| passed.criterion.check.tests().is_some();
    let widest = due
        .iter()
        .copied()
        .filter(is_tests)
        .max_by_key(|passed| passed.criterion.check.tests().is_some_and(|tests| tests.full));
    due.retain(|passed| !is_tests(passed));
    due.extend(widest);
    due
}
