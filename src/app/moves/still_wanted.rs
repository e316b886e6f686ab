//! The question on a child whose breakdown no longer stands behind it. Only a person may drop such
//! a child, and the question keeps a run off it till then.

use crate::app::project::Edit;
use crate::app::{claims, items};
use crate::error::Result;
use crate::work::id::ItemId;
use crate::work::item::Item;
use crate::work::journal::{Entry, EntryKind};

/// Each names the child's epic.
#[derive(Clone, Copy)]
pub enum Doubt<'a> {
    LeftOutOf(&'a ItemId),
    DroppedWith(&'a ItemId),
}

const WITHDRAWN: &str = "Its epic wants it again.";

pub fn ask(edit: &mut Edit<'_>, id: &ItemId, doubt: Doubt<'_>) -> Result<()> {
    let Ok(child) = edit.project.find(id) else { return Ok(()) };
    let (text, journal) = (question(id, doubt), child.journal());
    let is_withdrawn =
        |asked: &Entry| journal.iter().any(|it| it.settles(&asked.id) && it.text == WITHDRAWN);
    if !child.is_open() || journal.iter().any(|it| it.text == text && !is_withdrawn(it)) {
        return Ok(());
    }
    edit.project.warn(&text);
    add(edit, child, Entry { kind: EntryKind::Question, text, ..Entry::default() })
}

/// For when the cause of the doubt has been undone before anyone answered.
pub fn withdraw(edit: &mut Edit<'_>, id: &ItemId, doubt: Doubt<'_>) -> Result<()> {
    let Ok(child) = edit.project.find(id) else { return Ok(()) };
    let open = items::unanswered(&child).into_iter().find(|it| it.text == question(id, doubt));
    let Some(asked) = open.filter(|_| child.is_open()) else { return Ok(()) };
    let (text, resolves) = (WITHDRAWN.to_owned(), Some(asked.id));
    add(edit, child, Entry { kind: EntryKind::Decision, text, resolves, ..Entry::default() })
}

fn question(id: &ItemId, doubt: Doubt<'_>) -> String {
    let why = match doubt {
        Doubt::LeftOutOf(epic) => format!("is no longer in the breakdown of {epic}"),
        Doubt::DroppedWith(epic) => format!("is part of {epic}, which was dropped"),
    };
    format!("{id} {why}. {} `sprag drop {id} --reason R`.", items::KEEP_OR_DROP)
}

fn add(edit: &mut Edit<'_>, mut child: Item, entry: Entry) -> Result<()> {
    child.add_entry(items::by_sprag(edit.project, entry))?;
    claims::save(edit, &mut child)
}
