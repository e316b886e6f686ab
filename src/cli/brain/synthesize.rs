//! `sprag brain synthesize`.

use super::{commit_line, list_line, note_type};
use crate::app::notes;
use crate::brain::id::NoteType;
use crate::cli::context::Context;
use crate::error::Result;

/// Scaffold the draft that merges several notes into one, and their retirement list
#[derive(Debug, clap::Args)]
pub struct Args {
    /// A cluster's tag, or two or more notes
    #[arg(required = true, value_name = "TAG|ID")]
    sources: Vec<String>,
    /// Take the cluster's notes of this type [default: its commonest type]
    #[arg(long = "type", value_name = "TYPE", value_parser = note_type)]
    kind: Option<NoteType>,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    context.emit(&notes::synthesize(context.project()?, &args.sources, args.kind)?, |synthesis| {
        [
            format!("draft: {}\n", synthesis.draft),
            list_line("retirement candidates", &synthesis.candidates),
            list_line("left out, being of another type", &synthesis.left_out),
            format!("write the draft, have a person review it, then run: {}\n", synthesis.next),
            commit_line(&synthesis.commit_message),
        ]
        .concat()
    })
}
