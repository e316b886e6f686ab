//! What an item did to the tests, and what others left in its base without a gate.

use std::collections::BTreeSet;

use super::Inspection;
use crate::cycle::changes::OwnChanges;
use crate::cycle::runs::{File, Files};
use crate::cycle::scope::FileKind;
use crate::cycle::testing::delta::{TestDelta, Texts, file_of};
use crate::cycle::testing::expectations::Expectation;
use crate::cycle::testing::{expectations, source};
use crate::error::Result;
use crate::store::tree::{self, Change, Changes};
use crate::store::{git, globs, text};
use crate::work::records::FrozenTests;

impl Inspection<'_> {
    pub fn test_delta(&self) -> Result<&TestDelta> {
        if let Some(delta) = self.delta.get() {
            return Ok(delta);
        }
        // The tests that others wrote while it was closed are older tests, and none of its own.
        let mut changes = Changes::clone(&*self.changes()?);
        let amended = self.amended_changes()?;
        for (path, change) in &amended.changes {
            if amended.between.contains_key(path) {
                changes.insert(path.clone(), change.clone());
            }
        }
        Ok(self.delta.get_or_init(|| self.delta_of(&changes)))
    }

    /// Nothing, unless the item is being amended.
    fn amended_changes(&self) -> Result<&OwnChanges> {
        if let Some(changes) = self.amended_changes.get() {
            return Ok(changes);
        }
        let changes = if self.item.is_amended() && !self.is_afterwards {
            self.workspace.own_changes(self.item, &|since| self.facts.finished_changes(since))?
        } else {
            OwnChanges::default()
        };
        Ok(self.amended_changes.get_or_init(|| changes))
    }

    /// Whether an amendment has added a test or altered one, beyond what others did meanwhile.
    pub fn has_revised_tests(&self, frozen: &FrozenTests) -> Result<bool> {
        let (written, between) = (&self.test_delta()?.written, &self.amended_changes()?.between);
        let is_as_others_left_it = |key: &String| {
            let theirs = between.get(file_of(key)).and_then(|changes| changes.last());
            let bytes = theirs.and_then(|change| self.workspace.blob_bytes(&change.after));
            bytes.zip(written.get(key)).is_some_and(|(bytes, now)| {
                source::is_as_frozen(key, now, &String::from_utf8_lossy(&bytes))
            })
        };
        let added = written.keys().filter(|key| !frozen.files.contains_key(*key));
        Ok(!added.chain(self.altered_tests(frozen)).all(is_as_others_left_it))
    }

    /// The [altered tests](Self::altered_tests), with those that `frozen` records as altered before.
    pub fn all_altered_tests(&self, frozen: &FrozenTests) -> BTreeSet<String> {
        let mut altered = frozen.changed_after_failing();
        altered.extend(self.altered_tests(frozen).into_iter().cloned());
        altered
    }

    /// What the [unjudged changes](Self::unjudged_changes) did to the tests.
    pub fn unjudged_delta(&self) -> Result<TestDelta> {
        let (own, mut left) = (self.changes()?, self.unjudged_changes()?);
        left.retain(|_, change| change.before != change.after);
        let mut delta = self.delta_of(&left);
        // The item's own delta tells of what it did itself to the same files.
        let is_own = |changed: &Expectation| {
            let own_delta = self.test_delta().ok().filter(|_| own.contains_key(&changed.path));
            own_delta.is_some_and(|own| {
                own.changes_to_older_tests().any(|known| known.key == changed.key)
            })
        };
        for list in [&mut delta.expectations, &mut delta.doubts] {
            list.retain(|changed| !is_own(changed));
            list.iter_mut().for_each(|changed| changed.what += " before this item began");
        }
        Ok(delta)
    }

    /// The changes in the item's base that passed no gate: those of dropped items, and those that
    /// were uncommitted at its start and are no other item's.
    pub fn unjudged_changes(&self) -> Result<Changes> {
        let mut unjudged = Changes::new();
        if self.is_afterwards {
            return Ok(unjudged);
        }
        let (workspace, tree) = (self.workspace, self.workspace.tree()?);
        let base = self.item.evidence().base.unwrap_or_default();
        let dirty = workspace.dirty_at_start(&base);
        if !dirty.is_empty() && !self.facts.has_coding_sibling(self.item)? {
            let root = &workspace.repo.root;
            let committed = match &tree.head {
                Some(head) => tree::between(root, base.commit.as_deref(), head)?,
                None => Changes::new(),
            };
            let since = git::head_committed_at(root).unwrap_or(jiff::Timestamp::UNIX_EPOCH);
            let finished = self.facts.finished_changes(since)?;
            for (path, blob) in dirty {
                let is_recorded = finished
                    .iter()
                    .any(|theirs| theirs.get(&path).is_some_and(|change| change.after == blob));
                if let Some(change) =
                    committed.get(&path).or(tree.dirty.get(&path)).filter(|_| !is_recorded)
                {
                    unjudged.insert(path, change.clone());
                }
            }
        }
        unjudged.extend(self.left_by_dropped_items()?);
        let paths = &workspace.config.paths;
        unjudged.retain(|path, _| {
            !matches!(FileKind::of(paths, path), FileKind::Docs | FileKind::Free)
        });
        Ok(unjudged)
    }

    /// The frozen tests that are no longer as they were.
    pub fn altered_tests<'f>(&self, frozen: &'f FrozenTests) -> Vec<&'f String> {
        let written = self.test_delta().ok().map(|delta| &delta.written);
        let is_kept = |key: &String, stored: &String| {
            let now = written.and_then(|written| written.get(key));
            now == Some(stored)
                || (now.is_some()
                    && source::is_line_based(stored)
                    && source::is_as_frozen(key, stored, &self.text_now(file_of(key))))
        };
        frozen
            .files
            .iter()
            .filter(|(key, stored)| !is_kept(key, stored))
            .map(|(key, _)| key)
            .collect()
    }

    /// The files that take the item's code out of the worktree, and leave its tests in.
    pub fn without_code(&self) -> Result<Files> {
        let (config, mut files) = (&self.workspace.config, Files::new());
        for (path, change) in &*self.changes()? {
            // Beside code, a manifest may bring what the tests import. Alone, it is the change.
            let is_manifest = FileKind::of(&config.paths, path) == FileKind::TestConfig;
            if (is_manifest && self.test_delta()?.changes_code)
                || expectations::judges(config, path)
            {
                continue;
            }
            let mut bytes = self.workspace.bytes_before(path, &change.before)?;
            if globs::any(&config.paths.inline_tests, path) {
                let old = String::from_utf8_lossy(bytes.as_deref().unwrap_or_default());
                bytes = source::graft(path, &old, &self.text_now(path))
                    .map(String::into_bytes)
                    .or(bytes);
            }
            files.insert(
                path.clone(),
                File { bytes, is_executable: tree::is_executable(&change.before) },
            );
        }
        Ok(files)
    }

    /// A hash of all that the item has changed on the side of the tests: helpers and data too.
    pub fn test_side_hash(&self) -> Result<String> {
        self.hash_test_side(source::fingerprint)
    }

    /// The hash for the record of a failing run. If that named no test, it may have been a linter that
    /// failed, and then formatting counts too.
    pub fn test_side_as_failed(&self, frozen: &FrozenTests) -> Result<String> {
        if frozen.failed.is_empty() {
            return self.hash_test_side(|_, text| text::digest(text));
        }
        self.test_side_hash()
    }

    fn hash_test_side(&self, hash: fn(&str, &str) -> String) -> Result<String> {
        let (config, mut parts) = (&self.workspace.config, Vec::new());
        for path in self.changes()?.keys() {
            if expectations::judges(config, path) {
                parts.push(format!("{path} {}", hash(path, &self.text_now(path))));
            } else if self.test_delta()?.files().contains(&path.as_str()) {
                let tests = source::graft(path, "", &self.text_now(path)).unwrap_or_default();
                parts.push(format!("{path} {}", hash(path, &tests)));
            }
        }
        Ok(text::digest(parts.join("\n")))
    }

    /// Each file that a dropped item left changed, from before that item to now.
    fn left_by_dropped_items(&self) -> Result<Changes> {
        let mut left = Changes::new();
        let (tree, own) = (self.workspace.tree()?, self.changes()?);
        let dirty = self.workspace.dirty_at_start(&self.item.evidence().base.unwrap_or_default());
        // The latest first, so that a file which was dropped twice is followed to its beginning.
        for (path, theirs) in self.facts.dropped_changes()?.into_iter().rev().flatten() {
            let now = tree.blob(&path);
            let found = left.get(&path).or(own.get(&path)).map_or(now, |change| &change.before);
            if found != theirs.before && (found == theirs.after || dirty.contains_key(&path)) {
                let change = Change { before: theirs.before, after: now.to_owned() };
                left.insert(path, change);
            }
        }
        Ok(left)
    }

    fn delta_of(&self, changes: &Changes) -> TestDelta {
        let read = |path: &str, change: &Change| self.texts(path, change);
        let mut known = self.workspace.deltas.borrow_mut();
        let delta = known.entry(text::digest(format!("{changes:?}")));
        delta.or_insert_with(|| TestDelta::of(&self.workspace.config, changes, read)).clone()
    }

    /// A changed file before the item, and now.
    pub fn texts(&self, path: &str, change: &Change) -> Texts {
        let before = self.workspace.blob_bytes(&change.before).unwrap_or_default();
        (String::from_utf8_lossy(&before).into_owned(), self.text_now(path))
    }

    pub fn text_now(&self, path: &str) -> String {
        let bytes = std::fs::read(self.workspace.repo.path(path)).unwrap_or_default();
        String::from_utf8_lossy(&bytes).into_owned()
    }
}
