//! Changes to sprag's settings or to an item's records that a script made. The tree's own gate
//! cannot see them, so they are remembered, and fail the gate until undone or waived.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::app::App;
use crate::app::guard::settings;
use crate::cycle::gate::Verdict;
use crate::error::{Error, Result};
use crate::store::{git, state, text};
use crate::work::item::Item;

const CRITERION: &str = "guard";

/// How things stood before a call that may write anywhere.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct ToolStart {
    /// By the system's clock, to compare with files' times.
    pub at: Timestamp,
    settings: BTreeMap<String, String>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
struct Breaches {
    version: u32,
    breaches: Vec<Breach>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Breach {
    /// The criterion to waive. Each waiver has its own, so none covers a later breach.
    name: String,
    /// A settings file, or `None` for the item's own records.
    path: Option<String>,
    /// The digest that undoing it restores.
    expected: String,
}

impl App {
    pub(in crate::app) fn note_tool_start(&self) -> Result<()> {
        let digests = settings::paths().map(|path| (path.to_owned(), self.settings_digest(path)));
        let start = ToolStart { at: Timestamp::now(), settings: digests.collect() };
        state::write(&self.repo.local_dir(), &self.tool_start_file(), &start)
    }

    pub(super) fn take_tool_start(&self) -> Option<ToolStart> {
        let (local, name) = (self.repo.local_dir(), self.tool_start_file());
        let start = state::read(&local, &name)?;
        state::remove(&local, &name).ok().and(start)
    }

    fn tool_start_file(&self) -> String {
        format!("guard/call-{}.json", text::digest(self.caller.session().unwrap_or_default()))
    }

    fn settings_digest(&self, path: &str) -> String {
        settings::digest(path, &self.repo.read(path).ok().flatten().unwrap_or_default())
    }

    /// A file as committed. What a checkout or a pull brought is not the agent's doing.
    fn committed(&self, path: &str) -> Option<String> {
        git::file_at(&self.repo.root, "HEAD", path)
    }

    pub(super) fn notice_breaches(&self, start: Option<&ToolStart>) -> Result<Vec<Error>> {
        if self.repo.is_merging() {
            return Ok(Vec::new());
        }
        let mut changed = start.map(|start| start.settings.clone()).unwrap_or_default();
        changed.retain(|path, was| {
            let now = self.settings_digest(path);
            now != *was
                && self.committed(path).is_none_or(|text| settings::digest(path, &text) != now)
        });
        let mut findings = Vec::new();
        let claims = self.claims_here();
        for claim in &claims {
            let item = match Item::load(&self.repo, &claim.path) {
                Ok(Some(item)) => item,
                Err(problem) if self.sessions().first_time(&problem.to_string()) => {
                    findings.push(problem.into());
                    continue;
                }
                _ => continue,
            };
            let settings = changed.iter().map(|(path, was)| (Some(path.clone()), was.clone()));
            for (path, expected) in settings.chain(self.forged(&item).map(|was| (None, was))) {
                findings.extend(self.record_breach(&item, path, expected)?);
            }
            self.breach_verdicts(&item);
        }
        if claims.is_empty() {
            findings.extend(changed.keys().map(|path| {
                Error::refused(CRITERION, complaint(path, true))
                    .hint("undo that, and tell the user")
            }));
        }
        Ok(findings)
    }

    /// What the item's records should be, if they are not as sprag or git left them.
    fn forged(&self, item: &Item) -> Option<String> {
        let (mut sealed, digest) = (item.seals(&self.repo).digests, item.records_digest());
        if sealed.is_empty() || sealed.contains(&digest) {
            return None;
        }
        let committed = self.committed(item.path()).and_then(|t| Item::parse(item.path(), t).ok());
        if committed.is_some_and(|committed| committed.records_digest() == digest) {
            item.seal(&self.repo);
            return None;
        }
        sealed.pop()
    }

    fn record_breach(
        &self,
        item: &Item,
        path: Option<String>,
        expected: String,
    ) -> Result<Option<Error>> {
        let mut breaches = self.standing_breaches(item);
        // An edit that undoes one breach is not another.
        let is_undone =
            |old: &Breach| path.is_some() && old.path == path && !self.stands(item, old);
        let undone = self.breaches_of(item).iter().any(is_undone);
        let finding = (!undone && !breaches.iter().any(|known| known.path == path)).then(|| {
            let waived =
                item.waivers().iter().filter(|w| w.criterion.starts_with(CRITERION)).count();
            let name =
                if waived == 0 { CRITERION.into() } else { format!("{CRITERION}-{}", waived + 1) };
            let breach = Breach { name, path: path.clone(), expected: expected.clone() };
            let Verdict { message, fix, .. } = breach.verdict(item);
            breaches.push(breach);
            Error::refused(CRITERION, message).hint(fix.unwrap_or_default())
        });
        self.store_breaches(item, breaches).map(|()| finding)
    }

    fn breaches_of(&self, item: &Item) -> Vec<Breach> {
        state::read::<Breaches>(&self.repo.local_dir(), &file_of(item)).unwrap_or_default().breaches
    }

    fn stands(&self, item: &Item, breach: &Breach) -> bool {
        let now =
            breach.path.as_ref().map_or_else(|| item.records_digest(), |p| self.settings_digest(p));
        now != breach.expected
    }

    fn standing_breaches(&self, item: &Item) -> Vec<Breach> {
        let mut breaches = self.breaches_of(item);
        let waivers = item.waivers();
        breaches.retain(|b| self.stands(item, b) && !waivers.iter().any(|w| w.criterion == b.name));
        breaches
    }

    /// The gate's unmet criteria for what went round the guard. What is undone is forgotten, since
    /// the records will move on from the state that undid it.
    pub(in crate::app) fn breach_verdicts(&self, item: &Item) -> Vec<Verdict> {
        if self.breaches_of(item).is_empty() {
            return Vec::new();
        }
        let breaches = self.standing_breaches(item);
        let verdicts = breaches.iter().map(|breach| breach.verdict(item)).collect();
        let _ = self.store_breaches(item, breaches);
        verdicts
    }

    fn store_breaches(&self, item: &Item, breaches: Vec<Breach>) -> Result<()> {
        state::write(&self.repo.local_dir(), &file_of(item), &Breaches { version: 1, breaches })
    }
}

impl Breach {
    fn verdict(&self, item: &Item) -> Verdict {
        let path = self.path.as_deref().unwrap_or(item.path());
        let (id, name) = (&item.id, &self.name);
        Verdict { message: complaint(path, self.path.is_some()), ..Verdict::default() }
            .named(name)
            .fix(format!("undo that, or have a person run `sprag waive {id} {name} --reason R`"))
    }
}

fn complaint(path: &str, is_settings: bool) -> String {
    let what = if is_settings { "sprag's settings" } else { "its status, history or approvals" };
    format!("{path}:1: a tool changed {what} behind the guard")
}

fn file_of(item: &Item) -> String {
    format!("guard/breaches-{}.json", item.key())
}
