//! `sprag hook`.

use super::Context;
use super::help::one_of;
use crate::clients;
use crate::error::Result;

/// Answer an agent client's hook event, read from standard input
///
/// `sprag init --agent` wires it. It always exits 0: on a fault of its own it warns, and lets the
/// agent work.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[arg(help = one_of(clients::names()))]
    client: Option<String>,
}

pub fn run(_context: &Context, args: Args) -> Result<()> {
    crate::hook::run(args.client.as_deref());
    Ok(())
}

/// Answers a hook without building the command tree, whose usage errors a client would take for a
/// refusal. Says whether it did.
pub fn run_early() -> bool {
    let words: Vec<_> = std::env::args_os().skip(1).collect();
    let is_hook = words.first().is_some_and(|command| command == "hook")
        && !words.iter().any(|word| word == "--help" || word == "-h");
    if is_hook {
        let mut names = words[1..].iter().filter_map(|word| word.to_str());
        crate::hook::run(names.find(|word| !word.starts_with('-')));
    }
    is_hook
}
