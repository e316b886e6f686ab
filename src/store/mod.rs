//! Everything that touches the machine: files, the index, git and processes. It knows no rule of
//! work.
//!
//! - **Files.** `repo` finds the worktree and keeps writes inside it. `files` reads and writes one
//!   file, `transaction` makes several writes all or nothing, and `lock` keeps other processes out
//!   meanwhile. `state` holds small files that may be lost, in the folder that `state_folder` picks.
//!   `temporary` folders never outlive sprag. `names` spells any file name as text, and `paths`
//!   a path as git and shells expect it.
//!   `content` is a file or link as git would store it, and `placeholders` knows a sandbox's leavings.
//! - **Formats.** `document` is a Markdown file with front matter, built on `markdown` and `yaml`.
//!   `config` is the project's settings. `shell` reads command lines, and `patch` Codex's edits.
//! - **Many files at once.** `scan` lists them with a stamp, `index` caches what they hold, and
//!   `parallel` spreads the reading over the cores.
//! - **Git.** `git` has a function for each question that sprag asks of it. On those answers `tree`
//!   builds the working tree and its changes, `upstream` what a merge or pull brought in,
//!   `branches` what other branches hold, and `scratch` a temporary checkout.
//! - **Processes.** `process` runs a project's command with a time limit, and `progress` is how
//!   slow work reports itself. `own_code` keeps a command in one worktree from another's code.
//! - **Small tools.** `text`, `time`, `globs` and `secrets` work on strings. `timing` measures a
//!   command, and `fail_point` lets a test stop one at any write.

pub mod branches;
pub mod config;
pub mod content;
pub mod document;
mod fail_point;
pub mod file_names;
pub mod files;
pub mod git;
pub mod globs;
pub mod index;
pub mod lock;
pub mod markdown;
pub mod names;
pub mod own_code;
pub mod parallel;
pub mod patch;
pub mod paths;
pub mod placeholders;
pub mod process;
pub mod progress;
pub mod repo;
pub mod scan;
pub mod scratch;
pub mod secrets;
pub mod shell;
pub mod state;
mod state_folder;
pub mod temporary;
pub mod text;
pub mod time;
pub mod timing;
pub mod transaction;
pub mod tree;
pub mod upstream;
pub mod yaml;
