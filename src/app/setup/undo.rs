//! `init --undo`: takes out all that `init` put in. Work files, documents and notes stay.

use super::git_hook::{POST_CHECKOUT, PRE_COMMIT};
use super::init::IGNORE_PATH;
use super::merge_driver;
use super::outside_items::write_outside_items;
use crate::app::project::{Project, local};
use crate::clients::wiring::draft::{Draft, Written, remove_with_folders};
use crate::clients::wiring::exclude;
use crate::clients::{self, Client};
use crate::cycle::workflow::{DEFAULT_WORKFLOW, WORKFLOW_PATH};
use crate::error::{Error, Result};
use crate::store::config::{CONFIG_PATH, PERSONAL_FOLDER, Paths};
use crate::store::git;
use crate::store::repo::{Repo, SPRAG_DIR};

/// Unwires `clients`, or with none removes sprag altogether. The config need not be readable.
pub fn undo(
    project: &Project,
    clients: &[&'static Client],
    confirm: &dyn Fn(&str) -> Result<()>,
) -> Result<Written> {
    project.require_person("remove sprag or its hooks", "sprag init --undo")?;
    let (repo, is_total) = (&project.repo, clients.is_empty());
    let clients = if is_total { clients::ALL } else { clients };
    let is_local = local::is_local(repo);
    let draft = Draft::unwiring(repo, clients, false)?;
    if is_total && has_unsaved_workflow(repo) {
        confirm(&format!("delete {WORKFLOW_PATH}, whose edits are not committed?"))?;
    }
    let mut written = Written::default();
    let worktrees = repo.worktrees();
    // What another worktree has committed goes when its branch takes in this change.
    for other in worktrees.iter().skip(1) {
        Draft::unwiring(other, clients, !is_local)?.write(other, &mut Written::default())?;
        if is_total && is_local {
            remove_state(other, &mut Written::default())?;
        }
    }
    if is_total {
        draft.write(repo, &mut written)?;
        PRE_COMMIT.uninstall(repo, &mut written)?;
        POST_CHECKOUT.uninstall(repo, &mut written)?;
        written.notes.extend(merge_driver::set_installed(repo, false));
        remove_state(repo, &mut written)?;
    } else {
        write_outside_items(project, || draft.write(repo, &mut written))?;
    }
    let mut hidden = exclude::paths(repo);
    hidden.retain(|path| {
        let exists = worktrees.iter().any(|worktree| worktree.exists(path));
        exists && !(is_total && path == SPRAG_DIR)
    });
    if is_total && hidden.iter().any(|path| path == PERSONAL_FOLDER) {
        written.notes.push(format!("your work stays in {}/, hidden from git", PERSONAL_FOLDER));
    }
    exclude::set(repo, hidden)?;
    Ok(written)
}

fn has_unsaved_workflow(repo: &Repo) -> bool {
    let Ok(Some(workflow)) = repo.read(WORKFLOW_PATH) else { return false };
    let committed = git::file_at(&repo.root, "HEAD", WORKFLOW_PATH);
    let mut known = [DEFAULT_WORKFLOW].into_iter().chain(committed.as_deref());
    !known.any(|text| text.trim().lines().eq(workflow.trim().lines()))
}

/// Templates that the user wrote stay.
fn remove_state(repo: &Repo, written: &mut Written) -> Result<()> {
    for folder in [repo.local_dir(), repo.path(&Paths::default().memory)] {
        if folder.exists() {
            std::fs::remove_dir_all(&folder)
                .map_err(|cause| Error::io("delete", &folder, &cause))?;
        }
    }
    for path in [IGNORE_PATH, WORKFLOW_PATH, CONFIG_PATH] {
        if repo.exists(path) {
            remove_with_folders(repo, path)?;
            written.record(path, true, false);
        }
    }
    Ok(())
}
