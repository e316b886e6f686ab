//! The criteria that every gate has beside its workflow's.

use std::collections::BTreeSet;

use super::about_item;
use super::approval::needs_approval;
use super::boxes::{self, BOXES_KEPT};
use super::children::{self, CHILDREN};
use super::fitted::{self, FITTED};
use crate::cycle::conflicts;
use crate::cycle::gate::Verdict;
use crate::cycle::inspection::Inspection;
use crate::cycle::scope::{EditScope, FileKind, other_ways};
use crate::error::Result;
use crate::store::text;
use crate::work::graph::Blocker;
use crate::work::item::Item;
use crate::work::key::Key;
use crate::work::records::Approvable;

pub const BLOCKERS: &str = "blockers";
pub const PATHS: &str = "paths";
pub const CONFIRMED: &str = "confirmed";
pub const CONFLICTS: &str = "conflicts";

type Judge = fn(&Inspection<'_>) -> Result<Verdict>;

pub const ALL: [(&str, Judge); 10] = [
    (BLOCKERS, blockers),
    ("route", route),
    (PATHS, paths),
    (CHILDREN, children::check),
    (BOXES_KEPT, boxes::kept),
    (CONFLICTS, conflicts),
    ("spike-restored", spike_restored),
    ("work-brought-back", work_brought_back),
    (CONFIRMED, confirmed),
    (FITTED, fitted::check),
];

fn blockers(inspection: &Inspection<'_>) -> Result<Verdict> {
    let (item, mut blockers) = (inspection.item, inspection.facts.blockers(inspection.item)?);
    // A breakdown is revised while its children are open.
    if inspection.position.phase().makes_children() {
        blockers.retain(|blocker| !blocker.child);
    }
    let Some(first) = blockers.first() else { return Ok(Verdict::met("no open blocker")) };
    let describe = |blocker: &Blocker| match (&blocker.through, blocker.missing) {
        (_, true) => format!("{} (no such item)", blocker.id),
        (Some(ancestor), _) => format!("{} (through its parent {ancestor})", blocker.id),
        (None, _) if blocker.child => format!("its child {}", blocker.id),
        (None, _) => blocker.id.to_string(),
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
    Ok(Verdict::unmet(item.path(), item.line_of(Key::BlockedBy), message).fix(fix))
}

fn route(inspection: &Inspection<'_>) -> Result<Verdict> {
    Ok(match inspection.position.skipped(&inspection.item.history()).first() {
        Some(node) => {
            about_item(inspection, format!("the history shows no passed gate for {}", node.name))
                .fix(format!(
                    "run `sprag enter {} {} --reason skipped`",
                    inspection.item.id,
                    text::shell_quote(&node.name)
                ))
        }
        None => Verdict::met("no node was skipped"),
    })
}

/// The changes that none of the phases so far allowed. Prose needs no item, so it never strays.
pub fn strays(inspection: &Inspection<'_>) -> Result<Vec<String>> {
    let (history, paths) = (inspection.item.history(), &inspection.workspace.config.paths);
    let reached = inspection.position.reached(&history);
    if inspection.position.phase().edit.is_empty() {
        return Ok(Vec::new());
    }
    // A first node with no `edit` list says nothing about the nodes after it.
    let first = &inspection.position.route.nodes[0].phases[0];
    let policing =
        || reached.iter().filter(|phase| !(std::ptr::eq(**phase, first) && phase.edit.is_empty()));
    let is_allowed = |path: &str| {
        FileKind::of(paths, path) == FileKind::Docs
            || policing().any(|phase| phase.allows(paths, inspection.plan(), path))
    };
    let mut changed = BTreeSet::from_iter(children::unowned_changes(inspection)?);
    if inspection.item.evidence().base.is_some() {
        changed.extend(inspection.changes()?.keys().cloned());
    }
    let strays: Vec<String> = changed.into_iter().filter(|path| !is_allowed(path)).collect();
    let are_a_siblings = !strays.is_empty()
        && !inspection.position.has_reached_code(&history)
        && inspection.facts.has_coding_sibling(inspection.item)?;
    Ok(if are_a_siblings { Vec::new() } else { strays })
}

pub fn is_path_waived(item: &Item, path: &str) -> bool {
    item.waivers()
        .iter()
        .any(|waiver| waiver.criterion == PATHS && waiver.paths.iter().any(|waived| waived == path))
}

pub fn paths(inspection: &Inspection<'_>) -> Result<Verdict> {
    let (waived, strays): (Vec<String>, Vec<String>) =
        strays(inspection)?.into_iter().partition(|path| is_path_waived(inspection.item, path));
    let Some(first) = strays.first() else {
        return Ok(Verdict {
            waived: !waived.is_empty(),
            ..Verdict::met("every change is within its phase, or waived")
        });
    };
    let (label, editable) =
        (inspection.position.label(), inspection.position.phase().editable(inspection.plan()));
    let message =
        format!("{} changed, but {label} may edit only {editable}", text::some_of(&strays, 5));
    let id = &inspection.item.id;
    let until = match inspection.item.evidence().children.is_empty() {
        true => "until its phase".to_owned(),
        false => format!("and do it under a new child (`sprag new TITLE --parent {id} --start`)"),
    };
    let (workspace, at) = (inspection.workspace, inspection.position);
    let is_new = workspace.tree()?.untracked.contains(first);
    let others = other_ways(&workspace.config.paths, id, at, first, is_new);
    Ok(Verdict::unmet(first, 1, message).fix(format!(
        "undo or stash that {until}, or have a person run `sprag waive {id} {PATHS} --reason R`{others}"
    )))
}

/// Code is not done while a merge is half resolved. Tests need not notice, as with a web page.
fn conflicts(inspection: &Inspection<'_>) -> Result<Verdict> {
    let (here, workspace) = (inspection.position, inspection.workspace);
    let is_coding = here.phase().edit.iter().any(EditScope::may_change_code);
    if !inspection.item.is_open() || !(is_coding || here.following().is_none()) {
        return Ok(Verdict::met("conflicts do not matter here"));
    }
    let unmerged = &workspace.tree()?.unmerged;
    if let Some(first) = unmerged.first() {
        let message = format!("a merge left {} in conflict", text::some_of(unmerged, 5));
        return Ok(Verdict::unmet(first, 1, message)
            .fix(format!("resolve that, then run `git add {}`", text::shell_quote(first))));
    }
    let mut marked = Vec::new();
    for (path, change) in inspection.changes()?.iter() {
        if let Some(line) = conflicts::new_marker(workspace, path, change) {
            marked.push((path.clone(), line));
        }
    }
    let Some((first, line)) = marked.first() else {
        return Ok(Verdict::met("nothing is in conflict"));
    };
    let paths: Vec<&String> = marked.iter().map(|(path, _)| path).collect();
    let message = format!("{} gained conflict markers", text::some_of(&paths, 5));
    Ok(Verdict::unmet(first, *line, message).fix(
        "resolve the conflict; if the file is meant to show markers, give it \
         `conflict-marker-size=32` in .gitattributes",
    ))
}

/// A spike leaves its node only with the code as it found it.
fn spike_restored(inspection: &Inspection<'_>) -> Result<Verdict> {
    let mut left = Vec::new();
    if inspection.plan().is_spiking && inspection.position.ends_node() {
        left.extend(inspection.changes()?.keys().cloned());
        left.retain(|path| FileKind::of(&inspection.workspace.config.paths, path).needs_item());
    }
    let Some(first) = left.first() else { return Ok(Verdict::met("no spike has code left")) };
    Ok(Verdict::unmet(first, 1, format!("the spike has not restored {}", text::some_of(&left, 5)))
        .fix(format!("run `sprag spike {} --restore`, which keeps the diff", inspection.item.id)))
}

/// An item does not go on without the work that it had parked.
fn work_brought_back(inspection: &Inspection<'_>) -> Result<Verdict> {
    let item = inspection.item;
    let pending = if item.is_open() { item.list(Key::PendingDiffs).pop() } else { None };
    let Some(diff) = pending else {
        return Ok(Verdict::met("no saved work is waiting"));
    };
    let is_missing = !inspection.workspace.repo.exists(&diff);
    let state = if is_missing { "is not in this worktree" } else { "has not been brought back" };
    let message = format!("its saved work, {diff}, {state}");
    Ok(Verdict::unmet(item.path(), item.line_of(Key::PendingDiffs), message)
        .fix(pending_diff_fix(item, &diff)))
}

pub fn pending_diff_fix(item: &Item, diff: &str) -> String {
    let done = text::shell_quote(&format!("{}-={diff}", Key::PendingDiffs));
    format!(
        "run `sprag start {0}` to try again, or merge it by hand and run `sprag set {0} {done}`",
        item.id
    )
}

/// The check that the plan leaves to a person, due once the code is written.
pub fn confirmed(inspection: &Inspection<'_>) -> Result<Verdict> {
    let (here, history) = (inspection.position, inspection.item.history());
    let is_due = here.has_reached_code(&history)
        && here.ends_node()
        && (here.node().edits_code() || here.following().is_none());
    let check = if is_due { inspection.plan().confirm.as_ref() } else { None };
    let Some(check) = check else {
        return Ok(Verdict::met("there is nothing to confirm"));
    };
    let state = match inspection.item.approval(&Approvable::Confirmation) {
        Some(given)
            if !inspection.item.is_open() || given.hash == Some(inspection.work_hash()?) =>
        {
            return Ok(Verdict::met(format!("confirmed by {}", given.by)));
        }
        Some(_) => "the code changed after a person confirmed",
        None => "a person must confirm",
    };
    Ok(needs_approval(
        inspection,
        &Approvable::Confirmation,
        about_item(inspection, format!("{state}: {check}")),
    ))
}
