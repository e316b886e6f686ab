//! After a tool has run: a hand edit of `current_node` is made a real move, documents are kept in
//! step, and what went round the guard is noticed.

mod breaches;
mod strays;
mod upkeep;

use super::App;
use super::guard::{Attempt, Reach};
use super::transition::Transition;
use crate::error::{Error, Result};

#[derive(Debug, Default)]
pub struct Aftermath {
    pub moves: Vec<Transition>,
    /// What the agent must hear of, each with its next step.
    pub findings: Vec<Error>,
}

impl App {
    pub fn after_tool(&self, attempt: &Attempt) -> Result<Aftermath> {
        let mut aftermath = Aftermath::default();
        // Another command may hold the lock for long; the lease is renewed by a later call.
        let _ = self.note_activity();
        if attempt.is_harmless() {
            return Ok(aftermath);
        }
        let mut written: Vec<String> =
            attempt.writes.iter().filter_map(|write| self.place_of(&write.path)).collect();
        let start = self.take_tool_start().filter(|_| attempt.reach == Reach::Anything);
        if attempt.reach == Reach::Anything {
            let fresh = self.fresh_changes(start.as_ref().map(|start| start.at))?;
            aftermath.findings.extend(self.strays_among(&fresh.paths, fresh.has_new_head)?);
            written.extend(fresh.paths);
        } else {
            aftermath.findings.extend(self.strays_among(&written, false)?);
        }
        written.retain(|path| path.ends_with(".md"));
        if attempt.reach == Reach::Anything || !written.is_empty() {
            aftermath.findings.extend(self.notice_breaches(start.as_ref())?);
        }
        for path in &written {
            self.keep_up(path, &mut aftermath)?;
        }
        Ok(aftermath)
    }
}
