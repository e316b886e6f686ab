//! TOUR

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
