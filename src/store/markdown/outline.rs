//! The headings, sections and checkboxes of a Markdown text. What stands in a code fence or an
//! HTML comment is none of them.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::fences::without_nested_fences;
use super::syntax::{COMMENT_CLOSE, COMMENT_OPEN};
use crate::store::text::line_at;

#[derive(Debug)]
pub struct Outline<'a> {
    text: &'a str,
    start: usize,
    pub headings: Vec<Heading>,
    fences: Vec<Range<usize>>,
    code_spans: Vec<Range<usize>>,
    comments: Vec<Range<usize>>,
}

#[derive(Debug)]
pub struct Heading {
    pub level: usize,
    pub title: String,
    /// The heading's own line, with its line end.
    pub span: Range<usize>,
}

/// A heading and all up to the next heading of its level or above.
#[derive(Debug, Clone)]
pub struct Section {
    pub line: usize,
    /// Where its heading begins.
    pub start: usize,
    pub body: Range<usize>,
}

#[derive(Debug)]
pub struct Checkbox<'a> {
    /// The offset of the character between the brackets.
    pub mark: usize,
    pub checked: bool,
    /// The whole line that holds the box.
    pub line_text: &'a str,
}

impl<'a> Checkbox<'a> {
    /// The words after the box.
    pub fn label(&self) -> &'a str {
        self.line_text.split_once("] ").map_or("", |(_, label)| label)
    }
}

impl<'a> Outline<'a> {
    /// Reads `text` from offset `start`; all offsets are into the whole of `text`.
    pub fn new(text: &'a str, start: usize) -> Self {
        let (headings, fences, code_spans, comments) = Default::default();
        let mut outline = Self { text, start, headings, fences, code_spans, comments };
        let source = without_nested_fences(&text[start..]);
        let mut heading: Option<Heading> = None;
        for (event, range) in Parser::new_ext(&source, Options::ENABLE_TABLES).into_offset_iter() {
            let span = start + range.start..start + range.end;
            match event {
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => outline.fences.push(span),
                // A bare `---` under a line of prose is a rule between sections to most writers.
                Event::Start(Tag::Heading { .. })
                    if source[range].trim_end().ends_with("\n---") => {}
                Event::Start(Tag::Heading { level, .. }) => {
                    heading = Some(Heading { level: level as usize, title: String::new(), span });
                }
                Event::End(TagEnd::Heading(_)) => outline.headings.extend(heading.take()),
                Event::Text(words) => {
                    if let Some(heading) = &mut heading {
                        heading.title.push_str(&words);
                    }
                }
                Event::Code(words) => {
                    if let Some(heading) = &mut heading {
                        heading.title.push_str(&words);
                    }
                    outline.code_spans.push(span);
                }
                _ => {}
            }
        }
        outline.find_comments();
        outline.headings.retain(|heading| !within(&outline.comments, heading.span.start));
        outline
    }

    fn find_comments(&mut self) {
        let mut at = self.start;
        while let Some(found) = self.text[at..].find(COMMENT_OPEN) {
            let open = at + found;
            at = open + COMMENT_OPEN.len();
            if !self.is_fenced(open) && !within(&self.code_spans, open) {
                at = match self.text[at..].find(COMMENT_CLOSE) {
                    Some(close) => at + close + COMMENT_CLOSE.len(),
                    None => self.text.len(),
                };
                self.comments.push(open..at);
            }
        }
    }

    pub fn is_fenced(&self, offset: usize) -> bool {
        within(&self.fences, offset)
    }

    pub fn line_at(&self, offset: usize) -> usize {
        line_at(self.text, offset)
    }

    /// All of the text that was read.
    pub fn whole(&self) -> Range<usize> {
        self.start..self.text.len()
    }

    /// The section whose heading is `name`, or else starts with it, in any letter case. `name` may
    /// carry its `##` and may give alternatives, as in `Options|Considered Options`.
    pub fn section(&self, name: &str) -> Option<Section> {
        let names: Vec<String> = name.split('|').map(comparable).collect();
        let rank = |(index, heading): (usize, &Heading)| {
            let title = comparable(&heading.title);
            let rest = names.iter().filter_map(|name| title.strip_prefix(name.as_str()));
            let rest = rest.filter(|rest| !rest.starts_with(char::is_alphanumeric));
            let is_exact = rest.map(str::is_empty).max()?;
            // The title of a document may start with any word.
            let is_title = heading.level == 1 && index == 0;
            (is_exact || !is_title).then_some((is_title, heading.level, !is_exact, index))
        };
        let (.., index) = self.headings.iter().enumerate().filter_map(rank).min()?;
        Some(self.section_at(index))
    }

    /// The section under `self.headings[index]`.
    pub fn section_at(&self, index: usize) -> Section {
        let heading = &self.headings[index];
        let next = self.headings[index + 1..].iter().find(|next| next.level <= heading.level);
        let end = next.map_or(self.text.len(), |next| next.span.start);
        let start = heading.span.start;
        Section { line: self.line_at(start), start, body: heading.span.end..end }
    }

