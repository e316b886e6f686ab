//! The failing run, which must be this item's: it wrote tests, and what fails did not fail before.

use super::about_item;
use super::evidence::{self, CommandPlace};
use crate::cycle::gate::{Excuse, Verdict};
use crate::cycle::inspection::{Commands, Inspection};
use crate::cycle::runs::CommandRun;
use crate::cycle::scope::FileKind;
use crate::cycle::testing::delta::TestDelta;
use crate::cycle::testing::suites::Selected;
use crate::error::Result;
use crate::store::text;
use crate::store::tree::ABSENT;
use crate::work::records::FrozenTests;

pub fn check(inspection: &Inspection<'_>) -> Result<Verdict> {
    let (delta, place) = (inspection.test_delta()?, CommandPlace::of_tests(inspection));
    let frozen = FrozenTests {
        files: delta.written.clone(),
        retired: delta.retired.clone(),
        ..FrozenTests::default()
    };
    if let Some(reproduction) = evidence::reproduction(inspection, &*inspection.changes()?) {
        return evidence::with_evidence(inspection, |commands| {
            let record = evidence::current(inspection, &reproduction.invocation, commands)?;
            if record.as_ref().and_then(|record| record.exit).is_none_or(|code| code == 0)
                && inspection.item.evidence().tests.is_none()
            {
                return Ok(place.refusal(&reproduction.shown, record.as_ref(), |_| {
                    "passes, so it does not reproduce the bug".into()
                }));
            }
            inspection.freeze(FrozenTests {
                command: Some(reproduction.shown.clone()),
                ..frozen.clone()
            });
            Ok(Verdict::met(format!("`{}` reproduces the bug", reproduction.shown)))
        });
    }
    let Some(suites) = evidence::select(inspection, &*inspection.changes()?, false)? else {
        return Ok(place.no_command());
    };
    if inspection.plan().skips_failing_run {
        inspection.freeze(frozen);
        return Ok(Verdict::met("the approved plan drops the failing run"));
    }
    if delta.written.is_empty() {
        let patterns = text::some_of(&inspection.workspace.config.paths.tests, 4);
        return Ok(about_item(
            inspection,
            format!("no test was added or changed (tests are in {patterns})"),
        ));
    }
    if let Some(earlier) =
        inspection.item.evidence().tests.filter(|earlier| earlier.command.is_some())
    {
        let revised =
            earlier.revised || earlier.files != frozen.files || earlier.retired != frozen.retired;
        let failed = earlier
            .failed
            .into_iter()
            .filter(|name| {
                delta
                    .own
                    .iter()
                    .any(|own| crate::cycle::testing::report::mentions(name, &own.test.name))
            })
            .collect();
        inspection.freeze(FrozenTests { command: earlier.command, failed, revised, ..frozen });
        return Ok(Verdict::met("the earlier failing run stands"));
    }
    evidence::with_evidence(inspection, |commands| {
        let mut refusal = place.unmet("no suite's `paths` cover the changed tests");
        for (index, selected) in suites.iter().enumerate() {
            match own_failures(inspection, &place, selected, commands)? {
                Ok(failed) => {
                    let met =
                        Verdict::met(format!("`{}` fails on this item's tests", selected.shown));
                    inspection.freeze(FrozenTests {
                        command: Some(selected.shown.clone()),
                        failed,
                        ..frozen.clone()
                    });
                    return Ok(met);
                }
                Err(verdict) if index == 0 || verdict.output.is_some() => refusal = verdict,
                Err(_) => {}
            }
        }
        Ok(refusal)
    })
}

