//! Gets a ledger out of a test command.

use std::path::Path;

use super::ledger::Ledger;

/// One run of a test command, from before it starts until its ledger is read.
pub struct Watch {
    /// The command to run in its place. It runs the same tests.
    pub command: String,
    /// The whole of what to add to the environment.
    pub env: Vec<(String, String)>,
}

impl Watch {
    /// `folder` is the checkout's root, `env` what the caller wants set, and `junit` a file, folder
    /// or pattern of reports.
    pub fn prepare(command: &str, _folder: &Path, env: &[(String, String)], _junit: Option<&str>) -> Self {
        Self { command: command.to_owned(), env: env.to_vec() }
    }

    /// Returns the ledger, and the output as a person should read it. `exit` is `None` if the command
    /// did not run to its end.
    pub fn finish(self, output: String, _exit: Option<i32>) -> (Ledger, String) {
        (Ledger::default(), output)
    }
}
