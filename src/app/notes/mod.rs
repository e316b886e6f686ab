//! The use cases of the brain. Its rules and formats are in `crate::brain`.
//!
//! [`Notes`] reads the brain of a project, and `shared` holds what its writers have in common. Most
//! other files are one `sprag brain` command each. These serve the rest of sprag:
//!
//! - `recall`: the notes to hand over for an item or an error
//! - `summary`, `garden`: what a closed item leaves in the brain, and sending that to a server
//! - `tension`: also the blocking tensions that stop a gate
//! - `memory`: the memory API

mod deposit;
pub mod embed;
mod garden;
mod handle;
mod maintain;
pub mod memory;
mod question;
mod recall;
mod retire;
mod search;
mod shared;
mod show;
mod split;
mod status;
mod summary;
mod synthesize;
mod tension;

pub use self::deposit::{Deposit, Deposited, deposit, draft_body};
pub use self::garden::{Gardening, garden, trust_brain_remote};
pub use self::handle::Notes;
pub use self::maintain::maintain_brain;
pub use self::question::{add_question, move_question, open_brain_questions, seed_questions};
pub use self::recall::{
    ENTRY_BYTES, learn_from_runs, mark_as_heard, recall, recall_error, recall_for,
    recalled_or_none, seen_before, with_recalled,
};
pub use self::retire::retire_note;
pub use self::search::{Search, Searched, search_brain};
pub use self::show::{About, show_note};
pub use self::split::split_index;
pub use self::status::{BrainStatus, NoteStatus, brain_status};
pub use self::synthesize::synthesize;
pub use self::tension::{
    NewTension, add_tension, all_tensions, move_tension, tension_verdicts, tensions_against,
};
