//! `sprag spike`.

use super::Context;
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
    let app = context.app()?;
    let id = app.named_or_current(args.id.as_deref())?;
    if args.restore {
        return context.emit(&app.end_spike(&id)?, view::waiting::set_aside);
    }
    context.emit(&app.declare_spike(&id)?, |spike| {
        format!(
            "{0} may edit code; before it ends, run `sprag spike {0} --restore`",
            spike.item.summary.id
        )
    })
}
