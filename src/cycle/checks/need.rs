//! The tests that failed must have been mended by the code, and not by a helper or data that came
//! after the failing run, nor by something outside the tree.

use super::evidence;
use crate::cycle::inspection::Inspection;
use crate::cycle::runs::Variant;
use crate::cycle::suite::{self, TestRuns};
use crate::cycle::testing::delta::file_of;
use crate::cycle::testing::expectations::Expectation;
use crate::error::Result;

pub enum Need {
    Shown,
    /// A run is wanted that this inspection may not make.
    Unknown,
    /// They pass without the code, which a person must approve.
    Absent(Expectation),
}

/// Where code alone has changed since the failing run, that run shows it, and none is made.
pub fn judge(inspection: &Inspection<'_>, runs: &TestRuns<'_>) -> Result<Need> {
    let (item, delta, changes) = (inspection.item, inspection.test_delta()?, inspection.changes()?);
    let frozen = item.evidence().tests.unwrap_or_default();
    let Some(then) = &frozen.test_side else { return Ok(Need::Shown) };
    // A frozen test that was altered is refused already.
    let is_refused = !item.is_amended() && !inspection.altered_tests(&frozen).is_empty();
    if is_refused || (delta.changes_code && *then == inspection.test_side_as_failed(&frozen)?) {
        return Ok(Need::Shown);
    }
    let (without_code, mut seen) = (inspection.without_code()?, Vec::new());
    for selected in evidence::select(inspection, &changes, false)?.unwrap_or_default() {
        let Some(run) = runs.in_scratch(&selected.invocation, Variant::With(&without_code))? else {
            return Ok(Need::Unknown);
        };
        let is_red = !run.passed() && !run.ledger.is_whole();
        if is_red {
            return Ok(Need::Shown);
        }
        seen.push((selected, run));
    }
    let ledgers: Vec<_> = seen.iter().map(|(_, run)| run.clone()).collect();
    if suite::unseen(item, delta, &ledgers).is_some() {
        return Ok(Need::Shown);
    }
    for (selected, run) in &seen {
        if delta.changes_code
            && let Some(doubt) = suite::doubt_own_code(runs, &selected.invocation, &changes, run)?
        {
            if doubt.is_pending {
                return Ok(Need::Unknown);
            }
            let remark =
                format!("whether the item's tests need its code is not judged: {}", doubt.clause);
            inspection.findings.borrow_mut().remarks.push(remark);
            return Ok(Need::Shown);
        }
    }
    let path = frozen.files.keys().next().map_or(item.path(), |key| file_of(key)).to_owned();
    Ok(Need::Absent(Expectation {
        key: format!("{path}@needless-{}", inspection.test_side_hash()?),
        path,
        line: 1,
        test: None,
        what: "the tests that failed now pass without the item's code".into(),
        lines: Vec::new(),
    }))
}
