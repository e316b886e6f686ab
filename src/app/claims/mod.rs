//! Who may work on an item, and the reads and writes that keep its claim in step.
//!
//! - `current`: which items are under way in this worktree, and which one a bare command means
//! - `access`: the refusals of a caller who does not hold the item
//! - `lease`: taking, renewing and ending a claim
//! - `saving`: finding an item for a change, and writing it back
//! - `spare`: the copy from which a run's worktree gets back a record that git has discarded
//! - `sole_coder`: the rule of one coding item to a worktree
//! - `furthest`: which copy of an item counts, over all worktrees and branches
//! - `elsewhere`: what a command says when that is not the copy here
//! - `left_here`: the half-done item that a new session carries on with
//! - `remote`: claims between machines

mod access;
mod current;
mod elsewhere;
mod furthest;
mod lease;
mod left_here;
mod remote;
mod saving;
mod sole_coder;
pub mod spare;

pub use self::access::{
    Claiming, held_by_another, require_access, require_claimable, require_item_of_session,
};
pub use self::current::{
    current_items, guarded_items, items_here, named_or_current, owned_without_claim,
};
pub use self::elsewhere::{
    amend_elsewhere, command_there, describe, find_here, further_elsewhere, merge_step,
    require_own_copy, warn_of_blockers_elsewhere, warn_of_older_copy, work_elsewhere,
};
pub use self::furthest::{Everywhere, further_copy};
pub use self::lease::{claim, end_claim, renew_claim, renew_lease, revise_claims};
pub use self::left_here::left_here;
pub use self::remote::{
    confirm_on_remote, queue_for_remote, refresh_remote_claims, send_queued, with_remote_claim,
};
pub use self::saving::{find_locked, refile, refile_all, save};
pub use self::sole_coder::require_sole_coder;
