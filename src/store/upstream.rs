//! Tells what a merge, pull, rebase or cherry-pick brought into a worktree from what was made in it.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;

use jiff::Timestamp;

use super::git::{self, Commit, CommitId, FileChange, Mode, MoveKind, Reach};
use super::repo::Repo;
use super::tree::{self, Blob};
use crate::error::Result;

/// A commit that came from elsewhere, with its history or, if it was picked, alone.
struct Arrival {
    commit: String,
    reach: Reach,
}

impl Arrival {
    fn is_pick_of(&self, commit: &str) -> bool {
        self.reach == Reach::CommitAlone && self.commit == commit
    }
}

/// The files that arrived since the commit `base` was checked out at `since`, as they arrived.
/// Work that was done here has not arrived, even if it was pulled, picked or squashed, and nor has
/// a commit that touches `own_file`.
pub fn arrived(
    repo: &Repo,
    base: &str,
    since: Timestamp,
    own_file: &str,
) -> Result<BTreeMap<String, Blob>> {
    let mut arrivals = Vec::new();
    let mut made_here = Vec::new();
    let mut replayed = HashSet::new();
    for step in git::head_moves_since(&repo.root, since) {
        match step.kind {
            MoveKind::BroughtHistory => {
                arrivals.push(Arrival { commit: step.commit.into(), reach: Reach::WithHistory });
            }
            MoveKind::CherryPicked => {
                arrivals.push(Arrival { commit: step.commit.into(), reach: Reach::CommitAlone });
            }
            // The log counts in seconds, so it may begin just before the item did.
            MoveKind::MadeHere if *step.commit == *base => made_here.clear(),
            MoveKind::MadeHere => made_here.push(step.commit),
            MoveKind::Replayed => drop(replayed.insert(step.commit)),
            MoveKind::Other => {}
        }
    }
    // Within one second, a rebase makes the very commit again that a cherry-pick made.
    replayed.retain(|id: &CommitId| arrivals.iter().all(|arrival| !arrival.is_pick_of(id)));
    arrivals.extend(merged_or_merging(repo, base));
    if arrivals.is_empty() {
        return Ok(BTreeMap::new());
    }
    let commits = git::commits_named(&repo.root, &made_here)?;
    let own = OwnWork { root: &repo.root, file: own_file, commits, replayed };

    let mut files = BTreeMap::new();
    let mut seen = vec![base.to_owned()];
    for Arrival { commit, reach } in arrivals {
        // A commit of an abandoned rebase may have been pruned.
        let Ok(log) = git::commits_up_to(&repo.root, &commit, reach, &seen) else { continue };
        let theirs = own.paths_of_others(&log);
        if theirs.is_empty() {
            continue;
        }
        let arrived_at = log.iter().map(|entry| entry.committed_at).max().unwrap_or_default();
        let differences = tree::between(&repo.root, Some(base), &commit)?;
        for path in theirs {
            match differences.get(path) {
                Some(change) if own.is_in(path, &change.after, arrived_at, reach) => {}
                Some(change) => drop(files.insert(path.to_owned(), change.after.clone())),
                None => drop(files.remove(path)),
            }
        }
        if reach == Reach::WithHistory {
            seen.push(commit);
        }
    }
    Ok(files)
}

/// What the merge commits since `base` brought, and what an unfinished merge or pick is bringing.
fn merged_or_merging(repo: &Repo, base: &str) -> Vec<Arrival> {
    let mut arrivals = Vec::new();
    for commit in git::merged_since(&repo.root, base) {
        arrivals.push(Arrival { commit: commit.into(), reach: Reach::WithHistory });
    }
    for (name, reach) in
        [("MERGE_HEAD", Reach::WithHistory), ("CHERRY_PICK_HEAD", Reach::CommitAlone)]
    {
        for commit in repo.pending(name).unwrap_or_default().lines() {
            arrivals.push(Arrival { commit: commit.to_owned(), reach });
        }
    }
    arrivals
}

/// What was committed in this worktree since the item started.
struct OwnWork<'a> {
    root: &'a Path,
    /// The item's work file.
    file: &'a str,
    /// Oldest first.
    commits: Vec<Commit>,
    replayed: HashSet<CommitId>,
}

impl OwnWork<'_> {
    /// The paths that only other people's commits in `log` changed.
    fn paths_of_others<'l>(&self, log: &'l [Commit]) -> BTreeSet<&'l str> {
        let mut theirs = BTreeSet::new();
        let mut ours = BTreeSet::new();
        for commit in log {
            let side = if self.includes(commit) { &mut ours } else { &mut theirs };
            side.extend(commit.changes.iter().map(|change| change.path.as_str()));
        }
        &theirs - &ours
    }

    fn includes(&self, commit: &Commit) -> bool {
        self.replayed.contains(&commit.id)
            || commit.changes.iter().any(|change| change.path == self.file)
            || self.commits.iter().any(|own| is_same_or_copy(own, commit))
    }

    /// Whether `blob`, which another's commit left at `path`, holds work that was done here first.
    fn is_in(&self, path: &str, blob: &str, arrived_at: i64, reach: Reach) -> bool {
        let earlier = self.commits.iter().filter(|own| own.committed_at <= arrived_at);
        let edits: Vec<&FileChange> =
            earlier.flat_map(|own| &own.changes).filter(|change| change.path == path).collect();
        let (Some(first), Some(last)) = (edits.first(), edits.last()) else { return false };
        // A commit is picked on top of that work. History has it only if it was squashed there.
        reach == Reach::CommitAlone
            || edits.iter().any(|edit| tree::blob(&edit.after) == blob)
            || self.has_lines_of(blob, first, last)
    }

    /// Whether merging the edits from `first` to `last` into `blob` would leave it as it is. A
    /// file that was created here is presumed to be the one that arrived.
    fn has_lines_of(&self, blob: &str, first: &FileChange, last: &FileChange) -> bool {
        if first.before.id == last.after.id {
            return false;
        }
        if first.before.mode == Mode::Absent {
            return true;
        }
        let ids = [tree::object_id(blob), &first.before.id, &last.after.id];
        let texts = git::blob_texts(self.root, &ids).unwrap_or_default();
        let [Some(arrived), Some(before), Some(after)] = &texts[..] else { return false };
        git::merge_texts(arrived, before, after, 7).is_ok_and(|merged| merged.text == *arrived)
    }
}

/// A script can make two commits in one second with one subject, so a copy must share a file too.
/// Only its name is compared, since the other branch may have it in another folder.
fn is_same_or_copy(own: &Commit, other: &Commit) -> bool {
    let shares_file = |ours: &FileChange| {
        let name = Path::new(&ours.path).file_name();
        other.changes.iter().any(|theirs| Path::new(&theirs.path).file_name() == name)
    };
    own.authorship == other.authorship && own.changes.iter().any(shares_file)
}
