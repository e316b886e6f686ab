//! The copies of items in other worktrees and on unmerged branches, and which copy counts.
//!
//! Only a copy that was changed there is read. One that is merely old has nothing to say, so it
//! cannot bring back an item that was deleted or reopened here.
//!
//! `gather` finds them, with `uncommitted` for the files that git does not hold yet.

mod gather;
mod uncommitted;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::course::Course;
use super::id::ItemId;
use super::item::Item;
use super::summary::{Links, Summary};
use crate::error::Problem;
use crate::store::repo::Repo;
use crate::store::{git, text};

pub use self::gather::gather;

/// Where `sprag run` lands work, unless told otherwise.
pub const LANDING_BRANCH: &str = "sprag/landed";

/// How the names of a run's branches begin.
pub const RUN_BRANCHES: &str = "sprag/";

/// The trailer of a commit that holds an item's work.
pub const ITEM_TRAILER: &str = "Sprag-Item";

/// The trailer of a commit that takes an item's work out again.
pub const REJECTED_TRAILER: &str = "Sprag-Rejected";

/// The trailer of a run's copy of the backlog. Its value is the commit that the user had checked out.
pub const BACKLOG_TRAILER: &str = "Sprag-Backlog";

/// The IDs of the items that were rejected in commits which `tip` has and `known` lacks.
pub fn rejected_since(root: &Path, known: &str, tip: &git::CommitId) -> Vec<String> {
    rejections_since(root, known, tip).into_iter().map(|(_, id)| id).collect()
}

/// The same, each with its commit, the latest first.
pub fn rejections_since(
    root: &Path,
    known: &str,
    tip: &git::CommitId,
) -> Vec<(git::CommitId, String)> {
    let mut rejections = git::trailers(root, tip, REJECTED_TRAILER);
    rejections.retain(|(commit, _)| !git::is_ancestor(root, commit, known));
    rejections
}

#[derive(Debug, Default)]
pub struct Copies {
    /// Those in worktrees come first, then those on local branches.
    pub by_id: HashMap<ItemId, Vec<OtherCopy>>,
    /// The files elsewhere that cannot be read, with their IDs where those can be told.
    pub unreadable: Vec<(Option<ItemId>, Problem)>,
}

#[derive(Debug, Clone)]
pub struct OtherCopy {
    pub place: Arc<Place>,
    /// `None` if it is not committed.
    pub blob: Option<String>,
    pub contents: Arc<Contents>,
}

/// A worktree, a branch, or both.
#[derive(Debug, PartialEq)]
pub struct Place {
    pub worktree: Option<PathBuf>,
    pub branch: Option<String>,
    pub is_fetched: bool,
    pub commit: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Contents {
    pub summary: Summary,
    pub links: Links,
    pub course: Course,
}

/// The worktree in which an item was last claimed.
#[derive(Debug, Clone, Copy)]
pub struct LastClaim<'a> {
    pub worktree: &'a Path,
    pub is_live: bool,
}

/// One of an item's copies; `other` is `None` for this worktree's.
#[derive(Debug, Clone, Copy)]
pub struct Ranked<'a> {
    pub course: &'a Course,
    pub other: Option<&'a OtherCopy>,
}

/// An item's copies, the furthest first. Every view of an item goes by this.
///
/// Of level copies the one that was last claimed comes first, since any uncommitted code is beside
/// it, and then this worktree's. Different items that share the ID come last.
pub fn furthest_first<'a>(
    here: &Path,
    own: Option<&'a Course>,
    others: &'a [OtherCopy],
    claim: Option<LastClaim<'_>>,
) -> Vec<Ranked<'a>> {
    let others =
        others.iter().map(|copy| Ranked { course: &copy.contents.course, other: Some(copy) });
    let mut copies: Vec<Ranked<'a>> =
        own.map(|course| Ranked { course, other: None }).into_iter().chain(others).collect();
    let all: Vec<&Course> = copies.iter().map(|copy| copy.course).collect();
    copies.sort_by_cached_key(|copy| {
        let worktree = copy.other.map_or(Some(here), |other| other.place.worktree.as_deref());
        let claim = claim.filter(|claim| Some(claim.worktree) == worktree);
        // A run gives up its own copy of an item that has ended elsewhere, whatever its claim says.
        let is_of_run = copy.other.is_some_and(OtherCopy::is_in_run);
        let is_given_up =
            is_of_run && all.iter().any(|it| it.has_ended && it.has_more_work_than(copy.course));
        let rank = copy.course.rank(claim.is_some_and(|claim| claim.is_live) && !is_given_up, &all);
        let is_same_item = own.is_none_or(|own| own.is_of_same_item(copy.course));
        std::cmp::Reverse((is_same_item, rank, claim.is_some()))
    });
    copies
}

/// The branch on which a run works on an item. If that name is taken, it adds a `-` and a suffix.
pub fn run_branch_of(id: &ItemId) -> String {
    format!("{RUN_BRANCHES}{}", id.replace('.', "_"))
}

/// Whether a run works on one item on this branch.
pub fn is_item_branch(branch: &str) -> bool {
    branch.starts_with(RUN_BRANCHES) && branch != LANDING_BRANCH
}

impl Copies {
    pub fn problems(&self) -> Vec<Problem> {
        self.unreadable.iter().map(|(_, problem)| problem.clone()).collect()
    }
}

impl OtherCopy {
    pub fn id(&self) -> &ItemId {
        &self.contents.summary.id
    }

    /// Whether it is on the branch where a run works on one item.
    pub fn is_in_run(&self) -> bool {
        self.place.branch.as_deref().is_some_and(is_item_branch)
    }

    pub fn path(&self) -> &str {
        &self.contents.summary.path
    }

    pub fn worktree(&self) -> Option<Repo> {
        Repo::at(self.place.worktree.as_ref()?)
    }

    /// Whether it is on a run's branch, and that is checked out nowhere.
    pub fn has_landed(&self) -> bool {
        self.place.worktree.is_none() && self.place.branch.as_deref() == Some(LANDING_BRANCH)
    }

    /// Whether a run works on it, and its worktree is gone or cannot be opened.
    pub fn has_lost_worktree(&self) -> bool {
        self.is_in_run() && self.worktree().is_none()
    }

    /// How to run sprag on this copy from here.
    pub fn sprag_there(&self) -> String {
        if let Some(there) = self.worktree() {
            return there.sprag_here();
        }
        let branch = match self.place.revision().split_once('/') {
            Some((_remote, name)) if self.place.is_fetched => name,
            _ => self.place.revision(),
        };
        // Git still counts a run's worktree whose folder has been deleted.
        let is_of_desk = !self.place.is_fetched && is_item_branch(branch);
        let flag = if is_of_desk { "--ignore-other-worktrees " } else { "" };
        format!("git switch {flag}{} && sprag", text::shell_quote(branch))
    }

    /// The whole file; `None` if it has gone meanwhile.
    pub fn load(&self, repo: &Repo) -> Option<Item> {
        if let Some(there) = self.worktree() {
            return Item::load(&there, self.path()).ok()?;
        }
        let blob = self.blob.as_deref()?;
        let text = git::blob_texts(&repo.root, &[blob]).ok()?.pop()??;
        Item::parse(self.path(), text).ok()
    }
}

impl Place {
    /// What `git merge` takes to bring it here.
    pub fn revision(&self) -> &str {
        self.branch.as_deref().unwrap_or(&self.commit)
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.worktree {
            Some(root) => write!(f, "in {}", root.display()),
            None => write!(f, "on branch {}", self.revision()),
        }
    }
}
