//! An item that a person reopened with a comment, and whose comment they have withdrawn. What its
//! agent has done or asked since is not wanted, so it closes again as it was.

use super::desk::Desk;
use super::shared::Run;
use super::{drafts, dropped, reopen};
use crate::app::claims;
use crate::app::decisions::is_withdrawal;
use crate::error::Result;
use crate::work::fields::Status;
use crate::work::item::Item;
use crate::work::journal::Entry;

/// Keeps the desk's work where nothing merges it, and gives the item a fresh desk, if that is due.
pub fn start_over(run: &Run<'_>, desk: &mut Desk) -> Result<()> {
    let worked = run.open(&desk.root)?.find(&desk.id)?;
    let withdrawals = withdrawals_in(&worked);
    if withdrawals.len() <= desk.withdrawals_seen || worked.status() == Status::Archived {
        return Ok(());
    }
    desk.withdrawals_seen = withdrawals.len();
    let on_branch = Item::at_commit(&desk.root, &run.tip()?, worked.path());
    if !on_branch.is_some_and(|it| is_called_off(&it, &worked)) {
        return desk.save(run);
    }
    if let Some(reference) = dropped::keep_work(run, desk)? {
        let (id, place) = (&desk.id, dropped::describe(run, &reference, &desk.id)?);
        run.watcher
            .say(&format!("{id}: what was done for the withdrawn comment is kept as {place}"));
    }
    drafts::withdraw(run, desk)?;
    desk.remove(run)?;
    let spent = desk.spent;
    *desk = Desk::new(run, &worked.id, worked.title(), desk.slot)?;
    (desk.spent, desk.withdrawals_seen) = (spent, withdrawals.len());
    desk.furnish(run)?;

    let project = run.open(&desk.root)?;
    let mut edit = project.begin_edit()?;
    let mut item = claims::find_locked(&edit, &desk.id)?;
    let open = item.requests();
    for withdrawal in withdrawals {
        if open.iter().any(|request| withdrawal.settles(&request.id)) {
            item.add_entry(withdrawal)?;
        }
    }
    reopen::keep_notes_of_people(&mut item, &worked)?;
    claims::save(&mut edit, &mut item)?;
    edit.commit()?;
    desk.record_spending(run, &project)
}

fn withdrawals_in(item: &Item) -> Vec<Entry> {
    let journal = item.journal();
    let withdraws = |entry: &&Entry| journal.iter().any(|request| is_withdrawal(entry, request));
    journal.iter().filter(withdraws).cloned().collect()
}

/// Whether only comments reopened the item, and its `worked` copy has them all withdrawn.
fn is_called_off(on_branch: &Item, worked: &Item) -> bool {
    let amendment = on_branch.history().into_iter().rfind(|visit| visit.amends);
    let is_for_comments = amendment.is_some_and(|it| reopen::own_reason(on_branch, &it).is_none());
    let (open, known, journal) = (on_branch.requests(), on_branch.journal(), worked.journal());
    let is_wanted = |request: &Entry| {
        request.change_to.is_some()
            && (open.contains(request) || !known.contains(request))
            && !journal.iter().any(|entry| is_withdrawal(entry, request))
    };
    on_branch.is_open() && is_for_comments && !open.is_empty() && !journal.iter().any(is_wanted)
}
