//! `check`: the gate, with its commands run, and no move.

use serde::Serialize;

use super::guidance::next_command;
use super::spike::keep_spike_diff;
use crate::app::project::Project;
use crate::app::{assess, claims, gates, items, notes};
use crate::cycle::gate::Gate;
use crate::error::Result;
use crate::work::id::ItemId;

#[derive(Debug, Serialize)]
pub struct Checked {
    pub slug: ItemId,
    /// `plan`, or `implement:tests`.
    pub place: String,
    pub gate: Gate,
    /// What to run now, in words.
    #[serde(skip)]
    pub next_command: String,
}

/// The gate, without moving the item.
pub fn check(project: &Project, name: Option<&str>) -> Result<Checked> {
    project.checked_catalog()?;
    let mut item = claims::find_here(project, &claims::named_or_current(project, name)?)?;
    claims::warn_of_older_copy(project, &item);
    let mut position = items::position_to_move_from(project, &item)?;
    claims::renew_lease(project, &item);
    let mut gate = gates::gate_at_hand(project, &item, position)?;
    let mut recalled = Vec::new();
    if gate.wants_run() && project.may_run_commands() {
        recalled = gates::gather_evidence(project, &item, position)?;
        item = project.find(&item.id)?;
        position = items::position_to_move_from(project, &item)?;
        gate = gates::gate_at_hand(project, &item, position)?;
    }
    if item.is_spike() {
        let mut edit = project.begin_edit()?;
        keep_spike_diff(&mut edit, &mut item)?;
        edit.commit()?;
    }
    if !gate.excused.is_empty() {
        let mut edit = project.begin_edit()?;
        gates::file_excused(&mut edit, &item, &gate);
        edit.commit()?;
    }
    assess::observe_gate(project, &item, &gate);
    gates::note_what_it_asks(project, &item, &gate);
    for rule in notes::unheard_rules(project, &item) {
        project.warn(format!("recalled {}", rule.line()));
    }
    if !gate.passed {
        return Err(notes::with_recalled(
            gates::refusal(&item, position, &gate, &format!("{} {}", position.verb(), item.id)),
            &recalled,
        ));
    }
    recalled.iter().for_each(|hit| project.warn(notes::seen_before(hit)));
    let there =
        claims::command_there(project, &item, "check").map(|command| format!("run `{command}`"));
    Ok(Checked {
        next_command: there.unwrap_or_else(|| next_command(project, &item, position)),
        slug: item.id,
        place: position.label(),
        gate,
    })
}
