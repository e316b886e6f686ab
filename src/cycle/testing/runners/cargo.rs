//! `cargo test`. Stable Rust has no report for machines, so its lines are read, target by target.

use std::collections::HashMap;

use super::Runner;
use super::report::{Report, Run, Totals, add_line, entry, last_part, number_before};
use super::setup::Setup;
use super::steps::Step;
use crate::cycle::testing::ledger::{Entry, Outcome};

pub const RUNNER: Runner =
    Runner { name: "cargo", is_started_by, may_be: |_| false, prepare, read };

fn is_started_by(step: &Step) -> bool {
    step.program() == "cargo"
        && matches!(step.word(step.subcommand()), "test" | "t")
        && !step.has(&["--no-run", "--list"])
}

fn prepare(setup: &mut Setup<'_>) {
    for step in setup.plan.steps_of(RUNNER.name) {
        if !step.has(&["--no-fail-fast", "--fail-fast"]) {
            setup.add_flag(step, step.subcommand(), "--no-fail-fast");
        }
        // A quiet run names neither its targets nor its passes.
        setup.drop_flags(step, &["-q", "--quiet"]);
    }
}

fn read(run: &Run<'_>) -> Vec<Report> {
    let mut reader = Reader::default();
    let mut is_in_nextest = false;
    for line in run.output.lines() {
        // nextest shows what each failed test printed, in the form that is read here.
        if super::nextest::is_start(line) {
            is_in_nextest = true;
        } else if is_in_nextest {
            is_in_nextest = !super::nextest::is_summary(line);
        } else {
            reader.line(line);
        }
    }
    reader.end_run();
    let mut reports = reader.reports;
    if run.plan.names(RUNNER.name) || !run.plan.names(super::nextest::RUNNER.name) {
        reports.extend(failed_build(run.output, RUNNER.name));
    }
    reports
}

/// The targets that did not compile. Cargo then runs no test at all.
pub fn failed_build(output: &str, runner: &'static str) -> Option<Report> {
    let mut report = Report::new(runner);
    let mut errors = String::new();
    let mut is_in_error = false;
    for line in output.lines() {
        if line.starts_with("test result: ") {
            // What came before was the output of tests, which may run a compiler of their own.
            report.load_errors.clear();
            errors.clear();
        } else if let Some(rest) = line.strip_prefix("error: could not compile ") {
            let name = rest.split(" due to").next().unwrap_or(rest).replace('`', "");
            // Cargo prints an error once, though it may stop several targets.
            let earlier = report.load_errors.last().filter(|_| errors.is_empty());
            let text = earlier.map_or(std::mem::take(&mut errors), |earlier| earlier.text.clone());
            report.add_load_error(&name, text);
            is_in_error = false;
        } else if line.starts_with("error: failed to parse manifest") {
            report.add_load_error("Cargo.toml", line.to_owned());
        } else {
            is_in_error = line.starts_with("error") || (is_in_error && !line.is_empty());
            if is_in_error {
                add_line(&mut errors, line);
            }
        }
    }
    report.gaps.push("the build failed, so its tests did not run".into());
    (!report.is_empty()).then_some(report)
}

#[derive(Default)]
struct Reader {
    reports: Vec<Report>,
    run: Option<Report>,
    suite: String,
    target: Option<Target>,
    /// Whether the last target named a failure, which explains cargo's complaint about it.
    has_named_failure: bool,
    /// Cargo complained of a target, and has not since shown that it went on to the end.
    may_have_stopped: bool,
}

/// One test program, from "running 3 tests" to its totals.
#[derive(Default)]
struct Target {
    announced: usize,
    tests: Vec<Entry>,
    /// The test whose outcome is still to come, after what it prints.
    pending: Option<String>,
    is_listing_failures: bool,
    /// What each failed test printed, and whose turn it is.
    printed: HashMap<String, String>,
    printing: Option<String>,
    /// How many runs of other test programs, started by a test, are open.
    nested: usize,
}

impl Reader {
    fn report(&mut self) -> &mut Report {
        self.run.get_or_insert_with(|| Report::new(RUNNER.name))
    }

