//! Results as short text, the same for a terminal, a hook and an MCP tool.

pub mod item;
pub mod prime;
pub mod transition;
pub mod waiting;
