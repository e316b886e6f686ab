//! A green run may hide tests that no longer run, or that pass only because what judges them was
//! changed. Both are changed expectations, which a person must approve.

use std::collections::{BTreeMap, HashSet};

use super::control::SET_SETUP;
use super::runs::TestRuns;
use super::{Objection, Report, Work, quote, some_names};
use crate::cycle::runs::{CommandRun, File, Files, Variant};
use crate::cycle::testing::compare::{self, Index};
use crate::cycle::testing::delta::{TestDelta, TestRef};
use crate::cycle::testing::expectations::{self, Expectation};
use crate::cycle::testing::ledger::{Entry, Ledger, Outcome};
use crate::cycle::testing::source;
use crate::cycle::testing::suites::Selected;
use crate::error::Result;
use crate::store::config::CONFIG_PATH;
use crate::store::{text, tree};

/// Adds to `report` what a run with no failure of the change's own leaves unaccounted for.
pub fn account(
    runs: &TestRuns<'_>,
    selected: &Selected,
    work: &Work<'_>,
    head: &CommandRun,
    is_thorough: bool,
    report: &mut Report,
) -> Result<()> {
    let mut base = runs.known_base(selected, work.changes)?;
    let expects_names = head.ledger.names_tests() || !head.ledger.gaps.is_empty();
    if base.is_none() && is_thorough && expects_names && !work.changes.is_empty() {
        base = runs.base(selected, work.changes)?;
        if base.is_none() {
            report.objection = Some(Objection::pending());
            return Ok(());
        }
    }
    let shown = &selected.shown;
    let gap = head.ledger.gaps.first();
    let before = base.as_ref().map(|base| &base.ledger);
    if let Some(gap) = gap {
        if before.is_some_and(Ledger::is_whole) {
            report.objection = Some(Objection::new(format!("exits 0, but {gap}")));
            return Ok(());
        }
        report.remarks.push(format!("{gap}, so the exit code of `{shown}` decides"));
    }
    let is_compared = base.as_ref().is_none_or(CommandRun::can_be_a_base);
    if !is_compared && head.ledger.found_no_tests {
        report.objection =
            Some(Objection { output: quote(head, &[]), ..Objection::new("finds no tests") });
        return Ok(());
    }
    if !is_compared {
        let log = base.as_ref().and_then(|base| base.log.as_ref());
        let log = log.map(|log| format!(" (see {log})")).unwrap_or_default();
        report.remarks.push(format!(
            "`{shown}` passes, but not in a scratch checkout without these changes{log}, so whether it still runs every test is not judged; {SET_SETUP}"
        ));
    }
    if let Some(before) = before {
        report.expectations = lost_tests(before, &head.ledger, work.delta);
    }
    // Others may have taken tests out of its files while it was closed.
    if let Some(amendment) = work.amendment.filter(|_| !report.expectations.is_empty()) {
        let Some(reopened) = runs.base(selected, amendment)? else {
            report.objection = Some(Objection::pending());
            return Ok(());
        };
        if reopened.can_be_a_base() {
            report.expectations = lost_tests(&reopened.ledger, &head.ledger, work.delta);
        }
    }
    let is_run = |example: &&Expectation| {
        head.ledger.tests.iter().any(|test| test.file.as_ref() == Some(&example.path))
    };
    report.expectations.extend(work.delta.examples.iter().filter(is_run).cloned());
    report.approved = report
        .expectations
        .extract_if(.., |changed| work.accepted.contains(&changed.key))
        .collect();
    if is_thorough {
        try_old_judges(runs, selected, work, head, before, report)?;
        let inherited =
            Work { changes: &work.unjudged, delta: work.unjudged_delta, ..work.clone() };
        try_old_judges(runs, selected, &inherited, head, None, report)?;
    }
    Ok(())
}

