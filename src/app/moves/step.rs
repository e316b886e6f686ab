//! One step forward: judge the gate of the item's phase and, if it holds, cross it.
//!
//! All forward movement goes through [`take_step`]. It writes a move only with a [`Pass`] that was
//! made in the same edit. A project's commands never run under the lock: the step lets go of it,
//! runs them, and begins again.

use super::arrive::{arrive, ensure_visit_and_base};
use super::children::{make_children, way_past_own_work};
use super::finish::{complete, require_change_in_run};
use super::goal::Goal;
use super::park::unpark;
use super::release::give_up;
use super::spike::keep_spike_diff;
use super::take_over::take_over;
use super::transition::Journey;
use super::vouch::vouch;
use crate::app::claims::Claiming;
use crate::app::project::{Edit, Project};
use crate::app::{assess, claims, gates, items};
use crate::cycle::base::Ignored;
use crate::cycle::checks::built_in::BLOCKERS;
use crate::cycle::checks::lint;
use crate::cycle::gate::Gate;
use crate::cycle::inspection::{Commands, Pass};
use crate::cycle::position::Position;
use crate::error::{Code, Error, Result};
use crate::work::item::Item;

pub enum Step {
    Moved(Item),
    /// The command is done without a further move.
    Stayed(Item),
    Refused(Item, Error),
}

/// A gate that held, and where it leads; `to` is `None` at the end of the route.
struct Crossing<'p> {
    here: Position<'p>,
    to: Option<Position<'p>>,
    pass: Pass,
    gate: Gate,
    takes_claim: bool,
    /// Whether it passes by the nodes whose work the children did.
    is_after_children: bool,
}

