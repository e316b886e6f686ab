//! `drop`: ends an item that will not be done.

use super::finish::{end_item, required_reason};
use super::still_wanted::{self, Doubt};
use super::transition::{Journey, Transition, describe_move};
use crate::app::project::Project;
use crate::app::{claims, gates, items};
use crate::cycle::runs::Seat;
use crate::error::Result;
use crate::store::text;
use crate::work::fields::Status;
use crate::work::item::Item;
use crate::work::key::Key;

/// Archives an item that will not be done.
pub fn drop_item(project: &Project, name: &str, reason: &str) -> Result<Transition> {
    let reason = required_reason(reason)?;
    // A person may drop an item whoever holds it.
    if project.caller.is_agent() {
        return claims::with_remote_claim(project, name, None, || {
            archive_item(project, name, reason)
        })
        .map_err(gates::with_gate);
    }
    archive_item(project, name, reason).inspect(|_| claims::send_queued(project))
}

fn archive_item(project: &Project, name: &str, reason: &str) -> Result<Transition> {
    let mut edit = project.begin_edit()?;
    let mut item = claims::find_locked(&edit, name)?;
    item.require_open()
        .and_then(|()| require_droppable(project, &item))
        .map_err(gates::with_gate)?;
    // Parking clears the record of its changes.
    let has_coded = project.position(&item).is_ok_and(|at| at.has_reached_code(&item.history()));
    let was_closed = item.is_amended() && (has_coded || !item.evidence().changes.is_empty());
    if was_closed {
        project.warn(format!(
            "this takes out none of the code with which {0} once closed; if a run landed it, take it out with `sprag reject {0} --reason R`",
            item.id
        ));
    }
    let step = Some((item.node().unwrap_or_default(), Status::Archived.name().to_owned()));
    item.set(Key::Resolution, reason)?;
    let unblocked = Some(end_item(&mut edit, &mut item, Status::Archived)?);
    // A run takes an agent's drop back, and the questions would stay.
    if !project.caller.is_agent() {
        for child in item.evidence().children {
            still_wanted::ask(&mut edit, &child.id, Doubt::DroppedWith(&item.id))?;
        }
    }
    edit.commit()?;
    warn_of_open_children(project, &item)?;
    let changed = Vec::from_iter(item.evidence().changes.into_keys());
    // A run keeps the code of its own worktrees under a ref.
    if !was_closed && !changed.is_empty() && Seat::of(&project.repo).is_none() {
        project.warn(format!("its changes to {} stay in the worktree", text::some_of(&changed, 4)));
    }
    describe_move(project, &item, Journey { step, unblocked, ..Journey::default() })
}

/// Those of a breakdown are asked about instead.
fn warn_of_open_children(project: &Project, item: &Item) -> Result<()> {
    let (graph, planned) = (project.catalog()?.graph()?, item.evidence().children);
    let mut open = graph.descendants(&item.id);
    open.retain(|id| {
        graph.status(id).is_some_and(Status::is_open)
            && planned.iter().all(|child| child.id != **id)
    });
    if !open.is_empty() {
        project.warn(format!("the items below it stay open: {}", text::some_of(&open, 4)));
    }
    Ok(())
}

fn require_droppable(project: &Project, item: &Item) -> Result<()> {
    if !project.caller.is_agent() {
        return Ok(());
    }
    claims::require_access(project, item)?;
    // The run takes this back, and parks the item for a person.
    if Seat::of(&project.repo).is_some() && project.claims().is_held_here(&item.id) {
        return Ok(());
    }
    let graph = project.catalog()?.graph()?;
    // Its descendants would shed the blockers that they have through it.
    let sheds = if graph.open_blockers(&item.id).is_empty() {
        Vec::new()
    } else {
        graph.descendants(&item.id)
    };
    if items::any_started(project, &[graph.waiters(&item.id), sheds].concat()) {
        project.require_person(
            "drop the blocker of a started item",
            &format!("sprag drop {} --reason R", item.id),
        )?;
    }
    Ok(())
}
