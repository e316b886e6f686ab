//! Carries out the monitor's advice, after a session that left the gate unmet.

use super::crew::Role;
use super::desk::Desk;
use crate::app::items::{self, NewItem};
use crate::app::project::Project;
use crate::app::{assess, decisions, moves};
use crate::error::{Kind, Result};
use crate::monitor::remedy::Action;
use crate::monitor::signal::ImpasseType;
use crate::store::text;
use crate::work::id::ItemId;
use crate::work::item::Item;
use crate::work::key::Key;

/// An investigation with this label weighs options.
const ANALYSIS: &str = "analysis";

/// True if the item no longer waits for a session of its own.
pub fn apply(project: &Project, item: &Item, desk: &mut Desk, lack: &str) -> Result<bool> {
    assess::observe_session(project, item, desk.spent.tokens, lack);
    let assessment = assess::assess_now(project, item)?;
    let (advice, kind) = (assessment.remediation, assessment.impasse.kind);
    let Some(lead) = assessment.impasse.detected_lead() else { return Ok(false) };
    let question =
        advice.question.unwrap_or_else(|| format!("How to get past \"{}\"?", lead.subject));
    let is_investigation = item.category().as_deref() == Some("investigation");
    match (advice.action, kind) {
        (Action::ReInvoke, ImpasseType::MissingKnowledge | ImpasseType::Tie)
            if !is_investigation =>
        {
            let is_tie = kind == ImpasseType::Tie;
            let verb = if is_tie { "Decide:" } else { "Find out:" };
            let request = NewItem {
                title: format!("{verb} {}", text::clip(&lead.subject, 100)),
                category: Some("investigation".into()),
                labels: is_tie.then(|| ANALYSIS.to_owned()).into_iter().collect(),
                body: Some(format!(
                    "{} is stuck. {}\n\n{}",
                    item.id, lead.evidence, advice.rationale
                )),
                spawned_by: Some(item.id.to_string()),
                blocks_spawner: true,
                ..NewItem::default()
            };
            items::create(project, &request)?;
        }
        (Action::Continue | Action::ReInvoke, _) => {
            let attempt = desk.last_attempt.get_or_insert_default();
            *attempt = format!("{} {} {attempt}", lead.evidence, advice.rationale);
            return Ok(false);
        }
        (Action::Abort, _) | (_, ImpasseType::NoChange) => {
            // The monitor quotes only the start of what the gate first said.
            let question = if question.contains(lack.trim_end_matches('.')) {
                question
            } else if question.contains(text::prefix(lack, 40))
                || lack.contains(lead.subject.trim_end_matches('.'))
            {
                format!("How to get past this? {lack}")
            } else {
                format!("{question}\nUnmet: {lack}")
            };
            park(project, &item.id, &question, desk)?
        }
        (Action::Clarify | Action::Escalate, _) => {
            drop(decisions::ask(project, &item.id, question)?)
        }
    }
    Ok(true)
}

pub fn park(project: &Project, id: &ItemId, question: &str, desk: &Desk) -> Result<()> {
    // Why an agent did not get on is often in what it said last.
    let question = match &desk.last_attempt {
        Some(words) => format!("{question}\nThe last session: {}", text::clip(words, 200)),
        None => question.to_owned(),
    };
    match moves::park(project, id, &question) {
        // Work that no saved diff can hold waits where it is.
        Err(error) if error.kind == Kind::Refused => {
            decisions::ask(project, id, question).map(drop)
        }
        parked => parked.map(drop),
    }
}

pub fn role_for(project: &Project, item: &Item) -> Result<Role> {
    let weighs_options = item.list(Key::Labels).iter().any(|label| label == ANALYSIS);
    Ok(match Role::at(project.position(item)?) {
        Role::Research if weighs_options => Role::Analysis,
        role => role,
    })
}
