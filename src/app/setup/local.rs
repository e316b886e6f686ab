//! `init --local`: one person's sprag, which git never sees. Git does not carry it to a linked
//! worktree either, so that gets a copy, and sends an item's documents home when the item ends.

use super::{Draft, Written, exclude, is_tracked};
use crate::app::App;
use crate::app::client::Client;
use crate::cycle::workflow::WORKFLOW_PATH;
use crate::error::{Error, Result};
use crate::store::config::CONFIG_PATH;
use crate::store::repo::{Repo, SPRAG_DIR};
use crate::store::{files, globs};
use crate::work::item::Item;

/// Holds all documents, so that hiding it hides nothing of the team's.
pub const FOLDER: &str = "sprag-local";

pub fn is_local(repo: &Repo) -> bool {
    exclude::paths(repo).iter().any(|path| path == SPRAG_DIR)
}

/// Whether the client's wiring is one person's, as it can be where the team has committed sprag.
pub fn is_wired_locally(repo: &Repo, client: &Client) -> bool {
    is_local(repo) || exclude::paths(repo).iter().any(|path| client.subagents.has(path))
}

/// Hides sprag's folders from git. Where the team has committed sprag there is nothing to hide.
pub fn begin(repo: &Repo) -> Result<()> {
    if is_local(repo) || is_tracked(repo, CONFIG_PATH) {
        return Ok(());
    }
    if repo.exists(CONFIG_PATH) {
        return Err(Error::refused("not-local", "sprag is set up here to be committed")
            .hint("run `sprag init --undo`, then `sprag init --local`"));
    }
    exclude::add(repo, &[SPRAG_DIR.into(), FOLDER.into()])
}

/// The other worktree that has the local set-up: the main one, if it does.
fn home(repo: &Repo) -> Option<Repo> {
    let others = repo.worktrees().into_iter().skip(1).filter(|other| other.exists(CONFIG_PATH));
    others.min_by_key(Repo::is_linked_worktree)
}

/// Copies the local set-up to a worktree that lacks it, and says whether it did.
pub fn join(repo: &Repo) -> Result<bool> {
    let is_wanted = !repo.exists(CONFIG_PATH) && is_local(repo);
    let Some(home) = is_wanted.then(|| home(repo)).flatten() else { return Ok(false) };
    let patterns = [&format!("{FOLDER}/**"), ".sprag/templates/*", WORKFLOW_PATH, CONFIG_PATH];
    for path in patterns.iter().flat_map(|pattern| globs::expand(&home.root, pattern)) {
        if !repo.exists(&path) {
            copy(&home, repo, &path)?;
        }
    }
    // A sandbox may keep the clients' folders read-only; `doctor` then reports it.
    let _ = Draft::wiring(repo, &Client::wired(&home), true)
        .and_then(|draft| draft.write(repo, &mut Written::default()));
    Ok(true)
}

/// Gives every other worktree the set-up that this one has.
pub fn spread(repo: &Repo, clients: &[&'static Client], written: &mut Written) {
    for other in repo.worktrees().into_iter().skip(1) {
        let wire = || Draft::wiring(&other, clients, true)?.write(&other, &mut Written::default());
        if let Err(error) = join(&other).and_then(|_| wire()) {
            written.notes.push(format!("{} is not set up: {error}", other.root.display()));
        }
    }
}

fn copy(from: &Repo, to: &Repo, path: &str) -> Result<()> {
    let source = from.path(path);
    let bytes = std::fs::read(&source).map_err(|cause| Error::io("read", &source, &cause))?;
    files::write_atomic(&to.contained(path)?, &bytes)
}

impl App {
    /// Stands in for a merge: removing a worktree deletes its ignored files. The ended item's own
    /// documents replace their copies in the main worktree, and new documents are added.
    pub(in crate::app) fn send_home(&self, item: &Item) {
        let repo = &self.repo;
        let is_due = !item.is_open() && repo.is_linked_worktree() && is_local(repo);
        let Some(home) = is_due.then(|| home(repo)).flatten() else { return };
        let documents =
            self.position(item).map(|at| self.workspace.documents(at.route, item).all());
        let documents = documents.unwrap_or_default();
        let is_its_own =
            |path: &str| path == item.path() || documents.iter().any(|(_, own)| own == path);
        let sent = globs::expand(&repo.root, &format!("{FOLDER}/**"))
            .into_iter()
            .filter(|path| is_its_own(path) || !home.exists(path))
            .try_for_each(|path| copy(repo, &home, &path));
        if let Err(error) = sent {
            self.warn(format!(
                "{error}; copy the documents of {} from {FOLDER}/ to {} before this worktree is removed",
                item.id,
                home.root.display()
            ));
        }
    }
}
