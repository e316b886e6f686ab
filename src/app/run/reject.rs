//! `reject`: takes an item off the landing branch, with the items that were built on it. History is
//! kept: their commits are reverted, which leaves them open again. One that has not landed is sent back.

use indexmap::IndexMap;
use serde::Serialize;

use super::desk::Desk;
use super::going::{landed_with_dependents, landed_within};
use super::reopen::reopen;
use super::report::Unwatched;
use super::shared::{Request, Run, head_of};
use super::soundness;
use super::{backlog, drafts, dropped, kinship, landed, merging, prepare, pull_request, reverting};
use crate::app::claims::{self, Claiming};
use crate::app::decisions::{self, ChangeRequest, Requested, SPENT};
use crate::app::project::Project;
use crate::app::{items, moves};
use crate::error::{Code, Error, Kind, Result};
use crate::store::git::{self, Ceremony, CommitId};
use crate::store::text;
use crate::work::copies::REJECTED_TRAILER;
use crate::work::fields::Status;
use crate::work::id::ItemId;
use crate::work::item::Item;
use crate::work::key::Key;
use crate::work::records::Approvable;

#[derive(Debug, Serialize)]
pub struct Rejected {
    pub into: String,
    /// The item, its children and those that needed it, in the order in which they landed.
    pub rejected: Vec<ItemId>,
    /// Those among them that a person had dropped since. They stay so.
    pub dropped: Vec<ItemId>,
    pub commit: String,
}

/// Asks for a change to what waits in a run's worktree. `None` if the item is in none, or has landed code.
pub fn send_back(project: &Project, name: &str, reason: &str) -> Result<Option<Requested>> {
    let Ok((item, view)) = items::state_of(project, name) else { return Ok(None) };
    if item.status() == Status::Archived
        || !landed::is_at_desk(project, &view)
        || landed::has_unmerged_code(project, &item, &view)
    {
        return Ok(None);
    }
    require_person(project, name)?;
    let at = project.position(&item)?;
    let approved_here =
        at.approvals_ahead().into_iter().find(|(_, node)| node.name == at.node().name);
    let request = ChangeRequest {
        document: approved_here.map(|(kind, _)| kind),
        text: moves::required_reason(reason)?.to_owned(),
    };
    let requested = landed::request_change(project, name, &request)?;
    // No session is held while a question is open.
    for question in items::unanswered(&item) {
        if question.text.starts_with(SPENT) {
            project.warn("its budget is spent, so that run needs a larger one");
        } else {
            decisions::answer(project, name, Some(&question.id), request.text.clone())?;
        }
    }
    if project.find(&item.id).is_ok_and(|own| own.status() == Status::Deferred) {
        project.warn(format!("it is deferred, so first run `sprag set {} status=active`", item.id));
    }
    Ok(Some(requested))
}

fn require_person(project: &Project, name: &str) -> Result<()> {
    let command = format!("sprag reject {} --reason R", text::shell_quote(name));
    project.require_person("reject an item", &command)
}

/// `with` names other items that go with it.
pub fn reject(
    project: &Project,
    request: &Request,
    name: &str,
    with: &[String],
    reason: &str,
) -> Result<Rejected> {
    require_person(project, name)?;
    let reason = moves::required_reason(reason)?;
    let watcher = Unwatched::default();
    let mut run = Run::new(project, request, &watcher)?;
    let _lock = prepare::take_folder(&mut run).map_err(|error| match error.code {
        Code::Busy => error.hint("wait for that run to end, or stop it"),
        _ => error,
    })?;
    run.finish_landing()?;
    prepare::release_closed(project)?;
    let rejected = take_off(&run, project, name, with, reason);
    prepare::clear_away(&run);
    watcher.pass_on(project);
    rejected
}

