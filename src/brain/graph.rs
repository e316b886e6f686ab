//! The links between notes, worked out from their headers, and the vitality that follows from them.

use std::collections::HashMap;

use super::id::{NoteId, NoteType};
use super::layout::stem;
use super::links::Link;
use super::note::Note;

const REVIEW_BELOW: f64 = 2.0;
const RETIRE_BELOW: f64 = 1.0;

/// A note with its links resolved. Numbers are places in [`Graph::nodes`].
#[derive(Debug)]
pub struct Node {
    pub note: Note,
    pub outbound: Vec<usize>,
    pub inbound: Vec<usize>,
    /// The IDs of the decision records that it links to.
    pub decisions: Vec<String>,
    /// Links to nothing.
    pub broken: Vec<Link>,
}

impl Node {
    /// Everything that the header names, whether or not it exists.
    pub fn outbound_count(&self) -> usize {
        self.outbound.len() + self.decisions.len() + self.broken.len()
    }

    pub fn vitality(&self) -> f64 {
        3.0 * self.inbound.len() as f64
            + self.outbound_count() as f64
            + 0.5 * self.note.tags().len() as f64
    }

    pub fn needs_review(&self) -> bool {
        self.is_weaker_than(REVIEW_BELOW)
    }

    pub fn may_retire(&self) -> bool {
        self.is_weaker_than(RETIRE_BELOW)
    }

    /// Rules are leaves by nature: they are followed, not cited.
    fn is_weaker_than(&self, threshold: f64) -> bool {
        self.note.id.kind != NoteType::Rule && self.vitality() < threshold
    }
}

/// All notes in order of ID.
#[derive(Debug, Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    /// Notes whose ID an earlier path has too. They take no part in the links.
    pub duplicates: Vec<Note>,
    /// The ID of each decision record, by that ID and by its file's name, in lower case.
    decisions: HashMap<String, String>,
}

impl Graph {
    /// `decisions` holds the ID and path of each decision record.
    pub fn new(mut notes: Vec<Note>, decisions: &[(String, String)]) -> Self {
        notes.sort_by(|a, b| (&a.id, &a.path).cmp(&(&b.id, &b.path)));
        let names = decisions.iter().flat_map(|(id, path)| {
            [id.as_str(), stem(path)].map(|name| (name.to_lowercase(), id.clone()))
        });
        let mut graph = Self { decisions: names.collect(), ..Self::default() };
        for note in notes {
            if graph.nodes.last().is_some_and(|node| node.note.id == note.id) {
                graph.duplicates.push(note);
            } else {
                graph.nodes.push(Node {
                    note,
                    outbound: Vec::new(),
                    inbound: Vec::new(),
                    decisions: Vec::new(),
                    broken: Vec::new(),
                });
            }
        }
        graph.resolve_links();
        graph
    }

    fn resolve_links(&mut self) {
        let places = || self.nodes.iter().zip(0..);
        let by_id: HashMap<String, usize> =
            places().map(|(node, at)| (node.note.id.to_string(), at)).collect();
        let by_name: HashMap<String, usize> = places()
            .flat_map(|(node, at)| node.note.names().map(move |name| (name.to_lowercase(), at)))
            .collect();
        for from in 0..self.nodes.len() {
            for link in self.nodes[from].note.links().to_vec() {
                match by_id
                    .get(&link.target)
                    .or_else(|| by_name.get(&link.target.to_lowercase()))
                    .copied()
                {
                    None => match self.decision(&link.target) {
                        Some(id) if self.nodes[from].decisions.contains(&id) => {}
                        Some(id) => self.nodes[from].decisions.push(id),
                        None => self.nodes[from].broken.push(link),
                    },
                    Some(to) if to == from || self.nodes[to].inbound.last() == Some(&from) => {}
                    Some(to) => {
                        self.nodes[from].outbound.push(to);
                        self.nodes[to].inbound.push(from);
                    }
                }
            }
        }
    }

    /// The ID of the decision record that a link names.
    pub fn decision(&self, name: &str) -> Option<String> {
        self.decisions.get(&name.to_lowercase()).cloned()
    }

    pub fn place(&self, id: &NoteId) -> Option<usize> {
        self.nodes.binary_search_by(|node| node.note.id.cmp(id)).ok()
    }

    pub fn get(&self, id: &NoteId) -> Option<&Node> {
        self.place(id).map(|at| &self.nodes[at])
    }

    pub fn ids(&self, places: &[usize]) -> Vec<NoteId> {
        places.iter().map(|at| self.nodes[*at].note.id.clone()).collect()
    }

    /// The IDs of the notes for which `test` holds.
    pub fn ids_where(&self, test: impl Fn(&Node) -> bool) -> Vec<NoteId> {
        self.nodes.iter().filter(|node| test(node)).map(|node| node.note.id.clone()).collect()
    }
}
