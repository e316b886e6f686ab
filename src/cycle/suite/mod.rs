//! Judges one test command against the base of a change. The gate asks this about an item, and
//! `verify` about a whole branch.
//!
//! [`judge`] is the whole rule; start there. `task` says which tests the change answers for, and
//! `runs` gets each run that is needed. Three questions follow:
//!
//! - `excuses`: is each failure shown not to be the change's?
//! - `accounting`: does each test that passed on the base still pass, and on its old terms?
//! - `control`: can a scratch checkout be believed?

mod accounting;
mod control;
mod excuses;
mod runs;
mod task;

use std::collections::HashSet;

use super::gate::Excuse;
use super::runs::CommandRun;
use super::testing::delta::TestDelta;
use super::testing::expectations::Expectation;
use super::testing::ledger::Entry;
use super::testing::suites::Selected;
use crate::error::Result;
use crate::store::text;
use crate::store::tree::Changes;

pub use self::accounting::lost_tests;
pub use self::control::{SET_SETUP, code_files, doubt_own_code, not_built};
pub use self::excuses::part;
pub use self::runs::TestRuns;
pub use self::task::{Task, unseen};

/// Begins the line of a quote that gives its log.
pub const WHOLE_LOG: &str = "the whole log: ";

/// The most failures whose assertions a refusal quotes.
const MAX_QUOTED: usize = 3;

/// The change that a suite judges.
#[derive(Clone)]
pub struct Work<'a> {
    /// The base is the tree with these undone.
    pub changes: &'a Changes,
    /// Those among them since the item was reopened, if it was.
    pub amendment: Option<&'a Changes>,
    pub delta: &'a TestDelta,
    pub task: Task<'a>,
    /// The keys of the changed expectations that were declared or approved.
    pub accepted: HashSet<String>,
    /// Changes from before the base that no gate has judged. They excuse nothing.
    pub unjudged: Changes,
    pub unjudged_delta: &'a TestDelta,
}

#[derive(Default)]
pub struct Report {
    /// The run on the head, if there is one.
    pub run: Option<CommandRun>,
    pub objection: Option<Objection>,
    /// What only a run could show, and a person must approve.
    pub expectations: Vec<Expectation>,
    /// Those of them that a person has approved.
    pub approved: Vec<Expectation>,
    pub excused: Vec<(String, Excuse)>,
    pub remarks: Vec<String>,
}

/// Why the suite does not hold.
#[derive(Default)]
pub struct Objection {
    /// What follows the command in a sentence: "fails: test_a".
    pub clause: String,
    pub output: Option<String>,
    pub fix: Option<String>,
    /// A run is wanted that this look may not make.
    pub is_pending: bool,
}

impl Objection {
    fn new(clause: impl Into<String>) -> Self {
        Self { clause: clause.into(), ..Self::default() }
    }

    fn pending() -> Self {
        Self { is_pending: true, ..Self::new("has not yet been compared with a run on the base") }
    }
}

/// `accounts` asks that the base's tests be accounted for even at the cost of a scratch run.
pub fn judge(
    runs: &TestRuns<'_>,
    selected: &Selected,
    work: &Work<'_>,
    accounts: bool,
) -> Result<Report> {
    let mut report = Report::default();
    let Some(mut head) = runs.here(&selected.invocation)? else {
        report.objection = Some(Objection::new("has not run on this tree"));
        return Ok(report);
    };
    if let Some(fault) = &head.fault {
        report.objection = Some(Objection { output: quote(&head, &[]), ..Objection::new(fault) });
    } else if !head.passed() && !head.ledger.found_no_tests {
        report.objection = excuses::object(runs, selected, work, &mut head, &mut report.excused)?;
    }
    report.excused.extend(flaky_names(&head).map(|name| (name, Excuse::Flaky)));
    if report.objection.is_none() {
        accounting::account(runs, selected, work, &head, accounts, &mut report)?;
    }
    if report.objection.is_none() && head.ledger.found_no_tests && !head.passed() {
        report.remarks.push(format!("`{}` finds no tests, so it shows nothing", selected.shown));
    }
    report.run = Some(head);
    Ok(report)
}

pub fn flaky_names(run: &CommandRun) -> impl Iterator<Item = String> {
    run.flaky.iter().filter_map(|label| label.splitn(3, '\t').nth(2)).map(str::to_owned)
}

/// The assertions of these failures, or else the useful part of the output; then where all of it is.
pub fn quote(run: &CommandRun, failures: &[Entry]) -> Option<String> {
    let detailed = failures.iter().filter(|test| !test.detail.is_empty()).take(MAX_QUOTED);
    let mut parts: Vec<String> =
        detailed.map(|test| format!("{}: {}", test.name, test.detail)).collect();
    if parts.is_empty() && !run.tail.is_empty() {
        parts.push(run.tail.clone());
    }
    parts.extend(run.log.iter().map(|log| format!("{WHOLE_LOG}{log}")));
    (!parts.is_empty()).then(|| parts.join("\n"))
}

pub fn some_names(tests: &[Entry]) -> String {
    text::some_of(&tests.iter().map(|test| &test.name).collect::<Vec<_>>(), 3)
}
