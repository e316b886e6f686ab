//! `park`: an item's code is saved as a diff and taken out of the worktree.

use super::aside::{self, SetAside, TakenOut};
use super::local_copy::copy_to_main_worktree;
use super::release::release;
use crate::app::project::{Edit, Project};
use crate::app::{claims, items};
use crate::cycle::aside::Return;
use crate::cycle::checks::built_in::pending_diff_fix;
use crate::error::{Code, Error, Result};
use crate::work::item::Item;
use crate::work::journal::{Entry, EntryKind};

pub const KIND: &str = "PARKED";

/// Sets a stuck item aside with its diff and its question, and frees the worktree for another.
pub fn park(project: &Project, name: &str, question: &str) -> Result<SetAside> {
    let mut edit = project.begin_edit()?;
    let mut item = claims::find_locked(&edit, name)?;
    item.require_open()?;
    claims::require_access(project, &item)?;
    if item.parking().is_some() {
        return Err(Error::refused(Code::Parked, format!("{} is parked already", item.id))
            .hint(format!("run `sprag start {}` to take it up again", item.id)));
    }
    let question =
        Entry { kind: EntryKind::Question, text: question.to_owned(), ..Entry::default() };
    let asked = item.add_entry(items::signed(project, question))?;
    let mut taken = TakenOut::default();
    if aside::is_worked_on_here(project, &item) {
        let work = aside::find_work(project, &item, &|_| true)?;
        // Its files of secrets stay here, and must not be taken for the next base's.
        let mut staying = project.changes_of(&item)?;
        staying.retain(|path, _| work.secret.contains(path));
        taken = aside::take_out(&mut edit, &item, KIND, &work)?;
        // Only that record shows another worktree which of the committed code is the item's.
        if item.is_amended() {
            staying.extend(item.evidence().recorded_changes());
        }
        item.update_evidence(|evidence| {
            evidence.base = None;
            evidence.record_changes(&staying);
        })?;
    } else if item.evidence().base.is_some() {
        project.warn(format!("{} was worked on elsewhere, and its changes stay there", item.id));
    }
    item.park(&asked.id, taken.diff.as_deref())?;
    claims::save(&mut edit, &mut item)?;
    edit.commit()?;
    taken.announce(project, &item);
    let released = release(project, &item.id);
    copy_to_main_worktree(project, &project.find(&item.id)?);
    let item = released?.item;
    Ok(SetAside { item, diff: taken.diff, restored: taken.restored })
}

/// Takes a parked item up again, and brings its saved diffs back on top of the present tree. One
/// that does not apply stays pending, for the next `start` to try. The caller saves the item.
pub fn unpark(edit: &mut Edit<'_>, item: &mut Item) -> Result<()> {
    let project = edit.project;
    let (parking, diffs) = (item.parking(), item.saved_diffs());
    // A diff that can wait is no reason to keep a session from its item in mid-merge.
    if parking.is_none() && (diffs.is_empty() || project.workspace.require_settled().is_err()) {
        return Ok(());
    }
    // An item that was parked from another worktree has kept its changes, and so its base.
    if parking.as_ref().is_some_and(|it| it.diff.is_some()) || item.evidence().base.is_none() {
        let base = project.workspace.record_base(project.now())?;
        item.update_evidence(|evidence| evidence.base = Some(base))?;
    }
    if parking.is_some() {
        item.unpark()?;
    }
    let mut pending = Vec::new();
    // Where two attempts conflict, the later one is wanted.
    for diff in diffs.into_iter().rev() {
        if !bring_back(edit, item, &diff)? {
            pending.insert(0, diff);
        }
    }
    item.set_pending_diffs(pending)
}

/// Says whether the diff's work is in the worktree now.
fn bring_back(edit: &mut Edit<'_>, item: &Item, diff: &str) -> Result<bool> {
    let project = edit.project;
    match project.workspace.bring_back(edit, diff)? {
        Return::Merged { was_altered } => {
            if was_altered {
                project.warn(format!(
                    "{diff} was changed after it was saved; check what came back with `sprag diff {}`",
                    item.id
                ));
            }
            if aside::is_diff_of(project, KIND, item, diff) {
                edit.remove(diff)?;
            }
            Ok(true)
        }
        Return::Impossible(reason) => {
            project.warn(format!(
                "its saved changes no longer apply; bring them over from {diff} ({reason}): {}",
                pending_diff_fix(item, diff)
            ));
            Ok(false)
        }
    }
}
