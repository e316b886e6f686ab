//! The tests that a change answers for. They are never excused.

use std::collections::HashSet;

use crate::cycle::runs::CommandRun;
use crate::cycle::testing::compare::{Index, are_alike};
use crate::cycle::testing::delta::{TestDelta, file_of};
use crate::cycle::testing::ledger::{Entry, Outcome};
use crate::cycle::testing::source;
use crate::work::item::Item;

#[derive(Clone)]
pub struct Task<'a> {
    delta: &'a TestDelta,
    /// The written files that are one test each, such as shell scripts.
    whole_files: Vec<&'a str>,
    /// The tests that were seen to fail for it, by the runner's names.
    failed: HashSet<String>,
    /// The tests that it took on, as people named them.
    fixes: Vec<String>,
}

impl<'a> Task<'a> {
    pub fn of<'i>(delta: &'a TestDelta, items: impl IntoIterator<Item = &'i Item>) -> Self {
        let mut whole_files = delta.files();
        whole_files.retain(|file| {
            source::is_program(file)
                && !source::is_parsed(file)
                && !delta.own.iter().any(|own| own.test.file == *file)
        });
        let mut task = Self { delta, whole_files, failed: HashSet::new(), fixes: Vec::new() };
        for item in items {
            task.failed.extend(item.evidence().tests.unwrap_or_default().failed);
            task.fixes.extend(item.tests_to_fix());
        }
        task
    }

    /// `base` tells a new test from an older one that has the same name in another module.
    pub fn covers<'t>(&self, test: &'t Entry, base: &Index<'t>) -> bool {
        let is_older = base.get(test).is_some();
        let is_written =
            self.delta.own.iter().any(|own| test.is(&own.test) && !(own.is_new && is_older));
        // A file that did not load has no definition to its name.
        let is_unloaded =
            test.written_as.is_empty() && self.delta.files().iter().any(|file| test.is_in(file));
        is_written
            || is_unloaded
            || self.whole_files.iter().any(|file| test.is_in(file))
            || self.was_given(test)
    }

    /// Whether the item's record names it.
    pub fn was_given(&self, test: &Entry) -> bool {
        self.failed.contains(&test.name) || self.fixes.iter().any(|name| test.answers_to(name))
    }
}

/// A test that failed for the item, or that it took on, and that none of `runs` shows to pass.
pub fn unseen(item: &Item, delta: &TestDelta, runs: &[CommandRun]) -> Option<String> {
    let frozen = item.evidence().tests.unwrap_or_default();
    if !runs.iter().any(|run| run.ledger.names_tests()) {
        // Only the exit status counts, unless a runner once named the tests.
        return frozen.failed.into_iter().next().filter(|_| frozen.runner.is_some());
    }
    let tests: Vec<&Entry> = runs.iter().flat_map(|run| &run.ledger.tests).collect();
    // A runner that names only failures shows a pass by a whole run without that name.
    let passes_are_unnamed =
        runs.iter().any(|run| run.ledger.is_whole() && run.ledger.unnamed_passes > 0);
    // CTest may name only the programs that a file's tests are built into.
    let names_programs =
        runs.iter().any(|run| run.ledger.is_whole() && run.ledger.runners == ["ctest"]);
    let passes = |is_meant: &dyn Fn(&Entry) -> bool| {
        let mut outcomes =
            tests.iter().filter(|test| is_meant(test)).map(|test| test.outcome).peekable();
        outcomes.peek()?;
        Some(outcomes.any(|outcome| outcome == Outcome::Passed))
    };

    let was_seen = |name: &String| {
        // A file that did not load was stored by its path, and its tests have names now.
        let file = frozen.files.keys().map(|key| file_of(key)).find(|file| name.ends_with(file));
        let is_written_in = |file: &str, test: &Entry| {
            let mut written = Vec::from_iter(delta.own.iter().filter(|own| own.test.file == file));
            // A test that needs none of the new code cannot stand for one that does.
            if written.iter().any(|own| own.names_new_code) {
                written.retain(|own| own.names_new_code);
            }
            if written.is_empty() {
                test.file.is_none() || test.is_in(file)
            } else {
                written.iter().any(|own| test.is(&own.test))
            }
        };
        let seen = passes(&|test| test.name == *name).or_else(|| match file {
            Some(file) => passes(&|test| is_written_in(file, test)),
            None => passes(&|test| are_alike(&test.name, name)),
        });
        seen.unwrap_or(passes_are_unnamed || (file.is_some() && names_programs))
    };
    let is_fixed =
        |name: &String| passes(&|test| test.answers_to(name)).unwrap_or(passes_are_unnamed);
    let not_passed = frozen.failed.iter().find(|name| !was_seen(name)).cloned();
    not_passed.or_else(|| item.named_fixes().into_iter().find(|name| !is_fixed(name)))
}
