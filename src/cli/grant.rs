//! `sprag grant`.

use super::Context;
use crate::app::decisions;
use crate::error::Result;

/// Let agents approve plans and changed tests provisionally for a while, as overnight (a person only)
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Such as 10h; `off` ends the grant
    duration: String,
    /// The most items that the stop hook offers to agents
    #[arg(long, value_name = "N", default_value_t = 10)]
    budget: usize,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    context.emit(&decisions::grant(context.project()?, &args.duration, args.budget)?, |grant| match &grant.until {
        Some(until) => format!("agents may approve plans and changed tests provisionally until {until}; `sprag inbox` lists what to ratify"),
        None => "agents may no longer approve provisionally".to_owned(),
    })
}
