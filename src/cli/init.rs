//! `sprag init`.

use super::Context;
use crate::app::init::{self, InitOptions, Initialised};
use crate::error::Result;
use crate::store::config::Tests;
use crate::store::repo::Repo;

/// Set sprag up in this repository, adopting any work files that it has
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The command that runs the tests [default: detected for Rust, Python, Node and Go]
    #[arg(long, value_name = "CMD")]
    test: Option<String>,
    /// Let agents approve plans and decisions
    #[arg(long)]
    unattended: bool,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let options = InitOptions { test: args.test, unattended: args.unattended };
    let repo = Repo::discover(context.directory())?;
    let (app, report) = init::init(&repo, &context.caller(), &options, &|| context.progress())?;
    context.adopt(app).warn_of(&report.problems, context.json());
    context.emit(&report, text)
}

fn text(report: &Initialised) -> String {
    let mut lines: Vec<String> =
        report.created.iter().map(|path| format!("created {path}")).collect();
    lines.extend(
        (!report.detected.is_empty()).then(|| format!("project: {}", report.detected.join(", "))),
    );
    lines.push(match &report.test {
        Some(Tests::Command(command)) => format!("test command: {command}"),
        Some(Tests::Suites(suites)) => format!("test commands: {}", suites.iter().map(|suite| suite.command.as_str()).collect::<Vec<_>>().join("; ")),
        None => "test command: none found, so nothing can leave implement until you run `sprag config test 'COMMAND'`".into(),
    });
    lines.push(format!("test paths: {}", report.test_paths.join(" ")));
    lines.extend(
        (!report.created.contains(&report.workflow))
            .then(|| format!("workflow: {}", report.workflow)),
    );
    lines.push(match report.items {
        0 => "next: `sprag new TITLE --start`".into(),
        count => format!("work files: {count}, left as they are\nnext: `sprag ready`"),
    });
    lines.join("\n")
}
