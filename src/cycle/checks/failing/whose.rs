//! Finds the item's own failures in a failed run.

use super::MAX_STORED;
use crate::cycle::checks::evidence;
use crate::cycle::gate::Excuse;
use crate::cycle::inspection::Inspection;
use crate::cycle::runs::CommandRun;
use crate::cycle::scope::FileKind;
use crate::cycle::suite::{self, Task, TestRuns};
use crate::cycle::testing::compare::{Index, stands_in};
use crate::cycle::testing::ledger::{Cause, Entry, Outcome};
use crate::cycle::testing::source;
use crate::cycle::testing::suites::Selected;
use crate::error::Result;
use crate::store::process::NOT_FOUND;
use crate::store::text;
use crate::store::tree::ABSENT;

/// The item's tests that a run failed, which may be none by name; or why it is no failing run.
type Failed = Result<Vec<String>, String>;

pub fn named_failures(
    inspection: &Inspection<'_>,
    runs: &TestRuns<'_>,
    selected: &Selected,
    run: &mut CommandRun,
) -> Result<Failed> {
    let (delta, changes) = (inspection.test_delta()?, inspection.changes()?);
    let known = runs.known_base(selected, &changes)?.unwrap_or_default();
    let before = Index::of(&known.ledger.tests);
    let task = Task::of(delta, [inspection.item]);
    if let Some(unit) = run.ledger.unloaded.iter().find(|unit| {
        unit.cause == Cause::Syntax && unit.files.iter().any(|file| changes.contains_key(file))
    }) {
        return Ok(Err(format!(
            "fails on a syntax error in {}, which is no failing test",
            unit.files.join(", ")
        )));
    }
    let steady = |test: &&Entry| !run.flaky.contains(&test.label());
    let own =
        run.ledger.with(Outcome::Failed).filter(steady).filter(|test| task.covers(test, &before));
    let mut failed: Vec<String> = own.map(|test| test.name.clone()).collect();
    let wanting: Vec<_> =
        run.ledger.unloaded.iter().filter(|unit| unit.cause == Cause::WantsCode).collect();
    for file in delta.files() {
        // A program in plain C declares no tests, and is one itself.
        let is_one_test =
            delta.own.is_empty() && source::is_program(file) && !source::is_parsed(file);
        let holds_tests =
            is_one_test || delta.own.iter().any(|own| own.runs && own.test.file == file);
        if holds_tests
            && wanting
                .iter()
                .any(|unit| unit.name == file || unit.files.iter().any(|named| named == file))
        {
            failed.push(file.to_owned());
        }
    }
    // A helper that wants the code keeps the tests that use it from loading.
    let is_new = |name: &str| !known.ledger.unloaded.iter().any(|older| older.name == name);
    if failed.is_empty()
        && wanting.iter().any(|unit| {
            is_new(&unit.name) && unit.files.iter().any(|file| delta.files().contains(&&**file))
        })
    {
        failed.extend(delta.own.first().map(|own| own.test.file.clone()));
    }
    // A test that crashes the runner takes its own name with it.
    let has_crashed =
        !run.ledger.is_whole() && !run.ledger.has_failures() && known.ledger.is_whole();
    let is_seen = run.ledger.tests.iter().any(|test| task.covers(test, &before));
    let has_begun = !run.ledger.tests.is_empty() || selected.invocation.junit.is_none();
    if has_crashed && has_begun && !is_seen && !delta.changes_code && delta.syntax_errors.is_empty()
    {
        failed.extend(
            delta
                .files()
                .into_iter()
                .filter(|file| source::is_program(file))
                .take(1)
                .map(str::to_owned),
        );
    }
    if !failed.is_empty() {
        return Ok(Ok(failed));
    }
    failures_of_older_tests(inspection, runs, selected, run)
}

