//! Compares two versions of a test, and says the gravest thing that happened to it.

use std::collections::HashSet;

use super::findings::Finding;
use super::pairing::Placed;
use super::program::Versions;
use super::renames::{CodeChange, Renames};
use super::steps::{Role, Step, Steps};
use super::tables::{self, TableChange};
use super::{leaks, marks, names, scripts};
use crate::cycle::testing::source::roles::{self, Skip};
use crate::cycle::testing::source::{Node, Test};

/// In JavaScript and Rust, these give their name a meaning above their own line too.
const HOISTED: &[&str] = &[
    "function_declaration",
    "function_item",
    "const_item",
    "static_item",
    "struct_item",
    "import",
];

const MUTATORS: &[&str] = &[
    "pop", "shift", "clear", "remove", "delete", "splice", "truncate", "retain", "update", "insert",
];

pub fn removed(old: &Placed<'_>) -> Finding {
    let test = old.test;
    Finding::certain(format!("{} was removed, or put where the runner does not find it", test.name))
        .at(test.lines.start + 1)
        .of_form(test.content())
        .showing('-', old.program.before.text(&test.lines))
}

/// What newly keeps the test from running.
pub fn new_skip<'a>(old: &Test, new: &'a Test) -> Option<&'a Node> {
    let (before, after) = (old.skips(), new.skips());
    let is_new =
        |(_, node): &&(Skip, &Node)| before.iter().take(50).all(|(_, old)| old.hash != node.hash);
    let is_graver = after.len() > before.len() || (new.never_runs() && !old.never_runs());
    if !is_graver {
        return None;
    }
    after.iter().find(is_new).or(after.last()).map(|(_, node)| *node)
}

pub fn compare(old: &Placed<'_>, new: &Placed<'_>, change: &CodeChange) -> Option<Finding> {
    let versions = Versions { before: &old.program.before, after: &new.program.after };
    let renames = change.renames_in(old.test, new.test);
    let mut found = Vec::new();
    if let Some(skip) = new_skip(old.test, new.test) {
        let has_reason = matches!(skip.kind, roles::NEVER_RUN | roles::MAYBE_NOT_RUN);
        let what = if has_reason { &skip.text } else { "is now skipped, or allowed to fail" };
        found.push(versions.quote(Finding::certain(what), &[], &[skip]));
    }
    found.extend(compare_bodies(&old.test.body, &new.test.body, versions, &renames, change));
    found.extend(marks::compare(old.test, new.test, versions, &renames, change));
    let finding = gravest(found, &old.test.name)?.of_form(new.test.content());
    Some(
        finding
            .covering(versions.before.text(&old.test.lines), versions.after.text(&new.test.lines)),
    )
}

/// The first of the gravest findings, with the lines of the others like it, since one approval lifts all.
pub fn gravest(found: Vec<Finding>, subject: &str) -> Option<Finding> {
    let is_certain = found.iter().any(|finding| finding.is_certain);
    let mut found = found.into_iter().filter(|finding| finding.is_certain == is_certain);
    let mut first = found.next()?;
    for line in found.take(20).flat_map(|finding| finding.lines) {
        if !first.lines.contains(&line) {
            first.lines.push(line);
        }
    }
    Some(Finding { what: format!("{subject} {}", first.what), ..first })
}

/// Each finding's `what` lacks its subject, the test.
pub fn compare_bodies(
    old: &Node,
    new: &Node,
    versions: Versions<'_>,
    renames: &Renames<'_>,
    change: &CodeChange,
) -> Vec<Finding> {
    if old.hash == new.hash {
        return Vec::new();
    }
    let (old, new) = (Steps::of(old, versions.before), Steps::of(new, versions.after));
    let found = old.find_in(&new, renames);
    let mut origin = vec![None; new.0.len()];
    for (was, now) in found.iter().enumerate() {
        if let Some(now) = now {
            origin[*now] = Some(was);
        }
    }
    let edit = Edit { old, new, found, origin, versions };
    let mut findings = edit.lost_steps();
    findings.extend(edit.kept_steps(renames));
    findings.extend(edit.added_steps(change));
    findings
}

struct Edit<'a> {
    old: Steps,
    new: Steps,
    /// For each old step, its new place.
    found: Vec<Option<usize>>,
    /// For each new step, its old place.
    origin: Vec<Option<usize>>,
    versions: Versions<'a>,
}

