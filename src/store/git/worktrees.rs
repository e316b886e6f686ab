//! Makes, moves and removes the worktrees and branches of a run.

use std::path::Path;

use super::ids::CommitId;
use super::program::{command, output, run};
use crate::error::Result;

pub fn is_branch_name(root: &Path, name: &str) -> bool {
    !name.starts_with('-')
        && name != "HEAD"
        && run(root, &["check-ref-format", &format!("refs/heads/{name}")]).is_ok()
}

/// A worktree of `revision`, which is checked out as a branch if it is one's name.
pub fn add_worktree(root: &Path, folder: &Path, revision: &str) -> Result<()> {
    // Twice, so that the record of one that a kill left half made does not stand in the way.
    let add = ["worktree", "add", "--quiet", "--force", "--force"];
    run(root, &[&add[..], &[&folder.to_string_lossy(), revision]].concat()).map(drop)
}

/// With all that is in it.
pub fn remove_worktree(root: &Path, folder: &Path) -> Result<()> {
    run(root, &["worktree", "remove", "--force", "--force", &folder.to_string_lossy()]).map(drop)
}

/// Links a worktree to its repository again, after one of them was moved.
pub fn repair_worktree(root: &Path, folder: &Path) -> Result<()> {
    run(root, &["worktree", "repair", &folder.to_string_lossy()]).map(drop)
}

/// Detaches `HEAD` at `commit`, and discards all else but ignored files.
pub fn start_afresh_at(root: &Path, commit: &str) -> Result<()> {
    // A new worktree has no submodules yet, and git fails if it is set to go into them.
    run(root, &["checkout", "--quiet", "--force", "--no-recurse-submodules", "--detach", commit])?;
    run(root, &["clean", "--quiet", "--force", "-d"]).map(drop)
}

/// Moves a branch only if it is still at `old`; with none, only if it does not exist.
pub fn swap_branch(root: &Path, name: &str, old: Option<&CommitId>, new: &CommitId) -> Result<()> {
    let (name, old) = (format!("refs/heads/{name}"), old.map_or("", |old| &**old));
    run(root, &["update-ref", "-m", "sprag run", &name, new, old]).map(drop)
}

/// Keeps a commit under a ref that is no branch. What the ref held before stays in its log.
pub fn keep_commit(root: &Path, reference: &str, commit: &CommitId) -> Result<()> {
    run(root, &["update-ref", "--create-reflog", reference, commit]).map(drop)
}

pub fn delete_branch(root: &Path, name: &str) -> Result<()> {
    run(root, &["update-ref", "-d", &format!("refs/heads/{name}")]).map(drop)
}

#[cfg(windows)]
const NEW_PROCESS_GROUP: u32 = 0x200;

/// Gives the files what `HEAD` has gained since `old`, after the branch was moved from elsewhere. Git refuses
/// if that would lose an edit.
pub fn follow_head(root: &Path, old: &str) -> Result<()> {
    run(root, &["update-index", "-q", "--refresh"])?;
    run(root, &["read-tree", "-m", "-u", old, "HEAD"]).map(drop)
}

/// Moves the branch that is checked out, and its files. Git refuses if that would lose an edit.
pub fn fast_forward(root: &Path, commit: &CommitId) -> Result<()> {
    // With `--squash` among the branch's `mergeOptions`, git would succeed and move nothing.
    let careful = ["--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore"];
    let mut merge = command(root, &[&["merge", "--quiet"], &careful[..], &[commit]].concat());
    // Out of reach of Ctrl-C, which would leave some of the commit's files in the user's checkout.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut merge, 0);
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(&mut merge, NEW_PROCESS_GROUP);
    output(merge, &[]).map(drop)
}

/// Checks a branch out by moving it to `HEAD`. No file changes.
pub fn take_branch_here(root: &Path, name: &str) -> Result<()> {
    run(root, &["checkout", "--quiet", "--no-recurse-submodules", "-B", name]).map(drop)
}
