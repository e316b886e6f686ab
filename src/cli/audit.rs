//! `sprag audit`.

use super::Context;
use crate::app::verify::{Severity, audit, finding};
use crate::error::Result;
use crate::view;

/// Find what has drifted: broken files and links, skipped gates, stale work
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Make the repairs that are safe, and list them
    #[arg(long)]
    fix: bool,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let audited = audit::audit(context.project()?, args.fix)?;
    let is_sound = finding::count(&audited.findings, Severity::Error) == 0;
    context.report(is_sound, &audited, view::findings::audited)
}
