//! The one error type, and `Problem`, a fault in a user's file that does not stop the command.
//! `code` names each error.

mod code;

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub use self::code::Code;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Who has to act. The discriminant is the exit status.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A rule said no.
    Refused = 1,
    /// The arguments or a file are wrong.
    Input = 2,
    /// The machine failed: disk, git, network.
    Environment = 3,
}

/// What went wrong and what to run next. Every front end shows the same words.
#[derive(Debug, Clone)]
pub struct Error {
    pub kind: Kind,
    pub code: Code,
    pub message: String,
    pub hint: Option<String>,
    /// Keys that stand beside `error` in JSON, such as `gate`.
    pub details: Box<Map<String, Value>>,
}

impl Error {
    fn new(kind: Kind, code: Code, message: impl Into<String>) -> Self {
        Self { kind, code, message: message.into(), hint: None, details: Box::default() }
    }

    pub fn refused(code: Code, message: impl Into<String>) -> Self {
        Self::new(Kind::Refused, code, message)
    }

    pub fn input(code: Code, message: impl Into<String>) -> Self {
        Self::new(Kind::Input, code, message)
    }

    pub fn environment(code: Code, message: impl Into<String>) -> Self {
        Self::new(Kind::Environment, code, message)
    }

    /// A failed file operation; `action` reads as in "cannot write docs/a.md".
    pub fn io(action: &str, path: &std::path::Path, cause: &std::io::Error) -> Self {
        Self::environment(Code::Io, format!("cannot {action} {}: {cause}", path.display()))
            .hint("check the folder's permissions and free space, then run the command again")
    }

    #[must_use]
    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    #[must_use]
    pub fn detail(mut self, key: &str, value: impl Serialize) -> Self {
        self.details.insert(key.to_owned(), serde_json::to_value(value).unwrap_or_default());
        self
    }

    pub fn to_json(&self) -> Value {
        let mut object = Map::new();
        object.insert("success".into(), false.into());
        object.insert(
            "error".into(),
            serde_json::json!({"code": self.code.name(), "message": self.message, "hint": self.hint}),
        );
        object.extend((*self.details).clone());
        Value::Object(object)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<rusqlite::Error> for Error {
    fn from(cause: rusqlite::Error) -> Self {
        Self::environment(Code::Index, format!("the index failed: {cause}"))
            .hint("delete .sprag/local/*.sqlite; the next command builds it again")
    }
}

/// A fault at a place in a user's file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Problem {
    /// A finding kind, such as `unreadable` or `duplicate-id`.
    pub kind: String,
    pub path: String,
    pub line: usize,
    pub message: String,
}

impl Problem {
    /// The message for a file that is sound, and must not be edited to suit this program.
    pub const NEWER: &str = "was written by a newer sprag; upgrade";

    pub fn new(kind: &str, path: &str, line: usize, message: impl Into<String>) -> Self {
        Self { kind: kind.to_owned(), path: path.to_owned(), line, message: message.into() }
    }

    pub fn unreadable(path: &str, line: usize, message: impl Into<String>) -> Self {
        Self::new("unreadable", path, line, message)
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.path, self.line, self.message)
    }
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        let error = Self::input(Code::Unreadable, problem.to_string());
        if problem.message == Problem::NEWER {
            return error.hint("upgrade sprag, and leave the file as it is");
        }
        // A fault of the whole file is placed at its first line.
        let line =
            if problem.line > 1 { format!("line {} of ", problem.line) } else { String::new() };
        error.hint(format!("mend {line}{}, then run the command again", problem.path))
    }
}
