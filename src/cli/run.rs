//! `sprag run`.

use std::io::Write;
use std::time::Duration;

use super::run_table::Table;
use super::{Context, ui};
use crate::app::run::{self, Request};
use crate::error::{Code, Error, Result};
use crate::store::config::{Length, RunConfig};
use crate::store::{process, time};
use crate::view;

/// Have agents work through the backlog, and land only what the gates prove
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Only these items and their children [default: all that become ready]
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    /// The clients that do the work: claude, codex, gemini, opencode, copilot [default: run.agent]
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    agent: Vec<String>,
    /// A shell command as the agent; it gets the brief on standard input
    #[arg(long, value_name = "CMD", conflicts_with = "agent", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    command: Option<String>,
    /// How many items to work on at once [default: 1]
    #[arg(long, value_name = "N")]
    jobs: Option<usize>,
    /// When to end all sessions; what has closed by then still lands [default: 8h]
    #[arg(long = "for", value_name = "DURATION", value_parser = length)]
    time: Option<Length>,
    /// How many items it may take [default: 250]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// How many sessions an item may have in its life [default: 6]
    #[arg(long, value_name = "N")]
    sessions: Option<u32>,
    /// How long one session may take [default: 30m]
    #[arg(long, value_name = "DURATION", value_parser = length)]
    session_time: Option<Length>,
    /// How many tokens an item may use in its life [default: 20000000]
    #[arg(long, value_name = "N")]
    tokens: Option<u64>,
    /// The branch to land on [default: sprag/landed]
    #[arg(long, value_name = "BRANCH")]
    into: Option<String>,
    /// Push a branch for each item, and open a pull request with `gh`
    #[arg(long)]
    pr: bool,
    /// While items wait for a person, stay until the run's time is up
    #[arg(long)]
    wait: bool,
    /// Show what would be taken and launched, and change nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let project = context.project()?;
    let request = Request {
        settings: settings(&project.config.run, &args)?,
        ids: args.ids,
        into: args.into,
        opens_pull_requests: args.pr,
        waits: args.wait,
    };
    let table = Table::default();
    if args.dry_run {
        return context.emit(&run::dry_run(project, &request, &table)?, view::run::plan);
    }
    // The first signal stops the run in order, and the second at once.
    let _ = ctrlc::set_handler(|| {
        if process::interrupt() {
            std::process::exit(130);
        }
        let _ = writeln!(std::io::stderr(), "stopping; this may take a few seconds");
    });
    let report = run::run(project, &request, &table)?;
    if let Some(fault) = &report.fault {
        if !context.json() {
            ui::print(&view::run::report(&report))?;
        }
        return Err(fault.clone().detail("into", &report.into).detail("items", &report.items));
    }
    context.report(report.has_landed_all(), &report, view::run::report)
}

fn settings(config: &RunConfig, args: &Args) -> Result<RunConfig> {
    let mut settings = RunConfig {
        command: args.command.clone().or(config.command.clone()),
        jobs: args.jobs.unwrap_or(config.jobs),
        time: args.time.unwrap_or(config.time),
        limit: args.limit.unwrap_or(config.limit),
        sessions: args.sessions.unwrap_or(config.sessions),
        session_time: args.session_time.unwrap_or(config.session_time),
        tokens: args.tokens.unwrap_or(config.tokens),
        ..config.clone()
    };
    if !args.agent.is_empty() {
        (settings.command, settings.agent) = (None, args.agent.clone());
    }
    let zeros = [
        ("jobs", settings.jobs == 0),
        ("limit", settings.limit == 0),
        ("sessions", settings.sessions == 0),
        ("tokens", settings.tokens == 0),
        ("for", settings.time.0 == Duration::ZERO),
        ("session-time", settings.session_time.0 == Duration::ZERO),
    ];
    match zeros.iter().find(|(_, is_zero)| *is_zero) {
        Some((flag, _)) => {
            Err(Error::input(Code::BadValue, format!("`--{flag}` must be more than 0")))
        }
        None => Ok(settings),
    }
}

fn length(text: &str) -> Result<Length, &'static str> {
    time::parse_duration(text).map(Length).ok_or("give a length of time, such as 90s, 30m or 8h")
}
