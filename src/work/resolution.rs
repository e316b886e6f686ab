//! Which entries of an item's journal a question or an investigation was about, and so settles.

use jiff::Timestamp;

use super::journal::{Entry, EntryKind};
use crate::store::time;

/// The IDs of the entries that `words` name, or of the unknowns that they quote.
pub fn named_in(words: &str, journal: &[Entry]) -> Vec<String> {
    let names =
        |id: &str| words.split(|c: char| !c.is_alphanumeric() && c != '-').any(|word| word == id);
    let quotes =
        |entry: &Entry| entry.kind == EntryKind::Unknown && words.contains(entry.text.trim());
    journal
        .iter()
        .filter(|entry| names(&entry.id) || quotes(entry))
        .map(|entry| entry.id.clone())
        .collect()
}

/// The blocking unknown that was open at `moment`, if there was exactly one. `resolved` has the IDs
/// that investigations have settled, which the journal does not show.
pub fn sole_blocking_unknown(
    journal: &[Entry],
    resolved: &[String],
    moment: Option<Timestamp>,
) -> Option<String> {
    let noted: Vec<&Entry> =
        journal.iter().filter(|entry| time::parse(&entry.at) <= moment).collect();
    let is_settled =
        |id: &String| resolved.contains(id) || noted.iter().any(|entry| entry.settles(id));
    let mut open = noted.iter().filter(|entry| {
        entry.kind == EntryKind::Unknown && entry.blocking && !is_settled(&entry.id)
    });
    match (open.next(), open.next()) {
        (Some(only), None) => Some(only.id.clone()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn journal() -> [Entry; 4] {
        let unknown = |id, text, at| json!({"id": id, "kind": "unknown", "blocking": true, "text": text, "at": at});
        [
            unknown("U-1", "which port?", "2026-01-02"),
            unknown("U-2", "which host?", "2026-01-04"),
            json!({"id": "D-1", "kind": "decision", "text": "use 80", "at": "2026-01-06", "resolves": "U-1"}),
            json!({"id": "U-3", "kind": "unknown", "text": "which name?", "at": "2026-01-06"}),
        ]
        .map(Entry::from)
    }

    #[test]
    fn words_name_an_entry_by_its_id_or_quote_an_unknown() {
        for (words, expected) in [
            ("see U-1, and (D-1)", "U-1 D-1"),
            ("see U-12", ""),
            ("Find out: which host?", "U-2"),
            ("use 80", ""),
        ] {
            assert_eq!(named_in(words, &journal()).join(" "), expected, "{words}");
        }
    }

    #[test]
    fn only_a_sole_blocking_unknown_is_presumed() {
        for (moment, resolved, expected) in [
            ("2026-01-01", None, None),
            ("2026-01-03", None, Some("U-1")),
            ("2026-01-05", None, None),
            ("2026-01-05", Some("U-2"), Some("U-1")),
            ("2026-01-07", None, Some("U-2")),
        ] {
            let resolved = Vec::from_iter(resolved.map(str::to_owned));
            let found = sole_blocking_unknown(&journal(), &resolved, time::parse(moment));
            assert_eq!(found.as_deref(), expected, "{moment}, with {resolved:?} resolved");
        }
    }
}
