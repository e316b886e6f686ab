//! `sprag mcp`.

use super::Context;
use crate::error::Result;

/// Serve the working loop and the brain to an agent, over MCP on standard input and output
#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(context: &Context, _: Args) -> Result<()> {
    crate::mcp::serve(context.directory(), context.caller().label)
}
