//! All that an item's page shows. No command is run for it.

use std::path::PathBuf;

use indexmap::IndexMap;
use serde::Serialize;

use super::documents::{ShownDocument, documents_of};
use super::{foreign_root, in_worktree};
use crate::app::items::{self, ItemView};
use crate::app::project::Project;
use crate::app::reports::timeline::{Event, timeline};
use crate::app::{assess, gates};
use crate::cycle::gate::Gate;
use crate::cycle::position::{self, Position};
use crate::error::Result;
use crate::monitor::verdict::Impasse;
use crate::work::id::ItemId;
use crate::work::item::Item;
use crate::work::key::Key;
use crate::work::records::Evidence;

/// The most items that are listed under one relation.
const MAX_RELATIVES: usize = 100;

#[derive(Debug, Serialize)]
pub struct ItemPage {
    item: ItemView,
    is_open: bool,
    /// Where it was read, if not in the server's own worktree.
    worktree: Option<PathBuf>,
    route: Vec<Stop>,
    /// `plan`, or `implement:tests`.
    place: String,
    guide: Option<String>,
    gate: Option<Gate>,
    /// Whether the gate waits for an approval.
    to_approve: bool,
    impasse: Option<Impasse>,
    evidence: Evidence,
    changed: Vec<String>,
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

/// Reads the item in `worktree`, or else where it is held, or else here.
pub fn item_page(project: &Project, name: &str, worktree: Option<PathBuf>) -> Result<ItemPage> {
    let where_held =
        || in_worktree(project, &project.claims().live(&ItemId::new(name))?.worktree).ok();
    let there = worktree.map(|root| in_worktree(project, &root)).transpose()?.or_else(where_held);
    let Some(there) = there.filter(|there| there.repo.root != project.repo.root) else {
        return own_item_page(project, name);
    };
    let item_page = own_item_page(&there, name)?;
    there.take_warnings().into_iter().for_each(|warning| project.warn(warning));
    Ok(ItemPage { worktree: foreign_root(project, &there), ..item_page })
}

fn own_item_page(project: &Project, name: &str) -> Result<ItemPage> {
    project.checked_catalog()?;
    let item = project.find(name)?;
    project.warn_of(&item.problems(), false);
    let view = items::view_of(project, &item)?;
    let position =
        item.is_open().then(|| or_warn(project, items::position_to_move_from(project, &item)));
    let position = position.flatten();
    let gate = position
        .and_then(|position| or_warn(project, gates::gate_at_hand(project, &item, position)));
    let to_approve = gate.iter().flat_map(Gate::unmet).any(|unmet| unmet.approves.is_some());
    let evidence = item.evidence();
    let changes = if item.is_open() && evidence.base.is_some() {
        or_warn(project, project.changes_of(&item)).unwrap_or_default()
    } else {
        evidence.recorded_changes()
    };
    Ok(ItemPage {
        is_open: item.is_open(),
        worktree: None,
        route: route_stops(project, &item, position),
        place: view.place(),
        guide: position.and_then(|position| position.phase().guide.clone()),
        to_approve,
        gate,
        impasse: or_warn(project, assess::impasse_of(project, &item))
            .filter(|impasse| impasse.detected),
        changed: changes.into_keys().collect(),
        evidence,
        relatives: relatives_of(project, &item, &view)?,
        history: timeline(project, &item.id)?.events,
        papers: documents_of(project, &item),
        item: view,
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
        let state = match here == Some(at) {
            true => "current",
            false if is_behind && position::has_passed(&history, &node.name) => "passed",
            false if node.optional => "optional",
            false => "ahead",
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
    let graph = project.catalog()?.graph()?;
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
        let other = graph.status(&id).and_then(|_| project.find(&id).ok());
        let is_open = other.as_ref().is_none_or(Item::is_open);
        Relative { id, title: other.map(|other| other.title().to_owned()), is_open }
    };
    let listed = |(name, ids): (&'static str, Vec<ItemId>)| {
        let more = ids.len().checked_sub(MAX_RELATIVES).filter(|more| *more > 0);
        let more = more.map(|more| relative(ItemId::new(format!("and {more} more"))));
        (name, ids.into_iter().take(MAX_RELATIVES).map(relative).chain(more).collect())
    };
    Ok(relations.into_iter().filter(|(_, ids)| !ids.is_empty()).map(listed).collect())
}
