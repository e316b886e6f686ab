//! The use cases, and the one place where the systems meet. Each is a method of [`App`], in the
//! file of its subject. Nothing here prints.

mod advance;
pub mod after_tool;
mod amend;
pub mod approve;
mod arrive;
pub mod ask;
pub mod assess;
mod assess_gate;
pub mod assess_situation;
pub mod assess_trace;
pub mod audit;
mod baseline;
pub mod board;
pub mod brain;
pub mod caller;
pub mod client;
pub mod create;
mod detached;
pub mod doctor;
mod elsewhere;
mod excused;
pub mod export;
mod facts;
pub mod filter;
pub mod finding;
pub mod finish;
pub mod flow;
pub mod garden;
pub mod gating;
mod grant;
pub mod groups;
pub mod guard;
mod guide;
mod holding;
pub mod import;
pub mod inbox;
pub mod init;
pub mod item_view;
pub mod items;
pub mod link;
pub mod listing;
pub mod mcp_calls;
pub mod memory;
pub mod merge_driver;
pub mod note;
pub mod observe;
pub mod overview;
pub mod park;
mod past;
pub mod pause;
pub mod prime;
pub mod recall;
mod recover;
pub mod refusals;
mod remote_claims;
pub mod sessions;
mod set;
pub mod settings;
pub mod setup;
mod sole_coder;
mod spike;
pub mod start;
pub mod stop;
mod subagents;
pub mod timeline;
mod trail;
pub mod transition;
pub mod verify;
pub mod waive;

use std::cell::{OnceCell, RefCell};
use std::path::Path;
use std::time::{Duration, Instant};

use jiff::Timestamp;

use self::caller::{Caller, Channel};
use crate::cycle::workflow::Workflow;
use crate::cycle::workspace::Workspace;
use crate::error::{Error, Problem, Result};
use crate::store::config::Config;
use crate::store::git;
use crate::store::index::Index;
use crate::store::lock::Lock;
use crate::store::progress::Progress;
use crate::store::repo::Repo;
use crate::work::catalog::Catalog;

/// One request against one worktree. A server makes a new one for each request.
pub struct App {
    pub repo: Repo,
    pub config: Config,
    pub caller: Caller,
    pub progress: Box<dyn Progress>,
    pub workspace: Workspace,
    workflow: OnceCell<Result<Workflow>>,
    catalog: OnceCell<Result<Catalog>>,
    began: Instant,
    actor: OnceCell<String>,
    brain_index: OnceCell<Index<crate::brain::catalog::Catalog>>,
    warnings: RefCell<Vec<String>>,
}

impl App {
    /// Opens the project that holds the folder `start`. Only the config is read.
    pub fn open(start: &Path, caller: Caller, progress: Box<dyn Progress>) -> Result<Self> {
        let repo = Repo::discover(start)?;
        let recovered = recover::after_crash(&repo);
        let config = match Config::load(&repo) {
            Err(_) if setup::local::join(&repo)? => Config::load(&repo)?,
            loaded => loaded?,
        };
        let app = Self::new(repo, config, caller, progress);
        recovered.into_iter().for_each(|report| app.warn(report));
        Ok(app)
    }

    pub fn new(repo: Repo, config: Config, caller: Caller, progress: Box<dyn Progress>) -> Self {
        Self {
            workspace: Workspace::new(&repo, &config),
            workflow: OnceCell::new(),
            catalog: OnceCell::new(),
            repo,
            config,
            caller,
            progress,
            began: Instant::now(),
            actor: OnceCell::new(),
            brain_index: OnceCell::new(),
            warnings: RefCell::default(),
        }
    }

    pub fn workflow(&self) -> Result<&Workflow> {
        self.workflow.get_or_init(|| Workflow::load(&self.repo)).as_ref().map_err(Error::clone)
    }

    /// The index of items as it stands, which is enough to find one by its ID.
    pub fn catalog(&self) -> Result<&Catalog> {
        let open = || Catalog::open(&self.repo, &self.config.paths.work, self.patience());
        self.catalog.get_or_init(open).as_ref().map_err(Error::clone)
    }

    /// The index of items, after every work file has been compared with it.
    pub fn checked_catalog(&self) -> Result<&Catalog> {
        let catalog = self.catalog()?;
        catalog.check(&*self.progress).map(|()| catalog)
    }

    /// An answer that rests on the checked index, worked out while it is being checked. It may be
    /// asked for twice, so it must change nothing that a second go would not put right.
    pub fn answer_checked<T>(&self, answer: impl Fn() -> Result<T>) -> Result<T> {
        let earlier = self.warnings.borrow().len();
        self.catalog()?.while_checking(&*self.progress, || {
            self.warnings.borrow_mut().truncate(earlier);
            answer()
        })?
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
        let lock = Lock::acquire(&self.repo, self.patience())?;
        lock.recovered.iter().for_each(|report| self.warn(report));
        if lock.was_awaited || lock.recovered.is_some() {
            self.forget_files();
        }
        Ok(lock)
    }

    /// Makes the work files and the tree be looked at again, after a wait.
    pub(super) fn forget_files(&self) {
        self.catalog.get().into_iter().flatten().for_each(Catalog::invalidate);
        self.workspace.forget_tree();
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

    /// Warns of the first few problems in files; `are_listed` if the answer itself holds them.
    pub fn warn_of(&self, problems: &[Problem], are_listed: bool) {
        const SHOWN: usize = 5;
        if are_listed || problems.is_empty() {
            return;
        }
        for problem in problems.iter().take(SHOWN) {
            let step =
                if problem.kind == "unreadable" { "; mend that line to use the file" } else { "" };
            self.warn(format!("{problem}{step}"));
        }
        if problems.len() > SHOWN {
            self.warn(format!(
                "and {} more problems; `sprag audit` lists them",
                problems.len() - SHOWN
            ));
        }
    }

    pub fn take_warnings(&self) -> Vec<String> {
        self.warnings.take()
    }
}
