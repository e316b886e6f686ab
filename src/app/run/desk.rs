//! An item's worktree and branch, and what the run must remember of them. A desk is written down
//! before either is made, and only what has a desk is ever removed.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::shared::{ACTOR, Run};
use super::{drafts, dropped, landed, left_behind, reopen};
use crate::app::claims;
use crate::app::project::Project;
use crate::error::{Code, Error, Result};
use crate::store::config::Config;
use crate::store::process::stream;
use crate::store::repo::Repo;
use crate::store::{files, git, names, state, text};
use crate::work::copies::{LANDING_BRANCH, RUN_BRANCHES, run_branch_of};
use crate::work::id::ItemId;
use crate::work::item::Item;
use crate::work::journal::EntryKind;
use crate::work::records::Spent;
use crate::work::remote_claims::Standing;

const FOLDER: &str = "desks";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Desk {
    pub id: ItemId,
    pub title: String,
    pub root: PathBuf,
    pub branch: String,
    pub slot: usize,
    /// False until `setup` has run. Until then the worktree holds no work, though the branch may.
    pub is_ready: bool,
    /// The files that `setup` left for git to see, with their digests. They are not the item's.
    from_setup: BTreeMap<String, String>,
    /// The work file has this too, where an agent could lower it.
    pub spent: Spent,
    /// The work may be half done, so the gate must not move it on before another session.
    pub needs_session: bool,
    /// For each item that has had a session here, how many of a person's answers its last brief had.
    #[serde(default)]
    answers_told: BTreeMap<ItemId, usize>,
    /// For each of those, how long its history was then.
    #[serde(default)]
    visits_told: BTreeMap<ItemId, usize>,
    /// How many of its comments were withdrawn when that was last looked into.
    #[serde(default)]
    pub withdrawals_seen: usize,
    /// It must be put onto the tip before it goes on.
    pub is_behind: bool,
    /// The commit of the landing branch that its work was last put on.
    #[serde(default)]
    pub base: Option<String>,
    /// The commit of the remote's draft that it was made from.
    pub draft: Option<String>,
    /// Its last draft, until the git hooks that were begun on that have ended.
    #[serde(default)]
    pub before_hooks: Option<String>,
    /// The commit that it last gave to the queue.
    pub handed_in: Option<String>,
    /// The commit that its worktree was on when its job last ended.
    #[serde(default)]
    pub rested_at: Option<String>,
    /// Why its commit came back, for the next brief.
    pub came_back: Option<String>,
    /// How the last session went, for the next brief.
    pub last_attempt: Option<String>,
    /// The item of the session under way, or of one whose repairs are still due.
    pub unrepaired: Option<ItemId>,
}

impl Desk {
    /// Those that earlier runs left.
    pub fn all(run: &Run<'_>) -> Vec<Self> {
        let mut desks: Vec<Self> = state::read_all(&run.state(), FOLDER);
        for desk in desks.iter_mut().filter(|desk| !desk.root.exists()) {
            // The run's folder may have been moved with the repository.
            let moved = run.folder.join(desk.root.file_name().unwrap_or_default());
            if moved.exists() {
                desk.root = moved;
            }
        }
        desks
    }

    pub fn new(run: &Run<'_>, id: &ItemId, title: &str, slot: usize) -> Result<Self> {
        let root_of = |branch: &str| run.folder.join(branch.trim_start_matches(RUN_BRANCHES));
        let is_taken = |branch: &str| {
            root_of(branch).exists()
                || branch.eq_ignore_ascii_case(&run.landing.name)
                || branch.eq_ignore_ascii_case(LANDING_BRANCH)
                || git::branch_commit(&run.home.root, branch).is_some()
        };
        let mut branch = run_branch_of(id);
        while is_taken(&branch) {
            branch = format!("{}-{}", run_branch_of(id), text::random_suffix());
        }
        let desk = Self {
            id: id.clone(),
            title: title.to_owned(),
            root: root_of(&branch),
            branch,
            slot,
            is_ready: false,
            from_setup: BTreeMap::new(),
            spent: Spent::default(),
            needs_session: false,
            answers_told: BTreeMap::new(),
            visits_told: BTreeMap::new(),
            withdrawals_seen: 0,
            is_behind: false,
            base: None,
            draft: None,
            before_hooks: None,
            handed_in: None,
            rested_at: None,
            came_back: None,
            last_attempt: None,
            unrepaired: None,
        };
        desk.save(run).map(|()| desk)
    }

