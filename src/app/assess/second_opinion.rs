//! Runs the user's own judging command on an assessment. A hook never waits for it.

use super::marks::latest_session;
use crate::app::project::{Channel, Project};
use crate::monitor::assessment::Assessment;
use crate::monitor::opinion::Opinion;
use crate::store::process::{self, Ending, Job};
use crate::work::item::Item;

pub fn second_opinion(project: &Project, item: &Item, assessment: &Assessment) -> Option<Opinion> {
    let settings = &project.config.monitor;
    let command =
        settings.second_opinion.as_deref().filter(|command| !command.trim().is_empty())?;
    if project.caller.channel == Channel::Hook {
        return None;
    }
    let steps = latest_session(project, item)
        .map(|session| session.last_steps(&project.repo.local_dir()))
        .unwrap_or_default();
    let input = serde_json::json!({ "version": 1, "assessment": assessment.within_budget(), "steps": steps });
    let job = Job {
        command,
        folder: &project.repo.root,
        env: &[],
        timeout: settings.timeout.0,
        input: Some(&input.to_string()),
    };
    let run = process::run(&job, &*project.progress);
    let opinion = match run.ending {
        Ending::Exited(0) => {
            Opinion::parse(&run.output).map_err(|why| format!("gave a bad reply: {why}"))
        }
        Ending::Exited(code) => Err(format!("exited with {code}")),
        Ending::DidNotRun(why) => Err(why),
    };
    opinion
        .inspect_err(|why| {
            project.warn(format!("the second opinion is ignored: its command {why}"))
        })
        .ok()
}
