//! The types of note, and note IDs in all the spellings that brains use.

use std::cmp::Ordering;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What a note is for. The order is that of the index's sections.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "UPPERCASE")]
pub enum NoteType {
    Spec,
    Code,
    Rule,
    Learn,
    Log,
}

impl NoteType {
    pub const ALL: [Self; 5] = [Self::Spec, Self::Code, Self::Rule, Self::Learn, Self::Log];

    pub fn parse(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name().eq_ignore_ascii_case(name.trim()))
    }

    pub fn name(self) -> &'static str {
        ["SPEC", "CODE", "RULE", "LEARN", "LOG"][self as usize]
    }

    /// Where notes of this type go in a brain that has none yet.
    pub fn folder(self) -> &'static str {
        ["specs", "code", "rules", "learnings", "logs"][self as usize]
    }

    /// The prefix of a short ID.
    fn letter(self) -> char {
        ['S', 'C', 'R', 'L', 'G'][self as usize]
    }
}

impl fmt::Display for NoteType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A note's ID in its one canonical spelling: `LEARN-012` or `LEARN-c41tzq`.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct NoteId {
    pub kind: NoteType,
    suffix: String,
}

impl NoteId {
    pub fn new(kind: NoteType, suffix: &str) -> Self {
        let is_number = suffix.bytes().all(|b| b.is_ascii_digit());
        Self {
            kind,
            suffix: if is_number { format!("{suffix:0>3}") } else { suffix.to_ascii_lowercase() },
        }
    }

    /// Reads `LEARN-012`, `learn-12` or the short form `L012`.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        if let Some((prefix, suffix)) = text.split_once('-') {
            let is_suffix = !suffix.is_empty() && suffix.bytes().all(|b| b.is_ascii_alphanumeric());
            return NoteType::parse(prefix)
                .filter(|_| is_suffix)
                .map(|kind| Self::new(kind, suffix));
        }
        NoteType::ALL.into_iter().find_map(|kind| {
            let digits = text.strip_prefix(kind.letter())?;
            (digits.len() >= 3 && digits.bytes().all(|b| b.is_ascii_digit()))
                .then(|| Self::new(kind, digits))
        })
    }

    /// The ID that a file name, a path or a wiki link opens with, as in `notes/LEARN-012_kettles.md`.
    pub fn of_file(path: &str) -> Option<Self> {
        let name = path.rsplit(['/', '\\']).next()?;
        let name = &name[..name.find(['_', '.', ' ']).unwrap_or(name.len())];
        // `LEARN-012-kettles.md` is a note, and `code-review-tips.md` is not.
        let end = name.match_indices('-').nth(1).map_or(name.len(), |(at, _)| at);
        Self::parse_in_prose(&name[..end])
    }

    /// The IDs that a text mentions, in order.
    pub fn mentioned_in(text: &str) -> impl Iterator<Item = Self> {
        let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
        words.filter_map(|word| Self::parse_in_prose(word.trim_matches('-')))
    }

    /// Like `parse`, but words such as "log-level" and "RULE-based" are not IDs.
    fn parse_in_prose(word: &str) -> Option<Self> {
        let id = Self::parse(word)?;
        let looks_generated = id.suffix.len() == 6 && word.starts_with(id.kind.name());
        (looks_generated || id.suffix.bytes().any(|b| b.is_ascii_digit())).then_some(id)
    }

    /// The number of a sequential ID.
    pub fn number(&self) -> Option<u32> {
        // Six digits are a random suffix that happens to hold no letter.
        self.suffix.parse().ok().filter(|_| self.suffix.len() < 6)
    }

    /// The spelling of the compressed index. Only numbered IDs have a shorter one.
    pub fn short(&self) -> String {
        self.number()
            .map_or_else(|| self.to_string(), |_| format!("{}{}", self.kind.letter(), self.suffix))
    }
}

impl fmt::Display for NoteId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.kind, self.suffix)
    }
}

impl Ord for NoteId {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.kind, self.suffix.len(), &self.suffix).cmp(&(
            other.kind,
            other.suffix.len(),
            &other.suffix,
        ))
    }
}

impl PartialOrd for NoteId {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl From<NoteId> for String {
    fn from(id: NoteId) -> Self {
        id.to_string()
    }
}

impl TryFrom<String> for NoteId {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Self::parse(&text).ok_or_else(|| format!("`{text}` is not a note ID"))
    }
}

/// `LEARN-001, RULE-002`.
pub fn listed<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_gives_one_id() {
        assert_eq!(
            listed(
                ["learn-12", "L012", "G002", "RULE-7K2M9X"]
                    .map(|text| NoteId::parse(text).unwrap())
            ),
            "LEARN-012, LEARN-012, LOG-002, RULE-7k2m9x"
        );
        assert!(NoteId::parse("LEARN-999") < NoteId::parse("LEARN-1000"));
    }

    #[test]
    fn ordinary_words_are_not_ids() {
        assert_eq!(
            listed(NoteId::mentioned_in("(LEARN-032, S001) log-level RULE-based code-review")),
            "LEARN-032, SPEC-001"
        );
        let names = [
            "a/LEARN-012_x.md",
            "SPEC-000.md",
            "LOG-3-week.md",
            "code-review-tips.md",
            "README.md",
        ];
        assert_eq!(
            listed(names.into_iter().filter_map(NoteId::of_file)),
            "LEARN-012, SPEC-000, LOG-003"
        );
    }
}
