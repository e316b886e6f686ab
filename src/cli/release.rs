//! `sprag release`.

use super::Context;
use crate::app::{claims, moves};
use crate::error::Result;

/// Give up the claim on an item, which stays where it is
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The item [default: the one started here]
    id: Option<String>,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let project = context.project()?;
    let answer = moves::release(project, &claims::named_or_current(project, args.id.as_deref())?)?;
    context.emit(&answer, |moved| format!("released {} in {}", moved.slug, moved.item.place()))
}
