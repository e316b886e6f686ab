//! The names that a piece of a program uses, binds or defines.

use std::collections::HashSet;

use crate::cycle::testing::source::{Node, roles, words};

/// The names that a definition elsewhere in the file could give a meaning: not `b` in `a.b` or `f(b=1)`.
pub fn used<'a>(node: &'a Node, names: &mut HashSet<&'a str>) {
    if node.kind == "line" {
        names.extend(node.words());
    } else if node.is_name() {
        names.insert(&node.text);
    }
    let is_own_member = matches!(node.text_of("object"), "self" | "cls" | "this");
    let mut follows_dot = false;
    for child in &node.children {
        let is_member =
            (follows_dot && child.is_name() && !is_own_member) || child.kind == "field_identifier";
        let is_label = child.is_name()
            && ((child.field == "name" && node.kind == "keyword_argument")
                || (child.field == "key" && child.kind != "identifier"));
        if !is_member && !is_label {
            used(child, names);
        }
        follows_dot = child.is_token(".") || child.is_token("::");
    }
}

/// The variables that this one node binds.
pub fn bound_by(node: &Node) -> Vec<&str> {
    let target = match node.kind {
        "assignment"
        | "short_var_declaration"
        | "range_clause"
        | "for_statement"
        | "for_in_statement"
        | "for_in_clause" => node.child("left"),
        "let_declaration" | "for_expression" | "let_condition" => node.child("pattern"),
        "as_pattern" => node.child("alias"),
        "variable_declarator"
        | "var_spec"
        | "const_spec"
        | "const_item"
        | "static_item"
        | "enhanced_for_statement"
        | "import" => node.child("name"),
        "class_definition" | "class_declaration" | "type_spec" => node.child("name"),
        _ if roles::is_function(node) => node.child("name"),
        _ => None,
    };
    let is_variable = |target: &&Node| !matches!(target.kind, "attribute" | "subscript");
    let names = target.filter(is_variable).into_iter().flat_map(Node::walk);
    names.filter(|name| name.is_name()).map(|name| name.text.as_str()).collect()
}

pub fn bound(node: &Node) -> HashSet<&str> {
    node.walk().flat_map(bound_by).collect()
}

/// What code offers to its tests: functions, types, members, parameters and constants, once for
/// each definition. The variables of a function are left out.
pub fn defined(root: &Node) -> Vec<&str> {
    let (mut names, mut members) = (Vec::new(), HashSet::new());
    add_defined(root, false, &mut names, &mut members);
    names.extend(members);
    names
}

/// `members` are those assigned through `self`, which define a name once however many they are.
fn add_defined<'a>(
    node: &'a Node,
    is_in_function: bool,
    names: &mut Vec<&'a str>,
    members: &mut HashSet<&'a str>,
) {
    if node.kind == "import" {
        return;
    }
    if node.kind == "line" {
        let opens_function = node.text.ends_with('{') || node.text.starts_with("def ");
        let head = node.text.split_once('(').filter(|_| opens_function);
        names.extend(head.and_then(|(head, _)| words(head).last()));
        return;
    }
    if let Some(target) = roles::assigned(node) {
        let member = target.child("attribute").or(target.child("property"));
        let is_own = matches!(target.text_of("object"), "self" | "this");
        let name = &member.unwrap_or(target).text;
        if is_own {
            members.insert(name);
        } else if !is_in_function {
            names.push(name);
        }
    } else if !is_in_function {
        let is_use = roles::is_call(node)
            || node.kind.starts_with("scoped_")
            || matches!(node.kind, "keyword_argument" | "struct_expression");
        let name = node
            .child("name")
            .or(node.child("key"))
            .or(node.child("property").filter(|_| node.kind == "field_definition"));
        names.extend(name.filter(|_| !is_use).map(|name| name.text.as_str()));
        if matches!(node.kind, "parameters" | "typed_parameter" | "object_pattern") {
            names.extend(
                node.children
                    .iter()
                    .filter(|child| child.is_name())
                    .map(|child| child.text.as_str()),
            );
        }
    }
    for child in &node.children {
        let is_body = roles::is_function(node) && child.field == "body";
        add_defined(child, is_in_function || is_body, names, members);
    }
}
