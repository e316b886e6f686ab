//! Compares an item's record with an earlier one. A record may grow, and nothing may leave it.

use super::gate_history;
use crate::work::fields::Status;
use crate::work::history::Visit;
use crate::work::item::Item;
use crate::work::key::Key;

/// What `past` had and `item` has lost: each key, and the record in words.
pub fn lost_records(item: &Item, past: &Item) -> Vec<(Key, String)> {
    let mut losses = Vec::new();
    if gate_history::is_tracked(past) {
        let visit = lost_visit(&past.history(), &item.history());
        losses.extend(visit.map(|node| (Key::NodeHistory, format!("the record of {node}"))));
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
            losses.push((
                Key::Approvals,
                format!("the approval of its {} by {}", old.subject, old.by),
            ));
        }
    }
    let waivers = item.waivers();
    for old in past.waivers().into_iter().filter(|old| !waivers.contains(old)) {
        losses.push((Key::Waivers, format!("the waiver of {}", old.criterion)));
    }
    let then = past.evidence();
    let now = item.evidence();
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
        losses.push((Key::Evidence, "its evidence".to_owned()));
    }
    losses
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

/// Whether `past` is further along, as it may be when it comes from a commit that is no ancestor.
pub fn is_behind(item: &Item, past: &Item) -> bool {
    let now = item.history();
    let then = past.history();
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

#[cfg(test)]
mod tests {
    use super::*;

    const PLANNED: &str = "node_history: [{node: plan, route: adr}]";
    const PASSED: &str =
        "node_history: [{node: plan, route: adr, gate: {passed: true}}, {node: close}]";
    const APPROVED: &str = "approvals: [{document: plan, hash: h, by: ann, at: t}]";

    fn item(fields: &str) -> Item {
        Item::parse("WORK.md", format!("---\nid: W-1\n{fields}\n---\n")).unwrap()
    }

    #[test]
    fn a_record_may_only_grow() {
        let base = "evidence: {base: {commit: c}}";
        for (past, now, expected) in [
            (PLANNED, PASSED, None),
            (PASSED, PLANNED, Some(Key::NodeHistory)),
            ("node_history: [{node: plan}]", "", None),
            (APPROVED, APPROVED, None),
            (APPROVED, &APPROVED.replace("ann", "bob"), Some(Key::Approvals)),
            (&APPROVED.replace("at: t", "at: t, provisional: true"), "", None),
            (
                "waivers: [{criterion: c, reason: r, by: a, at: t, visit: 1}]",
                "",
                Some(Key::Waivers),
            ),
            (base, "owner: ann", Some(Key::Evidence)),
            (base, "", None),
            ("evidence: {tests: {failed: [a]}}", "", Some(Key::Evidence)),
        ] {
            let lost = lost_records(&item(now), &item(past));
            assert_eq!(lost.first().map(|(key, _)| *key), expected, "`{past}` to `{now}`");
        }
    }

    #[test]
    fn an_item_is_behind_a_copy_that_went_on_from_it() {
        for (now, other, expected) in [
            (PLANNED, PASSED, true),
            (PASSED, PLANNED, false),
            (PLANNED, PLANNED, false),
            ("node_history: [{node: design}]", PASSED, false),
        ] {
            assert_eq!(is_behind(&item(now), &item(other)), expected, "`{now}` and `{other}`");
        }
    }
}
