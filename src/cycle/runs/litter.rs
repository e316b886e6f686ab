//! Litter is the untracked files that the project's commands write, such as coverage data. It is
//! nobody's change, and no part of the tree's hash.
//!
//! A file that somebody made during a run looks the same at first. So each file's stamp is kept,
//! and one that changes between runs, and is not then written by a run, is litter no longer.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::time::SystemTime;

use super::Seat;
use crate::cycle::scope::FileKind;
use crate::cycle::testing::source;
use crate::cycle::workspace::Workspace;
use crate::error::Result;
use crate::store::state;
use crate::store::tree::{ABSENT, Tree};

const LITTER: &str = "litter.json";
const STAMPS: &str = "litter-stamps.json";

/// A file's time and size; `None` if it is absent.
type Stamp = Option<(SystemTime, u64)>;

pub struct BeforeRun {
    tree: Rc<Tree>,
    /// The litter that has changed since a run last wrote it.
    edited_litter: BTreeMap<String, Stamp>,
}

/// The files that changed during a run, less free ones and new litter.
pub struct Touched {
    pub edited: Vec<String>,
    /// Untracked files that were there before, and may be litter.
    pub unsure: Vec<String>,
}

impl Workspace {
    pub fn litter(&self) -> BTreeSet<String> {
        let mut litter: BTreeSet<String> =
            state::read(&self.repo.local_dir(), LITTER).unwrap_or_default();
        litter.extend(Seat::of(&self.repo).into_iter().flat_map(|seat| seat.test_output));
        litter
    }

    /// Whether a file that the tree's hash leaves out may have been edited since the last run.
    pub fn has_edited_litter(&self) -> bool {
        !self.edited_litter().is_empty()
    }

    /// A hash of the tree that an edit changes, and what a running command writes does not.
    pub fn edit_mark(&self) -> Result<String> {
        let tree = self.tree()?;
        let mut incidental = tree.dirty.clone();
        incidental.retain(|path, _| self.is_free(path) || may_be_litter(&tree, path));
        Ok(tree.hash_without(&incidental))
    }

    pub(super) fn before_run(&self) -> Result<BeforeRun> {
        Ok(BeforeRun { tree: self.tree()?, edited_litter: self.edited_litter() })
    }

    pub(super) fn after_run(&self, before: &BeforeRun) -> Result<Touched> {
        let after = self.tree()?;
        let mut litter = self.litter();
        let had_litter = !litter.is_empty();
        let mut touched = Touched { edited: Vec::new(), unsure: Vec::new() };
        for (path, change) in after.since(&before.tree) {
            if self.is_free(&path) {
                continue;
            }
            if !may_be_litter(&after, &path) && !may_be_litter(&before.tree, &path) {
                touched.edited.push(path);
            } else if change.before == ABSENT {
                litter.insert(path);
            } else {
                touched.unsure.push(path);
            }
        }
        for (path, stamp) in &before.edited_litter {
            if self.stamp(path) == *stamp {
                litter.remove(path);
            }
        }
        if had_litter || !litter.is_empty() {
            self.save_litter(litter)?;
        }
        Ok(touched)
    }

    pub(super) fn add_litter(&self, paths: Vec<String>) -> Result<()> {
        if paths.is_empty() {
            return Ok(());
        }
        self.save_litter(self.litter().into_iter().chain(paths).collect())
    }

    fn save_litter(&self, mut litter: BTreeSet<String>) -> Result<()> {
        litter.retain(|path| self.repo.exists(path));
        if litter != self.litter() {
            self.forget_tree();
            state::write(&self.repo.local_dir(), LITTER, &litter)?;
        }
        let stamps: BTreeMap<&String, Stamp> =
            litter.iter().map(|path| (path, self.stamp(path))).collect();
        state::write(&self.repo.local_dir(), STAMPS, &stamps)
    }

    fn edited_litter(&self) -> BTreeMap<String, Stamp> {
        let left: BTreeMap<String, Stamp> =
            state::read(&self.repo.local_dir(), STAMPS).unwrap_or_default();
        let mut edited = BTreeMap::new();
        for (path, then) in left {
            let now = self.stamp(&path);
            if now.is_some() && now != then {
                edited.insert(path, now);
            }
        }
        edited
    }

    fn stamp(&self, path: &str) -> Stamp {
        let metadata = self.repo.path(path).symlink_metadata().ok()?;
        Some((metadata.modified().ok()?, metadata.len()))
    }

    fn is_free(&self, path: &str) -> bool {
        FileKind::of(&self.config.paths, path) == FileKind::Free
    }
}

fn may_be_litter(tree: &Tree, path: &str) -> bool {
    !source::is_program(path) && tree.untracked.iter().any(|untracked| untracked == path)
}
