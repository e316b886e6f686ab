//! `sprag approve`.

use super::Context;
use crate::app::{claims, decisions};
use crate::error::Result;

/// Approve an item's plan or decision, or a large maintenance change
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The item [default: the one started here]
    id: Option<String>,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let project = context.project()?;
    let answer =
        decisions::approve(project, &claims::named_or_current(project, args.id.as_deref())?)?;
    context.emit(&answer, |done| format!("approved {}", done.approved.join(" and ")))
}
