//! End-to-end tests: the real binary in real temporary git repositories.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod audit;
mod blocking;
mod brain;
mod clients;
mod clients_long_runs;
mod clients_rig;
mod commands;
mod doctor;
mod env;
mod everyday;
mod gates;
mod guard;
mod import;
mod import_archives;
mod items;
mod layers;
mod mcp;
mod monitor;
mod monitor_trace;
mod ordinary_life;
mod project;
mod properties;
mod receipt;
mod reference;
mod requirements;
mod routes;
mod runners;
mod setup;
mod setup_git_hook;
mod setup_local;
mod team;
mod verify;
mod web;
