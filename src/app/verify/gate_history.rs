//! Reads an item's history for the gates that it should show, and tells work that sprag never had
//! the chance to gate from work that went round it.

use std::sync::OnceLock;

use jiff::Timestamp;

use super::finding::Finding;
use super::past::PastDocuments;
use crate::cycle::workflow::Route;
use crate::store::config::{CONFIG_PATH, Paths};
use crate::store::repo::Repo;
use crate::store::{git, scan, text, time};
use crate::work::fields::Status;
use crate::work::item::Item;
use crate::work::key::Key;

/// Whether sprag has ever made or moved the item.
pub fn is_tracked(item: &Item) -> bool {
    item.history().iter().any(|visit| visit.route.is_some())
}

pub fn is_imported(item: &Item) -> bool {
    import_mark(item).is_some()
}

/// What an import wrote of the item's source. It changes whenever a later import updates the item.
pub fn import_mark(item: &Item) -> Option<serde_json::Value> {
    item.node_at(Key::Imported).map(|mark| mark.to_json()).filter(|mark| mark.is_object())
}

/// Whether the item came from another tracker and has passed no gate here.
pub fn is_as_imported(item: &Item) -> bool {
    is_imported(item) && !is_tracked(item)
}

/// The first node of `route` whose gate the item answers for: where sprag found it.
pub fn first_gated(route: &Route, item: &Item) -> usize {
    let history = item.history();
    let tracked = history.iter().filter(|visit| visit.route.is_some());
    let found_at = || route.index_of(&item.node().filter(|_| item.is_open())?);
    tracked.filter_map(|visit| route.index_of(&visit.node)).min().or_else(found_at).unwrap_or(0)
}

/// Names the required nodes from index `from` on that lie behind the item with no passed gate, or
/// with one that going back has reopened.
pub fn skipped_gates(route: &Route, item: &Item, from: usize) -> Option<Finding> {
    let end = match item.status() {
        Status::Complete => route.nodes.len(),
        Status::Archived => return None,
        _ => route.index_of(&item.node()?)?,
    };
    let (history, mut previous, mut skipped) = (item.history(), 0, Vec::new());
    for node in route.nodes.get(from..end)?.iter().filter(|node| !node.optional) {
        match history.iter().rposition(|visit| visit.node == node.name) {
            Some(at) if at >= previous && history[at].gate.passed => previous = at,
            _ => skipped.push(node.name.as_str()),
        }
    }
    let (id, first, names) = (&item.id, skipped.first()?, text::some_of(&skipped, 6));
    Some(if item.is_open() {
        let message =
            format!("{id} is in {} with no passed gate for {names}", route.nodes[end].name);
        Finding::on("ungated", item, Key::CurrentNode, message)
            .hint(format!("run `sprag enter {id} {first} --reason skipped`"))
    } else {
        Finding::on(
            "ungated",
            item,
            Key::Status,
            format!("{id} is complete with no passed gate for {names}"),
        )
        .hint(format!(
            "restore `status: active`, then run `sprag close {id}` or `sprag drop {id} --reason R`"
        ))
    })
}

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
