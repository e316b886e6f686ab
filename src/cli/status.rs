//! `sprag status`, which `sprag` alone also runs.

use super::{Context, ui};
use crate::app::{reports, run};
use crate::error::{Code, Result};
use crate::view;
use crate::work::copies::OtherCopy;

/// Show what is started and what is ready to start; `sprag` alone does the same
#[derive(Debug, Default, clap::Args)]
pub struct Args {
    /// Show every item of each list, not only the first few
    #[arg(long)]
    all: bool,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let project = context.project()?;
    let overview = reports::overview(project, args.all)?;
    project.warn_of(&overview.problems, context.json());
    if overview.unmerged.items.iter().flat_map(|it| &it.further).any(OtherCopy::has_landed) {
        run::warn_of_rewrite(project);
    }
    if run::was_killed(&project.repo) {
        project.warn("the last run was killed; the next `sprag run` carries on with what it held");
    }
    context.emit(&overview, |overview| view::overview::overview(overview, ui::width()))
}

/// Where there is no project to show, `sprag` alone is a request for help.
pub fn run_or_help(context: &Context) -> Result<()> {
    match context.project() {
        Err(error)
            if !context.json()
                && matches!(error.code, Code::NoRepository | Code::NotInitialised) =>
        {
            let help = super::help::command().render_help();
            ui::print(&format!(
                "{help}\nThere is no project here: run `sprag init`, or try `sprag demo`."
            ))
        }
        _ => run(context, Args::default()),
    }
}
