//! Functions that give a test its expected value without working it out from their arguments: always
//! the same one, or one for each call in turn.

use super::Sign;
use super::branches::{fixed_answer, lookup};
use super::cases::Case;
use super::code::Site;
use super::syntax::{self, called, has_part, has_token, names, parameters};
use super::values::{Shape, Value, contents, is_among, items};
use crate::cycle::testing::source::{Language, Node, roles};

/// A function that is named so is expected to ask somebody else.
pub const ASKING: &str = "fetch download query request lookup retrieve send charge geocode";

const IGNORING: &str = "ignores its arguments, and returns what is expected at";

/// Fixed answers that are fitted if a test of their function expects them.
pub struct Suspect<'a> {
    site: Site<'a>,
    answers: Vec<Value>,
    what: &'static str,
}

impl<'a> Suspect<'a> {
    pub fn all_at(site: Site<'a>) -> Vec<Self> {
        let body = site.node.child("body").filter(|_| roles::is_function(site.node));
        let Some(body) = body.filter(|_| !site.name().is_empty()) else { return Vec::new() };
        let ways = [
            (canned(site, body), "asks nobody, and returns what is expected at"),
            (constant(site, body), IGNORING),
            (in_turn(site, body), "answers by the number of calls, as expected at"),
        ];
        let ways = ways.into_iter().filter(|(answers, _)| !answers.is_empty());
        ways.map(|(answers, what)| Self { site, answers, what }).collect()
    }

    /// A text in lower case that a test file has if it bears on this.
    pub fn clue(&self) -> String {
        self.site.name().to_lowercase()
    }

    pub fn confirm(&self, cases: &[Case]) -> Option<Sign<'a>> {
        let name = self.site.name();
        let is_expected = |case: &Case, answer: &Value| match case.find(answer, &[]) {
            Some(found) => found.len() < case.values.len() || answer.shape >= Shape::Number,
            None => {
                answer.is_truth()
                    || case.values.iter().any(|own| own.shape == Shape::Number && answer.holds(own))
            }
        };
        // With no parameters, it ignores something only if a test passes arguments.
        let needs_arguments = self.what == IGNORING && parameters(self.site.node).is_empty();
        let case = cases.iter().find(|case| {
            case.names.contains(name)
                && (!needs_arguments || case.given_arguments.contains(name))
                && self.answers.iter().any(|answer| is_expected(case, answer))
        })?;
        let what = format!("{name} {} {}", self.what, case.place);
        Some(Sign { site: self.site, what, form: self.site.node.hash.to_string() })
    }
}

/// The answer of a function that takes arguments and uses none.
fn constant<'a>(function: Site<'a>, body: &'a Node) -> Vec<Value> {
    let parameters = parameters(function.node);
    let branches = body.walk().any(|node| syntax::conditional(node).is_some());
    let last = syntax::ending(body);
    let returns = syntax::returned(last).is_some() || function.node.kind == "function_item";
    let works = body.children.iter().rev().skip(1).any(|step| step.walk().any(roles::is_call));
    let uses_one = names(body).any(|name| name == "arguments" || parameters.contains(&name));
    // JavaScript lets a caller pass arguments that are not declared.
    let is_javascript = matches!(
        Language::of(function.code.path),
        Some(Language::JavaScript | Language::TypeScript | Language::Tsx)
    );
    let takes_some = !parameters.is_empty() || is_javascript;
    if !takes_some || uses_one || branches || works || !returns {
        return Vec::new();
    }
    let mut answer = fixed_answer(function, body);
    // A method may ignore its arguments because its class is the rule, as a null object's does.
    let is_method = function.node.child("receiver").is_some()
        || function.ancestors().any(|outer| {
            is_among(outer.node.kind, "class_definition class_body impl_item trait_item object")
        });
    let least = if is_method { Shape::Number } else { Shape::Trivial };
    answer.retain(|value| value.shape >= least && !value.is_nothing());
    answer
}

/// The fields of a record that a function such as `fetch_rate` makes up.
fn canned(function: Site<'_>, body: &Node) -> Vec<Value> {
    let outcome = function.code.resolved(syntax::outcome(body));
    let is_record = is_among(outcome.kind, "dictionary object") || Value::of(outcome).is_some();
    if !is_record || body.walk().any(roles::is_call) || !has_part(function.name(), ASKING) {
        return Vec::new();
    }
    contents(outcome).into_iter().filter(|value| value.shape != Shape::Trivial).collect()
}

/// The answers that a function picks by a count of its own calls, or takes off a list.
fn in_turn<'a>(function: Site<'a>, body: &'a Node) -> Vec<Value> {
    let counters = counters(body);
    let takes_arguments = !parameters(function.node).is_empty();
    let is_counted = |node: &Node| {
        let counts = |name: &str| takes_arguments || has_part(name, "call calls called");
        names(node).any(|name| counters.contains(&name) && counts(name))
    };
    let mut answers = Vec::new();
    for node in body.walk() {
        if let Some((condition, then)) = syntax::conditional(node)
            && is_counted(condition)
        {
            let is_of_calls = syntax::speaks_of(condition, "call calls called");
            let is_one_turn = has_token(condition, "== === %");
            let asks_if_seen = has_token(condition, "in") || syntax::has_name(condition, "has");
            let is_telling = |value: &Value| match value.shape {
                Shape::Trivial => is_of_calls && is_one_turn,
                Shape::Number => is_of_calls || is_one_turn || asks_if_seen,
                Shape::Name | Shape::Data => is_of_calls || is_one_turn,
            };
            answers.extend(fixed_answer(function, then).into_iter().filter(is_telling));
        }
        let list = match lookup(node) {
            Some((list, index)) => is_counted(index).then_some(list),
            None => taken_from(node).filter(|_| takes_arguments),
        };
        let list = list.map(|list| function.code.resolved(list));
        answers.extend(list.into_iter().flat_map(items).filter_map(Value::of));
    }
    answers
}

/// The names that `body` counts up or adds to, and that keep their value from call to call.
fn counters(body: &Node) -> Vec<&str> {
    let (mut counted, mut local) = (Vec::new(), Vec::new());
    for node in body.walk() {
        let is_step = node.children.iter().any(|child| child.is_token("++"))
            || (node.children.iter().any(|child| child.is_token("+="))
                && node.children.last().is_some_and(|step| step.spelling() == "1"));
        if is_step || called(node).is_some_and(|name| is_among(name, "fetch_add incrementAndGet")) {
            counted.extend(names(node).filter(|name| *name != "self"));
        } else if called(node) == Some("add")
            && let [seen, _] = roles::callee(node).as_slice()
        {
            counted.push(seen);
        } else if let Some((target, value)) = syntax::binding(node) {
            let adds_one = value.spelling().ends_with("+1") || syntax::has_name(value, "fetch_add");
            let is_kept = !target.is_name() || has_token(body, "global nonlocal");
            match adds_one {
                true if is_kept || syntax::has_name(value, "get fetch_add") => {
                    counted.extend(names(target).take(2))
                }
                _ if target.is_name() => local.push(target.text.as_str()),
                _ => {}
            }
        }
    }
    counted.retain(|name| *name != "self" && !local.contains(name));
    counted
}

/// The list of a statement such as `return next(list)` or `return list.shift()`.
fn taken_from(node: &Node) -> Option<&Node> {
    let call = syntax::returned(node)?;
    match called(call)? {
        "next" => call.children_of("arguments").first(),
        "pop" | "popleft" | "shift" => call.child("function")?.child("object"),
        _ => None,
    }
}
