//! `sprag brain search`.

use crate::app::notes::{self, Search};
use crate::brain::search::kind::Kind;
use crate::cli::context::Context;
use crate::error::Result;
use crate::store::text::choices_hint;
use crate::view;

/// Search notes, task summaries, decisions and progress notes
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Any text: words, a sentence or an error message. `-` reads standard input
    #[arg(allow_hyphen_values = true)]
    query: String,
    #[arg(hide = true)]
    more_words: Vec<String>,
    /// Show at most this many hits
    #[arg(long, default_value_t = 10, value_name = "N")]
    limit: usize,
    /// Only this kind: SPEC, CODE, RULE, LEARN, LOG, TASK, DECISION or MARKER; may be repeated
    #[arg(long = "type", value_name = "TYPE", value_delimiter = ',', value_parser = kind)]
    kinds: Vec<Kind>,
    /// Only what has this tag; may be repeated
    #[arg(long = "tag", value_name = "TAG", value_delimiter = ',')]
    tags: Vec<String>,
    /// Search by words alone, even after `brain embed`
    #[arg(long)]
    lexical: bool,
}

fn kind(name: &str) -> Result<Kind, String> {
    Kind::parse(name).ok_or_else(|| choices_hint(name, &Kind::NAMES))
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let Args { query, more_words, limit, kinds, tags, lexical } = args;
    let query = [vec![context.long_text(query)?], more_words].concat().join(" ");
    let found =
        notes::search_brain(context.project()?, &Search { query, limit, kinds, tags, lexical })?;
    context.emit(&found, view::brain::searched)
}
