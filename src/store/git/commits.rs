//! Makes the commits of a run, and finds them again by their trailers.

use std::path::Path;

use super::ids::CommitId;
use super::index::unmerged_paths;
use super::program::{command, output, run, text};
use super::status::status;
use crate::error::Result;
use crate::store::{content, names};

const MERGE: [&str; 6] =
    ["merge", "--quiet", "--no-ff", "--no-commit", "--no-autostash", "--no-verify-signatures"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ceremony {
    /// As the user would commit: with their hooks and their signature.
    Full,
    /// Signed, since it stays in the history. It holds nothing that a hook is for.
    Signed,
    /// A draft, which is squashed before anything lands.
    None,
}

/// Stages these paths as they are on the disk, whether changed, new or deleted.
pub fn stage(root: &Path, paths: &[&str]) -> Result<()> {
    // `--remove` refuses a file whose folder has become a link, so the deleted ones go by force.
    let (present, deleted): (Vec<&str>, Vec<&str>) =
        paths.iter().partition(|path| content::metadata(root, path).is_some());
    update_index(root, &["--force-remove"], &deleted)?;
    update_index(root, &["--add", "--remove", "--replace"], &present)
}

fn update_index(root: &Path, options: &[&str], paths: &[&str]) -> Result<()> {
    if paths.is_empty() {
        return Ok(());
    }
    let list: String = paths.iter().map(|path| format!("{path}\0")).collect();
    let args = [&["update-index"], options, &["-z", "--stdin"]].concat();
    output(command(root, &args), &names::to_bytes(&list)).map(drop)
}

/// Makes a file on the disk what the index has.
pub fn discard_edit(root: &Path, path: &str) -> Result<()> {
    run(root, &["checkout-index", "--force", "--", path]).map(drop)
}

/// Makes a tracked file, on the disk and in the index, what `commit` has; that may be no file.
pub fn restore_from(root: &Path, commit: &str, path: &str) -> Result<()> {
    run(root, &["restore", "--source", commit, "--staged", "--worktree", "--", path]).map(drop)
}

pub fn stage_all(root: &Path) -> Result<()> {
    stage(root, &Vec::from_iter(status(root)?.paths().iter().map(String::as_str)))
}

/// Commits what is staged.
pub fn commit_staged(root: &Path, message: &str, ceremony: Ceremony) -> Result<()> {
    let mut args = vec!["commit", "--quiet", "--allow-empty", "--cleanup=whitespace", "--file=-"];
    args.extend(match ceremony {
        Ceremony::Full => &[][..],
        Ceremony::Signed => &["--no-verify"],
        Ceremony::None => &["--no-verify", "--no-gpg-sign"],
    });
    output(command(root, &args), message.as_bytes()).map(drop)
}

/// Moves `HEAD` back to `commit`. What came after it stays staged.
pub fn uncommit_to(root: &Path, commit: &CommitId) -> Result<()> {
    run(root, &["reset", "--quiet", "--soft", commit]).map(drop)
}

/// Merges without committing, and returns the paths in conflict.
pub fn begin_merge(root: &Path, other: &CommitId) -> Result<Vec<String>> {
    conflicts_of(root, run(root, &[&MERGE[..], &[other]].concat()))
}

/// The same, where git must not take a new file for a like one that was deleted. Its default strategy
/// may ignore `no-renames`.
pub fn begin_merge_with_exact_renames(root: &Path, other: &CommitId) -> Result<Vec<String>> {
    conflicts_of(
        root,
        run(root, &[&MERGE[..], &["--strategy-option=find-renames=100%", other]].concat()),
    )
}

/// Makes `others` parents of the next commit, and takes none of their changes.
pub fn add_parents(root: &Path, others: &[&CommitId]) -> Result<()> {
    let others = Vec::from_iter(others.iter().map(|other| &***other));
    run(root, &[&MERGE[..], &["--strategy=ours"], &others].concat()).map(drop)
}

/// A commit on no branch that follows both, and has the files of `kept`.
pub fn commit_above(root: &Path, kept: &CommitId, undone: &CommitId) -> Result<CommitId> {
    let tree = format!("{kept}^{{tree}}");
    let args = ["commit-tree", "--no-gpg-sign", "-m", "Draft", "-p", kept, "-p", undone, &tree];
    Ok(CommitId::new(String::from_utf8_lossy(&run(root, &args)?).trim()))
}

/// Repeats a commit on `HEAD`. On a conflict it changes nothing, and returns the paths.
pub fn cherry_pick(root: &Path, commit: &CommitId) -> Result<Vec<String>> {
    let pick = ["cherry-pick", "--ff", "--keep-redundant-commits", "--cleanup=whitespace", commit];
    let conflicts = conflicts_of(root, run(root, &pick))?;
    if !conflicts.is_empty() {
        run(root, &["cherry-pick", "--abort"])?;
    }
    Ok(conflicts)
}

/// Stages the opposite of a commit, and returns the paths in conflict.
pub fn begin_revert(root: &Path, commit: &CommitId) -> Result<Vec<String>> {
    conflicts_of(root, run(root, &["revert", "--no-commit", commit]))
}

/// A failure that left no conflict is an error.
fn conflicts_of(root: &Path, outcome: Result<Vec<u8>>) -> Result<Vec<String>> {
    let Err(error) = outcome else { return Ok(Vec::new()) };
    let mut conflicts = unmerged_paths(root)?;
    conflicts.dedup();
    if conflicts.is_empty() { Err(error) } else { Ok(conflicts) }
}

/// Each value of the trailer `key` in the history of `tip` with its commit, the latest first.
pub fn trailers(root: &Path, tip: &CommitId, key: &str) -> Vec<(CommitId, String)> {
    let found = trailers_among(root, tip, &[key]).into_iter();
    found.map(|(commit, _, value)| (commit, value)).collect()
}

/// The same for several keys, each value with its own.
pub fn trailers_among<'k>(
    root: &Path,
    tip: &CommitId,
    keys: &[&'k str],
) -> Vec<(CommitId, &'k str, String)> {
    let mut format = "--format=%H".to_owned();
    let mut searches = Vec::new();
    for key in keys {
        format += &format!("%x09%(trailers:key={key},valueonly,separator=%x20)");
        searches.push(format!("--grep=^{key}: "));
    }
    // The user may have set other separators, and another kind of pattern.
    let mut args =
        vec!["-c", "trailer.separators=:", "log", "--topo-order", "--basic-regexp", &format];
    args.extend(searches.iter().map(String::as_str));
    args.extend([&**tip, "--"]);
    let mut found = Vec::new();
    for line in text(root, &args).unwrap_or_default().lines() {
        let mut fields = line.split('\t');
        let commit = CommitId::new(fields.next().unwrap_or_default());
        for (key, values) in keys.iter().zip(fields) {
            found.extend(values.split_whitespace().map(|it| (commit.clone(), *key, it.to_owned())));
        }
    }
    found
}

/// Fails with git's complaint if it does not know whom to commit as.
pub fn check_identity(root: &Path) -> Result<()> {
    run(root, &["var", "GIT_AUTHOR_IDENT"])?;
    run(root, &["var", "GIT_COMMITTER_IDENT"]).map(drop)
}

pub fn subject_of(root: &Path, commit: &CommitId) -> String {
    text(root, &["log", "-1", "--format=%s", commit, "--"]).unwrap_or_default()
}
