//! Tables of test cases, which may gain rows but not lose or change them.

use std::collections::HashSet;

use super::names;
use super::renames::Renames;
use crate::cycle::testing::source::{Node, Outline, roles};

/// From the least grave to the most.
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
            if roles::is_table_mark(mark) || mark.text_of("name") == "MethodSource" {
                tables.extend(mark.words());
            }
        }
        for node in test.body.walk() {
            if is_loop_over_cases(node) {
                let range = node.child_of_kind("range_clause").unwrap_or(node);
                let rows =
                    range.child("right").or(range.child("value")).or(range.child("function"));
                tables.extend(rows.into_iter().flat_map(Node::words));
            } else if node.kind == "assert_statement"
                || (roles::is_call(node) && roles::asserts(node))
            {
                names::used(node, &mut asserted);
            }
        }
    }
    tables.difference(&asserted).map(|name| (*name).to_owned()).collect()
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
    if old.kind != new.kind || old.text != new.text || matches!(old.field, "left" | "pattern") {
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
    let has_new_column = gone.len() <= came.len() && gone.iter().zip(&came).all(gained_cells);
    if has_new_column { TableChange::Other } else { TableChange::RowsLost(gone, came) }
}
