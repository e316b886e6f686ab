//! `sprag waive`.

use super::Context;
use crate::app::run;
use crate::error::Result;

/// Let an item past one criterion, on the record (a person only)
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The item
    id: String,
    /// The name in brackets after an unmet criterion
    criterion: String,
    /// Why it need not hold; for several lines, quote them or give `-` to read standard input
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    reason: String,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let answer = run::waive(
        context.project()?,
        &args.id,
        &args.criterion,
        &context.long_text(args.reason)?,
    )?;
    context.emit(&answer, |done| {
        format!("waived {} for {}", done.waiver.criterion, done.item.summary.id)
    })
}
