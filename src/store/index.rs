//! A disposable SQLite index of a set of files. It is checked against the files, never trusted
//! over them; a damaged one, or one of another version, is built again.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, TransactionBehavior, params};

use super::progress::Progress;
use super::repo::{Repo, ensure_local};
use super::scan::{self, Scanned};
use crate::error::Result;

/// Files are parsed this many at a time, which bounds memory.
const BATCH: usize = 1024;
/// The stamp of a file that changed in the clock tick in which it was read, so must be read again.
const UNSETTLED: i64 = 0;

const COMMON_SCHEMA: &str = "
    CREATE TABLE files(id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, stamp INTEGER NOT NULL);
    CREATE TABLE digest(value INTEGER NOT NULL);
    INSERT INTO digest VALUES (0);";

/// One kind of indexed file. Its tables refer to a file by the `id` of the table `files(id, path)`.
pub trait Indexer: Sync {
    /// The database is `.sprag/local/NAME.sqlite`.
    const NAME: &'static str;
    /// Raise this whenever the schema, or what `parse` makes of a file, changes.
    const VERSION: i32;
    const SCHEMA: &'static str;
    type Parsed: Send;

    fn scan(&self, repo: &Repo) -> Vec<Scanned>;
    /// Reads one file. A fault in it is part of the result, so that it can be reported.
    fn parse(&self, repo: &Repo, path: &str) -> Self::Parsed;
    fn insert(&self, db: &Connection, file: i64, parsed: Self::Parsed) -> rusqlite::Result<()>;
    fn remove(&self, db: &Connection, file: i64) -> rusqlite::Result<()>;
}

pub struct Index<I> {
    indexer: I,
    repo: Repo,
    patience: Duration,
    db: RefCell<Connection>,
    /// Whether this process has compared the index with the files.
    checked: Cell<bool>,
}

impl<I: Indexer> Index<I> {
    /// Opens the index without looking at the files. Past `patience` it stops waiting for a writer.
    pub fn open(repo: &Repo, indexer: I, patience: Duration) -> Result<Self> {
        let path = Self::path(repo);
        let on_disk = ensure_local(&repo.local_dir()).ok().and_then(|()| {
            Self::connect(Some(&path), patience)
                .or_else(|e| Self::recover(&path, patience, &e))
                .ok()
        });
        let db = on_disk.map_or_else(|| Self::connect(None, patience), Ok)?;
        Ok(Self { indexer, repo: repo.clone(), patience, db: db.into(), checked: false.into() })
    }

    fn path(repo: &Repo) -> PathBuf {
        repo.local_dir().join(format!("{}.sqlite", I::NAME))
    }

    fn connect(path: Option<&Path>, patience: Duration) -> rusqlite::Result<Connection> {
        let mut db = path.map_or_else(Connection::open_in_memory, Connection::open)?;
        db.busy_timeout(patience)?;
        let version =
            |db: &Connection| db.pragma_query_value(None, "user_version", |r| r.get::<_, i32>(0));
        if version(&db)? != I::VERSION {
            db.pragma_update(None, "synchronous", "OFF")?;
            let setup = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
            // Another process may have set it up while this one waited. On an index of another
            // version the tables exist already, and that failure has it replaced.
            if version(&setup)? != I::VERSION {
                setup.execute_batch(COMMON_SCHEMA)?;
                setup.execute_batch(I::SCHEMA)?;
                setup.pragma_update(None, "user_version", I::VERSION)?;
            }
            setup.commit()?;
        }
        Ok(db)
    }

    /// An empty index in place of one that failed: in memory if the file is only busy or read-only.
    fn recover(
        path: &Path,
        patience: Duration,
        cause: &rusqlite::Error,
    ) -> rusqlite::Result<Connection> {
        use ErrorCode::{DatabaseBusy, DiskFull, ReadOnly};
        let is_sound =
            matches!(cause.sqlite_error_code(), Some(DatabaseBusy | DiskFull | ReadOnly));
        if is_sound || std::fs::remove_file(path).is_err() {
            return Self::connect(None, patience);
        }
        let _ = std::fs::remove_file(path.with_extension("sqlite-journal"));
        Self::connect(Some(path), patience).or_else(|_| Self::connect(None, patience))
    }

    pub fn is_checked(&self) -> bool {
        self.checked.get()
    }

    /// Makes the next [`Self::check`] look at the files again, after a write or a wait.
    pub fn invalidate(&self) {
        self.checked.set(false);
    }

    /// Compares every file with the index and reads those that differ, once per process.
    pub fn check(&self, progress: &dyn Progress) -> Result<()> {
        if !self.checked.get() {
            let synced = self.sync(progress);
            synced.or_else(|cause| self.rebuild(&cause, progress))?;
        }
        Ok(())
    }

