//! The queue: the branch moves only to a tree that has been verified as a whole. Commits that wait
//! together are verified together, and a batch that fails is halved until the cause stands alone.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use super::hand_in::{Candidate, takes_provisional_work};
use super::report::{FAILED, STOPPED};
use super::shared::{Run, head_of, repo_at, without_panic};
use super::soundness;
use super::{prepare, pull_request};
use crate::app::verify::{self, Finding, Scope, Severity, Verified};
use crate::cycle::suite::WHOLE_LOG;
use crate::error::{Code, Error, Kind, Result};
use crate::store::config::{CONFIG_PATH, Config};
use crate::store::git::{self, CommitId};
use crate::store::progress::Silent;
use crate::store::{process, text};
use crate::work::item::Item;

/// Warnings that a reviewer would weigh. Nobody does here, so they keep a commit out.
const ALSO_REFUSED: [&str; 6] =
    ["no-item", "workflow-changed", "unfinished", "spike", "box-removed", "already-broken"];

/// The longest that a commit waits for others to share its verification.
const MAX_LINGER: Duration = Duration::from_secs(10);
/// How often an idle queue asks whether another machine has landed something.
const LOOK_AGAIN: Duration = Duration::from_secs(3);

pub enum Verdict {
    Landed {
        commit: CommitId,
        pull_request: Option<String>,
    },
    /// It goes back to an agent, for this reason.
    Refused(String),
    /// It was not judged, and the next run takes it up.
    Left(String),
}

/// How one try to land a batch went.
enum Attempt {
    /// Those that are still in the batch have yet to be tried.
    Done,
    /// Another machine moved the branch first.
    Overtaken,
    /// Those in the batch fail together, for this reason.
    Failed(String),
}

pub struct Queue<'a> {
    pub run: &'a Run<'a>,
    pub tell: &'a dyn Fn(Candidate, Verdict),
    /// Whether a job is at work whose commit may come soon.
    pub expects_more: &'a dyn Fn() -> bool,
}

