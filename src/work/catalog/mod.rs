//! The index of work files. It finds one item without reading the others, and lists many without
//! parsing any that have not changed.
//!
//! `tables` stores a file and reads it back, and `graphs` builds the blocking graph from that.

mod graphs;
mod tables;

use std::time::Duration;

use self::tables::{SUMMARY_COLUMNS, WorkFiles, read_heading, read_summary, rows};
use super::course::Course;
use super::fields;
use super::id::ItemId;
use super::item::Item;
use super::summary::{Heading, Summary};
use crate::error::{Code, Error, Problem, Result};
use crate::store::file_names::file_name;
use crate::store::index::Index;
use crate::store::progress::Progress;
use crate::store::repo::Repo;
use crate::store::text;

/// Whether a path below the work folder names a work file: `WORK-{id}-{slug}.md` or `WORK.md`.
pub fn is_work_file(path: &str) -> bool {
    let name = file_name(path).as_bytes();
    name.len() >= 7
        && name[..4].eq_ignore_ascii_case(b"work")
        && name[name.len() - 3..].eq_ignore_ascii_case(b".md")
        && (name.len() == 7 || name[4] == b'-')
}

pub struct Catalog {
    index: Index<WorkFiles>,
    repo: Repo,
    folder: String,
}

/// Which items to load.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Selection {
    Open,
    /// Open items that have notes or questions.
    OpenWithJournal,
    /// Open items that sprag has moved, less those that are back in the backlog.
    Begun,
    /// Open items that were filed for a broken or flaky test.
    OpenFiledForTests,
    All,
    /// Those that ended at or after this many milliseconds since the epoch.
    FinishedSince(i64),
    /// The items that were dropped since one was last completed.
    DroppedLast,
    /// Complete items that hold a provisional approval, ratified or not.
    FinishedProvisionally,
}

impl Catalog {
    pub fn open(repo: &Repo, folder: &str, patience: Duration) -> Result<Self> {
        let index = Index::open(repo, WorkFiles { folder: folder.to_owned() }, patience)?;
        Ok(Self { index, repo: repo.clone(), folder: folder.to_owned() })
    }

    /// Compares every work file with the index.
    pub fn check(&self, progress: &dyn Progress) -> Result<()> {
        self.index.check(progress)
    }

    /// See [`Index::while_checking`].
    pub fn while_checking<T>(&self, progress: &dyn Progress, answer: impl Fn() -> T) -> Result<T> {
        if self.index.seems_behind(&self.folder) {
            // A first answer would only be thrown away.
            self.check(progress)?;
        }
        self.index.while_checking(progress, answer)
    }

    /// The open items whose file names this owner. Unless the index seems to be behind, as after a
    /// checkout, it is not checked against the files: a hook has no time for that.
    pub fn open_owned_by(&self, owner: &str, progress: &dyn Progress) -> Result<Vec<ItemId>> {
        if self.index.seems_behind(&self.folder) {
            self.check(progress)?;
        }
        let sql = "SELECT id FROM open_items WHERE owner = ?";
        self.index.query(|db| rows(db, sql, [owner], |row| row.get(0)))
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
            && item.id == name
        {
            return Ok(item);
        }
        self.check(progress)?;
        let places = self.matching(name)?;
        match &places[..] {
            [] => Err(self.not_found(name)),
            [(_, path)] => Item::load(&self.repo, path)?.ok_or_else(|| self.not_found(name)),
            [(id, _), rest @ ..] if rest.iter().all(|(other, _)| other == id) => {
                let paths: Vec<String> = places
                    .iter()
                    .map(|(_, path)| format!("{path}:{}", self.id_line(path)))
                    .collect();
                Err(Error::input(
                    Code::DuplicateId,
                    format!("{id} is the ID of {}", paths.join(" and ")),
                )
                .hint("give one of the files another `id`, or run `sprag audit --fix`"))
            }
            _ => {
                let ids: Vec<String> =
                    places.iter().map(|(id, path)| format!("{id} ({path})")).collect();
                Err(Error::input(
                    Code::AmbiguousId,
                    format!("`{name}` could be {}", text::some_of(&ids, 6)),
                )
                .hint("give more of the ID"))
            }
        }
    }

