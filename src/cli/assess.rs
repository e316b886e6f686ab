//! `sprag assess`.

use std::path::PathBuf;

use super::help::one_of;
use super::{Context, ui};
use crate::app::assess::{self, TraceReport};
use crate::clients;
use crate::error::Result;
use crate::monitor::render;

/// Look for an impasse and recommend a way out
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The item [default: the one started here]
    #[arg(conflicts_with = "trace")]
    id: Option<String>,
    #[arg(long, value_name = "FILE", num_args = 1.., help = trace_help())]
    trace: Vec<PathBuf>,
    /// Also report the highest count that each signal reached in a trace
    #[arg(long, requires = "trace")]
    peaks: bool,
}

fn trace_help() -> String {
    let readable = clients::ALL.iter().filter(|client| client.has_transcript_reader);
    let titles = one_of(readable.map(|client| client.title));
    format!("Assess recorded runs: JSON steps, or transcripts of {titles}")
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    if args.trace.is_empty() {
        let assessed = assess::assess(context.project()?, args.id.as_deref())?;
        return context.emit(&assessed, |assessed| render::report(&assessed.assessment));
    }
    for path in &args.trace {
        let report = assess::assess_trace(context.directory(), path, args.peaks)?;
        report.warnings.iter().for_each(|warning| ui::warn(warning));
        context.emit(&report, describe)?;
    }
    Ok(())
}

fn describe(report: &TraceReport) -> String {
    let TraceReport { trace, steps, alarms, .. } = report;
    let mut lines = Vec::new();
    for alarm in alarms {
        let (kind, confidence) = (alarm.impasse.kind.name(), alarm.impasse.confidence);
        let evidence = alarm.impasse.evidence.join("; ");
        lines.push(format!("{trace}: step {}: {kind} ({confidence}): {evidence}", alarm.step));
    }
    if alarms.is_empty() {
        lines.push(format!("{trace}: no impasse in {steps} steps"));
    }
    lines.extend(
        report.peaks.iter().map(|peaks| format!("{trace}: peaks {}", serde_json::json!(peaks))),
    );
    lines.join("\n")
}
