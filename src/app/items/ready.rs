//! `ready`: the items that can be started in this worktree, or why none can.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use super::filter::{Filter, apply_filter};
use super::listing::{Listing, problems};
use super::states::{States, Wanted, states};
use super::unanswered;
use super::view::ItemView;
use crate::app::claims::{self, Everywhere};
use crate::app::project::{Channel, Project, local};
use crate::error::{Problem, Result};
use crate::store::text;
use crate::work::fields::Status;
use crate::work::graph::Graph;
use crate::work::id::ItemId;
use crate::work::item::Item;
use crate::work::numbering;
use crate::work::summary::Summary;

const MAX_REASONS: usize = 8;

/// Part of the question on a child whose epic no longer wants it.
pub const KEEP_OR_DROP: &str = "Answer to keep it, or end it with";

/// Why an open item is not ready. Those that one command mends come first.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Hindrance {
    /// Where it is, and the command that brings it here.
    OnlyElsewhere(String, String),
    /// The branch, and the command that brings its work here.
    BegunOnBranch(String, String),
    ClosedInAnotherClone,
    Faulty,
    Parked,
    /// Its epic no longer wants it.
    InDoubt,
    Deferred,
    /// By whom.
    Held(String),
    Blocked,
}

/// Open, unblocked and unclaimed items: by priority, then by how much each unblocks, then by age.
pub fn ready(project: &Project, filter: &Filter) -> Result<Listing> {
    claims::refresh_remote_claims(project)?;
    project.answer_checked(|| ready_from_index(project, filter))
}

/// As [`ready`], without asking the remote for its claims.
pub fn ready_from_index(project: &Project, filter: &Filter) -> Result<Listing> {
    let States { items, graph } =
        states(project, Wanted { json: filter.needs_json(), ..Wanted::default() })?;
    let problems = [problems(project, &items, &graph)?, project.copies().problems()].concat();
    let everywhere = Everywhere::read(project)?;
    let judge = Judge::new(project, &everywhere, &graph, &problems);
    let (mut free, mut hindered) = (Vec::new(), BTreeMap::<Hindrance, Vec<ItemId>>::new());
    for item in items {
        match judge.hindrance(&item) {
            Some(hindrance) => hindered.entry(hindrance).or_default().push(item.summary.id),
            None => free.push(item),
        }
    }
    let reasons = if free.is_empty() { reasons(&everywhere, hindered) } else { Vec::new() };

    let mut items = apply_filter(project, free, &graph, filter)?;
    items.sort_by_cached_key(|ItemView { summary: item, .. }| {
        (
            item.priority,
            Reverse(graph.unblocks(&item.id)),
            item.created_at.unwrap_or(i64::MAX),
            numbering::natural_order(&item.id),
        )
    });
    Ok(Listing { reasons, ..Listing::cut(items, filter.limit, problems.clone()) })
}

struct Judge<'a> {
    project: &'a Project,
    everywhere: &'a Everywhere<'a>,
    graph: &'a Graph,
    duplicates: HashSet<&'a String>,
    closed_remotely: HashSet<ItemId>,
}

impl<'a> Judge<'a> {
    fn new(
        project: &'a Project,
        everywhere: &'a Everywhere<'a>,
        graph: &'a Graph,
        problems: &'a [Problem],
    ) -> Self {
        let duplicates = problems.iter().filter(|problem| problem.kind == "duplicate-id");
        let closed =
            project.claims().all_last_heard().into_iter().filter(|it| it.is_closed_by_another());
        Self {
            project,
            everywhere,
            graph,
            duplicates: duplicates.map(|problem| &problem.path).collect(),
            closed_remotely: closed.map(|seen| seen.record.id).collect(),
        }
    }

