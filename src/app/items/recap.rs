//! What someone who takes an item up must know of it: what is wanted, and what has happened so far.

use serde::Serialize;

use crate::app::project::Project;
use crate::cycle::boxes::ACCEPTANCE;
use crate::cycle::checks::section::{DONE_HEADING, LEARNED_HEADING};
use crate::cycle::checks::{requests, review};
use crate::cycle::documents::Documents;
use crate::cycle::plan::PlanTerms;
use crate::cycle::position::route_of;
use crate::cycle::sections::text_of;
use crate::store::document::Document;
use crate::store::markdown;
use crate::store::text;
use crate::work::documents::DocumentKind;
use crate::work::item::Item;
use crate::work::journal::{Entry, EntryKind};

/// The sections that sprag adds below an item's description.
const OWN_SECTIONS: [&str; 5] = [ACCEPTANCE, "Demo", "Closure", DONE_HEADING, LEARNED_HEADING];

/// A plain note with one of these tells of an attempt, though its writer gave it no kind.
const WORDS_OF_ATTEMPTS: [&str; 10] = [
    "tried", "attempt", "failed", "fails", "not work", "n't work", "no luck", "dead end",
    "reverted", "gave up",
];

/// Each list has the latest first.
#[derive(Debug, Default, Serialize)]
pub struct Recap {
    pub description: String,
    /// The changes that were asked for, and are not made yet.
    pub requests: Vec<String>,
    /// Its decisions, answers and constraints that still stand.
    pub decisions: Vec<String>,
    pub tried: Vec<String>,
    /// The rest of its journal, less what is settled.
    pub notes: Vec<String>,
}

pub fn recap(documents: &Documents<'_>) -> Recap {
    let item = documents.item;
    let mut recap = Recap { description: description(item), ..Recap::default() };
    if let Ok(Some(record)) = documents.load(&DocumentKind::Adr) {
        recap.decisions.extend(Some(text_of(&record, "Decision")).filter(|text| !text.is_empty()));
    }
    for visit in item.history().iter().filter(|visit| visit.is_return()) {
        let reason = visit.reason.as_deref().unwrap_or_default();
        if visit.amends {
            recap.requests = vec![format!("reopened: {reason}")];
        } else {
            recap.tried.push(format!("went back to {}: {reason}", visit.node));
        }
    }
    let journal = item.journal();
    for entry in journal.iter().filter(|entry| entry.change_to.is_none()) {
        recap.file(entry, &journal);
    }
    let findings = review::open_rounds(item).pop().map(|round| round.findings).unwrap_or_default();
    recap.requests.extend(findings.iter().rev().map(ToString::to_string));
    for request in requests::open(documents) {
        let what = request.change_to.unwrap_or_default();
        recap.requests.push(format!("{} ({what})", request.text));
    }
    for list in [&mut recap.requests, &mut recap.decisions, &mut recap.tried, &mut recap.notes] {
        list.reverse();
    }
    recap
}

impl Recap {
    fn file(&mut self, entry: &Entry, journal: &[Entry]) {
        // A settled entry is told with the one that settles it.
        if journal.iter().any(|later| later.settles(&entry.id)) {
            return;
        }
        let text_of = |id: &Option<String>| {
            journal
                .iter()
                .find(|earlier| Some(&earlier.id) == id.as_ref())
                .map(|earlier| &earlier.text)
        };
        let text = &entry.text;
        if let Some(wrong) = text_of(&entry.invalidates) {
            self.tried.push(format!("{wrong} (wrong: {text})"));
            if entry.kind != EntryKind::Decision {
                return;
            }
        }
        if let Some(asked) = text_of(&entry.resolves) {
            return self.decisions.push(format!("{text} (on: {asked})"));
        }
        let is_attempt = WORDS_OF_ATTEMPTS.iter().any(|word| text.to_lowercase().contains(word));
        match entry.kind {
            EntryKind::Decision | EntryKind::Constraint => self.decisions.push(text.clone()),
            EntryKind::Failed => self.tried.push(format!("(in vain) {text}")),
            EntryKind::Progress if is_attempt => self.tried.push(text.clone()),
            EntryKind::Progress => self.notes.push(text.clone()),
            kind => self.notes.push(format!("{}: {text}", kind.name())),
        }
    }
}

/// The item's own text, without headings, comments or the sections that sprag adds.
pub fn description(item: &Item) -> String {
    let outline = item.doc.outline();
    let is_own =
        |title: &str| OWN_SECTIONS.iter().any(|own| own.eq_ignore_ascii_case(title.trim()));
    let first_own = outline.headings.iter().find(|heading| is_own(&heading.title));
    let end = first_own.map_or(outline.whole().end, |heading| heading.span.start);
    let visible = outline.visible(outline.whole().start..end);
    let is_prose =
        |line: &markdown::Line<'_>| line.is_code || markdown::heading(line.text).is_none();
    let lines: Vec<&str> =
        markdown::lines(&visible).filter(is_prose).map(|line| line.text).collect();
    lines.join("\n").trim().to_owned()
}

/// The lines of `asked`, but for boxes, that `now` lacks. Lines that are wrapped anew are the same.
pub fn lost_lines(asked: &str, now: &str) -> Vec<String> {
    let now = text::on_one_line(now);
    let is_box = |line: &String| line.starts_with("- [");
    asked
        .lines()
        .map(text::on_one_line)
        .filter(|line| !now.contains(line) && !is_box(line))
        .collect()
}

/// What the title and description of `past` have lost. Whoever does the work can rewrite them.
pub fn lost_wording(past: &Item, item: &Item) -> Vec<String> {
    let wording = |item: &Item| format!("{}\n{}", item.title(), description(item));
    lost_lines(&wording(past), &wording(item))
}

/// A wish is often one long line, of which only a part is gone.
fn lost_sentences(asked: &str, now: &str) -> Vec<String> {
    let lines = lost_lines(asked, now);
    let sentences = lines.iter().flat_map(|line| line.split_inclusive(". "));
    sentences.flat_map(|sentence| lost_lines(sentence, now)).collect()
}

/// What approving a `document` means beyond its text, for a person who may read nothing else.
pub fn terms_of(item: &Item, kind: &DocumentKind, document: &Document) -> Vec<String> {
    if *kind != DocumentKind::Breakdown {
        return PlanTerms::read(document).describe();
    }
    // It begins as a copy of the description, which its writer can cut.
    let lost = lost_sentences(&description(item), document.body());
    let words = format!(
        "it leaves out or rewords this of the wish: {}",
        text::clip(&lost.join(" … "), 300)
    );
    if lost.is_empty() { Vec::new() } else { vec![words] }
}

/// What a parent is for: the wish in its breakdown, or else its description.
pub fn goal_of(project: &Project, parent: &Item) -> String {
    let route = project.workflow().ok().map(|workflow| route_of(workflow, parent));
    let breakdown = route.and_then(|route| {
        project.workspace.documents(route, parent).load(&DocumentKind::Breakdown).ok()?
    });
    let section =
        |heading: &str| breakdown.as_ref().map(|it| text_of(it, heading)).unwrap_or_default();
    let wish = section("Wish");
    let mut goal = if wish.is_empty() { description(parent) } else { wish };
    // Approving the breakdown accepts the answers that it assumes.
    for (heading, label) in [
        ("Out of Scope", "Out of scope"),
        ("Open Questions", "Questions, with the answers that were accepted"),
    ] {
        let text = section(heading);
        if !text.is_empty() {
            goal += &format!("\n\n{label}:\n{text}");
        }
    }
    goal
}
