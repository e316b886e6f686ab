//! Remembers the last few thousand things seen, in a fixed amount of space.

use serde::{Deserialize, Serialize};

const WORDS: usize = 1024;
const BITS: u64 = WORDS as u64 * 64;
/// At this load a filter takes about one new thing in 200 for an old one.
const CAPACITY: u32 = 4000;

/// Two Bloom filters. When the newer is full it replaces the older, so old things are forgotten.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct SeenDigests {
    newer: Vec<u64>,
    older: Vec<u64>,
    load: u32,
}

impl SeenDigests {
    pub fn contains(&self, digest: u64) -> bool {
        holds(&self.newer, digest) || holds(&self.older, digest)
    }

    /// Records a thing and tells whether it was new.
    pub fn insert(&mut self, digest: u64) -> bool {
        if holds(&self.newer, digest) {
            return false;
        }
        let new = !holds(&self.older, digest);
        if self.load >= CAPACITY {
            self.older = std::mem::take(&mut self.newer);
            self.load = 0;
        }
        self.newer.resize(WORDS, 0);
        for (word, bit) in places(digest) {
            self.newer[word] |= bit;
        }
        self.load += 1;
        new
    }
}

fn holds(filter: &[u64], digest: u64) -> bool {
    places(digest).all(|(word, bit)| filter.get(word).is_some_and(|bits| bits & bit != 0))
}

fn places(digest: u64) -> impl Iterator<Item = (usize, u64)> {
    let place = move |shift: u32| (digest >> shift) % BITS;
    [0, 16, 32].map(place).into_iter().map(|place| ((place / 64) as usize, 1 << (place % 64)))
}
