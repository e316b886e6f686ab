//! `sprag inbox`.

use super::Context;
use crate::app::reports;
use crate::error::Result;
use crate::view;

/// List all that waits for a person, in every worktree
#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(context: &Context, _: Args) -> Result<()> {
    context.emit(&reports::inbox(context.project()?)?, view::waiting::inbox)
}
