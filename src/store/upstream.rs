//! Tells what a merge, pull, rebase or cherry-pick brought into a worktree from what was made in it.

use std::collections::{BTreeMap, HashSet};

use jiff::Timestamp;

use super::git;
use super::repo::Repo;
use super::tree::{self, Blob};
use crate::error::Result;

/// A commit that came from elsewhere, with its history or, if it was picked, alone.
struct Arrival {
    commit: String,
    picked: bool,
}

/// The files that arrived since the commit `base` was checked out at `since`, as they arrived.
/// A commit that was made here, or that touches `own_file`, has not arrived even if it was pulled.
pub fn arrived(
    repo: &Repo,
    base: &str,
    since: Timestamp,
    own_file: &str,
) -> Result<BTreeMap<String, Blob>> {
    let (mut arrivals, made_here) = read_reflog(repo, since);
    let range = format!("{base}..HEAD");
    let merges = git::text(
        &repo.root,
        &["rev-list", "--merges", "--first-parent", "--parents", "--reverse", &range],
    );
    let merged =
        merges.iter().flat_map(|list| list.lines()).flat_map(|line| line.split(' ').skip(2));
    arrivals.extend(merged.map(|commit| Arrival { commit: commit.to_owned(), picked: false }));
    for (name, picked) in [("MERGE_HEAD", false), ("CHERRY_PICK_HEAD", true)] {
        let pending = repo.pending(name).unwrap_or_default();
        arrivals
            .extend(pending.lines().map(|commit| Arrival { commit: commit.to_owned(), picked }));
    }

    let mut files = BTreeMap::new();
    let mut seen = vec![format!("^{base}")];
    for Arrival { commit, picked } in arrivals {
        let mut args = vec!["log", "-z", "--name-only", "--no-renames", "--format=%x01%H", &commit];
        args.extend(seen.iter().map(String::as_str).chain(picked.then_some("-1")).chain(["--"]));
        // A commit of an abandoned rebase may have been pruned.
        let Ok(log) = git::run(&repo.root, &args) else { continue };
        let (mut theirs, mut ours) = (HashSet::new(), HashSet::new());
        let log = String::from_utf8_lossy(&log);
        for entry in log.split('\u{1}') {
            let mut fields = entry.split('\0').map(|field| field.trim_start_matches('\n'));
            let is_own = made_here.contains(fields.next().unwrap_or(""))
                || fields.clone().any(|p| p == own_file);
            if is_own { &mut ours } else { &mut theirs }
                .extend(fields.filter(|path| !path.is_empty()));
        }
        if theirs.is_empty() {
            continue;
        }
        let differences = tree::between(&repo.root, Some(base), &commit)?;
        for path in theirs.difference(&ours) {
            match differences.get(*path) {
                Some(change) => files.insert((*path).to_owned(), change.after.clone()),
                None => files.remove(*path),
            };
        }
        seen.extend((!picked).then(|| format!("^{commit}")));
    }
    Ok(files)
}

/// The moves of `HEAD` since an instant, oldest first: what arrived, and the commits made here.
fn read_reflog(repo: &Repo, since: Timestamp) -> (Vec<Arrival>, HashSet<String>) {
    let log = git::text(
        &repo.root,
        &["log", "-g", "-2000", "--date=unix", "--format=%H %gd %gs", "HEAD", "--"],
    );
    let (mut arrivals, mut made_here) = (Vec::new(), HashSet::new());
    for line in log.iter().flat_map(|log| log.lines()).rev() {
        let [commit, selector, subject] = line.splitn(3, ' ').collect::<Vec<_>>()[..] else {
            continue;
        };
        let second = selector.trim_start_matches("HEAD@{").trim_end_matches('}').parse::<i64>();
        if second.is_ok_and(|second| second < since.as_second()) {
            continue;
        }
        let (action, detail) = subject.split_once(": ").unwrap_or((subject, ""));
        let picked = action.contains("cherry-pick");
        let brings_history =
            ["merge", "pull", "rebase"].iter().any(|verb| action.starts_with(verb))
                && (action.ends_with("(start)") || detail.eq_ignore_ascii_case("fast-forward"));
        if picked || brings_history {
            arrivals.push(Arrival { commit: commit.to_owned(), picked });
        } else if action.starts_with("commit") || action.ends_with("(pick)") || action == "revert" {
            made_here.insert(commit.to_owned());
        }
    }
    (arrivals, made_here)
}
