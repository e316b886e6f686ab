//! What a change did to the things that judge the code.
//!
//! A change to one of them is harmless, a changed expectation, or a doubt that only a run of the
//! older tests can settle. What cannot be shown to be harmless is at least a doubt.
//!
//! - `files` says what part a path plays, and `findings` collects what the others find.
//! - `program` is a file of tests before and after. `pairing` finds each older test again.
//! - `older_test` compares two versions of a test, as `marks`, `steps` and `tables`.
//! - `supports` compares imports, helpers and hooks; `leaks` finds new code that reaches older tests.
//! - `names` lists the names in a tree, and `renames` compares trees across a rename.
//! - `doctests`, `fixtures`, `settings` (read by `values`) and `scripts` cover the other files.

pub(super) mod doctests;
pub(super) mod files;
pub(super) mod findings;
pub(super) mod fixtures;
mod leaks;
mod marks;
mod names;
pub(super) mod older_test;
pub(super) mod pairing;
pub(super) mod program;
pub(super) mod renames;
pub(super) mod scripts;
pub(super) mod settings;
mod steps;
pub(super) mod supports;
mod tables;
#[cfg(test)]
mod tests;
mod values;

use serde::Serialize;

use self::files::{Part, TestCommands};
use crate::store::config::Config;

/// Whether the whole file judges the work: a test, helper, fixture or snapshot, a runner's own
/// settings, or a script that the test command names. A manifest does so only in part.
pub fn judges(config: &Config, path: &str) -> bool {
    match Part::of(config, &TestCommands::of(config), path) {
        Part::Tests
        | Part::Fixture
        | Part::Snapshot
        | Part::Settings
        | Part::Script
        | Part::Makefile => true,
        Part::Manifest | Part::CodeWithTests | Part::Code | Part::None => false,
    }
}

/// One change to an older test, or to something that an older test rests on.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Expectation {
    /// `PATH#TEST@HASH` or `PATH@HASH`, where the hash is of the new form. Approvals store it.
    pub key: String,
    pub path: String,
    pub line: usize,
    /// The older test's name, as [`super::delta::TestRef`] has it.
    pub test: Option<String>,
    /// What happened, as a clause: "test_double lost an assertion".
    pub what: String,
    /// The lines that show it, each led by `-` or `+`.
    pub lines: Vec<String>,
}

impl Expectation {
    /// Whether only a run shows it: the test passed on the base, and did not on the head.
    pub fn is_of_lost_test(&self) -> bool {
        self.key.ends_with("@lost")
    }
}
