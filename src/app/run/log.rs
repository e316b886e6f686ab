//! A session's log. It has no secrets, and a limit, so that endless output cannot fill the disk.

use std::collections::VecDeque;
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use crate::store::repo::Repo;
use crate::store::{secrets, text};
use crate::work::id::ItemId;

const MAX_BYTES: usize = 8 << 20;
const LAST_LINES: usize = 5;

pub struct Log {
    pub path: PathBuf,
    /// `None` once it is full or cannot be written. The session goes on without it.
    file: Option<File>,
    /// All that the session has printed, kept or not.
    pub bytes: usize,
    /// The values of the variables whose names tell of a secret.
    hidden: Vec<String>,
    last_lines: VecDeque<String>,
}

pub fn folder(repo: &Repo) -> PathBuf {
    repo.shared_dir().join("sessions-log")
}

/// Sessions are numbered from 1 over the item's whole life.
pub fn path_of(repo: &Repo, id: &ItemId, session: u32) -> PathBuf {
    folder(repo).join(format!("{}-{session}.log", id.file_name()))
}

impl Log {
    pub fn create(repo: &Repo, id: &ItemId, session: u32) -> Self {
        let path = path_of(repo, id, session);
        let file = std::fs::create_dir_all(folder(repo))
            .and_then(|()| File::options().create(true).append(true).open(&path));
        let is_secret =
            |name: &str| ["KEY", "TOKEN", "SECRET", "PASSW"].iter().any(|word| name.contains(word));
        let hidden = std::env::vars_os()
            .filter(|(name, value)| {
                is_secret(&name.to_string_lossy().to_uppercase()) && value.len() >= 8
            })
            .map(|(_, value)| value.to_string_lossy().into_owned());
        Self {
            path,
            file: file.ok(),
            bytes: 0,
            hidden: hidden.collect(),
            last_lines: VecDeque::new(),
        }
    }

    pub fn masked(&self, line: &str) -> String {
        let line = secrets::mask(line).into_owned();
        self.hidden.iter().fold(line, |line, secret| line.replace(secret, secrets::MASK))
    }

    pub fn write(&mut self, line: &str) {
        self.bytes += line.len();
        if self.bytes > MAX_BYTES {
            if let Some(mut file) = self.file.take() {
                let _ = file.write_all(b"[the log is full]\n");
            }
            return;
        }
        let line = self.masked(line);
        if let Some(file) = &mut self.file
            && file.write_all(line.as_bytes()).is_err()
        {
            self.file = None;
        }
        if self.last_lines.len() == LAST_LINES {
            self.last_lines.pop_front();
        }
        self.last_lines.push_back(text::clip(line.trim_end(), 300));
    }

    /// The brief is not among the session's last lines.
    pub fn write_brief(&mut self, brief: &str) {
        self.write(&format!("{brief}\n---\n"));
        self.last_lines.clear();
    }

    pub fn last_lines(&self) -> String {
        Vec::from_iter(self.last_lines.iter().map(String::as_str)).join("\n")
    }
}