/// The item's own tests that fail, which may be none by name; or why this run is no failing run.
fn own_failures(
    inspection: &Inspection<'_>,
    place: &CommandPlace,
    selected: &Selected,
    commands: Commands<'_>,
) -> Result<Result<Vec<String>, Verdict>> {
    let delta = inspection.test_delta()?;
    let mut record = evidence::current(inspection, &selected.invocation, commands)?;
    if let Some(first) = record.take_if(|record| names_failures(record)) {
        record = Some(evidence::run_again(inspection, selected, first, commands)?)
            .filter(|r| r.repeated || !names_failures(r));
    }
    record.iter().for_each(|record| evidence::remark_on(inspection, selected, record));
    let refuse =
        |why: &str| Ok(Err(place.refusal(&selected.shown, record.as_ref(), |_| why.to_owned())));
    let Some(run) = record.as_ref().filter(|run| run.exit.is_some() && !run.passed()) else {
        return refuse(
            "passes, so the new tests show nothing yet; they must fail before the code is written",
        );
    };
    let failed: Vec<&String> =
        run.results.failed.iter().filter(|name| !run.flaky.contains(name)).collect();
    if failed.is_empty() && !run.flaky.is_empty() {
        return refuse("fails only in flaky tests");
    }
    if failed.iter().any(|name| {
        delta
            .own
            .iter()
            .any(|own| own.is_new && crate::cycle::testing::report::mentions(name, &own.test.name))
    }) {
        return Ok(Ok(own(delta, &failed)));
    }

    let Some(before) = evidence::baseline(inspection, selected, commands)? else {
        return refuse("has not run without this item's changes");
    };
    let had_no_tests = found_no_tests(&before)
        && (inspection.plan().test.is_some() || !has_older_tests(inspection)?);
    if !before.passed() && !had_no_tests && (before.results.failed.is_empty() || failed.is_empty())
    {
        let before = before.fault.as_deref().unwrap_or("failed");
        let verdict = place.refusal(&selected.shown, Some(run), |_| {
            format!("{before} before this item too, and names no test that is new in failing")
        });
        return Ok(Err(verdict.fix("mend the suite first, or give the plan a narrower `test:`")));
    }
    let (old, new): (Vec<&String>, Vec<&String>) =
        failed.iter().partition(|name| before.results.failed.contains(name));
    if run.results.is_trusted {
        old.iter()
            .for_each(|name| evidence::excuse(inspection, selected, name, Excuse::AlreadyBroken));
    }
    if new.is_empty() && !old.is_empty() {
        return refuse(&format!(
            "fails only in {}, which failed before this item",
            text::some_of(&old, 3)
        ));
    }
    if run.results.is_trusted
        && delta.changes_code
        && !new.is_empty()
        && own(delta, &new).is_empty()
    {
        return refuse(&format!(
            "fails only in {}, which this item did not write",
            text::some_of(&new, 3)
        ));
    }
    Ok(Ok(own(delta, &new)))
}

/// Named failures are run twice, since a flaky one is no failing run.
fn names_failures(record: &CommandRun) -> bool {
    record.exit.is_some() && record.results.is_whole && !record.results.failed.is_empty()
}

fn own(delta: &TestDelta, failed: &[&String]) -> Vec<String> {
    failed
        .iter()
        .filter(|name| {
            delta
                .own
                .iter()
                .any(|own| crate::cycle::testing::report::mentions(name, &own.test.name))
        })
        .take(50)
        .map(|name| (*name).clone())
        .collect()
}

/// Many runners fail when they find no test, which is no failure that came before the item's.
fn found_no_tests(record: &CommandRun) -> bool {
    const SIGNS: [&str; 6] = [
        "no tests ran",
        "NO TESTS RAN",
        "No tests found",
        "No test files found",
        "Could not find",
        "No such file",
    ];
    record.results.failed.is_empty()
        && (record.fault.as_deref() == Some("was not found")
            || SIGNS.iter().any(|sign| record.tail.contains(sign)))
}

/// Whether the project had a test file before the item.
fn has_older_tests(inspection: &Inspection<'_>) -> Result<bool> {
    let (changes, tree) = (inspection.changes()?, inspection.workspace.tree()?);
    let is_older = |path: &&str| changes.get(*path).is_none_or(|change| change.before != ABSENT);
    Ok(tree
        .paths()
        .filter(is_older)
        .any(|path| FileKind::of(&inspection.workspace.config.paths, path) == FileKind::Test))
}
