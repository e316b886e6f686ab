//! Notes placed by fjadra's force simulation: links and clusters pull, and all else pushes. The same
//! notes always get the same places.

use std::sync::{Mutex, PoisonError};

use fjadra::{Collide, Link, ManyBody, Node, PositionX, PositionY, SimulationBuilder};

/// The room that a note keeps free for its name.
const CLEARANCE: f64 = 56.0;
const LINK_LENGTH: f64 = 110.0;
const LINK_PULL: f64 = 0.12;
/// A link between clusters must not drag one into the other.
const CROSSING_PULL: f64 = 0.02;
const CLUSTER_PULL: f64 = 0.55;

#[derive(Debug, Clone, PartialEq)]
pub struct Web {
    /// For each note, the number of the cluster that it is drawn in.
    pub clusters: Vec<Option<usize>>,
    pub links: Vec<(usize, usize)>,
}

/// A search asks for the same layout at every keystroke.
#[derive(Default)]
pub struct LastLayout(Mutex<Option<(Web, Vec<[f64; 2]>)>>);

impl LastLayout {
    pub fn of(&self, web: Web) -> Vec<[f64; 2]> {
        let mut last = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        last.take_if(|(known, _)| *known != web);
        last.get_or_insert_with(|| (web.clone(), place(&web))).1.clone()
    }
}

fn place(web: &Web) -> Vec<[f64; 2]> {
    let count = web.clusters.len();
    if count == 0 {
        return Vec::new();
    }
    // Each cluster gets an unseen hub, after the notes, that its members are tied to.
    let hubs = web.clusters.iter().flatten().max().map_or(0, |last| last + 1);
    let ties = web.clusters.iter().enumerate().filter_map(|(at, c)| Some((at, count + (*c)?)));
    let is_crossing = |&(a, b): &(usize, usize)| {
        web.clusters[a].zip(web.clusters[b]).is_some_and(|(one, other)| one != other)
    };
    let (crossing, inner): (Vec<_>, Vec<_>) = web.links.iter().copied().partition(is_crossing);
    let charge = move |_, at: usize| if at < count { -260.0 } else { -2600.0 };
    let mut simulation = SimulationBuilder::default()
        .build((0..count + hubs).map(|_| Node::default()))
        .add_force("links", Link::new(inner).distance(LINK_LENGTH).strength(LINK_PULL))
        .add_force("crossings", Link::new(crossing).distance(LINK_LENGTH).strength(CROSSING_PULL))
        .add_force("clusters", Link::new(ties).distance(CLEARANCE).strength(CLUSTER_PULL))
        .add_force("charge", ManyBody::new().strength(charge))
        .add_force(
            "room",
            Collide::new().radius(move |at| if at < count { CLEARANCE } else { 1.0 }),
        )
        .add_force("across", PositionX::new().strength(0.06))
        .add_force("down", PositionY::new().strength(0.1));
    simulation.step();
    simulation.positions().take(count).map(|place| place.map(f64::round)).collect()
}
