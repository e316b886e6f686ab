//! The failing run, which must be this item's: a test that it added, changed or took on ran and
//! failed, or could not load for want of the code. `whose` tells that from a run.

mod earlier;
mod whose;

use self::whose::{named_failures, unnamed_failure};
use super::about_item;
use super::evidence::{self, CommandPlace};
use crate::cycle::gate::Verdict;
use crate::cycle::inspection::Inspection;
use crate::cycle::runs::{CommandRun, Variant};
use crate::cycle::suite::{self, TestRuns};
use crate::cycle::testing::delta::TestRef;
use crate::cycle::testing::ledger::Outcome;
use crate::cycle::testing::runners::TYPE_CHECK;
use crate::cycle::testing::suites::Selected;
use crate::error::Result;
use crate::store::text;
use crate::work::records::FrozenTests;

/// The most names that a work file stores.
const MAX_STORED: usize = 50;

pub fn check(inspection: &Inspection<'_>) -> Result<Verdict> {
    let (delta, place) = (inspection.test_delta()?, CommandPlace::of_tests(inspection.workspace));
    // Any other change to older tests may be meant, but this one is only ever left by mistake.
    if let Some((file, line)) = delta.focused.first() {
        let verdict = Verdict::unmet(file, *line, "this test is marked so that no other one runs");
        return Ok(verdict.fix("take that mark off"));
    }
    let frozen = as_they_stand(inspection)?;
    if let Some(reproduction) = evidence::reproduction(inspection, &*inspection.changes()?) {
        return reproduce(inspection, &place, &reproduction, &frozen);
    }
    let Some(suites) = evidence::select(inspection, &*inspection.changes()?, false)? else {
        return Ok(place.no_command());
    };
    if inspection.plan().skips_failing_run {
        inspection.freeze(frozen);
        return Ok(Verdict::met("the approved plan drops the failing run"));
    }
    if delta.written.is_empty() && inspection.item.tests_to_fix().is_empty() {
        let patterns = text::some_of(&inspection.workspace.config.paths.tests, 4);
        return Ok(about_item(
            inspection,
            format!("no test was added or changed (tests are in {patterns}, by `paths.tests`)"),
        ));
    }
    let earlier = inspection.item.evidence().tests.filter(|earlier| earlier.command.is_some());
    if !frozen.revised
        && let Some(earlier) = earlier.clone()
    {
        inspection.freeze(FrozenTests { expectations: frozen.expectations, ..earlier });
        return Ok(Verdict::met("the earlier failing run stands"));
    }
    evidence::with_evidence(inspection, |runs| {
        let mut refusal = place.unmet("no suite's `paths` cover the changed tests");
        for (index, selected) in suites.iter().enumerate() {
            // Tests that change after the code was written must still fail without it.
            let run = match earlier.is_some() && delta.changes_code {
                true => runs
                    .in_scratch(&selected.invocation, Variant::With(&inspection.without_code()?))?,
                false => runs.here(&selected.invocation)?,
            };
            let verdict = judge_run(inspection, &place, runs, selected, run, frozen.clone())?;
            if verdict.passed {
                return Ok(verdict);
            }
            if index == 0 || verdict.output.is_some() {
                refusal = verdict;
            }
        }
        Ok(refusal)
    })
}

/// The item's tests, and the expectations that it may change unasked because no code has changed.
fn as_they_stand(inspection: &Inspection<'_>) -> Result<FrozenTests> {
    let (delta, earlier) = (inspection.test_delta()?, inspection.item.evidence().tests);
    let changed = delta.changes_to_older_tests();
    let is_revised = |earlier: &FrozenTests| {
        earlier.command.is_some()
            && (earlier.files.len() != delta.written.len()
                || !inspection.altered_tests(earlier).is_empty()
                || earlier.retired != delta.retired)
    };
    let mut frozen = FrozenTests {
        files: delta.written.clone(),
        revised: earlier.as_ref().is_some_and(is_revised),
        ..FrozenTests::default()
    };
    if let Some(earlier) = earlier.as_ref().filter(|_| frozen.revised) {
        frozen.altered = Some(inspection.all_altered_tests(earlier));
    }
    if delta.changes_code {
        let earlier = earlier.unwrap_or_default();
        frozen.retired = earlier.retired;
        frozen.expectations = earlier.expectations;
    } else {
        frozen.retired.clone_from(&delta.retired);
        frozen.expectations = changed.map(|changed| changed.key.clone()).collect();
    }
    Ok(frozen)
}

