//! A note's entry in an index, fat or compressed. The tool keeps its facts; people write the rest.

use std::ops::Range;

use crate::brain::graph::{Graph, Node};
use crate::brain::id::{NoteId, listed};
use crate::brain::lines::{gist, inert};
use crate::store::markdown::{heading, list_item};

/// The bullets of a fat entry that follow from the notes, in the order in which they are written.
const FACTS: [&str; 6] = ["Type", "File", "Tags", "Links", "Backlinks", "Vitality"];
const SUMMARY: &str = "Summary";

/// The lines of one entry.
#[derive(Debug, Clone, Copy)]
pub struct Entry<'lines>(pub &'lines [String]);

impl Entry<'_> {
    pub fn is_compressed(self) -> bool {
        self.0.first().is_some_and(|line| heading(line).is_none())
    }

    pub fn summary(self) -> Option<String> {
        let summary = if self.is_compressed() {
            Some(CompressedEntry::parse(&self.0[0]).summary.to_owned())
        } else {
            self.field(SUMMARY)
        };
        summary.filter(|summary| !summary.is_empty())
    }

    /// Every line that no rebuild could recover.
    pub fn own_text(self) -> Vec<String> {
        if self.is_compressed() {
            let line = CompressedEntry::parse(&self.0[0]);
            return vec![format!("- **{SUMMARY}:** {}{}", line.summary, line.remarks)];
        }
        let facts: Vec<_> = FACTS.iter().filter_map(|label| self.span(label)).collect();
        let own = self
            .0
            .iter()
            .enumerate()
            .skip(1)
            .filter(|(at, _)| !facts.iter().any(|span| span.contains(at)));
        own.map(|(_, line)| line.clone()).collect()
    }

    /// The words of the hand-written lines other than the summary, without their labels.
    pub fn remarks(self) -> String {
        if self.is_compressed() {
            return CompressedEntry::parse(&self.0[0])
                .remarks
                .replace("|d:", " ")
                .replace("|i:", " ")
                .replace("|!", " ");
        }
        let own = self.own_text();
        let values = own.iter().map(|line| bullet(line).unwrap_or(("", line)));
        let values = values.filter(|(label, value)| {
            *label != SUMMARY && !matches!(gist(value).as_str(), "" | "na" | "none")
        });
        values.map(|(_, value)| value).collect::<Vec<_>>().join("\n")
    }

    /// The value of the bullet `- **label:** value`.
    pub fn field(self, label: &str) -> Option<String> {
        let lines = &self.0[self.span(label)?];
        let rest = lines[1..].iter().map(|line| line.trim());
        Some(
            bullet(&lines[0])
                .map(|bullet| bullet.1)
                .into_iter()
                .chain(rest)
                .collect::<Vec<_>>()
                .join(" "),
        )
    }

    /// The lines of a bullet: its own, and the indented ones below.
    fn span(self, label: &str) -> Option<Range<usize>> {
        let start = self.0.iter().position(|line| {
            bullet(line).is_some_and(|bullet| bullet.0.eq_ignore_ascii_case(label))
        })?;
        let goes_on = |line: &&String| {
            line.starts_with([' ', '\t'])
                && list_item(line.trim()).is_none()
                && !line.trim().is_empty()
        };
        Some(start..start + 1 + self.0[start + 1..].iter().take_while(goes_on).count())
    }
}

fn bullet(line: &str) -> Option<(&str, &str)> {
    let (label, value) = list_item(line.trim_start())?.strip_prefix("**")?.split_once("**")?;
    Some((label.trim_end_matches(':').trim(), value.strip_prefix(':').unwrap_or(value).trim()))
}

/// Sets a bullet. A missing one goes below the last of those that `order` puts before it.
pub fn set_field(lines: &mut Vec<String>, label: &str, value: &str, order: &[&str]) {
    let entry = Entry(lines);
    if entry.field(label).as_deref() == Some(value) {
        return;
    }
    let span = entry.span(label).unwrap_or_else(|| {
        let earlier = order.iter().take_while(|earlier| **earlier != label);
        let at = earlier
            .filter_map(|earlier| entry.span(earlier))
            .map(|span| span.end)
            .max()
            .unwrap_or(1);
        at..at
    });
    lines.splice(span, [format!("- **{label}:** {value}")]);
}

/// `L012|tags|→links|←backlinks|v:9.0|summary|d:…`. Pipes in the text are not escaped.
struct CompressedEntry<'line> {
    tags: &'line str,
    links: &'line str,
    backlinks: &'line str,
    summary: &'line str,
    remarks: &'line str,
}