fn take_off(
    run: &Run<'_>,
    project: &Project,
    name: &str,
    with: &[String],
    reason: &str,
) -> Result<Rejected> {
    let into = run.landing.name.clone();
    let tip = run.read_branch()?.ok_or_else(|| {
        Error::input(Code::NotFound, format!("there is no branch {into}")).hint(format!(
            "if you have merged and deleted it, run `git branch {}`; if the item is on another branch, give that with `--into`",
            text::shell_quote(&into)
        ))
    })?;
    let names = Vec::from_iter([name].into_iter().chain(with.iter().map(String::as_str)));
    let repo = run.add_worktree(&prepare::queue_folder(run), &tip, 0)?;
    let at_tip = run.open(&repo.root)?;
    let going = landed_with_dependents(&at_tip, &tip, &find_all(&at_tip, &names)?)?;
    end_amendments(project, &going)?;
    // A revert reaches a squashed or rebased copy of the work only if it comes after that copy.
    let is_copied = !kinship::copies(project, &head_of(&project.repo.root)?, &tip)?.is_empty();
    // The checkout may have reverted an earlier rejection, which the branch has yet to hear of.
    let may_be_back = going.is_empty() && git::is_in_head(&project.repo.root, &tip);
    let start = if !run.landing.is_own() {
        tip.clone()
    } else if is_copied {
        backlog::gather(run, project, &repo.root, Some(&tip))?
    } else if may_be_back || is_edited_in_checkout(project, &at_tip, &going) {
        // Code that conflicts need not hold up a rejection. The later merge shows it.
        backlog::gather(run, project, &repo.root, Some(&tip))
            .or_else(|_| git::start_afresh_at(&repo.root, &tip).map(|()| tip.clone()))?
    } else {
        tip.clone()
    };
    let there = run.open(&repo.root)?;
    let named = find_all(&there, &names)?;
    let landed = landed_with_dependents(&there, &start, &named)?;
    if let Some(absent) = named.iter().find(|it| landed.iter().all(|(_, other)| other.id != it.id))
    {
        if absent.evidence().rejections.is_some() {
            let id = &absent.id;
            return Err(Error::input(Code::NotFound, format!("{id} is rejected already")).hint(
                format!(
                    "to tell the next agent more, run `sprag note {id} TEXT --kind constraint`"
                ),
            ));
        }
        if let Some(carrier) = landed_within(&there, &start, absent) {
            let id = &absent.id;
            let message = format!("{id} landed within the commit of {carrier}");
            return Err(Error::refused(Code::CannotRestore, message).hint(format!(
                "run `sprag reject {} --reason R` to take out both",
                text::shell_quote(&carrier)
            )));
        }
        let message = format!("`{}` has not landed on {into}", text::clip(&absent.id, 64));
        return Err(Error::input(Code::NotFound, message)
            .hint("if it is on another branch, give that with `--into`"));
    }
    let item = &named[0];
    reverting::revert(run, &there, &start, &landed, &named)?;
    let there = run.open(&repo.root)?;
    let items: IndexMap<&ItemId, &Item> = landed.iter().rev().map(|(_, it)| (&it.id, it)).collect();
    // One that was reopened for a change may be in a worktree again, with later notes.
    let mut desks = Desk::all(run);
    desks.retain(|desk| items.contains_key(&desk.id));
    let mut reworded = Vec::new();
    for reverted in items.values() {
        let desk = desks.iter().find(|desk| desk.id == reverted.id);
        let latest = desk.and_then(|desk| run.open(&desk.root).ok()?.find(&desk.id).ok());
        let text = if reverted.id == item.id {
            format!("An earlier attempt was rejected: {reason}")
        } else {
            let id = &item.id;
            format!("An earlier attempt was taken back with {id}, which was rejected: {reason}")
        };
        warn_of_budget(run, project, latest.as_ref().unwrap_or(reverted));
        if reopen(&there, latest.as_ref().unwrap_or(reverted), project.actor(), text)? {
            reworded.push(reverted.id.as_str());
        }
    }
    let mut still_dropped = Vec::new();
    for reverted in items.values().filter(|it| it.status() == Status::Archived) {
        let reason = reverted.text(Key::Resolution).unwrap_or(reason);
        project.visit(&repo, |there| moves::drop_item(there, &reverted.id, reason))?;
        still_dropped.push(reverted.id.clone());
    }
    git::stage_all(&repo.root)?;
    let rejected: Vec<ItemId> = items.into_keys().cloned().collect();
    let trailers: String =
        rejected.iter().map(|id| format!("{REJECTED_TRAILER}: {}\n", id.as_str())).collect();
    git::commit_staged(
        &repo.root,
        &format!("Reject {}\n\n{reason}\n\n{trailers}", item.id.as_str()),
        Ceremony::Signed,
    )?;
    let commit = head_of(&repo.root)?;
    soundness::require_sound(run, &repo).map_err(|error| {
        let message = format!("without {}, {}", item.id, error.message);
        Error { kind: Kind::Refused, message, ..error }.hint(
            "if the item is not the cause, mend that or try again; if later work needs the item, `git log` on the branch names the other item, and `--with ID` takes that out too",
        )
    })?;
    run.move_branch_or_refuse(Some(&tip), &commit)?;
    pull_request::forget(run, &rejected);
    for desk in &desks {
        if let Some(reference) = dropped::keep_work(run, desk)? {
            let place = dropped::describe(run, &reference, &desk.id)?;
            project.warn(format!("the unfinished change to {} is kept as {place}", desk.id));
        }
        drafts::withdraw(run, desk).unwrap_or_else(|error| project.warn(error.message));
        desk.remove(run)?;
    }
    // The remote has them as closed. A claim that is taken and not used is given back.
    for id in rejected.iter().filter(|id| !still_dropped.contains(id)) {
        if let Err(error) = claims::with_remote_claim(&there, id, Some(Claiming::Take), || Ok(())) {
            project.warn(error.message);
        }
    }
    if !reworded.is_empty() {
        project.warn(format!(
            "the text of {} was edited during that attempt, and stays so; check that it is what you want",
            text::some_of(&reworded, 4)
        ));
    }
    for epic in named.iter().filter(|it| it.approval(&Approvable::BREAKDOWN).is_some()) {
        let id = &epic.id;
        project.warn(format!(
            "{id} keeps its breakdown; to change that, merge {into} and run `sprag enter {id} breakdown --reason R`"
        ));
    }
    if run.landing.is_own() {
        kinship::warn_of_rewrite(project);
    }
    // The checkout's own file tells, since a squash leaves no trace in the history.
    let has_code = |id: &ItemId| project.find(id).is_ok_and(|it| !it.evidence().changes.is_empty());
    if rejected.iter().any(has_code)
        && let Some(merge) = merging::merge_command(run, project, &commit)?
    {
        project.warn(format!("your checkout keeps any of that code until you run `{merge}`"));
        warn_of_later_commits(project, &commit)?;
    }
    Ok(Rejected { into, rejected, dropped: still_dropped, commit: commit.to_string() })
}

