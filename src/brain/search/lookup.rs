//! Reads from the FTS5 index where the words of a query stand.
//!
//! The ranker needs positions, which `MATCH` does not give, so this reads FTS5's vocabulary table.
//! A query's words reach it only as bound values, and are never parsed as FTS5's query syntax.

use foldhash::HashMap;
use rusqlite::Connection;

use super::keys::{self, Lengths};
use super::kind::Kind;
use super::words::Word;

/// A document whose words are in the index.
#[derive(Debug, Clone, Copy)]
pub struct Indexed {
    pub row: u32,
    pub kind: Kind,
    pub lengths: Lengths,
}

/// How closely a word of a document matches a term.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub enum Likeness {
    Family,
    Stem,
    Spelling,
}

/// One place where a term, or a relative of it, stands.
#[derive(Debug)]
pub struct Occurrence {
    /// An index into [`Lookup::documents`].
    pub document: usize,
    pub position: u32,
    pub likeness: Likeness,
}

/// The index as it stands for one search.
pub struct Lookup<'db> {
    db: &'db Connection,
    pub documents: Vec<Indexed>,
    document_by_row: HashMap<u32, usize>,
}

impl<'db> Lookup<'db> {
    pub fn new(db: &'db Connection) -> rusqlite::Result<Self> {
        let mut select =
            db.prepare_cached("SELECT row, kind, title, body, body_start FROM lengths")?;
        let documents = select.query_map([], |row| {
            let lengths =
                Lengths { title: row.get(2)?, body: row.get(3)?, body_start: row.get(4)? };
            Ok(Indexed { row: row.get(0)?, kind: Kind::from_code(row.get(1)?), lengths })
        })?;
        let documents: Vec<Indexed> = documents.collect::<Result<_, _>>()?;
        let document_by_row = documents.iter().map(|document| document.row).zip(0..).collect();
        Ok(Self { db, documents, document_by_row })
    }

    /// Where a word and its relatives occur.
    pub fn occurrences(&self, word: &Word) -> rusqlite::Result<Vec<Occurrence>> {
        let same_spelling = keys::key(word);
        let same_stem = keys::stem_prefix(word);
        let same_family = keys::family_prefix(word);
        // SQLite would test an upper bound again on every row, which costs more than stopping here.
        let mut select = self.db.prepare_cached(
            "SELECT term, doc, offset FROM occurrences WHERE term >= ? ORDER BY term",
        )?;
        let mut rows = select.query([&same_family])?;
        let mut found = Vec::new();
        while let Some(row) = rows.next()? {
            let key = row.get_ref(0)?.as_bytes()?;
            let likeness = if key == same_spelling.as_bytes() {
                Likeness::Spelling
            } else if key.starts_with(same_stem.as_bytes()) {
                Likeness::Stem
            } else if key.starts_with(same_family.as_bytes()) {
                Likeness::Family
            } else {
                break;
            };
            if let Some(&document) = self.document_by_row.get(&row.get(1)?) {
                found.push(Occurrence { document, position: row.get(2)?, likeness });
            }
        }
        Ok(found)
    }
}
