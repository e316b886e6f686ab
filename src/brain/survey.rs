//! A whole brain in memory: the notes, and the index as it would be with every pending change made.

use super::cluster::{Cluster, clusters};
use super::graph::{Graph, Node};
use super::hashes::{Hashes, SummaryStanding};
use super::id::NoteId;
use super::index::Indexes;
use super::index::questions::{self, Question};
use super::layout::{HASHES, Layout};
use super::note::Note;
use crate::error::{Problem, Result};
use crate::store::repo::Repo;
use crate::store::transaction::Transaction;

pub struct Survey {
    pub graph: Graph,
    pub indexes: Indexes,
    /// One for each node of the graph.
    pub standings: Vec<SummaryStanding>,
    /// Notes that no index has an entry for.
    pub orphans: Vec<NoteId>,
    /// Entries whose note is gone.
    pub ghosts: Vec<NoteId>,
    hashes: Hashes,
}

impl Survey {
    pub fn new(repo: &Repo, layout: &Layout, graph: Graph, today: &str) -> Self {
        let hashes = Hashes::load(repo, layout);
        let mut indexes = Indexes::load(repo, layout);
        let entries = indexes.entries();
        let orphans = graph.ids_where(|node| !entries.contains_key(&node.note.id));
        let ghosts =
            entries.keys().filter(|id| graph.get(id).is_none()).map(|id| (*id).clone()).collect();
        let in_index = |note: &Note| entries.get(&note.id).and_then(|entry| entry.summary());
        let standings: Vec<SummaryStanding> = graph
            .nodes
            .iter()
            .map(|node| hashes.standing(&node.note, in_index(&node.note)))
            .collect();
        // Questions are filed when a note is new or has changed. In between, the table is the record.
        let unfiled =
            graph.nodes.iter().zip(&standings).flat_map(|(Node { note, .. }, standing)| {
                let is_new = !entries.contains_key(&note.id);
                let raised = note.created.as_deref().filter(|_| is_new).unwrap_or(today);
                let asked = if is_new || standing.changed { &note.questions[..] } else { &[] };
                asked
                    .iter()
                    .map(move |question| Question::open(question, &note.id.to_string(), raised))
            });
        let mut unfiled: Vec<Question> = unfiled.collect();
        unfiled.sort_by(|a, b| a.raised.cmp(&b.raised));
        questions::add(&mut indexes.master, &unfiled);
        Self { graph, indexes, standings, orphans, ghosts, hashes }
    }

    pub fn clusters(&self) -> Vec<Cluster> {
        clusters(
            &self.graph,
            &self.standings.iter().map(|standing| standing.summary.as_str()).collect::<Vec<_>>(),
        )
    }

    /// The IDs of the notes whose standing passes `test`.
    pub fn ids_where(&self, test: impl Fn(&SummaryStanding) -> bool) -> Vec<NoteId> {
        let both = self.graph.nodes.iter().zip(&self.standings);
        both.filter(|(_, standing)| test(standing)).map(|(node, _)| node.note.id.clone()).collect()
    }

    /// Takes a note's summary to be true of the note as it is now.
    pub fn mark_reviewed(&mut self, id: &NoteId) {
        if let Some(at) = self.graph.place(id) {
            self.standings[at].stale = false;
        }
    }

    /// What is wrong between the files. What is wrong within one note is the catalog's to tell.
    pub fn problems(&self) -> Vec<Problem> {
        let mut problems = self.indexes.problems.clone();
        problems.extend(self.hashes.problem.clone());
        for duplicate in &self.graph.duplicates {
            let first = self.graph.get(&duplicate.id).map_or("", |node| &node.note.path);
            let message =
                format!("{} is also the ID of {first}; rename one of the two files", duplicate.id);
            problems.push(Problem::new("duplicate-id", &duplicate.path, 1, message));
        }
        for node in &self.graph.nodes {
            problems.extend(node.broken.iter().map(|link| {
                let message =
                    format!("{} links to {}, which is no note", node.note.id, link.target);
                Problem::new("broken-link", &node.note.path, link.line, message)
            }));
        }
        problems
    }

    /// Whether a rewrite would change the index. It makes those changes, in memory only.
    pub fn is_behind(&mut self, clusters: &[Cluster]) -> bool {
        self.indexes.refresh(&self.graph, &self.standings, clusters);
        self.indexes.pending_count() + self.orphans.len() > 0 || self.indexes.has_unsaved_edits()
    }

    /// Brings the index files and the hashes up to date, and returns the paths that changed.
    pub fn rewrite(
        &mut self,
        transaction: &mut Transaction,
        layout: &Layout,
        today: &str,
    ) -> Result<Vec<String>> {
        let clusters = self.clusters();
        self.indexes.refresh(&self.graph, &self.standings, &clusters);
        let mut written = self.indexes.save(transaction, today)?;
        let notes = self.graph.nodes.iter().map(|node| &node.note).zip(&self.standings);
        written.extend(
            self.hashes.save(transaction, layout, notes, today)?.then(|| layout.path(HASHES)),
        );
        Ok(written)
    }
}
