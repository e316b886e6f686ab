//! Runs the tests before an item writes any, so that its failing run can be told from older failures.

use std::time::Duration;

use super::GateFacts;
use crate::app::project::Project;
use crate::cycle::checks::tests::Want;
use crate::cycle::plan::PlanTerms;
use crate::cycle::position::Position;
use crate::cycle::runs::Invocation;
use crate::cycle::testing::suites::Selector;
use crate::error::Result;
use crate::store::{state, text};
use crate::work::item::Item;

/// The suites to run before entering `target`, so that its failing run has a baseline.
pub fn baselines_due(
    project: &Project,
    item: &Item,
    target: Position<'_>,
) -> Result<Vec<Invocation>> {
    let wants_failure = target.node().criteria().any(|criterion| criterion.wants_tests(Want::Fail));
    let plan = PlanTerms::of(&project.workspace.documents(target.route, item));
    if !wants_failure || plan.skips_failing_run || !project.changes_of(item)?.is_empty() {
        return Ok(Vec::new());
    }
    let none = Default::default();
    let selector = Selector::new(&project.config, item, &none);
    let has_focus = project.config.suites().iter().any(|suite| suite.focused.is_some());
    let suites = match &plan.test {
        Some(narrower) => vec![selector.command(narrower, None)],
        None if has_focus => Vec::new(),
        None => selector.full(),
    };
    let tree = project.workspace.tree()?.hash();
    let is_due = |invocation: &Invocation| {
        let records = project.workspace.records(&invocation.key);
        let timed_out =
            || state::read::<bool>(&project.repo.local_dir(), &slow_marker(invocation)).is_some();
        let is_slow =
            records.first().map_or_else(timed_out, |latest| latest.duration > ENTRY_BUDGET);
        !is_slow && !records.iter().any(|record| record.tree == tree)
    };
    Ok(suites.into_iter().map(|selected| selected.invocation).filter(is_due).collect())
}

pub fn run_baselines(project: &Project, due: &[Invocation]) -> Result<()> {
    for invocation in due {
        let limited = Invocation {
            timeout: invocation.timeout.min(ENTRY_BUDGET),
            queues: false,
            ..invocation.clone()
        };
        let record =
            project.workspace.run(&limited, &GateFacts::of(project), &*project.progress)?;
        if record.exit.is_none() {
            project.workspace.forget_run(&invocation.key, &record.tree);
            state::write(&project.repo.local_dir(), &slow_marker(invocation), &true)?;
        }
    }

    Ok(())
}

/// A suite that takes longer is not run on entry; its baseline is made only if a gate needs it.
const ENTRY_BUDGET: Duration = Duration::from_secs(15);

fn slow_marker(invocation: &Invocation) -> String {
    format!("runs/{}.slow", text::digest(&invocation.command))
}
