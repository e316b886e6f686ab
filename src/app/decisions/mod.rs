//! What is for a person to decide, and the ways for an agent to ask.
//!
//! - `approve`: accepts a document, a large change, or a check that was left to a person
//! - `waive`: lets an item past one criterion
//! - `questions`: `ask`, `questions` and `answer`
//! - `pause`: switches the guard off for a while, and `attach`es what changed meanwhile to an item
//! - `grant`: lets agents approve plans provisionally

mod approve;
mod grant;
mod pause;
mod questions;
mod waive;

pub use self::approve::{Approved, approvables, approve, approved_text, expectations_to_approve};
pub use self::grant::grant;
pub use self::pause::{attach, is_paused, pause};
pub use self::questions::{OpenQuestion, OpenQuestions, answer, ask, open_questions, questions_of};
pub use self::waive::waive;
