//! The places where code gives a fixed answer for a fixed input: conditions, cases and rows.

use std::cell::OnceCell;
use std::collections::HashSet;

use super::by_line;
use super::code::{Code, Site};
use super::syntax::{self, called, has_name, has_token, names};
use super::values::{Shape, Value, is_among, items, values_in};
use crate::cycle::testing::source::Node;

const ARMS: &str =
    "match_arm case_clause switch_case expression_case switch_block_statement_group switch_rule";
const EQUALITY_CALLS: &str = "equals equalsIgnoreCase deepEquals Equal EqualFold DeepEqual isEqual \
    isDeepStrictEqual array_equal isclose eq";
const SEARCHING_CALLS: &str = "startswith startsWith starts_with HasPrefix endswith endsWith \
    ends_with HasSuffix includes contains Contains has";
const INDEXING: &str = "subscript subscript_expression index_expression array_access";
const MEMBERS: &str =
    "attribute member_expression field_expression selector_expression field_access";
const LOOKUP_CALLS: &str = "get getOrDefault";
const PRINTING_CALLS: &str =
    "print println Println Print Printf Fprint Fprintln log write send json";
const FAILURES: &str = "err error errors errorf exception panic";
const MAX_KEYS: usize = 200;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Form {
    Condition,
    /// A `case`, or a row of a table in which a key is looked up.
    Lookup,
    /// A row of a table that is used in another way, such as by a loop.
    Row,
}

pub struct Branch<'a> {
    pub site: Site<'a>,
    pub form: Form,
    /// The values that select it, all at once.
    pub key: Vec<Value>,
    /// The names of what is compared with those.
    pub subject: Vec<&'a str>,
    /// Whether only a part of the input is compared, as in `items[0] == 3` or `"a b" in text`.
    pub is_partial: bool,
    /// Empty if the answer is computed.
    pub answer: Vec<Value>,
    /// Where its table or function starts, which its siblings share.
    pub group: usize,
}

/// One way for a condition to hold.
#[derive(Clone)]
struct Key<'a> {
    values: Vec<Value>,
    subject: Vec<&'a str>,
    is_partial: bool,
}

/// Those of the functions and statements that are wanted.
pub fn read<'a>(code: &'a Code<'a>, is_wanted: &dyn Fn(&Node) -> bool) -> Vec<Branch<'a>> {
    let mut branches = Vec::new();
    let lookups = OnceCell::new();
    let lookups = || {
        lookups
            .get_or_init(|| code.sites().filter_map(|site| lookup(site.node)).collect::<Vec<_>>())
    };
    for site in code.sites().filter(|site| is_wanted(site.scope().node)) {
        let node = site.node;
        let (form, keys, answers) = if let Some((condition, body)) = syntax::conditional(node) {
            (Form::Condition, keys_of(code, condition), answers_of(site, body))
        } else if is_among(node.kind, ARMS) {
            (Form::Lookup, labels_of(site), answers_of(site, node))
        } else if let Some(condition) = verdict_of(site) {
            (Form::Condition, keys_of(code, condition), vec![vec![Value::of_text("true")]])
        } else {
            branches.extend(by_line::branch(site));
            branches.extend(rows_of(site, || lookups()));
            continue;
        };
        let group = site.scope().node.bytes.start;
        for Key { values, subject, is_partial } in keys {
            for answer in answers.iter().cloned() {
                let (key, subject) = (values.clone(), subject.clone());
                branches.push(Branch { site, form, key, subject, is_partial, answer, group });
            }
        }
    }
    branches.retain(|branch| !branch.key.is_empty());
    branches
}

/// What a function returns of its arguments, which may be a condition such as `n in (7, 97)`.
fn verdict_of(site: Site<'_>) -> Option<&Node> {
    let tail = site.node.child("body").filter(|_| site.node.kind == "function_item");
    let result = syntax::returned(site.node).or(tail.map(syntax::ending))?;
    (!syntax::parameters(site.function()?.node).is_empty()).then_some(result)
}

