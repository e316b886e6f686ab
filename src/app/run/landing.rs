//! The branch on which work lands. It moves only by compare-and-swap: in this repository, or with
//! `claims.remote` by a push that is refused if another machine came first.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::shared::Run;
use crate::app::project::Project;
use crate::error::{Code, Error, Result};
use crate::store::git::{self, CommitId, Remote};
use crate::store::progress::Silent;
use crate::store::repo::Repo;
use crate::store::{state, text};
use crate::work::copies::LANDING_BRANCH;
use crate::work::item::Item;

/// In the run's state: the last commits that sprag has meant to put on its own branch, the latest
/// first. There are several since a person's command may race with a run, and one of them loses.
const VERIFIED: &str = "verified.json";
const VERIFIED_KEPT: usize = 4;

/// In the run's state: the verified commit that a checkout of the branch has yet to move to.
const ARRIVING: &str = "arriving.json";

pub struct Landing {
    pub name: String,
    pub remote: Option<String>,
    /// The user's worktree that has it checked out.
    pub checkout: Option<Repo>,
    /// The latest commit that this run has found sound there.
    tip: Mutex<Option<CommitId>>,
}

impl Landing {
    pub fn new(project: &Project, name: Option<&str>) -> Result<Self> {
        let name = name.unwrap_or(LANDING_BRANCH);
        if !git::is_branch_name(&project.repo.root, name) {
            let message = format!("`{}` cannot be a branch's name", text::clip(name, 80));
            return Err(Error::input(Code::BadValue, message).hint("give another `--into`"));
        }
        let remote = if project.caller.offline { None } else { project.claims().remote_name() };
        Ok(Self {
            name: name.to_owned(),
            remote: remote.map(str::to_owned),
            checkout: project.repo.worktrees().into_iter().find(|it| it.has_checked_out(name)),
            tip: Mutex::default(),
        })
    }

    /// Whether it is sprag's own, which follows the user's checkout and which nobody else moves.
    pub fn is_own(&self) -> bool {
        self.name == LANDING_BRANCH
    }

    pub fn is_default_branch(&self, repo: &Repo) -> bool {
        git::may_be_default_branch(&repo.root, &self.name)
    }

    pub fn local(&self, repo: &Repo) -> Option<CommitId> {
        git::branch_commit(&repo.root, &self.name)
    }

    fn known(&self) -> MutexGuard<'_, Option<CommitId>> {
        self.tip.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Run<'_> {
    /// The commit that new work starts from.
    pub fn tip(&self) -> Result<CommitId> {
        let message = format!("the branch {} is gone", self.landing.name);
        self.landing.known().clone().ok_or_else(|| Error::environment(Code::RunStopped, message))
    }

    pub fn accept_tip(&self, commit: &CommitId) {
        *self.landing.known() = Some(commit.clone());
    }

    /// Where the branch is now. Whatever is built on it counts as verified, so it must be.
    pub fn read_branch(&self) -> Result<Option<CommitId>> {
        let now = self.branch_commit()?;
        if let Some(now) = &now {
            self.require_unmoved(now)?;
        }
        Ok(now)
    }

    /// By the word of whoever decides it.
    fn branch_commit(&self) -> Result<Option<CommitId>> {
        let Some(remote) = &self.landing.remote else { return Ok(self.landing.local(&self.home)) };
        let _turn = self.lock_worktrees();
        self.remote(remote).fetch_branch(&self.landing.name)
    }

    /// Moves the branch to `new`, which follows `old`. False if it is no longer at `old`.
    pub fn move_branch(&self, old: Option<&CommitId>, new: &CommitId) -> Result<bool> {
        if self.landing.is_own() {
            let mut verified = self.verified_commits();
            verified.insert(0, new.to_string());
            verified.truncate(VERIFIED_KEPT);
            state::write(&self.state(), VERIFIED, &verified)?;
        }
        let moved = match &self.landing.remote {
            Some(remote) => self.remote(remote).push_branch(&self.landing.name, new),
            None => self.move_local(old, new),
        };
        if let Err(error) = moved {
            // A push can arrive and still fail to say so.
            match self.branch_commit()? {
                Some(now) if git::is_ancestor(&self.home.root, new, &now) => {}
                now if now.as_ref() == old => return Err(error),
                _ => return Ok(false),
            }
        }
        self.accept_tip(new);
        self.follow_remote(new);
        Ok(true)
    }

    /// As [`Self::move_branch`], for a person's command, which does not try again by itself.
    pub fn move_branch_or_refuse(&self, old: Option<&CommitId>, new: &CommitId) -> Result<()> {
        if self.move_branch(old, new)? {
            return Ok(());
        }
        Err(Error::refused(Code::ChangedMeanwhile, format!("{} has moved", self.landing.name))
            .hint("run the command again"))
    }

    /// Refuses sprag's own branch if it has work that no run verified and the user has not merged.
    fn require_unmoved(&self, now: &CommitId) -> Result<()> {
        if !self.landing.is_own() || self.landing.remote.is_some() {
            return Ok(());
        }
        let root = &self.home.root;
        let mut known = self.verified_commits();
        if known.iter().any(|commit| **commit == **now) {
            return Ok(());
        }
        known.retain(|commit| git::commit(root, commit).is_some());
        let behind = known.iter().find(|commit| git::is_ancestor(root, commit, now));
        let Some(verified) = behind.or(known.first()) else { return Ok(()) };
        if git::is_ancestor(root, now, verified) || git::is_in_head(root, now) {
            return Ok(());
        }
        // A person may have approved or answered there.
        let is_open = |commit: &str, path: &str| {
            Item::at_commit(root, commit, path).map(|item| item.is_open())
        };
        let is_paperwork = |path: &str| {
            is_open(now, path).is_some_and(|open| is_open(verified, path) == Some(open))
        };
        if git::changes_between(root, Some(verified), now)?
            .iter()
            .all(|it| it.path.ends_with(".md") && is_paperwork(&it.path))
        {
            return Ok(());
        }
        let message = format!("{LANDING_BRANCH} was moved, and not by a run");
        Err(Error::refused(Code::RunStopped, message).hint(format!(
            "see `git log {verified}..{LANDING_BRANCH}`; then merge the branch to keep that, or run `git branch -f {LANDING_BRANCH} {verified}`"
        )))
    }

