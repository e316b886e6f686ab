//! What is on record about one item, and the indicators in it.

use std::collections::HashSet;
use std::fmt;

use serde::Serialize;

use super::signal::{Indicator, Signal};
use super::{budget, quote};

/// An entry of the item's notes, or anything else with an ID.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Line {
    pub id: String,
    pub text: String,
}

impl Line {
    pub fn new(id: &str, text: &str) -> Self {
        Self { id: id.to_owned(), text: quote(text) }
    }
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.id, self.text)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Blocked,
    Active,
    Resolved,
}

#[derive(Debug, Clone, Serialize)]
pub struct Subgoal {
    pub text: String,
    pub status: Status,
}

impl Subgoal {
    pub fn new(text: &str, status: Status) -> Self {
        Self { text: quote(text), status }
    }
}

/// An open entry of the Unknown Registry.
#[derive(Debug, Clone, Serialize)]
pub struct Unknown {
    #[serde(flatten)]
    pub line: Line,
    pub blocking: bool,
}

/// Two entries noted as conflicting, neither yet withdrawn.
#[derive(Debug, Clone)]
pub struct Conflict {
    pub sides: [Line; 2],
    /// A soft constraint can simply give way.
    pub both_hard: bool,
}

/// Lists hold only what is still open, newest first, unless their name says otherwise.
#[derive(Debug, Clone, Default)]
pub struct Situation {
    pub id: String,
    pub goal: String,
    /// The phase, or the node where it has none.
    pub phase: String,
    pub subgoals: Vec<Subgoal>,
    pub hard: Vec<Line>,
    pub soft: Vec<Line>,
    pub unknowns: Vec<Unknown>,
    pub resolved_unknowns: Vec<String>,
    pub assumptions: Vec<Line>,
    pub invalidated: Vec<Line>,
    pub options: Vec<Line>,
    /// Decisions and progress notes.
    pub confirmed: Vec<Line>,
    pub conflicts: Vec<Conflict>,
    /// Questions put to a person.
    pub questions: Vec<Line>,
    /// BLOCKING tensions between notes that the item cites.
    pub tensions: Vec<Line>,
    /// The items of a dependency cycle through this one.
    pub cycle: Vec<String>,
    /// An open investigation that was spawned to unblock it.
    pub investigation: Option<String>,
    /// Gates passed, checks mended and the like.
    pub progress: Vec<String>,
    /// What its closed investigations found.
    pub findings: Vec<Line>,
    /// The IDs of the notes that were made before the item entered its node.
    pub earlier: HashSet<String>,
    /// How many notes, boxes and investigations are done with. It grows with progress.
    pub settled: usize,
}

impl Situation {
    pub fn indicators(&self) -> Vec<Indicator> {
        let mut found = Vec::new();
        let mut add = |signal, count, evidence: String, subject: String| {
            found.push(Indicator::new(signal, count, evidence).about(subject));
        };
        for Conflict { sides: [a, b], both_hard } in &self.conflicts {
            let evidence =
                format!("{} \"{}\" conflicts with {} \"{}\"", a.id, a.text, b.id, b.text);
            let subject = alternatives([a, b]);
            add(Signal::ConflictingConstraints, 1 + usize::from(*both_hard), evidence, subject);
        }
        for Line { id, text } in &self.tensions {
            add(
                Signal::BlockingTension,
                1,
                format!("tension {id} is BLOCKING: \"{text}\""),
                id.clone(),
            );
        }
        if let Some(next) = self.cycle.get(1).or(self.cycle.first()) {
            let evidence = format!("these wait on each other: {}", self.cycle.join(" -> "));
            add(Signal::DependencyCycle, 1, evidence, next.clone());
        }
        for Unknown { line, .. } in self.unknowns.iter().filter(|unknown| unknown.blocking) {
            let evidence = format!("{} is blocking and unresolved: \"{}\"", line.id, line.text);
            add(Signal::BlockingUnknown, 1, evidence, line.to_string());
        }
        if self.options.len() > 1 {
            let listed: Vec<String> = self.options.iter().rev().map(Line::to_string).collect();
            let evidence =
                format!("{} options have no decision: {}", listed.len(), listed.join("; "));
            add(
                Signal::OpenOptions,
                listed.len(),
                evidence,
                alternatives(self.options.iter().rev()),
            );
        }
        found
    }
}

/// Each keeps its ID, so that the answer or the investigation is known to settle it.
fn alternatives<'a>(lines: impl IntoIterator<Item = &'a Line>) -> String {
    let short = |line: &Line| format!("{} ({})", line.id, budget::clip(&line.text, 9));
    lines.into_iter().take(3).map(short).collect::<Vec<_>>().join(" or ")
}
