//! Locks that all worktrees share. The system drops one when its holder dies.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::time::Duration;

use super::repo::{Repo, ensure_local};
use crate::error::{Code, Error, Result};

#[derive(Debug)]
#[must_use = "the lock is released when this is dropped"]
pub struct Lock {
    _file: File,
    /// Whether another process held it first, so that what was read before may be old.
    pub was_awaited: bool,
}

impl Lock {
    /// The lock on the project's files. Only a transaction takes it.
    pub(super) fn for_writing(repo: &Repo, patience: Duration) -> Result<Self> {
        // A sandbox may hide the main worktree; then only this worktree's writers are kept apart.
        let file = open(&repo.shared_dir(), "lock").or_else(|_| open(&repo.local_dir(), "lock"))?;
        Self::wait(file, patience)
    }

    /// A lock of another name, for a resource other than the project's files.
    pub fn named(folder: &Path, name: &str, patience: Duration) -> Result<Self> {
        Self::wait(open(folder, name)?, patience)
    }

    fn wait(file: File, patience: Duration) -> Result<Self> {
        let first_try = file.try_lock();
        let was_awaited = first_try.is_err();
        let locked = match first_try {
            Ok(()) => Some(Ok(file)),
            Err(TryLockError::WouldBlock) if patience.is_zero() => None,
            Err(TryLockError::WouldBlock) => queue_for(file, patience),
            Err(TryLockError::Error(cause)) => Some(Err(cause)),
        };
        match locked {
            Some(Ok(file)) => Ok(Self { _file: file, was_awaited }),
            None => Err(Error::environment(Code::Busy, "another sprag command holds the lock")
                .hint("run the command again")),
            Some(Err(cause)) => {
                Err(Error::environment(Code::Lock, format!("cannot lock: {cause}"))
                    .hint("keep the repository on a file system that has file locks"))
            }
        }
    }
}

/// Waits in the system's queue, where polling would starve some of a crowd. A lock that comes too
/// late has no receiver, and is dropped at once.
fn queue_for(file: File, patience: Duration) -> Option<std::io::Result<File>> {
    let (sender, receiver) = std::sync::mpsc::channel();
    let waiter = move || drop(sender.send(file.lock().map(|()| file)));
    match std::thread::Builder::new().spawn(waiter) {
        Ok(_) => receiver.recv_timeout(patience).ok(),
        Err(cause) => Some(Err(cause)),
    }
}

fn open(folder: &Path, name: &str) -> Result<File> {
    let path = folder.join(name);
    // A file opened only for reading can be locked too, which a read-only sandbox allows.
    File::open(&path).or_else(|_| {
        ensure_local(folder)?;
        let created = File::options().create(true).write(true).truncate(false).open(&path);
        created.map_err(|cause| Error::io("create", &path, &cause))
    })
}
