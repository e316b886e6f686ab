//! `pause` and `attach`: the guard is off in one worktree for a while, and what changed meanwhile
//! can be put before an item's gates.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::App;

use super::item_view::ItemView;
use crate::cycle::checks::built_in::PATHS;
use crate::cycle::inspection::{Commands, Facts};
use crate::error::{Error, Result};
use crate::store::{state, time};
use crate::work::records::{Base, Waiver};

const PAUSE: &str = "pause.json";

#[derive(Debug, Serialize, Deserialize)]
struct Pause {
    until: Timestamp,
    /// The tree when the pause began.
    base: Base,
}

/// The answer of `pause` and `grant`.
#[derive(Debug, Serialize)]
pub struct Period {
    /// `None` once it has been ended.
    pub until: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Attached {
    pub item: ItemView,
    pub attached: Vec<String>,
}

impl App {
    /// Whether a person has switched the guard off in this worktree.
    pub fn is_paused(&self) -> bool {
        self.pause_state().is_some_and(|pause| pause.until > self.now())
    }

    fn pause_state(&self) -> Option<Pause> {
        state::read(&self.repo.local_dir(), PAUSE)
    }

    /// `length` is a duration, or `off`.
    pub fn pause(&self, length: &str) -> Result<Period> {
        let until = self.end_of(length)?;
        if until.is_some() {
            self.require_person(
                "pause the guard",
                &format!("sprag pause {}", crate::store::text::shell_quote(length)),
            )?;
        }
        // A pause that is prolonged or ended keeps its beginning, for `attach`.
        let base = match self.pause_state().filter(|_| until.is_none() || self.is_paused()) {
            Some(pause) => pause.base,
            None if until.is_none() => return Ok(Period { until: None }),
            None => self.workspace.record_base(self.now())?,
        };
        state::write(
            &self.repo.local_dir(),
            PAUSE,
            &Pause { until: until.unwrap_or(self.now()), base },
        )?;
        Ok(Period { until: until.map(time::stamp) })
    }

    /// The instant that a duration from now ends at; `None` for `off`.
    pub(super) fn end_of(&self, length: &str) -> Result<Option<Timestamp>> {
        if matches!(length.trim(), "off" | "0" | "0s" | "0m" | "0h") {
            return Ok(None);
        }
        time::parse_duration(length)
            .and_then(|length| self.now().checked_add(length).ok())
            .map(Some)
            .ok_or_else(|| {
                Error::input(
                    "bad-value",
                    format!("`{}` is not a length of time", crate::store::text::clip(length, 40)),
                )
                .hint("give one such as 30m or 10h, or `off`")
            })
    }

    /// Counts what has changed since the latest pause began as the item's changes.
    pub fn attach(&self, name: &str) -> Result<Attached> {
        let pause = self.pause_state().ok_or_else(|| {
            Error::refused("no-pause", "no pause has left changes to attach here")
                .hint("changes made after `sprag start` are the item's already")
        })?;
        if !self.is_started(&self.find(name)?) {
            self.start(Some(name), Default::default())?;
        }
        let lock = self.lock()?;
        let mut item = self.find_locked(&lock, name)?;
        let position = self.position_to_move_from(&item)?;
        self.require_access(&item)?;
        let paused = self
            .workspace
            .changes_since(&pause.base, &item, &|since| self.finished_changes(since))?;
        let mut changes = self.changes_of(&item)?;
        let is_older = item.evidence().base.is_some_and(|base| base.at < pause.base.at);
        for (path, change) in paused.clone() {
            if !is_older || !changes.contains_key(&path) {
                changes.insert(path, change);
            }
        }
        item.update_evidence(|evidence| evidence.record_changes(&changes))?;
        let mut paths = self.inspect(&item, position, Commands::AtHand)?.strays()?;
        paths.retain(|path| paused.contains_key(path));
        if !paths.is_empty() && !self.caller.is_agent() {
            let (by, at, visit) =
                (self.actor().to_owned(), time::stamp(self.now()), item.history().len());
            item.add_waiver(&Waiver {
                criterion: PATHS.into(),
                reason: "changed during a pause".into(),
                by,
                at,
                visit,
                paths,
            })?;
        }
        self.save(&lock, &mut item)?;
        if !self.is_paused() {
            state::remove(&self.repo.local_dir(), PAUSE)?;
        }
        Ok(Attached { item: self.view(&item)?, attached: paused.into_keys().collect() })
    }
}
