//! An item's notes: progress, and the unknowns, assumptions, constraints, options and decisions
//! that the monitor reasons about. Entries are only added; a later one settles an earlier one.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::fields;
use super::item::Item;
use crate::error::{Code, Error, Result};

const KEY: &str = "journal";

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EntryKind {
    #[default]
    Progress,
    Unknown,
    Assumption,
    Constraint,
    Option,
    Decision,
    /// For a person to answer.
    Question,
}

impl EntryKind {
    const ALL: [Self; 7] = [
        Self::Progress,
        Self::Unknown,
        Self::Assumption,
        Self::Constraint,
        Self::Option,
        Self::Decision,
        Self::Question,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Progress => "progress",
            Self::Unknown => "unknown",
            Self::Assumption => "assumption",
            Self::Constraint => "constraint",
            Self::Option => "option",
            Self::Decision => "decision",
            Self::Question => "question",
        }
    }

    pub fn from_argument(text: &str) -> Result<Self> {
        let kind = Self::ALL.into_iter().find(|kind| kind.name().eq_ignore_ascii_case(text));
        kind.ok_or_else(|| fields::unknown("kind of note", text, &Self::ALL.map(Self::name)))
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Entry {
    /// The kind's initial and a number, such as `U-1`.
    pub id: String,
    pub kind: EntryKind,
    pub text: String,
    pub by: String,
    pub at: String,
    /// An unknown that stops the work.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub blocking: bool,
    /// A constraint that is only a preference.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub soft: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resolves: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub invalidates: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conflicts: Option<String>,
}

impl Entry {
    /// Whether it resolves or invalidates the entry with this ID.
    pub fn settles(&self, id: &str) -> bool {
        [&self.resolves, &self.invalidates].into_iter().flatten().any(|settled| settled == id)
    }
}

impl Item {
    pub fn journal(&self) -> Vec<Entry> {
        self.records(KEY)
    }

    /// Gives the entry its ID and adds it. The entries that it refers to must exist.
    pub fn add_entry(&mut self, mut entry: Entry) -> Result<Entry> {
        if entry.text.trim().is_empty() {
            return Err(Error::input(Code::BadValue, "the note is empty").hint("give its text"));
        }
        let journal = self.journal();
        let fold = |id: &str| id.replace('-', "").to_lowercase();
        for reference in [&mut entry.resolves, &mut entry.invalidates, &mut entry.conflicts]
            .into_iter()
            .flatten()
        {
            let known = journal
                .iter()
                .find(|known| fold(&known.id) == fold(reference))
                .ok_or_else(|| {
                    Error::input(Code::NotFound, format!("{} has no note {reference}", self.id))
                        .hint(format!("run `sprag show {}` to see its notes", self.id))
                })?;
            reference.clone_from(&known.id);
        }
        let prefix = format!("{}-", entry.kind.name()[..1].to_uppercase());
        let last = journal
            .iter()
            .filter_map(|known| known.id.strip_prefix(&prefix)?.parse::<u32>().ok())
            .max();
        entry.id = format!("{prefix}{}", u64::from(last.unwrap_or(0)) + 1);
        self.push(KEY, json!(entry))?;
        if self.parking().is_some_and(|parking| entry.settles(&parking.question)) {
            self.doc.set("status", fields::Status::Active.name())?;
        }
        Ok(entry)
    }
}
