//! All that can stop a run before a token is spent.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::desk::Desk;
use super::shared::{Run, head_of};
use super::{backlog, probe, soundness};
use crate::app::moves;
use crate::app::project::{Project, local};
use crate::app::setup::merge_driver;
use crate::clients::Client;
use crate::clients::headless::ROLE_VARIABLE;
use crate::error::{Code, Error, Result};
use crate::store::lock::Lock;
use crate::store::repo::{RUN_MARK, Repo};
use crate::store::{files, git, paths};
use crate::work::copies::RUN_BRANCHES;

const LOCK: &str = "lock";

/// What can be told without writing anything.
pub fn check(run: &Run<'_>, project: &Project) -> Result<()> {
    if std::env::var_os(ROLE_VARIABLE).is_some() {
        return Err(Error::refused(Code::PersonOnly, "a session of a run cannot start a run"));
    }
    if local::is_local(&project.repo) {
        return Err(Error::refused(
            Code::RunStopped,
            "a run lands work files in git, and `init --local` keeps them out",
        )
        .hint("run `sprag init` in a clone of your own"));
    }
    require_git_at_rest(&project.repo)?;
    let folder = RUN_BRANCHES.trim_end_matches('/');
    if git::branch_commit(&project.repo.root, folder).is_some() {
        let message =
            format!("git allows no branch under {RUN_BRANCHES} beside your branch {folder}");
        return Err(Error::refused(Code::RunStopped, message)
            .hint(format!("rename it, as with `git branch -m {folder} try-{folder}`")));
    }
    head_of(&project.repo.root)?;
    project.workflow()?;
    git::check_identity(&project.repo.root)?;
    run.crew.require_agents(&project.repo)?;
    if run.request.opens_pull_requests {
        super::pull_request::check(run)?;
    }
    Ok(())
}

/// What is staged or committed in the middle of a git command is lost when that is aborted.
pub fn require_git_at_rest(repo: &Repo) -> Result<()> {
    let message = match repo.unfinished_command() {
        Some(command) => format!("a `git {command}` is under way in your checkout"),
        None if git::unmerged_paths(&repo.root)?.is_empty() => return Ok(()),
        None => "your checkout has files in conflict".to_owned(),
    };
    Err(Error::refused(Code::RunStopped, message).hint("finish or abort that first"))
}

/// One run at a time has the folder. The lock ends with the process.
pub fn take_folder(run: &mut Run<'_>) -> Result<Lock> {
    let lock =
        Lock::named(&run.state(), LOCK, Duration::from_secs(1)).map_err(|error| {
            match error.code {
                Code::Busy => Error::refused(
                    Code::Busy,
                    "another run, or a rejection, is at work in this repository",
                )
                .hint("wait for it; for more agents, give one run more `--jobs`"),
                _ => error,
            }
        })?;
    for desk in Desk::all(run) {
        desk.require_own(run)?;
        desk.follow_branch()?;
    }
    make_folder(run).map(|()| lock)
}

/// An amendment that was undone with git leaves its claim, for which the checkout's closed copy would
/// outrank the run's.
pub fn release_closed(project: &Project) -> Result<()> {
    for claim in project.claims().here() {
        if project.find(&claim.id).is_ok_and(|item| !item.is_open()) {
            moves::release(project, &claim.id)?;
        }
    }
    Ok(())
}

/// Whether a process has the lock in the run's state folder.
pub fn is_taken(state: &Path) -> bool {
    Lock::named(state, LOCK, Duration::ZERO).is_err_and(|error| error.code == Code::Busy)
}

pub fn make_folder(run: &mut Run<'_>) -> Result<()> {
    let has_files =
        std::fs::read_dir(&run.folder).is_ok_and(|mut entries| entries.next().is_some());
    if has_files && !run.folder.join(RUN_MARK).exists() {
        return Err(Error::refused(
            Code::Exists,
            format!("{} is not sprag's", run.folder.display()),
        )
        .hint("move it, or run `sprag config run.folder FOLDER`"));
    }
    let made =
        files::append(&run.folder.join(RUN_MARK), b"").and_then(|_| paths::real(&run.folder));
    run.folder = made.map_err(|cause| {
        Error::io("create", &run.folder, &cause).hint("run `sprag config run.folder FOLDER`")
    })?;
    Ok(())
}

/// The worktree in which commits are verified. No item's ID starts like its name.
pub fn queue_folder(run: &Run<'_>) -> PathBuf {
    run.folder.join("_queue")
}

/// The worktree from which the ready items are read.
pub fn tip_folder(run: &Run<'_>) -> PathBuf {
    run.folder.join("_tip")
}

/// Brings the branch up to date, once the result is shown to be sound.
pub fn open_branch(run: &Run<'_>, project: &Project) -> Result<()> {
    lift_stale_lock(run);
    run.finish_landing()?;
    // A clone lacks it, and the user's merge of the branch would then find conflicts in work files.
    if !merge_driver::is_installed(&project.repo)
        && let Some(warning) = merge_driver::set_installed(&project.repo, true)
    {
        project.warn(warning);
    }
    let cache = run.seat(0).cache;
    std::fs::create_dir_all(&cache).map_err(|cause| Error::io("create", &cache, &cause))?;
    let queue = run.add_worktree(&queue_folder(run), &head_of(&project.repo.root)?, 0)?;
    loop {
        let old = run.read_branch()?;
        let start = backlog::gather(run, project, &queue.root, old.as_ref())?;
        soundness::require_sound(run, &queue)?;
        soundness::require_working_checks(run, &queue)?;
        require_wiring(run, &queue)?;
        probe::require_tests_of_own_code(run, project, &queue)?;
        if old.as_ref() == Some(&start) || run.move_branch(old.as_ref(), &start)? {
            run.accept_tip(&start);
            run.follow_remote(&start);
            return run.add_worktree(&tip_folder(run), &start, 0).map(drop);
        }
    }
}

/// A run may have been killed as it moved its branch, which takes git only a moment.
fn lift_stale_lock(run: &Run<'_>) {
    let lock = run.home.common_dir.join(format!("refs/heads/{}.lock", run.landing.name));
    let age = lock.metadata().and_then(|it| it.modified()).ok().and_then(|at| at.elapsed().ok());
    if run.landing.is_own() && age.is_some_and(|age| age > Duration::from_secs(2)) {
        let _ = files::remove(&lock);
    }
}

fn require_wiring(run: &Run<'_>, repo: &Repo) -> Result<()> {
    let wired = Client::wired(repo);
    let Some(client) = run.crew.clients().find(|client| !wired.contains(client)) else {
        return Ok(());
    };
    Err(Error::refused(
        Code::RunStopped,
        format!("{} would run without sprag's hooks", client.title),
    )
    .hint(format!("run `sprag init --agent {}`, and commit what it writes", client.name)))
}

/// Leaves only the worktrees of items that are unfinished, and the caches.
pub fn clear_away(run: &Run<'_>) {
    for root in [queue_folder(run), tip_folder(run)] {
        run.remove_worktree(&root).unwrap_or_else(|error| run.watcher.say(&error.message));
    }
    let _ = std::fs::remove_dir_all(run.bin());
    let _ = std::fs::remove_dir(run.seat(0).cache);
    remove_folder_if_empty(run);
}

pub fn remove_folder_if_empty(run: &Run<'_>) {
    if std::fs::read_dir(&run.folder).is_ok_and(|entries| entries.count() == 1) {
        let _ = files::remove(&run.folder.join(RUN_MARK));
        let _ = std::fs::remove_dir(&run.folder);
    }
}
