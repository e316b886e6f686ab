//! Compares a run with the base's. That comes from a real checkout if one has run the check on the
//! base's tree, and otherwise from a scratch checkout, which is believed only after its controls.

use super::check::Prepared;
use super::matching::{self, Sources};
use super::reading::Finding;
use super::texts::Texts;
use super::{Report, listing, pending, why_unreadable};
use crate::cycle::runs::{CommandRun, File, Files, Variant};
use crate::cycle::suite::{self, Objection, SET_SETUP, TestRuns};
use crate::error::Result;
use crate::store::tree::{ABSENT, Change, Changes};

const NOT_COMPARED: &str = "has not yet been compared with a run on the base";

/// One check on one change.
pub struct Trial<'a> {
    pub runs: &'a TestRuns<'a>,
    pub prepared: &'a Prepared,
    pub texts: Texts<'a>,
    /// The run in the user's checkout.
    head: &'a CommandRun,
}

struct Comparison {
    report: Report,
    /// How many findings only the base has.
    gone: usize,
}

impl<'a> Trial<'a> {
    pub fn new(
        runs: &'a TestRuns<'a>,
        prepared: &'a Prepared,
        changes: &'a Changes,
        head: &'a CommandRun,
    ) -> Self {
        Self { runs, prepared, texts: Texts::new(runs.workspace, changes), head }
    }

    /// What `run` holds against the change.
    pub fn compare(&self, run: &CommandRun) -> Result<Report> {
        if run.passed() {
            return Ok(Report::default());
        }
        let found = match self.readable(run) {
            Ok(found) if found.is_empty() => return Ok(Report::default()),
            Ok(found) => found,
            Err(clause) => {
                let output = suite::quote(run, &[]);
                return Ok(Report::objecting(Objection { clause, output, ..Objection::default() }));
            }
        };
        let workspace = self.runs.workspace;
        let tree = workspace.tree()?.hash_without(self.texts.changes);
        let stored = workspace.base_record(&self.prepared.on_base.key, &tree);
        let known = stored.and_then(|base| self.against(run, &found, &base).ok());
        match known {
            Some(known) if self.is_explained(&known.report) => Ok(known.report),
            // The tool may have been upgraded since the stored run, which a new run would show.
            Some(known) => Ok(self.in_scratch(run, &found)?.unwrap_or(known.report)),
            None => {
                Ok(self.in_scratch(run, &found)?.unwrap_or_else(|doubt| not_judged(found, doubt)))
            }
        }
    }

    /// All that a run found, or else why that is not known. sprag's own files are not the change's.
    pub fn readable(&self, run: &CommandRun) -> Result<Vec<Finding>, String> {
        if let Some(why) = why_unreadable(run) {
            return Err(why);
        }
        let findings = run.findings.clone().unwrap_or_default();
        let paths = &self.runs.workspace.config.paths;
        Ok(findings.list.into_iter().filter(|found| !paths.is_own(&found.path)).collect())
    }

    /// Whether the check cannot be read on the base either.
    pub fn never_worked(&self) -> Result<bool> {
        let base = self.runs.in_scratch(&self.prepared.on_base, self.without_changes())?;
        Ok(base.is_some_and(|base| self.readable(&base).is_err()))
    }

