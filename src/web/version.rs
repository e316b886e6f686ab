//! What the page asks for every second, to learn whether a file has changed.

use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use crate::app::project::Project;
use crate::app::reports::board;

/// However large the project and however many tabs ask, looking takes a tenth of a core at most.
const REST_FACTOR: u32 = 9;

#[derive(Default)]
pub struct Version(Mutex<Option<Seen>>);

struct Seen {
    fingerprint: i64,
    good_until: Instant,
}

impl Version {
    pub fn of(&self, project: &Project) -> String {
        let mut last = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let began = Instant::now();
        last.take_if(|seen| seen.good_until <= began);
        let seen = last.get_or_insert_with(|| {
            let fingerprint = board::fingerprint(project);
            Seen { fingerprint, good_until: Instant::now() + began.elapsed() * REST_FACTOR }
        });
        format!("{:x}", seen.fingerprint)
    }
}
