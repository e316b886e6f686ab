//! Tells the monitor of each refused gate, so that it can see one fail again with nothing changed.

use super::App;
use super::assess::progress_mark;
use crate::cycle::gate::Gate;
use crate::monitor::ledger::Ledger;
use crate::store::text;
use crate::work::item::Item;

/// A `check` and then a `next` make two failures in honest work, so only the third is remarked on.
const REMARKED_FAILURE: usize = 3;

impl App {
    /// Waiting on a person or on another item is no attempt, and is not counted.
    pub(super) fn observe_gate(&self, item: &Item, gate: &Gate) {
        let local = self.repo.local_dir();
        let mut ledger = Ledger::load(&local, &item.id);
        match gate.unmet().find(|verdict| !verdict.waits_for_person).filter(|_| !gate.is_blocked())
        {
            Some(unmet) => {
                let output = unmet.output.as_deref().unwrap_or_default();
                if ledger.gate_failed(self.gate_state(item), &unmet.message, output)
                    == REMARKED_FAILURE
                {
                    self.warn(format!("this gate has failed three times with nothing changed; run `sprag assess {}`", item.id));
                }
            }
            None if ledger.failed_state().is_some() => ledger.clear_gate(),
            None => return,
        }
        ledger.save(&local).unwrap_or_else(|error| self.warn(error.message));
    }

    /// Stands for all that a gate judges: the tree, the item's text and its documents.
    pub(super) fn gate_state(&self, item: &Item) -> String {
        let tree = self.workspace.tree().map(|tree| tree.hash()).unwrap_or_default();
        let mut state = format!(
            "{} {tree} {:?} {}",
            progress_mark(item),
            item.list("blocked_by"),
            item.doc.body()
        );
        if let Ok(position) = self.position(item) {
            let documents = self.workspace.documents(position.route, item).all();
            let others = documents.iter().filter(|(_, path)| path != item.path());
            state.extend(others.filter_map(|(_, path)| self.repo.read(path).ok()?));
        }
        text::digest(state)
    }
}
