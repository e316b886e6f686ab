//! Begins a set-up that git never sees, and gives it to the other worktrees.

use crate::app::project::local;
use crate::clients::Client;
use crate::clients::wiring::draft::{Draft, Written, is_tracked};
use crate::clients::wiring::exclude;
use crate::error::{Code, Error, Result};
use crate::store::config::{CONFIG_PATH, PERSONAL_FOLDER};
use crate::store::repo::{Repo, SPRAG_DIR};

/// Whether the client's wiring is one person's, as it can be where the team has committed sprag.
pub fn is_wired_locally(repo: &Repo, client: &Client) -> bool {
    local::is_local(repo) || exclude::paths(repo).iter().any(|path| client.subagents.has(path))
}

/// Hides sprag's folders from git. Where the team has committed sprag there is nothing to hide.
pub fn begin(repo: &Repo) -> Result<()> {
    if local::is_local(repo) || is_tracked(repo, CONFIG_PATH) {
        return Ok(());
    }
    if repo.exists(CONFIG_PATH) {
        return Err(Error::refused(Code::NotLocal, "sprag is set up here to be committed")
            .hint("run `sprag init --undo`, then `sprag init --local`"));
    }
    exclude::add(repo, &[SPRAG_DIR.into(), PERSONAL_FOLDER.into()])
}

/// Gives every other worktree the set-up that this one has.
pub fn spread(repo: &Repo, clients: &[&'static Client], written: &mut Written) {
    for other in repo.worktrees().into_iter().skip(1) {
        let wire = || Draft::wiring(&other, clients, true)?.write(&other, &mut Written::default());
        if let Err(error) = local::join(&other).and_then(|_| wire()) {
            written.notes.push(format!("{} is not set up: {error}", other.root.display()));
        }
    }
}
