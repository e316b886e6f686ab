//! Routes, nodes and phases, the documents that they scaffold, and the gates that end them.

pub mod approval;
pub mod changes;
pub mod checks;
pub mod criterion;
mod diff;
pub mod documents;
pub mod gate;
pub mod gate_history;
pub mod inspection;
pub mod losses;
pub mod plan;
pub mod position;
pub mod runs;
pub mod scaffold;
pub mod scope;
pub mod sections;
pub mod template;
pub mod testing;
pub mod workflow;
pub mod workspace;
