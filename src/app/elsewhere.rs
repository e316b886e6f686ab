//! Items that are further on in another worktree or on another branch than their copy here says.

use std::collections::HashSet;

use super::App;
use super::item_view::{self, HeldIn, ItemView};
use crate::error::{Error, Result};
use crate::store::repo::Repo;
use crate::store::text;
use crate::work::elsewhere::{self, Closing};
use crate::work::fields;
use crate::work::item::Item;

impl App {
    fn held_in(&self, id: &str) -> Option<(Repo, HeldIn)> {
        let claim = self.live_claim(id).filter(|claim| claim.worktree != self.repo.root)?;
        let there = Repo::at(&claim.worktree)?;
        let copy = Item::load(&there, &claim.path).ok()??;
        let place = item_view::place(copy.node().as_deref(), copy.phase().as_deref());
        Some((there, HeldIn { worktree: claim.worktree.display().to_string(), place }))
    }

    pub(super) fn with_whereabouts(&self, mut view: ItemView) -> ItemView {
        if view.claimed_by.is_some() {
            view.held_in = self.held_in(&view.summary.id).map(|(_, held_in)| held_in);
        }
        view
    }

    /// Marks the open items that another worktree has closed.
    pub(super) fn mark_closed_in_worktrees(&self, items: &mut [ItemView]) {
        let closed = elsewhere::in_worktrees(&self.repo, &open_among(items));
        for item in items.iter_mut().filter(|_| !closed.is_empty()) {
            if let Some(there) =
                closed.get(&fields::key(&item.summary.id)).and_then(|it| it.worktree.as_ref())
            {
                item.held_in =
                    Some(HeldIn { worktree: there.display().to_string(), place: "closed".into() });
            }
        }
    }

    pub(super) fn warn_of_older_copy(&self, item: &Item) {
        if let Some((_, HeldIn { worktree, place })) = self.held_in(&item.id) {
            self.warn(format!(
                "this is an older copy of {}; its work is in {worktree}, where it is in {place}",
                item.id
            ));
        }
    }

    /// The command that does `verb` where the item is being worked on, if that is another worktree.
    pub(super) fn command_there(&self, item: &Item, verb: &str) -> Option<String> {
        self.held_in(&item.id)
            .map(|(there, _)| format!("{} {verb} {}", there.sprag_here(), item.id))
    }

    /// Refuses to act on an old copy of an item that is being worked on in another worktree.
    pub(super) fn require_own_copy(&self, item: &Item, verb: &str) -> Result<()> {
        let Some((there, HeldIn { worktree, place })) = self.held_in(&item.id) else {
            return Ok(());
        };
        Err(Error::refused(
            "claimed",
            format!("{} is being worked on in {worktree}, where it is in {place}", item.id),
        )
        .hint(format!(
            "read it there, and run `{} {verb} {}`",
            there.sprag_here(),
            item.id
        )))
    }

    fn closing_of(&self, item: &Item) -> Option<Closing> {
        elsewhere::closings(&self.repo, &self.config.paths.work, &[(&item.id, item.path())])
            .remove(&item.key())
    }

    pub(super) fn require_not_closed_elsewhere(&self, item: &Item) -> Result<()> {
        let Some(closing) = self.closing_of(item) else { return Ok(()) };
        Err(Error::refused("closed-elsewhere", describe(&closing)).hint(format!(
            "{}; if that work was abandoned, run `sprag start {} --take`",
            fetch_step(&closing),
            item.id
        )))
    }

    /// Says which of an item's blockers are under way elsewhere, or only wait to be merged.
    pub(super) fn warn_of_blockers_elsewhere(&self, name: &str) -> Result<()> {
        let item = self.find(name)?;
        for blocker in self.catalog()?.surroundings(&item)?.open_blockers(&item.id).iter().take(5) {
            if let Some((_, HeldIn { worktree, place })) = self.held_in(&blocker.id) {
                self.warn(format!("{} is in {place} in {worktree}", blocker.id));
            } else if let Some(closing) =
                self.find(&blocker.id).ok().and_then(|it| self.closing_of(&it))
            {
                self.warn(format!("{}; {}", describe(&closing), fetch_step(&closing)));
            }
        }
        Ok(())
    }

    /// Leaves out the items that another worktree, branch or machine has taken or closed.
    pub(super) fn retain_available(&self, items: &mut Vec<ItemView>) {
        if items.is_empty() {
            return;
        }
        let closings = elsewhere::closings(&self.repo, &self.config.paths.work, &open_among(items));
        let closed_remotely =
            self.all_last_heard().into_iter().filter(|seen| seen.is_closed_by_another());
        let closed: HashSet<String> = closed_remotely
            .map(|seen| fields::key(&seen.record.id))
            .chain(closings.keys().cloned())
            .collect();
        if !closed.is_empty() {
            items.retain(|item| !closed.contains(&fields::key(&item.summary.id)));
        }
        if let Some(closing) =
            closings.values().min_by_key(|it| &it.id).filter(|_| items.is_empty())
        {
            self.warn(format!("{}; {}", describe(closing), fetch_step(closing)));
        }
    }
}

/// The ID and path of each open item.
fn open_among(items: &[ItemView]) -> Vec<(&str, &str)> {
    let open = items.iter().map(|item| &item.summary).filter(|item| item.status.is_open());
    open.map(|item| (item.id.as_str(), item.path.as_str())).collect()
}

fn describe(closing: &Closing) -> String {
    let mut words = format!("{} was closed", closing.id);
    words.extend(closing.by.iter().map(|name| format!(" by {name}")));
    words.extend(closing.branch.iter().map(|name| format!(" on branch {name}")));
    words.extend(closing.worktree.iter().map(|path| format!(" in {}", path.display())));
    words + ", which is not merged here"
}

fn fetch_step(closing: &Closing) -> String {
    let source = closing.branch.as_deref().map_or_else(|| "COMMIT".to_owned(), text::shell_quote);
    let first = if closing.is_committed { "" } else { "once it is committed there, " };
    format!("{first}run `git merge {source}`")
}
