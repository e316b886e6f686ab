//! What judges the work is not the agent's to bend. A changed expectation stands only if it was made
//! before the code, in the tests phase, or a person approved it.

use std::collections::HashSet;

use indexmap::IndexSet;

use super::approval::needs_approval;
use super::tests::Want;
use crate::cycle::gate::Verdict;
use crate::cycle::inspection::Inspection;
use crate::cycle::testing::delta::TestDelta;
use crate::cycle::testing::expectations::Expectation;
use crate::cycle::testing::source;
use crate::cycle::workflow::Route;
use crate::error::Result;
use crate::store::text;
use crate::work::item::Item;
use crate::work::records::Approvable;

/// The most changes whose lines a refusal shows; `approve` shows them all.
const MAX_SHOWN: usize = 3;

/// `tests: kept`: the changes that the source shows.
pub fn check(inspection: &Inspection<'_>) -> Result<Verdict> {
    let (delta, left) = (inspection.test_delta()?, inspection.unjudged_delta()?);
    let accepted = accepted(inspection.item, delta);
    let mut waiting = [&delta.expectations[..], &left.expectations].concat();
    waiting.retain(|changed| !accepted.contains(&changed.key));
    Ok(refusal(inspection, waiting)
        .unwrap_or_else(|| Verdict::met("no test was removed, skipped or bent")))
}

/// The keys of the changes that the item declared or had approved.
pub fn accepted(item: &Item, delta: &TestDelta) -> HashSet<String> {
    let frozen = item.evidence().tests.unwrap_or_default();
    // The first release recorded the tests phase by its files, and not change by change.
    let was_frozen_by_file = |changed: &&Expectation| {
        let test = changed.test.as_ref().map(|name| format!("{}#{name}", changed.path));
        [Some(&changed.path), test.as_ref()].into_iter().flatten().any(|key| {
            frozen.retired.contains(key)
                || frozen.files.get(key).is_some_and(|hash| source::is_line_based(hash))
        })
    };
    let all = delta.changes_to_older_tests();
    let mut keys: HashSet<String> =
        all.filter(was_frozen_by_file).map(|changed| changed.key.clone()).collect();
    keys.extend(frozen.expectations.iter().cloned());
    keys.extend(
        item.approval(&Approvable::Expectations).into_iter().flat_map(|given| given.covers),
    );
    keys
}

/// Those changes themselves, for the reviewer.
pub fn standing(item: &Item, delta: &TestDelta) -> Vec<Expectation> {
    let accepted = accepted(item, delta);
    let all = delta.changes_to_older_tests();
    all.filter(|changed| accepted.contains(&changed.key)).cloned().collect()
}

/// Whether a person waived `tests: kept`, which lifts every changed expectation.
pub fn is_waived(route: &Route, item: &Item) -> bool {
    let waivers = item.waivers_in_force();
    let mut criteria = route.nodes.iter().flat_map(|node| node.criteria());
    criteria.any(|criterion| {
        criterion.wants_tests(Want::Kept)
            && waivers.iter().any(|waiver| waiver.criterion == criterion.name)
    })
}

/// `None` if nothing waits.
pub fn refusal(inspection: &Inspection<'_>, waiting: Vec<Expectation>) -> Option<Verdict> {
    let first = waiting.first()?;
    let verdict = Verdict::unmet(&first.path, first.line, summary_of(&waiting));
    let lines: Vec<String> =
        waiting.iter().take(MAX_SHOWN).flat_map(|changed| changed.lines.clone()).collect();
    let mut verdict = needs_approval(inspection, &Approvable::Expectations, verdict);
    verdict.fix = verdict
        .fix
        .map(|approve| format!("undo that and mend the code, or if the test is wrong {approve}"));
    verdict.output = (!lines.is_empty()).then(|| lines.join("\n"));
    verdict.expectations = waiting;
    Some(verdict)
}

/// Of many changes, the files say more than the first few do.
fn summary_of(changes: &[Expectation]) -> String {
    let whats = Vec::from_iter(changes.iter().map(|changed| changed.what.as_str()));
    match whats.first() {
        Some(first) if whats.len() > MAX_SHOWN => {
            let files: IndexSet<&String> = changes.iter().map(|changed| &changed.path).collect();
            let files = text::some_of(&Vec::from_iter(files), MAX_SHOWN);
            format!("{} expectations changed in {files}; the first: {first}", whats.len())
        }
        _ => whats.join("; "),
    }
}
