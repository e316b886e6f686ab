//! Finds the files that have changed since the last tool call, from one `git status`.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::app::project::Project;
use crate::error::Result;
use crate::store::git::{Status, StatusEntry};
use crate::store::{scan, state};

const DIRTY_FILES: &str = "guard/seen.json";
/// The head that is recorded before the first commit. An empty one means that nobody has looked.
const NO_COMMIT: &str = "(initial)";

/// A file's time may lag the system's clock by a tick.
const TICK_NANOSECONDS: i128 = 20_000_000;

/// The dirty files at the last look, each with its stamp.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct DirtyFiles {
    version: u32,
    head: String,
    files: BTreeMap<String, i64>,
}

/// The files that have changed since the last look.
#[derive(Default)]
pub struct ChangedFiles {
    /// Those that the call may have changed.
    pub own: Vec<String>,
    /// Those that changed before it began: a person's, or a background job's.
    pub older: Vec<String>,
    /// A script that also commits leaves nothing dirty.
    pub has_new_head: bool,
}

/// Adds what is new in git's `status`; `since` is when the call began, if that is known.
pub fn add_from_status(
    project: &Project,
    changed: &mut ChangedFiles,
    status: &Status,
    since: Option<Timestamp>,
) -> Result<()> {
    let before: DirtyFiles =
        state::read(&project.repo.local_dir(), DIRTY_FILES).unwrap_or_default();
    let head = status.head.as_deref().unwrap_or(NO_COMMIT).to_owned();
    let mut now = DirtyFiles { version: 1, head, ..DirtyFiles::default() };
    let listed = changed.own.len();
    for entry in &status.entries {
        let path = match entry {
            StatusEntry::Changed { path, .. } | StatusEntry::Untracked { path } => path,
            StatusEntry::Unmerged { .. } | StatusEntry::NestedRepository { .. } => continue,
        };
        let file = scan::one(&project.repo.root, path);
        let stamp = file.as_ref().map_or(0, |file| file.stamp);
        let is_older = file.zip(since).is_some_and(|(file, since)| {
            file.changed_at + TICK_NANOSECONDS < since.as_nanosecond()
        });
        if before.files.get(path) != Some(&stamp)
            && !changed.own.iter().take(listed).any(|own| own == path)
        {
            let paths = if is_older { &mut changed.older } else { &mut changed.own };
            paths.push(path.to_owned());
        }
        now.files.insert(path.to_owned(), stamp);
    }
    if now != before {
        state::write(&project.repo.local_dir(), DIRTY_FILES, &now)?;
    }
    changed.has_new_head = now.head != before.head;
    Ok(())
}
