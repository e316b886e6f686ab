//! Collects what the comparisons find, as [`Expectation`]s.

use std::borrow::Cow;
use std::collections::HashSet;

use indexmap::IndexSet;

use super::Expectation;
use super::program::lacking_from;
use crate::cycle::testing::source::Test;
use crate::store::text;

pub const LINES_A_SIDE: usize = 6;
/// Both sides, each with a line that counts the rest.
const MAX_LINES: usize = 2 * (LINES_A_SIDE + 1);
const MAX_LINE_BYTES: usize = 200;
const IN_DIFF: &str = "which `sprag diff` shows";

#[derive(Debug)]
pub struct Finding {
    /// A changed expectation, and not a doubt.
    pub is_certain: bool,
    pub what: String,
    /// From 1.
    pub line: usize,
    pub lines: Vec<String>,
    /// Stands for the new form, whatever its layout.
    pub form: String,
}

impl Finding {
    pub fn certain(what: impl Into<String>) -> Self {
        Self { is_certain: true, ..Self::doubt(what) }
    }

    pub fn doubt(what: impl Into<String>) -> Self {
        Self {
            is_certain: false,
            what: what.into(),
            line: 1,
            lines: Vec::new(),
            form: String::new(),
        }
    }

    pub fn at(self, line: usize) -> Self {
        Self { line, ..self }
    }

    pub fn of_form(self, form: impl ToString) -> Self {
        Self { form: form.to_string(), ..self }
    }

    /// For a finding whose approval covers the whole text that has gone from `old` to `new`. It shows
    /// every changed line if there is room, and otherwise counts those that it does not show.
    pub fn covering(mut self, old: &[String], new: &[String]) -> Self {
        let trimmed = |lines: &[String]| {
            Vec::from_iter(
                lines.iter().map(|line| line.trim().to_owned()).filter(|line| !line.is_empty()),
            )
        };
        let (old, new) = (trimmed(old), trimmed(new));
        let (went, came) = (lacking_from(&old, &new), lacking_from(&new, &old));
        let is_shown = |line: &str| {
            self.lines.iter().any(|it| it.get(2..) == Some(&text::printable(&shortened(line))))
        };
        let hidden = went.iter().chain(&came).filter(|line| !is_shown(line)).count();
        if hidden == 0 {
            return self;
        }
        if went.len().max(came.len()) <= LINES_A_SIDE {
            let (went, came) =
                (self.with_shown('-', &old, &went), self.with_shown('+', &new, &came));
            return Self { lines: Vec::new(), ..self }.showing('-', went).showing('+', came);
        }
        self.lines.retain(|line| !line.ends_with(IN_DIFF));
        self.lines.truncate(MAX_LINES - 1);
        self.lines.push(format!("… and more, {IN_DIFF}"));
        self
    }

    /// Those of `all` that have `changed`, or that it shows already for their meaning.
    fn with_shown(&self, sign: char, all: &[String], changed: &[&str]) -> Vec<String> {
        let is_wanted = |line: &&String| {
            changed.contains(&line.as_str()) || self.lines.contains(&format!("{sign} {line}"))
        };
        all.iter().filter(is_wanted).cloned().collect::<IndexSet<_>>().into_iter().collect()
    }

    /// Adds a few of these lines, each led by `sign`.
    pub fn showing(mut self, sign: char, lines: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let shown = |line: &str| format!("{sign} {}", text::printable(&shortened(line)));
        let mut lines = lines.into_iter();
        self.lines.extend(lines.by_ref().take(LINES_A_SIDE).map(|line| shown(line.as_ref())));
        let hidden = lines.count();
        if hidden > 0 {
            self.lines.push(format!("{sign} … and {hidden} more, {IN_DIFF}"));
        }
        self
    }
}

/// The spaces within the line stay, since they may be what changed.
pub fn shortened(line: &str) -> Cow<'_, str> {
    let line = line.trim();
    if line.len() <= MAX_LINE_BYTES {
        return line.into();
    }
    format!("{}…", text::prefix(line, MAX_LINE_BYTES - '…'.len_utf8())).into()
}

#[derive(Default)]
pub struct Findings {
    expectations: Vec<Expectation>,
    doubts: Vec<Expectation>,
    keys: HashSet<String>,
}

impl Findings {
    pub fn add_all(&mut self, path: &str, found: impl IntoIterator<Item = Finding>) {
        for finding in found {
            self.add(path, None, finding);
        }
    }

    pub fn add_for_test(&mut self, path: &str, test: &Test, finding: Finding) {
        self.add(path, Some(test.name.clone()), finding);
    }

    fn add(&mut self, path: &str, test: Option<String>, finding: Finding) {
        let Finding { is_certain, what, line, mut lines, form } = finding;
        let hash = text::digest(format!("{what}\n{form}"));
        let key = match &test {
            Some(name) => format!("{path}#{name}@{hash}"),
            None => format!("{path}@{hash}"),
        };
        if !self.keys.insert(key.clone()) {
            return;
        }
        lines.dedup();
        lines.truncate(MAX_LINES);
        let list = if is_certain { &mut self.expectations } else { &mut self.doubts };
        list.push(Expectation { key, path: path.to_owned(), line, test, what, lines });
    }

    /// The changed expectations and the doubts, each by file and line.
    pub fn finish(mut self) -> (Vec<Expectation>, Vec<Expectation>) {
        for list in [&mut self.expectations, &mut self.doubts] {
            list.sort_by(|left, right| (&left.path, left.line).cmp(&(&right.path, right.line)));
        }
        (self.expectations, self.doubts)
    }
}
