//! A person's say on work that a run has: an approval, an answer, a note, a waiver, a drop or the like. Nobody
//! has the run's branch checked out, so that is given in a worktree of its own, and committed.

use std::path::Path;

use super::desk::Desk;
use super::live::live;
use super::report::Unwatched;
use super::shared::{Request, Run, head_of, repo_at};
use super::{prepare, repairs, stops};
use crate::app::claims;
use crate::app::decisions::{
    self, Approved, Approving, ChangeRequest, OpenQuestion, Requested, Waived,
};
use crate::app::items::{self, Changed, ItemView, Noted};
use crate::app::moves::{self, Transition};
use crate::app::project::Project;
use crate::error::{Code, Error, Result};
use crate::store::git::{self, Ceremony};
use crate::store::lock::Lock;
use crate::store::repo::Repo;
use crate::work::copies::{
    ITEM_TRAILER, LANDING_BRANCH, OtherCopy, REJECTED_TRAILER, is_item_branch,
};
use crate::work::fields::Status;
use crate::work::id::ItemId;
use crate::work::item::Item;
use crate::work::journal::Entry;

/// The trailer of such a commit.
pub const DECISION_TRAILER: &str = "Sprag-Decision";

/// Approves what landed under a provisional approval. `None` if the item is not one of those.
pub fn ratify(project: &Project, name: &str, approving: Approving<'_>) -> Result<Option<Approved>> {
    let Ok((item, view)) = items::state_of(project, name) else { return Ok(None) };
    if !view.further.as_ref().is_some_and(OtherCopy::has_landed)
        || item.provisional_approvals().is_empty()
    {
        return Ok(None);
    }
    project.require_person("ratify an approval", &format!("sprag approve {}", item.id))?;

    commit_on_branch(project, "Approve", item.id.as_str(), |there| {
        decisions::approve(there, &item.id, approving)
    })
    .map(Some)
}

pub fn request_change(project: &Project, name: &str, request: &ChangeRequest) -> Result<Requested> {
    at_furthest_copy(project, name, "Ask for a change to", |there, id| {
        decisions::request_change(there, id, request)
    })
}

pub fn withdraw_request(project: &Project, name: &str, entry: &str) -> Result<Noted> {
    at_furthest_copy(project, name, "Withdraw a request to", |there, id| {
        decisions::withdraw_request(there, id, entry)
    })
}

pub fn note(project: &Project, name: &str, entry: Entry) -> Result<Noted> {
    here_or_in_run(project, name, "Note on", |there, id| items::note(there, id, entry))
}

/// A person's change to an older copy would show nowhere until the next run, and might conflict then.
pub fn set(project: &Project, name: &str, assignments: &[String]) -> Result<Changed> {
    let further = items::state_of(project, name).ok().and_then(|(_, view)| view.further);
    if further.is_some_and(|copy| copy.has_landed()) && !project.caller.is_agent() {
        return at_furthest_copy(project, name, "Change", |there, id| {
            moves::set(there, id, assignments)
        });
    }
    here_or_in_run(project, name, "Change", |there, id| moves::set(there, id, assignments))
}

/// A person need not merge a run's work to reach an item that only the run has.
fn here_or_in_run<T>(
    project: &Project,
    name: &str,
    verb: &str,
    change: impl FnOnce(&Project, &str) -> Result<T>,
) -> Result<T> {
    if project.find(name).is_ok() || project.caller.is_agent() {
        return change(project, name);
    }
    at_furthest_copy(project, name, verb, |there, id| change(there, id))
}

/// A question that only the run's branch has is answered there.
pub fn answer(project: &Project, name: &str, which: Option<&str>, text: String) -> Result<Noted> {
    let id = items::id_anywhere(project, name)?;
    let open = decisions::open_questions_of(project, Some(&id))?;
    let is_on_branch =
        |question: &OpenQuestion| question.copy.as_ref().is_some_and(OtherCopy::has_landed);
    if open.iter().flat_map(|question| &question.copy).any(OtherCopy::has_lost_worktree) {
        items::require_right_to_answer(project, &id)?;
        if let Some(repo) = restore_worktree(project, &id)? {
            return project.visit(&repo, |there| decisions::answer(there, &id, which, text));
        }
    }
    if open.is_empty() || !open.iter().all(is_on_branch) {
        return decisions::answer(project, name, which, text);
    }
    project.require_person("answer a question of a run", &format!("sprag answer {id} TEXT"))?;
    commit_on_branch(project, "Answer for", id.as_str(), |there| {
        decisions::answer(there, &id, which, text)
    })
}

