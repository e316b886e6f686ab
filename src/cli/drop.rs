//! `sprag drop`.

use super::Context;
use crate::app::run;
use crate::error::Result;
use crate::view;

/// Archive an item that will not be done
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The item
    id: String,
    /// Why not; for several lines, quote them or give `-` to read standard input
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    reason: String,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let (project, reason) = (context.project()?, context.long_text(args.reason)?);
    let answer = run::drop_item(project, &args.id, &reason)?;
    context.emit(&answer, view::transition::transition)
}
