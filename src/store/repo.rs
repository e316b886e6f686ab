//! Finds the repository without starting git, and keeps reads and writes inside it.

use std::collections::HashMap;
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::state_folder::{STAND_IN, StateFolder};
use super::{files, git, names, paths};
use crate::error::{Code, Error, Problem, Result};

pub const SPRAG_DIR: &str = ".sprag";
pub const LOCAL_DIR: &str = ".sprag/local";

/// One worktree of a git repository. Paths given as `&str` are relative to its root, with `/`.
#[derive(Debug, Clone)]
pub struct Repo {
    pub root: PathBuf,
    /// This worktree's own git folder.
    pub git_dir: PathBuf,
    /// The git folder that all worktrees share.
    pub common_dir: PathBuf,
    /// Each is picked on first use.
    own_state: Arc<OnceLock<StateFolder>>,
    shared_state: Arc<OnceLock<PathBuf>>,
    /// For each linked folder that was met, whether git does not track it.
    own_links: Arc<Mutex<HashMap<String, bool>>>,
}

impl Repo {
    /// The worktree that holds `start`.
    pub fn discover(start: &Path) -> Result<Self> {
        let start = paths::real(start).map_err(|cause| {
            Error::input(Code::NoSuchFolder, format!("cannot enter {}: {cause}", start.display()))
                .hint("give `-C` a folder that exists")
        })?;
        start.ancestors().find_map(Self::at).ok_or_else(|| {
            Error::input(
                Code::NoRepository,
                format!("{} is not in a git repository", start.display()),
            )
            .hint("change to your project, or run `git init` and then `sprag init`")
        })
    }

    /// The worktree whose root is exactly `root`.
    pub fn at(root: &Path) -> Option<Self> {
        let dot_git = root.join(".git");
        let git_dir = if fs::metadata(&dot_git).ok()?.is_dir() {
            dot_git
        } else {
            let pointer = fs::read_to_string(&dot_git).ok()?;
            paths::real(root.join(pointer.strip_prefix("gitdir:")?.trim())).ok()?
        };
        // A sandbox may mount an empty `.git` to keep a folder from becoming a repository.
        git_dir.join("HEAD").symlink_metadata().ok()?;
        let common_dir = fs::read_to_string(git_dir.join("commondir"))
            .ok()
            .and_then(|relative| paths::real(git_dir.join(relative.trim())).ok())
            .unwrap_or_else(|| git_dir.clone());
        Some(Self {
            root: root.to_owned(),
            git_dir,
            common_dir,
            own_state: Arc::default(),
            shared_state: Arc::default(),
            own_links: Arc::default(),
        })
    }

    /// The same repository, with its files read from the folder `root`.
    pub fn with_root(&self, root: &Path) -> Self {
        Self { root: root.to_owned(), own_state: Arc::default(), ..self.clone() }
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.root.join(names::to_os(relative))
    }

    pub fn exists(&self, relative: &str) -> bool {
        self.path(relative).exists()
    }

    /// Reads a document. Its text may be copied into a file for git, so a link to something
    /// private makes it unreadable.
    pub fn read(&self, relative: &str) -> Result<Option<String>, Problem> {
        self.read_within(relative, files::MAX_DOCUMENT_BYTES)
    }

    /// As [`Self::read`], for a file that may hold up to `limit` bytes.
    pub fn read_within(&self, relative: &str, limit: u64) -> Result<Option<String>, Problem> {
        let path = self.path(relative);
        if let Some(reason) = self.why_private(relative)
            && path.exists()
        {
            let message = format!("{reason}, so it is not read; put the file itself there");
            return Err(Problem::unreadable(relative, 1, message));
        }
        files::read_text_within(&path, relative, limit)
    }

    /// Reads settings or code, which are judged and never copied, wherever a link leads.
    pub fn read_through_links(&self, relative: &str) -> Result<Option<String>, Problem> {
        files::read_text(&self.path(relative), relative)
    }

