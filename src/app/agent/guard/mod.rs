//! The guard: what an agent's tool call may not do. A denial is an error of kind `Refused`; any
//! other error is a fault of the guard's own, and the call goes ahead.
//!
//! A plain allowed edit reads the config, the workflow, this worktree's claims and their items.
//! Git and the index are asked only about what would otherwise be denied.

pub mod attempt;
mod commands;
mod documents;
mod phase;
mod settings;
mod work_file;

use std::cell::OnceCell;
use std::path::Path;

use super::tool_start::note_tool_start;
use crate::app::project::Project;
use crate::app::{claims, decisions};
use crate::clients::wiring::watched;
use crate::error::{Code, Error, Kind, Result};
use crate::store::{git, globs};
use crate::work::catalog::is_work_file;
use crate::work::item::Item;

pub use self::attempt::{Attempt, Effect, Invocation, Reach, Write};
pub use self::documents::{owner_of, says_approved};
pub use self::phase::{needs_no_item, phase_allows, start_hint};

/// The denials that depend on where the item stands.
const PHASE_CODES: [Code; 5] =
    [Code::NoItem, Code::OutOfPhase, Code::Blocked, Code::FrozenTest, Code::ApprovedDocument];

/// One call's judgement in one worktree.
pub struct Guard<'a> {
    project: &'a Project,
    items: OnceCell<Result<Vec<Item>>>,
    conflicted: OnceCell<Vec<String>>,
}

/// One file that is about to change.
pub struct Edit<'a> {
    /// Relative to the root.
    path: &'a str,
    effect: &'a Effect,
}

/// Refuses what the call may not do.
pub fn guard(project: &Project, attempt: &Attempt) -> Result<()> {
    let guard = Guard { project: project, items: OnceCell::new(), conflicted: OnceCell::new() };
    // A pause frees the files. It does not make the agent a person.
    let here = |run: &&Invocation| place_of(project, &run.folder).is_some();
    attempt.invocations.iter().filter(here).try_for_each(|run| guard.command(run))?;
    if decisions::is_paused(project) {
        return Ok(());
    }
    let mut fault = None;
    for write in &attempt.writes {
        match guard.write(write) {
            // The phase that it will meet is not known yet, so it is judged afterwards.
            Err(error) if write.follows_move && PHASE_CODES.contains(&error.code) => {}
            Err(error) if error.kind == Kind::Refused => return Err(error),
            outcome => fault = fault.or(outcome.err()),
        }
    }
    if attempt.reach == Reach::Anything {
        note_tool_start(project)?;
    }
    fault.map_or(Ok(()), Err)
}

/// A real path from this worktree's root, unless it lies outside or in a repository of its own.
pub fn place_of(project: &Project, path: &Path) -> Option<String> {
    let inside = path.strip_prefix(&project.repo.root).ok()?;
    let is_ours = attempt::project_of(path).is_some_and(|repo| repo.root == project.repo.root);
    is_ours.then(|| inside.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
}

/// The index is asked only about an item whose own file gives cause.
pub fn names_open_blocker(project: &Project, item: &Item) -> Result<bool> {
    let may_wait = !item.blocked_by().is_empty() || item.parent().is_some();
    Ok(may_wait && project.is_blocked(item)?)
}

pub fn is_work_path(project: &Project, path: &str) -> bool {
    globs::is_under(path, &project.config.paths.work) && is_work_file(path)
}

impl Guard<'_> {
    fn items(&self) -> Result<&[Item]> {
        self.items
            .get_or_init(|| claims::guarded_items(self.project))
            .as_deref()
            .map_err(Error::clone)
    }

    fn write(&self, Write { path, effect, .. }: &Write) -> Result<()> {
        let is_folder = path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir());
        if let Ok(inside) = path.strip_prefix(&self.project.repo.common_dir) {
            return self.git_file(&inside.to_string_lossy(), path, effect);
        }
        let Some(place) = place_of(self.project, path).filter(|place| !place.is_empty()) else {
            return Ok(());
        };
        match (effect.removes(), is_folder) {
            (true, true) => self.folder_removal(&place),
            (true, false) if path.symlink_metadata().is_err() => Ok(()),
            _ => self.edit(&Edit { path: &place, effect }),
        }
    }

    fn folder_removal(&self, folder: &str) -> Result<()> {
        let listed = git::files_not_ignored(&self.project.repo.root, folder)?;
        let settings = watched::paths().filter(|path| globs::is_under(path, folder));
        let mut paths = settings.map(str::to_owned).chain(listed);
        self.settings(&Edit { path: folder, effect: &Effect::Remove })?;
        paths.try_for_each(|path| match self.project.repo.exists(&path) {
            true => self.edit(&Edit { path: &path, effect: &Effect::Remove }),
            false => Ok(()),
        })
    }

    fn edit(&self, edit: &Edit<'_>) -> Result<()> {
        let ruling = self.settings(edit).and_then(|()| match edit.path {
            path if is_work_path(self.project, path) => self.work_file(edit),
            path if path.ends_with(".md") => self.document(edit).and_then(|()| self.phase(edit)),
            _ => self.phase(edit),
        });
        match ruling {
            Err(error) if error.kind == Kind::Refused && self.is_conflicted(edit.path) => Ok(()),
            ruling => ruling,
        }
    }

    /// Whether the file is unmerged, or was in the merge that is still under way.
    fn is_conflicted(&self, path: &str) -> bool {
        let list = || {
            let repo = &self.project.repo;
            let mut paths = git::unmerged_paths(&repo.root).unwrap_or_default();
            if repo.is_merging() {
                paths.extend(git::resolved_paths(&repo.root).unwrap_or_default());
            }
            paths
        };
        self.conflicted.get_or_init(list).iter().any(|conflicted| conflicted == path)
    }

    /// The file's text now; `None` if there is none or it is no text.
    fn before(&self, edit: &Edit<'_>) -> Option<String> {
        self.project.repo.read(edit.path).ok().flatten()
    }

    fn after(&self, edit: &Edit<'_>) -> Option<String> {
        edit.effect.after(&self.before(edit).unwrap_or_default())
    }
}
