//! `next`, `enter` and `close`: takes an item forward one step at a time, until it is where the
//! caller wants it or a gate refuses.

use super::arrive::run_scaffold_commands;
use super::closure::Closure;
use super::go_back::{Approvals, go_back};
use super::goal::Goal;
use super::step::{Step, take_step};
use super::transition::{Journey, Transition, describe_move, report_moves_so_far};
use crate::app::project::Project;
use crate::app::{assess, claims, gates, items, notes};
use crate::cycle::position::{self, Position};
use crate::error::{Code, Error, Result};
use crate::work::item::Item;

/// Passes every phase that holds, and at most one node.
pub fn next(project: &Project, name: Option<&str>) -> Result<Transition> {
    let name = claims::named_or_current(project, name)?;
    advance(project, &name, Goal::Next).map_err(gates::with_gate)
}

/// Passes every node that holds; it succeeds only if the item is then complete.
pub fn close(project: &Project, name: Option<&str>, closure: Closure<'_>) -> Result<Transition> {
    let name = claims::named_or_current(project, name)?;
    let closure = closure.as_it_applies_to(project, &name)?;
    advance(project, &name, Goal::Close(closure)).map_err(gates::with_gate)
}

/// Goes forward to `target` through its gates, or back to it for a reason.
pub fn enter(
    project: &Project,
    name: &str,
    target: &str,
    reason: Option<&str>,
) -> Result<Transition> {
    let (item, target) = find_with_target(project, name, target)?;
    let moved = match project.position(&item) {
        Ok(here) if here.order() < target.order() => item
            .require_open()
            .and_then(|()| position::refuse_skipping(&item, here, target))
            .and_then(|()| advance(project, &item.id, Goal::Enter(target))),
        _ => claims::with_remote_claim(project, &item.id, None, || {
            go_back(project, &item.id, target, reason, Approvals::Stand)
        }),
    };
    moved.map_err(gates::with_gate)
}

/// Goes back to `target`, or stays there, and withdraws the approvals that lie ahead of it.
pub fn reject(
    project: &Project,
    name: &str,
    target: &str,
    reason: Option<&str>,
) -> Result<Transition> {
    let (item, target) = find_with_target(project, name, target)?;
    if project.position(&item).is_ok_and(|here| here.order() < target.order()) {
        // It may well have, in another worktree.
        claims::require_access(project, &item)?;
        let message = format!("{} has not reached {}", item.id, target.label());
        return Err(Error::input(Code::Usage, message).hint("`--unapprove` is for going back"));
    }
    claims::with_remote_claim(project, &item.id, None, || {
        go_back(project, &item.id, target, reason, Approvals::Withdrawn)
    })
    .map_err(gates::with_gate)
}

fn find_with_target<'p>(
    project: &'p Project,
    name: &str,
    target: &str,
) -> Result<(Item, Position<'p>)> {
    project.checked_catalog()?;
    let item = claims::find_here(project, name)?;
    let target = Position::named(position::route_of(project.workflow()?, &item), target)?;
    Ok((item, target))
}

pub fn advance(project: &Project, name: &str, goal: Goal<'_>) -> Result<Transition> {
    let claiming = match goal {
        Goal::Start { claiming, .. } => Some(claiming),
        Goal::Next | Goal::Enter(_) | Goal::Close(_) => None,
    };
    let moved =
        claims::with_remote_claim(project, name, claiming, || take_steps(project, name, goal));
    if moved.as_ref().is_err_and(|error| error.code == Code::Blocked) {
        claims::warn_of_blockers_elsewhere(project, name)?;
    }
    moved
}

/// Each step is an edit of its own, so those before a refusal stand.
fn take_steps(project: &Project, name: &str, goal: Goal<'_>) -> Result<Transition> {
    let mut journey = Journey::default();
    let mut name = name.to_owned();
    loop {
        let earlier_step = journey.step.clone();
        let mut item = match take_step(project, &name, goal, &mut journey)? {
            Step::Moved(item) => item,
            Step::Stayed(item) => return describe_move(project, &item, journey),
            Step::Refused(item, error) => {
                let error = notes::with_recalled(error, &journey.recalled);
                report_moves_so_far(project, &item, &mut journey);
                return Err(error
                    .detail("recalled", journey.recalled)
                    .detail("item", items::view_of(project, &item)?)
                    .detail("created", journey.created));
            }
        };
        if item.is_open() {
            journey.created.extend(run_scaffold_commands(project, &mut item)?);
        }
        let has_arrived = match goal {
            _ if !item.is_open() => true,
            Goal::Start { .. } | Goal::Next => journey.changed_node,
            Goal::Enter(target) => project.position(&item)?.order() >= target.order(),
            Goal::Close(_) => false,
        };
        if has_arrived {
            return describe_move(project, &item, journey);
        }
        // Each node on the way gets the assessment that a `next` of its own would have made.
        if journey.changed_node
            && journey.step != earlier_step
            && let Some((from, to)) = &journey.step
        {
            assess::assess_move(project, &item, from, to, Vec::new());
        }
        name = item.id.to_string();
    }
}
