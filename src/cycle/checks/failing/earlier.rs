//! What becomes of the tests that failed in an earlier run, when the item revises its tests after
//! writing code. Each must still fail, or be seen to pass later, or else it is given up.

use crate::cycle::testing::compare::are_alike;
use crate::cycle::testing::delta::{TestDelta, TestRef, file_of};
use crate::cycle::testing::ledger::{Ledger, Outcome};
use crate::work::records::FrozenTests;

/// The item's tests that the failing `run` could not name, since their files are among those that
/// `failed`, or since it stopped before it came to them.
pub fn unreached_tests(delta: &TestDelta, failed: &[String], run: &Ledger) -> Vec<String> {
    let is_unreached = |test: &TestRef| {
        failed.contains(&test.file)
            || (!run.gaps.is_empty() && !run.tests.iter().any(|entry| entry.is(test)))
    };
    let unreached = delta.own.iter().filter(|own| own.runs && is_unreached(&own.test));
    unreached.map(|own| own.test.name.clone()).collect()
}

/// `now` is the run without the code, and `base` that without the item, if it is known.
pub fn account_for(
    earlier: &FrozenTests,
    frozen: &mut FrozenTests,
    now: &Ledger,
    base: Option<&Ledger>,
    delta: &TestDelta,
) {
    let written = || delta.own.iter().filter(|own| own.runs).map(|own| &own.test.name);
    let is_gone = |name: &&String| written().all(|own| own != *name);
    frozen.given_up.extend(earlier.unloaded.iter().filter(is_gone).cloned());

    let is_file = |name: &String| earlier.files.keys().any(|key| name.ends_with(file_of(key)));
    // One test that wants the code can keep all from loading, and then only the source tells.
    if !now.names_tests() || !now.unloaded.is_empty() {
        frozen.given_up.extend(earlier.given_up.iter().cloned());
        let is_older =
            |name: &String| base.iter().flat_map(|it| &it.tests).any(|it| it.name == *name);
        for name in earlier.failed.iter().filter(|name| !is_file(name)) {
            if !is_older(name) && !written().any(|own| name.contains(own)) {
                frozen.given_up.push(name.clone());
            } else if !frozen.failed.contains(name) {
                frozen.failed.push(name.clone());
            }
        }
        return;
    }
    for name in earlier.failed.iter().chain(&earlier.given_up) {
        let mut same = now.tests.iter().filter(|test| are_alike(&test.name, name)).peekable();
        let is_missing = same.peek().is_none();
        if same.any(|test| test.outcome == Outcome::Failed) || (is_missing && is_file(name)) {
            continue;
        }
        // The runner may stop at its first failure. Such a test must still be seen to pass.
        if is_missing && delta.own.iter().any(|own| name.ends_with(&own.test.name)) {
            frozen.failed.push(name.clone());
        } else {
            frozen.given_up.push(name.clone());
        }
    }
}
