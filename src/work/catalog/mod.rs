//! The index of work files. It finds one item without reading the others, and lists many without
//! parsing any that have not changed.

use std::collections::HashSet;
use std::time::Duration;

use rusqlite::{Connection, Row, params};

use super::fields::{self, Priority, Status};
use super::graph::Graph;
use super::item::Item;
use super::summary::{Links, Reading, Summary};
use crate::error::{Error, Problem, Result};
use crate::store::index::{Index, Indexer};
use crate::store::progress::Progress;
use crate::store::repo::Repo;
use crate::store::scan::{self, Scanned};
use crate::store::text;

/// Parts a list inside one column.
const SEPARATOR: &str = "\u{1f}";

/// Whether a path below the work folder names a work file: `WORK-{id}-{slug}.md` or `WORK.md`.
pub fn is_work_file(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path).as_bytes();
    name.len() >= 7
        && name[..4].eq_ignore_ascii_case(b"work")
        && name[name.len() - 3..].eq_ignore_ascii_case(b".md")
        && (name.len() == 7 || name[4] == b'-')
}

struct WorkFiles {
    folder: String,
}

impl Indexer for WorkFiles {
    const NAME: &'static str = "work";
    const VERSION: i32 = 1;
    const SCHEMA: &'static str = "
        CREATE TABLE links(file INTEGER PRIMARY KEY, id TEXT COLLATE NOCASE, status INTEGER,
            parent TEXT, blocked_by TEXT, blocks TEXT);
        CREATE INDEX links_by_id ON links(id);
        CREATE TABLE mentions(target TEXT COLLATE NOCASE, file INTEGER, PRIMARY KEY(target, file)) WITHOUT ROWID;
        CREATE TABLE items(file INTEGER PRIMARY KEY, id TEXT, path TEXT, title TEXT, status INTEGER,
            priority INTEGER, category TEXT, node TEXT, phase TEXT, owner TEXT, milestone TEXT,
            labels TEXT, created_at INTEGER, finished_at INTEGER, is_hand_moved INTEGER, json TEXT);
        CREATE INDEX items_by_status ON items(status, finished_at);
        CREATE TABLE problems(file INTEGER, kind TEXT, line INTEGER, message TEXT);
        CREATE INDEX problems_by_file ON problems(file);";
    type Parsed = Reading;

    fn scan(&self, repo: &Repo) -> Vec<Scanned> {
        scan::scan(&repo.root, &self.folder, is_work_file)
    }

    fn parse(&self, repo: &Repo, path: &str) -> Reading {
        Reading::of(repo, path)
    }

