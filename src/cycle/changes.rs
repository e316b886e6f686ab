//! An item's changes: how the tree differs from its base, committed or not, less what was merged
//! in, what other items finished meanwhile, and what git ignored at the start.
//!
//! Gates take a changed file from the last version that really was there. Where others changed it
//! too, [`OwnChanges`] goes further: it merges their edits into the base's version, which gives
//! the file as it would be without the item.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;

use super::workspace::Workspace;
use crate::error::{Code, Error, Result};
use crate::store::content::{self, Content};
use crate::store::tree::{self, Blob, Change, Changes};
use crate::store::upstream::{Arrivals, Edit};
use crate::store::{git, time};
use crate::work::item::Item;
use crate::work::merge::{Sides, lines};
use crate::work::records::Base;

/// What the items that ended since an instant recorded, oldest first.
pub type Finished<'a> = &'a dyn Fn(Timestamp) -> Result<Vec<Changes>>;

/// An item's changes, line by line.
#[derive(Default)]
pub struct OwnChanges {
    /// Each `before` is the file without the item's lines, and may be known to this request alone.
    pub changes: Changes,
    /// The files in which that cannot be worked out. Their changes include lines of others.
    pub mixed: BTreeSet<String>,
    /// The files that git sees now and ignored at the start. They are not among the changes.
    pub ignored: BTreeSet<String>,
    /// What others did to an amended item's files while it was closed.
    pub between: BTreeMap<String, Vec<Change>>,
}

struct Measured {
    by_file: Changes,
    by_line: OwnChanges,
}

impl Workspace {
    /// An item with no base is measured from `HEAD`.
    pub fn changes_of(&self, item: &Item, finished: Finished<'_>) -> Result<Changes> {
        Ok(self.measure_item(item, finished)?.by_file)
    }

    /// The same files as [`Self::changes_of`], with only the item's lines in each.
    pub fn own_changes(&self, item: &Item, finished: Finished<'_>) -> Result<OwnChanges> {
        Ok(self.measure_item(item, finished)?.by_line)
    }

    /// What has changed since `base`, and is the work of no other item or branch.
    pub fn changes_since(
        &self,
        base: &Base,
        item: &Item,
        finished: Finished<'_>,
    ) -> Result<Changes> {
        Ok(self.measure(base, item, &Changes::new(), finished)?.by_file)
    }

    /// What has changed since the item was reopened.
    pub fn changes_of_amendment(&self, item: &Item, finished: Finished<'_>) -> Result<Changes> {
        let base = item.evidence().base.map_or_else(|| self.base_at_head(item), Ok)?;
        self.changes_since(&base, item, finished)
    }

    /// Those of an item that has ended, from its record.
    pub fn recorded_own_changes(&self, item: &Item) -> OwnChanges {
        let evidence = item.evidence();
        let mut own = OwnChanges { changes: evidence.recorded_changes(), ..OwnChanges::default() };
        for (path, change) in
            own.changes.iter_mut().filter(|(it, _)| evidence.between.contains_key(*it))
        {
            match self.with_others_work(path, &change.before, &evidence.changes_between(path)) {
                Some(before) => change.before = before,
                None => own.mixed.extend([path.clone()]),
            }
        }
        own
    }

    fn measure_item(&self, item: &Item, finished: Finished<'_>) -> Result<Measured> {
        let evidence = item.evidence();
        if let Some(base) = &evidence.base {
            return self.measure(base, item, &evidence.recorded_changes(), finished);
        }
        // One that was reopened in another worktree still has the changes with which it closed.
        if item.is_amended() && !evidence.changes.is_empty() {
            return self.measure(
                &self.base_at_head(item)?,
                item,
                &evidence.recorded_changes(),
                finished,
            );
        }
        let changes = self.tree()?.dirty.clone();
        let by_file = changes.clone();
        Ok(Measured { by_file, by_line: OwnChanges { changes, ..OwnChanges::default() } })
    }

    fn base_at_head(&self, item: &Item) -> Result<Base> {
        let since = item.history().pop().and_then(|visit| visit.entered);
        Ok(Base {
            commit: self.tree()?.head.clone().map(String::from),
            at: since.map(time::stamp).unwrap_or_default(),
            ..Base::default()
        })
    }

