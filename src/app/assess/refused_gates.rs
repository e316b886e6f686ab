//! Tells the monitor of each refused gate, and of each session that left one unmet.

use super::marks::{gate_state, progress_mark};
use crate::app::project::Project;
use crate::cycle::checks::section::is_about_closure;
use crate::cycle::gate::{Gate, Verdict};
use crate::monitor::ledger::Ledger;
use crate::monitor::signal::Indicator;
use crate::monitor::standstill::{Shortfall, Standstill};
use crate::monitor::steps::headline;
use crate::work::item::Item;

/// A `check` and then a `next` make two failures in honest work, so only the third is remarked on.
const REMARKED_FAILURE: usize = 3;

/// Waiting on a person or on another item is no attempt, and is not counted.
pub fn observe_gate(project: &Project, item: &Item, gate: &Gate) {
    let local = project.repo.local_dir();
    let mut ledger = Ledger::load(&local, &item.id);
    let own = gate.unmet().filter(|verdict| !verdict.waits_for_person);
    match own.min_by_key(|verdict| is_about_closure(verdict.reason())) {
        Some(unmet) if !gate.is_blocked() => {
            ledger.standstill.note_mark(progress_mark(item));
            let was_still = stands_still(&ledger);
            let shortfall = shortfall_of(project, gate, unmet);
            let times = ledger.gate_failed(gate_state(project, item), &shortfall);
            let remark = if times == REMARKED_FAILURE {
                Some("has failed three times with nothing changed")
            } else if stands_still(&ledger) && !was_still {
                Some("fails in the same way, change after change")
            } else {
                None
            };
            if let Some(remark) = remark {
                project.warn(format!("this gate {remark}; run `sprag assess {}`", item.id));
            }
        }
        _ if ledger.failed_state().is_none() && ledger.standstill == Standstill::default() => {
            return;
        }
        _ => {
            ledger.clear_gate();
            ledger.standstill = Standstill::default();
        }
    }
    ledger.save(&local).unwrap_or_else(|error| project.warn(error.message));
}

/// A session of `sprag run` has ended with `lack` unmet. `tokens` is all that has been spent.
pub fn observe_session(project: &Project, item: &Item, tokens: u64, lack: &str) {
    let local = project.repo.local_dir();
    let mut ledger = Ledger::load(&local, &item.id);
    ledger.standstill.note_mark(progress_mark(item));
    ledger.standstill.session_ended(tokens, lack);
    ledger.standstill.state = gate_state(project, item);
    ledger.save(&local).unwrap_or_else(|error| project.warn(error.message));
}

fn stands_still(ledger: &Ledger) -> bool {
    ledger.standstill.indicators().iter().any(Indicator::is_strong)
}

fn shortfall_of(project: &Project, gate: &Gate, first: &Verdict) -> Shortfall {
    let error = headline(first.output.as_deref().unwrap_or_default());
    let mut shortfall = Shortfall {
        tree: project.workspace.tree().map(|tree| tree.hash()).unwrap_or_default(),
        message: format!("{} {error}", first.reason()),
        ..Shortfall::default()
    };
    for verdict in gate.unmet().filter(|verdict| !verdict.waits_for_person) {
        shortfall.lacks.push(format!("{} {}", verdict.name, verdict.reason()));
        if let Some(output) = &verdict.output {
            shortfall.output.extend([output, "\n"]);
        }
    }
    let mut failed = Vec::new();
    for (_, run) in project.workspace.fresh_runs() {
        if run.tree == shortfall.tree {
            failed.extend(run.ledger.failures().iter().map(|test| test.label()));
        }
    }
    failed.sort();
    shortfall.lacks.extend(failed);
    shortfall
}
