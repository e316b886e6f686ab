//! `note`, and the questions in an item's journal that have no answer yet.

use serde::Serialize;

use crate::app::claims;
use crate::app::project::{Channel, Project};
use crate::cycle::runs::Seat;
use crate::error::Result;
use crate::store::{text, time};
use crate::work::id::ItemId;
use crate::work::item::Item;
use crate::work::journal::{Entry, EntryKind};

#[derive(Debug, Serialize)]
pub struct Noted {
    pub entry: Entry,
    pub slug: ItemId,
}

/// Adds a note, whose `id`, `by` and `at` are filled in here.
pub fn note(project: &Project, name: &str, entry: Entry) -> Result<Noted> {
    let mut edit = project.begin_edit()?;
    let mut item = claims::find_locked(&edit, name)?;
    let questions = unanswered(&item);
    let entry = item.add_entry(signed(project, entry))?;
    if questions.iter().any(|question| entry.settles(&question.id)) {
        require_right_to_answer(project, &item.id)?;
    }
    claims::save(&mut edit, &mut item)?;
    edit.commit()?;
    Ok(Noted { entry, slug: item.id })
}

/// The entry as the caller writes it now.
pub fn signed(project: &Project, entry: Entry) -> Entry {
    Entry { by: project.actor().to_owned(), at: time::stamp(project.now()), ..entry }
}

/// For what follows from the caller's command, and is not their own word.
pub fn by_sprag(project: &Project, entry: Entry) -> Entry {
    Entry { by: "sprag".to_owned(), ..signed(project, entry) }
}

/// Elsewhere an agent may pass on what its user has said. In a run it has nobody to ask.
pub fn require_right_to_answer(project: &Project, id: &ItemId) -> Result<()> {
    if Seat::of(&project.repo).is_none() || project.caller.channel == Channel::Run {
        return Ok(());
    }
    project.require_person("answer a question in a run", &format!("sprag answer {id} TEXT"))
}

/// A question stops no gate, so whoever passes one is reminded of it.
pub fn warn_of_questions(project: &Project, item: &Item) {
    for question in unanswered(item).iter().take(3) {
        let (id, asked) = (&item.id, text::clip(&question.text, 160));
        project.warn(format!(
            "{} is not answered: {asked} (a person runs `sprag answer {id} TEXT`)",
            question.id
        ));
    }
}

pub fn unanswered(item: &Item) -> Vec<Entry> {
    let journal = item.journal();
    let is_open = |entry: &&Entry| {
        entry.kind == EntryKind::Question && !journal.iter().any(|later| later.settles(&entry.id))
    };
    journal.iter().filter(is_open).cloned().collect()
}