    fn verified_commits(&self) -> Vec<String> {
        state::read(&self.state(), VERIFIED).unwrap_or_default()
    }

    /// Brings the local branch up to the remote's. It is only a copy, so a failure is passed over.
    pub fn follow_remote(&self, tip: &CommitId) {
        if self.landing.remote.is_none() {
            return;
        }
        let local = self.landing.local(&self.home);
        if local.as_ref().is_none_or(|local| git::is_ancestor(&self.home.root, local, tip)) {
            let _ = self.move_local(local.as_ref(), tip);
        }
    }

    fn move_local(&self, old: Option<&CommitId>, new: &CommitId) -> Result<()> {
        let name = &self.landing.name;
        // The user may have switched branches since the run began.
        let mut theirs = self.home.worktrees();
        theirs.retain(|it| !it.root.starts_with(&self.folder));
        // To abort the rebase would take the landed work off the branch again.
        if let Some(rebasing) = theirs.iter().find(|repo| repo.is_rebasing(name)) {
            let message = format!("{name} is being rebased in {}", rebasing.root.display());
            return Err(Error::refused(Code::RunStopped, message)
                .hint("finish or abort that, and run again"));
        }
        match theirs.iter().find(|repo| repo.has_checked_out(name)) {
            Some(checkout) => self.move_checkout(checkout, new),
            None => git::swap_branch(&self.home.root, name, old, new),
        }
    }

    fn move_checkout(&self, checkout: &Repo, new: &CommitId) -> Result<()> {
        state::write(&self.state(), ARRIVING, &new.to_string())?;
        git::fast_forward(&checkout.root, new).map_err(|error| {
            let way = match self.landing.is_own() {
                true => "run `git stash -u` there, switch to another branch, and try again",
                false => "commit them or run `git stash -u`, and run again",
            };
            match edits_in_the_way(checkout, new) {
                Some(refusal) => refusal.hint(way),
                None => error.hint(
                    "mend that and give the same command again; do not commit the files that git has half brought in",
                ),
            }
        })?;
        state::remove(&self.state(), ARRIVING)
    }

    /// Git writes a landing's files before it moves the branch, and may have been killed in between.
    pub fn finish_landing(&self) -> Result<()> {
        let Some(checkout) = &self.landing.checkout else { return Ok(()) };
        let root = &checkout.root;
        let meant =
            state::read(&self.state(), ARRIVING).and_then(|it: String| git::commit(root, &it));
        let Some(meant) = meant.filter(|meant| git::is_ancestor(root, "HEAD", meant)) else {
            return Ok(());
        };
        let arriving = git::changes_between(root, Some("HEAD"), &meant)?;
        let mut written = Vec::from_iter(arriving.iter().map(|change| change.path.as_str()));
        written.retain(|path| is_as_in(&meant, checkout, path));
        if written.is_empty() {
            return Ok(());
        }
        git::stage(root, &written)?;
        self.move_checkout(checkout, &meant).map_err(|error| match error.code {
            // To commit the edits would commit half of the item with them.
            Code::RunStopped => error.hint(
                "a landing was cut short, so commit nothing yet; run `git stash -u`, run again, and take your own edits from the stash",
            ),
            _ => error,
        })?;
        self.watcher.say(&format!(
            "finished the landing of {}, which was cut short",
            text::prefix(&meant, 8)
        ));
        Ok(())
    }

    pub fn remote<'r>(&'r self, name: &'r str) -> Remote<'r> {
        // Code takes longer to send than a claim, and a pre-push hook may run tests.
        let timeout = std::time::Duration::from_secs(30 * 60);
        Remote { repo: &self.home, name, timeout, progress: &Silent, obstacle: None }
    }
}

/// The refusal for a checkout whose uncommitted edits keep it from moving to `new`, if it has any.
fn edits_in_the_way(checkout: &Repo, new: &CommitId) -> Option<Error> {
    let arriving = git::changes_between(&checkout.root, Some("HEAD"), new).ok()?;
    let mut paths = Vec::from_iter(git::status(&checkout.root).ok()?.paths());
    paths.retain(|path| arriving.iter().any(|change| change.path == *path));
    // Git may have written these itself, before it failed to move the branch.
    paths.retain(|path| !is_as_in(new, checkout, path));
    let message = format!(
        "landing would overwrite your uncommitted changes to {} in {}",
        text::some_of(&paths, 4),
        checkout.root.display()
    );
    (!paths.is_empty()).then(|| Error::refused(Code::RunStopped, message))
}

/// Whether the checkout's file is what `commit` would make of it.
fn is_as_in(commit: &CommitId, checkout: &Repo, path: &str) -> bool {
    let wanted = git::blob_as_checked_out(checkout, &format!("{commit}:{path}"), path);
    std::fs::read(checkout.path(path)).ok() == wanted
}
