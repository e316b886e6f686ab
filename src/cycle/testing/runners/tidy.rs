//! Joins reports in a ledger whose names and details are the same in every checkout, and hold no
//! secret.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::cause;
use super::report::{LoadError, Report};
use super::scrub::{self, Scrubber};
use crate::cycle::testing::ledger::{Entry, Ledger, Outcome, Unloaded};
use crate::store::text;

const MAX_NAME_BYTES: usize = 300;
const MAX_DETAIL_LINES: usize = 6;
const MAX_LINE_BYTES: usize = 200;
const MAX_GAPS: usize = 20;

pub fn ledger(reports: Vec<Report>, gaps: Vec<String>, scrubber: &Scrubber) -> Ledger {
    let mut ledger = Ledger::default();
    let mut all_gaps = Vec::new();
    for report in reports {
        if !ledger.runners.iter().any(|known| known == report.runner) {
            ledger.runners.push(report.runner.to_owned());
        }
        let folder = report.folder.as_deref().unwrap_or(scrubber.root());
        // Work files hold JUnit's names at their full length.
        let is_clipped = !matches!(report.runner, "junit" | "maven" | "gradle");
        for test in report.tests {
            ledger.tests.push(entry(test, folder, is_clipped, scrubber));
        }
        for error in report.load_errors {
            ledger.unloaded.push(unloaded(&error, folder, scrubber));
        }
        ledger.unnamed_passes += report.unnamed_passes;
        all_gaps.extend(report.gaps);
    }
    all_gaps.extend(gaps);
    for gap in all_gaps {
        let gap = text::clip(&scrubber.clean(&gap), MAX_NAME_BYTES);
        if ledger.gaps.len() < MAX_GAPS && !ledger.gaps.contains(&gap) {
            ledger.gaps.push(gap);
        }
    }
    number_repeats(&mut ledger.tests);
    let ran_nothing = ledger.tests.is_empty() && ledger.unnamed_passes == 0;
    ledger.found_no_tests = ledger.is_whole() && ran_nothing && ledger.unloaded.is_empty();
    ledger
}

/// The names in a home-made runner's lines, such as `FAIL name`.
pub fn hinted_failures(output: &str, scrubber: &Scrubber) -> Vec<String> {
    const MARKS: &[&str] = &["fail", "failed", "✘", "✖", "✗"];
    let mut seen = HashSet::new();
    let mut names = Vec::new();
    for line in output.lines().map(str::trim) {
        let name = match line.split_once([' ', '\t']) {
            Some(("not", rest)) if rest.starts_with("ok ") => super::tap::description(&rest[3..]),
            Some((mark, name)) if MARKS.contains(&&*mark.trim_end_matches(':').to_lowercase()) => {
                name
            }
            _ => continue,
        };
        if seen.insert(name) {
            names.push(text::clip(&scrubber.clean(name), MAX_NAME_BYTES));
        }
    }
    names
}

fn entry(test: Entry, folder: &Path, is_clipped: bool, scrubber: &Scrubber) -> Entry {
    let name = |raw: &str| {
        let clean = scrubber.clean(raw);
        if is_clipped { text::clip(&clean, MAX_NAME_BYTES) } else { clean }
    };
    let detail = match test.outcome {
        Outcome::Failed => scrub::without_line_numbers(&quote(&test.detail, scrubber)),
        Outcome::Passed | Outcome::Skipped => String::new(),
    };
    Entry {
        suite: name(&test.suite),
        file: test.file.and_then(|file| scrubber.path_from_root(folder, &file)),
        name: name(&test.name),
        written_as: name(&test.written_as),
        outcome: test.outcome,
        detail,
    }
}

fn unloaded(error: &LoadError, folder: &Path, scrubber: &Scrubber) -> Unloaded {
    let text = anstream::adapter::strip_str(&error.text).to_string();
    let is_in_path = |c: char| !c.is_whitespace() && !"\"'`:()[],".contains(c);
    let mentioned = text.split(|c| !is_in_path(c)).filter(|word| word.contains('.'));
    let mut seen = HashSet::new();
    let mut files = Vec::new();
    for word in error.file.as_deref().into_iter().chain(mentioned) {
        if seen.insert(word)
            && let Some(file) = scrubber.path_from_root(folder, word)
            && !["node_modules/", "site-packages/"].iter().any(|foreign| file.contains(foreign))
            && scrubber.root().join(&file).is_file()
            && !files.contains(&file)
        {
            files.push(file);
        }
    }
    Unloaded {
        name: text::clip(&scrubber.clean(&error.name), MAX_NAME_BYTES),
        files,
        cause: cause::of(&text),
        detail: quote(&text, scrubber),
    }
}

/// The first lines that say what went wrong, without the frames of a stack.
fn quote(failure: &str, scrubber: &Scrubber) -> String {
    if failure.is_empty() {
        return String::new();
    }
    let plain = anstream::adapter::strip_str(text::prefix(failure, 64 << 10)).to_string();
    let clean = scrubber.clean(&plain);
    let lines: Vec<&str> = clean.lines().map(str::trim).collect();
    // Python ends with its error, which pytest marks with `E`. Node and Jest have a preamble.
    let last_frame = clean.lines().enumerate().filter(|(_, line)| line.starts_with("  File \""));
    let mut start = last_frame.last().map_or(0, |(at, _)| at + 1);
    if clean.starts_with("node:internal") || clean.contains("Jest encountered an unexpected token")
    {
        start = lines.iter().position(|line| line.contains("Error")).unwrap_or(0);
    }
    let marked: Vec<&str> = lines.iter().filter_map(|line| line.strip_prefix("E   ")).collect();
    let chosen = if marked.is_empty() { &lines[start..] } else { &marked[..] };
    let said = chosen.iter().take_while(|line| !line.starts_with("stack backtrace"));
    let kept = said.filter(|line| !is_noise(line)).take(MAX_DETAIL_LINES);
    kept.map(|line| text::prefix(line.trim(), MAX_LINE_BYTES)).collect::<Vec<_>>().join("\n")
}

fn is_noise(line: &str) -> bool {
    const STARTS: &[&str] = &["at ", "❯ ", "note: run with `RUST_BACKTRACE", "● ", "Node.js v"];
    line.chars().all(|c| " ^~|-=⎯".contains(c))
        || STARTS.iter().any(|start| line.starts_with(start))
}

/// The second test with the same identity becomes `name #2`.
fn number_repeats(tests: &mut [Entry]) {
    let mut counts: HashMap<(String, Option<String>, String), usize> = HashMap::new();
    for test in tests {
        // A test may itself be called `name #2`.
        loop {
            let identity = (test.suite.clone(), test.file.clone(), test.name.clone());
            let count = counts.entry(identity).or_insert(0);
            *count += 1;
            if *count == 1 {
                break;
            }
            test.name = format!("{} #{count}", test.name);
        }
    }
}
