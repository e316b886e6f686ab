//! Tells what a merge, pull, rebase or cherry-pick brought into a worktree from what was made in it.

use std::collections::{BTreeMap, HashSet};

use jiff::Timestamp;

use super::git::{self, MoveKind, Reach};
use super::repo::Repo;
use super::tree::{self, Blob};
use crate::error::Result;

/// A commit that came from elsewhere, with its history or, if it was picked, alone.
struct Arrival {
    commit: String,
    reach: Reach,
}

/// The files that arrived since the commit `base` was checked out at `since`, as they arrived.
/// A commit that was made here, or that touches `own_file`, has not arrived even if it was pulled.
pub fn arrived(
    repo: &Repo,
    base: &str,
    since: Timestamp,
    own_file: &str,
) -> Result<BTreeMap<String, Blob>> {
    let mut arrivals = Vec::new();
    let mut made_here = HashSet::new();
    for step in git::head_moves_since(&repo.root, since) {
        let reach = match step.kind {
            MoveKind::BroughtHistory => Reach::WithHistory,
            MoveKind::CherryPicked => Reach::CommitAlone,
            MoveKind::MadeHere => {
                made_here.insert(step.commit);
                continue;
            }
            MoveKind::Other => continue,
        };
        arrivals.push(Arrival { commit: step.commit.into(), reach });
    }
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

    let mut files = BTreeMap::new();
    let mut seen = vec![base.to_owned()];
    for Arrival { commit, reach } in arrivals {
        // A commit of an abandoned rebase may have been pruned.
        let Ok(log) = git::commits_with_paths(&repo.root, &commit, reach, &seen) else { continue };
        let mut theirs = HashSet::new();
        let mut ours = HashSet::new();
        for entry in log {
            if made_here.contains(&entry.commit) || entry.paths.iter().any(|path| path == own_file)
            {
                ours.extend(entry.paths);
            } else {
                theirs.extend(entry.paths);
            }
        }
        if theirs.is_empty() {
            continue;
        }
        let differences = tree::between(&repo.root, Some(base), &commit)?;
        for path in theirs.difference(&ours) {
            match differences.get(path) {
                Some(change) => files.insert(path.clone(), change.after.clone()),
                None => files.remove(path),
            };
        }
        if reach == Reach::WithHistory {
            seen.push(commit);
        }
    }
    Ok(files)
}
