//! With `claims.remote` set, an item moves only while this clone holds it on the remote. The
//! network is used with the write lock released, and never by a hook.

use super::App;
use super::caller::Channel;
use super::holding::Claiming;
use crate::error::{Error, Result};
use crate::store::lock::Lock;
use crate::store::remote::Remote;
use crate::store::{branches, time};
use crate::work::catalog::Selection;
use crate::work::fields;
use crate::work::item::Item;
use crate::work::remote_claims::{
    Coordinator, Memory, RECORD_VERSION, Record, Sighting, Standing, clone_name, host,
};

impl App {
    fn remote_name(&self) -> Option<&str> {
        self.config.claims.remote.as_deref().map(str::trim).filter(|name| !name.is_empty())
    }

    /// The remote, if there is one and this caller may use the network.
    fn coordinator(&self) -> Result<Option<Coordinator<'_>>> {
        let is_online = !self.caller.offline && self.caller.channel != Channel::Hook;
        let Some(name) = self.remote_name().filter(|_| is_online) else { return Ok(None) };
        let clone = clone_name(&self.repo).map_err(|error| {
            error.hint("claims between machines need a writable .git; use MCP, or `--offline`")
        })?;
        let timeout = self.config.claims.timeout.0;
        let remote = Remote { repo: &self.repo, name, timeout, progress: &*self.progress };
        Ok(Some(Coordinator { remote, clone, now: self.now() }))
    }

    pub(super) fn last_heard(&self, id: &str) -> Option<Sighting> {
        self.remote_name().and_then(|_| Memory(&self.repo).heard(id))
    }

    pub(super) fn all_last_heard(&self) -> Vec<Sighting> {
        self.remote_name().map(|_| Memory(&self.repo).all_heard()).unwrap_or_default()
    }

    /// Keeps this clone's callers from telling the remote different things about one item.
    fn remote_turn(&self, id: &str, patience: std::time::Duration) -> Result<Lock> {
        Lock::named(&self.repo.shared_dir().join("remote/turns"), &fields::key(id), patience)
    }

    /// Runs `act`, which starts the item or (with no `claiming`) moves it, once the remote agrees.
    pub(super) fn coordinated<T>(
        &self,
        name: &str,
        claiming: Option<Claiming>,
        act: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        if self.remote_name().is_none() {
            return act();
        }
        let item = self.find(name)?;
        if !item.is_open() {
            return act();
        }
        let turn = self.remote_turn(&item.id, self.patience())?;
        match claiming {
            Some(claiming) => self.require_claimable(&item, claiming)?,
            None => self.require_access(&item)?,
        }
        self.hold_on_remote(&item, claiming)?;
        // A start keeps its turn until it has the local claim; a move may run tests for long.
        let turn = claiming.map(|_| turn);
        let outcome = act();
        drop(turn);
        self.send_queued();
        outcome
    }

    /// Asks again after a gate's commands, during which the item may have been taken.
    pub(super) fn confirm_on_remote(&self, item: &Item) -> Result<()> {
        if self.remote_name().is_none() {
            return Ok(());
        }
        let _turn = self.remote_turn(&item.id, self.patience())?;
        self.forget_files();
        self.require_access(item)?;
        self.hold_on_remote(item, None)
    }

    fn hold_on_remote(&self, item: &Item, claiming: Option<Claiming>) -> Result<()> {
        let takes = claiming == Some(Claiming::Take);
        let Some(coordinator) = self.coordinator()? else { return self.hold_offline(item, takes) };
        let mut record = self.claim_record(&item.id, Standing::Held, &coordinator.clone);
        if let Some(claim) = self.live_claim(&item.id).filter(|_| claiming.is_none()) {
            record.holder = claim.holder;
        }
        let swapped = coordinator.swap(&record, |current| {
            if let Some(refusal) =
                current.and_then(|seen| self.remote_refusal(seen)).filter(|_| !takes)
            {
                return Err(refusal);
            }
            if let Some(seen) =
                current.filter(|seen| !seen.is_own && seen.record.state == Standing::Held)
                && claiming.is_none()
            {
                // The latest state is in that clone, so only `start` takes a lapsed claim over.
                let hint = format!("its lease has run out; `sprag start {}` takes it", item.id);
                return Err(held_in_another_clone(&seen.record).hint(hint));
            }
            let own = current.filter(|seen| seen.is_own && seen.record.state == Standing::Held);
            if own.is_none() {
                // If no local claim follows, through a refusal or a crash, this gives it back.
                Memory(&self.repo)
                    .queue(&Record { state: Standing::Released, ..record.clone() })?;
            }
            let is_fresh = |seen: &Sighting| {
                seen.record.holder == record.holder
                    && seen.lease_left(self.now()) > Some(self.config.claims.lease.0 / 10 * 9)
            };
            Ok(!own.is_some_and(is_fresh))
        });
        if swapped.as_ref().is_err_and(|error| matches!(error.code, "claimed" | "closed-elsewhere"))
        {
            // The guard reads the local claim, and must stop letting its holder work.
            let _lock = self.lock()?;
            self.claims().remove(&item.id)?;
            Memory(&self.repo).unqueue(&item.id)?;
        }
        swapped
    }

    fn hold_offline(&self, item: &Item, takes: bool) -> Result<()> {
        let objection = self.last_heard(&item.id).and_then(|seen| self.remote_refusal(&seen));
        if let Some(refusal) = objection.filter(|_| !takes && self.live_claim(&item.id).is_none()) {
            return Err(refusal);
        }
        if self.caller.channel != Channel::Hook {
            self.warn(format!("offline: another machine may be working on {} too", item.id));
        } else if self.live_claim(&item.id).is_none() {
            return Err(Error::refused("unclaimed", format!("{} is not claimed", item.id))
                .hint(format!("run `sprag start {}`", item.id)));
        }
        Ok(())
    }

    /// Why another clone's record keeps this one from the item.
    fn remote_refusal(&self, seen: &Sighting) -> Option<Error> {
        let Record { id, holder, branch, .. } = &seen.record;
        if seen.is_closed_by_another() {
            let place =
                branch.as_ref().map(|name| format!(" on branch {name}")).unwrap_or_default();
            let message = format!("{id} was closed by {holder}{place} in another clone");
            return Some(Error::refused("closed-elsewhere", message).hint(format!(
                "pull that work once it is pushed; if it was abandoned, run `sprag start {id} --take`"
            )));
        }
        seen.live_holder(self.now())?;
        let left = time::show_duration(seen.lease_left(self.now())?);
        Some(held_in_another_clone(&seen.record).hint(format!(
            "run `sprag start` for another item; if that holder has stopped, wait {left} or run `sprag start {id} --take`"
        )))
    }

    fn claim_record(&self, id: &str, state: Standing, clone: &str) -> Record {
        Record {
            version: RECORD_VERSION,
            id: id.to_owned(),
            state,
            holder: self.actor().to_owned(),
            clone: clone.to_owned(),
            host: host(),
            branch: branches::current(&self.repo),
            at: self.now(),
            lease_seconds: self.config.claims.lease.0.as_secs().max(1),
        }
    }

    /// Notes the end of a claim, for this or a later command to tell the remote.
    pub(super) fn queue_for_remote(&self, id: &str, state: Standing) -> Result<()> {
        self.remote_name()
            .map_or(Ok(()), |_| Memory(&self.repo).queue(&self.claim_record(id, state, "")))
    }

    /// Tells the remote of the claims that have ended. What cannot be sent stays queued.
    pub(super) fn send_queued(&self) {
        let send_all = || {
            let Some(coordinator) = self.coordinator()? else { return Ok(()) };
            let queued = Memory(&self.repo).all_queued();
            let mut ids =
                queued.iter().map(|record| &record.id).filter(|id| fields::is_valid_id(id));
            ids.try_for_each(|id| self.send(&coordinator, id))
        };
        if let Err(error) = send_all() {
            self.warn(format!("{error}; a later command will tell it of ended claims"));
        }
    }

    fn send(&self, coordinator: &Coordinator<'_>, id: &str) -> Result<()> {
        // Whoever has the turn sends it when done.
        let Ok(_turn) = self.remote_turn(id, std::time::Duration::ZERO) else { return Ok(()) };
        let memory = Memory(&self.repo);
        let Some(queued) = memory.queued(id) else { return Ok(()) };
        let is_closed = queued.state == Standing::Closed;
        if is_closed || self.live_claim(id).is_none() {
            let record = Record { clone: coordinator.clone.clone(), ..queued.clone() };
            let sent = coordinator.swap(&record, |current| match current {
                Some(seen) if seen.is_own => Ok(is_closed || seen.record.state == Standing::Held),
                Some(seen) if is_closed => self.remote_refusal(seen).map_or(Ok(true), Err),
                _ => Ok(is_closed),
            });
            match sent {
                Err(error) if error.kind == crate::error::Kind::Environment => return Err(error),
                Err(error) => self.warn(format!("{id} was ended here, but {error}")),
                Ok(()) => {}
            }
        }
        // A close may have replaced it while it was being sent.
        let _lock = self.lock()?;
        let is_same =
            memory.queued(id).is_some_and(|now| (now.state, now.at) == (queued.state, queued.at));
        if is_same { memory.unqueue(id) } else { Ok(()) }
    }

    /// Hears who holds the open items. A board redraws too often to ask.
    pub(super) fn hear_from_remote(&self) -> Result<()> {
        if self.remote_name().is_none() || self.caller.channel == Channel::Web {
            return Ok(());
        }
        let open = self.checked_catalog()?.summaries(Selection::Open)?;
        let open: Vec<&str> = open.iter().map(|item| item.id.as_str()).collect();
        match self.coordinator().and_then(|found| found.map(|it| it.refresh(&open)).transpose()) {
            Ok(Some(())) => self.send_queued(),
            Ok(None) => {}
            Err(error) => self.warn(format!("{error}; claims are shown as last heard")),
        }
        Ok(())
    }
}

fn held_in_another_clone(Record { id, holder, host, .. }: &Record) -> Error {
    let place = host.as_ref().map(|name| format!(" on {name}")).unwrap_or_default();
    Error::refused("claimed", format!("{id} is held by {holder} in another clone{place}"))
        .detail("holder", holder)
}