    pub fn save(&self, run: &Run<'_>) -> Result<()> {
        state::write(&run.state(), &file_of(&self.id), self)
    }

    pub fn exists(run: &Run<'_>, id: &ItemId) -> bool {
        run.state().join(file_of(id)).exists()
    }

    /// Marks the processes of its sessions.
    pub fn tag(&self) -> String {
        text::digest(self.root.to_string_lossy().as_bytes())
    }

    /// Refuses a branch that the user has checked out, and a worktree of another repository. Mends
    /// git's link to one whose repository has been moved.
    pub fn require_own(&self, run: &Run<'_>) -> Result<()> {
        let is_users = |repo: &Repo| repo.root != self.root || repo.root == run.home.root;
        let mut worktrees = run.home.worktrees().into_iter().filter(is_users);
        if let Some(repo) = worktrees.find(|repo| repo.has_checked_out(&self.branch)) {
            let message = format!(
                "{} has {} checked out, which a run works on",
                repo.root.display(),
                self.branch
            );
            let way = if repo.root == self.root {
                "run this in your own checkout"
            } else {
                "commit what you have done there, and switch back to your own branch"
            };
            return Err(Error::refused(Code::RunStopped, message).hint(way));
        }
        match Repo::at(&self.root) {
            None if self.is_ready && self.root.exists() => {
                git::repair_worktree(&run.home.root, &self.root).map_err(|error| {
                    error.hint(format!(
                    "move {} away, and the item goes on from its branch; copy back what that lacks",
                    self.root.display()
                ))
                })
            }
            Some(repo) if repo.common_dir != run.home.common_dir => {
                let message = format!(
                    "{} is unfinished in {}, which belongs to the repository that this is a copy of",
                    self.id,
                    self.root.display()
                );
                Err(Error::refused(Code::RunStopped, message)
                    .hint("run in that repository, or in a clone; if this copy replaces it, move it away first"))
            }
            _ => Ok(()),
        }
    }

    /// A person may have committed to its branch from their checkout, while git had lost track of the
    /// worktree. The next draft would undo that commit.
    pub fn follow_branch(&self) -> Result<()> {
        let Some(old) = self.rested_at.as_deref().filter(|_| self.root.exists()) else {
            return Ok(());
        };
        let is_staged_as =
            |commit| git::staged_changes(&self.root, Some(commit)).is_ok_and(|it| it.is_empty());
        if is_staged_as("HEAD") || !is_staged_as(old) || !git::is_in_head(&self.root, old) {
            return Ok(());
        }
        git::follow_head(&self.root, old).map_err(|error| {
            error.hint(format!(
                "{} has moved on, so copy your edits out of {}, and run `git reset --hard` there",
                self.branch,
                self.root.display()
            ))
        })
    }

    /// Its work file, whose `path` is known from another copy. The worktree may have been deleted,
    /// wholly or in part, and then its branch is all that is left of it.
    pub fn item(&self, run: &Run<'_>, path: &str) -> Option<Item> {
        let in_worktree = run.open(&self.root).and_then(|project| project.find(&self.id)).ok();
        in_worktree.or_else(|| Item::at_commit(&run.home.root, &self.branch_commit(run)?, path))
    }

    /// Ends what a killed run left running, and lifts the locks that its git held.
    pub fn recover(&self, run: &Run<'_>) {
        stream::kill_tagged(&self.tag());
        self.lift_locks(run);
    }

    /// For when no session is at work in it.
    pub fn lift_locks(&self, run: &Run<'_>) {
        let mut locks = vec![run.home.common_dir.join(format!("refs/heads/{}.lock", self.branch))];
        if let Some(repo) = Repo::at(&self.root) {
            let own = ["index.lock", "HEAD.lock", "ORIG_HEAD.lock", "reftable/tables.list.lock"];
            locks.extend(own.map(|name| repo.git_dir.join(name)));
        }
        for lock in locks {
            let _ = files::remove(&lock);
        }
    }

