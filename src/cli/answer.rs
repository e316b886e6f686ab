//! `sprag answer`.

use super::Context;
use crate::app::run;
use crate::error::Result;

/// Answer an item's open question
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The item
    id: String,
    /// The answer; for several lines, quote them or give `-` to read standard input
    text: String,
    /// Which question, such as Q-2, if the item has several
    #[arg(long, value_name = "ENTRY")]
    question: Option<String>,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let text = context.long_text(args.text)?;
    let noted = run::answer(context.project()?, &args.id, args.question.as_deref(), text)?;
    context
        .emit(&noted, |noted| format!("noted the answer as {} on {}", noted.entry.id, noted.slug))
}
