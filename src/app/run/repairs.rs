//! Undoes what a session did to sprag's own files and had no right to. Its code stays.

use super::desk::Desk;
use super::erased;
use super::shared::{Run, repo_at};
use crate::app::decisions;
use crate::app::moves::{self, Starting};
use crate::app::project::Project;
use crate::cycle::workflow::Workflow;
use crate::cycle::{boxes, position};
use crate::error::{Kind, Result};
use crate::store::config::{CONFIG_PATH, Config};
use crate::store::{files, git, globs, state, text};
use crate::work::fields::Status;
use crate::work::id::ItemId;
use crate::work::item::Item;
use crate::work::key::Key;

/// In a worktree's local state: the item that a person has dropped there, and their reason.
const DROPPED: &str = "dropped-by-person.json";

/// Keeps a person's drop from being taken for that of the session under way.
pub fn allow_drop(project: &Project, id: &ItemId, reason: &str) -> Result<()> {
    state::write(&project.repo.local_dir(), DROPPED, &(id, reason.trim()))
}

fn is_allowed_drop(project: &Project, item: &Item) -> bool {
    let allowed: Option<(ItemId, String)> = state::read(&project.repo.local_dir(), DROPPED);
    allowed.is_some_and(|(id, reason)| {
        id == item.id && item.text(Key::Resolution).map(str::trim) == Some(&reason)
    })
}

/// Does nothing unless a session has been held since the last call.
pub fn after_session(run: &Run<'_>, desk: &mut Desk) -> Result<()> {
    let Some((path, text)) = desk.before_session.take() else { return Ok(()) };
    if let Some(repaired) = repair(run, desk, &Item::parse(&path, text)?)? {
        desk.needs_session = true;
        desk.last_attempt = Some(repaired);
    }
    desk.save(run)
}

/// `item` is the work file as the session found it. Returns what the next session should hear.
fn repair(run: &Run<'_>, desk: &Desk, item: &Item) -> Result<Option<String>> {
    let repo = repo_at(&desk.root)?;
    let mut damaged = Vec::new();
    if Config::load(&repo).is_err()
        && let Some(committed) = git::file_at(&repo.root, "HEAD", CONFIG_PATH)
    {
        repo.write(CONFIG_PATH, committed)?;
        damaged.push(CONFIG_PATH);
    }
    let project = run.open(&desk.root)?;
    project.checked_catalog()?;
    match project.find(&item.id).ok().filter(|found| found.id == item.id) {
        None => {
            repo.write(item.path(), erased::latest_kept(&project, item).doc.text())?;
            erased::restore_documents(&project, &desk.documents_before)?;
            damaged.push(item.path());
        }
        Some(dropped)
            if dropped.status() == Status::Archived && !is_allowed_drop(&project, &dropped) =>
        {
            put_back(&project, &dropped, &erased::latest_kept(&project, item))?;
            let reason = dropped.text(Key::Resolution).unwrap_or("no reason was given");
            let project = run.open(&desk.root)?;
            let question = format!("Its agent would drop it: {reason}. Is it still wanted?");
            match moves::start(&project, Some(&item.id), Starting::default()) {
                // The session may have left it blocked, and then it waits as it is.
                Err(error) if error.kind == Kind::Refused => {
                    decisions::ask(&project, &item.id, question)?;
                }
                started => drop(started.and_then(|_| moves::park(&project, &item.id, &question))?),
            }
        }
        Some(now) => {
            let kept = erased::latest_kept(&project, item);
            if erased::has_lost_a_persons_record(&now, &kept) {
                put_back(&project, &now, &kept)?;
                erased::restore_documents(&project, &desk.documents_before)?;
                damaged.push(item.path());
            }
        }
    }
    restore_others(run, desk, &project)?;
    if damaged.is_empty() {
        return Ok(None);
    }
    let files = text::some_of(&damaged, 2);
    Ok(Some(format!(
        "It left {files} unreadable or took a person's words out of it, so that was put back."
    )))
}

/// Only a person drops an item of the backlog, or changes what it must do to close.
fn restore_others(run: &Run<'_>, desk: &Desk, project: &Project) -> Result<()> {
    let root = &desk.root;
    let Some(base) = git::fork_point(root, &run.tip()?) else { return Ok(()) };
    let mut changed = git::status(root)?.paths();
    changed.extend(git::changes_between(root, Some(&base), "HEAD")?.into_iter().map(|it| it.path));
    changed.retain(|path| globs::is_under(path, &project.config.paths.work));
    let workflow = project.workflow()?;
    for path in changed {
        let old = Item::at_commit(root, &base, &path);
        let Some(old) = old.filter(|old| old.id != desk.id) else { continue };
        match project.find(&old.id).ok().filter(|now| now.id == old.id) {
            Some(now) if has_other_terms(workflow, &old, &now) => put_back(project, &now, &old)?,
            None if old.is_open() => project.repo.write(old.path(), old.doc.text())?,
            _ => continue,
        }
        run.watcher.say(&format!(
            "the agent of {} dropped {} or changed its route, boxes or parent, so it is put back",
            desk.id, old.id
        ));
    }
    Ok(())
}

fn has_other_terms(workflow: &Workflow, old: &Item, now: &Item) -> bool {
    // As a child it could stand for work that nobody has done.
    if old.parent() != now.parent() {
        return true;
    }
    // An approved revision of its breakdown may ask less of it.
    if !old.is_open() || old.evidence().planned != now.evidence().planned {
        return false;
    }
    // A run follows the category that the branch has, even where a route is on record.
    let routes = [position::route_of(workflow, now), workflow.route(now.category().as_deref())];
    now.status() == Status::Archived
        || routes.iter().any(|route| !route.is_at_least(position::route_of(workflow, old)))
        || !boxes::lost_by(now, &boxes::promised_by(old, true)).is_empty()
}

fn put_back(project: &Project, dropped: &Item, old: &Item) -> Result<()> {
    project.repo.write(old.path(), old.doc.text())?;
    // Its folder may follow its status.
    if dropped.path() == old.path() {
        Ok(())
    } else {
        files::remove(&project.repo.contained(dropped.path())?)
    }
}
