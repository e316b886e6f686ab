//! Results as short text, the same for a terminal, a hook and an MCP tool.

pub mod findings;
pub mod item;
pub mod prime;
pub mod receipt;
pub mod transition;
pub mod waiting;
