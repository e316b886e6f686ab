//! Merges of lines.

use similar::{DiffTag, TextDiff};

use super::{Merged, Sides};
use crate::error::Result;
use crate::store::git;

/// As git itself would.
pub fn merge_lines(texts: Sides<&str>, marker_size: usize) -> Result<Merged> {
    let merged = git::merge_texts(texts.ours, texts.base, texts.theirs, marker_size)?;
    Ok(Merged { text: merged.text, is_clean: !merged.has_conflicts })
}

/// Makes our edits in their text, wherever the lines that we replaced stand there once and whole.
/// Unlike git, it lets them have edited the very next line.
pub fn merge_neighbours(texts: Sides<&str>) -> Option<String> {
    let diff = TextDiff::from_lines(texts.base, texts.ours);
    let mut merged: Vec<&str> = texts.theirs.split_inclusive('\n').collect();
    for edit in diff.ops().iter().filter(|edit| edit.tag() != DiffTag::Equal) {
        let old = &diff.old_slices()[edit.old_range()];
        let places: Vec<usize> =
            (0..merged.len()).filter(|&at| merged[at..].starts_with(old)).collect();
        let [at] = places[..] else { return None };
        merged.splice(at..at + old.len(), diff.new_slices()[edit.new_range()].iter().copied());
    }
    Some(merged.concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbouring_edits_merge_only_where_their_place_is_sure() {
        let cases = [
            ("a b", "a", "a b c", Some("a c")),
            ("a b }", "a }", "a c b d }", Some("a c d }")),
            ("a b", "a B", "a b c", Some("a B c")),
            ("a b", "a", "a B c", None),
            ("a b c", "a", "a b x c", None),
            ("a b", "a", "a b b", None),
            ("a", "a b", "a c", None),
        ];
        let lines = |words: &str| words.replace(' ', "\n") + "\n";
        for (base, ours, theirs, merged) in cases {
            let texts = Sides { base, ours, theirs }.map(lines);
            let found = merge_neighbours(texts.as_ref().map(String::as_str));
            assert_eq!(found, merged.map(lines), "{texts:?}");
        }
    }
}