    /// An amended item, or one that was given a pause's changes, brings `older` ones along.
    fn measure(
        &self,
        base: &Base,
        item: &Item,
        older: &Changes,
        finished: Finished<'_>,
    ) -> Result<Measured> {
        let tree = self.tree()?;
        let start = self.start_of(base);
        let since = time::parse(&base.at).unwrap_or(Timestamp::MIN);
        let blobs_before =
            |changes: Changes| changes.into_iter().map(|(path, change)| (path, change.before));

        let mut committed: BTreeMap<String, Blob> = blobs_before(tree.dirty.clone()).collect();
        let has_moved = tree.head.is_some() && tree.head.as_deref() != base.commit.as_deref();
        let commit = self.known_commit(item, base, has_moved)?;
        if has_moved && let Some(head) = &tree.head {
            let differences = tree::between(&self.repo.root, commit.as_deref(), head)?;
            committed.extend(blobs_before(differences));
        }
        let dirty = self.dirty_edits(base, since, &committed)?;
        let mut before = committed.clone();
        before.extend(dirty.iter().map(|(path, edit)| (path.clone(), edit.change.after.clone())));
        let at_start = before.clone();

        let is_merging =
            ["MERGE_HEAD", "CHERRY_PICK_HEAD"].iter().any(|name| self.repo.pending(name).is_some());
        let mut arrivals = None;
        if let Some(commit) = commit
            && (has_moved || is_merging)
        {
            let earlier_moves = start.as_ref().map_or(0, |start| start.earlier_moves);
            let was_here = self.is_base_from_here(base);
            let found =
                Arrivals::find(&self.repo, &commit, since, earlier_moves, was_here, item.path())?;
            before.extend(found.files()?.into_iter().filter(|(it, _)| at_start.contains_key(it)));
            arrivals = Some(found);
        }
        let mut of_items: BTreeMap<String, Vec<Change>> = BTreeMap::new();
        if !before.is_empty() {
            for (path, theirs) in finished(since)?.into_iter().flatten() {
                if let Some(blob) = before.get_mut(&path).filter(|blob| **blob == theirs.before) {
                    blob.clone_from(&theirs.after);
                }
                of_items.entry(path).or_default().push(theirs);
            }
        }
        before.retain(|path, _| !self.config.paths.is_own(path));
        before.extend(blobs_before(older.clone()));

        let mut by_file = Changes::new();
        for (path, before) in before {
            let after = tree.blob(&path).to_owned();
            if before != after {
                by_file.insert(path, Change { before, after });
            }
        }
        let mut ignored = self.ignored_at_start(start.as_ref(), &by_file)?;
        ignored.retain(|path| !older.contains_key(path));
        by_file.retain(|path, _| !ignored.contains(path));

        let mut arrived = match &arrivals {
            Some(arrivals) => arrivals.edits(&|path| by_file.contains_key(path))?,
            None => BTreeMap::new(),
        };
        let is_amended = !older.is_empty() && item.is_amended();
        let mut by_line = OwnChanges { ignored, ..OwnChanges::default() };
        for (path, change) in &by_file {
            let at_start = at_start.get(path).unwrap_or(&change.after);
            let mut edits = Vec::new();
            let first = match (older.get(path), dirty.get(path)) {
                (Some(older), _) => {
                    // Between its closing and its amendment, the file was in others' hands.
                    let change = Change { before: older.after.clone(), after: at_start.clone() };
                    let mut between = item.evidence().changes_between(path);
                    if is_amended && change.before != change.after {
                        between.push(change);
                    }
                    let first = self.with_others_work(path, &older.before, &between);
                    if !between.is_empty() {
                        by_line.between.insert(path.clone(), between);
                    }
                    first
                }
                (None, Some(dirty)) => {
                    edits.push(dirty.clone());
                    Some(dirty.change.before.clone())
                }
                (None, None) => Some(at_start.clone()),
            };
            let from_upstream = arrived.remove(path).unwrap_or_default();
            // An item that ended elsewhere came with its commits, and may have been undone since.
            let is_certain = from_upstream.is_empty() && !is_amended;
            edits.extend(from_upstream);
            let mut of_items = of_items.remove(path).unwrap_or_default();
            // An item that has ended is among the finished ones itself.
            of_items.retain(|theirs| older.get(path) != Some(theirs));
            let in_base = of_items.iter().rposition(|theirs| theirs.after == *at_start);
            let later = of_items.into_iter().skip(in_base.map_or(0, |last| last + 1));
            edits.extend(later.map(|change| Edit { change, is_certain }));

            let before =
                first.and_then(|it| self.with_edits(path, &it, &edits)).unwrap_or_else(|| {
                    by_line.mixed.insert(path.clone());
                    change.before.clone()
                });
            if before != change.after {
                by_line.changes.insert(path.clone(), Change { before, ..change.clone() });
            }
        }
        by_file.retain(|path, _| by_line.changes.contains_key(path));
        Ok(Measured { by_file, by_line })
    }

