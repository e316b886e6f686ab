//! The guard's rules: what an agent's tool call may not do. A denial is an error of kind `Refused`.
//!
//! Nothing here reads a file or asks git. A rule takes plain values, and asks [`Facts`] for what is
//! costly to find out only when it gets that far. `app/agent/guard` supplies both.
//!
//! Start with `attempt`, which describes a call as the files that it writes and the sprag commands
//! that it runs. Each other file holds one rule, and a table of its cases:
//!
//! - [`commands`] says which sprag commands are a person's.
//! - [`settings`] protects sprag's settings, and the entries that wire its hooks.
//! - [`work_file`] says what a hand edit of an item may change.
//! - [`documents`] does the same for plans, decisions, investigations and notes.
//! - [`phase`] says whether an item's phase may edit a path, and how to get to one that may.
//! - [`frozen_tests`] keeps the tests that were seen to fail as they were.

mod attempt;
pub mod commands;
pub mod documents;
mod facts;
#[cfg(test)]
mod fixtures;
pub mod frozen_tests;
pub mod phase;
pub mod settings;
pub mod work_file;

pub use self::attempt::{Attempt, Effect, FileChange, Invocation, Reach, Write};
pub use self::facts::Facts;
