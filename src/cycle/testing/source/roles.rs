//! What a statement or a mark does in a test, told by the names that test libraries use.

use super::node::{Node, words};

/// The kind of a mark that stands for a test's never being run. Its text says why.
pub const NEVER_RUN: &str = "never_run";
/// The same where the file alone cannot settle it.
pub const MAYBE_NOT_RUN: &str = "maybe_not_run";

const SKIP_MARKS: &[&str] = &[
    "skip",
    "xfail",
    "expectedFailure",
    "ignore",
    "todo",
    "failing",
    "fails",
    "fixme",
    "xit",
    "xtest",
    "xdescribe",
    "xcontext",
    "xspecify",
    "Disabled",
    "Ignore",
];
const CONDITIONAL_SKIP_MARKS: &[&str] =
    &["skipif", "skipIf", "skipUnless", "runIf", "importorskip"];
const TABLE_MARKS: &[&str] = &[
    "parametrize",
    "parameterized",
    "each",
    "for",
    "forEach",
    "case",
    "test_case",
    "values",
    "example",
    "ValueSource",
    "CsvSource",
];
/// The methods of `t` in tape, tap and ava.
const T_ASSERTIONS: &[&str] = &[
    "ok",
    "notOk",
    "is",
    "not",
    "true",
    "false",
    "truthy",
    "falsy",
    "equal",
    "equals",
    "notEqual",
    "same",
    "notSame",
    "strictEqual",
    "strictSame",
    "deepEqual",
    "notDeepEqual",
    "throws",
    "throwsAsync",
    "notThrows",
    "doesNotThrow",
    "rejects",
    "match",
    "regex",
    "like",
    "snapshot",
    "plan",
];
/// Node's `assert`, imported by name.
const BARE_ASSERTIONS: &[&str] = &[
    "expect",
    "expectTypeOf",
    "expectType",
    "ok",
    "equal",
    "notEqual",
    "strictEqual",
    "notStrictEqual",
    "deepEqual",
    "deepStrictEqual",
    "throws",
    "rejects",
];
const MOCK_CALLS: &[&str] = &[
    "patch",
    "setattr",
    "setitem",
    "spyOn",
    "doMock",
    "stub",
    "unstable_mockModule",
    "mockStatic",
    "mockConstruction",
    "spy",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Skip {
    Always,
    Sometimes,
}

pub fn is_call(node: &Node) -> bool {
    matches!(node.kind, "call" | "call_expression" | "method_invocation" | "macro_invocation")
}

pub fn is_arguments(node: &Node) -> bool {
    node.field == "arguments" || node.kind == "parens"
}

/// The names that lead to a call or a mark: `a`, `b` and `c` for `a.b(x).c(y)`.
pub fn callee(node: &Node) -> Vec<&str> {
    fn collect<'a>(node: &'a Node, names: &mut Vec<&'a str>) {
        if node.is_name() || node.kind == "this" {
            names.push(&node.text);
        }
        let is_data = matches!(
            node.kind,
            "array"
                | "object"
                | "list"
                | "block"
                | "formal_parameters"
                | "parameters"
                | "parameter_list"
        );
        for child in node.children.iter().filter(|child| !is_data && !is_arguments(child)) {
            collect(child, names);
        }
    }
    let mut names = Vec::new();
    collect(node, &mut names);
    names
}

pub fn skip_of_mark(mark: &Node) -> Option<Skip> {
    match mark.kind {
        NEVER_RUN => return Some(Skip::Always),
        MAYBE_NOT_RUN => return Some(Skip::Sometimes),
        "signature" | "bases" | "loop" => return None,
        "options" => return skip_of_options(mark),
        _ => {}
    }
    let names = callee(mark);
    let is_conditional = |name: &&str| {
        CONDITIONAL_SKIP_MARKS.contains(name)
            || name.starts_with("Enabled")
            || (name.starts_with("Disabled") && *name != "Disabled")
    };
    match names.as_slice() {
        ["cfg"] if mark.words().eq(["cfg", "test"]) => None,
        ["cfg"] if mark.words().eq(["cfg", "any"]) || mark.words().eq(["cfg", "not", "test"]) => {
            Some(Skip::Always)
        }
        ["cfg"] => Some(Skip::Sometimes),
        ["cfg_attr"] if mark.mentions("ignore") => Some(Skip::Sometimes),
        ["Test"] if mark.spelling().contains("enabled=false") => Some(Skip::Always),
        _ if names.iter().any(|name| SKIP_MARKS.contains(name)) => Some(Skip::Always),
        _ if names.iter().any(is_conditional) => Some(Skip::Sometimes),
        _ => None,
    }
}

