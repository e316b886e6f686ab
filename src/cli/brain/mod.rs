//! `sprag brain`: linked notes, their index, and search. Each subcommand is one file.

mod deposit;
mod embed;
mod maintain;
mod question;
mod retire;
mod search;
mod show;
mod split;
mod status;
mod synthesize;
mod tension;

use super::context::Context;
use crate::brain::id::NoteType;
use crate::error::{Problem, Result};
use crate::store::text::{choices_hint, shell_quote};
use crate::view::brain::{LISTED, list_line};

/// Keep and search the project's linked notes
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    Search(search::Args),
    Deposit(deposit::Args),
    Show(show::Args),
    Status(status::Args),
    Question(question::Args),
    Tension(tension::Args),
    Maintain(maintain::Args),
    Synthesize(synthesize::Args),
    Retire(retire::Args),
    Split(split::Args),
    Embed(embed::Args),
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    match args.command {
        Command::Search(args) => search::run(context, args),
        Command::Deposit(args) => deposit::run(context, args),
        Command::Show(args) => show::run(context, args),
        Command::Status(args) => status::run(context, args),
        Command::Question(args) => question::run(context, args),
        Command::Tension(args) => tension::run(context, args),
        Command::Maintain(args) => maintain::run(context, args),
        Command::Synthesize(args) => synthesize::run(context, args),
        Command::Retire(args) => retire::run(context, args),
        Command::Split(args) => split::run(context, args),
        Command::Embed(args) => embed::run(context, args),
    }
}

fn note_type(name: &str) -> Result<NoteType, String> {
    NoteType::parse(name).ok_or_else(|| choices_hint(name, &NoteType::ALL.map(NoteType::name)))
}

fn problem_lines(problems: &[Problem]) -> String {
    let mut text: String =
        problems.iter().take(LISTED).map(|problem| format!("{problem}\n")).collect();
    if problems.len() > LISTED {
        text += &format!("and {} more problems; `--json` lists all\n", problems.len() - LISTED);
    }
    text
}

fn commit_line(message: &str) -> String {
    format!("commit with: git commit -m {}\n", shell_quote(message))
}
