//! `sprag brain tension`.

use serde_json::json;

use crate::app::notes::{self, NewTension};
use crate::brain::index::tensions::{Tension, TensionState};
use crate::cli::context::Context;
use crate::error::Result;

/// List the contradictions between notes, add one, or move one along
#[derive(Debug, clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// List the resolved tensions too
    #[arg(long)]
    all: bool,
}

#[derive(Debug, clap::Subcommand)]
enum Action {
    /// Record a contradiction
    Add {
        tension: String,
        /// One side: a note's ID, or prose that may name notes
        #[arg(long, value_name = "SIDE")]
        side_a: String,
        /// The other side
        #[arg(long, value_name = "SIDE")]
        side_b: String,
        /// Stop the gates of the items that cite either side
        #[arg(long)]
        blocking: bool,
        /// The evidence so far. `-` reads standard input
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        notes: Option<String>,
    },
    /// Give a tension another state, more evidence, or both
    Move {
        /// Its number, or some of its words
        tension: String,
        /// OPEN, BLOCKING or RESOLVED. Only a person may lift BLOCKING
        #[arg(value_parser = state, required_unless_present = "notes")]
        state: Option<TensionState>,
        /// Evidence to add. `-` reads standard input
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        notes: Option<String>,
    },
}

fn state(name: &str) -> Result<TensionState, &'static str> {
    TensionState::parse(name).ok_or("use one of: OPEN, BLOCKING, RESOLVED")
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let project = context.project()?;
    let evidence = |notes: Option<String>| context.long_text(notes.unwrap_or_default());
    let tension = match args.action {
        Some(Action::Add { tension, side_a, side_b, blocking, notes }) => notes::add_tension(
            project,
            &NewTension { tension, side_a, side_b, blocking, notes: evidence(notes)? },
        )?,
        Some(Action::Move { tension, state, notes }) => {
            notes::move_tension(project, &tension, state, &evidence(notes)?)?
        }
        None => {
            let tensions: Vec<_> = notes::all_tensions(project)
                .into_iter()
                .filter(|tension| args.all || tension.state != TensionState::Resolved)
                .collect();
            let text = |_: &_| {
                if tensions.is_empty() {
                    "no open tensions".into()
                } else {
                    tensions.iter().map(line).collect()
                }
            };
            return context.emit(&json!({ "tensions": tensions }), text);
        }
    };
    context.emit(&json!({ "tension": tension }), |_| line(&tension))
}

pub(super) fn line(tension: &Tension) -> String {
    let Tension { number, tension, side_a, side_b, state, notes } = tension;
    let notes = if notes.is_empty() { String::new() } else { format!(" — {notes}") };
    format!("{number}. [{}] {tension}: {side_a} against {side_b}{notes}\n", state.name())
}
