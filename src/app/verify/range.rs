//! What is compared with what: the base commit, and how the worktree or the index differs from it.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::slice;

use super::past::PastDocuments;
use super::staged;
use crate::app::project::Project;
use crate::error::{Code, Error, Result};
use crate::store::git::{self, CommitId};
use crate::store::text;
use crate::store::tree::{self, ABSENT, Blob, Change, Changes};
use crate::work::copies::rejections_since;
use crate::work::fields::Status;
use crate::work::item::Item;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Scope {
    /// Every item, and the changes since the default branch.
    Everything,
    Since(String),
    /// What is staged, against `HEAD`.
    Staged,
}

pub struct Base {
    /// The commit whose config and workflow judge.
    pub judge: Option<CommitId>,
    /// Where the work branched off from it; `None` before the first commit.
    pub commit: Option<CommitId>,
    /// False where a shallow clone hides that point, so that the base may hold later work.
    pub is_ancestor: bool,
}

impl Base {
    pub fn of(project: &Project, scope: &Scope) -> Result<Self> {
        let root = &project.repo.root;
        let head = git::commit(root, "HEAD");
        if head.is_none() {
            // Git may be refusing the repository itself, as it does one that another user owns.
            git::check_repository(root)?;
        }
        let fork = |other: &CommitId| git::fork_point(root, other);
        let Scope::Since(revision) = scope else {
            let mut commit = None;
            if *scope == Scope::Everything {
                let names = git::default_branch_names();
                commit = names.into_iter().find_map(|name| fork(&git::commit(root, &name)?));
            }
            let commit = commit.or(head);
            return Ok(Self { judge: commit.clone(), commit, is_ancestor: true });
        };
        let judge = git::commit(root, revision).ok_or_else(|| {
            Error::input(Code::UnknownRevision, format!("`{}` names no commit in this clone", text::clip(revision, 80)))
                .hint("fetch it first, as with `git fetch origin main`; on GitHub check out with `fetch-depth: 0`")
        })?;
        let is_parent = || git::parents_of_head(root).contains(&judge);
        let commit = fork(&judge).or_else(|| is_parent().then(|| judge.clone()));
        if commit.is_none() {
            project.warn(format!(
                "this clone does not show where HEAD left {revision}, so the two are compared as they are; `git fetch --unshallow` makes it exact"
            ));
        }
        Ok(Self {
            is_ancestor: commit.is_some(),
            commit: commit.or(Some(judge.clone())),
            judge: Some(judge),
        })
    }
}

pub struct Range {
    pub scope: Scope,
    pub base: Base,
    /// Whether the base had sprag's config.
    pub was_adopted: bool,
    /// The changes to the project's own files.
    pub changes: Changes,
    /// The same with the removal of rejected work, which `changes` lacks.
    pub all_changes: Changes,
    /// The changes to sprag's documents.
    pub past: PastDocuments,
    /// Every file on the side that is judged.
    pub files: HashMap<String, Blob>,
}

impl Range {
    pub fn read(project: &Project, scope: Scope, base: Base, was_adopted: bool) -> Result<Self> {
        let (paths, commit) = (&project.config.paths, base.commit.as_deref());
        let (mut changes, past, files);
        if scope == Scope::Staged {
            changes = staged::changes(&project.repo, commit)?;
            past = PastDocuments::read(&project.repo.root, paths, &changes, |_, _| false)?;
            files = staged::files(&project.repo)?;
        } else {
            let tree = project.workspace.tree()?;
            changes = tree.dirty.clone();
            if let Some(head) = &tree.head {
                for (path, Change { before, .. }) in
                    tree::between(&project.repo.root, commit, head)?
                {
                    let after = tree.blob(&path).to_owned();
                    changes.insert(path, Change { before, after });
                }
            }
            past = PastDocuments::of_worktree(&project.repo, paths, commit)?;
            files =
                tree.paths().map(|path| (path.to_owned(), tree.blob(path).to_owned())).collect();
        }
        let is_real = |path: &String, change: &mut Change| {
            change.before != change.after && !paths.is_own(path)
        };
        let mut all_changes = changes.clone();
        all_changes.retain(is_real);
        let mut range = Self { scope, base, was_adopted, changes, all_changes, past, files };
        range.leave_out_rejected_work(project);
        range.changes.retain(is_real);
        Ok(range)
    }

    /// Measures from the base as it would be without the items that a person has rejected since.
    /// Their tests went with them, and that is nobody's changed expectation.
    fn leave_out_rejected_work(&mut self, project: &Project) {
        let root = &project.repo.root;
        let mut rejected: Vec<&Item> =
            self.past.items().filter(|item| item.status() == Status::Complete).collect();
        let ends = self
            .base
            .commit
            .as_ref()
            .filter(|_| !rejected.is_empty())
            .and_then(|base| Some((base, git::commit(root, "HEAD")?)));
        let Some((base, head)) = ends else { return };
        let rejections = rejections_since(root, base, &head);
        rejected.sort_by_key(|item| Reverse(item.finished_at()));
        for item in rejected {
            let Some((commit, _)) = rejections.iter().rfind(|(_, id)| id == item.id.as_str())
            else {
                continue;
            };
            let reverted =
                tree::between(root, Some(&format!("{commit}~")), commit).unwrap_or_default();
            for (path, record) in item.evidence().recorded_changes() {
                let Some(change) = self.changes.get_mut(&path) else { continue };
                let undone_by = |undoing: &Change| {
                    project.workspace.with_others_work(
                        &path,
                        &change.before,
                        slice::from_ref(undoing),
                    )
                };
                // The version that it closed with is in no commit, if a run merged it with other work.
                let before = undone_by(&Change { before: record.after, after: record.before })
                    .or_else(|| undone_by(reverted.get(&path)?));
                if let Some(before) = before {
                    change.before = before;
                }
            }
        }
    }

    pub fn has_rejected_work(&self) -> bool {
        self.changes != self.all_changes
    }

    pub fn is_staged(&self) -> bool {
        self.scope == Scope::Staged
    }

    pub fn blob_now(&self, path: &str) -> &str {
        self.files.get(path).map_or(ABSENT, String::as_str)
    }

    pub fn blob_then(&self, path: &str) -> &str {
        self.changes.get(path).map_or_else(|| self.blob_now(path), |change| &change.before)
    }

    /// What `path` held as `blob`, an absent file being empty; `None` if this clone lacks it.
    pub fn bytes(&self, project: &Project, path: &str, blob: &str) -> Option<Vec<u8>> {
        let on_disk = || {
            let is_there = !self.is_staged() && self.blob_now(path) == blob;
            is_there.then(|| std::fs::read(project.repo.path(path)).ok())?
        };
        if blob == ABSENT {
            Some(Vec::new())
        } else {
            on_disk().or_else(|| project.workspace.blob_bytes(blob))
        }
    }

    pub fn text(&self, project: &Project, path: &str, blob: &str) -> Option<String> {
        self.bytes(project, path, blob).map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
    }
}