impl Edit<'_> {
    fn lost(&self) -> impl Iterator<Item = &Step> {
        self.old.0.iter().zip(&self.found).filter(|(_, now)| now.is_none()).map(|(step, _)| step)
    }

    fn added(&self) -> impl Iterator<Item = (usize, &Step)> {
        self.new.0.iter().enumerate().filter(|(place, _)| self.origin[*place].is_none())
    }

    fn lost_steps(&self) -> Vec<Finding> {
        let lost: Vec<&Node> = self.lost().map(|step| &step.node).collect();
        let added: Vec<&Node> = self.added().map(|(_, step)| &step.node).collect();
        let assertions: Vec<&Node> =
            self.lost().filter(|step| judges(step)).map(|step| &step.node).collect();
        let successors: Vec<&Node> =
            self.added().filter(|(_, step)| judges(step)).map(|(_, step)| &step.node).collect();
        let does_something = |step: &Step| {
            judges(step) || step.node.kind == "line" || step.node.walk().any(roles::is_call)
        };
        let finding = if lost.is_empty() {
            return Vec::new();
        } else if !self.new.0.iter().any(does_something) && self.old.0.iter().any(does_something) {
            self.versions.quote(Finding::certain("was emptied"), &lost, &added)
        } else if assertions.is_empty() {
            self.versions.quote(Finding::doubt("was changed"), &lost, &added)
        } else if successors.is_empty() {
            self.versions.quote(Finding::certain("lost an assertion"), &assertions, &added)
        } else {
            self.versions.quote(
                Finding::certain("has a changed assertion"),
                &assertions,
                &successors,
            )
        };
        vec![finding]
    }

    fn kept_steps(&self, renames: &Renames<'_>) -> Vec<Finding> {
        let mut findings = Vec::new();
        let mut previous = None;
        for (was, step) in self.old.0.iter().enumerate() {
            let Some(place) = self.found[was] else { continue };
            let now = &self.new.0[place];
            let quote = |finding| self.versions.quote(finding, &[&step.node], &[&now.node]);
            match tables::compare(&step.node, &now.node, renames) {
                TableChange::RowsAdded => {}
                TableChange::Other => {
                    findings.push(quote(Finding::doubt("has a changed table of cases")))
                }
                TableChange::RowsLost(old, new) => {
                    findings.push(self.versions.quote(
                        Finding::certain("has a case that was changed or removed"),
                        &old,
                        &new,
                    ));
                }
            }
            let has_same_parent = step.parent.map(|parent| self.found[parent])
                == now.parent.map(Some)
                && step.branch == now.branch;
            if let Some(guard) = self.new_guard(was, place).filter(|_| judges(step)) {
                let finding = Finding::certain("has an assertion that may no longer run or count");
                findings.push(self.versions.quote(finding, &[], &[guard, &now.node]));
            } else if !has_same_parent || previous > Some(place) {
                findings.push(quote(Finding::doubt("has statements that were moved")));
            }
            previous = Some(place);
        }
        findings
    }

    /// A condition, handler or idle function that the step has newly been put in.
    fn new_guard(&self, was: usize, place: usize) -> Option<&Node> {
        let before =
            self.old.ancestors(was).filter(|parent| is_guard(&self.old.0[*parent])).count();
        let after: Vec<usize> =
            self.new.ancestors(place).filter(|parent| is_guard(&self.new.0[*parent])).collect();
        let guard = after.iter().find(|parent| self.origin[**parent].is_none()).or(after.first())?;
        (after.len() > before).then(|| &self.new.0[*guard].node)
    }

    fn added_steps(&self, change: &CodeChange) -> Vec<Finding> {
        let is_closing =
            |place: &usize| matches!(self.new.0[*place].node.text.as_str(), "}" | "end");
        let kept: Vec<usize> = (0..self.origin.len())
            .filter(|place| self.origin[*place].is_some() && !is_closing(place))
            .collect();
        let has_more = |is_such: fn(&Step) -> bool| {
            self.added().filter(|(_, step)| is_such(step)).count()
                > self.lost().filter(|step| is_such(step)).count()
        };
        let has_more_exits = has_more(is_exit);
        // A mock that was only changed is no new one.
        let may_have_new_mock =
            has_more(|step| step.node.walk().any(roles::is_mock)) || self.lost().next().is_none();
        let mut older_names = HashSet::new();
        for step in &self.old.0 {
            names::used(&step.node, &mut older_names);
        }
        let mut findings = Vec::new();
        for (place, step) in self.added() {
            let node = &step.node;
            let next_kept = kept.get(kept.partition_point(|kept| *kept < place)).copied();
            let acts_on_older_steps = next_kept.is_some() || HOISTED.contains(&node.kind);
            let hides_a_name = acts_on_older_steps && self.sets_any(place, &older_names);
            let finding =
                if has_more_exits && next_kept.is_some_and(|next| self.cuts_off(place, next)) {
                    Finding::certain("now returns early")
                } else if may_have_new_mock
                    && next_kept.is_some()
                    && leaks::mocks_the_code(node, change, self.versions.after)
                {
                    Finding::certain("now mocks the code that it tests")
                } else if node.kind == "line" && scripts::hides_status(&node.text) {
                    Finding::certain("now hides its exit status")
                } else if hides_a_name
                    || self.may_disturb(place, &kept)
                    || leaks::find(node, change, self.versions.after).is_some()
                    || !self.is_harmless(place, next_kept)
                {
                    Finding::doubt("was changed")
                } else {
                    continue;
                };
            findings.push(self.versions.quote(finding, &[], &[node]));
        }
        findings
    }

    /// A new assertion may call what changes the data that older steps go on to use.
    fn may_disturb(&self, place: usize, kept: &[usize]) -> bool {
        let node = &self.new.0[place].node;
        let mut later = kept
            .iter()
            .filter(|kept| **kept > place)
            .map(|kept| &self.new.0[*kept].node)
            .peekable();
        let mutates = later.peek().is_some() && node.words().any(|word| MUTATORS.contains(&word));
        mutates || (node.walk().any(roles::is_call) && later.take(50).any(roles::is_loop))
    }

    /// Whether the step gives a new value to one of these names, beyond a new block of its own.
    fn sets_any(&self, place: usize, names: &HashSet<&str>) -> bool {
        let Step { node, parent, .. } = &self.new.0[place];
        let is_in_new_block = parent.is_some_and(|parent| self.origin[parent].is_none());
        let declared = HOISTED.contains(&node.kind)
            && !is_in_new_block
            && names.contains(node.text_of("name"));

        // Go's `if err = f(); err != nil` only checks.
        let is_older = |word: &str| word != "err" && word != "_" && names.contains(word);
        declared || node.walk().filter_map(roles::assigned).flat_map(Node::words).any(is_older)
    }

    /// Whether the new step at `place` leaves before the older step at `next` can run.
    fn cuts_off(&self, place: usize, next: usize) -> bool {
        let step = &self.new.0[place];
        let has_failed = place > 0 && self.new.0[place - 1].role == Role::Failure;
        let leaves = |parent: &usize| {
            let around = &self.new.0[*parent].node;
            around.walk().any(roles::is_function)
                || (!roles::is_return(&step.node) && roles::is_loop(around))
        };
        is_exit(step)
            && !has_failed
            && self
                .new
                .ancestors(place)
                .find(leaves)
                .is_none_or(|scope| next < self.new.0[scope].end)
    }

    /// Whether the new step cannot sway the older ones: it only checks, or comes after them all.
    fn is_harmless(&self, place: usize, next_kept: Option<usize>) -> bool {
        let is_older = |parent: &usize| self.origin[*parent].is_some();
        let outermost = self
            .new
            .ancestors(place)
            .take_while(|parent| !is_older(parent))
            .last()
            .unwrap_or(place);
        let older_parents: Vec<&Step> =
            self.new.ancestors(outermost).map(|parent| &self.new.0[parent]).collect();
        // Under `raises` or `try`, a new statement that throws can stand in for an older one.
        if older_parents
            .iter()
            .any(|parent| parent.role == Role::Assertion || parent.node.kind.starts_with("try"))
        {
            return false;
        }
        // A Python function that yields runs none of its body when it is called.
        if self.new.0[place].node.kind == "yield"
            && !self.new.ancestors(place).any(|parent| roles::is_function(&self.new.0[parent].node))
        {
            return false;
        }
        let top = &self.new.0[outermost];
        let is_last =
            next_kept.is_none() && !older_parents.iter().any(|parent| roles::is_loop(&parent.node));
        // In a script, the last command gives the exit status.
        judges(top) || roles::is_subtest(&top.node) || (is_last && top.node.kind != "line")
    }
}

fn judges(step: &Step) -> bool {
    matches!(step.role, Role::Assertion | Role::Failure)
}

fn is_exit(step: &Step) -> bool {
    roles::is_return(&step.node)
        || matches!(
            step.node.kind,
            "continue_statement" | "break_statement" | "continue_expression" | "break_expression"
        )
}

/// Whether what is inside the step may not run, or may fail unseen.
fn is_guard(step: &Step) -> bool {
    let node = &step.node;
    let is_branching = ["if_", "while_", "match_", "switch_", "expression_switch"]
        .iter()
        .any(|start| node.kind.starts_with(start));
    let catches = node.child_of_kind("except_clause").is_some()
        || node.child_of_kind("catch_clause").is_some();
    let holds_idle_function =
        node.walk().any(roles::is_function) && !node.walk().any(roles::is_call);
    let hides = ["suppress", "catch_unwind", "setTimeout"].iter().any(|name| node.mentions(name));
    is_branching || catches || holds_idle_function || hides || step.role == Role::Assertion
}
