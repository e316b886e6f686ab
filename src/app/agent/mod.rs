//! TOUR

pub mod after_tool;
pub mod guard;
mod hand_move;
mod mcp_calls;
mod observe;
mod overnight;
mod prime;
mod sessions;
mod stop;
mod tool_start;

pub use self::mcp_calls::Announced;
pub use self::observe::{Observed, observe_step, observe_subagent_end};
pub use self::prime::{Briefing, Primer, briefing, prime};
pub use self::sessions::{begin_session, end_session};
pub use self::stop::{Stopping, stop};
