//! Markdown. Git's merge of lines stands where it is clean; elsewhere sections are matched by
//! heading, and within one the list items and table rows by what they are about.

use super::parts::Parts;
use super::{Merged, Merger, Sides, index_lines};
use crate::error::Result;
use crate::store::markdown::{self, Outline};

const GAP: &str = "gap before ";
const PROSE: &str = "prose ";
const ENTRY: &str = "entry ";

impl Merger<'_> {
    pub(super) fn merge_body(&self, texts: Sides<&str>) -> Result<Merged> {
        if let Some(text) = texts.agreed() {
            return Ok(Merged::clean(text));
        }
        let by_lines = (self.by_lines)(texts)?;
        let ended = texts.map(|text| {
            if text.is_empty() || text.ends_with('\n') {
                text.to_owned()
            } else {
                format!("{text}\n")
            }
        });
        let sections = ended.as_ref().map(|text| sections(text));
        // In an index, both sides retiring one entry and adding others is no rewording.
        if by_lines.is_clean
            || sections.is_ambiguous(|name| !self.is_index || name.starts_with("## "))
        {
            return Ok(by_lines);
        }
        let mut ends_in_gap = true;
        let merged = sections.merge(|_, texts| {
            let mut section = self.merge_section(texts)?;
            if !section.text.is_empty() {
                let is_new = texts.base.is_none() && texts.ours.is_none();
                if is_new && !ends_in_gap {
                    section.text.insert(0, '\n');
                }
                ends_in_gap = section.text.ends_with("\n\n");
            }
            Some(section)
        });
        let mut merged = merged.unwrap_or(by_lines);
        if self.is_index && merged.is_clean {
            merged.text = index_lines::renumber_rows(&merged.text);
        }
        Ok(merged)
    }

    fn merge_section(&self, texts: Sides<Option<&str>>) -> Option<Merged> {
        if let Some(text) = texts.agreed() {
            return Some(Merged::clean(text.unwrap_or_default()));
        }
        let whole = texts.map(Option::unwrap_or_default);
        if texts.ours.is_none() || texts.theirs.is_none() {
            // A section's last blank line comes and goes with the section after it.
            let agreed = whole.map(str::trim_end).agreed();
            return Some(
                agreed
                    .map_or_else(|| self.conflict(whole.ours, whole.theirs), |_| Merged::clean("")),
            );
        }
        let by_lines = (self.by_lines)(whole).ok()?;
        Some(if by_lines.is_clean {
            by_lines
        } else {
            self.merge_entries(whole).unwrap_or(by_lines)
        })
    }

    /// Merges a section whose prose at most one side changed.
    fn merge_entries(&self, texts: Sides<&str>) -> Option<Merged> {
        let named = texts.map(|text| self.named_lines(text));
        let prose = named.as_ref().map(|lines| {
            lines.iter().filter(|(name, _)| name.starts_with(PROSE)).collect::<Vec<_>>()
        });
        prose.agreed()?;
        let lines = named.map(Parts::new);
        if lines.is_ambiguous(|name| {
            !name.starts_with(GAP) && (!self.is_index || !name.starts_with(PROSE))
        }) {
            return None;
        }
        lines.merge(|name, texts| match texts.agreed() {
            Some(text) => Some(Merged::clean(text.unwrap_or_default())),
            None if name.starts_with(GAP) => Some(Merged::clean(texts.ours.unwrap_or_default())),
            None if self.is_index => index_lines::merge(texts).map(Merged::clean),
            None => None,
        })
    }

    /// Each line, with the indented prose that continues it, under a name that survives an edit.
    fn named_lines<'t>(&self, text: &'t str) -> Vec<(String, &'t str)> {
        let outline = Outline::new(text, 0);
        let mut named: Vec<(String, std::ops::Range<usize>)> = Vec::new();
        let mut start = 0;
        for line in text.split_inclusive('\n') {
            let range = start..start + line.len();
            start = range.end;
            let indexed = index_lines::name(line).filter(|_| self.is_index);
            let entry =
                indexed.or_else(|| entry_name(line)).filter(|_| !outline.is_fenced(range.start));
            match (entry, named.last_mut()) {
                (Some(name), _) => named.push((format!("{ENTRY}{name}"), range)),
                _ if line.trim().is_empty() => named.push((GAP.to_owned(), range)),
                (_, Some((name, above)))
                    if name.starts_with(ENTRY) && line.starts_with([' ', '\t']) =>
                {
                    above.end = range.end;
                }
                _ => named.push((format!("{PROSE}{line}"), range)),
            }
        }
        let mut following = String::new();
        for (name, _) in named.iter_mut().rev() {
            if name == GAP {
                name.push_str(&following);
            } else {
                following = crate::store::text::digest(&*name);
            }
        }
        named.into_iter().map(|(name, range)| (name, &text[range])).collect()
    }
}

/// A list item is named by its text, less its box; a table row by all of it.
fn entry_name(line: &str) -> Option<String> {
    let line = line.trim();
    if line.starts_with('|') {
        return Some(line.to_owned());
    }
    let item = ["- ", "* ", "+ "].iter().find_map(|bullet| line.strip_prefix(bullet))?;
    Some(
        ["[ ]", "[x]", "[X]"]
            .iter()
            .find_map(|tick| item.strip_prefix(tick))
            .unwrap_or(item)
            .to_owned(),
    )
}

/// Cuts before each heading, and before a rule, which belongs to neither neighbour.
fn sections(text: &str) -> Parts<'_> {
    let outline = Outline::new(text, 0);
    let (mut starts, mut start, mut follows_gap) = (Vec::new(), 0, true);
    for line in text.split_inclusive('\n') {
        let is_heading = line.starts_with('#') && markdown::heading(line).is_some();
        if (is_heading || (follows_gap && line.trim_end() == "---")) && !outline.is_fenced(start) {
            starts.push((line.trim_end().to_owned(), start));
        }
        follows_gap = line.trim().is_empty();
        start += line.len();
    }
    for at in 1..starts.len() {
        if starts[at - 1].0 == "---" {
            starts[at - 1].0 = format!("rule before {}", starts[at].0);
        }
    }
    Parts::cut(text, starts)
}
