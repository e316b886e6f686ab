//! Items that are further on in another worktree or on another branch than their copy here says.

use serde::Serialize;

use crate::app::project::Project;
use crate::error::{Code, Error, Result};
use crate::store::repo::Repo;
use crate::store::text;
use crate::work::elsewhere::{self, Closing};
use crate::work::history;
use crate::work::id::ItemId;
use crate::work::item::Item;

/// The other worktree in which an item is being worked on, or was closed. Its copy is newer than this one's.
#[derive(Debug, Clone, Serialize)]
pub struct HeldIn {
    pub worktree: String,
    /// Where the item stands there.
    pub place: String,
}

pub fn held_in(project: &Project, id: &ItemId) -> Option<(Repo, HeldIn)> {
    let claim = project.claims().live(id).filter(|claim| claim.worktree != project.repo.root)?;
    let there = Repo::at(&claim.worktree)?;
    let copy = Item::load(&there, &claim.path).ok()??;
    let place = history::place_label(copy.node().as_deref(), copy.phase().as_deref());
    Some((there, HeldIn { worktree: claim.worktree.display().to_string(), place }))
}

pub fn warn_of_older_copy(project: &Project, item: &Item) {
    if let Some((_, HeldIn { worktree, place })) = held_in(project, &item.id) {
        project.warn(format!(
            "this is an older copy of {}; its work is in {worktree}, where it is in {place}",
            item.id
        ));
    }
}

/// The command that does `verb` where the item is being worked on, if that is another worktree.
pub fn command_there(project: &Project, item: &Item, verb: &str) -> Option<String> {
    held_in(project, &item.id)
        .map(|(there, _)| format!("{} {verb} {}", there.sprag_here(), item.id))
}

/// Refuses to act on an old copy of an item that is being worked on in another worktree.
pub fn require_own_copy(project: &Project, item: &Item, verb: &str) -> Result<()> {
    let Some((there, HeldIn { worktree, place })) = held_in(project, &item.id) else {
        return Ok(());
    };
    Err(Error::refused(
        Code::Claimed,
        format!("{} is being worked on in {worktree}, where it is in {place}", item.id),
    )
    .hint(format!("read it there, and run `{} {verb} {}`", there.sprag_here(), item.id)))
}

fn closing_of(project: &Project, item: &Item) -> Option<Closing> {
    elsewhere::closings(&project.repo, &project.config.paths.work, &[(&item.id, item.path())])
        .remove(&item.id)
}

pub fn require_not_closed_elsewhere(project: &Project, item: &Item) -> Result<()> {
    let Some(closing) = closing_of(project, item) else { return Ok(()) };
    Err(Error::refused(Code::ClosedElsewhere, describe(&closing)).hint(format!(
        "{}; if that work was abandoned, run `sprag start {} --take`",
        fetch_step(&closing),
        item.id
    )))
}

/// Says which of an item's blockers are under way elsewhere, or only wait to be merged.
pub fn warn_of_blockers_elsewhere(project: &Project, name: &str) -> Result<()> {
    let item = project.find(name)?;
    for blocker in project.catalog()?.surroundings(&item)?.open_blockers(&item.id).iter().take(5) {
        if let Some((_, HeldIn { worktree, place })) = held_in(project, &blocker.id) {
            project.warn(format!("{} is in {place} in {worktree}", blocker.id));
        } else if let Some(closing) =
            project.find(&blocker.id).ok().and_then(|it| closing_of(project, &it))
        {
            project.warn(format!("{}; {}", describe(&closing), fetch_step(&closing)));
        }
    }
    Ok(())
}

pub fn describe(closing: &Closing) -> String {
    let mut words = format!("{} was closed", closing.id);
    words.extend(closing.by.iter().map(|name| format!(" by {name}")));
    words.extend(closing.branch.iter().map(|name| format!(" on branch {name}")));
    words.extend(closing.worktree.iter().map(|path| format!(" in {}", path.display())));
    words + ", which is not merged here"
}

pub fn fetch_step(closing: &Closing) -> String {
    let source = closing.branch.as_deref().map_or_else(|| "COMMIT".to_owned(), text::shell_quote);
    let first = if closing.is_committed { "" } else { "once it is committed there, " };
    format!("{first}run `git merge {source}`")
}
