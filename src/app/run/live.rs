//! What a run is doing, kept in a file for other processes to show.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use indexmap::IndexMap;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::report::{Activity, ENDED_FIRST, ItemReport, Report, Watcher};
use super::shared::state_folder;
use super::standing::words_of;
use super::{prepare, stops};
use crate::app::verify::Verified;
use crate::error::Result;
use crate::store::repo::Repo;
use crate::store::{process, state, text};
use crate::work::id::ItemId;

const FILE: &str = "live.json";
const WRITTEN_EVERY: Duration = Duration::from_millis(400);
const LINES_KEPT: usize = 100;

/// The latest run in a repository.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Live {
    pub state: State,
    into: String,
    began: Timestamp,
    /// When this was written, which for a run that is over is its end.
    at: Timestamp,
    /// The items that have a job, or are in the queue.
    pub jobs: IndexMap<ItemId, Job>,
    items: Vec<ItemReport>,
    /// What it has said, the latest first.
    lines: VecDeque<(Timestamp, String)>,
    /// What stopped it.
    fault: Option<String>,
    merge: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    #[default]
    Running,
    Ended,
    /// Its process has gone without a word.
    Killed,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Job {
    #[serde(flatten)]
    activity: Activity,
    since: Timestamp,
}

/// `None` if there has been no run.
pub fn live(repo: &Repo) -> Option<Live> {
    let folder = state_folder(repo);
    let mut live: Live = state::read(&folder, FILE)?;
    if live.state == State::Running && !prepare::is_taken(&folder) {
        // It may have ended in good order since that was read.
        live = state::read(&folder, FILE)?;
        if live.state == State::Running {
            live.state = State::Killed;
        }
    }
    for item in &mut live.items {
        if let Some(Job { activity: Activity { spent, .. }, .. }) = live.jobs.get(&item.id) {
            (item.sessions, item.tokens) = (spent.sessions, spent.tokens);
        }
    }
    if live.state != State::Running {
        live.jobs.clear();
        return Some(live);
    }
    for item in live.items.iter_mut().filter(|it| it.reason.as_deref() == Some(ENDED_FIRST)) {
        item.reason = Some("it waits for a job".into());
    }
    Some(live)
}

/// Passes all that it hears on to the front end's watcher, and keeps the file.
pub struct Recorder<'a> {
    watcher: &'a dyn Watcher,
    folder: PathBuf,
    live: Mutex<Live>,
}

impl<'a> Recorder<'a> {
    pub fn new(repo: &Repo, watcher: &'a dyn Watcher) -> Self {
        let live = Live { began: Timestamp::now(), ..Live::default() };
        Self { watcher, folder: state_folder(repo), live: live.into() }
    }

    /// Keeps the file while `work` goes on. The caller has the run's lock.
    pub fn record(&self, into: &str, work: impl FnOnce() -> Result<Report>) -> Result<Report> {
        into.clone_into(&mut self.live().into);
        stops::forget_all(&self.folder);
        self.write();
        let outcome = std::thread::scope(|scope| {
            let (_until_done, done) = mpsc::channel();
            scope.spawn(move || self.keep_up(&done));
            work()
        });
        self.note_end(&outcome);
        self.write();
        outcome
    }

    fn keep_up(&self, done: &Receiver<()>) {
        while done.recv_timeout(WRITTEN_EVERY) == Err(RecvTimeoutError::Timeout) {
            if stops::take_stop_of_run(&self.folder) {
                self.say("a person has stopped the run");
                process::interrupt();
            }
            self.write();
        }
    }

    fn note_end(&self, outcome: &Result<Report>) {
        let mut live = self.live();
        live.state = State::Ended;
        match outcome {
            Ok(report) => {
                live.items.clone_from(&report.items);
                live.merge.clone_from(&report.merge);
                live.fault = report.fault.as_ref().map(words_of);
            }
            Err(error) => live.fault = Some(words_of(error)),
        }
    }

    /// The run goes on if nobody can watch it.
    fn write(&self) {
        let live = Live { at: Timestamp::now(), ..self.live().clone() };
        let _ = state::write(&self.folder, FILE, &live);
    }

    fn live(&self) -> MutexGuard<'_, Live> {
        self.live.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Watcher for Recorder<'_> {
    fn say(&self, line: &str) {
        self.watcher.say(line);
        let lines = &mut self.live().lines;
        lines.push_front((Timestamp::now(), text::prefix(line, 600).to_owned()));
        lines.truncate(LINES_KEPT);
    }

    fn show(&self, id: &ItemId, activity: Option<Activity>) {
        self.watcher.show(id, activity.clone());
        let jobs = &mut self.live().jobs;
        let Some(activity) = activity else {
            jobs.shift_remove(id);
            return;
        };
        let since = jobs.get(id).map_or_else(Timestamp::now, |job| job.since);
        jobs.insert(id.clone(), Job { activity, since });
    }

    fn tally(&self, items: Vec<ItemReport>) {
        self.live().items = items;
    }

    fn receipt(&self, verified: &Verified) -> String {
        self.watcher.receipt(verified)
    }
}

pub fn was_killed(repo: &Repo) -> bool {
    live(repo).is_some_and(|run| run.state == State::Killed)
}
