//! Claims as the caller meets them: who may move an item, and which items are under way here.

use std::collections::HashMap;

use super::App;
use super::transition::{Journey, Transition, with_gate};
use crate::error::{Error, Result};
use crate::store::lock::Lock;
use crate::store::repo::Repo;
use crate::work::claims::{CLAIM_VERSION, Claim, Claims};
use crate::work::fields;
use crate::work::item::Item;
use crate::work::remote_claims::Standing;

/// How `start` treats a claim that is there already.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Claiming {
    /// The caller named the item, and may hold it already.
    Named,
    /// The caller wants any free item. Callers without names would otherwise all get the same one.
    Free,
    /// The caller takes it from whoever has it.
    Take,
}

impl App {
    pub fn claims(&self) -> Claims {
        Claims::of(&self.repo)
    }

    pub(super) fn claims_here(&self) -> Vec<Claim> {
        self.claims().all().into_iter().filter(|claim| claim.worktree == self.repo.root).collect()
    }

    /// Stores what `revise` makes of this worktree's claims. The lock is taken only if it changes any.
    pub(super) fn revise_claims(&self, revise: impl Fn(&Claim) -> Option<Claim>) -> Result<()> {
        let revised = || self.claims_here().iter().filter_map(&revise).collect::<Vec<_>>();
        if revised().is_empty() {
            return Ok(());
        }
        let _lock = self.lock()?;
        revised().iter().try_for_each(|claim| self.claims().put(claim).map(drop))
    }

    pub fn live_claim(&self, id: &str) -> Option<Claim> {
        self.claims().get(id).filter(|claim| claim.is_live(self.now(), self.config.claims.lease.0))
    }

    /// Who holds the item, here or, as last heard, on another machine.
    pub fn holder_of(&self, id: &str) -> Option<String> {
        let local = self.live_claim(id).map(|claim| claim.holder);
        local.or_else(|| Some(self.last_heard(id)?.live_holder(self.now())?.to_owned()))
    }

    /// [`Self::holder_of`] for every held item, by key.
    pub(super) fn holders(&self) -> HashMap<String, String> {
        let remote = self.all_last_heard().into_iter().filter_map(|sighting| {
            let holder = sighting.live_holder(self.now())?.to_owned();
            Some((fields::key(&sighting.record.id), holder))
        });
        let is_live = |claim: &Claim| claim.is_live(self.now(), self.config.claims.lease.0);
        let local = self.claims().all().into_iter().filter(is_live);
        remote.chain(local.map(|claim| (fields::key(&claim.id), claim.holder))).collect()
    }

    /// A person at the terminal, or an agent whose client tells no session.
    fn is_anonymous(&self) -> bool {
        self.caller.label.is_none() && self.caller.session().is_none()
    }

    pub fn holds(&self, claim: &Claim) -> bool {
        let same_session = self.caller.label.is_none()
            && claim.session.is_some()
            && claim.session.as_deref() == self.caller.session();
        claim.worktree == self.repo.root && (same_session || claim.holder == self.actor())
    }

    /// Within a worktree, a person and an agent work on one item together.
    pub fn may_work_on(&self, claim: &Claim) -> bool {
        let is_shared =
            claim.worktree == self.repo.root && (claim.anonymous || self.is_anonymous());
        is_shared || self.holds(claim) || !claim.is_live(self.now(), self.config.claims.lease.0)
    }

    pub(super) fn held_by_another(&self, claim: &Claim) -> Error {
        let (id, holder) = (&claim.id, &claim.holder);
        let (place, go_there) =
            match Repo::at(&claim.worktree).filter(|there| there.root != self.repo.root) {
                Some(there) => (
                    format!(" in {}", there.root.display()),
                    format!(
                        "if it is yours, work there, as in `{} check {id}`; else ",
                        there.sprag_here()
                    ),
                ),
                None => Default::default(),
            };
        let hint = format!(
            "{go_there}run `sprag start` for another item; if that holder has stopped, `sprag start {id} --take`"
        );
        Error::refused("claimed", format!("{id} is held by {holder}{place}"))
            .hint(hint)
            .detail("holder", holder)
    }

    /// Refuses a caller who may not move the item. A lapsed claim of another worktree still says
    /// that the latest state is there, so only `start` takes it over.
    pub(super) fn require_access(&self, item: &Item) -> Result<()> {
        match self.claims().get(&item.id) {
            Some(claim) if !self.may_work_on(&claim) => Err(self.held_by_another(&claim)),
            Some(claim) if claim.worktree == self.repo.root => Ok(()),
            Some(claim) if claim.worktree.exists() => {
                let hint = format!("its lease has run out; `sprag start {}` takes it", item.id);
                Err(self.held_by_another(&claim).hint(hint))
            }
            _ => self.require_not_closed_elsewhere(item),
        }
    }

    /// Refuses a caller who may not start the item.
    pub(super) fn require_claimable(&self, item: &Item, claiming: Claiming) -> Result<()> {
        self.claims().refuse_newer(&item.id)?;
        match (claiming, self.live_claim(&item.id)) {
            (Claiming::Take, _) => {
                self.warn_of_older_copy(item);
                Ok(())
            }
            (Claiming::Named, Some(claim)) if self.holds(&claim) => Ok(()),
            (_, Some(claim)) => Err(self.held_by_another(&claim)),
            (_, None) => self.require_not_closed_elsewhere(item),
        }
    }

