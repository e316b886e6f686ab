//! End-to-end tests: the real binary in real temporary git repositories.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod brain;
mod env;
mod gates;
mod monitor;
mod monitor_trace;
mod project;
mod team;
