//! Tells the reports that a run wrote from those that were there before it, and removes none.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

#[derive(Debug, Default)]
pub struct Stamps {
    before: HashMap<PathBuf, Stamp>,
}

#[derive(Debug, PartialEq)]
struct Stamp {
    modified: SystemTime,
    bytes: u64,
}

impl Stamps {
    pub fn note(&mut self, paths: Vec<PathBuf>) {
        for path in paths {
            if let Some(stamp) = stamp(&path) {
                self.before.insert(path, stamp);
            }
        }
    }

    pub fn is_fresh(&self, path: &Path) -> bool {
        stamp(path).is_some_and(|now| self.before.get(path) != Some(&now))
    }
}

fn stamp(path: &Path) -> Option<Stamp> {
    let metadata = path.metadata().ok()?;
    Some(Stamp { modified: metadata.modified().ok()?, bytes: metadata.len() })
}
