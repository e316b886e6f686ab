//! What one run of a test command showed: each test with its outcome, and whether that is all.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Ledger {
    /// The runners that gave the names. With none, only the exit status counts.
    pub runners: Vec<String>,
    pub tests: Vec<Entry>,
    pub unloaded: Vec<Unloaded>,
    /// Why it may not account for the run, each a clause such as "the report a.xml is cut off".
    pub gaps: Vec<String>,
    /// A runner said that it had no test to run, and nothing else went wrong.
    pub found_no_tests: bool,
    /// The passes that a runner counted and did not name. Go counts only its packages.
    pub unnamed_passes: usize,
    /// What a runner that sprag does not know printed as `FAIL name`. It is only for messages.
    pub hinted_failures: Vec<String>,
}

/// One test. `suite`, `file` and `name` are the same in every checkout and run, and no two entries
/// of a ledger have all three alike.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Entry {
    /// The package, target or class that holds it, where `name` and `file` do not say.
    pub suite: String,
    /// Its path from the repository's root, where the runner tells.
    pub file: Option<String>,
    /// As the runner prints it. Messages show it, and work files store it.
    pub name: String,
    /// The function or title in the source, without groups, parameters and subtests.
    pub written_as: String,
    pub outcome: Outcome,
    /// The assertion or error that failed it, in a few lines.
    pub detail: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Passed,
    /// Also one that crashed, or had a subtest fail.
    Failed,
    /// Also one that is expected to fail.
    #[default]
    Skipped,
}

/// A file, target or package whose tests could not be compiled or loaded.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Unloaded {
    /// As the runner names it, with no path of the checkout.
    pub name: String,
    /// The files that its errors point to, from the repository's root.
    pub files: Vec<String>,
    pub cause: Cause,
    pub detail: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    /// A function, module, field or parameter is missing, or has another type.
    WantsCode,
    Syntax,
    /// A lint, a broken setting, or anything else.
    Other,
}

impl Ledger {
    pub fn names_tests(&self) -> bool {
        !self.runners.is_empty()
    }

    /// The runner's totals agree with it, every step ran, and its failures explain the exit status.
    pub fn is_whole(&self) -> bool {
        self.names_tests() && self.gaps.is_empty()
    }

    pub fn with(&self, outcome: Outcome) -> impl Iterator<Item = &Entry> {
        self.tests.iter().filter(move |test| test.outcome == outcome)
    }

    pub fn has_failures(&self) -> bool {
        !self.unloaded.is_empty() || self.with(Outcome::Failed).next().is_some()
    }
}

impl Entry {
    pub fn identity(&self) -> (&str, Option<&str>, &str) {
        (&self.suite, self.file.as_deref(), &self.name)
    }
}
