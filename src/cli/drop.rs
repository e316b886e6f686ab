//! `sprag drop`.

use super::Context;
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
    let answer = context.app()?.drop_item(&args.id, &context.long_text(args.reason)?)?;
    context.emit(&answer, view::transition::transition)
}
