//! A hand edit of `current_node`, before it is made. `after_tool` then turns it into a real move.

use std::iter::successors;

use crate::app::project::Project;
use crate::app::{claims, gates};
use crate::cycle::position::{self, Position};
use crate::error::{Error, Kind, Result};
use crate::guard::work_file::HandMove;
use crate::store::state;
use crate::work::item::Item;
use crate::work::key::Key;

/// A new `current_node` stands if `enter` would take the item there on the evidence at hand.
pub fn admit_hand_move(project: &Project, before: &Item, hand_move: HandMove) -> Result<()> {
    let HandMove { mut edited, target } = hand_move;
    let here = project.position(before)?;
    if here.node().name.eq_ignore_ascii_case(&target) {
        return Ok(());
    }
    before.require_open()?;
    claims::require_access(project, before)?;
    let as_denial = |error: Error| Error { kind: Kind::Refused, ..error };
    let target = Position::named(here.route, &target).map_err(as_denial)?;
    if target.order() > here.order() {
        position::refuse_skipping(before, here, target)?;
        // The same edit may fill what the gate asks for.
        edited.set(Key::CurrentNode, here.node().name.as_str())?;
        let phases = successors(Some(here), Position::following);
        for phase in phases.take_while(|phase| phase.order() < target.order()) {
            let gate = gates::gate_at_hand(project, &edited, phase)?;
            if !gate.passed {
                return Err(gates::refusal(before, phase, &gate, &format!("next {}", before.id)));
            }
        }
    }
    if target.node().edits_code() {
        claims::require_sole_coder(project, before)?;
    }
    note_origin(project, before)
}

/// An item with no history has only `current_node` to say where it was, so that is kept.
fn note_origin(project: &Project, item: &Item) -> Result<()> {
    if !item.history().is_empty() {
        return Ok(());
    }
    let from = project.position(item)?.node().name.clone();
    state::write(&project.repo.local_dir(), &origin_file(item), &from)
}

pub fn origin_file(item: &Item) -> String {
    format!("guard/origin-{}.json", item.id.file_name())
}
