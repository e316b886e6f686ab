//! Questions for a person: `ask` and `answer`. They and their answers are notes of an item.

use super::open_questions::{OpenQuestion, open_questions_of};
use crate::app::claims;
use crate::app::items::{self, Noted};
use crate::app::project::Project;
use crate::error::{Code, Error, Result};
use crate::store::{text, time};
use crate::work::journal::{Entry, EntryKind};

/// Asking what is already asked and unanswered adds nothing.
pub fn ask(project: &Project, name: &str, question: String) -> Result<Noted> {
    let item = claims::find_here(project, name)?;
    item.require_open()?;
    match items::unanswered(&item).into_iter().find(|asked| asked.text == question) {
        Some(entry) => Ok(Noted { entry, slug: item.id }),
        None => items::note(
            project,
            &item.id,
            Entry { kind: EntryKind::Question, text: question, ..Entry::default() },
        ),
    }
}

/// Notes the answer as a decision, in the worktree that has the question. `which` may be left out
/// when the item has one open question.
pub fn answer(project: &Project, name: &str, which: Option<&str>, answer: String) -> Result<Noted> {
    let id = items::id_anywhere(project, name)?;
    items::require_right_to_answer(project, &id)?;
    let mut open = open_questions_of(project, Some(&id))?;
    let is_meant = |id: &str| which.is_none_or(|which| id.eq_ignore_ascii_case(which));
    open.retain(|question| is_meant(question.id.as_deref().unwrap_or_default()));
    // Two copies can each have a `Q-1`. The inbox gives the command for each one's worktree.
    if which.is_some() && open.iter().any(|question| question.copy.is_none()) {
        open.retain(|question| question.copy.is_none());
    }
    if open.len() > 1 {
        let ids: Vec<&str> = open.iter().filter_map(|question| question.id.as_deref()).collect();
        return Err(Error::input(
            Code::AmbiguousId,
            format!("{id} has the open questions {}", text::some_of(&ids, 6)),
        )
        .hint(format!("run `{}`", open[0].command())));
    }
    let question = open.pop().ok_or_else(|| {
        Error::input(Code::NotFound, format!("{id} has no such open question")).hint(format!(
            "run `sprag inbox`; to change an answer, run `sprag note {id} TEXT --kind constraint`"
        ))
    })?;
    let Some(copy) = &question.copy else { return note_answer(project, question, answer) };
    let Some(there) = copy.worktree() else {
        let message = format!("that question is {}, which is not checked out", copy.place);
        let way = if project.repo.unlinked_worktrees().is_empty() {
            format!("run `{}`", question.command_by(&copy.sprag_there()))
        } else {
            "run `git worktree repair`, and answer again".to_owned()
        };
        return Err(Error::refused(Code::BegunElsewhere, message).hint(way));
    };
    let (place, is_of_run) = (copy.place.to_string(), copy.is_in_run());
    let noted = note_answer(&Project::in_worktree(&there, &project.caller)?, question, answer)?;
    if !is_of_run {
        project.warn(format!("the answer is noted {place}, where the question was asked"));
    }
    Ok(noted)
}

fn note_answer(project: &Project, question: OpenQuestion, answer: String) -> Result<Noted> {
    let mut edit = project.begin_edit()?;
    let mut item = claims::find_locked(&edit, &question.item)?;
    let at = time::stamp(project.now());
    let entry = |kind, text, by| Entry { kind, text, by, at: at.clone(), ..Entry::default() };
    let id = match question.id {
        Some(id) => id,
        None => item.add_entry(entry(EntryKind::Question, question.text, question.by))?.id,
    };
    let decision = entry(EntryKind::Decision, answer, project.actor().to_owned());
    let entry = item.add_entry(Entry { resolves: Some(id), ..decision })?;
    claims::save(&mut edit, &mut item)?;
    edit.commit()?;
    Ok(Noted { entry, slug: item.id })
}
