//! Finds the changed copies and reads them. What a text says is remembered by its digest, so each
//! is parsed once however many worktrees and branches hold it.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::uncommitted::{self, Uncommitted};
use super::{Contents, Copies, LANDING_BRANCH, OtherCopy, Place};
use crate::error::{Problem, Result};
use crate::store::branches::{self, Branch};
use crate::store::config::{Config, Layout};
use crate::store::repo::Repo;
use crate::store::timing::timed;
use crate::store::{git, parallel, scan, state};
use crate::work::catalog::is_work_file;
use crate::work::claims::Claim;
use crate::work::course::Course;
use crate::work::id::ItemId;
use crate::work::item::Item;
use crate::work::summary::{Links, Reading, Summary};

/// Rename it whenever [`Contents`], or what is made of a file, changes.
const CACHE: &str = "copies-3.json";

#[derive(Default, Serialize, Deserialize)]
struct Cache {
    uncommitted: HashMap<PathBuf, Uncommitted>,
    /// By [`File::key`].
    read: HashMap<String, Read>,
    #[serde(skip)]
    has_changed: bool,
}

#[derive(Clone, Serialize, Deserialize)]
enum Read {
    Item(Arc<Contents>),
    Unreadable(Option<ItemId>, Problem),
    /// Such as somebody's `work-log.md`.
    NoItem,
}

struct File {
    place: Arc<Place>,
    path: String,
    blob: Option<String>,
    /// Its path, with its blob or the digest of its text.
    key: String,
}

/// Every changed copy; with `only`, at least all that bear on that item.
pub fn gather(
    repo: &Repo,
    config: &Config,
    claims: &[Claim],
    only: Option<&Item>,
) -> Result<Copies> {
    let folder = &config.paths.work;
    let mut others = timed("branches", || branches::others(repo, folder, LANDING_BRANCH))?;
    let is_wanted =
        |branch: &Branch| only.is_none_or(|item| may_add_to(item, branch, claims, config.layout));
    others.retain(is_wanted);
    if others.is_empty() {
        return Ok(Copies::default());
    }
    let mut cache: Cache = state::read(&repo.local_dir(), CACHE).unwrap_or_default();
    let mut uncommitted = timed("worktrees", || cache.look_at_worktrees(repo, folder, &others));
    if uncommitted.iter().any(|(root, found)| cache.uncommitted.get(root) != Some(found)) {
        // What was committed while git was being asked is in neither answer so far.
        others = branches::others(repo, folder, LANDING_BRANCH)?;
        others.retain(is_wanted);
        cache.remember(&uncommitted, &others);
    }

    let mut files = Vec::new();
    for branch in others {
        let dirty = branch.tip.worktree.as_ref().and_then(|root| uncommitted.remove(root));
        files.extend(files_of(branch, dirty.unwrap_or_default(), claims));
    }
    timed("copies", || cache.read_new(repo, &files));
    if cache.has_changed {
        if only.is_none() {
            cache.forget_all_but(&files);
        }
        let _ = state::write(&repo.local_dir(), CACHE, &cache);
    }
    Ok(cache.copies_of(files))
}

/// A quick look that spares `show` a search of each worktree whose copy is no further than `own`.
fn may_add_to(own: &Item, branch: &Branch, claims: &[Claim], layout: Layout) -> bool {
    let Some(there) = branch.tip.worktree.as_deref().and_then(Repo::at) else {
        return !branch.files.is_empty();
    };
    if claims.iter().any(|claim| claim.id == own.id && claim.worktree == there.root) {
        return true;
    }
    match there.read(own.path()) {
        Ok(Some(text)) if text == own.doc.text() => false,
        Ok(Some(text)) => Item::parse(own.path(), text).map_or(true, |theirs| {
            let (own, theirs) = (Course::of(own), Course::of(&theirs));
            !theirs.questions.is_empty() || theirs.rank(false, &[]) > own.rank(false, &[])
        }),
        // It may have moved to another folder.
        Ok(None) => layout == Layout::ByStatus || !branch.files.is_empty(),
        Err(_) => true,
    }
}

/// The work files that a branch or worktree has changed, and those that are claimed there.
fn files_of(Branch { tip, files, .. }: Branch, dirty: Uncommitted, claims: &[Claim]) -> Vec<File> {
    let mut versions: BTreeMap<String, (Option<String>, String)> = BTreeMap::new();
    for (path, blob) in files.into_iter().filter(|(path, _)| is_work_file(path)) {
        versions.insert(path, (Some(blob.clone()), blob));
    }
    for (path, digest) in dirty.files {
        match digest {
            Some(digest) => versions.insert(path, (None, digest)),
            None => versions.remove(&path),
        };
    }
    for claim in claims.iter().filter(|claim| Some(&claim.worktree) == tip.worktree.as_ref()) {
        let digest = || uncommitted::digest_of(&Repo::at(&claim.worktree)?, &claim.path);
        if !versions.contains_key(&claim.path)
            && let Some(digest) = digest()
        {
            versions.insert(claim.path.clone(), (None, digest));
        }
    }
    let git::Tip { commit, branch, is_fetched, worktree } = tip;
    let place = Arc::new(Place { worktree, branch, is_fetched, commit });
    let file = |(path, (blob, version))| File {
        place: place.clone(),
        key: format!("{version} {path}"),
        path,
        blob,
    };
    versions.into_iter().map(file).collect()
}

