//! Search hits and new notes as text.

use crate::app::notes::{Deposited, Searched};
use crate::store::text::{clip, some_of};

/// How many IDs or problems a report lists. `--json` has them all.
pub const LISTED: usize = 12;

/// A labelled line of a report, or nothing if the list is empty.
pub fn list_line<T: ToString>(label: &str, items: impl IntoIterator<Item = T>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    if items.is_empty() { String::new() } else { format!("{label}: {}\n", some_of(&items, LISTED)) }
}

pub fn searched(found: &Searched) -> String {
    let lines = found.hits.iter().map(|hit| {
        format!("{} {} ({})\n  {}\n", hit.id, clip(&hit.title, 120), hit.path, hit.snippet)
    });
    if found.hits.is_empty() { "nothing found".into() } else { lines.collect() }
}

pub fn deposited(deposited: &Deposited) -> String {
    let links =
        deposited.suggestions.iter().map(|note| format!("{} ({})", note.id, clip(&note.title, 60)));
    let head = format!("{} {}\n", deposited.note.id, deposited.note.path);
    [head, list_line("could link", links), list_line("could tag", &deposited.suggested_tags)]
        .concat()
}
