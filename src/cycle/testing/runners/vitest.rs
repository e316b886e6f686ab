//! Vitest. Its reporter is `vitest.cjs`; where that cannot reach, its failures and totals are read.

use std::collections::HashSet;

use super::report::{LoadError, Report, Run, Totals, add_line, entry, last_part, number_before};
use super::steps::Step;
use super::{Runner, reporters};
use crate::cycle::testing::ledger::{Entry, Outcome};

pub const RUNNER: Runner = Runner {
    name: "vitest",
    is_started_by,
    may_be: |_| false,
    prepare: reporters::add_to_node,
    read,
};

fn is_started_by(step: &Step) -> bool {
    matches!(step.program(), "vitest" | "vitest.mjs") && !matches!(step.word(1), "list" | "bench")
}

fn read(run: &Run<'_>) -> Vec<Report> {
    let mut reports = Vec::new();
    let mut failures: Vec<Entry> = Vec::new();
    let mut has_stray_error = false;
    let mut is_in_failure = false;
    for line in run.output.lines().map(str::trim) {
        if let Some(name) = line.strip_prefix("FAIL  ") {
            // In a workspace the name starts with `|project|`.
            let path = last_part(
                name.split([' ']).find(|word| !word.starts_with('|')).unwrap_or(name),
                "|",
            );
            let test = entry(name, last_part(name, " > "), Outcome::Failed);
            failures.push(Entry { file: Some(path.into()), ..test });
            is_in_failure = true;
        } else if is_totals(line) {
            let mut report = report(std::mem::take(&mut failures), line);
            if std::mem::take(&mut has_stray_error) {
                report.gaps.push("vitest caught an error outside any test".into());
            }
            reports.push(report);
        } else if line.starts_with("No test files found") {
            reports.push(Report { found_no_tests: true, ..Report::new(RUNNER.name) });
        } else if line.starts_with(['⎯', '❯']) {
            has_stray_error |= line.contains("Unhandled Error");
            is_in_failure = false;
        } else if let Some(failure) = failures.last_mut().filter(|_| is_in_failure) {
            add_line(&mut failure.detail, line);
        }
    }
    reports
}

/// Such as "Tests  1 failed | 2 passed (3)".
fn is_totals(line: &str) -> bool {
    line.starts_with("Tests  ") && (line.ends_with(')') || line.ends_with("no tests"))
}

fn report(failures: Vec<Entry>, totals: &str) -> Report {
    let mut report = Report::new(RUNNER.name);
    let mut seen = HashSet::new();
    for failure in failures.into_iter().filter(|failure| seen.insert(failure.name.clone())) {
        match failure.name.split_once(" [ ").filter(|_| !failure.name.contains(" > ")) {
            Some((name, _)) => {
                let name = name.to_owned();
                report.load_errors.push(LoadError {
                    name,
                    file: failure.file,
                    text: failure.detail,
                });
            }
            None => report.tests.push(failure),
        }
    }
    let count = |word| number_before(totals, word);
    report.compare(Totals { passed: count("passed"), failed: count("failed") }, report.named());
    let ended =
        ["passed", "failed", "skipped", "todo", "expected"].map(count).iter().sum::<usize>();
    if last_part(totals, "(").trim_end_matches(')').parse().is_ok_and(|all: usize| ended < all) {
        report.stopped_early();
    }
    report
}
