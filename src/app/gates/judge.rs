//! Looks at an item's gate.

use super::GateFacts;
use crate::app::project::Project;
use crate::cycle::gate::Gate;
use crate::cycle::inspection::{Commands, Inspection};
use crate::cycle::position::Position;
use crate::error::Result;
use crate::work::item::Item;

pub fn inspect<'a>(
    project: &'a Project,
    item: &'a Item,
    position: Position<'a>,
    commands: Commands<'a>,
) -> Result<Inspection<'a>> {
    Ok(Inspection::new(
        &project.workspace,
        project.workflow()?,
        GateFacts::of(project),
        item,
        position,
        commands,
    ))
}

/// The gate on the evidence at hand. No command is run.
pub fn gate_at_hand(project: &Project, item: &Item, position: Position<'_>) -> Result<Gate> {
    Ok(inspect(project, item, position, Commands::AtHand)?.gate())
}