    /// Runs a query on the index as it stands: call [`Self::check`] first for a complete answer.
    pub fn query<T>(&self, query: impl Fn(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        let answer = query(&self.db.borrow());
        answer.or_else(|cause| {
            self.rebuild(&cause, &super::progress::Silent)?;
            Ok(query(&self.db.borrow())?)
        })
    }

    /// Reads the files that this process has just written, moved or deleted.
    pub fn reread(&self, paths: &[&str]) -> Result<()> {
        let update = || {
            let mut db = self.db.borrow_mut();
            db.pragma_update(None, "synchronous", "OFF")?;
            let db = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let mut sum: i64 = db.query_row("SELECT value FROM digest", [], |row| row.get(0))?;
            for path in paths {
                let sql = "DELETE FROM files WHERE path = ? RETURNING id, stamp";
                let known = db.query_row(sql, [path], |row| Ok((row.get(0)?, row.get(1)?)));
                if let Some((file, stamp)) = rusqlite::OptionalExtension::optional(known)? {
                    self.indexer.remove(&db, file)?;
                    sum = sum.wrapping_sub(digest([stamp].into_iter()));
                }
            }
            let present: Vec<Scanned> =
                paths.iter().filter_map(|path| scan::one(&self.repo.root, path)).collect();
            let stamps = self.read_in(&db, &present, &super::progress::Silent)?;
            db.execute(
                "UPDATE digest SET value = ?",
                [sum.wrapping_add(digest(stamps.into_iter()))],
            )?;
            db.commit()
        };
        update().or_else(|cause| self.rebuild(&cause, &super::progress::Silent))
    }

    fn rebuild(&self, cause: &rusqlite::Error, progress: &dyn Progress) -> Result<()> {
        self.db.replace(Self::recover(&Self::path(&self.repo), self.patience, cause)?);
        if self.sync(progress).is_err() {
            self.db.replace(Self::connect(None, self.patience)?);
            self.sync(progress)?;
        }
        Ok(())
    }

    fn sync(&self, progress: &dyn Progress) -> rusqlite::Result<()> {
        let mut db = self.db.borrow_mut();
        let writes = |db: &Connection| {
            db.pragma_query_value(None, "data_version", |row| row.get::<_, i64>(0))
        };
        let writes_before = writes(&db)?;
        let mut files = self.indexer.scan(&self.repo);
        let stored: i64 = db.query_row("SELECT value FROM digest", [], |row| row.get(0))?;
        if stored != digest(files.iter().map(|file| file.stamp)) {
            db.pragma_update(None, "synchronous", "OFF")?;
            let update = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
            // Another process has stored a later view, which an older scan must not undo.
            if writes(&update)? != writes_before {
                files = self.indexer.scan(&self.repo);
            }
            self.update(&update, &files, progress)?;
            update.commit()?;
        }
        self.checked.set(true);
        Ok(())
    }

    fn update(
        &self,
        db: &Connection,
        files: &[Scanned],
        progress: &dyn Progress,
    ) -> rusqlite::Result<()> {
        // A stamp covers its path, so the two sides are compared without loading any path.
        let mut unmatched: HashMap<i64, &Scanned> = files.iter().map(|f| (f.stamp, f)).collect();
        let mut outdated: Vec<i64> = Vec::new();
        let mut stamps: Vec<i64> = Vec::with_capacity(files.len());
        let mut known = db.prepare("SELECT id, stamp FROM files")?;
        let mut rows = known.query([])?;
        while let Some(row) = rows.next()? {
            match unmatched.remove(&row.get(1)?) {
                Some(file) => stamps.push(file.stamp),
                None => outdated.push(row.get(0)?),
            }
        }
        let mut changed: Vec<Scanned> = unmatched.into_values().cloned().collect();
        changed.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        for file in outdated {
            self.indexer.remove(db, file)?;
            db.prepare_cached("DELETE FROM files WHERE id = ?")?.execute([file])?;
        }
        stamps.extend(self.read_in(db, &changed, progress)?);
        db.execute("UPDATE digest SET value = ?", [digest(stamps.into_iter())]).map(drop)
    }

    /// Parses and inserts `files`, and returns the stamps that were stored for them.
    fn read_in(
        &self,
        db: &Connection,
        files: &[Scanned],
        progress: &dyn Progress,
    ) -> rusqlite::Result<Vec<i64>> {
        let now = file_system_now(&self.repo.local_dir());
        let (indexer, repo) = (&self.indexer, &self.repo);
        let mut stamps = Vec::with_capacity(files.len());
        let shown = if files.len() > BATCH { progress } else { &super::progress::Silent };
        shown.begin("indexing", Some(files.len() as u64));
        for batch in files.chunks(BATCH) {
            let parsed = scan::in_parallel(batch, |file| indexer.parse(repo, &file.path));
            for (file, parsed) in batch.iter().zip(parsed) {
                let stamp = if file.changed_at < now { file.stamp } else { UNSETTLED };
                let mut insert =
                    db.prepare_cached("INSERT INTO files(path, stamp) VALUES (?, ?)")?;
                indexer.insert(db, insert.insert(params![file.path, stamp])?, parsed)?;
                stamps.push(stamp);
            }
            shown.advance(batch.len() as u64);
        }
        shown.end();
        Ok(stamps)
    }
}

/// Counts the files as well, so that an unsettled file that has since gone is noticed.
fn digest(stamps: impl Iterator<Item = i64>) -> i64 {
    stamps.fold(0, |sum, stamp| sum.wrapping_add(stamp).wrapping_add(1))
}

/// The time by the clock that stamps the files, which is coarser than the system's and may differ.
fn file_system_now(folder: &Path) -> i128 {
    let probe = tempfile::tempfile_in(folder).and_then(|file| file.metadata());
    probe.map_or(i128::MIN, |metadata| scan::changed_at(&metadata))
}
