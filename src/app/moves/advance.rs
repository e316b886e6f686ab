//! `start`, `next`, `enter` and `close`. All forward movement goes through [`App::pass_phase`], which
//! writes only with a [`Pass`] that was made under the lock.

use super::arrive::{arrive, ensure_visit_and_base, run_scaffold_commands};
use super::closure::{Closure, fill_closure};
use super::finish::complete;
use super::go_back::go_back;
use super::park::unpark;
use super::spike::keep_spike_diff;
use super::transition::{Journey, Transition, describe_move, report_moves_so_far};
use crate::app::claims::{self, Claiming};
use crate::app::project::Project;
use crate::app::{assess, gates, items, notes};
use crate::cycle::gate::{Gate, Pass};
use crate::cycle::position::Position;
use crate::error::{Code, Error, Result};
use crate::store::lock::Lock;
use crate::work::item::Item;

#[derive(Clone, Copy)]
pub enum Goal<'w> {
    /// Claim the item and leave the first node; `ahead` of its blockers, if that is not into code.
    Start {
        claiming: Claiming,
        ahead: bool,
    },
    /// Pass every phase that holds, up to the next node.
    Next,
    Enter(Position<'w>),
    Close,
}

impl Goal<'_> {
    fn verb(self) -> &'static str {
        match self {
            Self::Start { .. } => "start",
            Self::Next | Self::Enter(_) => "next",
            Self::Close => "close",
        }
    }
}

enum Step {
    Moved(Item),
    /// The goal needs no move.
    Stayed(Item),
    Refused(Item, Error),
}

pub fn next(project: &Project, name: Option<&str>) -> Result<Transition> {
    advance(project, &claims::named_or_current(project, name)?, Goal::Next)
        .map_err(gates::with_gate)
}

/// Passes every node that holds; it succeeds only if the item is then complete.
pub fn close(project: &Project, name: Option<&str>, closure: Closure<'_>) -> Result<Transition> {
    let name = claims::named_or_current(project, name)?;
    fill_closure(project, &name, closure)
        .and_then(|()| advance(project, &name, Goal::Close))
        .map_err(gates::with_gate)
}

/// Goes forward to `target` through its gates, or back to it for a reason.
pub fn enter(
    project: &Project,
    name: &str,
    target: &str,
    reason: Option<&str>,
) -> Result<Transition> {
    let item = project.checked_catalog()?.find(name, &*project.progress)?;
    let target =
        Position::named(crate::cycle::position::route_of(project.workflow()?, &item), target)?;
    let moved = match project.position(&item) {
        Ok(here) if here.order() < target.order() => item
            .require_open()
            .and_then(|()| refuse_skipping(&item, here, target))
            .and_then(|()| advance(project, &item.id, Goal::Enter(target))),
        _ => claims::with_remote_claim(project, &item.id, None, || {
            go_back(project, &item.id, target, reason)
        }),
    };
    moved.map_err(gates::with_gate)
}

pub fn advance(project: &Project, name: &str, goal: Goal<'_>) -> Result<Transition> {
    let claiming = if let Goal::Start { claiming, .. } = goal { Some(claiming) } else { None };
    let moved =
        claims::with_remote_claim(project, name, claiming, || pass_phases(project, name, goal));
    if moved.as_ref().is_err_and(|error| error.code == Code::Blocked) {
        claims::warn_of_blockers_elsewhere(project, name)?;
    }
    moved
}

