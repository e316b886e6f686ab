//! Wires sprag into the agent clients and git, and takes it out again. Every file is merged, a
//! second run changes no byte, and nothing outside the repository is written.

pub mod asset;
mod block;
mod exclude;
pub mod git_hook;
mod json;
pub mod local;
pub mod parse;
pub mod piece;
pub mod undo;
mod wiring;

use std::collections::BTreeMap;

use serde::Serialize;

use self::piece::{Layer, Piece};
use super::App;
use super::client::Client;

use crate::error::{Problem, Result};
use crate::store::repo::Repo;
use crate::store::{files, git};

/// What a run did to files.
#[derive(Debug, Default, Serialize)]
pub struct Written {
    pub created: Vec<String>,
    pub updated: Vec<String>,
    pub removed: Vec<String>,
    /// What could not be done, or is left for a person to do.
    pub notes: Vec<String>,
}

impl Written {
    fn record(&mut self, path: &str, existed: bool, exists: bool) {
        let list = match (existed, exists) {
            (false, _) => &mut self.created,
            (true, true) => &mut self.updated,
            (true, false) => &mut self.removed,
        };
        list.push(path.to_owned());
    }
}

/// Edits that are all worked out before any is written, so that one bad file changes nothing.
#[derive(Debug, Default)]
pub struct Draft {
    /// The old text, if there is a file, and the new text, which is empty for none.
    texts: BTreeMap<String, (Option<String>, String)>,
    /// The paths that git must not offer to commit.
    hidden: Vec<String>,
    notes: Vec<String>,
}

impl Draft {
    /// The edits that wire `clients`. With `is_local` no tracked file is among them.
    pub fn wiring(repo: &Repo, clients: &[&'static Client], is_local: bool) -> Result<Self> {
        let mut draft = Self::default();
        for client in clients {
            for piece in client.pieces(repo, is_local) {
                let Some(obstacle) = piece.obstacle(repo, is_local) else {
                    if (is_local || piece.is_private) && !repo.exists(&piece.path) {
                        draft.hidden.push(piece.path.clone());
                    }
                    draft.edit(repo, &piece, Piece::added_to)?;
                    continue;
                };
                if matches!(piece.layer, Layer::Hooks | Layer::Mcp) {
                    let (path, remedy) = (&piece.path, client.by_hand(piece.layer));
                    draft.notes.push(format!("{path} {obstacle} and was left alone; {remedy}"));
                }
            }
        }
        Ok(draft)
    }

    fn edit(
        &mut self,
        repo: &Repo,
        piece: &Piece,
        change: fn(&Piece, &str) -> Result<String, Problem>,
    ) -> Result<()> {
        let (old, text) = match self.texts.remove(&piece.path) {
            Some(texts) => texts,
            None => repo.read(&piece.path).map(|old| (old.clone(), old.unwrap_or_default()))?,
        };
        self.texts.insert(piece.path.clone(), (old, change(piece, &text)?));
        Ok(())
    }

    pub fn write(self, repo: &Repo, written: &mut Written) -> Result<()> {
        written.notes.extend(self.notes);
        let is_hidden = exclude::add(repo, &self.hidden).is_ok();
        for (path, (old, new)) in self.texts {
            if old.as_deref().unwrap_or_default() == new {
                continue;
            }
            if !is_hidden && self.hidden.contains(&path) {
                written.notes.push(format!("{path} was not written, since .git is read-only here"));
                continue;
            }
            let stays = !new.is_empty() || repo.path(&path).is_symlink();
            if stays {
                repo.write(&path, &new)?
            } else {
                remove_with_folders(repo, &path)?
            }
            written.record(&path, old.is_some(), stays);
        }
        Ok(())
    }
}

impl App {
    /// Whether any gate runs the configured test command.
    pub fn needs_test_command(&self) -> Result<bool> {
        let nodes = self.workflow()?.routes.iter().flat_map(|route| &route.nodes);
        let mut criteria = nodes.flat_map(|node| &node.phases).flat_map(|phase| &phase.criteria);
        Ok(criteria.any(|criterion| criterion.check.tests().is_some()))
    }

    /// Runs `write`, and keeps the files that it touches out of the open items' changes.
    pub(super) fn outside_items<T>(&self, write: impl FnOnce() -> Result<T>) -> Result<T> {
        let items = self.items_here().into_iter().map(|(_, item)| item);
        let earlier: Vec<_> =
            items.filter_map(|item| Some((self.changes_of(&item).ok()?, item.id))).collect();
        let outcome = write();
        self.workspace.forget_tree();
        for (earlier, id) in earlier {
            let lock = self.lock()?;
            let mut item = self.find_locked(&lock, &id)?;
            let mut ours = self.changes_of(&item)?;
            ours.retain(|path, _| !earlier.contains_key(path));
            if let Some(base) = item.evidence().base.filter(|_| !ours.is_empty()) {
                let base = self.workspace.extend_base(base, ours)?;
                item.update_evidence(|evidence| evidence.base = Some(base))?;
                self.save(&lock, &mut item)?;
            }
        }
        outcome
    }
}

/// Whether git tracks `path`, anything in it, or the file that it links to.
fn is_tracked(repo: &Repo, path: &str) -> bool {
    let Ok(real) = repo.path(path).canonicalize() else {
        return git::text(&repo.root, &["ls-files", "--", path]).is_some();
    };
    let real = real.strip_prefix(&repo.root).ok().and_then(|real| real.to_str()).unwrap_or(path);
    git::text(&repo.root, &["ls-files", "--", path, real]).is_some()
}

/// Deletes a file, and the folders that this leaves empty.
fn remove_with_folders(repo: &Repo, path: &str) -> Result<()> {
    let file = repo.contained(path)?;
    files::remove(&file)?;
    let folders = file.ancestors().skip(1).take_while(|folder| *folder != repo.root);
    let _ = folders.into_iter().try_for_each(std::fs::remove_dir);
    Ok(())
}