    fn without_changes(&self) -> Variant<'a> {
        Variant::Without(self.texts.changes)
    }

    fn against(
        &self,
        run: &CommandRun,
        found: &[Finding],
        base: &CommandRun,
    ) -> Result<Comparison, String> {
        let paths = |is_meant: fn(&Change) -> bool| {
            let meant = self.texts.changes.iter().filter(|(_, change)| is_meant(change));
            meant.map(|(path, _)| path.as_str()).collect()
        };
        let sources = Sources {
            before: &|path| self.texts.before(path),
            after: &|path| self.texts.after(path),
            changed: paths(|_| true),
            removed: paths(|change| change.after == ABSENT),
            added: paths(|change| change.before == ABSENT),
        };
        let matched = matching::pair(&self.readable(base)?, found, &sources);
        let mut report = Report::of_findings(found.len() - matched.new.len(), matched.new);
        if report.objection.is_none() && self.has_failed_worse(run, found, base) {
            let [now, then] = [run, base].map(|run| run.exit.unwrap_or_default());
            report.objection = Some(Objection {
                clause: format!("exits {now} where the base exits {then}, and no finding says why"),
                output: suite::quote(run, &[]),
                ..Objection::default()
            });
        }
        Ok(Comparison { report, gone: matched.gone })
    }

    /// Tools exit with a higher status for a fault of their own than for findings.
    fn has_failed_worse(&self, run: &CommandRun, found: &[Finding], base: &CommandRun) -> bool {
        let names_own_files = run.findings.as_ref().is_some_and(|all| all.list.len() > found.len());
        // tsc exits 1 or 2 for the same errors, by whether it wrote its cache.
        let is_tsc = run.exit == Some(2) && found.iter().all(|it| it.message.contains("error TS"));
        run.exit > base.exit && !names_own_files && !is_tsc
    }

    /// Whether the change is cause enough for the report, so that no second base is wanted.
    fn is_explained(&self, report: &Report) -> bool {
        let is_changed = |found: &Finding| self.texts.changes.contains_key(&found.path);
        report.objection.is_none() || (!report.new.is_empty() && report.new.iter().all(is_changed))
    }

    /// The report against a scratch checkout of the base, or why that cannot be believed.
    fn in_scratch(&self, run: &CommandRun, found: &[Finding]) -> Result<Result<Report, Objection>> {
        let (workspace, invocation) = (self.runs.workspace, &self.prepared.on_base);
        let (key, contents) = workspace.scratch_address(invocation, self.without_changes())?;
        let fits = |base: &CommandRun| {
            let comparison = self.against(run, found, base);
            comparison.is_ok_and(|it| it.gone == 0 && self.is_explained(&it.report))
        };
        let base = match workspace.base_record(&key, &contents).filter(fits) {
            Some(stored) => Some(stored),
            None => self.runs.in_scratch(invocation, self.without_changes())?,
        };
        let Some(base) = base else { return Ok(Err(pending(NOT_COMPARED))) };
        let Comparison { report, gone } = match self.against(run, found, &base) {
            Ok(comparison) => comparison,
            Err(why) => {
                let clause = format!("on the base it {why}");
                let broken = Objection { clause, ..Objection::default() };
                return Ok(Err(self.doubt_build()?.unwrap_or(broken)));
            }
        };
        let doubt = if gone > 0 {
            // A checkout that lacks the dependencies finds much that the user's does not.
            self.doubt_build()?
        } else if self.finds_as_the_head(&base) {
            self.doubt_own_code(found)?
        } else {
            None
        };
        Ok(doubt.map_or(Ok(report), Err))
    }

    /// The same code must give the same findings in a scratch checkout as in the user's.
    pub fn doubt_build(&self) -> Result<Option<Objection>> {
        let Some(control) = self.runs.in_scratch(&self.prepared.on_head, Variant::Same)? else {
            return Ok(Some(pending(NOT_COMPARED)));
        };
        let is_alike = self.finds_as_the_head(&control);
        Ok((!is_alike).then(|| suite::not_built(&control, "the same code gives other findings")))
    }

    /// With the files that have findings taken away, a scratch checkout must not find the same.
    fn doubt_own_code(&self, found: &[Finding]) -> Result<Option<Objection>> {
        let repo = &self.runs.workspace.repo;
        let present = found.iter().filter(|found| repo.path(&found.path).is_file());
        let absent = File { bytes: None, is_executable: false };
        let files: Files = present.map(|found| (found.path.clone(), absent.clone())).collect();
        if files.is_empty() {
            return Ok(None);
        }
        let Some(control) = self.runs.in_scratch(&self.prepared.on_head, Variant::With(&files))?
        else {
            return Ok(Some(pending(NOT_COMPARED)));
        };
        Ok(self.finds_as_the_head(&control).then(|| Objection {
            clause: "a scratch checkout does not check its own code".into(),
            fix: Some(SET_SETUP.into()),
            ..Objection::default()
        }))
    }

    fn finds_as_the_head(&self, run: &CommandRun) -> bool {
        let outline = |run: &CommandRun| {
            let found = self.readable(run).ok()?.into_iter();
            let mut all: Vec<_> =
                found.map(|it| (matching::wording(&it), it.path, it.line)).collect();
            all.sort();
            Some(all)
        };
        outline(run) == outline(self.head)
    }
}

/// With no base to go by, no finding is excused and none is called new.
fn not_judged(found: Vec<Finding>, doubt: Objection) -> Report {
    if doubt.is_pending {
        return Report::objecting(doubt);
    }
    let scratch = doubt.output.map(|output| format!("\nin the scratch checkout:\n{output}"));
    Report::objecting(Objection {
        clause: format!("has findings, and whether they are new is not judged: {}", doubt.clause),
        output: Some(listing(&found) + &scratch.unwrap_or_default()),
        ..doubt
    })
}
