//! What the checkout and the landing branch have in common where git cannot see it: after a squash
//! merge, a cherry-pick or a rebase. Left untold, git would find conflicts where there are none, and
//! would bring back work that has been taken out.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::hand_in::CHILDREN_TRAILER;
use super::landed::DECISION_TRAILER;
use super::shared::{Run, head_of, state_folder};
use crate::app::project::Project;
use crate::error::Result;
use crate::store::git::{self, Ceremony, Commit, CommitId, FileChange, Reach};
use crate::store::repo::Repo;
use crate::store::{globs, state, text};
use crate::work::catalog::is_work_file;
use crate::work::copies::{ITEM_TRAILER, LANDING_BRANCH, REJECTED_TRAILER, RUN_BRANCHES};
use crate::work::fields::Status;
use crate::work::item::Item;
use crate::work::key::Key;

/// The trailers of the commits that change items on the branch.
const OF_RUNS: [&str; 4] = [ITEM_TRAILER, CHILDREN_TRAILER, DECISION_TRAILER, REJECTED_TRAILER];

/// In the run's state: the [`Beginning`]s of the last two runs, the later first.
const BEGINNINGS: &str = "beginnings.json";

#[derive(Serialize, Deserialize)]
struct Beginning {
    /// The commit that the user had checked out.
    checkout: String,
    /// What the run made of that and the branch.
    start: String,
    /// See [`Followed::rewrite`].
    #[serde(default)]
    rewrite: Option<String>,
}

/// The checkout, as the branch can merge it.
pub struct Followed {
    /// It has the checkout's files.
    pub commit: CommitId,
    /// The last commit that followed a rewrite. Git takes what that gave up for merged and then
    /// undone, so it would stay out if the user brought it back.
    rewrite: Option<CommitId>,
}

/// A run that stopped early never brought its checkout to the branch.
fn last_beginning(home: &Repo, tip: Option<&CommitId>) -> Option<Beginning> {
    let (all, tip): (Vec<Beginning>, _) = (state::read(&state_folder(home), BEGINNINGS)?, tip?);
    all.into_iter().find(|it| git::is_ancestor(&home.root, &it.start, tip))
}

pub fn note_beginning(
    run: &Run<'_>,
    checkout: &CommitId,
    followed: &Followed,
    start: &CommitId,
    tip: Option<&CommitId>,
) -> Result<()> {
    let this = Beginning {
        checkout: checkout.to_string(),
        start: start.to_string(),
        rewrite: followed.rewrite.as_ref().map(ToString::to_string),
    };
    let both: Vec<Beginning> = [this].into_iter().chain(last_beginning(&run.home, tip)).collect();
    state::write(&run.state(), BEGINNINGS, &both)
}

/// Warns if the checkout has left the commit that the last run began from, and says whether it did.
/// Until another run has followed that, a merge would bring back what the user has taken out.
pub fn warn_of_rewrite(project: &Project) -> bool {
    let home = &project.repo;
    let tip = git::branch_commit(&home.root, LANDING_BRANCH);
    let is_given_up = |it: &Beginning| !git::is_in_head(&home.root, &it.checkout);
    let Some(beginning) = last_beginning(home, tip.as_ref()).filter(is_given_up) else {
        return false;
    };
    project.warn(format!(
        "your checkout has left {}, which {LANDING_BRANCH} has; run again before you merge",
        text::prefix(&beginning.checkout, 8)
    ));
    true
}

/// A commit of the checkout that repeats the branch's work.
pub struct Copy {
    pub commit: CommitId,
    /// The latest commit of the branch that it repeats.
    pub original: CommitId,
}

/// The oldest first. A copy is known by a work file that it wrote just as a landed commit did.
pub fn copies(project: &Project, head: &CommitId, tip: &CommitId) -> Result<Vec<Copy>> {
    let root = &project.repo.root;
    let only_in = |one: &CommitId, other: &CommitId| {
        git::commits_up_to(root, one, Reach::WithHistory, &[other.to_string()])
    };
    let own = only_in(head, tip)?;
    if work_paths(project, &own).is_empty() {
        return Ok(Vec::new());
    }
    let trailers = git::trailers_among(root, tip, &OF_RUNS);
    let mut landed = only_in(tip, head)?;
    landed.retain(|commit| trailers.iter().any(|(id, ..)| *id == commit.id));
    let paths = &work_paths(project, &own) & &work_paths(project, &landed);
    let mut writers: HashMap<String, (usize, CommitId)> = HashMap::new();
    for (age, commit) in own.iter().enumerate() {
        for mark in marks_of(project, commit, &paths)? {
            writers.insert(mark, (age, commit.id.clone()));
        }
    }
    let mut originals: IndexMap<&(usize, CommitId), CommitId> = IndexMap::new();
    for commit in &landed {
        for writer in marks_of(project, commit, &paths)?.iter().filter_map(|mark| writers.get(mark))
        {
            originals.entry(writer).or_insert_with(|| commit.id.clone());
        }
    }
    originals.sort_by(|a, _, b, _| b.0.cmp(&a.0));
    let copy = |((_, commit), original): (&(usize, CommitId), CommitId)| Copy {
        commit: commit.clone(),
        original,
    };
    Ok(originals.into_iter().map(copy).collect())
}

