//! Work items: their files, the catalogue of them, what blocks what, and who holds which.

pub mod assignment;
pub mod catalog;
pub mod claims;
pub mod documents;
pub mod elsewhere;
pub mod fields;
mod front_json;
pub mod graph;
pub mod history;
pub mod id;
pub mod item;
pub mod journal;
pub mod key;
pub mod layout;
pub mod merge;
pub mod modes;
pub mod new_item;
pub mod protection;
pub mod records;
pub mod remote_claims;
pub mod resolution;
pub mod seal;
pub mod summary;
