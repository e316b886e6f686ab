//! Picks the stretch of a document that shows best why it matched.

use std::collections::HashMap;

use super::query::Query;
use super::words::{Word, each_token};
use crate::brain::lines::inert;

const SNIPPET_BYTES: usize = 200;
const LEAD_IN_BYTES: usize = 40;

/// Cuts snippets for one query.
pub struct Snippets<'query> {
    query: &'query Query,
    rarity: &'query [f32],
    /// The term, if any, that each word met so far stands for.
    terms: HashMap<String, Option<usize>>,
}

impl<'query> Snippets<'query> {
    pub fn new(query: &'query Query, rarity: &'query [f32]) -> Self {
        Self { query, rarity, terms: HashMap::new() }
    }

    /// One line of about 200 bytes: where the most telling terms stand together, else the opening.
    pub fn cut(&mut self, text: &str) -> String {
        let mut hits = Vec::new();
        each_token(text, |token| {
            hits.extend(
                self.term_of(&text[token.span.clone()]).map(|term| (token.span.start, term)),
            );
        });
        hits.sort_unstable();
        let mut counted_at = vec![usize::MAX; self.query.terms.len()];
        let (mut best, mut best_at) = (0.0, 0);
        for (index, (at, _)) in hits.iter().enumerate() {
            let near =
                hits[index..].iter().take_while(|hit| hit.0 < at + SNIPPET_BYTES - LEAD_IN_BYTES);
            let fresh =
                near.filter(|hit| std::mem::replace(&mut counted_at[hit.1], index) != index);
            let score: f32 = fresh.map(|hit| self.rarity.get(hit.1).copied().unwrap_or(1.0)).sum();
            if score > best {
                (best, best_at) = (score, *at);
            }
        }
        excerpt(text, best_at)
    }

    fn term_of(&mut self, written: &str) -> Option<usize> {
        // Stemming every word of a long note would cost more than the search did.
        let opens_alike = |stem: &str| {
            let shared = stem.len().min(3);
            written
                .as_bytes()
                .get(..shared)
                .is_some_and(|start| start.eq_ignore_ascii_case(&stem.as_bytes()[..shared]))
        };
        if written.is_ascii() && !self.query.terms.iter().any(|term| opens_alike(&term.word.stem)) {
            return None;
        }
        if let Some(term) = self.terms.get(written) {
            return *term;
        }
        let term = Word::new(written).and_then(|word| {
            self.query.terms.iter().position(|term| term.word.family() == word.family())
        });
        self.terms.insert(written.to_owned(), term);
        term
    }
}

/// A body and what its index entry adds to it. A new entry repeats the note's open questions.
pub fn source(body: &str, from_index: &str) -> String {
    if from_index.trim().is_empty() {
        return body.to_owned();
    }
    let said = inert(body);
    let added = |line: &str| {
        line.split("; ").filter(|part| !said.contains(part.trim())).collect::<Vec<_>>().join("; ")
    };
    from_index.lines().map(added).fold(body.to_owned(), |text, line| text + "\n" + &line)
}

/// The text around byte `at`, cut between words where there are any.
fn excerpt(text: &str, at: usize) -> String {
    let boundary =
        |at: usize| (0..=at.min(text.len())).rfind(|at| text.is_char_boundary(*at)).unwrap_or(0);
    let mut start = boundary(at.saturating_sub(LEAD_IN_BYTES));
    let lead_in = &text[start..at];
    let line_start = lead_in.rfind('\n');
    start +=
        line_start.or_else(|| lead_in.find(' ').filter(|_| start > 0)).map_or(0, |gap| gap + 1);
    let mut end = boundary(start + SNIPPET_BYTES);
    if end < text.len() {
        end = text[at..end]
            .rfind([' ', '\n'])
            .filter(|gap| *gap > LEAD_IN_BYTES)
            .map_or(end, |gap| at + gap);
    }
    let words: Vec<&str> = text[start..end]
        .split_whitespace()
        .filter(|word| !word.bytes().all(|b| b == b'#'))
        .collect();
    let before = if start > 0 && line_start.is_none() { "…" } else { "" };
    let after = if text[end..].trim().is_empty() { "" } else { "…" };
    format!("{before}{}{after}", words.join(" "))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn shows_where_the_terms_stand_together() {
        let filler = "and so on ".repeat(40);
        let text = format!("A kettle. {filler}Descaling the kettle takes vinegar. {filler}");
        let snippet = Snippets::new(&Query::new("descale kettles"), &[]).cut(&text);
        assert!(
            snippet.starts_with('…') && snippet.contains("Descaling the kettle takes"),
            "{snippet}"
        );
    }

    proptest! {
        #[test]
        fn any_text_gives_a_short_line(text in "(\\PC|[ \n]|水壶|kettle){0,300}") {
            let snippet = Snippets::new(&Query::new("kettle 水壶"), &[]).cut(&text);
            prop_assert!(snippet.len() <= SNIPPET_BYTES + 6 && !snippet.contains('\n'));
        }
    }
}
