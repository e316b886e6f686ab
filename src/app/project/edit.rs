//! The one way to change a project's files.

use std::ops::{Deref, DerefMut};
use std::time::Duration;

use super::Project;
use crate::error::{Code, Result};
use crate::store::repo::Repo;
use crate::store::transaction::Transaction;

/// A hold of the write lock. Its writes happen together or not at all: an `Edit` that is dropped
/// without [`Self::commit`], as by an early `?`, rolls them back.
///
/// No project command may run while one is open, and a second cannot be opened meanwhile.
///
/// ```text
/// let mut edit = project.begin_edit()?;
/// let mut item = claims::find_locked(&edit, name)?;
/// item.add_entry(entry)?;
/// claims::save(&mut edit, &mut item)?;
/// edit.commit()?;
/// ```
#[must_use = "an edit is rolled back unless it is committed"]
pub struct Edit<'p> {
    pub project: &'p Project,
    transaction: Transaction,
}

impl<'p> Edit<'p> {
    pub(super) fn begin(project: &'p Project) -> Result<Self> {
        let transaction = Transaction::begin(&project.repo, project.patience())?;
        if let Some(report) = &transaction.recovered {
            project.warn(report);
        }
        if transaction.follows_other_writes() {
            project.forget_files();
        }
        Ok(Self { project, transaction })
    }

    /// Makes the writes stand, and releases the lock.
    pub fn commit(mut self) -> Result<()> {
        self.transaction.commit()
    }
}

impl Drop for Edit<'_> {
    fn drop(&mut self) {
        let has_written = self.transaction.has_written();
        match self.transaction.roll_back() {
            Ok(None) => {}
            Ok(Some(report)) => self.project.warn(report),
            Err(error) => {
                self.project.warn(format!("what was written could not be undone yet: {error}"));
            }
        }
        if has_written {
            self.project.forget_files();
        }
    }
}

// The layers below `app` know no project, and take the transaction.
impl Deref for Edit<'_> {
    type Target = Transaction;

    fn deref(&self) -> &Transaction {
        &self.transaction
    }
}

impl DerefMut for Edit<'_> {
    fn deref_mut(&mut self) -> &mut Transaction {
        &mut self.transaction
    }
}

/// Undoes the edit of a process that died, and says so. While the lock is busy the journal may be
/// a live one; if it is not, whoever next takes the lock undoes it.
pub(super) fn recover_from_crash(repo: &Repo) -> Option<String> {
    if !Transaction::is_pending(repo) {
        return None;
    }
    match Transaction::begin(repo, Duration::ZERO) {
        Ok(transaction) => transaction.recovered,
        Err(error) if error.code == Code::Busy => None,
        Err(error) => Some(error.message),
    }
}
