//! Gathers the summary of a closed item from its files.

use indexmap::IndexSet;

use super::handle::Notes;
use super::recall::is_worth_keeping;
use crate::app::items;
use crate::app::project::Project;
use crate::brain::lesson::is_hollow;
use crate::brain::task_summary::{CHANGED, ERRORS_SECTION, TaskSummary};
use crate::cycle::checks::section::LEARNED_HEADING;
use crate::cycle::sections::text_of;
use crate::monitor::ledger::Ledger;
use crate::store::document::Document;
use crate::store::text::{self, prefix, some_of};
use crate::store::tree::ABSENT;
use crate::store::{secrets, time};
use crate::work::documents::DocumentKind;
use crate::work::item::Item;
use crate::work::journal::EntryKind;
use crate::work::key::Key;

/// A summary quotes this much of a document's section, and names the document for the rest.
const QUOTED_BYTES: usize = 1500;

const LISTED_PATHS: usize = 20;

/// The facts of a closed item. They come from its files and its errors alone, so they do not change.
pub fn task_summary(project: &Project, item: &Item) -> TaskSummary {
    let documents = documents_of(project, item);
    let changes = item.evidence().recorded_changes();
    let listed = |verb: &str, is_removed: bool| {
        let paths = changes.iter().filter(|(_, change)| (change.after == ABSENT) == is_removed);
        let paths: Vec<&String> = paths.map(|(path, _)| path).collect();
        if paths.is_empty() {
            String::new()
        } else {
            format!("{verb}{}.", some_of(&paths, LISTED_PATHS))
        }
    };
    let route: Vec<String> = item.history().into_iter().map(|visit| visit.node).collect();
    let outcome = if route.is_empty() {
        "completed".to_owned()
    } else {
        format!("completed ({})", route.join(" → "))
    };

    let journal = item.journal();
    let progress = journal.iter().map(|entry| {
        let is_disproved =
            journal.iter().any(|later| later.invalidates.as_ref() == Some(&entry.id));
        match entry.kind {
            kind if is_disproved => format!("wrong {}: {}", kind.name(), entry.text),
            EntryKind::Progress => entry.text.clone(),
            kind => format!("{}: {}", kind.name(), entry.text),
        }
    });
    TaskSummary {
        id: item.id.to_string(),
        title: item.title().to_owned(),
        closed: item.finished_at().map(time::date).unwrap_or_default(),
        outcome,
        context: prefix(&secrets::mask(&items::description(item)), QUOTED_BYTES).to_owned(),
        findings: findings_of(project, item),
        implementation: paragraphs([
            quote(&documents, &DocumentKind::Plan, "Detailed Design"),
            listed(CHANGED, false),
            listed("Removed ", true),
            text_of(&item.doc, "Demo"),
        ]),
        reviews: reviews(item),
        gates: gates_passed(item),
        learned: text_of(&item.doc, LEARNED_HEADING),
        errors: errors_overcome(project, item),
        progress: progress.collect(),
        tags: item.list(Key::Labels),
        cites: item.list(Key::MemoryRefs),
    }
}

/// What its investigation found, and what its decision record decided.
pub fn findings_of(project: &Project, item: &Item) -> String {
    let documents = documents_of(project, item);
    paragraphs([
        quote(&documents, &DocumentKind::Investigation, "Findings"),
        quote(&documents, &DocumentKind::Adr, "Decision"),
    ])
}

fn quote(documents: &[(DocumentKind, Document)], kind: &DocumentKind, heading: &str) -> String {
    let Some((_, document)) = documents.iter().find(|(own, _)| own == kind) else {
        return String::new();
    };
    let text = text_of(document, heading);
    let text = secrets::mask(text.trim());
    if text.len() <= QUOTED_BYTES {
        return text.into_owned();
    }
    format!("{}… (more in {})", prefix(&text, QUOTED_BYTES), document.path)
}

fn paragraphs(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !is_hollow(part)).collect::<Vec<_>>().join("\n\n")
}

pub fn documents_of(project: &Project, item: &Item) -> Vec<(DocumentKind, Document)> {
    let all = project.document_paths(item);
    let load = |(kind, path): (DocumentKind, String)| {
        Some((kind, Document::load(&project.repo, &path).ok()??))
    };
    all.into_iter().filter(|(_, path)| path.ends_with(".md")).filter_map(load).collect()
}

fn reviews(item: &Item) -> Vec<String> {
    let approvals = item.unwithdrawn_approvals().into_iter().map(|approval| {
        let manner = if approval.agent { " (an agent)" } else { "" };
        format!("{} approved by {}{manner}", approval.subject, approval.by)
    });
    let waivers = item
        .waivers()
        .into_iter()
        .map(|waiver| format!("{} waived by {}: {}", waiver.criterion, waiver.by, waiver.reason));
    Vec::from_iter(approvals.chain(waivers).collect::<IndexSet<String>>())
}

fn gates_passed(item: &Item) -> Vec<String> {
    let visits =
        item.history().into_iter().filter(|visit| visit.gate.passed && !visit.gate.met.is_empty());
    Vec::from_iter(visits.map(|visit| visit.node).collect::<IndexSet<String>>())
}

/// The errors that an item got past. An investigation also gets those that it was spawned for.
fn errors_overcome(project: &Project, item: &Item) -> Vec<String> {
    let local = project.repo.local_dir();
    let mut ledger = Ledger::load(&local, &item.id);
    ledger.errors.retain(|error| is_worth_keeping(project, item, error));
    if let Some(parent) = item.spawned_by() {
        let is_named = |error: &String| item.title().contains(text::prefix(error, 40));
        let asked: Vec<String> =
            Ledger::load(&local, &parent).errors.into_iter().filter(is_named).collect();
        ledger.note_errors(&asked);
    }
    // An amendment may be closed where the errors were never seen.
    let summary = Document::load(&project.repo, &Notes::of(project).summary_path(&item.id));
    let written = summary.ok().flatten().map(|it| text_of(&it, ERRORS_SECTION)).unwrap_or_default();
    let mut errors: Vec<String> =
        written.lines().filter_map(|line| line.strip_prefix("- ")).map(str::to_owned).collect();
    ledger.errors.retain(|error| !errors.contains(error));
    errors.append(&mut ledger.errors);
    errors
}
