//! `sprag attach`.

use super::Context;
use crate::app::{claims, decisions};
use crate::error::Result;
use crate::store::text;

/// Count what changed during a pause as an item's changes
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The item, which is started if need be [default: the one started here]
    id: Option<String>,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let project = context.project()?;
    context.emit(
        &decisions::attach(project, &claims::named_or_current(project, args.id.as_deref())?)?,
        |done| match &done.attached[..] {
            [] => "nothing has changed since the pause began".to_owned(),
            paths => format!("attached {} to {}", text::some_of(paths, 10), done.item.summary.id),
        },
    )
}
