//! Who approved which of an item's documents and changes. The latest entry for a subject counts.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::error::Result;
use crate::work::documents::DocumentKind;
use crate::work::id::ItemId;
use crate::work::item::Item;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Approval {
    #[serde(rename = "document")]
    pub subject: Approvable,
    /// The document's hash when it was approved.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hash: Option<String>,
    pub by: String,
    pub at: String,
    /// Given by an agent, as `approval: agent` or a grant allows.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub agent: bool,
    /// Given under a grant; a person has yet to ratify it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub provisional: bool,
    /// The keys of the changed expectations or fitted code that it covers, earlier approvals' too.
    /// For a plan that its epic's approval stood for, what the plan's boxes promised. For a large
    /// change that was approved on the board, the files that were shown.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub covers: Vec<String>,
    /// The approval of a breakdown stands for the plans of its children too.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub plans: bool,
    /// The epic whose approval stood for this one. Nobody has read the document itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub through: Option<ItemId>,
    /// It takes the earlier approval back, and has no hash.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub withdrawn: bool,
}

/// What an approval is of.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum Approvable {
    Document(DocumentKind),
    /// More changed files than the route allows.
    Changes,
    /// The check that a plan leaves to a person.
    Confirmation,
    /// Changes to what older tests expect.
    Expectations,
    /// Code on which the reviewer and the agent did not agree.
    Review,
    /// Code that is fitted to the tests.
    Fitted,
}

impl Approvable {
    pub const PLAN: Self = Self::Document(DocumentKind::Plan);
    pub const BREAKDOWN: Self = Self::Document(DocumentKind::Breakdown);

    pub fn document(&self) -> Option<&DocumentKind> {
        match self {
            Self::Document(kind) => Some(kind),
            Self::Changes
            | Self::Confirmation
            | Self::Review
            | Self::Expectations
            | Self::Fitted => None,
        }
    }

    /// Whether `approval: agent` leaves it to a person all the same.
    pub fn needs_a_person(&self) -> bool {
        matches!(self, Self::Confirmation | Self::Review | Self::Expectations | Self::Fitted)
    }
}

impl From<String> for Approvable {
    fn from(name: String) -> Self {
        match name.as_str() {
            "changes" => Self::Changes,
            "review" => Self::Review,
            "confirmation" => Self::Confirmation,
            "expectations" => Self::Expectations,
            "fitted-code" => Self::Fitted,
            kind => Self::Document(DocumentKind::parse(kind)),
        }
    }
}

impl From<Approvable> for String {
    fn from(subject: Approvable) -> Self {
        subject.to_string()
    }
}

impl fmt::Display for Approvable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Document(kind) => kind.fmt(f),
            Self::Changes => f.write_str("changes"),
            Self::Review => f.write_str("review"),
            Self::Confirmation => f.write_str("confirmation"),
            Self::Expectations => f.write_str("expectations"),
            Self::Fitted => f.write_str("fitted-code"),
        }
    }
}

impl Item {
    pub fn approvals(&self) -> Vec<Approval> {
        self.records("approvals")
    }

    /// The latest approval of this, whether or not it still holds.
    pub fn approval(&self, subject: &Approvable) -> Option<Approval> {
        self.approvals().into_iter().rfind(|approval| approval.subject == *subject)
    }

    /// All that were given, less those that were taken back.
    pub fn unwithdrawn_approvals(&self) -> Vec<Approval> {
        let mut given: Vec<Approval> = Vec::new();
        for approval in self.approvals() {
            if approval.withdrawn {
                given.retain(|earlier| earlier.subject != approval.subject);
            } else {
                given.push(approval);
            }
        }
        given
    }

    /// The approvals that an agent gave under a grant and no person has ratified.
    pub fn provisional_approvals(&self) -> Vec<Approval> {
        let mut latest = self.approvals();
        latest.retain(|approval| {
            approval.provisional && self.approval(&approval.subject).as_ref() == Some(approval)
        });
        latest
    }

    pub fn add_approval(&mut self, approval: &Approval) -> Result<()> {
        self.push("approvals", json!(approval))
    }

    /// Takes back the approval of a document, if it has one.
    pub fn withdraw_approval(&mut self, kind: &DocumentKind, by: &str, at: &str) -> Result<()> {
        let subject = Approvable::Document(kind.clone());
        if self.approval(&subject).is_none_or(|given| given.withdrawn) {
            return Ok(());
        }
        self.push("approvals", json!({"document": subject, "by": by, "at": at, "withdrawn": true}))
    }
}
