//! Python: what black, ruff and isort may change, and the tests of pytest and unittest.

use std::collections::HashMap;
use std::rc::Rc;

use super::node::Node;
use super::outline::{Outline, Scope, SupportKind};
use super::{imports, literals, roles};

const HOOK_PREFIXES: &[&str] = &[
    "setUp",
    "tearDown",
    "asyncSetUp",
    "asyncTearDown",
    "setup",
    "teardown",
    "pytest_",
    "collect_ignore",
    "load_tests",
    "__",
];
/// A test class that defines one of these changes how all its tests are judged.
const OVERRIDES: &[&str] = &[
    "run",
    "fail",
    "failureException",
    "subTest",
    "assertEqual",
    "assertTrue",
    "assertFalse",
    "assertRaises",
    "assertIn",
];

pub fn tidy(mut node: Node) -> Vec<Node> {
    match node.kind {
        "comment" | "line_continuation" => return Vec::new(),
        "import_statement" | "import_from_statement" | "future_import_statement" => {
            return bindings(&node);
        }
        "string" => return vec![string(node)],
        "concatenated_string" => return vec![joined(node)],
        "integer" | "float" => node.text = literals::number(&node.text),
        "expression_list" | "pattern_list" | "tuple_pattern" | "expression_statement" => {
            node.kind = "tuple"
        }
        "module" | "block" => {
            node.children = without_docstrings(std::mem::take(&mut node.children))
        }
        "class_definition" => node
            .children
            .retain(|child| child.field != "superclasses" || !child.children.is_empty()),
        // `with (a, b):` is read as a tuple where its brackets only group.
        "with_item" if node.children.len() == 1 && node.children[0].kind == "tuple" => {
            return node.children.remove(0).children;
        }
        "with_item" => return node.children,
        _ => {}
    }
    vec![node]
}

fn bindings(statement: &Node) -> Vec<Node> {
    let module = statement
        .child("module_name")
        .map(|module| format!("{}.", module.spelling()))
        .unwrap_or_default();
    let mut found = Vec::new();
    for child in &statement.children {
        if child.kind == "wildcard_import" {
            found.push(imports::binding("*", &module, statement));
        } else if child.field == "name" {
            let original = child.child("name").unwrap_or(child).spelling();
            let name = child.child("alias").map_or(&original, |alias| &alias.text);
            found.push(imports::binding(name, &format!("{module}{original}"), statement));
        }
    }
    found
}

/// A plain string is a leaf; one with holes has its texts and holes as children.
fn string(mut node: Node) -> Node {
    let prefix =
        node.children.first().map(|start| start.text.to_ascii_lowercase()).unwrap_or_default();
    node.children.retain(|child| !matches!(child.kind, "string_start" | "string_end"));
    for part in node.children.iter_mut().filter(|part| part.kind == "string_content") {
        part.text = if prefix.contains('r') {
            part.text.replace('\\', "\\\\")
        } else {
            literals::string(&part.text)
        };
        if prefix.contains('f') {
            part.text = part.text.replace("{{", "{").replace("}}", "}");
        }
    }
    if prefix.contains('b') {
        node.kind = "bytes";
    }
    merged(node)
}

fn joined(mut node: Node) -> Node {
    node.kind = node.children.first().map_or("string", |first| first.kind);
    for part in std::mem::take(&mut node.children) {
        if part.children.is_empty() {
            node.children.push(Node { kind: "string_content", ..part });
        } else {
            node.children.extend(part.children);
        }
    }
    merged(node)
}

fn merged(mut node: Node) -> Node {
    for part in std::mem::take(&mut node.children) {
        match node.children.last_mut() {
            Some(last) if last.kind == "string_content" && part.kind == last.kind => {
                last.text.push_str(&part.text)
            }
            _ => node.children.push(part),
        }
    }
    if node.children.iter().all(|part| part.kind == "string_content") {
        node.text = node.children.pop().map(|part| part.text).unwrap_or_default();
    }
    node
}

/// Of a docstring only its examples stay, since doctest may run them.
fn without_docstrings(statements: Vec<Node>) -> Vec<Node> {
    let mut kept = Vec::new();
    for statement in statements {
        if statement.kind != "string" || !statement.children.is_empty() {
            kept.push(statement);
            continue;
        }
        let mut is_in_example = false;
        for (offset, line) in statement.text.lines().map(str::trim).enumerate() {
            is_in_example = line.starts_with(">>>") || (is_in_example && !line.is_empty());
            if is_in_example {
                let start = statement.lines.start + offset;
                kept.push(Node { lines: start..start + 1, ..Node::leaf("doctest", line) });
            }
        }
    }
    kept
}

