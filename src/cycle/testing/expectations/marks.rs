//! Compares the decorators, attributes and signatures of two versions of a test.

use super::findings::Finding;
use super::leaks;
use super::program::Versions;
use super::renames::{CodeChange, Renames};
use super::tables::{self, TableChange};
use crate::cycle::testing::source::{Node, Test, roles};

/// Each of these is one row, and not a table.
const ROW_MARKS: &[&str] = &["case", "test_case", "example"];

/// Each finding's `what` lacks its subject, the test.
pub fn compare(
    old: &Test,
    new: &Test,
    versions: Versions<'_>,
    renames: &Renames<'_>,
    change: &CodeChange,
) -> Vec<Finding> {
    fn marks(test: &Test) -> Vec<&Node> {
        test.marks.iter().map(AsRef::as_ref).collect()
    }
    let (gone, mut came) = renames.changed(&marks(old), &marks(new));
    let mut found = Vec::new();
    for mark in gone {
        let is_successor = |other: &&Node| {
            other.kind == mark.kind
                && (mark.kind == "loop" || roles::callee(other) == roles::callee(mark))
        };
        let successor = came.iter().take(50).position(is_successor).map(|place| came.remove(place));
        let quote = |finding| versions.quote(finding, &[mark], successor.as_slice());
        if roles::expects_failure(mark) && successor.is_some() {
            found.push(quote(Finding::certain("expects another failure")));
        } else if !roles::is_table_mark(mark) {
            // A test that is no longer skipped can only judge more.
            if successor.is_some() || roles::skip_of_mark(mark).is_none() {
                found.push(quote(Finding::doubt("is set up differently")));
            }
        } else if let Some(successor) = successor.filter(|_| !is_row(mark)) {
            match tables::compare(mark, successor, renames) {
                TableChange::RowsAdded => {}
                TableChange::Other => {
                    found.push(quote(Finding::doubt("has a changed table of cases")))
                }
                TableChange::RowsLost(old, new) => found.push(versions.quote(
                    Finding::certain("has a case that was changed or removed"),
                    &old,
                    &new,
                )),
            }
        } else {
            found.push(quote(Finding::certain("has a case that was changed or removed")));
        }
        came.extend(
            successor.filter(|own| roles::expects_failure(own) && !roles::expects_failure(mark)),
        );
    }
    let had_rows = old.marks.iter().any(|mark| is_row(mark));
    for mark in came.into_iter().filter(|mark| !(had_rows && is_row(mark))) {
        let finding = if roles::expects_failure(mark) {
            Finding::certain("now passes by failing")
        } else if leaks::mocks_the_code(mark, change, versions.after) {
            Finding::certain("now mocks the code that it tests")
        } else {
            Finding::doubt("is set up differently")
        };
        found.push(versions.quote(finding, &[], &[mark]));
    }
    found
}

fn is_row(mark: &Node) -> bool {
    roles::callee(mark).iter().take(2).any(|name| ROW_MARKS.contains(name))
        && mark.kind != "signature"
        && mark.kind != "loop"
}
