//! Takes back the commits of rejected items, and leaves that staged.

use std::collections::HashSet;
use std::path::Path;

use super::shared::Run;
use super::{backlog, dropped, merging};
use crate::app::claims;
use crate::app::project::Project;
use crate::error::{Code, Error, Result};
use crate::store::git::{self, CommitId, Reach};
use crate::store::tree::ABSENT;
use crate::store::{files, text};
use crate::work::copies::{ITEM_TRAILER, REJECTED_TRAILER};
use crate::work::item::Item;
use crate::work::key::Key;
use crate::work::protection;

/// `landed` has the latest commit first, `there` is a worktree at `tip`, and `named` is what the
/// person asked for.
pub fn revert(
    run: &Run<'_>,
    there: &Project,
    tip: &CommitId,
    landed: &[(CommitId, Item)],
    named: &[Item],
) -> Result<()> {
    let root = &there.repo.root;
    let mut begun = HashSet::new();
    let documents: Vec<Vec<String>> =
        landed.iter().map(|(_, item)| backlog::files_of(there, item)).collect();
    for ((commit, item), own) in landed.iter().zip(documents) {
        if begun.insert(&item.id) {
            undo_amendments_by_hand(run, root, commit, item)?;
        }
        let is_left_over = |filed: &Item| {
            Item::at_commit(root, commit, filed.path()).is_some_and(|it| it.is_open())
        };
        let (left_over, finished): (Vec<Item>, Vec<Item>) =
            filed_in(there, commit, item)?.into_iter().partition(is_left_over);
        let (settled, mut conflicts): (Vec<String>, Vec<String>) =
            git::begin_revert(root, commit)?.into_iter().partition(|path| own.contains(path));
        conflicts.retain(|path| left_over.iter().all(|filed| filed.path() != path));
        if !conflicts.is_empty() {
            let mut later = items_changing(root, commit, tip, &conflicts)?;
            later.retain(|other| landed.iter().all(|(_, own)| own.id.as_str() != other));
            return Err(refusal(item, &conflicts, named, later));
        }
        // Reopening an item in the checkout changes these, in a commit that is no item's.
        for path in settled {
            merging::settle(root, &path, git::file_at(root, &format!("{commit}^"), &path))?;
        }
        // What the attempt found to be left over is still to be done.
        for filed in left_over {
            merging::settle(root, filed.path(), Some(filed.doc.text().to_owned()))?;
        }
        for filed in finished {
            let (id, path) = (&filed.id, text::shell_quote(filed.path()));
            run.watcher.say(&format!(
                "{id} was filed and ended within the work on {}, and goes with it; `git show {}:{path}` has it", item.id, text::prefix(commit, 8)
            ));
        }
    }
    let there = run.open(root)?;
    landed.iter().try_for_each(|(commit, item)| restore_record(&there, commit, item))
}

/// The items that the `commit` of `item` added, as they are now.
fn filed_in(there: &Project, commit: &CommitId, item: &Item) -> Result<Vec<Item>> {
    let changes = git::changes_between(&there.repo.root, Some(&format!("{commit}^")), commit)?;
    let filed = dropped::added_work_files(&changes)
        .filter_map(|path| Item::load(&there.repo, path).ok()?);
    Ok(filed.filter(|filed| filed.id != item.id).collect())
}

/// What the item has gained in the checkout since its `last` commit is in commits of the user's, which
/// may hold anything else. So its record says what to take back, in files that nobody else has changed.
fn undo_amendments_by_hand(run: &Run<'_>, root: &Path, last: &CommitId, item: &Item) -> Result<()> {
    let (evidence, mut kept) = (item.evidence(), Vec::new());
    let Some(landed) = Item::at_commit(root, last, item.path()).filter(|_| item.is_amended())
    else {
        return Ok(());
    };
    let (landed, there) = (landed.evidence().recorded_changes(), run.open(root)?);
    let tree = there.workspace.tree()?;
    for (path, change) in evidence.recorded_changes() {
        let earlier = landed.get(&path).map_or(&change.before, |landed| &landed.after);
        // What others did to the file before it was reopened is no part of the amendment.
        let is_of_others = matches!(&evidence.changes_between(&path)[..], [only] if only.before == *earlier && only.after == change.after);
        if *earlier == change.after || is_of_others || tree.blob(&path) == earlier {
            continue;
        }
        let is_alone =
            tree.blob(&path) == change.after && evidence.changes_between(&path).is_empty();
        match there.workspace.blob_bytes(earlier) {
            Some(bytes) if is_alone => there.repo.write(&path, bytes)?,
            None if is_alone && earlier == ABSENT => files::remove(&there.repo.contained(&path)?)?,
            _ => {
                kept.push(path);
                continue;
            }
        }
        git::stage(root, &[&path])?;
    }
    if !kept.is_empty() {
        let (id, files) = (&item.id, text::some_of(&kept, 4));
        run.watcher.say(&format!(
            "what was amended by hand for {id} stays in {files}, where other work is mixed with it"
        ));
    }
    Ok(())
}

/// Gives the item the record that it had before `commit`. What is left of such a reopening would
/// let the next attempt stand on the gates that the rejected one had passed.
fn restore_record(project: &Project, commit: &CommitId, landed: &Item) -> Result<()> {
    let mut edit = project.begin_edit()?;
    let mut item = claims::find_locked(&edit, &landed.id)?;
    let Some(before) = Item::at_commit(&project.repo.root, &format!("{commit}^"), item.path())
    else {
        return Ok(());
    };
    let others = [Key::Approvals, Key::Waivers, Key::Status, Key::Closed, Key::CycleDocs];
    for key in protection::progress_keys().chain(others) {
        let [then, now] = [&before, &item].map(|it| it.node_at(key).map(|node| node.to_json()));
        match then {
            _ if then == now => {}
            Some(value) => item.set(key, value)?,
            None => item.unset(key)?,
        }
    }
    claims::save(&mut edit, &mut item)?;
    edit.commit()
}

/// `later` are the items that have changed the files in conflict since.
fn refusal(item: &Item, conflicts: &[String], named: &[Item], later: Vec<String>) -> Error {
    let id = &item.id;
    let message =
        format!("later work has changed the lines of {id} in {}", text::some_of(conflicts, 4));
    let error = Error::refused(Code::CannotRestore, message);
    if later.is_empty() {
        return error.hint(format!(
            "no run landed that work, so run `sprag amend {id} --reason R` instead"
        ));
    }
    let ids = named.iter().map(|item| item.id.to_string()).chain(later);
    let ids = Vec::from_iter(ids.map(|id| text::shell_quote(&id))).join(" --with ");
    error.hint(format!(
        "to take out the later work on those files too, run `sprag reject {ids} --reason R`"
    ))
}

/// The items that landed after `commit` and changed one of `paths`, the latest first.
fn items_changing(
    root: &Path,
    commit: &CommitId,
    tip: &CommitId,
    paths: &[String],
) -> Result<Vec<String>> {
    let mut later = git::commits_up_to(root, tip, Reach::WithHistory, &[commit.to_string()])?;
    later.retain(|commit| commit.changes.iter().any(|change| paths.contains(&change.path)));
    let (mut rejected, mut names) = (Vec::new(), Vec::new());
    for (commit, key, name) in git::trailers_among(root, tip, &[ITEM_TRAILER, REJECTED_TRAILER]) {
        if key == REJECTED_TRAILER {
            rejected.push(name);
        } else if later.iter().any(|it| it.id == commit)
            && !rejected.contains(&name)
            && !names.contains(&name)
        {
            names.push(name);
        }
    }
    Ok(names)
}
