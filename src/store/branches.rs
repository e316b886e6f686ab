//! Reads what other branches hold, without checking them out.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::git::{self, Mode};
use super::repo::Repo;
use super::{state, text};
use crate::error::Result;

const CACHE: &str = "unmerged.json";

/// A file as a branch last changed it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Version {
    pub branch: String,
    pub path: String,
    pub blob: String,
}

/// The files under `folder` that were written by commits of any local or fetched branch which
/// `HEAD` lacks. The walk is repeated only when a branch has moved.
pub fn unmerged_versions(repo: &Repo, folder: &str) -> Vec<Version> {
    let Some(tips) = git::branch_tips(&repo.root) else { return Vec::new() };
    if tips.branches.iter().all(|tip| *tip == tips.head) {
        return Vec::new();
    }
    let branches: Vec<String> = tips.branches.into_iter().map(String::from).collect();
    let key = text::digest(format!("{folder}\n{}\n{}", tips.head, branches.join("\n")));
    let cached = state::read::<(String, Vec<Version>)>(&repo.local_dir(), CACHE);
    if let Some((_, versions)) = cached.filter(|(known, _)| *known == key) {
        return versions;
    }
    let Ok(versions) = walk(repo, folder) else { return Vec::new() };
    let _ = state::write(&repo.local_dir(), CACHE, &(key, &versions));
    versions
}

fn walk(repo: &Repo, folder: &str) -> Result<Vec<Version>> {
    let mut versions = Vec::new();
    let mut seen = HashSet::new();
    for found in git::changes_on_other_branches(&repo.root, folder)? {
        let change = found.change;
        let is_newest = seen.insert((found.branch.clone(), change.path.clone()));
        if is_newest && change.after.mode != Mode::Absent {
            versions.push(Version {
                branch: found.branch,
                path: change.path,
                blob: change.after.id,
            });
        }
    }
    Ok(versions)
}
