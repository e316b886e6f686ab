//! Boils a step down to the few digests and flags that patterns are found in.

use serde::{Deserialize, Serialize};

use super::action::{self, Action, Change, Kind};
use super::output::{Output, without_noise};
use super::seen::SeenDigests;
use super::{Step, digest, speech};
use crate::monitor::quote;

/// Files followed in one edit.
const MAX_CHANGES: usize = 8;
/// Shorter lines, such as a closing brace, say nothing about who wrote them.
const DISTINCTIVE_LINE: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Outcome {
    /// Nothing says whether it went well.
    Unclear,
    Passed,
    /// Something ran and failed, with this digest of its errors.
    Failed(u64),
    /// The tool refused the call.
    Refused,
    FoundNothing,
}

/// One file going from one text to another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct TextChange {
    pub file: u64,
    /// `None` when the whole file was written.
    pub from: Option<u64>,
    pub to: u64,
}

/// What is kept of a step. Its texts are short and have secrets masked.
///
/// The serialized names are those in the state files of running sessions.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct StepSummary {
    pub step: u64,
    pub kind: Kind,
    pub call: u64,
    pub result: u64,
    pub outcome: Outcome,
    /// What it changed, or tried to if it was refused.
    #[serde(rename = "shifts")]
    pub text_changes: Vec<TextChange>,
    pub failed_checks: Vec<String>,
    #[serde(rename = "stale")]
    pub shows_nothing_new: bool,
    #[serde(rename = "rework")]
    pub rewrites_own_lines: bool,
    #[serde(rename = "probe")]
    pub runs_own_script: bool,
    pub label: String,
    pub headline: String,
    #[serde(rename = "setback")]
    pub admits_setback: bool,
    pub surrender: Option<String>,
    #[serde(rename = "hollow")]
    pub hollow_answer: Option<String>,
    pub empty_research: Option<String>,
}

impl StepSummary {
    /// `None` for a step that only waits.
    pub fn of(number: u64, step: &Step, after_wait: bool, seen: &mut SeenDigests) -> Option<Self> {
        let action = Action::of(step);
        let typed = step.input.get("command").and_then(|command| command.as_str());
        let output = Output::new(&step.output, typed);
        let polls = action.changes.is_empty() && (output.is_under_way() || after_wait);
        let outcome = outcome(step, &action, &output, typed);
        let text_changes = text_changes(&action.changes);
        let new_call = seen.insert(digest(&(action.identity, &text_changes)));
        if action.kind == Kind::Wait || (polls && !new_call) {
            return None;
        }
        let changed = !action.changes.is_empty() && outcome != Outcome::Refused;
        let shown = output.lines.iter().map(|line| match action.kind {
            Kind::Run => digest(&without_noise(line)),
            _ => digest(line),
        });
        let new_lines = shown.filter(|line| seen.insert(*line)).count();
        // A call that has little to say when it works is news the first time it is made.
        let quiet = changed || output.lines.is_empty() || outcome == Outcome::Passed;
        let answer = (action.kind == Kind::Delegate).then_some(step.output.as_str());
        let task = action::task(step).unwrap_or_default();
        Some(Self {
            step: number,
            kind: action.kind,
            call: action.identity,
            result: output.digest(),
            outcome,
            text_changes,
            failed_checks: match outcome {
                Outcome::Failed(_) => output.failed_checks().into_iter().map(quote).collect(),
                _ => Vec::new(),
            },
            shows_nothing_new: new_lines == 0 && !(quiet && new_call),
            rewrites_own_lines: changed && note_authorship(&action.changes, seen),
            runs_own_script: action
                .command
                .as_deref()
                .is_some_and(|command| runs_own_file(command, seen))
                && !output.lines.is_empty()
                && !output.reports_success(),
            label: quote(&action.label),
            headline: match outcome {
                Outcome::Passed if answer.is_none() => String::new(),
                _ => quote(output.headline()),
            },
            admits_setback: speech::admits_setback(&step.message),
            surrender: speech::surrender(answer.unwrap_or(&step.message)).map(quote),
            hollow_answer: answer
                .and_then(|answer| speech::hollow_answer(task, answer))
                .map(Into::into),
            empty_research: answer.and_then(speech::empty_research).map(quote),
        })
    }

