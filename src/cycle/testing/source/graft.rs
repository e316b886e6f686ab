//! Puts the inline tests of one version of a Rust file onto the code of another.

use std::collections::HashMap;
use std::ops::Range;

use super::node::Node;
use super::{Language, Source, rust};
use crate::store::text;

/// `None` if the file is not Rust, does not parse, or has tests in a module that the code lacks.
pub fn graft(path: &str, code_from: &str, tests_from: &str) -> Option<String> {
    let (code_from, tests_from) = (text::without_bom(code_from), text::without_bom(tests_from));
    let (code, tests) = (Source::parse(path, code_from), Source::parse(path, tests_from));
    if [&code, &tests]
        .iter()
        .any(|source| source.language != Some(Language::Rust) || source.error_line.is_some())
    {
        return None;
    }
    if rust::is_all_for_tests(&tests.root) {
        return Some(tests_from.to_owned());
    }
    let mut edits = Vec::new();
    plan(&code.root.children, code_from.len(), &tests.root.children, tests_from, &mut edits)?;
    edits.sort_by_key(|(range, _)| (range.start, range.end));
    let (mut grafted, mut copied) = (String::new(), 0);
    for (range, replacement) in edits {
        grafted.push_str(code_from.get(copied..range.start)?);
        grafted.push_str(&replacement);
        copied = range.end;
    }
    Some(grafted + code_from.get(copied..)?)
}

/// Lists the edits to one list of items, which ends at the byte `end`.
fn plan(
    code: &[Node],
    end: usize,
    tests: &[Node],
    tests_from: &str,
    edits: &mut Vec<(Range<usize>, String)>,
) -> Option<()> {
    edits.extend(test_ranges(code).into_iter().map(|range| (range, String::new())));
    for range in test_ranges(tests) {
        edits.push((end..end, format!("\n{}\n", tests_from.get(range)?)));
    }
    let mut donors: HashMap<u64, Vec<Node>> = HashMap::new();
    for (key, body) in tests.iter().filter_map(container) {
        if body.walk().any(rust::is_for_tests) {
            donors.entry(key).or_default().extend(body.children.iter().cloned());
        }
    }
    for (key, body) in code.iter().filter_map(container) {
        let donor = donors.remove(&key).unwrap_or_default();
        plan(&body.children, body.bytes.end.checked_sub(1)?, &donor, tests_from, edits)?;
    }
    donors.is_empty().then_some(())
}

/// In the order of the text. The names of one `use` share a range.
fn test_ranges(items: &[Node]) -> Vec<Range<usize>> {
    let mut ranges: Vec<_> = items
        .iter()
        .filter(|item| rust::is_for_tests(item))
        .map(|item| item.bytes.clone())
        .collect();
    ranges.sort_by_key(|range| range.start);
    ranges.dedup();
    ranges
}

/// The body of a module or `impl` of the code, and what tells it from the others.
fn container(item: &Node) -> Option<(u64, &Node)> {
    if !matches!(item.kind, "mod_item" | "impl_item") || rust::is_for_tests(item) {
        return None;
    }
    let names = item.children.iter().filter(|part| matches!(part.field, "name" | "trait" | "type"));
    Some((Node::group(item.kind, names.cloned().collect()).hash, item.child("body")?))
}
