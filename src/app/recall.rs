//! Hands over what the brain knows at the moment it matters. Recall is lexical, and loads no model.

use std::collections::BTreeSet;

use super::App;
use crate::brain::catalog;
use crate::brain::errors::error_lines;
use crate::brain::search::{Hit, documents, fit};
use crate::error::Result;
use crate::store::state;
use crate::store::text::{clip, digest};

/// A hit with less room than this for its snippet goes without one.
const SHORTEST_SNIPPET: usize = 40;

impl App {
    /// The few notes that bear on `text`, whose first line is its subject. Their lines fit in `budget_bytes`.
    pub fn recall(&self, text: &str, budget_bytes: usize) -> Result<Vec<Hit>> {
        self.recall_except(text, &[], budget_bytes)
    }

    fn recall_except(
        &self,
        text: &str,
        left_out: &[String],
        budget_bytes: usize,
    ) -> Result<Vec<Hit>> {
        let hits = self
            .brain_catalog()?
            .query(|db| self.reading_words(db, || fit::bearing_on(db, text, left_out)))?;
        Ok(within(hits, budget_bytes))
    }

    /// The summary of a closed item that overcame an error in `output`, the output of a failed command.
    /// Each listener (an agent's session, or a person) hears of each summary once.
    pub fn recall_error(&self, output: &str) -> Result<Option<Hit>> {
        let errors = error_lines(output);
        if errors.is_empty() {
            return Ok(None);
        }
        let listener = self.caller.session().unwrap_or("anyone");
        let file = format!("recalled/{}.json", digest(listener));
        let mut heard: BTreeSet<String> =
            state::read(&self.repo.local_dir(), &file).unwrap_or_default();
        let task = self.brain_catalog()?.query(|db| {
            for error in &errors {
                if let Some(row) = catalog::task_that_overcame(db, &error.signature)? {
                    let (task, _) = documents::get(db, row)?;
                    if !heard.contains(&task.id) {
                        return Ok(Some(task));
                    }
                }
            }
            Ok(None)
        })?;
        let Some(task) = task else { return Ok(None) };
        heard.insert(task.id.clone());
        state::write(&self.repo.local_dir(), &file, &heard)?;
        Ok(Some(task.into_hit(1.0)))
    }
}

/// The hits that fit, in order. A snippet is cut before a hit is dropped.
fn within(hits: Vec<Hit>, mut budget: usize) -> Vec<Hit> {
    let fit = |mut hit: Hit| {
        let excess = (hit.line().len() + 1).saturating_sub(budget);
        let room = hit.snippet.len().saturating_sub(excess);
        if excess > 0 {
            hit.snippet =
                if room < SHORTEST_SNIPPET { String::new() } else { clip(&hit.snippet, room) };
        }
        budget = budget.checked_sub(hit.line().len() + 1)?;
        Some(hit)
    };
    hits.into_iter().map_while(fit).collect()
}
