//! The use cases that only the web board has. They read; what changes an item is the command line's.

pub mod cards;
pub mod dependencies;
pub mod dossier;
mod fingerprint;
pub mod paper;
pub mod review;

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::App;
use super::item_view::ItemView;
use crate::error::{Error, Result};
use crate::store::git;
use crate::work::catalog::Selection;
use crate::work::fields;

/// What every view of the board needs to know.
#[derive(Debug, Serialize)]
pub struct Project {
    name: String,
    branch: Option<String>,
    is_agent: bool,
    is_paused: bool,
    /// The first is the default.
    categories: Vec<String>,
}

/// An item as it stands where it is being worked on.
struct Latest<'a> {
    view: ItemView,
    app: &'a App,
}

impl App {
    pub fn project(&self) -> Project {
        // The views that need the workflow say what is wrong with it.
        let routes = self.workflow().map_or(&[][..], |workflow| &workflow.routes);
        Project {
            name: self.project_name(),
            branch: git::text(&self.repo.root, &["symbolic-ref", "--quiet", "--short", "HEAD"]),
            is_agent: self.caller.is_agent(),
            is_paused: self.is_paused(),
            categories: routes.iter().map(|route| route.name.clone()).collect(),
        }
    }

    /// The project in one of this repository's worktrees. No other folder can be reached.
    pub fn in_worktree(&self, root: &Path) -> Result<Self> {
        self.worktrees().into_iter().find(|app| app.repo.root == root).ok_or_else(|| {
            let message = format!("{} is no worktree of this project", root.display());
            Error::input("not-found", message).hint("run `git worktree list` to see them")
        })
    }

    /// The worktree of `other`, unless it is this one.
    fn foreign_root(&self, other: &Self) -> Option<PathBuf> {
        (other.repo.root != self.repo.root).then(|| other.repo.root.clone())
    }

    /// Every item. One that is held in another worktree is read there, as this branch is behind.
    fn latest_items<'a>(&'a self, worktrees: &'a [Self]) -> Result<Vec<Latest<'a>>> {
        let held_elsewhere = self.claims().all().into_iter().filter_map(|claim| {
            let is_home = |app: &&Self| app.repo.root == claim.worktree;
            let app =
                worktrees.iter().find(is_home).filter(|_| claim.worktree != self.repo.root)?;
            self.live_claim(&claim.id)?;
            let view = app.view(&app.find(&claim.id).ok()?).ok()?;
            Some((fields::key(&claim.id), Latest { view, app }))
        });
        let held_elsewhere: std::collections::HashMap<_, _> = held_elsewhere.collect();
        let (mut own, _) = self.views(Selection::All, true)?;
        own.retain(|view| !held_elsewhere.contains_key(&fields::key(&view.summary.id)));
        let own = own.into_iter().map(|view| Latest { view, app: self });
        Ok(own.chain(held_elsewhere.into_values()).collect())
    }
}

/// Whether each word of `query` is in the item's ID, title, labels, milestone or holder.
fn has_words(view: &ItemView, query: &str) -> bool {
    if query.trim().is_empty() {
        return true;
    }
    let item = &view.summary;
    let texts = [&item.id, &item.title].into_iter().chain(&item.labels);
    let texts: Vec<String> =
        texts.chain(&item.milestone).chain(&view.claimed_by).map(|t| t.to_lowercase()).collect();
    query.to_lowercase().split_whitespace().all(|word| texts.iter().any(|text| text.contains(word)))
}