/// The next attempt is likely to cost what the last ones did.
fn warn_of_budget(run: &Run<'_>, project: &Project, item: &Item) {
    let (spent, budget) =
        (item.evidence().spent.unwrap_or_default().sessions, run.settings.sessions);
    if spent > budget.saturating_sub(spent) {
        let needs = if spent < budget { "may need" } else { "needs" };
        project.warn(format!(
            "{} has used {spent} of the {budget} sessions that `run.sessions` allows, so it {needs} a larger `--sessions`",
            item.id
        ));
    }
}

/// A conflict between those and the `rejection` would stop the next run.
fn warn_of_later_commits(project: &Project, rejection: &CommitId) -> Result<()> {
    let root = &project.repo.root;
    let reverted = git::changes_between(root, Some(&format!("{rejection}^")), rejection)?;
    let own = git::changes_between(root, git::fork_point(root, rejection).as_deref(), "HEAD")?;
    let mut paths = Vec::from_iter(own.into_iter().map(|change| change.path));
    paths.retain(|path| {
        !project.config.paths.is_own(path) && reverted.iter().any(|change| change.path == *path)
    });
    if !paths.is_empty() {
        let paths = text::some_of(&paths, 4);
        project.warn(format!("you have changed {paths} since, so that merge may conflict"));
    }
    Ok(())
}

fn find_all(project: &Project, names: &[&str]) -> Result<Vec<Item>> {
    names.iter().map(|name| project.find(name)).collect()
}

/// An amendment that is under way in the checkout would outlive the work that it amends, and its
/// record would be merged over the rejection. Once it is released, the revert comes after it.
fn end_amendments(project: &Project, landed: &[(CommitId, Item)]) -> Result<()> {
    let own = landed.iter().filter_map(|(_, item)| project.find(&item.id).ok());
    let amended: Vec<Item> = own.filter(|item| item.is_open() && item.is_amended()).collect();
    let dirty = git::status(&project.repo.root)?.paths();
    for item in &amended {
        let mut edited: Vec<String> = project.changes_of(item)?.into_keys().collect();
        edited.retain(|path| dirty.contains(path));
        if !edited.is_empty() {
            let (id, edited) = (&item.id, text::some_of(&edited, 4));
            let message = format!("{id} is being amended here, with edits to {edited}");
            return Err(Error::refused(Code::Busy, message)
                .hint("put those files back or stash them, and try again"));
        }
    }
    for item in &amended {
        if project.claims().is_held_here(&item.id) {
            moves::release(project, &item.id)?;
        }
    }
    Ok(())
}

/// Whether the checkout has the work and has since changed its records, as a comment does. The revert
/// must then come after that change, or a merge would mix the two.
fn is_edited_in_checkout(project: &Project, there: &Project, landed: &[(CommitId, Item)]) -> bool {
    // In the middle of a merge or a rebase, its files are git's and not the person's.
    if prepare::require_git_at_rest(&project.repo).is_err() {
        return false;
    }
    let differs = |path: &String| project.repo.read(path).ok() != there.repo.read(path).ok();
    landed.iter().any(|(commit, item)| {
        git::is_in_head(&project.repo.root, commit)
            && backlog::files_of(there, item).iter().any(differs)
    })
}
