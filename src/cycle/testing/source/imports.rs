//! Imports, as one node for each name that they bind, so that their grouping and order do not count.

use super::node::Node;

/// The node's text is where the name comes from. `name` is `*` for all names, and empty for none.
pub fn binding(name: &str, origin: &str, statement: &Node) -> Node {
    let name = Node { field: "name", ..Node::leaf("identifier", name) };
    Node { kind: "import", text: origin.to_owned(), children: vec![name], ..Node::default() }
        .at(statement)
}

/// Sorts each run of imports, and of Rust's `mod name;`.
pub fn sort(nodes: &mut [Node]) {
    let is_sortable = |node: &Node| {
        matches!(node.kind, "import" | "extern_crate_declaration")
            || (node.kind == "mod_item" && node.child("body").is_none())
    };
    // An attribute that is not yet joined to its item must stay in front of it.
    if !nodes.iter().any(is_sortable)
        || nodes.iter().any(|node| matches!(node.kind, "attribute_item" | "doc"))
    {
        return;
    }
    for run in nodes.chunk_by_mut(|left, right| is_sortable(left) && is_sortable(right)) {
        if run.len() > 1 {
            run.sort_by_cached_key(Node::spelling);
        }
    }
}
