//! Line-by-line reading of the brain's Markdown: code fences, header comments and headings.
//!
//! `store::markdown::Outline` parses a whole text as CommonMark. The index and the notes are edited a
//! line at a time and must know of a fence left open, which that parser closes without a word.

/// Follows code fences through a file.
#[derive(Debug, Default)]
pub struct Fences(Option<(char, usize)>);

impl Fences {
    /// Whether this line, the next of the file, is code or one of its fences.
    pub fn is_code(&mut self, line: &str) -> bool {
        let line = line.trim();
        let mark = line.chars().next().filter(|c| matches!(c, '`' | '~'));
        let run = mark.map(|mark| (mark, line.len() - line.trim_start_matches(mark).len()));
        let was_open = self.0.is_some();
        match (self.0, run) {
            (None, Some((mark, length @ 3..))) if !line[length..].contains('`') => {
                self.0 = Some((mark, length))
            }
            (Some(open), Some((mark, length)))
                if mark == open.0 && length >= open.1 && length == line.len() =>
            {
                self.0 = None
            }
            _ => {}
        }
        was_open || self.0.is_some()
    }

    pub fn is_open(&self) -> bool {
        self.0.is_some()
    }

    /// The line that would close the open fence.
    pub fn closer(&self) -> Option<String> {
        self.0.map(|(mark, length)| mark.to_string().repeat(length))
    }
}

/// The complaint about a text whose lines cannot be told apart, if it is one.
pub fn line_end_fault(text: &str) -> Option<&'static str> {
    let inner = text.trim_end();
    (inner.contains('\r') && !inner.contains('\n'))
        .then_some("ends its lines with CR alone; save it with LF or CRLF")
}

/// The text of a line that is one HTML comment.
pub fn comment(line: &str) -> Option<&str> {
    Some(line.trim().strip_prefix("<!--")?.strip_suffix("-->")?.trim())
}

/// The key, in lower case, and the value of a line such as `<!-- tags: a, b -->`.
pub fn header_field(line: &str) -> Option<(String, &str)> {
    let (key, value) = comment(line)?.split_once([':', '：'])?;
    Some((key.trim().to_lowercase(), value.trim()))
}

/// The level and text of a line such as `## Tensions`.
pub fn heading(line: &str) -> Option<(usize, &str)> {
    let line = Some(line.trim_start_matches(' ')).filter(|bare| line.len() - bare.len() < 4)?;
    let text = line.trim_start_matches('#');
    let level = line.len() - text.len();
    let text = text.strip_prefix(char::is_whitespace).filter(|_| (1..=6).contains(&level))?.trim();
    let unclosed = text.trim_end_matches('#');
    Some((level, if unclosed.ends_with(' ') { unclosed.trim_end() } else { text }))
}

/// The text of a bullet or a numbered item.
pub fn list_item(line: &str) -> Option<&str> {
    let numbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = if numbered.len() < line.len() {
        numbered.strip_prefix(['.', ')'])
    } else {
        line.strip_prefix(['-', '*', '+'])
    };
    rest?.strip_prefix(char::is_whitespace).map(str::trim)
}

/// A text on one line, without control characters.
pub fn one_line(text: &str) -> String {
    let words =
        text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ")
}

/// A text on one line that can neither open nor close an HTML comment.
pub fn inert(text: &str) -> String {
    one_line(text).replace("<!--", "&lt;!--").replace("-->", "--&gt;")
}

/// What two wordings of a label or a question share: letters and digits in lower case.
pub fn gist(text: &str) -> String {
    let gist: String =
        text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect();
    if gist.is_empty() { text.trim().to_owned() } else { gist }
}

/// The items listed under each heading whose gist `wanted` accepts, less those struck through.
pub fn items_under(text: &str, wanted: impl Fn(&str) -> bool) -> Vec<String> {
    let mut items: Vec<String> = Vec::new();
    let (mut fences, mut level, mut item_indent, mut continues) =
        (Fences::default(), None, None, false);
    for line in text.lines().filter(|line| !fences.is_code(line)) {
        let indent = line.len() - line.trim_start().len();
        if let Some((found, title)) = heading(line) {
            level = level.filter(|level| found > *level).or(wanted(&gist(title)).then_some(found));
            (item_indent, continues) = (None, false);
        } else if level.is_none() || line.trim().is_empty() {
            continues = false;
        } else if let Some(item) = list_item(line.trim_start()) {
            continues = indent <= *item_indent.get_or_insert(indent);
            items.extend(continues.then(|| item.trim_start_matches("[ ] ").to_owned()));
        } else if let Some(item) = items.last_mut().filter(|_| continues && comment(line).is_none())
        {
            *item = format!("{item} {}", line.trim());
        }
    }
    let is_settled = |item: &str| ["~~", "[x]", "[X]"].iter().any(|mark| item.starts_with(mark));
    items.retain(|item| !is_settled(item) && !matches!(gist(item).as_str(), "" | "none" | "na"));
    items
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_only_the_open_items_of_the_section() {
        let text = "- no\n## Open Questions\n1. One\n   wrapped?\n   - detail\n2. ~~Done~~\n````\n```\n- code\n````\n### More\n* Two\n## Next\n- no\n";
        assert_eq!(items_under(text, |title| title == "openquestions"), ["One wrapped?", "Two"]);
    }
}