impl<'line> CompressedEntry<'line> {
    fn parse(line: &'line str) -> Self {
        let mut fields = line.splitn(5, '|').skip(1);
        let [tags, links, backlinks, text] = [(); 4].map(|()| fields.next().unwrap_or_default());
        let text = text
            .strip_prefix("v:")
            .and_then(|rest| rest.split_once('|'))
            .map_or(text, |(_, text)| text);
        let end = ["|d:", "|i:", "|!"]
            .iter()
            .filter_map(|mark| text.find(mark))
            .min()
            .unwrap_or(text.len());
        Self { tags, links, backlinks, summary: &text[..end], remarks: &text[end..] }
    }
}

/// What an entry has to say of its note.
pub struct Facts<'a> {
    pub graph: &'a Graph,
    pub node: &'a Node,
    /// The note's path within the brain.
    pub file: &'a str,
    /// Entries of a sub-index show their vitality.
    pub in_sub_index: bool,
    /// Replaces the summary. Given only where nobody has written one.
    pub summary: Option<&'a str>,
}

impl Facts<'_> {
    pub fn new_entry(&self, compressed: bool) -> Vec<String> {
        let note = &self.node.note;
        let issues = Some(inert(&note.questions.join("; "))).filter(|issues| !issues.is_empty());
        let mut lines = if compressed {
            vec![format!(
                "{}||→∅|←∅|{}",
                note.id.short(),
                issues.map(|issues| format!("|!{issues}")).unwrap_or_default()
            )]
        } else {
            vec![
                format!("### {}", note.id),
                format!("- **Known issues:** {}", issues.as_deref().unwrap_or("_(none)_")),
            ]
        };
        self.update(&mut lines);
        lines
    }

    pub fn update(&self, lines: &mut Vec<String>) {
        if Entry(lines).is_compressed() {
            lines[0] = self.compressed(&CompressedEntry::parse(&lines[0]));
            return;
        }
        let (note, old) = (&self.node.note, Entry(lines));
        // Where the header is silent, the entry is the only record.
        let list = |label: &str, stated: Option<String>| match (stated, old.field(label)) {
            (Some(new), _) if !new.is_empty() => new,
            (None, Some(old)) => old,
            (_, Some(old)) if is_remark(&old) && NoteId::mentioned_in(&old).next().is_none() => old,
            _ => "_(none)_".to_owned(),
        };
        let backlinks = match self.graph.ids(&self.node.inbound) {
            ids if ids.is_empty() => String::new(),
            ids => format!("{} _({} inbound)_", listed(&ids), ids.len()),
        };
        let values = [
            Some(note.id.kind.to_string()),
            Some(self.file.to_owned()),
            Some(list("Tags", note.tags.as_ref().map(listed))),
            Some(list("Links", self.links(NoteId::to_string).map(listed))),
            Some(list("Backlinks", Some(backlinks))),
            (self.in_sub_index || old.span("Vitality").is_some())
                .then(|| format!("{:.1}", self.node.vitality())),
        ];
        for (label, value) in
            FACTS.iter().zip(values).filter_map(|(label, value)| Some((label, value?)))
        {
            set_field(lines, label, &value, &FACTS);
        }
        if let Some(summary) = self.summary {
            set_field(lines, SUMMARY, summary, &FACTS);
        }
    }

    fn compressed(&self, old: &CompressedEntry) -> String {
        let list = |arrow: char, new: Option<Vec<String>>, old: &str| {
            let said: Vec<_> = NoteId::mentioned_in(old).map(|id| id.short()).collect();
            match new {
                Some(new) if new != said && new.is_empty() => format!("{arrow}∅"),
                Some(new) if new != said => format!("{arrow}{}", new.join(",")),
                _ => old.to_owned(),
            }
        };
        let note = &self.node.note;
        let tags = note
            .tags
            .as_ref()
            .map_or_else(|| old.tags.to_owned(), |tags| tags.join(",").replace('|', "/"));
        let links = list('→', self.links(NoteId::short), old.links);
        let backlinks = list(
            '←',
            Some(self.graph.ids(&self.node.inbound).iter().map(NoteId::short).collect()),
            old.backlinks,
        );
        let vitality = if self.in_sub_index {
            format!("v:{:.1}|", self.node.vitality())
        } else {
            String::new()
        };
        let summary = self
            .summary
            .map_or_else(|| old.summary.to_owned(), |summary| summary.replace('|', "/"));
        format!("{}|{tags}|{links}|{backlinks}|{vitality}{summary}{}", note.id.short(), old.remarks)
    }

    fn links(&self, spell: fn(&NoteId) -> String) -> Option<Vec<String>> {
        self.node.note.links.as_ref()?;
        let broken = self.node.broken.iter().filter_map(|link| NoteId::parse(&link.target));
        Some(
            self.graph
                .ids(&self.node.outbound)
                .into_iter()
                .chain(broken)
                .map(|id| spell(&id))
                .chain(self.node.decisions.iter().cloned())
                .collect(),
        )
    }
}

fn is_remark(value: &str) -> bool {
    value.starts_with(['_', '*', '(']) || gist(value) == "none"
}