    /// Why what is at this path is not part of the project, if it is not.
    fn why_private(&self, relative: &str) -> Option<&'static str> {
        let path = self.path(relative);
        let mut steps = path.ancestors().take_while(|step| *step != self.root);
        if is_plain_relative(relative) && !steps.any(Path::is_symlink) {
            return None;
        }
        let real = paths::real(&path).ok()?;
        let Some(target) = self.inside(&real) else {
            return (!self.is_in_own_linked_folder(relative, &real))
                .then_some("leads out of the repository");
        };
        let is_ignored = |path: &str| git::is_ignored(&self.root, path);
        (path.is_symlink() && is_ignored(&target.to_string_lossy()) && !is_ignored(relative))
            .then_some("is a link to a file that git ignores")
    }

    /// A link to a folder that git does not track was made on this machine, as for a brain that is
    /// kept elsewhere. A clone cannot bring one. Templates are copied whole, so may never be linked.
    fn is_in_own_linked_folder(&self, relative: &str, real: &Path) -> bool {
        let mut folders = relative.match_indices('/').map(|(at, _)| &relative[..at]);
        let Some(link) = folders
            .find(|folder| self.path(folder).is_symlink())
            .filter(|link| !link.starts_with(SPRAG_DIR))
        else {
            return false;
        };
        let is_under_it = paths::real(self.path(link)).is_ok_and(|folder| real.starts_with(folder));
        let mut known = self.own_links.lock().unwrap_or_else(PoisonError::into_inner);
        is_under_it
            && *known
                .entry(link.to_owned())
                .or_insert_with(|| !git::tracks_any(&self.root, &[link]))
    }

    /// A real path from the root on, if it is in the worktree and in no git folder.
    fn inside<'p>(&self, real: &'p Path) -> Option<&'p Path> {
        let relative = real.strip_prefix(&self.root).ok()?;
        let is_gits = real.starts_with(&self.git_dir) || relative.iter().any(|name| name == ".git");
        (!is_gits).then_some(relative)
    }

    /// Refuses to write a file afresh where a link is, since that would wipe what it leads to.
    pub fn require_no_link(&self, relative: &str) -> Result<()> {
        if !self.path(relative).is_symlink() {
            return Ok(());
        }
        Err(Error::refused(
            Code::Exists,
            format!("{relative} is a link, and sprag writes that file"),
        )
        .hint("delete the link, then run the command again"))
    }

    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) -> Result<()> {
        let path = self.contained(relative)?;
        // Before `init` there is no ignored folder, and a first write should not make one.
        if self.local_dir().join(".gitignore").exists() {
            return files::write_by_way_of(&self.drafts_dir(), &path, content.as_ref());
        }
        files::write_atomic(&path, content.as_ref())
    }

    pub(super) fn drafts_dir(&self) -> PathBuf {
        self.local_dir().join("drafts")
    }

    /// Writes a file only where there is none, and says whether it did.
    pub fn create(&self, relative: &str, text: &str) -> Result<bool> {
        let absent = self.path(relative).symlink_metadata().is_err();
        if absent {
            self.write(relative, text)?;
        }
        Ok(absent)
    }

    pub(super) fn rename(&self, from: &str, to: &str) -> Result<()> {
        files::rename(&self.contained(from)?, &self.contained(to)?)
    }

    /// The full path of `relative`, refused if it or a symbolic link on it leaves the worktree.
    pub fn contained(&self, relative: &str) -> Result<PathBuf> {
        let path = self.path(relative);
        let real = path.ancestors().find_map(|ancestor| paths::real(ancestor).ok());
        let inside = real.is_some_and(|real| self.inside(&real).is_some());
        if is_plain_relative(relative) && inside {
            return Ok(path);
        }
        Err(Error::input(Code::OutsideRepository, format!("{relative} is outside the repository"))
            .hint("use a path inside the repository, with no `..` and no link that leaves it"))
    }

    /// This worktree's ignored state. It may not exist yet: see [`ensure_local`].
    pub fn local_dir(&self) -> PathBuf {
        self.state_folder().path.clone()
    }

    /// The folder that holds the state while `.sprag/local` cannot.
    pub fn stand_in_dir(&self) -> PathBuf {
        self.git_dir.join(STAND_IN)
    }

    /// Why `.sprag/local` is not used, if it is not.
    pub fn state_warning(&self) -> Option<String> {
        let objection = self.state_folder().objection.as_ref()?;
        Some(format!("{LOCAL_DIR} is not used, because {objection}"))
    }

    fn state_folder(&self) -> &StateFolder {
        self.own_state.get_or_init(|| StateFolder::of(&self.root, &self.git_dir))
    }

    /// The state that all worktrees share: the main worktree's, or a folder in a bare repository.
    pub fn shared_dir(&self) -> PathBuf {
        if !self.is_linked_worktree() {
            return self.local_dir();
        }
        let find = || match self.main_root() {
            Some(main) => StateFolder::of(&main, &self.common_dir).path,
            None => self.common_dir.join(STAND_IN),
        };
        self.shared_state.get_or_init(find).clone()
    }

    /// Every worktree of the repository that still exists, this one first.
    pub fn worktrees(&self) -> Vec<Self> {
        let mut worktrees = vec![self.clone()];
        worktrees.extend(self.other_roots().iter().filter_map(|root| Self::at(root)));
        worktrees.retain(|other| self.shares_repository_with(other));
        worktrees
    }

    /// Whether both are worktrees of one repository. A copy still lists those of its original.
    pub fn shares_repository_with(&self, other: &Self) -> bool {
        other.common_dir == self.common_dir
            || paths::real(&other.common_dir).ok() == paths::real(&self.common_dir).ok()
    }

    /// The worktrees that have lost their way to the repository, as when that is moved.
    pub fn unlinked_worktrees(&self) -> Vec<PathBuf> {
        let mut roots = self.other_roots();
        roots.retain(|root| root.join(".git").is_file() && Self::at(root).is_none());
        roots
    }

    /// The folders of all worktrees, even those that are a run's scratch.
    pub fn all_roots(&self) -> Vec<PathBuf> {
        let mut roots = Vec::from_iter(self.main_root());
        for entry in fs::read_dir(self.common_dir.join("worktrees")).into_iter().flatten().flatten()
        {
            roots.extend(root_of_linked(&entry.path()));
        }
        roots
    }

    fn other_roots(&self) -> Vec<PathBuf> {
        let mut roots = self.all_roots();
        roots.retain(|root| *root != self.root && !is_scratch_of_run(root));
        roots.sort();
        roots
    }

    /// How to run sprag on this worktree from any other.
    pub fn sprag_here(&self) -> String {
        format!("sprag -C {}", super::text::shell_quote(&self.root.to_string_lossy()))
    }

    pub fn is_linked_worktree(&self) -> bool {
        self.git_dir != self.common_dir
    }

    /// What `MERGE_HEAD` or its like holds. Reftable keeps all but that one out of files.
    pub fn pending(&self, name: &str) -> Option<String> {
        if let Ok(text) = fs::read_to_string(self.git_dir.join(name)) {
            return Some(text);
        }
        let is_in_table = name != "MERGE_HEAD" && self.common_dir.join("reftable").is_dir();
        if is_in_table { git::commit(&self.root, name).map(String::from) } else { None }
    }

    /// Whether a merge, rebase, cherry-pick or revert is under way.
    pub fn is_merging(&self) -> bool {
        ["rebase-merge", "rebase-apply"].iter().any(|name| self.git_dir.join(name).exists())
            || ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD"]
                .iter()
                .any(|name| self.pending(name).is_some())
    }

    pub fn has_checked_out(&self, branch: &str) -> bool {
        git::current_branch(&self.root).as_deref() == Some(branch)
    }

    /// Whether a rebase that has stopped here will set this branch when it ends.
    pub fn is_rebasing(&self, branch: &str) -> bool {
        let reference = format!("refs/heads/{branch}");
        let lists =
            ["rebase-merge/head-name", "rebase-apply/head-name", "rebase-merge/update-refs"];
        let mut lists =
            lists.iter().filter_map(|name| fs::read_to_string(self.git_dir.join(name)).ok());
        lists.any(|list| list.lines().any(|line| line == reference))
    }

    /// The git command that has stopped half-way in this worktree, if any.
    pub fn unfinished_command(&self) -> Option<&'static str> {
        let files = [
            ("rebase-apply/applying", "am"),
            ("rebase-apply", "rebase"),
            ("rebase-merge", "rebase"),
            ("BISECT_LOG", "bisect"),
        ];
        let heads = [
            ("MERGE_HEAD", "merge"),
            ("CHERRY_PICK_HEAD", "cherry-pick"),
            ("REVERT_HEAD", "revert"),
        ];
        let found = files.into_iter().find(|(name, _)| self.git_dir.join(name).exists());
        let found =
            found.or_else(|| heads.into_iter().find(|(name, _)| self.pending(name).is_some()));
        found.map(|(_, command)| command).or_else(|| {
            // Between two commits of a series, only the list of what is left shows it.
            let left = fs::read(self.git_dir.join("sequencer/todo")).ok()?;
            Some(if left.starts_with(b"revert") { "revert" } else { "cherry-pick" })
        })
    }

    /// `None` in a bare repository, and where `--separate-git-dir` has left no way back to it.
    pub(super) fn main_root(&self) -> Option<PathBuf> {
        if self.common_dir.ends_with(".git") {
            return self.common_dir.parent().map(Path::to_owned);
        }
        if !self.is_linked_worktree() {
            return Some(self.root.clone());
        }
        let is_submodule = self.common_dir.iter().any(|name| name == "modules");
        if is_submodule { git::worktree_of(&self.common_dir) } else { None }
    }
}

/// The root of the linked worktree that has this git folder, if it still exists.
fn root_of_linked(git_dir: &Path) -> Option<PathBuf> {
    let dot_git = git_dir.join(fs::read_to_string(git_dir.join("gitdir")).ok()?.trim());
    paths::real(dot_git.parent()?).ok()
}

/// A file that tells a run's folder from one of the user's.
pub const RUN_MARK: &str = ".sprag-run";

/// A run resets these at any moment, so nothing in them counts and nothing may be written to them.
pub(super) fn is_scratch_of_run(root: &Path) -> bool {
    root.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"_"))
        && root.with_file_name(RUN_MARK).exists()
}

/// Whether a path stays below the folder that it is joined to, and out of `.git`.
pub fn is_plain_relative(path: &str) -> bool {
    !path.is_empty()
        && Path::new(path).components().all(|component| match component {
            Component::Normal(name) => !name.eq_ignore_ascii_case(".git"),
            other => other == Component::CurDir,
        })
}

/// Makes a state folder that ignores itself, so that no branch or clone ever offers it to git.
pub fn ensure_local(folder: &Path) -> Result<()> {
    let marker = folder.join(".gitignore");
    if marker.exists() { Ok(()) } else { files::write_disposable(&marker, b"*\n") }
}
