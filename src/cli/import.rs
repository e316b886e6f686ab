//! `sprag import`.

use std::path::PathBuf;

use super::Context;
use crate::error::Result;
use crate::import::Format;
use crate::view;

/// Bring in the items of Beads, Backlog.md or Task Master
///
/// The source is only read. A second run adds what is new and changes no item.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// beads, backlog or taskmaster
    format: String,
    /// The tracker's file or folder, or the project that holds it [default: this project]
    path: Option<PathBuf>,
    /// Report what would be imported, and write no item
    #[arg(long)]
    dry_run: bool,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let format = Format::named(&args.format)?;
    let app = context.app()?;
    let path =
        args.path.map_or_else(|| app.repo.root.clone(), |path| context.directory().join(path));
    let report = app.import(format, &path, args.dry_run)?;
    context.report(report.left_out() == 0, &report, view::import::report)
}
