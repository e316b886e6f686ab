//! `start` on an item that was left unfinished in another worktree: its work file, documents,
//! code and follow-ups are copied here. Nothing there is touched, and nothing that was changed here is overwritten.

use serde_json::Value;

use super::aside;
use crate::app::claims;
use crate::app::project::{Edit, Project};
use crate::error::{Code, Error, Result};
use crate::store::{git, text};
use crate::work::catalog::Selection;
use crate::work::copies::{LANDING_BRANCH, OtherCopy};
use crate::work::id::ItemId;
use crate::work::item::Item;
use crate::work::key::Key;
use crate::work::merge::{Merger, Sides, lines};
use crate::work::protection;

/// Makes `item` the copy from the other worktree. The caller saves it, or rolls the edit back.
pub fn take_over(edit: &mut Edit<'_>, item: &mut Item, copy: &OtherCopy) -> Result<()> {
    let project = edit.project;
    if copy.contents.course.has_ended || copy.place.worktree.is_none() {
        return Err(claims::further_elsewhere(copy, "start"));
    }
    if project.repo.unlinked_worktrees().iter().any(|it| copy.place.worktree.as_ref() == Some(it)) {
        let message =
            format!("{}, and git has lost its link to that folder", claims::describe(copy));
        return Err(Error::refused(Code::BegunElsewhere, message).hint("run `git worktree repair`"));
    }
    let taken = copy_here(edit, item, copy).map_err(|cause| {
        let (id, there) = (copy.id(), copy.sprag_there());
        Error::refused(Code::BegunElsewhere, format!("{}, and cannot be brought here: {cause}", claims::describe(copy)))
            .hint(format!("work there, with `{there} start {id}`; to begin afresh here, run `sprag start {id} --take`"))
    })?;
    *item = taken;
    project.warn(format!(
        "{}; its work is copied here, and what is left there is now out of date",
        claims::describe(copy)
    ));
    Ok(())
}

fn copy_here(edit: &mut Edit<'_>, own: &Item, copy: &OtherCopy) -> Result<Item> {
    let project = edit.project;
    let gone = || Error::refused(Code::ChangedMeanwhile, "it has gone meanwhile");
    let there = Project::in_worktree(&copy.worktree().ok_or_else(gone)?, &project.caller)?;
    let theirs = copy.load(&project.repo).ok_or_else(gone)?;
    let fork = git::commit(&project.repo.root, &copy.place.commit)
        .and_then(|tip| git::fork_point(&project.repo.root, &tip));
    let at_fork = |path: &str| git::file_at(&project.repo.root, fork.as_ref()?, path);

    copy_filed_items(edit, &there, &theirs.id)?;
    if let Some(blocker) = theirs.blocked_by().iter().find(|id| project.find(id).is_err()) {
        return Err(Error::refused(Code::Blocked, format!("its blocker {blocker} is only there")));
    }
    let is_older_text = has_nothing_new(own, &theirs).then(|| own.doc.text().to_owned());
    let base = is_older_text.or_else(|| at_fork(own.path())).or_else(|| at_fork(theirs.path()));
    set_older_work_aside(edit, own)?;
    merge_into(edit, own.path(), base, theirs.doc.text())?;
    let documents = there.workspace.documents(there.position(&theirs)?.route, &theirs).all();
    for (_, path) in documents
        .iter()
        .filter(|(_, path)| project.config.paths.is_own(path) && path != theirs.path())
    {
        there.repo.contained(path)?;
        if let Some(text) = there.repo.read(path)? {
            // A document here that went there with an earlier hand-over has been worked on since.
            let was_handed_over =
                own.history().len() > 1 && theirs.evidence().handovers > own.evidence().handovers;
            if was_handed_over && project.repo.read(path)?.is_some_and(|ours| ours != text) {
                keep_as_old(edit, path)?;
            }
            merge_into(edit, path, at_fork(path), &text)?;
        }
    }
    project.catalog()?.reread(&[own.path()])?;
    let mut item = project.find(&own.id)?;
    copy_code(edit, &there, &theirs, &mut item)?;
    item.update_evidence(|evidence| {
        evidence.handovers = Some(copy.contents.course.handovers.saturating_add(1))
    })?;
    Ok(item)
}

/// The follow-ups and children of `id` that were filed there would be lost with that worktree.
fn copy_filed_items(edit: &mut Edit<'_>, there: &Project, id: &ItemId) -> Result<()> {
    let (project, workflow) = (edit.project, there.workflow()?);
    let known_here = project.catalog()?.graph()?;
    let mut only_there = there.catalog()?.summaries(Selection::All)?;
    only_there.retain(|other| {
        known_here.status(&other.id).is_none()
            && git::file_at(&project.repo.root, LANDING_BRANCH, &other.path).is_none()
    });
    for summary in only_there {
        let filed = there.find(&summary.id)?;
        if ![filed.parent(), filed.spawned_by()].contains(&Some(id.clone())) {
            continue;
        }
        if filed.is_open() && !workflow.has_begun(&summary) && !project.repo.exists(filed.path()) {
            edit.write(filed.path(), filed.doc.text())?;
            project.catalog()?.reread(&[filed.path()])?;
        } else {
            project.warn(format!("{} was filed and begun there, and is not copied", filed.id));
        }
    }
    Ok(())
}

