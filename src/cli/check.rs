//! `sprag check`.

use super::Context;
use crate::app::moves;
use crate::error::Result;
use crate::view;

/// Try an item's gate without moving it
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The item [default: the one started here]
    id: Option<String>,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let answer = moves::check(context.project()?, args.id.as_deref())?;
    context.emit(&answer, view::transition::checked)
}
