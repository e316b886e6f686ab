//! Runs the monitor's detector over a recorded run. It needs no project and writes nothing.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use serde::Serialize;

use crate::error::{Code, Error, Result};
use crate::monitor::signal::Signal;
use crate::monitor::steps::{Alarm, Detector};
use crate::monitor::transcript;

#[derive(Debug, Default, Serialize)]
pub struct TraceReport {
    pub trace: String,
    pub steps: u64,
    pub alarms: Vec<Alarm>,
    /// The highest count that each signal reached.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub peaks: Option<BTreeMap<Signal, usize>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

/// `path` is taken from `folder`, and reported as given.
pub fn assess_trace(folder: &Path, path: &Path, with_peaks: bool) -> Result<TraceReport> {
    let trace = path.display().to_string();
    let unreadable = |cause: std::io::Error| {
        Error::input(Code::NoTrace, format!("cannot read {trace}: {cause}"))
            .hint("give a file with one JSON step a line, or a client's transcript")
    };
    let file = File::open(folder.join(path)).map_err(unreadable)?;
    let mut report =
        TraceReport { peaks: with_peaks.then(BTreeMap::new), ..TraceReport::default() };
    let mut detector = Detector::default();
    let damage = transcript::read(BufReader::new(file), |step| {
        report.steps += 1;
        report.alarms.extend(detector.observe(&step));
        let Some(peaks) = &mut report.peaks else { return };
        for found in detector.indicators() {
            let peak = peaks.entry(found.signal).or_default();
            *peak = found.count.max(*peak);
        }
    })
    .map_err(unreadable)?;
    if damage.lines > 0 {
        let line = damage.first_line;
        let count = damage.lines;
        report.warnings.push(format!(
            "{trace}:{line}: cut off or damaged; the rest was assessed (lines passed over: {count})"
        ));
    } else if report.steps == 0 {
        report.warnings.push(format!("{trace}: holds no steps in a format that sprag knows"));
    }
    Ok(TraceReport { trace, ..report })
}
