//! TOUR

mod approvers;
mod baseline;
mod breaches;
mod detached;
mod evidence;
mod excused;
mod facts;
mod judge;
mod refusal;
mod refusal_log;
mod subagents;

pub use self::approvers::{GRANT, Grant, is_granted, live_grant};
pub use self::baseline::{baselines_due, run_baselines};
pub use self::breaches::{breach_verdicts, complaint, record_breach, settings_digest};
pub use self::detached::work_on_gate;
pub use self::evidence::gather_evidence;
pub use self::excused::file_excused;
pub use self::facts::GateFacts;
pub use self::judge::{gate_at_hand, inspect};
pub use self::refusal::{refusal, with_gate};
pub use self::refusal_log::{logged_refusals, record_refusal};
pub use self::subagents::record_subagent;
