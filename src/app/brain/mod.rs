//! The brain's use cases, and what they share: the catalog, and the rule for when the index is rewritten.

pub mod deposit;
pub mod embed;
mod items;
pub mod maintain;
pub mod question;
pub mod retire;
pub mod search;
pub mod show;
pub mod split;
pub mod status;
pub mod synthesize;
pub mod tension;

use super::App;
use crate::brain::catalog::{self, Catalog};
use crate::brain::graph::Graph;
use crate::brain::id::{NoteId, NoteType, listed};
use crate::brain::index::change::Change;
use crate::brain::layout::Layout;
use crate::brain::lines::gist;
use crate::brain::note::Note;
use crate::brain::search::documents;
use crate::brain::survey::Survey;
use crate::error::{Error, Result};
use crate::store::config::IdStyle;
use crate::store::index::Index;
use crate::store::lock::Lock;
use crate::store::text::{clip, random_suffix};
use crate::store::{git, secrets, time};

impl App {
    pub fn brain_layout(&self) -> Layout {
        Layout(self.config.paths.brain.clone())
    }

    /// The catalog, compared with the files once and again after each write.
    pub(super) fn brain_catalog(&self) -> Result<&Index<Catalog>> {
        let catalog = match self.brain_index.get() {
            Some(catalog) => catalog,
            None => {
                let indexer = Catalog {
                    layout: self.brain_layout(),
                    decisions: self.config.paths.adr.clone(),
                };
                let opened = Index::open(&self.repo, indexer, self.patience())?;
                self.brain_index.get_or_init(|| opened)
            }
        };
        catalog.check(&*self.progress)?;
        Ok(catalog)
    }

    /// Makes the next use of the catalog look at the files again.
    pub(super) fn brain_changed(&self) {
        self.brain_index.get().into_iter().for_each(Index::invalidate);
    }

    fn lock_brain(&self) -> Result<Lock> {
        self.lock().inspect(|_| self.brain_changed())
    }

    fn brain_date(&self) -> String {
        time::date(self.now())
    }

    fn survey(&self) -> Result<Survey> {
        let catalog = self.brain_catalog()?;
        let graph = Graph::new(catalog.query(catalog::notes)?, &catalog.query(catalog::decisions)?);
        Ok(Survey::new(&self.repo, &self.brain_layout(), graph, &self.brain_date()))
    }

    /// Whether `id` names a note, a task summary or a decision. A retired note still counts.
    pub fn note_exists(&self, id: &str) -> Result<bool> {
        let note = NoteId::parse(id).or_else(|| NoteId::of_file(id));
        let name = note.as_ref().map_or_else(|| id.trim().to_owned(), NoteId::to_string);
        let is_known = !self.brain_catalog()?.query(|db| documents::called(db, &name))?.is_empty();
        Ok(is_known || note.is_some_and(|note| self.archived_at(&note).is_some()))
    }

    fn archived_at(&self, id: &NoteId) -> Option<String> {
        self.brain_layout()
            .archived(&self.repo)
            .into_iter()
            .find(|archived| archived.0 == *id)
            .map(|(_, path)| path)
    }

