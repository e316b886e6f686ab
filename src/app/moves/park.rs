//! `park`: an item's code is saved as a diff and taken out of the worktree.

use serde::Serialize;

use super::release::release;
use crate::app::claims;
use crate::app::items::ItemView;
use crate::app::project::{Edit, Project};
use crate::error::{Code, Error, Result};
use crate::store::time;
use crate::store::tree::Changes;
use crate::work::item::Item;
use crate::work::journal::{Entry, EntryKind};

#[derive(Debug, Serialize)]
pub struct SetAside {
    pub item: ItemView,
    /// The saved diff, if there were changes.
    pub diff: Option<String>,
    /// The files that were put back as they were.
    pub restored: Vec<String>,
}

/// Sets a stuck item aside with its diff and its question, and frees the worktree for another.
pub fn park(project: &Project, name: &str, question: &str) -> Result<SetAside> {
    let mut edit = project.begin_edit()?;
    let mut item = claims::find_locked(&edit, name)?;
    item.require_open().and_then(|()| claims::require_access(project, &item))?;
    if item.parking().is_some() {
        return Err(Error::refused(Code::Parked, format!("{} is parked already", item.id))
            .hint(format!("run `sprag start {}` to take it up again", item.id)));
    }
    let (by, at) = (project.actor().to_owned(), time::stamp(project.now()));
    let asked = item.add_entry(Entry {
        kind: EntryKind::Question,
        text: question.to_owned(),
        by,
        at,
        ..Entry::default()
    })?;
    let is_here = project
        .claims()
        .stored
        .get(&item.id)
        .is_some_and(|claim| claim.worktree == project.repo.root);
    let changes = if is_here { project.changes_of(&item)? } else { Changes::new() };
    let diff = (!changes.is_empty()).then(|| free_diff_path(project, &item));
    diff.iter().try_for_each(|path| project.workspace.save_diff(&mut edit, &changes, path))?;
    project.workspace.restore(&mut edit, &changes)?;
    item.park(&asked.id, diff.as_deref())?;
    item.update_evidence(|evidence| (evidence.base, evidence.changes) = Default::default())?;
    claims::save(&mut edit, &mut item)?;
    edit.commit()?;
    let item = release(project, &item.id)?.item;
    Ok(SetAside { item, diff, restored: changes.into_keys().collect() })
}

/// Brings a parked item's diff back on top of the present tree. The caller saves the item.
pub fn unpark(edit: &mut Edit<'_>, item: &mut Item) -> Result<()> {
    let project = edit.project;
    let Some(parking) = item.parking() else { return Ok(()) };
    let base = project.workspace.record_base(project.now())?;
    item.update_evidence(|evidence| evidence.base = Some(base))?;
    item.unpark()?;
    let Some(diff) = parking.diff else { return Ok(()) };
    project.repo.contained(&diff)?;
    match project.workspace.apply_diff(edit, &diff) {
        Ok(()) if diff.starts_with(diff_path(project, "PARKED", item).trim_end_matches("diff")) => {
            edit.remove(&diff)
        }
        Ok(()) => Ok(()),
        Err(error) => {
            project.warn(format!(
                "its saved changes no longer apply; bring them over from {diff} ({error})"
            ));
            Ok(())
        }
    }
}

/// An earlier diff that no longer applied is the only copy of its work.
fn free_diff_path(project: &Project, item: &Item) -> String {
    let first = diff_path(project, "PARKED", item);
    let later = (2..).map(|number| format!("{}{number}.diff", first.trim_end_matches("diff")));
    [first.clone()]
        .into_iter()
        .chain(later)
        .find(|path| !project.repo.exists(path))
        .unwrap_or_default()
}

pub fn diff_path(project: &Project, kind: &str, item: &Item) -> String {
    format!("{}/{kind}-{}.diff", project.config.paths.investigations, item.id)
}
