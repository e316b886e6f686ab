//! `sprag run`: takes ready items to landed commits. Its state is git and the work files, so the
//! next run carries on with whatever a killed one left.
//!
//! Start with `schedule`, which hands out the items. Before that, `prepare`, `soundness` and `probe` check that
//! the run can work, and `backlog` brings the user's checkout to the `landing` branch, by a `snapshot`, their
//! `kinship` and `merging`. `shared` is what its threads have in common.
//!
//! - `job`: one item, in a `desk` of its own. It asks the gate for its `standing`, gives a `session`
//!   of one of the `crew` a `brief`, and follows the monitor's `remedy`. `log` keeps what was said,
//!   and `repairs` undoes what it may not do.
//! - `hand_in`: makes the item's commit, and puts an item that came back onto the new tip
//! - `left_behind`: what the worktree holds and that commit cannot
//! - `queue`: verifies commits on the merged tree, and moves the branch; then the `pull_request`
//! - `sleepers`: the items that wait. `drafts` pushes them at the end, for other machines.
//! - `report`: what a person is told, meanwhile and at the end
//! - `live`, `log_tail`, `stops`: what the board shows of a run, and how it stops one
//! - `reject`: takes an item off the branch again by `reverting` the commits that are `going`, and `reopen` keeps what people said of it
//! - `landed`: a person's approval, request, waiver or drop, given where the run has the item
//! - `dropped`: lands the record of an item that a person dropped, and none of its code
//! - `withdrawn`: sets aside what was done for a comment that is no longer meant
//! - `commit_backlog`: clears the way for the user's merge
//! - `dry_run`: says what a run would begin with

mod backlog;
mod brief;
mod commit_backlog;
mod crew;
mod desk;
mod drafts;
mod dropped;
mod dry_run;
mod going;
mod hand_in;
mod job;
mod kinship;
mod landed;
mod landing;
mod left_behind;
mod live;
mod log;
mod log_tail;
mod merging;
mod prepare;
mod probe;
mod pull_request;
mod queue;
mod reject;
mod remedy;
mod reopen;
mod repairs;
mod report;
mod reverting;
mod revisions;
mod schedule;
mod session;
mod shared;
mod sleepers;
mod snapshot;
mod soundness;
mod standing;
mod stops;
mod withdrawn;

pub use self::commit_backlog::commit_backlog;
pub use self::dry_run::dry_run;
pub use self::kinship::warn_of_rewrite;
pub use self::landed::{
    amend, answer, drop_item, note, ratify, request_change, set, waive, withdraw_request,
};
pub use self::live::{live, was_killed};
pub use self::log_tail::log_tail;
pub use self::reject::{reject, send_back};
pub use self::report::{Activity, ItemReport, Outcome, Report, STOPPED, Watcher};
pub use self::schedule::run;
pub use self::shared::Request;
pub use self::stops::stop;
