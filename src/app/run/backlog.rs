//! Brings the user's checkout to the landing branch: its commits, and the backlog that is not
//! committed.

use std::collections::BTreeSet;
use std::path::Path;

use super::kinship;
use super::merging::merge;
use super::shared::{Run, head_of};
use super::snapshot::snapshot;
use crate::app::notes::Notes;
use crate::app::project::Project;
use crate::clients;
use crate::error::{Code, Error, Result};
use crate::store::git::{self, CommitId};
use crate::store::{globs, secrets, text};
use crate::work::item::Item;

const BUILT_ON_REWRITTEN: &str = "you have rewritten a commit that landed work was built on; `git log sprag/landed -- FILE` names that work, and `sprag reject ID --reason R` has it done again";

/// sprag's own files that differ from `HEAD`, but for those of items whose code is here too.
pub fn uncommitted(project: &Project) -> Result<BTreeSet<String>> {
    let wiring: Vec<String> = clients::ALL
        .iter()
        .flat_map(|client| client.pieces(&project.repo, false))
        .filter(|piece| !piece.is_private)
        .map(|piece| piece.path)
        .chain([".gitattributes".to_owned()])
        .collect();
    let is_wiring = |path: &String| {
        wiring.contains(path)
            && project
                .repo
                .read(path)
                .is_ok_and(|it| !secrets::has_credential(&it.unwrap_or_default()))
    };
    let dirty = git::status(&project.repo.root)?.paths();
    let mut paths = dirty.clone();
    paths.retain(|path| project.config.paths.is_own(path) || is_wiring(path));

    for item in with_own_code(project, &dirty) {
        for path in files_of(project, &item).into_iter().chain(item.saved_diffs()) {
            paths.remove(&path);
        }
    }
    Ok(paths)
}

/// Its work file, its documents and its summary.
pub fn files_of(project: &Project, item: &Item) -> Vec<String> {
    let documents = project.document_paths(item).into_iter().map(|(_, path)| path);
    documents.chain([item.path().to_owned(), Notes::of(project).summary_path(&item.id)]).collect()
}

/// The items among the `dirty` files that someone has worked on in the checkout.
fn with_own_code(project: &Project, dirty: &BTreeSet<String>) -> Vec<Item> {
    let files = dirty.iter().filter(|path| globs::is_under(path, &project.config.paths.work));
    let items = files.filter_map(|path| Item::load(&project.repo, path).ok()?);
    let has_code = |item: &Item| {
        project.position(item).is_ok_and(|at| at.has_reached_code(&item.history()))
            && !rests_on_committed_code(project, item, dirty)
            && !has_ended_on_committed_code(item, dirty)
    };
    items.filter(has_code).collect()
}

/// The items whose work in the checkout is not committed. A run must not take a copy of that, since
/// it would meet the same code again once the user commits.
pub fn begun_in_checkout(project: &Project) -> Result<Vec<Item>> {
    Ok(with_own_code(project, &git::status(&project.repo.root)?.paths()))
}

/// Tells of work that a run will not see, and that nobody is busy with.
pub fn warn_of_uncommitted_work(project: &Project) -> Result<()> {
    let items = begun_in_checkout(project)?;
    let is_left = |item: &&Item| !item.is_open() || project.claims().live(&item.id).is_none();
    let left = Vec::from_iter(items.iter().filter(is_left).map(|item| &item.id));
    if !left.is_empty() {
        project.warn(format!(
            "commit {} with its code; until then a run sees neither, and takes no item that waits for it",
            text::some_of(&left, 4)
        ));
    }
    Ok(())
}

/// Whether all the code of an open item is committed, and nobody is at work on it here.
fn rests_on_committed_code(project: &Project, item: &Item, dirty: &BTreeSet<String>) -> bool {
    item.is_open()
        && project.claims().live(&item.id).is_none_or(|claim| claim.worktree != project.repo.root)
        && project.changes_of(item).is_ok_and(|it| it.keys().all(|path| !dirty.contains(path)))
}

/// Then only its record is news, as after a later approval or a drop.
fn has_ended_on_committed_code(item: &Item, dirty: &BTreeSet<String>) -> bool {
    !item.is_open() && item.evidence().changes.keys().all(|path| !dirty.contains(path))
}

/// The commit from which the run starts, made in the worktree at `root`. The branch is not moved.
pub fn gather(
    run: &Run<'_>,
    project: &Project,
    root: &Path,
    tip: Option<&CommitId>,
) -> Result<CommitId> {
    let head = head_of(&project.repo.root)?;
    let paths = uncommitted(project)?;
    if let Some(checkout) = run.landing.checkout.as_ref().filter(|_| !paths.is_empty()) {
        let (name, paths) = (&run.landing.name, text::some_of(&Vec::from_iter(&paths), 3));
        let message = format!(
            "{name} is checked out in {}, and you have not committed {paths}",
            checkout.root.display()
        );
        let way = if run.landing.is_own() {
            "switch to another branch there, or run `git switch --detach` there"
        } else {
            "commit them, or leave out `--into`"
        };
        return Err(Error::refused(Code::RunStopped, message).hint(way));
    }
    let local = run.landing.local(&project.repo);
    let mut sources: Vec<CommitId> = tip.cloned().into_iter().chain(local).collect();
    let branch = sources.first().cloned();
    let mut followed = None;
    if run.landing.is_own() {
        if let Some(branch) = &branch {
            sources.extend(joined_copies(run, project, root, &head, branch)?);
        }
        let checkout = followed.insert(kinship::follow_rewrite(run, project, root, &head, tip)?);
        sources.push(snapshot(project, root, &checkout.commit, &paths, branch.as_ref())?);
    } else if sources.is_empty() || sources.iter().any(|it| git::is_ancestor(root, &head, it)) {
        // A branch of the user's own is given no commit of theirs that it lacks.
        sources.push(snapshot(project, root, &head, &paths, branch.as_ref())?);
    }
    let is_rewritten = followed.as_ref().is_some_and(|it| it.commit != head);
    let mut merged = sources.first().unwrap_or(&head).clone();
    for source in sources {
        merged = merge(run, project, root, &merged, &source).map_err(|error| {
            if is_rewritten && error.code == Code::RunStopped {
                error.hint(BUILT_ON_REWRITTEN)
            } else {
                error
            }
        })?;
    }
    if is_rewritten {
        project.warn(format!("you have rewritten your history since the last run; the files of {} follow that, but it keeps the old commits, so if you change back, run again before you merge", run.landing.name));
    }
    if let Some(followed) = &followed {
        kinship::note_beginning(run, &head, followed, &merged, tip)?;
    }
    git::start_afresh_at(root, &merged).map(|()| merged)
}

/// A commit that follows each copy of landed work in `head`, and what it was copied from.
fn joined_copies(
    run: &Run<'_>,
    project: &Project,
    root: &Path,
    head: &CommitId,
    branch: &CommitId,
) -> Result<Option<CommitId>> {
    let mut joined: Option<CommitId> = None;
    for copy in kinship::copies(project, head, branch)? {
        let original = match &joined {
            Some(earlier) => merge(run, project, root, &copy.original, earlier),
            None => Ok(copy.original),
        };
        // A copy that was made with conflicts is left to the merge of the whole checkout.
        joined =
            original.and_then(|it| merge(run, project, root, &it, &copy.commit)).ok().or(joined);
    }
    Ok(joined)
}
