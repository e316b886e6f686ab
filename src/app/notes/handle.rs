//! Reads a project's brain: where its files are, their index, and one note by name.

use rusqlite::Connection;

use super::shared::today;
use crate::app::project::Project;
use crate::brain::catalog::{self, Catalog};
use crate::brain::graph::Graph;
use crate::brain::id::{NoteId, listed};
use crate::brain::layout::Layout;
use crate::brain::note::Note;
use crate::brain::search::{documents, index};
use crate::brain::survey::Survey;
use crate::brain::task_summary;
use crate::error::{Code, Error, Result};
use crate::store::index::Index;
use crate::store::text::clip;

#[derive(Clone, Copy)]
pub struct Notes<'p> {
    project: &'p Project,
}

impl<'p> Notes<'p> {
    pub fn of(project: &'p Project) -> Self {
        Self { project }
    }

    pub fn layout(&self) -> Layout {
        Layout(self.project.config.paths.brain.clone())
    }

    /// The catalog, compared with the files once and again after each write.
    pub fn catalog(&self) -> Result<&'p Index<Catalog>> {
        let catalog = match self.project.brain_index.get() {
            Some(catalog) => catalog,
            None => {
                let indexer = Catalog {
                    layout: self.layout(),
                    decisions: self.project.config.paths.adr.clone(),
                };
                let opened = Index::open(&self.project.repo, indexer, self.project.patience())?;
                self.project.brain_index.get_or_init(|| opened)
            }
        };
        catalog.check(&*self.project.progress)?;
        Ok(catalog)
    }

    /// Makes the next use of the catalog look at the files again.
    pub fn mark_changed(&self) {
        self.project.brain_index.get().into_iter().for_each(Index::invalidate);
    }

    pub fn survey(&self) -> Result<Survey> {
        let catalog = self.catalog()?;
        let graph = Graph::new(catalog.query(catalog::notes)?, &catalog.query(catalog::decisions)?);
        Ok(Survey::new(&self.project.repo, &self.layout(), graph, &today(self.project)))
    }

    /// Whether `id` names a note, a task summary or a decision. A retired note still counts.
    pub fn exists(&self, id: &str) -> Result<bool> {
        let note = NoteId::parse(id).or_else(|| NoteId::of_file(id));
        let name = note.as_ref().map_or_else(|| id.trim().to_owned(), NoteId::to_string);
        let is_known = !self.catalog()?.query(|db| documents::called(db, &name))?.is_empty();
        Ok(is_known || note.is_some_and(|note| self.archived_at(&note).is_some()))
    }

    pub fn archived_at(&self, id: &NoteId) -> Option<String> {
        self.layout()
            .archived(&self.project.repo)
            .into_iter()
            .find(|archived| archived.0 == *id)
            .map(|(_, path)| path)
    }

    /// The one note that an ID, or the start of one, names.
    pub fn find(&self, name: &str) -> Result<Note> {
        let id = NoteId::parse(name).or_else(|| NoteId::of_file(name));
        let called = |name: &str| self.catalog()?.query(|db| catalog::notes_called(db, name));
        let mut notes =
            called(&id.as_ref().map_or_else(|| name.trim().to_owned(), NoteId::to_string))?;
        // `LEARN-4` is the start of a random ID, but a retired LEARN-001 is not LEARN-0012.
        if notes.is_empty()
            || id.as_ref().is_some_and(|id| id.number().is_some() && notes[0].id != *id)
        {
            notes = called(name.trim())?;
            notes.retain(|note| note.id.number().is_none());
        }
        match &notes[..] {
            [note] => Ok(note.clone()),
            [] => Err(match id.and_then(|id| self.archived_at(&id)) {
                Some(path) => Error::input(Code::Retired, format!("{name} is retired"))
                    .hint(format!("it is kept at {path}")),
                None => {
                    Error::input(Code::NoSuchNote, format!("there is no note {}", clip(name, 80)))
                        .hint("run `sprag brain search WORDS` to find it")
                }
            }),
            [first, second, ..] if first.id == second.id => {
                let message =
                    format!("{} is the ID of both {} and {}", first.id, first.path, second.path);
                Err(Error::refused(Code::DuplicateId, message).hint("rename one of the two files"))
            }
            _ => Err(Error::input(
                Code::AmbiguousId,
                format!("{name} could be {}", listed(notes.iter().map(|note| &note.id))),
            )
            .hint("give more of the ID")),
        }
    }

    /// Runs `read` on one consistent state of an up-to-date word index.
    pub fn reading_words<T>(
        &self,
        db: &Connection,
        read: impl FnOnce() -> rusqlite::Result<T>,
    ) -> rusqlite::Result<T> {
        index::catch_up(db, &*self.project.progress)?;
        let _snapshot = db.unchecked_transaction()?;
        read()
    }

    /// Where the summary of an item is, or would be.
    pub fn summary_path(&self, item: &str) -> String {
        task_summary::place(&self.layout(), item).path
    }
}
