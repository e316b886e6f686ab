//! JavaScript and TypeScript: what prettier may change, and tests in the manner of `describe` and `it`.

use std::rc::Rc;

use super::node::Node;
use super::outline::{Outline, Scope, SupportKind};
use super::{imports, literals, roles};

const ACTING_COMMENTS: &[&str] =
    &["@ts-expect-error", "@ts-ignore", "@ts-nocheck", "@jest-environment", "@vitest-environment"];
const TESTS: &[&str] = &["it", "test", "specify", "xit", "xtest", "xspecify", "fit"];
const GROUPS: &[&str] = &["describe", "context", "suite", "xdescribe", "xcontext", "fdescribe"];
const HOOKS: &[&str] =
    &["before", "after", "beforeEach", "afterEach", "beforeAll", "afterAll", "setup", "teardown"];
const FOCUS_MARKS: &[&str] = &["only", "fit", "fdescribe"];

pub fn tidy(mut node: Node) -> Vec<Node> {
    match node.kind {
        "comment" => return acting(&node).into_iter().collect(),
        "import_statement" => return bindings(node),
        "lexical_declaration" | "variable_declaration" => return declarations(node),
        "string" => {
            let content: String = node
                .children
                .iter()
                .filter(|part| part.kind != "token")
                .map(|part| part.text.as_str())
                .collect();
            node.text = literals::string(&content);
            node.children.clear();
        }
        "number" => node.text = literals::number(&node.text),
        "regex_flags" => {
            let mut flags: Vec<char> = node.text.chars().collect();
            flags.sort_unstable();
            node.text = flags.into_iter().collect();
        }
        "arrow_function" => spell_out_arrow(&mut node),
        "required_parameter" if node.children.len() == 1 => return node.children,
        "new_expression" => {
            node.children.retain(|child| child.field != "arguments" || !child.children.is_empty())
        }
        "pair"
        | "pair_pattern"
        | "property_signature"
        | "method_definition"
        | "public_field_definition"
        | "enum_assignment" => {
            for key in
                node.children.iter_mut().filter(|child| matches!(child.field, "key" | "name"))
            {
                if matches!(key.kind, "string" | "number") {
                    key.kind = "property_identifier";
                }
            }
        }
        "union_type" | "intersection_type" => {
            node.children.retain(|child| child.kind != "token");
            if node.children.len() == 1 {
                return node.children;
            }
        }
        "binary_expression" if matches!(node.text_of("operator"), "&&" | "||" | "??") => {
            flatten_chain(&mut node)
        }
        "jsx_text" => {
            return node
                .text
                .split_whitespace()
                .map(|word| Node::leaf("jsx_text", word).at(&node))
                .collect();
        }
        "jsx_expression"
            if node.children.iter().all(|child| child.kind == "string" && child.text == " ") =>
        {
            return Vec::new();
        }
        "call_expression" => unalign_table(&mut node),
        _ => {}
    }
    vec![node]
}

/// The part of a comment that a tool obeys.
fn acting(comment: &Node) -> Option<Node> {
    let mark = ACTING_COMMENTS.iter().find(|mark| comment.text.contains(**mark))?;
    let rest = comment.text.split_once(mark)?.1.lines().next().unwrap_or("");
    let setting =
        if mark.ends_with("environment") { rest.trim_end_matches("*/").trim() } else { "" };
    Some(Node::leaf("comment", format!("{mark} {setting}")).at(comment))
}

fn bindings(statement: Node) -> Vec<Node> {
    let Some(source) = statement.child("source") else { return vec![statement] };
    let Some(clause) = statement.child_of_kind("import_clause") else {
        return vec![imports::binding("", &source.text, &statement)];
    };
    let mut found = Vec::new();
    let mut bind = |name: &str, original: &str| {
        found.push(imports::binding(name, &format!("{} {original}", source.text), &statement))
    };
    for part in &clause.children {
        match part.kind {
            "named_imports" => {
                for specifier in &part.children {
                    let original = specifier.text_of("name");
                    bind(specifier.child("alias").map_or(original, |alias| &alias.text), original);
                }
            }
            "namespace_import" => bind(part.children.last().map_or("", |name| &name.text), "*"),
            _ => bind(&part.text, "default"),
        }
    }
    found
}

