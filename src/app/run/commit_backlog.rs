//! `commit-backlog`: clears the way for a merge of the landing branch.

use std::collections::BTreeSet;

use serde::Serialize;

use super::backlog::uncommitted;
use super::shared::{Request, head_of};
use super::snapshot::snapshot;
use super::{landed, prepare};
use crate::app::items;
use crate::app::project::Project;
use crate::error::Result;
use crate::store::git::{self, CommitId};
use crate::store::text;
use crate::work::copies::LANDING_BRANCH;
use crate::work::fields::Status;
use crate::work::item::Item;

#[derive(Debug, Serialize)]
pub struct Committed {
    pub paths: BTreeSet<String>,
}

/// Commits the backlog in the user's checkout, on top of the copy that the run took. A merge of the
/// run's branch then keeps both what the run did to those files and what the user has done since.
pub fn commit_backlog(project: &Project, request: &Request) -> Result<Committed> {
    let (head, paths) = (head_of(&project.repo.root)?, uncommitted(project)?);
    if paths.is_empty() {
        return Ok(Committed { paths });
    }
    prepare::require_git_at_rest(&project.repo)?;
    let commit = landed::in_spare_worktree(project, request, |run, root| {
        run.add_worktree(root, &head, 0)?;
        snapshot(project, root, &head, &paths, run.landing.local(&run.home).as_ref())
    })?;
    git::stage(&project.repo.root, &Vec::from_iter(paths.iter().map(String::as_str)))?;
    stage_under_work_by_hand(project, &commit, &paths)?;
    git::fast_forward(&project.repo.root, &commit)?;
    paths.iter().for_each(|path| warn_of_unseen_words(project, path));
    Ok(Committed { paths })
}

/// The merge will put them into a closed item, where they would pass for done.
fn warn_of_unseen_words(project: &Project, path: &str) {
    let [own, landed] =
        ["HEAD", LANDING_BRANCH].map(|it| Item::at_commit(&project.repo.root, it, path));
    let Some((own, landed)) = own.zip(landed) else { return };
    let unseen = items::lost_lines(&items::description(&own), &items::description(&landed));
    if own.is_open() && landed.status() == Status::Complete && !unseen.is_empty() {
        let (id, words) = (&own.id, text::clip(&unseen.join(" … "), 200));
        project.warn(format!(
            "{id} closed without your words \"{words}\"; to have them done, run `sprag amend {id} --reason R` after the merge"
        ));
    }
}

/// The commit may hold an item as a run copied it, which someone has since begun in the checkout. Git
/// leaves a file alone if the index already has what arrives.
fn stage_under_work_by_hand(
    project: &Project,
    commit: &CommitId,
    committed: &BTreeSet<String>,
) -> Result<()> {
    let root = &project.repo.root;
    let mut arriving = git::changes_between(root, Some("HEAD"), commit)?;
    let dirty = git::status(root)?.paths();
    arriving.retain(|change| dirty.contains(&change.path) && !committed.contains(&change.path));
    git::set_staged(root, &Vec::from_iter(arriving.iter().map(|it| (it.path.as_str(), &it.after))))
}
