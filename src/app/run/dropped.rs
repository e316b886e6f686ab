//! An item that a person drops after a run has begun it. Its record lands and its code does not.
//! That code is kept under `refs/dropped/`, as is all other work that leaves with its worktree.

use std::path::Path;

use super::desk::Desk;
use super::hand_in;
use super::landed::DECISION_TRAILER;
use super::shared::{Run, head_of};
use crate::app::project::local;
use crate::error::Result;
use crate::store::config::Config;
use crate::store::git::{self, Ceremony, CommitId, FileChange};
use crate::store::repo::Repo;
use crate::store::{files, text};
use crate::work::catalog::is_work_file;
use crate::work::id::ItemId;
use crate::work::item::Item;

/// Commits the work file and the documents that the desk has, in the worktree at `root`.
pub fn land_record(run: &Run<'_>, desk: &Desk, root: &Path) -> Result<()> {
    let project = run.open(&desk.root)?;
    let item = project.find(&desk.id)?;
    let documents = project.document_paths(&item);
    let mut paths: Vec<String> = documents.into_iter().map(|(_, path)| path).collect();
    paths.retain(|path| project.repo.exists(path));
    paths.push(item.path().to_owned());
    loop {
        let tip = run.read_branch()?.map_or_else(|| run.tip(), Ok)?;
        git::start_afresh_at(root, &tip)?;
        let there = run.open(root)?;
        there.checked_catalog()?;
        let open = there.find(&desk.id)?;
        if !open.is_open() {
            return Ok(());
        }
        // Its folder may follow its status.
        files::remove(&there.repo.contained(open.path())?)?;
        for path in &paths {
            local::copy(&project.repo, &there.repo, path)?;
        }
        git::stage_all(root)?;
        let id = item.id.as_str();
        git::commit_staged(
            root,
            &format!("Drop {id}\n\n{DECISION_TRAILER}: {id}\n"),
            Ceremony::Signed,
        )?;
        if run.move_branch(Some(&tip), &head_of(root)?)? {
            return Ok(());
        }
    }
}

/// Keeps the desk's work where nothing merges it, and gives that reference, if there is work.
pub fn keep_work(run: &Run<'_>, desk: &Desk) -> Result<Option<String>> {
    let Some(commit) = all_committed(run, desk)? else { return Ok(None) };
    if !desk.has_work() && !changes_the_project(run, &commit)? {
        return Ok(None);
    }
    keep(run, desk, &commit).map(Some)
}

/// The `reference` of the work that is kept for `id`, with what a person would not look for there.
pub fn describe(run: &Run<'_>, reference: &str, id: &ItemId) -> Result<String> {
    let (root, paths) = (&run.home.root, Config::load(&run.home)?.paths);
    let changes = changes_off_the_tip(run, reference)?;
    let mut words = reference.to_owned();
    let is_parked_code = |path: &&String| paths.is_own(path) && path.ends_with(".diff");
    if let Some(diff) = changes.iter().map(|change| &change.path).find(is_parked_code) {
        words += &format!(" (its parked code is in {diff} there)");
    }
    // These leave the backlog with it, unless the checkout has taken them over.
    let added = added_work_files(&changes).filter(|path| !run.home.exists(path));
    let filed = added.filter_map(|path| Item::at_commit(root, reference, path));
    let filed = Vec::from_iter(filed.map(|item| item.id).filter(|other| other != id));
    if !filed.is_empty() {
        words += &format!(", with the items that were filed there: {}", text::some_of(&filed, 8));
    }
    Ok(words)
}

pub fn added_work_files(changes: &[FileChange]) -> impl Iterator<Item = &str> {
    let added = changes.iter().filter(|change| change.before.mode == git::Mode::Absent);
    added.map(|change| change.path.as_str()).filter(|path| is_work_file(path))
}

/// A person may have written in a worktree before any agent did.
fn changes_the_project(run: &Run<'_>, commit: &CommitId) -> Result<bool> {
    let changes = changes_off_the_tip(run, commit)?;
    let paths = Config::load(&run.home)?.paths;
    Ok(changes.iter().any(|change| !paths.is_own(&change.path)))
}

/// What `revision` has changed since it left the landing branch.
fn changes_off_the_tip(run: &Run<'_>, revision: &str) -> Result<Vec<FileChange>> {
    let base = git::last_shared_commit(&run.home.root, revision, &[run.tip()?.to_string()]);
    git::changes_between(&run.home.root, base.as_deref(), revision)
}

/// The same for a desk whose commit has landed, and in which someone may have written since.
pub fn keep_late_work(run: &Run<'_>, desk: &Desk) -> Result<Option<String>> {
    let Some(handed_in) = &desk.handed_in else { return keep_work(run, desk) };
    let late = all_committed(run, desk)?.filter(|commit| **commit != **handed_in);
    late.map(|commit| keep(run, desk, &commit)).transpose()
}

/// Moves the desk's branch to its worktree's `HEAD`, which an agent may have taken elsewhere. No other
/// branch may be committed to.
pub fn take_branch_to_head(run: &Run<'_>, desk: &Desk) -> Result<()> {
    if let Some(left) = desk.commit_left_behind(run) {
        let (id, reference) = (&desk.id, keep(run, desk, &left)?);
        run.watcher
            .say(&format!("{id}: its worktree has left its branch, which is kept as {reference}"));
    }
    let _turn = run.lock_worktrees();
    git::take_branch_here(&desk.root, &desk.branch)
}

/// Keeps the commits that only the worktree's own files in git lead to, for when it is removed.
pub fn keep_stray_commits(run: &Run<'_>, desk: &Desk, repo: &Repo) -> Result<()> {
    let autostashes = ["rebase-merge/autostash", "rebase-apply/autostash", "MERGE_AUTOSTASH"];
    let autostashes =
        autostashes.iter().filter_map(|name| git::commit(&repo.root, repo.pending(name)?.trim()));
    for commit in autostashes.chain(git::left_while_detached(&repo.root)) {
        if git::refs_containing(&repo.root, &commit).is_empty() {
            let reference = format!("refs/dropped/{}-{}", desk.branch, text::prefix(&commit, 8));
            git::keep_commit(&run.home.root, &reference, &commit)?;
            run.watcher
                .say(&format!("{}: work that is on no branch is kept as {reference}", desk.id));
        }
    }
    Ok(())
}

fn all_committed(run: &Run<'_>, desk: &Desk) -> Result<Option<CommitId>> {
    if desk.is_ready && desk.root.exists() {
        hand_in::save_draft(run, desk)?;
    }
    Ok(desk.branch_commit(run))
}

pub fn keep(run: &Run<'_>, desk: &Desk, commit: &CommitId) -> Result<String> {
    let mut reference = format!("refs/dropped/{}", desk.branch);
    // An earlier attempt may be kept there already.
    if git::commit(&run.home.root, &reference).is_some_and(|kept| kept != *commit) {
        reference += &format!("-{}", text::prefix(commit, 8));
    }
    git::keep_commit(&run.home.root, &reference, commit)?;
    Ok(reference)
}
