//! What becomes of an item when its job has ended, or the queue has judged it.

use std::sync::mpsc::Sender;

use super::Schedule;
use crate::app::run::desk::Desk;
use crate::app::run::hand_in::Candidate;
use crate::app::run::job::Rest;
use crate::app::run::queue::Verdict;
use crate::app::run::report::{Activity, FAILED, Outcome, STOPPED};
use crate::app::run::sleepers::Waker;
use crate::app::run::standing::words_of;
use crate::app::run::{drafts, dropped, left_behind, prepare};
use crate::error::{Code, Error, Kind, Result};
use crate::store::{process, text};

impl Schedule<'_> {
    pub(super) fn rested(
        &mut self,
        desk: Desk,
        rest: Result<Rest>,
        to_queue: &Sender<Candidate>,
    ) -> Result<()> {
        let run = self.run;
        if !matches!(rest, Ok(Rest::HandedIn(_))) {
            self.turns.end(&desk.id);
        }
        match rest {
            Ok(Rest::HandedIn(candidate)) => {
                let activity =
                    Activity { phase: "queue".into(), spent: desk.spent, ..Activity::default() };
                run.watcher.show(&desk.id, Some(activity));
                self.queued.push(desk);
                let _ = to_queue.send(candidate);
            }
            Ok(Rest::Dropped) => {
                dropped::land_record(run, &desk, &prepare::tip_folder(run))?;
                self.seen = None;
                return self.clear_ended(&desk, "was dropped");
            }
            Ok(Rest::NeedsPerson(reason)) => self.wait_for_person(desk, Outcome::Waiting, &reason),
            Ok(Rest::Parked(reason)) => self.wait_for_person(desk, Outcome::Parked, &reason),
            Ok(Rest::Blocked(ids)) => {
                let reason = format!("it is blocked by {}", text::some_of(&ids, 4));
                self.sleep(desk, Outcome::Waiting, &reason, Waker::Landing(ids));
                // They may have landed meanwhile.
                self.seen = None;
            }
            Ok(Rest::Left(reason)) => self.sleep(desk, Outcome::Waiting, &reason, Waker::NextRun),
            Err(error) => return self.failed(desk, error),
        }
        Ok(())
    }

    fn failed(&mut self, desk: Desk, error: Error) -> Result<()> {
        if desk.is_ready && !desk.root.exists() {
            self.sleep(desk, Outcome::Waiting, "its worktree was removed", Waker::NextRun);
            return Err(Error::environment(
                Code::RunStopped,
                "a worktree was removed during the run",
            )
            .hint("run again, and its item goes on from its branch"));
        }
        let is_anothers =
            matches!(error.code, Code::Claimed | Code::ClosedElsewhere | Code::BegunElsewhere);
        if is_anothers && desk.holds_nothing_new(self.run) {
            self.taken.shift_remove(&desk.id);
            return self.clear(&desk);
        }
        let reason = if process::is_interrupted() {
            STOPPED.into()
        } else if error.kind == Kind::Environment && self.run.ends_on(&error) {
            format!("{FAILED}. Its worktree is {}.", desk.root.display())
        } else {
            format!("{}\nIts worktree is {}.", words_of(&error), desk.root.display())
        };
        if error.kind != Kind::Environment {
            self.wait_for_person(desk, Outcome::Waiting, &reason);
            return Ok(());
        }
        self.sleep(desk, Outcome::Waiting, &reason, Waker::NextRun);
        Err(error)
    }

    fn wait_for_person(&mut self, desk: Desk, outcome: Outcome, reason: &str) {
        let is_news =
            self.taken.get(&desk.id).is_some_and(|item| item.reason.as_deref() != Some(reason));
        let id = desk.id.clone();
        let waker = Waker::person(self.run, &desk);
        self.sleep(desk, outcome, reason, waker);
        if is_news {
            self.run.notify(&id, reason);
        }
    }

    fn sleep(&mut self, desk: Desk, outcome: Outcome, reason: &str, wakes_on: Waker) {
        let verb = if outcome == Outcome::Parked { "is parked" } else { "waits" };
        // The report has all of a parked item's question.
        let gist = reason.lines().next().filter(|_| outcome == Outcome::Parked);
        self.run.watcher.say(&format!("{} {verb}: {}", desk.id, gist.unwrap_or(reason)));
        self.record(&desk, outcome, Some(reason));
        self.sleepers.add(desk, wakes_on);
    }

    fn record(&mut self, desk: &Desk, outcome: Outcome, reason: Option<&str>) {
        if let Some(item) = self.taken.get_mut(&desk.id) {
            item.outcome = outcome;
            item.reason = reason.map(str::to_owned);
            item.sessions = desk.spent.sessions;
            item.tokens = desk.spent.tokens;
        }
    }

    pub(super) fn judged(&mut self, candidate: &Candidate, verdict: Verdict) -> Result<()> {
        let (run, id) = (self.run, &candidate.id);
        let Some(place) = self.queued.iter().position(|desk| desk.id == *id) else { return Ok(()) };
        let mut desk = self.queued.remove(place);
        self.turns.end(id);
        run.watcher.show(id, None);
        match verdict {
            Verdict::Landed { .. } if !candidate.is_closed => {
                run.watcher.say(&format!("{id}: its children are filed"));
                self.record(&desk, Outcome::Waiting, Some("it waits for its children"));
                self.parents.push(id.clone());
                self.seen = None;
                self.clear_landed(&desk)
            }
            Verdict::Landed { commit, pull_request } => {
                run.watcher.say(&format!("{id} has landed as {}", text::prefix(&commit, 8)));
                self.record(&desk, Outcome::Landed, None);
                if let Some(item) = self.taken.get_mut(id) {
                    item.commit = Some(commit.to_string());
                    item.pull_request = pull_request;
                    item.provisional = candidate.is_provisional;
                    item.had_no_failing_run = candidate.had_no_failing_run;
                    item.bare_answers.clone_from(&candidate.bare_answers);
                    item.waived.clone_from(&candidate.waived);
                    item.lost_wording.clone_from(&candidate.lost_wording);
                    item.older_tests = Vec::from_iter(candidate.older_tests.clone());
                }
                self.clear_landed(&desk)
            }
            Verdict::Refused(mut reason) if candidate.is_closed => {
                if let Ok(Some(words)) = left_behind::words_on_ignored(run, &desk) {
                    reason += &format!("\n{words}");
                }
                let gist = Vec::from_iter(reason.lines().take(2)).join(" ");
                run.watcher.say(&format!("{id} goes back: {}", text::clip(&gist, 300)));
                self.record(&desk, Outcome::Waiting, Some(&reason));
                desk.came_back = Some(reason);
                desk.is_behind = true;
                desk.needs_session = true;
                let saved = desk.save(run);
                self.turns.note_return(id, &candidate.files);
                self.due.push_back(desk);
                saved
            }
            Verdict::Refused(reason) | Verdict::Left(reason) => {
                self.sleep(desk, Outcome::Waiting, &reason, Waker::NextRun);
                Ok(())
            }
        }
    }

    fn clear(&mut self, desk: &Desk) -> Result<()> {
        self.slots.retain(|slot| *slot != desk.slot);
        desk.remove(self.run)
    }

    /// For an item that a person has taken over. If they give it back, it gets a new desk.
    pub(super) fn clear_outdated(&mut self, desk: &Desk) -> Result<()> {
        if let Some(reference) = dropped::keep_work(self.run, desk)? {
            let (id, place) = (&desk.id, dropped::describe(self.run, &reference, &desk.id)?);
            self.run.watcher.say(&format!(
                "{id} was taken over, so its old worktree goes; that is kept as {place}"
            ));
        }
        self.clear_with_draft(desk)
    }

    /// For an item that has ended without the desk's work; `how` says in what way.
    pub(super) fn clear_ended(&mut self, desk: &Desk, how: &str) -> Result<()> {
        let mut words = format!("{} {how}", desk.id);
        if let Some(reference) = dropped::keep_work(self.run, desk)? {
            let place = dropped::describe(self.run, &reference, &desk.id)?;
            words += &format!("; what was done on it is kept as {place}");
        }
        self.set_aside.insert(words);
        self.taken.shift_remove(&desk.id);
        self.clear_with_draft(desk)
    }

    pub(super) fn clear_landed(&mut self, desk: &Desk) -> Result<()> {
        if let Some(words) = left_behind::words_on_stashes(&self.run.home, desk) {
            self.set_aside.insert(words);
        }
        if let Some(reference) = dropped::keep_late_work(self.run, desk)? {
            let id = &desk.id;
            let words = format!(
                "{id} had edits in its worktree after its commit; they are kept as {reference}"
            );
            self.set_aside.insert(words);
        }
        self.clear_with_draft(desk)
    }

    fn clear_with_draft(&mut self, desk: &Desk) -> Result<()> {
        if let Err(error) = drafts::withdraw(self.run, desk) {
            self.run.watcher.say(&error.message);
        }
        self.clear(desk)
    }
}