fn pass_phases(project: &Project, name: &str, goal: Goal<'_>) -> Result<Transition> {
    let mut journey = Journey::default();
    let mut name = name.to_owned();
    loop {
        let earlier = journey.step.clone();
        let mut item = match pass_phase(project, &name, goal, &mut journey)? {
            Step::Moved(item) => item,
            Step::Stayed(item) => return describe_move(project, &item, journey),
            Step::Refused(item, _) if matches!(goal, Goal::Next) && journey.step.is_some() => {
                return describe_move(project, &item, journey);
            }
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
        let is_there = match goal {
            _ if !item.is_open() => true,
            Goal::Start { .. } | Goal::Next => journey.changed_node,
            Goal::Enter(target) => project.position(&item)?.order() >= target.order(),
            Goal::Close => false,
        };
        if is_there {
            return describe_move(project, &item, journey);
        }
        if let Some((from, to)) =
            journey.step.as_ref().filter(|_| journey.changed_node && journey.step != earlier)
        {
            assess::assess_move(project, &item, from, to, Vec::new());
        }
        name = item.id;
    }
}

/// Tries to pass one phase. Commands run with the lock released, and all is judged again after.
fn pass_phase(
    project: &Project,
    name: &str,
    goal: Goal<'_>,
    journey: &mut Journey,
) -> Result<Step> {
    let mut may_baseline = project.may_run_commands();
    let mut may_gather = project.may_run_commands() && !gather_ahead(project, name, goal, journey)?;
    loop {
        let lock = project.lock()?;
        let is_starting = matches!(goal, Goal::Start { .. }) && journey.step.is_none();
        let (mut item, here) =
            project.answer_checked(|| find_movable(project, name, goal, is_starting))?;
        claims::renew_claim(project, &lock, &item);
        if let (Goal::Start { ahead, .. }, true) = (goal, is_starting) {
            if here.node_index > 0 || here.following().is_none() {
                return resume(project, &lock, item, here, ahead);
            }
            unpark(project, &mut item)?;
        }
        if item.parking().is_some() {
            let hint = format!("run `sprag start {}` to bring its changes back", item.id);
            return Err(Error::refused(Code::Parked, format!("{} is parked", item.id)).hint(hint));
        }
        keep_spike_diff(project, &lock, &mut item)?;
        let mut gate = gates::gate_at_hand(project, &item, here)?;
        let to = destination(here, goal);
        let could_go_ahead = matches!(goal, Goal::Start { .. })
            && to.is_some_and(|to| to.node().edits_only_prose_for(&item));
        if could_go_ahead && matches!(goal, Goal::Start { ahead: true, .. }) {
            gate = gate.ahead_of_blockers();
        }
        if gate.wants_run() && std::mem::take(&mut may_gather) {
            drop(lock);
            journey.recalled.extend(gates::gather_evidence(project, &item, here)?);
            if !matches!(goal, Goal::Start { .. }) {
                claims::confirm_on_remote(project, &item)?;
            }
            continue;
        }
        gates::file_excused(project, &lock, &item, &gate);
        let Some(pass) = gate.pass() else {
            drop(lock);
            // A `next` that has passed a phase stops at the following gate without failing.
            if !matches!(goal, Goal::Next) || journey.step.is_none() {
                assess::observe_gate(project, &item, &gate);
                gates::record_refusal(project, &item, here, &gate);
            }
            let mut error = gates::refusal(&item, here, &gate, goal.verb());
            if could_go_ahead && gate.is_blocked() {
                let ahead = format!(
                    "; to begin its documents meanwhile, run `sprag start {} --ahead`",
                    item.id
                );
                error.hint = error.hint.map(|hint| hint + &ahead);
            }
            return Ok(Step::Refused(item, error));
        };
        if let Some(to) =
            to.filter(|to| to.node_index != here.node_index && to.node().edits_code_for(&item))
        {
            claims::require_sole_coder(project, &item)?;
            let baselines = if std::mem::take(&mut may_baseline) {
                gates::baselines_due(project, &item, to)?
            } else {
                Vec::new()
            };
            if !baselines.is_empty() {
                drop(lock);
                gates::run_baselines(project, &baselines)?;
                continue;
            }
        }
        let taking = matches!(goal, Goal::Start { .. });
        cross_gate(project, &lock, &mut item, Crossing { here, to, pass, gate, taking }, journey)?;
        return Ok(Step::Moved(item));
    }
}

/// The item and its position, if this caller may move it.
fn find_movable<'p>(
    project: &'p Project,
    name: &str,
    goal: Goal<'_>,
    is_starting: bool,
) -> Result<(Item, Position<'p>)> {
    let item = project.find(name)?;
    let here = items::position_to_move_from(project, &item)?;
    match goal {
        Goal::Start { claiming, .. } if is_starting => {
            claims::require_claimable(project, &item, claiming)?
        }
        _ => claims::require_access(project, &item)?,
    }
    // Git is going to be asked for these, and has a core to spare while the files are checked.
    let _ = (project.actor(), project.workspace.tree());
    Ok((item, here))
}

