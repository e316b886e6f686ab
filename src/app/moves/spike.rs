//! `spike`: an investigation that may edit code, and must restore it.

use super::park::{SetAside, diff_path};
use crate::app::project::{Edit, Project};
use crate::app::{claims, items};
use crate::cycle::position::Position;
use crate::cycle::scope::FileKind;
use crate::error::{Code, Error, Result};
use crate::store::tree::Changes;
use crate::work::documents::DocumentKind;
use crate::work::item::Item;
use crate::work::key::Key;

/// Lets an investigation edit code, which must be restored before it ends.
pub fn declare_spike(project: &Project, name: &str) -> Result<SetAside> {
    let mut edit = project.begin_edit()?;
    let mut item = claims::find_locked(&edit, name)?;
    let position = items::position_to_move_from(project, &item)?;
    claims::require_access(project, &item)?;
    let investigates = |at: Position<'_>| at.node().investigates();
    if !investigates(position) && !position.following().is_some_and(investigates) {
        return Err(Error::refused(
            Code::NotAnInvestigation,
            format!(
                "{} is in {}, and only an investigation can be a spike",
                item.id,
                position.label()
            ),
        )
        .hint(format!("run `sprag spawn {} TITLE --spike --blocking --start`", item.id)));
    }
    if investigates(position) {
        claims::require_sole_coder(project, &item)?;
    }
    item.set(Key::Spike, true)?;
    claims::save(&mut edit, &mut item)?;
    edit.commit()?;
    Ok(SetAside { item: items::view_of(project, &item)?, diff: None, restored: Vec::new() })
}

/// Saves a spike's diff and restores the code.
pub fn end_spike(project: &Project, name: &str) -> Result<SetAside> {
    let mut edit = project.begin_edit()?;
    let mut item = claims::find_locked(&edit, name)?;
    item.require_open().and_then(|()| claims::require_access(project, &item))?;
    if !item.is_spike() {
        return Err(Error::refused(Code::NotASpike, format!("{} is not a spike", item.id))
            .hint(format!("run `sprag spike {}` to make it one", item.id)));
    }
    let changes = keep_spike_diff(&mut edit, &mut item)?;
    project.workspace.restore(&mut edit, &changes)?;
    edit.commit()?;
    let diff = project
        .workspace
        .documents(project.position(&item)?.route, &item)
        .linked(&DocumentKind::Spike);
    Ok(SetAside {
        item: items::view_of(project, &item)?,
        diff,
        restored: changes.into_keys().collect(),
    })
}

/// Saves what a spike has changed so far, so that its evidence outlives any way of undoing it.
pub fn keep_spike_diff(edit: &mut Edit<'_>, item: &mut Item) -> Result<Changes> {
    let project = edit.project;
    if !item.is_spike()
        || item.evidence().base.is_none()
        || !project.position(item)?.node().investigates()
    {
        return Ok(Changes::new());
    }
    let mut changes = project.changes_of(item)?;
    changes.retain(|path, _| FileKind::of(&project.config.paths, path) != FileKind::Docs);
    if !changes.is_empty() {
        let path = diff_path(project, "SPIKE", item);
        project.workspace.save_diff(edit, &changes, &path)?;
        item.set_document_link(&DocumentKind::Spike, &path)?;
        claims::save(edit, item)?;
    }
    Ok(changes)
}
