//! `sprag merge-driver`.

use std::path::PathBuf;

use super::Context;
use crate::app::setup::merge_driver;
use crate::error::Result;
use crate::work::merge::Sides;

/// Merge two versions of a work file or an index; git runs this
#[derive(Debug, clap::Args)]
#[command(hide = true)]
pub struct Args {
    /// The common ancestor
    base: PathBuf,
    /// Our version, which is replaced by the outcome
    ours: PathBuf,
    /// Their version
    theirs: PathBuf,
    /// The file's path in the repository
    path: String,
    /// The length of conflict markers
    #[arg(long, default_value_t = 7, value_name = "N")]
    marker_size: u8,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let [base, ours, theirs] =
        [args.base, args.ours, args.theirs].map(|file| context.directory().join(file));
    let versions = Sides { base: &*base, ours: &*ours, theirs: &*theirs };
    let is_clean =
        merge_driver::merge(context.directory(), versions, &args.path, args.marker_size.into())?;
    context.report(is_clean, &serde_json::json!({"path": args.path}), |_| String::new())
}
