//! `start`, `next`, `enter` and `close`. All forward movement goes through [`App::pass_phase`], which
//! writes only with a [`Pass`] that was made under the lock.

use super::App;
use super::finish::Closure;
use super::gating::refusal;
use super::holding::Claiming;
use super::recall::with_recalled;
use super::transition::{Journey, Transition, with_gate};

use crate::cycle::gate::{Gate, Pass};
use crate::cycle::position::Position;
use crate::error::{Error, Result};
use crate::store::lock::Lock;
use crate::work::item::Item;

#[derive(Clone, Copy)]
pub(super) enum Goal<'w> {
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

impl App {
    pub fn next(&self, name: Option<&str>) -> Result<Transition> {
        self.travel(&self.named_or_current(name)?, Goal::Next).map_err(with_gate)
    }

    /// Passes every node that holds; it succeeds only if the item is then complete.
    pub fn close(&self, name: Option<&str>, closure: Closure<'_>) -> Result<Transition> {
        let name = self.named_or_current(name)?;
        self.fill_closure(&name, closure)
            .and_then(|()| self.travel(&name, Goal::Close))
            .map_err(with_gate)
    }

    /// Goes forward to `target` through its gates, or back to it for a reason.
    pub fn enter(&self, name: &str, target: &str, reason: Option<&str>) -> Result<Transition> {
        let item = self.checked_catalog()?.find(name, &*self.progress)?;
        let target =
            Position::named(crate::cycle::position::route_of(self.workflow()?, &item), target)?;
        let moved = match self.position(&item) {
            Ok(here) if here.order() < target.order() => self
                .require_open(&item)
                .and_then(|()| refuse_skipping(&item, here, target))
                .and_then(|()| self.travel(&item.id, Goal::Enter(target))),
            _ => self.coordinated(&item.id, None, || self.go_back(&item.id, target, reason)),
        };
        moved.map_err(with_gate)
    }

    pub(super) fn travel(&self, name: &str, goal: Goal<'_>) -> Result<Transition> {
        let claiming = if let Goal::Start { claiming, .. } = goal { Some(claiming) } else { None };
        let moved = self.coordinated(name, claiming, || self.pass_phases(name, goal));
        if moved.as_ref().is_err_and(|error| error.code == "blocked") {
            self.warn_of_blockers_elsewhere(name)?;
        }
        moved
    }

    fn pass_phases(&self, name: &str, goal: Goal<'_>) -> Result<Transition> {
        let mut journey = Journey::default();
        let mut name = name.to_owned();
        loop {
            let earlier = journey.step.clone();
            let mut item = match self.pass_phase(&name, goal, &mut journey)? {
                Step::Moved(item) => item,
                Step::Stayed(item) => return self.conclude(&item, journey),
                Step::Refused(item, _) if matches!(goal, Goal::Next) && journey.step.is_some() => {
                    return self.conclude(&item, journey);
                }
                Step::Refused(item, error) => {
                    let error = with_recalled(error, &journey.recalled);
                    self.report_way_so_far(&item, &mut journey);
                    return Err(error
                        .detail("recalled", journey.recalled)
                        .detail("item", self.view(&item)?)
                        .detail("created", journey.created));
                }
            };
            if item.is_open() {
                journey.created.extend(self.run_scaffold_commands(&mut item)?);
            }
            let is_there = match goal {
                _ if !item.is_open() => true,
                Goal::Start { .. } | Goal::Next => journey.changed_node,
                Goal::Enter(target) => self.position(&item)?.order() >= target.order(),
                Goal::Close => false,
            };
            if is_there {
                return self.conclude(&item, journey);
            }
            if let Some((from, to)) =
                journey.step.as_ref().filter(|_| journey.changed_node && journey.step != earlier)
            {
                self.assess_move(&item, from, to, Vec::new());
            }
            name = item.id;
        }
    }

    /// Tries to pass one phase. Commands run with the lock released, and all is judged again after.
    fn pass_phase(&self, name: &str, goal: Goal<'_>, journey: &mut Journey) -> Result<Step> {
        let mut may_baseline = self.may_run_commands();
        let mut may_gather = self.may_run_commands() && !self.gather_ahead(name, goal, journey)?;
        loop {
            let lock = self.lock()?;
            let is_starting = matches!(goal, Goal::Start { .. }) && journey.step.is_none();
            let (mut item, here) = self.answer_checked(|| self.admit(name, goal, is_starting))?;
            self.keep_alive(&lock, &item);
            if let (Goal::Start { ahead, .. }, true) = (goal, is_starting) {
                if here.node_index > 0 || here.following().is_none() {
                    return self.resume(&lock, item, here, ahead);
                }
                self.unpark(&mut item)?;
            }
            if item.parking().is_some() {
                let hint = format!("run `sprag start {}` to bring its changes back", item.id);
                return Err(Error::refused("parked", format!("{} is parked", item.id)).hint(hint));
            }
            self.keep_spike_diff(&lock, &mut item)?;
            let mut gate = self.gate_at_hand(&item, here)?;
            let to = destination(here, goal);
            let could_go_ahead = matches!(goal, Goal::Start { .. })
                && to.is_some_and(|to| to.node().edits_only_prose_for(&item));
            if could_go_ahead && matches!(goal, Goal::Start { ahead: true, .. }) {
                gate = gate.ahead_of_blockers();
            }
            if gate.wants_run() && std::mem::take(&mut may_gather) {
                drop(lock);
                journey.recalled.extend(self.gather_evidence(&item, here)?);
                if !matches!(goal, Goal::Start { .. }) {
                    self.confirm_on_remote(&item)?;
                }
                continue;
            }
            self.file_excused(&lock, &item, &gate);
            let Some(pass) = gate.pass() else {
                drop(lock);
                // A `next` that has passed a phase stops at the following gate without failing.
                if !matches!(goal, Goal::Next) || journey.step.is_none() {
                    self.observe_gate(&item, &gate);
                    self.record_refusal(&item, here, &gate);
                }
                let mut error = refusal(&item, here, &gate, goal.verb());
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
                self.require_sole_coder(&item)?;
                let baselines = if std::mem::take(&mut may_baseline) {
                    self.baselines_due(&item, to)?
                } else {
                    Vec::new()
                };
                if !baselines.is_empty() {
                    drop(lock);
                    self.run_baselines(&baselines)?;
                    continue;
                }
            }
            let taking = matches!(goal, Goal::Start { .. });
            self.move_on(&lock, &mut item, Crossing { here, to, pass, gate, taking }, journey)?;
            return Ok(Step::Moved(item));
        }
    }

