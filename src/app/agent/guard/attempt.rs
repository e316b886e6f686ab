//! What a tool call is about to do, in no client's terms, and which projects that concerns.

use std::path::{Component, Path, PathBuf};

use crate::app::project::local;
use crate::store::config::CONFIG_PATH;
use crate::store::files;
use crate::store::repo::Repo;

const MAX_LINKS: usize = 40;

#[derive(Default)]
pub struct Attempt {
    pub writes: Vec<Write>,
    pub invocations: Vec<Invocation>,
    pub reach: Reach,
    /// Whether git may put other versions of files in place, as a checkout or a stash does.
    pub swaps_files: bool,
}

/// What a call may change beside its `writes`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    #[default]
    Listed,
    /// Whatever git and sprag change.
    Tools,
    Anything,
}

pub struct Write {
    pub path: PathBuf,
    pub effect: Effect,
    /// Whether an earlier part of the same call may start or move an item.
    pub follows_move: bool,
}

/// From a file's text to its next text; `None` where that cannot be foreseen.
type Rewrite = Box<dyn Fn(&str) -> Option<String> + Send>;

pub enum Effect {
    Remove,
    /// The file gets a text that does not depend on its present one.
    Replace(Box<dyn Fn() -> Option<String> + Send>),
    /// `clue` is the edit's own wording, to go by when its result cannot be foreseen.
    Rewrite {
        clue: String,
        apply: Rewrite,
    },
}

/// A `sprag` command in a shell.
pub struct Invocation {
    pub folder: PathBuf,
    pub operands: Vec<String>,
    pub options: Vec<String>,
    /// Whether it would run without the variables that mark an agent's shell.
    pub is_disguised: bool,
}

impl Effect {
    pub fn whole(text: &str) -> Self {
        Self::output(Some(text.to_owned()), false)
    }

    pub fn unknown() -> Self {
        Self::output(None, false)
    }

    /// A command's output, sent to a file.
    pub fn output(text: Option<String>, appends: bool) -> Self {
        if !appends {
            return Self::Replace(Box::new(move || text.clone()));
        }
        Self::rewrite(String::new(), move |before| Some(format!("{before}{}", text.as_ref()?)))
    }

    pub fn rewrite(clue: String, apply: impl Fn(&str) -> Option<String> + Send + 'static) -> Self {
        Self::Rewrite { clue, apply: Box::new(apply) }
    }

    /// What `apply` makes of another file's text.
    pub fn copy(from: PathBuf, apply: impl Fn(&str) -> Option<String> + Send + 'static) -> Self {
        Self::Replace(Box::new(move || apply(&files::read_text(&from, "").ok()??)))
    }

    /// The file's text afterwards, if it can be foreseen. A removed file has none.
    pub fn after(&self, before: &str) -> Option<String> {
        match self {
            Self::Remove => None,
            Self::Replace(text) => text(),
            Self::Rewrite { apply, .. } => apply(before),
        }
    }

    pub fn removes(&self) -> bool {
        matches!(self, Self::Remove)
    }
}

impl Write {
    pub fn new(path: PathBuf, effect: Effect) -> Self {
        Self { path, effect, follows_move: false }
    }
}

impl Attempt {
    /// Adds a shell line's next write.
    pub fn add(&mut self, write: Write) {
        const MOVES: [&str; 7] = ["new", "spawn", "start", "next", "enter", "amend", "spike"];
        let moves = |run: &Invocation| run.operands.first().is_some_and(|v| MOVES.contains(&&**v));
        self.writes.push(Write { follows_move: self.invocations.iter().any(moves), ..write });
    }

    pub fn of(writes: Vec<Write>) -> Self {
        Self { writes, ..Self::default() }
    }

    /// The same with every path as the system would find it.
    #[must_use]
    pub fn resolved(mut self) -> Self {
        for Write { path, effect, .. } in &mut self.writes {
            // Removing a link removes the link.
            *path = match (effect.removes(), path.parent(), path.file_name()) {
                (true, Some(folder), Some(name)) => real(folder, MAX_LINKS).join(name),
                _ => real(path, MAX_LINKS),
            };
        }
        for invocation in &mut self.invocations {
            invocation.folder = real(&invocation.folder, MAX_LINKS);
        }
        self
    }

    pub fn is_harmless(&self) -> bool {
        self.writes.is_empty() && self.invocations.is_empty() && self.reach == Reach::Listed
    }
}

/// `path` without links and `..`, whether or not it exists.
fn real(path: &Path, links_left: usize) -> PathBuf {
    if let Ok(found) = std::fs::canonicalize(path) {
        return found;
    }
    let mut components = path.components();
    let (last, folder) = (components.next_back(), components.as_path());
    if folder.as_os_str().is_empty() || links_left == 0 || path.as_os_str().len() > 4096 {
        return path.to_owned();
    }
    let folder = real(folder, links_left);
    match last {
        Some(Component::ParentDir) => folder.parent().unwrap_or(&folder).to_owned(),
        Some(Component::Normal(name)) => match std::fs::read_link(folder.join(name)) {
            Ok(target) => real(&folder.join(target), links_left / 2),
            Err(_) => folder.join(name),
        },
        _ => folder,
    }
}

/// The worktree under sprag that holds a real path. A submodule belongs to the project around it.
pub fn project_of(path: &Path) -> Option<Repo> {
    for repo in path.ancestors().filter_map(Repo::at) {
        if repo.exists(CONFIG_PATH) || local::join(&repo).unwrap_or(false) {
            return Some(repo);
        }
        if !repo.git_dir.parent()?.ancestors().any(|folder| folder.ends_with(".git/modules")) {
            break;
        }
    }
    None
}

/// The worktrees that a call concerns: the agent's own, then the others of its repository that it
/// writes to. An agent that stands in no project answers to each one that it writes to.
pub fn projects(cwd: &Path, attempt: &Attempt) -> Vec<Repo> {
    let mut found: Vec<Repo> = project_of(&real(cwd, MAX_LINKS)).into_iter().collect();
    let home = found.first().map(|repo| repo.common_dir.clone());
    let written = attempt.writes.iter().filter_map(|write| write.path.parent());
    let folders = written.chain(attempt.invocations.iter().map(|run| run.folder.as_path()));
    for repo in folders.filter_map(project_of) {
        let is_kin = home.as_ref().is_none_or(|home| *home == repo.common_dir);
        if is_kin && !found.iter().any(|known| known.root == repo.root) {
            found.push(repo);
        }
    }
    found
}
