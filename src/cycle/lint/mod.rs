//! The project's checks: its linters and type checkers, of whose findings only the new ones block.
//! The gate asks about an item's changes, and `verify` about a whole branch.
//!
//! [`judge`] is the whole rule; start there.
//!
//! - `check`: one configured command, and what it is told of the change
//! - `reading`: runs it and finds the findings in its output, with `places` and `stops`
//! - `base`: gets the base's findings, and says whether they can be believed
//! - `matching`: tells old findings from new, by the `texts` of the files
//! - `settings`, `silencing`: what a change did to the checks themselves
//! - `detect`: the checks that a project has and has not turned on

mod base;
mod check;
mod detect;
mod matching;
mod places;
mod reading;
mod settings;
mod silencing;
mod stops;
mod texts;

use self::base::Trial;
use super::runs::{CommandRun, Variant};
use super::suite::{self, Objection, TestRuns};
use crate::error::Result;
use crate::store::text;
use crate::store::tree::Changes;

pub use self::check::Check;
pub use self::detect::{Suggestion, suggestions};
pub use self::reading::{Finding, Findings, run};
pub use self::silencing::weakenings;

/// The most findings that a refusal lists.
const MAX_LISTED: usize = 15;

/// What the working tree is compared with.
#[derive(Clone, Copy)]
pub struct Base<'a> {
    /// The base is the tree with these undone.
    pub changes: &'a Changes,
    /// The commit that they were made on.
    pub commit: Option<&'a str>,
}

#[derive(Default)]
pub struct Report {
    /// How many findings the base has too.
    pub old: usize,
    pub new: Vec<Finding>,
    /// `None` if the check holds.
    pub objection: Option<Objection>,
}

impl Report {
    fn objecting(objection: Objection) -> Self {
        Self { objection: Some(objection), ..Self::default() }
    }

    fn of_findings(old: usize, new: Vec<Finding>) -> Self {
        let objection = (!new.is_empty()).then(|| Objection {
            clause: format!("has {}", count(new.len(), "new finding")),
            output: Some(listing(&new)),
            ..Objection::default()
        });
        Self { old, new, objection }
    }

    /// What a check that holds has found, as a sentence.
    pub fn summary(&self, check: &Check) -> String {
        match self.old {
            0 => format!("`{}` finds nothing", check.command),
            old => format!("`{}` finds nothing new ({})", check.command, count(old, "old finding")),
        }
    }
}

/// Whether `check` holds on the working tree against `base`. One that exits 0 costs that one run,
/// unless the change touched the settings of checks.
pub fn judge(runs: &TestRuns<'_>, check: &Check, base: Base<'_>) -> Result<Report> {
    let prepared = check.prepare(runs, base)?;
    let Some(head) = runs.here(&prepared.on_head)? else {
        return Ok(Report::objecting(pending("has not run on this tree")));
    };
    let trial = Trial::new(runs, &prepared, base.changes, &head);
    let report = trial.compare(&head)?;
    if report.objection.is_some() {
        return Ok(report);
    }
    Ok(under_old_settings(&trial, check)?.map_or(report, Report::objecting))
}

/// Why `run` does not tell all that its check finds, as what follows the command in a sentence.
pub fn why_unreadable(run: &CommandRun) -> Option<String> {
    run.fault.clone().or_else(|| run.findings.as_ref()?.gap.clone())
}

/// A change may not pass a check by switching it off, so its code must hold under the base's settings.
fn under_old_settings(trial: &Trial<'_>, check: &Check) -> Result<Option<Objection>> {
    let old_settings = settings::as_they_were(&trial.texts, check);
    if old_settings.is_empty() {
        return Ok(None);
    }
    let files = text::some_of(&old_settings.keys().collect::<Vec<_>>(), 3);
    let Some(run) = trial.runs.in_scratch(&trial.prepared.on_head, Variant::With(&old_settings))?
    else {
        return Ok(Some(pending(format!("has not yet run with {files} as before"))));
    };
    let Some(objection) = trial.compare(&run)?.objection else { return Ok(None) };
    if objection.is_pending {
        return Ok(Some(objection));
    }
    if let Some(doubt) = trial.doubt_build()? {
        let clause = format!("is not judged with {files} as before: {}", doubt.clause);
        return Ok(Some(Objection { clause, ..doubt }));
    }
    // The change may be what made the check work at all.
    if trial.readable(&run).is_err() && trial.never_worked()? {
        return Ok(None);
    }
    Ok(Some(Objection {
        clause: format!("holds only because {files} changed; without that it {}", objection.clause),
        output: objection.output.or_else(|| suite::quote(&run, &[])),
        fix: Some("mend what it finds under the old settings".into()),
        is_pending: false,
    }))
}

/// A run is wanted that this look may not make.
fn pending(clause: impl Into<String>) -> Objection {
    Objection { clause: clause.into(), is_pending: true, ..Objection::default() }
}

fn listing(findings: &[Finding]) -> String {
    let mut lines: Vec<String> = findings.iter().take(MAX_LISTED).map(Finding::to_string).collect();
    if findings.len() > MAX_LISTED {
        lines.push(format!("and {} more", findings.len() - MAX_LISTED));
    }
    lines.join("\n")
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