    /// Whether it changed a file.
    pub fn changed(&self) -> bool {
        !self.text_changes.is_empty() && self.outcome != Outcome::Refused
    }

    pub fn failure(&self) -> Option<u64> {
        match self.outcome {
            Outcome::Failed(digest) => Some(digest),
            _ => None,
        }
    }
}

fn outcome(step: &Step, action: &Action, output: &Output, typed: Option<&str>) -> Outcome {
    let flagged = step.error || step.exit_code.is_some_and(|code| code != 0);
    let failed = || Outcome::Failed(output.failure_digest());
    match action.kind {
        Kind::Search if output.lines.is_empty() => Outcome::FoundNothing,
        Kind::Search if output.says_nothing_found() => Outcome::FoundNothing,
        Kind::Look if flagged && output.says_nothing_found() => Outcome::FoundNothing,
        Kind::Run => {
            // In a pipeline or a list, the status is only that of the last command.
            let is_single_command = !typed.unwrap_or("|").contains(['|', ';', '\n']);
            let succeeded = step.exit_code == Some(0);
            if flagged && output.lines.is_empty() {
                Outcome::Failed(action.identity)
            } else if flagged {
                failed()
            } else if output.reports_success() || (succeeded && is_single_command) {
                Outcome::Passed
            } else if output.reports_failure() {
                failed()
            } else if succeeded {
                Outcome::Passed
            } else {
                Outcome::Unclear
            }
        }
        _ if flagged => Outcome::Refused,
        // Some editors run the tests or a linter after each edit.
        Kind::Edit if output.reports_failed_run() && !echoes(action, output) => failed(),
        _ => Outcome::Unclear,
    }
}

/// Whether what looks like an error is only the written text, shown back.
fn echoes(action: &Action, output: &Output) -> bool {
    action.changes.iter().any(|change| change.new.contains(output.headline()))
}

fn text_changes(changes: &[Change]) -> Vec<TextChange> {
    let digested = |change: &Change| TextChange {
        file: digest(&change.path),
        from: change.old.as_deref().map(|old| digest(old.trim())),
        to: digest(change.new.trim()),
    };
    changes.iter().take(MAX_CHANGES).map(digested).collect()
}

/// Remembers the lines and files that the agent wrote, and tells whether it is replacing some.
fn note_authorship(changes: &[Change], seen: &mut SeenDigests) -> bool {
    let mut rewrites_own_lines = false;
    for Change { path, old, new } in changes {
        let authored = |line: &str| digest(&("line", path, line));
        let only_in = |text: &'_ str, other: &str| -> Vec<u64> {
            let other: std::collections::HashSet<&str> = other.lines().map(str::trim).collect();
            let lines = text.lines().map(str::trim);
            lines
                .filter(|l| l.len() >= DISTINCTIVE_LINE && !other.contains(l))
                .map(authored)
                .collect()
        };
        rewrites_own_lines |= match old {
            Some(old) => only_in(old, new).into_iter().any(|line| seen.contains(line)),
            None => !seen.insert(own_file(path)),
        };
        for line in only_in(new, old.as_deref().unwrap_or_default()) {
            seen.insert(line);
        }
    }
    rewrites_own_lines
}

fn own_file(path: &str) -> u64 {
    digest(&("file", path.rsplit('/').next()))
}

fn runs_own_file(command: &str, seen: &SeenDigests) -> bool {
    command
        .split_whitespace()
        .take(6)
        .any(|word| word.contains('.') && seen.contains(own_file(word)))
}