    fn insert(&self, db: &Connection, file: i64, reading: Reading) -> rusqlite::Result<()> {
        if let Some(l) = reading.links {
            let (blocked_by, blocks) = (l.blocked_by.join(SEPARATOR), l.blocks.join(SEPARATOR));
            db.prepare_cached("INSERT INTO links VALUES (?, ?, ?, ?, ?, ?)")?.execute(params![
                file,
                l.id,
                l.status as u8,
                l.parent,
                blocked_by,
                blocks
            ])?;
            for target in l.blocked_by.iter().chain(&l.blocks) {
                db.prepare_cached("INSERT OR IGNORE INTO mentions VALUES (?, ?)")?
                    .execute(params![target, file])?;
            }
        }
        if let Some(s) = reading.summary {
            db.prepare_cached(
                "INSERT INTO items VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            )?
            .execute(params![
                file,
                s.id,
                s.path,
                s.title,
                s.status as u8,
                s.priority as u8,
                s.category,
                s.node,
                s.phase,
                s.owner,
                s.milestone,
                s.labels.join(SEPARATOR),
                s.created_at,
                s.finished_at,
                s.is_hand_moved,
                s.json
            ])?;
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
        for table in ["links", "items", "problems"] {
            db.prepare_cached(&format!("DELETE FROM {table} WHERE file = ?"))?.execute([file])?;
        }
        Ok(())
    }
}

pub struct Catalog {
    index: Index<WorkFiles>,
    repo: Repo,
}

/// Which items to load.
#[derive(Debug, Clone, Copy)]
pub enum Selection {
    Open,
    All,
    /// Those that ended at or after this many milliseconds since the epoch.
    FinishedSince(i64),
    /// Complete items that hold a provisional approval, ratified or not.
    FinishedProvisionally,
}

impl Catalog {
    pub fn open(repo: &Repo, folder: &str, patience: Duration) -> Result<Self> {
        let index = Index::open(repo, WorkFiles { folder: folder.to_owned() }, patience)?;
        Ok(Self { index, repo: repo.clone() })
    }

    /// Compares every work file with the index.
    pub fn check(&self, progress: &dyn Progress) -> Result<()> {
        self.index.check(progress)
    }

    /// Makes the next check look again, after the lock has been let go.
    pub fn invalidate(&self) {
        self.index.invalidate();
    }

    /// Tells the index of files that this process wrote, moved or deleted.
    pub fn reread(&self, paths: &[&str]) -> Result<()> {
        self.index.reread(paths)
    }

    /// The item that `name` is the ID of, or a unique start of the ID or of its suffix. An exact ID
    /// that the index knows is answered from that one file.
    pub fn find(&self, name: &str, progress: &dyn Progress) -> Result<Item> {
        if !self.index.is_checked()
            && let [(_, path)] = &self.places("links.id = ?1", name)?[..]
            && let Ok(Some(item)) = Item::load(&self.repo, path)
            && item.id.eq_ignore_ascii_case(name)
        {
            return Ok(item);
        }
        self.check(progress)?;
        let places = self.matching(name)?;
        match &places[..] {
            [] => Err(self.not_found(name)),
            [(_, path)] => Item::load(&self.repo, path)?.ok_or_else(|| self.not_found(name)),
            [(id, _), rest @ ..]
                if rest.iter().all(|(other, _)| other.eq_ignore_ascii_case(id)) =>
            {
                let paths: Vec<String> = places
                    .iter()
                    .map(|(_, path)| format!("{path}:{}", self.id_line(path)))
                    .collect();
                Err(Error::input(
                    "duplicate-id",
                    format!("{id} is the ID of {}", paths.join(" and ")),
                )
                .hint("give one of the files another `id`, or run `sprag audit --fix`"))
            }
            _ => {
                let ids: Vec<String> =
                    places.iter().map(|(id, path)| format!("{id} ({path})")).collect();
                Err(Error::input(
                    "ambiguous-id",
                    format!("`{name}` could be {}", text::some_of(&ids, 6)),
                )
                .hint("give more of the ID"))
            }
        }
    }

    fn matching(&self, name: &str) -> Result<Vec<(String, String)>> {
        if !fields::is_valid_id(name) {
            return Ok(Vec::new());
        }
        let by_start = "links.id >= ?1 AND links.id < ?1 || '~'";
        let by_suffix = "instr(lower(links.id), '-' || lower(?1)) > 0";
        for condition in ["links.id = ?1", by_start, by_suffix] {
            let places = self.places(condition, name)?;
            if !places.is_empty() {
                return Ok(places);
            }
        }
        Ok(Vec::new())
    }

    fn places(&self, condition: &str, name: &str) -> Result<Vec<(String, String)>> {
        let sql = format!(
            "SELECT links.id, path FROM links JOIN files ON files.id = file WHERE {condition} ORDER BY path"
        );
        self.index.query(|db| rows(db, &sql, [name], |row| Ok((row.get(0)?, row.get(1)?))))
    }

    /// The files that hold exactly this ID, readable or not.
    pub fn paths_of(&self, id: &str) -> Result<Vec<String>> {
        Ok(self.places("links.id = ?1", id)?.into_iter().map(|(_, path)| path).collect())
    }

    fn id_line(&self, path: &str) -> usize {
        Item::load(&self.repo, path).ok().flatten().map_or(1, |item| item.doc.line_of_key("id"))
    }

    fn not_found(&self, name: &str) -> Error {
        let ids = self.ids().unwrap_or_default();
        let hint = match text::nearest(name, ids.iter().map(String::as_str)) {
            Some(near) => format!("did you mean {near}?"),
            None => "run `sprag list --all` to see the items".to_owned(),
        };
        Error::input("not-found", format!("there is no item `{}`", text::clip(name, 80))).hint(hint)
    }

    /// Every ID that is taken.
    pub fn ids(&self) -> Result<Vec<String>> {
        self.index.query(|db| rows(db, "SELECT id FROM links", [], |row| row.get(0)))
    }

    pub fn summaries(&self, selection: Selection) -> Result<Vec<Summary>> {
        let (open, finished) =
            (Status::Deferred as u8, [Status::Complete as u8, Status::Archived as u8]);
        let condition = match selection {
            Selection::Open => format!("status <= {open}"),
            Selection::All => "true".to_owned(),
            Selection::FinishedProvisionally => {
                format!("status = {} AND instr(json, '\"provisional\":true')", finished[0])
            }
            Selection::FinishedSince(at) => {
                format!("status IN ({}, {}) AND finished_at >= {at}", finished[0], finished[1])
            }
        };
        self.index.query(|db| {
            rows(db, &format!("SELECT * FROM items WHERE {condition}"), [], read_summary)
        })
    }

    /// The graph of every item, as of the last check.
    pub fn graph(&self) -> Result<Graph> {
        Ok(Graph::new(self.index.query(|db| rows(db, LINKS, [], read_links))?))
    }

    /// The part of the graph that decides whether `item` is blocked and what it blocks: its
    /// ancestors, and the blockers of each with theirs. These are read from their files.
    pub fn surroundings(&self, item: &Item) -> Result<Graph> {
        let mut seen = HashSet::from([item.key()]);
        let mut found = Vec::new();
        // The flag marks the item and its ancestors, whose blockers count.
        let mut pending = vec![(Links::of(item), true)];
        while let Some((links, counts)) = pending.pop() {
            let mut wanted: Vec<(String, bool)> =
                links.parent.iter().map(|parent| (parent.clone(), counts)).collect();
            if counts {
                let sql = format!("{LINKS} JOIN mentions USING (file) WHERE target = ?");
                for other in self.index.query(|db| rows(db, &sql, [&links.id], read_links))? {
                    if other.blocks.iter().any(|id| id.eq_ignore_ascii_case(&links.id)) {
                        wanted.push((other.id, false));
                    } else if links.id == item.id {
                        found.push(other);
                    }
                }
                wanted.extend(links.blocked_by.iter().map(|id| (id.clone(), false)));
            }
            for (id, counts) in wanted.into_iter().filter(|(id, _)| seen.insert(fields::key(id))) {
                pending.extend(self.fresh_links(&id)?.into_iter().map(|links| (links, counts)));
            }
            found.push(links);
        }
        Ok(Graph::new(found))
    }

    fn fresh_links(&self, id: &str) -> Result<Vec<Links>> {
        let read = |path: String| {
            Reading::of(&self.repo, &path).links.filter(|l| l.id.eq_ignore_ascii_case(id))
        };
        let links: Vec<Links> = self.paths_of(id)?.into_iter().filter_map(read).collect();
        if links.is_empty() && !self.index.is_checked() {
            self.check(&crate::store::progress::Silent)?;
            return self.fresh_links(id);
        }
        Ok(links)
    }

    /// Unreadable files, odd values and duplicate IDs, by path.
    pub fn problems(&self) -> Result<Vec<Problem>> {
        let sql = "SELECT kind, path, line, message FROM problems JOIN files ON files.id = file";
        let mut problems = self.index.query(|db| {
            rows(db, sql, [], |row| {
                let line = row.get::<_, u32>(2)? as usize;
                Ok(Problem { kind: row.get(0)?, path: row.get(1)?, line, message: row.get(3)? })
            })
        })?;
        let sql = "SELECT id FROM links GROUP BY id HAVING count(*) > 1";
        for id in self.index.query(|db| rows(db, sql, [], |row| row.get::<_, String>(0)))? {
            let paths = self.paths_of(&id)?;
            for path in &paths {
                let others: Vec<&String> =
                    paths.iter().filter(|other| *other != path).take(4).collect();
                let message = format!(
                    "{id} is also the ID of {}; give one of them another `id`",
                    text::some_of(&others, 3)
                );
                problems.push(Problem::new("duplicate-id", path, self.id_line(path), message));
            }
        }
        problems.sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));
        Ok(problems)
    }
}

