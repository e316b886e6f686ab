//! Reads the names of tests from a run: from its JUnit report, or else from the output of cargo,
//! nextest, pytest, unittest, node, tape, jest, vitest or go.

use std::path::Path;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Results {
    pub failed: Vec<String>,
    /// Empty where the runner names only failures.
    pub passed: Vec<String>,
    pub skipped: Vec<String>,
    /// A known runner gave the names, so they are tests and not chance lines of output.
    pub is_trusted: bool,
    /// Nothing stopped the run early, so a test that is not named as failed did not fail.
    pub is_whole: bool,
    pub from_report: bool,
    /// Why a configured report was not used.
    pub report_fault: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Outcome {
    Passed,
    Failed,
    Skipped,
}

impl Results {
    pub(super) fn list(&mut self, outcome: Outcome) -> &mut Vec<String> {
        match outcome {
            Outcome::Passed => &mut self.passed,
            Outcome::Failed => &mut self.failed,
            Outcome::Skipped => &mut self.skipped,
        }
    }
}

/// `report` is the JUnit file's configured name and its path.
pub fn read(command: &str, output: &str, report: Option<(&str, &Path)>) -> Results {
    let printed = from_output(output);
    let is_whole = !stopped_early(output) && !has_later_steps(command);
    match report
        .map(|(name, path)| super::junit::read(path).map_err(|fault| format!("{name} {fault}")))
    {
        Some(Ok(results)) => Results { is_whole, ..results },
        Some(Err(fault)) => Results { report_fault: Some(fault), ..Results::default() },
        None => Results { is_whole: is_whole && printed.is_trusted, ..printed },
    }
}

/// Tape reports assertions, under a comment that names their test.
fn from_tape(output: &str) -> Results {
    let mut results = Results { is_trusted: true, ..Results::default() };
    for block in output.split("\n# ").skip(1) {
        let mut lines = block.lines();
        let name = crate::store::secrets::mask(lines.next().unwrap_or_default());
        let outcomes: Vec<Outcome> = lines.filter_map(tap).map(|(outcome, _)| outcome).collect();
        let worst = [Outcome::Failed, Outcome::Passed, Outcome::Skipped]
            .into_iter()
            .find(|outcome| outcomes.contains(outcome));
        if let Some(outcome) = worst {
            results.list(outcome).push(crate::store::text::clip(&name, 300));
        }
    }
    results
}

/// Finds one test's outcome and name in a line of output.
type LineReader = fn(&str) -> Option<(Outcome, &str)>;

fn from_output(output: &str) -> Results {
    if output.contains("\n# pass  ") && !output.contains("# Subtest: ") {
        return from_tape(output);
    }
    let mut results = Results { is_trusted: output.lines().any(is_summary), ..Results::default() };
    let readers: &[LineReader] =
        if results.is_trusted { &[cargo, pytest, go, tap, javascript] } else { &[tap, any_runner] };
    for line in output.lines().map(str::trim) {
        let Some((outcome, name)) = readers.iter().find_map(|read| read(line)) else { continue };
        let name = crate::store::text::clip(&crate::store::secrets::mask(name), 300);
        // These runners name each test once, so a repeated name is another test.
        let is_listed_once =
            ["test ", "not ok", "--- FAIL"].iter().any(|start| line.starts_with(start));
        let list = results.list(outcome);
        match outcome == Outcome::Failed && list.contains(&name) {
            false => list.push(name),
            true if is_listed_once => {
                let twins =
                    list.iter().filter(|known| known.starts_with(&format!("{name} #"))).count();
                list.push(format!("{name} #{}", twins + 2));
            }
            true => {}
        }
    }
    results
}

/// The closing line of a known runner.
fn is_summary(line: &str) -> bool {
    let line = line.trim().trim_matches(['=', ' ']);
    let counts_outcomes = [" passed", " failed", " error"].iter().any(|word| line.contains(word));
    [
        "test result: ",
        "Summary [",
        "# tests ",
        "ℹ tests ",
        "Tests: ",
        "Test Files ",
        "FAIL\t",
        "ok  \t",
    ]
    .iter()
    .any(|start| line.starts_with(start))
        || (line.starts_with("Ran ") && line.contains(" in "))
        || (line.starts_with(|c: char| c.is_ascii_digit())
            && counts_outcomes
            && line.contains(" in "))
}

fn stopped_early(output: &str) -> bool {
    const SIGNS: [&str; 11] = [
        "error: could not compile",
        "(signal: ",
        "Cancelling due to",
        "! Interrupted: ",
        "! stopping after ",
        "INTERNALERROR",
        "[build failed]",
        "[setup failed]",
        "\npanic: ",
        "Test suite failed to run",
        "Unhandled Error",
    ];
    // Without `--no-fail-fast` cargo ends at the first failing target, and says this as its last word.
    let cargo_gave_up = output.contains(", to rerun pass `") && !output.contains(" failed:\n    `");
    cargo_gave_up || SIGNS.iter().any(|sign| output.contains(sign))
}

/// In `pytest && mypy` a failure hides the second step; in `cd api && pytest` it hides nothing.
fn has_later_steps(command: &str) -> bool {
    let prepares = |step: &str| {
        matches!(step.split_whitespace().next(), Some("cd" | "export" | "source" | "."))
    };
    command.rsplit("&&").skip(1).any(|step| !prepares(step))
}

fn cargo(line: &str) -> Option<(Outcome, &str)> {
    if let Some((word, rest)) =
        line.split_once(" [").filter(|(word, _)| matches!(*word, "PASS" | "FAIL" | "SKIP"))
    {
        return Some((outcome_of(word)?, rest.rsplit(' ').next()?));
    }
    if let Some(name) = line.strip_suffix(" --- FAILED") {
        return Some((Outcome::Failed, name));
    }
    let (name, word) = line.strip_prefix("test ")?.rsplit_once(" ... ")?;
    // A doc test is named after its line, which any edit above it moves.
    let name = name.split(" (line ").next()?.trim_end_matches(" - should panic");
    Some((outcome_of(word.split(',').next()?)?, name))
}

fn pytest(line: &str) -> Option<(Outcome, &str)> {
    let (word, rest) = line.split_once(' ')?;
    if matches!(word, "FAIL:" | "ERROR:") && rest.contains(" (") && rest.ends_with(')') {
        return Some((Outcome::Failed, rest));
    }
    let is_test =
        rest.split([' ', ':']).next()?.ends_with(".py") || rest.split(' ').next()?.contains("::");
    let after_parameters =
        rest.find('[').filter(|open| !rest[..*open].contains(' ')).and_then(|_| rest.find("] - "));
    let end = after_parameters.map(|close| close + 1).or_else(|| {
        rest.find(" - ")
            .filter(|_| !rest.ends_with(']') || !rest[..rest.find(' ').unwrap_or(0)].contains('['))
    });
    (is_test && matches!(word, "PASSED" | "FAILED" | "ERROR" | "XFAIL"))
        .then_some((outcome_of(word)?, &rest[..end.unwrap_or(rest.len())]))
}

fn go(line: &str) -> Option<(Outcome, &str)> {
    let (word, rest) = line.strip_prefix("--- ")?.split_once(": ")?;
    Some((outcome_of(word)?, rest.split(" (").next()?))
}

fn tap(line: &str) -> Option<(Outcome, &str)> {
    let (outcome, rest) = match line.strip_prefix("not ok ") {
        Some(rest) => (Outcome::Failed, rest),
        None => (
            Outcome::Passed,
            line.strip_prefix("ok ")
                .filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))?,
        ),
    };
    let name =
        rest.trim_start_matches(|c: char| c.is_ascii_digit()).trim_start().trim_start_matches("- ");
    match name.split_once(" # ") {
        Some((name, note)) if note.starts_with("SKIP") || note.starts_with("TODO") => {
            Some((Outcome::Skipped, name))
        }
        Some((name, _)) => Some((outcome, name)),
        None => Some((outcome, name)),
    }
}

