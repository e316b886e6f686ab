//! The investigations that an item spawned to unblock itself, and what the closed ones found.

use serde::Serialize;

use super::documents::investigation_of;
use crate::app::project::Project;
use crate::cycle::checks::section::LEARNED_HEADING;
use crate::cycle::sections::text_of;
use crate::store::document::Document;
use crate::store::text;
use crate::work::fields::Status;
use crate::work::id::ItemId;
use crate::work::item::Item;
use crate::work::resolution::{named_in, sole_blocking_unknown};

const MAX_FINDINGS_BYTES: usize = 600;

/// What a closed investigation hands to the item that it was spawned to unblock.
#[derive(Debug, Serialize)]
pub struct InvestigationResult {
    /// The investigation.
    pub id: ItemId,
    pub text: String,
    /// The notes of the parent that it settles.
    pub resolves: Vec<String>,
}

/// What the item's closed investigations found, newest first.
pub fn investigation_results(project: &Project, item: &Item) -> Vec<InvestigationResult> {
    let journal = item.journal();
    let mut results = Vec::new();
    let mut resolved = Vec::new();
    for investigation in spawned_investigations(project, item) {
        if investigation.status() != Status::Complete {
            continue;
        }
        let asked = format!("{}\n{}", investigation.title(), investigation.doc.body());
        let mut resolves = named_in(&asked, &journal);
        // One that names nothing was for the one blocking unknown that was open when it was made.
        if resolves.is_empty() {
            resolves.extend(sole_blocking_unknown(&journal, &resolved, investigation.created_at()));
        }
        resolved.extend(resolves.clone());
        let text = found_by(project, &investigation);
        results.push(InvestigationResult { id: investigation.id, text, resolves });
    }
    results.reverse();
    results
}

pub fn spawned_investigations<'a>(
    project: &'a Project,
    item: &'a Item,
) -> impl Iterator<Item = Item> + 'a {
    let blockers = item.blocked_by().into_iter().filter_map(|id| project.find(&id).ok());
    blockers.filter(|blocker| {
        let spawned_here = blocker.spawned_by().is_some_and(|id| id == item.id);
        spawned_here && blocker.category().as_deref() == Some("investigation")
    })
}

fn found_by(project: &Project, investigation: &Item) -> String {
    let report = investigation_of(project, investigation)
        .and_then(|path| Document::load(&project.repo, &path).ok()?);
    let parts = [
        report.map(|report| text_of(&report, "Findings")),
        Some(text_of(&investigation.doc, LEARNED_HEADING)),
    ];
    text::clip(&parts.into_iter().flatten().collect::<Vec<_>>().join(" "), MAX_FINDINGS_BYTES)
}
