//! Questions that the log answers: where a branch began, and which commit did what and when.

use std::collections::HashMap;
use std::path::Path;

use jiff::Timestamp;

use super::diff::{self, FileChange};
use super::ids::CommitId;
use super::program::{command, fields, list, output, run, text};
use crate::error::Result;
use crate::store::time;

/// What `%x01` prints. It marks the start of a commit among the paths in a log.
const COMMIT_MARK: char = '\u{1}';

/// The last commit that `HEAD` and `other` have in common, if this clone shows one.
pub fn fork_point(root: &Path, other: &CommitId) -> Option<CommitId> {
    text(root, &["merge-base", other, "HEAD"]).map(CommitId::new)
}

/// The last commit that `tip` has in common with any of `others`.
pub fn last_shared_commit(root: &Path, tip: &str, others: &[String]) -> Option<CommitId> {
    let others = others.iter().map(String::as_str);
    let args: Vec<&str> =
        ["merge-base", "--end-of-options", tip].into_iter().chain(others).collect();
    text(root, &args).map(CommitId::new)
}

/// Every latest commit that the two have in common. There are several after merges both ways.
pub fn merge_bases(root: &Path, one: &CommitId, other: &CommitId) -> Vec<CommitId> {
    let bases = text(root, &["merge-base", "--all", one, other]).unwrap_or_default();
    bases.lines().map(CommitId::new).collect()
}

pub fn is_ancestor(root: &Path, older: &str, newer: &str) -> bool {
    run(root, &["merge-base", "--is-ancestor", "--end-of-options", older, newer]).is_ok()
}

pub fn is_in_head(root: &Path, commit: &str) -> bool {
    is_ancestor(root, commit, "HEAD")
}

/// The branches, here or on a remote, and the tags that lead to `commit`, by their full names.
pub fn refs_containing(root: &Path, commit: &str) -> Vec<String> {
    let args = ["for-each-ref", "--format=%(refname)", "--contains", commit];
    let refs = text(root, &[&args[..], &["refs/heads", "refs/remotes", "refs/tags"]].concat());
    refs.unwrap_or_default().lines().map(str::to_owned).collect()
}

/// The parents of `HEAD`, even those that a shallow clone hides from the log.
pub fn parents_of_head(root: &Path) -> Vec<CommitId> {
    let commit = text(root, &["cat-file", "commit", "HEAD"]).unwrap_or_default();
    let header = commit.lines().take_while(|line| !line.is_empty());
    header.filter_map(|line| line.strip_prefix("parent ")).map(CommitId::new).collect()
}

pub fn head_committed_at(root: &Path) -> Option<Timestamp> {
    time::parse(&text(root, &["log", "-1", "--format=%cI"])?)
}

/// When the newest stash was made, if there is one.
pub fn last_stashed_at(root: &Path) -> Option<Timestamp> {
    let second = text(root, &["log", "-1", "--format=%ct", "refs/stash", "--"])?;
    Timestamp::from_second(second.parse().ok()?).ok()
}

/// The commits that were made on a detached `HEAD` in this worktree, and then left for another.
pub fn left_while_detached(root: &Path) -> Vec<CommitId> {
    let reflog =
        text(root, &["log", "--walk-reflogs", "--format=%H %gs", "HEAD", "--"]).unwrap_or_default();
    let entries = Vec::from_iter(reflog.lines().filter_map(|line| line.split_once(' ')));
    let left = entries.windows(2).filter_map(|pair| {
        let [(_, leaving), (commit, making)] = *pair else { return None };
        let is_left = leaving.starts_with(&format!("checkout: moving from {commit} "));
        (is_left && making.starts_with("commit")).then(|| CommitId::new(commit))
    });
    left.collect()
}

/// The stashes that were made on `branch`, each by its name, such as `stash@{0}`.
pub fn stashes_on(root: &Path, branch: &str) -> Vec<String> {
    let listing = text(root, &["stash", "list", "--format=%gd %gs"]).unwrap_or_default();
    let starts = [format!("WIP on {branch}: "), format!("On {branch}: ")];
    let stashes = listing.lines().filter_map(|line| line.split_once(' '));
    let own = stashes.filter(|(_, subject)| starts.iter().any(|start| subject.starts_with(start)));
    own.map(|(name, _)| name.to_owned()).collect()
}

/// The last commit of `HEAD` from before `date`, which may be in any spelling that git reads.
pub fn last_commit_before(root: &Path, date: &str) -> Option<CommitId> {
    text(root, &["rev-list", "-1", &format!("--before={date}"), "HEAD", "--"]).map(CommitId::new)
}

/// The last commit that modified one of `paths`. Adding or deleting one does not count.
pub fn last_commit_modifying(root: &Path, paths: &[&str]) -> Option<CommitId> {
    let log = ["log", "-1", "--diff-filter=M", "--format=%H", "--"];
    text(root, &[&log, paths].concat()).map(CommitId::new)
}

/// The first commit after `since` that has the file at `path`.
pub fn first_commit_of(root: &Path, since: &CommitId, path: &str) -> Option<CommitId> {
    let commits = text(root, &["rev-list", "--topo-order", &format!("{since}..HEAD"), "--", path])?;
    commits.lines().last().map(|commit| CommitId::new(commit.to_owned()))
}

/// The last commit that added or changed the file at `path`.
pub fn last_commit_of(root: &Path, path: &str) -> Option<CommitId> {
    text(root, &["rev-list", "-1", "HEAD", "--", path]).map(CommitId::new)
}

