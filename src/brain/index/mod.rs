//! Reads and rewrites INDEX-MASTER.md and its sub-indexes. A rewrite changes only what follows from
//! the notes, and keeps what people wrote.
//!
//! Start with [`Indexes`], which loads and saves all the files.
//!
//! - [`mod@file`] holds one file as sections and blocks of lines, and [`entry`] one note's entry.
//! - `table` edits a section's table, for [`questions`] and [`tensions`].
//! - `refresh` brings entries, counts and clusters up to date with the notes.
//! - `sub_index` moves a cluster's entries to a file of their own.
//! - [`change`] holds the other changes, which wait in `pending/` when made off the default branch.

pub mod change;
pub mod entry;
pub mod file;
pub mod questions;
mod refresh;
mod sub_index;
mod table;
pub mod tensions;

use std::collections::{BTreeMap, HashMap};

use self::entry::Entry;
use self::file::IndexFile;
use self::table::Table;
use self::tensions::TensionState;
use super::id::NoteId;
use super::layout::{Layout, Role, markdown_under};
use crate::error::{Code, Error, Problem, Result};
use crate::store::markdown::comment;
use crate::store::repo::Repo;
use crate::store::transaction::Transaction;

const VERSION: u32 = 1;
/// An index grows with the brain, so it may be larger than any one document.
const LARGEST_INDEX: u64 = 128 << 20;
const SUB_INDEXES: &str = "Sub-Indexes";
const QUESTIONS: &str = "Open Questions";
const CLUSTERS: &str = "Clusters";
const TENSIONS: &str = "Tensions";

const NEW_MASTER: &str = "\
# INDEX-MASTER
<!-- type: INDEX -->
<!-- version: 1 -->

`sprag brain maintain` keeps the links, backlinks, counts and clusters. Whatever else you write here stays:
summaries, further bullets, questions and tensions.
";

/// All index files of a brain.
pub struct Indexes {
    pub master: IndexFile,
    pub subs: Vec<IndexFile>,
    pub problems: Vec<Problem>,
    /// Why the files cannot be rewritten without losing something.
    pub hazard: Option<Problem>,
    layout: Layout,
    /// The text of each file as it was read.
    originals: HashMap<String, String>,
    /// The files of the pending changes that have been applied here.
    pending: Vec<String>,
}

pub fn read_text(repo: &Repo, path: &str) -> Result<Option<String>, Problem> {
    repo.read_within(path, LARGEST_INDEX)
}

impl Indexes {
    /// Reads the files and applies the pending changes. A missing master reads as a new one.
    pub fn load(repo: &Repo, layout: &Layout) -> Self {
        let master = layout.master(repo);
        let mut indexes = Self {
            master: IndexFile::parse(&master, NEW_MASTER),
            subs: Vec::new(),
            problems: Vec::new(),
            hazard: None,
            layout: layout.clone(),
            originals: HashMap::new(),
            pending: Vec::new(),
        };
        if let Some(file) = indexes.read(repo, &master) {
            indexes.master = file;
        }
        let subs = markdown_under(repo, &layout.sub_indexes(&master));
        let subs = subs.iter().filter(|path| **path != master && layout.role(path) == Role::Index);
        indexes.subs = subs.filter_map(|path| indexes.read(repo, path)).collect();
        indexes.hazard = indexes.problems.first().cloned();
        indexes.check_rows();
        indexes.check_entries();
        for (path, change) in change::pending(repo, layout) {
            match change {
                Ok(change) => {
                    indexes.apply(&change);
                    indexes.pending.push(path);
                }
                Err(problem) => indexes.problems.push(problem),
            }
        }
        indexes
    }

    fn read(&mut self, repo: &Repo, path: &str) -> Option<IndexFile> {
        let text = read_text(repo, path).map_err(|problem| self.problems.push(problem)).ok()??;
        let file = IndexFile::parse(path, &text);
        let is_newer =
            file.header("version").and_then(|version| version.parse::<u32>().ok()) > Some(VERSION);
        let hazard = file.hazard.or(is_newer.then_some((1, Problem::NEWER)));
        self.problems.extend(hazard.map(|(line, why)| Problem::unreadable(path, line, why)));
        let is_blank = text.trim().is_empty();
        self.originals.insert(path.to_owned(), text);
        (!is_blank).then_some(file)
    }

