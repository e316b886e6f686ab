//! `sprag brain show`.

use super::list_line;
use crate::app::notes::{self, About};
use crate::cli::context::Context;
use crate::error::Result;
use crate::store::text::without_bom;

/// Print a note with its backlinks and vitality
#[derive(Debug, clap::Args)]
pub struct Args {
    /// A note or the start of its ID, a decision, or a closed item for its summary
    id: String,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    context.emit(&notes::show_note(context.project()?, &args.id)?, |shown| {
        let about = match &shown.note {
            About::Note(note) => format!(
                "{}, vitality {:.1}\n{}",
                note.path,
                note.vitality,
                list_line("backlinks", &note.backlinks)
            ),
            About::Other(other) => other.path.clone(),
        };
        format!("{}\n\n{about}", without_bom(&shown.body).trim_end())
    })
}
