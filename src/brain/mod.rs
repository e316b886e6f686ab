//! The brain: linked notes in Markdown, their index, and search over them.
//!
//! Answers come from the notes. The index files are a rendering of them plus text that people wrote,
//! and that text is never lost. Nothing is removed unless a person asks.

pub mod catalog;
pub mod cluster;
pub mod compose;
#[cfg(feature = "embed")]
pub mod embed;
pub mod errors;
pub mod graph;
pub mod hashes;
pub mod header;
mod http;
pub mod id;
pub mod index;
pub mod layout;
pub mod likeness;
pub mod lines;
pub mod links;
pub mod marker;
pub mod note;
pub mod remote;
pub mod search;
pub mod survey;
pub mod task_summary;
pub mod thought;
