//! `sprag brain embed`.

use crate::app::notes::embed;
use crate::cli::context::Context;
use crate::error::Result;

/// Add search by meaning: fetch a model once, and compute the vectors that are missing
#[derive(Debug, clap::Args)]
pub struct Args {
    /// A sentence-transformers model: its name on Hugging Face, or a folder
    /// [default: the last one, or sentence-transformers/all-MiniLM-L6-v2]
    #[arg(long, value_name = "NAME|FOLDER")]
    model: Option<String>,
    /// Go back to searching by words alone
    #[arg(long, conflicts_with = "model")]
    off: bool,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let project = context.project()?;
    let done = if args.off {
        embed::stop_embedding(project)?
    } else {
        embed::embed(project, args.model.as_deref(), context.directory())?
    };
    context.emit(&done, |done| match &done.model {
        Some(model) => {
            format!("{} embedded and {} cached, with {model}", done.embedded, done.cached)
        }
        None => "search is by words alone".into(),
    })
}
