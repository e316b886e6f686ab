//! Criteria on the item's place among other things: blockers, its route, notes and subagents.

use super::about_item;
use crate::cycle::gate::{Inspection, Verdict};
use crate::error::Result;
use crate::store::document::Document;
use crate::store::text;
use crate::store::yaml::Node;
use crate::work::graph::Blocker;

pub fn blockers(look: &Inspection<'_>) -> Result<Verdict> {
    let (item, blockers) = (look.item, look.facts.blockers(look.item)?);
    let Some(first) = blockers.first() else { return Ok(Verdict::met("no open blocker")) };
    let describe = |blocker: &Blocker| match (&blocker.through, blocker.missing) {
        (_, true) => format!("{} (no such item)", blocker.id),
        (Some(ancestor), _) => format!("{} (through its parent {ancestor})", blocker.id),
        (None, _) => blocker.id.clone(),
    };
    let fix = if first.missing {
        format!(
            "restore {0}, or run `sprag link {1} --blocked-by {0} --remove`",
            first.id,
            first.through.as_ref().unwrap_or(&item.id)
        )
    } else {
        format!("finish {0} first, or merge the branch that did (`sprag show {0}`)", first.id)
    };
    let names: Vec<String> = blockers.iter().map(describe).collect();
    let message = format!("{} is blocked by {}", item.id, text::some_of(&names, 8));
    Ok(Verdict::unmet(item.path(), item.doc.line_of_key("blocked_by"), message).fix(fix))
}

pub fn route(look: &Inspection<'_>) -> Verdict {
    match look.position.skipped(&look.item.history()).first() {
        Some(node) => {
            about_item(look, format!("the history shows no passed gate for {}", node.name))
                .fix(format!("run `sprag enter {} {} --reason skipped`", look.item.id, node.name))
        }
        None => Verdict::met("no node was skipped"),
    }
}

/// A number points outside the project, and is taken as it is.
pub fn memory_refs(look: &Inspection<'_>) -> Result<Verdict> {
    let linked = look
        .documents()
        .all()
        .into_iter()
        .filter_map(|(_, path)| Document::load(&look.workspace.repo, &path).ok()?);
    for document in [look.item.doc.clone()].into_iter().chain(linked) {
        let refs = document
            .fields()
            .get("memory_refs")
            .map_or(&[][..], Node::items)
            .iter()
            .filter_map(Node::text);
        let mut ghosts = Vec::new();
        for id in refs.flat_map(|refs| refs.split(',')).map(str::trim) {
            if !id.bytes().all(|byte| byte.is_ascii_digit()) && !look.facts.has_note(id)? {
                ghosts.push(id);
            }
        }
        if !ghosts.is_empty() {
            let message =
                format!("`memory_refs` names {}, which is no note", text::some_of(&ghosts, 5));
            let fix = format!(
                "remove it, or write the note with `sprag brain deposit --for {}`",
                look.item.id
            );
            return Ok(Verdict::unmet(
                &document.path,
                document.line_of_key("memory_refs"),
                message,
            )
            .fix(fix));
        }
    }
    Ok(Verdict::met("`memory_refs` resolve"))
}

pub fn subagent(look: &Inspection<'_>, name: &str) -> Verdict {
    match look.facts.subagent_ran(look.item, name) {
        Some(true) => Verdict::met(format!("the subagent {name} ran")),
        Some(false) => about_item(look, format!("the subagent {name} has not run in this phase"))
            .fix(format!("hand this phase to the subagent `{name}`")),
        None => Verdict::met("no client with subagents is at work"),
    }
}
