//! `sprag spike`.

use super::Context;
use crate::app::{claims, moves};
use crate::error::Result;
use crate::view;

/// Let an investigation edit code, or save that code as a diff and restore it
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The investigation [default: the item started here]
    id: Option<String>,
    /// Save the diff as evidence and put the code back as it was
    #[arg(long)]
    restore: bool,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let project = context.project()?;
    let id = claims::named_or_current(project, args.id.as_deref())?;
    if args.restore {
        return context.emit(&moves::end_spike(project, &id)?, view::waiting::set_aside);
    }
    context.emit(&moves::declare_spike(project, &id)?, |spike| {
        format!(
            "{0} may edit code; before it ends, run `sprag spike {0} --restore`",
            spike.item.summary.id
        )
    })
}
