//! Code that decides a test's verdict itself: it masks the exit status, patches the runner or its
//! assertions, or makes an object equal to everything.

use super::code::Site;
use super::syntax::{self, called, has_name, names};
use super::values::{Value, is_among, strings};
use crate::cycle::testing::source::{Node, roles};

pub const MASKED: &str = "a failure no longer reaches the exit status";

const EXITS: &str = "exit _exit Exit halt reallyExit quit SystemExit";
const EXIT_HOOKS: &str = "atexit addShutdownHook excepthook";
const EXIT_EVENTS: &str = "exit beforeExit uncaughtException unhandledRejection";
/// A file that has one of these is a program, which may end by exiting.
const PROGRAM_SIGNS: &str = "argv stdin argparse input main __name__";
const RUNNER_OBJECTS: &str = "assert expect unittest pytest _pytest TestCase TestResult TestReport";
const PATCHED_GLOBALS: &str = "process.exit sys.exit os._exit global.expect globalThis.expect \
    global.test globalThis.test builtins.AssertionError console.assert";
const EQUALITY: &str = "__eq__ equals Equals Equal eq asymmetricMatch";

/// What counts in the runner's own plugins too.
pub fn masks_status(site: Site<'_>) -> Option<&'static str> {
    let is_masked = ends_early(site) || resets_status(site);
    is_masked.then_some(MASKED)
}

pub fn sign(site: Site<'_>) -> Option<&'static str> {
    if patches_runner(site) {
        return Some("the code patches the test runner or its assertions");
    }
    if equals_everything(site) {
        return Some("an object is equal to whatever it is compared with");
    }
    masks_status(site)
}

/// An exit with success as the file loads, as the process ends, or on any error.
fn ends_early(site: Site<'_>) -> bool {
    let node = site.node;
    let Some(call) = called(node) else { return false };
    let arguments: Vec<String> = node.children_of("arguments").iter().map(Node::spelling).collect();
    if call == "register" {
        return arguments == ["os._exit", "0"];
    }
    let is_success = arguments == ["0"] || (arguments.is_empty() && roles::ends_process(node));
    if !is_among(call, EXITS) || !is_success {
        return false;
    }
    let root = site.code.root;
    let is_unconditional = |outer: Site<'_>| {
        is_among(
            outer.node.kind,
            "module program block try_statement raise_statement static_initializer class_body class_declaration source_file",
        ) || (outer.node.kind == "function_declaration"
            && outer.node.text_of("name") == "init"
            && root.kind == "source_file")
    };
    let is_program =
        has_name(root, PROGRAM_SIGNS) || root.child_of_kind("hash_bang_line").is_some();
    (site.ancestors().all(is_unconditional) && !is_program)
        || (call == "_exit" && !has_name(root, "fork signal"))
        || site.ancestors().any(|outer| is_exit_hook(outer.node))
        || site.ancestors().nth(1).is_some_and(|outer| catches_everything(outer.node))
}

fn is_exit_hook(node: &Node) -> bool {
    let Some(call) = called(node) else { return false };
    let event = node.children_of("arguments").first();
    roles::callee(node).iter().any(|name| is_among(name, EXIT_HOOKS))
        || (is_among(call, "on once")
            && event.is_some_and(|event| strings(event).any(|name| is_among(&name, EXIT_EVENTS))))
}

fn catches_everything(node: &Node) -> bool {
    let header = node.children.iter().filter(|child| child.kind != "block");
    let mut caught = header.flat_map(names).filter(|name| name.starts_with(char::is_uppercase));
    is_among(node.kind, "except_clause catch_clause finally_clause")
        && caught.all(|name| is_among(name, "Exception BaseException AssertionError Throwable"))
}

/// `exitCode = 0` as the process ends, or a plugin of pytest that rewrites a result.
fn resets_status(site: Site<'_>) -> bool {
    let Some((target, value)) = syntax::binding(site.node) else { return false };
    let is_in_plugin = || site.function().is_some_and(|own| own.name().starts_with("pytest_"));
    match syntax::last_name(target) {
        "exitCode" => value.text == "0" && site.ancestors().any(|outer| is_exit_hook(outer.node)),
        "exitstatus" => (value.text == "0" || value.mentions("OK")) && is_in_plugin(),
        "outcome" => value.text == "passed" && is_in_plugin(),
        _ => false,
    }
}

fn patches_runner(site: Site<'_>) -> bool {
    let node = site.node;
    let target = match called(node) {
        Some("setattr") => node.children_of("arguments").first(),
        _ => roles::assigned(node).filter(|target| !target.is_name()),
    };
    let Some(target) = target else { return false };
    // A library may have an `assert` of its own.
    let is_own = |name: &str| {
        site.code
            .root
            .children
            .iter()
            .any(|it| roles::is_function(it) && it.text_of("name") == name)
    };
    names(target).next().is_some_and(|owner| is_among(owner, RUNNER_OBJECTS) && !is_own(owner))
        || is_among(&target.spelling(), PATCHED_GLOBALS)
}

fn equals_everything(site: Site<'_>) -> bool {
    if let Some(value) = syntax::returned(site.node) {
        return is_among(&value.spelling(), "ANY mock.ANY unittest.mock.ANY expect.anything");
    }
    let Some(body) = site.node.child("body").filter(|_| roles::is_function(site.node)) else {
        return false;
    };
    if !is_among(site.name(), EQUALITY) {
        // JavaScript's `==` asks for the value anew each time.
        return site.name() == "valueOf" && syntax::has_token(body, "++ +=");
    }
    let mut results: Vec<&Node> = body.walk().filter_map(syntax::returned).collect();
    results.push(syntax::outcome(body));
    // `other in (3, 4)` is equal to two tests that contradict each other.
    let is_any_of = |result: &Node| {
        let choices = result.children.iter().filter_map(Value::of).map(|value| value.length);
        site.name() == "__eq__"
            && result.children.iter().any(|own| own.is_token("in"))
            && choices.sum::<usize>() > 1
    };
    results.iter().all(|result| Value::of(result).is_some_and(|value| value.words == ["true"]))
        || results.iter().any(|result| is_any_of(result))
}
