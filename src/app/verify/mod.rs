//! Checks again, from the files and git alone, what the gates checked.
//!
//! `verifier` is `sprag verify`; start there. It takes a `range` of commits or what is `staged`,
//! under the base's `rules`, and picks each `subject` beside its `past` version. Then:
//!
//! - `attribute`: whose each changed file is, and `left_out`: which recorded changes are not there
//! - `item`: all that is asked of one item, with `blockers` for what it waited on
//! - `history`: whether the item's records are whole, and show every gate since `adoption` of sprag
//! - `gates`, `commands`, `test_changes`: the criteria judged again, and their commands run again
//! - `substance`: a closed item's boxes, children and review
//! - `suites`, `checks`: the tests and the linters, run on the head and compared with the base
//! - `fitted`: the code that an item fitted to the tests
//! - `report`, `receipt`: the answer, and the reviewer's account of each item
//!
//! `audit` looks for drift in all of the project's files. Both report each fault as a `finding`.

mod adoption;
mod attribute;
pub mod audit;
mod blockers;
mod checks;
mod commands;
pub mod finding;
mod fitted;
mod gates;
mod history;
mod item;
mod left_out;
mod past;
mod range;
pub mod receipt;
mod report;
mod rules;
mod staged;
mod subject;
mod substance;
mod suites;
mod test_changes;
mod verifier;

pub use self::finding::{Finding, Severity};
pub use self::range::Scope;
pub use self::report::{Checked, Of, Verified};
pub use self::verifier::{verify, work_on_verify};
