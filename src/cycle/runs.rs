//! Command evidence. A run is bound to its command and to a hash of the tree, and is void if the
//! tree changed under it.

use std::path::Path;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::inspection::Facts;
use super::scope::FileKind;
use super::testing::report::{self, Results};
use super::testing::{source, tail};
use super::workspace::{Runs, Workspace};
use crate::error::Result;
use crate::store::lock::Lock;
use crate::store::process::{self, Ending, Job};
use crate::store::progress::Progress;
use crate::store::scratch::Scratch;
use crate::store::timing::timed;
use crate::store::tree::{self, Changes, Tree};
use crate::store::{files, state, text};

/// The trees remembered for each command.
const REMEMBERED: usize = 8;
/// A suite waits for at most this many others, each running to its timeout.
const QUEUE_LENGTH: u32 = 32;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Invocation {
    pub command: String,
    /// What its runs are remembered by: the command, and the item too where that could matter.
    pub key: String,
    pub env: Vec<(String, String)>,
    pub timeout: Duration,
    /// Where the command leaves a JUnit report.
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
    pub results: Results,
    /// The useful part of a failure's output, with secrets masked.
    pub tail: String,
    pub duration: Duration,
    /// Whether the same tree failed before this run.
    pub repeated: bool,
    /// The tests that both failed and passed on this tree.
    pub flaky: Vec<String>,
}

impl CommandRun {
    pub fn passed(&self) -> bool {
        self.exit == Some(0) && (!self.results.from_report || self.results.failed.is_empty())
    }

    /// Adds what an earlier run on the same tree showed.
    fn follow(&mut self, earlier: &Self) {
        self.flaky.clone_from(&earlier.flaky);
        self.repeated = !earlier.passed();
        let (now, then) = (&self.results, &earlier.results);
        let recovered = then
            .failed
            .iter()
            .filter(|name| (self.passed() || now.is_whole) && !now.failed.contains(name));
        let relapsed =
            now.failed.iter().filter(|name| then.is_whole && !then.failed.contains(name));
        let flaky: Vec<String> =
            recovered.chain(relapsed).filter(|name| !self.flaky.contains(name)).cloned().collect();
        if then.is_trusted {
            self.flaky.extend(flaky);
        }
    }
}

impl Workspace {
    /// The runs of a command that are remembered, the latest first.
    pub fn records(&self, key: &str) -> Vec<CommandRun> {
        if self.runs != Runs::Remembered {
            let fresh = self.fresh.borrow();
            let own = fresh.iter().filter(|((known, _), _)| known == key);
            return own.map(|(_, record)| record.clone()).collect();
        }
        state::read(&self.repo.local_dir(), &record_file(key)).unwrap_or_default()
    }

    /// The latest run of a command on a tree.
    pub fn record(&self, key: &str, tree: &str) -> Option<CommandRun> {
        self.fresh_record(key, tree)
            .or_else(|| self.records(key).into_iter().find(|record| record.tree == tree))
    }

    /// The run that this request has made already.
    pub fn fresh_record(&self, key: &str, tree: &str) -> Option<CommandRun> {
        self.fresh.borrow().get(&(key.to_owned(), tree.to_owned())).cloned()
    }

    /// The output of each command that has failed on the present tree during this request.
    pub fn fresh_failures(&self) -> Result<Vec<String>> {
        if self.fresh.borrow().values().all(CommandRun::passed) {
            return Ok(Vec::new());
        }
        let (tree, fresh) = (self.tree()?.hash(), self.fresh.borrow());
        let failed = fresh.values().filter(|record| !record.passed() && record.tree == tree);
        let mut outputs: Vec<String> = failed.map(|record| record.tail.clone()).collect();
        outputs.sort();
        Ok(outputs)
    }

    /// Lets this request run a command again on the same tree.
    pub fn forget_run(&self, key: &str, tree: &str) {
        self.fresh.borrow_mut().remove(&(key.to_owned(), tree.to_owned()));
    }

    /// Runs a command in the worktree. Whatever it may have changed is then looked at again.
    pub fn run(
        &self,
        invocation: &Invocation,
        facts: &dyn Facts,
        progress: &dyn Progress,
    ) -> Result<CommandRun> {
        if self.runs == Runs::InScratch {
            return self.run_without(invocation, &Changes::new(), facts, progress);
        }
        let before = self.tree()?;
        let _turn = invocation.queues.then(|| self.wait_for_turn(invocation, progress));
        let mut record = execute(invocation, &self.repo.root, progress);
        self.forget_tree();
        facts.look_again();
        let edited = self.edited_since(&before)?;
        if !edited.is_empty() && record.exit.is_some() {
            let fault = format!(
                "is void: {} changed while it ran (if it writes them, add them to `paths.free`)",
                text::some_of(&edited, 3)
            );
            record = CommandRun { fault: Some(fault), ..CommandRun::default() };
        }
        record.tree = self.tree()?.hash();
        Ok(self.remember(&invocation.key, record))
    }