pub fn take_step(
    project: &Project,
    name: &str,
    goal: Goal<'_>,
    journey: &mut Journey,
) -> Result<Step> {
    let is_starting = goal.is_start() && journey.step.is_none();
    // Each kind of command gets one turn, so a tree that keeps changing ends in a refusal.
    let mut may_gather = project.may_run_commands();
    let mut may_run_baselines = project.may_run_commands();
    let mut may_take_over = is_starting;
    loop {
        let mut edit = project.begin_edit()?;

        // Every work file must be checked after a run, so that is not done before it as well.
        if may_gather {
            let (mut item, here) = find_movable(&edit, name, goal, is_starting)?;
            let only_claims = is_starting && is_past_first_node(here);
            let is_judged = !only_claims
                && item.parking().is_none()
                && way_past_own_work(project, &item, here, goal)?
                    .is_none_or(|_| !is_own_work(here));
            if is_judged && lacks_a_run(project, &item, here)? {
                keep_spike_diff(&mut edit, &mut item)?;
                edit.commit()?;
                may_gather = false;
                journey.recalled.extend(gates::gather_evidence(project, &item, here)?);
                if !goal.is_start() {
                    claims::confirm_on_remote(project, &item)?;
                }
                continue;
            }
        }

        project.checked_catalog()?;
        let (mut item, mut here) = find_movable(&edit, name, goal, is_starting)?;
        if may_take_over && let Some(copy) = claims::work_elsewhere(project, &item) {
            let is_forced = matches!(goal, Goal::Start { claiming: Claiming::Take, .. });
            match take_over(&mut edit, &mut item, &copy) {
                Ok(()) => here = items::position_to_move_from(project, &item)?,
                Err(error) if is_forced => {
                    project.warn(format!("{error}; it goes on from the older copy here"));
                    may_take_over = false;
                    continue;
                }
                Err(error) => return Err(error),
            }
        }
        if is_starting && is_past_first_node(here) {
            let ahead = matches!(goal, Goal::Start { ahead: true, .. });
            resume(&mut edit, &mut item, here, ahead)?;
            edit.commit()?;
            return Ok(Step::Stayed(item));
        }
        let was_parked = item.parking().is_some();
        if was_parked && !is_starting {
            return Err(Error::refused(Code::Parked, format!("{} is parked", item.id))
                .hint(format!("run `sprag start {}` to bring its changes back", item.id)));
        }
        if was_parked {
            unpark(&mut edit, &mut item)?;
        }
        keep_spike_diff(&mut edit, &mut item)?;

        let past_own_work = way_past_own_work(project, &item, here, goal)?;
        let to = past_own_work.or_else(|| goal.destination(here));
        let unchanged = item.clone();
        if let Goal::Close(closure) = goal
            && (to.is_none() || here.phase().reads_closure())
        {
            closure.write_into(project, &mut item, here)?;
        }
        let inspection = gates::inspect(project, &item, here, Commands::AtHand)?;
        let is_handover = past_own_work.is_some() && is_own_work(here);
        let mut judgement =
            if is_handover { inspection.judge_handover() } else { inspection.judge_exit() };
        drop(inspection);
        let could_go_ahead =
            goal.is_start() && to.is_some_and(|to| to.node().edits_only_prose_for(&item));
        if could_go_ahead && matches!(goal, Goal::Start { ahead: true, .. }) {
            judgement.overlook_blockers();
        }
        let (gate, pass) = judgement.into_parts();

        let Some(pass) = pass else {
            gates::note_what_it_asks(project, &item, &gate);
            if was_parked {
                // The item stays parked, so its changes go back into their diff.
                drop(edit);
            } else {
                gates::file_excused(&mut edit, &item, &gate);
                edit.commit()?;
            }
            // A `next` that has passed a phase stops at the following gate without failing.
            if matches!(goal, Goal::Next) && journey.step.is_some() {
                return Ok(Step::Stayed(unchanged));
            }
            let error = refuse(project, &item, here, &gate, goal, could_go_ahead);
            return Ok(Step::Refused(unchanged, error));
        };

        if let Some(to) = to
            && to.node_index != here.node_index
            && to.node().edits_code_for(&item)
        {
            claims::require_sole_coder(project, &item)?;
            if may_run_baselines {
                may_run_baselines = false;
                let baselines = gates::baselines_due(project, &item, to)?;
                // They are due only while the item has no changes, so none was brought back.
                if !baselines.is_empty() {
                    drop(edit);
                    gates::run_baselines(project, &baselines)?;
                    continue;
                }
            }
        }
        gates::file_excused(&mut edit, &item, &gate);
        let crossing = Crossing {
            here,
            to,
            pass,
            gate,
            takes_claim: goal.is_start(),
            is_after_children: past_own_work.is_some(),
        };
        cross_gate(&mut edit, &mut item, crossing, journey)?;
        edit.commit()?;
        return Ok(Step::Moved(item));
    }
}

/// The item and its position, if this caller may move it.
fn find_movable<'p>(
    edit: &Edit<'p>,
    name: &str,
    goal: Goal<'_>,
    is_starting: bool,
) -> Result<(Item, Position<'p>)> {
    let project = edit.project;
    let item = claims::find_here(project, name)?;
    let here = items::position_to_move_from(project, &item)?;
    claims::require_item_of_session(project, &item)?;
    match goal {
        Goal::Start { claiming, .. } if is_starting => {
            claims::require_claimable(project, &item, claiming)?
        }
        _ => claims::require_access(project, &item)?,
    }
    claims::renew_claim(edit, &item);
    Ok((item, here))
}

/// On a route of one node there is no first node to leave.
fn is_past_first_node(here: Position<'_>) -> bool {
    here.node_index > 0 || here.following().is_none()
}

fn is_own_work(here: Position<'_>) -> bool {
    here.node_index > 0 && here.node().children_can_do()
}

/// Whether running the gate's commands could change what it says.
fn lacks_a_run(project: &Project, item: &Item, here: Position<'_>) -> Result<bool> {
    let has_command =
        here.criteria(&item.history()).any(|criterion| criterion.check.runs_command());
    if !has_command && lint::at(&project.config, here).is_empty() && !here.ends_work() {
        return Ok(false);
    }
    Ok(gates::gate_at_hand(project, item, here)?.wants_run())
}

