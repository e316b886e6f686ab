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

/// Each list is cut here, unless all is asked for; its `total` says how long it was.
const SHOWN: usize = 5;

#[derive(Debug, Serialize)]
pub struct Overview {
    pub counts: Progress,
    /// Open items that are claimed, or are past their first node; the caller's own first.
    pub started: Listing,
    pub ready: Listing,
    /// Items that have ended in another worktree or branch, and not yet here; the latest first.
    pub unmerged: Listing,
    /// Items that wait to be started on a branch, and that this worktree lacks or has in an older state.
    pub open_elsewhere: Listing,
    /// Those with work left.
    pub milestones: Vec<Group>,
    pub problems: Vec<Problem>,
}

pub fn overview(project: &Project, is_whole: bool) -> Result<Overview> {
    let cut = |length: usize| (!is_whole).then_some(length);
    let Selected { items, problems } =
        items::select(project, &Filter { all: true, is_for_text: true, ..Filter::default() })?;
    let mut counts = Progress::default();
    for item in &items {
        counts.add(item.summary.status);
    }
    let mut milestones = gather(&items, "milestone");
    milestones.retain(|group| group.name.is_some() && group.progress.open > 0);
    // A broken workflow has been warned of, and must not hide the rest.
    let workflow = project.workflow().ok();
    let has_moved = |item: &ItemView| workflow.is_some_and(|it| it.has_begun(&item.summary));
    let (items, mut unmerged): (Vec<_>, Vec<_>) =
        items.into_iter().partition(|item| item.summary.status.is_open());
    let everywhere = claims::Everywhere::read(project)?;
    unmerged.retain(|item| {
        let own = everywhere.own(&item.summary.id);
        item.further.as_ref().is_some_and(|copy| {
            own.is_none_or(|own| !own.has_ended || copy.contents.course.has_more_work_than(own))
        })
    });
    unmerged.sort_by_key(|item| std::cmp::Reverse(item.summary.finished_at));
    let (mut items, mut open_elsewhere): (Vec<_>, Vec<_>) = items.into_iter().partition(|item| {
        (item.summary.status != Status::Deferred || item.summary.is_parked)
            && (item.claimed_by.is_some() || has_moved(item))
    });
    open_elsewhere.retain(|item| {
        item.summary.status == Status::Active
            && item.further.as_ref().is_some_and(|copy| {
                let own = everywhere.own(&item.summary.id);
                copy.place.worktree.is_none()
                    && own.is_none_or(|own| {
                        own.has_ended || copy.contents.course.has_more_work_than(own)
                    })
            })
    });
    let own: Vec<ItemId> =
        claims::current_items(project)?.into_iter().map(|item| item.id).collect();
    items.sort_by_key(|item| !own.contains(&item.summary.id));
    let mut started = Listing::cut(items, cut(2 * SHOWN), Vec::new());
    for view in started.items.iter_mut().filter(|view| view.further.is_none()) {
        view.summary.json =
            Item::load(&project.repo, &view.summary.path)?.and_then(|item| item.front_json().ok());
    }
    let ready = items::ready(project, &Filter { limit: cut(SHOWN), ..Filter::default() })?;
    Ok(Overview {
        counts,
        started,
        ready: Listing { problems: Vec::new(), reasons: Vec::new(), ..ready },
        unmerged: Listing::cut(unmerged, cut(SHOWN), Vec::new()),
        open_elsewhere: Listing::cut(open_elsewhere, cut(SHOWN), Vec::new()),
        milestones,
        problems,
    })
}
