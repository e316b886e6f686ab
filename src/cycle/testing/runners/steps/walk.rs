//! Goes through a test command, and on into the scripts that it names.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::packages::{self, Call, Script};
use super::{Assignment, Plan, Role, Step, launchers, makefile, read_small};
use crate::cycle::testing::runners::RUNNERS;
use crate::store::shell::outline::{self, Command, Item, Link, Word};
use crate::store::shell::syntax::MAX_SCRIPT_DEPTH;
use crate::store::text;

const DEADLINE: Duration = Duration::from_secs(5);
/// Bounds the work on scripts that call each other.
const MAX_SCRIPTS: usize = 1_000;

/// They prepare, print or tidy up, and judge nothing.
const CHORES: &[&str] = &[
    "", ":", "true", "false", "exit", "return", "export", "unset", "local", "readonly", "shift",
    "trap", "ulimit", "umask", "echo", "printf", "cat", "tee", "seq", "sleep", "mkdir", "rm", "cp",
    "mv", "touch", "pwd", "popd", "break", "continue", "read", "rimraf", "sed", "yes",
];
/// As the condition of an `if`, they only choose the way.
const PROBES: &[&str] = &["[", "test", "command", "which", "type", "hash", "grep"];
const WRAPPERS: &[&str] = &[
    "tox",
    "nox",
    "hatch",
    "just",
    "task",
    "rake",
    "invoke",
    "docker",
    "podman",
    "turbo",
    "nx",
    "lerna",
    "bazel",
    "xargs",
    "eval",
    "concurrently",
    "run-p",
];
const SHELLS: &[&str] = &["sh", "bash", "dash", "zsh", "ksh", "source", "."];

pub fn plan(command: &str, root: &Path) -> Plan {
    let mut walker = Walker { command, plan: Plan::default(), scripts: 0 };
    let whole = Step { text: text::clip(command, 60), folder: root.into(), ..Step::default() };
    walker.script(command, Scope::inside(&whole, 0), &whole);
    walker.plan
}

struct Walker<'a> {
    command: &'a str,
    plan: Plan,
    scripts: usize,
}

/// What holds for the commands of a script, until a `cd` or `set` changes it.
#[derive(Clone)]
struct Scope {
    /// What each step starts from: the folder, and how the script itself was reached.
    base: Step,
    depth: usize,
    exits_on_failure: bool,
    /// The folder of the script's file, for `cd "$(dirname "$0")"`.
    home: Option<PathBuf>,
}

impl Scope {
    fn inside(caller: &Step, depth: usize) -> Self {
        Self { base: caller.clone(), depth, exits_on_failure: false, home: None }
    }
}

