//! `sprag inbox`.

use super::Context;
use crate::error::Result;
use crate::view;

/// List all that waits for a person, in every worktree
#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(context: &Context, _: Args) -> Result<()> {
    context.emit(&context.app()?.inbox()?, view::waiting::inbox)
}
