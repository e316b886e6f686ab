//! The passing run: each suite holds against the base, and the item's own tests are seen to pass.

use super::evidence::{self, CommandPlace};
use super::expectations;
use super::need::{self, Need};
use super::tests::Want;
use crate::cycle::gate::Verdict;
use crate::cycle::inspection::Inspection;
use crate::cycle::runs::CommandRun;
use crate::cycle::suite::{self, Report, Task, TestRuns, Work};
use crate::cycle::testing::expectations::Expectation;
use crate::cycle::testing::suites::Selected;
use crate::error::Result;
use crate::work::item::Item;

pub fn check(inspection: &Inspection<'_>, full: bool) -> Result<Verdict> {
    let place = CommandPlace::of_tests(inspection.workspace);
    let Some(suites) = evidence::select(inspection, &*inspection.changes()?, full)? else {
        return Ok(place.no_command());
    };
    let reproduction = evidence::reproduction(inspection, &*inspection.changes()?);
    // A workflow that has no `tests: kept` gets its rule here.
    if !route_has(inspection, |criterion| criterion.want == Want::Kept) {
        let kept = expectations::check(inspection)?;
        if !kept.passed {
            return Ok(kept);
        }
    }
    if suites.is_empty() && reproduction.is_none() {
        return Ok(Verdict::met("the changes touch no suite"));
    }
    evidence::with_evidence(inspection, |runs| {
        let mut refusals = Vec::new();
        if let Some(selected) = &reproduction {
            refusals.extend(still_reproduces(&place, runs, selected)?);
        }
        refusals.extend(judge_suites(inspection, &place, runs, &suites, full)?);
        let shown: Vec<String> = reproduction
            .iter()
            .chain(&suites)
            .map(|selected| format!("`{}`", selected.shown))
            .collect();
        Ok(joined(refusals)
            .unwrap_or_else(|| Verdict::met(format!("{} passes", shown.join(" and ")))))
    })
}

/// The plan's `reproduce` command failed before the item by design, so nothing in it is excused.
pub fn still_reproduces(
    place: &CommandPlace,
    runs: &TestRuns<'_>,
    selected: &Selected,
) -> Result<Option<Verdict>> {
    let run = runs.here(&selected.invocation)?;
    if run.as_ref().is_some_and(CommandRun::passed) {
        return Ok(None);
    }
    Ok(Some(place.refusal(&selected.shown, run.as_ref(), |_| "still reproduces the bug".into())))
}

fn judge_suites(
    inspection: &Inspection<'_>,
    place: &CommandPlace,
    runs: &TestRuns<'_>,
    suites: &[Selected],
    full: bool,
) -> Result<Vec<Verdict>> {
    let (item, changes, delta) = (inspection.item, inspection.changes()?, inspection.test_delta()?);
    let unjudged_delta = inspection.unjudged_delta()?;
    let amendment = inspection.changes_of_amendment()?;
    let work = Work {
        changes: &changes,
        amendment: amendment.as_ref(),
        delta,
        task: Task::of(delta, [item]),
        accepted: expectations::accepted(item, delta),
        unjudged: inspection.unjudged_changes()?,
        unjudged_delta: &unjudged_delta,
    };
    let is_waived = expectations::is_waived(inspection.position.route, item);
    let is_final_run = full || !route_has(inspection, |criterion| criterion.full);
    let (mut refusals, mut waiting, mut seen) = (Vec::new(), Vec::new(), Vec::new());
    for selected in suites {
        let is_thorough = !is_waived && (is_final_run || selected.invocation.queues);
        let mut report = suite::judge(runs, selected, &work, is_thorough)?;
        if report.objection.is_none()
            && !report.excused.is_empty()
            && let Some(changes) = work.amendment
        {
            let amendment = Work { changes, ..work.clone() };
            let Report { objection, excused, .. } =
                suite::judge(runs, selected, &amendment, false)?;
            report = Report { objection, excused, ..report };
        }
        for (test, reason) in &report.excused {
            evidence::excuse(inspection, selected, test, *reason);
        }
        inspection.findings.borrow_mut().remarks.extend(report.remarks);
        refusals
            .extend(report.objection.map(|objection| place.objection(&selected.shown, objection)));
        waiting.extend(report.expectations);
        seen.extend(report.run);
    }
    if refusals.is_empty() {
        refusals.extend(unseen(inspection, place, runs, seen)?);
    }
    if refusals.is_empty() && !is_waived {
        match need::judge(inspection, runs)? {
            Need::Shown => {}
            Need::Unknown => {
                refusals.push(place.unmet("the item's tests have not yet run without its code"))
            }
            Need::Absent(changed) if work.accepted.contains(&changed.key) => {}
            Need::Absent(changed) => waiting.push(changed),
        }
        waiting.extend(given_up(item).filter(|changed| !work.accepted.contains(&changed.key)));
        refusals.extend(expectations::refusal(inspection, waiting));
    }
    Ok(refusals)
}

/// Going back to the tests must not be a way to shed those that the code cannot pass.
fn given_up(item: &Item) -> impl Iterator<Item = Expectation> {
    let names = item.evidence().tests.unwrap_or_default().given_up;
    names.into_iter().map(|name| Expectation {
        key: format!("{name}@given-up"),
        path: item.path().to_owned(),
        line: 1,
        test: None,
        what: format!("{name} had yet to pass, and was then removed, renamed, skipped or made to pass without the code"),
        lines: Vec::new(),
    })
}

/// The refusal of an item whose own test is in none of the `seen` runs, nor in the plan's narrower one.
pub fn unseen(
    inspection: &Inspection<'_>,
    place: &CommandPlace,
    runs: &TestRuns<'_>,
    mut seen: Vec<CommandRun>,
) -> Result<Option<Verdict>> {
    let (item, delta) = (inspection.item, inspection.test_delta()?);
    if suite::unseen(item, delta, &seen).is_some() {
        for narrower in
            evidence::select(inspection, &*inspection.changes()?, false)?.unwrap_or_default()
        {
            seen.extend(runs.here(&narrower.invocation)?);
        }
    }
    let test = suite::unseen(item, delta, &seen);
    Ok(test.map(|test| place.unmet(format!("{test} was skipped or did not run, and must pass"))))
}

fn route_has(inspection: &Inspection<'_>, is_wanted: impl Fn(super::tests::Tests) -> bool) -> bool {
    let criteria = inspection.position.route.nodes.iter().flat_map(|node| node.criteria());
    criteria.filter_map(|criterion| criterion.check.tests()).any(is_wanted)
}

fn joined(refusals: Vec<Verdict>) -> Option<Verdict> {
    refusals.into_iter().reduce(|first, next| {
        let outputs: Vec<String> =
            [first.output.clone(), next.output].into_iter().flatten().collect();
        let output = (!outputs.is_empty()).then(|| outputs.join("\n"));
        Verdict { message: format!("{}; {}", first.message, next.message), output, ..first }
    })
}
