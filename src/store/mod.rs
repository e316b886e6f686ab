//! Everything that touches the machine: files, the index, git and processes. It knows no rule of work.

pub mod branches;
pub mod config;
pub mod document;
mod fail_point;
pub mod files;
pub mod git;
pub mod globs;
pub mod index;
pub mod lock;
pub mod markdown;
pub mod parallel;
pub mod patch;
pub mod process;
pub mod progress;
pub mod remote;
pub mod repo;
pub mod scan;
pub mod scratch;
pub mod secrets;
pub mod state;
pub mod text;
pub mod time;
pub mod timing;
pub mod tree;
pub mod undo;
pub mod upstream;
pub mod yaml;
