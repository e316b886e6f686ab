//! What is for a person to decide, and the ways for an agent to ask.
//!
//! - `approve`: accepts a document, a large change, or a check that was left to a person
//! - `due`: what that would act on
//! - `requests`: asks for a change
//! - `waive`: lets an item past one criterion
//! - `questions`: `ask` and `answer`; `open_questions` finds those of every copy of an item
//! - `pause`: switches the guard off for a while, and `attach`es what changed meanwhile to an item
//! - `grant`: lets agents approve plans provisionally

mod approve;
mod due;
mod grant;
mod open_questions;
mod pause;
mod questions;
mod requests;
mod waive;

pub use self::approve::{Approved, Approving, Shown, approve, approved_text, code_mark};
pub use self::due::{
    approvables, expectations_to_approve, fitted_to_approve, known_by_key, worktree_to_approve_in,
};
pub use self::grant::grant;
pub use self::open_questions::{
    OpenQuestion, OpenQuestions, SPENT, open_questions, open_questions_of,
};
pub use self::pause::{attach, is_paused, pause};
pub use self::questions::{answer, ask};
pub use self::requests::{
    ChangeRequest, Requested, as_asked, is_withdrawal, request_change, withdraw_request,
};
pub use self::waive::{Waived, waive};
