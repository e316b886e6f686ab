//! The project's checks as built-in criteria, one each: which gates have them, and their verdicts.

use super::children;
use super::evidence::{self, CommandPlace};
use super::tests::Want;
use crate::cycle::criterion::Recheck;
use crate::cycle::gate::Verdict;
use crate::cycle::inspection::Inspection;
use crate::cycle::lint::{self, Base, Check};
use crate::cycle::position::Position;
use crate::cycle::scope::EditScope;
use crate::cycle::workflow::{Phase, Route};
use crate::error::Result;
use crate::store::config::Config;
use crate::store::text;

/// The checks that the gate at `here` has, if the item has changed anything.
pub fn at(config: &Config, here: Position<'_>) -> Vec<Check> {
    let mending = mending_phases(here.route);
    let is_here = mending.iter().any(|phase| phase.order() == here.order());
    let is_the_end = here.following().is_none() && !mending.is_empty();
    if is_here || is_the_end { Check::all(config) } else { Vec::new() }
}

/// The checks that this gate must judge.
pub fn due(inspection: &Inspection<'_>) -> Vec<Check> {
    let all = Check::all(&inspection.workspace.config);
    // Children that each passed a check may fail it together.
    if !all.is_empty() && !matches!(children::merged_work(inspection), Ok(None)) {
        return all;
    }
    let checks = at(&inspection.workspace.config, inspection.position);
    // Changes that cannot be read are no reason to skip a check.
    let is_idle = || inspection.changes().is_ok_and(|changes| changes.is_empty());
    if checks.is_empty() || inspection.plan().is_spiking || is_idle() { Vec::new() } else { checks }
}

/// The phases in which the code is written and can still be mended. None comes before a failing
/// run, since a test may rightly name code that does not exist yet.
fn mending_phases(route: &Route) -> Vec<Position<'_>> {
    let mut phases: Vec<Position<'_>> = Position::all(route).collect();
    // With no `edit` list anything may change, but a backlog is no place for work.
    phases.retain(|at| match &at.phase().edit[..] {
        [] => at.node_index > 0 || route.nodes.len() == 1,
        edit => edit.iter().any(EditScope::may_change_code),
    });
    let last = phases.iter().rfind(|at| !at.node().optional).map(Position::order);
    // In the last phase, a command that must fail is a search that must find nothing.
    let is_failing_run = |at: &Position<'_>| {
        let is_only_red = at.phase().wants_tests(Want::Fail) && !at.phase().wants_tests(Want::Pass);
        is_only_red || (has_failing_command(at.phase()) && Some(at.order()) < last)
    };
    if let Some(failing) = phases.iter().rposition(is_failing_run) {
        phases.drain(..=failing);
    }
    // A pattern may stand for tests, so a phase has to show that it is for code, or be the last.
    phases.retain(|at| {
        at.phase().edit.contains(&EditScope::Code)
            || at.phase().wants_tests(Want::Pass)
            || Some(at.order()) == last
    });
    phases
}

fn has_failing_command(phase: &Phase) -> bool {
    let mut checks = phase.criteria.iter().map(|criterion| &criterion.check);
    checks.any(|check| check.runs_command() && check.recheck() == Recheck::Attest)
}

pub fn judge(inspection: &Inspection<'_>, check: &Check) -> Result<Verdict> {
    let (changes, item) = (inspection.changes()?, inspection.item);
    let commit = item.evidence().base.and_then(|base| base.commit);
    let merged = children::merged_work(inspection)?;
    let base = match &merged {
        Some(merged) => Base { changes: &merged.changes, commit: merged.commit.as_deref() },
        None => Base { changes: &changes, commit: commit.as_deref() },
    };
    evidence::with_evidence(inspection, |runs| {
        let mut report = lint::judge(runs, check, base)?;
        if report.objection.is_none()
            && report.old > 0
            && let Some(changes) = inspection.changes_of_amendment()?
        {
            report =
                lint::judge(runs, check, Base { changes: &changes, commit: commit.as_deref() })?;
        }
        let summary = report.summary(check);
        let Some(objection) = report.objection else { return Ok(Verdict::met(summary)) };
        let is_pending = objection.is_pending;
        let place = CommandPlace::of_check(inspection.workspace, &check.name);
        let verdict = place.objection(&check.command, objection);
        if is_pending {
            return Ok(verdict);
        }
        let mut steps = Vec::new();
        if merged.is_none() {
            steps.extend(way_back(inspection));
        }
        steps.push(verdict.fix.clone().unwrap_or_else(|| match merged {
            Some(_) => children::mend_under_new_child(item),
            None => "mend that".into(),
        }));
        let waiver = format!("`sprag waive {} {} --reason R`", item.id, check.criterion());
        Ok(verdict.fix(format!("{}, or have a person run {waiver}", steps.join(" and "))))
    })
}

/// The command that reopens the code, where this phase may not edit it.
fn way_back(inspection: &Inspection<'_>) -> Option<String> {
    let here = inspection.position;
    let last = mending_phases(here.route).into_iter().rfind(|at| !at.node().optional)?;
    let label = text::shell_quote(&last.label());
    (last.order() < here.order())
        .then(|| format!("run `sprag enter {} {label} --reason R`", inspection.item.id))
}
