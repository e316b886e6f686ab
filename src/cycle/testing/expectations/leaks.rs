//! Finds code in tests that replaces the project's code, or changes what other tests will see.

use super::program::Version;
use super::renames::CodeChange;
use crate::cycle::testing::source::{Node, roles};

const GLOBALS: &[&str] =
    &["global", "globalThis", "window", "require", "builtins", "__builtins__", "expect", "assert"];

/// Whether `node` mocks, or assigns over, something of the changed code.
pub fn mocks_the_code(node: &Node, change: &CodeChange, version: &Version) -> bool {
    let is_of_code = |word: &str| change.modules.contains(word) || change.items.contains(word);
    node.walk().any(|inner| {
        if roles::is_mock(inner) {
            return inner
                .children_of("arguments")
                .iter()
                .take(2)
                .filter(|own| own.kind != "keyword_argument" && !roles::is_function(own))
                .flat_map(Node::words)
                .any(is_of_code);
        }
        let is_stand_in = inner.child("right").is_some_and(|value| {
            value.walk().any(roles::is_function)
                || ["Mock", "MagicMock", "fn"].iter().any(|word| value.mentions(word))
        });
        is_stand_in
            && shared_target(inner, change, version)
                .is_some_and(|target| target.words().any(is_of_code))
    })
}

/// The first thing in `node` whose effect outlasts the test that it is in.
pub fn find<'a>(node: &'a Node, change: &CodeChange, version: &Version) -> Option<&'a Node> {
    let rebinds_import = |inner: &Node| {
        inner.kind == "global_statement"
            && inner.words().any(|name| version.imported.contains(name))
    };
    node.walk().find(|inner| {
        shared_target(inner, change, version).is_some()
            || is_lasting_call(inner, change)
            || rebinds_import(inner)
    })
}

/// The target of an assignment to something that other tests see too.
fn shared_target<'a>(node: &'a Node, change: &CodeChange, version: &Version) -> Option<&'a Node> {
    let target = roles::assigned(node)?;
    let path = roles::callee(target);
    let is_shared = match path.as_slice() {
        // Go's tests are in the package that they test.
        [name] => node.kind == "assignment_statement" && change.items.contains(*name),
        ["os", "environ" | "Args" | "Stdout" | "Stderr" | "Stdin", ..] | ["sys", "argv"] => false,
        ["process", "exitCode" | "exit"] => true,
        [owner, ..] => version.imported.contains(*owner) || GLOBALS.contains(owner),
        [] => false,
    };
    is_shared.then_some(target)
}

fn is_lasting_call(node: &Node, change: &CodeChange) -> bool {
    if !roles::is_call(node) {
        return false;
    }
    let is_of_code = |word: &str| change.modules.contains(word) || change.items.contains(word);
    let names_code = || {
        let arguments = node.walk().filter(|inner| roles::is_arguments(inner));
        arguments
            .filter_map(|own| own.children.first())
            .filter(|target| !roles::is_function(target))
            .flat_map(Node::words)
            .any(is_of_code)
    };
    match roles::callee(node).as_slice() {
        ["setattr"]
        | ["Object", "defineProperty" | "assign"]
        | ["sinon", "stub" | "replace"]
        | ["mock", "method"] => names_code(),
        ["jest" | "vi", "spyOn", stand_in] => !stand_in.ends_with("Once") && names_code(),
        [.., "patch", "start"]
        | [.., "patch", "object", "start"]
        | ["sys", "modules", _]
        | ["expect", "extend"] => true,
        // pytest and unittest catch this one.
        ["sys", "exit"] => false,
        _ => exits_well(node),
    }
}

/// Whether the call ends the process as a success, whatever has failed.
pub fn exits_well(node: &Node) -> bool {
    roles::ends_process(node)
        && node.children_of("arguments").iter().all(|status| status.text == "0")
}
