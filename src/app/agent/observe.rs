//! What the hooks tell the monitor: each finished tool call, and each subagent's end.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use crate::app::project::Project;
use crate::app::{assess, claims};
use crate::brain::errors::error_lines;
use crate::clients::terms::Tool;
use crate::error::Result;
use crate::monitor::assessment::Assessment;
use crate::monitor::ledger::Ledger;
use crate::monitor::session::{Session, kept_text};
use crate::monitor::signal::Indicator;
use crate::monitor::situation::Situation;
use crate::monitor::steps::Step;
use crate::monitor::verdict::Impasse;
use crate::monitor::{remedy, render, transcript};
use crate::work::item::Item;

/// A failure that prints many errors is known by its first few.
const ERRORS_PER_STEP: usize = 4;

/// Whose step it is, in the client's own IDs.
#[derive(Debug, Clone, Copy)]
pub struct AgentId<'a> {
    pub session: &'a str,
    pub subagent: Option<&'a str>,
}

/// Takes a finished tool call, failed or not, and returns what to tell the agent, if anything.
///
/// Make the step with [`Step::answered`], which strips the client's wrapping.
pub fn observe_step(project: &Project, who: AgentId<'_>, step: &Step) -> Result<Option<String>> {
    let client = project.caller.agent.as_ref().and_then(|agent| agent.client);
    let (task, ends_subagent) = match client.and_then(|client| client.tool(&step.tool)) {
        Some((_, Tool::Delegate { task, is_its_end, .. })) => (*task, *is_its_end),
        _ => (None, false),
    };
    with_session(project, who, |session, item| {
        if let Some(task) = task {
            session.task = step.input[task].as_str().map(kept_text);
        }
        let notice = take_step(project, session, item, step)?;
        if ends_subagent && let Some(item) = item {
            assess::save_assessment(
                project,
                assess::assess_with_steps(project, item, session.detector.indicators())?,
                None,
            );
        }
        Ok(notice.or(session.unsaid.take()))
    })
}

/// Assesses the item when a subagent ends. No client passes a reply to that event on to the
/// parent, so what is found is said after the parent's next step.
pub fn observe_subagent_end(
    project: &Project,
    who: AgentId<'_>,
    answer: Option<&str>,
    its_transcript: Option<&Path>,
) -> Result<()> {
    let opened = its_transcript.filter(|path| path.is_file()).and_then(|p| File::open(p).ok());
    let task = opened.and_then(|file| transcript::opening_prompt(BufReader::new(file)));
    let own = Session::load(&project.repo.local_dir(), &Session::name(who.session, who.subagent));
    with_session(project, AgentId { subagent: None, ..who }, |parent, item| {
        if who.subagent.is_some() && own.detector.has_edited() {
            parent.detector.observe(&Step::edits_elsewhere(who.subagent.unwrap_or_default()));
        }
        if let Some(answer) = answer {
            let task = task.filter(|task| !task.is_empty()).or(parent.task.clone());
            let step = Step::delegation(&task.unwrap_or_default(), answer);
            parent.unsaid = take_step(project, parent, item, &step)?.or(parent.unsaid.take());
        }
        let Some(item) = item else { return Ok(()) };
        let mut steps = parent.detector.indicators();
        if who.subagent.is_some() && own.standing == parent.standing {
            steps.extend(
                own.detector
                    .indicators()
                    .into_iter()
                    .map(|found| Indicator { step: None, ..found }),
            );
        }
        assess::save_assessment(project, assess::assess_with_steps(project, item, steps)?, None);
        Ok(())
    })
}

/// Runs `work` on the session, brought up to date with the item that it is now working on.
fn with_session<T>(
    project: &Project,
    who: AgentId<'_>,
    work: impl FnOnce(&mut Session, Option<&Item>) -> Result<T>,
) -> Result<T> {
    let item = claims::guarded_items(project)?.into_iter().next();
    let local = project.repo.local_dir();
    let name = Session::name(who.session, who.subagent);
    let _lock = Session::lock(&local, &name, project.patience())?;
    let mut session = Session::load(&local, &name);
    let id = item.as_ref().map(|item| item.id.clone());
    let now = item.as_ref().map(assess::progress_mark).unwrap_or_default();
    if (&id, &now) != (&session.item, &session.standing) {
        // An investigation begun in an impasse is about the error of that impasse.
        let investigation =
            item.as_ref().filter(|item| item.category().as_deref() == Some("investigation"));
        if let Some(item) = investigation
            && session.detector.is_stuck()
        {
            update_ledger(project, item, |ledger| ledger.note_errors(&session.errors))?;
        }
        session.detector.start_afresh();
        session.errors.clear();
        session.unsaid = None;
        session.item = id;
        session.standing = now;
    }
    let outcome = work(&mut session, item.as_ref());
    session.save(&local)?;
    outcome
}

fn take_step(
    project: &Project,
    session: &mut Session,
    item: Option<&Item>,
    step: &Step,
) -> Result<Option<String>> {
    session.record(&project.repo.local_dir(), step)?;
    let alarm = session.detector.observe(step);
    if session.detector.just_failed() {
        let lines = error_lines(&step.output).into_iter().map(|line| line.text);
        session.errors = lines.take(ERRORS_PER_STEP).collect();
    }
    let Some(item) = item else {
        return Ok(alarm.and_then(|alarm| notice_without_item(alarm.impasse)));
    };
    let mended = session.detector.just_mended();
    if alarm.is_some() || mended.is_some() {
        update_ledger(project, item, |ledger| {
            ledger.note_errors(&session.errors);
            if let Some(command) = mended {
                ledger.note_mended(command);
            }
        })?;
    }
    if alarm.is_none() {
        return Ok(None);
    }
    let assessment = assess::assess_with_steps(project, item, session.detector.indicators())?;
    Ok(render::notice(&assess::save_assessment(project, assessment, None)))
}

fn update_ledger(project: &Project, item: &Item, change: impl FnOnce(&mut Ledger)) -> Result<()> {
    let mut ledger = Ledger::load(&project.repo.local_dir(), &item.id);
    change(&mut ledger);
    ledger.save(&project.repo.local_dir())
}

fn notice_without_item(impasse: Impasse) -> Option<String> {
    let situation = Situation::default();
    let advice = remedy::recommend(&impasse, &situation, 1);
    render::notice(&Assessment::new(&situation, &[], impasse, advice))
}
