//! Tells work that ended before the project took up sprag from work that went round its gates.

use std::sync::OnceLock;

use jiff::Timestamp;

use super::past::PastDocuments;
use crate::cycle::gate_history::{is_as_imported, is_imported, is_tracked};
use crate::store::config::{CONFIG_PATH, Paths};
use crate::store::repo::Repo;
use crate::store::{git, scan, time};
use crate::work::item::Item;

/// When the project took up sprag. Git is asked only once an item needs the answer.
pub struct Adoption<'a> {
    repo: &'a Repo,
    paths: &'a Paths,
    moment: OnceLock<Moment>,
}

struct Moment {
    at: Timestamp,
    /// The documents at the commit that added the config, or at `HEAD` while none has.
    past: PastDocuments,
    is_committed: bool,
}

impl<'a> Adoption<'a> {
    pub fn of(repo: &'a Repo, paths: &'a Paths) -> Self {
        Self { repo, paths, moment: OnceLock::new() }
    }

    /// Whether a finished item ended before adoption, or in another tracker.
    pub fn precedes(&self, item: &Item) -> bool {
        if is_tracked(item) || is_imported(item) {
            return is_as_imported(item);
        }
        let moment = self.moment.get_or_init(|| self.find());
        if !moment.is_committed && self.written(item.path()) <= self.written(CONFIG_PATH) {
            return true;
        }
        match moment.past.version_of(item) {
            Some(then) => !then.is_open(),
            None => (item.finished_at().or_else(|| item.created_at()))
                .is_none_or(|at| time::date(at) < time::date(moment.at)),
        }
    }

    fn written(&self, path: &str) -> Option<i128> {
        scan::one(&self.repo.root, path).map(|file| file.changed_at)
    }

    fn find(&self) -> Moment {
        let root = &self.repo.root;
        let added = git::first_addition(root, CONFIG_PATH);
        let commit = match &added {
            Some(added) => Some(added.commit.clone()),
            None => git::commit(root, "HEAD"),
        };
        let at = added
            .as_ref()
            .and_then(|added| added.authored_at)
            .or_else(|| Timestamp::from_nanosecond(self.written(CONFIG_PATH)?).ok());
        Moment {
            at: at.unwrap_or(Timestamp::MAX),
            past: PastDocuments::of_worktree(self.repo, self.paths, commit.as_deref())
                .unwrap_or_default(),
            is_committed: added.is_some(),
        }
    }
}