    /// Runs a command in a scratch copy of the worktree in which `changes` are undone.
    pub fn run_without(
        &self,
        invocation: &Invocation,
        changes: &Changes,
        facts: &dyn Facts,
        progress: &dyn Progress,
    ) -> Result<CommandRun> {
        let _turn = invocation.queues.then(|| self.wait_for_turn(invocation, progress));
        let scratch = self.scratch_without(changes)?;
        let record = CommandRun {
            tree: self.tree()?.hash_without(changes),
            ..execute_in(&scratch, invocation, progress)
        };
        facts.look_again();
        Ok(self.remember(&invocation.key, record))
    }

    /// A copy of the worktree in which `changes` are undone.
    pub fn scratch_without(&self, changes: &Changes) -> Result<Scratch> {
        let tree = self.tree()?;
        let scratch = Scratch::at(&self.repo, tree.head.as_deref())?;
        for (path, change) in &tree.dirty {
            scratch.put(
                path,
                std::fs::read(self.repo.path(path)).ok().as_deref(),
                tree::is_executable(&change.after),
            )?;
        }
        for (path, change) in changes {
            let bytes = self.bytes_before(path, &change.before)?;
            scratch.put(path, bytes.as_deref(), tree::is_executable(&change.before))?;
        }
        Ok(scratch)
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

    /// The runs that this request made, for another process to take over.
    pub fn fresh_runs(&self) -> Vec<(String, CommandRun)> {
        self.fresh.borrow().iter().map(|((key, _), record)| (key.clone(), record.clone())).collect()
    }

    pub fn adopt_runs(&self, runs: Vec<(String, CommandRun)>) {
        self.forget_tree();
        self.fresh
            .borrow_mut()
            .extend(runs.into_iter().map(|(key, record)| ((key, record.tree.clone()), record)));
    }

    /// A hash of the tree that an edit changes, and what a running command writes does not.
    pub fn edit_mark(&self) -> Result<String> {
        let tree = self.tree()?;
        let mut incidental = tree.dirty.clone();
        incidental.retain(|path, _| {
            FileKind::of(&self.config.paths, path) == FileKind::Free || may_be_litter(&tree, path)
        });
        Ok(tree.hash_without(&incidental))
    }

    /// The files that changed during a run, other than free ones and the run's own litter.
    fn edited_since(&self, before: &Tree) -> Result<Vec<String>> {
        let after = self.tree()?;
        let changed = after
            .since(before)
            .into_keys()
            .filter(|path| FileKind::of(&self.config.paths, path) != FileKind::Free);
        let is_litter = |path: &String| may_be_litter(&after, path) || may_be_litter(before, path);
        let (litter, edited): (Vec<String>, Vec<String>) = changed.partition(is_litter);
        if !litter.is_empty() {
            self.add_litter(litter)?;
        }
        Ok(edited)
    }

    fn remember(&self, key: &str, mut record: CommandRun) -> CommandRun {
        if record.exit.is_some() {
            let mut records = self.records(key);
            if let Some(index) = records.iter().position(|known| known.tree == record.tree) {
                record.follow(&records.remove(index));
            }
            records.insert(0, record.clone());
            records.truncate(REMEMBERED);
            // Evidence that cannot be stored only has to be made again.
            if self.runs == Runs::Remembered {
                let _ = state::write(&self.repo.local_dir(), &record_file(key), &records);
            }
        }
        self.fresh.borrow_mut().insert((key.to_owned(), record.tree.clone()), record.clone());
        record
    }
}

fn may_be_litter(tree: &Tree, path: &str) -> bool {
    !source::is_program(path) && tree.untracked.iter().any(|untracked| untracked == path)
}

fn record_file(key: &str) -> String {
    format!("runs/{}.json", text::digest(key))
}

/// Runs a command in a scratch checkout. The record is bound to no tree.
pub fn execute_in(
    scratch: &Scratch,
    invocation: &Invocation,
    progress: &dyn Progress,
) -> CommandRun {
    let env = [invocation.env.clone(), scratch.environment()].concat();
    execute(
        &Invocation { command: scratch.localise(&invocation.command), env, ..invocation.clone() },
        &scratch.root,
        progress,
    )
}

fn execute(invocation: &Invocation, folder: &Path, progress: &dyn Progress) -> CommandRun {
    let Invocation { command, env, timeout, junit, .. } = invocation;
    let report_path = junit
        .as_ref()
        .filter(|path| crate::store::repo::is_plain_relative(path))
        .map(|path| folder.join(path));
    // An earlier run's report must not speak for this one.
    report_path.iter().for_each(|path| drop(files::remove(path)));
    let started = Instant::now();
    let job = Job { command, folder, env, timeout: *timeout, input: None };
    let run = timed("command", || process::run(&job, progress));
    let mut record = CommandRun { duration: started.elapsed(), ..CommandRun::default() };
    match run.ending {
        Ending::Exited(code) => record.exit = Some(code),
        Ending::DidNotRun(fault) => record.fault = Some(fault),
    }
    record.results =
        report::read(command, &run.output, junit.as_deref().zip(report_path.as_deref()));
    if !record.passed() {
        record.tail = tail::useful(&run.output);
    }
    record
}
