//! One item's job: sessions and the gate in turn, until it has a commit or must wait.

use std::time::{Duration, Instant};

use indexmap::IndexSet;

use super::crew::{Role, Worker};
use super::desk::Desk;
use super::hand_in::{self, Candidate};
use super::report::{Activity, STOPPED};
use super::session::{End, Session};
use super::shared::Run;
use super::standing::{Standing, UNCHANGED, first_listed, standing};
use super::withdrawn;
use super::{brief, drafts, remedy, repairs, revisions, stops};
use crate::app::decisions::SPENT;
use crate::app::project::Project;
use crate::app::{decisions, items};
use crate::cycle::position::Position;
use crate::cycle::workflow::WORKFLOW_PATH;
use crate::error::Result;
use crate::store::config::CONFIG_PATH;
use crate::store::git::{self, CommitId};
use crate::store::{text, time};
use crate::work::fields::Status;
use crate::work::graph::Blocker;
use crate::work::id::ItemId;
use crate::work::item::Item;

/// How far blockers that were filed for blockers, and children of children, are followed.
const MAX_DEPTH: usize = 3;

pub enum Rest {
    /// Its commit is ready for the queue.
    HandedIn(Candidate),
    Dropped,
    NeedsPerson(String),
    Parked(String),
    /// It waits for items that have jobs of their own.
    Blocked(Vec<ItemId>),
    /// The run cannot go on with it.
    Left(String),
}

pub fn work(run: &Run<'_>, desk: &mut Desk) -> Result<Rest> {
    let id = desk.id.clone();
    show(run, desk, "setup");
    desk.rested_at = None;
    desk.furnish(run)?;
    desk.require_on_branch(run)?;
    // A run may have been killed in the middle of either.
    repairs::after_session(run, desk)?;
    repairs::after_hooks(run, desk)?;
    desk.record_spending(run, &run.open(&desk.root)?)?;
    let is_resumed = resume_if_affordable(run, desk)?;
    take_in_news(run, desk, is_resumed)?;
    loop {
        if desk.is_behind {
            hand_in::catch_up(run, desk)?;
        }
        let rest = match carry(run, desk, &id, 0)? {
            Some(rest) => Some(rest),
            None => hand_in::closed(run, desk)?,
        };
        if let Some(rest) = rest {
            if !matches!(rest, Rest::HandedIn(_)) {
                hand_in::save_draft(run, desk)?;
            }
            // Parking gives up the claim, and another machine would begin again with a new budget.
            if matches!(rest, Rest::Parked(_)) {
                drafts::push(run, desk).unwrap_or_else(|error| run.watcher.say(&error.message));
            }
            desk.rested_at = desk.branch_commit(run).map(String::from);
            return desk.save(run).map(|()| rest);
        }
    }
}

/// Has the item put onto the tip, if anything that it goes by has changed there while it waited.
fn take_in_news(run: &Run<'_>, desk: &mut Desk, is_resumed: bool) -> Result<()> {
    let (project, tip) = (run.open(&desk.root)?, run.tip()?);
    let item = project.find(&desk.id)?;
    desk.is_behind |= desk.discarded_base(&tip).is_some();
    // It begins afresh after a drop, and its drafts still have the code that was set aside.
    desk.is_behind |=
        desk.spent.sessions > 0 && project.position(&item).is_ok_and(|at| at.node_index == 0);
    let Some(base) = git::fork_point(&desk.root, &tip) else { return Ok(()) };
    if !item.is_open() || base == tip {
        return Ok(());
    }
    let has_changed = |path: &str| {
        let text_at = |commit: &str| git::file_at(&desk.root, commit, path);
        text_at(&tip).is_some_and(|text| Some(text) != text_at(&base))
    };
    // A person has edited it in their checkout.
    let is_edited = has_changed(item.path());
    desk.needs_session |= is_edited;
    // Whoever helps it on may have committed what it lacked.
    let is_helped = is_resumed || desk.has_untold_answer(&item);
    desk.is_behind |= is_edited
        || is_helped
        || [CONFIG_PATH, WORKFLOW_PATH].into_iter().any(has_changed)
        || has_news_of_relatives(&project, &item, &tip)?;
    Ok(())
}

/// Whether a child may have landed, or a blocker been rejected.
fn has_news_of_relatives(project: &Project, item: &Item, tip: &CommitId) -> Result<bool> {
    let graph = project.checked_catalog()?.graph()?;
    let is_reopened = |id: &ItemId| {
        let closed = project.find(id).ok().filter(|blocker| !blocker.is_open());
        let there = closed.and_then(|it| Item::at_commit(&project.repo.root, tip, it.path()));
        there.is_some_and(|it| it.is_open())
    };
    Ok(!graph.descendants(&item.id).is_empty()
        || graph.blocked_by(&item.id).into_iter().any(is_reopened))
}

