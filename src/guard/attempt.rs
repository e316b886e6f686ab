//! What a tool call is about to do, in no client's terms.

use std::path::PathBuf;

/// The sprag commands that may start or move an item.
const MOVES: [&str; 7] = ["new", "spawn", "start", "next", "enter", "amend", "spike"];

#[derive(Default)]
pub struct Attempt {
    pub writes: Vec<Write>,
    pub invocations: Vec<Invocation>,
    pub reach: Reach,
    /// Whether git may put other versions of files in place, as a checkout or a stash does.
    pub swaps_files: bool,
}

/// What a call may change beside its `writes`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    #[default]
    Listed,
    /// Whatever git and sprag change.
    Tools,
    Anything,
}

pub struct Write {
    pub path: PathBuf,
    pub effect: Effect,
    /// Whether an earlier part of the same call may start or move an item.
    pub follows_move: bool,
}

/// A write to a file of the project, as the rules see it.
pub struct FileChange<'a> {
    /// Relative to the root.
    pub path: &'a str,
    pub effect: &'a Effect,
}

/// From a file's text to its next text; `None` where that cannot be foreseen.
type Rewrite = Box<dyn Fn(&str) -> Option<String> + Send>;

pub enum Effect {
    Remove,
    /// The file gets a text that does not depend on its present one.
    Replace(Box<dyn Fn() -> Option<String> + Send>),
    /// `clue` is the edit's own wording, to go by when its result cannot be foreseen.
    Rewrite {
        clue: String,
        apply: Rewrite,
    },
}

/// A `sprag` command in a shell.
pub struct Invocation {
    pub folder: PathBuf,
    pub operands: Vec<String>,
    pub options: Vec<String>,
    /// Whether it would run without the variables that mark an agent's shell.
    pub is_disguised: bool,
}

impl Effect {
    pub fn whole(text: &str) -> Self {
        Self::output(Some(text.to_owned()), false)
    }

    pub fn unknown() -> Self {
        Self::output(None, false)
    }

    /// A command's output, sent to a file.
    pub fn output(text: Option<String>, appends: bool) -> Self {
        if !appends {
            return Self::Replace(Box::new(move || text.clone()));
        }
        Self::rewrite(String::new(), move |before| Some(format!("{before}{}", text.as_ref()?)))
    }

    pub fn rewrite(clue: String, apply: impl Fn(&str) -> Option<String> + Send + 'static) -> Self {
        Self::Rewrite { clue, apply: Box::new(apply) }
    }

    /// The file's text afterwards, if it can be foreseen. A removed file has none.
    pub fn after(&self, before: &str) -> Option<String> {
        match self {
            Self::Remove => None,
            Self::Replace(text) => text(),
            Self::Rewrite { apply, .. } => apply(before),
        }
    }

    pub fn removes(&self) -> bool {
        matches!(self, Self::Remove)
    }
}

impl Write {
    pub fn new(path: PathBuf, effect: Effect) -> Self {
        Self { path, effect, follows_move: false }
    }
}

impl Attempt {
    /// Adds a shell line's next write.
    pub fn add(&mut self, write: Write) {
        let moves = |run: &Invocation| run.operands.first().is_some_and(|v| MOVES.contains(&&**v));
        self.writes.push(Write { follows_move: self.invocations.iter().any(moves), ..write });
    }

    pub fn of(writes: Vec<Write>) -> Self {
        Self { writes, ..Self::default() }
    }

    pub fn is_harmless(&self) -> bool {
        self.writes.is_empty() && self.invocations.is_empty() && self.reach == Reach::Listed
    }
}