    /// Counts the caller's use of an item as a sign of life. A failure only shortens the lease.
    pub(super) fn keep_alive(&self, _lock: &Lock, item: &Item) {
        let is_own = |claim: &Claim| {
            self.holds(claim) || (claim.anonymous && claim.worktree == self.repo.root)
        };
        // Each step of one command comes here, and replacing a file is slow.
        let is_due = |claim: &Claim| self.now().duration_since(claim.renewed).as_millis() > 200;
        if let Some(claim) = self.claims().get(&item.id).filter(is_own).filter(is_due) {
            let _ = self.claims().put(&Claim { renewed: self.now().max(claim.renewed), ..claim });
        }
    }

    /// Renews the caller's lease, here and on the remote, for a command that only reads the item.
    pub(super) fn show_life(&self, item: &Item) {
        let is_own = self.claims().get(&item.id).is_some_and(|claim| self.holds(&claim));
        if is_own && let Ok(lock) = self.lock() {
            self.keep_alive(&lock, item);
            drop(lock);
            if let Err(error) = self.confirm_on_remote(item) {
                self.warn(error.message);
            }
        }
    }

    /// Renews the item's claim, which becomes the caller's if it `takes` it or nobody holds it.
    pub(super) fn claim(&self, _lock: &Lock, item: &mut Item, takes: bool) -> Result<()> {
        let (now, path) = (self.now(), item.path().to_owned());
        let claim = match self.live_claim(&item.id).filter(|claim| !takes || self.holds(claim)) {
            Some(claim) => Claim { renewed: now, path, ..claim },
            None => Claim {
                version: CLAIM_VERSION,
                id: item.id.clone(),
                path,
                holder: self.actor().to_owned(),
                session: self.caller.session().map(str::to_owned),
                anonymous: self.is_anonymous(),
                worktree: self.repo.root.clone(),
                since: now,
                renewed: now,
            },
        };
        if item.doc.field("owner") != Some(&claim.holder) {
            item.doc.set("owner", claim.holder.as_str())?;
        }
        if !self.claims().put(&claim)? {
            self.warn("other worktrees cannot see this claim, since their shared folder is read-only here; start items through MCP");
        }
        Ok(())
    }

    /// Gives the item up where it stands.
    pub fn release(&self, name: &str) -> Result<Transition> {
        let lock = self.lock()?;
        let mut item = self.find_locked(&lock, name)?;
        if let Some(claim) = self.claims().get(&item.id) {
            // A person may free an item from an agent that has gone.
            if !self.may_work_on(&claim) && (self.caller.is_agent() || self.caller.label.is_some())
            {
                return Err(with_gate(self.held_by_another(&claim)));
            }
        } else if item.is_open() {
            self.warn(format!("{} was not claimed", item.id));
        }
        if item.is_open() {
            if item.doc.field("owner").is_some() {
                item.doc.set("owner", serde_json::Value::Null)?;
            }
            // With nothing changed yet, whoever resumes it measures from the tree of that day.
            let is_here =
                self.claims().get(&item.id).is_some_and(|claim| claim.worktree == self.repo.root);
            if is_here && self.changes_of(&item).is_ok_and(|changes| changes.is_empty()) {
                item.update_evidence(|evidence| evidence.base = None)?;
            }
            self.save(&lock, &mut item)?;
        }
        self.claims().remove(&item.id)?;
        if item.is_open() {
            self.queue_for_remote(&item.id, Standing::Released)?;
        }
        drop(lock);
        self.send_queued();
        self.conclude(&item, Journey::default())
    }

    /// Ends the claim on an item that has just been closed or dropped, and tells the other
    /// worktrees and machines, whose copies still say that it is open.
    pub(super) fn end_claim(&self, _lock: &Lock, item: &Item) {
        let told = crate::work::elsewhere::announce(&self.repo, item, self.actor());
        let queued = self.queue_for_remote(&item.id, Standing::Closed);
        for error in
            [told, queued, self.claims().remove(&item.id)].into_iter().filter_map(Result::err)
        {
            self.warn(error.message);
        }
    }

    /// The open items that are claimed in this worktree, the latest renewed first.
    pub fn items_here(&self) -> Vec<(Claim, Item)> {
        let load = |claim: Claim| {
            let at_path = Item::load(&self.repo, &claim.path)
                .ok()
                .flatten()
                .filter(|item| item.id.eq_ignore_ascii_case(&claim.id));
            let item = at_path.or_else(|| self.find(&claim.id).ok()).filter(Item::is_open)?;
            Some((claim, item))
        };
        self.claims()
            .all()
            .into_iter()
            .filter(|claim| claim.worktree == self.repo.root)
            .filter_map(load)
            .collect()
    }

    /// What the caller is working on here.
    pub fn current_items(&self) -> Result<Vec<Item>> {
        let mut here = self.items_here();
        here.retain(|(claim, _)| self.may_work_on(claim));
        self.foremost(here)
    }

    /// The best placed of these: unblocked before blocked, then the caller's own before shared ones.
    pub(super) fn foremost(&self, claimed: Vec<(Claim, Item)>) -> Result<Vec<Item>> {
        if claimed.len() < 2 {
            return Ok(claimed.into_iter().map(|(_, item)| item).collect());
        }
        let mut ranked = Vec::new();
        for (claim, item) in claimed {
            ranked.push(((self.is_blocked(&item)?, !self.holds(&claim)), item));
        }
        let best = ranked.iter().map(|(rank, _)| *rank).min();
        Ok(ranked
            .into_iter()
            .filter(|(rank, _)| Some(*rank) == best)
            .map(|(_, item)| item)
            .collect())
    }

    pub fn is_blocked(&self, item: &Item) -> Result<bool> {
        Ok(!self.catalog()?.surroundings(item)?.open_blockers(&item.id).is_empty())
    }
}
