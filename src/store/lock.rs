//! The write lock, shared by all worktrees. The system drops it when its holder dies.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::time::{Duration, Instant};

use super::repo::{Repo, ensure_local};
use crate::error::{Error, Result};

/// Held while files are read, changed and written, and never while a project's command runs.
/// It is not re-entrant: a function that needs it held takes `&Lock`.
#[derive(Debug)]
#[must_use = "the lock is released when this is dropped"]
pub struct Lock {
    _file: File,
}

impl Lock {
    pub fn acquire(repo: &Repo, patience: Duration) -> Result<Self> {
        // A sandbox may hide the main worktree; then only this worktree's writers are kept apart.
        let file = open(&repo.shared_dir(), "lock").or_else(|_| open(&repo.local_dir(), "lock"))?;
        Self::wait(file, patience)
    }

    /// A lock of another name, for a resource other than the project's files.
    pub fn named(folder: &Path, name: &str, patience: Duration) -> Result<Self> {
        Self::wait(open(folder, name)?, patience)
    }

    fn wait(file: File, patience: Duration) -> Result<Self> {
        let started = Instant::now();
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Self { _file: file }),
                Err(TryLockError::WouldBlock) if started.elapsed() < patience => {
                    std::thread::sleep(Duration::from_micros(fastrand::u64(500..5_000)));
                }
                Err(TryLockError::WouldBlock) => {
                    return Err(Error::environment("busy", "another sprag command holds the lock")
                        .hint("run the command again"));
                }
                Err(TryLockError::Error(cause)) => {
                    return Err(Error::environment("lock", format!("cannot lock: {cause}"))
                        .hint("keep the repository on a file system that has file locks"));
                }
            }
        }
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
