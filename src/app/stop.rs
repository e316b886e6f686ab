//! When an agent ends its turn: it hears once, for each phase, what it leaves unmet. Every refusal
//! uses something up, so there is never a loop.

use super::App;
use super::ask::unanswered;
use super::prime::{next_step, waits_for_person};
use crate::error::Result;
use crate::store::text;
use crate::work::item::Item;

const UNMET_SHOWN: usize = 6;

pub struct Stopping<'a> {
    pub last_words: Option<&'a str>,
    /// Whether a hook has refused this turn's end already.
    pub was_refused: bool,
    /// Whether the turn ends only to wait, as for a background task.
    pub will_resume: bool,
}

impl App {
    /// Why the agent should go on, if it should.
    pub fn stop(&self, stopping: &Stopping<'_>) -> Result<Option<String>> {
        if stopping.will_resume || self.is_paused() {
            return Ok(None);
        }
        let asks = stopping.last_words.is_some_and(asks_user);
        if !stopping.was_refused && !asks {
            for item in self.guarded_items()? {
                if let Some(reminder) = self.reminder(&item)? {
                    return Ok(Some(reminder));
                }
            }
        }
        Ok(self.overnight_offer()?.map(|offer| format!("sprag: {offer}")))
    }

    fn reminder(&self, item: &Item) -> Result<Option<String>> {
        let at = self.position(item)?;
        let gate = self.gate_at_hand(item, at)?;
        let waits = waits_for_person(&gate) || gate.is_blocked() || !unanswered(item).is_empty();
        if waits || !self.sessions().first_time(&format!("stop {} {}", item.key(), at.label())) {
            return Ok(None);
        }
        let mut lines = vec![format!("sprag: {} is still in {}.", item.id, at.label())];
        let unmet = gate.unmet().take(UNMET_SHOWN);
        lines.extend(unmet.map(|verdict| format!("- {}", text::clip(&verdict.message, 200))));
        lines.push(format!(
            "Next: {}. If you mean to stop here, tell the user what is left.",
            next_step(item, at, &gate)
        ));
        Ok(Some(lines.join("\n")))
    }
}

fn asks_user(last_words: &str) -> bool {
    last_words.trim_end().trim_end_matches(['*', '_', ')', '"', '`']).ends_with(['?', '？'])
}