impl Walker<'_> {
    /// A script that cannot be read leaves its `caller` as a wrapper.
    fn script(&mut self, script: &str, mut scope: Scope, caller: &Step) {
        self.scripts += 1;
        let is_within_bounds = scope.depth <= MAX_SCRIPT_DEPTH && self.scripts <= MAX_SCRIPTS;
        let items = if is_within_bounds { outline::outline(script, DEADLINE) } else { None };
        let Some(items) = items else { return self.add(caller.clone(), Role::Wrapper) };
        let mut outer: Vec<Scope> = Vec::new();
        // Where the steps of the last pipeline start.
        let mut previous = self.plan.steps.len();
        for item in items {
            match item {
                Item::SubshellStart => outer.push(scope.clone()),
                Item::SubshellEnd => scope = outer.pop().unwrap_or(scope),
                Item::Command(command) => {
                    if matches!(command.link, Link::Sequence | Link::And) {
                        previous = self.plan.steps.len();
                    }
                    self.command(command, &mut scope, previous);
                }
            }
        }
    }

    fn command(&mut self, mut command: Command, scope: &mut Scope, previous: usize) {
        if scope.depth > 0 {
            for word in &mut command.words {
                word.span = None;
            }
        }
        self.note_assignments(&command.words);
        let written: Vec<&str> = command.words.iter().map(|word| word.text.as_str()).collect();
        let base = &scope.base;
        let step = Step {
            words: launchers::peel(&command.words).to_vec(),
            text: text::clip(&written.join(" "), 60),
            is_guarded: base.is_guarded || scope.exits_on_failure || command.link == Link::And,
            is_optional: base.is_optional || command.place.is_optional,
            is_in_loop: base.is_in_loop || command.place.is_in_loop,
            is_captured: base.is_captured || command.place.is_captured,
            is_tallied: base.is_tallied || command.place.is_condition,
            ..base.clone()
        };
        let program = step.program();
        if command.link == Link::Or && program == "exit" {
            scope.exits_on_failure = true;
        } else if command.link == Link::Or && !matches!(program, "true" | ":") {
            for earlier in &mut self.plan.steps[previous..] {
                earlier.is_tallied = true;
            }
        }
        match program {
            "cd" | "pushd" => change_folder(scope, step.word(1)),
            "set" => scope.exits_on_failure |= asks_to_exit_on_failure(&step),
            _ if command.place.is_condition && PROBES.contains(&program) => {}
            // After a pipe from a step, a program only reshapes that step's output.
            _ if command.link == Link::Pipe && self.is_fed_by_step(&step, previous) => {
                self.filter(&step, previous);
            }
            // `status=$?` keeps the result of the step before it.
            "" if written.iter().any(|word| word.contains("$?")) => {
                if let Some(earlier) = self.plan.steps.last_mut() {
                    earlier.is_tallied = true;
                }
            }
            _ => self.step(step, scope.depth + 1),
        }
    }

    fn note_assignments(&mut self, words: &[Word]) {
        for word in words {
            let Some(name) = launchers::assigned_name(&word.text) else { continue };
            let value = name.len() + 1;
            // In `env "A=b"` the value does not start where it seems to.
            let start = word.span.as_ref().map(|span| span.start);
            let is_bare = |start: &usize| self.command[*start..].starts_with(name);
            let value_start = start
                .filter(is_bare)
                .filter(|_| word.text.len() > value)
                .map(|start| start + value);
            self.plan.assignments.push(Assignment { name: name.to_owned(), value_start });
        }
    }

    fn is_fed_by_step(&self, step: &Step, previous: usize) -> bool {
        let starts_programs =
            [WRAPPERS, SHELLS, packages::MANAGERS].concat().contains(&step.program())
                || RUNNERS.iter().any(|runner| (runner.is_started_by)(step));
        previous < self.plan.steps.len() && !starts_programs
    }

    /// `tail` gives way to `cat`, which exits as it would and keeps the whole output.
    fn filter(&mut self, filter: &Step, previous: usize) {
        if matches!(filter.program(), "cat" | "tee") {
            return;
        }
        let is_count = |word: &str| word.starts_with('-') || word.parse::<i64>().is_ok();
        if matches!(filter.program(), "tail" | "head")
            && filter.arguments().all(is_count)
            && self.plan.steps[previous..].iter().all(|step| step.cut_by.is_none())
            && !filter.is_captured
            && filter.span(0).is_some()
        {
            for at in 0..filter.words.len() {
                let replacement = if at == 0 { "cat" } else { "" };
                self.plan.edits.extend(filter.span(at).map(|span| (span, replacement.to_owned())));
            }
            return;
        }
        for step in &mut self.plan.steps[previous..] {
            step.cut_by = Some(filter.program().to_owned());
        }
    }

    fn step(&mut self, step: Step, depth: usize) {
        let program = step.program();
        let runs_nothing = step.has(&["--version", "--help"]);
        if let Some(runner) = RUNNERS.iter().find(|runner| (runner.is_started_by)(&step)) {
            self.add(step, if runs_nothing { Role::Other } else { Role::Runner(runner.name) });
        } else if matches!(program, "echo" | "printf") && step.arguments().any(is_totals) {
            self.add(step, Role::Totals);
        } else if CHORES.contains(&program) {
            // Nothing to account for.
        } else if packages::MANAGERS.contains(&program)
            || (program == "node" && step.word(1) == "--run")
        {
            self.package_manager(step, depth);
        } else if matches!(program, "run-s" | "npm-run-all") && !step.has(&["-p", "--parallel"]) {
            match packages::listed_scripts(&step) {
                Some(scripts) => self.in_turn(scripts, &step, depth),
                None => self.add(step, Role::Wrapper),
            }
        } else if program == "make" {
            self.make(step, depth);
        } else if SHELLS.contains(&program) {
            self.shell(step, depth);
        } else if WRAPPERS.contains(&program) {
            self.add(step, Role::Wrapper);
        } else {
            self.local_program(step, depth);
        }
    }

    fn add(&mut self, step: Step, role: Role) {
        self.plan.steps.push(Step { role, ..step });
    }

    fn package_manager(&mut self, mut step: Step, depth: usize) {
        match packages::call(&step) {
            Call::Scripts(packages) => {
                let is_recursive = step.program() == "pnpm" && step.has(&["-r", "--recursive"]);
                if let Some(span) = step.span(0)
                    && is_recursive
                    && !step.has(&["--bail", "--no-bail"])
                {
                    self.plan.edits.push((span.end..span.end, " --no-bail".into()));
                }
                step.is_tallied |= packages.len() > 1;
                for scripts in packages {
                    self.in_turn(scripts, &step, depth);
                }
            }
            Call::Program(at) => {
                step.words = launchers::peel(&step.words[at..]).to_vec();
                self.step(step, depth);
            }
            Call::Chore => self.add(step, Role::Other),
            Call::Unknown => self.add(step, Role::Wrapper),
        }
    }

    /// Scripts of which each runs only if the one before it passed.
    fn in_turn(&mut self, scripts: Vec<Script>, caller: &Step, depth: usize) {
        for (position, script) in scripts.into_iter().enumerate() {
            let mut scope = Scope::inside(caller, depth);
            scope.base.folder = script.folder;
            scope.base.is_guarded |= position > 0;
            scope.base.is_optional |= script.is_optional;
            self.script(&script.text, scope, caller);
        }
    }

    fn make(&mut self, step: Step, depth: usize) {
        let Some(commands) = makefile::commands(&step) else {
            return self.add(step, Role::Wrapper);
        };
        let script = |text| Script { text, folder: step.folder.clone(), is_optional: false };
        self.in_turn(commands.into_iter().map(script).collect(), &step, depth);
    }

    fn shell(&mut self, step: Step, depth: usize) {
        let mut at = 1;
        let mut is_inline = false;
        while step.word(at).starts_with('-') {
            is_inline |= step.word(at).ends_with('c') && !step.word(at).starts_with("--");
            at += if step.word(at).ends_with('o') { 2 } else { 1 };
        }
        let mut scope = Scope::inside(&step, depth);
        scope.exits_on_failure = asks_to_exit_on_failure(&step);
        let operand = step.word(at);
        if is_inline {
            return self.script(operand, scope, &step);
        }
        if operand.ends_with("/activate") {
            return;
        }
        let path = step.folder.join(operand);
        scope.home = path.parent().map(Path::to_owned);
        match read_small(&path) {
            Some(script) => self.script(&script, scope, &step),
            None => self.add(step, Role::Other),
        }
    }

    fn local_program(&mut self, step: Step, depth: usize) {
        let path = step.folder.join(step.word(0));
        let script = if step.word(0).contains('/') { read_small(&path) } else { None };
        let script = script.unwrap_or_default();
        let first_line = script.lines().next().unwrap_or_default();
        let is_shell = first_line.starts_with("#!")
            && first_line.split(['/', ' ']).any(|word| SHELLS.contains(&word));
        if !is_shell && (script.is_empty() || !step.program().ends_with(".sh")) {
            return self.add(step, Role::Other);
        }
        let mut scope = Scope::inside(&step, depth);
        scope.home = path.parent().map(Path::to_owned);
        scope.exits_on_failure = first_line.contains(" -e");
        self.script(&script, scope, &step);
    }
}

fn change_folder(scope: &mut Scope, target: &str) {
    if let Some(home) = scope.home.as_ref().filter(|_| target.contains("dirname")) {
        let rest = target.rsplit(')').next().unwrap_or_default();
        scope.base.folder = home.join(rest.trim_start_matches('/'));
    } else if !target.contains('$') {
        scope.base.folder.push(target);
    }
}

fn asks_to_exit_on_failure(step: &Step) -> bool {
    let is_short_flag = |word: &str| word.starts_with('-') && !word.starts_with("--");
    step.arguments().any(|word| word == "errexit" || (is_short_flag(word) && word.contains('e')))
}

fn is_totals(text: &str) -> bool {
    const SIGNS: &[&str] =
        &[" passed in ", " failed in ", "test result: ", " tests in ", "# tests ", "Tests: "];
    text.starts_with("1..") || SIGNS.iter().any(|sign| text.contains(sign))
}
