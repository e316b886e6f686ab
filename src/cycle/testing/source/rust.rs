//! Rust: what rustfmt may change, and which items are tests or are compiled only for them.

use super::node::Node;
use super::outline::{Outline, Scope, SupportKind};
use super::{imports, roles, rust_macros};

/// These say nothing about what a test does.
const IDLE_ATTRIBUTES: &[&str] =
    &["allow", "expect", "warn", "deny", "doc", "rustfmt", "track_caller"];

pub fn tidy(mut node: Node) -> Vec<Node> {
    match node.kind {
        "comment"
            if node.text.starts_with("///")
                || node.text.starts_with("//!")
                || node.text.starts_with("/**") =>
        {
            node.kind = "doc"
        }
        "comment" => return Vec::new(),
        "string_literal" => node.text = without_continuations(&node.text),
        "token_tree" | "token_tree_pattern" | "token_repetition" => {
            return vec![rust_macros::tidy(node)];
        }
        // rustfmt writes `vec!(..)` as `vec![..]`.
        "macro_invocation" => {
            if let Some(arguments) = node.children.last_mut() {
                arguments.kind = "parens";
                arguments.text.clear();
            }
        }
        "attribute" => {
            if let Some(arguments) = node.children.last_mut().filter(|last| last.kind == "parens") {
                arguments.text.clear();
            }
        }
        "source_file" | "declaration_list" | "block" => {
            node.children = items(std::mem::take(&mut node.children))
        }
        "closure_expression" | "match_arm" => {
            for body in
                node.children.iter_mut().filter(|child| matches!(child.field, "body" | "value"))
            {
                while body.kind == "block" && body.children.len() == 1 {
                    *body = body.children.remove(0).at(body);
                }
            }
        }
        "or_pattern" if node.children.len() == 2 => return node.children.split_off(1),
        _ => {}
    }
    node.children.retain(|child| child.kind != "doc");
    vec![node]
}

/// A backslash at the end of a line takes the next line's indentation with it, which rustfmt may move.
fn without_continuations(literal: &str) -> String {
    let mut plain = String::new();
    let mut is_continued = false;
    for line in literal.split_inclusive('\n') {
        let line = if is_continued { line.trim_start() } else { line };
        let content = line.trim_end_matches('\n');
        let backslashes = content.len() - content.trim_end_matches('\\').len();
        is_continued = backslashes % 2 == 1 || (is_continued && line.is_empty());
        plain.push_str(if is_continued {
            content.strip_suffix('\\').unwrap_or(content)
        } else {
            line
        });
    }
    plain
}

/// Puts each item's attributes and doctests into it, and splits its imports.
fn items(nodes: Vec<Node>) -> Vec<Node> {
    let mut items = Vec::new();
    let mut leading: Vec<Node> = Vec::new();
    let mut is_in_fence = false;
    for mut node in nodes {
        if node.kind == "doc" {
            let line = node.text.get(3..).unwrap_or("").trim().to_owned();
            let is_fence = line.starts_with("```");
            is_in_fence ^= is_fence;
            let is_inner = node.text.starts_with("//!");
            if (is_in_fence || is_fence) && !line.is_empty() {
                (node.kind, node.text) = ("doctest", line);
            }
            if is_inner { items.push(node) } else { leading.push(node) }
        } else if node.kind == "attribute_item" {
            leading.push(node);
        } else {
            is_in_fence = false;
            for part in &leading {
                node.extend_over(part);
            }
            leading.retain(|part| part.kind != "doc");
            node.children
                .splice(0..0, leading.drain(..).map(|part| Node { field: "leading", ..part }));
            if node.kind == "use_declaration" {
                items.extend(bindings(&node))
            } else {
                items.push(node)
            }
        }
    }
    items.extend(leading);
    items.retain(|item| item.kind != "doc");
    imports::sort(&mut items);
    items
}

fn bindings(statement: &Node) -> Vec<Node> {
    let mut found = Vec::new();
    let mut pending: Vec<(String, &Node)> =
        statement.child("argument").map(|tree| (String::new(), tree)).into_iter().collect();
    while let Some((prefix, tree)) = pending.pop() {
        let path = format!(
            "{prefix}{}",
            tree.child("path")
                .filter(|_| tree.kind != "scoped_identifier")
                .map(Node::spelling)
                .unwrap_or_default()
        );
        match tree.kind {
            "use_list" => pending.extend(tree.children.iter().map(|part| (prefix.clone(), part))),
            "scoped_use_list" => {
                pending.extend(tree.child("list").map(|list| (format!("{path}::"), list)))
            }
            "use_as_clause" => found.push(imports::binding(
                tree.text_of("alias"),
                path.trim_end_matches("::self"),
                statement,
            )),
            _ => {
                let whole = format!("{prefix}{}", tree.spelling());
                let path = whole.trim_end_matches("::self");
                found.push(imports::binding(
                    path.rsplit("::").next().unwrap_or(path),
                    path,
                    statement,
                ));
            }
        }
    }
    for binding in &mut found {
        let shared = statement
            .children
            .iter()
            .filter(|part| part.field == "leading" || part.kind == "visibility_modifier");
        binding.children.extend(shared.cloned());
    }
    found
}

