//! The monitor: finds an impasse in the evidence and recommends a way out. It never acts.
//!
//! [`steps`] and [`situation`] turn tool calls and an item's record into indicators, [`verdict`]
//! weighs them, [`remedy`] answers, and [`assessment`] puts it all within a token budget.

pub mod assessment;
mod budget;
pub mod ledger;
pub mod opinion;
pub mod remedy;
pub mod render;
pub mod session;
pub mod signal;
pub mod situation;
pub mod steps;
pub mod transcript;
pub mod verdict;

use crate::store::{secrets, text};

/// `words` as evidence may show them: one short line, with secrets masked.
fn quote(words: &str) -> String {
    const READ_BYTES: usize = 2000;
    const KEPT_BYTES: usize = 140;
    text::clip(&secrets::mask(text::prefix(words, READ_BYTES)), KEPT_BYTES)
}
