//! Criteria on which files the item changed.

use super::{about_item, needs_approval};
use crate::cycle::approval::{CHANGES, CONFIRMATION};
use crate::cycle::criterion::{Check, TestsCheck};
use crate::cycle::gate::{Inspection, PATHS, Verdict};
use crate::cycle::scope::FileKind;
use crate::cycle::testing::delta::file_of;
use crate::error::Result;
use crate::store::text;

/// The changes that none of the phases so far allowed. Prose needs no item, so it never strays.
pub fn strays(look: &Inspection<'_>) -> Result<Vec<String>> {
    let (history, paths) = (look.item.history(), &look.workspace.config.paths);
    let reached = look.position.reached(&history);
    if look.item.evidence().base.is_none() || look.position.phase().edit.is_empty() {
        return Ok(Vec::new());
    }
    // A first node with no `edit` list says nothing about the nodes after it.
    let first = &look.position.route.nodes[0].phases[0];
    let policing =
        || reached.iter().filter(|phase| !(std::ptr::eq(**phase, first) && phase.edit.is_empty()));
    let is_allowed = |path: &str| {
        FileKind::of(paths, path) == FileKind::Docs
            || policing().any(|phase| phase.allows(paths, look.plan(), path))
    };
    let strays: Vec<String> =
        look.changes()?.keys().filter(|path| !is_allowed(path)).cloned().collect();
    let are_a_siblings = !strays.is_empty()
        && !look.position.has_reached_code(&history)
        && look.facts.has_coding_sibling(look.item)?;
    Ok(if are_a_siblings { Vec::new() } else { strays })
}

pub fn paths(look: &Inspection<'_>) -> Result<Verdict> {
    let waivers: Vec<_> =
        look.item.waivers().into_iter().filter(|waiver| waiver.criterion == PATHS).collect();
    let (waived, strays): (Vec<String>, Vec<String>) = strays(look)?
        .into_iter()
        .partition(|path| waivers.iter().any(|waiver| waiver.paths.contains(path)));
    let Some(first) = strays.first() else {
        return Ok(Verdict {
            waived: !waived.is_empty(),
            ..Verdict::met("every change is within its phase, or waived")
        });
    };
    let (label, editable) = (look.position.label(), look.position.phase().editable(look.plan()));
    let message =
        format!("{} changed, but {label} may edit only {editable}", text::some_of(&strays, 5));
    Ok(Verdict::unmet(first, 1, message).fix(format!(
        "undo or stash that until its phase, or have a person run `sprag waive {} {PATHS} --reason R`",
        look.item.id
    )))
}

/// A spike leaves its node only with the code as it found it.
pub fn spike_restored(look: &Inspection<'_>) -> Result<Verdict> {
    let is_leaving = look.item.is_spike() && look.plan().is_spiking && look.position.ends_node();
    let changes = if is_leaving { look.changes()? } else { Default::default() };
    let is_code = |path: &&String| {
        !matches!(FileKind::of(&look.workspace.config.paths, path), FileKind::Docs | FileKind::Free)
    };
    let left: Vec<&String> = changes.keys().filter(is_code).collect();
    let Some(first) = left.first() else { return Ok(Verdict::met("no spike has code left")) };
    Ok(Verdict::unmet(first, 1, format!("the spike has not restored {}", text::some_of(&left, 5)))
        .fix(format!("run `sprag spike {} --restore`, which keeps the diff", look.item.id)))
}

/// The check that the plan leaves to a person, due once the code is written.
pub fn confirmed(look: &Inspection<'_>) -> Result<Verdict> {
    let (here, history) = (look.position, look.item.history());
    let is_due = here.has_reached_code(&history)
        && here.ends_node()
        && (here.node().edits_code() || here.following().is_none());
    let Some(check) = is_due.then(|| look.plan().confirm.as_ref()).flatten() else {
        return Ok(Verdict::met("there is nothing to confirm"));
    };
    let state = match look.item.approval(CONFIRMATION) {
        Some(given) if !look.item.is_open() || given.hash == Some(look.work_hash()?) => {
            return Ok(Verdict::met(format!("confirmed by {}", given.by)));
        }
        Some(_) => "the code changed after a person confirmed",
        None => "a person must confirm",
    };
    Ok(needs_approval(look, CONFIRMATION, about_item(look, format!("{state}: {check}"))))
}