fn attributes(item: &Node) -> impl Iterator<Item = &Node> {
    item.children.iter().filter(|child| child.kind == "attribute_item")
}

fn is_test(item: &Node) -> bool {
    let marks_test = |attribute: &Node| {
        roles::callee(attribute).last().is_some_and(|name| {
            name.ends_with("test") || matches!(*name, "test_case" | "quickcheck")
        })
    };
    item.kind == "function_item" && attributes(item).any(marks_test)
}

fn is_cfg_test(attribute: &Node) -> bool {
    let words: Vec<&str> =
        attribute.walk().filter(|node| node.is_name()).map(|node| node.text.as_str()).collect();
    matches!(
        words.as_slice(),
        ["cfg", "test"] | ["cfg", "all", "test", ..] | ["cfg", "all", .., "test"]
    ) && !words.ends_with(&["not", "test"])
}

/// Whether the item is there for the tests alone.
pub fn is_for_tests(item: &Node) -> bool {
    is_test(item)
        || attributes(item).any(is_cfg_test)
        || (item.kind == "mod_item"
            && matches!(item.text_of("name"), "test" | "tests")
            && item.walk().any(is_test))
}

/// Whether the file opens with `#![cfg(test)]`.
pub fn is_all_for_tests(root: &Node) -> bool {
    root.children.iter().any(|item| item.kind == "inner_attribute_item" && is_cfg_test(item))
}

pub fn code(root: &Node) -> Node {
    if is_all_for_tests(root) {
        root.with_children(Vec::new())
    } else {
        root.without(&is_for_tests)
    }
}

pub fn outline(root: &Node, is_test_file: bool, outline: &mut Outline) {
    read_scope(&root.children, &Scope::default(), is_test_file || is_all_for_tests(root), outline);
}

fn marks<'a>(attributes: impl Iterator<Item = &'a Node>) -> Vec<Node> {
    let acts = |attribute: &&Node| {
        !attribute.words().eq(["cfg", "test"])
            && roles::callee(attribute).first().is_some_and(|name| !IDLE_ATTRIBUTES.contains(name))
    };
    attributes.filter(acts).cloned().collect()
}

fn read_scope(items: &[Node], outer: &Scope, is_test_code: bool, outline: &mut Outline) {
    let is_condition =
        |item: &&Node| item.kind == "inner_attribute_item" && roles::callee(item) == ["cfg"];
    let scope = outer.marked(marks(items.iter().filter(is_condition)));
    for item in items {
        let name = item.text_of("name");
        let is_test_code = is_test_code || is_for_tests(item);
        if is_test(item) {
            let mut marks = marks(attributes(item));
            marks.push(Node::group(
                "signature",
                item.without_fields(&["leading", "name", "body"]).children,
            ));
            outline.add_test(&scope, name, item, marks, item.children_of("body").to_vec());
        } else if item.kind == "mod_item" && item.child("body").is_some() {
            read_scope(
                item.children_of("body"),
                &scope.group(name, marks(attributes(item))),
                is_test_code,
                outline,
            );
        } else if is_test_code {
            read_support(item, &scope, outline);
        } else if item.kind == "impl_item" {
            read_scope(item.children_of("body"), &scope, false, outline);
        }
    }
}

fn read_support(item: &Node, scope: &Scope, outline: &mut Outline) {
    match item.kind {
        "inner_attribute_item" | "doctest" => {}
        "import" => outline.add_import(scope, item),
        "macro_invocation" => {
            let tests = rust_macros::tests(item);
            if tests.is_empty() {
                outline.add_support(scope, SupportKind::Statement, "", item);
            }
            for (name, tokens) in tests {
                outline.add_test(
                    scope,
                    &name,
                    &tokens,
                    marks(attributes(item)),
                    vec![tokens.clone()],
                );
            }
        }
        // A module's name is no use of it: it acts by being declared.
        "mod_item" => outline.add_support(
            scope,
            SupportKind::Named,
            &format!("mod {}", item.text_of("name")),
            item,
        ),
        "impl_item" => {
            let name = item.child("type").and_then(|own| own.words().next()).unwrap_or("");
            outline.add_support(scope, SupportKind::Named, name, item);
        }
        _ if item.text_of("name").is_empty() => {
            outline.add_support(scope, SupportKind::Statement, "", item)
        }
        _ => outline.add_support(scope, SupportKind::Named, item.text_of("name"), item),
    }
}
