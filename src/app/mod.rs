//! The use cases, and the one place where the systems meet. Each is a method of [`App`], in the
//! file named after it. Nothing here prints.

pub mod assess_trace;
pub mod caller;
pub mod observe;

use std::cell::{OnceCell, RefCell};
use std::path::Path;
use std::time::Duration;

use jiff::Timestamp;

use self::caller::{Caller, Channel};
use crate::error::{Error, Result};
use crate::store::config::Config;
use crate::store::git;
use crate::store::lock::Lock;
use crate::store::progress::Progress;
use crate::store::repo::Repo;

/// One request against one worktree. A server makes a new one for each request.
pub struct App {
    pub repo: Repo,
    pub config: Config,
    pub caller: Caller,
    pub progress: Box<dyn Progress>,
    actor: OnceCell<String>,
    warnings: RefCell<Vec<String>>,
}

impl App {
    /// Opens the project that holds the folder `start`. Only the config is read.
    pub fn open(start: &Path, caller: Caller, progress: Box<dyn Progress>) -> Result<Self> {
        let repo = Repo::discover(start)?;
        let config = Config::load(&repo)?;
        Ok(Self::new(repo, config, caller, progress))
    }

    pub fn new(repo: Repo, config: Config, caller: Caller, progress: Box<dyn Progress>) -> Self {
        Self {
            repo,
            config,
            caller,
            progress,
            actor: OnceCell::new(),
            warnings: RefCell::default(),
        }
    }

    pub fn now(&self) -> Timestamp {
        self.caller.fixed_time.unwrap_or_else(Timestamp::now)
    }

    /// The name that goes into records.
    pub fn actor(&self) -> &str {
        self.actor.get_or_init(|| {
            let named =
                self.caller.label.clone().or_else(|| Some(self.caller.agent.as_ref()?.name()));
            named
                .or_else(|| git::text(&self.repo.root, &["config", "user.name"]))
                .unwrap_or_else(|| "person".to_owned())
        })
    }

    /// How long to wait for another process. A hook gives up early and lets the agent work.
    pub fn patience(&self) -> Duration {
        Duration::from_secs(if self.caller.channel == Channel::Hook { 1 } else { 60 })
    }

    pub fn lock(&self) -> Result<Lock> {
        Lock::acquire(&self.repo, self.patience())
    }

    /// Refuses an agent. `command` is what it should ask a person to run.
    pub fn require_person(&self, action: &str, command: &str) -> Result<()> {
        if !self.caller.is_agent() {
            return Ok(());
        }
        Err(Error::refused("person-only", format!("only a person may {action}"))
            .hint(format!("ask the user to run `{command}` in their own terminal")))
    }

    /// Notes something that the caller should hear of, though the request goes on.
    pub fn warn(&self, warning: impl Into<String>) {
        let warning = warning.into();
        let mut warnings = self.warnings.borrow_mut();
        if !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }

    pub fn take_warnings(&self) -> Vec<String> {
        self.warnings.take()
    }
}
