//! Tells the monitor of each refused gate, so that it can see one fail again with nothing changed.

use super::marks::gate_state;
use crate::app::project::Project;
use crate::cycle::gate::Gate;
use crate::monitor::ledger::Ledger;
use crate::work::item::Item;

/// A `check` and then a `next` make two failures in honest work, so only the third is remarked on.
const REMARKED_FAILURE: usize = 3;

/// Waiting on a person or on another item is no attempt, and is not counted.
pub fn observe_gate(project: &Project, item: &Item, gate: &Gate) {
    let local = project.repo.local_dir();
    let mut ledger = Ledger::load(&local, &item.id);
    match gate.unmet().find(|verdict| !verdict.waits_for_person) {
        Some(unmet) if !gate.is_blocked() => {
            let output = unmet.output.as_deref().unwrap_or_default();
            if ledger.gate_failed(gate_state(project, item), &unmet.message, output)
                == REMARKED_FAILURE
            {
                project.warn(format!(
                    "this gate has failed three times with nothing changed; run `sprag assess {}`",
                    item.id
                ));
            }
        }
        _ if ledger.failed_state().is_some() => ledger.clear_gate(),
        _ => return,
    }
    ledger.save(&local).unwrap_or_else(|error| project.warn(error.message));
}
