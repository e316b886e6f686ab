//! Runs the commands that the items' gates ran, each once, on the tree as it is now. The tests wait
//! for `suites`, which runs them for all items together.

use std::collections::HashSet;

use super::finding::Finding;
use super::gates::{self, Passed};
use super::range::Scope;
use super::subject::Subject;
use super::verifier::Verifier;
use crate::app::gates::GateFacts;
use crate::cycle::criterion::Recheck;
use crate::cycle::inspection::{Commands, Inspection};
use crate::cycle::position::Position;
use crate::cycle::testing::expectations::Expectation;
use crate::error::Result;
use crate::work::id::ItemId;
use crate::work::item::Item;

#[derive(Default)]
pub struct Reruns {
    pub findings: Vec<Finding>,
    /// What held, in words.
    pub passed: Vec<String>,
    /// The test commands of which only the exit status is known.
    pub unnamed: Vec<String>,
    /// The approved changes that only a run shows, such as tests that no longer run.
    pub approved: Vec<Expectation>,
    /// The items that are past a passing run, each with that criterion's name.
    pub(super) tested: Vec<(ItemId, String)>,
    /// The items that got past it on a waiver.
    pub(super) waived: Vec<ItemId>,
    pub(super) seen: HashSet<String>,
}

impl Verifier<'_> {
    pub(super) fn rerun(
        &self,
        subject: &Subject,
        position: Position<'_>,
        reruns: &mut Reruns,
    ) -> Result<()> {
        let item = &subject.item;
        self.rerun_boxes(subject, position, reruns)?;
        if subject.is_settled() && self.range.scope != Scope::Everything {
            return Ok(());
        }
        let mut due = gates::passed(item, position);
        due.retain(|passed| passed.criterion.check.recheck() == Recheck::Rerun);
        let (tests, commands): (Vec<_>, Vec<_>) =
            due.into_iter().partition(|passed| passed.criterion.check.tests().is_some());
        match tests.iter().rfind(|passed| !passed.is_waived(item)) {
            Some(last) => reruns.tested.push((item.id.clone(), last.criterion.name.clone())),
            None if !tests.is_empty() => reruns.waived.push(item.id.clone()),
            None => {}
        }
        let inspection = self.inspect_and_run(item, position);
        for Passed { node, criterion } in
            commands.into_iter().filter(|passed| !passed.is_waived(item))
        {
            let verdict = inspection.judge(node, criterion);
            if verdict.waived || !reruns.seen.insert(verdict.message.clone()) {
                continue;
            }
            match verdict.passed {
                true => reruns.passed.push(verdict.message),
                false => reruns.findings.push(Finding::unmet(
                    criterion.check.finding_kind(),
                    item,
                    &verdict,
                )),
            }
        }
        Ok(())
    }

    /// An inspection that may run commands in the worktree.
    pub(super) fn inspect_and_run<'b>(
        &'b self,
        item: &'b Item,
        position: Position<'b>,
    ) -> Inspection<'b> {
        let (facts, commands) =
            (GateFacts::of(self.project), Commands::Run(&*self.project.progress));
        Inspection::new(&self.project.workspace, self.workflow, facts, item, position, commands)
    }
}
