//! `sprag amend`.

use super::Context;
use crate::app::run;
use crate::error::Result;
use crate::view;

/// Reopen a closed item, as for review comments; its approval and failing run stand
#[derive(Debug, clap::Args)]
#[command(alias = "reopen")]
pub struct Args {
    /// The item
    id: String,
    /// What has to change; for several lines, quote them or give `-` to read standard input
    #[arg(
        long,
        value_name = "TEXT",
        default_value = "review comments",
        allow_hyphen_values = true
    )]
    reason: String,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let reopened = run::amend(context.project()?, &args.id, &context.long_text(args.reason)?)?;
    context.emit(&reopened, view::transition::transition)
}
