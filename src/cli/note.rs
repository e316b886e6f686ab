//! `sprag note`.

use super::Context;
use crate::app::run;
use crate::error::Result;
use crate::work::journal::{Entry, EntryKind};

/// Add a note to an item
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The item
    id: String,
    /// The note; for several lines, quote them or give `-` to read standard input
    text: String,
    /// progress, decision, failed (for what was tried in vain), unknown, assumption, constraint or option
    #[arg(long, short, default_value = "progress")]
    kind: String,
    /// This unknown stops the work
    #[arg(long)]
    blocking: bool,
    /// This constraint is only a preference
    #[arg(long)]
    soft: bool,
    /// The earlier note that this one settles
    #[arg(long, value_name = "ENTRY")]
    resolves: Option<String>,
    /// The earlier note that this one shows to be wrong
    #[arg(long, value_name = "ENTRY")]
    invalidates: Option<String>,
    /// The earlier note that this one cannot hold together with
    #[arg(long, value_name = "ENTRY")]
    conflicts: Option<String>,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let Args { id, text, kind, blocking, soft, resolves, invalidates, conflicts } = args;
    let (kind, text) = (EntryKind::from_argument(&kind)?, context.long_text(text)?);
    let entry =
        Entry { kind, text, blocking, soft, resolves, invalidates, conflicts, ..Entry::default() };
    context.emit(&run::note(context.project()?, &id, entry)?, |noted| {
        format!("noted {} on {}", noted.entry.id, noted.slug)
    })
}