    fn hindrance(&self, view: &ItemView) -> Option<Hindrance> {
        let item = &view.summary;
        if let Some(holder) = &view.claimed_by {
            return Some(Hindrance::Held(holder.clone()));
        }
        if self.closed_remotely.contains(&item.id) {
            return Some(Hindrance::ClosedInAnotherClone);
        }
        if self.duplicates.contains(&item.path) || self.everywhere.is_unreadable(&item.id) {
            return Some(Hindrance::Faulty);
        }
        match item.status {
            Status::Deferred if item.is_parked => return Some(Hindrance::Parked),
            Status::Deferred => return Some(Hindrance::Deferred),
            _ => {}
        }
        let Some(copy) = &view.further else {
            if self.is_in_doubt(item) {
                return Some(Hindrance::InDoubt);
            }
            return (item.status == Status::Blocked).then_some(Hindrance::Blocked);
        };
        if self.everywhere.ranked(&item.id).iter().any(|copy| copy.course.is_deferred) {
            return Some(Hindrance::Deferred);
        }
        let is_on_branch = copy.place.worktree.is_none();
        match self.everywhere.own(&item.id).filter(|own| !own.has_ended) {
            // `start` fetches it.
            None if local::is_local(&self.project.repo) && copy.contents.course.visits <= 1 => {
                (item.status == Status::Blocked).then_some(Hindrance::Blocked)
            }
            None => {
                let is_for_run = self.project.caller.channel == Channel::Run && copy.blob.is_none();
                let step = match is_for_run {
                    true => "commit it there, and run again".to_owned(),
                    false => claims::merge_step(copy),
                };
                Some(Hindrance::OnlyElsewhere(copy.place.to_string(), step))
            }
            Some(own) if is_on_branch && copy.contents.course.has_more_work_than(own) => {
                Some(Hindrance::BegunOnBranch(
                    copy.place.revision().to_owned(),
                    claims::merge_step(copy),
                ))
            }
            Some(_) => {
                let is_blocked = item.status == Status::Blocked
                    || !self.graph.open_blockers(&item.id).is_empty()
                    || self
                        .project
                        .find(&item.id)
                        .and_then(|own| self.project.is_blocked(&own))
                        .unwrap_or(true);
                is_blocked.then_some(Hindrance::Blocked)
            }
        }
    }

    fn is_in_doubt(&self, item: &Summary) -> bool {
        let has_question =
            |item: Item| unanswered(&item).iter().any(|it| it.text.contains(KEEP_OR_DROP));
        item.has_journal
            && self.graph.parent(&item.id).is_some()
            && self.project.find(&item.id).is_ok_and(has_question)
    }
}

fn reasons(everywhere: &Everywhere<'_>, hindered: BTreeMap<Hindrance, Vec<ItemId>>) -> Vec<String> {
    let is_open_here = |id: &&ItemId| everywhere.own(id).is_some_and(|own| !own.has_ended);
    let mut closed: Vec<_> =
        everywhere.ids().filter(is_open_here).filter_map(|id| everywhere.further(id)).collect();
    closed.retain(|copy| copy.contents.course.has_ended);
    closed.sort_by_key(|copy| copy.id());
    let unmerged = |copy| format!("{}; {}", claims::describe(copy), claims::merge_step(copy));
    let mut reasons: Vec<String> = closed.into_iter().take(3).map(unmerged).collect();

    for (hindrance, mut ids) in hindered.into_iter().take(MAX_REASONS) {
        ids.sort_by_cached_key(|id| numbering::natural_order(id));
        let names = text::some_of(&ids, 4);
        reasons.push(match hindrance {
            Hindrance::OnlyElsewhere(place, step) => format!("open only {place}: {names}; {step}"),
            Hindrance::BegunOnBranch(branch, step) => {
                format!("begun on branch {branch}: {names}; {step}")
            }
            Hindrance::ClosedInAnotherClone => {
                format!("closed in another clone: {names}; pull that work")
            }
            Hindrance::Faulty => format!("with a file to mend: {names}; `sprag list` names it"),
            Hindrance::Parked => format!("parked: {names}; `sprag inbox` has the questions"),
            Hindrance::InDoubt => {
                format!("left out by their epic: {names}; `sprag inbox` asks whether to keep them")
            }
            Hindrance::Deferred => format!("deferred: {names}"),
            Hindrance::Held(holder) => {
                format!("held: {names}, by {holder}, who can `sprag release` it")
            }
            Hindrance::Blocked => format!("blocked: {names}"),
        });
    }

    reasons
}
