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
    /// `meanwhile` is the caller's own work, which is done while git reads the tree.
    pub fn after_tool(&self, attempt: &Attempt, meanwhile: impl FnOnce()) -> Result<Aftermath> {
        let mut aftermath = Aftermath::default();
        let is_watching = !attempt.is_harmless() && !self.is_paused();
        let (looks, root) = (is_watching && attempt.reach == Reach::Anything, &self.repo.root);
        let status = std::thread::scope(|scope| {
            let status = looks.then(|| scope.spawn(|| strays::status(root)));
            // Another command may hold the lock for long; the lease is renewed by a later call.
            let _ = self.note_activity();
            meanwhile();
            status.and_then(|status| status.join().ok())
        });
        if !is_watching {
            return Ok(aftermath);
        }
        let listed = attempt.writes.iter().filter_map(|write| self.place_of(&write.path));
        let mut fresh = strays::Fresh { own: listed.collect(), ..Default::default() };
        let start = looks.then(|| self.take_tool_start()).flatten();
        if let Some(status) = status {
            self.add_fresh(&mut fresh, &status?, start.as_ref().map(|start| start.at))?;
        }
        aftermath.findings.extend(self.strays_among(&fresh)?);
        let mut written = fresh.own;
        written.retain(|path| path.ends_with(".md"));
        if looks || !written.is_empty() {
            let start = start.filter(|_| !attempt.swaps_files);
            aftermath.findings.extend(self.notice_breaches(start.as_ref())?);
        }
        for path in &written {
            self.keep_up(path, &mut aftermath)?;
        }
        Ok(aftermath)
    }
}
