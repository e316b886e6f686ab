//! Reads git's index, which inside `git commit` may be a temporary one.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use tempfile::TempDir;

use crate::error::Result;
use crate::store::repo::Repo;
use crate::store::tree::{self, Blob, Changes};
use crate::store::{files, git};

/// Runs git on the index that the calling hook was given.
fn ask(repo: &Repo, args: &[&str], input: &[u8]) -> Result<Vec<u8>> {
    let mut command = git::command(&repo.root, args);
    if let Some(index) = std::env::var_os("GIT_INDEX_FILE").filter(|index| !index.is_empty()) {
        command.env("GIT_INDEX_FILE", std::path::absolute(&index).map_or(index, Into::into));
    }
    git::output(command, input)
}

/// What the commit would change. What a merge brings in is not its doing.
pub fn changes(repo: &Repo, head: Option<&str>) -> Result<Changes> {
    let against = |commit: &str| {
        let args = [
            "diff-index",
            "--cached",
            "-z",
            "--no-renames",
            "--ita-invisible-in-index",
            commit,
            "--",
        ];
        ask(repo, &args, &[]).map(|output| tree::changes_in(&output))
    };
    let mut changes = against(&head.map_or_else(|| tree::empty(&repo.root), str::to_owned))?;
    if let Some(merged) = git::commit(&repo.root, "MERGE_HEAD") {
        let also_theirs = against(&merged)?;
        changes.retain(|path, _| also_theirs.contains_key(path));
    }
    Ok(changes)
}

pub fn files(repo: &Repo) -> Result<HashMap<String, Blob>> {
    let listing = ask(repo, &["ls-files", "-z", "--stage"], &[])?;
    let read = |entry: &str| {
        let (header, path) = entry.split_once('\t')?;
        let [mode, id, "0"] = header.split(' ').collect::<Vec<_>>()[..] else { return None };
        Some((path.to_owned(), tree::blob(mode, id)))
    };
    Ok(git::fields(&listing).filter_map(|entry| read(&entry)).collect())
}

/// A temporary folder that holds some files as they are staged, and reads as a worktree.
pub struct Excerpt {
    folder: TempDir,
    origin: Repo,
    held: HashSet<String>,
}

impl Excerpt {
    pub fn new(origin: &Repo) -> Result<Self> {
        let folder = files::temporary_folder()?;
        Ok(Self { folder, origin: origin.clone(), held: HashSet::new() })
    }

    pub fn repo(&self) -> Repo {
        Repo { root: self.folder.path().to_owned(), ..self.origin.clone() }
    }

    /// Adds files, all of which must be in the index.
    pub fn add<'a>(&mut self, paths: impl IntoIterator<Item = &'a String>) -> Result<()> {
        let wanted = paths.into_iter().filter(|path| self.held.insert((*path).clone()));
        let names: String = wanted.map(|path| format!("{path}\0")).collect();
        if names.is_empty() {
            return Ok(());
        }
        let prefix = format!("--prefix={}/", Path::display(self.folder.path()));
        ask(&self.origin, &["checkout-index", "-z", "--stdin", &prefix], names.as_bytes()).map(drop)
    }
}
