//! What a shell command would write, read with a real parser and without running anything.
//!
//! Only what is certain is reported. A path behind an unknown variable, or a script's own writes,
//! is left for the look at the tree after the tool.

mod programs;
mod sed;
#[cfg(test)]
mod tests;
mod walk;
mod words;

use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use self::walk::Walker;
use crate::app::agent::guard::{Attempt, Reach};

const MAX_SCRIPT_BYTES: usize = 1 << 20;

/// The parser recurses and backtracks, so it gets a deep stack, a bounded input and a deadline.
const STACK_BYTES: usize = 256 << 20;

const MAX_EXPANSIONS: usize = 2_000;

const DEADLINE: Duration = Duration::from_secs(2);

pub fn attempt(script: &str, cwd: &Path) -> Attempt {
    let opaque = || Attempt { reach: Reach::Anything, ..Attempt::default() };
    let expansions = script.matches("$(").count() + script.matches("${").count();
    if script.len() > MAX_SCRIPT_BYTES || expansions > MAX_EXPANSIONS {
        return opaque();
    }
    let (script, cwd) = (script.to_owned(), cwd.to_owned());
    let (sender, receiver) = mpsc::channel();
    let reader = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        let mut walker = Walker::new(cwd);
        walker.script(&script);
        let _ = sender.send(walker.attempt);
    });
    reader.ok().and_then(|_| receiver.recv_timeout(DEADLINE).ok()).unwrap_or_else(opaque)
}
