//! Reads what two runs say of each new test. Only a test that ran and failed without the change,
//! and passed with it, is proven.

use serde::Serialize;

use crate::cycle::runs::CommandRun;
use crate::cycle::testing::report::mentions;
use crate::cycle::testing::source;

/// What a runner prints when a test file could not be compiled or imported.
const BUILD_FAULTS: [&str; 14] = [
    "could not compile",
    "error[E",
    "[build failed]",
    "error TS",
    "SyntaxError",
    "ImportError",
    "ModuleNotFoundError",
    "ERROR collecting",
    "during collection",
    "Cannot find module",
    "ERR_MODULE_NOT_FOUND",
    "Test suite failed to run",
    "undefined reference",
    "compilation terminated",
];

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
}

pub struct Run<'a> {
    pub record: &'a CommandRun,
    /// It failed without naming a test, and passes once the new tests are taken out.
    pub is_news: bool,
}

pub struct Trial {
    tests: Vec<TestProof>,
    /// The runner's names of other tests that fail on the base code and not on the head.
    flipped: Vec<String>,
}

impl Trial {
    pub fn new(tests: Vec<(String, Option<String>)>) -> Self {
        let untried = |(file, name)| TestProof {
            file,
            name,
            base: Outcome::NotRun,
            head: Outcome::NotRun,
            proof: Proof::Unproven,
        };
        Self { tests: tests.into_iter().map(untried).collect(), flipped: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.tests.is_empty()
    }

    pub fn inseparable(&mut self, files: &[String]) {
        self.tests
            .iter_mut()
            .filter(|test| files.contains(&test.file))
            .for_each(|test| test.base = Outcome::Inseparable);
    }

    pub fn observe(&mut self, base: &Run<'_>, head: &Run<'_>) {
        for test in &mut self.tests {
            test.head = test.head.max(test.outcome_in(head));
            if test.base != Outcome::Inseparable {
                test.base = test.base.max(test.outcome_in(base));
            }
        }
        let (then, now) = (&base.record.results, &head.record.results);
        let is_mended = |name: &&String| {
            now.passed.contains(name) || (now.passed.is_empty() && head.record.passed())
        };
        let is_listed = |name: &String| {
            self.tests.iter().any(|test| test.is_called(name) || test.is_file_called(name))
        };
        let flipped: Vec<String> = then
            .failed
            .iter()
            .filter(is_mended)
            .filter(|name| then.is_trusted && !is_listed(name) && !name.contains("_FailedTest"))
            .cloned()
            .collect();
        self.flipped.extend(flipped);
    }

    pub fn conclude(mut self) -> Vec<TestProof> {
        // A new row in a table, or a new fixture, shows in a test whose own text did not change.
        if let Some(file) =
            self.tests.iter().find(|test| test.name.is_none()).map(|test| test.file.clone())
        {
            for name in self.flipped {
                let named = self.tests.iter().find(|test| mentions(&name, &test.file));
                let file = named.map_or(&file, |test| &test.file).clone();
                self.tests.push(TestProof {
                    file,
                    name: Some(name),
                    base: Outcome::Fails,
                    head: Outcome::Passes,
                    proof: Proof::Proven,
                });
            }
        }
        // Beside named tests, a file that the runner does not name is a helper or data.
        let has_named = self.tests.iter().any(|test| test.name.is_some());
        let has_programs = self.tests.iter().any(|test| source::is_program(&test.file));
        self.tests.retain(|test| match test.name {
            Some(_) => true,
            None if has_named => test.base == Outcome::Fails && source::is_program(&test.file),
            None => !has_programs || source::is_program(&test.file),
        });
        self.tests.iter_mut().for_each(|test| test.proof = Proof::of(test.base, test.head));
        self.tests
    }
}

impl Proof {
    fn of(base: Outcome, head: Outcome) -> Self {
        match (base, head) {
            (_, Outcome::Fails | Outcome::DoesNotBuild) => Self::Failing,
            (Outcome::Fails, Outcome::Passes) => Self::Proven,
            (Outcome::Passes, Outcome::Passes) => Self::PassesWithoutChange,
            _ => Self::Unproven,
        }
    }
}

fn did_not_build(record: &CommandRun) -> bool {
    !record.passed() && BUILD_FAULTS.iter().any(|sign| record.tail.contains(sign))
}

impl TestProof {
    /// A plan's `reproduce` command, by its runs on the base code and on the head.
    pub fn of_command(plan: String, command: &str, runs: &[CommandRun; 2]) -> Self {
        let [base, head] = runs.each_ref().map(|record| match record.exit {
            None => Outcome::NotRun,
            Some(0) => Outcome::Passes,
            Some(_) if did_not_build(record) => Outcome::DoesNotBuild,
            Some(_) => Outcome::Fails,
        });
        Self {
            file: plan,
            name: Some(command.to_owned()),
            base,
            head,
            proof: Proof::of(base, head),
        }
    }

