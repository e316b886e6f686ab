//! Routes, nodes and phases, the documents that they scaffold, and the gates that end them.
//!
//! The `workflow` gives each route, as `workflow_file` reads it; `upgrade` adds the newer ones.
//! `position` is an item's place on a route. Entering a node runs its
//! `scaffold`, from a `template`; `documents` finds them again, and `sections` tells what was
//! written in them from what was there. `scope` says what a phase may edit, and the `plan` may
//! narrow that once it has an `approval`. `boxes` reads the proofs that boxes carry, and `breakdown`
//! the children of an epic. `decision_records` numbers an ADR, and `left_out` finds the criteria that a route lacks.
//!
//! Leaving a phase takes an `inspection`, which judges each `criterion` and gives a `gate`. The kinds
//! of criterion are in `checks`. `gate_history` and `losses` read an item's record for the gates that
//! it should show, and for what has gone from it.
//!
//! The evidence comes from the `workspace`: the item's `changes` since its `base`, and the `runs` of
//! commands. `blobs` has the old contents of files, and `aside` takes the changes out and back in.
//! `testing` reads the test runners and the tests, and `suite` judges a test command against the base.
//! `lint` does the same for the project's linters and type checkers.
//! `conflicts` finds what a merge left in a changed file.

pub mod approval;
pub mod aside;
pub mod base;
mod blobs;
pub mod boxes;
pub mod breakdown;
pub mod changes;
pub mod checks;
mod conflicts;
pub mod criterion;
pub mod decision_records;
pub mod documents;
pub mod gate;
pub mod gate_history;
pub mod inspection;
pub mod left_out;
pub mod lint;
pub mod losses;
pub mod plan;
pub mod position;
pub mod runs;
pub mod scaffold;
pub mod scope;
pub mod sections;
pub mod suite;
pub mod template;
pub mod testing;
pub mod upgrade;
pub mod workflow;
pub mod workflow_file;
pub mod workspace;
