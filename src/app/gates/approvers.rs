//! A person's grant, under which an agent may approve plans provisionally.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::app::project::Project;
use crate::store::state;
use crate::work::id::ItemId;

pub const GRANT: &str = "grant.json";

#[derive(Debug, Serialize, Deserialize)]
pub struct Grant {
    pub until: Timestamp,
    /// How many items the stop hook may offer, over all worktrees.
    pub budget: usize,
    /// Each is offered once, so an agent that declines is not asked for ever.
    pub offered: Vec<ItemId>,
    /// The items that an agent has been told it may park.
    pub advised: Vec<ItemId>,
}

pub fn live_grant(project: &Project) -> Option<Grant> {
    state::read::<Grant>(&project.repo.shared_dir(), GRANT)
        .filter(|grant| grant.until > project.now())
}

pub fn is_granted(project: &Project) -> bool {
    live_grant(project).is_some()
}
