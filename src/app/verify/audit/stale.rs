//! How long an item has stood still: in agent sessions, or in days where none were recorded.

use std::collections::HashMap;

use jiff::Timestamp;

use crate::app::project::Project;
use crate::store::config::AuditConfig;
use crate::store::time;
use crate::work::id::ItemId;
use crate::work::item::Item;
use crate::work::key::Key;

pub struct Clock {
    now: Timestamp,
    limits: AuditConfig,
    /// When each recorded session began, oldest first.
    sessions: Vec<Timestamp>,
    /// When the holder of each claim was last active, by the item's ID.
    renewals: HashMap<ItemId, Timestamp>,
}

impl Clock {
    pub fn of(project: &Project) -> Self {
        let claims = project.claims().stored.all().into_iter();
        Self {
            now: project.now(),
            limits: project.config.audit.clone(),
            sessions: project.sessions().starts(),
            renewals: claims.map(|claim| (claim.id.clone(), claim.renewed)).collect(),
        }
    }

    /// The idle time in words, if it is past the limit.
    pub fn staleness(&self, item: &Item) -> Option<String> {
        self.idle_since(self.last_activity(item)?)
    }

    /// The same for anything that was last active then.
    pub fn idle_since(&self, active: Timestamp) -> Option<String> {
        let sessions =
            self.sessions.len() - self.sessions.partition_point(|began| *began <= active);
        if sessions >= self.limits.stale_sessions.max(1) {
            return Some(format!("{sessions} agent sessions"));
        }
        let days_until = |end: Timestamp| end.duration_since(active).as_hours() / 24;
        let unrecorded = days_until(self.sessions.first().copied().unwrap_or(self.now));
        (unrecorded >= i64::from(self.limits.stale_days.max(1)))
            .then(|| format!("{} days", days_until(self.now)))
    }

    fn last_activity(&self, item: &Item) -> Option<Timestamp> {
        let visits = item.history().into_iter().filter_map(|visit| visit.entered);
        let notes = item.journal().into_iter().filter_map(|entry| time::parse(&entry.at));
        let approvals =
            item.approvals().into_iter().filter_map(|approval| time::parse(&approval.at));
        let updated = item.text(Key::LastUpdated).and_then(time::parse);
        let renewed = self.renewals.get(&item.id).copied();
        visits
            .chain(notes)
            .chain(approvals)
            .chain(updated)
            .chain(renewed)
            .max()
            .or_else(|| item.created_at())
    }
}
