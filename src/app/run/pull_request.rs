//! `--pr`: a branch and a pull request for each commit that has landed. Each is based on the one
//! before, so that it shows one item, on the very tree that was verified.
//!
//! A pull request is written down before it is opened, so the next run opens one that this could not.

use std::collections::HashMap;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::hand_in::Candidate;
use super::shared::Run;
use crate::app::verify::Verified;
use crate::error::{Code, Error, Result};
use crate::import::github;
use crate::store::git::{self, CommitId};
use crate::store::process::{self, Ending, Job};
use crate::store::progress::Silent;
use crate::store::{state, text};
use crate::work::copies::{RUN_BRANCHES, run_branch_of};
use crate::work::fields::Status;
use crate::work::id::ItemId;
use crate::work::item::Item;

/// In the run's state: those that are not open yet.
const FOLDER: &str = "pull-requests";
/// GitHub refuses a title of more than 256 characters, and a body of more than 65,536.
const MAX_TITLE_BYTES: usize = 250;
const MAX_BODY_BYTES: usize = 60_000;
/// `gh` works on the first of these remotes that there is, wherever a branch was pushed.
const REMOTES_OF_GH: [&str; 3] = ["upstream", "github", "origin"];

#[derive(Serialize, Deserialize)]
struct Proposal {
    id: ItemId,
    commit: String,
    /// False for the commit that only adds the item's children.
    is_closed: bool,
    body: String,
    landed_at: Timestamp,
}

impl Proposal {
    fn all(run: &Run<'_>) -> Vec<Self> {
        let mut all: Vec<Self> = state::read_all(&run.state(), FOLDER);
        all.sort_by_key(|proposal| proposal.landed_at);
        all
    }

    fn file(&self) -> String {
        format!("{FOLDER}/{}.json", text::slug(&self.commit))
    }
}

/// Where the pull requests go.
struct Target {
    remote: String,
    /// The branch that the first one is for.
    trunk: String,
}

impl Target {
    fn of(run: &Run<'_>) -> Result<Self> {
        let root = &run.home.root;
        let trunk = git::current_branch(root).filter(|name| *name != run.landing.name);
        let trunk = trunk.ok_or_else(|| {
            Error::input(Code::Usage, "`--pr` needs a branch to open pull requests for")
                .hint("check that branch out, and leave out `--into`")
        })?;
        let remote = git::push_remote(root, &trunk).ok_or_else(|| {
            Error::input(Code::Usage, "`--pr` needs a remote")
                .hint("run `git remote add origin URL`")
        })?;
        Ok(Self { remote, trunk })
    }

    /// Points `gh` at the remote if it would take another, as in a fork. Otherwise it is left to
    /// find the remote itself, since only then does it look up an SSH alias.
    fn variables(&self, run: &Run<'_>) -> Vec<(String, String)> {
        let known = git::remote_names(&run.home.root);
        let chosen = REMOTES_OF_GH.into_iter().find(|name| known.iter().any(|other| other == name));
        if chosen.is_some_and(|chosen| chosen != self.remote)
            && let Some(url) = git::push_url(&run.home.root, &self.remote)
        {
            return vec![("GH_REPO".into(), url)];
        }
        Vec::new()
    }
}

pub fn check(run: &Run<'_>) -> Result<()> {
    let env = Target::of(run)?.variables(run);
    let Err(complaint) = gh(run, "gh auth status", &env, "") else { return Ok(()) };
    // That fails too if the login to any other account or host has lapsed.
    if gh(run, "gh repo view --json url", &env, "").is_ok() {
        return Ok(());
    }
    Err(failure(&complaint))
}

/// Returns its address.
pub fn open(
    run: &Run<'_>,
    candidate: &Candidate,
    commit: &CommitId,
    verified: &Verified,
) -> Result<String> {
    let mut body = run.watcher.receipt(verified);
    if let Some(line) = closing_line(run, candidate, commit) {
        body = format!("{line}\n\n{body}");
    }
    let proposal = Proposal {
        id: candidate.id.clone(),
        commit: commit.to_string(),
        is_closed: candidate.is_closed,
        body: text::prefix(&body, MAX_BODY_BYTES).to_owned(),
        landed_at: Timestamp::now(),
    };
    state::write(&run.state(), &proposal.file(), &proposal)?;
    send(run, &proposal, commit).map_err(|error| {
        error.hint(format!("{} has landed; the next run with `--pr` tries again", candidate.id))
    })
}

