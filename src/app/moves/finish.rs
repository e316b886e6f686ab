//! Ends an item, whether it is complete or dropped: its record, its claim, and the items that it frees.

use crate::app::project::{Edit, Project};
use crate::app::{claims, items};
use crate::cycle::position::Position;
use crate::cycle::runs::Seat;
use crate::error::{Code, Error, Result};
use crate::store::git::{self, StatusEntry};
use crate::store::{globs, time};
use crate::work::fields::Status;
use crate::work::id::ItemId;
use crate::work::item::Item;
use crate::work::key::Key;

/// Marks the item complete and returns the items that this frees.
pub fn complete(edit: &mut Edit<'_>, item: &mut Item) -> Result<Vec<ItemId>> {
    let project = edit.project;
    let unblocked = end_item(edit, item, Status::Complete)?;
    items::warn_of_questions(project, item);
    Ok(unblocked)
}

pub fn end_item(edit: &mut Edit<'_>, item: &mut Item, status: Status) -> Result<Vec<ItemId>> {
    let project = edit.project;
    let is_here = project
        .claims()
        .stored
        .get(&item.id)
        .is_none_or(|claim| claim.worktree == project.repo.root);
    let wrote_code =
        project.position(item).is_ok_and(|position| position.has_reached_code(&item.history()));
    if item.evidence().base.is_some() && is_here && wrote_code {
        match project.changes_of(item) {
            Ok(changes) => {
                if changes.is_empty() && status == Status::Complete {
                    let lack = no_change(project, item)?;
                    project
                        .warn(format!("{lack}; an item that is not wanted ends with `sprag drop`"));
                }
                project.workspace.keep_uncommitted(changes.keys())?;
                let between = if item.is_amended() {
                    project.own_changes(item)?.between
                } else {
                    Default::default()
                };
                item.update_evidence(|evidence| {
                    evidence.record_changes(&changes);
                    evidence.record_between(&between);
                })?
            }
            Err(error) => project.warn(format!("its changed paths were not recorded: {error}")),
        }
    }
    item.set_status(status)?;
    item.set(Key::Closed, time::date(project.now()))?;
    item.end_visit(project.now())?;
    item.mirror_position()?;
    claims::save(edit, item)?;
    claims::end_claim(edit, item);
    items::end_documents(edit, item).unwrap_or_else(|error| project.warn(error.message));
    if item.parent().is_none() && project.catalog()?.surroundings(item)?.blocks(&item.id).is_empty()
    {
        return Ok(Vec::new());
    }
    let graph = project.catalog()?.graph()?;
    let freed: Vec<&ItemId> = graph
        .waiters(&item.id)
        .into_iter()
        .filter(|id| graph.open_blockers(id).is_empty())
        .collect();
    claims::refile_all(edit, &freed)?;
    Ok(freed.into_iter().cloned().collect())
}

/// A run would send the item back, so its agent is stopped while it may still edit code.
pub fn require_change_in_run(project: &Project, item: &Item, here: Position<'_>) -> Result<()> {
    let id = &item.id;
    let is_due = here.node().edits_code() && here.ends_work() && Seat::of(&project.repo).is_some();
    if !is_due
        || !project.changes_of(item)?.is_empty()
        || !project.catalog()?.children(id)?.is_empty()
    {
        return Ok(());
    }
    let hint = format!("do the work; if there is none, run `sprag drop {id} --reason R`");
    Err(Error::refused(Code::GateUnmet, no_change(project, item)?).hint(hint))
}

fn no_change(project: &Project, item: &Item) -> Result<String> {
    let id = &item.id;
    Ok(match has_new_free_file(project)? {
        true => format!(
            "{id} changed no file but new ones of `paths.free`, which count only after `git add`"
        ),
        false => format!("{id} changed no file"),
    })
}

pub fn has_new_free_file(project: &Project) -> Result<bool> {
    let is_one = |entry: &StatusEntry| match entry {
        StatusEntry::Untracked { path } => globs::any(&project.config.paths.free, path),
        _ => false,
    };
    Ok(git::status(&project.repo.root)?.entries.iter().any(is_one))
}

pub fn required_reason(reason: &str) -> Result<&str> {
    let reason = reason.trim();
    if reason.is_empty() {
        return Err(Error::input(Code::ReasonRequired, "the reason is empty")
            .hint("say why with `--reason`"));
    }
    Ok(reason)
}
