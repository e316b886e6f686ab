//! One index file as sections and blocks of its own lines, so that what is not edited keeps its bytes.

use super::entry::Entry;
use crate::brain::id::NoteId;
use crate::brain::lines::{gist, header_field, line_end_fault};
use crate::store::markdown::{self, Line, comment, heading};
use crate::store::text::{newline_of, split_bom};

#[derive(Debug, Clone, PartialEq)]
pub enum BlockKind {
    /// One line that is no part of an entry.
    Line,
    /// One line of a fenced example.
    Code,
    Entry(NoteId),
    /// The master's description of a sub-index, by cluster tag.
    SubIndex(String),
}

#[derive(Debug, Clone)]
pub struct Block {
    pub kind: BlockKind,
    pub lines: Vec<String>,
    /// Where it stood when read; 0 if it is new.
    pub line: usize,
}

impl Block {
    pub fn new(kind: BlockKind, lines: Vec<String>) -> Self {
        Self { kind, lines, line: 0 }
    }

    pub fn line(text: impl Into<String>) -> Self {
        Self::new(BlockKind::Line, vec![text.into()])
    }

    /// The text of a plain line.
    pub fn text(&self) -> Option<&str> {
        self.lines.first().filter(|_| self.kind == BlockKind::Line).map(String::as_str)
    }

    pub fn is_blank(&self) -> bool {
        self.text().is_some_and(|text| text.trim().is_empty())
    }

    pub fn entry(&self) -> Option<(&NoteId, Entry<'_>)> {
        match &self.kind {
            BlockKind::Entry(id) => Some((id, Entry(&self.lines))),
            _ => None,
        }
    }
}

/// A level-two heading and what follows it. The first section of a file has no heading.
#[derive(Debug, Clone, Default)]
pub struct Section {
    /// The gist of the heading.
    pub name: String,
    pub blocks: Vec<Block>,
}

impl Section {
    /// Where the content ends: before the blank lines and the rule that close the section.
    pub fn end(&self) -> usize {
        let closes = |block: &Block| block.is_blank() || block.text().is_some_and(is_rule);
        self.blocks.iter().rposition(|block| !closes(block)).map_or(0, |at| at + 1)
    }

    /// Adds blocks at the end of the content, a blank line below it.
    pub fn append(&mut self, blocks: impl IntoIterator<Item = Block>) {
        let end = self.end();
        self.blocks.splice(end..end, std::iter::once(Block::line("")).chain(blocks));
    }

    /// Drops the italic line that says that the section is empty.
    pub fn drop_placeholder(&mut self) {
        let says_none = |text: &str| {
            text.starts_with(['_', '*'])
                && text.trim_end().ends_with(['_', '*'])
                && gist(text).starts_with("no")
        };
        if let [heading, content @ ..] = &self.blocks[..self.end()]
            && let [only] = content.iter().filter(|block| !block.is_blank()).collect::<Vec<_>>()[..]
            && heading.text().is_some()
            && only.text().is_some_and(says_none)
        {
            self.blocks.drain(1..self.end());
        }
    }
}

#[derive(Debug, Clone)]
pub struct IndexFile {
    /// Relative to the repository root.
    pub path: String,
    pub sections: Vec<Section>,
    /// Why the file cannot be rewritten safely, and the line that shows it.
    pub hazard: Option<(usize, &'static str)>,
    bom: String,
    newline: &'static str,
}

impl IndexFile {
    pub fn parse(path: &str, text: &str) -> Self {
        let (bom, text) = split_bom(text);
        let newline = newline_of(text);
        let mut sections = vec![Section::default()];
        let mut hazard = None;
        // Lines after a `###` heading, until it is known whether the entry goes on below them.
        let mut trailing: Option<usize> = None;
        for Line { text, number: line, is_code, .. } in markdown::lines(text) {
            let title = heading(text).filter(|(level, _)| !is_code && *level <= 3);
            if let Some((2, title)) = title {
                sections.push(Section { name: gist(title), blocks: Vec::new() });
            }
            if !is_code && text.starts_with("<<<<<<< ") {
                hazard.get_or_insert((line, "it holds an unresolved merge conflict"));
            }
            let last = sections.len() - 1;
            let blocks = &mut sections[last].blocks;
            let kind = if is_code { BlockKind::Code } else { kind_of(text) };
            if title.is_some()
                || !matches!(kind, BlockKind::Line | BlockKind::Code)
                || (!is_code && is_rule(text))
            {
                trailing = (title.is_some() && kind != BlockKind::Line).then_some(blocks.len() + 1);
            }
            let is_filler = !is_code && (text.trim().is_empty() || comment(text).is_some());
            blocks.push(Block { kind, lines: vec![text.to_owned()], line });
            if let Some(start) = trailing.filter(|_| !is_filler) {
                let lines: Vec<String> =
                    blocks.drain(start..).flat_map(|block| block.lines).collect();
                blocks[start - 1].lines.extend(lines);
            }
        }
        if let Some(fence) = markdown::unclosed_fence(text) {
            hazard.get_or_insert((fence.line_number, "this code fence is never closed"));
        }
        let hazard = line_end_fault(text).map(|fault| (1, fault)).or(hazard);
        Self { path: path.to_owned(), sections, hazard, bom: bom.to_owned(), newline }
    }

