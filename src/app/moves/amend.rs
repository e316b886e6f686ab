//! `amend`: reopens a complete item for review comments. Its approval and failing run stand, and
//! its tests must pass again.

use super::arrive::arrive;
use super::finish::required_reason;
use super::still_wanted::{self, Doubt};
use super::take_over::set_older_work_aside;
use super::transition::{Journey, Transition, describe_move};
use crate::app::claims::{self, Claiming};
use crate::app::project::Project;
use crate::app::{gates, items};
use crate::cycle::position::{self, Position};
use crate::cycle::runs::Seat;
use crate::error::{Code, Error, Result};
use crate::store::time;
use crate::work::documents::DocumentKind;
use crate::work::fields::Status;
use crate::work::item::Item;
use crate::work::journal::{Entry, EntryKind};
use crate::work::key::Key;
use crate::work::records::Base;

pub fn amend(project: &Project, name: &str, reason: &str) -> Result<Transition> {
    let reopened = reopen(project, name, required_reason(reason)?).map_err(gates::with_gate)?;
    // A remote that decides claims still has the item as closed, and would refuse its next move.
    if project.claims().stored.get(&reopened.slug).is_some() {
        let told =
            claims::with_remote_claim(project, &reopened.slug, Some(Claiming::Take), || Ok(()));
        told.unwrap_or_else(|error| {
            project.warn(format!("{error}; run `sprag start {} --take`", reopened.slug))
        });
    }
    Ok(reopened)
}

fn reopen(project: &Project, name: &str, reason: &str) -> Result<Transition> {
    let mut edit = project.begin_edit()?;
    let mut item = claims::find_locked(&edit, name)?;
    if let Some(claim) =
        project.claims().live(&item.id).filter(|it| it.worktree != project.repo.root)
    {
        return Err(claims::held_by_another(project, &claim));
    }
    if let Some(copy) = claims::work_elsewhere(project, &item) {
        return Err(claims::amend_elsewhere(&copy));
    }
    let route = position::route_of(project.workflow()?, &item);
    let history = item.history();
    let was_gated =
        item.status() == Status::Complete && history.last().is_some_and(|visit| visit.gate.passed);
    if item.is_open() {
        return Err(Error::refused(Code::NotClosed, format!("{} is still open", item.id))
            .hint(format!("to go back, run `sprag enter {} TARGET --reason R`", item.id)));
    }
    // An item that passed no gates has nothing that could stand, and starts its route afresh.
    let target = if was_gated { Position::for_amendment(route) } else { Position::at(route, 0) };
    if target.node().edits_code() {
        claims::require_sole_coder(project, &item)?;
    }
    let ended_as = item.status();
    // In a run, code that is no longer its own would land with it, or keep it from landing.
    if !was_gated && !project.caller.is_agent() && Seat::of(&project.repo).is_some() {
        set_older_work_aside(&mut edit, &item)?;
    }
    // An agent could otherwise settle the question, which is a person's.
    if !project.caller.is_agent() {
        for child in item.evidence().children {
            still_wanted::withdraw(&mut edit, &child.id, Doubt::DroppedWith(&item.id))?;
        }
    }
    item.set_status(Status::Active)?;
    item.set(Key::Closed, serde_json::Value::Null)?;
    keep_reason_for_drop(project, &mut item)?;
    // What others have committed since is not this item's; its own recorded changes carry over.
    let today = project.workspace.record_base(project.now())?;
    let mut children = item.evidence().children;
    // One that was dropped too is made anew.
    children
        .retain(|child| project.find(&child.id).is_ok_and(|it| it.status() != Status::Archived));
    item.update_evidence(|evidence| {
        if was_gated {
            evidence.base = evidence.base.take().map(|base| Base { at: base.at, ..today });
        } else {
            *evidence = evidence.afresh();
            evidence.children = children;
        }
    })?;
    if !was_gated {
        let diffs = item.saved_diffs();
        if let Some(diff) = diffs.iter().find(|diff| project.repo.exists(diff)) {
            project.warn(format!("it starts afresh; its earlier work stays in {diff}"));
        }
        lapse_questions(project, &mut item)?;
        for (kind, _) in target.approvals_ahead() {
            item.withdraw_approval(&kind, project.actor(), &time::stamp(project.now()))?;
        }
        item.unpark()?;
        item.set_pending_diffs(Vec::new())?;
        items::revive_documents(&mut edit, &item)?;
    }
    let created = arrive(&mut edit, &mut item, target, Some(reason.to_owned()))?;
    if was_gated {
        item.mark_amendment()?;
        claims::claim(&mut edit, &mut item, true)?;
    }
    claims::save(&mut edit, &mut item)?;
    let documents = project.workspace.documents(route, &item);
    if was_gated && let Some(plan) = documents.find(&DocumentKind::Plan) {
        items::set_document_status(&mut edit, &plan, "approved")?;
    }
    claims::refile_all(&mut edit, &project.catalog()?.graph()?.waiters(&item.id))?;
    edit.commit()?;
    warn_of_closed_parent(project, &item);
    let step = Some((ended_as.name().to_owned(), target.node().name.clone()));
    let mut reopened = describe_move(
        project,
        &item,
        Journey { step, changed_node: true, created, ..Journey::default() },
    )?;
    if was_gated {
        reopened.guide = Some("Make the changes that were asked for.".into());
        reopened.next_command = Some(format!("run `sprag close {}`", item.id));
    }
    Ok(reopened)
}

fn warn_of_closed_parent(project: &Project, item: &Item) {
    let parent = item.parent().and_then(|id| project.find(&id).ok());
    if let Some(Item { id, .. }) = parent.filter(|parent| parent.status() == Status::Complete) {
        project.warn(format!(
            "its parent {id} stays closed; to have that one's proofs tried again, reopen it too"
        ));
    }
}

/// Moves it to the notes, where the next agent is told of it.
fn keep_reason_for_drop(project: &Project, item: &mut Item) -> Result<()> {
    if let Some(reason) = item.text(Key::Resolution) {
        let (kind, text) = (EntryKind::Decision, format!("It was once dropped: {reason}"));
        item.add_entry(items::signed(project, Entry { kind, text, ..Entry::default() }))?;
    }
    item.unset(Key::Resolution)
}

/// They were about the attempt that has ended.
fn lapse_questions(project: &Project, item: &mut Item) -> Result<()> {
    for question in items::unanswered(item) {
        let (text, resolves) = ("It lapsed when the item ended.".to_owned(), Some(question.id));
        item.add_entry(items::by_sprag(project, Entry { text, resolves, ..Entry::default() }))?;
    }
    Ok(())
}
