//! What the hooks tell the monitor: each finished tool call, and each subagent's end.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use super::App;
use crate::error::Result;
use crate::monitor::assessment::Assessment;
use crate::monitor::session::{Session, kept_text};
use crate::monitor::situation::Situation;
use crate::monitor::steps::{Alarm, Step};
use crate::monitor::{remedy, render, transcript};

/// Whose step it is, in the client's own IDs.
#[derive(Debug, Clone, Copy)]
pub struct Observed<'a> {
    pub session: &'a str,
    pub subagent: Option<&'a str>,
}

impl App {
    /// Takes a finished tool call, failed or not, and returns what to tell the agent, if anything.
    ///
    /// Make the step with [`Step::answered`], which strips the client's wrapping.
    pub fn observe_step(&self, who: Observed<'_>, step: &Step) -> Result<Option<String>> {
        self.with_session(who, |session| {
            if step.tool.ends_with("spawn_agent") {
                session.task = step.input["message"].as_str().map(kept_text);
            }
            Ok(self.take_step(session, step)?.or(session.unsaid.take()))
        })
    }

    /// Takes a subagent's last words. No client passes a reply on to its parent, so what is found
    /// is said after the parent's next step.
    pub fn observe_subagent_end(
        &self,
        who: Observed<'_>,
        answer: Option<&str>,
        its_transcript: Option<&Path>,
    ) -> Result<()> {
        let Some(answer) = answer else { return Ok(()) };
        let opened = its_transcript.filter(|path| path.is_file()).and_then(|p| File::open(p).ok());
        let task = opened.and_then(|file| transcript::opening_prompt(BufReader::new(file)));
        self.with_session(Observed { subagent: None, ..who }, |parent| {
            let task = task.filter(|task| !task.is_empty()).or(parent.task.clone());
            let step = Step::delegation(&task.unwrap_or_default(), answer);
            parent.unsaid = self.take_step(parent, &step)?;
            Ok(())
        })
    }

    fn with_session<T>(
        &self,
        who: Observed<'_>,
        work: impl FnOnce(&mut Session) -> Result<T>,
    ) -> Result<T> {
        let (local, name) = (self.repo.local_dir(), Session::name(who.session, who.subagent));
        let _lock = Session::lock(&local, &name, self.patience())?;
        let mut session = Session::load(&local, &name);
        let outcome = work(&mut session);
        session.save(&local)?;
        outcome
    }

    fn take_step(&self, session: &mut Session, step: &Step) -> Result<Option<String>> {
        session.record(&self.repo.local_dir(), step)?;
        let Some(Alarm { impasse, .. }) = session.detector.observe(step) else { return Ok(None) };
        let situation = Situation::default();
        let advice = remedy::recommend(&impasse, &situation, 1);
        Ok(render::notice(&Assessment::new(&situation, &[], impasse, advice)))
    }
}
