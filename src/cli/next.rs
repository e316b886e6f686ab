//! `sprag next`.

use super::Context;
use crate::app::moves;
use crate::error::Result;
use crate::view;

/// Pass every phase whose gate holds, up to the next node
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The item [default: the one started here]
    id: Option<String>,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let answer = moves::next(context.project()?, args.id.as_deref())?;
    context.emit(&answer, view::transition::transition)
}
