//! `sprag gate-worker`, which sprag starts itself to run a gate's commands for an agent.

use super::Context;
use crate::app::gates;
use crate::error::Result;

#[derive(Debug, clap::Args)]
#[command(hide = true)]
pub struct Args {
    id: String,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    gates::work_on_gate(context.project()?, &args.id)
}
