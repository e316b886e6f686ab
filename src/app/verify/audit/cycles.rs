//! Circles of waiting and of parents.

use std::collections::HashMap;

use crate::app::verify::finding::Finding;
use crate::store::text;
use crate::work::fields::Status;
use crate::work::graph::Graph;
use crate::work::id::ItemId;
use crate::work::summary::Summary;

pub fn find(graph: &Graph, items: &[Summary]) -> Vec<Finding> {
    let paths: HashMap<ItemId, &str> =
        items.iter().map(|item| (item.id.clone(), item.path.as_str())).collect();
    let finding = |circle: Vec<&ItemId>| {
        let of_parents = circle.windows(2).all(|pair| graph.parent(pair[0]) == Some(pair[1]));
        let (relation, flag) =
            if of_parents { ("parents", "--parent") } else { ("blockers", "--blocked-by") };
        let (first, ids) = circle.split_last()?;
        let path = ids.iter().find_map(|id| paths.get(*id))?;
        let message =
            format!("a circle of {relation}: {}, and {first} again", text::some_of(ids, 12));
        // A circle of waiting that holds a finished item keeps nothing waiting for ever.
        let binds =
            of_parents || ids.iter().all(|id| graph.status(id).is_some_and(Status::is_open));
        let hint = format!("take one edge out with `sprag link ID {flag} OTHER --remove`");
        Some(Finding::at("cycle", path, 1, message).about(first).error_if(binds).hint(hint))
    };
    graph.cycles().into_iter().filter_map(finding).collect()
}
