//! What sprag knows about tests.
//!
//! - `detect`: a project's test command and paths, from its manifests
//! - `suites`: which commands a change calls for
//! - `report`, `junit`: the tests that a runner's output names; a new runner is a reader in `report`
//! - `tail`: the useful part of a failure's output
//! - `source`, `delta`: the tests in a file, and which of them an item added, changed or removed
//! - `expectations`: whether such a change bends an older test

pub mod delta;
pub mod detect;
pub mod expectations;
mod junit;
pub mod ledger;
pub mod report;
pub mod runners;
pub mod source;
pub mod suites;
pub mod tail;
