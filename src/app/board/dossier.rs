//! All that an item's page shows. No command is run for it.

use std::path::PathBuf;

use indexmap::IndexMap;
use serde::Serialize;

use super::paper::Paper;
use crate::app::App;
use crate::app::item_view::ItemView;
use crate::app::timeline::Event;
use crate::cycle::gate::Gate;
use crate::cycle::position::{self, Position};
use crate::error::Result;
use crate::monitor::verdict::Impasse;
use crate::work::item::Item;
use crate::work::records::Evidence;

/// The most items that are listed under one relation.
const MAX_RELATIVES: usize = 100;

#[derive(Debug, Serialize)]
pub struct Dossier {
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
    pub papers: Vec<Paper>,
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
    id: String,
    /// `None` if no readable item has this ID.
    title: Option<String>,
    is_open: bool,
}

impl App {
    /// Reads the item in `worktree`, or else where it is held, or else here.
    pub fn dossier(&self, name: &str, worktree: Option<PathBuf>) -> Result<Dossier> {
        let where_held = || self.in_worktree(&self.live_claim(name)?.worktree).ok();
        let there = worktree.map(|root| self.in_worktree(&root)).transpose()?.or_else(where_held);
        let Some(there) = there.filter(|there| there.repo.root != self.repo.root) else {
            return self.own_dossier(name);
        };
        let dossier = there.own_dossier(name)?;
        there.take_warnings().into_iter().for_each(|warning| self.warn(warning));
        Ok(Dossier { worktree: self.foreign_root(&there), ..dossier })
    }

    fn own_dossier(&self, name: &str) -> Result<Dossier> {
        self.checked_catalog()?;
        let item = self.find(name)?;
        self.warn_of(&item.problems(), false);
        let view = self.view(&item)?;
        let position = item.is_open().then(|| self.or_warn(self.position_to_move_from(&item)));
        let position = position.flatten();
        let gate = position.and_then(|position| self.or_warn(self.gate_at_hand(&item, position)));
        let to_approve = gate.iter().flat_map(Gate::unmet).any(|unmet| unmet.approves.is_some());
        let evidence = item.evidence();
        let changes = if item.is_open() && evidence.base.is_some() {
            self.or_warn(self.changes_of(&item)).unwrap_or_default()
        } else {
            evidence.recorded_changes()
        };
        Ok(Dossier {
            is_open: item.is_open(),
            worktree: None,
            route: self.stops(&item, position),
            place: view.place(),
            guide: position.and_then(|position| position.phase().guide.clone()),
            to_approve,
            gate,
            impasse: self.or_warn(self.impasse_of(&item)).filter(|impasse| impasse.detected),
            changed: changes.into_keys().collect(),
            evidence,
            relatives: self.relatives(&item, &view)?,
            history: self.timeline(&item.id)?.events,
            papers: self.papers(&item),
            item: view,
        })
    }

    /// One part that cannot be worked out does not keep the page from showing the others.
    fn or_warn<T>(&self, outcome: Result<T>) -> Option<T> {
        outcome.inspect_err(|error| self.warn(&error.message)).ok()
    }

    fn stops(&self, item: &Item, position: Option<Position<'_>>) -> Vec<Stop> {
        let Ok(workflow) = self.workflow() else { return Vec::new() };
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

    fn relatives(
        &self,
        item: &Item,
        view: &ItemView,
    ) -> Result<IndexMap<&'static str, Vec<Relative>>> {
        let graph = self.catalog()?.graph()?;
        let is_child =
            |id: &&str| graph.parent(id).is_some_and(|p| p.eq_ignore_ascii_case(&item.id));
        let children = graph.descendants(&item.id).into_iter().filter(is_child);
        let inherited = view.open_blockers.iter().filter(|blocker| blocker.through.is_some());
        let inherited = inherited.map(|blocker| blocker.id.clone());
        let relations = [
            ("blocked_by", view.blocked_by.iter().cloned().chain(inherited).collect()),
            ("blocks", view.blocks.clone()),
            ("parent", item.parent().into_iter().map(str::to_owned).collect()),
            ("children", children.map(str::to_owned).collect()),
            ("spawned_by", item.doc.field("spawned_by").into_iter().map(str::to_owned).collect()),
            ("related", item.list("related")),
            ("enables", item.list("enables")),
        ];
        let relative = |id: String| {
            let other = graph.status(&id).and_then(|_| self.find(&id).ok());
            let is_open = other.as_ref().is_none_or(Item::is_open);
            Relative { id, title: other.map(|other| other.title().to_owned()), is_open }
        };
        let listed = |(name, ids): (&'static str, Vec<String>)| {
            let more = ids.len().checked_sub(MAX_RELATIVES).filter(|more| *more > 0);
            let more = more.map(|more| relative(format!("and {more} more")));
            (name, ids.into_iter().take(MAX_RELATIVES).map(relative).chain(more).collect())
        };
        Ok(relations.into_iter().filter(|(_, ids)| !ids.is_empty()).map(listed).collect())
    }
}
