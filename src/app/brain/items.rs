//! What the brain reads from work items: their summaries, their markers, and the tensions that stop them.

use serde::Deserialize;

use crate::app::App;
use crate::brain::index::tensions::Tension;
use crate::brain::marker::Marker;
use crate::brain::search::documents::Searchable;
use crate::brain::search::kind::Kind;
use crate::brain::task_summary::TaskSummary;
use crate::cycle::checks::section::LEARNED_HEADING;
use crate::cycle::gate::Verdict;
use crate::cycle::sections::text_of;
use crate::error::Result;
use crate::store::document::Document;
use crate::store::text::{clip, prefix, some_of};
use crate::store::{secrets, time};
use crate::work::catalog::Selection;
use crate::work::item::Item;
use crate::work::journal::{Entry, EntryKind};

/// The name of the criterion that a blocking tension leaves unmet.
const TENSION: &str = "tension";
/// A summary quotes this much of a document's section, and names the document for the rest.
const QUOTED_BYTES: usize = 1500;
const LISTED_PATHS: usize = 20;

impl App {
    /// The facts of a closed item. They come from its files and its errors alone, so they do not change.
    pub fn task_summary(&self, item: &Item) -> TaskSummary {
        let documents = self.documents_of(item);
        let quote = |kind: &str, heading: &str| {
            let (_, document) = documents.iter().find(|(own, _)| own == kind)?;
            let text = text_of(document, heading);
            let text = secrets::mask(text.trim());
            let rest = if text.len() > QUOTED_BYTES {
                format!("… (more in {})", document.path)
            } else {
                String::new()
            };
            Some(format!("{}{rest}", prefix(&text, QUOTED_BYTES))).filter(|text| !text.is_empty())
        };
        let paragraphs = |parts: &[Option<String>]| {
            parts.iter().flatten().cloned().collect::<Vec<_>>().join("\n\n")
        };
        let changed: Vec<String> = item.evidence().changes.into_keys().collect();
        let changed =
            (!changed.is_empty()).then(|| format!("Changed {}.", some_of(&changed, LISTED_PATHS)));
        let route: Vec<String> = item.history().into_iter().map(|visit| visit.node).collect();
        let outcome = if route.is_empty() {
            "completed".to_owned()
        } else {
            format!("completed ({})", route.join(" → "))
        };
        let demo = Some(text_of(&item.doc, "Demo")).filter(|demo| !demo.trim().is_empty());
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
            id: item.id.clone(),
            title: item.title().to_owned(),
            closed: item.finished_at().map(time::date).unwrap_or_default(),
            outcome,
            findings: paragraphs(&[quote("investigation", "Findings"), quote("adr", "Decision")]),
            implementation: paragraphs(&[quote("plan", "Detailed Design"), changed, demo]),
            reviews: reviews(item),
            learned: text_of(&item.doc, LEARNED_HEADING),
            errors: self.errors_overcome(item),
            progress: progress.collect(),
            tags: item.list("labels"),
            cites: item.list("memory_refs"),
        }
    }

    fn documents_of(&self, item: &Item) -> Vec<(String, Document)> {
        let all = self.position(item).map(|at| self.workspace.documents(at.route, item).all());
        let load =
            |(kind, path): (String, String)| Some((kind, Document::load(&self.repo, &path).ok()??));
        all.into_iter()
            .flatten()
            .filter(|(_, path)| path.ends_with(".md"))
            .filter_map(load)
            .collect()
    }

    /// The progress notes of every open item.
    pub(super) fn markers(&self) -> Result<Vec<Marker>> {
        #[derive(Default, Deserialize)]
        struct Noted {
            journal: Vec<Entry>,
        }
        let mut markers = Vec::new();
        for item in self.checked_catalog()?.summaries_with_json(Selection::OpenWithJournal)? {
            let journal = serde_json::from_str::<Noted>(item.json.as_deref().unwrap_or_default())
                .unwrap_or_default()
                .journal;
            let progress = journal.into_iter().filter(|entry| entry.kind == EntryKind::Progress);
            markers.extend(progress.map(|entry| Marker {
                written: time::parse(&entry.at).unwrap_or_default(),
                searchable: Searchable {
                    kind: Kind::Marker,
                    id: format!("{}#{}", item.id, entry.id),
                    path: item.path.clone(),
                    title: item.title.clone(),
                    tags: item.labels.clone(),
                    summary: String::new(),
                    body: entry.text,
                },
            }));
        }
        Ok(markers)
    }

    /// The blocking tensions with a side that the item cites, in its text or in the `memory_refs` of
    /// its own file or of its documents.
    pub(in crate::app) fn tensions_against(&self, item: &Item) -> Result<Vec<Tension>> {
        let documents = self.documents_of(item);
        let refs =
            documents.iter().filter_map(|(_, document)| document.fields().get("memory_refs"));
        let refs = refs.flat_map(|refs| refs.items()).filter_map(|id| id.text());
        let cited = [
            item.list("memory_refs").join(" "),
            refs.collect::<Vec<_>>().join(" "),
            item.doc.body().to_owned(),
        ];
        self.blocking_tensions(&cited.join(" "))
    }

    /// An unmet criterion for each blocking tension against the item.
    pub(in crate::app) fn tension_verdicts(&self, item: &Item) -> Vec<Verdict> {
        let unmet = |message: String| {
            Verdict::unmet(item.path(), item.doc.line_of_key("memory_refs"), message).named(TENSION)
        };
        match self.tensions_against(item) {
            Err(error) => vec![unmet(format!("cannot tell whether a tension blocks the notes that it cites: {error}"))],
            Ok(tensions) => tensions
                .iter()
                .map(|tension| {
                    let sides = format!("{} against {}", clip(&tension.side_a, 80), clip(&tension.side_b, 80));
                    let message = format!("cites a side of the BLOCKING tension {}, {} ({sides})", tension.number, clip(&tension.tension, 160));
                    let fix = format!("have a person settle it with `sprag brain tension move {} RESOLVED --notes WHY`", tension.number);
                    Verdict { waits_for_person: true, ..unmet(message).fix(fix) }
                })
                .collect(),
        }
    }

    /// Consolidation is work of its own, and mixes badly with an item's.
    pub(super) fn warn_of_claimed_work(&self) {
        let claimed: Vec<String> = self.items_here().into_iter().map(|(_, item)| item.id).collect();
        if !claimed.is_empty() {
            self.warn(format!(
                "{} is claimed here; consolidate between items, not during one",
                some_of(&claimed, 3)
            ));
        }
    }
}

fn reviews(item: &Item) -> Vec<String> {
    let approvals = item.approvals().into_iter().map(|approval| {
        let manner = if approval.agent { " (an agent)" } else { "" };
        format!("{} approved by {}{manner}", approval.document, approval.by)
    });
    let waivers = item
        .waivers()
        .into_iter()
        .map(|waiver| format!("{} waived by {}: {}", waiver.criterion, waiver.by, waiver.reason));
    let gates =
        item.history().into_iter().filter(|visit| visit.gate.passed && !visit.gate.met.is_empty());
    let gates: indexmap::IndexSet<String> = gates.map(|visit| visit.node).collect();
    let gates =
        (!gates.is_empty()).then(|| format!("gates passed: {}", Vec::from_iter(gates).join(", ")));
    Vec::from_iter(approvals.chain(waivers).chain(gates).collect::<indexmap::IndexSet<String>>())
}
