//! `sprag reject`.

use super::Context;
use crate::app::run::{self, Request};
use crate::error::Result;
use crate::store::text;

/// Turn down a run's work: send back what waits, or revert what has landed
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The item
    id: String,
    /// What is wrong with it; the next agent is told
    #[arg(long)]
    reason: String,
    /// Another landed item to take out with it, as when the two have changed the same lines
    #[arg(long, value_name = "ID")]
    with: Vec<String>,
    /// The branch that it landed on [default: sprag/landed]
    #[arg(long, value_name = "BRANCH")]
    into: Option<String>,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let project = context.project()?;
    if args.with.is_empty()
        && let Some(sent) = run::send_back(project, &args.id, &args.reason)?
    {
        return context
            .emit(&sent, |sent| format!("{} goes back to an agent in the next run", sent.slug));
    }
    let request =
        Request { settings: project.config.run.clone(), into: args.into, ..Request::default() };
    let done = run::reject(project, &request, &args.id, &args.with, &args.reason)?;
    context.emit(&done, |done| {
        let (dropped, open): (Vec<_>, Vec<_>) =
            done.rejected.iter().partition(|id| done.dropped.contains(id));
        let mut lines = Vec::new();
        for (ids, state) in [(open, "open for the next run"), (dropped, "still dropped")] {
            if !ids.is_empty() {
                let ids = text::some_of(&ids, 20);
                lines.push(format!("reverted on {}, and {state}: {ids}", done.into));
            }
        }
        lines.join("\n")
    })
}