    fn line(&mut self, line: &str) {
        let is_quoted = self.target.as_ref().is_some_and(|target| target.is_listing_failures);
        let trimmed = line.trim_start();
        if let Some(totals) = line.strip_prefix("test result: ") {
            self.totals(totals);
        } else if is_quoted {
            self.target.get_or_insert_default().failure_line(line);
        } else if trimmed.starts_with("Finished ") && line.contains(" target(s) in ") {
            if self.target.is_none() {
                self.end_run();
            }
        } else if let Some(suite) = suite_of(trimmed) {
            self.abandon_target(false);
            self.suite = suite;
            self.has_named_failure = false;
        } else if line.starts_with("error: ") && line.contains("failed, to rerun pass") {
            self.abandon_target(true);
            self.may_have_stopped = true;
            if !self.has_named_failure {
                let gap = format!("the test program {} failed, and named no test", self.suite);
                self.report().gaps.push(gap);
            }
        } else if line.starts_with("error: ") && line.ends_with(" failed:") {
            self.may_have_stopped = false;
        } else if let Some(count) = announced(line) {
            match &mut self.target {
                Some(target) => target.nested += 1,
                None => self.target = Some(Target { announced: count, ..Target::default() }),
            }
        } else if let Some(target) = self.target.as_mut().filter(|target| target.nested == 0) {
            target.line(line);
        } else if self.target.is_none() && test_line(line).is_some_and(|(_, word)| word.is_some()) {
            // The line that announced it was cut away.
            self.target.insert(Target { announced: usize::MAX, ..Target::default() }).line(line);
        }
    }

    fn totals(&mut self, line: &str) {
        let count = |word| number_before(line, word);
        let counted = Totals { passed: count("passed"), failed: count("failed") };
        let sum = counted.passed + counted.failed + count("ignored") + count("measured");
        let Some(mut target) = self.target.take() else {
            return self.report().cut_off();
        };
        let is_headless = target.announced == usize::MAX;
        let is_quoted = target.is_listing_failures && sum != target.announced && !is_headless;
        if target.nested > 0 || is_quoted {
            target.nested = target.nested.saturating_sub(1);
            self.target = Some(target);
            return;
        }
        let ended_early = !is_headless && sum != target.announced;
        let named = self.keep(target);
        self.report().compare(counted, named);
        if is_headless && (counted.passed > named.passed || !line.contains(" passed")) {
            self.report().cut_off();
        } else if ended_early {
            self.report().stopped_early();
        }
    }

    /// Ends a target that never gave its totals.
    fn abandon_target(&mut self, has_failed: bool) {
        let Some(mut target) = self.target.take() else { return };
        if let Some(name) = target.pending.take() {
            target.add(&name, Outcome::Failed);
            target.printed.insert(name, "it did not finish".into());
        }
        self.keep(target);
        self.has_named_failure |= has_failed;
        let gap = format!("the test program {} stopped before its totals", self.suite);
        self.report().gaps.push(gap.replace("  ", " "));
    }

    fn keep(&mut self, mut target: Target) -> Totals {
        let mut named = Totals::default();
        for mut test in target.tests {
            named.passed += usize::from(test.outcome == Outcome::Passed);
            named.failed += usize::from(test.outcome == Outcome::Failed);
            test.detail = panic_message(&target.printed.remove(&test.name).unwrap_or_default());
            // A doc test is named after its line, which any edit above it moves.
            if let Some((name, _)) = test.name.clone().split_once(" (line ") {
                test.file = name.split(" -").next().map(str::to_owned);
                test.written_as = last_part(last_part(name, " - "), "::").to_owned();
                test.name = name.to_owned();
            }
            test.suite.clone_from(&self.suite);
            self.report().tests.push(test);
        }
        self.has_named_failure = named.failed > 0;
        named
    }

    fn end_run(&mut self) {
        self.abandon_target(false);
        if std::mem::take(&mut self.may_have_stopped) {
            let gap = "cargo stopped at the first target that failed (it lacks `--no-fail-fast`)";
            self.report().gaps.push(gap.into());
        }
        self.reports.extend(self.run.take());
    }
}