/// Node's spec reporter, jest and vitest.
fn javascript(line: &str) -> Option<(Outcome, &str)> {
    let (mark, rest) = line.split_once(' ')?;
    let rest = rest.trim_start();
    let untimed =
        rest.rsplit_once(" (").filter(|(_, time)| time.contains("ms)")).map(|(name, _)| name);
    match mark {
        "✔" => Some((Outcome::Passed, untimed?)),
        "✖" => Some((Outcome::Failed, untimed?)),
        "﹣" => Some((Outcome::Skipped, untimed?)),
        "●" if rest != "Console" && rest != "Test suite failed to run" => {
            Some((Outcome::Failed, rest))
        }
        "FAIL" if rest.contains(" > ") => Some((Outcome::Failed, rest)),
        "FAIL" if rest.ends_with(" ]") => Some((Outcome::Failed, rest.split(" [").next()?)),
        _ => None,
    }
}

/// A home-made runner's `FAIL name`.
fn any_runner(line: &str) -> Option<(Outcome, &str)> {
    let (word, name) = line.split_once([' ', '\t'])?;
    ["fail", "failed", "✘", "✖", "✗"]
        .contains(&word.trim_end_matches(':').to_lowercase().as_str())
        .then_some((Outcome::Failed, name))
}

fn outcome_of(word: &str) -> Option<Outcome> {
    match word {
        "ok" | "PASS" | "PASSED" => Some(Outcome::Passed),
        "FAIL" | "FAILED" | "ERROR" => Some(Outcome::Failed),
        "ignored" | "SKIP" | "XFAIL" => Some(Outcome::Skipped),
        _ => None,
    }
}

