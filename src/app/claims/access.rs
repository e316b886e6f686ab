//! Refuses a caller who may not start or move an item, because another holds it.

use super::elsewhere::{further_elsewhere, work_elsewhere};
use crate::app::project::{Channel, Project};
use crate::cycle::runs::Seat;
use crate::error::{Code, Error, Result};
use crate::store::git;
use crate::store::repo::Repo;
use crate::work::claims::Claim;
use crate::work::copies::{OtherCopy, is_item_branch};
use crate::work::fields::Status;
use crate::work::item::Item;

/// How `start` treats a claim that is there already.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Claiming {
    /// The caller named the item, and may hold it already.
    Named,
    /// The caller wants any free item. Callers without names would otherwise all get the same one.
    Free,
    /// The caller carries on with what an earlier session left in this worktree.
    Inherit,
    /// The caller takes it from whoever has it.
    Take,
}

pub fn held_by_another(project: &Project, claim: &Claim) -> Error {
    let (id, holder) = (&claim.id, &claim.holder);
    let is_runs = || git::current_branch(&claim.worktree).as_deref().is_some_and(is_item_branch);
    if !project.caller.is_agent() && is_runs() {
        let message = format!("{id} is held by {holder} in {}", claim.worktree.display());
        return Error::refused(Code::Claimed, message).hint(format!(
            "to send it back, run `sprag reject {id} --reason R`; to work on it yourself, `sprag start {id} --take`"
        ));
    }
    let (place, go_there) = match Repo::at(&claim.worktree)
        .filter(|there| there.root != project.repo.root)
    {
        Some(there) => (
            format!(" in {}", there.root.display()),
            format!("if it is yours, work there, as in `{} check {id}`; else ", there.sprag_here()),
        ),
        None => Default::default(),
    };
    let hint = format!(
        "{go_there}run `sprag start` for another item; if that holder has stopped, `sprag start {id} --take`"
    );
    Error::refused(Code::Claimed, format!("{id} is held by {holder}{place}"))
        .hint(hint)
        .detail("holder", holder)
}

/// Refuses a caller who may not move the item. A lapsed claim of another worktree still says
/// that the latest state is there, so only `start` takes it over.
pub fn require_access(project: &Project, item: &Item) -> Result<()> {
    match project.claims().stored.get(&item.id) {
        Some(claim) if !project.claims().may_work_on(&claim) => {
            Err(held_by_another(project, &claim))
        }
        Some(claim) if claim.worktree == project.repo.root => Ok(()),
        Some(claim) if claim.worktree.exists() => {
            let hint = format!("its lease has run out; `sprag start {}` takes it", item.id);
            Err(held_by_another(project, &claim).hint(hint))
        }
        _ => work_elsewhere(project, item)
            .map_or(Ok(()), |copy| Err(further_elsewhere(&copy, "start"))),
    }
}

/// Refuses a caller who may not start the item.
pub fn require_claimable(project: &Project, item: &Item, claiming: Claiming) -> Result<()> {
    project.claims().stored.refuse_newer(&item.id)?;
    match (claiming, project.claims().live(&item.id)) {
        (Claiming::Take, _) => Ok(()),
        (Claiming::Inherit, Some(claim)) if claim.worktree == project.repo.root => Ok(()),
        (Claiming::Named, Some(claim)) if project.claims().holds(&claim) => Ok(()),
        (_, Some(claim)) => Err(held_by_another(project, &claim)),
        (_, None) => match work_elsewhere(project, item) {
            Some(copy) if !can_be_brought_here(&copy, claiming) => {
                Err(further_elsewhere(&copy, "start"))
            }
            _ => Ok(()),
        },
    }
}

/// An agent in a run moves no other item. That would land unseen in its own item's commit, and
/// without the checks that the run makes of each.
pub fn require_item_of_session(project: &Project, item: &Item) -> Result<()> {
    let is_agents = project.caller.is_agent() && project.caller.channel != Channel::Run;
    let own = is_agents.then(|| Seat::of(&project.repo)?.item).flatten();
    match own.filter(|own| *own != item.id) {
        None => Ok(()),
        Some(own) => Err(Error::refused(Code::Claimed, format!("this session is for {own} alone"))
            .hint(format!("leave {} to the run, which gives it a session of its own", item.id))),
    }
}

/// `start` takes unfinished work over from another worktree. What is parked there has to be named.
fn can_be_brought_here(copy: &OtherCopy, claiming: Claiming) -> bool {
    let status = copy.contents.summary.status;
    let is_free = status == Status::Active || (status.is_open() && claiming != Claiming::Free);
    is_free && copy.place.worktree.is_some()
}
