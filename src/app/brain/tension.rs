//! Records contradictions between notes. The tool never resolves one. Calls that write take the lock.

use super::pick_row;
use crate::app::App;
use crate::brain::id::NoteId;
use crate::brain::index::Indexes;
use crate::brain::index::change::Change;
use crate::brain::index::tensions::{self, Tension, TensionState};
use crate::brain::lines::{gist, inert};
use crate::error::Result;
use crate::store::text::shell_quote;

/// A contradiction to keep.
#[derive(Debug, Clone, Default)]
pub struct NewTension {
    pub tension: String,
    /// A note's ID, or prose that may name notes.
    pub side_a: String,
    pub side_b: String,
    /// Stops the gates of the items that cite either side.
    pub blocking: bool,
    /// The evidence so far.
    pub notes: String,
}

impl App {
    pub fn tensions(&self) -> Vec<Tension> {
        tensions::read(&Indexes::load(&self.repo, &self.brain_layout()).master)
    }

    /// The blocking tensions with a side that names one of the notes that `cited` names.
    /// An index that cannot be read is an error, so that a gate fails closed.
    pub fn blocking_tensions(&self, cited: &str) -> Result<Vec<Tension>> {
        let cited: Vec<NoteId> = NoteId::mentioned_in(cited).collect();
        if cited.is_empty() {
            return Ok(Vec::new());
        }
        let mut blocking =
            tensions::blocking(&Indexes::load(&self.repo, &self.brain_layout()).complete_master()?);
        blocking.retain(|tension| tension.sides().any(|side| cited.contains(&side)));
        Ok(blocking)
    }

    /// Adds a tension. To one that is there already it adds the evidence, and `blocking` if it is open.
    pub fn add_tension(&self, new: &NewTension) -> Result<Tension> {
        let side = |what, text: &str| -> Result<String> {
            let note = NoteId::parse(text).and_then(|_| {
                self.find_note(text).inspect_err(|error| self.warn(&error.message)).ok()
            });
            note.map_or_else(|| self.required_line(what, text), |note| Ok(note.id.into()))
        };
        let tension = Tension {
            number: 0,
            tension: self.required_line("the tension", &new.tension)?,
            side_a: side("side A", &new.side_a)?,
            side_b: side("side B", &new.side_b)?,
            state: if new.blocking { TensionState::Blocking } else { TensionState::Open },
            notes: inert(&self.without_secrets(&new.notes)),
        };
        if new.blocking && tension.sides().next().is_none() {
            self.warn("neither side names a note, so this tension stops no gate");
        }
        let lock = self.lock_brain()?;
        let mut survey = self.survey()?;
        let recorded = |indexes: &Indexes| {
            tensions::read(&indexes.master)
                .into_iter()
                .find(|known| gist(&known.tension) == gist(&tension.tension))
        };
        let escalates = new.blocking
            && recorded(&survey.indexes).is_some_and(|known| known.state == TensionState::Open);
        let change = if escalates {
            Change::MoveTension(tension.clone())
        } else {
            Change::AddTension(tension.clone())
        };
        self.settle(&lock, &mut survey, Some(&change))?;
        Ok(recorded(&survey.indexes).unwrap_or(tension))
    }

    /// Adds evidence to the tension that `which` picks, and moves it to `state` if one is given.
    pub fn move_tension(
        &self,
        which: &str,
        state: Option<TensionState>,
        evidence: &str,
    ) -> Result<Tension> {
        let lock = self.lock_brain()?;
        let mut survey = self.survey()?;
        let pick = |indexes: &Indexes| {
            pick_row(tensions::read(&indexes.master), which, "tension", |row| {
                (row.number, &row.tension)
            })
        };
        let old = pick(&survey.indexes)?;
        if let Some(state) =
            state.filter(|state| old.state == TensionState::Blocking && *state != old.state)
        {
            let command =
                format!("sprag brain tension move {} {}", shell_quote(which), state.name());
            self.require_person("lift a blocking tension", &command)?;
        }
        let moved = Tension {
            state: state.unwrap_or(old.state),
            notes: inert(&self.without_secrets(evidence)),
            ..old
        };
        let change =
            if state.is_some() { Change::MoveTension(moved) } else { Change::AddTension(moved) };
        self.settle(&lock, &mut survey, Some(&change))?;
        pick(&survey.indexes)
    }
}