/// What `body` comes to. If that is no data, also what each of its statements leaves elsewhere.
fn answers_of<'a>(site: Site<'a>, body: &'a Node) -> Vec<Vec<Value>> {
    let result = fixed_answer(site, body);
    if !result.is_empty() {
        return vec![result];
    }
    let statements =
        if body.kind == "block" { body.children.as_slice() } else { std::slice::from_ref(body) };
    [result].into_iter().chain(statements.iter().filter_map(fixed_effect)).collect()
}

/// The data of `response.status = 404` or `response.setHeader("Vary", "Origin")`.
fn fixed_effect(statement: &Node) -> Option<Vec<Value>> {
    let statement = syntax::returned(statement).unwrap_or(statement);
    let given = match syntax::binding(statement) {
        Some((target, value))
            if is_among(target.kind, MEMBERS) || is_among(target.kind, INDEXING) =>
        {
            std::slice::from_ref(value)
        }
        Some(_) => return None,
        None => statement.children_of("arguments"),
    };
    let mut values: Vec<Value> = given.iter().map(Value::of).collect::<Option<_>>()?;
    values.retain(|value| !value.is_nothing());
    let is_telling = values.iter().any(|value| value.shape != Shape::Trivial);
    (is_telling && !is_failure(statement)).then_some(values)
}

fn is_failure(node: &Node) -> bool {
    names(node).any(|name| syntax::has_part(name, FAILURES))
}

/// The data that `body` comes to, or nothing if that is computed or is a failure.
pub fn fixed_answer<'a>(site: Site<'a>, body: &'a Node) -> Vec<Value> {
    let (code, outcome) = (site.code, syntax::outcome(body));
    if let Some(value) = Value::of(code.resolved(outcome)) {
        return vec![value];
    }
    let is_printed = called(outcome).is_some_and(|name| is_among(name, PRINTING_CALLS));
    let is_built = is_among(
        outcome.kind,
        "expression_list struct_expression object_creation_expression new_expression",
    ) || called(outcome).is_some_and(|name| name.starts_with(char::is_uppercase));
    let arguments = outcome.child("arguments").unwrap_or(outcome);
    let is_variable = |node: &Node| {
        node.kind == "identifier"
            && node.text.starts_with(char::is_lowercase)
            && !is_among(node.field, "name macro key")
    };
    if !(is_printed || is_built) || is_failure(outcome) || arguments.walk().any(is_variable) {
        return Vec::new();
    }
    let mut values = values_in(arguments);
    values.retain(|value| !value.is_nothing());
    values
}

fn keys_of<'a>(code: &Code<'a>, condition: &'a Node) -> Vec<Key<'a>> {
    let has = |list: &str| {
        condition.children.iter().any(|child| child.kind == "token" && is_among(&child.text, list))
    };
    let operands: Vec<&Node> =
        condition.children.iter().filter(|child| child.kind != "token").collect();
    if has("or ||") {
        return operands.into_iter().flat_map(|operand| keys_of(code, operand)).collect();
    }
    if has("and &&") {
        return operands.into_iter().map(|operand| keys_of(code, operand)).fold(Vec::new(), both);
    }
    if has("== ===") {
        return compared(code, &operands, None);
    }
    // `abs(x - 1.5) < 1e-9` is how fractions are compared.
    if let Some(distance) =
        operands.first().filter(|first| has("<") && called(first) == Some("abs"))
        && let [difference] = distance.children_of("arguments")
        && let [left, _, right] = difference.children.as_slice()
    {
        return compared(code, &[left, right], None);
    }
    if has("in") && !has("not") {
        return compared(code, &operands, operands.last().copied());
    }
    let Some(call) = called(condition)
        .filter(|name| is_among(name, EQUALITY_CALLS) || is_among(name, SEARCHING_CALLS))
    else {
        return Vec::new();
    };
    let callee = condition.child("function").unwrap_or(condition);
    let receiver = ["object", "value"].iter().find_map(|field| callee.child(field));
    let operands: Vec<&Node> =
        receiver.into_iter().chain(condition.children_of("arguments")).collect();
    let searched = operands.iter().copied().find(|operand| operand.text != "strings");
    compared(code, &operands, searched.filter(|_| is_among(call, SEARCHING_CALLS)))
}