    fn matching(&self, name: &str) -> Result<Vec<(ItemId, String)>> {
        if !ItemId::is_valid(name) {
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

    fn places(&self, condition: &str, name: &str) -> Result<Vec<(ItemId, String)>> {
        let sql = format!(
            "SELECT links.id, path FROM links JOIN files ON files.id = file WHERE {condition} ORDER BY path"
        );
        self.index.query(|db| rows(db, &sql, [name], |row| Ok((row.get(0)?, row.get(1)?))))
    }

    /// The files that hold exactly this ID, readable or not.
    pub fn paths_of(&self, id: &ItemId) -> Result<Vec<String>> {
        Ok(self.places("links.id = ?1", id)?.into_iter().map(|(_, path)| path).collect())
    }

    /// How far this worktree's copy of an item has come; `None` if it has no readable one.
    pub fn course_of(&self, id: &ItemId) -> Result<Option<Course>> {
        let sql = "SELECT json FROM links JOIN courses USING (file) WHERE id = ? LIMIT 1";
        let found = self.index.query(|db| rows(db, sql, [id], |row| row.get::<_, String>(0)))?;
        Ok(found.first().and_then(|json| serde_json::from_str(json).ok()))
    }

    fn id_line(&self, path: &str) -> usize {
        Item::load(&self.repo, path).ok().flatten().map_or(1, |item| item.doc.line_of_key("id"))
    }

    fn not_found(&self, name: &str) -> Error {
        let ids = self.ids().unwrap_or_default();
        let hint = match text::nearest(name, ids.iter().map(ItemId::as_str)) {
            Some(near) => format!("did you mean {near}?"),
            None => "run `sprag list --all` to see the items".to_owned(),
        };
        Error::input(Code::NotFound, format!("there is no item `{}`", text::clip(name, 80)))
            .hint(hint)
    }

    /// Every ID that is taken.
    pub fn ids(&self) -> Result<Vec<ItemId>> {
        self.index.query(|db| rows(db, "SELECT id FROM links", [], |row| row.get(0)))
    }

    /// The complete items that were spawned by this one.
    pub fn completed_from(&self, spawner: &ItemId) -> Result<Vec<ItemId>> {
        // `instr` spares most rows the parsing of their JSON.
        let sql = "SELECT id FROM finished_items WHERE status = ?1 AND instr(json, ?2) \
                   AND json_extract(json, '$.spawned_by') = ?2";
        let values = (fields::Status::Complete as u8, spawner);
        self.index.query(|db| rows(db, sql, values, |row| row.get(0)))
    }

    /// Of every item. That is much quicker than their summaries.
    pub fn headings(&self) -> Result<Vec<Heading>> {
        let sql = "SELECT id, path, title, status FROM open_items \
                   UNION ALL SELECT id, path, title, status FROM finished_items";
        self.index.query(|db| rows(db, sql, [], read_heading))
    }

    /// Without their JSON, which is most of their size.
    pub fn summaries(&self, selection: Selection) -> Result<Vec<Summary>> {
        self.select(selection, "NULL")
    }

    pub fn summaries_with_json(&self, selection: Selection) -> Result<Vec<Summary>> {
        self.select(selection, "json")
    }

    fn select(&self, selection: Selection, json: &str) -> Result<Vec<Summary>> {
        let select = format!("SELECT {SUMMARY_COLUMNS}, {json} FROM");
        let complete = fields::Status::Complete as u8;
        let source = match selection {
            Selection::Open => "open_items".to_owned(),
            Selection::OpenWithJournal => "open_items WHERE has_journal".to_owned(),
            Selection::Begun => "open_items WHERE has_records AND node != 'backlog'".to_owned(),
            Selection::OpenFiledForTests => "open_items WHERE filed_for NOT NULL".to_owned(),
            Selection::All => format!("open_items UNION ALL {select} finished_items"),
            Selection::FinishedProvisionally => {
                format!("finished_items WHERE is_provisional AND status = {complete}")
            }
            Selection::DroppedLast => format!(
                "finished_items WHERE status != {complete} AND finished_at >= ifnull((SELECT finished_at
                 FROM finished_items WHERE status = {complete} ORDER BY finished_at DESC LIMIT 1), 0)"
            ),
            Selection::FinishedSince(at) => format!("finished_items WHERE finished_at >= {at}"),
        };
        self.index.query(|db| rows(db, &format!("{select} {source}"), [], read_summary))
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
        let sql = "SELECT id FROM once_shared WHERE (SELECT count(*) FROM links WHERE links.id = once_shared.id) > 1";
        for id in self.index.query(|db| rows(db, sql, [], |row| row.get::<_, ItemId>(0)))? {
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

    /// The problems of the work files that cannot be read at all.
    pub fn unreadable(&self) -> Result<Vec<Problem>> {
        let mut problems = self.problems()?;
        problems.retain(|problem| problem.kind == "unreadable");
        Ok(problems)
    }
}
