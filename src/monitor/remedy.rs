//! The response matrix: what to do about each impasse, and what to do when that has not worked.

use serde::Serialize;

use super::budget;
use super::signal::{ImpasseType, Indicator, Signal};
use super::situation::Situation;
use super::verdict::Impasse;
use crate::store::text::shell_quote;

/// The first advice and two failed retries make three loops; then comes the fallback.
const FALLBACK_LOOP: u32 = 3;
/// The loop at which escalating has itself failed twice.
const ABORT_LOOP: u32 = 6;
/// A command is never cut, so what it quotes is kept short.
const SUBJECT_TOKENS: usize = 32;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    #[default]
    Continue,
    ReInvoke,
    Clarify,
    Escalate,
    Abort,
}

impl Action {
    pub fn name(self) -> &'static str {
        match self {
            Self::Continue => "continue",
            Self::ReInvoke => "re-invoke",
            Self::Clarify => "clarify",
            Self::Escalate => "escalate",
            Self::Abort => "abort",
        }
    }
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Remediation {
    pub action: Action,
    /// `same`, `research`, `analysis`, `clarification` or `user`.
    pub target_agent: Option<&'static str>,
    pub target_phase: Option<String>,
    pub rationale: String,
    /// The command that follows the advice.
    pub command: Option<String>,
    /// Rounds of advice since the last progress.
    pub loops: u32,
    /// What only a person can answer.
    #[serde(skip)]
    pub question: Option<String>,
}

/// `loops` counts this round of advice too. A situation without an ID is work outside any item.
pub fn recommend(impasse: &Impasse, situation: &Situation, loops: u32) -> Remediation {
    let Some(lead) = impasse.detected_lead() else {
        let rationale = match impasse.lead {
            Some(_) => "The evidence is too weak to act on.",
            None => "No sign of an impasse.",
        };
        return Remediation { rationale: rationale.into(), loops, ..Remediation::default() };
    };
    let adviser = Adviser { situation, lead, subject: budget::clip(&lead.subject, SUBJECT_TOKENS) };
    let advice = match (&situation.investigation, loops) {
        (Some(investigation), _) if impasse.kind != ImpasseType::Conflict => {
            adviser.pursue(investigation)
        }
        (_, ..FALLBACK_LOOP) => adviser.primary(),
        (_, FALLBACK_LOOP) => adviser.fallback(),
        (_, ..ABORT_LOOP) => {
            adviser.ask(Action::Escalate, "More than three loops brought no progress.")
        }
        _ => adviser.abort(),
    };
    // Once it is asked, there is nothing to run until the answer comes.
    let is_asked = advice.question.is_some() && !situation.questions.is_empty();
    let advice = Remediation {
        command: if is_asked { Some("sprag inbox".into()) } else { advice.command },
        ..advice
    };
    Remediation { loops, ..advice }
}

struct Adviser<'a> {
    situation: &'a Situation,
    lead: &'a Indicator,
    subject: String,
}

