//! The cache of vectors, by model and content. Worktrees share it, and it outlives the catalog.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, params};
use serde::{Deserialize, Serialize};

use crate::brain::search::kind::Kind;
use crate::brain::search::{Candidate, Filter};

/// The state file that switches semantic search on.
pub const CHOICE: &str = "embed.json";
pub const CACHE: &str = "vectors-1.sqlite";
/// Raise this whenever a model may give another vector for the same text, as after a change to the
/// tokenizer. Older vectors are then not found, so they are never compared with a new query's.
const METHOD: u32 = 2;

/// The model that `brain embed` last ran with.
#[derive(Debug, Serialize, Deserialize)]
pub struct Choice {
    pub name: String,
    pub folder: PathBuf,
    /// Names the model's content, so that one model under two names shares its vectors.
    pub fingerprint: String,
}

pub struct Vectors {
    db: Connection,
    model: String,
}

impl Vectors {
    pub fn open(folder: &Path, choice: &Choice, patience: Duration) -> rusqlite::Result<Self> {
        let db = Connection::open(folder.join(CACHE))?;
        db.busy_timeout(patience)?;
        db.execute_batch(
            "PRAGMA synchronous = OFF;
             CREATE TABLE IF NOT EXISTS vectors(model TEXT NOT NULL, digest TEXT NOT NULL, passages BLOB NOT NULL, UNIQUE(model, digest))",
        )?;
        Ok(Self { db, model: format!("{}/{METHOD}", choice.fingerprint) })
    }

    pub fn digests(&self) -> rusqlite::Result<HashSet<String>> {
        self.db
            .prepare("SELECT digest FROM vectors WHERE model = ?")?
            .query_map([&self.model], |row| row.get(0))?
            .collect()
    }

    /// Stores a byte for each number. A cosine needs only the direction, so no scale is kept.
    pub fn insert(&self, digest: &str, passages: &[Vec<f32>]) -> rusqlite::Result<()> {
        let mut bytes = Vec::new();
        for passage in passages {
            let largest =
                passage.iter().fold(f32::MIN_POSITIVE, |largest, value| value.abs().max(largest));
            bytes.extend(
                passage
                    .iter()
                    .map(|value| ((value / largest * 127.0).round() as i8).cast_unsigned()),
            );
        }
        self.db
            .prepare_cached("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)")?
            .execute(params![self.model, digest, bytes])
            .map(drop)
    }

    /// The cosine between the unit vector `query` and the nearest passage of each cached content.
    pub fn cosines(&self, query: &[f32]) -> rusqlite::Result<HashMap<String, f32>> {
        let cosine = |passage: &[u8]| {
            let values = passage.iter().map(|byte| f32::from(byte.cast_signed())).zip(query);
            let (along, square) = values.fold((0.0, 0.0), |(along, square), (value, q)| {
                (along + value * q, square + value * value)
            });
            along / f32::sqrt(square).max(1.0)
        };
        let mut select =
            self.db.prepare("SELECT digest, passages FROM vectors WHERE +model = ?")?;
        let nearest = select.query_map([&self.model], |row| {
            let passages = row.get_ref(1)?.as_blob()?.chunks(query.len().max(1));
            Ok((row.get(0)?, passages.map(cosine).fold(-1.0, f32::max)))
        });
        nearest?.collect()
    }
}

/// Each document of the catalog that can have vectors, with the digest of its content. Markers pass too soon.
pub fn embeddable(
    catalog: &Connection,
    filter: &Filter,
) -> rusqlite::Result<Vec<(Candidate, String)>> {
    let mut select =
        catalog.prepare("SELECT row, id, kind, digest FROM documents WHERE file IS NOT NULL")?;
    let rows = select.query_map([], |row| {
        Ok((
            Candidate {
                row: row.get(0)?,
                id: row.get(1)?,
                kind: Kind::from_code(row.get(2)?),
                score: 0.0,
            },
            row.get(3)?,
        ))
    })?;
    rows.filter(|row| row.as_ref().map_or(true, |(found, _)| filter.admits(found.row, found.kind)))
        .collect()
}