fn work_files<'c>(project: &Project, commit: &'c Commit) -> Vec<&'c FileChange> {
    let changes = commit.changes.iter().filter(|change| change.after.mode != git::Mode::Absent);
    changes.filter(|it| globs::is_under(&it.path, &project.config.paths.work)).collect()
}

fn work_paths<'c>(project: &Project, commits: &'c [Commit]) -> HashSet<&'c str> {
    commits.iter().flat_map(|it| work_files(project, it)).map(|it| &*it.path).collect()
}

/// What tells the work files of `commit` from other versions: their blobs, and the history of each
/// item among `paths` that it closes. Git may have merged a note of the user's into a copy.
fn marks_of(project: &Project, commit: &Commit, paths: &HashSet<&str>) -> Result<Vec<String>> {
    let mut marks = Vec::new();
    for change in work_files(project, commit) {
        marks.push(change.after.id.clone());
        if !paths.contains(&*change.path) {
            continue;
        }
        let texts = git::blob_texts(&project.repo.root, &[&change.before.id, &change.after.id])?;
        let mut histories = texts.into_iter().map(|text| {
            let item = Item::parse(&change.path, text?)
                .ok()
                .filter(|it| it.status() == Status::Complete)?;
            Some(format!("{} {}", item.id, item.node_at(Key::NodeHistory)?.to_json()))
        });
        let (before, after) = (histories.next().flatten(), histories.next().flatten());
        marks.extend(after.filter(|after| before.as_ref() != Some(after)));
    }
    Ok(marks)
}

/// `head`, or if the user has rewritten what the last run began from, a commit with the files of
/// `head` that follows both. It is made in the worktree at `root`.
pub fn follow_rewrite(
    run: &Run<'_>,
    project: &Project,
    root: &Path,
    head: &CommitId,
    tip: Option<&CommitId>,
) -> Result<Followed> {
    let as_it_is = |rewrite| Ok(Followed { commit: head.clone(), rewrite });
    let Some(last) = last_beginning(&run.home, tip) else { return as_it_is(None) };
    let Some(earlier) = git::commit(root, &last.checkout) else { return as_it_is(None) };
    let rewrite = last.rewrite.and_then(|it| git::commit(root, &it));
    let rewrite = rewrite.filter(|it| !git::is_ancestor(root, it, head));
    if git::is_ancestor(root, &earlier, head) {
        let mut shared = rewrite.iter().flat_map(|it| git::merge_bases(root, head, it));
        let has_come_back = shared.any(|it| !git::is_ancestor(root, &it, &earlier));
        if !has_come_back {
            return as_it_is(rewrite);
        }
    } else if let Some(reason) = reason_to_keep(root, &earlier, head, tip)? {
        project.warn(reason);
        return as_it_is(None);
    }
    git::start_afresh_at(root, head)?;
    git::add_parents(root, &Vec::from_iter([&earlier].into_iter().chain(&rewrite)))?;
    git::commit_staged(root, "Follow the rewritten checkout\n", Ceremony::Signed)?;
    let commit = head_of(root)?;
    Ok(Followed { rewrite: Some(commit.clone()), commit })
}

/// Why the branch keeps `earlier`, which the checkout no longer has.
fn reason_to_keep(
    root: &Path,
    earlier: &CommitId,
    head: &CommitId,
    tip: Option<&CommitId>,
) -> Result<Option<String>> {
    let short = text::prefix(earlier, 8);
    // On another branch it is still wanted, and to undo it here would undo it in a later merge too.
    let is_users = |name: &String| !name.contains(&format!("/{RUN_BRANCHES}"));
    if let Some(reference) = git::refs_containing(root, earlier).into_iter().find(is_users) {
        let name = reference.trim_start_matches("refs/heads/");
        return Ok(Some(format!(
            "an earlier run began from {short} on {name}, which your checkout lacks; merging {LANDING_BRANCH} brings that too"
        )));
    }
    let had_runs_work = tip.map(|tip| undoes_runs_work(root, earlier, head, tip)).transpose()?;
    Ok((had_runs_work == Some(true)).then(|| format!(
        "your checkout has given up {short}, which had work of {LANDING_BRANCH}; that branch keeps all of {short}, so take out an item with `sprag reject`"
    )))
}

/// Whether `head` has taken back a work file that `earlier` had as a run wrote it. To undo a merge is
/// not to reject what it brought: other items may have been built on that.
fn undoes_runs_work(
    root: &Path,
    earlier: &CommitId,
    head: &CommitId,
    tip: &CommitId,
) -> Result<bool> {
    let trailers = git::trailers_among(root, tip, &OF_RUNS);
    let ids: Vec<CommitId> = trailers.into_iter().map(|(id, ..)| id).collect();
    let commits = git::commits_named(root, &ids)?;
    let written: HashSet<&String> = commits
        .iter()
        .flat_map(|commit| &commit.changes)
        .filter(|change| change.after.mode != git::Mode::Absent && is_work_file(&change.path))
        .map(|change| &change.after.id)
        .collect();
    let undone = git::changes_between(root, Some(earlier), head)?;
    Ok(undone.iter().any(|change| written.contains(&change.before.id)))
}
