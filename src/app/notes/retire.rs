//! Moves a note to the archive at a person's word. If it is cut short, running it again completes it.

use serde::Serialize;

use super::handle::Notes;
use super::shared::{
    begin_brain_edit, new_note_place, required_line, today, update_index, warn_of_claimed_work,
};
use crate::app::project::{Edit, Project};
use crate::brain::compose::{Retirement, head};
use crate::brain::id::{NoteId, NoteType};
use crate::brain::index::change::Change;
use crate::brain::layout::{ARCHIVE, stem};
use crate::brain::links;
use crate::brain::note::Note;
use crate::brain::survey::Survey;
use crate::error::{Code, Error, Result};
use crate::store::document::Document;
use crate::store::text::shell_quote;

const TIMELINE: &str = "Timeline";

#[derive(Debug, Serialize)]
pub struct Retired {
    pub id: NoteId,
    /// Where the note is now; `None` if only its index entry was left.
    pub path: Option<String>,
    pub into: Option<NoteId>,
    /// The notes whose links were redirected or taken out.
    pub relinked: Vec<NoteId>,
    /// The path of the timeline that records it.
    pub log: String,
    pub commit_message: String,
}

/// Retires a note, or a ghost's entry. `confirm` is asked once the request is known to be sound.
pub fn retire_note(
    project: &Project,
    name: &str,
    reason: &str,
    into: Option<&str>,
    confirm: impl FnOnce(&str) -> Result<()>,
) -> Result<Retired> {
    let reason = required_line(project, "the reason", reason)?;
    let into_option = into.map(|into| format!(" --into {}", shell_quote(into))).unwrap_or_default();
    let command = format!(
        "sprag brain retire {} --reason {}{into_option}",
        shell_quote(name),
        shell_quote(&reason)
    );
    project.require_person("retire a note", &command)?;
    let (id, _, _) = retirement_parties(project, &Notes::of(project).survey()?, name, into)?;
    warn_of_claimed_work(project);
    confirm(&format!("move {id} to the archive?"))?;

    let mut edit = begin_brain_edit(project)?;
    let before = Notes::of(project).survey()?;
    let (id, note, successor) = retirement_parties(project, &before, name, into)?;
    let path = note
        .as_ref()
        .map(|note| archive_path(project, note))
        .transpose()?
        .or_else(|| Notes::of(project).archived_at(&id));
    let old = note.clone().unwrap_or_else(|| Note::parse(id.clone(), &format!("{id}.md"), "").note);
    let relinked = redirect_links(&mut edit, &before, &old, successor.as_ref())?;
    let (date, into) = (today(project), successor.map(|successor| successor.id));
    let entry = before.indexes.entries().get(&id).map(|entry| entry.own_text()).unwrap_or_default();
    let record = Retirement {
        id: &id,
        date: &date,
        reason: &reason,
        into: into.as_ref(),
        archived_at: path.as_deref(),
        relinked: &relinked,
        entry: &entry,
    };
    let (log_id, log) = log_retirement(&mut edit, &before, &record)?;
    if let Some((note, path)) = note.zip(path.as_ref()) {
        edit.rename(&note.path, path)?;
    }

    Notes::of(project).mark_changed();
    let mut after = Notes::of(project).survey()?;
    let was_stale = before.ids_where(|standing| standing.stale);
    relinked
        .iter()
        .chain([&log_id])
        .filter(|id| !was_stale.contains(id))
        .for_each(|id| after.mark_reviewed(id));
    after.ghosts.retain(|ghost| *ghost != id);
    update_index(
        &mut edit,
        &mut after,
        Some(&Change::Retire { id: id.clone(), date, reason: reason.clone(), into: into.clone() }),
    )?;
    edit.commit()?;
    Ok(Retired { commit_message: format!("Retire {id}: {reason}"), id, path, into, relinked, log })
}

