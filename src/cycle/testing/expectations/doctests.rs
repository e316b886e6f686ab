//! Compares the examples in documentation that a runner checks.

use std::collections::HashSet;

use super::findings::Finding;
use super::program::{Program, Version, Versions};
use super::renames::CodeChange;
use crate::cycle::testing::source::{Language, Node};

pub fn compare(program: &Program<'_>, change: &CodeChange) -> Option<Finding> {
    let Program { before, after, .. } = program;
    let is_rust = before.source.language == Some(Language::Rust);
    // The examples of an item go with it.
    let remaining: HashSet<&str> =
        after.source.root.walk().map(|node| node.text_of("name")).collect();
    let (old, new) = (examples(before, &remaining), examples(after, &remaining));
    let (mut gone, mut came) = change.renames().changed(&old, &new);
    let is_off = |line: &&Node| {
        line.text.starts_with("```")
            && ["ignore", "no_run", "text", "should_panic"].iter().any(|word| line.mentions(word))
    };
    let is_switched_off = gone.iter().any(|line| line.text.starts_with("```") && !is_off(line))
        && came.iter().any(is_off);
    let returns =
        |lines: &[&Node]| lines.iter().filter(|line| line.text.contains("return")).count();
    let is_switched_off = is_switched_off
        || (is_rust
            && !old.is_empty()
            && came.iter().any(|line| line.text.starts_with("# return"))
            && returns(&came) > returns(&gone));
    let judges = |line: &&Node| {
        if is_rust {
            line.text.contains("assert") || is_off(line)
        } else {
            !line.text.starts_with(">>>")
        }
    };
    gone.retain(|line| judges(line) && !is_off(line));
    came.retain(judges);
    if after.is_empty() || (gone.is_empty() && !is_switched_off) {
        return None;
    }
    let form: Vec<u64> = gone.iter().chain(&came).map(|line| line.hash).collect();
    let finding = Finding::certain("an example in the documentation expects something else")
        .of_form(format!("{form:?}"));
    let (gone, came) = (in_changed_places(&gone, &old, &new), in_changed_places(&came, &new, &old));
    Some(Versions { before, after }.quote(finding, &gone, &came))
}

/// Many examples expect `True`. Of the `own` lines that equal one of `lines`, the changed one is that
/// which the `other` version does not have after the same line.
fn in_changed_places<'n>(lines: &[&'n Node], own: &[&'n Node], other: &[&Node]) -> Vec<&'n Node> {
    let kept: HashSet<(u64, u64)> = other.windows(2).map(|it| (it[0].hash, it[1].hash)).collect();
    let mut changed = Vec::from_iter(
        own.windows(2).filter(|it| !kept.contains(&(it[0].hash, it[1].hash))).map(|it| it[1]),
    );
    let mut place_of = |line: &'n Node| match changed.iter().position(|it| it.hash == line.hash) {
        Some(index) => changed.remove(index),
        None => line,
    };
    lines.iter().map(|line| place_of(line)).collect()
}

fn examples<'a>(version: &'a Version, owners: &HashSet<&str>) -> Vec<&'a Node> {
    let owners = version.source.root.walk().filter(|node| owners.contains(node.text_of("name")));
    let mut lines = Vec::new();
    for owner in owners.filter(|owner| owner.kind != "block") {
        let docstring = owner
            .child("body")
            .filter(|body| body.kind == "block")
            .map_or(&[][..], |body| &body.children);
        lines.extend(owner.children.iter().chain(docstring).filter(|line| line.kind == "doctest"));
    }
    lines
}
