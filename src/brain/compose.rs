//! The text of the files that the tool writes into a brain: notes, synthesis drafts and log entries.

use std::fmt::Write;

use super::id::{NoteId, listed};
use super::lines::{inert, one_line};
use super::note::Note;
use crate::store::markdown;
use crate::store::text::shell_quote;

/// The section of a draft that becomes the new note.
pub const SYNTHESIS_SECTION: &str = "Synthesis";

/// A title and its run of header comments. Blank values are left out, but for the two lists.
pub fn head(id: &str, title: &str, fields: &[(&str, &str)]) -> String {
    let mut text = format!("# {id} — {}\n", one_line(title));
    for (key, value) in
        fields.iter().filter(|(key, value)| !value.is_empty() || ["tags", "links"].contains(key))
    {
        let _ = writeln!(text, "<!-- {} -->", format!("{key}: {}", inert(value)).trim_end());
    }
    text
}

/// A body byte for byte, with a line end and with any fence that it leaves open closed.
pub fn closed(body: &str) -> String {
    let mut text = body.to_owned();
    if !text.ends_with('\n') {
        text.push('\n');
    }
    if let Some(fence) = markdown::unclosed_fence(body) {
        text.extend([fence.marks, "\n"]);
    }
    text
}

/// A section of bullets, or nothing if there are none.
pub fn list_section(title: &str, items: &[String]) -> String {
    let bullets: String = items.iter().map(|item| format!("- {}\n", inert(item))).collect();
    if bullets.is_empty() { bullets } else { format!("\n## {title}\n\n{bullets}") }
}

/// The scaffold of a note that is to replace `sources`, each given with its summary.
pub fn synthesis_draft(name: &str, sources: &[(&Note, &str)]) -> String {
    let described =
        |(note, summary): &(&Note, &str)| format!("{} ({}): {summary}", note.id, note.path);
    let questions = sources.iter().flat_map(|(note, _)| {
        note.questions.iter().map(|question| format!("{question} ({})", note.id))
    });
    let reason = shell_quote(&format!("merged into the synthesis of {name}"));
    let candidate = |(note, _): &(&Note, &str)| {
        format!("[ ] {}: `sprag brain retire {} --into NEW-ID --reason {reason}`", note.id, note.id)
    };
    format!(
        "# Draft synthesis of {name}\n<!-- version: 1 -->\n\n## {SYNTHESIS_SECTION}\n\n\
         <!-- Read every source. Write here what they show together, under ### headings. This section becomes the note. -->\n\
         {}{}{}\n<!-- Tick a source only if the synthesis holds all of it. A person reviews the list and runs the commands. -->\n",
        list_section("Sources", &sources.iter().map(described).collect::<Vec<_>>()),
        list_section("What the sources leave open", &questions.collect::<Vec<_>>()),
        list_section("Retirement candidates", &sources.iter().map(candidate).collect::<Vec<_>>()),
    )
}

/// What the timeline records of a retirement.
pub struct Retirement<'a> {
    pub id: &'a NoteId,
    pub date: &'a str,
    pub reason: &'a str,
    pub into: Option<&'a NoteId>,
    pub archived_at: Option<&'a str>,
    pub relinked: &'a [NoteId],
    /// The hand-written lines of its index entry, which exist nowhere else.
    pub entry: &'a [String],
}

impl Retirement<'_> {
    pub fn heading(&self) -> String {
        format!("### {} — RETIRE — {}", self.date, self.id)
    }

    pub fn log_entry(&self) -> String {
        let moved = self.archived_at.map_or_else(
            || "its file was already gone".to_owned(),
            |path| format!("moved to {path}"),
        );
        let into = self.into.map(|into| format!("; replaced by {into}")).unwrap_or_default();
        let mut text =
            format!("{}\n- **Key actions:** Retired {}: {moved}{into}\n", self.heading(), self.id);
        if !self.relinked.is_empty() {
            let _ = writeln!(text, "- **Files modified:** {}", listed(self.relinked));
        }
        let _ = writeln!(text, "- **Decisions made:** {}", inert(self.reason));
        if !self.entry.is_empty() {
            text.push_str("- **Its index entry:**\n");
            self.entry.iter().for_each(|line| _ = writeln!(text, "  {line}"));
        }
        text
    }
}
