//! `go test`. Its `-json` events are read where the flag can be added, and else its `-v` lines.

use std::collections::HashMap;
use std::path::PathBuf;

use indexmap::IndexMap;
use serde::Deserialize;

use super::Runner;
use super::report::{Report, Run, add_line, entry};
use super::setup::Setup;
use super::steps::Step;
use crate::cycle::testing::ledger::{Entry, Outcome};

pub const RUNNER: Runner = Runner { name: "go", is_started_by, may_be: |_| false, prepare, read };

fn is_started_by(step: &Step) -> bool {
    step.program() == "go" && step.word(step.subcommand()) == "test" && !step.has(&["-c", "-list"])
}

fn prepare(setup: &mut Setup<'_>) {
    let mut needs_variable = setup.plan.has_unknown_steps() && setup.root.join("go.mod").exists();
    for step in setup.plan.steps_of(RUNNER.name).filter(|step| !step.has(&["-json"])) {
        // `-C` has to be the first flag.
        if step.span(0).is_some() && !step.is_captured && !step.has(&["-C"]) {
            setup.add_flag(step, step.subcommand(), "-json");
        } else {
            needs_variable = true;
        }
    }
    // Not `-json`, which would change what `go list` and `go env` print for a script.
    if needs_variable {
        if let Some(stored) = stored_flags(setup) {
            setup.set_default("GOFLAGS", &stored);
        }
        setup.extend("GOFLAGS", "-v", " ");
    }
}