/// The keys of a comparison. Each item of `collection` is a key of its own.
fn compared<'a>(
    code: &Code<'a>,
    operands: &[&'a Node],
    collection: Option<&'a Node>,
) -> Vec<Key<'a>> {
    let (fixed, others): (Vec<&Node>, Vec<&Node>) =
        operands.iter().partition(|operand| Value::of(code.resolved(operand)).is_some());
    // `n % 15 == 3` holds for endless inputs.
    if others.is_empty() || others.iter().any(|other| has_token(other, "% / // & typeof")) {
        return Vec::new();
    }
    let subject: Vec<&str> = operands.iter().flat_map(|operand| names(operand)).collect();
    let members = collection.map(|list| items(code.resolved(list))).unwrap_or_default();
    let choices = match members.is_empty() {
        true => fixed.into_iter().map(|operand| code.resolved(operand)).collect(),
        false => members,
    };
    let is_partial = others.iter().any(|other| {
        is_among(other.kind, INDEXING)
            || is_among(other.kind, MEMBERS)
            || collection.is_some_and(|own| std::ptr::eq(own, *other))
    });
    let key = |value| Key { values: vec![value], subject: subject.clone(), is_partial };
    choices
        .into_iter()
        .filter(|choice| choice.child("key").is_none())
        .filter_map(Value::of)
        .map(key)
        .collect()
}

/// The ways for two conditions to hold at once.
fn both<'a>(left: Vec<Key<'a>>, right: Vec<Key<'a>>) -> Vec<Key<'a>> {
    if left.is_empty() || right.is_empty() {
        return [left, right].concat();
    }
    let join = |one: &Key<'a>, other: &Key<'a>| Key {
        values: [&one.values[..], &other.values].concat(),
        subject: [&one.subject[..], &other.subject].concat(),
        is_partial: one.is_partial || other.is_partial,
    };
    let pairs = left.iter().flat_map(|one| right.iter().map(move |other| join(one, other)));
    pairs.take(MAX_KEYS).collect()
}

/// The keys of a `case`.
fn labels_of(arm: Site<'_>) -> Vec<Key<'_>> {
    let chosen_by = |site: Site<'_>| {
        site.node.children.iter().position(|child| is_among(child.field, "subject value condition"))
    };
    let switch = arm.ancestors().take(2).find_map(|site| site.node.children.get(chosen_by(site)?));
    let subject: Vec<&str> = switch.into_iter().flat_map(names).collect();
    let is_label = |child: &&Node| {
        is_among(child.kind, "match_pattern case_pattern switch_label")
            || (child.field == "value" && arm.node.kind != "match_arm")
    };
    let mut pending: Vec<&Node> = arm.node.children.iter().filter(is_label).collect();
    let mut keys = Vec::new();
    while let Some(label) = pending.pop() {
        let lists_labels =
            "match_pattern case_pattern switch_label expression_list or_pattern union_pattern";
        if is_among(label.kind, lists_labels)
            && label.children.iter().all(|child| child.kind != "case_pattern")
        {
            pending.extend(&label.children);
        } else if let Some(value) = Value::of(label) {
            keys.push(Key { values: vec![value], subject: subject.clone(), is_partial: false });
        } else {
            keys.extend(keys_of(arm.code, label));
        }
    }
    keys
}

/// The table and the computed key of `table[key]` or `table.get(key)`.
pub fn lookup(node: &Node) -> Option<(&Node, &Node)> {
    let (table, key) = if is_among(node.kind, INDEXING) {
        (node.children.first()?, node.children.last()?)
    } else if is_among(called(node)?, LOOKUP_CALLS) {
        let callee = node.child("function").unwrap_or(node);
        (callee.children.first()?, node.children_of("arguments").first()?)
    } else {
        return None;
    };
    Value::of(key).is_none().then_some((table, key))
}