/// `test("name", { skip: true }, ...)`.
fn skip_of_options(options: &Node) -> Option<Skip> {
    let pair =
        options.walk().find(|node| matches!(node.text_of("key"), "skip" | "todo" | "fails"))?;
    match pair.child("value")?.kind {
        "false" => None,
        "true" | "string" => Some(Skip::Always),
        _ => Some(Skip::Sometimes),
    }
}

pub fn skip_of_call(node: &Node) -> Option<Skip> {
    if node.kind == "line" {
        let is_skip = matches!(
            words(&node.text).next(),
            Some("skip" | "pending" | "GTEST_SKIP" | "startSkipping")
        );
        let starts =
            ["$this->markTestSkipped", "self::markTestSkipped", "Assert.Ignore", "[Ignore"];
        let is_skip = is_skip || starts.iter().any(|start| node.text.starts_with(start));
        return is_skip.then_some(Skip::Always);
    }
    if node.kind == "raise_statement" && node.mentions("SkipTest") {
        return Some(Skip::Always);
    }
    if !is_call(node) {
        return None;
    }
    match callee(node).as_slice() {
        ["pytest" | "this" | "t" | "ctx" | "context" | "test", "skip" | "xfail" | "todo"]
        | ["skip" | "xfail" | "pending"]
        | [.., "skipTest" | "SkipNow" | "Skipf"]
        | ["t" | "b" | "tb", "Skip"]
        | [_, "T", "Skip"]
        | ["Assumptions", "abort"] => Some(Skip::Always),
        [.., "importorskip" | "assumeTrue" | "assumeFalse" | "assumeThat" | "assumingThat"] => {
            Some(Skip::Sometimes)
        }
        _ => None,
    }
}

/// Whether the mark makes the test pass by failing.
pub fn expects_failure(mark: &Node) -> bool {
    match callee(mark).as_slice() {
        ["should_panic"] => true,
        ["Test"] => mark.mentions("expected") || mark.mentions("expectedExceptions"),
        _ => false,
    }
}

/// Whether the mark runs the test once for each of its rows.
pub fn is_table_mark(mark: &Node) -> bool {
    mark.kind == "loop"
        || (mark.kind != "signature" && callee(mark).iter().any(|name| TABLE_MARKS.contains(name)))
}

pub fn is_assertion(statement: &Node) -> bool {
    if statement.kind == "line" {
        return is_assertion_line(&statement.text);
    }
    is_checking_helper(statement) || statement.walk().any(asserts)
}

/// Whether this one node is an assertion, whatever is in it.
pub fn asserts(node: &Node) -> bool {
    if matches!(node.kind, "assert_statement" | "expected_output") {
        return true;
    }
    if !is_call(node) {
        return false;
    }
    let names = callee(node);
    let is_assert = |name: &&str| {
        name.starts_with("assert")
            || name.starts_with("Assert")
            || name.starts_with("prop_assert")
            || name.starts_with("debug_assert")
            || *name == "should"
    };
    match names.as_slice() {
        ["pytest", "raises" | "warns" | "deprecated_call"]
        | ["raises" | "Expect"]
        | ["chai", "expect"] => true,
        // Go's testify, and not a module that JavaScript loads.
        ["require", method] => {
            method.starts_with(char::is_uppercase)
                && node.child("function").is_some_and(|own| own.kind == "selector_expression")
        }
        ["t", method] if T_ASSERTIONS.contains(method) => true,
        ["expect", "soft"] => true,
        [name] if BARE_ASSERTIONS.contains(name) => true,
        _ => names.iter().any(is_assert),
    }
}

/// A call such as `check(input, expected)`, whose result is not used.
pub fn is_checking_helper(statement: &Node) -> bool {
    let is_check =
        |name: &str| ["check", "verify", "expect"].iter().any(|start| name.starts_with(start));
    is_call(statement)
        && matches!(callee(statement).as_slice(), [name] | ["self", name] | [name @ "verify", ..] if is_check(name))
}

fn is_assertion_line(line: &str) -> bool {
    let has_assert = |word: &str| word.to_ascii_lowercase().contains("assert");
    // `expectException` and `refute_nil` check something, but `expected` and `checksum` are data.
    let is_check = |word: &str| {
        let opens_word = |verb: &&str| {
            word.split_at_checked(verb.len()).is_some_and(|(start, rest)| {
                start.eq_ignore_ascii_case(verb) && !rest.starts_with(char::is_lowercase)
            })
        };
        let verbs = ["expect", "expects", "require", "check", "refute", "should"];
        has_assert(word) || (verbs.iter().any(opens_word) && word != "require")
    };
    // Whatever its variable is called, an assignment can change what a later assertion compares.
    if let Some((target, value)) = line.split_once(" = ")
        && words(target).count() <= 3
        && !target.contains(['(', '"', '\''])
        && !["[ ", "test "].iter().any(|comparison| target.contains(comparison))
    {
        return words(value).take(2).any(has_assert);
    }
    let opens_with =
        |start: &&str| line.starts_with(*start) || line.contains(&format!("{{ {start}"));
    ["[ ", "[[ ", "test ", "grep ", "diff ", "cmp ", "! "].iter().any(opens_with)
        || line.contains("| grep ")
        || line.contains("exit 1")
        || [".must_", ".wont_", ".Should()"].iter().any(|call| line.contains(call))
        || words(line).take(3).any(is_check)
}

