//! Hands ready items to jobs and closed ones to the queue, until nothing is left to do.
//!
//! `results` deals with what jobs and the queue send back, and `closing` ends the run.

mod closing;
mod results;
mod turns;

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Sender};
use std::thread::Scope;
use std::time::Duration;

use indexmap::{IndexMap, IndexSet};

use self::turns::Turns;
use super::desk::Desk;
use super::hand_in::Candidate;
use super::job::{self, Rest};
use super::live::Recorder;
use super::queue::{Queue, Verdict};
use super::report::{ENDED_FIRST, ItemReport, Report, Watcher};
use super::revisions::Revisions;
use super::shared::{Request, Run, without_panic};
use super::sleepers::Sleepers;
use super::{backlog, drafts, prepare, pull_request};
use crate::app::items::{self, Filter};
use crate::app::project::Project;
use crate::error::{Code, Error, Result};
use crate::store::git::{self, CommitId};
use crate::store::process;
use crate::work::copies::ITEM_TRAILER;
use crate::work::fields::Status;
use crate::work::graph::Graph;
use crate::work::id::ItemId;
use crate::work::item::Item;

const TICK: Duration = Duration::from_millis(200);

enum Event {
    Rested(Box<Desk>, Result<Rest>),
    Judged(Candidate, Verdict),
}

struct Schedule<'a> {
    run: &'a Run<'a>,
    /// The named items; none means all.
    named: Vec<ItemId>,
    /// The items that this run has taken, in order.
    taken: IndexMap<ItemId, ItemReport>,
    /// Desks that wait for a job. They go before new items.
    due: VecDeque<Desk>,
    queued: Vec<Desk>,
    sleepers: Sleepers,
    turns: Turns,
    /// The slots of all desks, taken or not.
    slots: Vec<usize>,
    jobs: &'a AtomicUsize,
    /// The commit that the tip's worktree has, and what was ready there.
    seen: Option<CommitId>,
    ready: VecDeque<(ItemId, String)>,
    revisions: Revisions,
    /// Parents that have handed in their children, and may be taken again.
    parents: Vec<ItemId>,
    not_taken: IndexSet<String>,
    set_aside: IndexSet<String>,
}

pub fn run(project: &Project, request: &Request, watcher: &dyn Watcher) -> Result<Report> {
    let recorder = Recorder::new(&project.repo, watcher);
    let mut run = Run::new(project, request, &recorder)?;
    prepare::check(&run, project)?;
    let named = named_items(project, request)?;
    let _lock = prepare::take_folder(&mut run)?;
    prepare::release_closed(project)?;
    let report = recorder.record(&run.landing.name, || {
        for desk in Desk::all(&run) {
            desk.recover(&run);
        }
        // The signal also reaches git and the tests, whose failures then mean nothing.
        prepare::open_branch(&run, project).map_err(|error| match process::is_interrupted() {
            true => Error::refused(Code::RunStopped, "the run was stopped before it took an item"),
            false => error,
        })?;
        if request.opens_pull_requests {
            pull_request::open_those_left(&run)?;
        }
        work_through(&run, project, named)
    });
    prepare::clear_away(&run);
    let report = report.inspect_err(|error| run.notify("", &error.message))?;
    if let Some(fault) = &report.fault {
        run.notify("", &fault.message);
    }
    Ok(report)
}

pub fn named_items(project: &Project, request: &Request) -> Result<Vec<ItemId>> {
    request.ids.iter().map(|name| items::id_anywhere(project, name)).collect()
}

pub fn is_named(named: &[ItemId], graph: &Graph, id: &ItemId) -> bool {
    named.is_empty() || named.iter().any(|name| name == id || graph.descendants(name).contains(&id))
}

fn work_through(run: &Run<'_>, project: &Project, named: Vec<ItemId>) -> Result<Report> {
    for command in run.crew.commands() {
        run.watcher.say(&format!("agent: {command}"));
    }
    let jobs = AtomicUsize::new(0);
    let mut schedule = Schedule::resume(run, named, &jobs)?;
    let (events, inbox) = mpsc::channel();
    let (to_queue, arrivals) = mpsc::channel();
    std::thread::scope(|scope| {
        let (from_queue, jobs) = (events.clone(), &jobs);
        scope.spawn(move || {
            let tell =
                |candidate, verdict| drop(from_queue.send(Event::Judged(candidate, verdict)));
            Queue { run, tell: &tell, expects_more: &|| jobs.load(Ordering::SeqCst) > 0 }
                .serve(&arrivals);
        });
        loop {
            if let Err(error) = schedule.fill_jobs(scope, &events) {
                run.fail(error);
            }
            run.watcher.tally(schedule.taken.values().cloned().collect());
            if schedule.is_over() {
                break;
            }
            for event in inbox.recv_timeout(TICK).into_iter().chain(inbox.try_iter()) {
                if let Err(error) = schedule.handle(event, &to_queue) {
                    run.fail(error);
                }
            }
        }
        drop(to_queue);
    });
    let ending = run.ending();
    // An interrupt has done its work, and what is unfinished must still be pushed.
    process::end_interrupt();
    if let Some(reason) = ending.filter(|_| schedule.taken.is_empty()) {
        run.fail(Error::refused(Code::RunStopped, format!("{reason} before it took an item")));
    }
    for item in schedule.taken.values_mut().filter(|it| it.reason.as_deref() == Some(ENDED_FIRST)) {
        let reason = schedule.revisions.reason_for(&item.id);
        item.reason = reason.or_else(|| Some(ending.unwrap_or(ENDED_FIRST).to_owned()));
    }
    schedule.publish_drafts();
    schedule.report(project)
}