/// A new row in a table, or a changed fixture, shows in a test whose own text did not change.
fn failures_of_older_tests(
    inspection: &Inspection<'_>,
    runs: &TestRuns<'_>,
    selected: &Selected,
    run: &mut CommandRun,
) -> Result<Failed> {
    if run.ledger.with(Outcome::Failed).next().is_none() {
        let unloaded = run.ledger.unloaded.first().map(|unit| match unit.cause {
            Cause::WantsCode => format!(
                "{} does not load, and its source shows no new test; that takes a plain test, not made by a macro, with a name that the runner looks for",
                unit.name
            ),
            _ => format!("{} does not load, and not for want of the code", unit.name),
        });
        let why =
            unloaded.or(run.ledger.gaps.first().cloned()).unwrap_or("it finds no tests".into());
        return Ok(Err(format!("fails, but no test of this item does: {why}")));
    }
    let Some(base) = runs.base(selected, &*inspection.changes()?)? else {
        return Ok(Err("has not run without this item's changes".into()));
    };
    let (old, new) = suite::part(run, &base);
    if new.is_empty() {
        if run.ledger.is_whole() && base.ledger.is_whole() && run.ledger.passes() > 0 {
            for test in old.iter().take(MAX_STORED) {
                evidence::excuse(inspection, selected, &test.name, Excuse::AlreadyBroken);
            }
            for name in suite::flaky_names(run) {
                evidence::excuse(inspection, selected, &name, Excuse::Flaky);
            }
        }
        return Ok(Err(match old.is_empty() {
            true => "fails only in flaky tests".into(),
            false => format!(
                "fails only in {}, which failed before this item; to take that on, make an item with `--fixes`",
                suite::some_names(&old)
            ),
        }));
    }
    if inspection.test_delta()?.changes_code || !base.can_be_a_base() {
        return Ok(Err(format!(
            "fails only in {}, which this item did not write",
            suite::some_names(&new)
        )));
    }
    runs.repeat(&selected.invocation, run)?;
    let (_, new) = suite::part(run, &base);
    Ok(match new.is_empty() || !run.repeated {
        true => Err("fails only in flaky tests".into()),
        false => Ok(new.into_iter().map(|test| test.name).collect()),
    })
}

/// With a runner that names nothing, the command must have passed before the item's tests came.
pub fn unnamed_failure(
    inspection: &Inspection<'_>,
    runs: &TestRuns<'_>,
    selected: &Selected,
    run: &CommandRun,
) -> Result<Failed> {
    let (delta, changes) = (inspection.test_delta()?, inspection.changes()?);
    if let Some((file, line)) = delta.syntax_errors.first() {
        return Ok(Err(format!(
            "fails on a syntax error at {file}:{line}, which is no failing test"
        )));
    }
    let hinted = &run.ledger.hinted_failures;
    let is_own = |name: &String| {
        let test = Entry { name: name.clone(), ..Entry::default() };
        delta.files().iter().any(|file| test.is_in(file))
            || inspection.item.tests_to_fix().iter().any(|fix| test.answers_to(fix))
    };
    // Where not even failures are marked, the command or its output must name the test.
    let is_named = |fix: &String| stands_in(fix, &run.tail) || stands_in(fix, &selected.shown);
    let is_taken_on = hinted.is_empty() && inspection.item.tests_to_fix().iter().any(is_named);
    if hinted.iter().any(is_own) || is_taken_on {
        return Ok(Ok(Vec::new()));
    }
    let tree = inspection.workspace.tree()?.hash_without(&changes);
    let entered =
        selected.baseline.as_ref().and_then(|older| inspection.workspace.record(&older.key, &tree));
    let Some(base) = entered.map_or_else(|| runs.base(selected, &changes), |run| Ok(Some(run)))?
    else {
        return Ok(Err("has not run without this item's changes".into()));
    };
    if base.ledger.names_tests() && !base.ledger.found_no_tests {
        let why = "fails before any test runs, which is no failing test; mend what stops it, or if that is only the missing code, give the plan a `test:` or the suite a `focused` without that";
        return Ok(Err(why.into()));
    }
    let had_no_tests = found_no_tests(&base)
        && (inspection.plan().test.is_some() || !has_older_tests(inspection)?);
    let has_new_failure = !base.ledger.hinted_failures.is_empty()
        && hinted.iter().any(|name| !base.ledger.hinted_failures.contains(name));
    if base.passed() || had_no_tests || has_new_failure {
        return Ok(Ok(Vec::new()));
    }
    if hinted.is_empty() {
        return Ok(Err(format!(
            "{} before this item too, and names no test that is new in failing; mend the suite first, or give the plan a narrower `test:`",
            base.fault.as_deref().unwrap_or("failed")
        )));
    }
    Ok(Err(format!("fails only in {}, which failed before this item", text::some_of(hinted, 3))))
}

/// A home-made runner may fail when it finds no test, which is no failure that came before the item's.
fn found_no_tests(run: &CommandRun) -> bool {
    let lacks_a_file =
        ["Could not find", "No such file"].iter().any(|sign| run.tail.contains(sign));
    let is_missing = run.fault.as_deref() == Some(NOT_FOUND) || lacks_a_file;
    run.ledger.found_no_tests || (run.ledger.hinted_failures.is_empty() && is_missing)
}

/// Whether the project had a test file before the item.
fn has_older_tests(inspection: &Inspection<'_>) -> Result<bool> {
    let (changes, tree) = (inspection.changes()?, inspection.workspace.tree()?);
    let is_older = |path: &&str| changes.get(*path).is_none_or(|change| change.before != ABSENT);
    let paths = &inspection.workspace.config.paths;
    Ok(tree.paths().filter(is_older).any(|path| FileKind::of(paths, path) == FileKind::Test))
}
