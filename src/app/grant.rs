//! `grant`: for a night, agents may approve plans provisionally and are offered one item after another.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::App;
use super::listing::Filter;
use super::pause::Period;
use crate::error::Result;
use crate::store::{state, text, time};

const GRANT: &str = "grant.json";

#[derive(Debug, Serialize, Deserialize)]
struct Grant {
    until: Timestamp,
    /// How many items the stop hook may offer, over all worktrees.
    budget: usize,
    /// Each is offered once, so an agent that declines is not asked for ever.
    offered: Vec<String>,
    /// The items that an agent has been told it may park.
    advised: Vec<String>,
}

impl App {
    /// `length` is a duration, or `off`.
    pub fn grant(&self, length: &str, budget: usize) -> Result<Period> {
        let Some(until) = self.end_of(length)? else {
            return state::remove(&self.repo.shared_dir(), GRANT).map(|()| Period { until: None });
        };
        self.require_person(
            "grant approvals",
            &format!("sprag grant {}", text::shell_quote(length)),
        )?;
        state::write(
            &self.repo.shared_dir(),
            GRANT,
            &Grant { until, budget, offered: Vec::new(), advised: Vec::new() },
        )?;
        Ok(Period { until: Some(time::stamp(until)) })
    }

    fn live_grant(&self) -> Option<Grant> {
        state::read::<Grant>(&self.repo.shared_dir(), GRANT)
            .filter(|grant| grant.until > self.now())
    }

    pub fn is_granted(&self) -> bool {
        self.live_grant().is_some()
    }

    /// Under a grant, what an agent that is about to stop could do instead: park the item that it
    /// leaves unfinished, or start the next one. Nothing is said twice.
    pub fn overnight_offer(&self) -> Result<Option<String>> {
        if !self.is_granted() {
            return Ok(None);
        }
        let _lock = self.lock()?;
        let Some(mut grant) = self.live_grant().filter(|grant| grant.offered.len() < grant.budget)
        else {
            return Ok(None);
        };
        let ready = self.ready(&Filter::default())?.items;
        let Some(next) =
            ready.iter().map(|item| &item.summary).find(|item| !grant.offered.contains(&item.id))
        else {
            return Ok(None);
        };
        let current =
            self.current_items()?.into_iter().find(|item| !self.is_blocked(item).unwrap_or(false));
        let offer = match current {
            Some(item) if grant.advised.contains(&item.id) => return Ok(None),
            Some(item) => {
                grant.advised.push(item.id.clone());
                format!(
                    "Nobody is here to ask. If {0} is stuck, run `sprag park {0} --question 'what you need to know'`, then `sprag start`.",
                    item.id
                )
            }
            None => {
                grant.offered.push(next.id.clone());
                format!(
                    "The user asked for work to go on. Next is {0} ({1}): run `sprag start {0}`.",
                    next.id,
                    text::clip(&next.title, 100)
                )
            }
        };
        state::write(&self.repo.shared_dir(), GRANT, &grant)?;
        Ok(Some(offer))
    }
}
