//! One document of the brain, with its place among the others.

use serde::Serialize;

use super::handle::Notes;
use super::status::NoteStatus;
use crate::app::project::Project;
use crate::brain::id::NoteId;
use crate::brain::search::documents;
use crate::brain::task_summary::NoteRef;
use crate::error::{Code, Error, Result};

#[derive(Debug, Serialize)]
pub struct ShownNote {
    pub note: About,
    /// The whole file, or a marker's text.
    pub body: String,
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum About {
    Note(Box<NoteStatus>),
    /// A task summary, a decision, a marker or a retired note: these are outside the graph.
    Other(NoteRef),
}

/// Shows a note or whatever else a search finds. An item's ID shows its summary.
pub fn show_note(project: &Project, name: &str) -> Result<ShownNote> {
    let not_a_note = match Notes::of(project).find(name) {
        Ok(note) => {
            let survey = Notes::of(project).survey()?;
            let at = survey
                .graph
                .place(&note.id)
                .ok_or_else(|| Error::input(Code::NoSuchNote, format!("{} has gone", note.id)))?;
            let body = project.repo.read(&note.path)?.unwrap_or_default();
            return Ok(ShownNote {
                note: About::Note(Box::new(NoteStatus::new(&survey, at))),
                body,
            });
        }
        Err(error) => error,
    };
    let other = Notes::of(project).catalog()?.query(|db| {
        let rows = [documents::called(db, name)?, documents::called(db, &format!("TASK-{name}"))?]
            .concat();
        rows.first().map(|row| Ok(documents::get(db, *row)?.0)).transpose()
    })?;
    let retired = NoteId::parse(name)
        .and_then(|id| Some(NoteRef { path: Notes::of(project).archived_at(&id)?, id: id.into() }));
    let (note, body) = match (other, retired) {
        (Some(other), _) if not_a_note.code == Code::NoSuchNote => {
            let is_marker = other.kind == crate::brain::search::kind::Kind::Marker;
            (NoteRef { id: other.id, path: other.path }, is_marker.then_some(other.body))
        }
        (_, Some(retired)) if not_a_note.code == Code::Retired => {
            project.warn(not_a_note.message);
            (retired, None)
        }
        _ => return Err(not_a_note),
    };
    let body =
        body.map_or_else(|| project.repo.read(&note.path).map(Option::unwrap_or_default), Ok)?;
    Ok(ShownNote { note: About::Other(note), body })
}
