//! Merges the user's checkout into the landing branch, and says how they merge it back.

use std::path::Path;

use super::backlog::uncommitted;
use super::reopen;
use super::shared::{Run, head_of, repo_at};
use crate::app::project::Project;
use crate::error::{Code, Error, Result};
use crate::store::git::{self, Ceremony, CommitId};
use crate::store::{files, globs, text};
use crate::work::copies::BACKLOG_TRAILER;
use crate::work::id::ItemId;
use crate::work::item::Item;

/// The commit that follows both, made in the worktree at `root`. Only code can conflict.
pub fn merge(
    run: &Run<'_>,
    project: &Project,
    root: &Path,
    ours: &CommitId,
    theirs: &CommitId,
) -> Result<CommitId> {
    if git::is_ancestor(root, theirs, ours) {
        return Ok(ours.clone());
    }
    if git::is_ancestor(root, ours, theirs) {
        return Ok(theirs.clone());
    }
    let name = &run.landing.name;
    if git::merge_bases(root, ours, theirs).is_empty() {
        let message = format!("your checkout shares no history with {name}");
        return Err(Error::refused(Code::RunStopped, message)
            .hint("switch back to the branch that it was made from, or give another `--into`"));
    }
    git::start_afresh_at(root, ours)?;
    let conflicts = if deletes_an_item(project, root, theirs)? {
        git::begin_merge_with_exact_renames(root, theirs)?
    } else {
        git::begin_merge(root, theirs)?
    };
    let is_work_file = |path: &String| globs::is_under(path, &project.config.paths.work);
    if !conflicts.iter().all(is_work_file) {
        let message =
            format!("your checkout and {name} conflict in {}", text::some_of(&conflicts, 4));
        let merge = words_to_merge(run, !uncommitted(project)?.is_empty());
        return Err(Error::refused(Code::RunStopped, message)
            .hint(format!("run `{merge}` and resolve that, or give another `--into`")));
    }
    // The branch has the later state of an item, and nobody can merge two records by hand.
    for path in &conflicts {
        keep_our_record(root, path, ours, theirs)?;
        warn_of_what_is_left_out(project, path, ours, theirs);
    }
    git::commit_staged(root, &format!("Merge the checkout into {name}\n"), Ceremony::Signed)?;
    head_of(root)
}

/// Ends a conflict in a work file with our version, and the notes that people made in theirs.
pub fn keep_our_record(root: &Path, path: &str, ours: &str, theirs: &CommitId) -> Result<()> {
    let text = git::file_at(root, ours, path);
    let text = text.map(|text| with_their_notes(root, path, text, theirs)).transpose()?;
    settle(root, path, text)
}

/// Ends a conflict with this text, or with no file.
pub fn settle(root: &Path, path: &str, text: Option<String>) -> Result<()> {
    let repo = repo_at(root)?;
    match text {
        Some(text) => repo.write(path, text)?,
        None => files::remove(&repo.contained(path)?)?,
    }
    git::stage(root, &[path])
}

fn warn_of_what_is_left_out(project: &Project, path: &str, ours: &CommitId, theirs: &CommitId) {
    let root = &project.repo.root;
    let Some(text) = git::file_at(root, theirs, path) else {
        return project.warn(format!(
            "your checkout has deleted {path}, which stays since a run has worked on it"
        ));
    };
    let mut snapshots = git::trailers(root, ours, BACKLOG_TRAILER).into_iter();
    if snapshots.any(|(commit, _)| git::file_at(root, &commit, path).as_ref() == Some(&text)) {
        return;
    }
    let yours = text::shell_quote(&format!("{}:{path}", text::prefix(theirs, 12)));
    project.warn(format!(
        "your change to {path} conflicts with the run's, and is left out but for its notes; `git show {yours}` has it"
    ));
}

fn with_their_notes(root: &Path, path: &str, ours: String, theirs: &CommitId) -> Result<String> {
    let theirs = Item::at_commit(root, theirs, path);
    let (Ok(mut item), Some(theirs)) = (Item::parse(path, ours.clone()), theirs) else {
        return Ok(ours);
    };
    reopen::keep_notes_of_people(&mut item, &theirs)?;
    Ok(item.doc.text().to_owned())
}

/// Whether `theirs` has done away with an item of `HEAD`. New work files are so alike that git would
/// take any other for the same one, renamed.
fn deletes_an_item(project: &Project, root: &Path, theirs: &CommitId) -> Result<bool> {
    let Some(base) = git::fork_point(root, theirs) else { return Ok(false) };
    let mut changes = git::changes_between(root, Some(&base), theirs)?;
    changes.retain(|change| globs::is_under(&change.path, &project.config.paths.work));
    let id_at = |commit: &str, path: &str| Item::at_commit(root, commit, path).map(|item| item.id);
    let is_moved = |id: &ItemId| {
        let mut added = changes.iter().filter(|change| change.before.mode == git::Mode::Absent);
        added.any(|change| id_at(theirs, &change.path).as_ref() == Some(id))
    };
    let deleted = changes.iter().filter(|change| change.after.mode == git::Mode::Absent);
    Ok(deleted.filter_map(|change| id_at(&base, &change.path)).any(|id| !is_moved(&id)))
}

/// How the user brings `landed` into their checkout, if it lacks that.
pub fn merge_command(
    run: &Run<'_>,
    project: &Project,
    landed: &CommitId,
) -> Result<Option<String>> {
    let root = &project.repo.root;
    let is_only_backlog =
        git::trailers(root, landed, BACKLOG_TRAILER).iter().any(|(it, _)| it == landed);
    if git::is_in_head(root, landed) || is_only_backlog {
        return Ok(None);
    }
    let theirs = git::changes_between(root, git::fork_point(root, landed).as_deref(), landed)?;
    let mut paths = uncommitted(project)?;
    paths.retain(|path| theirs.iter().any(|change| change.path == *path));
    Ok(Some(words_to_merge(run, !paths.is_empty())))
}

/// Git would not overwrite files of the backlog that are not committed.
fn words_to_merge(run: &Run<'_>, is_backlog_in_the_way: bool) -> String {
    let name = text::shell_quote(&run.landing.name);
    if !is_backlog_in_the_way {
        return format!("git merge {name}");
    }
    let into = if run.landing.is_own() { String::new() } else { format!(" --into {name}") };
    format!("sprag commit-backlog{into} && git merge {name}")
}