fn reproduce(
    inspection: &Inspection<'_>,
    place: &CommandPlace,
    command: &Selected,
    frozen: &FrozenTests,
) -> Result<Verdict> {
    evidence::with_evidence(inspection, |runs| {
        let run = runs.here(&command.invocation)?;
        if run.as_ref().is_some_and(|run| run.exit.is_some() && !run.passed()) {
            inspection
                .freeze(FrozenTests { command: Some(command.shown.clone()), ..frozen.clone() });
            return Ok(Verdict::met(format!("`{}` reproduces the bug", command.shown)));
        }
        // The record goes on naming the command that was seen to fail, even if the plan has another now.
        if let Some(earlier) = inspection.item.evidence().tests.and_then(|tests| tests.command) {
            inspection.freeze(FrozenTests { command: Some(earlier), ..frozen.clone() });
            return Ok(Verdict::met("the earlier failing run stands"));
        }
        let why = |_| "passes, so it does not reproduce the bug".into();
        Ok(place.refusal(&command.shown, run.as_ref(), why))
    })
}

fn judge_run(
    inspection: &Inspection<'_>,
    place: &CommandPlace,
    runs: &TestRuns<'_>,
    selected: &Selected,
    run: Option<CommandRun>,
    mut frozen: FrozenTests,
) -> Result<Verdict> {
    let Some(mut run) = run.clone().filter(|run| run.exit.is_some() && !run.passed()) else {
        let why =
            "passes, so the new tests show nothing yet; they must fail before the code is written";
        return Ok(place.refusal(&selected.shown, run.as_ref(), |_| why.into()));
    };
    let delta = inspection.test_delta()?;
    let base = runs.known_base(selected, &*inspection.changes()?)?;
    let failed = match run.ledger.names_tests() {
        true => named_failures(inspection, runs, selected, &mut run)?,
        false => unnamed_failure(inspection, runs, selected, &run)?,
    };
    frozen.failed = match failed {
        Ok(failed) => failed.into_iter().take(MAX_STORED).collect(),
        Err(why) => return Ok(place.refusal(&selected.shown, Some(&run), |_| why.clone())),
    };
    frozen.unloaded = earlier::unreached_tests(delta, &frozen.failed, &run.ledger);
    frozen.unloaded.truncate(MAX_STORED);
    let earlier = inspection.item.evidence().tests.unwrap_or_default();
    let has_had_code = delta.changes_code || !earlier.given_up.is_empty();
    if has_had_code && !inspection.item.is_amended() {
        let base = base.as_ref().map(|base| &base.ledger);
        earlier::account_for(&earlier, &mut frozen, &run.ledger, base, delta);
    }
    if let Some(base) = base
        && !delta.changes_code
        && run.ledger.is_whole()
        && run.ledger.unloaded.is_empty()
    {
        let lost = suite::lost_tests(&base.ledger, &run.ledger, delta);
        frozen.expectations.extend(lost.into_iter().map(|lost| lost.key));
    }
    // Code may come early, as a stub does. An older test that fails beside it was not bent to fit.
    if delta.changes_code && inspection.item.evidence().tests.is_none() {
        let fails = |test: TestRef| run.ledger.with(Outcome::Failed).any(|failed| failed.is(&test));
        for changed in delta.changes_to_older_tests() {
            if changed
                .test
                .clone()
                .is_some_and(|name| fails(TestRef { file: changed.path.clone(), name }))
            {
                frozen.expectations.push(changed.key.clone());
            }
        }
    }
    let met = if frozen.failed.is_empty() {
        Verdict::met(format!("`{}` fails on this item's tests", selected.shown))
    } else {
        Verdict::met(format!("`{}` fails: {}", selected.shown, text::some_of(&frozen.failed, 3)))
    };
    let output = suite::quote(&run, &run.ledger.failures());
    frozen.command = Some(selected.shown.clone());
    frozen.test_side = Some(inspection.test_side_as_failed(&frozen)?);
    frozen.runner = run.ledger.runners.first().cloned().filter(|name| name != TYPE_CHECK);
    inspection.freeze(frozen);
    Ok(Verdict { output, ..met })
}