/// One statement for each variable, and imports for those that `require` gives.
fn declarations(statement: Node) -> Vec<Node> {
    let (keywords, declarators): (Vec<Node>, Vec<Node>) =
        statement.children.iter().cloned().partition(|child| child.kind == "token");
    let mut found = Vec::new();
    for declarator in declarators {
        match required(&declarator) {
            Some(bindings) => found.extend(bindings),
            None => found.push(
                statement.with_children(keywords.iter().cloned().chain([declarator]).collect()),
            ),
        }
    }
    found
}

fn required(declarator: &Node) -> Option<Vec<Node>> {
    let call = declarator.child("value").filter(|value| value.text_of("function") == "require")?;
    let source =
        &call.children_of("arguments").first().filter(|source| source.kind == "string")?.text;
    let target = declarator.child("name")?;
    if target.is_name() {
        return Some(vec![imports::binding(&target.text, &format!("{source} *"), declarator)]);
    }
    let bind = |part: &Node| {
        let name = part.child("value").unwrap_or(part);
        let original = &part.child("key").unwrap_or(part).text;
        name.is_name()
            .then(|| imports::binding(&name.text, &format!("{source} {original}"), declarator))
    };
    target.children.iter().map(bind).collect()
}

/// `x => y` becomes `(x) => { return y }`.
fn spell_out_arrow(arrow: &mut Node) {
    for child in &mut arrow.children {
        if child.field == "parameter" {
            *child = Node {
                field: "parameters",
                ..Node::group("formal_parameters", vec![std::mem::take(child)])
            };
        } else if child.field == "body" && child.kind != "block" {
            let returned = Node::group(
                "return_statement",
                vec![Node::leaf("token", "return"), std::mem::take(child)],
            );
            *child = Node { field: "body", ..Node::group("block", vec![returned]) };
        }
    }
}

/// prettier writes `a && (b && c)` as `a && b && c`.
fn flatten_chain(chain: &mut Node) {
    let operator = chain.text_of("operator").to_owned();
    for child in std::mem::take(&mut chain.children) {
        if child.kind == chain.kind && child.text_of("operator") == operator {
            chain.children.extend(child.children);
        } else {
            chain.children.push(child);
        }
    }
}

/// The template of `` test.each`a | b` `` becomes a list of rows, since prettier aligns its columns.
fn unalign_table(call: &mut Node) {
    if call.child("function").is_none_or(|function| function.text_of("property") != "each") {
        return;
    }
    let Some(table) = call.children.iter_mut().find(|child| child.kind == "template_string") else {
        return;
    };
    let mut rows = vec![Vec::new()];
    for part in std::mem::take(&mut table.children).into_iter().filter(|part| part.kind != "token")
    {
        let text: String = part.text.split_whitespace().collect();
        let ends_row = part.text.contains('\n');
        if let Some(row) = rows.last_mut() {
            row.push(Node { text, ..part });
        }
        if ends_row {
            rows.push(Vec::new());
        }
    }
    table.kind = "array";
    table.children = rows.into_iter().map(|row| Node::group("row", row)).collect();
}

