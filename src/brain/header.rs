//! The head of a note: its title, and its fields in comments, in front matter or in both.

use std::ops::Range;

use crate::error::Problem;
use crate::store::document::Document;
use crate::store::markdown::{COMMENT_OPEN, heading, leading_comment};
use crate::store::text::{line_at, without_bom};

#[derive(Debug)]
pub struct Field {
    /// In lower case.
    pub key: String,
    pub value: String,
    pub line: usize,
    /// Where the value stands in the file. Front matter is edited through [`Document`] instead.
    pub span: Option<Range<usize>>,
}

#[derive(Debug, Default)]
pub struct Header {
    pub title: Option<String>,
    pub fields: Vec<Field>,
    /// The offset of the first text that is neither title nor field.
    pub body_start: usize,
    /// Why the front matter, or the file, could not be read properly.
    pub problem: Option<Problem>,
}

impl Header {
    /// Only the head is read: a comment further down is prose.
    pub fn parse(path: &str, text: &str) -> Self {
        let mut header = Self::default();
        match Document::parse(path, text.to_owned()) {
            Ok(document) => {
                header.body_start = text.len() - document.body().len();
                for (key, value) in document.fields().entries() {
                    let (line, key) = (document.line_of(key), key.key().to_lowercase());
                    header.fields.push(Field {
                        key,
                        value: as_comment_value(&value.to_json()),
                        line,
                        span: None,
                    });
                }
            }
            Err(problem) => header.problem = Some(problem),
        }
        if let Some(fault) = super::lines::line_end_fault(text) {
            header.problem = Some(Problem::unreadable(path, 1, fault));
        }
        while let Some(end) = header.read_next(text) {
            header.body_start = end;
        }
        header
    }

    /// Reads a title or a comment if that is what comes next, and returns where it ends.
    fn read_next(&mut self, text: &str) -> Option<usize> {
        let rest = without_bom(&text[self.body_start..]).trim_start();
        let start = text.len() - rest.len();
        if rest.starts_with(COMMENT_OPEN) {
            let (inside, after) = leading_comment(rest)?;
            let end = start + COMMENT_OPEN.len() + inside.len();
            if let Some((key, value)) = inside.split_once([':', '：']) {
                // Counting from the last field keeps a head of many comments linear.
                let last = self
                    .fields
                    .last()
                    .and_then(|field| Some((field.line, field.span.as_ref()?.start)));
                let (line, from) = last.unwrap_or((1, 0));
                let span = end - value.len()..end;
                let line = line + line_at(&text[from..], span.start - from) - 1;
                let (key, value) = (key.trim().to_lowercase(), value.trim().to_owned());
                self.fields.push(Field { key, value, line, span: Some(span) });
            }
            return Some(text.len() - after.len());
        }
        let mut lines = rest.split_inclusive(['\n', '\r']).filter(|line| *line != "\n");
        let line = lines.next().filter(|_| self.title.is_none())?;
        if let Some((1, title)) = heading(line.trim_end()) {
            self.title = Some(title.to_owned());
            return Some(start + line.len());
        }
        let underline = lines
            .next()
            .filter(|next| next.starts_with("===") && next.trim().bytes().all(|b| b == b'='))?;
        self.title = Some(line.trim().to_owned());
        Some(start + line.len() + rest[line.len()..].find(underline)? + underline.len())
    }

    pub fn all(&self, key: &str) -> impl Iterator<Item = &Field> {
        self.fields.iter().filter(move |field| field.key == key)
    }

    /// The first value of a key that is not blank.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.all(key).map(|field| field.value.as_str()).find(|value| !value.is_empty())
    }

    /// The items of a list, or `None` if the header does not have the key.
    pub fn list(&self, key: &str) -> Option<Vec<String>> {
        self.all(key).next()?;
        let mut items: Vec<String> =
            self.all(key).flat_map(|field| items(&field.value)).map(str::to_owned).collect();
        let mut seen = std::collections::HashSet::new();
        items.retain(|item| seen.insert(item.clone()));
        Some(items)
    }

    /// The fields that hold outgoing links. Some notes file them under `backlinks`.
    pub fn link_fields(&self) -> Vec<&Field> {
        let key = if self.all("links").next().is_some() { "links" } else { "backlinks" };
        self.all(key).collect()
    }

    /// The title without the ID that it opens with.
    pub fn title_after(&self, is_id: impl Fn(&str) -> bool) -> Option<&str> {
        let title = self.title.as_deref().or_else(|| self.get("title"))?;
        let is_separator = |c: char| c.is_whitespace() || "—–:：".contains(c);
        let (first, rest) = title.split_once(is_separator).unwrap_or((title, ""));
        if !is_id(first) {
            return Some(title);
        }
        let rest = rest.trim_start_matches(is_separator);
        Some(["- ", "-- "].iter().find_map(|dash| rest.strip_prefix(dash)).unwrap_or(rest))
            .filter(|rest| !rest.is_empty())
    }
}

/// The items of a comma-separated value, without the marks that people put around them.
pub fn items(value: &str) -> impl Iterator<Item = &str> {
    let is_wrapping = |c: char| c.is_whitespace() || "[]\"'“”‘’`\u{200B}".contains(c);
    let items = value
        .split([',', ';', '，', '、', '\n'])
        .map(move |item| item.trim_matches(is_wrapping).trim_start_matches('#'));
    items.filter(|item| {
        !matches!(
            item.trim_matches(['_', '*', '(', ')']).to_lowercase().as_str(),
            "" | "none" | "n/a" | "-" | "—" | "∅"
        )
    })
}

/// A YAML value as comment headers would write it. An unquoted `[[link]]` is a list in a list.
fn as_comment_value(value: &serde_json::Value) -> String {
    match value {
        serde_json::Value::Null => String::new(),
        serde_json::Value::String(text) => text.trim().to_owned(),
        serde_json::Value::Array(items) => {
            items.iter().map(as_comment_value).collect::<Vec<_>>().join(", ")
        }
        other => other.to_string(),
    }
}
