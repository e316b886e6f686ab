//! Many agents, worktrees and machines at once, and what goes wrong among them.

mod claims;
mod crowd;
mod remote;
