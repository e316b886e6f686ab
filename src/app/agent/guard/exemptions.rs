//! What lifts a denial: a conflict to resolve, a file that git ignores, an edit that undoes a change.
//!
//! Each has an exact test that reads git's index or the whole tree, and so takes longer as the
//! repository grows. A cheap test runs first, and rules out nearly every edit.

use jiff::Timestamp;

use super::Guard;
use crate::cycle::testing::delta::file_of;
use crate::guard::FileChange;
use crate::store::tree::ABSENT;
use crate::store::{git, scan, time};
use crate::work::item::Item;

/// In nanoseconds.
const CLOCK_TICK: i128 = 20_000_000;

impl Guard<'_> {
    /// Whether the file is unmerged, or was in the merge that is still under way.
    pub(super) fn is_conflicted(&self, edit: &FileChange<'_>) -> bool {
        let repo = &self.project.repo;
        // `git stash pop` and `git apply --3way` leave conflicts with no merge under way.
        let may_be_conflicted = repo.is_merging()
            || repo.git_dir.join("AUTO_MERGE").exists()
            || self.before(edit).is_some_and(|text| text.contains("<<<<<<<"));
        if !may_be_conflicted {
            return false;
        }
        let list = || {
            let mut paths = git::unmerged_paths(&repo.root).unwrap_or_default();
            if repo.is_merging() {
                paths.extend(git::resolved_paths(&repo.root).unwrap_or_default());
            }
            paths
        };
        self.conflicted.get_or_init(list).iter().any(|conflicted| conflicted == edit.path)
    }

    /// Ignored files are nobody's business, and undoing a change is always allowed.
    pub(super) fn is_beyond_policing(&self, edit: &FileChange<'_>) -> bool {
        let (root, path) = (&self.project.repo.root, edit.path);
        // Two programs are asked, so they run side by side.
        let (matches_a_rule, may_undo) = std::thread::scope(|scope| {
            let matching = scope.spawn(|| git::matches_ignore_rule(root, path));
            let may_undo = self.may_undo(edit);
            (matching.join().unwrap_or(true), may_undo)
        });
        (matches_a_rule && git::is_ignored(root, path)) || (may_undo && self.undoes(edit))
    }

    /// False only if the item cannot have changed the file, and the edit does not bring back `HEAD`'s.
    fn may_undo(&self, edit: &FileChange<'_>) -> bool {
        let repo = &self.project.repo;
        let evidence =
            self.items().unwrap_or_default().first().map(Item::evidence).unwrap_or_default();
        if evidence.changes.contains_key(edit.path) {
            return true;
        }
        let Some(base) = evidence.base else {
            return self.restores(edit, git::file_at(&repo.root, "HEAD", edit.path).as_deref());
        };
        let Ok(metadata) = repo.path(edit.path).symlink_metadata() else {
            let was_dirty = base.dirty.contains_key(edit.path) || base.dirty_list.is_some();
            let had_it = |commit: &str| git::file_at(&repo.root, commit, edit.path).is_some();
            return was_dirty || base.commit.as_deref().is_some_and(had_it) || had_it("HEAD");
        };
        // A file's clock may lag the system's by a tick.
        let is_older =
            |start: Timestamp| scan::changed_at(&metadata) + CLOCK_TICK < start.as_nanosecond();
        !time::parse(&base.at).is_some_and(is_older)
            || self.restores(edit, git::file_at(&repo.root, "HEAD", edit.path).as_deref())
    }

    fn undoes(&self, edit: &FileChange<'_>) -> bool {
        let (project, items) = (self.project, self.items().unwrap_or_default());
        let is_frozen = |item: &Item| {
            let frozen = item.evidence().tests.unwrap_or_default().files;
            frozen.keys().any(|key| file_of(key) == edit.path)
        };
        if items.iter().any(is_frozen) {
            return false;
        }
        let Ok(tree) = project.workspace.tree() else { return false };
        let changes = items.first().and_then(|item| project.changes_of(item).ok());
        let change = changes.as_ref().and_then(|changes| changes.get(edit.path));
        let Some(change) = change.or(tree.dirty.get(edit.path)) else {
            // What a gate's command left behind is no file of the project.
            return edit.effect.removes() && tree.blob(edit.path) == ABSENT;
        };
        let original = project.workspace.blob_bytes(&change.before);
        self.restores(edit, original.as_deref().map(String::from_utf8_lossy).as_deref())
    }

    /// `original` is `None` for a file that did not exist. Line ends do not count.
    fn restores(&self, edit: &FileChange<'_>, original: Option<&str>) -> bool {
        match original {
            None => edit.effect.removes(),
            Some(original) => {
                self.after(edit).is_some_and(|after| after.lines().eq(original.lines()))
            }
        }
    }
}
