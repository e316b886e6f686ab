//! An item's changes: how the tree differs from the one recorded at its start, committed or not,
//! less what was merged in and what other items finished meanwhile.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::workspace::Workspace;
use crate::error::{Code, Error, Result};
use crate::store::tree::{self, Blob, Change, Changes};
use crate::store::{git, state, text, time, upstream};
use crate::work::item::Item;
use crate::work::records::Base;

/// A longer list of dirty files stays out of the work file.
const MAX_LISTED: usize = 50;
const MAX_KEPT: usize = 500;

impl Workspace {
    /// The tree as it is now, as the base of an item's changes.
    pub fn record_base(&self, now: Timestamp) -> Result<Base> {
        let tree = self.tree()?;
        let dirty: BTreeMap<String, Blob> =
            tree.dirty.iter().map(|(path, change)| (path.clone(), change.after.clone())).collect();
        crate::store::repo::ensure_local(&self.repo.local_dir())?;
        dirty.iter().take(MAX_KEPT).for_each(|(path, blob)| self.keep(path, blob));
        let base = Base {
            commit: tree.head.clone().map(String::from),
            at: time::stamp(now),
            ..Base::default()
        };
        self.with_dirty(base, dirty)
    }

    /// `base`, as if `changes` had been made before it was recorded.
    pub fn extend_base(&self, base: Base, changes: Changes) -> Result<Base> {
        let mut dirty = self.dirty_at_start(&base);
        dirty.extend(changes.into_iter().map(|(path, change)| (path, change.after)));
        self.with_dirty(Base { dirty: BTreeMap::new(), dirty_list: None, ..base }, dirty)
    }

    /// The files that differed from the base's commit when it was recorded.
    pub fn dirty_at_start(&self, base: &Base) -> BTreeMap<String, Blob> {
        self.dirty_recorded_here(base).unwrap_or_else(|| base.dirty.clone())
    }

    fn dirty_recorded_here(&self, base: &Base) -> Option<BTreeMap<String, Blob>> {
        let name = base.dirty_list.clone().unwrap_or_else(|| list_name(&base.dirty));
        state::read(&self.repo.local_dir(), &list_path(&name))
    }

    fn with_dirty(&self, base: Base, dirty: BTreeMap<String, Blob>) -> Result<Base> {
        let name = list_name(&dirty);
        if !dirty.is_empty() {
            state::write(&self.repo.local_dir(), &list_path(&name), &dirty)?;
        }
        Ok(if dirty.len() <= MAX_LISTED {
            Base { dirty, ..base }
        } else {
            Base { dirty_list: Some(name), ..base }
        })
    }

    /// `finished` gives what the items that ended since an instant recorded, oldest first. An item
    /// with no base is measured from `HEAD`.
    pub fn changes_of(
        &self,
        item: &Item,
        finished: &dyn Fn(Timestamp) -> Result<Vec<Changes>>,
    ) -> Result<Changes> {
        let (tree, evidence) = (self.tree()?, item.evidence());
        let Some(base) = &evidence.base else { return Ok(tree.dirty.clone()) };
        let mut changes = self.changes_since(base, item, finished)?;
        // An amended item, or one that was given a pause's changes, brings older ones along.
        for (path, Change { before, .. }) in evidence.recorded_changes() {
            changes.insert(path.clone(), Change { before, after: tree.blob(&path).to_owned() });
        }
        changes.retain(|_, change| change.before != change.after);
        Ok(changes)
    }

    /// What has changed since `base`, and is the work of no other item or branch.
    pub fn changes_since(
        &self,
        base: &Base,
        item: &Item,
        finished: &dyn Fn(Timestamp) -> Result<Vec<Changes>>,
    ) -> Result<Changes> {
        let tree = self.tree()?;
        let since = time::parse(&base.at).unwrap_or(Timestamp::MIN);
        let blobs_before =
            |changes: Changes| changes.into_iter().map(|(path, change)| (path, change.before));

        let mut before: BTreeMap<String, Blob> = blobs_before(tree.dirty.clone()).collect();
        let moved = tree.head.as_ref().filter(|_| tree.head.as_deref() != base.commit.as_deref());
        let commit = self.known_commit(item, base, moved.is_some())?;
        if let Some(head) = moved {
            before.extend(blobs_before(tree::between(&self.repo.root, commit.as_deref(), head)?));
        }
        self.apply_dirty(base, since, &mut before)?;
        let is_merging =
            ["MERGE_HEAD", "CHERRY_PICK_HEAD"].iter().any(|name| self.repo.pending(name).is_some());
        if let Some(commit) = commit.filter(|_| moved.is_some() || is_merging) {
            let mut arrived = upstream::arrived(&self.repo, &commit, since, item.path())?;
            before.iter_mut().for_each(|(path, blob)| {
                *blob = arrived.remove(path).unwrap_or_else(|| blob.clone())
            });
        }
        if !before.is_empty() {
            for (path, theirs) in finished(since)?.into_iter().flatten() {
                if let Some(blob) = before.get_mut(&path).filter(|blob| **blob == theirs.before) {
                    *blob = theirs.after;
                }
            }
        }
        let changes = before.into_iter().map(|(path, before)| {
            let after = tree.blob(&path).to_owned();
            (path, Change { before, after })
        });
        Ok(changes
            .filter(|(path, change)| {
                change.before != change.after && !self.config.paths.is_own(path)
            })
            .collect())
    }

    /// Makes `before` hold the files that were dirty at the start as they were then. One that is
    /// clean now was undone by the item, unless it was stashed or left behind in another worktree.
    fn apply_dirty(
        &self,
        base: &Base,
        since: Timestamp,
        before: &mut BTreeMap<String, Blob>,
    ) -> Result<()> {
        let recorded_here = self.dirty_recorded_here(base);
        let was_stashed = std::cell::LazyCell::new(|| {
            git::last_stashed_at(&self.repo.root)
                .is_some_and(|at| at.as_second() >= since.as_second())
        });
        let tree = self.tree()?;
        for (path, blob) in recorded_here.as_ref().unwrap_or(&base.dirty) {
            let is_now_ignored = || tree.blob(path) == tree::ABSENT && self.repo.exists(path);
            if before.contains_key(path)
                || (recorded_here.is_some() && !is_now_ignored() && !*was_stashed)
            {
                before.insert(path.clone(), blob.clone());
            }
        }
        Ok(())
    }

    /// The base commit, or after a rewrite of history the last commit from before the item started.
    fn known_commit(&self, item: &Item, base: &Base, has_moved: bool) -> Result<Option<String>> {
        let Some(commit) = base.commit.as_ref().filter(|_| has_moved) else {
            return Ok(base.commit.clone());
        };
        let found = git::commit(&self.repo.root, commit)
            .or_else(|| git::last_commit_before(&self.repo.root, &base.at))
            .map(String::from);
        found.map(Some).ok_or_else(|| {
            Error::environment(
                Code::UnknownBase,
                format!("{} started at the commit {commit}, which this clone lacks", item.id),
            )
            .hint("run `git fetch --unshallow`")
        })
    }
}

fn list_name(dirty: &BTreeMap<String, Blob>) -> String {
    text::digest(serde_json::json!(dirty).to_string())
}

fn list_path(name: &str) -> String {
    format!("bases/{}.json", text::slug(name))
}
