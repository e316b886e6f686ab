//! `sprag timeline`.

use super::{Context, ui};
use crate::app::{claims, reports};
use crate::error::Result;
use crate::view;

/// Show an item's moves, notes, refusals, approvals and waivers in order
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The item [default: the one started here]
    id: Option<String>,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let project = context.project()?;
    let timeline =
        reports::timeline(project, &claims::named_or_current(project, args.id.as_deref())?)?;
    context.emit(&timeline, |timeline| view::flow::timeline(timeline, ui::width()))
}
