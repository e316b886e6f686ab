//! What the brain's writers share: a new note's place, the rule for when the index is rewritten,
//! and the cleaning of text.

use super::handle::Notes;
use crate::app::claims;
use crate::app::project::{Edit, Project};
use crate::brain::id::{NoteId, NoteType};
use crate::brain::index::change::Change;
use crate::brain::lines::gist;
use crate::brain::survey::Survey;
use crate::error::{Code, Error, Result};
use crate::store::config::IdStyle;
use crate::store::text::{clip, random_suffix, some_of};
use crate::store::{git, secrets, time};
use crate::work::id::ItemId;

/// Begins an edit in which the notes are read afresh.
pub fn begin_brain_edit(project: &Project) -> Result<Edit<'_>> {
    let edit = project.begin_edit()?;
    Notes::of(project).mark_changed();
    Ok(edit)
}

pub fn today(project: &Project) -> String {
    time::date(project.now())
}

/// An ID that no note, retired note or index entry has, and a path for it beside its type's other notes.
pub fn new_note_place(
    project: &Project,
    survey: &Survey,
    kind: NoteType,
    title: &str,
) -> (NoteId, String) {
    let layout = Notes::of(project).layout();
    let archived = layout
        .archived(&project.repo)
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
        let suffix = if project.config.ids == IdStyle::Sequential && highest < 99_999 {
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
pub fn update_index(
    edit: &mut Edit<'_>,
    survey: &mut Survey,
    change: Option<&Change>,
) -> Result<Vec<String>> {
    let project = edit.project;
    let layout = Notes::of(project).layout();
    change.into_iter().for_each(|change| survey.indexes.apply(change));
    Notes::of(project).mark_changed();
    match &survey.indexes.hazard {
        Some(hazard) => project.warn(format!("the index was left as it is: {hazard}")),
        None if is_on_default_branch(project) => {
            return survey.rewrite(edit, &layout, &today(project));
        }
        None => {}
    }
    change.into_iter().map(|change| change.postpone(edit, &layout, project.now())).collect()
}

fn is_on_default_branch(project: &Project) -> bool {
    // Where no branch is the default, the main worktree's stands in for it.
    git::is_on_default_branch(&project.repo.root).unwrap_or(!project.repo.is_linked_worktree())
}

/// A person's or an agent's text, without the secrets that pasted output may hold.
pub fn without_secrets(project: &Project, text: &str) -> String {
    let masked = secrets::mask(text);
    if masked != text {
        project
            .warn(format!("something that looks like a secret was replaced by {}", secrets::MASK));
    }
    masked.into_owned()
}

/// A text that must not be blank, on one line.
pub fn required_line(project: &Project, what: &str, text: &str) -> Result<String> {
    let line = crate::brain::lines::inert(&without_secrets(project, text));
    if line.is_empty() {
        return Err(
            Error::input(Code::Blank, format!("{what} is blank")).hint("say it in a few words")
        );
    }
    Ok(line)
}

/// The row of a table that a number, or a part of its text, picks.
pub fn pick_row<Row>(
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
            Code::NoSuchRow,
            format!("`{}` fits {count} {noun}s, and must fit one", clip(which, 80)),
        )
        .hint(format!(
            "run `sprag brain {noun}` to list them, and give a number or more of the text"
        ))
    })
}

/// Consolidation is work of its own, and mixes badly with an item's.
pub fn warn_of_claimed_work(project: &Project) {
    let claimed: Vec<ItemId> =
        claims::items_here(project).into_iter().map(|(_, item)| item.id).collect();
    if !claimed.is_empty() {
        project.warn(format!(
            "{} is claimed here; consolidate between items, not during one",
            some_of(&claimed, 3)
        ));
    }
}
