//! `status`, and `sprag` alone: the project on one screen.

use serde::Serialize;

use super::groups::{Group, Progress, gather};
use crate::app::claims;
use crate::app::items::{self, Filter, ItemView, Listing, Selected};
use crate::app::project::Project;
use crate::error::{Problem, Result};
use crate::work::fields::Status;
use crate::work::id::ItemId;
use crate::work::item::Item;

/// Each list is cut here; its `total` says how long it was.
const SHOWN: usize = 5;

#[derive(Debug, Serialize)]
pub struct Overview {
    pub counts: Progress,
    /// Open items that are claimed, or are past their first node; the caller's own first.
    pub started: Listing,
    pub ready: Listing,
    /// Those with work left.
    pub milestones: Vec<Group>,
    pub problems: Vec<Problem>,
}

pub fn overview(project: &Project) -> Result<Overview> {
    let Selected { mut items, problems } =
        items::select(project, &Filter { all: true, is_for_text: true, ..Filter::default() })?;
    let mut counts = Progress::default();
    items.iter().for_each(|item| counts.add(item.summary.status));
    let mut milestones = gather(&items, "milestone");
    milestones.retain(|group| group.name.is_some() && group.progress.open > 0);
    // A broken workflow has been warned of, and must not hide the rest.
    let workflow = project.workflow().ok();
    let has_moved = |item: &ItemView| {
        let first = workflow.map(|w| &w.route(item.summary.category.as_deref()).nodes[0].name);
        item.summary.node.as_ref().zip(first).is_some_and(|(node, first)| node != first)
    };
    items.retain(|item| {
        matches!(item.summary.status, Status::Active | Status::Blocked)
            && (item.claimed_by.is_some() || has_moved(item))
    });
    let own: Vec<ItemId> =
        claims::current_items(project)?.into_iter().map(|item| item.id).collect();
    items.sort_by_key(|item| !own.contains(&item.summary.id));
    let mut started = Listing::cut(items, Some(2 * SHOWN), Vec::new());
    for view in &mut started.items {
        view.summary.json =
            Item::load(&project.repo, &view.summary.path)?.and_then(|item| item.front_json().ok());
    }
    let ready = items::ready(project, &Filter { limit: Some(SHOWN), ..Filter::default() })?;
    Ok(Overview {
        counts,
        started,
        ready: Listing { problems: Vec::new(), ..ready },
        milestones,
        problems,
    })
}
