//! What a command is handed: the global options, the project, and the way to answer.

use std::cell::{Cell, OnceCell};
use std::io::{IsTerminal, Read};
use std::path::Path;
use std::process::ExitCode;

use serde::Serialize;

use super::{Global, progress, ui};
use crate::app::claims::spare;
use crate::app::project::{Caller, Channel, Project};
use crate::error::{Code, Error, Kind, Result};
use crate::store::files::MAX_DOCUMENT_BYTES;
use crate::store::progress::{Progress, Silent};

pub struct Context {
    global: Global,
    project: OnceCell<Project>,
    /// Set once a report with findings of severity error has been printed.
    found_errors: Cell<bool>,
}

impl Context {
    pub(super) fn new(global: Global) -> Self {
        Self { global, project: OnceCell::new(), found_errors: Cell::new(false) }
    }

    pub fn json(&self) -> bool {
        self.global.json
    }

    pub fn directory(&self) -> &Path {
        self.global.directory.as_deref().unwrap_or(Path::new("."))
    }

    pub fn caller(&self) -> Caller {
        let caller = Caller::from_environment(Channel::Cli);
        Caller {
            label: self.global.actor.clone().or(caller.label),
            offline: self.global.offline || caller.offline,
            ..caller
        }
    }

    pub fn progress(&self) -> Box<dyn Progress> {
        if std::io::stderr().is_terminal() && !self.json() {
            Box::new(progress::Bar::default())
        } else {
            Box::new(Silent)
        }
    }

    /// The project, opened on first use.
    pub fn project(&self) -> Result<&Project> {
        if let Some(project) = self.project.get() {
            return Ok(project);
        }
        let project = self.adopt(Project::open(self.directory(), self.caller(), self.progress())?);
        spare::restore_if_erased(project).map(|()| project)
    }

    /// Takes a project that the command opened itself, so that its warnings are shown.
    pub fn adopt(&self, project: Project) -> &Project {
        self.project.get_or_init(|| project)
    }

    /// Answers with `value`, which serialises to an object, or with its `text`.
    pub fn emit<T: Serialize>(&self, value: &T, text: impl FnOnce(&T) -> String) -> Result<()> {
        self.report(true, value, text)
    }

    /// As [`Self::emit`], for a report that may hold errors: without `success` the exit status is 1.
    pub fn report<T: Serialize>(
        &self,
        success: bool,
        value: &T,
        text: impl FnOnce(&T) -> String,
    ) -> Result<()> {
        self.found_errors.set(!success);
        if self.json() {
            return ui::print_json(&Answer { success, value, warnings: self.take_warnings() });
        }
        ui::print(&text(value))
    }

    /// Asks before something that is hard to undo. Without a terminal only `--yes` confirms.
    pub fn confirm(&self, question: &str) -> Result<()> {
        if self.global.yes || (std::io::stdin().is_terminal() && ui::ask(question)) {
            return Ok(());
        }
        Err(Error::refused(Code::Unconfirmed, format!("not confirmed: {question}"))
            .hint("run the command again with `--yes`"))
    }

    /// Offers a step that may be left out, and only to a person at a terminal.
    pub fn offer(&self, question: &str) -> bool {
        let may_ask = !self.global.yes && !self.json() && std::io::stdin().is_terminal();
        may_ask && ui::ask(question)
    }

    /// The value of a long-text option, where `-` stands for standard input.
    pub fn long_text(&self, value: String) -> Result<String> {
        if value != "-" {
            return Ok(value);
        }
        let mut text = String::new();
        let limit = MAX_DOCUMENT_BYTES / 2;
        match std::io::stdin().take(limit + 1).read_to_string(&mut text) {
            Ok(length) if length as u64 <= limit => Ok(text),
            Ok(_) => {
                Err(Error::input(Code::TooLarge, format!("the text is over {} MiB", limit >> 20))
                    .hint("keep it in a file of its own and link to that"))
            }
            Err(cause) => {
                Err(Error::input(Code::BadText, format!("cannot read standard input: {cause}"))
                    .hint("send UTF-8 text"))
            }
        }
    }

    fn take_warnings(&self) -> Vec<String> {
        self.project.get().map(Project::take_warnings).unwrap_or_default()
    }

    pub(super) fn finish(&self, outcome: Result<()>) -> ExitCode {
        let warnings = self.take_warnings();
        let Err(error) = outcome else {
            warnings.iter().for_each(|warning| ui::warn(warning));
            return ExitCode::from(if self.found_errors.get() { Kind::Refused as u8 } else { 0 });
        };
        if self.json() {
            let error = if warnings.is_empty() {
                error.clone()
            } else {
                error.clone().detail("warnings", warnings)
            };
            let _ = ui::print_json(&error.to_json());
        } else {
            warnings.iter().for_each(|warning| ui::warn(warning));
            ui::fail(&error);
        }
        ExitCode::from(error.kind as u8)
    }
}

/// A command whose own result has `warnings` takes the app's into it, so the key appears once.
#[derive(Serialize)]
struct Answer<'a, T> {
    success: bool,
    #[serde(flatten)]
    value: &'a T,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
}
