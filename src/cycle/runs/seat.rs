//! What `sprag run` leaves in a worktree that it made, for the gates and hooks that run there.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::store::repo::Repo;
use crate::store::state;
use crate::work::id::ItemId;

const FILE: &str = "seat.json";

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Seat {
    /// No other worktree of the run has it, so ports can be derived from it.
    pub slot: usize,
    /// A folder that all of them share, for build caches.
    pub cache: PathBuf,
    /// The files that the tests write in a fresh checkout. They are litter whoever runs the tests.
    pub test_output: BTreeSet<String>,
    /// The item that the present session is for.
    pub item: Option<ItemId>,
    /// The node that the present session is for.
    pub node: Option<String>,
    /// Whether a hook has run in that session.
    pub is_hooked: bool,
    /// Where its client writes it down, as the hook was told.
    pub transcript: Option<PathBuf>,
}

impl Seat {
    pub fn of(repo: &Repo) -> Option<Self> {
        state::read(&repo.local_dir(), FILE)
    }

    pub fn save(&self, repo: &Repo) -> Result<()> {
        state::write(&repo.local_dir(), FILE, self)
    }

    /// For every command in the worktree.
    pub fn environment(&self) -> Vec<(String, String)> {
        vec![
            ("SPRAG_SLOT".into(), self.slot.to_string()),
            ("SPRAG_CACHE".into(), self.cache.display().to_string()),
        ]
    }
}