    /// Whether a runner's name means this test. Two files may each have a test of one name.
    fn is_called(&self, reported: &str) -> bool {
        let Some(name) = &self.name else { return false };
        let file =
            reported.split_once("::").map(|(file, _)| file).filter(|file| source::is_program(file));
        let case = reported.split('[').next().filter(|_| file.is_some()).unwrap_or(reported);
        // `adds` is not `adds two numbers`, but may follow the names of its groups.
        let ends_there = |rest: &str| {
            rest.is_empty()
                || rest.starts_with(['[', '/', ':'])
                || rest.starts_with(" (")
                || rest.starts_with(" #")
        };
        let starts_there = |lead: &str| {
            !lead.ends_with(' ')
                || lead.ends_with("> ")
                || lead.ends_with("› ")
                || lead.contains("::")
        };
        let is_whole = case
            .match_indices(name.as_str())
            .any(|(at, _)| starts_there(&case[..at]) && ends_there(&case[at + name.len()..]));
        (reported == name || (is_whole && mentions(case, name)))
            && file.is_none_or(|file| self.file.ends_with(file))
    }

    /// Whether a runner's name means the file as a whole.
    fn is_file_called(&self, reported: &str) -> bool {
        let reported = reported.trim_end_matches([':', ' ']);
        reported.ends_with(&self.file)
            || (source::is_program(reported) && self.file.ends_with(&format!("/{reported}")))
    }

    fn outcome_in(&self, Run { record, is_news }: &Run<'_>) -> Outcome {
        let results = &record.results;
        let lists = |names: &[String]| names.iter().any(|name| self.is_called(name));
        let file_failed = results.failed.iter().any(|name| self.is_file_called(name));
        let names_failures =
            results.is_whole || (!results.is_trusted && !results.failed.is_empty());
        match () {
            () if record.exit.is_none() => Outcome::NotRun,
            () if lists(&results.failed) => Outcome::Fails,
            () if lists(&results.passed) => Outcome::Passes,
            () if lists(&results.skipped) => Outcome::Skipped,
            () if file_failed && results.is_trusted && self.name.is_some() => Outcome::DoesNotBuild,
            () if did_not_build(record) && (file_failed || results.passed.is_empty()) => {
                Outcome::DoesNotBuild
            }
            () if file_failed || *is_news => Outcome::Fails,
            // A runner that names the tests that pass would have named this one.
            () if self.name.is_some() && !results.passed.is_empty() => Outcome::NotRun,
            () if record.passed() || (names_failures && !results.failed.is_empty()) => {
                Outcome::Passes
            }
            () => Outcome::NotRun,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cycle::testing::report;

    #[track_caller]
    fn check(file: &str, name: Option<&str>, output: &str, exit: i32, expected: Outcome) {
        let results = report::read("run", output, None);
        let record =
            CommandRun { exit: Some(exit), results, tail: output.into(), ..CommandRun::default() };
        let trial = Trial::new(vec![(file.into(), name.map(str::to_owned))]);
        assert_eq!(trial.tests[0].outcome_in(&Run { record: &record, is_news: false }), expected);
    }

    #[test]
    fn another_tests_failure_is_not_this_ones() {
        let node = "ok 1 - adds\nnot ok 2 - adds twice\nnot ok 3 - never adds\n# tests 3";
        check("a.test.js", Some("adds"), node, 1, Outcome::Passes);
        let pytest =
            "PASSED a.py::test_x\nFAILED b.py::test_x\nFAILED a.py::test_y[test_x]\n2 failed in 1s";
        check("a.py", Some("test_x"), pytest, 1, Outcome::Passes);
        check("b.py", Some("test_x"), pytest, 1, Outcome::Fails);
        check("a.py", Some("test_z"), pytest, 1, Outcome::NotRun);
        check("tests/a.sh", None, "FAIL tests/b.sh", 1, Outcome::Passes);
        check("tests/a.sh", None, "something broke", 1, Outcome::NotRun);
    }

    #[test]
    fn a_test_that_never_started_did_not_fail() {
        check("a.py", Some("test_x"), "ERROR a.py\n1 error in 1s", 1, Outcome::DoesNotBuild);
        check(
            "tests/a.rs",
            Some("x"),
            "error[E0425]: no\nerror: could not compile `a`",
            101,
            Outcome::DoesNotBuild,
        );
        check("t/a.js", Some("x"), "not ok 1 - /tmp/r/t/a.js\n# tests 1", 1, Outcome::DoesNotBuild);
    }
}
