//! How a work file is stored in the index, and read back.

use rusqlite::{Connection, Row, params};

use crate::store::index::Indexer;
use crate::store::repo::Repo;
use crate::store::scan::{self, Scanned};
use crate::work::fields::{Priority, Status};
use crate::work::id::ItemId;
use crate::work::summary::{Heading, Links, Reading, Summary};

pub const LINKS: &str = "SELECT id, status, parent, blocked_by, blocks FROM links";
/// What [`read_summary`] reads, but for the last, which is the JSON or null.
pub const SUMMARY_COLUMNS: &str = "id, path, title, status, priority, category, node, phase, owner, milestone, \
    labels, created_at, finished_at, is_hand_moved, has_journal, has_records, is_provisional, filed_for, is_parked";
/// Parts a list inside one column.
const SEPARATOR: char = '\u{1f}';

pub struct WorkFiles {
    pub folder: String,
}

impl Indexer for WorkFiles {
    const NAME: &'static str = "work";
    const VERSION: i32 = 7;
    const SCHEMA: &'static str = include_str!("tables.sql");
    type Parsed = Reading;

    fn scan(&self, repo: &Repo) -> Vec<Scanned> {
        scan::scan(&repo.root, &self.folder, super::is_work_file)
    }

    fn parse(&self, repo: &Repo, path: &str) -> Reading {
        Reading::of(repo, path)
    }

    fn insert(&self, db: &Connection, file: i64, reading: Reading) -> rusqlite::Result<()> {
        if let Some(links) = &reading.links {
            insert_links(db, file, links)?;
        }
        if let Some(summary) = &reading.summary {
            insert_summary(db, file, summary)?;
        }
        if let Some(course) = &reading.course {
            db.prepare_cached("INSERT INTO courses VALUES (?, ?)")?
                .execute(params![file, serde_json::json!(course).to_string()])?;
        }
        for problem in reading.problems {
            db.prepare_cached("INSERT INTO problems VALUES (?, ?, ?, ?)")?.execute(params![
                file,
                problem.kind,
                problem.line as i64,
                problem.message
            ])?;
        }
        Ok(())
    }

    fn remove(&self, db: &Connection, file: i64) -> rusqlite::Result<()> {
        for links in rows(db, &format!("{LINKS} WHERE file = ?"), [file], read_links)? {
            for target in links.blocked_by.iter().chain(&links.blocks) {
                db.prepare_cached("DELETE FROM mentions WHERE target = ? AND file = ?")?
                    .execute(params![target, file])?;
            }
        }
        for table in ["links", "open_items", "finished_items", "courses", "problems"] {
            db.prepare_cached(&format!("DELETE FROM {table} WHERE file = ?"))?.execute([file])?;
        }
        Ok(())
    }
}

fn insert_links(db: &Connection, file: i64, links: &Links) -> rusqlite::Result<()> {
    let Links { id, status, parent, blocked_by, blocks } = links;
    db.prepare_cached(
        "INSERT OR IGNORE INTO once_shared SELECT id FROM links WHERE id = ? LIMIT 1",
    )?
    .execute([id])?;
    db.prepare_cached("INSERT INTO links VALUES (?, ?, ?, ?, ?, ?, ?)")?.execute(params![
        file,
        id,
        *status as u8,
        parent,
        joined(blocked_by),
        joined(blocks),
        status.is_open()
    ])?;
    for target in blocked_by.iter().chain(blocks) {
        db.prepare_cached("INSERT OR IGNORE INTO mentions VALUES (?, ?, ?)")?.execute(params![
            status.is_open(),
            target,
            file
        ])?;
    }
    Ok(())
}

fn insert_summary(db: &Connection, file: i64, item: &Summary) -> rusqlite::Result<()> {
    let table = if item.status.is_open() { "open_items" } else { "finished_items" };
    let sql = format!("INSERT INTO {table} VALUES (?{})", ", ?".repeat(20));
    db.prepare_cached(&sql)?
        .execute(params![
            file,
            item.id,
            item.path,
            item.title,
            item.status as u8,
            item.priority as u8,
            item.category,
            item.node,
            item.phase,
            item.owner,
            item.milestone,
            joined(&item.labels),
            item.created_at,
            item.finished_at,
            item.is_hand_moved,
            item.has_journal,
            item.has_records,
            item.is_provisional,
            item.filed_for,
            item.is_parked,
            item.json
        ])
        .map(drop)
}

pub fn rows<T>(
    db: &Connection,
    sql: &str,
    parameters: impl rusqlite::Params,
    read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
) -> rusqlite::Result<Vec<T>> {
    db.prepare_cached(sql)?.query_map(parameters, read)?.collect()
}

fn joined(list: &[impl AsRef<str>]) -> String {
    let texts: Vec<&str> = list.iter().map(AsRef::as_ref).collect();
    texts.join(SEPARATOR.encode_utf8(&mut [0; 4]))
}

fn list(row: &Row<'_>, column: usize) -> rusqlite::Result<Vec<String>> {
    let text = row.get_ref(column)?.as_str()?;
    Ok(text.split_terminator(SEPARATOR).map(str::to_owned).collect())
}

fn ids(row: &Row<'_>, column: usize) -> rusqlite::Result<Vec<ItemId>> {
    Ok(list(row, column)?.into_iter().map(ItemId::new).collect())
}

pub fn read_heading(row: &Row<'_>) -> rusqlite::Result<Heading> {
    let (id, path, title) = (row.get(0)?, row.get(1)?, row.get(2)?);
    Ok(Heading { id, path, title, status: one_of(row, 3, &Status::ALL)? })
}

fn one_of<T: Copy>(row: &Row<'_>, column: usize, values: &[T]) -> rusqlite::Result<T> {
    let index: u8 = row.get(column)?;
    values
        .get(usize::from(index))
        .copied()
        .ok_or(rusqlite::Error::IntegralValueOutOfRange(column, index.into()))
}

pub fn read_links(row: &Row<'_>) -> rusqlite::Result<Links> {
    Ok(Links {
        id: row.get(0)?,
        status: one_of(row, 1, &Status::ALL)?,
        parent: row.get(2)?,
        blocked_by: ids(row, 3)?,
        blocks: ids(row, 4)?,
    })
}

pub fn read_summary(row: &Row<'_>) -> rusqlite::Result<Summary> {
    Ok(Summary {
        id: row.get(0)?,
        path: row.get(1)?,
        title: row.get(2)?,
        status: one_of(row, 3, &Status::ALL)?,
        priority: one_of(row, 4, &Priority::ALL)?,
        category: row.get(5)?,
        node: row.get(6)?,
        phase: row.get(7)?,
        owner: row.get(8)?,
        milestone: row.get(9)?,
        labels: list(row, 10)?,
        created_at: row.get(11)?,
        finished_at: row.get(12)?,
        is_hand_moved: row.get(13)?,
        has_journal: row.get(14)?,
        has_records: row.get(15)?,
        is_provisional: row.get(16)?,
        filed_for: row.get(17)?,
        is_parked: row.get(18)?,
        json: row.get(19)?,
    })
}