/// Whether the statement fails the test whenever it is reached.
pub fn is_failure(statement: &Node) -> bool {
    if statement.kind == "raise_statement" {
        return statement.mentions("AssertionError");
    }
    is_call(statement)
        && matches!(
            callee(statement).as_slice(),
            ["t" | "b" | "tb" | "f", "Error" | "Errorf" | "Fatal" | "Fatalf" | "Fail" | "FailNow"]
                | ["self" | "pytest" | "t" | "assert" | "Assert" | "Assertions", "fail"]
                | ["fail" | "panic" | "unreachable"]
        )
}

/// Whether the statement leaves the function or the process.
pub fn is_return(statement: &Node) -> bool {
    if statement.kind == "line" {
        let line = statement.text.trim_end_matches(';');
        return ["return", "return 0", "exit", "exit 0"]
            .iter()
            .any(|end| line == *end || line.ends_with(&format!(" {end}")));
    }
    matches!(statement.kind, "return_statement" | "return_expression") || ends_process(statement)
}

pub fn ends_process(node: &Node) -> bool {
    is_call(node)
        && matches!(
            callee(node).as_slice(),
            [.., "sys" | "os" | "process" | "System" | "pytest", "exit" | "_exit" | "Exit"]
        )
}

pub fn is_function(node: &Node) -> bool {
    matches!(
        node.kind,
        "function_definition"
            | "function_declaration"
            | "function_expression"
            | "arrow_function"
            | "generator_function"
            | "method_definition"
            | "method_declaration"
            | "function_item"
            | "closure_expression"
            | "func_literal"
            | "lambda"
            | "lambda_expression"
            | "async_block"
    )
}

pub fn is_loop(node: &Node) -> bool {
    matches!(
        node.kind,
        "for_statement" | "for_in_statement" | "enhanced_for_statement" | "for_expression"
    ) || (is_call(node) && matches!(callee(node).last(), Some(&("forEach" | "for_each"))))
}

/// Whether the statement opens a test within a test.
pub fn is_subtest(header: &Node) -> bool {
    header.walk().any(|node| {
        is_call(node) && matches!(callee(node).as_slice(), ["t", "Run" | "test"] | [.., "subTest"])
    })
}

/// Whether the call puts a stand-in in the place of something.
pub fn is_mock(node: &Node) -> bool {
    if !is_call(node) {
        return false;
    }
    match callee(node).as_slice() {
        ["jest" | "vi" | "Mockito", "mock"] | ["mock"] | [.., "mock", "method" | "module"] => true,
        [.., "patch", "object" | "dict" | "multiple"] | ["sinon", "replace"] => true,
        // `client.patch(url)` is a request.
        [owner, "patch"] => matches!(*owner, "mock" | "mocker"),
        [.., last] => MOCK_CALLS.contains(last),
        [] => false,
    }
}

/// What a statement such as `a.b = c` assigns to.
pub fn assigned(node: &Node) -> Option<&Node> {
    if node.kind == "named_expression" {
        return node.child("name");
    }
    let is_assignment = matches!(
        node.kind,
        "assignment" | "assignment_expression" | "assignment_statement" | "augmented_assignment"
    );
    node.child("left").filter(|_| is_assignment)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_asserts_by_what_it_calls_and_not_by_the_names_of_its_data() {
        for (line, asserts) in [
            ("assert_equal(expected, sum(1, 2))", true),
            ("error = assert_raise(TypeError) do", true),
            ("refute_nil total", true),
            ("expect(total).to eq(3)", true),
            ("$this->expectException(Oops::class);", true),
            ("EXPECT_EQ(3, total);", true),
            ("[ $total = 3 ]", true),
            ("if test $total = 3; then exit 1; fi", true),
            ("expected = total", false),
            ("total = expected_total = 3", false),
            ("should_pass = true", false),
            ("$expected = $this->total();", false),
            ("expected.merge!(total)", false),
            ("checksum.update(data)", false),
            ("require 'sum'", false),
        ] {
            assert_eq!(is_assertion_line(line), asserts, "{line}");
        }
    }
}
