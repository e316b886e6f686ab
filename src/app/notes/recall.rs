//! Hands over what the brain knows at the moment it matters. Recall is lexical, and loads no model.

use std::collections::BTreeSet;

use super::handle::Notes;
use crate::app::claims;
use crate::app::project::Project;
use crate::brain::catalog;
use crate::brain::errors::error_lines;
use crate::brain::id::NoteId;
use crate::brain::search::{Hit, documents, fit};
use crate::cycle::gate::Gate;
use crate::error::{Error, Result};
use crate::monitor::ledger::Ledger;
use crate::store::state;
use crate::store::text::{clip, digest, prefix};
use crate::work::item::Item;
use crate::work::key::Key;

/// What entering a node may hand over.
pub const ENTRY_BYTES: usize = 900;

/// An item is about what its title and the opening of its text say.
const ITEM_TEXT_BYTES: usize = 1500;

/// A hit with less room than this for its snippet goes without one.
const SHORTEST_SNIPPET: usize = 40;

/// A run that prints many errors is remembered by its first few.
const ERRORS_PER_RUN: usize = 4;

/// The few notes that bear on `text`, whose first line is its subject. Their lines fit in `budget_bytes`.
pub fn recall(project: &Project, text: &str, budget_bytes: usize) -> Result<Vec<Hit>> {
    Ok(within(relevant_notes(project, text, &[])?, budget_bytes))
}

/// As [`recall`] for an item: the notes that it cites come first, and its own documents are left out.
pub fn recall_for(project: &Project, item: &Item, budget_bytes: usize) -> Result<Vec<Hit>> {
    let outline = item.doc.outline();
    // What follows the first section is the tool's scaffolding, the same in every item.
    let second_section = outline.headings.iter().filter(|heading| heading.level == 2).nth(1);
    let end = second_section.map_or(outline.whole().end, |heading| heading.span.start);
    let opening = outline.visible(outline.whole().start..end);
    let prose: Vec<&str> = opening.lines().filter(|line| !line.starts_with('#')).collect();
    let text =
        format!("{}\n{} {}", item.title(), item.list(Key::Labels).join(" "), prose.join("\n"));

    let cited: Vec<NoteId> =
        item.list(Key::MemoryRefs).iter().filter_map(|id| NoteId::parse(id)).collect();
    let mut hits: Vec<Hit> = Notes::of(project).catalog()?.query(|db| {
        let rows = cited.iter().map(|id| documents::called(db, &id.to_string()));
        let rows = rows.collect::<rusqlite::Result<Vec<_>>>()?.concat();
        rows.iter()
            .take(fit::MOST_RECALLED)
            .map(|row| Ok(documents::get(db, *row)?.0.into_hit(1.0)))
            .collect()
    })?;
    let own = project.position(item).map(|at| project.workspace.documents(at.route, item).all());
    let mut left_out: Vec<String> = own.into_iter().flatten().map(|(_, path)| path).collect();
    left_out.push(Notes::of(project).summary_path(&item.id));
    left_out.extend(hits.iter().map(|hit| hit.path.clone()));
    hits.extend(relevant_notes(project, prefix(&text, ITEM_TEXT_BYTES), &left_out)?);
    hits.truncate(fit::MOST_RECALLED);
    Ok(within(hits, budget_bytes))
}

/// The IDs of those `hits` that the caller was handed earlier for this item. They all are from now on.
pub fn mark_as_heard(project: &Project, item: &Item, hits: &[Hit]) -> Vec<String> {
    let listener = format!("{} entered {}", project.caller.session().unwrap_or_default(), item.id);
    let file = format!("recalled/{}.json", digest(listener));
    let mut heard: BTreeSet<String> =
        state::read(&project.repo.local_dir(), &file).unwrap_or_default();
    let again: Vec<String> =
        hits.iter().map(|hit| hit.id.clone()).filter(|id| !heard.insert(id.clone())).collect();
    if again.len() < hits.len() {
        let _ = state::write(&project.repo.local_dir(), &file, &heard);
    }
    again
}

