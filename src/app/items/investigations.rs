//! TOUR

use jiff::Timestamp;
use serde::Serialize;

use super::documents::investigation_of;
use crate::app::project::Project;
use crate::cycle::checks::section::LEARNED_HEADING;
use crate::cycle::sections::text_of;
use crate::store::document::Document;
use crate::store::{text, time};
use crate::work::fields;
use crate::work::id::ItemId;
use crate::work::item::Item;
use crate::work::journal::{Entry, EntryKind};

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
    let mut findings: Vec<InvestigationResult> = Vec::new();
    for closed in spawned_investigations(project, item)
        .filter(|child| child.status() == fields::Status::Complete)
    {
        let asked = format!("{}\n{}", closed.title(), closed.doc.body());
        let mut resolves = named_in(&asked, &journal);
        if resolves.is_empty() {
            resolves.extend(sole_blocking_unknown(&journal, &findings, closed.created_at()));
        }
        findings.insert(
            0,
            InvestigationResult { text: found_by(project, &closed), id: closed.id, resolves },
        );
    }
    findings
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

/// The IDs of the entries that `words` name, or of the unknowns that they quote.
pub fn named_in(words: &str, journal: &[Entry]) -> Vec<String> {
    let names =
        |id: &str| words.split(|c: char| !c.is_alphanumeric() && c != '-').any(|word| word == id);
    let quotes =
        |entry: &Entry| entry.kind == EntryKind::Unknown && words.contains(entry.text.trim());
    journal
        .iter()
        .filter(|entry| names(&entry.id) || quotes(entry))
        .map(|entry| entry.id.clone())
        .collect()
}

/// An investigation that names nothing was for the one blocking unknown that was open when it was made.
fn sole_blocking_unknown(
    journal: &[Entry],
    earlier: &[InvestigationResult],
    made: Option<Timestamp>,
) -> Option<String> {
    let was_noted = |entry: &&Entry| time::parse(&entry.at) <= made;
    let is_settled = |id: &String| {
        earlier.iter().any(|finding| finding.resolves.contains(id))
            || journal.iter().filter(was_noted).any(|entry| entry.settles(id))
    };
    let mut open = (journal.iter().filter(was_noted)).filter(|entry| {
        entry.kind == EntryKind::Unknown && entry.blocking && !is_settled(&entry.id)
    });
    open.next().filter(|_| open.next().is_none()).map(|entry| entry.id.clone())
}
