//! What becomes of a step that a crash or a failed write cut short: it is undone.

use std::time::Duration;

use super::Project;
use crate::error::{Code, Error};
use crate::store::lock::Lock;
use crate::store::repo::Repo;
use crate::store::undo;

/// Undoes what a dead process left, before anything is read, and says so. While the lock is busy
/// the journal may be a live one; if not, whoever next takes the lock undoes it.
pub fn after_crash(repo: &Repo) -> Option<String> {
    undo::forget_failed_step();
    if !undo::is_pending(repo) {
        return None;
    }
    match Lock::acquire(repo, Duration::ZERO) {
        Ok(lock) => lock.recovered,
        Err(error) => (error.code != Code::Busy).then_some(error.message),
    }
}

impl Project {
    /// A front end calls this when a request has failed, in case a write failed in mid-step.
    pub fn undo_failed_step(&self, error: &Error) {
        if !matches!(error.code, Code::Io | Code::ChangedMeanwhile) {
            return;
        }
        match undo::undo_failed_step(|| self.lock()) {
            Ok(report) => report.into_iter().for_each(|report| self.warn(report)),
            Err(error) => self.warn(format!("what was written could not be undone yet: {error}")),
        }
    }
}