/// The same for each file that `folder` has ever held, from one walk through the history.
pub fn last_commits_in(root: &Path, folder: &str) -> HashMap<String, CommitId> {
    let log = run(root, &[&LOG_OF_CHANGES[..], &["--", folder]].concat()).unwrap_or_default();
    let mut last = HashMap::new();
    for commit in parse_commits(&log) {
        for change in commit.changes {
            last.entry(change.path).or_insert_with(|| commit.id.clone());
        }
    }
    last
}

pub struct Addition {
    pub commit: CommitId,
    pub authored_at: Option<Timestamp>,
}

/// The oldest commit that added `path`.
pub fn first_addition(root: &Path, path: &str) -> Option<Addition> {
    let log = text(root, &["log", "--diff-filter=A", "--format=%H %aI", "--", path])?;
    let (commit, date) = log.lines().last()?.split_once(' ')?;
    Some(Addition { commit: CommitId::new(commit), authored_at: time::parse(date) })
}

#[derive(Clone)]
pub struct CommitMessage {
    pub short_id: String,
    pub committed_at: Option<Timestamp>,
    pub message: String,
}

/// The last `count` commits of `HEAD`, newest first.
pub fn recent_commits(root: &Path, count: usize) -> Result<Vec<CommitMessage>> {
    let mut commits = Vec::new();
    for entry in list(root, &["log", "-z", &format!("-{count}"), "--format=%h %cI %B"])? {
        if let [short_id, date, message] = Vec::from_iter(entry.splitn(3, ' '))[..] {
            commits.push(CommitMessage {
                short_id: short_id.into(),
                committed_at: date.parse().ok(),
                message: message.into(),
            });
        }
    }
    Ok(commits)
}

/// The revision that last wrote each line of a file; empty if git does not track it. A line that
/// is not committed has an ID of zeros.
pub fn commit_of_each_line(root: &Path, path: &str) -> Vec<String> {
    // The user's settings could colour the IDs, or name a file of revisions that is not here.
    let plain = ["-c", "blame.coloring=none", "blame", "--no-ignore-revs-file"];
    let blame = text(root, &[&plain[..], &["-l", "-s", "--root", "--", path]].concat());
    let mut commits = Vec::new();
    for line in blame.unwrap_or_default().lines() {
        let id = line.split(' ').next().unwrap_or_default();
        commits.push(id.trim_start_matches('^').to_owned());
    }
    commits
}

/// The commits that were merged into the current branch after `base`, oldest first.
pub fn merged_since(root: &Path, base: &str) -> Vec<CommitId> {
    let range = format!("{base}..HEAD");
    let args = ["rev-list", "--merges", "--first-parent", "--parents", "--reverse", &range];
    let merges = text(root, &args).unwrap_or_default();
    // A line has the merge, its first parent, and then what was merged.
    merges.lines().flat_map(|line| line.split(' ').skip(2)).map(CommitId::new).collect()
}

/// How far back from a commit to look.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    CommitAlone,
    WithHistory,
}

/// A commit, with what it changed. A merge changed nothing.
pub struct Commit {
    pub id: CommitId,
    /// In seconds since 1970.
    pub committed_at: i64,
    /// The author, the date of writing and the subject, which a cherry-pick or rebase keeps.
    pub authorship: String,
    pub changes: Vec<FileChange>,
}

const LOG_OF_CHANGES: [&str; 8] = [
    "log",
    "-z",
    "--raw",
    "--root",
    "--no-abbrev",
    "--no-renames",
    diff::WITH_SUBMODULES,
    "--format=%x01%H %ct %at %ae %s",
];

/// The commits within `reach` of `tip` that none of `known` leads to.
pub fn commits_up_to(
    root: &Path,
    tip: &str,
    reach: Reach,
    known: &[String],
) -> Result<Vec<Commit>> {
    let excluded: Vec<String> = known.iter().map(|commit| format!("^{commit}")).collect();
    let mut args = LOG_OF_CHANGES.to_vec();
    args.push(tip);
    args.extend(excluded.iter().map(String::as_str));
    if reach == Reach::CommitAlone {
        args.push("-1");
    }
    args.push("--");
    Ok(parse_commits(&run(root, &args)?))
}

/// These commits, in this order, less any that have been pruned.
pub fn commits_named(root: &Path, ids: &[CommitId]) -> Result<Vec<Commit>> {
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    let only_these = ["--no-walk=unsorted", "--ignore-missing", "--stdin"];
    let log = command(root, &[&LOG_OF_CHANGES[..], &only_these].concat());
    let ids: String = ids.iter().map(|id| format!("{id}\n")).collect();
    Ok(parse_commits(&output(log, ids.as_bytes())?))
}

fn parse_commits(log: &[u8]) -> Vec<Commit> {
    let mut commits = Vec::new();
    let mut fields = fields(log);
    while let Some(field) = fields.next() {
        let field = field.trim_start_matches('\n');
        if let Some(header) = field.strip_prefix(COMMIT_MARK)
            && let [id, second, authorship] = header.splitn(3, ' ').collect::<Vec<_>>()[..]
        {
            commits.push(Commit {
                id: CommitId::new(id),
                committed_at: second.parse().unwrap_or_default(),
                authorship: authorship.to_owned(),
                changes: Vec::new(),
            });
        } else if let Some((before, after)) = diff::parse_raw_header(field)
            && let Some(path) = fields.next()
            && let Some(commit) = commits.last_mut()
        {
            commit.changes.push(FileChange { path: path.into_owned(), before, after });
        }
    }
    commits
}
