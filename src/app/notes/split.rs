//! Gives a cluster an index of its own.

use std::collections::HashSet;

use serde::Serialize;

use super::handle::Notes;
use super::shared::{begin_brain_edit, update_index, warn_of_claimed_work, without_secrets};
use crate::app::project::Project;
use crate::brain::cluster::Squeeze;
use crate::brain::id::NoteId;
use crate::brain::index::change::Change;
use crate::brain::index::file::IndexFile;
use crate::brain::survey::Survey;
use crate::error::{Code, Error, Result};
use crate::store::text::{clip, nearest, some_of};

#[derive(Debug, Serialize)]
pub struct Split {
    pub tag: String,
    /// The path of the sub-index.
    pub path: String,
    pub members: Vec<NoteId>,
    /// The files that changed.
    pub written: Vec<String>,
    pub commit_message: String,
}

/// `summary` is the line by which the master describes the cluster.
pub fn split_index(project: &Project, tag: &str, summary: Option<&str>) -> Result<Split> {
    warn_of_claimed_work(project);
    let mut edit = begin_brain_edit(project)?;
    let mut survey = Notes::of(project).survey()?;
    let members = free_to_move(project, &survey, tag)?;
    if !survey.clusters().iter().any(|cluster| cluster.tag == tag && cluster.squeeze != Squeeze::No)
    {
        project.warn(format!(
            "{tag} is not near its squeeze point: its summaries still tell its notes apart"
        ));
    }
    let change = Change::Split {
        tag: tag.to_owned(),
        members: members.clone(),
        summary: summary.map(|summary| without_secrets(project, summary)),
    };
    let written = update_index(&mut edit, &mut survey, Some(&change))?;
    edit.commit()?;
    let path = survey.indexes.sub_index_path(tag);
    if !project.repo.exists(&path) {
        project.warn(format!("{path} is written by the next `sprag brain maintain`"));
    }
    let commit_message = format!("Maintenance consolidation: split {tag} into a sub-index");
    Ok(Split { tag: tag.to_owned(), path, members, written, commit_message })
}

/// The notes of a tag that no other sub-index holds. That there are none is a refusal.
fn free_to_move(project: &Project, survey: &Survey, tag: &str) -> Result<Vec<NoteId>> {
    let others = || survey.indexes.subs.iter().filter(|sub| sub.cluster_tag() != tag);
    let mut held: HashSet<&NoteId> = others().flat_map(IndexFile::ids).collect();
    // A note without an entry goes to an existing sub-index before it goes to a new one.
    held.extend(survey.orphans.iter().filter(|id| {
        let tags = survey.graph.get(id).map_or(&[][..], |node| node.note.tags());
        others().any(|sub| tags.iter().any(|own| own == sub.cluster_tag()))
    }));
    let (staying, free): (Vec<_>, Vec<_>) =
        tagged(survey, tag)?.into_iter().partition(|id| held.contains(id));
    if free.is_empty() {
        let message = format!("every note tagged {tag} is in another sub-index already");
        return Err(Error::refused(Code::AlreadySplit, message)
            .hint("a note has one entry; move entries by hand to regroup them"));
    }
    if !staying.is_empty() {
        let staying: Vec<String> = staying.into_iter().map(String::from).collect();
        project.warn(format!("left in another sub-index: {}", some_of(&staying, 10)));
    }
    Ok(free)
}

/// The notes that carry a tag. That there are none is an error.
pub fn tagged(survey: &Survey, tag: &str) -> Result<Vec<NoteId>> {
    let members = survey.graph.ids_where(|node| node.note.tags().iter().any(|own| own == tag));
    if !members.is_empty() {
        return Ok(members);
    }
    let near = nearest(
        tag,
        survey.graph.nodes.iter().flat_map(|node| node.note.tags()).map(String::as_str),
    );
    let hint = near.map_or_else(
        || "run `sprag brain status` to see the clusters".to_owned(),
        |near| format!("did you mean `{near}`?"),
    );
    Err(Error::input(Code::NoSuchTag, format!("no note is tagged `{}`", clip(tag, 80))).hint(hint))
}