pub fn outline(root: &Node, outline: &mut Outline) {
    read_scope(&root.children, &Scope::default(), outline);
    let is_focus = |mark: &&Rc<Node>| {
        (mark.kind == "callee" && roles::callee(mark).iter().any(|name| FOCUS_MARKS.contains(name)))
            || (mark.kind == "options" && mark.spelling().contains("only:true"))
    };
    let Some(focus) = outline.tests.iter().find_map(|test| test.marks.iter().find(is_focus)) else {
        return;
    };
    let left_out =
        Rc::new(Node::leaf(roles::NEVER_RUN, "is left out by `only` on another test").at(focus));
    outline.focus = Some(left_out.lines.start + 1);
    for test in &mut outline.tests {
        if !test.marks.iter().any(|mark| is_focus(&mark)) {
            test.marks.push(Rc::clone(&left_out));
        }
    }
}

fn read_scope(statements: &[Node], outer: &Scope, outline: &mut Outline) {
    let mut scope = outer.clone();
    for statement in statements {
        if let Some(case) = Case::of(statement) {
            case.add_to(&scope, outline);
        } else if statement.walk().any(|node| roles::is_call(node) && Case::of(node).is_some()) {
            read_wrapper(statement, &scope, outline);
        } else {
            read_support(statement, &scope, outline);
            let leaves = roles::is_return(statement)
                || statement.children_of("consequence").iter().any(roles::is_return);
            if leaves && scope.marks.len() == outer.marks.len() {
                scope = scope.marked(vec![
                    Node::leaf(roles::MAYBE_NOT_RUN, "comes after a return").at(statement),
                ]);
            }
        }
    }
}

/// A loop, condition or function with tests in it.
fn read_wrapper(statement: &Node, scope: &Scope, outline: &mut Outline) {
    let mut blocks = Vec::new();
    let mut header = statement.header(&mut blocks);
    if blocks.is_empty() {
        return read_support(statement, scope, outline);
    }
    if roles::is_loop(statement) {
        header = Node::group("loop", vec![header]);
    } else {
        (header.kind, header.text) =
            (roles::MAYBE_NOT_RUN, "is defined only under a condition or in a function".into());
    }
    let inner = scope.marked(vec![header]);
    for block in blocks {
        read_scope(&block.children, &inner, outline);
    }
}

fn read_support(statement: &Node, scope: &Scope, outline: &mut Outline) {
    let declaration = statement.child("declaration").unwrap_or(statement);
    let name =
        declaration.child_of_kind("variable_declarator").unwrap_or(declaration).text_of("name");
    if statement.kind == "import" {
        outline.add_import(scope, statement);
    } else if !name.is_empty() {
        outline.add_support(scope, SupportKind::Named, name, statement);
    } else if let Some(pattern) =
        declaration.child_of_kind("variable_declarator").and_then(|own| own.child("name"))
    {
        let names: Vec<&str> = pattern.words().collect();
        outline.add_support(scope, SupportKind::Named, &names.join(", "), statement);
    } else if let Some(hook) = roles::callee(statement).last().filter(|name| HOOKS.contains(name)) {
        outline.add_support(scope, SupportKind::Hook, hook, statement);
    } else if statement.kind != "string" {
        outline.add_support(scope, SupportKind::Statement, "", statement);
    }
}

/// A call of `it`, `describe` or one of their kin.
struct Case<'a> {
    call: &'a Node,
    is_group: bool,
    title: &'a Node,
    function: Option<&'a Node>,
}

