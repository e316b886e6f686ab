//! The passing run. A failure is the item's unless a known runner names it and it is shown to have
//! failed before the item, or to be flaky.

use super::evidence::{self, CommandPlace};
use crate::cycle::gate::{Excuse, Verdict};
use crate::cycle::inspection::{Commands, Inspection};
use crate::cycle::runs::CommandRun;
use crate::cycle::testing::suites::Selected;
use crate::error::Result;
use crate::store::text;
use crate::work::key::Key;

pub fn check(inspection: &Inspection<'_>, full: bool) -> Result<Verdict> {
    let place = CommandPlace::of_tests(inspection);
    let Some(suites) = evidence::select(inspection, &*inspection.changes()?, full)? else {
        return Ok(place.no_command());
    };
    let reproduction = evidence::reproduction(inspection, &*inspection.changes()?);
    if suites.is_empty() && reproduction.is_none() {
        return Ok(Verdict::met("the changes touch no suite"));
    }
    evidence::with_evidence(inspection, |commands| {
        let mut refusals = Vec::new();
        // It failed before the item by design, so nothing in it is excused.
        if let Some(selected) = &reproduction {
            let record = evidence::current(inspection, &selected.invocation, commands)?;
            let still_fails = !record.as_ref().is_some_and(CommandRun::passed);
            refusals.extend(still_fails.then(|| {
                place.refusal(&selected.shown, record.as_ref(), |_| {
                    "still reproduces the bug".into()
                })
            }));
        }
        for selected in &suites {
            refusals.extend(refusal(inspection, &place, selected, commands)?);
        }
        let shown: Vec<String> = reproduction
            .iter()
            .chain(&suites)
            .map(|selected| format!("`{}`", selected.shown))
            .collect();
        let together = refusals.into_iter().reduce(|first, next| {
            let output = [first.output.clone(), next.output]
                .into_iter()
                .flatten()
                .reduce(|a, b| format!("{a}\n{b}"));
            Verdict { message: format!("{}; {}", first.message, next.message), output, ..first }
        });
        Ok(together.unwrap_or_else(|| Verdict::met(format!("{} passes", shown.join(" and ")))))
    })
}

fn refusal(
    inspection: &Inspection<'_>,
    place: &CommandPlace,
    selected: &Selected,
    commands: Commands<'_>,
) -> Result<Option<Verdict>> {
    let Some(mut record) = evidence::current(inspection, &selected.invocation, commands)? else {
        return Ok(Some(place.refusal(&selected.shown, None, |_| String::new())));
    };
    let mut yours = own_failures(inspection, selected, &record, commands)?;
    if let Some(names) = &yours
        && may_be_flaky(inspection, selected, &record, names)?
    {
        record = evidence::run_again(inspection, selected, record, commands)?;
        yours = own_failures(inspection, selected, &record, commands)?;
    }
    evidence::remark_on(inspection, selected, &record);
    Ok(match yours {
        Some(names) => {
            Some(place.refusal(&selected.shown, Some(&record), |code| match names.is_empty() {
                true => format!("fails with exit status {code}"),
                false => format!("fails: {}", text::some_of(&names, 3)),
            }))
        }
        None => not_run(inspection, selected, &record)
            .map(|test| place.unmet(format!("{test} was skipped or did not run, and must pass"))),
    })
}

/// `None` if the run holds nothing against the item; else the failures, where they have names.
fn own_failures(
    inspection: &Inspection<'_>,
    selected: &Selected,
    record: &CommandRun,
    commands: Commands<'_>,
) -> Result<Option<Vec<String>>> {
    let failed = &record.results.failed;
    if record.passed() {
        return Ok(None);
    }
    let mut must_pass = Vec::new();
    for name in failed {
        must_pass.extend(is_its_task(inspection, name)?.then(|| name.clone()));
    }
    if record.exit.is_none()
        || failed.is_empty()
        || !record.results.is_whole
        || !must_pass.is_empty()
    {
        return Ok(Some(if must_pass.is_empty() { failed.clone() } else { must_pass }));
    }
    let mut yours: Vec<String> =
        failed.iter().filter(|name| !record.flaky.contains(name)).cloned().collect();
    if !yours.is_empty()
        && let Some(before) = evidence::baseline(inspection, selected, commands)?
            .filter(|before| before.results.is_trusted)
    {
        for name in yours.extract_if(.., |name| before.results.failed.contains(name)) {
            // With no changes the two runs are one, which cannot tell broken from flaky until repeated.
            if before.tree == record.tree && !record.repeated {
                return Ok(Some(failed.clone()));
            }
            evidence::excuse(inspection, selected, &name, Excuse::AlreadyBroken);
        }
    }
    Ok(Some(yours).filter(|yours| !yours.is_empty()))
}

/// Whether the item wrote this test, or was filed to mend it.
fn is_its_task(inspection: &Inspection<'_>, name: &str) -> Result<bool> {
    Ok(inspection
        .test_delta()?
        .own
        .iter()
        .any(|own| crate::cycle::testing::report::mentions(name, &own.test.name))
        || inspection.item.text(Key::FiledFor) == Some(name))
}

/// A second run is worth its time unless the tests are the item's own, or failed on its last tree too.
fn may_be_flaky(
    inspection: &Inspection<'_>,
    selected: &Selected,
    record: &CommandRun,
    names: &[String],
) -> Result<bool> {
    let Some(first) = names.first().filter(|_| record.results.is_whole && record.exit.is_some())
    else {
        return Ok(false);
    };
    let records = inspection.workspace.records(&selected.invocation.key);
    let failed_elsewhere = |other: &CommandRun| {
        other.tree != record.tree && other.repeated && other.results.failed.contains(first)
    };
    Ok(!is_its_task(inspection, first)? && !records.iter().any(failed_elsewhere))
}

/// A test that failed for this item and that the run did not pass.
fn not_run(
    inspection: &Inspection<'_>,
    selected: &Selected,
    record: &CommandRun,
) -> Option<String> {
    let frozen = inspection.item.evidence().tests?;
    let results = &record.results;
    let lists_all = frozen.command.as_ref() == Some(&selected.shown)
        && results.is_trusted
        && !results.passed.is_empty();
    // A file that failed to load is named as a whole, and its tests by their own names once it loads.
    let is_file = |name: &str| {
        frozen.files.keys().any(|file| name.ends_with(file.as_str()))
            || (results.from_report && !name.contains("::"))
    };
    let passed = |name: &str| {
        results.passed.iter().any(|passed| passed == name.split(" #").next().unwrap_or(name))
    };
    frozen
        .failed
        .iter()
        .find(|name| {
            results.skipped.contains(name) || (lists_all && !is_file(name) && !passed(name))
        })
        .cloned()
}