impl Queue<'_> {
    /// Returns when no more can come.
    pub fn serve(&self, arrivals: &Receiver<Candidate>) {
        let mut linger = Duration::ZERO;
        loop {
            let first = match arrivals.recv_timeout(LOOK_AGAIN) {
                Ok(first) => first,
                Err(std::sync::mpsc::RecvTimeoutError::Disconnected) => return,
                Err(_) if self.run.landing.remote.is_none() => continue,
                Err(_) => {
                    let _ = self.follow_branch();
                    continue;
                }
            };
            let arrived = Instant::now();
            while arrived.elapsed() < linger && (self.expects_more)() {
                std::thread::sleep(Duration::from_millis(10));
            }
            let began = Instant::now();
            let waiting: Vec<Candidate> = [first].into_iter().chain(arrivals.try_iter()).collect();
            // Each pull request has a receipt of its own.
            let size = if self.run.request.opens_pull_requests { 1 } else { waiting.len() };
            self.judge(waiting.chunks(size).map(<[_]>::to_vec).collect());
            linger = (began.elapsed() / 2).min(MAX_LINGER);
        }
    }

    fn judge(&self, mut batches: VecDeque<Vec<Candidate>>) {
        while let Some(mut batch) = batches.pop_front() {
            match without_panic(|| self.try_to_land(&mut batch)) {
                Ok(Attempt::Done) if batch.is_empty() => {}
                Ok(Attempt::Done | Attempt::Overtaken) => batches.push_front(batch),
                Ok(Attempt::Failed(_)) if batch.len() > 1 => {
                    batches.push_front(batch.split_off(batch.len() / 2));
                    batches.push_front(batch);
                }
                Ok(Attempt::Failed(reason)) => {
                    for candidate in batch {
                        (self.tell)(candidate, Verdict::Refused(reason.clone()));
                    }
                }
                Err(error) => {
                    let reason = if process::is_interrupted() {
                        STOPPED
                    } else if self.run.ends_on(&error) {
                        FAILED
                    } else {
                        &error.message
                    };
                    for candidate in batch {
                        (self.tell)(candidate, Verdict::Left(reason.to_owned()));
                    }
                    self.run.fail(error);
                }
            }
        }
    }

    /// Takes out of `batch` those that it has judged.
    fn try_to_land(&self, batch: &mut Vec<Candidate>) -> Result<Attempt> {
        let tip = self.follow_branch()?;
        let commits = self.put_onto(&tip, batch)?;
        let Some(last) = commits.last() else { return Ok(Attempt::Done) };
        let verdict = self.verify(&tip)?;
        if process::is_interrupted() {
            return Err(Error::refused(Code::RunStopped, STOPPED));
        }
        let verified = match verdict {
            Ok(verified) => verified,
            Err(reason) => return Ok(Attempt::Failed(reason)),
        };
        if !self.run.move_branch(Some(&tip), last)? {
            return Ok(Attempt::Overtaken);
        }
        for (candidate, commit) in batch.drain(..commits.len()).zip(commits) {
            let pull_request = self.open_pull_request(&candidate, &commit, &verified);
            (self.tell)(candidate, Verdict::Landed { commit, pull_request });
        }
        Ok(Attempt::Done)
    }

    /// Repeats the first of `batch` on `tip`, in the queue's worktree, and returns their new commits.
    /// Those that cannot land are judged, and taken out.
    fn put_onto(&self, tip: &CommitId, batch: &mut Vec<Candidate>) -> Result<Vec<CommitId>> {
        let root = prepare::queue_folder(self.run);
        git::start_afresh_at(&root, tip)?;
        // A lease can run out while its holder still works.
        let repo = repo_at(&root)?;
        let has_ended = |candidate: &mut Candidate| matches!(Item::load(&repo, &candidate.path), Ok(Some(item)) if !item.is_open());
        for late in batch.extract_if(.., has_ended) {
            let reason = format!("it has ended on {} meanwhile", self.run.landing.name);
            (self.tell)(late, Verdict::Left(reason));
        }
        let mut commits = Vec::new();
        while let Some(candidate) = batch.get(commits.len()) {
            match self.pick(&root, candidate)? {
                Ok(commit) => commits.push(commit),
                Err(reason) if commits.is_empty() => {
                    (self.tell)(batch.remove(0), Verdict::Refused(reason));
                }
                // What it clashes with may yet be refused, so it waits for that.
                Err(_) => break,
            }
        }
        Ok(commits)
    }

    /// Repeats its commit on `HEAD`. The inner error is why that cannot be, and leaves `HEAD` as it was.
    fn pick(&self, root: &Path, candidate: &Candidate) -> Result<Result<CommitId, String>> {
        let before = head_of(root)?;
        let conflicts = git::cherry_pick(root, &candidate.commit)?;
        if !conflicts.is_empty() {
            let files = text::some_of(&conflicts, 4);
            return Ok(Err(format!("It conflicts with work that has landed, in {files}.")));
        }
        let rules = git::file_at(root, &before, CONFIG_PATH).unwrap_or_default();
        let (picked, paths) = (head_of(root)?, Config::parse(&rules)?.paths);
        let has_code = |commit: &CommitId| -> Result<bool> {
            let changes = git::changes_between(root, Some(&format!("{commit}^")), commit)?;
            Ok(changes.iter().any(|change| !paths.is_own(&change.path)))
        };
        // Its work would be another item's commit, and would go if that were rejected.
        if !has_code(&picked)? && has_code(&candidate.commit)? {
            git::start_afresh_at(root, &before)?;
            return Ok(Err(
                "Work that has landed has made the same change, so it may be a duplicate.".into(),
            ));
        }
        Ok(Ok(picked))
    }

    /// Returns its address, if the run opens them. A failure ends the run.
    fn open_pull_request(
        &self,
        candidate: &Candidate,
        commit: &CommitId,
        verified: &Verified,
    ) -> Option<String> {
        if !self.run.request.opens_pull_requests {
            return None;
        }
        match pull_request::open(self.run, candidate, commit, verified) {
            Ok(address) => Some(address),
            Err(error) => {
                self.run.watcher.say(&format!("{} has no pull request: {error}", candidate.id));
                self.run.fail(error);
                None
            }
        }
    }

    /// The tip, which another machine or the branch's owner may have moved.
    fn follow_branch(&self) -> Result<CommitId> {
        let (run, known) = (self.run, self.run.tip()?);
        let now = run.read_branch()?;
        if now.as_ref() == Some(&known) {
            return Ok(known);
        }
        let Some(now) = now.filter(|now| git::is_ancestor(&run.home.root, &known, now)) else {
            let name = text::shell_quote(&run.landing.name);
            return Err(Error::refused(
                Code::RunStopped,
                format!("{name} was rewritten during the run"),
            )
            .hint(format!("if you meant that, run again; its last verified commit is {known}")));
        };
        run.accept_tip(&now);
        run.follow_remote(&now);
        Ok(now)
    }

    /// Judges the queue's worktree against `tip`. The inner error is the commits' fault.
    fn verify(&self, tip: &CommitId) -> Result<Result<Verified, String>> {
        let (run, repo) = (self.run, repo_at(&prepare::queue_folder(self.run))?);
        let rules = git::file_at(&repo.root, tip, CONFIG_PATH).unwrap_or_default();
        let verified = run.set_up(&repo, &Config::parse(&rules)?).and_then(|()| {
            let with_receipt = run.request.opens_pull_requests;
            verify::verify(
                &run.open(&repo.root)?,
                Scope::Since(tip.to_string()),
                with_receipt,
                Box::new(Silent),
            )
        });
        let verified = match verified {
            Ok(verified) => verified,
            Err(error) if error.kind == Kind::Environment && error.code != Code::RunStopped => {
                return Err(error);
            }
            Err(error) => {
                return Ok(Err(format!("It cannot be verified on the merged tree: {error}")));
            }
        };
        let changed = git::changes_between(&repo.root, Some(tip), "HEAD")?;
        let is_from_setup = |finding: &Finding| {
            finding.kind == "no-item" && !changed.iter().any(|change| change.path == finding.path)
        };
        let refuses = |finding: &&Finding| match finding.kind.as_str() {
            "provisional" => !takes_provisional_work(run),
            kind => {
                (finding.severity == Severity::Error || ALSO_REFUSED.contains(&kind))
                    && !is_from_setup(finding)
            }
        };
        let faults: Vec<&Finding> = verified.findings.iter().filter(refuses).collect();
        if faults.iter().any(|finding| finding.kind == "already-broken") {
            git::start_afresh_at(&repo.root, tip)?;
            soundness::require_sound(run, &repo)?;
        }
        if faults.is_empty() {
            return Ok(Ok(verified));
        }
        let mut reason = "`verify` refuses the merged tree.".to_owned();
        for Finding { kind, path, line, message, output, .. } in faults.into_iter().take(6) {
            reason += &format!("\n- {path}:{line}: {message}");
            if kind == "workflow-changed" {
                reason += ". Only a person changes the rules, so put the file back";
            }
            // The log goes with the queue's worktree.
            let lines = output.iter().flat_map(|it| it.lines());
            reason
                .extend(lines.filter(|it| !it.starts_with(WHOLE_LOG)).map(|it| format!("\n{it}")));
        }
        Ok(Err(reason))
    }
}
