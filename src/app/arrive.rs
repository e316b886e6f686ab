//! What happens on entering a node, forwards or back: the visit and the scaffolds.

use super::App;
use super::transition::{Journey, Transition};
use crate::cycle::inspection::Facts;
use crate::cycle::position::Position;
use crate::cycle::scaffold::Scaffolder;

use crate::error::{Error, Result};
use crate::work::history::Visit;
use crate::work::item::Item;

impl App {
    pub(super) fn scaffolder<'a>(&'a self, position: Position<'a>) -> Scaffolder<'a> {
        Scaffolder { workspace: &self.workspace, position, now: self.now() }
    }

    fn visit(&self, at: Position<'_>, reason: Option<String>) -> Visit {
        Visit {
            node: at.node().name.clone(),
            phase: at.phase().name.clone(),
            route: Some(at.route.name.clone()),
            entered: Some(self.now()),
            by: Some(self.actor().to_owned()),
            reason,
            ..Visit::default()
        }
    }

    /// Gives an item what sprag measures it by, if it lacks it: a visit on a route, and a base.
    pub(super) fn adopt(&self, item: &mut Item, here: Position<'_>) -> Result<()> {
        match item.history().last() {
            None => item.begin_visit(&self.visit(here, None), self.now())?,
            Some(visit) if visit.route.as_ref() != Some(&here.route.name) => {
                item.set_in_visit("route", here.route.name.as_str().into())?
            }
            Some(_) => {}
        }
        if item.evidence().base.is_none() {
            let mut base = self.workspace.record_base(self.now())?;
            // What is uncommitted when an item is already writing code is its own work.
            if here.has_reached_code(&item.history())
                && item.history().iter().all(|visit| !visit.gate.passed)
            {
                (base.dirty, base.dirty_list) = Default::default();
            }
            item.update_evidence(|evidence| evidence.base = Some(base))?;
        }
        Ok(())
    }

    /// Begins a visit to `target` and scaffolds it; returns the new files. The caller saves the item.
    pub(super) fn arrive(
        &self,
        item: &mut Item,
        target: Position<'_>,
        reason: Option<String>,
    ) -> Result<Vec<String>> {
        let begins_coding = target.node().edits_code()
            && !Position::at(target.route, 0).has_reached_code(&item.history());
        // Until now this item could change no code, so what another left in the tree is not its own.
        if begins_coding && self.has_coding_sibling(item)? {
            let base = self.workspace.record_base(self.now())?;
            item.update_evidence(|evidence| evidence.base = Some(base))?;
        }
        item.begin_visit(&self.visit(target, reason), self.now())?;
        self.scaffold(item, target)
    }

    fn scaffold(&self, item: &mut Item, at: Position<'_>) -> Result<Vec<String>> {
        let created = self.scaffolder(at).apply_templates(item)?;
        if created.iter().any(|path| !self.config.paths.is_own(path)) {
            self.workspace.forget_tree();
        }
        Ok(created)
    }

    /// Runs the node's scaffolds that are shell commands, which neither the lock nor a hook may wait on.
    pub(super) fn run_scaffold_commands(&self, item: &mut Item) -> Result<Vec<String>> {
        let position = self.position(item)?;
        if !self.may_run_commands() || position.phase_index > 0 {
            return Ok(Vec::new());
        }
        let created =
            self.scaffolder(position).run_commands(item, &*self.progress).unwrap_or_else(|error| {
                self.warn(error.message);
                Vec::new()
            });
        if !created.is_empty() {
            let lock = self.lock()?;
            *item = self.find_locked(&lock, &item.id)?;
            self.scaffolder(position).link_documents(item)?;
            self.save(&lock, item)?;
        }
        Ok(created)
    }

    /// Returns to an earlier node or phase, which reopens the gates after it. Entering the present
    /// one again only restores what is missing of its scaffolds.
    pub(super) fn go_back(
        &self,
        id: &str,
        target: Position<'_>,
        reason: Option<&str>,
    ) -> Result<Transition> {
        let lock = self.lock()?;
        let mut item = self.find_locked(&lock, id)?;
        self.require_open(&item)?;
        self.require_access(&item)?;
        let reason = reason.map(str::trim).filter(|reason| !reason.is_empty()).map(str::to_owned);
        let mut journey = Journey::default();
        let here = match self.position(&item) {
            Ok(here) if here.order() >= target.order() => Some(here),
            Ok(_) => {
                return Err(Error::refused("changed-meanwhile", format!("{id} moved meanwhile"))
                    .hint("run the command again"));
            }
            // From an unknown node only the start of the route is known to be no skip.
            Err(error) if target.node_index > 0 => return Err(error),
            Err(_) => None,
        };
        let stays = here.is_some_and(|here| {
            here.order() == target.order()
                || (reason.is_none()
                    && here.node_index == target.node_index
                    && target.phase_index == 0
                    && item.hand_edited_node().is_some())
        });
        if let Some(here) = here.filter(|_| stays) {
            item.mirror_position()?;
            journey.created = self.scaffold(&mut item, here)?;
        } else {
            let is_new_ground = target.node().optional
                && !item.history().iter().any(|visit| visit.node == target.node().name);
            let reason = reason.or_else(|| {
                (is_new_ground || here.is_none())
                    .then(|| Visit::first_time_reason(&target.node().name))
            });
            let reason = reason.ok_or_else(|| {
                Error::input(
                    "reason-required",
                    format!("going back to {} needs a reason", target.label()),
                )
                .hint(format!("run `sprag enter {id} {} --reason R`", target.label()))
            })?;
            if target.node().edits_code_for(&item)
                && !here.is_some_and(|here| here.node().edits_code_for(&item))
            {
                self.require_sole_coder(&item)?;
            }
            let within_node = here.filter(|here| here.node_index == target.node_index);
            let phase = |at: Position<'_>| at.phase().name.clone().unwrap_or_default();
            let nodes = (item.node().unwrap_or_default(), target.node().name.clone());
            journey.step = Some(within_node.map_or(nodes, |here| (phase(here), phase(target))));
            journey.changed_node = within_node.is_none();
            journey.created = self.arrive(&mut item, target, Some(reason))?;
            if target.node_index > 0 {
                self.claim(&lock, &mut item, false)?;
            }
        }
        self.save(&lock, &mut item)?;
        drop(lock);
        journey.created.extend(self.run_scaffold_commands(&mut item)?);
        self.conclude(&item, journey)
    }
}
