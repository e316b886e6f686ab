//! `sprag brain split`.

use super::{commit_line, list_line};
use crate::app::notes;
use crate::cli::context::Context;
use crate::error::Result;

/// Move a cluster's index entries into a sub-index
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The cluster's tag
    tag: String,
    /// The line by which the master index describes the cluster
    #[arg(long, value_name = "TEXT")]
    summary: Option<String>,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    context.emit(
        &notes::split_index(context.project()?, &args.tag, args.summary.as_deref())?,
        |split| list_line(&split.path, &split.members) + &commit_line(&split.commit_message),
    )
}
