//! TOUR

mod adoption;
mod attribute;
pub mod audit;
mod commands;
pub mod finding;
mod gates;
mod history;
mod past;
mod range;
pub mod receipt;
mod report;
mod rules;
mod staged;
mod subject;
mod test_changes;
mod verifier;

pub use self::finding::{Finding, Severity};
pub use self::range::Scope;
pub use self::report::{Checked, Of, Verified};
pub use self::verifier::verify;
