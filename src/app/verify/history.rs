//! The findings about an item's history: lost records, skipped gates, a lighter route, a removed file.

use std::collections::HashSet;

use super::finding::Finding;
use super::range::Range;
use super::subject::Subject;
use crate::cycle::gate_history;
use crate::cycle::losses::lost_records;
use crate::cycle::workflow::{Route, Workflow};
use crate::store::text;
use crate::work::history::Visit;
use crate::work::item::Item;
use crate::work::key::Key;

const REWRITTEN: &str = "history-rewritten";

/// What the item had at the base and has lost.
pub fn losses(item: &Item, past: &Item) -> Vec<Finding> {
    let finding = |(key, what): (Key, String)| {
        Finding::on(REWRITTEN, item, key, format!("{}: {what} was removed or altered", item.id))
            .hint(format!("restore `{key}` from git"))
    };
    lost_records(item, past).into_iter().map(finding).collect()
}

pub fn rejection(item: &Item) -> Finding {
    let message =
        format!("{} was taken back by a rejection, and its record begins afresh", item.id);
    Finding::on(REWRITTEN, item, Key::NodeHistory, message).error_if(false)
}

/// Names the gates from node `from` on that the item went round.
pub fn skipped_gates(route: &Route, item: &Item, from: usize) -> Option<Finding> {
    let skipped = gate_history::skipped_nodes(route, item, from);
    let first = text::shell_quote(skipped.first()?);
    let names = text::some_of(&skipped, 6);
    let id = &item.id;
    if item.is_open() {
        let node = &route.nodes[route.index_of(&item.node()?)?].name;
        let message = format!("{id} is in {node} with no passed gate for {names}");
        let hint = format!("run `sprag enter {id} {first} --reason skipped`");
        return Some(Finding::on("ungated", item, Key::CurrentNode, message).hint(hint));
    }
    let message = format!("{id} is complete with no passed gate for {names}");
    let hint = format!(
        "restore `status: active`, then run `sprag close {id}` or `sprag drop {id} --reason R`"
    );
    Some(Finding::on("ungated", item, Key::Status, message).hint(hint))
}

/// Each move of a started item to another route. Sprag records why, and a hand edit does not.
pub fn route_changes(workflow: &Workflow, subject: &Subject) -> Vec<Finding> {
    let item = &subject.item;
    let history = item.history();
    let known = subject.past.as_ref().map(Item::history).unwrap_or_default();
    let mut findings = Vec::new();
    // Before its start an item takes a new route with no visit of its own.
    let first_route = |visits: &[Visit]| workflow.named(visits.first()?.route.as_ref()?);
    if let Some((from, to)) = first_route(&known).zip(first_route(&history))
        && !to.is_at_least(from)
        && history.len() > 1
    {
        let message = format!(
            "{} was moved from the {} route to the lighter {} before its start",
            item.id, from.name, to.name
        );
        findings.push(Finding::on("route-changed", item, Key::NodeHistory, message).warning());
    }
    for (index, visit) in history.iter().enumerate().skip(1) {
        let earlier = known.get(index).unwrap_or(&history[index - 1]);
        let (Some(from), Some(to)) = (&earlier.route, &visit.route) else { continue };
        let is_lighter = workflow
            .named(from)
            .zip(workflow.named(to))
            .is_some_and(|(from, to)| !to.is_at_least(from));
        if is_lighter {
            let is_recorded = index >= known.len() && visit.reason.is_some();
            let by = match &visit.by {
                Some(by) if is_recorded => by.as_str(),
                _ => "a hand edit",
            };
            let message =
                format!("{by} moved {} from the {from} route to the lighter {to}", item.id);
            findings.push(
                Finding::on("route-changed", item, Key::NodeHistory, message)
                    .error_if(!is_recorded),
            );
        }
    }
    findings
}

/// The items of the base that are gone.
pub fn removals(range: &Range, subjects: &[Subject], unreadable: &[Finding]) -> Vec<Finding> {
    let living = subjects.iter().filter_map(|subject| Some(subject.past.as_ref()?.path()));
    let known: HashSet<&str> =
        living.chain(unreadable.iter().map(|finding| &*finding.path)).collect();
    let is_afresh =
        |old: &Item| subjects.iter().any(|it| it.past.is_none() && it.item.id == old.id);
    let gone = range
        .past
        .items()
        .filter(|old| range.base.is_ancestor && !known.contains(old.path()) && !is_afresh(old));
    gone.map(|old| {
        let was_under_way =
            old.is_open() && gate_history::is_tracked(old) && old.history().len() > 1;
        Finding::at(REWRITTEN, old.path(), 1, format!("the work file of {} was removed", old.id))
            .about(&old.id)
            .error_if(was_under_way)
            .hint(format!(
                "restore it from git; `sprag drop {} --reason R` ends an item on the record",
                old.id
            ))
    })
    .collect()
}