impl Target {
    fn line(&mut self, line: &str) {
        if matches!(line, "failures:" | "successes:") {
            self.is_listing_failures = true;
        } else if let Some((name, outcome)) = test_line(line) {
            self.pending = None;
            match outcome {
                Some(outcome) => self.add(name, outcome),
                None => self.pending = Some(name.to_owned()),
            }
        } else if let Some(name) = line.strip_suffix(" --- FAILED") {
            self.add(name, Outcome::Failed);
        } else if line.starts_with("thread '") && line.ends_with("has overflowed its stack") {
            self.pending = line.split('\'').nth(1).map(str::to_owned);
        } else if let Some(outcome) = outcome_of(line)
            && let Some(name) = self.pending.take()
        {
            self.add(&name, outcome);
        }
    }

    fn failure_line(&mut self, line: &str) {
        let heading = line.strip_prefix("---- ").and_then(|rest| rest.strip_suffix(" stdout ----"));
        if heading.is_some() || line == "failures:" {
            self.printing = heading.map(str::to_owned);
        } else if let Some(name) = &self.printing {
            let printed = self.printed.entry(name.clone()).or_default();
            if is_panic(line) {
                printed.clear();
            }
            add_line(printed, line);
        }
    }

    fn add(&mut self, name: &str, outcome: Outcome) {
        self.tests.push(entry(name, last_part(name, "::"), outcome));
    }
}

/// `tests/a.rs (a)` for "Running tests/a.rs (target/debug/deps/a-1f3c)".
fn suite_of(line: &str) -> Option<String> {
    if let Some(package) = line.strip_prefix("Doc-tests ") {
        return Some(format!("doc-tests ({package})"));
    }
    let rest = line.strip_prefix("Running ")?.trim_start_matches("unittests ");
    let (source, program) = match rest.strip_prefix('`') {
        // With `--verbose` it shows the command alone.
        Some(command) => ("", command.split([' ', '`']).next()?),
        None => rest.strip_suffix(')')?.split_once(" (")?,
    };
    let (name, hash) = program.rsplit(['/', '\\']).next()?.rsplit_once('-')?;
    let is_hash = hash.trim_end_matches(".exe").chars().all(|c| c.is_ascii_hexdigit());
    is_hash.then(|| format!("{source} ({name})").trim_start().to_owned())
}

fn announced(line: &str) -> Option<usize> {
    let (count, word) = line.strip_prefix("running ")?.split_once(' ')?;
    count.parse::<u32>().ok().filter(|_| matches!(word, "test" | "tests")).map(|n| n as usize)
}

fn test_line(line: &str) -> Option<(&str, Option<Outcome>)> {
    // A test may have left its own output, with no line end, in front.
    let (before, after) = line.split_once(" ... ")?;
    let name = before.strip_prefix("test ").or_else(|| Some(before.rsplit_once("test ")?.1))?;
    let suffixes = [" - should panic", " - compile fail", " - compile"];
    let name = suffixes.iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(name);
    let is_name = !name.contains(' ') || name.contains(" (line ");
    (is_name || line.starts_with("test ")).then(|| (name.trim_end(), outcome_of(after)))
}

fn outcome_of(text: &str) -> Option<Outcome> {
    match text.split([',', ' ']).next()? {
        "ok" => Some(Outcome::Passed),
        "FAILED" => Some(Outcome::Failed),
        "ignored" => Some(Outcome::Skipped),
        _ => None,
    }
}

fn is_panic(line: &str) -> bool {
    line.trim_start().starts_with("thread '") && line.contains(" panicked at ")
}

/// What follows the last "thread 'a' (123) panicked at", or else all that a test printed.
pub fn panic_message(printed: &str) -> String {
    let lines: Vec<&str> = printed.lines().collect();
    match lines.iter().rposition(|line| is_panic(line)) {
        Some(at) => lines[at + 1..].join("\n"),
        None => printed.to_owned(),
    }
}
