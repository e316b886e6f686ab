//! `sprag park`.

use super::Context;
use crate::app::{claims, moves};
use crate::error::Result;
use crate::view;

/// Set a stuck item aside with its diff and a question for a person
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The item [default: the one started here]
    id: Option<String>,
    /// What a person must answer; for several lines, quote them or give `-` to read standard input
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    question: String,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let project = context.project()?;
    let parked = moves::park(
        project,
        &claims::named_or_current(project, args.id.as_deref())?,
        &context.long_text(args.question)?,
    )?;
    context.emit(&parked, view::waiting::parked)
}
