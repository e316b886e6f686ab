//! Finds the commits that go when items are rejected: theirs, and those of the items that were built on them.

use std::collections::HashSet;
use std::path::Path;

use indexmap::{IndexMap, IndexSet};

use super::landed::DECISION_TRAILER;
use crate::app::project::Project;
use crate::error::Result;
use crate::store::git::{self, CommitId};
use crate::work::copies::{ITEM_TRAILER, REJECTED_TRAILER};
use crate::work::fields::Status;
use crate::work::graph::Graph;
use crate::work::id::ItemId;
use crate::work::item::Item;

/// Each commit of theirs, the latest first. An item that was amended or ratified has several.
pub fn landed_with_dependents(
    project: &Project,
    tip: &CommitId,
    named: &[Item],
) -> Result<Vec<(CommitId, Item)>> {
    let graph = project.checked_catalog()?.graph()?;
    let mut wanted: IndexSet<&ItemId> = named.iter().map(|item| &item.id).collect();
    wanted.extend(named.iter().flat_map(|item| graph.descendants(&item.id)));
    let mut next = 0;
    while let Some(id) = wanted.get_index(next).copied() {
        wanted.extend(dependents(&graph, id));
        next += 1;
    }
    let (mut landed, mut with_work) = (Vec::new(), HashSet::new());
    let keys = [ITEM_TRAILER, DECISION_TRAILER, REJECTED_TRAILER];
    for (commit, key, name) in git::trailers_among(&project.repo.root, tip, &keys) {
        let Some(place) = wanted.iter().position(|id| id.as_str() == name) else { continue };
        if key == REJECTED_TRAILER {
            // What it had before that is reverted already.
            if stands(project, &commit, wanted[place]) {
                wanted.shift_remove_index(place);
            }
        } else {
            landed.push((commit, project.find(wanted[place])?));
            with_work.extend((key == ITEM_TRAILER).then_some(wanted[place]));
        }
    }
    // A drop, or a comment on what has yet to be done, stands by itself.
    landed.retain(|(_, item)| with_work.contains(&item.id));
    Ok(without_copies(&project.repo.root, landed))
}

/// False if the `rejection` has itself been reverted, which takes it off the item's count.
fn stands(project: &Project, rejection: &CommitId, id: &ItemId) -> bool {
    let Ok(now) = project.find(id) else { return true };
    let then = Item::at_commit(&project.repo.root, rejection, now.path());
    then.is_none_or(|then| then.evidence().rejections <= now.evidence().rejections)
}

/// A commit that was picked or squashed comes back from the checkout with the same trailer and work
/// file. A squash may hold other work too, so the smaller one is taken. It gets the place of the
/// original, since the copy may be younger than commits that followed that.
fn without_copies(root: &Path, landed: Vec<(CommitId, Item)>) -> Vec<(CommitId, Item)> {
    let ids: Vec<CommitId> = landed.iter().map(|(commit, _)| commit.clone()).collect();
    let commits = git::commits_named(root, &ids).unwrap_or_default();
    // By the blob of the work file that they wrote, the oldest first.
    let mut smallest: IndexMap<String, (usize, CommitId, Item)> = IndexMap::new();
    for (id, item) in landed.into_iter().rev() {
        let changes = commits.iter().find(|it| it.id == id).map_or(&[][..], |it| &it.changes);
        let work_file = changes.iter().find(|change| change.path == item.path());
        let key = work_file.map_or_else(|| format!("{id} {}", item.id), |it| it.after.id.clone());
        if smallest.get(&key).is_none_or(|(size, ..)| changes.len() < *size) {
            smallest.insert(key, (changes.len(), id, item));
        }
    }
    smallest.into_values().rev().map(|(_, id, item)| (id, item)).collect()
}

/// The items that it blocks, with their descendants, and its parent.
fn dependents<'g>(graph: &'g Graph, id: &ItemId) -> Vec<&'g ItemId> {
    let blocked = graph.blocks(id);
    let below: Vec<&ItemId> =
        blocked.iter().flat_map(|blocked| graph.descendants(blocked)).collect();
    blocked.into_iter().chain(below).chain(graph.parent(id)).collect()
}

/// The item in whose sessions this one was filed and finished, so that the two have one commit.
pub fn landed_within(project: &Project, tip: &CommitId, item: &Item) -> Option<String> {
    let root = &project.repo.root;
    let has_closed = |revision: &str| {
        Item::at_commit(root, revision, item.path())
            .is_some_and(|it| it.status() == Status::Complete)
    };
    let last = git::last_commit_of(root, item.path()).filter(|commit| has_closed(commit))?;
    let mut landed = git::trailers(root, tip, ITEM_TRAILER).into_iter();
    landed.find(|(commit, _)| *commit == last).map(|(_, id)| id)
}
