//! The inverted index of a batch of documents, and its byte layout.
//!
//! A segment is written once. A changed document leaves an empty slot behind and joins a newer segment.

use std::collections::HashMap;

use super::words::{Word, each_token};

/// Separates the three forms of a word in its key, and sorts before every letter.
const SEPARATOR: char = '\u{1}';
/// Title and body share one run of positions; the body starts here.
pub const BODY_START: u32 = 128;

/// A document's place in a segment.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Slot {
    /// The catalog's row, or 0 once the document has changed or gone.
    pub row: u32,
    pub body_words: u32,
    pub title_words: u8,
    /// A code by which a search can leave documents out without reading their rows.
    pub class: u8,
}

impl Slot {
    pub const BYTES: usize = 10;

    pub fn encode_all(slots: &[Slot]) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(slots.len() * Self::BYTES);
        for slot in slots {
            bytes.extend(slot.row.to_le_bytes());
            bytes.extend(slot.body_words.to_le_bytes());
            bytes.extend([slot.title_words, slot.class]);
        }
        bytes
    }

    pub fn decode_all(bytes: &[u8]) -> impl Iterator<Item = Slot> {
        bytes.as_chunks::<{ Self::BYTES }>().0.iter().map(|b| Slot {
            row: u32::from_le_bytes([b[0], b[1], b[2], b[3]]),
            body_words: u32::from_le_bytes([b[4], b[5], b[6], b[7]]),
            title_words: b[8],
            class: b[9],
        })
    }
}

/// The text of one document to index.
#[derive(Debug)]
pub struct Source {
    pub row: u32,
    pub class: u8,
    pub title: String,
    pub body: String,
}

/// A built segment: its slots, and each key with its postings, in key order.
#[derive(Debug)]
pub struct Segment {
    pub slots: Vec<Slot>,
    pub postings: Vec<(String, Vec<u8>)>,
}

/// The key of a word. Related words sort together, so that one range scan finds them all.
pub fn key(word: &Word) -> String {
    format!("{}{}", stem_prefix(word), word.spelling)
}

/// What the keys of all spellings of this word's stem start with.
pub fn stem_prefix(word: &Word) -> String {
    format!("{}{SEPARATOR}{}{SEPARATOR}", word.family(), word.stem)
}

/// The bounds of the keys of this word's family.
pub fn family_range(word: &Word) -> (String, String) {
    (format!("{}{SEPARATOR}", word.family()), format!("{}\u{2}", word.family()))
}

#[derive(Default)]
struct List {
    bytes: Vec<u8>,
    last_slot: u32,
    /// Positions in the document being read.
    open: Vec<u32>,
}

#[derive(Default)]
struct Builder<'text> {
    /// Spares stemming a word twice. `None` is a stop word.
    written: HashMap<&'text str, Option<usize>>,
    keys: HashMap<String, usize>,
    lists: Vec<List>,
    open: Vec<usize>,
}

impl<'text> Builder<'text> {
    /// Notes the words of one field at positions `start..end`, and counts them.
    fn read(&mut self, text: &'text str, start: u32, end: u32) -> u32 {
        let mut position = start;
        each_token(text, |token| {
            let Some(list) = self.list_for(&text[token.span]) else { return };
            if self.lists[list].open.is_empty() {
                self.open.push(list);
            }
            self.lists[list].open.push(position);
            if !token.overlaps && position + 1 < end {
                position += 1;
            }
        });
        position - start
    }

    fn list_for(&mut self, written: &'text str) -> Option<usize> {
        *self.written.entry(written).or_insert_with(|| {
            let list = self.keys.entry(key(&Word::new(written)?)).or_insert_with(|| {
                self.lists.push(List::default());
                self.lists.len() - 1
            });
            Some(*list)
        })
    }

