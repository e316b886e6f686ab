//! What the other branches and worktrees have that `HEAD` lacks. Each question is one run of git,
//! however many branches there are.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::program::{command, fields, output, run};
use crate::error::Result;
use crate::store::repo::Repo;
use crate::store::{names, paths, text};

/// The last commit of a local or fetched branch, or the `HEAD` of a worktree.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Tip {
    pub commit: String,
    /// Such as `fix` or `origin/fix`; `None` for a detached `HEAD`.
    pub branch: Option<String>,
    pub is_fetched: bool,
    pub worktree: Option<PathBuf>,
}

/// A commit that a history lacks, and the commits of that history that it builds on.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fork {
    pub commit: String,
    pub bases: BTreeSet<String>,
}

/// Differs whenever a branch or a worktree's `HEAD` has moved. It reads the files in which git
/// keeps them, since starting git would take longer than the rest of a `show`.
pub fn refs_digest(repo: &Repo) -> String {
    let linked = std::fs::read_dir(repo.common_dir.join("worktrees")).into_iter().flatten();
    let git_dirs = linked.flatten().map(|entry| entry.path()).chain([repo.common_dir.clone()]);
    let names = ["HEAD", "gitdir", "packed-refs", "reftable/tables.list"];
    let mut pending: Vec<PathBuf> =
        git_dirs.flat_map(|folder| names.map(|name| folder.join(name))).collect();
    pending.extend(["refs/heads", "refs/remotes"].map(|name| repo.common_dir.join(name)));

    let mut contents = Vec::new();
    while let Some(path) = pending.pop() {
        if let Ok(bytes) = std::fs::read(&path) {
            contents.extend(path.as_os_str().as_encoded_bytes());
            // A worktree's folder may have been deleted, or made again.
            if path.ends_with("gitdir") {
                let link =
                    path.with_file_name("").join(names::to_os(names::from_bytes(&bytes).trim()));
                contents.push(u8::from(link.exists()));
            }
            contents.extend(bytes);
        } else {
            let entries = std::fs::read_dir(path).into_iter().flatten().flatten();
            pending.extend(entries.map(|entry| entry.path()));
        }
    }
    text::digest(contents)
}

/// Every worktree's `HEAD`, and then every branch.
pub fn tips(root: &Path) -> Result<Vec<Tip>> {
    let mut tips: Vec<Tip> = Vec::new();
    let mut worktree = None;
    for line in names::from_bytes(&run(root, &["worktree", "list", "--porcelain"])?).lines() {
        match line.split_once(' ') {
            Some(("worktree", path)) => worktree = paths::real(names::to_os(path)).ok(),
            Some(("HEAD", commit)) => tips.push(Tip {
                commit: commit.to_owned(),
                branch: None,
                is_fetched: false,
                worktree: worktree.take(),
            }),
            Some(("branch", name)) => {
                if let Some(tip) = tips.last_mut() {
                    tip.branch = name.strip_prefix("refs/heads/").map(str::to_owned);
                }
            }
            _ => {}
        }
    }
    let own = Repo::at(root);
    let is_foreign = |folder: &PathBuf| {
        own.as_ref()
            .zip(Repo::at(folder))
            .is_some_and(|(own, other)| !own.shares_repository_with(&other))
    };
    tips.retain(|tip| tip.worktree.as_ref().is_some_and(|folder| !is_foreign(folder)));

    let format = "--format=%(objectname) %(refname) %(symref)";
    let refs = run(root, &["for-each-ref", format, "refs/heads", "refs/remotes"])?;
    for line in names::from_bytes(&refs).lines() {
        // A symbolic ref, such as `origin/HEAD`, is only another name.
        let [commit, name, ""] = line.split(' ').collect::<Vec<_>>()[..] else { continue };
        let Some(short) = name.splitn(3, '/').nth(2) else { continue };
        tips.push(Tip {
            commit: commit.to_owned(),
            branch: Some(short.to_owned()),
            is_fetched: name.starts_with("refs/remotes/"),
            worktree: None,
        });
    }
    Ok(tips)
}

/// Those of `commits` that none of `known` leads to. One that shares no history with them is
/// measured from the first.
pub fn forks(root: &Path, known: &[&str], commits: &BTreeSet<&str>) -> Result<Vec<Fork>> {
    if commits.is_empty() {
        return Ok(Vec::new());
    }
    let wanted: String = commits.iter().map(|commit| format!("{commit}\n")).collect();
    let excluded: String = known.iter().map(|commit| format!("^{commit}\n")).collect();
    let walk =
        ["rev-list", "--parents", "--topo-order", "--reverse", "--ignore-missing", "--stdin"];
    let listed = output(command(root, &walk), (wanted + &excluded).as_bytes())?;
    let listed = String::from_utf8_lossy(&listed);

    // Parents come first, so one that has not been listed is in the known history.
    let mut bases: HashMap<&str, BTreeSet<&str>> = HashMap::new();
    for line in listed.lines() {
        let mut ids = line.split(' ');
        let Some(commit) = ids.next() else { continue };
        let of_parent = |parent| bases.get(parent).cloned().unwrap_or_else(|| [parent].into());
        let own = ids.flat_map(of_parent).collect();
        bases.insert(commit, own);
    }
    let fork = |commit: &&str| {
        let mut bases: BTreeSet<String> = bases.get(commit)?.iter().map(|&id| id.into()).collect();
        if bases.is_empty() {
            bases.extend(known.first().map(|&commit| commit.to_owned()));
        }
        Some(Fork { commit: (*commit).to_owned(), bases })
    };
    Ok(commits.iter().filter_map(fork).collect())
}

/// By commit, the path and blob of each file under `folder` that is as in none of its bases.
pub fn files_changed_by(
    root: &Path,
    forks: &[&Fork],
    folder: &str,
) -> Result<HashMap<String, Vec<(String, String)>>> {
    // Git takes the later commits on a line for the parents of the first.
    let line = |fork: &&Fork| {
        let bases: String = fork.bases.iter().map(|base| format!(" {base}")).collect();
        format!("{}{bases}\n", fork.commit)
    };
    let options = ["diff-tree", "--stdin", "-r", "-c", "--raw", "-z", "--no-renames", "--", folder];
    let mut diff_tree = command(root, &options);
    // A partial clone would otherwise go to the network for the trees that it lacks.
    diff_tree.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "none");
    let listed = output(diff_tree, forks.iter().map(line).collect::<String>().as_bytes())?;

    let mut changed: HashMap<String, Vec<(String, String)>> = HashMap::new();
    let mut fields = fields(&listed);
    let mut commit = String::new();
    while let Some(field) = fields.next() {
        if !field.starts_with(':') {
            commit = field.into_owned();
            continue;
        }
        // The last columns are the file's blob in the commit, all zeros if it has none, and a status.
        let blob = field.rsplit(' ').nth(1).filter(|blob| blob.contains(|digit| digit != '0'));
        if let (Some(path), Some(blob)) = (fields.next(), blob) {
            changed.entry(commit.clone()).or_default().push((path.into_owned(), blob.to_owned()));
        }
    }
    Ok(changed)
}
