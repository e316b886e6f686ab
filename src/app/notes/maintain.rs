//! The maintenance checklist: mends what follows from the notes, and lists what needs a reader.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::garden::retry_remote;
use super::handle::Notes;
use super::shared::{begin_brain_edit, today};
use super::status::problems_of;
use crate::app::project::Project;
use crate::brain::graph::Graph;
use crate::brain::id::NoteId;
use crate::brain::likeness::{Vocabulary, nearest};
use crate::brain::lines::gist;
use crate::brain::search::words::Word;
use crate::brain::survey::Survey;
use crate::error::{Problem, Result};

const DUPLICATE_FROM: f64 = 0.8;

#[derive(Debug, Serialize)]
pub struct Maintained {
    /// The files that changed.
    pub written: Vec<String>,
    /// Notes that were given an index entry.
    pub added: Vec<NoteId>,
    /// Changed notes whose summaries were taken from them anew.
    pub refreshed: Vec<NoteId>,
    /// Changed notes whose summaries a person wrote.
    pub stale: Vec<NoteId>,
    pub ghosts: Vec<NoteId>,
    pub quiet: Vec<NoteId>,
    /// Pairs of notes with nearly the same title and summary.
    pub duplicates: BTreeSet<(NoteId, NoteId)>,
    /// Notes that a note names in its text but not in its links.
    pub unlinked: Vec<Unlinked>,
    /// Spellings of what seems to be one tag.
    pub tag_variants: Vec<BTreeSet<String>>,
    pub problems: Vec<Problem>,
    pub commit_message: String,
}

#[derive(Debug, Serialize)]
pub struct Unlinked {
    pub id: NoteId,
    pub mentions: Vec<NoteId>,
}

/// Rewrites the index on any branch. `reviewed` names the notes whose summaries still hold.
pub fn maintain_brain(project: &Project, reviewed: &[String]) -> Result<Maintained> {
    let mut edit = begin_brain_edit(project)?;
    let mut survey = Notes::of(project).survey()?;
    for name in reviewed {
        survey.mark_reviewed(&Notes::of(project).find(name)?.id);
    }
    let (problems, pending) = (problems_of(project, &survey)?, survey.indexes.pending_count());
    let written = survey.rewrite(&mut edit, &Notes::of(project).layout(), &today(project))?;
    Notes::of(project).mark_changed();
    edit.commit()?;
    retry_remote(project);

    let refreshed =
        survey.ids_where(|standing| standing.changed && standing.from_note && !standing.stale);
    let counts = [
        (survey.orphans.len(), "entries added"),
        (refreshed.len(), "summaries refreshed"),
        (pending, "pending changes filed"),
    ];
    let done: Vec<String> = counts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, what)| format!("{what}: {count}"))
        .collect();
    let done =
        if done.is_empty() { "index and hashes rebuilt".to_owned() } else { done.join(", ") };
    Ok(Maintained {
        written,
        refreshed,
        stale: survey.ids_where(|standing| standing.stale),
        quiet: survey.graph.ids_where(|node| node.inbound.is_empty()),
        duplicates: duplicates(&survey),
        unlinked: unlinked(&survey.graph),
        tag_variants: tag_variants(&survey.graph),
        problems,
        commit_message: format!("Maintenance consolidation: {done}"),
        added: survey.orphans,
        ghosts: survey.ghosts,
    })
}

fn duplicates(survey: &Survey) -> BTreeSet<(NoteId, NoteId)> {
    let nodes = &survey.graph.nodes;
    let texts: Vec<String> = nodes
        .iter()
        .zip(&survey.standings)
        .map(|(node, standing)| format!("{} {}", node.note.title, standing.summary))
        .collect();
    let mut vocabulary = Vocabulary::default();
    let words: Vec<_> = texts.iter().map(|text| vocabulary.words_of(text)).collect();
    let pairs = nearest(&words).into_iter().enumerate().filter_map(|(at, nearest)| {
        let (other, _) = nearest.filter(|(_, likeness)| *likeness >= DUPLICATE_FROM)?;
        Some((nodes[at.min(other)].note.id.clone(), nodes[at.max(other)].note.id.clone()))
    });
    pairs.collect()
}

fn unlinked(graph: &Graph) -> Vec<Unlinked> {
    // A log names every note that it touches, and is about none of them.
    let nodes =
        graph.nodes.iter().filter(|node| node.note.id.kind != crate::brain::id::NoteType::Log);
    let all = nodes.map(|node| {
        let missing = node
            .note
            .mentions
            .iter()
            .filter(|id| graph.place(id).is_some_and(|at| !node.outbound.contains(&at)));
        Unlinked { id: node.note.id.clone(), mentions: missing.cloned().collect() }
    });
    all.filter(|unlinked| !unlinked.mentions.is_empty()).collect()
}

fn tag_variants(graph: &Graph) -> Vec<BTreeSet<String>> {
    let tags: BTreeSet<&String> = graph.nodes.iter().flat_map(|node| node.note.tags()).collect();
    let mut spellings: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for tag in tags {
        let gist = gist(tag);
        spellings
            .entry(Word::new(&gist).map_or(gist, |word| word.stem))
            .or_default()
            .insert(tag.clone());
    }
    spellings.into_values().filter(|spellings| spellings.len() > 1).collect()
}
