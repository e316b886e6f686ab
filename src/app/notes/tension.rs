//! Records contradictions between notes. The tool never resolves one. Calls that write take the lock.

use super::handle::Notes;
use super::shared::{begin_brain_edit, pick_row, required_line, update_index, without_secrets};
use super::summary::documents_of;
use crate::app::project::Project;
use crate::brain::id::NoteId;
use crate::brain::index::Indexes;
use crate::brain::index::change::Change;
use crate::brain::index::tensions::{self, Tension, TensionState};
use crate::brain::lines::{gist, inert};
use crate::cycle::gate::Verdict;
use crate::error::Result;
use crate::store::text::{clip, shell_quote};
use crate::work::item::Item;
use crate::work::key::Key;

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

/// The name of the criterion that a blocking tension leaves unmet.
const TENSION: &str = "tension";

pub fn all_tensions(project: &Project) -> Vec<Tension> {
    tensions::read(&Indexes::load(&project.repo, &Notes::of(project).layout()).master)
}

/// The blocking tensions with a side that names one of the notes that `cited` names.
/// An index that cannot be read is an error, so that a gate fails closed.
fn blocking_tensions(project: &Project, cited: &str) -> Result<Vec<Tension>> {
    let cited: Vec<NoteId> = NoteId::mentioned_in(cited).collect();
    if cited.is_empty() {
        return Ok(Vec::new());
    }
    let mut blocking = tensions::blocking(
        &Indexes::load(&project.repo, &Notes::of(project).layout()).complete_master()?,
    );
    blocking.retain(|tension| tension.sides().any(|side| cited.contains(&side)));
    Ok(blocking)
}

/// Adds a tension. To one that is there already it adds the evidence, and `blocking` if it is open.
pub fn add_tension(project: &Project, new: &NewTension) -> Result<Tension> {
    let side = |what, text: &str| -> Result<String> {
        let note = NoteId::parse(text).and_then(|_| {
            Notes::of(project).find(text).inspect_err(|error| project.warn(&error.message)).ok()
        });
        note.map_or_else(|| required_line(project, what, text), |note| Ok(note.id.into()))
    };
    let tension = Tension {
        number: 0,
        tension: required_line(project, "the tension", &new.tension)?,
        side_a: side("side A", &new.side_a)?,
        side_b: side("side B", &new.side_b)?,
        state: if new.blocking { TensionState::Blocking } else { TensionState::Open },
        notes: inert(&without_secrets(project, &new.notes)),
    };
    if new.blocking && tension.sides().next().is_none() {
        project.warn("neither side names a note, so this tension stops no gate");
    }
    let mut edit = begin_brain_edit(project)?;
    let mut survey = Notes::of(project).survey()?;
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
    update_index(&mut edit, &mut survey, Some(&change))?;
    edit.commit()?;
    Ok(recorded(&survey.indexes).unwrap_or(tension))
}

/// Adds evidence to the tension that `which` picks, and moves it to `state` if one is given.
pub fn move_tension(
    project: &Project,
    which: &str,
    state: Option<TensionState>,
    evidence: &str,
) -> Result<Tension> {
    let mut edit = begin_brain_edit(project)?;
    let mut survey = Notes::of(project).survey()?;
    let pick = |indexes: &Indexes| {
        pick_row(tensions::read(&indexes.master), which, "tension", |row| {
            (row.number, &row.tension)
        })
    };
    let old = pick(&survey.indexes)?;
    if let Some(state) =
        state.filter(|state| old.state == TensionState::Blocking && *state != old.state)
    {
        let command = format!("sprag brain tension move {} {}", shell_quote(which), state.name());
        project.require_person("lift a blocking tension", &command)?;
    }
    let moved = Tension {
        state: state.unwrap_or(old.state),
        notes: inert(&without_secrets(project, evidence)),
        ..old
    };
    let change =
        if state.is_some() { Change::MoveTension(moved) } else { Change::AddTension(moved) };
    update_index(&mut edit, &mut survey, Some(&change))?;
    edit.commit()?;
    pick(&survey.indexes)
}

/// The blocking tensions with a side that the item cites, in its text or in the `memory_refs` of
/// its own file or of its documents.
pub fn tensions_against(project: &Project, item: &Item) -> Result<Vec<Tension>> {
    let documents = documents_of(project, item);
    let refs = documents.iter().flat_map(|(_, document)| document.memory_refs());
    let cited = [
        item.list(Key::MemoryRefs).join(" "),
        refs.collect::<Vec<_>>().join(" "),
        item.doc.body().to_owned(),
    ];
    blocking_tensions(project, &cited.join(" "))
}

/// An unmet criterion for each blocking tension against the item.
pub fn tension_verdicts(project: &Project, item: &Item) -> Vec<Verdict> {
    let unmet = |message: String| {
        Verdict::unmet(item.path(), item.line_of(Key::MemoryRefs), message).named(TENSION)
    };
    match tensions_against(project, item) {
        Err(error) => vec![unmet(format!("cannot tell whether a tension blocks the notes that it cites: {error}"))],
        Ok(tensions) => tensions
            .iter()
            .map(|tension| {
                let sides = format!("{} against {}", clip(&tension.side_a, 80), clip(&tension.side_b, 80));
                let message = format!("cites a side of the BLOCKING tension {}, {} ({sides})", tension.number, clip(&tension.tension, 160));
                let fix = format!("have a person settle it with `sprag brain tension move {} RESOLVED --notes WHY`", tension.number);
                Verdict { waits_for_person: true, ..unmet(message).fix(fix) }
            })
            .collect(),
    }
}