/// One expectation for each definition that has runs which passed on the base, and no longer run.
/// Those that the source shows to be removed or skipped are left to that finding.
pub fn lost_tests(base: &Ledger, head: &Ledger, delta: &TestDelta) -> Vec<Expectation> {
    let (before, now) = (Index::of(&base.tests), Index::of(&head.tests));
    // An example in the documentation is named after its function, and is renamed with it.
    let mut new_examples: Vec<&String> = head
        .with(Outcome::Passed)
        .filter(|test| before.get(test).is_none())
        .filter_map(|test| test.file.as_ref())
        .filter(|file| delta.code_files.contains(*file))
        .collect();
    let mut families: BTreeMap<String, Vec<Entry>> = BTreeMap::new();
    for test in compare::lost(base, head, &delta.renamed) {
        if now.get(test).is_none() {
            // It may be one of the passes without a name, which are counted below.
            if head.unnamed_passes > 0 {
                continue;
            }
            if let Some(at) = new_examples.iter().position(|file| test.file.as_ref() == Some(file))
            {
                new_examples.swap_remove(at);
                continue;
            }
        }
        if !is_altered(test, delta) {
            let file = test.file.as_deref().unwrap_or(&test.suite);
            let key = format!("{file}#{}@lost", compare::family_of(test));
            families.entry(key).or_default().push(test.clone());
        }
    }
    let lost = |key: String, path: Option<&str>, what: String| Expectation {
        key,
        path: path.unwrap_or(CONFIG_PATH).to_owned(),
        line: 1,
        test: None,
        what,
        lines: Vec::new(),
    };
    let mut all = Vec::new();
    for (key, tests) in families {
        let what = format!("{} passed before, and was skipped or did not run", some_names(&tests));
        all.push(lost(key, tests[0].file.as_deref(), what));
    }
    for test in replacing_tests(base, head, delta) {
        let what =
            format!("{} has the name of an older test, and only one of them runs", test.name);
        all.push(lost(format!("{}#{}@replaced", test.file, test.name), Some(&test.file), what));
    }
    let has_unnamed = base.unnamed_passes + head.unnamed_passes > 0;
    if has_unnamed && head.passes() < base.passes() && delta.expectations.is_empty() {
        let what = format!("{} tests passed before, and {} do now", base.passes(), head.passes());
        all.push(lost(format!("{}@lost", base.passes() - head.passes()), None, what));
    }
    all
}

/// The new tests that have taken an older one's place. In Ruby a method replaces any of its name in
/// the class, even from another file, and the runner then reports the same tests as before.
fn replacing_tests<'d>(base: &Ledger, head: &Ledger, delta: &'d TestDelta) -> Vec<&'d TestRef> {
    let new = delta.own.iter().filter(|own| own.is_new && own.test.file.ends_with(".rb"));
    let replaces = |new: &&TestRef| {
        let count = |run: &Ledger| run.tests.iter().filter(|it| it.written_as == new.name).count();
        count(base) > 0 && count(head) <= count(base) && head.tests.iter().any(|it| it.is(new))
    };
    new.map(|own| &own.test).filter(replaces).collect()
}

/// Whether a changed expectation in the source is about this test, or about all of its file.
fn is_altered(test: &Entry, delta: &TestDelta) -> bool {
    delta.expectations.iter().any(|changed| match &changed.test {
        Some(name) => test.is(&TestRef { file: changed.path.clone(), name: name.clone() }),
        None => test.is_in(&changed.path),
    })
}

