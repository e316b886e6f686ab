//! An item's changes: how the tree differs from the one recorded at its start, committed or not,
//! less what was merged in and what other items finished meanwhile.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::workspace::Workspace;
use crate::error::{Error, Result};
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
        let base = Base { commit: tree.head.clone(), at: time::stamp(now), ..Base::default() };
        if dirty.len() <= MAX_LISTED {
            return Ok(Base { dirty, ..base });
        }
        let name = text::digest(format!("{dirty:?}"));
        state::write(&self.repo.local_dir(), &list_path(&name), &dirty)?;
        Ok(Base { dirty_list: Some(name), ..base })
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
        let moved = tree.head.as_ref().filter(|_| tree.head != base.commit);
        let commit = self.known_commit(item, base, moved.is_some())?;
        if let Some(head) = moved {
            before.extend(blobs_before(tree::between(&self.repo.root, commit.as_deref(), head)?));
        }
        let listed: Option<BTreeMap<String, Blob>> = base
            .dirty_list
            .as_ref()
            .and_then(|name| state::read(&self.repo.local_dir(), &list_path(name)));
        for (path, blob) in listed.unwrap_or_default().into_iter().chain(base.dirty.clone()) {
            // A file that was dirty at the start and is now as committed was stashed or left behind.
            if before.contains_key(&path) {
                before.insert(path, blob);
            }
        }
        let is_merging = ["MERGE_HEAD", "CHERRY_PICK_HEAD"]
            .iter()
            .any(|name| self.repo.git_dir.join(name).exists());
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

    /// The base commit, or after a rewrite of history the last commit from before the item started.
    fn known_commit(&self, item: &Item, base: &Base, has_moved: bool) -> Result<Option<String>> {
        let Some(commit) = base.commit.as_ref().filter(|_| has_moved) else {
            return Ok(base.commit.clone());
        };
        let before = format!("--before={}", base.at);
        let found = git::commit(&self.repo.root, commit)
            .or_else(|| git::text(&self.repo.root, &["rev-list", "-1", &before, "HEAD", "--"]));
        found.map(Some).ok_or_else(|| {
            Error::environment(
                "unknown-base",
                format!("{} started at the commit {commit}, which this clone lacks", item.id),
            )
            .hint("run `git fetch --unshallow`")
        })
    }
}

fn list_path(name: &str) -> String {
    format!("bases/{}.json", text::slug(name))
}