    /// What was uncommitted at the start, as edits of the files in the base's commit. `committed`
    /// has those of them that differ now. A file that is clean now was undone by the item, unless
    /// it was stashed or left behind in another worktree.
    fn dirty_edits(
        &self,
        base: &Base,
        since: Timestamp,
        committed: &BTreeMap<String, Blob>,
    ) -> Result<BTreeMap<String, Edit>> {
        let recorded_here = self.dirty_recorded_here(base);
        let was_stashed = LazyCell::new(|| {
            git::last_stashed_at(&self.repo.root)
                .is_some_and(|at| at.as_second() >= since.as_second())
        });
        let was_here = LazyCell::new(|| recorded_here.is_some() || self.is_base_from_here(base));
        let tree = self.tree()?;
        let mut edits = BTreeMap::new();
        for (path, blob) in recorded_here.as_ref().unwrap_or(&base.dirty) {
            let now = tree.blob(path);
            let is_now_ignored = || {
                let found = content::metadata(&self.repo.root, path);
                now == tree::ABSENT && found.is_some_and(|found| !found.is_dir())
            };
            let before = match committed.get(path) {
                Some(before) => before.as_str(),
                None if recorded_here.is_some() && !is_now_ignored() && !*was_stashed => now,
                None => continue,
            };
            let is_certain = now == blob || before == tree::ABSENT || (*was_here && !*was_stashed);
            let change = Change { before: before.to_owned(), after: blob.clone() };
            edits.insert(path.clone(), Edit { change, is_certain });
        }
        Ok(edits)
    }

    /// The version `first` of a file, with `edits` merged in. `None` if one of them conflicts, or
    /// if a version that it needs is lost.
    fn with_edits(&self, path: &str, first: &str, edits: &[Edit]) -> Option<Blob> {
        let now = self.tree().ok()?.blob(path).to_owned();
        let mut version = first.to_owned();
        for Edit { change, is_certain } in edits {
            if *is_certain || self.with_change(path, &now, change).as_ref() == Some(&now) {
                version = self.with_change(path, &version, change)?;
            }
        }
        Some(version)
    }

    /// The version `first` of an item's file, with what others did to it while the item was closed.
    pub fn with_others_work(&self, path: &str, first: &str, between: &[Change]) -> Option<Blob> {
        between.iter().try_fold(first.to_owned(), |version, change| {
            let merged = self.with_change(path, &version, change);
            merged.or_else(|| self.with_neighbouring_change(path, &version, change))
        })
    }

    /// Git sees a conflict where one test was added right after another.
    fn with_neighbouring_change(&self, path: &str, version: &str, change: &Change) -> Option<Blob> {
        let read = |blob: &str| String::from_utf8(self.bytes_as_checked_out(path, blob)?).ok();
        let (base, ours) = (read(&change.before)?, read(version)?);
        let text = lines::merge_neighbours(Sides {
            base: &base,
            ours: &ours,
            theirs: &read(&change.after)?,
        })?;
        self.blob_for(path, text.as_bytes(), tree::is_executable(&change.after)).ok()
    }

    fn with_change(&self, path: &str, version: &str, change: &Change) -> Option<Blob> {
        if version == change.before {
            return Some(change.after.clone());
        }
        if version == change.after || change.before == change.after {
            return Some(version.to_owned());
        }
        let read = |blob: &str| self.content_of(path, blob).ok();
        let ours = read(version)?;
        match ours.merged(&read(&change.before)?, &read(&change.after)?).ok()?? {
            merged if merged == ours => Some(version.to_owned()),
            Content::File { bytes, is_executable } => {
                self.blob_for(path, &bytes, is_executable).ok()
            }
            Content::Absent | Content::Link(_) => Some(change.after.clone()),
        }
    }

    /// The base commit, or after a rewrite of history the last commit from before the item started.
    fn known_commit(&self, item: &Item, base: &Base, has_moved: bool) -> Result<Option<String>> {
        let commit = match &base.commit {
            Some(commit) if has_moved => commit,
            _ => return Ok(base.commit.clone()),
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
