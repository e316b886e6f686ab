//! Tables of test cases, which may gain rows but not lose or change them.

use std::collections::HashSet;

use super::names;
use super::renames::Renames;
use crate::cycle::testing::source::{Node, Outline, roles};

/// A loop may pass a table through these and still take each of its rows.
const ITERATING: &[&str] = &[
    "enumerate",
    "items",
    "iter",
    "into_iter",
    "Object",
    "entries",
    "forEach",
    "for_each",
    "self",
];
/// A cell under such a key most often only names its row.
const LABELS: &[&str] = &["name", "desc", "description", "title", "id"];

pub enum TableChange<'a> {
    RowsAdded,
    Other,
    /// The rows that went, and those that came.
    RowsLost(Vec<&'a Node>, Vec<&'a Node>),
}

/// The names that tests loop over or are parametrised by. One that an assertion reads is an
/// expected value instead.
pub fn names(outline: &Outline) -> HashSet<String> {
    let (mut tables, mut asserted) = (HashSet::new(), HashSet::new());
    let mut seen_marks = HashSet::new();
    for test in &outline.tests {
        for mark in test.marks.iter().filter(|mark| seen_marks.insert(mark.hash)) {
            if mark.text_of("name") == "MethodSource" {
                tables.extend(mark.words());
            } else if roles::is_table_mark(mark) {
                add_whole_tables(mark, &mut tables);
            }
        }
        for node in test.body.walk() {
            if is_loop_over_cases(node) {
                let range = node.child_of_kind("range_clause").unwrap_or(node);
                let rows =
                    range.child("right").or(range.child("value")).or(range.child("function"));
                let names: Vec<&str> = rows
                    .into_iter()
                    .flat_map(Node::words)
                    .filter(|word| !ITERATING.contains(word))
                    .collect();
                if let [name] = names.as_slice() {
                    tables.insert(*name);
                }
            } else if node.kind == "assert_statement"
                || (roles::is_call(node) && roles::asserts(node))
            {
                names::used(node, &mut asserted);
            }
        }
    }
    tables.difference(&asserted).map(|name| (*name).to_owned()).collect()
}

/// A name within a row is a cell of it, and no table.
fn add_whole_tables<'a>(node: &'a Node, tables: &mut HashSet<&'a str>) {
    if node.is_name() {
        tables.insert(&node.text);
    }
    for child in &node.children {
        if !node.is_list() || matches!(child.kind, "list_splat" | "spread_element") {
            add_whole_tables(child, tables);
        }
    }
}

pub fn is_loop_over_cases(node: &Node) -> bool {
    let judges = |inner: &Node| roles::is_failure(inner) || roles::is_checking_helper(inner);
    roles::is_loop(node)
        && (roles::is_assertion(node) || roles::is_subtest(node) || node.walk().any(judges))
}

pub fn compare<'a>(old: &'a Node, new: &'a Node, renames: &Renames<'_>) -> TableChange<'a> {
    compare_within(old, new, false, renames)
}

/// `is_rows` marks the arguments of `vec![..]`, `Stream.of(..)` and the like.
fn compare_within<'a>(
    old: &'a Node,
    new: &'a Node,
    is_rows: bool,
    renames: &Renames<'_>,
) -> TableChange<'a> {
    // pytest's `ids` only name the rows.
    if renames.is_same(old, new) || (old.kind == "keyword_argument" && old.text_of("name") == "ids")
    {
        return TableChange::RowsAdded;
    }
    if old.kind != new.kind
        || old.text != new.text
        || matches!(old.field, "left" | "pattern")
        || roles::asserts(old)
    {
        return TableChange::Other;
    }
    if is_rows || old.is_list() {
        return compare_rows(old, new, renames);
    }
    if old.children.len() != new.children.len() {
        return TableChange::Other;
    }
    let makes_list =
        old.text_of("macro") == "vec" || matches!(old.text_of("name"), "of" | "asList");
    let mut gravest = TableChange::RowsAdded;
    for (old, new) in old.children.iter().zip(&new.children) {
        match compare_within(old, new, makes_list && roles::is_arguments(old), renames) {
            TableChange::RowsAdded => {}
            TableChange::Other => gravest = TableChange::Other,
            lost @ TableChange::RowsLost(..) => return lost,
        }
    }
    gravest
}

fn compare_rows<'a>(old: &'a Node, new: &'a Node, renames: &Renames<'_>) -> TableChange<'a> {
    let cells = |node: &'a Node| node.children.iter().collect::<Vec<_>>();
    let (gone, came) = renames.changed(&cells(old), &cells(new));
    if gone.is_empty() {
        return TableChange::RowsAdded;
    }
    let gained_cells = |(old, new): (&&'a Node, &&'a Node)| {
        old.is_list()
            && old.children.len() < new.children.len()
            && renames.changed(&cells(old), &cells(new)).0.is_empty()
    };
    let is_label = |cell: &Node| {
        matches!(cell.kind, "keyed_element" | "pair" | "keyword_argument")
            && cell.children.first().is_some_and(|key| LABELS.contains(&key.text.as_str()))
    };
    let is_relabelled = |(old, new): (&&Node, &&Node)| {
        renames.is_same(&old.without(&is_label), &new.without(&is_label))
    };
    let keeps_its_values = gone.len() <= came.len()
        && gone.iter().zip(&came).all(|pair| gained_cells(pair) || is_relabelled(pair));
    if keeps_its_values { TableChange::Other } else { TableChange::RowsLost(gone, came) }
}