    /// The one note that an ID, or the start of one, names.
    fn find_note(&self, name: &str) -> Result<Note> {
        let id = NoteId::parse(name).or_else(|| NoteId::of_file(name));
        let called = |name: &str| self.brain_catalog()?.query(|db| catalog::notes_called(db, name));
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
                Some(path) => Error::input("retired", format!("{name} is retired"))
                    .hint(format!("it is kept at {path}")),
                None => {
                    Error::input("no-such-note", format!("there is no note {}", clip(name, 80)))
                        .hint("run `sprag brain search WORDS` to find it")
                }
            }),
            [first, second, ..] if first.id == second.id => {
                let message =
                    format!("{} is the ID of both {} and {}", first.id, first.path, second.path);
                Err(Error::refused("duplicate-id", message).hint("rename one of the two files"))
            }
            _ => Err(Error::input(
                "ambiguous-id",
                format!("{name} could be {}", listed(notes.iter().map(|note| &note.id))),
            )
            .hint("give more of the ID")),
        }
    }

    /// An ID that no note, retired note or index entry has, and a path for it beside its type's other notes.
    fn new_note_place(&self, survey: &Survey, kind: NoteType, title: &str) -> (NoteId, String) {
        let layout = self.brain_layout();
        let archived = layout
            .archived(&self.repo)
            .into_iter()
            .map(|(id, _)| id)
            .chain(survey.indexes.retired());
        let taken: Vec<NoteId> = survey
            .graph
            .ids_where(|_| true)
            .into_iter()
            .chain(archived)
            .chain(survey.ghosts.clone())
            .collect();
        let highest =
            taken.iter().filter(|id| id.kind == kind).filter_map(NoteId::number).max().unwrap_or(0);
        let id = loop {
            let suffix = if self.config.ids == IdStyle::Sequential && highest < 99_999 {
                (highest + 1).to_string()
            } else {
                random_suffix()
            };
            if !taken.contains(&NoteId::new(kind, &suffix)) {
                break NoteId::new(kind, &suffix);
            }
        };
        let siblings = survey.graph.nodes.iter().filter(|node| node.note.id.kind == kind);
        let mut folders: Vec<&str> =
            siblings.filter_map(|node| Some(node.note.path.rsplit_once('/')?.0)).collect();
        folders.sort_unstable();
        let commonest = folders.chunk_by(PartialEq::eq).max_by_key(|run| run.len());
        let folder = commonest.map_or_else(|| layout.path(kind.folder()), |run| run[0].to_owned());
        let slug = Some(crate::store::text::slug(title)).filter(|slug| !slug.is_empty());
        let path = format!("{folder}/{id}_{}.md", slug.as_deref().unwrap_or("note"));
        (id, path)
    }

    /// Makes a change to the index and rewrites it, or off the default branch leaves the change pending.
    /// Returns the paths written.
    fn settle(
        &self,
        _lock: &Lock,
        survey: &mut Survey,
        change: Option<&Change>,
    ) -> Result<Vec<String>> {
        let layout = self.brain_layout();
        change.into_iter().for_each(|change| survey.indexes.apply(change));
        self.brain_changed();
        match &survey.indexes.hazard {
            Some(hazard) => self.warn(format!("the index was left as it is: {hazard}")),
            None if self.is_on_default_branch() => {
                return survey.rewrite(&self.repo, &layout, &self.brain_date());
            }
            None => {}
        }
        change.into_iter().map(|change| change.postpone(&self.repo, &layout, self.now())).collect()
    }

    fn is_on_default_branch(&self) -> bool {
        let git = |args: &[&str]| git::text(&self.repo.root, args);
        let Some(current) = git(&["symbolic-ref", "--quiet", "HEAD"]) else { return false };
        if let Some(upstream) = git(&["symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"]) {
            return upstream.strip_prefix("refs/remotes/origin/")
                == current.strip_prefix("refs/heads/");
        }
        let usual = crate::store::branches::USUAL_DEFAULTS.map(|name| format!("refs/heads/{name}"));
        let usual = usual.each_ref().map(String::as_str);
        let existing = git(&[&["for-each-ref", "--format=%(refname)"], &usual[..]].concat())
            .unwrap_or_default();
        match usual.into_iter().find(|name| existing.lines().any(|line| line == *name)) {
            Some(default) => default == current,
            None => !self.repo.is_linked_worktree(),
        }
    }

    /// A person's or an agent's text, without the secrets that pasted output may hold.
    fn without_secrets(&self, text: &str) -> String {
        let masked = secrets::mask(text);
        if masked != text {
            self.warn(format!(
                "something that looks like a secret was replaced by {}",
                secrets::MASK
            ));
        }
        masked.into_owned()
    }

    /// A text that must not be blank, on one line.
    fn required_line(&self, what: &str, text: &str) -> Result<String> {
        let line = crate::brain::lines::inert(&self.without_secrets(text));
        if line.is_empty() {
            return Err(
                Error::input("blank", format!("{what} is blank")).hint("say it in a few words")
            );
        }
        Ok(line)
    }
}

/// The row of a table that a number, or a part of its text, picks.
fn pick_row<Row>(
    rows: Vec<Row>,
    which: &str,
    noun: &str,
    describe: impl Fn(&Row) -> (usize, &str),
) -> Result<Row> {
    let number = which.trim().trim_start_matches(['#', 'Q', 'T']).parse::<usize>().ok();
    let wanted = gist(which);
    let is_exact = |row: &Row| {
        number.map_or_else(|| gist(describe(row).1) == wanted, |number| describe(row).0 == number)
    };
    let (exact, others): (Vec<Row>, Vec<Row>) = rows.into_iter().partition(is_exact);
    let partial = others.into_iter().filter(|row| {
        number.is_none() && !wanted.is_empty() && gist(describe(row).1).contains(&wanted)
    });
    let mut picked: Vec<Row> = if exact.is_empty() { partial.collect() } else { exact };
    let count = picked.len();
    picked.pop().filter(|_| count == 1).ok_or_else(|| {
        Error::input(
            "no-such-row",
            format!("`{}` fits {count} {noun}s, and must fit one", clip(which, 80)),
        )
        .hint(format!(
            "run `sprag brain {noun}` to list them, and give a number or more of the text"
        ))
    })
}
