//! What a gate says: a verdict on each criterion. A [`Gate`] is only a report, and moves nothing; that
//! takes a [`Pass`](super::inspection::Pass).

use serde::Serialize;

use super::checks::boxes::BOXES;
use super::checks::built_in::BLOCKERS;
use super::testing::expectations::Expectation;
use super::testing::fitted::Fit;
use crate::work::records::Approvable;

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Verdict {
    pub name: String,
    pub passed: bool,
    /// For an unmet criterion, `path:line: what is missing`.
    pub message: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub waived: bool,
    /// What to do about it, where that is not plain from the message.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
    /// The useful part of a failed command's output.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
    /// The changed expectations that wait for a person.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub expectations: Vec<Expectation>,
    /// The code that is fitted to the tests, and that nobody has approved.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fitted: Vec<Fit>,
    /// The path and line that `message` opens with.
    #[serde(skip)]
    pub place: Option<(String, usize)>,
    /// Running a command could change this verdict.
    #[serde(skip)]
    pub wants_run: bool,
    /// Only a person can mend it.
    #[serde(skip)]
    pub waits_for_person: bool,
    /// An agent is unlikely to mend it, so a run asks a person this before it spends a session.
    #[serde(skip)]
    pub question: Option<String>,
    /// That whose approval would mend it.
    #[serde(skip)]
    pub approves: Option<Approvable>,
}

impl Verdict {
    pub fn met(message: impl Into<String>) -> Self {
        Self { passed: true, message: message.into(), ..Self::default() }
    }

    pub fn unmet(path: &str, line: usize, message: impl std::fmt::Display) -> Self {
        let place = Some((path.to_owned(), line));
        Self { message: format!("{path}:{line}: {message}"), place, ..Self::default() }
    }

    pub fn path(&self) -> Option<&str> {
        self.place.as_ref().map(|(path, _)| path.as_str())
    }

    /// The message without its place.
    pub fn reason(&self) -> &str {
        let placed = self
            .place
            .as_ref()
            .and_then(|(path, line)| self.message.strip_prefix(&format!("{path}:{line}: ")));
        placed.unwrap_or(&self.message)
    }

    #[must_use]
    pub fn named(self, name: &str) -> Self {
        Self { name: name.to_owned(), ..self }
    }

    #[must_use]
    pub fn fix(self, fix: impl Into<String>) -> Self {
        Self { fix: Some(fix.into()), ..self }
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct Gate {
    pub passed: bool,
    pub criteria: Vec<Verdict>,
    /// Failures that were not the item's, and did not count.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub excused: Vec<Excused>,
    /// What the caller should hear of, such as a report that could not be read.
    #[serde(skip)]
    pub remarks: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Excused {
    pub test: String,
    pub reason: Excuse,
    pub command: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Excuse {
    AlreadyBroken,
    Flaky,
}

impl Gate {
    pub fn of(criteria: Vec<Verdict>) -> Self {
        let passed = criteria.iter().all(|verdict| verdict.passed);
        Self { passed, criteria, excused: Vec::new(), remarks: Vec::new() }
    }

    pub fn unmet(&self) -> impl Iterator<Item = &Verdict> {
        self.criteria.iter().filter(|verdict| !verdict.passed)
    }

    pub fn is_blocked(&self) -> bool {
        self.unmet().any(|verdict| verdict.name == BLOCKERS)
    }

    /// Whether `approval` is of a document that its writer has not finished, and so is not ready to be read.
    pub fn is_of_draft(&self, approval: &Verdict) -> bool {
        // A box's proof speaks of the work, and not of the document that holds it.
        let is_fault_of_text = |other: &Verdict| {
            other.approves.is_none() && other.name != BOXES && other.path() == approval.path()
        };
        approval.approves.as_ref().is_some_and(|subject| subject.document().is_some())
            && self.unmet().any(is_fault_of_text)
    }

    /// Whether a person must act before the agent can do anything more about this gate.
    pub fn waits_for_person(&self) -> bool {
        self.unmet().any(|verdict| verdict.waits_for_person)
            && self.unmet().all(|verdict| verdict.waits_for_person || verdict.wants_run)
    }

    pub fn wants_run(&self) -> bool {
        !self.is_blocked() && self.unmet().any(|verdict| verdict.wants_run)
    }

    /// Adds a later phase's verdicts, which replace those of the same name.
    pub fn extend(&mut self, later: Self) {
        self.criteria
            .retain(|known| !later.criteria.iter().any(|verdict| verdict.name == known.name));
        self.criteria.extend(later.criteria);
        self.excused.retain(|known| !later.excused.contains(known));
        self.excused.extend(later.excused);
        self.passed &= later.passed;
    }
}
