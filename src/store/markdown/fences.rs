//! Code fences: which lines of a text are code, and whether a fence is left open.

use std::borrow::Cow;

#[derive(Debug, Clone, Copy)]
pub struct Line<'a> {
    /// Without its line end.
    pub text: &'a str,
    /// The offset of its first byte.
    pub start: usize,
    /// From 1.
    pub number: usize,
    /// Whether it is a fence, or stands between two.
    pub is_code: bool,
}

/// A line that can open or close a block of code.
#[derive(Debug, Clone, Copy)]
pub struct Fence<'a> {
    /// Its backticks or tildes. A line of the same marks closes the block that it opens.
    pub marks: &'a str,
    pub line_number: usize,
    /// Whether words such as `sh` follow the marks, so that it cannot close a block.
    has_label: bool,
}

impl<'a> Fence<'a> {
    fn parse(line: &'a str, line_number: usize) -> Option<Self> {
        let (marks, label) = split_marks(line.trim())?;
        // A backtick further on makes the line prose that starts with inline code.
        if label.contains('`') {
            return None;
        }
        Some(Self { marks, line_number, has_label: !label.is_empty() })
    }

    fn closes(&self, opening: &Self) -> bool {
        !self.has_label && self.marks.starts_with(opening.marks)
    }
}

/// The three or more backticks or tildes that a line starts with, and the rest of it.
fn split_marks(line: &str) -> Option<(&str, &str)> {
    let rest = line.trim_start_matches(if line.starts_with('~') { '~' } else { '`' });
    let length = line.len() - rest.len();
    if length >= 3 { Some(line.split_at(length)) } else { None }
}

pub fn starts_with_fence_marks(line: &str) -> bool {
    split_marks(line).is_some()
}

/// The lines of `text`, each marked as code or not.
pub fn lines(text: &str) -> Lines<'_> {
    Lines { text, offset: 0, number: 0, open: None }
}

/// The fence that is still open at the end of `text`.
pub fn unclosed_fence(text: &str) -> Option<Fence<'_>> {
    let mut lines = lines(text);
    while lines.next().is_some() {}
    lines.open
}

pub struct Lines<'a> {
    text: &'a str,
    offset: usize,
    number: usize,
    open: Option<Fence<'a>>,
}

impl<'a> Iterator for Lines<'a> {
    type Item = Line<'a>;

    fn next(&mut self) -> Option<Line<'a>> {
        let start = self.offset;
        let with_line_end = self.text[start..].split_inclusive('\n').next()?;
        let text = with_line_end.lines().next()?;
        self.offset += with_line_end.len();
        self.number += 1;

        let fence = Fence::parse(text, self.number);
        let is_code = self.open.is_some() || fence.is_some();
        match (self.open, fence) {
            (None, _) => self.open = fence,
            (Some(opening), Some(fence)) if fence.closes(&opening) => self.open = None,
            (Some(_), _) => {}
        }
        Some(Line { text, start, number: self.number, is_code })
    }
}

/// Blanks fences that stand inside a fence of the same length. CommonMark has no such nesting, but
/// people write it, and a strict reading takes the rest of their file for code.
pub(super) fn without_nested_fences(text: &str) -> Cow<'_, str> {
    let mut open: Vec<Fence<'_>> = Vec::new();
    let mut nested = Vec::new();
    for line in lines(text) {
        let Some(fence) = Fence::parse(line.text, line.number) else { continue };
        let Some(outermost) = open.first() else {
            open.push(fence);
            continue;
        };
        if fence.marks == outermost.marks && (fence.has_label || open.len() > 1) {
            let start = line.start + line.text.len() - line.text.trim_start().len();
            nested.push(start..start + fence.marks.len());
            if fence.has_label {
                open.push(fence);
            } else {
                open.pop();
            }
        } else if fence.closes(outermost) {
            open.clear();
        }
    }
    if !open.is_empty() || nested.is_empty() {
        return Cow::Borrowed(text);
    }
    let mut blanked = text.to_owned();
    for range in nested {
        blanked.replace_range(range.clone(), &".".repeat(range.len()));
    }
    Cow::Owned(blanked)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_runs_from_a_fence_to_one_at_least_as_long() {
        // The text, its lines of prose, and the line and marks of a fence left open.
        for (text, prose, unclosed) in [
            ("a\n```sh\nb\n```\nc", "a c", None),
            ("a\r\n  ~~~\r\nb\r\n~~~~ \r\nc\r\n", "a c", None),
            ("```a``` b\nc", "```a``` b c", None),
            ("a\n````\n```\nb", "a", Some((2, "````"))),
            ("```\n~~~\n```sh\nb", "", Some((1, "```"))),
            ("```\n```\na\n~~~", "a", Some((4, "~~~"))),
        ] {
            let found: Vec<&str> =
                lines(text).filter(|line| !line.is_code).map(|line| line.text).collect();
            assert_eq!(found.join(" "), prose, "{text}");
            let fence = unclosed_fence(text);
            assert_eq!(fence.map(|fence| (fence.line_number, fence.marks)), unclosed, "{text}");
        }
    }
}