    /// Makes the worktree, from the item's branch if only that is left, or else from its draft or the tip.
    pub fn furnish(&mut self, run: &Run<'_>) -> Result<()> {
        if self.is_ready && self.root.exists() {
            return Ok(());
        }
        if self.is_ready {
            let (id, root) = (&self.id, self.root.display());
            run.watcher.say(&format!("{id}: {root} is gone, so it goes on from its branch"));
        }
        self.is_ready = false;
        self.save(run)?;
        if self.branch_commit(run).is_none() {
            let draft = drafts::fetch(run, &self.id)?;
            self.draft = draft.as_ref().map(ToString::to_string);
            self.needs_session = draft.is_some();
            self.save(run)?;
            let start = match draft {
                Some(draft) => draft,
                None => run.tip()?,
            };
            git::swap_branch(&run.home.root, &self.branch, None, &start)?;
        }
        let repo = run.add_worktree(&self.root, &self.branch, self.slot)?;
        if self.base.is_none() {
            self.base = git::fork_point(&self.root, &run.tip()?).map(String::from);
        }
        self.set_up(run, &repo)?;
        if !self.has_work() {
            let project = run.open(&self.root)?;
            self.forget_other_base(&project)?;
            let item = project.find(&self.id)?;
            self.needs_session =
                is_amended_for_a_reason(&item) || is_begun_by_hand(&project, &item);
        }
        self.is_ready = true;
        self.save(run)
    }

    /// An item that was reopened in the user's checkout is measured from there, and all that has
    /// landed or been rejected since would count as its own change.
    fn forget_other_base(&self, project: &Project) -> Result<()> {
        let item = project.find(&self.id)?;
        if !item.is_amended() || item.evidence().changes.is_empty() {
            return Ok(());
        }
        landed::forget_base(project, &self.id)
    }

    /// Runs `setup`, and notes what it leaves.
    pub fn set_up(&mut self, run: &Run<'_>, repo: &Repo) -> Result<()> {
        let config = Config::load(repo)?;
        if config.setup_for(None).is_none() {
            return Ok(());
        }
        let mut before = git::status(&repo.root)?.paths();
        // It may write again what it left the last time.
        before.retain(|path| !self.is_from_setup(path));
        run.set_up(repo, &config)?;
        for path in git::status(&repo.root)?.paths().difference(&before) {
            self.from_setup.insert(path.clone(), self.digest_of(path));
        }
        Ok(())
    }

    pub fn is_from_setup(&self, path: &str) -> bool {
        self.from_setup.get(path).is_some_and(|digest| *digest == self.digest_of(path))
    }

    fn digest_of(&self, path: &str) -> String {
        std::fs::read(self.root.join(names::to_os(path))).map(text::digest).unwrap_or_default()
    }

    /// Takes the greater of its own count and the work file's, and writes that to both.
    pub fn record_spending(&mut self, run: &Run<'_>, project: &Project) -> Result<()> {
        let recorded = project.find(&self.id)?.evidence().spent.unwrap_or_default();
        self.spent.sessions = self.spent.sessions.max(recorded.sessions);
        self.spent.tokens = self.spent.tokens.max(recorded.tokens);
        self.save(run)?;
        if recorded == self.spent {
            return Ok(());
        }
        let mut edit = project.begin_edit()?;
        let mut item = claims::find_locked(&edit, &self.id)?;
        item.update_evidence(|evidence| evidence.spent = Some(self.spent))?;
        claims::save(&mut edit, &mut item)?;
        edit.commit()
    }

    /// Its base, if the landing branch has been rewritten or deleted since. What only that commit has
    /// would pass for the item's work.
    pub fn discarded_base(&self, tip: &git::CommitId) -> Option<git::CommitId> {
        let base = git::commit(&self.root, self.base.as_ref()?)?;
        (!git::is_ancestor(&self.root, &base, tip)).then_some(base)
    }

