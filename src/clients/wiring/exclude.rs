//! sprag's lines in `.git/info/exclude`, which hides paths in every worktree and is never committed.

use super::block::COMMENT;
use crate::error::Result;
use crate::store::files;
use crate::store::repo::Repo;

const SHOWN: &str = ".git/info/exclude";

fn read(repo: &Repo) -> Result<String> {
    Ok(files::read_text(&repo.common_dir.join("info/exclude"), SHOWN)?.unwrap_or_default())
}

/// The hidden paths, relative to the root.
pub fn paths(repo: &Repo) -> Vec<String> {
    let source = read(repo).unwrap_or_default();
    COMMENT.body(&source).iter().map(|line| line.trim_start_matches('/').to_owned()).collect()
}

pub fn add(repo: &Repo, more: &[String]) -> Result<()> {
    let mut all = paths(repo);
    all.extend_from_slice(more);
    set(repo, all)
}

pub fn set(repo: &Repo, mut paths: Vec<String>) -> Result<()> {
    paths.sort();
    paths.dedup();
    let source = read(repo)?;
    let file = repo.common_dir.join("info/exclude");
    let body: String = paths.iter().map(|path| format!("/{path}\n")).collect();
    let edited = if paths.is_empty() {
        COMMENT.take(SHOWN, &source)?
    } else {
        COMMENT.put(SHOWN, &source, &body)?
    };
    match edited.as_str() {
        same if same == source => Ok(()),
        "" => files::remove(&file),
        text => files::write_atomic(&file, text.as_bytes()),
    }
}
