//! Markers: the progress notes of open items. They are found like notes, and fade unless they are.

use std::collections::HashMap;

use jiff::Timestamp;
use rusqlite::{Connection, Transaction, TransactionBehavior};
use serde::{Deserialize, Serialize};

use super::search::documents::{self, Searchable};

/// A fresh marker counts for half as much as a note.
const KIND_WEIGHT: f32 = 0.5;
const HOURLY_DECAY: f32 = 0.995;
const GAIN: f32 = 0.05;
const WEIGHTS: (f32, f32) = (0.1, 10.0);

#[derive(Debug, Clone)]
pub struct Marker {
    pub searchable: Searchable,
    pub written: Timestamp,
}

/// A marker's pheromone weight at the time of its last use.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Trail {
    weight: f32,
    used: Timestamp,
}

impl Trail {
    pub fn new(written: Timestamp) -> Self {
        Self { weight: 1.0, used: written }
    }

    fn weight_at(self, now: Timestamp) -> f32 {
        let idle_hours = now.duration_since(self.used).as_hours().max(0);
        (self.weight * HOURLY_DECAY.powf(idle_hours as f32)).clamp(WEIGHTS.0, WEIGHTS.1)
    }

    /// What the marker's score is multiplied by. However worn the trail, it never beats an equal note.
    pub fn factor(self, now: Timestamp) -> f32 {
        (KIND_WEIGHT * self.weight_at(now)).min(1.0)
    }

    pub fn reinforced(self, now: Timestamp) -> Self {
        Self { weight: (self.weight_at(now) + GAIN).min(WEIGHTS.1), used: now }
    }
}

/// Makes the catalog hold exactly these markers.
pub fn store(db: &Connection, markers: &[Marker]) -> rusqlite::Result<()> {
    let differences = || -> rusqlite::Result<(Vec<u32>, Vec<&Searchable>)> {
        let key = |new: &Searchable| format!("{}{}{}", new.id, new.path, new.digest());
        let mut missing: HashMap<String, &Searchable> =
            markers.iter().map(|marker| (key(&marker.searchable), &marker.searchable)).collect();
        let mut stored = db
            .prepare_cached("SELECT row, id || path || digest FROM documents WHERE file IS NULL")?;
        let stored: Vec<(u32, String)> =
            stored.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?;
        let gone = stored
            .into_iter()
            .filter(|(_, key)| missing.remove(key).is_none())
            .map(|(row, _)| row)
            .collect();
        Ok((gone, missing.into_values().collect()))
    };
    if differences().is_ok_and(|(gone, missing)| gone.is_empty() && missing.is_empty()) {
        return Ok(());
    }
    db.pragma_update(None, "synchronous", "OFF")?;
    let update = Transaction::new_unchecked(db, TransactionBehavior::Immediate)?;
    // Another process may have done some of it while this one waited.
    let (gone, missing) = differences()?;
    gone.into_iter()
        .try_for_each(|row| db.execute("DELETE FROM documents WHERE row = ?", [row]).map(drop))?;
    missing.into_iter().try_for_each(|new| documents::insert(db, None, new))?;
    update.commit()
}

#[cfg(test)]
mod tests {
    use jiff::ToSpan;

    use super::*;

    #[test]
    fn weight_fades_by_the_hour_and_grows_with_use() {
        let start = Timestamp::UNIX_EPOCH;
        let trail = Trail::new(start);
        assert_eq!(trail.weight_at(start + 59.minutes()), 1.0);
        assert!((trail.weight_at(start + 100.hours()) - 0.6058).abs() < 1e-3);
        assert_eq!(trail.weight_at(start + 9000.hours()), 0.1);
        assert_eq!(trail.reinforced(start).weight_at(start), 1.05);
    }
}
