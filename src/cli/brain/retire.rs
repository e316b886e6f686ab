//! `sprag brain retire`.

use super::{commit_line, list_line};
use crate::app::notes;
use crate::cli::context::Context;
use crate::error::Result;

/// Move a note to the archive; only a person may
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The note, or a ghost whose entry is to go
    id: String,
    /// Why, for the index and the timeline
    #[arg(long, allow_hyphen_values = true)]
    reason: String,
    /// Point the links to it at this note; otherwise they are taken out
    #[arg(long, value_name = "ID")]
    into: Option<String>,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let retired = notes::retire_note(
        context.project()?,
        &args.id,
        &args.reason,
        args.into.as_deref(),
        |question| context.confirm(question),
    )?;
    context.emit(&retired, |retired| {
        let place = retired.path.as_ref().map(|path| format!(" to {path}")).unwrap_or_default();
        let head = format!("retired {}{place}, and logged it in {}\n", retired.id, retired.log);
        [
            head,
            list_line("links changed in", &retired.relinked),
            commit_line(&retired.commit_message),
        ]
        .concat()
    })
}
