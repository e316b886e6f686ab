//! Turns any text into the terms of a query. No character has a special meaning.

use super::words::{Word, each_token};

/// A pasted log is searched by its first terms, which keeps the cost of a query bounded.
const MOST_TERMS: usize = 96;

/// One distinct word of a query.
#[derive(Debug)]
pub struct Term {
    pub word: Word,
    /// A second reading of other terms, such as a whole identifier. It counts for less.
    pub overlaps: bool,
}

/// What a search looks for.
#[derive(Debug, Default)]
pub struct Query {
    pub terms: Vec<Term>,
    /// Terms that follow each other in the text, as indexes into `terms`.
    pub pairs: Vec<(usize, usize)>,
}

impl Query {
    pub fn new(text: &str) -> Self {
        Self::keeping(text, |_| true)
    }

    /// A query of the words for which `keep` holds.
    pub fn keeping(text: &str, keep: impl Fn(&Word) -> bool) -> Self {
        let mut query = Self::default();
        let mut previous = None;
        each_token(text, |token| {
            if query.terms.len() == MOST_TERMS {
                return;
            }
            let Some(word) = Word::new(&text[token.span]).filter(&keep) else { return };
            let known = query.terms.iter().position(|term| term.word.stem == word.stem);
            let index = known.unwrap_or_else(|| {
                query.terms.push(Term { word, overlaps: true });
                query.terms.len() - 1
            });
            if token.overlaps {
                return;
            }
            query.terms[index].overlaps = false;
            let pair = previous.replace(index).map(|before| (before, index));
            query.pairs.extend(pair.filter(|pair| pair.0 != pair.1 && !query.pairs.contains(pair)));
        });
        query
    }
}
