//! TOUR

pub mod agent;
pub mod assess;
pub mod claims;
pub mod decisions;
pub mod gates;
pub mod items;
pub mod moves;
pub mod notes;
pub mod project;
pub mod reports;
pub mod setup;
pub mod verify;