/// Does what the next run would for a worktree that has been moved or deleted. `None` if no run here
/// has made the item one.
fn restore_worktree(project: &Project, id: &ItemId) -> Result<Option<Repo>> {
    let request = Request { settings: project.config.run.clone(), ..Request::default() };
    let watcher = Unwatched::default();
    let mut run = Run::new(project, &request, &watcher)?;
    let Some(mut desk) = Desk::all(&run).into_iter().find(|desk| desk.id == *id) else {
        return Ok(None);
    };
    let _lock = prepare::take_folder(&mut run)?;
    desk.furnish(&run)?;
    watcher.pass_on(project);
    repo_at(&desk.root).map(Some)
}

/// Whether the item's furthest copy is in the worktree that a run has made for an item.
pub fn is_at_desk(project: &Project, view: &ItemView) -> bool {
    let branch = match &view.further {
        Some(copy) => copy.worktree().and(copy.place.branch.clone()),
        None => git::current_branch(&project.repo.root),
    };
    branch.as_deref().is_some_and(is_item_branch)
}

/// Whether the run's branch has code of the item that the checkout lacks. That is so too after it
/// was reopened there for a change.
pub fn has_unmerged_code(project: &Project, item: &Item, view: &ItemView) -> bool {
    let root = &project.repo.root;
    let Some(tip) = git::branch_commit(root, LANDING_BRANCH) else { return false };
    let trailers = git::trailers_among(root, &tip, &[ITEM_TRAILER, REJECTED_TRAILER]);
    let latest = trailers.into_iter().find(|(_, _, id)| id == item.id.as_str());
    let Some((commit, ..)) = latest.filter(|(_, key, _)| *key == ITEM_TRAILER) else {
        return false;
    };
    // The checkout's own file tells, since a squash leaves no trace in the history.
    let progress = |item: &Item| (item.evidence().rejections, item.history().len());
    let own = project.find(&item.id).ok().filter(|_| view.further.is_some());
    let landed = own.as_ref().and_then(|own| {
        [item.path(), own.path()].iter().find_map(|path| Item::at_commit(root, &commit, path))
    });
    own.zip(landed).is_none_or(|(own, landed)| progress(&own) < progress(&landed))
}

/// Waives in the run's worktree, if the item is in one.
pub fn waive(project: &Project, name: &str, criterion: &str, reason: &str) -> Result<Waived> {
    if !items::state_of(project, name).is_ok_and(|(_, view)| is_at_desk(project, &view)) {
        return decisions::waive(project, name, criterion, reason);
    }
    at_furthest_copy(project, name, "Waive for", |there, id| {
        decisions::waive(there, id, criterion, reason)
    })
}

/// A person's drop is made where a run has the item, and ends its session.
pub fn drop_item(project: &Project, name: &str, reason: &str) -> Result<Transition> {
    let found = items::state_of(project, name).ok().filter(|_| !project.caller.is_agent());
    let Some((item, view)) = found else { return moves::drop_item(project, name, reason) };
    let (id, has_landed) = (&item.id, view.further.as_ref().is_some_and(OtherCopy::has_landed));
    if !has_landed && !is_at_desk(project, &view) {
        return moves::drop_item(project, name, reason);
    }
    if has_unmerged_code(project, &item, &view) {
        return Err(Error::refused(
            Code::ClosedElsewhere,
            format!("{id} has landed on {LANDING_BRANCH}"),
        )
        .hint(format!("run `sprag reject {id} --reason R` to take it out, and then drop it")));
    }
    at_furthest_copy(project, name, "Drop", |there, id| {
        let dropped = moves::drop_item(there, id, reason)?;
        repairs::allow_drop(there, id, reason)?;
        stops::stop_any_session(project, id).map(|()| dropped)
    })
}

