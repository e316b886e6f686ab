//! `list` and `ready`.

use std::cmp::Reverse;
use std::collections::HashSet;

use serde::Serialize;

use super::filter::{Filter, Order, apply_filter};
use super::view::{ItemView, with_held_in};
use crate::app::claims::{self, HeldIn};
use crate::app::project::Project;
use crate::error::{Problem, Result};
use crate::work::catalog::Selection;
use crate::work::fields::Status;
use crate::work::graph::Graph;
use crate::work::id::ItemId;
use crate::work::key::Key;
use crate::work::{elsewhere, numbering};

#[derive(Debug, Serialize)]
pub struct Listing {
    pub items: Vec<ItemView>,
    /// How many there are before `limit`.
    pub total: usize,
    pub problems: Vec<Problem>,
}

/// The items that a filter lets through, in order and before its `limit`.
pub struct Selected {
    pub items: Vec<ItemView>,

    pub problems: Vec<Problem>,
}

pub fn list(project: &Project, filter: &Filter) -> Result<Listing> {
    let Selected { items, problems } = select(project, filter)?;
    Ok(Listing::cut(items, filter.limit, problems))
}

/// Unless the filter asks for another order: open items first, then those whose title has the
/// words searched for, then by priority and age.
pub fn select(project: &Project, filter: &Filter) -> Result<Selected> {
    project.answer_checked(|| select_from_index(project, filter))
}

fn select_from_index(project: &Project, filter: &Filter) -> Result<Selected> {
    let wants_finished = filter.all || filter.status.is_some_and(|status| !status.is_open());
    let (items, graph) = views_of(
        project,
        if wants_finished { Selection::All } else { Selection::Open },
        filter.needs_json(),
    )?;
    let problems = problems(project, &items, &graph)?;
    let mut items = apply_filter(project, items, &graph, filter)?;
    mark_closed_in_worktrees(project, &mut items);
    let words = filter.search_words();
    items.sort_by_cached_key(|ItemView { summary: item, .. }| {
        let usual = (!item.status.is_open(), !words.are_in_heading(item), item.priority);
        let created = item.created_at.unwrap_or(i64::MAX);
        let (usual, time) = match filter.order {
            Order::Priority => (Some(usual), created),
            Order::Oldest => (None, created),
            Order::Newest => (None, item.created_at.map_or(i64::MAX, |at| -at)),
            Order::Closed => (None, item.finished_at.map_or(i64::MAX, |at| -at)),
            Order::Id => (None, 0),
        };
        (usual, time, numbering::natural_order(&item.id))
    });
    Ok(Selected { items, problems })
}

/// Open, unblocked and unclaimed items: by priority, then by how much each unblocks, then by age.
pub fn ready(project: &Project, filter: &Filter) -> Result<Listing> {
    claims::refresh_remote_claims(project)?;
    project.answer_checked(|| ready_from_index(project, filter))
}

fn ready_from_index(project: &Project, filter: &Filter) -> Result<Listing> {
    let (mut items, graph) = views_of(project, Selection::Open, filter.needs_json())?;
    let problems = problems(project, &items, &graph)?;
    let duplicates = problems.iter().filter(|problem| problem.kind == "duplicate-id");
    let duplicates: HashSet<&String> = duplicates.map(|problem| &problem.path).collect();
    let is_faulty = |item: &ItemView| duplicates.contains(&item.summary.path);
    items.retain(|item| {
        item.summary.status == Status::Active && item.claimed_by.is_none() && !is_faulty(item)
    });
    retain_available(project, &mut items);
    let mut items = apply_filter(project, items, &graph, filter)?;
    items.sort_by_cached_key(|ItemView { summary: item, .. }| {
        (
            item.priority,
            Reverse(graph.unblocks(&item.id)),
            item.created_at.unwrap_or(i64::MAX),
            numbering::natural_order(&item.id),
        )
    });
    Ok(Listing::cut(items, filter.limit, problems))
}

