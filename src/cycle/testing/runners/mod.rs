//! Gets a ledger out of a test command.
//!
//! [`Watch::prepare`] finds the command's steps and lets each runner add its flags and settings.
//! [`Watch::finish`] gathers a [`Report`] for each run of a runner, and joins them in a ledger.
//!
//! - `pytest`, `cargo`, `go` and so on: one [`Runner`] each. A new one is a file like `ctest`, and
//!   a line in [`RUNNERS`].
//! - `steps/`: the programs that a command runs, through wrappers and scripts
//! - `setup`: what is added to the command and its environment
//! - `reporters`, `records`: the reporters that ride in the environment, and what they write
//! - `report`: what a reader is given, and what it gives back
//! - `account`: whether every step ran, and whether the failures explain the exit status
//! - `tidy`, `scrub`, `cause`: names and details that are the same in every checkout
//! - `bytecode`, `compilers`, `javac`, `stamps`, `type_checkers`: what several runners share

mod account;
mod bytecode;
mod cargo;
mod cause;
mod compilers;
mod ctest;
mod dotnet;
mod go;
mod gradle;
mod javac;
mod jest;
mod junit;
mod maven;
mod mocha;
mod nextest;
mod node;
mod phpunit;
mod pytest;
mod records;
mod report;
mod reporters;
mod ruby;
mod scrub;
mod setup;
mod stamps;
pub mod steps;
mod tap;
#[cfg(test)]
mod tests;
mod tidy;
mod type_checkers;
mod unittest;
mod vitest;

use std::path::{Path, PathBuf};

use self::report::{Report, Run, Source};
use self::scrub::Scrubber;
use self::setup::Setup;
use self::stamps::Stamps;
use self::steps::{Plan, Step};

pub use self::type_checkers::TYPE_CHECK;
use super::ledger::Ledger;
use crate::store::temporary::TemporaryFolder;

const RUNNERS: &[Runner] = &[
    pytest::RUNNER,
    unittest::RUNNER,
    cargo::RUNNER,
    nextest::RUNNER,
    go::RUNNER,
    node::RUNNER,
    jest::RUNNER,
    vitest::RUNNER,
    mocha::RUNNER,
    ctest::RUNNER,
    maven::RUNNER,
    gradle::RUNNER,
    dotnet::RUNNER,
    ruby::RUNNER,
    phpunit::RUNNER,
    tap::RUNNER,
];

/// What `store::process` leaves where it drops output.
const CUT_MARK: &str = "\n[output cut]\n";

struct Runner {
    name: &'static str,
    /// Whether a step runs tests with this runner.
    is_started_by: fn(&Step) -> bool,
    /// Whether a step may be this runner under another name, as `python test_a.py` is unittest.
    may_be: fn(&Step) -> bool,
    /// Called only if the command may reach this runner.
    prepare: fn(&mut Setup<'_>),
    /// One report for each of its runs. Not called if its reporter has left a record.
    read: fn(&Run<'_>) -> Vec<Report>,
}

/// One run of a test command, from before it starts until its ledger is read.
pub struct Watch {
    /// The command to run in its place. It runs the same tests.
    pub command: String,
    /// The whole of what to add to the environment.
    pub env: Vec<(String, String)>,
    root: PathBuf,
    plan: Plan,
    junit: Option<String>,
    stamps: Stamps,
    /// Holds the reporters and their records. Without it, the output is all that is read.
    private: Option<TemporaryFolder>,
}

impl Watch {
    /// `folder` is the checkout's root, `env` what the caller wants set, and `junit` a file, folder
    /// or pattern of reports.
    pub fn prepare(
        command: &str,
        folder: &Path,
        env: &[(String, String)],
        junit: Option<&str>,
    ) -> Self {
        let root = folder.to_owned();
        let plan = Plan::of(command, &root);
        let private = reporters::unpack().ok();
        let mut setup = Setup::new(&plan, &root, private.as_ref().map(|dir| dir.path()), env);
        setup.has_own_report = junit.is_some();
        // Runners take this to mean that nobody is there to watch or answer.
        setup.set_default("CI", "true");
        bytecode::distrust_if_stale(&mut setup);
        for runner in RUNNERS.iter().filter(|runner| plan.may_reach(runner.name)) {
            (runner.prepare)(&mut setup);
        }
        if let Some(place) = junit {
            setup.stamps.note(junit::files_at(&root, place));
        }
        let (command, env, stamps) = setup.finish(command);
        Self { command, env, root, plan, junit: junit.map(str::to_owned), stamps, private }
    }

    /// Returns the ledger, and the output as a person should read it. `exit` is `None` if the
    /// command did not run to its end.
    pub fn finish(self, output: String, exit: Option<i32>) -> (Ledger, String) {
        let run = Run {
            output: &output,
            root: &self.root,
            plan: &self.plan,
            stamps: &self.stamps,
            private: self.private.as_ref().map(|dir| dir.path()),
        };
        let scrubber = Scrubber::new(&self.root);
        let mut reports = self.reports(&run, &scrubber);
        if reports.is_empty() && exit.is_some_and(|status| status != 0) {
            reports.extend(type_checkers::report(&run));
        }
        let configured = self.junit.as_deref().map(|place| junit::read_configured(&run, place));
        let mut gaps = account::for_steps(&self.plan, &mut reports, configured.as_ref(), exit);
        let rests_on_output = reports.iter().any(|report| report.source == Source::Output);
        if rests_on_output && configured.is_none() && output.contains(CUT_MARK) {
            gaps.push("the output is too long, and its middle is cut out".into());
        }
        if let Some(configured) = configured {
            reports = vec![junit::in_place_of(reports, configured, exit)];
        }
        gaps.extend(account::for_status(&reports, exit));
        let mut ledger = tidy::ledger(reports, gaps, &scrubber);
        if !ledger.names_tests() {
            ledger.hinted_failures = tidy::hinted_failures(&output, &scrubber);
        }
        (ledger, go::readable(output))
    }

    fn reports(&self, run: &Run<'_>, scrubber: &Scrubber) -> Vec<Report> {
        let mut reports = match &self.private {
            Some(private) => records::read_all(private.path()),
            None => Vec::new(),
        };
        // A runner that a test starts in a folder of its own is no part of this suite.
        reports.retain(|report| {
            self.plan.may_reach(report.runner)
                && report.folder.as_deref().is_some_and(|folder| scrubber.is_inside(folder))
        });
        for runner in RUNNERS.iter().filter(|runner| self.plan.may_reach(runner.name)) {
            let has_reported = |name: &str| reports.iter().any(|report| report.runner == name);
            // Node prints TAP too.
            let is_read = has_reported(runner.name)
                || (runner.name == tap::RUNNER.name
                    && has_reported(node::RUNNER.name)
                    && !self.plan.names(runner.name));
            if !is_read {
                reports.extend((runner.read)(run));
            }
        }
        // CTest shows the output of its tests, which may be another runner's.
        if reports.iter().any(|report| report.runner == ctest::RUNNER.name) {
            reports.retain(|report| {
                report.runner == ctest::RUNNER.name || self.plan.names(report.runner)
            });
        }
        reports
    }
}
