//! Undoes what a session did to sprag's own files and had no right to. Its code stays.
//! Also undoes what a git hook left half done.

use super::desk::Desk;
use super::shared::{Run, head_of, repo_at};
use super::{dropped, hand_in};
use crate::app::claims::{self, spare};
use crate::app::decisions;
use crate::app::moves::{self, Starting};
use crate::app::project::Project;
use crate::cycle::workflow::Workflow;
use crate::cycle::{boxes, position};
use crate::error::{Kind, Result};
use crate::store::config::{CONFIG_PATH, Config};
use crate::store::repo::Repo;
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

/// Its files may then lack some of its commits.
pub fn is_rebasing(repo: &Repo) -> bool {
    repo.unfinished_command() == Some("rebase")
}

/// Does nothing unless a session has been held since the last call.
pub fn after_session(run: &Run<'_>, desk: &mut Desk) -> Result<()> {
    let Some(id) = desk.unrepaired.take() else { return Ok(()) };
    if let Some(repaired) = repair(run, desk, &id)? {
        desk.needs_session = true;
        desk.last_attempt = Some(repaired);
    }
    desk.save(run)
}

/// A git hook that was cut off may have left files half written. A person may have edited them since,
/// so those versions are kept.
pub fn after_hooks(run: &Run<'_>, desk: &mut Desk) -> Result<()> {
    let Some(draft) = desk.before_hooks.clone() else { return Ok(()) };
    hand_in::save_draft(run, desk)?;
    let paths = run.open(&desk.root)?.config.paths.clone();
    let changes = git::changes_between(&desk.root, Some(&draft), "HEAD")?;
    let mut changed = Vec::from_iter(changes.into_iter().map(|change| change.path));
    changed.retain(|path| !paths.is_own(path));
    if !changed.is_empty() {
        let reference = dropped::keep(run, desk, &head_of(&desk.root)?)?;
        for path in &changed {
            git::restore_from(&desk.root, &draft, path)?;
        }
        run.watcher.say(&format!(
            "{}: a git hook was cut off, so the changes to {} since it began are undone, and kept as {reference}",
            desk.id,
            text::some_of(&changed, 4)
        ));
    }
    desk.before_hooks = None;
    desk.save(run)
}

/// `id` is the session's item. Returns what the next session should hear.
fn repair(run: &Run<'_>, desk: &Desk, id: &ItemId) -> Result<Option<String>> {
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
    match project.find(id).ok().filter(|found| found.id == *id) {
        Some(now) if now.status() == Status::Archived && !is_allowed_drop(&project, &now) => {
            spare::restore(&project, id, Some(now.path()))?.inspect(|words| run.watcher.say(words));
            let reason = now.text(Key::Resolution).unwrap_or("no reason was given");
            ask_about_drop(&run.open(&desk.root)?, id, reason)?;
        }
        Some(now) if !spare::has_lost_something(&project, &now) => {}
        now => {
            let path = now.as_ref().map(Item::path);
            spare::restore(&project, id, path)?.inspect(|words| run.watcher.say(words));
            damaged.push("its work file");
        }
    }
    put_node_back(&run.open(&desk.root)?, id)?;
    restore_others(run, desk, &project)?;
    if damaged.is_empty() {
        return Ok(is_rebasing(&repo).then(|| {
            "A `git rebase` is unfinished in its worktree; `git rebase --abort` there ends it."
                .to_owned()
        }));
    }
    let files = text::some_of(&damaged, 2);
    Ok(Some(format!("It left {files} unreadable or with less on record, so that was put back.")))
}

/// A node that was written by hand moves nothing, and one that the route lacks would stop every move.
fn put_node_back(project: &Project, id: &ItemId) -> Result<()> {
    let mut edit = project.begin_edit()?;
    let mut item = claims::find_locked(&edit, id)?;
    let Some(in_force) = item.node().filter(|_| item.hand_edited_node().is_some()) else {
        return Ok(());
    };
    item.set(Key::CurrentNode, in_force)?;
    claims::save(&mut edit, &mut item)?;
    edit.commit()
}

fn ask_about_drop(project: &Project, id: &ItemId, reason: &str) -> Result<()> {
    let question = format!(
        "Its agent would drop it: {reason}. Any answer keeps it, and `sprag drop {id} --reason R` ends it."
    );
    // Its spare may have been cleaned away, and the drop must still not pass for a person's.
    if !project.find(id)?.is_open() {
        moves::amend(project, id, "Only a person drops an item of a run.")?;
    }
    match moves::start(project, Some(id), Starting::default()) {
        Ok(_) => moves::park(project, id, &question).map(drop),
        // The session may have left it blocked, and then it waits as it is.
        Err(error) if error.kind == Kind::Refused => {
            decisions::ask(project, id, question).map(drop)
        }
        Err(error) => Err(error),
    }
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