impl Cache {
    fn look_at_worktrees(
        &self,
        repo: &Repo,
        folder: &str,
        others: &[Branch],
    ) -> HashMap<PathBuf, Uncommitted> {
        let worktrees: Vec<(Repo, &str)> = others
            .iter()
            .filter_map(|branch| {
                Some((Repo::at(branch.tip.worktree.as_ref()?)?, &*branch.tip.commit))
            })
            .collect();
        if worktrees.is_empty() {
            return HashMap::new();
        }
        let now = scan::file_system_now(&repo.local_dir());
        let look = |(there, commit): (Repo, &str)| {
            let known = self.uncommitted.get(&there.root);
            let found = uncommitted::in_worktree(&there, commit, folder, known, now);
            (there.root, found)
        };
        worktrees.into_par_iter().map(look).collect()
    }

    /// Keeps the answers of the worktrees whose `HEAD` stood still meanwhile.
    fn remember(&mut self, found: &HashMap<PathBuf, Uncommitted>, others: &[Branch]) {
        for Branch { tip, .. } in others {
            if let Some((root, found)) =
                tip.worktree.as_ref().and_then(|root| found.get_key_value(root))
                && found.commit == tip.commit
            {
                self.uncommitted.insert(root.clone(), found.clone());
            }
        }
        self.has_changed = true;
    }

    fn read_new(&mut self, repo: &Repo, files: &[File]) {
        let mut seen = HashSet::new();
        let new: Vec<&File> = files
            .iter()
            .filter(|file| !self.read.contains_key(&file.key) && seen.insert(&file.key))
            .collect();
        let blobs: Vec<&str> = new.iter().filter_map(|file| file.blob.as_deref()).collect();
        let texts = git::local_object_texts(&repo.root, &blobs).unwrap_or_default();
        let read = parallel::map(&new, |file| {
            let text = match &file.blob {
                Some(blob) => Ok(texts.get(blob)?.clone()),
                None => Repo::at(file.place.worktree.as_ref()?)?.read(&file.path).transpose()?,
            };
            Some(Read::of(&file.path, text))
        });
        for (file, read) in new.into_iter().zip(read) {
            if let Some(read) = read {
                self.read.insert(file.key.clone(), read);
            }
            self.has_changed = true;
        }
    }

    fn forget_all_but(&mut self, files: &[File]) {
        let keys: HashSet<&String> = files.iter().map(|file| &file.key).collect();
        self.read.retain(|key, _| keys.contains(key));
        self.uncommitted.retain(|root, _| root.exists());
    }

    fn copies_of(&self, files: Vec<File>) -> Copies {
        let mut copies = Copies::default();
        for File { place, path, blob, key } in files {
            match (self.read.get(&key), &place.worktree) {
                (Some(Read::Item(contents)), _) => {
                    let copy = OtherCopy { place, blob, contents: contents.clone() };
                    copies.by_id.entry(copy.id().clone()).or_default().push(copy);
                }
                (Some(Read::Unreadable(id, problem)), root) => {
                    let path = match root {
                        Some(root) => root.join(path).display().to_string(),
                        None => format!("{}:{path}", place.revision()),
                    };
                    copies.unreadable.push((id.clone(), Problem { path, ..problem.clone() }));
                }
                _ => {}
            }
        }
        copies.by_id.values_mut().for_each(drop_repeats_of_the_landed_copy);
        copies
    }
}

/// A branch that has squashed or picked a landed commit has nothing to add to it.
fn drop_repeats_of_the_landed_copy(copies: &mut Vec<OtherCopy>) {
    let is_landed = |copy: &OtherCopy| copy.place.branch.as_deref() == Some(LANDING_BRANCH);
    let landed_blob = copies.iter().find(|copy| is_landed(copy)).and_then(|copy| copy.blob.clone());
    if landed_blob.is_some() {
        copies.retain(|copy| is_landed(copy) || copy.blob != landed_blob);
    }
}

impl Read {
    fn of(path: &str, text: Result<String, Problem>) -> Self {
        match text.clone().and_then(|text| Item::parse(path, text)) {
            Ok(item) => Self::Item(Arc::new(Contents {
                summary: Summary::of(&item),
                links: Links::of(&item),
                course: Course::of(&item),
            })),
            Err(problem) => {
                let Reading { links, mut problems, .. } =
                    Reading::unreadable(path, &text.unwrap_or_default(), problem);
                problems.pop().map_or(Self::NoItem, |problem| {
                    Self::Unreadable(links.map(|it| it.id), problem)
                })
            }
        }
    }
}
