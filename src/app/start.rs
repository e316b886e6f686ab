//! `start`: which item the caller takes. `advance.rs` moves it.

use super::App;
use super::advance::Goal;
use super::holding::Claiming;
use super::listing::Filter;
use super::transition::{Transition, with_gate};
use crate::error::{Error, Result};

impl App {
    /// Claims the named item, or the best one that is ready.
    pub fn start(
        &self,
        name: Option<&str>,
        Starting { take, ahead }: Starting,
    ) -> Result<Transition> {
        let Some(name) = name else { return self.start_best().map_err(with_gate) };
        let claiming = if take { Claiming::Take } else { Claiming::Named };
        self.travel(name, Goal::Start { claiming, ahead }).map_err(with_gate)
    }

    /// `new --start`. If the start is refused, the item stays in the backlog and the error names it.
    pub fn create_and_start(&self, request: &super::create::NewItem) -> Result<Transition> {
        let item = self.create(request)?;
        let mut started = self.start(Some(&item.id), Starting::default()).map_err(|error| {
            let message = format!("{} was created but not started: {}", item.id, error.message);
            Error { message, ..error }.detail("item", self.view(&item).ok())
        })?;
        started.created.insert(0, started.item.summary.path.clone());
        Ok(started)
    }

    fn start_best(&self) -> Result<Transition> {
        let mut last_refusal = None;
        for candidate in self.ready(&Filter { is_for_text: true, ..Filter::default() })?.items {
            if self.live_claim(&candidate.summary.id).is_some() {
                continue;
            }
            match self.travel(
                &candidate.summary.id,
                Goal::Start { claiming: Claiming::Free, ahead: false },
            ) {
                // Another caller got there between the listing and the lock.
                Err(error)
                    if matches!(
                        error.code,
                        "claimed" | "closed" | "closed-elsewhere" | "blocked"
                    ) => {}
                Err(error) if error.code == "unknown-node" => last_refusal = Some(error),
                outcome => return outcome,
            }
        }
        Err(last_refusal.unwrap_or_else(|| {
            Error::refused("nothing-ready", "no item is ready")
                .hint("run `sprag list` to see why, or `sprag new TITLE`")
        }))
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Starting {
    /// Take the item from whoever holds it.
    pub take: bool,
    /// Begin its documents although it is blocked.
    pub ahead: bool,
}