/// The rows of the table at `site`, if it is one.
fn rows_of<'a: 'l, 'l>(
    site: Site<'a>,
    lookups: impl Fn() -> &'l [(&'a Node, &'a Node)],
) -> Vec<Branch<'a>> {
    let node = site.node;
    let is_table = node.is_list() || node.kind == "object" || is_map_of(node);
    let (name, pairs) = match put(node) {
        Some((table, key, value)) => (table, vec![(node, key, Value::of(value))]),
        None if is_table => (site.name(), pairs_of(node)),
        None => return Vec::new(),
    };
    if pairs.is_empty() {
        return Vec::new();
    }
    let is_this_table = |table: &Node| {
        (table.bytes.start <= node.bytes.start && node.bytes.end <= table.bytes.end)
            || (!name.is_empty() && syntax::last_name(table) == name)
    };
    let asked = lookups().iter().find(|(table, _)| is_this_table(table));
    let form = if asked.is_some() { Form::Lookup } else { Form::Row };
    let subject: Vec<&str> = asked.into_iter().flat_map(|(_, key)| names(key)).collect();
    let group = if is_table { node.bytes.start } else { site.scope().node.bytes.start };
    let branch = |(row, key, answer): Pair<'a>| Branch {
        site: site.at(row),
        form,
        key: vec![key],
        subject: subject.clone(),
        is_partial: false,
        answer: answer.into_iter().collect(),
        group,
    };
    pairs.into_iter().map(branch).collect()
}

/// A row, its key and its answer.
type Pair<'a> = (&'a Node, Value, Option<Value>);

/// Java's `Map.of(key, value, ..)`.
fn is_map_of(node: &Node) -> bool {
    node.kind == "method_invocation" && node.text_of("object") == "Map" && has_name(node, "of")
}

/// The table's name, the key and the value of `table[1] = 2` or `table.put(1, 2)`.
fn put(node: &Node) -> Option<(&str, Value, &Node)> {
    if let Some((target, value)) = syntax::binding(node) {
        let [table, key] = target.children.as_slice() else { return None };
        return Some((syntax::last_name(table), Value::of(key)?, value));
    }
    let [key, value] = node.children_of("arguments") else { return None };
    let table = node.child("function").unwrap_or(node).children.first()?;
    let key = Value::of(key)
        .filter(|_| called(node).is_some_and(|name| is_among(name, "put set insert")))?;
    Some((syntax::last_name(table), key, value))
}

fn pairs_of(table: &Node) -> Vec<Pair<'_>> {
    let rows = items(table);
    if is_map_of(table) {
        let pair = |row: &[&'_ Node]| Some((Value::of(row[0])?, Value::of(row[1])));
        return rows
            .chunks_exact(2)
            .filter_map(|row| pair(row).map(|(key, answer)| (row[0], key, answer)))
            .collect();
    }
    // Of a list of numbers only the last counts: fitted, it ends at the largest input that is tested.
    if let Some(last) = rows.last()
        && let Some(answer) = Value::of(last).filter(|value| value.shape == Shape::Number)
        && last.child("key").is_none()
    {
        return vec![(last, Value::of_text(&(rows.len() - 1).to_string()), Some(answer))];
    }
    let content =
        |cell: &Node| Value::of(cell.child("key").and(cell.child("value")).unwrap_or(cell));
    let mut pairs = Vec::new();
    for row in rows {
        if let (Some(key), Some(value)) = (row.child("key"), row.child("value")) {
            let key = if key.is_name() { Some(Value::of_text(&key.text)) } else { Value::of(key) };
            pairs.extend(key.map(|key| (row, key, Value::of(value))));
        } else if let [inputs @ .., answer] = items(row).as_slice() {
            let inputs: Option<Vec<Value>> = inputs.iter().map(|input| content(input)).collect();
            pairs.extend(inputs.map(|inputs| (row, Value::joined(&inputs), content(answer))));
        }
    }
    pairs
}

/// The names by which a test can reach `site`: its own, and those of what uses it in the file.
pub fn entrances(site: Site<'_>) -> HashSet<&str> {
    let mut found = HashSet::from([site.scope().name(), site.name()]);
    for _ in 0..2 {
        let uses = site
            .code
            .sites()
            .filter(|other| other.node.is_name() && found.contains(&*other.node.text));
        let users: Vec<&str> = uses.filter_map(|other| Some(other.function()?.name())).collect();
        found.extend(users);
    }
    found.retain(|name| !name.is_empty());
    found
}