const LINKS: &str = "SELECT id, status, parent, blocked_by, blocks FROM links";

fn rows<T>(
    db: &Connection,
    sql: &str,
    parameters: impl rusqlite::Params,
    read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
) -> rusqlite::Result<Vec<T>> {
    db.prepare_cached(sql)?.query_map(parameters, read)?.collect()
}

fn list(row: &Row<'_>, column: usize) -> rusqlite::Result<Vec<String>> {
    Ok(row.get_ref(column)?.as_str()?.split_terminator(SEPARATOR).map(str::to_owned).collect())
}

fn one_of<T: Copy>(row: &Row<'_>, column: usize, values: &[T]) -> rusqlite::Result<T> {
    let index: u8 = row.get(column)?;
    values
        .get(usize::from(index))
        .copied()
        .ok_or(rusqlite::Error::IntegralValueOutOfRange(column, index.into()))
}

fn read_links(row: &Row<'_>) -> rusqlite::Result<Links> {
    Ok(Links {
        id: row.get(0)?,
        status: one_of(row, 1, &Status::ALL)?,
        parent: row.get(2)?,
        blocked_by: list(row, 3)?,
        blocks: list(row, 4)?,
    })
}

fn read_summary(row: &Row<'_>) -> rusqlite::Result<Summary> {
    Ok(Summary {
        id: row.get(1)?,
        path: row.get(2)?,
        title: row.get(3)?,
        status: one_of(row, 4, &Status::ALL)?,
        priority: one_of(row, 5, &Priority::ALL)?,
        category: row.get(6)?,
        node: row.get(7)?,
        phase: row.get(8)?,
        owner: row.get(9)?,
        milestone: row.get(10)?,
        labels: list(row, 11)?,
        created_at: row.get(12)?,
        finished_at: row.get(13)?,
        is_hand_moved: row.get(14)?,
        json: row.get(15)?,
    })
}