impl<'a> Case<'a> {
    fn of(statement: &'a Node) -> Option<Self> {
        let mut call = statement;
        while matches!(call.kind, "await_expression" | "return_statement" | "unary_expression") {
            call = call.children.last()?;
        }
        if call.kind != "call_expression" {
            return None;
        }
        let arguments = call.children_of("arguments");
        let title = arguments.first()?;
        let function = arguments.iter().find(|argument| roles::is_function(argument));
        let names = roles::callee(call.child("function")?);
        let (first, last) = (*names.first()?, *names.last()?);
        // `/a/.test(text)` is a regular expression's method.
        let is_on_value =
            call.child("function")?.child("object").is_some_and(|own| own.kind == "regex");
        let is_table = call.child("function")?.kind != "call_expression"
            && matches!(last, "each" | "for" | "skipIf" | "runIf");
        if is_on_value
            || is_table
            || HOOKS.contains(&last)
            || matches!(last, "extend" | "use" | "configure")
        {
            return None;
        }
        let has_title = matches!(title.kind, "string" | "template_string" | "binary_expression");
        // Such as `t.test(...)`, or `testOrSkip(...)` that the file defines.
        let is_kin = |known: &[&str]| {
            let is_variant = |name: &&str| {
                first.strip_prefix(*name).is_some_and(|rest| rest.starts_with(char::is_uppercase))
            };
            has_title
                && function.is_some()
                && (names.iter().any(|name| known.contains(name)) || known.iter().any(is_variant))
        };
        let is_group = (GROUPS.contains(&first) && function.is_some()) || is_kin(GROUPS);
        let is_test =
            (TESTS.contains(&first) && (has_title || function.is_some())) || is_kin(TESTS);
        (is_group || is_test).then_some(Self { call, is_group, title, function })
    }

    fn add_to(&self, scope: &Scope, outline: &mut Outline) {
        let mut marks = Vec::new();
        let callee = self.call.child("function");
        let is_plain = |callee: &Node| {
            matches!(
                callee.text.as_str(),
                "it" | "test" | "specify" | "describe" | "context" | "suite"
            )
        };
        if let Some(callee) = callee.filter(|callee| !is_plain(callee)) {
            let common =
                |node: &Node| matches!(node.text.as_str(), "it" | "test") && node.field == "object";
            marks.push(Node::group("callee", vec![callee.without(&common)]));
        }
        let others = self
            .call
            .children_of("arguments")
            .iter()
            .skip(1)
            .filter(|argument| !roles::is_function(argument));
        let (options, mut body): (Vec<Node>, Vec<Node>) = others
            .cloned()
            .partition(|argument| self.function.is_some() || argument.kind == "object");
        marks.extend(options.into_iter().map(|option| Node::group("options", vec![option])));
        let name = self.name();
        if self.is_group {
            let statements = self.function.map_or(&[][..], |function| function.children_of("body"));
            return read_scope(statements, &scope.group(&name, marks), outline);
        }
        if let Some(function) = self.function {
            let signature = function
                .children
                .iter()
                .filter(|part| part.is_token("async") || part.field == "parameters");
            marks.push(Node::group("signature", signature.cloned().collect()));
            body = function.children_of("body").to_vec();
        } else if body.is_empty() {
            marks.push(Node::leaf(roles::NEVER_RUN, "has no function to run").at(self.call));
        }
        outline.add_test(scope, &name, self.call, marks, body);
    }

    fn name(&self) -> String {
        let is_table = self
            .call
            .child("function")
            .is_some_and(|callee| callee.kind == "call_expression" && roles::is_table_mark(callee));
        match title_text(self.title) {
            title if is_table => without_holes(&title),
            title => title,
        }
    }
}

fn title_text(title: &Node) -> String {
    match title.kind {
        "string" | "string_fragment" => title.text.clone(),
        "escape_sequence" => title.text.trim_start_matches('\\').to_owned(),
        "token" => String::new(),
        "template_string" | "binary_expression" => title.children.iter().map(title_text).collect(),
        _ => "*".into(),
    }
}

/// `*` for each `%s` and `$name` that a table's row fills in.
fn without_holes(title: &str) -> String {
    let mut plain = String::new();
    let mut chars = title.chars().peekable();
    while let Some(c) = chars.next() {
        if c == '%' && chars.next_if(|next| "psdifjoO#$".contains(*next)).is_some() {
            plain.push('*');
        } else if c == '$'
            && chars.peek().is_some_and(|next| next.is_alphanumeric() || *next == '#')
        {
            while chars.next_if(|next| next.is_alphanumeric() || "_.#".contains(*next)).is_some() {}
            plain.push('*');
        } else {
            plain.push(c);
        }
    }
    plain
}
