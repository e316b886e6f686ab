//! The catalog's rows of searchable documents.

use rusqlite::{Connection, params};

use super::kind::Kind;
use crate::store::text::digest;

/// Anything that a search can find.
#[derive(Debug, Clone)]
pub struct Searchable {
    pub kind: Kind,
    pub id: String,
    pub path: String,
    pub title: String,
    pub tags: Vec<String>,
    /// What it says in one line, where that is known.
    pub summary: String,
    pub body: String,
}

impl Searchable {
    /// Names its content, wherever that is kept. Vectors are cached by it.
    pub fn digest(&self) -> String {
        digest(format!("{}\n{}", self.title, self.body))
    }
}

pub fn insert(db: &Connection, file: Option<i64>, new: &Searchable) -> rusqlite::Result<()> {
    let sql = "INSERT INTO documents(file, kind, id, path, title, tags, summary, digest) VALUES (?, ?, ?, ?, ?, ?, ?, ?)";
    let Searchable { kind, id, path, title, tags, summary, body } = new;
    let values = params![file, *kind as u8, id, path, title, tags.join(","), summary, new.digest()];
    let row = db.prepare_cached(sql)?.insert(values)?;
    db.prepare_cached("INSERT INTO bodies VALUES (?, ?)")?.execute(params![row, body]).map(drop)
}

/// A document, and what people wrote of it in an index.
pub fn get(db: &Connection, row: u32) -> rusqlite::Result<(Searchable, String)> {
    let sql = "SELECT kind, id, path, title, tags, summary, text, from_index FROM documents JOIN bodies USING (row) WHERE row = ?";
    db.prepare_cached(sql)?.query_row([row], |found| {
        let tags: String = found.get(4)?;
        let document = Searchable {
            kind: Kind::from_code(found.get(0)?),
            id: found.get(1)?,
            path: found.get(2)?,
            title: found.get(3)?,
            tags: tags.split_terminator(',').map(str::to_owned).collect(),
            summary: found.get(5)?,
            body: found.get(6)?,
        };
        Ok((document, found.get(7)?))
    })
}

/// The rows with this ID, in any letter case.
pub fn called(db: &Connection, id: &str) -> rusqlite::Result<Vec<u32>> {
    db.prepare_cached("SELECT row FROM documents WHERE id = ?")?
        .query_map([id], |row| row.get(0))?
        .collect()
}

/// The rows that carry this tag, in any letter case.
pub fn tagged(db: &Connection, tag: &str) -> rusqlite::Result<Vec<u32>> {
    let sql =
        "SELECT row FROM documents WHERE instr(lower(',' || tags || ','), lower(',' || ? || ','))";
    db.prepare_cached(sql)?.query_map([tag], |row| row.get(0))?.collect()
}

/// A document's ID, and how many notes link to it.
pub fn id_and_backlinks(db: &Connection, row: u32) -> rusqlite::Result<(String, u32)> {
    let sql = "SELECT id, (SELECT count(*) FROM links WHERE target = +documents.id COLLATE BINARY) FROM documents WHERE row = ?";
    db.prepare_cached(sql)?.query_row([row], |found| Ok((found.get(0)?, found.get(1)?)))
}