/// Opens those that earlier runs could not. One that fails again does not stop this run.
pub fn open_those_left(run: &Run<'_>) -> Result<()> {
    let root = &run.home.root;
    let tip = run.tip()?;
    for proposal in Proposal::all(run) {
        let unmerged = git::commit(root, &proposal.commit).filter(|commit| {
            git::is_ancestor(root, commit, &tip) && !git::is_in_head(root, commit)
        });
        let Some(commit) = unmerged else {
            state::remove(&run.state(), &proposal.file())?;
            continue;
        };
        let id = &proposal.id;
        run.watcher.say(&match send(run, &proposal, &commit) {
            Ok(address) => format!("{id} has its pull request: {address}"),
            Err(error) => format!("{id} has no pull request: {error}"),
        });
    }
    Ok(())
}

/// Gives up those of items that were rejected.
pub fn forget(run: &Run<'_>, ids: &[ItemId]) {
    for proposal in Proposal::all(run) {
        if ids.contains(&proposal.id) {
            let _ = state::remove(&run.state(), &proposal.file());
        }
    }
}

/// Pushes the commit and opens its pull request. Either may have been done already.
fn send(run: &Run<'_>, proposal: &Proposal, commit: &CommitId) -> Result<String> {
    let target = Target::of(run)?;
    let remote = run.remote(&target.remote);
    let pushed = remote.list(&format!("refs/heads/{RUN_BRANCHES}*"))?;
    let mut branch = run_branch_of(&proposal.id);
    let is_taken = pushed.get(&format!("refs/heads/{branch}")).is_some_and(|at| **at != **commit);
    if is_taken || !proposal.is_closed {
        branch = format!("{branch}-{}", text::prefix(commit, 8));
    }
    remote.push_branch(&branch, commit)?;

    let base = branch_before(run, &pushed, commit).unwrap_or(&target.trunk);
    let title = text::clip(&git::subject_of(&run.home.root, commit), MAX_TITLE_BYTES);
    let mut env = target.variables(run);
    env.push(("SPRAG_HEAD".into(), branch));
    env.push(("SPRAG_BASE".into(), base.to_owned()));
    env.push(("SPRAG_TITLE".into(), title));
    let create = r#"gh pr create --head "$SPRAG_HEAD" --base "$SPRAG_BASE" --title "$SPRAG_TITLE" --body-file -"#;
    let said = match gh(run, create, &env, &proposal.body) {
        Ok(said) => said,
        Err(complaint) if complaint.contains("already exists:") => complaint,
        Err(complaint) => return Err(failure(&complaint)),
    };
    state::remove(&run.state(), &proposal.file())?;
    // Both ways, its address comes last.
    Ok(said.split_whitespace().last().unwrap_or_default().to_owned())
}

/// Of the `pushed` branches that lead to `commit` and are not merged, the latest.
fn branch_before<'p>(
    run: &Run<'_>,
    pushed: &'p HashMap<String, String>,
    commit: &str,
) -> Option<&'p str> {
    let root = &run.home.root;
    let mut latest: Option<(&str, &str)> = None;
    for (name, other) in pushed {
        let name = name.trim_start_matches("refs/heads/");
        if name != run.landing.name
            && other != commit
            && git::is_ancestor(root, other, commit)
            && !git::is_in_head(root, other)
            && latest.is_none_or(|(_, latest)| git::is_ancestor(root, latest, other))
        {
            latest = Some((name, other));
        }
    }
    latest.map(|(name, _)| name)
}

/// For an item that came from a GitHub issue, and that this commit finishes.
fn closing_line(run: &Run<'_>, candidate: &Candidate, commit: &CommitId) -> Option<String> {
    let item = Item::at_commit(&run.home.root, commit, &candidate.path)?;
    if item.status() == Status::Complete { github::closing_line(&item) } else { None }
}

/// What it printed, or else how it failed.
fn gh(
    run: &Run<'_>,
    command: &str,
    env: &[(String, String)],
    input: &str,
) -> Result<String, String> {
    let job = Job {
        command: &format!("{command} 2>&1"),
        folder: &run.home.root,
        env,
        timeout: Duration::from_secs(120),
        input: Some(input),
    };
    let ran = process::run(&job, &Silent);
    match ran.ending {
        Ending::Exited(0) => Ok(ran.output),
        Ending::Exited(_) => Err(format!("failed: {}", ran.output)),
        Ending::DidNotRun(reason) => Err(reason),
    }
}

fn failure(complaint: &str) -> Error {
    Error::environment(Code::RunStopped, format!("`gh` {}", text::clip(complaint, 300)))
        .hint("install it, and run `gh auth login`")
}