/// Works on the desk's item, or on a blocker that was filed for it. `None` once that has closed.
fn carry(run: &Run<'_>, desk: &mut Desk, id: &ItemId, depth: usize) -> Result<Option<Rest>> {
    let mut has_tried = false;
    loop {
        if run.fault().is_some() {
            return Ok(Some(Rest::Left(STOPPED.into())));
        }
        if stops::is_asked_for(run, &desk.id) && !is_dropped(run, desk)? {
            return Ok(Some(Rest::Left("a person stopped its session".into())));
        }
        if depth == 0 {
            withdrawn::start_over(run, desk)?;
        }
        show(run, desk, "gate");
        let unmet = match standing(run, desk, id)? {
            Standing::Dropped if depth == 0 => return Ok(Some(Rest::Dropped)),
            Standing::Closed | Standing::Dropped => return Ok(None),
            Standing::Unmet(unmet) => unmet,
            Standing::NeedsPerson(reason) => return Ok(Some(Rest::NeedsPerson(reason))),
            Standing::Parked(reason) => return Ok(Some(Rest::Parked(reason))),
            Standing::Blocked(blockers) => match clear_blockers(run, desk, &blockers, depth)? {
                None => {
                    has_tried = false;
                    continue;
                }
                rest => return Ok(rest),
            },
        };
        if let Some(reason) = run.ending() {
            return Ok(Some(Rest::Left(reason.into())));
        }
        let project = run.open(&desk.root)?;
        let item = project.find(id)?;
        let lack = format!("{}.", first_lack(&unmet, desk).trim_end_matches('.'));
        if let Some(spent) = overdraft(run, desk) {
            remedy::park(&project, id, &format!("{SPENT} {spent}.\nUnmet: {lack}"), desk)?;
            continue;
        }
        if std::mem::take(&mut has_tried) && remedy::apply(&project, &item, desk, &lack)? {
            continue;
        }
        let role = remedy::role_for(&project, &item)?;
        let worker = match wait_for_worker(run, desk, role) {
            Ok(worker) => worker,
            Err(reason) => return Ok(Some(Rest::Left(reason))),
        };
        let session = Session { run, project: &project, item: &item, worker: &worker, role };
        let held = hold(&session, desk, &unmet);
        run.crew.give_back(&worker);
        has_tried = held?;
    }
}

fn is_dropped(run: &Run<'_>, desk: &Desk) -> Result<bool> {
    Ok(run.open(&desk.root)?.find(&desk.id)?.status() == Status::Archived)
}

/// The first thing that keeps the item from landing, in one line.
fn first_lack(unmet: &str, desk: &Desk) -> String {
    let unlisted = unmet.lines().next().or(desk.came_back.as_deref());
    let listed = first_listed(unmet).filter(|_| !unmet.starts_with(UNCHANGED));
    listed
        .unwrap_or_else(|| text::clip(unlisted.unwrap_or("No session has finished its work"), 300))
}

/// True if the session counts as an attempt.
fn hold(session: &Session<'_>, desk: &mut Desk, unmet: &str) -> Result<bool> {
    let Session { run, project, item, worker, .. } = session;
    let brief = brief::brief(project, item, desk, unmet)?;
    // Counted first, so that a run which is killed again and again still ends the item's budget.
    desk.spent.sessions += 1;
    desk.needs_session = true;
    desk.note_brief(item);
    let earlier_attempt = desk.last_attempt.replace("It was cut off before its end.".into());
    session.take_seat(desk)?;
    desk.unrepaired = Some(item.id.clone());
    desk.save(run)?;
    let at = project.position(item)?;
    // Code that was written for an earlier plan needs a session of its own after this one.
    let is_revision = at.order() < Position::for_amendment(at.route).order()
        && !at.node().edits_code()
        && at.has_reached_code(&item.history());
    let (number, place) = (desk.spent.sessions, at.label());
    run.watcher.say(&format!("{}: session {number} of {}, in {place}", item.id, worker.name()));
    let end = session.hold(desk, brief)?;
    desk.lift_locks(run);
    match &end {
        End::Over(words) => {
            (desk.needs_session, desk.last_attempt) = (is_revision, Some(words.clone()))
        }
        End::CutShort(words) => desk.last_attempt = Some(words.clone()),
        End::Stopped => {}
        End::Resting => {
            desk.spent.sessions -= 1;
            desk.last_attempt = earlier_attempt;
        }
    }
    desk.save(run)?;
    repairs::after_session(run, desk)?;
    desk.record_spending(run, &run.open(&desk.root)?)?;
    Ok(matches!(end, End::Over(_) | End::CutShort(_)))
}

