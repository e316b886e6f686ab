//! Records the base from which an item's changes are measured. The work file has the commit and a
//! short list of dirty files. Local state has the rest, which may be long or private.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::workspace::Workspace;
use crate::error::Result;
use crate::store::content::{self, Content, Contents, folders_of};
use crate::store::git::{self, FileChange};
use crate::store::tree::{ABSENT, Blob, Changes};
use crate::store::{state, text, time};
use crate::work::item::Item;
use crate::work::records::Base;

/// A longer list of dirty files stays out of the work file.
const MAX_LISTED: usize = 50;

/// What only the worktree in which an item started knows of that moment.
#[derive(Serialize, Deserialize)]
pub(super) struct Start {
    /// The reflog counts in seconds, and this many moves of that second came before the item.
    pub earlier_moves: usize,
    /// The files and folders that git ignored.
    ignored: BTreeSet<String>,
    /// The same paths, each under its [`content::identity`].
    #[serde(default)]
    ignored_by_identity: BTreeMap<String, String>,
    #[serde(default)]
    pub empty_folders: BTreeSet<String>,
    /// How the index differed from `HEAD`.
    pub staged: Vec<FileChange>,
}

impl Start {
    /// Where `path` was, if git ignored it then and it has been moved since.
    pub fn ignored_as(&self, root: &Path, path: &str) -> Option<String> {
        folders_of(path).chain([path]).find_map(|place| {
            let old = self.ignored_by_identity.get(&content::identity(root, place)?)?;
            (old != place).then(|| format!("{old}{}", &path[place.len()..]))
        })
    }
}

/// Whose the files are that git ignores when a base is recorded, should one of them be added later.
#[derive(Clone, Copy)]
pub enum Ignored {
    Older,
    /// The item's, as in a worktree that was made for it.
    Own,
}

impl Workspace {
    /// The tree as it is now, as the base of an item's changes.
    pub fn record_base(&self, now: Timestamp) -> Result<Base> {
        self.record_base_with(now, &|_| true, Ignored::Older)
    }

    /// `HEAD`, and of the dirty files only those that `belongs`. The others are then the item's.
    pub fn record_base_with(
        &self,
        now: Timestamp,
        belongs: &dyn Fn(&str) -> bool,
        ignored: Ignored,
    ) -> Result<Base> {
        let tree = self.tree()?;
        let dirty = tree.dirty.iter().filter(|(path, _)| belongs(path));
        let dirty: BTreeMap<String, Blob> =
            dirty.map(|(path, change)| (path.clone(), change.after.clone())).collect();
        self.keep_uncommitted(dirty.keys())?;
        self.keep_filtered()?;
        let base = Base {
            commit: tree.head.clone().map(String::from),
            at: time::stamp(now),
            local: Some(self.record_start(tree.head.as_deref(), now, belongs, ignored)?),
            ..Base::default()
        };
        self.with_dirty(base, dirty)
    }

    fn record_start(
        &self,
        head: Option<&str>,
        now: Timestamp,
        belongs: &dyn Fn(&str) -> bool,
        ignored: Ignored,
    ) -> Result<String> {
        let (root, paths) = (&self.repo.root, &self.config.paths);
        let (ignored, (staged, moves, folders)) = rayon::join(
            || match ignored {
                Ignored::Older => git::ignored_by_a_rule(root),
                Ignored::Own => Ok(Vec::new()),
            },
            || {
                let moves = git::head_moves_since(root, now);
                (git::index_changes(root, head), moves, git::untracked_folders(root))
            },
        );
        let ignored: BTreeSet<String> =
            ignored?.into_iter().filter(|path| !paths.is_own(path)).collect();
        let identified = |path: &String| Some((content::identity(root, path)?, path.clone()));
        let mut empty_folders = content::empty_folders(root, folders?, &ignored);
        // A step that was undone may have left one of sprag's own behind.
        empty_folders.retain(|folder| !paths.is_own(&format!("{folder}/.gitkeep")));
        let start = Start {
            earlier_moves: moves.len(),
            ignored_by_identity: ignored.iter().filter_map(identified).collect(),
            empty_folders,
            ignored,
            staged: staged?
                .into_iter()
                .filter(|change| !paths.is_own(&change.path) && belongs(&change.path))
                .collect(),
        };
        let name = format!("{}-{}", self.worktree_mark(), name_of(&start));
        state::write(&self.repo.local_dir(), &state_path(&name), &start)?;
        Ok(name)
    }

