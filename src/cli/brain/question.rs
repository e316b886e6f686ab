//! `sprag brain question`.

use std::path::PathBuf;

use serde_json::json;

use crate::app::notes;
use crate::brain::index::questions::Question;
use crate::cli::context::Context;
use crate::error::Result;

/// List the open questions, add one, or move one along
#[derive(Debug, clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// List the answered questions too
    #[arg(long)]
    all: bool,
}

#[derive(Debug, clap::Subcommand)]
enum Action {
    /// File a question
    Add {
        question: String,
        /// The note or item that raises it [default: your name]
        #[arg(long, value_name = "ID")]
        source: Option<String>,
    },
    /// Give a question another status
    Move {
        /// Its number, or some of its words
        question: String,
        #[arg(ignore_case = true, value_parser = ["open", "researched", "answered"])]
        status: String,
        /// What was found. `-` reads standard input
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        answer: Option<String>,
    },
    /// File the open questions of a handoff
    Seed {
        /// [default: the brain's SESSION-HANDOFF.md]
        file: Option<PathBuf>,
    },
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let project = context.project()?;
    let one = |question| context.emit(&json!({ "question": question }), |_| line(&question));
    let many = |questions: Vec<Question>, none: &str| {
        let text = |_: &_| {
            if questions.is_empty() { none.into() } else { questions.iter().map(line).collect() }
        };
        context.emit(&json!({ "questions": questions }), text)
    };
    match args.action {
        Some(Action::Add { question, source }) => one(notes::add_question(
            project,
            &question,
            source.as_deref().unwrap_or_else(|| project.actor()),
        )?),
        Some(Action::Move { question, status, answer }) => {
            let answer = answer.map(|answer| context.long_text(answer)).transpose()?;
            one(notes::move_question(
                project,
                &question,
                &status.to_lowercase(),
                answer.as_deref(),
            )?)
        }
        Some(Action::Seed { file }) => many(
            notes::seed_questions(
                project,
                file.map(|file| context.directory().join(file)).as_deref(),
            )?,
            "no new questions",
        ),
        None => many(
            notes::open_brain_questions(project)?
                .into_iter()
                .filter(|question| args.all || !question.is_settled())
                .collect(),
            "no open questions",
        ),
    }
}

fn line(question: &Question) -> String {
    let Question { number, question, source, status, answer, .. } = question;
    let answer = if answer.is_empty() { String::new() } else { format!(" — {answer}") };
    format!("{number}. [{status}] {question} ({source}){answer}\n")
}
