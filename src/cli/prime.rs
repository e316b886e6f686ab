//! `sprag prime`.

use super::Context;
use crate::app::agent;
use crate::error::Result;
use crate::view;

/// Show what an agent needs to carry on: the item, its phase, what is unmet and the next command
#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(context: &Context, _args: Args) -> Result<()> {
    context.emit(&agent::prime(context.project()?)?, view::prime::prime)
}