/// The ID to retire, its note unless it is a ghost, and the note that replaces it.
fn retirement_parties(
    project: &Project,
    survey: &Survey,
    name: &str,
    into: Option<&str>,
) -> Result<(NoteId, Option<Note>, Option<Note>)> {
    let (id, note) = match NoteId::parse(name).filter(|id| survey.ghosts.contains(id)) {
        Some(ghost) => (ghost, None),
        None => Notes::of(project).find(name).map(|note| (note.id.clone(), Some(note)))?,
    };
    let successor = into.map(|into| Notes::of(project).find(into)).transpose()?;
    match &successor {
        Some(successor) if successor.id == id => {
            return Err(Error::input(Code::SameNote, format!("{id} cannot replace itself"))
                .hint("give `--into` another note, or leave it out"));
        }
        Some(successor) if successor.id.kind != id.kind => {
            project.warn(format!(
                "{id} and {} are of different types, which serve different purposes",
                successor.id
            ));
        }
        _ => {}
    }
    Ok((id, note, successor))
}

fn archive_path(project: &Project, note: &Note) -> Result<String> {
    let path = Notes::of(project).layout().path(&format!("{ARCHIVE}/{}.md", stem(&note.path)));
    if project.repo.exists(&path) {
        return Err(Error::refused(Code::Exists, format!("{path} is there already"))
            .hint("rename one of the two files"));
    }
    Ok(path)
}

/// Every edit is worked out before the first is written.
fn redirect_links(
    edit: &mut Edit<'_>,
    survey: &Survey,
    old: &Note,
    new: Option<&Note>,
) -> Result<Vec<NoteId>> {
    let project = edit.project;
    let (place, name) = (survey.graph.place(&old.id), old.id.to_string());
    let citing = survey.graph.nodes.iter().filter(|node| {
        place.is_some_and(|place| node.outbound.contains(&place))
            || node.broken.iter().any(|link| link.target == name)
    });
    let edits = citing.map(|node| {
        let text = project.repo.read(&node.note.path)?.unwrap_or_default();
        Ok((&node.note, links::redirect(&node.note.path, &text, old, new)?))
    });
    let edits: Vec<(&Note, String)> = edits.collect::<Result<_>>()?;
    edits
        .into_iter()
        .map(|(note, text)| edit.write(&note.path, &text).map(|()| note.id.clone()))
        .collect()
}

/// Appends to the project's timeline, which is begun if there is none. Returns its ID and path.
fn log_retirement(
    edit: &mut Edit<'_>,
    survey: &Survey,
    record: &Retirement,
) -> Result<(NoteId, String)> {
    let project = edit.project;
    let usual = NoteId::new(NoteType::Log, "2");
    let logs = survey
        .graph
        .nodes
        .iter()
        .map(|node| &node.note)
        .filter(|note| note.id.kind == NoteType::Log && note.id != *record.id);
    let named =
        logs.clone().find(|note| note.names().any(|name| name.to_lowercase().contains("timeline")));
    let (id, path) = match named.or_else(|| logs.clone().find(|note| note.id == usual)) {
        Some(note) => (note.id.clone(), note.path.clone()),
        None => {
            let (mut id, mut path) =
                new_note_place(project, survey, NoteType::Log, "project timeline");
            if *record.id != usual
                && !survey.ghosts.contains(&usual)
                && Notes::of(project).archived_at(&usual).is_none()
            {
                path = path.replace(&format!("/{id}_"), &format!("/{usual}_"));
                id = usual;
            }
            let fields = [
                ("type", "LOG"),
                ("tags", "timeline, history, retirement, consolidation"),
                ("created", record.date),
                ("links", ""),
            ];
            let opening = "What has happened to this brain, oldest first.";
            edit.write(
                &path,
                &format!(
                    "{}\n{opening}\n\n## {TIMELINE}\n",
                    head(&id.to_string(), "Project timeline", &fields)
                ),
            )?;
            (id, path)
        }
    };
    let original = project.repo.read(&path)?.unwrap_or_default();
    if !original.lines().any(|line| line == record.heading()) {
        let mut timeline = Document::parse(&path, original.clone())?;
        timeline.append_to_section(TIMELINE, &record.log_entry());
        timeline.save(edit, &original)?;
    }
    Ok((id, path))
}
