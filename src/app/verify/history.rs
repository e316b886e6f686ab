//! Compares an item's record with the one at the base. A record may grow, and nothing may leave it.

use std::collections::HashSet;

use super::finding::Finding;
use super::gate_history;
use super::range::Range;
use super::subject::Subject;
use crate::cycle::workflow::Workflow;
use crate::work::fields::Status;
use crate::work::history::Visit;
use crate::work::item::Item;
use crate::work::key::Key;

const REWRITTEN: &str = "history-rewritten";

/// What the item had at the base and has lost.
pub fn losses(item: &Item, past: &Item) -> Vec<Finding> {
    let lost = |key: Key, what: String| {
        Finding::on(REWRITTEN, item, key, format!("{}: {what} was removed or altered", item.id))
            .hint(format!("restore `{key}` from git"))
    };
    let mut findings = Vec::new();
    if gate_history::is_tracked(past) {
        let visit = lost_visit(&past.history(), &item.history());
        findings.extend(visit.map(|node| lost(Key::NodeHistory, format!("the record of {node}"))));
    }
    let approvals = item.approvals();
    // Ratifying replaces a provisional approval, and renumbering changes a hash.
    for old in past.approvals().into_iter().filter(|old| !old.provisional) {
        let is_renumbered = item.id != past.id;
        let stands = approvals.iter().any(|new| {
            (&new.subject, &new.by, &new.at, new.agent)
                == (&old.subject, &old.by, &old.at, old.agent)
                && (new.hash == old.hash || is_renumbered)
        });
        if !stands {
            findings.push(lost(
                Key::Approvals,
                format!("the approval of its {} by {}", old.subject, old.by),
            ));
        }
    }
    let waivers = item.waivers();
    for old in past.waivers().into_iter().filter(|old| !waivers.contains(old)) {
        findings.push(lost(Key::Waivers, format!("the waiver of {}", old.criterion)));
    }
    let (then, now) = (past.evidence(), item.evidence());
    let history = item.history();
    let went_back_since =
        history.iter().skip(past.history().len()).any(|visit| visit.reason.is_some());
    // Releasing or parking an item gives up its base, which whoever resumes it records anew.
    let is_given_up = item.status() != Status::Complete && item.text(Key::Owner).is_none();
    let lost_base = then.base.is_some() && now.base.is_none() && !is_given_up;
    // The tests are frozen again some commits after the going back that reopened them.
    let may_refreeze = now.tests.is_some() && history.iter().any(|visit| visit.reason.is_some());
    let lost_tests = then.tests.is_some() && now.tests != then.tests && !may_refreeze;
    if (lost_base || lost_tests) && !went_back_since {
        findings.push(lost(Key::Evidence, "its evidence".to_owned()));
    }
    findings
}

/// The node of the first old visit that the new history lacks. A merge may put others between them.
fn lost_visit(old: &[Visit], new: &[Visit]) -> Option<String> {
    let mut remaining = new.iter();
    let mut is_kept = |(index, then): &(usize, &Visit)| {
        let was_over = index + 1 < old.len() || then.gate.passed;
        remaining.any(|now| {
            (&now.node, now.entered) == (&then.node, then.entered)
                && (!was_over || (now.gate == then.gate && now.route == then.route))
        })
    };
    old.iter().enumerate().find(|visit| !is_kept(visit)).map(|(_, visit)| visit.node.clone())
}

/// Whether the base has the item further along, as it does where it is no ancestor.
pub fn is_behind(item: &Item, past: &Item) -> bool {
    let (now, then) = (item.history(), past.history());
    let progress = |item: &Item, visits: &[Visit]| {
        (
            visits.len(),
            !item.is_open(),
            visits.last().map(|visit| visit.gate.met.len()),
            item.approvals().len(),
        )
    };
    lost_visit(&now, &then).is_none() && progress(item, &now) < progress(past, &then)
}

/// Each move of a started item to another route. Sprag records why, and a hand edit does not.
pub fn route_changes(workflow: &Workflow, subject: &Subject) -> Vec<Finding> {
    let (item, history) = (&subject.item, subject.item.history());
    let known = subject.past.as_ref().map(Item::history).unwrap_or_default();
    let mut findings = Vec::new();
    for (index, visit) in history.iter().enumerate().skip(1) {
        let earlier = known.get(index).unwrap_or(&history[index - 1]);
        let (Some(from), Some(to)) = (&earlier.route, &visit.route) else { continue };
        let is_lighter = workflow
            .named(from)
            .zip(workflow.named(to))
            .is_some_and(|(from, to)| !to.is_at_least(from));
        if is_lighter {
            let is_recorded = index >= known.len() && visit.reason.is_some();
            let by =
                visit.by.as_ref().filter(|_| is_recorded).map_or("a hand edit", String::as_str);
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
    let gone =
        range.past.items().filter(|old| range.base.is_ancestor && !known.contains(old.path()));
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