/// Whether the desk's work is what the tip has. Their work files are `own` and `landed`.
fn has_landed(run: &Run<'_>, desk: &Desk, own: Option<&Item>, landed: &Item) -> bool {
    let is_whole = || match landed.is_open() {
        true => !landed.evidence().children.is_empty() && desk.root.exists(),
        false => !desk.has_work() || has_commit(run, landed),
    };
    if !desk.root.exists() && desk.branch_commit(run).is_none() {
        return !landed.is_open();
    }
    own.is_some_and(|own| own.doc.text() == landed.doc.text()) && !desk.needs_session && is_whole()
}

/// Whether the item came in a commit of a run. A person may have committed its work file alone.
fn has_commit(run: &Run<'_>, landed: &Item) -> bool {
    let root = &run.home.root;
    let commits = run.tip().map(|tip| git::trailers(root, &tip, ITEM_TRAILER)).unwrap_or_default();
    commits.iter().any(|(commit, id)| {
        id == landed.id.as_str()
            && git::file_at(root, commit, landed.path()).as_deref() == Some(landed.doc.text())
    })
}

impl<'a> Schedule<'a> {
    /// Takes up the desks of earlier runs.
    fn resume(run: &'a Run<'a>, named: Vec<ItemId>, jobs: &'a AtomicUsize) -> Result<Self> {
        let mut schedule = Self {
            run,
            named,
            taken: IndexMap::new(),
            due: VecDeque::new(),
            queued: Vec::new(),
            sleepers: Sleepers::default(),
            turns: Turns::default(),
            slots: Vec::new(),
            jobs,
            seen: None,
            ready: VecDeque::new(),
            revisions: Revisions::default(),
            parents: Vec::new(),
            not_taken: IndexSet::new(),
            set_aside: IndexSet::new(),
        };
        let tip = run.open(&prepare::tip_folder(run))?;
        let graph = tip.checked_catalog()?.graph()?;
        for desk in Desk::all(run) {
            if !schedule.clear_if_landed(&tip, &desk)? {
                schedule.slots.push(desk.slot);
                if is_named(&schedule.named, &graph, &desk.id) {
                    schedule.take(desk);
                }
            }
        }
        for id in drafts::ids(run)? {
            if let Ok(item) = tip.find(&id)
                && item.id == id
                && item.is_open()
                && is_named(&schedule.named, &graph, &id)
            {
                schedule.take_new(&item.id, item.title())?;
            }
        }
        Ok(schedule)
    }

    /// A run may have been killed between landing a commit and removing its worktree. True if the
    /// desk is not to be taken up.
    fn clear_if_landed(&mut self, tip: &Project, desk: &Desk) -> Result<bool> {
        let run = self.run;
        let landed = tip.find(&desk.id).ok().filter(|item| item.id == desk.id);
        let Some(landed) = landed else { return Ok(false) };
        if landed.status() == Status::Archived {
            return self.clear_ended(desk, "was dropped").map(|()| true);
        }
        let own = desk.item(run, landed.path());
        if has_landed(run, desk, own.as_ref(), &landed) {
            self.clear_landed(desk)?;
            return Ok(true);
        }
        if !landed.is_open() {
            return self.clear_ended(desk, "was closed elsewhere").map(|()| true);
        }
        let in_checkout = Item::load(&run.home, landed.path()).ok().flatten();
        let has_taken_over = |other: &Item| {
            own.as_ref().is_some_and(|own| own.evidence().handovers < other.evidence().handovers)
        };
        if in_checkout.iter().chain([&landed]).any(has_taken_over) {
            return self.clear_outdated(desk).map(|()| true);
        }
        Ok(false)
    }

    fn take(&mut self, desk: Desk) {
        let report = ItemReport::waiting(&desk.id, &desk.title, ENDED_FIRST);
        self.taken.insert(desk.id.clone(), report.having_spent(desk.spent));
        self.due.push_back(desk);
    }

