//! What a person is told of a run, meanwhile and at its end.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use serde::{Deserialize, Serialize};

use crate::app::project::Project;
use crate::app::verify::Verified;
use crate::error::Error;
use crate::work::id::ItemId;
use crate::work::records::Spent;

/// The front end's side of a run. Any thread may call it.
pub trait Watcher: Sync {
    /// Something that has happened, and stays on the screen.
    fn say(&self, line: &str);
    /// What an item's job is doing now; `None` once it holds no job.
    fn show(&self, id: &ItemId, activity: Option<Activity>);
    /// How the items that the run has taken stand so far.
    fn tally(&self, _items: Vec<ItemReport>) {}
    /// The receipt in Markdown.
    fn receipt(&self, verified: &Verified) -> String;
}

/// For a person's single change to the branch, of which there is nothing to show meanwhile.
#[derive(Default)]
pub struct Unwatched {
    said: Mutex<Vec<String>>,
}

impl Unwatched {
    /// Makes warnings of what a run would have said.
    pub fn pass_on(self, project: &Project) {
        for line in self.said.into_inner().unwrap_or_else(PoisonError::into_inner) {
            project.warn(line);
        }
    }
}

impl Watcher for Unwatched {
    fn say(&self, line: &str) {
        self.said.lock().unwrap_or_else(PoisonError::into_inner).push(line.to_owned());
    }

    fn show(&self, _id: &ItemId, _activity: Option<Activity>) {}

    fn receipt(&self, _verified: &Verified) -> String {
        String::new()
    }
}

/// Why an item has not landed, until there is a better reason.
pub const ENDED_FIRST: &str = "the run ended first";

/// The reason of an item that a signal, or an error elsewhere, left unfinished.
pub const STOPPED: &str = "the run was stopped";

/// The reason of an item whose error ends the run, and is then told in full.
pub const FAILED: &str = "it stopped on the error below";

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Activity {
    pub phase: String,
    pub spent: Spent,
    pub action: String,
}

#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub into: String,
    pub items: Vec<ItemReport>,
    /// Why open items were not taken.
    pub not_taken: Vec<String>,
    /// The items that ended without the run's work, and where work that did not land is kept.
    pub set_aside: Vec<String>,
    /// The command line of each agent.
    pub agents: Vec<String>,
    pub logs: PathBuf,
    /// The command that brings what has landed into the user's checkout.
    pub merge: Option<String>,
    /// The items on the branch whose approval was given under a grant, and awaits a person.
    pub to_ratify: Vec<ItemId>,
    /// What stopped the run, once it had begun.
    #[serde(skip)]
    pub fault: Option<Error>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ItemReport {
    pub id: ItemId,
    pub title: String,
    pub outcome: Outcome,
    /// In the item's whole life, as are `tokens`.
    pub sessions: u32,
    pub tokens: u64,
    pub commit: Option<String>,
    /// Why it has not landed.
    pub reason: Option<String>,
    /// Whether an approval of its was given under a grant, and awaits a person.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub provisional: bool,
    /// What its agent answered to a person's requests, where it changed nothing for them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub bare_answers: Vec<String>,
    /// The older tests that it removed, skipped or changed before it wrote code, which needs no approval.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub older_tests: Vec<String>,
    /// The lines that its title and description have lost in the run.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lost_wording: Vec<String>,
    /// The criteria that it closed without, since a person waived them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub waived: Vec<String>,
    /// Whether it changes files and had no failing run, so that no test shows the change to be needed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub had_no_failing_run: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pull_request: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Landed,
    Waiting,
    Parked,
}

impl ItemReport {
    pub fn waiting(id: &ItemId, title: &str, reason: &str) -> Self {
        Self {
            id: id.clone(),
            title: title.to_owned(),
            outcome: Outcome::Waiting,
            sessions: 0,
            tokens: 0,
            commit: None,
            reason: Some(reason.to_owned()),
            provisional: false,
            bare_answers: Vec::new(),
            older_tests: Vec::new(),
            lost_wording: Vec::new(),
            waived: Vec::new(),
            had_no_failing_run: false,
            pull_request: None,
        }
    }

    pub fn having_spent(self, spent: Spent) -> Self {
        Self { sessions: spent.sessions, tokens: spent.tokens, ..self }
    }
}

impl Report {
    pub fn has_landed_all(&self) -> bool {
        self.items.iter().all(|item| item.outcome == Outcome::Landed)
    }
}