/// Runs the commands that a step is going to want, and says whether it did. Every work file is
/// checked after them, so a check before them as well would only double the wait.
fn gather_ahead(
    project: &Project,
    name: &str,
    goal: Goal<'_>,
    journey: &mut Journey,
) -> Result<bool> {
    if matches!(goal, Goal::Start { .. }) || project.catalog()?.is_checked() {
        return Ok(false);
    }
    let item = project.find(name)?;
    let here = items::position_to_move_from(project, &item)?;
    let is_plain = item.parking().is_none() && !item.is_spike();
    if !is_plain || !here.phase().criteria.iter().any(|criterion| criterion.check.runs_command()) {
        return Ok(false);
    }
    claims::require_access(project, &item)?;
    if !gates::gate_at_hand(project, &item, here)?.wants_run() {
        return Ok(false);
    }
    claims::renew_claim(project, &project.lock()?, &item);
    journey.recalled.extend(gates::gather_evidence(project, &item, here)?);
    claims::confirm_on_remote(project, &item).map(|()| true)
}

/// `start` on an item that has left its first node only claims it.
fn resume(
    project: &Project,
    lock: &Lock,
    mut item: Item,
    here: Position<'_>,
    ahead: bool,
) -> Result<Step> {
    let may_go_ahead = ahead && here.node().edits_only_prose_for(&item);
    if !may_go_ahead && project.is_blocked(&item)? {
        let mut gate = gates::gate_at_hand(project, &item, here)?;
        gate.criteria.retain(|verdict| verdict.name == crate::cycle::checks::built_in::BLOCKERS);
        return Err(gates::refusal(&item, here, &gate, "start"));
    }
    if here.node().edits_code_for(&item) {
        claims::require_sole_coder(project, &item)?;
    }
    unpark(project, &mut item)?;
    ensure_visit_and_base(project, &mut item, here)?;
    items::scaffolder(project, here).apply_templates(&mut item)?;
    claims::claim(project, lock, &mut item, true)?;
    claims::save(project, lock, &mut item)?;
    Ok(Step::Stayed(item))
}

fn cross_gate(
    project: &Project,
    lock: &Lock,
    item: &mut Item,
    crossing: Crossing<'_>,
    journey: &mut Journey,
) -> Result<()> {
    let Crossing { here, to, pass, gate, taking } = crossing;
    let ends_node = to.is_none_or(|to| to.node_index != here.node_index);
    ensure_visit_and_base(project, item, here)?;
    pass.record(item, ends_node)?;
    journey.gate.extend(gate);
    journey.changed_node |= ends_node;
    let node = here.node().name.clone();
    let Some(to) = to else {
        journey.step = Some((node, "complete".into()));
        journey.unblocked = Some(complete(project, lock, item)?);
        return Ok(());
    };
    if ends_node {
        journey.step = Some((node, to.node().name.clone()));
        journey.created.extend(arrive(project, item, to, None)?);
    } else {
        let [from, phase] = [here, to].map(|at| at.phase().name.clone().unwrap_or_default());
        item.set_phase(&phase)?;
        if !journey.changed_node {
            journey.step = Some((journey.step.take().map_or(from, |(first, _)| first), phase));
        }
    }
    claims::claim(project, lock, item, taking)?;
    claims::save(project, lock, item)
}

/// One passed gate, and where it leads; `to` is `None` at the end of the route.
struct Crossing<'w> {
    here: Position<'w>,
    to: Option<Position<'w>>,
    pass: Pass,
    gate: Gate,
    taking: bool,
}

/// The next phase or required node, or an optional node before it that the caller asked for.
fn destination<'w>(here: Position<'w>, goal: Goal<'w>) -> Option<Position<'w>> {
    let following = here.following();
    match goal {
        Goal::Enter(target)
            if target.node_index > here.node_index
                && following.is_none_or(|next| next.node_index > target.node_index) =>
        {
            if here.ends_node() {
                Some(Position::at(here.route, target.node_index))
            } else {
                following
            }
        }
        _ => following,
    }
}

pub fn refuse_skipping(item: &Item, here: Position<'_>, target: Position<'_>) -> Result<()> {
    let between = here.route.nodes.get(here.node_index + 1..target.node_index).unwrap_or_default();
    let Some(skipped) = between.iter().find(|node| !node.optional) else { return Ok(()) };
    let message = format!(
        "{} cannot go from {} to {} without passing {}",
        item.id,
        here.node().name,
        target.node().name,
        skipped.name
    );
    Err(Error::refused(Code::SkippedNode, message).hint(format!("run `sprag next {}`", item.id)))
}
