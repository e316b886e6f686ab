//! Writes a document as the text that FTS5 indexes: one key for each word.
//!
//! sprag cuts and stems the words itself, so FTS5 only has to split at spaces. A key is
//! `family:stem:spelling`, which makes related words sort together: one range of keys holds them all.

use foldhash::HashMap;

use super::words::{Word, each_token};

/// Takes up a position that has no word. No query can match it, since it has no colon.
const GAP: &str = "_";

pub fn key(word: &Word) -> String {
    format!("{}{}", stem_prefix(word), one_token(&word.spelling))
}

/// What the keys of all spellings of this word's stem start with.
pub fn stem_prefix(word: &Word) -> String {
    format!("{}{}:", family_prefix(word), one_token(&word.stem))
}

/// What the keys of this word's whole family start with.
pub fn family_prefix(word: &Word) -> String {
    format!("{}:", one_token(word.family()))
}

/// Folding can bring in punctuation, as when "⑴" becomes "(1)", and FTS5 would split the key there.
fn one_token(text: &str) -> String {
    text.replace(|c: char| c.is_ascii() && !c.is_ascii_alphanumeric(), "_")
}

/// How long the fields of a document are, in words.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Lengths {
    pub title: u32,
    pub body: u32,
    /// Title and body share one run of positions, and the body starts at this one.
    pub body_start: u32,
}

/// The text of one FTS5 column.
#[derive(Debug, Default)]
pub struct Column {
    pub text: String,
    positions: u32,
}

impl Column {
    fn push(&mut self, key: &str) {
        self.text.push_str(key);
        self.text.push(' ');
        self.positions += 1;
    }

    fn skip_to(&mut self, position: u32) {
        while self.positions < position {
            self.push(GAP);
        }
    }
}

/// A document as FTS5 gets it.
#[derive(Debug, Default)]
pub struct Columns {
    pub plain: Column,
    /// Second readings, such as `parseUrl` beside `parse` and `Url`. Each stands at the position of
    /// its first part, so that it does not push the words around it apart.
    pub overlapping: Column,
}

/// Turns documents into keys.
#[derive(Default)]
pub struct KeyWriter {
    /// Spares stemming a word twice. `None` is a stop word.
    known: HashMap<String, Option<String>>,
}

impl KeyWriter {
    pub fn write(&mut self, title: &str, body: &str) -> (Columns, Lengths) {
        let mut columns = Columns::default();
        let title = self.write_field(title, &mut columns);
        // One gap keeps the title's last word and the body's first from reading as a phrase.
        let body_start = columns.plain.positions.max(columns.overlapping.positions) + 1;
        columns.plain.skip_to(body_start);
        let body = self.write_field(body, &mut columns);
        (columns, Lengths { title, body, body_start })
    }

    /// Returns how many words the field has.
    fn write_field(&mut self, text: &str, columns: &mut Columns) -> u32 {
        let start = columns.plain.positions;
        each_token(text, |token| {
            let written = &text[token.span];
            if !self.known.contains_key(written) {
                self.known.insert(written.to_owned(), Word::new(written).as_ref().map(key));
            }
            let Some(key) = &self.known[written] else { return };
            if token.overlaps {
                columns.overlapping.skip_to(columns.plain.positions);
                columns.overlapping.push(key);
            } else {
                columns.plain.push(key);
            }
        });
        columns.plain.positions - start
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_whole_identifier_stands_at_its_first_part() {
        let (columns, lengths) = KeyWriter::default().write("The kettles", "Call getUrl ⑴");
        assert_eq!(
            columns.plain.text,
            "kettl:kettl:kettles _ call:call:call get:get:get url:url:url _1_:_1_:_1_ "
        );
        assert_eq!(columns.overlapping.text, "_ _ _ getur:geturl:geturl ");
        assert_eq!(lengths, Lengths { title: 1, body: 4, body_start: 2 });
    }
}
