//! A spare copy of an item's work file and documents, in a worktree of `sprag run`. They are not
//! committed while a session works, so its `git checkout` or `git reset` would erase what the gates
//! have recorded and what a person has said. It is kept where `git clean` there does not reach.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::app::project::{Edit, Project};
use crate::cycle::losses::lost_records;
use crate::cycle::runs::Seat;
use crate::error::Result;
use crate::store::{files, git, state, text};
use crate::work::fields::Status;
use crate::work::id::ItemId;
use crate::work::item::Item;

#[derive(Serialize, Deserialize)]
struct Spare {
    path: String,
    text: String,
    /// The text of each document, by its path.
    documents: BTreeMap<String, String>,
}

/// Keeps the item as it is now. An agent's drop is not kept, since the run takes that back.
pub fn keep(edit: &mut Edit<'_>, item: &Item) -> Result<()> {
    let project = edit.project;
    let is_agents_drop = item.status() == Status::Archived && project.caller.is_agent();
    if is_agents_drop || !is_of_session(project, &item.id) {
        return Ok(());
    }
    let mut documents = BTreeMap::new();
    for (_, path) in project.document_paths(item) {
        documents.extend(project.repo.read(&path).ok().flatten().map(|text| (path, text)));
    }
    let spare = Spare { path: item.path().into(), text: item.doc.text().into(), documents };
    edit.write_state(&project.repo.shared_dir(), &file_of(&item.id), &spare)
}

/// For the start of an agent's command, which would otherwise begin the item anew.
pub fn restore_if_erased(project: &Project) -> Result<()> {
    let seat = project.caller.is_agent().then(|| Seat::of(&project.repo)).flatten();
    let Some(id) = seat.and_then(|seat| seat.item) else { return Ok(()) };
    let is_erased = || project.find(&id).ok().filter(|now| has_lost_something(project, now));
    if is_erased().is_none() {
        return Ok(());
    }
    // Another command may have been half way through a change.
    let edit = project.begin_edit()?;
    if let Some(now) = is_erased() {
        let replaced = restore(project, &id, Some(now.path()))?;
        project.warn(format!("{} had lost part of its record, and is put back", now.path()));
        replaced.into_iter().for_each(|words| project.warn(words));
    }
    edit.commit()
}

/// Whether it is the item that the worktree's latest session is for.
fn is_of_session(project: &Project, id: &ItemId) -> bool {
    Seat::of(&project.repo).is_some_and(|seat| seat.item.as_ref() == Some(id))
}

/// Whether `now` lacks a record that was kept, a note or a drop.
pub fn has_lost_something(project: &Project, now: &Item) -> bool {
    let kept = read(project, &now.id).and_then(|spare| Item::parse(&spare.path, spare.text).ok());
    let (journal, boxes) = (now.journal(), now.evidence().boxes);
    kept.is_some_and(|kept| {
        !lost_records(now, &kept).is_empty()
            || kept.journal().iter().any(|entry| !journal.contains(entry))
            || kept.evidence().boxes.iter().any(|promise| !boxes.contains(promise))
            || (kept.status() == Status::Archived && now.status() != Status::Archived)
    })
}

/// Puts the copy in the place of the item's work file, which is at `present` if it is anywhere.
/// If that loses any words, it says where they are kept.
pub fn restore(project: &Project, id: &ItemId, present: Option<&str>) -> Result<Option<String>> {
    let (repo, Some(spare)) = (&project.repo, read(project, id)) else { return Ok(None) };
    let replaced = keep_replaced(project, id, present.unwrap_or(&spare.path), &spare)?;
    repo.write(&spare.path, &spare.text)?;
    // Its folder may follow its status.
    if let Some(other) = present.filter(|path| *path != spare.path) {
        files::remove(&repo.contained(other)?)?;
    }
    for (path, text) in &spare.documents {
        // One that has been written anew is the session's own work.
        let now = repo.read(path).ok().flatten();
        if !repo.exists(path) || now == git::file_at(&repo.root, "HEAD", path) {
            repo.write(path, text)?;
        }
    }
    project.forget_files();
    Ok(replaced)
}

fn keep_replaced(
    project: &Project,
    id: &ItemId,
    path: &str,
    spare: &Spare,
) -> Result<Option<String>> {
    let Ok(Some(now)) = project.repo.read(path) else { return Ok(None) };
    let body =
        Item::parse(path, now.clone()).map_or_else(|_| now.clone(), |it| it.doc.body().to_owned());
    if body.lines().all(|line| spare.text.contains(line)) {
        return Ok(None);
    }
    let name = format!("{}-{}.md", id.file_name(), text::digest(&now));
    let kept = project.repo.shared_dir().join("replaced").join(name);
    files::write_atomic(&kept, now.as_bytes())?;
    Ok(Some(format!("the version of {path} that was replaced is kept as {}", kept.display())))
}

/// For when the item's worktree goes.
pub fn forget(edit: &mut Edit<'_>, id: &ItemId) -> Result<()> {
    let folder = edit.project.repo.shared_dir();
    edit.remove_state(&folder, &file_of(id))
}

fn read(project: &Project, id: &ItemId) -> Option<Spare> {
    state::read(&project.repo.shared_dir(), &file_of(id))
}

fn file_of(id: &ItemId) -> String {
    format!("spare/{}.json", id.file_name())
}