fn relevant_notes(project: &Project, text: &str, left_out: &[String]) -> Result<Vec<Hit>> {
    Notes::of(project)
        .catalog()?
        .query(|db| Notes::of(project).reading_words(db, || fit::bearing_on(db, text, left_out)))
}

/// The summary of a closed item that overcame an error in `output`, the output of a failed command.
/// An agent's session, or a person, hears of each summary once for each item that they work on.
pub fn recall_error(project: &Project, output: &str) -> Result<Option<Hit>> {
    let errors = error_lines(output);
    if errors.is_empty() {
        return Ok(None);
    }
    let tasks = Notes::of(project).catalog()?.query(|db| {
        let rows = errors.iter().map(|error| catalog::task_that_overcame(db, &error.signature));
        let rows: BTreeSet<u32> = rows.filter_map(Result::transpose).collect::<Result<_, _>>()?;
        rows.into_iter()
            .map(|row| Ok(documents::get(db, row)?.0))
            .collect::<rusqlite::Result<Vec<_>>>()
    })?;
    if tasks.is_empty() {
        return Ok(None);
    }
    let item =
        claims::current_items(project)?.into_iter().next().map(|item| item.id).unwrap_or_default();
    let listener = format!("{} {item}", project.caller.session().unwrap_or_default());
    let file = format!("recalled/{}.json", digest(listener));
    let mut heard: BTreeSet<String> =
        state::read(&project.repo.local_dir(), &file).unwrap_or_default();
    let Some(task) = tasks.into_iter().find(|task| heard.insert(task.id.clone())) else {
        return Ok(None);
    };
    state::write(&project.repo.local_dir(), &file, &heard)?;
    Ok(Some(task.into_hit(1.0)))
}

/// Keeps the errors of the commands that `gate` has just run for the item's summary, and recalls
/// who overcame them before. A fault here must not change what the gate says.
pub fn learn_from_runs(project: &Project, item: &Item, gate: &Gate) -> Vec<Hit> {
    let learn = || -> Result<Option<Hit>> {
        let output = project.workspace.fresh_failures()?.join("\n");
        // What was broken before the item began is not its to overcome.
        let is_own = |line: &String| {
            gate.excused.iter().all(|excused| !gate.passed && !line.contains(&excused.test))
        };
        let lines = error_lines(&output).into_iter().map(|line| line.text);
        let own: Vec<String> = lines.filter(is_own).take(ERRORS_PER_RUN).collect();
        if !own.is_empty() {
            let mut ledger = Ledger::load(&project.repo.local_dir(), &item.id);
            ledger.note_errors(&own);
            ledger.save(&project.repo.local_dir())?;
        }
        recall_error(project, &output)
    };
    recalled_or_none(project, learn().map(Vec::from_iter))
}

pub fn recalled_or_none(project: &Project, recalled: Result<Vec<Hit>>) -> Vec<Hit> {
    recalled
        .inspect_err(|error| project.warn(format!("nothing was recalled: {error}")))
        .unwrap_or_default()
}

/// How the answer to an error is put to a reader.
pub fn seen_before(hit: &Hit) -> String {
    format!("this error was overcome before: {}", hit.line())
}

/// A gate's refusal, with what the brain knows of its errors.
pub fn with_recalled(mut error: Error, recalled: &[Hit]) -> Error {
    error.message.extend(recalled.iter().map(|hit| format!("\n{}", seen_before(hit))));
    error.detail("recalled", recalled)
}

/// The hits that fit, in order. A snippet is cut before a hit is dropped.
fn within(hits: Vec<Hit>, mut budget: usize) -> Vec<Hit> {
    let fit = |mut hit: Hit| {
        let excess = (hit.line().len() + 1).saturating_sub(budget);
        let room = hit.snippet.len().saturating_sub(excess);
        if excess > 0 {
            hit.snippet =
                if room < SHORTEST_SNIPPET { String::new() } else { clip(&hit.snippet, room) };
        }
        budget = budget.checked_sub(hit.line().len() + 1)?;
        Some(hit)
    };
    hits.into_iter().map_while(fit).collect()
}
