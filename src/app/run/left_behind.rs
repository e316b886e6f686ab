//! What an item's worktree holds and its commit cannot: secrets, other repositories, and edits that
//! git was told to overlook. The worktree goes when the item lands, and none of this may go with it.

use std::collections::BTreeSet;

use super::desk::Desk;
use super::shared::Run;
use crate::app::project::Project;
use crate::cycle::testing::source;
use crate::error::Result;
use crate::store::git::{self, StatusEntry};
use crate::store::repo::Repo;
use crate::store::{files, globs, names, secrets, text};
use crate::work::item::Item;

/// What tools leave behind, where a project has forgotten to ignore it.
const CACHES: [&str; 5] =
    ["__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".DS_Store"];

pub fn is_cache(path: &str) -> bool {
    path.split('/').any(|name| CACHES.contains(&name))
}

/// Whether a new file stays out of commits. Source code, such as `secrets.py`, is part of the work.
pub fn is_secret(path: &str) -> bool {
    secrets::is_secret_file(path) && !source::is_program(path)
}

/// Tells an agent of its new files that stay out of the commit for their names.
pub fn words_on_secrets(project: &Project, item: &Item) -> Result<Option<String>> {
    let (tree, mut paths) =
        (project.workspace.tree()?, Vec::from_iter(project.changes_of(item)?.into_keys()));
    paths.retain(|path| is_secret(path) && tree.untracked.contains(path));
    Ok((!paths.is_empty()).then(|| {
        format!(
            "A new file that is named like one of secrets stays out of the commit: {}. If it holds none and belongs to the work, `git add` it.",
            text::some_of(&paths, 4)
        )
    }))
}

/// Work that lies in an ignored folder passes in its worktree, and fails wherever else it is tried.
/// What the user's checkout has too is taken for the output of tools.
pub fn words_on_ignored(run: &Run<'_>, desk: &Desk) -> Result<Option<String>> {
    let (project, mut paths) = (run.open(&desk.root)?, git::ignored_by_a_rule(&desk.root)?);
    paths.retain(|path| {
        let is_output = is_cache(path) || globs::any(&project.config.paths.free, path);
        !project.config.paths.is_own(path) && !is_output && !run.home.path(path).exists()
    });
    Ok((!paths.is_empty()).then(|| {
        format!(
            "Git ignores {}, so no commit has that. If the work needs it, run `git add -f` on it.",
            text::some_of(&paths, 4)
        )
    }))
}

/// A session may have ended between `git stash` and `git stash pop`.
pub fn words_on_stashes(repo: &Repo, desk: &Desk) -> Option<String> {
    let stashes = git::stashes_on(&repo.root, &desk.branch);
    (!stashes.is_empty()).then(|| {
        format!(
            "A session of {} left changes in {}, which no commit has.",
            desk.id,
            text::some_of(&stashes, 3)
        )
    })
}

/// Why the closed item would land without some of its work. Its draft must have been saved.
pub fn missing_work(project: &Project, desk: &Desk, item: &Item) -> Result<Option<String>> {
    let status = git::status(&desk.root)?;
    for path in status.entries.iter().filter_map(nested_repository) {
        let is_output = project.workspace.litter().contains(path)
            || globs::any(&project.config.paths.free, path);
        if !is_output && !desk.is_from_setup(path) {
            return Ok(Some(format!(
                "{path} is a git repository of its own, which no commit can hold. Delete its `.git` to keep its files, or delete the folder."
            )));
        }
    }
    let (listed, tree) = (status.paths(), project.workspace.tree()?);
    for (path, change) in &item.evidence().recorded_changes() {
        if tree.blob(path) == change.before {
            return Ok(Some(format!("Its change to {path} was undone after it closed.")));
        }
        if is_repository(desk, path) {
            if listed.contains(path) || !is_pushed(desk, path) {
                return Ok(Some(format!(
                    "The submodule {path} has work that is on no branch of its remote, so nobody else would get it."
                )));
            }
        } else if is_overlooked(project, path, &listed) {
            return Ok(Some(format!(
                "Git was told to overlook {path}, so no commit would have its change. Undo `--assume-unchanged` or `--skip-worktree` with `git update-index`."
            )));
        }
    }
    Ok(None)
}

/// Moves the secrets, repositories and overlooked edits that an agent has made out of a worktree that
/// is to go.
pub fn keep(run: &Run<'_>, project: &Project, desk: &Desk) -> Result<()> {
    let litter = project.workspace.litter();
    let mut paths = git::status(&desk.root).unwrap_or_default().paths();
    let changes = project.find(&desk.id).and_then(|item| project.changes_of(&item));
    let changed = changes.unwrap_or_default().into_keys();
    let (repositories, mut overlooked): (Vec<String>, Vec<String>) =
        changed.partition(|path| is_repository(desk, path));
    overlooked.retain(|path| is_overlooked(project, path, &paths));
    // A draft has only the name of a submodule's commit.
    paths.extend(repositories.into_iter().filter(|path| !is_pushed(desk, path)));
    paths.extend(overlooked.iter().cloned());
    for path in paths {
        if desk.is_from_setup(&path) {
            continue;
        }
        let from = project.repo.path(&path);
        let mut kept = run.state().join("kept").join(desk.id.file_name()).join(names::to_os(&path));
        if is_repository(desk, &path) && !litter.contains(&path) {
            // An earlier attempt's folder may be there.
            if kept.exists() {
                kept.as_mut_os_string().push(format!("-{}", text::random_suffix()));
            }
            files::rename(&from, &kept)?;
        } else if (is_secret(&path) || overlooked.contains(&path))
            && let Ok(bytes) = std::fs::read(from)
        {
            files::write_atomic(&kept, &bytes)?;
        } else {
            continue;
        }
        let (id, kept) = (&desk.id, kept.display());
        run.watcher.say(&format!("{id}: {path} was not committed, and is kept as {kept}"));
    }
    Ok(())
}

/// Whether the file is edited, though `git status` has not `listed` it.
fn is_overlooked(project: &Project, path: &str, listed: &BTreeSet<String>) -> bool {
    !listed.contains(path) && project.workspace.tree().is_ok_and(|it| it.dirty.contains_key(path))
}

fn nested_repository(entry: &StatusEntry) -> Option<&str> {
    matches!(entry, StatusEntry::NestedRepository { .. }).then(|| entry.path())
}

fn is_repository(desk: &Desk, path: &str) -> bool {
    desk.root.join(names::to_os(path)).join(".git").exists()
}

/// Whether its commit is on a remote's branch, or under a tag.
fn is_pushed(desk: &Desk, repository: &str) -> bool {
    let refs = git::refs_containing(&desk.root.join(names::to_os(repository)), "HEAD");
    refs.iter().any(|name| !name.starts_with("refs/heads/"))
}
