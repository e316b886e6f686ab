//! Keeps the inverted index in step with the catalog's documents, and reads it.
//!
//! New documents make a new segment. Small segments are built again together with it, so that
//! their number stays low and no one command does much of that work.

use std::collections::HashSet;

use rusqlite::{Connection, Transaction, TransactionBehavior, params};

use super::documents;
use super::kind::Kind;
use super::rank::{Likeness, Occurrences};
use super::segment::{self, Segment, Slot, Source};
use super::words::Word;
use crate::store::progress::{Progress, Silent};

/// The text of one segment, which bounds memory.
const SEGMENT_BYTES: usize = 3 << 20;
const SEGMENT_DOCUMENTS: usize = 8192;
/// A segment with more documents than this is left alone until half of them have gone.
const MERGED_UP_TO: usize = 256;

/// Indexes what has changed since the last search.
pub fn catch_up(db: &Connection, progress: &dyn Progress) -> rusqlite::Result<()> {
    let behind = "SELECT entries_changed OR EXISTS (SELECT 1 FROM documents WHERE segment IS NULL)
        OR EXISTS (SELECT 1 FROM segments WHERE has_losses) FROM flags";
    if !db.query_row(behind, [], |row| row.get(0))? {
        return Ok(());
    }
    db.pragma_update(None, "synchronous", "OFF")?;
    let update = Transaction::new_unchecked(db, TransactionBehavior::Immediate)?;
    take_text_from_index(db)?;
    clear_lost_slots(db)?;
    dissolve_small_segments(db)?;
    build_segments(db, progress)?;
    update.commit()
}

fn take_text_from_index(db: &Connection) -> rusqlite::Result<()> {
    let changed: bool = db.query_row("SELECT entries_changed FROM flags", [], |row| row.get(0))?;
    let written = "coalesce((SELECT iif(entries.summary = documents.summary, remarks, entries.summary || char(10) || remarks)
        FROM entries WHERE entries.id = +documents.id COLLATE BINARY), '')";
    let scope = if changed { "" } else { "segment IS NULL AND" };
    db.execute(&format!("UPDATE documents SET from_index = {written}, segment = NULL WHERE {scope} from_index != {written}"), [])?;
    db.execute("UPDATE flags SET entries_changed = 0", []).map(drop)
}

fn clear_lost_slots(db: &Connection) -> rusqlite::Result<()> {
    let mut damaged = db.prepare("SELECT id, slots FROM segments WHERE has_losses")?;
    let damaged: Vec<(i64, Vec<u8>)> =
        damaged.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?;
    for (segment, slots) in damaged {
        let mut members = db.prepare_cached("SELECT row FROM documents WHERE segment = ?")?;
        let members: HashSet<u32> =
            members.query_map([segment], |row| row.get(0))?.collect::<Result<_, _>>()?;
        let slots: Vec<Slot> = Slot::decode_all(&slots)
            .map(|slot| if members.contains(&slot.row) { slot } else { Slot::default() })
            .collect();
        db.execute(
            "UPDATE segments SET has_losses = 0, slots = ? WHERE id = ?",
            params![Slot::encode_all(&slots), segment],
        )?;
        if members.len() * 2 < slots.len() {
            dissolve(db, segment)?;
        }
    }
    Ok(())
}

/// Like the carries of a binary counter: each document is indexed again only a few times.
fn dissolve_small_segments(db: &Connection) -> rusqlite::Result<()> {
    let mut waiting: u32 =
        db.query_row("SELECT count(*) FROM documents WHERE segment IS NULL", [], |row| row.get(0))?;
    let mut sizes =
        db.prepare("SELECT id, length(slots) / ? AS size FROM segments ORDER BY size")?;
    let sizes: Vec<(i64, u32)> =
        sizes.query_map([Slot::BYTES as u32], |row| row.try_into())?.collect::<Result<_, _>>()?;
    for (segment, size) in sizes {
        if size > waiting || size as usize > MERGED_UP_TO || waiting as usize > 2 * MERGED_UP_TO {
            break;
        }
        dissolve(db, segment)?;
        waiting += size;
    }
    Ok(())
}

fn dissolve(db: &Connection, segment: i64) -> rusqlite::Result<()> {
    db.execute("UPDATE documents SET segment = NULL WHERE segment = ?", [segment])?;
    db.execute("DELETE FROM postings WHERE segment = ?", [segment])?;
    db.execute("DELETE FROM segments WHERE id = ?", [segment]).map(drop)
}

