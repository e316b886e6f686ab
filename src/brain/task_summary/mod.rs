//! What a closed item leaves in the brain's `tasks/` folder. The same facts always give the same note.
//!
//! This file writes a summary, `keeping` saves what people added to the last one, and `reading`
//! takes from one what recall needs.

mod keeping;
mod reading;

use serde::Serialize;

pub use self::reading::{concern_of, lesson_in, section_of, subject_of};
use super::compose::{closed, head, list_section};
use super::id::listed;
use super::layout::{Layout, TASKS};
use super::lesson::{is_hollow, substance};
use crate::error::Result;
use crate::store::markdown;
use crate::store::repo::Repo;
use crate::store::secrets::mask;
use crate::store::text::clip;

pub const ERRORS_SECTION: &str = "Errors overcome";
pub const LEARNED_SECTION: &str = "Learned";
pub const FINDINGS_SECTION: &str = "Findings";
const CONTEXT_SECTION: &str = "Context";
const IMPLEMENTATION_SECTION: &str = "Implementation";
const REVIEWS_SECTION: &str = "Reviews";

/// Opens the line that lists the files that the item changed.
pub const CHANGED: &str = "Changed ";

/// The header key by which a note names the summary whose lesson it has taken over.
pub const PROMOTED_FROM: &str = "from";

/// A file of the brain.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct NoteRef {
    pub id: String,
    /// Relative to the repository root.
    pub path: String,
}

/// The facts of a closed item. Empty fields are fine.
#[derive(Debug, Clone, Default)]
pub struct TaskSummary {
    /// The item's ID.
    pub id: String,
    pub title: String,
    /// The date on which it closed.
    pub closed: String,
    pub outcome: String,
    /// What was wrong or wanted.
    pub context: String,
    pub findings: String,
    pub implementation: String,
    /// One line for each approval, waiver or verdict.
    pub reviews: Vec<String>,
    /// The nodes whose gates it passed. Only a memory server is told of them.
    pub gates: Vec<String>,
    pub learned: String,
    /// Lines of output that name the errors that the work got past.
    pub errors: Vec<String>,
    /// Its progress notes, which stop being markers now.
    pub progress: Vec<String>,
    pub tags: Vec<String>,
    /// The notes that it cited. They do not count as backlinks.
    pub cites: Vec<String>,
}

/// The ID and path of an item's summary, whether or not it has been written.
pub fn place(layout: &Layout, item: &str) -> NoteRef {
    let id =
        format!("TASK-{}", item.replace(|c: char| !c.is_alphanumeric() && !"-_.".contains(c), "-"));
    NoteRef { path: layout.path(&format!("{TASKS}/{id}.md")), id }
}

impl TaskSummary {
    /// Writes the note, with secrets masked, unless it already says the same.
    pub fn write(&self, repo: &Repo, layout: &Layout) -> Result<NoteRef> {
        let note = place(layout, &self.id);
        repo.require_no_link(&note.path)?;
        let old = repo.read(&note.path)?.unwrap_or_default();
        let text = keeping::with_edits_kept(&self.masked().render(&note.id), &old);
        if old != text {
            repo.write(&note.path, &text)?;
        }
        Ok(note)
    }

    /// Each field is masked whole, before any is cut or joined into a line.
    fn masked(&self) -> Self {
        let mut masked = self.clone();
        let Self {
            title,
            outcome,
            context,
            findings,
            implementation,
            learned,
            reviews,
            errors,
            progress,
            ..
        } = &mut masked;
        let lists = [reviews, errors, progress].into_iter().flatten();
        for text in
            [title, outcome, context, findings, implementation, learned].into_iter().chain(lists)
        {
            *text = mask(text).into_owned();
        }
        masked
    }

    fn render(&self, id: &str) -> String {
        let (tags, cites) = (listed(&self.tags), listed(&self.cites));
        let progress: Vec<String> =
            self.progress.iter().filter(|note| !is_hollow(note)).cloned().collect();
        let fields = [
            ("type", "TASK"),
            ("version", "1"),
            ("item", &self.id),
            ("created", &self.closed),
            ("tags", &tags),
            ("links", &cites),
        ];
        [
            head(id, &self.title, &fields),
            prose_section("Outcome", or(&self.outcome, "completed")),
            prose_section(CONTEXT_SECTION, substance(&self.context)),
            prose_section(FINDINGS_SECTION, substance(&self.findings)),
            prose_section(IMPLEMENTATION_SECTION, substance(&self.implementation)),
            list_section(REVIEWS_SECTION, &self.reviews),
            prose_section(LEARNED_SECTION, substance(&self.learned)),
            list_section(ERRORS_SECTION, &self.errors),
            list_section("Progress", &progress),
        ]
        .concat()
    }

    /// The consolidation thought for a memory server, whose form has every field.
    pub fn thought(&self, project: &str) -> String {
        let mut facts = self.masked();
        if !facts.gates.is_empty() {
            facts.reviews.push(format!("gates passed: {}", facts.gates.join(", ")));
        }
        format!(
            "TASK SUMMARY: {} ({project})\nOutcome: {}\nKey findings: {}\nImplementation: {}\nReviews: {}\nLearned: {}",
            clip(&facts.title, 300),
            clip(or(&facts.outcome, "completed"), 500),
            clip(or(&facts.findings, "N/A"), 200),
            clip(or(&facts.implementation, "N/A"), 2000),
            clip(or(&facts.reviews.join(", "), "N/A"), 1000),
            // The server drops a text that ends in a question mark and has no full stop.
            format_args!("{}.", clip(or(&facts.learned, "N/A"), 4000).trim_end_matches('.')),
        )
    }
}

fn or<'text>(text: &'text str, fallback: &'text str) -> &'text str {
    if text.trim().is_empty() { fallback } else { text.trim() }
}

/// A section, or nothing if there is no text. Headings in the text are moved down, to stay inside it.
fn prose_section(title: &str, text: &str) -> String {
    if text.is_empty() {
        return String::new();
    }
    let mut nested = String::new();
    for line in markdown::lines(text) {
        match markdown::heading(line.text) {
            Some((..=2, title)) if !line.is_code => nested.extend(["### ", title, "\n"]),
            _ => nested.extend([line.text, "\n"]),
        }
    }
    format!("\n## {title}\n\n{}", closed(&nested))
}
