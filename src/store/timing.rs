//! Where one command's time goes, for `SPRAG_TIMINGS=1` and the benchmark.

use std::sync::{LazyLock, Mutex};
use std::time::{Duration, Instant};

static IS_ON: LazyLock<bool> =
    LazyLock::new(|| std::env::var_os("SPRAG_TIMINGS").is_some_and(|value| value == "1"));
static SPENT: Mutex<Vec<(&'static str, Duration)>> = Mutex::new(Vec::new());

/// Does `work`, and notes how long it took.
pub fn timed<T>(part: &'static str, work: impl FnOnce() -> T) -> T {
    let began = Instant::now();
    let outcome = work();
    if *IS_ON && let Ok(mut spent) = SPENT.lock() {
        spent.push((part, began.elapsed()));
    }
    outcome
}

/// The parts so far, in the order in which they ended.
pub fn take() -> Vec<(&'static str, Duration)> {
    SPENT.lock().map(|mut spent| std::mem::take(&mut *spent)).unwrap_or_default()
}