fn build_segments(db: &Connection, progress: &dyn Progress) -> rusqlite::Result<()> {
    let mut waiting =
        db.prepare("SELECT row, size FROM documents WHERE segment IS NULL ORDER BY path")?;
    let waiting: Vec<(u32, u32)> =
        waiting.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?;
    let (mut bytes, mut count) = (0, 0);
    let batches: Vec<_> = waiting
        .split_inclusive(|(_, size)| {
            (bytes, count) = (bytes + *size as usize, count + 1);
            let is_full = bytes >= SEGMENT_BYTES || count >= SEGMENT_DOCUMENTS;
            (bytes, count) = if is_full { (0, 0) } else { (bytes, count) };
            is_full
        })
        .collect();
    let progress = if batches.len() > 1 { progress } else { &Silent };
    progress.begin("indexing words", Some(waiting.len() as u64));
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(4);
    for round in batches.chunks(threads) {
        let read = |batch: &&[(u32, u32)]| batch.iter().map(|(row, _)| source(db, *row)).collect();
        let sources: Vec<Vec<Source>> = round.iter().map(read).collect::<Result<_, _>>()?;
        std::thread::scope(|scope| {
            let workers: Vec<_> =
                sources.iter().map(|sources| scope.spawn(|| Segment::build(sources))).collect();
            workers.into_iter().try_for_each(|worker| {
                let segment =
                    worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
                progress.advance(segment.slots.len() as u64);
                store(db, &segment)
            })
        })?;
    }
    progress.end();
    Ok(())
}

fn source(db: &Connection, row: u32) -> rusqlite::Result<Source> {
    let (document, from_index) = documents::get(db, row)?;
    // A marker is shown under its item's title, but is about its own words only.
    let title = if document.kind == Kind::Marker {
        String::new()
    } else {
        format!("{} {}", document.title, document.tags.join(" "))
    };
    Ok(Source { row, class: document.kind as u8, title, body: document.body + "\n" + &from_index })
}

fn store(db: &Connection, segment: &Segment) -> rusqlite::Result<()> {
    let id = db
        .prepare_cached("INSERT INTO segments(has_losses, slots) VALUES (0, ?)")?
        .insert([Slot::encode_all(&segment.slots)])?;
    let mut insert = db.prepare_cached("INSERT INTO postings VALUES (?, ?, ?)")?;
    segment
        .postings
        .iter()
        .try_for_each(|(key, bytes)| insert.execute(params![id, key, bytes]).map(drop))?;
    let mut assign = db.prepare_cached("UPDATE documents SET segment = ? WHERE row = ?")?;
    segment.slots.iter().try_for_each(|slot| assign.execute(params![id, slot.row]).map(drop))
}

/// All segments, with their slots end to end.
pub struct Segments {
    pub slots: Vec<Slot>,
    starts: Vec<(i64, usize)>,
}

impl Segments {
    pub fn read(db: &Connection) -> rusqlite::Result<Self> {
        let mut segments = Self { slots: Vec::new(), starts: Vec::new() };
        let mut statement = db.prepare_cached("SELECT id, slots FROM segments")?;
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            segments.starts.push((row.get(0)?, segments.slots.len()));
            segments.slots.extend(Slot::decode_all(row.get_ref(1)?.as_blob()?));
        }
        Ok(segments)
    }

    /// Where a word and its relatives occur.
    pub fn occurrences(&self, db: &Connection, word: &Word) -> rusqlite::Result<Vec<Occurrences>> {
        let mut select = db.prepare_cached(
            "SELECT key, bytes FROM postings WHERE segment = ? AND key >= ? AND key < ?",
        )?;
        let ((from, to), stem, spelling) =
            (segment::family_range(word), segment::stem_prefix(word), segment::key(word));
        let mut found = Vec::new();
        for (segment, first_slot) in &self.starts {
            let mut rows = select.query(params![segment, from, to])?;
            while let Some(row) = rows.next()? {
                let likeness = match row.get_ref(0)?.as_str()? {
                    key if key == spelling => Likeness::Spelling,
                    key if key.starts_with(&stem) => Likeness::Stem,
                    _ => Likeness::Family,
                };
                found.push(Occurrences { likeness, first_slot: *first_slot, bytes: row.get(1)? });
            }
        }
        Ok(found)
    }
}