/// What `go env -w GOFLAGS=...` stored, which the variable would hide.
fn stored_flags(setup: &Setup<'_>) -> Option<String> {
    let path = |name| setup.variable(name).map(PathBuf::from);
    let settings = if cfg!(windows) {
        path("APPDATA")
    } else if cfg!(target_os = "macos") {
        path("HOME").map(|home| home.join("Library/Application Support"))
    } else {
        path("XDG_CONFIG_HOME").or_else(|| Some(path("HOME")?.join(".config")))
    };
    let file = path("GOENV").or_else(|| Some(settings?.join("go/env")))?;
    let text = std::fs::read_to_string(file).ok()?;
    text.lines().find_map(|line| line.strip_prefix("GOFLAGS=")).map(str::to_owned)
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Event {
    action: String,
    package: String,
    test: String,
    output: String,
}

fn event(line: &str) -> Option<Event> {
    let starts = ["{\"Time\":", "{\"Action\":", "{\"ImportPath\":"];
    if !starts.iter().any(|start| line.starts_with(start)) {
        return None;
    }
    serde_json::from_str(line).ok().filter(|event: &Event| !event.action.is_empty())
}

/// The output with each event turned back into the text that it carries.
pub fn readable(output: String) -> String {
    if !output.contains("\"Action\":") {
        return output;
    }
    let mut text = String::new();
    for line in output.split_inclusive('\n') {
        match event(line) {
            Some(event) => text += &event.output,
            None => text += line,
        }
    }
    text
}

fn read(run: &Run<'_>) -> Vec<Report> {
    let mut reader = Reader { report: Report::new(RUNNER.name), ..Reader::default() };
    for line in run.output.lines() {
        match event(line) {
            Some(event) => reader.event(&event),
            None => reader.line(line),
        }
    }
    let Reader { mut report, mut open, has_packages, .. } = reader;
    if !has_packages && open.values().all(|package| !package.is_verbose) {
        return Vec::new();
    }
    for (name, package) in open.drain(..).filter(|(_, package)| !package.tests.is_empty()) {
        package.close(&name, Outcome::Failed, &mut report);
        report.cut_off();
    }
    let is_fail_fast = run.plan.steps_of(RUNNER.name).any(|step| step.has(&["-failfast"]));
    if is_fail_fast && report.has_failures() {
        report.stopped_early();
    }
    vec![report]
}

#[derive(Default)]
struct Reader {
    report: Report,
    /// Plain lines name their package only at its end, and are kept under `""` until then.
    open: IndexMap<String, Package>,
    has_packages: bool,
    /// The compiler's words on each package, and the package that it is speaking of.
    errors: HashMap<String, String>,
    compiling: Option<String>,
    /// Errors that come before any package is built.
    loose_errors: String,
}

#[derive(Default)]
struct Package {
    /// Each test's outcome, once it has one, and what it printed.
    tests: IndexMap<String, (Option<Outcome>, String)>,
    current: String,
    is_verbose: bool,
    /// The test program printed its closing `PASS` or `FAIL`.
    has_verdict: bool,
}

impl Reader {
    fn event(&mut self, event: &Event) {
        let line = event.output.trim_end_matches('\n');
        if event.action == "build-output" {
            return self.build_line(line);
        }
        if let Some((verdict, name)) = package_line(line).filter(|(_, name)| *name == event.package)
        {
            return self.end_package(verdict, name, &event.package, line);
        }
        let package = self.open.entry(event.package.clone()).or_default();
        package.is_verbose = true;
        package.has_verdict |= matches!(line, "PASS" | "FAIL");
        if event.test.is_empty() || event.test.starts_with("Benchmark") {
            return;
        }
        match event.action.as_str() {
            "run" => package.begin(&event.test),
            // Before 1.20, Go has no event for a result that follows output with no line end.
            "output" => match test_line(line).filter(|(_, name)| package.tests.contains_key(*name))
            {
                Some((outcome, name)) => package.conclude(name, outcome),
                None => package.print(&event.test, line),
            },
            "pass" => package.conclude(&event.test, Outcome::Passed),
            "fail" => package.conclude(&event.test, Outcome::Failed),
            "skip" => package.conclude(&event.test, Outcome::Skipped),
            _ => {}
        }
    }

    fn line(&mut self, line: &str) {
        if let Some((verdict, name)) = package_line(line) {
            return self.end_package(verdict, name, "", line);
        }
        self.build_line(line);
        let package = self.open.entry(String::new()).or_default();
        if let Some((word, name)) = line.strip_prefix("=== ").and_then(|rest| rest.split_once(' '))
        {
            package.is_verbose |= word == "RUN";
            package.current = name.trim().to_owned();
            if word == "RUN" {
                package.begin(name.trim());
            }
        } else if let Some((outcome, name)) = test_line(line) {
            package.current = name.to_owned();
            package.conclude(name, outcome);
        } else if matches!(line, "PASS" | "FAIL") {
            package.has_verdict = !package.tests.is_empty() || line == "PASS";
        } else {
            package.print(&package.current.clone(), line);
        }
    }

    fn build_line(&mut self, line: &str) {
        if let Some(heading) = line.strip_prefix("# ").filter(|rest| !rest.starts_with('[')) {
            let name = heading.split(' ').next().unwrap_or(heading);
            self.compiling = Some(name.trim_end_matches("_test").to_owned());
        } else if line.contains(".go:") && !line.starts_with([' ', '\t']) {
            add_line(&mut self.loose_errors, line);
            if let Some(name) = &self.compiling {
                add_line(self.errors.entry(name.clone()).or_default(), line);
            }
        }
    }

    fn end_package(&mut self, verdict: &str, name: &str, key: &str, line: &str) {
        self.has_packages = true;
        if line.ends_with("[build failed]") || line.ends_with("[setup failed]") {
            // With no errors of its own, it failed for those of a package that it imports.
            let text = self.errors.get(name).unwrap_or(&self.loose_errors).clone();
            self.report.add_load_error(name, text);
            if line.ends_with("[setup failed]") {
                self.report.gaps.push(format!("go could not load {name}, which may hide others"));
            }
            return;
        }
        let package = self.open.swap_remove(key).unwrap_or_default();
        if verdict == "?" || line.ends_with("[no tests to run]") {
            return;
        }
        let has_failure =
            package.tests.values().any(|(outcome, _)| *outcome == Some(Outcome::Failed));
        let is_open = package.tests.values().any(|(outcome, _)| outcome.is_none());
        if verdict == "ok" && !package.is_verbose {
            self.report.unnamed_passes += 1;
        } else if !package.has_verdict || is_open {
            self.report.gaps.push(format!("the tests of {name} stopped early"));
        } else if has_failure != (verdict == "FAIL") {
            self.report.gaps.push(format!("the tests of {name} are at odds with its exit status"));
        }
        let unfinished = if verdict == "ok" { Outcome::Skipped } else { Outcome::Failed };
        package.close(name, unfinished, &mut self.report);
    }
}

impl Package {
    fn begin(&mut self, test: &str) {
        self.tests.entry(test.to_owned()).or_default();
    }

    /// With `-count` a test runs again, and one failure stands.
    fn conclude(&mut self, test: &str, outcome: Outcome) {
        let (known, _) = self.tests.entry(test.to_owned()).or_default();
        if *known != Some(Outcome::Failed) {
            *known = Some(outcome);
        }
    }

    fn print(&mut self, test: &str, line: &str) {
        if let Some((_, printed)) = self.tests.get_mut(test)
            && !line.starts_with("=== ")
            && test_line(line).is_none()
        {
            add_line(printed, line);
        }
    }

    /// Go passes a test all of whose subtests were skipped, though none of its table has run.
    fn skip_empty_tables(&mut self) {
        // For each test with subtests, whether any of them ran. A subtest begins after its parent.
        let mut has_run: HashMap<String, bool> = HashMap::new();
        for (name, (outcome, _)) in self.tests.iter_mut().rev() {
            if *outcome == Some(Outcome::Passed) && has_run.get(name) == Some(&false) {
                *outcome = Some(Outcome::Skipped);
            }
            for (end, _) in name.match_indices('/') {
                *has_run.entry(name[..end].to_owned()).or_default() |=
                    *outcome != Some(Outcome::Skipped);
            }
        }
    }

    /// `unfinished` is the outcome of a test that has none.
    fn close(mut self, suite: &str, unfinished: Outcome, report: &mut Report) {
        self.skip_empty_tables();
        for (name, (outcome, printed)) in self.tests {
            let function = name.split('/').next().unwrap_or(&name);
            let detail = printed.split("\ngoroutine ").next().unwrap_or_default().to_owned();
            let test = entry(&name, function, outcome.unwrap_or(unfinished));
            report.tests.push(Entry { suite: suite.into(), detail, ..test });
        }
    }
}

/// The verdict and the package in a line such as "ok  \texample/sum\t0.1s".
fn package_line(line: &str) -> Option<(&str, &str)> {
    let (verdict, rest) = line.split_once('\t')?;
    let name = rest.split(['\t', ' ']).next()?;
    matches!(verdict, "ok  " | "FAIL" | "?   ").then_some((verdict.trim_end(), name))
}

fn test_line(line: &str) -> Option<(Outcome, &str)> {
    let (word, rest) = line.rsplit_once("--- ")?.1.split_once(": ")?;
    let outcome = match word {
        "PASS" => Outcome::Passed,
        "FAIL" => Outcome::Failed,
        "SKIP" => Outcome::Skipped,
        _ => return None,
    };
    Some((outcome, rest.rsplit_once(" (")?.0))
}