/// Runs the new code under the old helpers, fixtures and settings. A change to those counts only if
/// a test needs it to pass.
fn try_old_judges(
    runs: &TestRuns<'_>,
    selected: &Selected,
    work: &Work<'_>,
    head: &CommandRun,
    base: Option<&Ledger>,
    report: &mut Report,
) -> Result<()> {
    let mut doubts = work.delta.doubts.clone();
    doubts.retain(|doubt| !work.accepted.contains(&doubt.key));
    if doubts.is_empty() {
        return Ok(());
    }
    let old_judges = old_judges(runs, work, &doubts)?;
    let Some(run) = runs.in_scratch(&selected.invocation, Variant::With(&old_judges))? else {
        report.objection = Some(Objection::pending());
        return Ok(());
    };
    let before = Index::of(base.map_or(&[], |base| &base.tests));
    let then = Index::of(&run.ledger.tests);
    // A test that the change wrote with no failing run may rightly need its new helpers.
    let is_swayed = |test: &&Entry| {
        let is_older = before.get(test).is_some() || !work.task.covers(test, &before);
        let is_held = work.task.was_given(test) || (is_older && !is_altered(test, work.delta));
        let is_unseen =
            then.get(test).is_none() && (!run.ledger.is_whole() || !run.ledger.unloaded.is_empty());
        is_held && (then.get(test).is_some_and(|old| old.outcome != Outcome::Passed) || is_unseen)
    };
    let mut swayed: Vec<Entry> =
        head.ledger.with(Outcome::Passed).filter(is_swayed).cloned().collect();
    // A runner that stops at its first failure says nothing of the tests after that.
    if swayed.iter().any(|test| then.get(test).is_some()) {
        swayed.retain(|test| then.get(test).is_some());
    }
    // A test that has moved since goes by its old name in that run.
    let now = Index::of(&head.ledger.tests);
    let has_moved = |test: &&Entry| {
        now.get(test).is_none()
            && before.outcome(test) != Some(Outcome::Failed)
            && !is_altered(test, work.delta)
    };
    swayed.extend(run.ledger.with(Outcome::Failed).filter(has_moved).cloned());
    let names_passes = head.ledger.with(Outcome::Passed).next().is_some();
    let is_as_good = run.passed()
        || (run.ledger.is_whole() && run.ledger.failures().len() <= head.ledger.failures().len());
    let effect = match swayed.is_empty() {
        true if is_as_good || (names_passes && run.ledger.is_whole()) => return Ok(()),
        true => format!("`{}` does not pass without that", selected.shown),
        false => format!("{} does not pass without that", some_names(&swayed)),
    };
    for doubt in doubts {
        report
            .expectations
            .push(Expectation { what: format!("{}, and {effect}", doubt.what), ..doubt });
    }
    Ok(())
}

/// The doubted files as they were. One that holds code too keeps its new code.
fn old_judges(runs: &TestRuns<'_>, work: &Work<'_>, doubts: &[Expectation]) -> Result<Files> {
    let workspace = runs.workspace;
    let mut paths: HashSet<&String> = doubts.iter().map(|doubt| &doubt.path).collect();
    let moved = work.delta.renamed.iter().filter(|(old, _)| paths.contains(&old.file));
    paths.extend(moved.map(|(_, new)| &new.file).collect::<Vec<_>>());
    let mut files = Files::new();
    for (path, change) in work.changes.iter().filter(|(path, _)| paths.contains(path)) {
        let mut bytes = workspace.bytes_before(path, &change.before)?;
        if !expectations::judges(&workspace.config, path) {
            let old = String::from_utf8_lossy(bytes.as_deref().unwrap_or_default());
            let new = workspace.repo.read_through_links(path)?.unwrap_or_default();
            if let Some(grafted) = source::graft(path, text::without_bom(&new), &old) {
                bytes = Some(grafted.into_bytes());
            }
        }
        files.insert(
            path.clone(),
            File { bytes, is_executable: tree::is_executable(&change.before) },
        );
    }
    Ok(files)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn passes_without_a_name_make_up_for_a_missing_test_but_not_for_a_skipped_one() {
        let ledger = |outcome: Option<Outcome>, unnamed_passes| {
            let test = |outcome| Entry { name: "adds".into(), outcome, ..Entry::default() };
            Ledger { tests: Vec::from_iter(outcome.map(test)), unnamed_passes, ..Ledger::default() }
        };
        let base = ledger(Some(Outcome::Passed), 1);
        for (head, expected) in [
            (ledger(None, 2), ""),
            (ledger(None, 1), "1@lost"),
            (ledger(Some(Outcome::Skipped), 2), "#adds@lost"),
        ] {
            let lost = lost_tests(&base, &head, &TestDelta::default());
            let keys: Vec<String> = lost.into_iter().map(|lost| lost.key).collect();
            assert_eq!(keys.join(" "), expected, "{head:?}");
        }
    }
}