/// The selected items, in no order, and a graph that holds them.
pub fn views_of(
    project: &Project,
    selection: Selection,
    with_json: bool,
) -> Result<(Vec<ItemView>, Graph)> {
    let catalog = project.checked_catalog()?;
    let graph = if selection == Selection::Open { catalog.open_graph() } else { catalog.graph() }?;
    let holders = project.claims().holders();
    let summaries = if with_json {
        catalog.summaries_with_json(selection)
    } else {
        catalog.summaries(selection)
    };
    let views = summaries?.into_iter().map(|summary| {
        let holder = (!holders.is_empty()).then(|| holders.get(&summary.id)).flatten().cloned();
        with_held_in(project, ItemView::new(summary, &graph, holder))
    });
    Ok((views.collect(), graph))
}

/// Faults in files, and what keeps a listed item from ever moving.
fn problems(project: &Project, items: &[ItemView], graph: &Graph) -> Result<Vec<Problem>> {
    let mut problems = project.catalog()?.problems()?;
    let workflow = project.workflow().inspect_err(|error| project.warn(&error.message)).ok();
    for view in items.iter().filter(|view| view.summary.status.is_open()) {
        let is_known = |node: &String| {
            workflow
                .is_none_or(|w| w.route(view.summary.category.as_deref()).index_of(node).is_some())
        };
        let has_odd_node = view.summary.is_hand_moved || !view.summary.node.iter().all(is_known);
        let ghosts: Vec<&ItemId> =
            view.blocked_by.iter().filter(|id| graph.status(id).is_none()).collect();
        if (has_odd_node || !ghosts.is_empty())
            && let Ok(Some(item)) = crate::work::item::Item::load(&project.repo, &view.summary.path)
        {
            problems.extend(
                workflow.and_then(|workflow| crate::cycle::position::node_problem(workflow, &item)),
            );
            problems.extend(ghosts.iter().map(|ghost| {
                let message = format!("its blocker {ghost} is no item; run `sprag link {} --blocked-by {ghost} --remove`", item.id);
                Problem::new("ghost-id", item.path(), item.line_of(Key::BlockedBy), message)
            }));
        }
    }
    Ok(problems)
}

impl Listing {
    pub fn cut(mut items: Vec<ItemView>, limit: Option<usize>, problems: Vec<Problem>) -> Self {
        let total = items.len();
        items.truncate(limit.unwrap_or(total));
        Self { items, total, problems }
    }
}

/// Marks the open items that another worktree has closed.
fn mark_closed_in_worktrees(project: &Project, items: &mut [ItemView]) {
    let closed = elsewhere::in_worktrees(&project.repo, &open_among(items));
    for item in items.iter_mut().filter(|_| !closed.is_empty()) {
        if let Some(there) = closed.get(&item.summary.id).and_then(|it| it.worktree.as_ref()) {
            item.held_in =
                Some(HeldIn { worktree: there.display().to_string(), place: "closed".into() });
        }
    }
}

/// Leaves out the items that another worktree, branch or machine has taken or closed.
fn retain_available(project: &Project, items: &mut Vec<ItemView>) {
    if items.is_empty() {
        return;
    }
    let closings =
        elsewhere::closings(&project.repo, &project.config.paths.work, &open_among(items));
    let closed_remotely =
        project.claims().all_last_heard().into_iter().filter(|seen| seen.is_closed_by_another());
    let closed: HashSet<ItemId> = closed_remotely
        .map(|seen| seen.record.id.clone())
        .chain(closings.keys().cloned())
        .collect();
    if !closed.is_empty() {
        items.retain(|item| !closed.contains(&item.summary.id));
    }
    if let Some(closing) = closings.values().min_by_key(|it| &it.id).filter(|_| items.is_empty()) {
        project.warn(format!("{}; {}", claims::describe(closing), claims::fetch_step(closing)));
    }
}

/// The ID and path of each open item.
fn open_among(items: &[ItemView]) -> Vec<(&ItemId, &str)> {
    let open = items.iter().map(|item| &item.summary).filter(|item| item.status.is_open());
    open.map(|item| (&item.id, item.path.as_str())).collect()
}
