//! What follows from an edit of a work file or a document: a move, a timestamp, a status.

use super::ToolReport;
use crate::app::agent::guard;
use crate::app::agent::hand_move::origin_file;
use crate::app::project::Project;
use crate::app::{claims, gates, items, moves};
use crate::cycle::approval::{self, Standing};
use crate::error::{Code, Error, Result};
use crate::guard::documents::says_approved;
use crate::store::document::Document;
use crate::store::state;
use crate::work::documents::DocumentKind;
use crate::work::fields::Status;
use crate::work::item::Item;
use crate::work::key::Key;

/// A stamp this young is left alone, since each rewrite makes the agent's copy of the file stale.
const FRESH_SECONDS: i64 = 60;

pub fn follow_edit(project: &Project, path: &str, report: &mut ToolReport) -> Result<()> {
    let document = match Document::load(&project.repo, path) {
        Ok(Some(document)) if document.has_front_matter() => document,
        _ => return Ok(()),
    };
    if project.repo.is_merging() {
        return Ok(());
    }
    if !guard::is_work_path(project, path) {
        report.findings.extend(follow_approval(project, &document)?);
        return renew_stamp(project, path);
    }
    let Ok(item) = Item::from_document(document) else { return Ok(()) };
    renew_stamp(project, path)?;
    if item.status() == Status::Complete && gates::breach_verdicts(project, &item).is_empty() {
        let mut edit = project.begin_edit()?;
        items::end_documents(&mut edit, &item)?;
        return edit.commit();
    }
    follow_hand_move(project, item, report)
}

/// Puts `current_node` back, then enters the node that it named as `enter` would.
fn follow_hand_move(project: &Project, item: Item, report: &mut ToolReport) -> Result<()> {
    let local = project.repo.local_dir();
    let origin = state::read::<String>(&local, &origin_file(&item));
    if origin.is_some() {
        state::remove(&local, &origin_file(&item))?;
    }
    let from = match origin {
        Some(origin) if item.history().is_empty() => Some(origin),
        _ => item.node(),
    };
    let written = item.text(Key::CurrentNode).map(str::to_lowercase);
    let (Some(from), Some(target)) = (from, written) else { return Ok(()) };
    if from == target || !item.is_open() {
        return Ok(());
    }
    let mut edit = project.begin_edit()?;
    let mut item = claims::find_locked(&edit, &item.id)?;
    item.set(Key::CurrentNode, from.as_str())?;
    claims::save(&mut edit, &mut item)?;
    edit.commit()?;
    match moves::enter(project, &item.id, &target, Some("`current_node` was edited by hand")) {
        Ok(moved) => report.moves.push(moved),
        Err(error) => {
            let message = format!("`current_node: {target}` was taken back: {}", error.message);
            report.findings.push(Error { message, ..error });
        }
    }
    Ok(())
}

/// A document says that it is approved exactly while its approval holds.
fn follow_approval(project: &Project, document: &Document) -> Result<Option<Error>> {
    let Some((item, kind)) = guard::owner_of(project, document) else { return Ok(None) };
    let (approved, unapproved) =
        if kind == DocumentKind::Adr { ("accepted", "proposed") } else { ("approved", "draft") };
    let problem = match approval::standing(&item, &kind, document) {
        Standing::Holds(_) if document.status().is_none_or(|s| s == unapproved) => {
            return set_status(project, &document.path, approved).map(|()| None);
        }
        Standing::Outdated(_) if says_approved(document) => "has changed since it was approved",
        _ => return Ok(None),
    };
    set_status(project, &document.path, unapproved)?;
    let message = format!("{} {problem}, so its status is {unapproved} again", document.path);
    let hint = format!("undo the change, or have it approved again: `sprag approve {}`", item.id);
    Ok(Some(Error::refused(Code::ApprovalLapsed, message).hint(hint)))
}

fn set_status(project: &Project, path: &str, status: &str) -> Result<()> {
    let mut edit = project.begin_edit()?;
    items::set_document_status(&mut edit, path, status)?;
    edit.commit()
}

/// Renews `last_updated` in one of sprag's documents that has it.
fn renew_stamp(project: &Project, path: &str) -> Result<()> {
    let Some(mut document) = Document::load(&project.repo, path)? else { return Ok(()) };
    let now = project.now();
    let is_fresh = document
        .last_updated()
        .is_some_and(|at| now.duration_since(at).as_secs().abs() < FRESH_SECONDS);
    if is_fresh || !project.config.paths.is_own(path) {
        return Ok(());
    }
    let original = document.text().to_owned();
    document.renew_stamp(now)?;
    if document.text() == original {
        return Ok(());
    }
    let mut edit = project.begin_edit()?;
    document.save(&mut edit, &original)?;
    edit.commit()
}
