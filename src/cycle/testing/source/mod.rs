//! Reads the tests in a source file, in a form that a formatter's run does not change.
//!
//! Start with [`Source`]: a file's tree of [`Node`]s, and its [`Outline`] of tests and what they rest on.
//!
//! - `parse` builds the tree with tree-sitter, less comments and layout; `node` is that tree.
//! - `python`, `rust` (with `rust_macros`), `javascript`, `go`, `java`: what is only layout in each
//!   language, and what is a test. `literals` and `imports` hold what they share.
//! - `by_line` reads the programs that have no grammar here, and `dialects` knows how they declare a test.
//!   `heredocs` finds the text among their lines.
//! - `outline` is the result, and `roles` tells an assertion from a skip or a mock.
//! - `graft` puts one version's inline tests on another's code.
//! - `legacy` is the fingerprint of older work files.

mod by_line;
mod dialects;
mod go;
mod graft;
mod heredocs;
mod imports;
mod java;
mod javascript;
mod legacy;
mod literals;
mod node;
mod outline;
mod parse;
mod python;
pub mod roles;
mod rust;
mod rust_macros;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::ops::Range;

use self::dialects::Dialect;

pub use self::graft::graft;
pub use self::node::{Node, words};
pub use self::outline::{Outline, Support, SupportKind, Test};
pub use self::parse::Language;
use super::delta::file_of;
use crate::store::text;

const OTHER_PROGRAM_ENDINGS: [&str; 17] = [
    "sh", "bash", "bats", "c", "h", "cc", "cpp", "cxx", "hpp", "kt", "rb", "php", "cs", "swift",
    "ex", "exs", "scala",
];
/// Tells a fingerprint of a tree from one of `legacy`, which is all hexadecimal digits.
const PREFIX: &str = "t1-";

#[derive(Debug, PartialEq)]
pub struct Definition {
    pub name: String,
    /// Whether it never runs. A skip that depends on the platform or the like does not count.
    pub is_skipped: bool,
    pub fingerprint: String,
    /// Its lines, from 0, attributes included.
    pub lines: Range<usize>,
}

/// One version of a program.
pub struct Source {
    /// `None` if it was read by line.
    pub language: Option<Language>,
    dialect: Option<Dialect>,
    pub root: Node,
    /// The line of the first syntax error, from 1.
    pub error_line: Option<usize>,
}

impl Source {
    pub fn parse(path: &str, text: &str) -> Self {
        let text = text::without_bom(text);
        let parsed = Language::of(path).and_then(|language| parse::parse(language, text));
        parsed.unwrap_or_else(|| Self {
            language: None,
            dialect: Dialect::of(path),
            root: by_line::parse(path, text),
            error_line: None,
        })
    }

    /// With `is_beside_code`, what is not compiled for the tests alone is left out.
    pub fn outline(&self, text: &str, is_beside_code: bool) -> Outline {
        let mut outline = Outline::default();
        match self.language {
            Some(Language::Python) => python::outline(&self.root, &mut outline),
            Some(Language::Rust) => rust::outline(&self.root, !is_beside_code, &mut outline),
            Some(Language::Go) => go::outline(&self.root, &mut outline),
            Some(Language::Java) => java::outline(&self.root, &mut outline),
            Some(Language::JavaScript | Language::TypeScript | Language::Tsx) => {
                javascript::outline(&self.root, &mut outline)
            }
            None => {
                by_line::outline(&self.root, text::without_bom(text), self.dialect, &mut outline)
            }
        }
        if is_beside_code && self.language != Some(Language::Rust) {
            outline.supports.clear();
        }
        outline
    }

    pub fn fingerprint(&self) -> String {
        let mark = if self.error_line.is_some() { "e" } else { "" };
        format!("{}{mark}", fingerprint_of(self.root.hash))
    }

    /// The tree without the tests that it holds.
    pub fn code(&self, outline: &Outline) -> Node {
        if self.language == Some(Language::Rust) {
            return rust::code(&self.root);
        }
        let test_lines: HashSet<usize> =
            outline.tests.iter().flat_map(|test| test.lines.clone()).collect();
        self.root.without(&|node| test_lines.contains(&node.lines.start))
    }
}

fn fingerprint_of(hash: u64) -> String {
    format!("{PREFIX}{hash:016x}")
}

/// Whether a stored fingerprint is of the first release's kind.
pub fn is_line_based(stored: &str) -> bool {
    !stored.starts_with(PREFIX)
}

/// Whether its tests are found by a grammar.
pub fn is_parsed(path: &str) -> bool {
    Language::of(path).is_some()
}

pub fn is_program(path: &str) -> bool {
    Language::of(path).is_some()
        || path.rsplit_once('.').is_some_and(|(_, ending)| OTHER_PROGRAM_ENDINGS.contains(&ending))
}

pub fn definitions(path: &str, text: &str) -> Vec<Definition> {
    if !is_program(path) {
        return Vec::new();
    }
    let define = |test: &Test| Definition {
        name: test.name.clone(),
        is_skipped: test.never_runs(),
        fingerprint: test.fingerprint(),
        lines: test.lines.clone(),
    };
    Source::parse(path, text).outline(text, true).tests.iter().map(define).collect()
}

/// A hash of what a program says, whatever its layout; of any other file, less its line ends.
pub fn fingerprint(path: &str, text: &str) -> String {
    if is_program(path) {
        return Source::parse(path, text).fingerprint();
    }
    let text = text::without_bom(text);
    let content =
        match path.ends_with(".json").then(|| serde_json::from_str::<serde_json::Value>(text)) {
            Some(Ok(value)) => value.to_string(),
            _ => text.lines().collect::<Vec<_>>().join("\n"),
        };
    format!("{PREFIX}{}", text::digest(content))
}

/// Whether `text` still holds what was frozen under `key`, which is a file or `file#test`.
pub fn is_as_frozen(key: &str, stored: &str, text: &str) -> bool {
    let path = file_of(key);
    let is_whole_file = path == key;
    match (is_whole_file, is_line_based(stored)) {
        (true, false) => fingerprint(path, text) == stored,
        (true, true) => legacy::fingerprint(text) == stored,
        (false, false) => definitions(path, text).iter().any(|test| test.fingerprint == stored),
        (false, true) => legacy::has_test(text, stored),
    }
}