    /// The item and its position, if this caller may move it.
    fn admit(&self, name: &str, goal: Goal<'_>, is_starting: bool) -> Result<(Item, Position<'_>)> {
        let item = self.find(name)?;
        let here = self.position_to_move_from(&item)?;
        match goal {
            Goal::Start { claiming, .. } if is_starting => {
                self.require_claimable(&item, claiming)?
            }
            _ => self.require_access(&item)?,
        }
        // Git is going to be asked for these, and has a core to spare while the files are checked.
        let _ = (self.actor(), self.workspace.tree());
        Ok((item, here))
    }

    /// Runs the commands that a step is going to want, and says whether it did. Every work file is
    /// checked after them, so a check before them as well would only double the wait.
    fn gather_ahead(&self, name: &str, goal: Goal<'_>, journey: &mut Journey) -> Result<bool> {
        if matches!(goal, Goal::Start { .. }) || self.catalog()?.is_checked() {
            return Ok(false);
        }
        let item = self.find(name)?;
        let here = self.position_to_move_from(&item)?;
        let is_plain = item.parking().is_none() && !item.is_spike();
        if !is_plain
            || !here.phase().criteria.iter().any(|criterion| criterion.check.runs_command())
        {
            return Ok(false);
        }
        self.require_access(&item)?;
        if !self.gate_at_hand(&item, here)?.wants_run() {
            return Ok(false);
        }
        self.keep_alive(&self.lock()?, &item);
        journey.recalled.extend(self.gather_evidence(&item, here)?);
        self.confirm_on_remote(&item).map(|()| true)
    }

    /// `start` on an item that has left its first node only claims it.
    fn resume(&self, lock: &Lock, mut item: Item, here: Position<'_>, ahead: bool) -> Result<Step> {
        let may_go_ahead = ahead && here.node().edits_only_prose_for(&item);
        if !may_go_ahead && self.is_blocked(&item)? {
            let mut gate = self.gate_at_hand(&item, here)?;
            gate.criteria
                .retain(|verdict| verdict.name == crate::cycle::checks::built_in::BLOCKERS);
            return Err(refusal(&item, here, &gate, "start"));
        }
        if here.node().edits_code_for(&item) {
            self.require_sole_coder(&item)?;
        }
        self.unpark(&mut item)?;
        self.adopt(&mut item, here)?;
        self.scaffolder(here).apply_templates(&mut item)?;
        self.claim(lock, &mut item, true)?;
        self.save(lock, &mut item)?;
        Ok(Step::Stayed(item))
    }

    fn move_on(
        &self,
        lock: &Lock,
        item: &mut Item,
        crossing: Crossing<'_>,
        journey: &mut Journey,
    ) -> Result<()> {
        let Crossing { here, to, pass, gate, taking } = crossing;
        let ends_node = to.is_none_or(|to| to.node_index != here.node_index);
        self.adopt(item, here)?;
        pass.record(item, ends_node)?;
        journey.gate.extend(gate);
        journey.changed_node |= ends_node;
        let node = here.node().name.clone();
        let Some(to) = to else {
            journey.step = Some((node, "complete".into()));
            journey.unblocked = Some(self.complete(lock, item)?);
            return Ok(());
        };
        if ends_node {
            journey.step = Some((node, to.node().name.clone()));
            journey.created.extend(self.arrive(item, to, None)?);
        } else {
            let [from, phase] = [here, to].map(|at| at.phase().name.clone().unwrap_or_default());
            item.set_phase(&phase)?;
            if !journey.changed_node {
                journey.step = Some((journey.step.take().map_or(from, |(first, _)| first), phase));
            }
        }
        self.claim(lock, item, taking)?;
        self.save(lock, item)
    }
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

pub(super) fn refuse_skipping(item: &Item, here: Position<'_>, target: Position<'_>) -> Result<()> {
    let between = here.route.nodes.get(here.node_index + 1..target.node_index).unwrap_or_default();
    let Some(skipped) = between.iter().find(|node| !node.optional) else { return Ok(()) };
    let message = format!(
        "{} cannot go from {} to {} without passing {}",
        item.id,
        here.node().name,
        target.node().name,
        skipped.name
    );
    Err(Error::refused("skipped-node", message).hint(format!("run `sprag next {}`", item.id)))
}