    fn worktree_mark(&self) -> String {
        text::digest(self.repo.root.as_os_str().as_encoded_bytes())[..8].to_owned()
    }

    pub(super) fn start_of(&self, base: &Base) -> Option<Start> {
        state::read(&self.repo.local_dir(), &state_path(base.local.as_ref()?))
    }

    /// Whether `base` was recorded in this worktree, even if local state was deleted since.
    pub fn is_base_from_here(&self, base: &Base) -> bool {
        match &base.local {
            Some(name) => name.starts_with(&self.worktree_mark()) || self.start_of(base).is_some(),
            None => self.repo.worktrees().len() == 1,
        }
    }

    pub fn was_started_here(&self, item: &Item) -> bool {
        item.evidence().base.is_some_and(|base| self.is_base_from_here(&base))
    }

    /// `base`, as if `changes` had been made before it was recorded.
    pub fn extend_base(&self, base: Base, changes: Changes) -> Result<Base> {
        self.keep_uncommitted(changes.keys())?;
        let mut dirty = self.dirty_at_start(&base);
        dirty.extend(changes.into_iter().map(|(path, change)| (path, change.after)));
        self.with_dirty(Base { dirty: BTreeMap::new(), dirty_list: None, ..base }, dirty)
    }

    /// `base`, as if these files had been changed only after it was recorded.
    pub fn narrow_base(&self, base: Base, paths: &[String]) -> Result<Base> {
        let mut dirty = self.dirty_at_start(&base);
        dirty.retain(|path, _| !paths.contains(path));
        self.with_dirty(Base { dirty: BTreeMap::new(), dirty_list: None, ..base }, dirty)
    }

    /// The files that differed from the base's commit when it was recorded.
    pub fn dirty_at_start(&self, base: &Base) -> BTreeMap<String, Blob> {
        self.dirty_recorded_here(base).unwrap_or_else(|| base.dirty.clone())
    }

    pub(super) fn dirty_recorded_here(&self, base: &Base) -> Option<BTreeMap<String, Blob>> {
        let name = base.dirty_list.clone().unwrap_or_else(|| name_of(&base.dirty));
        state::read(&self.repo.local_dir(), &state_path(&name))
    }

    pub(super) fn has_lost_dirty_list(&self, base: &Base) -> bool {
        base.dirty_list.is_some() && self.dirty_recorded_here(base).is_none()
    }

    fn with_dirty(&self, base: Base, dirty: BTreeMap<String, Blob>) -> Result<Base> {
        let name = name_of(&dirty);
        if !dirty.is_empty() {
            state::write(&self.repo.local_dir(), &state_path(&name), &dirty)?;
        }
        Ok(if dirty.len() <= MAX_LISTED {
            Base { dirty, ..base }
        } else {
            Base { dirty_list: Some(name), ..base }
        })
    }

    /// The files in `changes` that only seem new, because git ignored them at the start. Without
    /// the record of that, the ignore rules of the time decide.
    pub(super) fn ignored_at_start(
        &self,
        start: Option<&Start>,
        changes: &Changes,
    ) -> Result<BTreeSet<String>> {
        let new = changes.iter().filter(|(_, change)| change.before == ABSENT);
        let new: Vec<&str> = new.map(|(path, _)| path.as_str()).collect();
        if let Some(Start { ignored, .. }) = start {
            let was_ignored =
                |path: &&str| folders_of(path).chain([*path]).any(|it| ignored.contains(it));
            return Ok(new.into_iter().filter(was_ignored).map(str::to_owned).collect());
        }
        let folders: BTreeSet<&str> = new.iter().flat_map(|path| folders_of(path)).collect();
        let mut files: Vec<String> = folders.iter().map(|it| format!("{it}/.gitignore")).collect();
        files.push(".gitignore".into());
        if new.is_empty() || !files.iter().any(|file| changes.contains_key(file)) {
            return Ok(BTreeSet::new());
        }
        let (tree, mut rules) = (self.tree()?, Contents::new());
        for file in files {
            let blob = changes.get(&file).map_or(tree.blob(&file), |change| &change.before);
            if let Ok(content @ Content::File { .. }) = self.content_of(&file, blob) {
                rules.insert(file, content);
            }
        }
        Ok(git::ignored_under(&rules, &new)?.into_iter().collect())
    }
}

fn name_of(record: &impl Serialize) -> String {
    text::digest(serde_json::json!(record).to_string())
}

fn state_path(name: &str) -> String {
    format!("bases/{}.json", text::slug(name))
}