/// Counts the refusal, and words it.
fn refuse(
    project: &Project,
    item: &Item,
    here: Position<'_>,
    gate: &Gate,
    goal: Goal<'_>,
    could_go_ahead: bool,
) -> Error {
    assess::observe_gate(project, item, gate);
    gates::record_refusal(project, item, here, gate);
    let mut error = gates::refusal(item, here, gate, &goal.command(&item.id, gate));
    if could_go_ahead
        && gate.is_blocked()
        && let Some(hint) = &mut error.hint
    {
        *hint +=
            &format!("; to begin its documents meanwhile, run `sprag start {} --ahead`", item.id);
    }
    error
}

/// `start` on an item that has left its first node only claims it.
fn resume(edit: &mut Edit<'_>, item: &mut Item, here: Position<'_>, ahead: bool) -> Result<()> {
    let project = edit.project;
    let may_go_ahead =
        (ahead || here.phase().makes_children()) && here.node().edits_only_prose_for(item);
    if !may_go_ahead && project.is_blocked(item)? {
        let mut gate = gates::gate_at_hand(project, item, here)?;
        gate.criteria.retain(|verdict| verdict.name == BLOCKERS);
        return Err(gates::refusal(item, here, &gate, &format!("start {}", item.id)));
    }
    if here.node().edits_code_for(item) {
        claims::require_sole_coder(project, item)?;
    }
    unpark(edit, item)?;
    ensure_visit_and_base(project, item, here)?;
    items::scaffolder(project, here).apply_templates(edit, item)?;
    claims::claim(edit, item, true)?;
    claims::save(edit, item)
}

fn cross_gate(
    edit: &mut Edit<'_>,
    item: &mut Item,
    crossing: Crossing<'_>,
    journey: &mut Journey,
) -> Result<()> {
    let Crossing { here, to, pass, gate, takes_claim, is_after_children } = crossing;
    let ends_node = to.is_none_or(|to| to.node_index != here.node_index);
    // Nobody has started it here, so the gate has taken all that is uncommitted for its work.
    if item.is_amended() && item.evidence().base.is_none() {
        let base = edit.project.workspace.record_base_with(
            edit.project.now(),
            &|_| false,
            Ignored::Older,
        )?;
        item.update_evidence(|evidence| evidence.base = Some(base))?;
    }
    ensure_visit_and_base(edit.project, item, here)?;
    let is_handover = is_after_children && is_own_work(here);
    if !is_handover {
        require_change_in_run(edit.project, item, here)?;
        vouch(edit, item, here)?;
    }
    pass.record(item, ends_node && !is_handover)?;
    let makes_children = here.phase().makes_children();
    if makes_children {
        journey.created.extend(make_children(edit, item, here)?);
    }
    journey.gate.extend(gate);
    journey.changed_node |= ends_node;

    let node = here.node().name.clone();
    let Some(to) = to else {
        journey.step = Some((node, "complete".into()));
        journey.unblocked = Some(complete(edit, item)?);
        return Ok(());
    };
    if ends_node {
        journey.step = Some((node, to.node().name.clone()));
        journey.created.extend(arrive(edit, item, to, None)?);
        if is_after_children {
            item.mark_after_children()?;
        }
    } else {
        let phase = to.phase().name.clone().unwrap_or_default();
        item.set_phase(&phase)?;
        // Several phases of one node are told as one step, from the first to the last.
        if !journey.changed_node {
            let first = match journey.step.take() {
                Some((first, _)) => first,
                None => here.phase().name.clone().unwrap_or_default(),
            };
            journey.step = Some((first, phase));
        }
    }
    if makes_children && edit.project.is_blocked(item)? {
        // Whoever closes its last child may close it, in any worktree.
        item.update_evidence(|evidence| evidence.base = None)?;
        return give_up(edit, item);
    }
    claims::claim(edit, item, takes_claim)?;
    claims::save(edit, item)
}