    fn check_rows(&mut self) {
        for title in [QUESTIONS, CLUSTERS, TENSIONS] {
            let Some(section) = self.master.section(title).map(|at| &self.master.sections[at])
            else {
                continue;
            };
            let Some(table) = Table::find(section) else { continue };
            let state = table.reader("State");
            for row in &table.rows {
                let message = if !table.fits(row) {
                    format!(
                        "this row of {title} has {} cells, and the table has {} columns",
                        row.cells.len(),
                        table.columns.len()
                    )
                } else if title == TENSIONS && TensionState::parse(&state(row)).is_none() {
                    "the state of this tension is not OPEN, BLOCKING or RESOLVED; it counts as OPEN"
                        .to_owned()
                } else {
                    continue;
                };
                self.problems.push(Problem::new(
                    "broken-row",
                    &self.master.path,
                    section.blocks[row.at].line,
                    message,
                ));
            }
        }
    }

    fn check_entries(&mut self) {
        let mut first = HashMap::new();
        for file in std::iter::once(&self.master).chain(&self.subs) {
            for (id, line) in file.blocks().filter_map(|block| Some((block.entry()?.0, block.line)))
            {
                if let Some((path, earlier)) = first.insert(id, (&file.path, line)) {
                    let message =
                        format!("{id} has another entry at {path}:{earlier}; keep one of the two");
                    self.problems.push(Problem::new("duplicate-entry", &file.path, line, message));
                }
            }
        }
    }

    fn files(&self) -> impl Iterator<Item = &IndexFile> {
        std::iter::once(&self.master).chain(&self.subs)
    }

    fn files_mut(&mut self) -> impl Iterator<Item = &mut IndexFile> {
        std::iter::once(&mut self.master).chain(&mut self.subs)
    }

    /// The entry of each note, whichever file has it.
    pub fn entries(&self) -> BTreeMap<&NoteId, Entry<'_>> {
        self.files().flat_map(IndexFile::blocks).filter_map(file::Block::entry).collect()
    }

    /// The IDs that a marker of any style records as retired, whether or not the archive has them.
    pub fn retired(&self) -> impl Iterator<Item = NoteId> {
        let lines = self.files().flat_map(IndexFile::blocks).filter_map(file::Block::text);
        let is_marker = |line: &&str| {
            line.starts_with('~')
                || comment(line).is_some_and(|text| text.to_lowercase().contains("retired"))
        };
        lines.filter(is_marker).filter_map(|line| NoteId::mentioned_in(line).next())
    }

    /// The master, unless it or a pending change could not be read.
    pub fn complete_master(self) -> Result<IndexFile> {
        let may_hide_rows = |problem: &Problem| {
            problem.kind == "unreadable" && self.subs.iter().all(|sub| sub.path != problem.path)
        };
        self.problems
            .iter()
            .find(|problem| may_hide_rows(problem))
            .map_or(Ok(()), |problem| Err(problem.clone()))?;
        Ok(self.master)
    }

    /// How many changes wait for the next rewrite.
    pub fn pending_count(&self) -> usize {
        self.pending.len()
    }

    /// The master's `total-files`, if that is not the number of entries. Pending changes excuse it.
    pub fn wrong_total(&self) -> Option<usize> {
        let stated =
            self.master.header("total-files")?.split(|c: char| !c.is_ascii_digit()).next()?;
        let entries = self.files().flat_map(IndexFile::ids).count();
        stated.parse().ok().filter(|stated| *stated != entries && self.pending.is_empty())
    }

    /// Whether `save` would change a file that was read.
    pub fn has_unsaved_edits(&self) -> bool {
        let differs = |file: &IndexFile| {
            self.originals.get(&file.path).is_some_and(|read| *read != file.render())
        };
        self.hazard.is_none() && self.files().any(differs)
    }

    /// Writes the files that differ, and returns their paths. The pending changes are then spent.
    pub fn save(&mut self, transaction: &mut Transaction, today: &str) -> Result<Vec<String>> {
        if let Some(hazard) = &self.hazard {
            return Err(hazard.clone().into());
        }
        let mut written = Vec::new();
        // The master goes last: after a crash a moved entry stands in two files, not in none.
        for file in self.subs.iter_mut().chain([&mut self.master]) {
            let original = self.originals.get(&file.path);
            if original == Some(&file.render()) {
                continue;
            }
            if read_text(transaction.repo(), &file.path)?.as_ref() != original {
                let message = format!("{} was edited while sprag was rewriting it", file.path);
                return Err(
                    Error::refused(Code::Changed, message).hint("run `sprag brain maintain`")
                );
            }
            file.set_header("updated", today);
            transaction.write(&file.path, &file.render())?;
            written.push(file.path.clone());
        }
        for path in self.pending.drain(..) {
            transaction.remove(&path)?;
        }
        Ok(written)
    }
}
