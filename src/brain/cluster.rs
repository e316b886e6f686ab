//! Groups of notes that share a tag, and whether their summaries still tell them apart.

use std::collections::BTreeMap;

use serde::Serialize;

use super::graph::Graph;
use super::id::NoteId;
use super::likeness::{Vocabulary, nearest};

/// A tag on this many notes makes a cluster.
const QUORUM: usize = 5;
const APPROACHING_FROM: f64 = 0.35;
const ACTIVE_FROM: f64 = 0.6;

/// Whether a cluster's summaries have become too alike to choose a note by.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Squeeze {
    No,
    Approaching,
    Active,
}

impl Squeeze {
    pub fn name(self) -> &'static str {
        ["no", "approaching", "active"][self as usize]
    }
}

/// The notes that carry one tag.
#[derive(Debug, Clone, Serialize)]
pub struct Cluster {
    pub tag: String,
    pub members: Vec<NoteId>,
    pub mean_vitality: f64,
    /// The share of the possible links between members that exist, 0 to 1.
    pub link_density: f64,
    /// How like its nearest neighbour a member's summary is, on average, 0 to 1.
    pub likeness: f64,
    pub squeeze: Squeeze,
}

/// The clusters, largest first. `summaries` holds one text for each node. Tags are compared as written.
pub fn clusters(graph: &Graph, summaries: &[&str]) -> Vec<Cluster> {
    let mut tagged: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (at, node) in graph.nodes.iter().enumerate() {
        node.note.tags().iter().for_each(|tag| tagged.entry(tag).or_default().push(at));
    }
    tagged.retain(|_, members| members.len() >= QUORUM);
    let mut vocabulary = Vocabulary::default();
    let words: Vec<_> = summaries.iter().map(|summary| vocabulary.words_of(summary)).collect();
    let measure = |(tag, members): (_, Vec<usize>)| {
        // That every summary names the tag says nothing about how they differ.
        let own_words = vocabulary.words_of(tag);
        let sets: Vec<_> = members.iter().map(|at| words[*at].without(&own_words)).collect();
        let size = members.len() as f64;
        let likeness = rounded(
            nearest(&sets).iter().flatten().map(|(_, likeness)| likeness).sum::<f64>() / size,
            2,
        );
        let nodes = || members.iter().map(|at| &graph.nodes[*at]);
        let inner_links =
            nodes().flat_map(|node| &node.outbound).filter(|to| members.binary_search(to).is_ok());
        Cluster {
            tag: String::from(tag),
            members: graph.ids(&members),
            mean_vitality: rounded(nodes().map(|node| node.vitality()).sum::<f64>() / size, 1),
            link_density: rounded(inner_links.count() as f64 / (size * (size - 1.0)), 2),
            likeness,
            squeeze: match likeness {
                ACTIVE_FROM.. => Squeeze::Active,
                APPROACHING_FROM.. => Squeeze::Approaching,
                _ => Squeeze::No,
            },
        }
    };
    let mut clusters: Vec<Cluster> = tagged.into_iter().map(measure).collect();
    clusters.sort_by_key(|cluster| std::cmp::Reverse(cluster.members.len()));
    clusters
}

pub fn rounded(value: f64, places: i32) -> f64 {
    // Adding zero turns the -0.0 of an empty sum into 0.0.
    (value * 10f64.powi(places)).round() / 10f64.powi(places) + 0.0
}
