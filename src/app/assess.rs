//! `assess`, and the assessments that run by themselves. They write only the monitor's own files.

use serde::Serialize;

use super::App;
use super::caller::Channel;
use crate::error::Result;
use crate::monitor::assessment::Assessment;
use crate::monitor::ledger::Ledger;
use crate::monitor::opinion::Opinion;
use crate::monitor::session::Session;
use crate::monitor::signal::Indicator;
use crate::monitor::situation::{Line, Situation};
use crate::monitor::verdict::Impasse;
use crate::monitor::{remedy, render};
use crate::store::process::{self, Ending, Job};
use crate::store::{files, text};
use crate::work::item::Item;
use crate::work::journal::EntryKind;

/// Room for the notes recalled into an assessment, before it is cut to its budget.
const LEARNINGS_BYTES: usize = 900;

#[derive(Debug, Serialize)]
pub struct Assessed {
    pub assessment: Assessment,
}

impl App {
    pub fn assess(&self, name: Option<&str>) -> Result<Assessed> {
        let item = self.find(&self.named_or_current(name)?)?;
        let mut assessment = self.weigh_now(&item)?;
        assessment.learnings.extend(self.learnings(&item, &assessment.impasse));
        if let Some(way) = self.way_on(&item).filter(|_| !assessment.impasse.detected) {
            assessment.remediation.rationale += &way;
        }
        assessment.second_opinion = self.second_opinion(&item, &assessment);
        Ok(Assessed { assessment: self.file_assessment(assessment, None) })
    }

    /// Whoever asks feels stuck, so is told what stands in the way even where no impasse shows.
    fn way_on(&self, item: &Item) -> Option<String> {
        let at = self.position(item).ok().filter(|_| item.is_open())?;
        let gate = self.gate_at_hand(item, at).ok()?;
        let lack = text::clip(&gate.unmet().next()?.message, 200);
        let back = at.route.index_of("plan").filter(|plan| *plan < at.node_index);
        let back = back.map(|_| {
            format!(" If the plan is at fault, run `sprag enter {} plan --reason R`.", item.id)
        });
        Some(format!(" The gate says: {lack}.{}", back.unwrap_or_default()))
    }

    /// The assessment after a move. The move stands whatever happens here.
    pub(super) fn assess_move(
        &self,
        item: &Item,
        from: &str,
        to: &str,
        learnings: Vec<Line>,
    ) -> Option<Assessment> {
        let weighed = self.weigh_now(item);
        let mut assessment = weighed
            .inspect_err(|error| self.warn(format!("no assessment was made: {error}")))
            .ok()?;
        assessment.learnings.extend(learnings);
        let transition =
            (from != to).then(|| format!("{}-to-{}", text::slug(from), text::slug(to)));
        Some(self.file_assessment(assessment, transition.as_deref()))
    }

    pub(super) fn weigh_now(&self, item: &Item) -> Result<Assessment> {
        let steps = self.latest_session(item).map(|session| session.detector.indicators());
        self.weigh(item, steps.unwrap_or_default())
    }

    /// Judges the item's record together with `steps`, the signs among an agent's tool calls.
    pub(super) fn weigh(&self, item: &Item, steps: Vec<Indicator>) -> Result<Assessment> {
        let local = self.repo.local_dir();
        let saved = Ledger::load(&local, &item.id);
        let mut ledger = saved.clone();
        let mut situation = self.situation(item)?;
        situation.progress.splice(..0, ledger.mended.clone());
        let last_step = steps.iter().filter_map(|found| found.step).max();
        let indicators = self.indicators(item, &situation, &mut ledger, steps);
        let impasse = Impasse::judge(&indicators);

        ledger.note_progress(format!("{} {}", progress_mark(item), situation.settled));
        let waits = situation.investigation.is_some() || !situation.questions.is_empty();
        if impasse.detected && !waits {
            ledger.advise(impasse.kind, &format!("{last_step:?} {}", situation.confirmed.len()));
        }
        let advice = remedy::recommend(&impasse, &situation, ledger.loops(impasse.kind));
        ledger.question = advice.question.clone().filter(|_| situation.questions.is_empty());
        if ledger != saved && item.is_open() {
            ledger
                .save(&local)
                .unwrap_or_else(|error| self.warn(format!("retries are not counted: {error}")));
        }
        Ok(Assessment::new(&situation, &indicators, impasse, advice))
    }

