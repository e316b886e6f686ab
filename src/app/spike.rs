//! `spike`: an investigation that may edit code, and must restore it.

use super::App;
use super::park::SetAside;
use crate::cycle::position::Position;
use crate::cycle::scope::FileKind;
use crate::error::{Error, Result};
use crate::store::lock::Lock;
use crate::store::tree::Changes;
use crate::work::item::Item;

impl App {
    /// Lets an investigation edit code, which must be restored before it ends.
    pub fn declare_spike(&self, name: &str) -> Result<SetAside> {
        let lock = self.lock()?;
        let mut item = self.find_locked(&lock, name)?;
        let position = self.position_to_move_from(&item)?;
        self.require_access(&item)?;
        let investigates = |at: Position<'_>| at.node().investigates();
        if !investigates(position) && !position.following().is_some_and(investigates) {
            return Err(Error::refused(
                "not-an-investigation",
                format!(
                    "{} is in {}, and only an investigation can be a spike",
                    item.id,
                    position.label()
                ),
            )
            .hint(format!("run `sprag spawn {} TITLE --spike --blocking --start`", item.id)));
        }
        if investigates(position) {
            self.require_sole_coder(&item)?;
        }
        item.doc.set("spike", true)?;
        self.save(&lock, &mut item)?;
        Ok(SetAside { item: self.view(&item)?, diff: None, restored: Vec::new() })
    }

    /// Saves a spike's diff and restores the code.
    pub fn end_spike(&self, name: &str) -> Result<SetAside> {
        let lock = self.lock()?;
        let mut item = self.find_locked(&lock, name)?;
        self.require_open(&item).and_then(|()| self.require_access(&item))?;
        if !item.is_spike() {
            return Err(Error::refused("not-a-spike", format!("{} is not a spike", item.id))
                .hint(format!("run `sprag spike {}` to make it one", item.id)));
        }
        let changes = self.keep_spike_diff(&lock, &mut item)?;
        self.workspace.restore(&changes)?;
        let diff = self.workspace.documents(self.position(&item)?.route, &item).linked("spike");
        Ok(SetAside { item: self.view(&item)?, diff, restored: changes.into_keys().collect() })
    }

    /// Saves what a spike has changed so far, so that its evidence outlives any way of undoing it.
    pub(super) fn keep_spike_diff(&self, lock: &Lock, item: &mut Item) -> Result<Changes> {
        if !item.is_spike()
            || item.evidence().base.is_none()
            || !self.position(item)?.node().investigates()
        {
            return Ok(Changes::new());
        }
        let mut changes = self.changes_of(item)?;
        changes.retain(|path, _| FileKind::of(&self.config.paths, path) != FileKind::Docs);
        if !changes.is_empty() {
            let path = self.diff_path("SPIKE", item);
            self.workspace.save_diff(&changes, &path)?;
            item.doc.set_at(&["cycle_docs", "spike"], Some(path.into()))?;
            self.save(lock, item)?;
        }
        Ok(changes)
    }
}