    pub fn branch_commit(&self, run: &Run<'_>) -> Option<git::CommitId> {
        git::branch_commit(&run.home.root, &self.branch)
    }

    /// The commit of its branch, if the worktree has been switched to one that lacks it.
    pub fn commit_left_behind(&self, run: &Run<'_>) -> Option<git::CommitId> {
        self.branch_commit(run).filter(|commit| !git::is_in_head(&self.root, commit))
    }

    /// Between sessions it is a person who has switched, and only they know which side is the work.
    pub fn require_on_branch(&self, run: &Run<'_>) -> Result<()> {
        if self.unrepaired.is_some() || self.commit_left_behind(run).is_none() {
            return Ok(());
        }
        let branch = text::shell_quote(&self.branch);
        Err(Error::refused(Code::RunStopped, format!("its worktree has left the branch {branch}"))
            .hint(format!("run `git switch {branch}` there, and run again")))
    }

    pub fn note_brief(&mut self, item: &Item) {
        self.answers_told.insert(item.id.clone(), answers_of_people(item));
        self.visits_told.insert(item.id.clone(), item.history().len());
    }

    /// Whether a session has had the item since its last move.
    pub fn has_told_of_visit(&self, item: &Item) -> bool {
        self.visits_told.get(&item.id) == Some(&item.history().len())
    }

    /// Whether the work was done before an answer that may change it.
    pub fn has_untold_answer(&self, item: &Item) -> bool {
        self.answers_told.get(&item.id).is_some_and(|told| *told < answers_of_people(item))
    }

    /// Whether an agent has had it.
    pub fn has_work(&self) -> bool {
        self.spent.sessions > 0 || self.needs_session
    }

    /// Whether all that it has is on the tip, or in the remote's draft.
    pub fn holds_nothing_new(&self, run: &Run<'_>) -> bool {
        if !self.has_work() {
            return true;
        }
        if !self.is_ready {
            return self.branch_commit(run).is_none_or(|head| self.draft.as_deref() == Some(&head));
        }
        git::status(&self.root).is_ok_and(|status| {
            status.head.as_deref() == self.draft.as_deref()
                && status.paths().iter().all(|path| self.is_from_setup(path))
        })
    }

    /// For when its work has landed, or it has none.
    pub fn remove(&self, run: &Run<'_>) -> Result<()> {
        if let Ok(project) = run.open(&self.root) {
            left_behind::keep(run, &project, self)?;
            dropped::keep_stray_commits(run, self, &project.repo)?;
            let mut edit = project.begin_edit()?;
            for claim in project.claims().here() {
                project.claims().stored.remove(&mut edit, &claim.id)?;
                claims::queue_for_remote(&mut edit, &claim.id, Standing::Released)?;
            }
            claims::spare::forget(&mut edit, &self.id)?;
            edit.commit()?;
            claims::send_queued(&project);
        }
        run.remove_worktree(&self.root)?;
        let _turn = run.lock_worktrees();
        git::delete_branch(&run.home.root, &self.branch)?;
        state::remove(&run.state(), &file_of(&self.id))
    }
}

/// Whether `amend` has reopened it. Its gate holds already, unlike that of a request in the board.
fn is_amended_for_a_reason(item: &Item) -> bool {
    let amendment = item.history().into_iter().rfind(|visit| visit.amends);
    item.is_open() && amendment.is_some_and(|visit| reopen::own_reason(item, &visit).is_some())
}

/// Whether someone has written code for it and given it up. Its gate may hold with the work half done.
fn is_begun_by_hand(project: &Project, item: &Item) -> bool {
    let has_code = project.position(item).is_ok_and(|at| at.has_reached_code(&item.history()));
    item.is_open() && has_code && (!item.is_amended() || item.evidence().handovers.is_some())
}

fn answers_of_people(item: &Item) -> usize {
    let journal = item.journal();
    let questions = journal.iter().filter(|entry| entry.kind == EntryKind::Question);
    questions
        .filter(|asked| journal.iter().any(|entry| entry.by != ACTOR && entry.settles(&asked.id)))
        .count()
}

fn file_of(id: &ItemId) -> String {
    format!("{FOLDER}/{}.json", id.file_name())
}
