//! `note`: an entry in an item's journal.

use serde::Serialize;

use super::App;
use crate::error::Result;
use crate::store::time;
use crate::work::journal::Entry;

#[derive(Debug, Serialize)]
pub struct Noted {
    pub entry: Entry,
    pub slug: String,
}

impl App {
    /// Adds a note, whose `id`, `by` and `at` are filled in here.
    pub fn note(&self, name: &str, entry: Entry) -> Result<Noted> {
        let lock = self.lock()?;
        let mut item = self.find_locked(&lock, name)?;
        let entry = item.add_entry(Entry {
            by: self.actor().to_owned(),
            at: time::stamp(self.now()),
            ..entry
        })?;
        self.save(&lock, &mut item)?;
        Ok(Noted { entry, slug: item.id })
    }
}
