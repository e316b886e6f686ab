//! The kinds of document that a search can find.

use serde::{Deserialize, Serialize};

use crate::brain::id::NoteType;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Kind {
    Spec,
    Code,
    Rule,
    Learn,
    Log,
    /// The summary of a closed item.
    Task,
    /// A decision record.
    Decision,
    /// A progress note of an open item.
    Marker,
    /// A file among the notes that has no ID.
    Other,
}

impl Kind {
    pub const ALL: [Self; 9] = [
        Self::Spec,
        Self::Code,
        Self::Rule,
        Self::Learn,
        Self::Log,
        Self::Task,
        Self::Decision,
        Self::Marker,
        Self::Other,
    ];
    pub const NOTES: [Self; 5] = [Self::Spec, Self::Code, Self::Rule, Self::Learn, Self::Log];
    pub const NAMES: [&str; 9] =
        ["SPEC", "CODE", "RULE", "LEARN", "LOG", "TASK", "DECISION", "MARKER", "OTHER"];

    pub fn parse(name: &str) -> Option<Self> {
        Self::NAMES
            .iter()
            .position(|known| known.eq_ignore_ascii_case(name.trim()))
            .map(|at| Self::ALL[at])
    }

    pub fn of_note(kind: NoteType) -> Self {
        Self::NOTES[kind as usize]
    }

    /// Reads the number that `kind as u8` stored.
    pub fn from_code(code: u8) -> Self {
        Self::ALL.get(usize::from(code)).copied().unwrap_or(Self::Other)
    }
}
