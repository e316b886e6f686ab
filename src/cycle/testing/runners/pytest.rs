//! pytest. Its reporter is `sprag_pytest.py`; where that cannot reach, its short summary is read.

use std::collections::HashMap;

use super::report::{LoadError, Report, Run, Totals, add_line, entry, last_part, number_before};
use super::setup::Setup;
use super::steps::Step;
use super::{Runner, reporters};
use crate::cycle::testing::ledger::{Entry, Outcome};

pub const RUNNER: Runner =
    Runner { name: "pytest", is_started_by, may_be: |_| false, prepare, read };

fn is_started_by(step: &Step) -> bool {
    matches!(step.program(), "pytest" | "py.test" | "pytest-3")
        && !step.has(&["--collect-only", "--co"])
}

fn prepare(setup: &mut Setup<'_>) {
    reporters::add_to_python(setup);
    setup.extend("PYTEST_ADDOPTS", "-rfEpx --continue-on-collection-errors", " ");
}

fn read(run: &Run<'_>) -> Vec<Report> {
    let mut reports = Vec::new();
    let mut reader = Reader::default();
    let mut lines = run.output.lines();
    while let Some(line) = lines.next() {
        if let Some(path) = line.strip_prefix("ImportError while loading conftest '") {
            reports.push(broken_conftest(path.trim_end_matches("'."), &mut lines));
        } else if is_totals(line) {
            reports.push(std::mem::take(&mut reader).finish(Some(line)));
        } else {
            reader.line(line);
        }
    }
    if reader.has_begun {
        reports.push(reader.finish(None));
    }
    reports
}

fn broken_conftest<'a>(path: &str, lines: &mut impl Iterator<Item = &'a str>) -> Report {
    let mut report = Report::new(RUNNER.name);
    let mut text = String::new();
    for line in lines {
        add_line(&mut text, line);
        if line.starts_with("E   ") && line.contains("Error") {
            break;
        }
    }
    report.load_errors.push(LoadError { name: path.into(), file: Some(path.into()), text });
    report.gaps.push("pytest stopped before it ran any test".into());
    report
}

/// Such as `== 2 failed, 1 passed in 0.1s ==`.
fn is_totals(line: &str) -> bool {
    const WORDS: &[&str] =
        &["passed", "failed", "error", "errors", "skipped", "deselected", "xfailed", "xpassed"];
    let Some((counts, time)) = line.trim_matches(['=', ' ']).split_once(" in ") else {
        return false;
    };
    let first = counts.split(',').next().and_then(|count| count.split_once(' '));
    let is_count = first.is_some_and(|(number, word)| {
        number.parse::<u32>().is_ok() && (WORDS.contains(&word) || word.starts_with("warning"))
    });
    time.starts_with(|c: char| c.is_ascii_digit()) && (is_count || counts == "no tests ran")
}

#[derive(Default)]
struct Reader<'a> {
    has_begun: bool,
    has_stopped: bool,
    tests: Vec<Entry>,
    places: HashMap<&'a str, usize>,
    /// The lines of the summary. A test may have one for its call and one for its teardown.
    named: Totals,
    unloaded: Vec<&'a str>,
    /// The text under each `ERROR collecting FILE`.
    errors: HashMap<&'a str, String>,
    collecting: Option<&'a str>,
}

impl<'a> Reader<'a> {
    fn line(&mut self, line: &'a str) {
        self.has_begun |= line.contains("= test session starts =");
        self.has_stopped |=
            line.starts_with("INTERNALERROR") || (line.starts_with("!!") && line.ends_with("!!"));
        if line.starts_with(['_', '=']) {
            self.collecting = line.trim_matches(['_', ' ']).strip_prefix("ERROR collecting ");
        } else if let Some((outcome, name, detail)) = summary_line(line) {
            self.add(outcome, name, detail);
        } else if let Some(file) = self.collecting {
            add_line(self.errors.entry(file).or_default(), line);
        }
    }

    fn add(&mut self, outcome: Outcome, name: &'a str, detail: &str) {
        self.named.passed += usize::from(outcome == Outcome::Passed);
        self.named.failed += usize::from(outcome == Outcome::Failed);
        let Some((file, _)) = name.split_once("::") else {
            self.errors.entry(name).or_insert_with(|| detail.to_owned());
            return self.unloaded.push(name);
        };
        let function = last_part(name.split('[').next().unwrap_or(name), "::");
        let test = Entry {
            file: Some(file.into()),
            detail: detail.into(),
            ..entry(name, function, outcome)
        };
        let place = *self.places.entry(name).or_insert(self.tests.len());
        match self.tests.get_mut(place) {
            Some(earlier) if earlier.outcome == Outcome::Failed => {}
            Some(earlier) => *earlier = test,
            None => self.tests.push(test),
        }
    }

    fn finish(mut self, totals: Option<&str>) -> Report {
        let mut report = Report { tests: self.tests, ..Report::new(RUNNER.name) };
        for file in self.unloaded {
            let text = self.errors.remove(file).unwrap_or_default();
            report.load_errors.push(LoadError { name: file.into(), file: Some(file.into()), text });
        }
        let Some(totals) = totals else {
            report.cut_off();
            return report;
        };
        let count = |word| number_before(totals, word);
        let failed = count("failed") + count("error") + count("errors");
        report.compare(Totals { passed: count("passed"), failed }, self.named);
        if self.has_stopped {
            report.stopped_early();
        }
        let others = count("passed") + count("skipped") + count("xfailed") + count("xpassed");
        report.found_no_tests = failed + others == 0;
        report
    }
}

/// The outcome, name and message in a line such as `FAILED t.py::test_a[x - y] - assert 1`.
fn summary_line(line: &str) -> Option<(Outcome, &str, &str)> {
    let (word, mut rest) = line.split_once(' ')?;
    let outcome = match word {
        "PASSED" => Outcome::Passed,
        "FAILED" | "ERROR" => Outcome::Failed,
        "XFAIL" => Outcome::Skipped,
        _ if word.starts_with("SUBFAIL") => {
            // The subtest's description comes first, and may hold spaces.
            let start = line[..line.find("::")?].rfind(' ')?;
            rest = &line[start + 1..];
            Outcome::Failed
        }
        _ => return None,
    };
    let first_word = rest.split(' ').next()?;
    if !first_word.contains("::") && !first_word.ends_with(".py") {
        return None;
    }
    let end = if first_word.contains('[') {
        rest.find("] - ").map(|bracket| bracket + 1)
    } else {
        rest.find(" - ")
    };
    let (name, message) = rest.split_at(end.unwrap_or(rest.len()));
    Some((outcome, name, message.trim_start_matches(" - ")))
}
