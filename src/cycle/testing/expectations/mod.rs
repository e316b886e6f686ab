//! What a change did to the things that judge the code.

use serde::Serialize;

/// One change to an older test, or to something that an older test rests on.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Expectation {
    /// `PATH#TEST@HASH` or `PATH@HASH`, where the hash is of the new form. Approvals store it.
    pub key: String,
    pub path: String,
    pub line: usize,
    /// The older test's name, as [`super::delta::TestRef`] has it.
    pub test: Option<String>,
    /// What happened, as a clause: "test_double lost an assertion".
    pub what: String,
    /// The lines that show it, each led by `-` or `+`.
    pub lines: Vec<String>,
}