pub fn max_files(look: &Inspection<'_>, limit: usize) -> Result<Verdict> {
    let counts = |path: &&String| {
        matches!(
            FileKind::of(&look.workspace.config.paths, path),
            FileKind::Code | FileKind::TestConfig
        )
    };
    let changes = look.changes()?;
    let counted: Vec<&String> = changes.keys().filter(counts).collect();
    if counted.len() <= limit {
        return Ok(Verdict::met(format!("{} of at most {limit} files changed", counted.len())));
    }
    if let Some(approval) = look.item.approval(CHANGES) {
        return Ok(Verdict::met(format!(
            "{} files changed, as {} approved",
            counted.len(),
            approval.by
        )));
    }
    let message = format!(
        "{} files changed, and {limit} may without approval: {}",
        counted.len(),
        text::some_of(&counted, 5)
    );
    Ok(needs_approval(look, CHANGES, about_item(look, message)))
}

pub fn tests_unchanged(look: &Inspection<'_>) -> Result<Verdict> {
    let frozen = look.item.evidence().tests.unwrap_or_default();
    let delta = look.test_delta()?;
    // Review comments may ask for changes to the tests, which the reviewer is then shown.
    if look.item.is_amended() && frozen.files.keys().all(|key| delta.written.contains_key(key)) {
        let revised = frozen.revised || frozen.files != delta.written;
        look.freeze(crate::work::records::FrozenTests {
            files: delta.written.clone(),
            revised,
            ..frozen
        });
        return Ok(Verdict::met("an amendment may change its tests"));
    }
    let altered: Vec<&String> = frozen
        .files
        .iter()
        .filter(|(key, was)| delta.written.get(*key) != Some(was))
        .map(|(key, _)| key)
        .collect();
    let Some(first) = altered.first() else {
        return Ok(Verdict::met("the tests that failed are unchanged"));
    };
    let verb = if delta.written.contains_key(*first) { "changed" } else { "was removed" };
    let message = format!("{} {verb} after the failing run", text::some_of(&altered, 5));
    Ok(Verdict::unmet(file_of(first), 1, message).fix(restore_or_reopen(look)))
}

pub fn tests_kept(look: &Inspection<'_>) -> Result<Verdict> {
    let declared = look.item.evidence().tests.unwrap_or_default().retired;
    let lost: Vec<&String> =
        look.test_delta()?.retired.iter().filter(|test| !declared.contains(test)).collect();
    let Some(first) = lost.first() else {
        return Ok(Verdict::met("no test was removed or skipped"));
    };
    let message = format!("{} was removed or skipped", text::some_of(&lost, 5));
    Ok(Verdict::unmet(file_of(first), 1, message).fix(restore_or_reopen(look)))
}

fn restore_or_reopen(look: &Inspection<'_>) -> String {
    let id = &look.item.id;
    let writes_tests = |check: &Check| matches!(check, Check::Tests { want: TestsCheck::Fail, .. });
    let reopen = look.position.route.nodes.iter().find_map(|node| {
        let phase = node
            .phases
            .iter()
            .find(|phase| phase.criteria.iter().any(|criterion| writes_tests(&criterion.check)))?;
        Some(phase.name.as_ref().unwrap_or(&node.name))
    });
    match reopen {
        Some(phase) => {
            format!("restore it, or if the test is wrong run `sprag enter {id} {phase} --reason R`")
        }
        None => {
            format!("restore it, or have a person run `sprag waive {id} tests-kept --reason R`")
        }
    }
}