    pub fn render(&self) -> String {
        let lines =
            self.blocks().flat_map(|block| &block.lines).flat_map(|line| [line, self.newline]);
        std::iter::once(self.bom.as_str()).chain(lines).collect()
    }

    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        self.sections.iter().flat_map(|section| &section.blocks)
    }

    pub fn blocks_mut(&mut self) -> impl Iterator<Item = &mut Block> {
        self.sections.iter_mut().flat_map(|section| &mut section.blocks)
    }

    /// Whether entries are written one to a line.
    pub fn is_compressed(&self) -> bool {
        self.header("format").is_some_and(|format| format.starts_with("compressed"))
    }

    pub fn header(&self, key: &str) -> Option<&str> {
        let mut fields =
            self.sections[0].blocks.iter().filter_map(|block| header_field(block.text()?));
        fields.find(|field| field.0 == key).map(|field| field.1)
    }

    /// Sets a header comment, adding it below the others if it is missing.
    pub fn set_header(&mut self, key: &str, value: &str) {
        if self.header(key) == Some(value) {
            return;
        }
        let blocks = &mut self.sections[0].blocks;
        let line = Block::line(format!("<!-- {key}: {value} -->"));
        let key_of = |block: &Block| block.text().and_then(header_field).map(|field| field.0);
        match blocks.iter().position(|block| key_of(block).as_deref() == Some(key)) {
            Some(at) => blocks[at] = line,
            None => {
                let last_field = blocks.iter().rposition(|block| key_of(block).is_some());
                let title =
                    || blocks.iter().position(|block| block.text().and_then(heading).is_some());
                let at = last_field.or_else(title).map_or(blocks.len(), |at| at + 1);
                blocks.insert(at, line);
            }
        }
    }

    /// The first section whose heading opens with these words.
    pub fn section(&self, title: &str) -> Option<usize> {
        let name = gist(title);
        self.sections.iter().position(|section| section.name.starts_with(&name))
    }

    /// Finds a section, or adds it before the first of `followers` that exists.
    pub fn section_mut(&mut self, title: &str, followers: &[&str]) -> &mut Section {
        let at = self.section(title).unwrap_or_else(|| {
            let at = followers
                .iter()
                .find_map(|title| self.section(title))
                .unwrap_or(self.sections.len());
            let mut blocks = vec![Block::line(format!("## {title}"))];
            blocks.extend((at < self.sections.len()).then(|| Block::line("")));
            let before = &mut self.sections[at - 1].blocks;
            before.extend(
                before.last().is_some_and(|block| !block.is_blank()).then(|| Block::line("")),
            );
            self.sections.insert(at, Section { name: gist(title), blocks });
            at
        });
        &mut self.sections[at]
    }
}

fn is_rule(line: &str) -> bool {
    matches!(line.trim(), "---" | "***" | "___")
}

fn kind_of(line: &str) -> BlockKind {
    let kind = match heading(line) {
        Some((3, title)) => match title.strip_suffix("(Sub-Index)") {
            Some(tag) => Some(BlockKind::SubIndex(tag.trim().to_owned())),
            None => NoteId::of_file(
                title
                    .trim_start_matches(['[', '*'])
                    .split([':', ']', '*', '\u{A0}'])
                    .next()
                    .unwrap_or(title),
            )
            .map(BlockKind::Entry),
        },
        Some(_) => None,
        None => line.split_once('|').and_then(|(first, rest)| match first.strip_prefix("@SUB:") {
            Some(tag) => Some(BlockKind::SubIndex(tag.to_owned())),
            None => NoteId::parse(first).filter(|_| rest.contains("|→")).map(BlockKind::Entry),
        }),
    };
    kind.unwrap_or(BlockKind::Line)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn any_file_renders_as_it_was_read(
            text in "((## A|### LEARN-001|- \\*\\*File:\\*\\* x|<!-- c -->|---|```|L002\\|a\\|→|\\PC{0,6}|)\n){0,16}",
            crlf: bool,
        ) {
            let text = if crlf { text.replace('\n', "\r\n") } else { text };
            prop_assert_eq!(IndexFile::parse("INDEX.md", &text).render(), text);
        }
    }
}
