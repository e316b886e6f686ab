//! Searches notes, task summaries, decisions and markers.

use std::collections::HashMap;

use rusqlite::Connection;
use serde::Serialize;

use super::embed::Meaning;
use crate::app::App;
use crate::brain::marker::{self, Marker, Trail};
use crate::brain::search::kind::Kind;
use crate::brain::search::query::Query;
use crate::brain::search::{Filter, Found, Hit, index};
use crate::error::Result;
use crate::store::state;

const TRAILS: &str = "trails.json";

/// By the ID of their marker.
type Trails = HashMap<String, Trail>;

/// What to look for.
#[derive(Debug, Clone)]
pub struct Search {
    /// Any text: words, a sentence, an error message.
    pub query: String,
    pub limit: usize,
    /// Only these kinds of document.
    pub kinds: Vec<Kind>,
    /// Only documents with all of these tags.
    pub tags: Vec<String>,
    /// Leave the model unloaded even if `brain embed` has run.
    pub lexical: bool,
}

impl Default for Search {
    fn default() -> Self {
        Self {
            query: String::new(),
            limit: 10,
            kinds: Vec::new(),
            tags: Vec::new(),
            lexical: false,
        }
    }
}

#[derive(Debug, Serialize)]
pub struct Searched {
    pub hits: Vec<Hit>,
}

impl App {
    pub fn search_brain(&self, search: &Search) -> Result<Searched> {
        let wants_markers = search.kinds.is_empty() || search.kinds.contains(&Kind::Marker);
        let meaning = if search.lexical { None } else { self.meaning_of(&search.query) };
        let known: Trails = state::read(&self.repo.local_dir(), TRAILS).unwrap_or_default();
        let find =
            |markers: Option<&[Marker]>| self.find_hits(search, meaning.as_ref(), markers, &known);
        let (hits, mut trails) = match wants_markers {
            true => self.answer_checked(|| find(Some(&self.markers()?)))?,
            false => find(None)?,
        };

        let is_found =
            |id: &String| hits.iter().any(|hit| hit.kind == Kind::Marker && hit.id == *id);
        if hits.iter().any(|hit| hit.kind == Kind::Marker) {
            trails.retain(|id, _| known.contains_key(id) || is_found(id));
            let found = trails.iter_mut().filter(|(id, _)| is_found(id));
            found.for_each(|(_, trail)| *trail = trail.reinforced(self.now()));
            // A search must work where nothing can be written.
            let _ = state::write(&self.repo.local_dir(), TRAILS, &trails);
        }
        Ok(Searched { hits })
    }

    /// The hits, and the trail of each marker.
    fn find_hits(
        &self,
        search: &Search,
        meaning: Option<&Meaning>,
        markers: Option<&[Marker]>,
        known: &Trails,
    ) -> Result<(Vec<Hit>, Trails)> {
        let trail = |marker: &Marker| {
            let id = &marker.searchable.id;
            (id.clone(), known.get(id).copied().unwrap_or_else(|| Trail::new(marker.written)))
        };
        let trails: Trails = markers.into_iter().flatten().map(trail).collect();
        let (now, query) = (self.now(), Query::new(&search.query));
        let hits = self.brain_catalog()?.query(|db| {
            markers.iter().try_for_each(|markers| marker::store(db, markers))?;
            self.reading_words(db, || {
                let filter = Filter::new(db, &search.kinds, &search.tags)?;
                let mut found = Found::new(db, &query, &filter, search.limit)?;
                if let Some(meaning) = meaning {
                    self.blend(db, &filter, meaning, &mut found)?;
                }
                for candidate in
                    found.candidates.iter_mut().filter(|candidate| candidate.kind == Kind::Marker)
                {
                    candidate.score *=
                        trails.get(&candidate.id).map_or(0.0, |trail| trail.factor(now));
                }
                found.promote_named(db, &search.query, &filter)?;
                found.hits(db, &query, search.limit)
            })
        })?;

        Ok((hits, trails))
    }

    /// A search by words alone that leaves no trail.
    pub(super) fn search_words(&self, search: &Search) -> Result<Vec<Hit>> {
        let query = Query::new(&search.query);
        self.brain_catalog()?.query(|db| {
            self.reading_words(db, || {
                let filter = Filter::new(db, &search.kinds, &search.tags)?;
                Found::new(db, &query, &filter, search.limit)?.hits(db, &query, search.limit)
            })
        })
    }

    /// Runs `read` on one consistent state of an up-to-date word index.
    pub(in crate::app) fn reading_words<T>(
        &self,
        db: &Connection,
        read: impl FnOnce() -> rusqlite::Result<T>,
    ) -> rusqlite::Result<T> {
        index::catch_up(db, &*self.progress)?;
        let _snapshot = db.unchecked_transaction()?;
        read()
    }
}
