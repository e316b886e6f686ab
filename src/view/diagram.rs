//! The dependency graph as Mermaid or DOT. A title is always a label, never syntax.

use std::collections::HashMap;

use crate::app::reports::{ArrowKind, Diagram, Vertex};
use crate::store::text;
use crate::work::fields::Status;
use crate::work::id::ItemId;

const MAX_TITLE_BYTES: usize = 60;

fn fill(status: Status) -> &'static str {
    match status {
        Status::Active => "#dbeafe",
        Status::Blocked => "#fee2e2",
        Status::Deferred => "#fef9c3",
        Status::Complete => "#dcfce7",
        Status::Archived => "#e5e7eb",
    }
}

fn label(vertex: &Vertex) -> String {
    format!("{}: {}", vertex.id, text::clip(&vertex.title, MAX_TITLE_BYTES))
}

pub fn mermaid(diagram: &Diagram) -> String {
    // An ID such as `end` or `a--b` would be syntax, so nodes go by number.
    let numbers: HashMap<&ItemId, usize> =
        diagram.nodes.iter().map(|node| &node.id).zip(0..).collect();
    let escape = |c: char| match c {
        '"' | '#' | '<' | '>' | '&' | '`' | '%' | '\\' | '$' | '*' | ';' => {
            format!("#{};", u32::from(c))
        }
        _ => c.to_string(),
    };
    let mut lines = vec!["flowchart LR".to_owned()];
    for (number, node) in diagram.nodes.iter().enumerate() {
        let label: String = label(node).chars().map(escape).collect();
        lines.push(format!("  n{number}[\"{label}\"]:::{}", node.status.name()));
    }
    for edge in &diagram.edges {
        let arrow = if edge.kind == ArrowKind::Blocks { "-->" } else { "-.-" };
        if let (Some(from), Some(to)) = (numbers.get(&edge.from), numbers.get(&edge.to)) {
            lines.push(format!("  n{from} {arrow} n{to}"));
        }
    }
    let used = Status::ALL
        .into_iter()
        .filter(|&status| diagram.nodes.iter().any(|node| node.status == status));
    lines.extend(
        used.map(|status| format!("  classDef {} fill:{},color:#111", status.name(), fill(status))),
    );
    lines.join("\n")
}

pub fn dot(diagram: &Diagram) -> String {
    let mut lines = vec![
        "digraph sprag {\n  rankdir=LR;\n  node [shape=box, style=\"rounded,filled\"];".to_owned(),
    ];
    for node in &diagram.nodes {
        let label = label(node).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
        lines.push(format!(
            "  \"{}\" [label=\"{label}\", fillcolor=\"{}\"];",
            node.id,
            fill(node.status)
        ));
    }
    for edge in &diagram.edges {
        let style =
            if edge.kind == ArrowKind::Blocks { "" } else { " [style=dashed, arrowhead=none]" };
        lines.push(format!("  \"{}\" -> \"{}\"{style};", edge.from, edge.to));
    }
    lines.join("\n") + "\n}"
}