    fn finish_document(&mut self, slot: u32) {
        let mut gaps = Vec::new();
        for list in self.open.drain(..) {
            let list = &mut self.lists[list];
            let in_title = list.open.partition_point(|position| *position < BODY_START);
            let in_body = list.open.len() - in_title;
            let mut previous = 0;
            gaps.clear();
            for position in list.open.drain(..) {
                push_number(&mut gaps, position - previous);
                previous = position;
            }
            for number in
                [slot - list.last_slot, in_title as u32, in_body as u32, gaps.len() as u32]
            {
                push_number(&mut list.bytes, number);
            }
            list.bytes.extend(&gaps);
            list.last_slot = slot;
        }
    }
}

impl Segment {
    pub fn build(sources: &[Source]) -> Self {
        let mut builder = Builder::default();
        let mut slots = Vec::with_capacity(sources.len());
        for source in sources {
            let title_words = builder.read(&source.title, 0, BODY_START) as u8;
            let body_words = builder.read(&source.body, BODY_START, u32::MAX);
            builder.finish_document(slots.len() as u32);
            slots.push(Slot { row: source.row, body_words, title_words, class: source.class });
        }
        let Builder { keys, mut lists, .. } = builder;
        let mut postings: Vec<_> = keys
            .into_iter()
            .map(|(key, list)| (key, std::mem::take(&mut lists[list].bytes)))
            .collect();
        postings.sort_unstable();
        Self { slots, postings }
    }
}

/// One word's occurrences in one document.
#[derive(Debug)]
pub struct Posting<'bytes> {
    pub slot: usize,
    pub in_title: u32,
    pub in_body: u32,
    gaps: &'bytes [u8],
}

impl Posting<'_> {
    /// Reads a list of postings. Damaged bytes end the list early.
    pub fn decode_all(mut bytes: &[u8]) -> impl Iterator<Item = Posting<'_>> {
        let mut slot = 0usize;
        std::iter::from_fn(move || {
            slot = slot.saturating_add(take_number(&mut bytes)? as usize);
            let (in_title, in_body) = (take_number(&mut bytes)?, take_number(&mut bytes)?);
            let length = take_number(&mut bytes)? as usize;
            let (gaps, rest) = bytes.split_at_checked(length)?;
            bytes = rest;
            Some(Posting { slot, in_title, in_body, gaps })
        })
    }

    pub fn positions(&self) -> impl Iterator<Item = u32> {
        let (mut gaps, mut position) = (self.gaps, 0u32);
        std::iter::from_fn(move || {
            position = position.checked_add(take_number(&mut gaps)?)?;
            Some(position)
        })
    }
}

/// Seven bits a byte, low bits first; the top bit says that more follow.
fn push_number(bytes: &mut Vec<u8>, mut number: u32) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

fn take_number(bytes: &mut &[u8]) -> Option<u32> {
    let mut number = 0;
    for shift in [0, 7, 14, 21, 28] {
        let byte = *bytes.split_off_first()?;
        number |= u32::from(byte & 0x7F) << shift;
        if byte < 0x80 {
            return Some(number);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn postings_and_slots_read_back() {
        let source =
            |row, title: &str, body: String| Source { row, class: 3, title: title.into(), body };
        let segment = Segment::build(&[
            source(7, "Water", "no such word".into()),
            source(9, "The kettle", format!("{} Kettle", "steam ".repeat(300))),
        ]);
        let wanted = key(&Word::new("kettle").unwrap());
        let (_, bytes) = segment.postings.iter().find(|(key, _)| *key == wanted).unwrap();
        let found: Vec<_> = Posting::decode_all(bytes)
            .map(|posting| {
                (posting.slot, posting.in_title, posting.in_body, posting.positions().collect())
            })
            .collect();
        assert_eq!(found, [(1, 1, 1, vec![0, BODY_START + 300])]);
        assert_eq!(
            Slot::decode_all(&Slot::encode_all(&segment.slots)).collect::<Vec<_>>(),
            segment.slots
        );
    }
}
