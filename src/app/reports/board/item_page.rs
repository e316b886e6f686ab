//! All that an item's page shows. No command is run for it.

use std::collections::HashMap;
use std::path::PathBuf;

use indexmap::IndexMap;
use serde::Serialize;

use super::comments::{Comment, comments_on};
use super::documents::{ShownDocument, documents_of};
use super::located::{Files, Located, with_furthest};
use super::proof::{Proof, proof_of};
use super::{all_items, foreign_root};
use crate::app::items::{self, ItemView, States};
use crate::app::project::Project;
use crate::app::reports::timeline::{Event, timeline};
use crate::app::{assess, decisions, gates};
use crate::cycle::gate::Gate;
use crate::cycle::position::{self, Position};
use crate::error::Result;
use crate::monitor::verdict::Impasse;
use crate::work::copies::LANDING_BRANCH;
use crate::work::fields::Status;
use crate::work::id::ItemId;
use crate::work::item::Item;
use crate::work::key::Key;
use crate::work::records::Evidence;
use crate::work::summary::Summary;

/// The most items that are listed under one relation.
const MAX_RELATIVES: usize = 100;

#[derive(Debug, Serialize)]
pub struct ItemPage {
    item: ItemView,
    is_open: bool,
    /// Where it was read, if not in the server's own worktree.
    worktree: Option<PathBuf>,
    /// The branch that it was read from, if no worktree has that checked out.
    branch: Option<String>,
    /// Whether that branch is the run's, and has work of the item that could be rejected.
    has_landed: bool,
    is_parked: bool,
    route: Vec<Stop>,
    /// `plan`, or `implement:tests`.
    place: String,
    guide: Option<String>,
    gate: Option<Gate>,
    /// Whether the gate waits for an approval.
    to_approve: bool,
    impasse: Option<Impasse>,
    evidence: Evidence,
    files: Files,
    /// Whether the code can be compared with how it was when a change was asked for.
    was_asked: bool,
    proof: Proof,
    comments: Vec<Comment>,
    relatives: IndexMap<&'static str, Vec<Relative>>,
    history: Vec<Event>,
    #[serde(skip)]
    pub papers: Vec<ShownDocument>,
}

/// A node of the item's route.
#[derive(Debug, Serialize)]
struct Stop {
    name: String,
    /// `passed`, `current`, `optional` or `ahead`.
    state: &'static str,
    phases: Vec<String>,
    phase: Option<String>,
}

#[derive(Debug, Serialize)]
struct Relative {
    id: ItemId,
    /// `None` if no readable item has this ID.
    title: Option<String>,
    is_open: bool,
}

pub fn item_page(project: &Project, name: &str) -> Result<ItemPage> {
    with_furthest(project, name, |located, view| {
        Ok(ItemPage { worktree: foreign_root(project, located.project), ..page_of(located, view)? })
    })
}

fn page_of(located: Located<'_>, view: &ItemView) -> Result<ItemPage> {
    let Located { project, item, branch } = located;
    project.warn_of(&item.problems(), false);
    let position = if item.is_open() {
        or_warn(project, items::position_to_move_from(project, item))
    } else {
        None
    };
    let gate = match position {
        Some(position) if located.is_at_work() => {
            or_warn(project, gates::gate_at_hand(project, item, position))
        }
        _ => None,
    };
    let to_approve = gate.iter().flat_map(Gate::unmet).any(|unmet| unmet.approves.is_some());
    let papers = documents_of(located);
    Ok(ItemPage {
        is_open: item.is_open(),
        worktree: None,
        branch: branch.map(str::to_owned),
        has_landed: branch == Some(LANDING_BRANCH)
            && (item.status() == Status::Complete
                || item.is_amended()
                || !item.evidence().children.is_empty()),
        is_parked: item.parking().is_some(),
        route: route_stops(project, item, position),
        place: view.place(),
        guide: position.and_then(|position| position.phase().guide.clone()),
        to_approve,
        impasse: or_warn(project, assess::impasse_of(project, item))
            .filter(|impasse| impasse.detected),
        files: or_warn(project, located.files()).unwrap_or_default(),
        was_asked: decisions::as_asked(project, &item.id).is_some(),
        proof: proof_of(located, &papers, gate.as_ref()),
        comments: comments_on(item, &papers),
        gate,
        evidence: item.evidence(),
        relatives: relatives_of(project, item, view)?,
        history: timeline(project, &item.id)?.events,
        papers,
        item: view.clone(),
    })
}

/// One part that cannot be worked out does not keep the page from showing the others.
fn or_warn<T>(project: &Project, outcome: Result<T>) -> Option<T> {
    outcome.inspect_err(|error| project.warn(&error.message)).ok()
}

fn route_stops(project: &Project, item: &Item, position: Option<Position<'_>>) -> Vec<Stop> {
    let Ok(workflow) = project.workflow() else { return Vec::new() };
    let (history, here) = (item.history(), position.map(|position| position.node_index));
    let nodes = position::route_of(workflow, item).nodes.iter().enumerate();
    let stops = nodes.map(|(at, node)| {
        let is_behind = here.is_none_or(|here| at < here);
        let state = if here == Some(at) {
            "current"
        } else if is_behind && position::has_passed(&history, &node.name) {
            "passed"
        } else if node.optional {
            "optional"
        } else {
            "ahead"
        };
        let phases = node.phases.iter().filter_map(|phase| phase.name.clone()).collect();
        Stop { name: node.name.clone(), state, phases, phase: item.phase() }
    });
    stops.collect()
}

fn relatives_of(
    project: &Project,
    item: &Item,
    view: &ItemView,
) -> Result<IndexMap<&'static str, Vec<Relative>>> {
    let States { items: all, graph } = all_items(project)?;
    let all: HashMap<&ItemId, &Summary> =
        all.iter().map(|it| (&it.summary.id, &it.summary)).collect();
    let is_child = |id: &&ItemId| graph.parent(id) == Some(&item.id);
    let children = graph.descendants(&item.id).into_iter().filter(is_child);
    let inherited = view.open_blockers.iter().filter(|blocker| blocker.through.is_some());
    let inherited = inherited.map(|blocker| blocker.id.clone());
    let relations = [
        ("blocked_by", view.blocked_by.iter().cloned().chain(inherited).collect()),
        ("blocks", view.blocks.clone()),
        ("parent", item.parent().into_iter().collect()),
        ("children", children.cloned().collect()),
        ("spawned_by", item.spawned_by().into_iter().collect()),
        ("related", item.ids(Key::Related)),
        ("enables", item.ids(Key::Enables)),
    ];
    let relative = |id: ItemId| {
        let other = all.get(&id);
        let is_open = other.is_none_or(|other| other.status.is_open());
        Relative { title: other.map(|other| other.title.clone()), id, is_open }
    };
    let listed = |(name, ids): (&'static str, Vec<ItemId>)| {
        let more = ids.len().checked_sub(MAX_RELATIVES).filter(|more| *more > 0);
        let more = more.map(|more| relative(ItemId::new(format!("and {more} more"))));
        (name, ids.into_iter().take(MAX_RELATIVES).map(relative).chain(more).collect())
    };
    Ok(relations.into_iter().filter(|(_, ids)| !ids.is_empty()).map(listed).collect())
}
