//! Finds the items that a new one seems to repeat.

use serde::Serialize;

use super::recap::description;
use crate::app::project::Project;
use crate::brain::lines::{gist, has_gist};
use crate::brain::resemblance::{Comparer, Profile, Profiler};
use crate::error::Result;
use crate::store::text::clip;
use crate::work::fields::Status;
use crate::work::id::ItemId;
use crate::work::item::Item;
use crate::work::summary::Heading;

/// Only the items with the nearest titles are read.
const MOST_READ: usize = 10;

const MOST_SHOWN: usize = 3;

const SAME_BY_TITLE: f32 = 0.8;
const SAME_BY_TEXT: f32 = 0.6;

#[derive(Debug, Serialize)]
pub struct Similar {
    pub id: ItemId,
    pub title: String,
    pub status: Status,
}

/// The open and ended items that seem to be the same as `item`, with a warning of each. It is a
/// guess, so it stops nothing, and a fault in it is passed over.
pub fn point_out_similar(project: &Project, item: &Item) -> Vec<Similar> {
    let similar = similar_to(project, item).unwrap_or_default();
    for other in &similar {
        let revival = match other.status {
            Status::Archived => {
                format!(", and if it is wanted `sprag amend {} --reason R`", other.id)
            }
            _ => String::new(),
        };
        project.warn(format!(
            "{} seems the same as {} ({}, {}); if it is, run `sprag drop {} --reason 'Same as {}'`{revival}",
            item.id,
            other.id,
            clip(&other.title, 80),
            other.status.name(),
            item.id,
            other.id
        ));
    }
    similar
}

fn similar_to(project: &Project, item: &Item) -> Result<Vec<Similar>> {
    let others = candidates(project, item)?;
    let mut profiler = Profiler::default();
    let titles: Vec<Profile> =
        others.iter().map(|other| profiler.profile(&other.title, "")).collect();
    let comparer = Comparer::among(&titles);
    let by_title = comparer.likeness_to_each(&profiler.profile(item.title(), ""), &titles);
    let own_gist = gist(item.title());
    let mut nearest: Vec<(f32, &Heading)> = by_title.into_iter().zip(&others).collect();
    for (likeness, other) in &mut nearest {
        if !own_gist.is_empty() && has_gist(&other.title, &own_gist) {
            *likeness = 1.0;
        }
    }
    nearest.retain(|(likeness, _)| *likeness > 0.0);
    nearest.sort_by(|a, b| b.0.total_cmp(&a.0));

    let own = profiler.profile(item.title(), &description(item));
    let mut similar = Vec::new();
    for (by_title, other) in nearest.into_iter().take(MOST_READ) {
        let text = Item::load(&project.repo, &other.path).ok().flatten().map(|it| description(&it));
        let profile = profiler.profile(&other.title, &text.unwrap_or_default());
        let by_text = comparer.likeness_to_each(&own, &[profile])[0];
        // Between two bare titles, the text adds nothing to go by.
        let is_same_by_text = !own.text.is_empty() && by_text >= SAME_BY_TEXT;
        if (by_title >= SAME_BY_TITLE || is_same_by_text) && similar.len() < MOST_SHOWN {
            similar.push(Similar {
                id: other.id.clone(),
                title: other.title.clone(),
                status: other.status,
            });
        }
    }
    Ok(similar)
}

/// Every item here or on another branch, but for those that the new one says it is tied to.
fn candidates(project: &Project, item: &Item) -> Result<Vec<Heading>> {
    let mut others = project.checked_catalog()?.headings()?;
    for (id, copies) in &project.copies().by_id {
        if project.catalog()?.paths_of(id)?.is_empty() {
            others.extend(copies.first().map(|copy| copy.contents.summary.heading()));
        }
    }
    let mut tied = item.blocked_by();
    tied.extend([Some(item.id.clone()), item.parent(), item.spawned_by()].into_iter().flatten());
    others.retain(|other| !tied.contains(&other.id));
    Ok(others)
}
