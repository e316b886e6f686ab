//! What a shell command would write, worked out from its syntax tree without running anything.
//!
//! Only what is certain is reported. A path behind an unknown variable, or a script's own writes,
//! is left for the look at the tree after the tool.
//!
//! `store::shell` does the parsing. Here `walk` follows the script's flow, `words` expands its
//! words, and `arguments` parts them into options and operands. `programs` knows what common
//! programs do with those, `file_programs` the ones that change files, and `sed` edits in place.

mod arguments;
mod file_programs;
mod programs;
mod sed;
#[cfg(test)]
mod tests;
mod walk;
mod words;

use std::path::Path;
use std::time::Duration;

use self::walk::Walker;
use crate::guard::{Attempt, Reach};
use crate::store::shell::within_limits;

const DEADLINE: Duration = Duration::from_secs(2);

pub fn attempt(script: &str, cwd: &Path) -> Attempt {
    let cwd = cwd.to_owned();
    let attempt = within_limits(script, DEADLINE, move |script| {
        let mut walker = Walker::new(cwd);
        walker.script(script);
        walker.attempt
    });
    attempt.unwrap_or_else(|| Attempt { reach: Reach::Anything, ..Attempt::default() })
}
