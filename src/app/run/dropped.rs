//! An item that a person drops after a run has begun it. Its record lands and its code does not.

use std::path::Path;

use super::desk::Desk;
use super::hand_in;
use super::landed::DECISION_TRAILER;
use super::shared::{Run, head_of};
use crate::app::project::local;
use crate::error::Result;
use crate::store::git::{self, Ceremony};
use crate::store::{files, text};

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
    if desk.is_ready && desk.root.exists() {
        hand_in::save_draft(run, desk)?;
    }
    let Some(commit) = desk.branch_commit(run).filter(|_| desk.has_work()) else {
        return Ok(None);
    };
    let mut reference = format!("refs/dropped/{}", desk.branch);
    // An earlier attempt may be kept there already.
    if git::commit(&run.home.root, &reference).is_some_and(|kept| kept != commit) {
        reference += &format!("-{}", text::prefix(&commit, 8));
    }
    git::keep_commit(&run.home.root, &reference, &commit)?;
    Ok(Some(reference))
}
