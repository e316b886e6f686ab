//! After a tool has run: a hand edit of `current_node` is made a real move, documents are kept in
//! step, and what went round the guard is noticed.

mod breaches;
mod strays;
mod upkeep;

use self::breaches::notice_breaches;
use self::strays::{add_fresh, strays_among};
use self::upkeep::follow_edit;
use super::guard;
use super::sessions::note_activity;
use super::tool_start::take_tool_start;
use crate::app::decisions;
use crate::app::moves::Transition;
use crate::app::project::Project;
use crate::error::{Error, Result};
use crate::guard::{Attempt, Reach};
use crate::store::git;

#[derive(Debug, Default)]
pub struct Aftermath {
    pub moves: Vec<Transition>,
    /// What the agent must hear of, each with its next step.
    pub findings: Vec<Error>,
}

/// `meanwhile` is the caller's own work, which is done while git reads the tree.
pub fn after_tool(
    project: &Project,
    attempt: &Attempt,
    meanwhile: impl FnOnce(),
) -> Result<Aftermath> {
    let mut aftermath = Aftermath::default();
    let is_watching = !attempt.is_harmless() && !decisions::is_paused(project);
    let (looks, root) = (is_watching && attempt.reach == Reach::Anything, &project.repo.root);
    let status = std::thread::scope(|scope| {
        let status = looks.then(|| scope.spawn(|| git::status(root)));
        // Another command may hold the lock for long; the lease is renewed by a later call.
        let _ = note_activity(project);
        meanwhile();
        status.and_then(|status| status.join().ok())
    });
    if !is_watching {
        return Ok(aftermath);
    }
    let listed = attempt.writes.iter().filter_map(|write| guard::place_of(project, &write.path));
    let mut fresh = strays::Fresh { own: listed.collect(), ..Default::default() };
    let start = looks.then(|| take_tool_start(project)).flatten();
    if let Some(status) = status {
        add_fresh(project, &mut fresh, &status?, start.as_ref().map(|start| start.at))?;
    }
    aftermath.findings.extend(strays_among(project, &fresh)?);
    let mut written = fresh.own;
    written.retain(|path| path.ends_with(".md"));
    if looks || !written.is_empty() {
        let start = start.filter(|_| !attempt.swaps_files);
        aftermath.findings.extend(notice_breaches(project, start.as_ref())?);
    }
    for path in &written {
        follow_edit(project, path, &mut aftermath)?;
    }
    Ok(aftermath)
}
