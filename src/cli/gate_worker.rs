//! `sprag gate-worker`, which sprag starts itself to run a gate's or `verify`'s commands for an agent.

use super::Context;
use crate::app::gates;
use crate::app::verify::{self, Scope};
use crate::error::Result;

#[derive(Debug, clap::Args)]
#[command(hide = true)]
pub struct Args {
    /// The item whose gate it is. With none, it works for `verify`.
    id: Option<String>,
    #[arg(long)]
    since: Option<String>,
    #[arg(long)]
    receipt: bool,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let project = context.project()?;
    let scope = args.since.map_or(Scope::Everything, Scope::Since);
    match args.id {
        Some(id) => gates::work_on_gate(project, &id),
        None => verify::work_on_verify(project, scope, args.receipt, context.progress()),
    }
}
