//! `amend`: reopens a complete item for review comments. Its approval and failing run stand, and
//! its tests must pass again.

use super::App;
use super::finish::required_reason;
use super::holding::Claiming;
use super::transition::{Journey, Transition, with_gate};
use crate::cycle::position::{self, Position};
use crate::cycle::workflow::Route;
use crate::error::{Error, Result};
use crate::work::fields::Status;
use crate::work::records::Base;

impl App {
    pub fn amend(&self, name: &str, reason: &str) -> Result<Transition> {
        let reopened = self.reopen(name, required_reason(reason)?).map_err(with_gate)?;
        // A remote that decides claims still has the item as closed, and would refuse its next move.
        if self.claims().get(&reopened.slug).is_some() {
            let told = self.coordinated(&reopened.slug, Some(Claiming::Take), || Ok(()));
            told.unwrap_or_else(|error| {
                self.warn(format!("{error}; run `sprag start {} --take`", reopened.slug))
            });
        }
        Ok(reopened)
    }

    fn reopen(&self, name: &str, reason: &str) -> Result<Transition> {
        let lock = self.lock()?;
        let mut item = self.find_locked(&lock, name)?;
        let route = position::route_of(self.workflow()?, &item);
        let history = item.history();
        let was_gated = item.status() == Status::Complete
            && history.last().is_some_and(|visit| visit.gate.passed);
        if item.is_open() {
            return Err(Error::refused("not-closed", format!("{} is still open", item.id))
                .hint(format!("to go back, run `sprag enter {} TARGET --reason R`", item.id)));
        }
        // An item that passed no gates has nothing that could stand, and starts its route afresh.
        let target = if was_gated { amendment_start(route) } else { Position::at(route, 0) };
        if target.node().edits_code() {
            self.require_sole_coder(&item)?;
        }
        item.doc.set("status", Status::Active.name())?;
        item.doc.set("closed", serde_json::Value::Null)?;
        item.doc.set_at(&["resolution"], None)?;
        // What others have committed since is not this item's; its own recorded changes carry over.
        let today = self.workspace.record_base(self.now())?;
        item.update_evidence(|evidence| match was_gated {
            true => evidence.base = evidence.base.take().map(|base| Base { at: base.at, ..today }),
            false => *evidence = Default::default(),
        })?;
        let created = self.arrive(&mut item, target, Some(reason.to_owned()))?;
        if was_gated {
            item.set_in_visit("amends", true.into())?;
            self.claim(&lock, &mut item, true)?;
        }
        self.save(&lock, &mut item)?;
        let documents = self.workspace.documents(route, &item);
        if let Some(plan) = documents.find("plan").filter(|_| was_gated) {
            self.set_document_status(&plan, "approved")?;
        }
        self.refile_all(&lock, &self.catalog()?.graph()?.waiters(&item.id))?;
        drop(lock);
        let step = Some(("complete".to_owned(), target.node().name.clone()));
        let mut reopened = self
            .conclude(&item, Journey { step, changed_node: true, created, ..Journey::default() })?;
        if was_gated {
            reopened.guide = Some("Make the changes that were asked for.".into());
            reopened.then = Some(format!("run `sprag close {}`", item.id));
        }
        Ok(reopened)
    }
}

/// The phase in which code is written, or on a route without one the node before the last.
fn amendment_start(route: &Route) -> Position<'_> {
    let coding = route.nodes.iter().enumerate().find_map(|(node_index, node)| {
        let phase_index =
            node.phases.iter().position(|phase| phase.edit.iter().any(|word| word == "code"))?;
        Some(Position { route, node_index, phase_index })
    });
    coding.unwrap_or_else(|| {
        let last = route.nodes.len() - 1;
        let node_index =
            (1..last).rev().find(|&index| !route.nodes[index].optional).unwrap_or(last);
        Position { route, node_index, phase_index: route.nodes[node_index].phases.len() - 1 }
    })
}
