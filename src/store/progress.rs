//! How slow work reports itself. A front end decides whether anyone is shown it.

pub trait Progress: Sync {
    /// Starts a task; `total` is its number of steps, where that is known.
    fn begin(&self, _label: &str, _total: Option<u64>) {}
    fn advance(&self, _steps: u64) {}
    /// The latest thing that the task said, such as a command's last line.
    fn say(&self, _message: &str) {}
    fn end(&self) {}
}

/// For hooks, servers and pipes.
pub struct Silent;

impl Progress for Silent {}
