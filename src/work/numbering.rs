//! IDs that are a prefix and a number, as under `ids: sequential`.

use std::collections::BTreeMap;

use super::id::ItemId;

/// The prefix of an ID that is exactly a prefix and a number.
pub fn prefix_of(id: &str) -> Option<&str> {
    let (prefix, number) = id.split_once('-')?;
    number.parse::<u32>().is_ok().then_some(prefix)
}

/// The highest number that `ids` have under `prefix`, and how many digits it is written with.
/// `W-12a` and `W-12.1` count as 12.
pub fn highest(ids: &[ItemId], prefix: &str) -> Option<(u32, usize)> {
    let prefix = format!("{prefix}-");
    let number_of = |id: &ItemId| {
        let (start, suffix) = id.split_at_checked(prefix.len())?;
        let digits = suffix.trim_end_matches(char::is_alphabetic).split('.').next()?;
        // With more letters than one it is a random suffix that happens to begin with digits.
        let is_numbered = suffix.len() <= digits.len() + 1 || suffix.contains('.');
        if !is_numbered || !start.eq_ignore_ascii_case(&prefix) {
            return None;
        }
        Some((digits.parse().ok()?, digits.len()))
    };
    ids.iter().filter_map(number_of).max()
}

/// The commonest prefix, if most IDs are numbered.
pub fn commonest_prefix(ids: &[ItemId]) -> Option<&str> {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for (prefix, suffix) in ids.iter().filter_map(|id| id.split_once('-')) {
        let digits = suffix.strip_suffix(char::is_alphabetic).unwrap_or(suffix);
        if digits.parse::<u32>().is_ok() && prefix.bytes().all(|byte| byte.is_ascii_alphanumeric())
        {
            *counts.entry(prefix).or_default() += 1;
        }
    }
    let is_most = counts.values().sum::<usize>() * 2 > ids.len();
    counts.into_iter().max_by_key(|(_, count)| *count).filter(|_| is_most).map(|(prefix, _)| prefix)
}

/// A key that puts `W-9` before `W-10`: each run of digits is led by its length.
pub fn natural_order(id: &str) -> Vec<u8> {
    let mut key = Vec::with_capacity(id.len() + 4);
    for run in id.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        if run.iter().all(u8::is_ascii_digit) {
            key.extend([b'0', run.len() as u8]);
        }
        key.extend(run.iter().map(u8::to_ascii_lowercase));
    }
    key
}

/// `text` with each whole mention of the ID `old`, in any letter case, replaced.
pub fn replace_mentions(text: &str, old: &str, new: &str) -> String {
    let (lower, old) = (text.to_ascii_lowercase(), old.to_ascii_lowercase());
    let (mut replaced, mut copied) = (String::new(), 0);
    for (at, _) in lower.match_indices(&old) {
        let after = &lower[at + old.len()..];
        let goes_on = after.starts_with(|c: char| c.is_ascii_alphanumeric())
            || after
                .strip_prefix('.')
                .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        if !goes_on && !lower[..at].ends_with(|c: char| c.is_ascii_alphanumeric()) {
            replaced.extend([&text[copied..at], new]);
            copied = at + old.len();
        }
    }
    replaced + &text[copied..]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ids(names: &str) -> Vec<ItemId> {
        names.split_whitespace().map(ItemId::new).collect()
    }

    #[test]
    fn the_highest_number_keeps_its_width() {
        for (names, expected) in [
            ("W-9 w-010 X-99", Some((10, 3))),
            ("W-3 W-12a", Some((12, 2))),
            ("W-3 W-4.20", Some((4, 1))),
            ("W-3 W-77abcd", Some((3, 1))),
            ("W W- Wé-1", None),
        ] {
            assert_eq!(highest(&ids(names), "W"), expected, "{names}");
        }
    }

    #[test]
    fn a_project_is_numbered_if_most_of_its_ids_are() {
        for (names, expected) in
            [("E2-1 E2-2b INV-1", Some("E2")), ("W-1 W-7k2m9x", None), ("", None)]
        {
            assert_eq!(commonest_prefix(&ids(names)), expected, "{names}");
        }
    }

    #[test]
    fn numbers_are_ordered_by_value() {
        assert!(natural_order("W-9") < natural_order("w-10"));
    }

    #[test]
    fn only_whole_mentions_are_replaced() {
        assert_eq!(
            replace_mentions("W-1, w-1. PLAN-W-1-é.md W-12 NEW-1 W-1b W-1.2 [W-1]", "W-1", "W-9"),
            "W-9, W-9. PLAN-W-9-é.md W-12 NEW-1 W-1b W-1.2 [W-9]"
        );
    }
}
