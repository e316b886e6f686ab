//! `sprag close`.

use super::Context;
use crate::app::moves::{self, Closure};
use crate::error::Result;
use crate::view;

/// Pass every remaining gate and complete the item
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The item [default: the one started here]
    id: Option<String>,
    /// What the next person should know; for several lines, quote them or give `-` to read standard input
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    learned: Option<String>,
    /// Vouch for the Definition of Done, which ticks its boxes
    #[arg(long)]
    done: bool,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let learned = args.learned.map(|learned| context.long_text(learned)).transpose()?;
    let answer = moves::close(
        context.project()?,
        args.id.as_deref(),
        Closure { learned: learned.as_deref(), done: args.done },
    )?;
    context.emit(&answer, view::transition::transition)
}
