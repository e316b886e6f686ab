//! The parser recurses and backtracks, so it gets a bounded input, a deep stack and a deadline.

use std::sync::mpsc;
use std::time::Duration;

const MAX_SCRIPT_BYTES: usize = 1 << 20;
const MAX_EXPANSIONS: usize = 2_000;
const STACK_BYTES: usize = 256 << 20;

/// What `read` makes of `script`, or `None` if the script is too large or takes too long.
///
/// A reader that misses its deadline cannot be stopped. It is left behind on its own thread.
pub fn within_limits<T: Send + 'static>(
    script: &str,
    deadline: Duration,
    read: impl FnOnce(&str) -> T + Send + 'static,
) -> Option<T> {
    let expansions = script.matches("$(").count() + script.matches("${").count();
    if script.len() > MAX_SCRIPT_BYTES || expansions > MAX_EXPANSIONS {
        return None;
    }
    let script = script.to_owned();
    let (sender, receiver) = mpsc::channel();
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
    thread.spawn(move || drop(sender.send(read(&script)))).ok()?;
    receiver.recv_timeout(deadline).ok()
}
