//! One line of the journal: a change to one file, and how to take it back.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::store::repo::{Repo, is_plain_relative};
use crate::store::{files, text};

/// In each, `after` is a digest of what was written, or `None` for a deletion.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Entry {
    /// A text file, whose old text is in the entry.
    Write {
        place: Place,
        before: Option<String>,
        after: Option<String>,
    },
    /// Any file of the project. `copy` is the old one, by its path in the local folder.
    Replace {
        path: String,
        copy: Option<String>,
        after: Option<String>,
    },
    Move {
        from: String,
        to: String,
    },
}

/// A path below the worktree, its local state, or the state that worktrees share.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Place {
    Project(String),
    Local(String),
    Shared(String),
}

pub enum Undone {
    /// No file of the project had to change.
    Nothing,
    Restored(String),
    /// Somebody has written the file since, and that must not be lost.
    EditedSince(String),
}

impl Entry {
    /// The entry for giving `file` the content `after`; `None` if there is nothing to take back.
    pub fn write(place: Place, file: &Path, after: Option<&[u8]>) -> Option<Self> {
        let before = current_text(file).ok()?;
        if before.is_none() && after.is_none() {
            return None;
        }
        Some(Self::Write { place, before, after: after.map(text::digest) })
    }

    pub fn undo(&self, repo: &Repo) -> Result<Undone> {
        match self {
            Self::Write { place, before, after } => undo_write(repo, place, before, after),
            Self::Replace { path, copy, after } => undo_replace(repo, path, copy, after),
            Self::Move { from, to } if repo.exists(to) && !repo.exists(from) => {
                repo.rename(to, from)?;
                Ok(Undone::Restored(from.clone()))
            }
            Self::Move { .. } => Ok(Undone::Nothing),
        }
    }
}

fn undo_write(
    repo: &Repo,
    place: &Place,
    before: &Option<String>,
    after: &Option<String>,
) -> Result<Undone> {
    let Some(file) = place.path(repo) else { return Ok(Undone::Nothing) };
    let current = current_text(&file).ok();
    if current.as_ref() == Some(before) {
        return Ok(Undone::Nothing);
    }
    let is_as_written = current.is_some_and(|now| now.map(text::digest) == *after);
    let Place::Project(path) = place else {
        match before {
            Some(before) if is_as_written => files::write_disposable(&file, before.as_bytes())?,
            None if is_as_written => files::remove(&file)?,
            // Later state is newer than the journal's.
            _ => {}
        }
        return Ok(Undone::Nothing);
    };
    if !is_as_written {
        return Ok(Undone::EditedSince(path.clone()));
    }
    match before {
        Some(before) => repo.write(path, before)?,
        None => files::remove(&file)?,
    }
    Ok(Undone::Restored(path.clone()))
}

fn undo_replace(
    repo: &Repo,
    path: &str,
    copy: &Option<String>,
    after: &Option<String>,
) -> Result<Undone> {
    let Ok(file) = repo.contained(path) else { return Ok(Undone::Nothing) };
    let current = fs::read(&file).ok();
    let is_as_written = current.as_ref().map(text::digest) == *after;
    let Some(copy) = copy else {
        if current.is_none() {
            return Ok(Undone::Nothing);
        }
        if !is_as_written {
            return Ok(Undone::EditedSince(path.to_owned()));
        }
        files::remove(&file)?;
        return Ok(Undone::Restored(path.to_owned()));
    };

    let Some(copy) = Place::Local(copy.clone()).path(repo) else { return Ok(Undone::Nothing) };
    let before = fs::read(&copy).map_err(|cause| Error::io("read", &copy, &cause))?;
    // Where the file has since been deleted, putting the old one back loses nothing.
    if !is_as_written && current.is_some_and(|now| now != before) {
        return Ok(Undone::EditedSince(path.to_owned()));
    }
    repo.write(path, &before)?;
    fs::metadata(&copy)
        .and_then(|old| fs::set_permissions(&file, old.permissions()))
        .map_err(|cause| Error::io("restore the mode of", &file, &cause))?;
    Ok(Undone::Restored(path.to_owned()))
}

impl Place {
    pub fn of_state(repo: &Repo, folder: &Path, name: &str) -> Self {
        if folder == repo.local_dir() {
            Self::Local(name.to_owned())
        } else {
            Self::Shared(name.to_owned())
        }
    }

    /// `None` for a path that leaves its folder, which only a forged journal has.
    fn path(&self, repo: &Repo) -> Option<PathBuf> {
        match self {
            Self::Project(path) => repo.contained(path).ok(),
            Self::Local(name) => within(&repo.local_dir(), name),
            Self::Shared(name) => within(&repo.shared_dir(), name),
        }
    }
}

fn within(folder: &Path, name: &str) -> Option<PathBuf> {
    let path = folder.join(name);
    let real = path.ancestors().find_map(|above| fs::canonicalize(above).ok())?;
    (is_plain_relative(name) && real.starts_with(folder)).then_some(path)
}

fn current_text(path: &Path) -> io::Result<Option<String>> {
    match fs::read_to_string(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        read => read.map(Some),
    }
}
