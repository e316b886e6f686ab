//! `sprag show`.

use super::Context;
use crate::error::Result;
use crate::view;

/// Show one item
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The item, or a unique start of its ID [default: the one started here]
    id: Option<String>,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let app = context.app()?;
    context.emit(&app.show(&app.named_or_current(args.id.as_deref())?)?, view::item::shown)
}
