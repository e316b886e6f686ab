//! `sprag pause`.

use super::Context;
use crate::app::decisions;
use crate::error::Result;

/// Switch the guard off in this worktree for a while (a person only)
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Such as 30m or 1h; `off` ends the pause
    duration: String,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    context.emit(&decisions::pause(context.project()?, &args.duration)?, |pause| match &pause.until {
        Some(until) => format!("the guard is off here until {until}; `sprag attach ID` gives an item what changes meanwhile"),
        None => "the guard is on".to_owned(),
    })
}
