//! Edits to a small project in each language, and what each counts as.

mod go_and_java;
mod javascript;
mod python;
mod rust;
mod settings;

use std::collections::BTreeMap;

use self::Verdict::{Changed, Doubt, Harmless};
use crate::cycle::testing::delta::TestDelta;
use crate::store::config::{Config, Tests};
use crate::store::text;
use crate::store::tree::{ABSENT, Change, Changes};

#[derive(Debug, Clone, Copy, PartialEq)]
enum Verdict {
    Harmless,
    Doubt,
    Changed,
}

/// A path, a text in it and what replaces that. An empty text is the file's end, and [`MOVE`] its name.
type Edit<'a> = (&'a str, &'a str, &'a str);
const MOVE: &str = "(move)";

struct Sample<'a> {
    command: &'a str,
    files: &'a [(&'a str, &'a str)],
    /// Made along with each edit, as the work that the tests judge.
    work: &'a [Edit<'a>],
}

impl Sample<'_> {
    fn config(&self) -> Config {
        Config { test: Some(Tests::Command(self.command.into())), ..Config::default() }
    }

    fn delta(&self, edits: &[Edit<'_>]) -> TestDelta {
        let before: BTreeMap<&str, String> =
            self.files.iter().map(|(path, text)| (*path, (*text).to_owned())).collect();
        let mut after = before.clone();
        for (path, old, new) in self.work.iter().chain(edits) {
            let text = after.remove(path).unwrap_or_default();
            match *old {
                MOVE if new.is_empty() => None,
                MOVE => after.insert(new, text),
                "" => after.insert(path, text + new),
                _ if text.contains(old) => after.insert(path, text.replace(old, new)),
                _ => panic!("{path} has no {old:?}"),
            };
        }
        let blob = |text: Option<&String>| text.map_or(ABSENT.into(), text::digest);
        let mut changes = Changes::new();
        for path in
            before.keys().chain(after.keys()).filter(|path| before.get(*path) != after.get(*path))
        {
            changes.insert(
                (*path).to_owned(),
                Change { before: blob(before.get(path)), after: blob(after.get(path)) },
            );
        }
        TestDelta::of(&self.config(), &changes, |path, _| {
            (
                before.get(path).cloned().unwrap_or_default(),
                after.get(path).cloned().unwrap_or_default(),
            )
        })
    }

    /// Each case is a list of edits.
    #[track_caller]
    fn check_all(&self, expected: Verdict, cases: &[&[Edit<'_>]]) {
        let mut wrong = Vec::new();
        for edits in cases {
            let delta = self.delta(edits);
            let verdict = match (delta.expectations.is_empty(), delta.doubts.is_empty()) {
                (false, _) => Changed,
                (true, false) => Doubt,
                (true, true) => Harmless,
            };
            if verdict != expected || !delta.syntax_errors.is_empty() {
                let found: Vec<&String> =
                    delta.expectations.iter().chain(&delta.doubts).map(|own| &own.what).collect();
                wrong.push(format!(
                    "{verdict:?}, not {expected:?}: {edits:?} {found:?} {:?}",
                    delta.syntax_errors
                ));
            }
        }
        assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    }

    /// Each case is one replacement in `path`.
    #[track_caller]
    fn check(&self, expected: Verdict, path: &str, cases: &[(&str, &str)]) {
        let edits: Vec<[Edit<'_>; 1]> =
            cases.iter().map(|(old, new)| [(path, *old, *new)]).collect();
        self.check_all(expected, &edits.iter().map(|edit| &edit[..]).collect::<Vec<_>>());
    }
}
