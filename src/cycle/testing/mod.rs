//! What sprag knows about tests: how to run them, how runners report them, and how they look in source.

pub mod delta;
pub mod detect;
mod junit;
pub mod report;
pub mod source;
pub mod suites;
pub mod tail;
