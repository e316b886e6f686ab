//! `sprag completions`.

use clap_complete::Shell;
use serde_json::json;

use super::{Context, help};
use crate::error::Result;

/// Print the completion script for a shell
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The shell to write it for
    shell: Shell,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut help::command(), "sprag", &mut script);
    let script = String::from_utf8_lossy(&script);
    context.emit(&json!({"script": script}), |_| script.to_string())
}