    fn has_free_job(&self) -> bool {
        // With one job, each item starts from the work of the one before, and so cannot conflict.
        let is_landing = self.run.settings.jobs == 1 && !self.queued.is_empty();
        self.run.ending().is_none()
            && !is_landing
            && self.jobs.load(Ordering::SeqCst) < self.run.settings.jobs
    }

    fn fill_jobs<'s>(&mut self, scope: &'s Scope<'s, '_>, events: &Sender<Event>) -> Result<()>
    where
        'a: 's,
    {
        if self.has_free_job() {
            self.look_at_tip()?;
            self.due.extend(self.sleepers.woken_by_persons());
        }
        while self.has_free_job() {
            let Some(mut desk) = self.next_desk()? else { break };
            self.turns.begin(&desk.id);
            self.jobs.fetch_add(1, Ordering::SeqCst);
            let (run, events) = (self.run, events.clone());
            scope.spawn(move || {
                let rest = without_panic(|| job::work(run, &mut desk));
                run.watcher.show(&desk.id, None);
                let _ = events.send(Event::Rested(Box::new(desk), rest));
            });
        }
        Ok(())
    }

    /// The first that is due and has its turn, or else that of a ready item.
    fn next_desk(&mut self) -> Result<Option<Desk>> {
        loop {
            let may_begin =
                |desk: &Desk| self.turns.may_begin(&desk.id) && !self.revisions.hold_back(&desk.id);
            if let Some(place) = self.due.iter().position(may_begin) {
                return Ok(self.due.remove(place));
            }
            let Some((id, title)) = self.ready.pop_front() else { return Ok(None) };
            self.take_new(&id, &title)?;
        }
    }

    /// Gives an item a desk, unless it has one or the run has had its share.
    fn take_new(&mut self, id: &ItemId, title: &str) -> Result<()> {
        let is_again = self.parents.contains(id);
        if (self.taken.contains_key(id) && !is_again) || Desk::exists(self.run, id) {
            return Ok(());
        }
        if !is_again && self.taken.len() >= self.run.settings.limit {
            self.not_taken
                .insert(format!("the run has taken its {} items (`--limit`)", self.taken.len()));
            return Ok(());
        }
        self.parents.retain(|parent| parent != id);
        let slot = (1..).find(|slot| !self.slots.contains(slot)).unwrap_or(0);
        self.slots.push(slot);
        self.take(Desk::new(self.run, id, title, slot)?);
        Ok(())
    }

    /// Reads what is ready, and wakes what was blocked, if the tip has moved. Every worktree is
    /// asked again, since a person may have begun, deferred or blocked an item in theirs.
    fn look_at_tip(&mut self) -> Result<()> {
        let (tip, root) = (self.run.tip()?, prepare::tip_folder(self.run));
        if self.seen.as_ref() == Some(&tip) {
            return Ok(());
        }
        git::start_afresh_at(&root, &tip)?;
        let project = self.run.open(&root)?;
        let mut ready = items::ready(&project, &Filter::default())?.items;
        // The user may be halfway through an edit of their settings.
        let begun = self
            .run
            .open(&self.run.home.root)
            .and_then(|it| backlog::begun_in_checkout(&it))
            .unwrap_or_default();
        ready.retain(|item| begun.iter().all(|own| own.id != item.summary.id));
        let graph = project.checked_catalog()?.graph()?;
        self.revisions = Revisions::read(&project, &graph)?;
        let epics = self.revisions.epics.iter().filter(|epic| {
            epic.status() != Status::Deferred && project.claims().live(&epic.id).is_none()
        });
        let epics = epics.map(|epic| (epic.id.clone(), epic.title().to_owned()));
        let ready = ready.into_iter().map(|item| (item.summary.id, item.summary.title));
        let is_wanted =
            |id: &ItemId| is_named(&self.named, &graph, id) && !self.revisions.hold_back(id);
        self.ready = epics.chain(ready).filter(|(id, _)| is_wanted(id)).collect();
        self.seen = Some(tip);

        let has_ended = |id: &ItemId| graph.status(id).is_some_and(|status| !status.is_open());
        self.due.extend(self.sleepers.woken_by_landings(has_ended));
        Ok(())
    }

    fn is_over(&self) -> bool {
        let is_idle = self.jobs.load(Ordering::SeqCst) == 0 && self.queued.is_empty();
        let awaits_person = self.sleepers.await_a_person();
        is_idle && (self.run.ending().is_some() || !(self.run.request.waits && awaits_person))
    }

    fn handle(&mut self, event: Event, to_queue: &Sender<Candidate>) -> Result<()> {
        match event {
            Event::Rested(desk, rest) => {
                let handled = self.rested(*desk, rest, to_queue);
                self.jobs.fetch_sub(1, Ordering::SeqCst);
                handled
            }
            Event::Judged(candidate, verdict) => self.judged(&candidate, verdict),
        }
    }
}
