//! What the threads of a run have in common: its settings, its folders, and whether it is ending.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use super::crew::Crew;
use super::landing::Landing;
use super::report::{STOPPED, Watcher};
use crate::app::project::{Agent, Caller, Channel, Project};
use crate::cycle::runs::Seat;
use crate::cycle::testing::tail;
use crate::error::{Code, Error, Result};
use crate::store::config::{Config, RunConfig};
use crate::store::process::{self, Ending, Job};
use crate::store::progress::Silent;
use crate::store::repo::Repo;
use crate::store::{git, own_code, secrets, text};

/// The name under which a run and its agents hold items.
pub const ACTOR: &str = "sprag-run";

const HOOKS_PATH: &str = "core.hooksPath";

#[derive(Debug, Clone, Default)]
pub struct Request {
    /// These and their descendants; with none, all that are ready.
    pub ids: Vec<String>,
    /// The config's, with the flags applied.
    pub settings: RunConfig,
    pub into: Option<String>,
    pub opens_pull_requests: bool,
    /// Whether to stay until its time is up, while items wait for a person.
    pub waits: bool,
}

pub struct Run<'a> {
    pub request: &'a Request,
    pub settings: &'a RunConfig,
    pub watcher: &'a dyn Watcher,
    /// The user's checkout.
    pub home: Repo,
    pub landing: Landing,
    pub crew: Crew,
    /// Holds the worktrees.
    pub folder: PathBuf,
    pub deadline: Instant,
    /// Known once the tests have run; see [`Seat::test_output`].
    pub test_output: OnceLock<BTreeSet<String>>,
    /// Where git looked for hooks before any `setup` ran.
    own_hooks: OnceLock<Option<String>>,
    caller: Caller,
    /// Git's commands that list worktrees fail while another is half made.
    worktrees: Mutex<()>,
    fault: OnceLock<Error>,
}

impl<'a> Run<'a> {
    pub fn new(project: &Project, request: &'a Request, watcher: &'a dyn Watcher) -> Result<Self> {
        const LONGEST: Duration = Duration::from_secs(366 * 24 * 60 * 60);
        let agent = Agent { named: Some(ACTOR), ..Agent::default() };
        Ok(Self {
            request,
            settings: &request.settings,
            watcher,
            home: project.repo.clone(),
            landing: Landing::new(project, request.into.as_deref())?,
            crew: Crew::of(&request.settings)?,
            folder: folder_of(&project.repo, &request.settings),
            deadline: Instant::now() + request.settings.time.0.min(LONGEST),
            caller: Caller {
                channel: Channel::Run,
                agent: Some(agent),
                label: None,
                ..project.caller.clone()
            },
            test_output: OnceLock::new(),
            own_hooks: OnceLock::new(),
            worktrees: Mutex::default(),
            fault: OnceLock::new(),
        })
    }

    /// A fresh look at a worktree, as the run.
    pub fn open(&self, root: &Path) -> Result<Project> {
        // Opening looks in the folders above too, where another repository may be.
        repo_at(root)?;
        Project::open(root, self.caller.clone(), Box::new(Silent))
    }

    pub fn state(&self) -> PathBuf {
        state_folder(&self.home)
    }

    pub fn seat(&self, slot: usize) -> Seat {
        let test_output = self.test_output.get().cloned().unwrap_or_default();
        Seat { slot, cache: self.folder.join("_cache"), test_output, ..Seat::default() }
    }

    pub fn lock_worktrees(&self) -> MutexGuard<'_, ()> {
        self.worktrees.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Makes one of the run's worktrees anew.
    pub fn add_worktree(&self, root: &Path, revision: &str, slot: usize) -> Result<Repo> {
        self.remove_worktree(root)?;
        let _turn = self.lock_worktrees();
        git::add_worktree(&self.home.root, root, revision)?;
        let repo = repo_at(root)?;
        self.seat(slot).save(&repo).map(|()| repo)
    }

    pub fn remove_worktree(&self, root: &Path) -> Result<()> {
        let _turn = self.lock_worktrees();
        // It leaves in one step, since half of one would pass for a worktree with deleted files.
        // Git also refuses one that a kill left half made, until its folder is gone.
        let bin = self.bin().join(text::random_suffix());
        let is_moved = root.exists()
            && std::fs::create_dir_all(self.bin())
                .and_then(|()| std::fs::rename(root, &bin))
                .is_ok();
        let remains = if is_moved { &bin } else { root };
        if remains.exists() {
            std::fs::remove_dir_all(remains)
                .map_err(|cause| Error::io("remove", remains, &cause))?;
        }
        let _ = git::remove_worktree(&self.home.root, root);
        let _ = std::fs::remove_dir(self.bin());
        Ok(())
    }

    /// Where worktrees are while they are being deleted.
    pub fn bin(&self) -> PathBuf {
        self.folder.join("_bin")
    }