/// A person takes back a drop where the run has it, without merging the branch first.
pub fn amend(project: &Project, name: &str, reason: &str) -> Result<Transition> {
    let is_drop_of_run = items::state_of(project, name).is_ok_and(|(item, view)| {
        let has_landed = view.further.as_ref().is_some_and(OtherCopy::has_landed);
        item.status() == Status::Archived && (has_landed || is_at_desk(project, &view))
    });
    if !is_drop_of_run || project.caller.is_agent() {
        return moves::amend(project, name, reason);
    }
    let reopened =
        at_furthest_copy(project, name, "Reopen", |there, id| moves::amend(there, id, reason))?;
    // The next move is a run's, since the checkout still lacks the item.
    Ok(Transition { next_command: None, ..reopened })
}

/// Makes a change where the item's furthest copy is. `verb` begins its commit, if it needs one.
fn at_furthest_copy<T>(
    project: &Project,
    name: &str,
    verb: &str,
    change: impl FnOnce(&Project, &ItemId) -> Result<T>,
) -> Result<T> {
    let (item, view) = items::state_of(project, name)?;
    let id = &item.id;
    // Its commit is made, and its worktree goes when that lands.
    if !item.is_open() && live(&project.repo).is_some_and(|run| run.jobs.contains_key(id)) {
        return Err(Error::refused(Code::Busy, format!("{id} is being landed"))
            .hint("once that is done, try again, or take it out with `sprag reject`"));
    }
    let Some(copy) = &view.further else { return change(project, id) };
    if let Some(repo) = copy.worktree() {
        return project.visit(&repo, |there| change(there, id));
    }
    if !copy.has_landed() {
        return Err(claims::amend_elsewhere(copy));
    }
    project.require_person("change work that has landed", "sprag serve")?;
    commit_on_branch(project, verb, id.as_str(), |there| {
        let outcome = change(there, id)?;
        // Whoever takes it up measures from their own worktree, since this one goes.
        forget_base(there, id).map(|()| outcome)
    })
}

/// Leaves an open item to be measured from wherever it is next taken up.
pub fn forget_base(project: &Project, id: &ItemId) -> Result<()> {
    let mut edit = project.begin_edit()?;
    let mut item = claims::find_locked(&edit, id)?;
    if item.is_open() {
        item.update_evidence(|evidence| evidence.base = None)?;
    }
    claims::save(&mut edit, &mut item)?;
    edit.commit()
}

fn commit_on_branch<T>(
    project: &Project,
    verb: &str,
    id: &str,
    change: impl FnOnce(&Project) -> Result<T>,
) -> Result<T> {
    let request = Request { settings: project.config.run.clone(), ..Request::default() };
    in_spare_worktree(project, &request, |run, root| {
        let tip = run.read_branch()?.or_else(|| run.landing.local(&run.home));
        let repo = run.add_worktree(root, tip.as_deref().unwrap_or("HEAD"), 0)?;
        let outcome = project.visit(&repo, change)?;
        git::stage_all(root)?;
        let message = format!("{verb} {id}\n\n{DECISION_TRAILER}: {id}\n");
        git::commit_staged(root, &message, Ceremony::Signed)?;
        run.move_branch_or_refuse(tip.as_ref(), &head_of(root)?)?;
        Ok(outcome)
    })
}

/// Gives `work` a place for a worktree, even while a run is at work, and removes that afterwards.
pub fn in_spare_worktree<T>(
    project: &Project,
    request: &Request,
    work: impl FnOnce(&Run<'_>, &Path) -> Result<T>,
) -> Result<T> {
    let watcher = Unwatched::default();
    let mut run = Run::new(project, request, &watcher)?;
    let _lock = Lock::named(&run.state(), "ratifying", project.patience())?;
    prepare::make_folder(&mut run)?;
    let root = run.folder.join("_approval");
    let outcome = work(&run, &root);
    run.remove_worktree(&root)?;
    prepare::remove_folder_if_empty(&run);
    watcher.pass_on(project);
    outcome
}
