//! Reads what a run says of a new test. Only a test that failed without the change, or could not
//! load for want of it, and that passes with it, is proven.

use serde::Serialize;

use crate::cycle::boxes;
use crate::cycle::runs::CommandRun;
use crate::cycle::testing::delta::TestRef;
use crate::cycle::testing::ledger::{self, Cause, Entry, Unloaded};

/// Ordered by how much it says, since several suites may each say something of one test.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    NotRun,
    /// It did not compile, or its file could not be imported.
    DoesNotBuild,
    /// It lives among the code in a way that cannot be undone without it.
    Inseparable,
    Skipped,
    Passes,
    Fails,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Proof {
    Proven,
    PassesWithoutChange,
    Unproven,
    /// It does not pass on the head.
    Failing,
}

#[derive(Debug, Serialize)]
pub struct TestProof {
    pub file: String,
    /// `None` where the file is the test.
    pub name: Option<String>,
    pub base: Outcome,
    pub head: Outcome,
    pub proof: Proof,
    /// The cases that were skipped on the head, if others ran.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub skipped: Vec<String>,
    /// Why it could not be judged.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
}

impl TestProof {
    pub fn untried(file: &str, name: Option<&str>) -> Self {
        Self {
            file: file.to_owned(),
            name: name.map(str::to_owned),
            base: Outcome::NotRun,
            head: Outcome::NotRun,
            proof: Proof::Unproven,
            skipped: Vec::new(),
            cause: None,
        }
    }

    /// `wants_code` is whether a failure to load is this test's own need of the change.
    pub fn conclude(&mut self, wants_code: bool) {
        self.proof = match (self.base, self.head) {
            (_, Outcome::Fails | Outcome::DoesNotBuild) => Proof::Failing,
            (Outcome::Fails, Outcome::Passes) => Proof::Proven,
            (Outcome::DoesNotBuild, Outcome::Passes) if wants_code => Proof::Proven,
            (Outcome::Passes, Outcome::Passes) => Proof::PassesWithoutChange,
            _ => Proof::Unproven,
        };
    }

    /// Takes back what the scratch checkout said.
    pub fn disbelieve(&mut self, cause: &str) {
        (self.base, self.cause) = (Outcome::NotRun, Some(cause.to_owned()));
        self.conclude(false);
    }

    pub fn is_run_by(&self, entry: &Entry) -> bool {
        match &self.name {
            Some(name) => {
                entry.name == *name
                    || entry.is(&TestRef { file: self.file.clone(), name: name.clone() })
            }
            None => entry.is_in(&self.file),
        }
    }

    /// Whether one of a box's proofs names it.
    pub fn is_among(&self, proofs: &[boxes::Proof]) -> bool {
        let name = self.name.clone().unwrap_or_default();
        let file = Some(self.file.clone());
        let entry = Entry { file, name: name.clone(), written_as: name, ..Entry::default() };
        proofs.iter().any(|proof| match proof {
            boxes::Proof::Test(name) => entry.is_meant_by(name),
            _ => false,
        })
    }

    pub fn outcome_in(&self, run: &CommandRun) -> Outcome {
        let ledger = &run.ledger;
        let has = |outcome| ledger.with(outcome).any(|entry| self.is_run_by(entry));
        let is_hinted =
            |name: &String| Entry { name: name.clone(), ..Entry::default() }.is_in(&self.file);
        if run.exit.is_none() {
            Outcome::NotRun
        } else if has(ledger::Outcome::Failed) {
            Outcome::Fails
        } else if has(ledger::Outcome::Passed) {
            Outcome::Passes
        } else if has(ledger::Outcome::Skipped) {
            Outcome::Skipped
        } else if self.unloaded_in(run).is_some() {
            Outcome::DoesNotBuild
        } else if ledger.is_whole() && ledger.unnamed_passes > 0 {
            Outcome::Passes
        } else if ledger.names_tests() {
            Outcome::NotRun
        } else if run.passed() {
            Outcome::Passes
        } else if self.name.is_none() && ledger.hinted_failures.iter().any(is_hinted) {
            Outcome::Fails
        } else {
            Outcome::NotRun
        }
    }

    pub fn note_skipped_cases(&mut self, head: &CommandRun) {
        if self.head != Outcome::Skipped {
            let skipped =
                head.ledger.with(ledger::Outcome::Skipped).filter(|it| self.is_run_by(it));
            self.skipped = skipped.map(|entry| entry.name.clone()).collect();
        }
    }

    /// Whether its file did not load for a missing function or module.
    pub fn wants_code_in(&self, run: &CommandRun) -> bool {
        self.unloaded_in(run).is_some_and(|unit| unit.cause == Cause::WantsCode)
    }

    fn unloaded_in<'r>(&self, run: &'r CommandRun) -> Option<&'r Unloaded> {
        run.ledger
            .unloaded
            .iter()
            .find(|unit| unit.name == self.file || unit.files.contains(&self.file))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cycle::testing::ledger::Ledger;

    #[test]
    fn a_test_has_only_the_outcome_that_was_seen() {
        let entry = |file: &str, name: &str, outcome| Entry {
            file: Some(file.into()),
            name: format!("{file}::{name}"),
            written_as: name.into(),
            outcome,
            ..Entry::default()
        };
        let unloaded = Unloaded {
            name: "c.py".into(),
            files: Vec::new(),
            cause: Cause::Syntax,
            detail: String::new(),
        };
        let ledger = Ledger {
            runners: vec!["pytest".into()],
            tests: vec![
                entry("a.py", "x", ledger::Outcome::Passed),
                entry("b.py", "x", ledger::Outcome::Failed),
            ],
            unloaded: vec![unloaded],
            ..Ledger::default()
        };
        let run = CommandRun { exit: Some(1), ledger, ..CommandRun::default() };
        for (file, name, expected) in [
            ("a.py", "x", Outcome::Passes),
            ("b.py", "x", Outcome::Fails),
            ("a.py", "z", Outcome::NotRun),
            ("c.py", "x", Outcome::DoesNotBuild),
        ] {
            let test = TestProof::untried(file, Some(name));
            assert_eq!(test.outcome_in(&run), expected, "{file} {name}");
            assert!(!test.wants_code_in(&run));
        }
    }
}
