//! `inbox`: all that waits for a person, in every worktree.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Serialize;

use crate::app::project::Project;
use crate::app::{decisions, gates};
use crate::error::Result;
use crate::store::text;
use crate::work::catalog::Selection;
use crate::work::id::ItemId;
use crate::work::item::Item;
use crate::work::records::Approvable;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ask {
    /// A document, or a change larger than its route allows.
    Approve,
    /// A plan that an agent approved under a grant.
    Ratify,
    /// The check that a plan leaves to a person.
    Confirm,
    Question,
    /// An item that was set aside with a question.
    Parked,
}

#[derive(Debug, Serialize)]
pub struct Waiting {
    pub kind: Ask,
    pub id: ItemId,
    pub title: String,
    /// The root of the worktree in which to answer.
    pub worktree: PathBuf,
    /// The document or diff to read, from that root.
    pub path: Option<String>,
    /// The note that holds the question.
    pub entry: Option<String>,
    pub message: String,
    /// The command that answers it, from any folder.
    pub command: String,
}

#[derive(Debug, Serialize)]
pub struct Inbox {
    pub items: Vec<Waiting>,
    pub total: usize,
}

pub fn inbox(project: &Project) -> Result<Inbox> {
    let worktrees = project.worktrees();
    // Every branch has a copy of an item. The one that is claimed speaks, or else the furthest on.
    let mut copies: BTreeMap<ItemId, ((bool, usize), &Project, Item)> = BTreeMap::new();
    for there in &worktrees {
        for item in items_that_may_wait(there)? {
            let is_claimed = there
                .claims()
                .stored
                .get(&item.id)
                .is_some_and(|claim| claim.worktree == there.repo.root);
            let progress =
                |item: &Item| item.history().len() + item.approvals().len() + item.journal().len();
            let is_behind = worktrees.iter().any(|other| {
                other.find(&item.id).is_ok_and(|copy| progress(&copy) > progress(&item))
            });
            let rank = (is_claimed, progress(&item));
            if (is_claimed || !is_behind)
                && copies.get(&item.id).is_none_or(|(best, ..)| rank > *best)
            {
                copies.insert(item.id.clone(), (rank, there, item));
            }
        }
    }
    let mut items = Vec::new();
    for (_, there, item) in copies.values() {
        let sprag = match there.repo.root == project.repo.root {
            true => "sprag".to_owned(),
            false => there.repo.sprag_here(),
        };
        items.extend(approvals_due(there, item, &sprag));
        items.extend(questions_due(there, item, &sprag)?);
    }
    items.sort_by_key(|waiting| waiting.kind);
    Ok(Inbox { total: items.len(), items })
}

/// The open items that are started or have notes, and any with a provisional approval.
fn items_that_may_wait(project: &Project) -> Result<Vec<Item>> {
    let catalog = project.checked_catalog()?;
    let first_nodes: Vec<&String> =
        project.workflow()?.routes.iter().map(|route| &route.nodes[0].name).collect();
    let mut summaries = catalog.summaries(Selection::Open)?;
    summaries.retain(|item| {
        item.node.as_ref().is_some_and(|node| !first_nodes.contains(&node)) || item.has_journal
    });
    summaries.extend(catalog.summaries(Selection::FinishedProvisionally)?);
    Ok(summaries
        .iter()
        .filter_map(|summary| Item::load(&project.repo, &summary.path).ok()?)
        .collect())
}

fn approvals_due(project: &Project, item: &Item, sprag: &str) -> Vec<Waiting> {
    let Ok(position) = project.position(item) else { return Vec::new() };
    let documents = project.workspace.documents(position.route, item);
    let entry = |ask: Ask, subject: &Approvable, message: String| Waiting {
        path: subject.document().and_then(|kind| documents.find(kind)),
        ..waiting_entry(project, ask, item, message, format!("{sprag} approve {}", item.id))
    };
    let gate = (item.is_open() && !decisions::approvables(project, item, position).is_empty())
        .then(|| gates::gate_at_hand(project, item, position).ok());
    let mut due = Vec::new();
    for gate in gate.iter().flatten() {
        for (verdict, kind) in
            gate.unmet().filter_map(|verdict| Some((verdict, verdict.approves.as_ref()?)))
        {
            // A document that its writer has not finished is not ready to be read.
            let is_draft = kind.document().is_some()
                && gate
                    .unmet()
                    .any(|other| other.approves.is_none() && other.path() == verdict.path());
            let ask = if *kind == Approvable::Confirmation { Ask::Confirm } else { Ask::Approve };
            due.extend((!is_draft).then(|| entry(ask, kind, verdict.reason().to_owned())));
        }
    }
    let ratifications = item.provisional_approvals().into_iter().map(|approval| {
        entry(
            Ask::Ratify,
            &approval.subject,
            format!("{} approved the {} provisionally", approval.by, approval.subject),
        )
    });
    if due.is_empty() { ratifications.collect() } else { due }
}

fn questions_due(project: &Project, item: &Item, sprag: &str) -> Result<Vec<Waiting>> {
    let parking = item.parking();
    let questions =
        if item.is_open() { decisions::questions_of(project, item)? } else { Vec::new() };
    let due = questions.into_iter().map(|question| {
        let parked =
            parking.as_ref().filter(|parking| Some(&parking.question) == question.id.as_ref());
        let which: String =
            question.id.iter().map(|id| format!(" --question {}", text::shell_quote(id))).collect();
        let command = format!("{sprag} answer {} TEXT{which}", item.id);
        let ask = if parked.is_some() { Ask::Parked } else { Ask::Question };
        Waiting {
            path: parked.and_then(|parking| parking.diff.clone()),
            entry: question.id,
            ..waiting_entry(project, ask, item, question.text, command)
        }
    });
    Ok(due.collect())
}

fn waiting_entry(
    project: &Project,
    kind: Ask,
    item: &Item,
    message: String,
    command: String,
) -> Waiting {
    let (id, title, worktree) =
        (item.id.clone(), item.title().to_owned(), project.repo.root.clone());
    Waiting { kind, id, title, worktree, path: None, entry: None, message, command }
}
