//! An item's notes: progress, and the unknowns, assumptions, constraints, options and decisions
//! that the monitor reasons about. Entries are only added; a later one settles an earlier one.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::fields;
use super::item::Item;
use crate::error::{Code, Error, Problem, Result};
use crate::store::{text, yaml};

const KEY: &str = "journal";

/// What a request is about if it is about no document.
pub const CODE: &str = "code";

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
    /// What was tried, and did not work.
    Failed,
    /// For a person to answer.
    Question,
}

impl EntryKind {
    const ALL: [Self; 8] = [
        Self::Progress,
        Self::Unknown,
        Self::Assumption,
        Self::Constraint,
        Self::Option,
        Self::Decision,
        Self::Failed,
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
            Self::Failed => "failed",
            Self::Question => "question",
        }
    }

    fn parse(text: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name().eq_ignore_ascii_case(text.trim()))
    }

    pub fn from_argument(text: &str) -> Result<Self> {
        Self::parse(text)
            .ok_or_else(|| fields::unknown("kind of note", text, &Self::ALL.map(Self::name)))
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Value")]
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
    /// For a constraint that asks for a change: a document's kind, or [`CODE`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change_to: Option<String>,
    /// The hash of that document, or of the item's changes, when the change was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hash: Option<String>,
}

impl Entry {
    /// Whether it resolves or invalidates the entry with this ID.
    pub fn settles(&self, id: &str) -> bool {
        [&self.resolves, &self.invalidates].into_iter().flatten().any(|settled| settled == id)
    }
}

/// People edit entries by hand, so every entry reads as something and keeps its ID.
/// [`Item::journal_problems`] reports what had to be guessed.
impl From<Value> for Entry {
    fn from(written: Value) -> Self {
        if !written.is_object() {
            return Self { text: text_of(&written).unwrap_or_default(), ..Self::default() };
        }
        let text = |key: &str| text_of(field(&written, key));
        let flag = |key: &str| flag_of(field(&written, key)).unwrap_or(false);
        Self {
            id: text("id").unwrap_or_default(),
            kind: text("kind").and_then(|kind| EntryKind::parse(&kind)).unwrap_or_default(),
            text: text("text").unwrap_or_default(),
            by: text("by").unwrap_or_default(),
            at: text("at").unwrap_or_default(),
            blocking: flag("blocking"),
            soft: flag("soft"),
            resolves: text("resolves"),
            invalidates: text("invalidates"),
            conflicts: text("conflicts"),
            change_to: text("change_to"),
            hash: text("hash"),
        }
    }
}

fn field<'a>(entry: &'a Value, key: &str) -> &'a Value {
    let mut fields = entry.as_object().into_iter().flatten();
    fields.find(|(name, _)| yaml::same_key(name, key)).map_or(&Value::Null, |(_, value)| value)
}

fn text_of(value: &Value) -> Option<String> {
    match value {
        Value::Null => None,
        Value::String(text) => Some(text.clone()),
        other => Some(other.to_string()),
    }
}

/// `None` for a value that is neither a yes nor a no.
fn flag_of(value: &Value) -> Option<bool> {
    match text_of(value).unwrap_or_default().to_lowercase().as_str() {
        "true" | "yes" => Some(true),
        "false" | "no" | "" => Some(false),
        _ => None,
    }
}

impl Item {
    pub fn journal(&self) -> Vec<Entry> {
        self.nodes(KEY).iter().map(|entry| Entry::from(entry.to_json())).collect()
    }

    /// The requests for a change that no later entry has settled.
    pub fn requests(&self) -> Vec<Entry> {
        let journal = self.journal();
        let stands = |entry: &&Entry| {
            entry.change_to.is_some() && !journal.iter().any(|later| later.settles(&entry.id))
        };
        journal.iter().filter(stands).cloned().collect()
    }

    /// The values in entries that sprag does not know.
    pub(super) fn journal_problems(&self) -> Vec<Problem> {
        let mut problems = Vec::new();
        for node in self.nodes(KEY) {
            let written = node.to_json();
            let mut complain = |key: &str, complaint: &str| {
                let value = text::clip(&text_of(field(&written, key)).unwrap_or_default(), 60);
                let line = self.doc.line_of(node.get(key).unwrap_or(node));
                problems.push(Problem::new(
                    "bad-value",
                    self.path(),
                    line,
                    format!("`{key}: {value}` {complaint}"),
                ));
            };
            if text_of(field(&written, "kind"))
                .is_some_and(|kind| EntryKind::parse(&kind).is_none())
            {
                let kinds = EntryKind::ALL.map(EntryKind::name).join(", ");
                complain(
                    "kind",
                    &format!("is no kind of note and reads as progress; write one of {kinds}"),
                );
            }
            for key in ["blocking", "soft"] {
                if flag_of(field(&written, key)).is_none() {
                    complain(key, "reads as false; write true or false");
                }
            }
            if ["id", "text"].iter().any(|key| text_of(field(&written, key)).is_none()) {
                let message = "this note needs an `id` and a `text`, each a plain value";
                problems.push(Problem::new(
                    "bad-value",
                    self.path(),
                    self.doc.line_of(node),
                    message,
                ));
            }
        }
        problems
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
            .filter_map(|known| known.id.to_uppercase().strip_prefix(&prefix)?.parse::<u32>().ok())
            .max();
        entry.id = format!("{prefix}{}", u64::from(last.unwrap_or(0)) + 1);
        self.push(KEY, json!(entry))?;
        if self.parking().is_some_and(|parking| entry.settles(&parking.question)) {
            self.doc.set("status", fields::Status::Active.name())?;
        }
        Ok(entry)
    }
}