    /// The impasse as it stands. Unlike an assessment it counts no retry, so a page may poll it.
    pub(super) fn impasse_of(&self, item: &Item) -> Result<Impasse> {
        let steps = self.latest_session(item).map(|session| session.detector.indicators());
        let (situation, steps) = (self.situation(item)?, steps.unwrap_or_default());
        let mut ledger = Ledger::load(&self.repo.local_dir(), &item.id);
        Ok(Impasse::judge(&self.indicators(item, &situation, &mut ledger, steps)))
    }

    /// The signs in the item's record and at its gate, and then `steps`.
    fn indicators(
        &self,
        item: &Item,
        situation: &Situation,
        ledger: &mut Ledger,
        steps: Vec<Indicator>,
    ) -> Vec<Indicator> {
        if ledger.failed_state().is_some_and(|state| state != self.gate_state(item)) {
            ledger.clear_gate();
        }
        let signs = situation.indicators().into_iter().chain(ledger.indicator()).chain(steps);
        if item.is_open() { signs.collect() } else { Vec::new() }
    }

    /// Cuts the assessment to its budget and writes the memory file.
    pub(super) fn file_assessment(
        &self,
        assessment: Assessment,
        transition: Option<&str>,
    ) -> Assessment {
        let transition = transition.map(|name| format!("{name}-")).unwrap_or_default();
        let path =
            format!("{}/{}-memory-{transition}memory.md", self.config.paths.memory, assessment.id);
        let mut assessment = Assessment { file: Some(path.clone()), ..assessment }.within_budget();
        let written = (self.repo.contained(&path)).and_then(|full| {
            files::write_disposable(&full, render::memory_file(&assessment).as_bytes())
        });
        if let Err(error) = written {
            self.warn(format!("the memory file was not written: {error}"));
            assessment.file = None;
        }
        assessment
    }

    /// The run that last worked on the item, unless the item has moved on since.
    fn latest_session(&self, item: &Item) -> Option<Session> {
        let session = Session::of_item(&self.repo.local_dir(), &item.id).next()?;
        (session.standing == progress_mark(item)).then_some(session)
    }

    fn learnings(&self, item: &Item, impasse: &Impasse) -> Vec<Line> {
        let subject =
            impasse.lead.as_ref().filter(|_| impasse.detected).map(|lead| lead.subject.as_str());
        let mut found: Vec<Line> = Vec::new();
        for query in subject.into_iter().chain([item.title()]) {
            let hits =
                self.recall(query, LEARNINGS_BYTES).inspect_err(|error| self.warn(&error.message));
            for hit in hits.unwrap_or_default() {
                if found.iter().all(|known| known.id != hit.id) {
                    found.push(Line::new(&hit.id, &hit.title));
                }
            }
        }
        found
    }

    fn second_opinion(&self, item: &Item, assessment: &Assessment) -> Option<Opinion> {
        let settings = &self.config.monitor;
        let command =
            settings.second_opinion.as_deref().filter(|command| !command.trim().is_empty())?;
        if self.caller.channel == Channel::Hook {
            return None;
        }
        let steps = self
            .latest_session(item)
            .map(|session| session.last_steps(&self.repo.local_dir()))
            .unwrap_or_default();
        let input = serde_json::json!({ "version": 1, "assessment": assessment.within_budget(), "steps": steps });
        let job = Job {
            command,
            folder: &self.repo.root,
            env: &[],
            timeout: settings.timeout.0,
            input: Some(&input.to_string()),
        };
        let run = process::run(&job, &*self.progress);
        let opinion = match run.ending {
            Ending::Exited(0) => {
                Opinion::parse(&run.output).map_err(|why| format!("gave a bad reply: {why}"))
            }
            Ending::Exited(code) => Err(format!("exited with {code}")),
            Ending::DidNotRun(why) => Err(why),
        };
        opinion
            .inspect_err(|why| {
                self.warn(format!("the second opinion is ignored: its command {why}"))
            })
            .ok()
    }
}

/// Stands for where an item is and what has been decided. Evidence from before a change is spent.
pub(super) fn progress_mark(item: &Item) -> String {
    let decisions = item.journal().iter().filter(|entry| entry.kind == EntryKind::Decision).count();
    format!("{} {:?} {:?} {decisions}", item.history().len(), item.node(), item.phase())
}