/// Whether all that `own` says, beside where it stands, is in `theirs` too.
fn has_nothing_new(own: &Item, theirs: &Item) -> bool {
    let moves_with_it =
        [Key::Owner, Key::Status, Key::CycleDocs, Key::Documents, Key::Parked, Key::LastUpdated];
    let their_fields = theirs.all_values();
    let is_kept = |name: &str, value: &Value| {
        let is_progress = name.parse().is_ok_and(|key: Key| {
            moves_with_it.contains(&key) || protection::progress_keys().any(|it| it == key)
        });
        let other = their_fields.get(name).unwrap_or(&Value::Null);
        let lists = value.as_array().zip(other.as_array());
        is_progress || value == other || lists.is_some_and(|(own, other)| other.starts_with(own))
    };
    let unticked = |item: &Item| item.doc.body().replace("[x]", "[ ]");
    let (body, their_body) = (unticked(own), unticked(theirs));
    own.all_values().iter().all(|(name, value)| is_kept(name, value))
        && body.lines().all(|line| their_body.contains(line))
}

/// For code that this worktree wrote for the item, before it went elsewhere or was dropped.
pub fn set_older_work_aside(edit: &mut Edit<'_>, own: &Item) -> Result<()> {
    let project = edit.project;
    if own.parking().is_some() || !project.workspace.was_started_here(own) {
        return Ok(());
    }
    let work = aside::find_work(project, own, &|_| true)?;
    if let Some(diff) = aside::take_out(edit, own, "OLDER", &work)?.diff {
        project.warn(format!("its older code here makes way, and is kept in {diff}"));
    }
    Ok(())
}

/// Moves a file out of the way of the other worktree's.
fn keep_as_old(edit: &mut Edit<'_>, path: &str) -> Result<()> {
    let file = edit.project.repo.contained(path)?;
    let bytes = std::fs::read(&file).map_err(|cause| Error::io("read", &file, &cause))?;
    let kept = format!("{path}.{}.old", text::digest(&bytes));
    edit.replace(&kept, &bytes)?;
    edit.project.warn(format!("{path} makes way, and is kept as {kept}"));
    edit.remove(path)
}

/// Code of another unfinished item would be committed with this one's.
pub fn warn_of_leftovers(project: &Project, started: &ItemId) -> Result<()> {
    let workflow = project.workflow()?;
    let mut begun = project.catalog()?.summaries(Selection::Begun)?;
    begun.retain(|other| other.id != *started && workflow.has_begun(other));
    for other in begun.iter().filter_map(|other| Item::load(&project.repo, &other.path).ok()?) {
        let is_held_here = project
            .claims()
            .stored
            .get(&other.id)
            .is_some_and(|it| it.worktree == project.repo.root);
        let is_from_here = project.workspace.was_started_here(&other);
        if is_held_here || !is_from_here {
            continue;
        }
        let left: Vec<String> = project.changes_of(&other)?.into_keys().collect();
        if left.is_empty() {
            continue;
        }
        let step = match claims::work_elsewhere(project, &other) {
            Some(copy) => format!("it went on {}, so keep that out of your commit", copy.place),
            None => format!("`sprag park {} --question Q` sets that aside", other.id),
        };
        project.warn(format!(
            "{} left its changes to {} here; {step}",
            other.id,
            text::some_of(&left, 4)
        ));
    }
    Ok(())
}

/// `base` is the file as it was when the two worktrees parted.
fn merge_into(edit: &mut Edit<'_>, path: &str, base: Option<String>, theirs: &str) -> Result<()> {
    let Some(ours) = edit.project.repo.read(path)? else { return edit.write(path, theirs) };
    let by_lines = |texts: Sides<&str>| lines::merge_lines(texts, MARKER_SIZE);
    let merger = Merger { by_lines: &by_lines, marker_size: MARKER_SIZE, is_index: false };
    let merged =
        merger.merge(Sides { base: base.as_deref().unwrap_or_default(), ours: &ours, theirs })?;
    if !merged.is_clean {
        return Err(Error::refused(Code::Changed, format!("{path} differs here")));
    }
    edit.write(path, &merged.text)
}

/// Only a clean merge is kept, so no marker is ever written.
const MARKER_SIZE: usize = 7;

fn copy_code(edit: &mut Edit<'_>, there: &Project, theirs: &Item, item: &mut Item) -> Result<()> {
    let project = edit.project;
    // A diff that is missing there stays pending here.
    let can_be_copied =
        |diff: &String| project.config.paths.is_own(diff) && there.repo.exists(diff);
    for diff in theirs.saved_diffs().into_iter().filter(can_be_copied) {
        let bytes = std::fs::read(there.repo.contained(&diff)?)
            .map_err(|cause| Error::io("read", &there.repo.path(&diff), &cause))?;
        if std::fs::read(project.repo.path(&diff)).is_ok_and(|ours| ours != bytes) {
            keep_as_old(edit, &diff)?;
        }
        edit.replace(&diff, &bytes)?;
    }
    if theirs.parking().is_some() {
        return Ok(());
    }
    let changes = if theirs.evidence().base.is_some() {
        there.own_changes(theirs)?.changes
    } else {
        Default::default()
    };
    let base = project.workspace.record_base(project.now())?;
    item.update_evidence(|evidence| evidence.base = Some(base))?;
    if !changes.is_empty() {
        project.workspace.copy_changes(edit, &there.workspace, &changes)?;
    }
    Ok(())
}