pub fn outline(root: &Node, outline: &mut Outline) {
    read_scope(&root.children, &Scope::default(), outline);
}

fn read_scope(statements: &[Node], outer: &Scope, outline: &mut Outline) {
    let scope = outer.marked(statements.iter().flat_map(marks_for_all).collect());
    // Where the tests that each name stands for are in the outline.
    let mut defined: HashMap<&str, std::ops::Range<usize>> = HashMap::new();
    for statement in statements {
        let first = outline.tests.len();
        let name = read_statement(statement, &scope, outline);
        if !name.is_empty()
            && let Some(hidden) = defined.insert(name, first..outline.tests.len())
        {
            let mark = Rc::new(
                Node::leaf(roles::NEVER_RUN, "is hidden by a later definition of the same name")
                    .at(statement),
            );
            for test in &mut outline.tests[hidden] {
                test.marks.push(Rc::clone(&mark));
            }
        }
    }
}

/// The marks that a statement puts on every test of its module or class.
fn marks_for_all(statement: &Node) -> Vec<Node> {
    let Some(value) = statement.child("right").filter(|_| statement.kind == "assignment") else {
        return roles::skip_of_call(statement).map(|_| statement.clone()).into_iter().collect();
    };
    match statement.text_of("left") {
        "pytestmark" if matches!(value.kind, "list" | "tuple") => value.children.clone(),
        "pytestmark" => vec![value.clone()],
        "__test__" if value.kind != "true" => {
            vec![Node::leaf(roles::NEVER_RUN, "is switched off by `__test__`").at(statement)]
        }
        _ => Vec::new(),
    }
}

/// Returns the name that the statement binds, if any.
fn read_statement<'a>(statement: &'a Node, scope: &Scope, outline: &mut Outline) -> &'a str {
    let definition = statement.child("definition").unwrap_or(statement);
    let mut marks: Vec<Node> =
        statement.children.iter().filter(|child| child.kind == "decorator").cloned().collect();
    let is_fixture = marks.iter().any(|mark| roles::callee(mark).contains(&"fixture"));
    let name = match definition.kind {
        "assignment" => definition.text_of("left"),
        "delete_statement" => definition.children.last().map_or("", |target| &target.text),
        _ => definition.text_of("name"),
    };
    match definition.kind {
        "import" => outline.add_import(scope, statement),
        "function_definition" if name.starts_with("test") && !is_fixture => {
            let signature = definition.without_fields(&["name", "body", "return_type"]);
            let parts = signature.children.into_iter().filter(|part| !part.is_token("->"));
            marks.push(Node::group("signature", parts.collect()));
            outline.add_test(
                scope,
                name,
                statement,
                marks,
                definition.children_of("body").to_vec(),
            );
        }
        "class_definition" if holds_tests(definition) => {
            match definition.child("superclasses") {
                Some(bases) => marks.push(Node::group("bases", bases.children.clone())),
                None if name.starts_with("Test") => {}
                None => marks.push(
                    Node::leaf(roles::MAYBE_NOT_RUN, "is in a class that runners do not collect")
                        .at(definition),
                ),
            }
            read_scope(definition.children_of("body"), &scope.group(name, marks), outline);
        }
        "if_statement" | "try_statement" | "with_statement" if holds_tests(statement) => {
            let mut blocks = Vec::new();
            let header = statement.header(&mut blocks);
            let condition = Node {
                text: "is defined only under a condition".into(),
                kind: roles::MAYBE_NOT_RUN,
                ..header
            };
            for block in blocks {
                read_scope(&block.children, &scope.marked(vec![condition.clone()]), outline);
            }
        }
        "pass_statement" => {}
        "assignment" if name == "pytestmark" => {}
        _ if name.is_empty() => outline.add_support(scope, SupportKind::Statement, "", statement),
        _ => {
            let is_hook = HOOK_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
                || (!scope.groups.is_empty() && OVERRIDES.contains(&name))
                || marks.iter().any(|mark| mark.mentions("autouse"));
            let kind = if is_hook { SupportKind::Hook } else { SupportKind::Named };
            outline.add_support(scope, kind, name, statement);
        }
    }
    name
}

fn holds_tests(node: &Node) -> bool {
    node.walk().any(|inner| {
        inner.kind == "function_definition" && inner.text_of("name").starts_with("test")
    })
}
