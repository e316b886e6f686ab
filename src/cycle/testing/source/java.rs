//! Java: what google-java-format may change, and the tests of JUnit and TestNG.

use std::collections::HashSet;

use super::imports;
use super::node::Node;
use super::outline::{Outline, Scope, SupportKind};
use super::roles;

const TEST_ANNOTATIONS: &[&str] =
    &["Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate", "Property"];
const HOOK_ANNOTATIONS: &[&str] =
    &["Before", "After", "Rule", "ClassRule", "RegisterExtension", "Mock", "Spy", "Override"];

pub fn tidy(mut node: Node) -> Vec<Node> {
    match node.kind {
        "comment" => return Vec::new(),
        "import_declaration" => return vec![binding(&node)],
        "modifiers" => node.children.sort_by_key(|modifier| modifier.text.clone()),
        // A text block's common indentation is not part of it.
        "string_literal" if node.text.starts_with("\"\"\"") => node.text = dedented(&node.text),
        "binary_expression" => return vec![join_strings(node)],
        "program" => drop_unused_imports(&mut node),
        _ => {}
    }
    vec![node]
}

fn binding(statement: &Node) -> Node {
    let parts = statement
        .children
        .iter()
        .filter(|part| !part.is_token("import") && !part.is_token("static"));
    let path: String = parts.map(Node::spelling).collect();
    imports::binding(path.rsplit('.').next().unwrap_or(""), &path, statement)
}

fn dedented(block: &str) -> String {
    let lines = || block.lines().skip(1);
    let indents = lines()
        .filter(|line| !line.trim().is_empty())
        .map(|line| line.len() - line.trim_start().len());
    let indent = indents.min().unwrap_or(0);
    lines()
        .map(|line| line.get(indent..).unwrap_or(line.trim_start()).trim_end())
        .collect::<Vec<_>>()
        .join("\n")
}

/// The formatter breaks a long string into `"a" + "b"`.
fn join_strings(mut sum: Node) -> Node {
    let [left, operator, right] = sum.children.as_mut_slice() else { return sum };
    let last =
        if left.text_of("operator") == "+" { left.children.last_mut() } else { Some(&mut *left) };
    let is_string = |node: &Node| {
        node.kind == "string_literal" && node.text.starts_with('"') && node.text.ends_with('"')
    };
    match last {
        Some(last) if operator.is_token("+") && is_string(last) && is_string(right) => {
            last.text.pop();
            last.text.push_str(&right.text[1..]);
            std::mem::take(left).at(&sum)
        }
        _ => sum,
    }
}

fn drop_unused_imports(program: &mut Node) {
    let items = program.children.iter().filter(|item| item.kind != "import");
    let used: HashSet<String> =
        items.flat_map(Node::words).chain(["*"]).map(str::to_owned).collect();
    program.children.retain(|item| item.kind != "import" || used.contains(item.text_of("name")));
}

pub fn outline(root: &Node, outline: &mut Outline) {
    read_scope(&root.children, &Scope::default(), false, outline);
}

/// In a class that extends `TestCase`, a test is told by its name.
fn read_scope(members: &[Node], scope: &Scope, goes_by_name: bool, outline: &mut Outline) {
    for member in members {
        let name = member.child("declarator").unwrap_or(member).text_of("name");
        let mut marks = annotations(member);
        match member.kind {
            "package_declaration" => {}
            "import" => outline.add_import(scope, member),
            "class_declaration" if scope.groups.is_empty() || member.walk().any(is_test) => {
                let base = member.child("superclass");
                marks.extend(base.map(|base| Node::group("bases", vec![base.clone()])));
                if has_modifier(member, "abstract") {
                    marks.push(
                        Node::leaf(roles::MAYBE_NOT_RUN, "is in an abstract class").at(member),
                    );
                }
                // No test here carries the marks of a class that others extend.
                if !member.walk().any(is_test) {
                    for mark in &marks {
                        outline.add_support(scope, SupportKind::Statement, "", mark);
                    }
                }
                let goes_by_name = base.is_some_and(|base| base.mentions("TestCase"));
                read_scope(
                    member.children_of("body"),
                    &scope.group(name, marks),
                    goes_by_name,
                    outline,
                );
            }
            "method_declaration"
                if is_test(member) || (goes_by_name && name.starts_with("test")) =>
            {
                if has_modifier(member, "private") || has_modifier(member, "static") {
                    marks.push(
                        Node::leaf(roles::NEVER_RUN, "is private or static, and is not run")
                            .at(member),
                    );
                }
                marks.push(Node::group("signature", member.children_of("parameters").to_vec()));
                outline.add_test(scope, name, member, marks, member.children_of("body").to_vec());
            }
            _ => {
                let is_hook = |mark: &Node| {
                    HOOK_ANNOTATIONS.iter().any(|hook| mark.text_of("name").starts_with(hook))
                };
                let acts_unasked = name.is_empty()
                    || member.kind == "constructor_declaration"
                    || matches!(name, "setUp" | "tearDown");
                let kind = if acts_unasked || marks.iter().any(is_hook) {
                    SupportKind::Hook
                } else {
                    SupportKind::Named
                };
                outline.add_support(scope, kind, name, member);
            }
        }
    }
}

fn modifiers(member: &Node) -> &[Node] {
    member.child_of_kind("modifiers").map_or(&[], |modifiers| &modifiers.children)
}

fn has_modifier(member: &Node, word: &str) -> bool {
    modifiers(member).iter().any(|modifier| modifier.is_token(word))
}

/// Those that bear on how it runs.
fn annotations(member: &Node) -> Vec<Node> {
    let acts = |mark: &&Node| {
        mark.kind != "token" && !matches!(mark.text_of("name"), "DisplayName" | "SuppressWarnings")
    };
    modifiers(member).iter().filter(acts).cloned().collect()
}

fn is_test(member: &Node) -> bool {
    let is_test_mark = |mark: &Node| {
        roles::callee(mark).last().is_some_and(|name| TEST_ANNOTATIONS.contains(name))
    };
    member.kind == "method_declaration" && modifiers(member).iter().any(is_test_mark)
}
