//! Runs the project's commands as evidence. A run is bound to its command and to a hash of the
//! tree, and is void if the tree changed under it.
//!
//! This file runs a command in the user's checkout, and `scratch` in a copy with other contents.
//! `records` remembers the runs, and `litter` tells what a run wrote from what somebody edited.
//! `seat` is what the commands get in a worktree of `sprag run`.

mod litter;
mod records;
mod scratch;
mod seat;

use std::path::Path;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::inspection::Facts;
use super::lint::{self, Findings};
use super::testing::ledger::Ledger;
use super::testing::runners::Watch;
use super::testing::tail;
use super::workspace::Workspace;
use crate::error::Result;
use crate::store::lock::Lock;
use crate::store::process::{self, Ending, Job};
use crate::store::progress::Progress;

pub use self::seat::Seat;
use crate::store::timing::timed;
use crate::store::{own_code, text};

pub use self::scratch::{File, Files, SPOILED, Variant};

/// A suite waits for at most this many others, each running to its timeout.
const QUEUE_LENGTH: u32 = 32;

#[derive(Debug, Clone)]
pub struct Invocation {
    pub command: String,
    /// What its runs are remembered by: the command, and the item too where that could matter.
    pub key: String,
    pub env: Vec<(String, String)>,
    pub timeout: Duration,
    /// Whether it runs tests, so that a ledger is wanted of it.
    pub is_tests: bool,
    /// Whether it is a linter or the like, so that its findings are wanted.
    pub is_check: bool,
    /// Where the command leaves JUnit reports.
    pub junit: Option<String>,
    /// A whole suite, of which one runs at a time over all worktrees.
    pub queues: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct CommandRun {
    pub tree: String,
    /// `None` if the command did not run to its end, which is neither a pass nor a failure.
    pub exit: Option<i32>,
    /// Why it did not, as in "timed out after 5s".
    pub fault: Option<String>,
    pub ledger: Ledger,
    /// What it found, if it is a check.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub findings: Option<Findings>,
    /// The useful part of a failure's output, with secrets masked.
    pub tail: String,
    /// The file that holds the whole of a failure's output.
    pub log: Option<String>,
    pub duration: Duration,
    /// Whether the same tree failed before this run.
    pub repeated: bool,
    /// The tests that were seen both to fail and to pass on this tree.
    pub flaky: Vec<String>,
}

impl CommandRun {
    /// A pipe can hide the exit status, so a named failure counts whatever that is.
    pub fn passed(&self) -> bool {
        self.exit == Some(0) && !self.ledger.has_failures()
    }

    /// Whether it is a check's, and names all that the check finds.
    pub fn has_whole_findings(&self) -> bool {
        self.findings.as_ref().is_some_and(|findings| findings.gap.is_none())
    }

    /// Whether it tells which tests passed on its tree, or what a check found there, so that another
    /// run can be held to that.
    pub fn can_be_a_base(&self) -> bool {
        let accounts =
            (self.ledger.is_whole() && self.ledger.passes() > 0) || self.has_whole_findings();
        self.exit.is_some() && (self.passed() || accounts || self.ledger.found_no_tests)
    }
}

impl Workspace {
    /// Runs a command in the worktree. Whatever it may have changed is then looked at again.
    pub fn run(
        &self,
        invocation: &Invocation,
        facts: &dyn Facts,
        progress: &dyn Progress,
    ) -> Result<CommandRun> {
        let _turn = invocation.queues.then(|| self.wait_for_turn(invocation, progress));
        let (mut record, mut touched) = self.run_watching(invocation, facts, progress)?;
        // Either the command rewrites these files or somebody edited them. A second run tells which.
        if touched.edited.is_empty() && !touched.unsure.is_empty() && record.exit.is_some() {
            let suspects = touched.unsure;
            (record, touched) = self.run_watching(invocation, facts, progress)?;
            let (rewritten, others) =
                touched.unsure.into_iter().partition(|path| suspects.contains(path));
            self.add_litter(rewritten)?;
            touched.edited.extend::<Vec<String>>(others);
        }
        if !touched.edited.is_empty() && record.exit.is_some() {
            let fault = format!(
                "is void: {} changed while it ran (if it writes them, add them to `paths.free`)",
                text::some_of(&touched.edited, 3)
            );
            record = CommandRun { fault: Some(fault), ..CommandRun::default() };
        }
        record.tree = self.tree()?.hash();
        Ok(self.remember(&invocation.key, record))
    }

    fn run_watching(
        &self,
        invocation: &Invocation,
        facts: &dyn Facts,
        progress: &dyn Progress,
    ) -> Result<(CommandRun, litter::Touched)> {
        let before = self.before_run()?;
        let env = [own_code::environment(&self.repo), invocation.env.clone()].concat();
        let record =
            self.execute(&Invocation { env, ..invocation.clone() }, &self.repo.root, progress);
        self.forget_tree();
        facts.look_again();
        Ok((record, self.after_run(&before)?))
    }

    /// Where the queue cannot be joined, as in a sandbox, the suite runs without waiting.
    fn wait_for_turn(&self, invocation: &Invocation, progress: &dyn Progress) -> Option<Lock> {
        let join = |patience| Lock::named(&self.repo.shared_dir(), "suite.lock", patience).ok();
        join(Duration::ZERO).or_else(|| {
            progress.begin("waiting for another worktree's suite", None);
            let turn = join(invocation.timeout.saturating_mul(QUEUE_LENGTH));
            progress.end();
            turn
        })
    }

    /// The record is bound to no tree yet.
    fn execute(
        &self,
        invocation: &Invocation,
        folder: &Path,
        progress: &dyn Progress,
    ) -> CommandRun {
        let Invocation { command, env, timeout, junit, .. } = invocation;
        let seat = Seat::of(&self.repo).map(|seat| seat.environment());
        let env = &[env.clone(), seat.unwrap_or_default()].concat();
        let watch =
            invocation.is_tests.then(|| Watch::prepare(command, folder, env, junit.as_deref()));
        let job = Job {
            command: watch.as_ref().map_or(command, |watch| &watch.command),
            env: watch.as_ref().map_or(env, |watch| &watch.env),
            folder,
            timeout: *timeout,
            input: None,
        };
        let started = Instant::now();
        let (run, findings) = timed("command", || {
            if !invocation.is_check {
                return (process::run(&job, progress), None);
            }
            let (run, findings) = lint::run(&job, progress);
            (run, Some(findings))
        });
        let mut record =
            CommandRun { duration: started.elapsed(), findings, ..CommandRun::default() };
        match run.ending {
            Ending::Exited(code) => record.exit = Some(code),
            Ending::DidNotRun(fault) => record.fault = Some(fault),
        }
        let (ledger, output) = match watch {
            Some(watch) => watch.finish(run.output, record.exit),
            None => (Ledger::default(), run.output),
        };
        record.ledger = ledger;
        if !record.passed() {
            record.tail = tail::useful(&output);
            if record.tail.trim() != output.trim() {
                record.log = self.keep_log(&invocation.key, &output);
            }
        }
        record
    }
}