    /// Runs the project's `setup` command, if it has one.
    pub fn set_up(&self, repo: &Repo, config: &Config) -> Result<()> {
        let Some(setup) = config.setup_for(None) else {
            return Ok(());
        };
        let own_hooks =
            self.own_hooks.get_or_init(|| git::local_setting(&self.home.root, HOOKS_PATH));
        let outcome = self.require_success(repo, config, "`setup`", &setup);
        self.put_hooks_back(own_hooks.as_deref()).and(outcome)
    }

    /// All worktrees share git's settings, and an installer such as husky may point the hooks at
    /// the one that it runs in. The user would be left with none when that goes.
    fn put_hooks_back(&self, own: Option<&str>) -> Result<()> {
        let (root, _turn) = (&self.home.root, self.lock_worktrees());
        let now = git::local_setting(root, HOOKS_PATH);
        if !now.is_some_and(|path| Path::new(&path).starts_with(&self.folder)) {
            return Ok(());
        }
        match own {
            Some(path) => git::set_local_setting(root, HOOKS_PATH, path),
            None => git::remove_local_setting(root, HOOKS_PATH),
        }
    }

    pub fn require_success(
        &self,
        repo: &Repo,
        config: &Config,
        what: &str,
        command: &str,
    ) -> Result<()> {
        let seat = Seat::of(repo).unwrap_or_else(|| self.seat(0));
        let env = [seat.environment(), own_code::environment(repo)].concat();
        let job =
            Job { command, folder: &repo.root, env: &env, timeout: config.timeout.0, input: None };
        let ran = process::run(&job, &Silent);
        let fault = match ran.ending {
            Ending::Exited(0) => return Ok(()),
            Ending::Exited(code) => format!("exits {code}"),
            Ending::DidNotRun(reason) => reason,
        };
        let (command, output) = (text::clip(command, 120), tail::useful(&ran.output));
        let message =
            format!("{what} (`{command}`) {fault} in a fresh checkout\n{}", secrets::mask(&output));
        Err(Error::environment(Code::RunStopped, message.trim_end()))
    }

    /// Ends the run for a cause that no item can mend.
    pub fn fail(&self, error: Error) {
        if !process::is_interrupted() {
            let _ = self.fault.set(error);
        }
    }

    pub fn fault(&self) -> Option<&Error> {
        self.fault.get()
    }

    /// Whether `error` is the one that the run will give at its end, once it has been told of it.
    pub fn ends_on(&self, error: &Error) -> bool {
        self.fault().is_none_or(|fault| fault.message == error.message)
    }

    /// Why no session may go on, once that is so. What has closed still lands, unless interrupted.
    pub fn ending(&self) -> Option<&'static str> {
        if process::is_interrupted() || self.fault().is_some() {
            Some(STOPPED)
        } else if Instant::now() >= self.deadline {
            Some("the run's time was up")
        } else {
            None
        }
    }

    /// Runs the user's command for when a person is needed.
    pub fn notify(&self, id: &str, reason: &str) {
        let Some(command) = &self.settings.notify else { return };
        let env = [("SPRAG_ITEM".into(), id.into()), ("SPRAG_REASON".into(), reason.into())];
        let timeout = Duration::from_secs(30);
        let job = Job { command, folder: &self.home.root, env: &env, timeout, input: None };
        if process::run(&job, &Silent).ending != Ending::Exited(0) {
            self.watcher.say("`run.notify` failed");
        }
    }
}

/// Makes an error of a panic. The schedule would wait for ever for a thread that had one.
pub fn without_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).unwrap_or_else(|_| {
        Err(Error::environment(Code::Internal, "sprag failed, for the reason that it printed"))
    })
}

/// In `.git`, where cleaning a checkout does not reach.
pub fn state_folder(repo: &Repo) -> PathBuf {
    repo.common_dir.join("sprag-run")
}

pub fn repo_at(root: &Path) -> Result<Repo> {
    Repo::at(root).ok_or_else(|| {
        Error::environment(Code::NoRepository, format!("{} is no worktree", root.display()))
    })
}

pub fn head_of(root: &Path) -> Result<git::CommitId> {
    git::commit(root, "HEAD").ok_or_else(|| {
        Error::input(Code::UnknownRevision, "the repository has no commit yet")
            .hint("commit the project first")
    })
}

/// Outside the checkout, so that its tools do not find the worktrees, nor theirs its files.
fn folder_of(repo: &Repo, settings: &RunConfig) -> PathBuf {
    let main = repo.worktrees().into_iter().find(|it| !it.is_linked_worktree());
    let main = main.map_or_else(|| repo.common_dir.clone(), |main| main.root);
    let mut name = main.file_name().unwrap_or_default().to_owned();
    name.push(".sprag-run");
    match &settings.folder {
        Some(folder) => main.join(folder).join(name),
        None => main.with_file_name(name),
    }
}
