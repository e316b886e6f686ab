//! Items that are open in this worktree and closed in another, or on a branch not merged here.
//! Git and the other worktree's file are the authority, so abandoned work frees its item.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::catalog::is_work_file;
use super::id::ItemId;
use super::item::Item;
use crate::error::Result;
use crate::store::repo::Repo;
use crate::store::transaction::Transaction;
use crate::store::{branches, git, state};

const FOLDER: &str = "closed";
const VERSION: u32 = 1;
const OUTCOMES: &str = "unmerged-outcomes.json";
/// Past this many, those that no branch holds any more are forgotten.
const MAX_OUTCOMES: usize = 1000;
/// By then the close has been committed, where git shows it, or given up.
const NOTICE_LIFE: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// Where an item was closed.
#[derive(Debug, Clone)]
pub struct Closing {
    pub id: ItemId,
    pub by: Option<String>,
    pub branch: Option<String>,
    pub worktree: Option<PathBuf>,
    pub is_committed: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Closed {
    id: ItemId,
    by: Option<String>,
}

/// Points other worktrees to a close that may not be committed yet.
#[derive(Debug, Serialize, Deserialize)]
struct Notice {
    version: u32,
    path: String,
    by: String,
    worktree: PathBuf,
}

/// Leaves a notice of the close for the other worktrees.
pub fn announce(transaction: &mut Transaction, item: &Item, by: &str) -> Result<()> {
    let repo = &transaction.repo().clone();
    let is_old = |entry: &std::fs::DirEntry| {
        let age = entry.metadata().ok().and_then(|file| file.modified().ok()?.elapsed().ok());
        age.is_some_and(|age| age > NOTICE_LIFE)
    };
    for old in notices(repo).filter(is_old) {
        let _ = std::fs::remove_file(old.path());
    }
    let (path, worktree) = (item.path().to_owned(), repo.root.clone());
    let notice = Notice { version: VERSION, path, by: by.to_owned(), worktree };
    transaction.write_state(
        &repo.shared_dir(),
        &format!("{FOLDER}/{}.json", item.id.file_name()),
        &notice,
    )
}

fn notices(repo: &Repo) -> impl Iterator<Item = std::fs::DirEntry> {
    std::fs::read_dir(repo.shared_dir().join(FOLDER)).into_iter().flatten().flatten()
}

/// Those of the `open` items, given as ID and path, that are closed elsewhere, by key.
pub fn closings(repo: &Repo, work: &str, open: &[(&ItemId, &str)]) -> HashMap<ItemId, Closing> {
    // Worktrees are read first: a close moves from there into git, and never back.
    let mut found = in_worktrees(repo, open);
    for closing in on_branches(repo, work, open) {
        found.entry(closing.id.clone()).or_insert(closing).is_committed = true;
    }
    found
}

/// Those of them that another worktree has closed.
pub fn in_worktrees(repo: &Repo, open: &[(&ItemId, &str)]) -> HashMap<ItemId, Closing> {
    let names = notices(repo).filter_map(|entry| entry.file_name().into_string().ok());
    let announced: foldhash::HashSet<String> =
        names.filter_map(|name| Some(name.strip_suffix(".json")?.to_owned())).collect();
    let mut found = HashMap::new();
    for (id, path) in open.iter().filter(|_| !announced.is_empty()) {
        let key = id.file_name();
        if announced.contains(&key)
            && let Some(closing) = in_worktree(repo, id, path, &format!("{key}.json"))
        {
            found.insert((*id).clone(), closing);
        }
    }
    found
}

fn in_worktree(repo: &Repo, id: &ItemId, path: &str, name: &str) -> Option<Closing> {
    let notice: Notice = state::read(&repo.shared_dir(), &format!("{FOLDER}/{name}"))?;
    let other = Repo::at(&notice.worktree).filter(|other| other.root != repo.root)?;
    let item = Item::load(&other, &notice.path).ok()??;
    (is_closed(&item, id) && own_name(path) == own_name(&notice.path)).then(|| Closing {
        id: item.id,
        by: Some(notice.by),
        branch: git::current_branch(&other.root),
        worktree: Some(other.root),
        is_committed: false,
    })
}

fn on_branches(repo: &Repo, work: &str, open: &[(&ItemId, &str)]) -> Vec<Closing> {
    let mut versions = branches::unmerged_versions(repo, work);
    if versions.is_empty() {
        return Vec::new();
    }
    let ids: foldhash::HashMap<&str, &ItemId> =
        open.iter().map(|(id, path)| (own_name(path), *id)).collect();
    versions.retain(|file| is_work_file(&file.path) && ids.contains_key(own_name(&file.path)));
    let outcomes = outcomes(repo, &versions);
    let closing = |file: &branches::Version| {
        let Closed { id, by } = outcomes.get(&file.blob)?.clone()?;
        let branch = Some(file.branch.clone());
        (id == **ids.get(own_name(&file.path))?).then_some(Closing {
            id,
            by,
            branch,
            worktree: None,
            is_committed: true,
        })
    };
    versions.iter().filter_map(closing).collect()
}

/// Whether each version is closed, by blob. A blob never changes, so it is read once.
fn outcomes(repo: &Repo, versions: &[branches::Version]) -> HashMap<String, Option<Closed>> {
    let mut known: HashMap<String, Option<Closed>> =
        state::read(&repo.local_dir(), OUTCOMES).unwrap_or_default();
    let blobs = versions.iter().map(|file| file.blob.as_str());
    let unknown: Vec<&str> = blobs.clone().filter(|blob| !known.contains_key(*blob)).collect();
    let texts = git::local_object_texts(&repo.root, &unknown).unwrap_or_default();
    if texts.is_empty() {
        return known;
    }
    if known.len() > MAX_OUTCOMES {
        let wanted: HashSet<&str> = blobs.collect();
        known.retain(|blob, _| wanted.contains(blob.as_str()));
    }
    for (blob, text) in texts {
        let item = Item::parse(&blob, text).ok().filter(|item| !item.is_open());
        let closed =
            item.map(|item| Closed { by: item.doc.field("owner").map(str::to_owned), id: item.id });
        known.insert(blob, closed);
    }
    let _ = state::write(&repo.local_dir(), OUTCOMES, &known);
    known
}

fn is_closed(item: &Item, id: &ItemId) -> bool {
    item.id == *id && !item.is_open()
}

/// The part of a work file's path that stays when it moves between status folders. It must
/// agree as well as the ID, since two branches can give one number to different items.
fn own_name(path: &str) -> &str {
    let mut names = path.rsplit('/');
    let file = names.next().unwrap_or(path);
    if file.eq_ignore_ascii_case("WORK.md") { names.next().unwrap_or(file) } else { file }
}
