//! Makes a commit of the backlog that the user has not committed. It follows the last such commit, so
//! that git merges only what the user has changed since.

use std::collections::BTreeSet;
use std::path::Path;

use super::merging;
use super::shared::{head_of, repo_at};
use crate::app::project::{Project, local};
use crate::error::Result;
use crate::store::files;
use crate::store::git::{self, Ceremony, CommitId};
use crate::work::copies::BACKLOG_TRAILER;

/// The commit with the files of `head` and the checkout's `paths`, made in the worktree at `root`.
pub fn snapshot(
    project: &Project,
    root: &Path,
    head: &CommitId,
    paths: &BTreeSet<String>,
    tip: Option<&CommitId>,
) -> Result<CommitId> {
    let snapshots = tip.map(|tip| git::trailers(root, tip, BACKLOG_TRAILER)).unwrap_or_default();
    let earlier = snapshots.into_iter().find(|(_, made_on)| git::is_ancestor(root, made_on, head));
    let earlier = earlier.map(|(commit, _)| commit).filter(|it| !git::is_ancestor(root, it, head));
    if paths.is_empty() && earlier.is_none() {
        return Ok(head.clone());
    }
    git::start_afresh_at(root, head)?;
    if let Some(earlier) = &earlier {
        git::add_parents(root, &[earlier])?;
    }
    let there = repo_at(root)?;
    for path in paths {
        if project.repo.exists(path) {
            project.repo.require_no_link(path)?;
            local::copy(&project.repo, &there, path)?;
        } else {
            files::remove(&there.contained(path)?)?;
        }
    }
    git::stage(root, &Vec::from_iter(paths.iter().map(String::as_str)))?;
    if let Some(earlier) = &earlier {
        let mut changes = git::staged_changes(root, Some(earlier))?;
        // A file that has gone may only be stashed, or on another machine.
        changes.retain(|change| {
            there.exists(&change.path) || git::file_at(root, head, &change.path).is_some()
        });
        if changes.is_empty() && git::is_ancestor(root, head, earlier) {
            return Ok(earlier.clone());
        }
        keep_vanished_files(project, root, head, earlier)?;
    }
    let made_on = head_of(&project.repo.root)?;
    let message =
        format!("Add the backlog that was not committed\n\n{BACKLOG_TRAILER}: {made_on}\n");
    git::commit_staged(root, &message, Ceremony::Signed)?;
    // A rebase leaves out a merge, and with it whatever only that merge has changed.
    if let Some(earlier) = &earlier {
        let whole = head_of(root)?;
        let parent = plain_merge(root, head, earlier)?;
        git::start_afresh_at(root, &whole)?;
        git::uncommit_to(root, &parent)?;
        git::commit_staged(root, &message, Ceremony::Signed)?;
    }
    head_of(root)
}

/// Follows both, with no change of its own. In a conflict, `head` has the say.
fn plain_merge(root: &Path, head: &CommitId, earlier: &CommitId) -> Result<CommitId> {
    if git::is_ancestor(root, head, earlier) {
        return Ok(earlier.clone());
    }
    git::start_afresh_at(root, head)?;
    for path in git::begin_merge_with_exact_renames(root, earlier)? {
        merging::settle(root, &path, git::file_at(root, head, &path))?;
    }
    git::commit_staged(root, "Merge the backlog that a run has taken\n", Ceremony::Signed)?;
    head_of(root)
}

/// Takes over the files that only the earlier snapshot has, so that their absence removes nothing.
fn keep_vanished_files(
    project: &Project,
    root: &Path,
    head: &CommitId,
    earlier: &CommitId,
) -> Result<()> {
    let there = repo_at(root)?;
    let made_on = git::last_shared_commit(root, earlier, &[head.to_string()]);
    for change in git::changes_between(root, made_on.as_deref(), earlier)? {
        if !there.exists(&change.path)
            && !project.repo.exists(&change.path)
            && let Some(bytes) = git::blob_bytes(root, &format!("{earlier}:{}", change.path))
        {
            there.write(&change.path, bytes)?;
            git::stage(root, &[&change.path])?;
        }
    }
    Ok(())
}
