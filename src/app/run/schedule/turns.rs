//! Items that the queue has sent back take turns if they change the same file. Otherwise only one of
//! them would land after each round of sessions, and the rest would use up their budgets.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::work::id::ItemId;

#[derive(Default)]
pub struct Turns {
    /// The files of each item that was sent back.
    files: HashMap<ItemId, BTreeSet<String>>,
    /// The items that have a job, or a commit in the queue.
    under_way: HashSet<ItemId>,
}

impl Turns {
    pub fn note_return(&mut self, id: &ItemId, files: &BTreeSet<String>) {
        self.files.insert(id.clone(), files.clone());
    }

    pub fn may_begin(&self, id: &ItemId) -> bool {
        let Some(own) = self.files.get(id) else { return true };
        let mut others = self.under_way.iter().filter_map(|other| self.files.get(other));
        others.all(|files| files.is_disjoint(own))
    }

    pub fn begin(&mut self, id: &ItemId) {
        self.under_way.insert(id.clone());
    }

    pub fn end(&mut self, id: &ItemId) {
        self.under_way.remove(id);
    }
}
