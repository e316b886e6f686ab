//! TOUR

mod approve;
mod grant;
mod pause;
mod questions;
mod waive;

pub use self::approve::{Approved, approvables, approve, approved_text};
pub use self::grant::grant;
pub use self::pause::{attach, is_paused, pause};
pub use self::questions::{OpenQuestion, OpenQuestions, answer, ask, open_questions, questions_of};
pub use self::waive::waive;
