//! What a person says to an item in a run is not committed at once, so a session can erase it with
//! `git checkout` or `git reset`. It is then put back, and the session's code stays.

use crate::work::fields::Status;
use std::collections::BTreeMap;

use super::shared::ACTOR;
use crate::app::project::Project;
use crate::cycle::runs::Seat;
use crate::error::Result;
use crate::store::{git, state};
use crate::work::item::Item;

/// The text of each of an item's documents, by its path.
pub type Documents = BTreeMap<String, String>;

/// For the start of a session, from which on a person's changes are noted anew.
pub fn begin(project: &Project, item: &Item) -> Result<Documents> {
    state::remove(&project.repo.local_dir(), &Seat::copy_of(&item.id))?;
    let mut documents = Documents::new();
    for (_, path) in project.document_paths(item) {
        documents.extend(project.repo.read(&path)?.map(|text| (path, text)));
    }
    Ok(documents)
}

/// The work file as the session found it, which is `before`, or as a person has left it since.
pub fn latest_kept(project: &Project, before: &Item) -> Item {
    let later: Option<String> = state::read(&project.repo.local_dir(), &Seat::copy_of(&before.id));
    later.and_then(|text| Item::parse(before.path(), text).ok()).unwrap_or_else(|| before.clone())
}

/// Whether `now` lacks a note, an approval, a waiver or a drop of a person's.
pub fn has_lost_a_persons_record(now: &Item, kept: &Item) -> bool {
    let (journal, approvals, waivers) = (now.journal(), now.approvals(), now.waivers());
    kept.journal().iter().any(|it| it.by != ACTOR && !journal.contains(it))
        || kept.approvals().iter().any(|it| !it.agent && !approvals.contains(it))
        || kept.waivers().iter().any(|it| !waivers.contains(it))
        || (kept.status() == Status::Archived && now.status() != Status::Archived)
}

/// A person may have edited those too. One that the session has written anew is its own work.
pub fn restore_documents(project: &Project, documents: &Documents) -> Result<()> {
    let repo = &project.repo;
    for (path, text) in documents {
        let now = repo.read(path)?;
        if now.is_none() || now == git::file_at(&repo.root, "HEAD", path) {
            repo.write(path, text)?;
        }
    }
    Ok(())
}
