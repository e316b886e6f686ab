//! What a command says when the item that it is given is further on somewhere else.

use super::furthest::{Everywhere, further_copy};
use crate::app::project::Project;
use crate::error::{Code, Error, Result};
use crate::store::text;
use crate::work::copies::{LANDING_BRANCH, OtherCopy, is_item_branch};
use crate::work::course::Course;
use crate::work::fields::Status;
use crate::work::item::Item;

/// This worktree's copy of an item. The error for one that is only elsewhere says where.
pub fn find_here(project: &Project, name: &str) -> Result<Item> {
    let error = match project.find(name) {
        Err(error) if error.code == Code::NotFound => error,
        found => return found,
    };
    let Ok(everywhere) = Everywhere::read(project) else { return Err(error) };
    let Some(copy) = everywhere.named(name) else { return Err(error) };
    let message = format!("{} is not in this checkout, but {}", copy.id(), copy.place);
    // A run may be at work on an item that a merge of its branch would bring.
    let mut copies = everywhere.ranked(copy.id()).into_iter().filter_map(|ranked| ranked.other);
    let to_merge =
        copies.find(|other| other.has_landed() && copy.place.worktree.is_some()).unwrap_or(copy);
    Err(Error { message, ..error.hint(ways_to(copy, "show", to_merge)) })
}

/// The further copy, if it has moved on or was parked, and is not only richer in notes.
pub fn work_elsewhere(project: &Project, item: &Item) -> Option<OtherCopy> {
    further_copy(project, item)
        .filter(|copy| copy.contents.course.has_more_work_than(&Course::of(item)))
}

pub fn warn_of_older_copy(project: &Project, item: &Item) {
    // A run's copy of a deferral outranks the item that is taken up again, until the next run.
    let is_only_deferred = |copy: &OtherCopy| {
        copy.contents.course.is_deferred && work_elsewhere(project, item).is_none()
    };
    if let Some(copy) = further_copy(project, item).filter(|copy| !is_only_deferred(copy)) {
        let (id, place, state) = (&item.id, &copy.place, state_of(&copy));
        let is_in_run = copy.is_in_run() && !project.caller.is_agent();
        let next = if is_in_run { "; the next run from here takes your changes there" } else { "" };
        project.warn(format!(
            "this is an older copy of {id}; its work is {place}, where it is {state}{next}"
        ));
    }
}

/// The command that does `verb` where the item is being worked on, if that is another worktree.
pub fn command_there(project: &Project, item: &Item, verb: &str) -> Option<String> {
    let there = further_copy(project, item)?.worktree()?;
    Some(format!("{} {verb} {}", there.sprag_here(), item.id))
}

/// Refuses to act on an old copy of an item that is being worked on in another worktree.
pub fn require_own_copy(project: &Project, item: &Item, verb: &str) -> Result<()> {
    let is_held = project.claims().live(&item.id).is_some();
    let further = if is_held { further_copy(project, item) } else { work_elsewhere(project, item) };
    let Some(copy) = further else { return Ok(()) };
    let there = match copy.worktree() {
        Some(there) if is_held => there,
        _ => return Err(further_elsewhere(&copy, verb)),
    };
    let message =
        format!("{} is being worked on {}, where it is {}", item.id, copy.place, state_of(&copy));
    Err(Error::refused(Code::Claimed, message).hint(format!(
        "read it there, and run `{} {verb} {}`",
        there.sprag_here(),
        item.id
    )))
}

/// The refusal to do `verb` to this worktree's copy.
pub fn further_elsewhere(copy: &OtherCopy, verb: &str) -> Error {
    let afresh = format!("if that work was abandoned, run `sprag start {} --take`", copy.id());
    if copy.contents.course.has_ended {
        return Error::refused(Code::ClosedElsewhere, describe(copy))
            .hint(format!("{}; {afresh}", merge_step(copy)));
    }
    let last_resort = match copy.place.worktree {
        Some(_) => format!("`sprag start {}` brings its work here", copy.id()),
        None => afresh,
    };
    Error::refused(Code::BegunElsewhere, describe(copy))
        .hint(format!("{}; {last_resort}", ways_to(copy, verb, copy)))
}

