//! Makes the writes under one hold of the lock all or nothing. Before each, what it replaces goes
//! into a journal; a journal that outlives its process is played backwards by the next command.

use std::cell::RefCell;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::repo::{Repo, ensure_local, is_plain_relative};
use super::{fail_point, files, text};
use crate::error::{Error, Result};

const JOURNAL: &str = "undo.jsonl";
const HEADER: &str = "{\"version\":1}\n";

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Entry {
    /// A file was written, or with no `after` deleted. `after` is a digest.
    Write {
        place: Place,
        before: Option<String>,
        after: Option<String>,
    },
    Move {
        from: String,
        to: String,
    },
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Place {
    Project(String),
    Local(String),
    Shared(String),
}

struct Step {
    repo: Repo,
    entries: Vec<Entry>,
    /// Opened before the first write, which may be followed by others.
    journal: Option<File>,
    has_failed: bool,
}

thread_local! {
    static CURRENT: RefCell<Option<Step>> = const { RefCell::new(None) };
    /// The last step, if one of its writes failed. Whether that fails the command is not yet known.
    static FAILED: RefCell<Option<Step>> = const { RefCell::new(None) };
}

/// Records this thread's writes until it is dropped.
#[derive(Debug)]
pub struct Recording(());

impl Recording {
    pub fn begin(repo: &Repo) -> Self {
        let step =
            Step { repo: repo.clone(), entries: Vec::new(), journal: None, has_failed: false };
        CURRENT.set(Some(step));
        FAILED.set(None);
        Self(())
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        let Some(mut step) = CURRENT.take() else { return };
        let _ = fail_point::reach();
        if step.journal.take().is_some() {
            let _ = fs::remove_file(journal_path(&step.repo));
        }
        FAILED.set(step.has_failed.then_some(step));
    }
}

/// Call before `path` is given the content `after`, or deleted.
pub(super) fn before_write(path: &Path, after: Option<&[u8]>) {
    record(|repo| {
        let place = Place::of(repo, path)?;
        let before = current_text(path).ok()?;
        (before.is_some() || after.is_some()).then(|| Entry::Write {
            place,
            before,
            after: after.map(text::digest),
        })
    });
}

pub(super) fn before_move(from: &Path, to: &Path) {
    record(|repo| Some(Entry::Move { from: below(&repo.root, from)?, to: below(&repo.root, to)? }));
}

/// Call when the write just announced for `path` is not going to happen.
pub(super) fn withdraw(path: &Path) {
    CURRENT.with_borrow_mut(|step| {
        let Some(step) = step else { return };
        let is_it = |entry: &mut Entry| {
            matches!(entry, Entry::Write { place, .. } if Place::of(&step.repo, path).as_ref() == Some(place))
        };
        step.entries.pop_if(is_it);
    });
}

/// Call when a write has failed or been refused.
pub(super) fn note_failure() {
    CURRENT.with_borrow_mut(|step| step.iter_mut().for_each(|step| step.has_failed = true));
}

fn record(entry: impl FnOnce(&Repo) -> Option<Entry>) {
    // Taken out meanwhile, so that the journal's own writes are not recorded.
    let Some(mut step) = CURRENT.take() else { return };
    if let Some(entry) = entry(&step.repo) {
        if step.entries.len() == 1 {
            // One write is done, and nothing yet shows that another follows.
            let _ = fail_point::reach();
        }
        step.entries.push(entry);
        let kept = match (&mut step.journal, &step.entries[..]) {
            (Some(journal), [.., last]) => append(journal, last),
            _ => step.write_journal(),
        };
        // Part of a journal would undo part of the step. The entries in memory still serve.
        if kept.is_err() {
            step.journal = None;
            let _ = fs::remove_file(journal_path(&step.repo));
        }
    }
    CURRENT.set(Some(step));
}

impl Step {
    fn write_journal(&mut self) -> io::Result<()> {
        ensure_local(&self.repo.local_dir()).map_err(io::Error::other)?;
        let mut journal = File::create(journal_path(&self.repo))?;
        // Marks it as in use, for a process that a sandbox keeps from sharing the write lock.
        journal.try_lock()?;
        journal.write_all(HEADER.as_bytes())?;
        self.entries.iter().try_for_each(|entry| append(&mut journal, entry))?;
        self.journal = Some(journal);
        Ok(())
    }

    /// Undoes the entries, last first, and says what a person should know of it. The journal
    /// shrinks along, so a crash here is recovered from too.
    fn roll_back(mut self) -> Result<Option<String>> {
        let (mut restored, mut edited) = (Vec::new(), None);
        let mut end = HEADER.len() + self.entries.iter().map(|it| line(it).len()).sum::<usize>();
        while let Some(entry) = self.entries.pop() {
            match entry.undo(&self.repo)? {
                Undone::Restored(path) if !restored.contains(&path) => restored.push(path),
                Undone::EditedSince(path) => {
                    edited = Some(path);
                    break;
                }
                _ => {}
            }
            end -= line(&entry).len();
            let _ = self.journal.as_ref().map(|journal| journal.set_len(end as u64));
        }
        files::remove(&journal_path(&self.repo))?;
        Ok(match edited {
            Some(path) => Some(format!(
                "an interrupted command is left half done, because {path} was edited since; run `sprag audit`"
            )),
            None if restored.is_empty() => None,
            None => Some(format!("undid an unfinished change to {}", text::some_of(&restored, 4))),
        })
    }
}

enum Undone {
    Nothing,
    Restored(String),
    EditedSince(String),
}

impl Entry {
    fn undo(&self, repo: &Repo) -> Result<Undone> {
        let (place, before, after) = match self {
            Self::Write { place, before, after } => (place, before, after),
            Self::Move { from, to } if repo.exists(to) && !repo.exists(from) => {
                return repo.rename(to, from).map(|()| Undone::Restored(from.clone()));
            }
            Self::Move { .. } => return Ok(Undone::Nothing),
        };
        let Some(path) = place.path(repo) else { return Ok(Undone::Nothing) };
        let current = current_text(&path).ok();
        if current.as_ref() == Some(before) {
            return Ok(Undone::Nothing);
        }
        let is_as_written = current.is_some_and(|now| now.map(text::digest) == *after);
        match (place, before) {
            (Place::Project(name), _) if !is_as_written => {
                return Ok(Undone::EditedSince(name.clone()));
            }
            _ if !is_as_written => {}
            (_, None) => files::remove(&path)?,
            (Place::Project(name), Some(before)) => repo.write(name, before)?,
            (_, Some(before)) => files::write_disposable(&path, before.as_bytes())?,
        }
        Ok(if let Place::Project(name) = place {
            Undone::Restored(name.clone())
        } else {
            Undone::Nothing
        })
    }
}

impl Place {
    fn of(repo: &Repo, path: &Path) -> Option<Self> {
        // A state folder's own `.gitignore` must stay as long as the folder does.
        let state = |folder: PathBuf| {
            below(&folder, path).map(|name| Some(name).filter(|name| name != ".gitignore"))
        };
        match (state(repo.local_dir()), state(repo.shared_dir())) {
            (Some(name), _) => name.map(Self::Local),
            (_, Some(name)) => name.map(Self::Shared),
            _ => below(&repo.root, path).map(Self::Project),
        }
    }

    /// `None` for a path that leaves its folder, which only a forged journal has.
    fn path(&self, repo: &Repo) -> Option<PathBuf> {
        let within = |folder: PathBuf, name: &str| {
            let path = Some(folder.join(name)).filter(|_| is_plain_relative(name))?;
            let real = path.ancestors().find_map(|above| fs::canonicalize(above).ok())?;
            real.starts_with(folder).then_some(path)
        };
        match self {
            Self::Project(name) => repo.contained(name).ok(),
            Self::Local(name) => within(repo.local_dir(), name),
            Self::Shared(name) => within(repo.shared_dir(), name),
        }
    }
}

pub fn is_pending(repo: &Repo) -> bool {
    journal_path(repo).exists()
}

/// Undoes the step of a process that died. The lock must be held.
pub(super) fn recover(repo: &Repo) -> Result<Option<String>> {
    let path = journal_path(repo);
    if !path.exists() {
        return Ok(None);
    }
    let failed = |cause: io::Error| Error::io("undo the command recorded in", &path, &cause);
    let contained = repo.contained(&format!("{}/{JOURNAL}", super::repo::LOCAL_DIR))?;
    let mut journal = File::options().read(true).write(true).open(contained).map_err(failed)?;
    if journal.try_lock().is_err() {
        return Ok(None);
    }
    let mut bytes = Vec::new();
    journal.read_to_end(&mut bytes).map_err(failed)?;
    let mut lines = bytes.split(|&byte| byte == b'\n');
    let header = lines.next().and_then(|line| serde_json::from_slice(line).ok());
    super::state::refuse_newer(&path.display().to_string(), &header.unwrap_or_default(), 1)?;
    // A last line that was cut short announces a write that never began.
    let entries = lines.map_while(|line| serde_json::from_slice(line).ok()).collect();
    let _ = fs::remove_dir_all(repo.drafts_dir());
    Step { repo: repo.clone(), entries, journal: Some(journal), has_failed: true }.roll_back()
}

/// Undoes this thread's last step if one of its writes failed, now that the command has failed too.
pub fn undo_failed_step(
    lock: impl FnOnce() -> Result<super::lock::Lock>,
) -> Result<Option<String>> {
    let Some(mut step) = FAILED.take().filter(|step| !step.entries.is_empty()) else {
        return Ok(None);
    };
    let _lock = lock()?;
    CURRENT.set(None);
    // With the journal, the next command can do what a full disk prevents now.
    if step.write_journal().is_err() {
        let _ = fs::remove_file(journal_path(&step.repo));
    }
    step.roll_back()
}

/// Forgets a failed write that its command survived. A server's thread serves many commands.
pub fn forget_failed_step() {
    FAILED.set(None);
}

fn journal_path(repo: &Repo) -> PathBuf {
    repo.local_dir().join(JOURNAL)
}

fn line(entry: &Entry) -> String {
    format!("{}\n", serde_json::json!(entry))
}

fn append(journal: &mut File, entry: &Entry) -> io::Result<()> {
    journal.write_all(line(entry).as_bytes())
}

fn below(folder: &Path, path: &Path) -> Option<String> {
    Some(path.strip_prefix(folder).ok()?.to_str()?.replace(std::path::MAIN_SEPARATOR, "/"))
}

fn current_text(path: &Path) -> io::Result<Option<String>> {
    match fs::read_to_string(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        read => read.map(Some),
    }
}
