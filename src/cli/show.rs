//! `sprag show`.

use super::Context;
use crate::app::{claims, items};
use crate::error::Result;
use crate::view;

/// Show one item
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The item, or a unique start of its ID [default: the one started here]
    id: Option<String>,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let project = context.project()?;
    context.emit(
        &items::show(project, &claims::named_or_current(project, args.id.as_deref())?)?,
        view::item::shown,
    )
}
