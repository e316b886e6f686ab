//! Circles of waiting and of parents, found in one walk that does not recurse.

use std::collections::{HashMap, HashSet};

use super::finding::Finding;
use crate::store::text;
use crate::work::fields::{self, Status};
use crate::work::graph::Graph;
use crate::work::summary::Summary;

pub fn find(graph: &Graph, items: &[Summary]) -> Vec<Finding> {
    let places: HashMap<String, usize> =
        items.iter().enumerate().map(|(place, item)| (fields::key(&item.id), place)).collect();
    let place_of = |id: &str| places.get(&fields::key(id)).copied();
    let waits = |place: usize| {
        let id = &items[place].id;
        let inherited = graph.open_blockers(id).into_iter().filter(|b| b.through.is_some());
        let own = graph.blocked_by(id).into_iter().filter_map(place_of);
        own.chain(inherited.filter_map(|blocker| place_of(&blocker.id))).collect()
    };
    let parents =
        |place: usize| graph.parent(&items[place].id).and_then(place_of).into_iter().collect();
    let finding = |circle: Vec<usize>, relation: &str, flag: &str| {
        let ids: Vec<&str> = circle.iter().map(|&place| items[place].id.as_str()).collect();
        let message =
            format!("a circle of {relation}: {}, and {} again", text::some_of(&ids, 12), ids[0]);
        // A circle of waiting that holds a finished item keeps nothing waiting for ever.
        let binds = flag == "--parent"
            || ids.iter().all(|id| graph.status(id).is_some_and(Status::is_open));
        Finding::at("cycle", &items[circle[0]].path, 1, message)
            .about(ids[0])
            .error_if(binds)
            .hint(format!("take one edge out with `sprag link ID {flag} OTHER --remove`"))
    };
    let waiting =
        circles(items.len(), waits).into_iter().map(|c| finding(c, "blockers", "--blocked-by"));
    let nested =
        circles(items.len(), parents).into_iter().map(|c| finding(c, "parents", "--parent"));
    waiting.chain(nested).collect()
}

/// At least one circle from each knot of a directed graph.
fn circles(size: usize, edges: impl Fn(usize) -> Vec<usize>) -> Vec<Vec<usize>> {
    let (mut found, mut reported) = (Vec::new(), HashSet::new());
    let (mut seen, mut depth_on_path) = (vec![false; size], vec![None; size]);
    for start in 0..size {
        let mut path: Vec<(usize, Vec<usize>)> = Vec::new();
        let mut next = Some(start);
        loop {
            match next.map(|vertex| (vertex, depth_on_path[vertex])) {
                Some((vertex, _)) if !seen[vertex] => {
                    (seen[vertex], depth_on_path[vertex]) = (true, Some(path.len()));
                    path.push((vertex, edges(vertex)));
                }
                Some((vertex, Some(depth)))
                    if !reported.contains(&vertex)
                        && path.last().is_some_and(|(last, _)| !reported.contains(last)) =>
                {
                    let circle: Vec<usize> =
                        path[depth..].iter().map(|(vertex, _)| *vertex).collect();
                    reported.extend(circle.iter().copied());
                    found.push(circle);
                }
                _ => {}
            }
            let Some((vertex, pending)) = path.last_mut() else { break };
            next = pending.pop();
            if next.is_none() {
                depth_on_path[*vertex] = None;
                path.pop();
            }
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_ring_is_one_circle_and_a_long_chain_none() {
        let size = 100_000;
        assert_eq!(circles(size, |v| vec![(v + 1) % size]), [(0..size).collect::<Vec<_>>()]);
        assert!(circles(size, |v| (v + 1..size).take(2).collect()).is_empty());
    }

    #[test]
    fn a_circle_is_found_exactly_where_there_is_one() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..500 {
            let edges: Vec<Vec<usize>> =
                (0..7).map(|_| (0..7).filter(|_| random.u8(..8) == 0).collect()).collect();
            let mut left: Vec<usize> = (0..7).collect();
            while let Some(at) =
                left.iter().position(|v| edges[*v].iter().all(|w| !left.contains(w)))
            {
                left.remove(at);
            }
            let found = circles(7, |v| edges[v].clone());
            assert_eq!(found.is_empty(), left.is_empty(), "{edges:?}");
            for circle in found {
                let next = circle.iter().cycle().skip(1);
                assert!(circle.iter().zip(next).all(|(v, w)| edges[*v].contains(w)));
            }
        }
    }
}