    /// The text of `range` without its HTML comments.
    pub fn visible(&self, range: Range<usize>) -> String {
        let mut visible = String::new();
        let mut at = range.start;
        for comment in self.comments.iter().filter(|c| c.end > range.start && c.start < range.end) {
            visible.push_str(&self.text[at..comment.start.max(at)]);
            at = comment.end.min(range.end);
        }
        visible + &self.text[at..range.end]
    }

    /// The boxes in `range`: list items at any depth, and table cells.
    pub fn checkboxes(&self, range: Range<usize>) -> Vec<Checkbox<'a>> {
        let mut boxes = Vec::new();
        let mut line_start = range.start;
        for line in self.text[range].split_inclusive('\n') {
            for (open, _) in line.match_indices('[') {
                let mark = line_start + open + 1;
                let Some((checked, after)) = box_state(&line[open + 1..]) else { continue };
                let hidden = [&self.fences, &self.code_spans, &self.comments];
                if opens_item_or_cell(&line[..open], after)
                    && !hidden.iter().any(|r| within(r, mark))
                {
                    boxes.push(Checkbox { mark, checked, line_text: line.trim() });
                }
            }
            line_start += line.len();
        }
        boxes
    }
}

fn within(sorted: &[Range<usize>], offset: usize) -> bool {
    sorted
        .get(sorted.partition_point(|range| range.end <= offset))
        .is_some_and(|r| r.start <= offset)
}

/// A heading in lower case, without hashes, numbering, symbols or a closing colon.
fn comparable(title: &str) -> String {
    let words = title.trim_start_matches(|c: char| !c.is_alphabetic());
    let words = if words.is_empty() { title.trim_start_matches('#') } else { words };
    words
        .trim_end()
        .trim_end_matches(':')
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
        .to_lowercase()
}

/// Whether the text after a `[` is a ticked or an open box, and what follows the box.
fn box_state(rest: &str) -> Option<(bool, &str)> {
    let close = rest.bytes().take(5).position(|byte| byte == b']')?;
    let checked = match rest[..close].trim() {
        "x" | "X" | "✓" | "✔" => true,
        "" | "-" | "~" | "?" | "/" => false,
        _ => return None,
    };
    Some((checked, &rest[close + 1..])).filter(|(_, after)| !after.starts_with(['(', '[']))
}

fn opens_item_or_cell(before: &str, after: &str) -> bool {
    let before = before.trim_end();
    let in_cell = (before.ends_with('|') && !before.ends_with("\\|"))
        || (before.is_empty() && after.trim_start().starts_with('|'));
    let is_bullet = |word: &str| {
        let number = word.strip_suffix(['.', ')']);
        matches!(word, "-" | "*" | "+") || number.is_some_and(|n| n.parse::<u32>().is_ok())
    };
    let mut markers = before.trim_start_matches(['>', ' ', '\t']).split_whitespace().peekable();
    in_cell || (markers.peek().is_some() && markers.all(is_bullet))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn section(text: &str, name: &str) -> Option<String> {
        let outline = Outline::new(text, 0);
        outline.section(name).map(|section| outline.visible(section.body).trim().to_owned())
    }

    fn ticks(text: &str) -> Vec<bool> {
        let outline = Outline::new(text, 0);
        outline.checkboxes(outline.whole()).iter().map(|found| found.checked).collect()
    }

    #[test]
    fn fenced_and_commented_headings_are_not_headings() {
        for fence in ["```", "~~~"] {
            let text = format!("## Plan\n{fence}\n# install\n## Findings\n{fence}\nprose\n");
            assert_eq!(section(&text, "Findings"), None);
            assert!(section(&text, "## Plan").unwrap().ends_with("prose"));
        }
        assert_eq!(section("text <!--\n\n## Findings\n-->\n", "Findings"), None);
    }

    #[test]
    fn a_heading_after_nested_fences_is_found() {
        let text = "## Design\n```markdown\n```sh\nls\n```\n## Not this\n```\n## Truth\nyes\n";
        assert_eq!(section(text, "Truth").as_deref(), Some("yes"));
        assert_eq!(section(text, "Not this"), None);
    }

    #[test]
    fn headings_match_by_their_start() {
        let text = "# Demo app\n## Decision Drivers\na\n## 2. DECISION:\nb\n---\n### Why\nc\n## Tests First (TDD)\nd\n";
        assert_eq!(section(text, "Decision").as_deref(), Some("b\n---\n### Why\nc"));
        assert_eq!(section(text, "Tests First").as_deref(), Some("d"));
        assert_eq!(section(text, "Demo"), None);
        assert_eq!(section(text, "Test"), None);
    }

    #[test]
    fn boxes_are_counted_in_lists_and_cells_only() {
        assert_eq!(
            ticks("- [x] ship\n        - [ ] test\n1. [X] a\n> - [] b\n"),
            [true, false, true, false]
        );
        assert_eq!(ticks("| a \\| b | [ ] | [x] |\n"), [false, true]);
        assert!(
            ticks("```\n- [ ] a\n```\n<!--\n- [ ] b\n-->\n- [x](link) `| [ ] |` a[ ]\n").is_empty()
        );
    }
}