/// Whether a runner's name for a test, such as `tests/a.py::test_b[1]`, holds `word` as a whole.
pub fn mentions(name: &str, word: &str) -> bool {
    let is_word_char = |c: char| c.is_alphanumeric() || c == '_';
    let stands_alone = |(at, _): (usize, &str)| {
        !name[..at].ends_with(is_word_char) && !name[at + word.len()..].starts_with(is_word_char)
    };
    !word.is_empty() && name.match_indices(word).any(stands_alone)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(output: &str, failed: &[&str], is_whole: bool) {
        let results = read("run", output, None);
        assert_eq!(results.failed, failed);
        assert_eq!(results.is_whole, is_whole);
    }

    #[test]
    fn each_runner_names_its_failures() {
        check(
            "test a::b ... FAILED\ntest c ... ok\ntest d ... ignored, slow\ntest result: FAILED.",
            &["a::b"],
            true,
        );
        check(
            "FAILED t.py::test_a[x - y] - assert 1\nFAILED t.py::test_b - a [1]\n=== 2 failed in 0.1s ===",
            &["t.py::test_a[x - y]", "t.py::test_b"],
            true,
        );
        check("FAIL: test_a (t.T.test_a)\nRan 2 tests in 0.0s", &["test_a (t.T.test_a)"], true);
        check(
            "not ok 1 - adds\n    not ok 1 - adds\nok 2 - b # SKIP\n# tests 3",
            &["adds", "adds #2"],
            true,
        );
        check("✖ adds (1.2ms)\nℹ tests 1\n✖ failing tests:\n✖ adds (1.2ms)", &["adds"], true);
        check(
            "FAIL ./a.test.js\n  ● sum › adds\n  ● Console\nTests:       1 failed",
            &["sum › adds"],
            true,
        );
        check(
            " FAIL  a.test.ts > sum > adds\n Test Files  1 failed (1)",
            &["a.test.ts > sum > adds"],
            true,
        );
        check(
            "TAP version 13\n# adds\nok 1 equal\nnot ok 2 equal\n# halves\nok 3 equal\n# tests 3\n# pass  2",
            &["adds"],
            true,
        );
        check("--- FAIL: TestSum (0.00s)\nFAIL\nFAIL\texample/sum\t0.1s", &["TestSum"], true);
    }

    #[test]
    fn a_run_that_may_hide_failures_is_not_whole() {
        check("FAIL tests/a.sh", &["tests/a.sh"], false);
        check(
            "ERROR t.py\n!!! Interrupted: 1 error during collection !!!\n1 error in 0.1s",
            &["t.py"],
            false,
        );
        check(
            "test a ... FAILED\ntest result: FAILED.\nerror: test failed, to rerun pass `--lib`",
            &["a"],
            false,
        );
        assert!(!read("pytest && mypy", "FAILED t.py::a\n1 failed in 1s", None).is_whole);
        assert!(read("cd api && pytest", "FAILED t.py::a\n1 failed in 1s", None).is_whole);
    }
}
