//! `park`: an item's code is saved as a diff and taken out of the worktree.

use serde::Serialize;
use serde_json::json;

use super::App;
use super::item_view::ItemView;
use crate::error::{Error, Result};
use crate::store::tree::Changes;
use crate::store::{files, time};
use crate::work::fields::Status;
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

impl App {
    /// Sets a stuck item aside with its diff and its question, and frees the worktree for another.
    pub fn park(&self, name: &str, question: &str) -> Result<SetAside> {
        let lock = self.lock()?;
        let mut item = self.find_locked(&lock, name)?;
        self.require_open(&item).and_then(|()| self.require_access(&item))?;
        if item.parking().is_some() {
            return Err(Error::refused("parked", format!("{} is parked already", item.id))
                .hint(format!("run `sprag start {}` to take it up again", item.id)));
        }
        let (by, at) = (self.actor().to_owned(), time::stamp(self.now()));
        let asked = item.add_entry(Entry {
            kind: EntryKind::Question,
            text: question.to_owned(),
            by,
            at,
            ..Entry::default()
        })?;
        let is_here =
            self.claims().get(&item.id).is_some_and(|claim| claim.worktree == self.repo.root);
        let changes = if is_here { self.changes_of(&item)? } else { Changes::new() };
        let diff = (!changes.is_empty()).then(|| self.free_diff_path(&item));
        diff.iter().try_for_each(|path| self.workspace.save_diff(&changes, path))?;
        self.workspace.restore(&changes)?;
        item.doc.set("parked", json!({"question": asked.id, "diff": diff}))?;
        item.doc.set("status", Status::Deferred.name())?;
        item.update_evidence(|evidence| (evidence.base, evidence.changes) = Default::default())?;
        self.save(&lock, &mut item)?;
        drop(lock);
        let item = self.release(&item.id)?.item;
        Ok(SetAside { item, diff, restored: changes.into_keys().collect() })
    }

    /// Brings a parked item's diff back on top of the present tree. The caller saves the item.
    pub(super) fn unpark(&self, item: &mut Item) -> Result<()> {
        let Some(parking) = item.parking() else { return Ok(()) };
        let base = self.workspace.record_base(self.now())?;
        item.update_evidence(|evidence| evidence.base = Some(base))?;
        item.doc.set_at(&["parked"], None)?;
        item.doc.set("status", Status::Active.name())?;
        let Some(diff) = parking.diff else { return Ok(()) };
        let path = self.repo.contained(&diff)?;
        match self.workspace.apply_diff(&diff) {
            Ok(()) if diff.starts_with(self.diff_path("PARKED", item).trim_end_matches("diff")) => {
                files::remove(&path)
            }
            Ok(()) => Ok(()),
            Err(error) => {
                self.warn(format!(
                    "its saved changes no longer apply; bring them over from {diff} ({error})"
                ));
                Ok(())
            }
        }
    }

    /// An earlier diff that no longer applied is the only copy of its work.
    fn free_diff_path(&self, item: &Item) -> String {
        let first = self.diff_path("PARKED", item);
        let later = (2..).map(|number| format!("{}{number}.diff", first.trim_end_matches("diff")));
        [first.clone()]
            .into_iter()
            .chain(later)
            .find(|path| !self.repo.exists(path))
            .unwrap_or_default()
    }

    pub(super) fn diff_path(&self, kind: &str, item: &Item) -> String {
        format!("{}/{kind}-{}.diff", self.config.paths.investigations, item.id)
    }
}
