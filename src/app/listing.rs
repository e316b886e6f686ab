//! `list` and `ready`.

use std::cmp::Reverse;

use serde::Serialize;

use super::App;
use super::item_view::ItemView;
use crate::error::{Problem, Result};
use crate::work::catalog::Selection;
use crate::work::fields::{self, Priority, Status};
use crate::work::graph::Graph;

#[derive(Debug, Default)]
pub struct Filter {
    /// Finished items too.
    pub all: bool,
    pub status: Option<Status>,
    pub node: Option<String>,
    pub category: Option<String>,
    pub priority: Option<Priority>,
    pub owner: Option<String>,
    pub milestone: Option<String>,
    /// The item must have each of these.
    pub labels: Vec<String>,
    pub limit: Option<usize>,
}

#[derive(Debug, Serialize)]
pub struct Listing {
    pub items: Vec<ItemView>,
    /// How many there are before `limit`.
    pub total: usize,
    pub problems: Vec<Problem>,
}

impl Filter {
    fn accepts(&self, view: &ItemView) -> bool {
        let item = &view.summary;
        let is = |wanted: &Option<String>, actual: &Option<String>| {
            wanted.as_ref().is_none_or(|wanted| {
                actual.as_ref().is_some_and(|actual| actual.eq_ignore_ascii_case(wanted))
            })
        };
        self.status.is_none_or(|status| status == item.status)
            && self.priority.is_none_or(|priority| priority == item.priority)
            && is(&self.node, &item.node)
            && is(&self.category, &item.category)
            && is(&self.owner, &item.owner)
            && is(&self.milestone, &item.milestone)
            && self
                .labels
                .iter()
                .all(|label| item.labels.iter().any(|own| own.eq_ignore_ascii_case(label)))
    }
}

impl App {
    /// Open items first, then by priority and age.
    pub fn list(&self, filter: &Filter) -> Result<Listing> {
        let wants_finished = filter.all || filter.status.is_some_and(|status| !status.is_open());
        let (mut items, graph) =
            self.views(if wants_finished { Selection::All } else { Selection::Open })?;
        let problems = self.problems(&items, &graph)?;
        items.retain(|item| filter.accepts(item));
        items.sort_by(|a, b| {
            let key = |item: &ItemView| {
                (
                    !item.summary.status.is_open(),
                    item.summary.priority,
                    item.summary.created_at.unwrap_or(i64::MAX),
                )
            };
            key(a).cmp(&key(b)).then_with(|| a.summary.id.cmp(&b.summary.id))
        });
        Ok(Listing::cut(items, filter.limit, problems))
    }

    /// Open, unblocked and unclaimed items: by priority, then by how much each unblocks, then by age.
    pub fn ready(&self, filter: &Filter) -> Result<Listing> {
        self.hear_from_remote()?;
        let (mut items, graph) = self.views(Selection::Open)?;
        let problems = self.problems(&items, &graph)?;
        let is_faulty = |item: &ItemView| {
            problems.iter().any(|p| p.kind == "duplicate-id" && p.path == item.summary.path)
        };
        items.retain(|item| {
            item.summary.status == Status::Active
                && item.claimed_by.is_none()
                && filter.accepts(item)
                && !is_faulty(item)
        });
        self.retain_available(&mut items);
        items.sort_by_cached_key(|ItemView { summary: item, .. }| {
            (
                item.priority,
                Reverse(graph.unblocks(&item.id)),
                item.created_at.unwrap_or(i64::MAX),
                item.id.len(),
                item.id.clone(),
            )
        });
        Ok(Listing::cut(items, filter.limit, problems))
    }

    /// The selected items, in no order, and the graph of all.
    pub fn views(&self, selection: Selection) -> Result<(Vec<ItemView>, Graph)> {
        let catalog = self.checked_catalog()?;
        let graph = catalog.graph()?;
        let holders = self.holders();
        let views = catalog.summaries(selection)?.into_iter().map(|summary| {
            let holder = holders.get(&fields::key(&summary.id)).cloned();
            ItemView::new(summary, &graph, holder)
        });
        Ok((views.collect(), graph))
    }

    /// Faults in files, and what keeps a listed item from ever moving.
    fn problems(&self, items: &[ItemView], graph: &Graph) -> Result<Vec<Problem>> {
        let mut problems = self.catalog()?.problems()?;
        let workflow = self.workflow().inspect_err(|error| self.warn(&error.message)).ok();
        for view in items.iter().filter(|view| view.summary.status.is_open()) {
            let is_known = |node: &String| {
                workflow.is_none_or(|w| {
                    w.route(view.summary.category.as_deref()).index_of(node).is_some()
                })
            };
            let has_odd_node =
                view.summary.is_hand_moved || !view.summary.node.iter().all(is_known);
            let ghosts: Vec<&String> =
                view.blocked_by.iter().filter(|id| graph.status(id).is_none()).collect();
            if (has_odd_node || !ghosts.is_empty())
                && let Ok(Some(item)) =
                    crate::work::item::Item::load(&self.repo, &view.summary.path)
            {
                problems
                    .extend(workflow.and_then(|workflow| {
                        crate::cycle::position::node_problem(workflow, &item)
                    }));
                problems.extend(ghosts.iter().map(|ghost| {
                    let message = format!("its blocker {ghost} is no item; run `sprag link {} --blocked-by {ghost} --remove`", item.id);
                    Problem::new("ghost-id", item.path(), item.doc.line_of_key("blocked_by"), message)
                }));
            }
        }
        Ok(problems)
    }
}

impl Listing {
    fn cut(mut items: Vec<ItemView>, limit: Option<usize>, problems: Vec<Problem>) -> Self {
        let total = items.len();
        items.truncate(limit.unwrap_or(total));
        Self { items, total, problems }
    }
}
