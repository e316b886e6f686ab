//! Reads what the reporters wrote: a file for each run of a runner, named after the time at which
//! it began, with one [`Event`] a line. A run that crashes leaves the lines that it had written.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::RUNNERS;
use super::report::{LoadError, Report, Source};
use crate::cycle::testing::ledger::Entry;

#[derive(Deserialize)]
#[serde(tag = "event", rename_all = "kebab-case")]
enum Event {
    Start {
        runner: String,
        folder: PathBuf,
    },
    /// It replaces an earlier one with the same `id`. So a test is written as failed when it
    /// begins, and stays so if it takes the runner down.
    Test {
        id: Option<String>,
        #[serde(flatten)]
        entry: Entry,
    },
    Unloaded {
        name: String,
        file: Option<String>,
        detail: String,
    },
    Gap {
        text: String,
    },
    NoTests,
    End,
}

pub fn read_all(private: &Path) -> Vec<Report> {
    let listing = std::fs::read_dir(private.join(super::reporters::RECORDS));
    let mut paths: Vec<PathBuf> =
        listing.into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    let contents = paths.iter().filter_map(|path| std::fs::read(path).ok());
    contents.filter_map(|bytes| read(&String::from_utf8_lossy(&bytes))).collect()
}

pub fn read(record: &str) -> Option<Report> {
    let mut events = record.lines().map(serde_json::from_str::<Event>);
    let Event::Start { runner, folder } = events.next()?.ok()? else { return None };
    let runner = RUNNERS.iter().find(|known| known.name == runner)?.name;
    let mut report = Report { source: Source::Files, folder: Some(folder), ..Report::new(runner) };
    let mut places: HashMap<String, usize> = HashMap::new();
    let mut has_ended = false;
    for event in events {
        match event {
            Ok(Event::Test { id, entry }) => {
                let end = report.tests.len();
                let place = id.map_or(end, |id| *places.entry(id).or_insert(end));
                match report.tests.get_mut(place) {
                    Some(earlier) => *earlier = entry,
                    None => report.tests.push(entry),
                }
            }
            Ok(Event::Unloaded { name, file, detail }) => {
                report.load_errors.push(LoadError { name, file, text: detail });
            }
            Ok(Event::Gap { text }) => report.gaps.push(text),
            Ok(Event::NoTests) => report.found_no_tests = true,
            Ok(Event::End) => has_ended = true,
            Ok(Event::Start { .. }) | Err(_) => report.cut_off(),
        }
    }
    if !has_ended {
        report.gaps.push(format!("{runner} crashed or exited early, and its report is cut off"));
    }
    Some(report)
}
