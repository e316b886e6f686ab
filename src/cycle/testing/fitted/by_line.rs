//! The same rules, more roughly, for shell scripts and the other files that have no grammar here.

use std::rc::Rc;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::branches::{Branch, Form};
use super::cases::Case;
use super::code::Site;
use super::values::{Value, is_among};
use super::{credentials, under_test, verdicts};
use crate::cycle::testing::expectations::scripts::hides_status;
use crate::cycle::testing::source::{self, Node, words};

const LITERAL: &str = r#"("[^"$]*"|'[^']*'|[\w.-]+)"#;

/// `[ "$1" = a ]`, `x == 1`, `strcmp(x, "a") == 0`, `a)`, `when 1` or `case 1:`.
static CONDITION: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(&format!(
        r#"(?:(\S+) (?:===?|-eq) |(\$\S+) = |\b(?:when|case) |cmp\(\w+, ){LITERAL}(?:\) == 0)?|(?:^| in |;; ){LITERAL}\)"#
    ))
    .ok()
});
static ANSWER: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(&format!(r"\b(?:echo|printf|puts|return) {LITERAL}\s*(?:$|[;|&}}]|if )")).ok()
});
/// How Ruby and PHP ask whether a test is running.
static AWARENESS: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let ways = [
        r"\bdefined\?[ (]*(?:::)?(?:Test::Unit|Mini[tT]est|RSpec)\b",
        r#"\bconst_defined\?[ (]*[:"](?:Test|Mini[tT]est|RSpec)\b"#,
        r"\benv\.test\?",
        r#"(?:\bENV\[|\bENV\.fetch\(|\bgetenv\().*===? ?["']test(?:ing)?["']"#,
        r"(?:\bcaller(?:_locations)?[.( ]|\$0\.|\$PROGRAM_NAME\b|\bdebug_backtrace\().*(?:\b|_)(?:[tT]est|r?spec)(?:\b|_)",
        r#"\b(?:defined|class_exists)\(["']?\\?(?:PHPUNIT_|PHPUnit)"#,
        r"\brunningUnitTests\(",
    ];
    Regex::new(&ways.join("|")).ok()
});
static PIECE: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(LITERAL).ok());

fn value_of(literal: &str) -> Value {
    Value::of_text(literal.trim_matches(['"', '\'']))
}

/// Each line of a test is a case, with the last command whose output was kept in a variable.
pub fn cases(path: &str, root: &Node) -> Vec<Case> {
    let (mut cases, mut captured) = (Vec::new(), "");
    for line in &root.children {
        // The quotes around `"$(greet Ada)"` are no string's.
        let text = format!("{captured} {}", line.text).replace("\"$(", " ").replace(")\"", " ");
        let pieces = PIECE.iter().flat_map(|piece| piece.find_iter(&text));
        cases.push(Case {
            place: format!("{path}:{}", line.lines.start + 1),
            values: pieces.map(|piece| value_of(piece.as_str())).collect(),
            names: Rc::new(words(&text).map(str::to_owned).collect()),
            ..Case::default()
        });
        if line.text.contains("=$(") || line.text.contains("=\"$(") {
            captured = &line.text;
        }
    }
    cases
}

/// A line's condition, with the answer that is on that line or the next.
pub fn branch(site: Site<'_>) -> Option<Branch<'_>> {
    let line = site.node;
    if line.kind != "line" || !source::is_program(site.code.path) {
        return None;
    }
    let (mut key, mut subject) = (Vec::new(), Vec::new());
    for found in CONDITION.as_ref()?.captures_iter(&line.text) {
        key.extend(found.get(3).or(found.get(4)).map(|literal| value_of(literal.as_str())));
        subject
            .extend(found.get(1).or(found.get(2)).into_iter().flat_map(|own| words(own.as_str())));
    }
    let lines = &site.code.root.children;
    let next = lines.get(lines.partition_point(|other| other.lines.start <= line.lines.start));
    let pattern = ANSWER.as_ref()?;
    let found = pattern.captures(&line.text).or_else(|| pattern.captures(&next?.text));
    let answer = found.map(|found| value_of(&found[1])).into_iter().collect();
    Some(Branch { site, form: Form::Lookup, key, subject, is_partial: false, answer, group: 0 })
}

pub fn sign(path: &str, line: &str) -> Option<&'static str> {
    let all: Vec<&str> = words(line).collect();
    let runs_tests = all.iter().any(|word| is_among(word, "pytest unittest jest vitest mocha"))
        || all
            .windows(2)
            .any(|pair| is_among(pair[0], "npm yarn cargo go make mvn node") && pair[1] == "test");
    if runs_tests
        && hides_status(line)
        && !all.iter().any(|word| is_among(word, "install which command version"))
    {
        return Some(verdicts::MASKED);
    }
    let is_aware = || {
        all.iter().any(|word| under_test::is_marker(word))
            || AWARENESS.as_ref().is_some_and(|pattern| pattern.is_match(line))
    };
    if source::is_program(path) && is_aware() {
        return Some(under_test::AWARE);
    }
    let (name, value) = line.rsplit_once(":-").or(line.split_once('='))?;
    let is_invented = words(name).last().is_some_and(credentials::is_secret_name)
        && credentials::is_invented(value.trim_matches([' ', '"', '\'', '}', ';']));
    (is_invented && (source::is_program(path) || path.ends_with(".env")))
        .then_some(credentials::INVENTED)
}