impl Adviser<'_> {
    fn primary(&self) -> Remediation {
        let subject = &self.subject;
        match self.lead.signal.points_to() {
            ImpasseType::Conflict => {
                let asked =
                    self.ask(Action::Clarify, "Both sides cannot hold; settle which gives way.");
                Remediation { command: self.command_for_conflict().or(asked.command), ..asked }
            }
            ImpasseType::MissingKnowledge => self.investigate(
                ("research", "discovery"),
                "Stop guessing and find out what is missing.",
                &format!("Find out {subject}"),
            ),
            ImpasseType::Tie => self.investigate(
                ("analysis", "design"),
                "Name the criteria, weigh the alternatives and note the decision.",
                &format!("Decide: {subject}"),
            ),
            ImpasseType::NoChange | ImpasseType::None => self.investigate(
                ("same", &self.situation.phase),
                "More of the same will not help. Find the cause before the next attempt.",
                &format!("Find the cause: {subject}"),
            ),
        }
    }

    /// The command for a conflict that needs no question first.
    fn command_for_conflict(&self) -> Option<String> {
        if self.lead.signal == Signal::DependencyCycle {
            let blocker = shell_quote(&self.lead.subject);
            return Some(format!("sprag link {} --blocked-by {blocker} --remove", self.id()));
        }
        let side = |side: &String| shell_quote(&budget::clip(side, SUBJECT_TOKENS));
        let [a, b] = self.lead.sides.as_ref()?.each_ref().map(side);
        Some(format!(
            "sprag brain tension add 'Mending one check breaks another' --side-a={a} --side-b={b}"
        ))
    }

    fn fallback(&self) -> Remediation {
        match self.lead.signal.points_to() {
            ImpasseType::Conflict => {
                self.ask(Action::Escalate, "A person must rank the constraints.")
            }
            ImpasseType::Tie => {
                self.ask(Action::Escalate, "Analysis gave no winner; a person must choose.")
            }
            ImpasseType::MissingKnowledge => Remediation {
                command: Some(format!(
                    "sprag brain question add --source {} -- {}",
                    self.id(),
                    shell_quote(&self.subject)
                )),
                ..self
                    .ask(Action::Clarify, "Research has not found it; file it as an open question.")
            },
            ImpasseType::NoChange | ImpasseType::None => {
                self.ask(Action::Clarify, "The second retry failed too; the task needs clarifying.")
            }
        }
    }

    fn investigate(
        &self,
        (agent, phase): (&'static str, &str),
        why: &str,
        title: &str,
    ) -> Remediation {
        let title = shell_quote(title);
        let command = match self.situation.id.as_str() {
            "" => format!("sprag new {title} --category investigation --start"),
            _ => format!(
                "sprag new {title} --spawned-by {} --blocking --category investigation",
                self.id()
            ),
        };
        Remediation {
            action: Action::ReInvoke,
            target_agent: Some(agent),
            target_phase: Some(phase.to_owned()).filter(|phase| !phase.is_empty()),
            rationale: why.to_owned(),
            command: Some(command),
            ..Remediation::default()
        }
    }

    fn pursue(&self, investigation: &str) -> Remediation {
        let why = format!("{investigation} is open on this; closing it frees the item.");
        Remediation {
            command: Some(format!("sprag start {}", shell_quote(investigation))),
            ..self.investigate(("research", "discovery"), &why, "")
        }
    }

    fn ask(&self, action: Action, why: &str) -> Remediation {
        let subject = &self.subject;
        let question = match self.lead.signal {
            Signal::DependencyCycle => format!("Need this wait on {subject}?"),
            Signal::BlockingTension => format!("Which side of tension {subject} holds?"),
            signal => match signal.points_to() {
                ImpasseType::Conflict => format!("Which gives way: {subject}?"),
                ImpasseType::Tie => format!("Which do you prefer: {subject}?"),
                ImpasseType::MissingKnowledge => format!("Do you know this: {subject}?"),
                ImpasseType::NoChange | ImpasseType::None => {
                    format!("How to get past \"{}\"?", subject.trim_end_matches('.'))
                }
            },
        };
        let command = format!("sprag ask {} {}", self.id(), shell_quote(&question));
        Remediation {
            action,
            target_agent: Some(if action == Action::Clarify { "clarification" } else { "user" }),
            target_phase: Some(self.situation.phase.clone()).filter(|phase| !phase.is_empty()),
            rationale: why.to_owned(),
            command: if self.situation.id.is_empty() { None } else { Some(command) },
            question: Some(question),
            ..Remediation::default()
        }
    }

    fn abort(&self) -> Remediation {
        let reason = shell_quote(&format!("Stuck on: {}", self.subject));
        Remediation {
            command: Some(format!("sprag drop {} --reason {reason}", self.id())),
            ..self.ask(Action::Abort, "Escalating brought no progress either. Stop here.")
        }
    }

    fn id(&self) -> String {
        shell_quote(&self.situation.id)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ladder(signal: Signal) -> Vec<String> {
        let impasse = Impasse::judge(&[Indicator::new(signal, 9, String::new())]);
        let situation = Situation { id: "W-1".into(), ..Situation::default() };
        let rung = |loops| {
            let advice = recommend(&impasse, &situation, loops);
            format!("{} {}", advice.action.name(), advice.target_agent.unwrap())
        };
        [1, 2, 3, 4, 6].map(rung).into()
    }

    #[test]
    fn each_type_goes_from_its_remedy_to_its_fallback_and_then_to_a_person() {
        for (signal, primary, fallback) in [
            (Signal::Seesaw, "clarify clarification", "escalate user"),
            (Signal::BlockingUnknown, "re-invoke research", "clarify clarification"),
            (Signal::OpenOptions, "re-invoke analysis", "escalate user"),
            (Signal::SameError, "re-invoke same", "clarify clarification"),
        ] {
            assert_eq!(ladder(signal), [primary, primary, fallback, "escalate user", "abort user"]);
        }
    }
}
