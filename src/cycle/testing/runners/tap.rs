//! The Test Anything Protocol, as bats, tape, node-tap and many others print it.

use super::Runner;
use super::report::{LoadError, Report, Run, add_line, entry};
use super::steps::Step;
use crate::cycle::testing::ledger::{Entry, Outcome};

pub const RUNNER: Runner = Runner { name: "tap", is_started_by, may_be, prepare: |_| {}, read };

fn is_started_by(step: &Step) -> bool {
    matches!(step.program(), "tape" | "bats")
}

/// Any program may print TAP, so the step has to look as if it runs tests.
fn may_be(step: &Step) -> bool {
    ["test", "tap", "spec", ".t"].iter().any(|sign| step.text.contains(sign))
}

/// The outcome and description in a line such as `not ok 2 - adds # TODO`.
pub fn point(line: &str) -> Option<(Outcome, &str)> {
    let (outcome, rest) = match line.strip_prefix("not ok") {
        Some(rest) => (Outcome::Failed, rest),
        None => (Outcome::Passed, line.strip_prefix("ok")?),
    };
    // Go prints "ok" and two spaces before a package.
    if !rest.is_empty() && (!rest.starts_with(' ') || rest.starts_with("  ")) {
        return None;
    }
    let name = rest.split(" # ").next().unwrap_or(rest);
    // bats does not escape a `#` in a test's name, so the directive may follow any of them.
    let is_skipped = rest.split(" #").skip(1).any(is_directive);
    Some((if is_skipped { Outcome::Skipped } else { outcome }, description(name)))
}

fn is_directive(note: &str) -> bool {
    let start = note.trim_start().get(..4).unwrap_or_default();
    start.eq_ignore_ascii_case("skip") || start.eq_ignore_ascii_case("todo")
}

/// `adds` for `2 - adds`.
pub fn description(text: &str) -> &str {
    let unnumbered = text.trim_start().trim_start_matches(|c: char| c.is_ascii_digit());
    unnumbered.trim_start().trim_start_matches("- ")
}

fn read(run: &Run<'_>) -> Vec<Report> {
    // Tape reports assertions, under a comment that names their test.
    let has_totals = run.output.contains("\n# pass  ") && !run.output.contains("# Subtest: ");
    let is_tape = has_totals || run.plan.steps.iter().any(|step| step.program() == "tape");
    let mut reports = Vec::new();
    let mut stream = Stream::default();
    for line in run.output.lines() {
        let planned = plan(line);
        let is_another =
            line.starts_with("TAP version") || (planned.is_some() && stream.planned.is_some());
        if is_another {
            reports.extend(std::mem::take(&mut stream).finish(is_tape));
        }
        stream.has_header |= line.starts_with("TAP version");
        stream.planned = stream.planned.or(planned);
        stream.line(line, is_tape);
    }
    reports.extend(stream.finish(is_tape));
    reports
}

fn plan(line: &str) -> Option<usize> {
    line.strip_prefix("1..")?.split(' ').next()?.parse().ok()
}

#[derive(Default)]
struct Stream<'a> {
    has_header: bool,
    has_bailed_out: bool,
    planned: Option<usize>,
    /// The points at the top level, which the plan counts.
    points: usize,
    tests: Vec<Entry>,
    load_errors: Vec<LoadError>,
    /// The last comment, and whether a test has been named after it.
    comment: &'a str,
    is_comment_used: bool,
    /// The indent of the block of YAML that is open.
    block: Option<usize>,
}

impl<'a> Stream<'a> {
    fn line(&mut self, line: &'a str, is_tape: bool) {
        let text = line.trim_start();
        let indent = line.len() - text.len();
        self.block = self.block.filter(|&start| text.is_empty() || indent >= start);
        if text == "---" && self.block.is_none() {
            self.block = Some(indent);
        } else if text == "..." && self.block == Some(indent) {
            self.block = None;
        } else if self.block.is_some() {
            self.explain(text);
        } else if let Some((outcome, name)) = point(text) {
            if let Some((file, _)) = name.split_once(" exited with a non-zero exit code")
                && outcome == Outcome::Failed
            {
                return self.add_crash(file);
            }
            self.points += usize::from(indent == 0);
            self.add(outcome, name, is_tape);
        } else if let Some(comment) = line.strip_prefix("# ") {
            (self.comment, self.is_comment_used) = (comment, false);
            if !is_tape {
                self.explain(comment);
            }
        }
        self.has_bailed_out |= line.starts_with("Bail out!");
    }

    fn add(&mut self, outcome: Outcome, description: &str, is_tape: bool) {
        if !is_tape {
            let name = if description.is_empty() { "(unnamed)" } else { description };
            // AVA puts the file before the title, but only once there are several.
            let title = name.rsplit(" › ").next().unwrap_or(name);
            return self.tests.push(entry(name, title, outcome));
        }
        if !std::mem::replace(&mut self.is_comment_used, true) {
            self.tests.push(entry(self.comment, self.comment, Outcome::Skipped));
        }
        if let Some(test) = self.tests.last_mut()
            && test.outcome != Outcome::Failed
            && outcome != Outcome::Skipped
        {
            test.outcome = outcome;
            test.detail = format!("{description}\n");
        }
    }

    /// AVA gives a file that does not load two points, which its plan does not count: the error, and the exit.
    fn add_crash(&mut self, file: &str) {
        let is_uncaught = |test: &Entry| {
            test.detail.starts_with("name: ") && !test.detail.starts_with("name: AssertionError")
        };
        let error = self.tests.iter().rposition(is_uncaught).map(|at| self.tests.remove(at));
        self.points = self.points.saturating_sub(usize::from(error.is_some()));
        let text = error.map(|error| format!("{}\n{}", error.name, error.detail));
        self.load_errors.push(LoadError::of_file(file, text.unwrap_or_default()));
    }

    fn explain(&mut self, text: &str) {
        let is_noise =
            ["at:", "stack:", "duration_ms:"].iter().any(|start| text.starts_with(start));
        if let Some(test) = self.tests.last_mut()
            && test.outcome == Outcome::Failed
            && !is_noise
        {
            add_line(&mut test.detail, text);
        }
    }

    /// `None` for lines that only happen to start with "ok".
    fn finish(self, is_tape: bool) -> Option<Report> {
        if !self.has_header && self.planned.is_none() && !(is_tape && self.points > 0) {
            return None;
        }
        let mut report =
            Report { tests: self.tests, load_errors: self.load_errors, ..Report::new(RUNNER.name) };
        match self.planned {
            _ if self.has_bailed_out => report.gaps.push("the TAP producer bailed out".into()),
            None => report.gaps.push("the TAP report is cut off before its plan".into()),
            Some(planned) if planned != self.points => {
                let points = self.points;
                report.gaps.push(format!("the TAP report plans {planned} tests, but has {points}"));
            }
            Some(_) => {}
        }
        Some(report)
    }
}
