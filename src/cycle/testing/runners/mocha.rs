//! Mocha. Its reporter is `mocha.cjs`. The output is read for a run that found no tests, and where
//! the reporter cannot reach.

use super::report::{Report, Run, Totals, add_line, entry, number_before};
use super::steps::Step;
use super::{Runner, reporters};
use crate::cycle::testing::ledger::Outcome;

pub const RUNNER: Runner = Runner {
    name: "mocha",
    is_started_by,
    may_be: |_| false,
    prepare: reporters::add_to_node,
    read,
};

fn is_started_by(step: &Step) -> bool {
    matches!(step.program(), "mocha" | "_mocha" | "mocha.js" | "ts-mocha")
}

fn read(run: &Run<'_>) -> Vec<Report> {
    let mut report = Report::new(RUNNER.name);
    let is_passing = |line: &str| line.starts_with("  ") && line.contains(" passing (");
    let mut from_totals = run.output.lines().skip_while(|line| !is_passing(line));
    if let Some(passing) = from_totals.next() {
        let failed = read_failures(from_totals, &mut report);
        report
            .compare(Totals { passed: number_before(passing, "passing"), failed }, report.named());
        // Its totals count only the tests that ran.
        if failed > 0 {
            report.gaps.push("mocha's output does not tell whether every test ran".into());
        }
    } else if let Some((_, error)) = run.output.split_once("Exception during run:") {
        report.add_load_error("a test file", error.to_owned());
        report.gaps.push("mocha stopped before it ran any test".into());
    } else if run.output.contains("Error: No test files found") {
        report.found_no_tests = true;
    } else {
        return Vec::new();
    }
    vec![report]
}

/// Adds the failures that are listed after the totals, and returns how many it counted.
fn read_failures<'a>(mut lines: impl Iterator<Item = &'a str>, report: &mut Report) -> usize {
    let mut counted = 0;
    while let Some(line) = lines.next() {
        let heading = format!("  {}) ", report.tests.len() + 1);
        if counted == 0 {
            counted = number_before(line, "failing");
        } else if let Some(first) = line.strip_prefix(&heading) {
            // Each group has a line, and the test's own ends in a colon.
            let mut titles = vec![first];
            while titles.last().is_some_and(|title| !title.ends_with(':')) {
                let Some(title) = lines.next() else { break };
                titles.push(title.trim());
            }
            let title = titles.last().unwrap_or(&first).trim_end_matches(':');
            let name = titles.join(" ");
            report.tests.push(entry(name.trim_end_matches(':'), title, Outcome::Failed));
        } else if let Some(test) = report.tests.last_mut() {
            add_line(&mut test.detail, line);
        }
    }
    counted
}