pub fn amend_elsewhere(copy: &OtherCopy) -> Error {
    if !copy.contents.course.has_ended && copy.has_landed() {
        return Error::refused(Code::BegunElsewhere, describe(copy)).hint(format!(
            "{}; to undo a rejection, then `git revert` its commit",
            merge_step(copy)
        ));
    }
    if !copy.contents.course.has_ended {
        return further_elsewhere(copy, "start");
    }
    if copy.has_landed() {
        let or = match copy.contents.summary.status {
            Status::Complete => ", or ask for the change in `sprag serve`",
            _ => "",
        };
        return Error::refused(Code::ClosedElsewhere, describe(copy))
            .hint(format!("{} first{or}", merge_step(copy)));
    }
    Error::refused(Code::ClosedElsewhere, describe(copy)).hint(format!(
        "run `{} amend {} --reason R`",
        copy.sprag_there(),
        copy.id()
    ))
}

/// Says which of an item's blockers are under way elsewhere, or only wait to be merged.
pub fn warn_of_blockers_elsewhere(project: &Project, name: &str) -> Result<()> {
    let (item, everywhere) = (project.find(name)?, Everywhere::read(project)?);
    for blocker in project.catalog()?.surroundings(&item)?.open_blockers(&item.id).iter().take(5) {
        match everywhere.further(&blocker.id) {
            Some(copy) if copy.contents.course.has_ended => {
                project.warn(format!("{}; {}", describe(copy), merge_step(copy)));
            }
            Some(copy) => project.warn(describe(copy)),
            None => {}
        }
    }
    Ok(())
}

/// Where the copy is, and how it stands there.
pub fn describe(copy: &OtherCopy) -> String {
    let (id, place) = (copy.id(), &copy.place);
    if !copy.contents.course.has_ended {
        return format!("{id} is {} {place}", state_of(copy));
    }
    let is_dropped = copy.contents.summary.status == Status::Archived;
    let mut words = format!("{id} was {}", if is_dropped { "dropped" } else { "closed" });
    // A person may drop what another owns.
    if let Some(owner) = copy.contents.summary.owner.as_ref().filter(|_| !is_dropped) {
        words += &format!(" by {owner}");
    }
    if let Some(branch) = &place.branch {
        words += &format!(" on branch {branch}");
    }
    if let Some(root) = &place.worktree {
        words += &format!(" in {}", root.display());
    }
    words + ", which is not merged here"
}

pub fn merge_step(copy: &OtherCopy) -> String {
    // An item's own branch in a run holds code that nothing has verified.
    if copy.is_in_run() {
        return match copy.contents.course.parked_on {
            _ if copy.contents.summary.status == Status::Archived => {
                "run `sprag run`, which lands that record".to_owned()
            }
            Some(_) => "do what `sprag inbox` says of it, and run `sprag run`".to_owned(),
            None => "run `sprag run`, which carries on with it".to_owned(),
        };
    }
    // Git would not overwrite work files that are not committed.
    if copy.has_landed() {
        return format!("run `sprag commit-backlog && git merge {LANDING_BRANCH}`");
    }
    let first = if copy.blob.is_some() { "" } else { "once it is committed there, " };
    let merge = format!("{first}run `git merge {}`", text::shell_quote(copy.place.revision()));
    let is_fetched_from_run =
        copy.place.revision().split_once('/').is_some_and(|(_, name)| is_item_branch(name));
    if is_fetched_from_run && !copy.contents.course.has_ended {
        format!("{merge}, which brings a run's unverified code")
    } else {
        merge
    }
}

fn ways_to(copy: &OtherCopy, verb: &str, to_merge: &OtherCopy) -> String {
    let merge = merge_step(to_merge);
    match copy.worktree() {
        Some(there) => {
            format!("work there, as in `{} {verb} {}`; or {merge}", there.sprag_here(), copy.id())
        }
        None => merge,
    }
}

fn state_of(copy: &OtherCopy) -> String {
    match &copy.contents.course {
        course if course.has_ended => "closed".to_owned(),
        course if course.parked_on.is_some() => "parked".to_owned(),
        _ => format!("in {}", copy.contents.summary.place()),
    }
}
