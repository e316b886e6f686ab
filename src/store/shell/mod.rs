//! Parses shell command lines with brush-parser, without running anything.
//!
//! - `commands` lists the simple commands of a script as they are written. Start with
//!   [`commands`], which is all that the monitor needs.
//! - `outline` lists them with the operators between them and the place of each word, for a caller
//!   that asks which of them ran, or adds a flag to one.
//! - `syntax` gives the syntax tree and the pieces of a word, for a reader that must follow the
//!   script's flow, as the guard does.
//! - `limits` keeps a huge or deeply nested script from overflowing the stack or holding up a hook.
//!   Every use of `syntax` must run inside [`within_limits`].

mod commands;
mod limits;
pub mod outline;
pub mod syntax;

pub use self::commands::{Command, commands};
pub use self::limits::within_limits;
