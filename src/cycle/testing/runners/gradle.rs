//! Gradle. Its test tasks write JUnit reports, and the output tells which tasks ran or failed.

use std::path::{Path, PathBuf};

use super::report::{Report, Run};
use super::setup::Setup;
use super::steps::{Plan, Step};
use super::{Runner, javac, junit};

pub const RUNNER: Runner =
    Runner { name: "gradle", is_started_by, may_be: |_| false, prepare, read };

const REPORTS: &str = "**/build/test-results/**/TEST-*.xml";
const BUILD_FILES: &[&str] =
    &["build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"];

fn is_started_by(step: &Step) -> bool {
    let runs_tests = |word: &str| {
        let task = word.rsplit(':').next().unwrap_or(word);
        matches!(task, "check" | "build" | "test") || task.ends_with("Test")
    };
    matches!(step.program(), "gradle" | "gradlew") && step.arguments().any(runs_tests)
}

fn prepare(setup: &mut Setup<'_>) {
    setup.stamps.note(reports(setup.plan, setup.root));
    for step in setup.plan.steps_of(RUNNER.name) {
        if !step.has(&["--continue", "--no-continue", "--fail-fast"]) {
            setup.add_flag(step, 0, "--continue");
        }
        if !step.has(&["--console"]) {
            setup.add_flag(step, 0, "--console=plain");
        }
        // A quiet run does not tell which tasks were up to date, and a continuous one never ends.
        setup.drop_flags(step, &["-q", "--quiet", "-t", "--continuous"]);
    }
}

fn reports(plan: &Plan, root: &Path) -> Vec<PathBuf> {
    let is_in_use =
        plan.names(RUNNER.name) || BUILD_FILES.iter().any(|file| root.join(file).exists());
    if is_in_use { junit::files_at(root, REPORTS) } else { Vec::new() }
}

fn read(run: &Run<'_>) -> Vec<Report> {
    let vouched = UpToDate::in_output(run.output);
    let mut files = reports(run.plan, run.root);
    files.retain(|file| run.stamps.is_fresh(file) || vouched.covers(file));
    let has_spoken = run.output.lines().any(|line| line.starts_with("BUILD "));
    if files.is_empty() && !(has_spoken && run.plan.names(RUNNER.name)) {
        return Vec::new();
    }
    let mut report = junit::read_files(RUNNER.name, &files);
    let mut lines = run.output.lines();
    while let Some(line) = lines.next() {
        if let Some(task) = line.strip_prefix("Execution failed for task '")
            && !lines.next().is_some_and(|why| why.contains("There were failing tests"))
        {
            let task = task.split('\'').next().unwrap_or(task);
            report.gaps.push(format!("gradle's task {task} failed, apart from any test"));
        }
    }
    let goes_on = |step: &Step| {
        let has_flag = step.span(0).is_some() || step.has(&["--continue"]);
        has_flag && !step.has(&["--no-continue", "--fail-fast"])
    };
    if report.has_failures() && !run.plan.steps_of(RUNNER.name).all(goes_on) {
        report.gaps.push("gradle stopped at its first failure (it lacks `--continue`)".into());
    }
    report.load_errors = javac::errors(run.output);
    vec![report]
}

/// The tasks that Gradle did not run again since nothing had changed. Their old reports stand.
pub struct UpToDate<'a> {
    /// Each task's project, which is `""` for the root, and its name.
    tasks: Vec<(&'a str, &'a str)>,
}

impl<'a> UpToDate<'a> {
    pub fn in_output(output: &'a str) -> Self {
        let task = |line: &'a str| {
            let path = line.strip_suffix(" UP-TO-DATE")?.trim_start_matches("> Task ");
            let (project, name) = path.rsplit_once(':')?;
            Some((project.rsplit(':').next()?, name))
        };
        Self { tasks: output.lines().filter_map(task).collect() }
    }

    /// `report` is such as `app/build/test-results/test/TEST-a.xml`.
    pub fn covers(&self, report: &Path) -> bool {
        let (Some(results), Some(folder)) = (report.parent(), report.ancestors().nth(4)) else {
            return false;
        };
        self.tasks.iter().any(|(project, name)| {
            let is_its =
                if project.is_empty() { is_root(folder) } else { folder.ends_with(project) };
            results.ends_with(name) && is_its
        })
    }
}

/// The root of a build has its settings, or is a project with none around it.
fn is_root(folder: &Path) -> bool {
    let has_settings = |folder: &Path| {
        ["settings.gradle", "settings.gradle.kts"].iter().any(|file| folder.join(file).exists())
    };
    folder.ancestors().find(|folder| has_settings(folder)).is_none_or(|root| root == folder)
}
