//! What a set of changes did to the tests.

use std::collections::BTreeMap;

use super::expectations::Expectation;
use super::report::mentions;
use super::source::{self, Definition};
use crate::cycle::scope::FileKind;
use crate::store::config::Paths;
use crate::store::globs;
use crate::store::tree::{ABSENT, Change, Changes};

#[derive(Debug, Default)]
pub struct TestDelta {
    /// A fingerprint of each test file that was written, and of each `file#test` beside code.
    pub written: BTreeMap<String, String>,
    /// The names of new tests, and the paths of new test files.
    pub added: Vec<String>,
    /// The names of older tests whose text changed.
    pub changed: Vec<String>,
    /// Older tests that were removed or skipped: `file#test`, or a whole file.
    pub retired: Vec<String>,
    /// Whether anything but tests, docs and free files changed.
    pub changes_code: bool,
    /// The tests that are new or changed.
    pub own: Vec<OwnTest>,
    /// Older tests that only have a new name or file, before and after.
    pub renamed: Vec<(TestRef, TestRef)>,
    /// The changes that weaken or alter what an older test expects.
    pub expectations: Vec<Expectation>,
    /// The other changes that could sway an older test. Only a run can tell whether they do.
    pub doubts: Vec<Expectation>,
    /// The written test files that do not parse, each with the line of its first error.
    pub syntax_errors: Vec<(String, usize)>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct TestRef {
    pub file: String,
    /// The function's name or the title, without its groups. `*` stands for a part that is filled
    /// in when it runs.
    pub name: String,
}

#[derive(Debug, Clone, PartialEq)]
pub struct OwnTest {
    pub test: TestRef,
    pub is_new: bool,
}

/// A file's text before and after; an absent file is empty.
pub type Texts = (String, String);

impl TestDelta {
    pub fn of(paths: &Paths, changes: &Changes, read: impl Fn(&str, &Change) -> Texts) -> Self {
        let mut delta = Self::default();
        let (mut old, mut new) = (Vec::new(), Vec::new());
        for (path, change) in changes {
            let kind = FileKind::of(paths, path);
            let is_inline = kind == FileKind::Code && globs::any(&paths.inline_tests, path);
            if kind != FileKind::Test && !is_inline {
                delta.changes_code |= matches!(kind, FileKind::Code | FileKind::TestConfig);
                continue;
            }
            let texts = read(path, change);
            let [before, after] = [&texts.0, &texts.1].map(|text| source::definitions(text));
            if is_inline {
                delta.note_inline(path, &texts, &before, &after);
            } else {
                let has_moved = changes
                    .values()
                    .any(|other| other.before == ABSENT && other.after == change.before);
                delta.note_file(path, &texts, change, before.is_empty() && !has_moved);
            }
            old.extend(before.into_iter().map(|test| (path.as_str(), test)));
            new.extend(after.into_iter().map(|test| (path.as_str(), test)));
        }
        delta.pair(old, new);
        delta
    }

    fn note_file(
        &mut self,
        path: &str,
        (before, after): &Texts,
        change: &Change,
        is_one_test: bool,
    ) {
        let fingerprint = source::fingerprint(after);
        let is_blank = after.trim().is_empty();
        if !is_blank && (change.before == ABSENT || fingerprint != source::fingerprint(before)) {
            self.written.insert(path.to_owned(), fingerprint);
            self.added.extend((change.before == ABSENT).then(|| path.to_owned()));
        }
        let is_gone = is_blank && is_one_test && !before.trim().is_empty();
        if is_gone || source::broad_skips(after) > source::broad_skips(before) {
            self.retired.push(path.to_owned());
        }
    }

    fn note_inline(
        &mut self,
        path: &str,
        texts: &Texts,
        before: &[Definition],
        after: &[Definition],
    ) {
        for test in after
            .iter()
            .filter(|test| !before.iter().any(|old| old.fingerprint == test.fingerprint))
        {
            self.written.insert(format!("{path}#{}", test.name), test.fingerprint.clone());
        }
        let code =
            |text: &str| source::fingerprint(text.split("#[cfg(test)]").next().unwrap_or(text));
        self.changes_code |= code(&texts.0) != code(&texts.1);
    }

    /// Matches old and new tests by name, across files, so that moving a test does not remove it.
    fn pair(&mut self, old: Vec<(&str, Definition)>, mut new: Vec<(&str, Definition)>) {
        for (path, was) in old {
            let same_name = new.iter().enumerate().filter(|(_, (_, test))| test.name == was.name);
            let closest = same_name.max_by_key(|(_, (now_in, test))| {
                (test.fingerprint == was.fingerprint, *now_in == path)
            });
            let now = closest.map(|(index, _)| index).map(|index| new.swap_remove(index).1);
            if now.as_ref().is_none_or(|now| now.is_skipped) && !was.is_skipped {
                self.retired.push(format!("{path}#{}", was.name));
            } else if now.is_some_and(|now| now.fingerprint != was.fingerprint) {
                self.changed.push(was.name);
            }
        }
        self.added.extend(new.into_iter().map(|(_, test)| test.name));
    }

    /// Whether a runner's name for a test means one that is new.
    pub fn is_added(&self, name: &str) -> bool {
        self.added.iter().any(|added| mentions(name, added))
    }

    /// Whether it means one that is new or changed.
    pub fn is_own(&self, name: &str) -> bool {
        self.is_added(name) || self.changed.iter().any(|changed| mentions(name, changed))
    }

    /// The files that hold the written tests.
    pub fn files(&self) -> Vec<&str> {
        let mut files: Vec<&str> = self.written.keys().map(|key| file_of(key)).collect();
        files.dedup();
        files
    }
}

/// The file of a `file#test`.
pub fn file_of(key: &str) -> &str {
    key.split('#').next().unwrap_or(key)
}
