//! Reads what other branches hold, without checking them out.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::repo::Repo;
use super::{files, git, state, text};
use crate::error::Result;

/// What the default branch is called where no remote says, the likeliest first.
pub const USUAL_DEFAULTS: [&str; 4] = ["main", "master", "trunk", "develop"];
const CACHE: &str = "unmerged.json";

/// A file as a branch last changed it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Version {
    pub branch: String,
    pub path: String,
    pub blob: String,
}

/// The branch that is checked out; `None` on a detached `HEAD`.
pub fn current(repo: &Repo) -> Option<String> {
    git::text(&repo.root, &["symbolic-ref", "--quiet", "--short", "HEAD"])
}

/// The files under `folder` that were written by commits of any local or fetched branch which
/// `HEAD` lacks. The walk is repeated only when a branch has moved.
pub fn unmerged_versions(repo: &Repo, folder: &str) -> Vec<Version> {
    let Some(tips) = git::text(&repo.root, &["rev-parse", "HEAD", "--branches", "--remotes", "--"])
    else {
        return Vec::new();
    };
    let mut commits = tips.lines().filter(|line| *line != "--");
    let head = commits.next();
    if commits.all(|tip| Some(tip) == head) {
        return Vec::new();
    }
    let key = text::digest(format!("{folder}\n{tips}"));
    let cached = state::read::<(String, Vec<Version>)>(&repo.local_dir(), CACHE);
    if let Some((_, versions)) = cached.filter(|(known, _)| *known == key) {
        return versions;
    }
    let Ok(versions) = walk(repo, folder) else { return Vec::new() };
    let _ = state::write(&repo.local_dir(), CACHE, &(key, &versions));
    versions
}

fn walk(repo: &Repo, folder: &str) -> Result<Vec<Version>> {
    let options = "log -z --raw --no-abbrev --no-renames --no-show-signature --topo-order \
                   --format=%x01%S --branches --remotes --not HEAD --";
    let args: Vec<&str> = options.split_whitespace().chain([folder]).collect();
    let log = git::run(&repo.root, &args)?;
    let (mut versions, mut seen) = (Vec::new(), HashSet::new());
    let (mut fields, mut branch) = (git::fields(&log), String::new());
    while let Some(field) = fields.next() {
        let field = field.trim_start_matches('\n');
        if let Some(source) = field.strip_prefix('\u{1}') {
            source.clone_into(&mut branch);
        } else if let [_, _, _, blob, change] = field.split(' ').collect::<Vec<_>>()[..]
            && let Some(path) = fields.next()
            && seen.insert((branch.clone(), path.clone()))
            && change != "D"
        {
            versions.push(Version { branch: branch.clone(), path: path.into(), blob: blob.into() });
        }
    }
    Ok(versions)
}

/// The text of each of these objects that the repository has. Nothing is fetched, and an object
/// over the limit for a document is left out.
pub fn objects(repo: &Repo, ids: &[&str]) -> Result<HashMap<String, String>> {
    let ask = |mode: &str, ids: &[&str]| {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let mut command = git::command(&repo.root, &["cat-file", mode]);
        // A partial clone would otherwise go to the network for what it lacks.
        command.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "none");
        git::output(command, format!("{}\n", ids.join("\n")).as_bytes())
    };
    let sizes = ask("--batch-check", ids)?;
    let sizes = String::from_utf8_lossy(&sizes);
    let sized = sizes.lines().filter_map(|line| {
        let (id, size) = (line.split(' ').next()?, line.split(' ').nth(2)?.parse::<usize>().ok()?);
        (size as u64 <= files::MAX_DOCUMENT_BYTES).then_some((id, line.len() + 1, size))
    });
    let sized: Vec<_> = sized.collect();
    let output = ask("--batch", &sized.iter().map(|(id, ..)| *id).collect::<Vec<_>>())?;
    let (mut texts, mut at) = (HashMap::new(), 0);
    for (id, header, size) in sized {
        let Some(bytes) = output.get(at + header..at + header + size) else { break };
        texts.insert(id.to_owned(), String::from_utf8_lossy(bytes).into_owned());
        at += header + size + 1;
    }
    Ok(texts)
}