/// Blockers that were filed or reopened here are worked on here, and land with the item. `None` once
/// they have closed.
fn clear_blockers(
    run: &Run<'_>,
    desk: &mut Desk,
    blockers: &[Blocker],
    depth: usize,
) -> Result<Option<Rest>> {
    let project = run.open(&desk.root)?;
    let base = git::fork_point(&desk.root, &run.tip()?);
    let is_new = |blocker: &&Blocker| {
        let is_open_in_base = |path: &str| {
            let text = base.as_ref().and_then(|it| git::file_at(&desk.root, it, path));
            text.is_some_and(|text| Item::parse(path, text).map_or(true, |it| it.is_open()))
        };
        project.find(&blocker.id).is_ok_and(|item| !is_open_in_base(item.path()))
    };
    let item = project.find(&desk.id)?;
    let has_revised = || {
        let in_base = base.as_ref().and_then(|it| Item::at_commit(&desk.root, it, item.path()));
        in_base.is_some_and(|it| revisions::is_being_revised(&project, &it))
    };
    if depth == 0 && blockers.iter().all(|blocker| blocker.child) && has_revised() {
        return hand_in::children(run, desk).map(Some);
    }
    let may_hand_down =
        project.changes_of(&item)?.is_empty() && !is_handed_down_too_often(&project, item);
    match blockers.iter().find(is_new) {
        // Children land as items first, so that each gets a job of its own.
        Some(blocker) if blocker.child && depth == 0 && may_hand_down => {
            hand_in::children(run, desk).map(Some)
        }
        Some(blocker) if depth < MAX_DEPTH => {
            let rest = carry(run, desk, &blocker.id, depth + 1)?;
            desk.needs_session |= rest.is_none();
            Ok(rest)
        }
        _ => {
            (desk.is_behind, desk.needs_session) = (true, true);
            Ok(Some(Rest::Blocked(blockers.iter().map(|blocker| blocker.id.clone()).collect())))
        }
    }
}

/// Each child with a job has a budget of its own, so agents that only delegate would never end.
fn is_handed_down_too_often(project: &Project, item: Item) -> bool {
    let line = std::iter::successors(Some(item), |item| project.find(&item.parent()?).ok());
    line.take(MAX_DEPTH).filter(|item| item.evidence().parent_by_agent).count() == MAX_DEPTH
}

fn overdraft(run: &Run<'_>, desk: &Desk) -> Option<String> {
    let (spent, settings) = (desk.spent, run.settings);
    if spent.sessions >= settings.sessions {
        return Some(format!(
            "{} of {} sessions, so run again with a larger `--sessions`",
            spent.sessions, settings.sessions
        ));
    }
    (spent.tokens >= settings.tokens).then(|| {
        format!(
            "{} of {} tokens, so run again with a larger `--tokens`",
            spent.tokens, settings.tokens
        )
    })
}

/// True if the item was parked for its budget.
fn resume_if_affordable(run: &Run<'_>, desk: &Desk) -> Result<bool> {
    if desk.spent.sessions == 0 || overdraft(run, desk).is_some() {
        return Ok(false);
    }
    let project = run.open(&desk.root)?;
    let mut is_resumed = false;
    for item in with_all_it_waits_for(&project, &desk.id)? {
        for question in items::unanswered(&item).iter().filter(|it| it.text.starts_with(SPENT)) {
            decisions::answer(
                &project,
                &item.id,
                Some(&question.id),
                "The budget was raised.".into(),
            )?;
            is_resumed = true;
        }
    }
    Ok(is_resumed)
}

/// Those that were filed in its sessions are worked on at its desk, and on its budget.
fn with_all_it_waits_for(project: &Project, id: &ItemId) -> Result<Vec<Item>> {
    let graph = project.checked_catalog()?.graph()?;
    let (mut ids, mut next) = (IndexSet::from([id.clone()]), 0);
    while let Some(id) = ids.get_index(next).cloned() {
        ids.extend(graph.open_blockers(&id).into_iter().map(|blocker| blocker.id));
        next += 1;
    }
    Ok(ids.iter().filter_map(|id| project.find(id).ok()).collect())
}

fn wait_for_worker(run: &Run<'_>, desk: &Desk, role: Role) -> Result<Worker, String> {
    loop {
        match (run.ending(), run.crew.take(role)) {
            (_, Ok(worker)) => return Ok(worker),
            (Some(reason), _) => return Err(reason.into()),
            (None, Err(until)) if until > run.deadline => {
                let left =
                    time::show_roughly(until.saturating_duration_since(Instant::now()).as_secs());
                return Err(format!("its client rests for {left}, past the run's end"));
            }
            (None, Err(_)) => show(run, desk, "its client rests"),
        }
        std::thread::sleep(Duration::from_millis(100));
    }
}

fn show(run: &Run<'_>, desk: &Desk, phase: &str) {
    let activity = Activity { phase: phase.to_owned(), spent: desk.spent, ..Activity::default() };
    run.watcher.show(&desk.id, Some(activity));
}
