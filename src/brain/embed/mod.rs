//! Semantic search in process, with a sentence-transformers model. Only `brain embed` downloads or indexes.
//!
//! `download` fetches a model's folder, and `model` turns text into vectors with it: the `tokenizer`
//! cuts the text, and the `encoder` runs candle's BERT layers on the `weights`. `vectors` caches the
//! result for each document, and [`blend`] joins their cosines with the scores of a search by words.

pub mod download;
mod encoder;
pub mod model;
#[cfg(test)]
mod tests;
mod tokenizer;
pub mod vectors;
mod weights;

use std::collections::HashMap;

use super::search::Candidate;

/// Why a model cannot be used, as the end of a sentence.
pub type Fault = Box<dyn std::error::Error + Send + Sync>;

/// The share of the blended score that comes from meaning.
const MEANING_WEIGHT: f32 = 0.5;
/// How many documents that only their meaning found may join those that words found.
const NEAREST: usize = 50;
/// Below this cosine, a document that shares no word with the query has nothing to do with it.
const RELATED_FROM: f32 = 0.2;

/// Blends the `lexical` candidates with `semantic`, the cosine of every document that has vectors.
pub fn blend(mut lexical: Vec<Candidate>, mut semantic: Vec<Candidate>) -> Vec<Candidate> {
    semantic.sort_by(|a, b| b.score.total_cmp(&a.score));
    let cosines: HashMap<u32, f32> = semantic.iter().map(|near| (near.row, near.score)).collect();
    let best_words = lexical.iter().map(|found| found.score).fold(f32::MIN_POSITIVE, f32::max);
    let best_meaning = semantic.first().map_or(0.0, |near| near.score).max(RELATED_FROM);
    // A document that missed the cut by words scores a little under the last one that made it.
    let unranked = if lexical.len() < NEAREST {
        0.0
    } else {
        0.8 * lexical.iter().map(|found| found.score).fold(f32::MAX, f32::min)
    };
    let ranked: Vec<u32> = lexical.iter().map(|found| found.row).collect();
    let related = semantic
        .into_iter()
        .take(NEAREST)
        .filter(|near| near.score >= RELATED_FROM && !ranked.contains(&near.row));
    lexical.extend(related.map(|near| Candidate { score: unranked, ..near }));
    for found in &mut lexical {
        let words = found.score / best_words;
        // A note that is newer than its vectors competes on its words alone.
        let meaning =
            cosines.get(&found.row).map_or(words, |cosine| cosine.max(0.0) / best_meaning);
        found.score = (1.0 - MEANING_WEIGHT) * words + MEANING_WEIGHT * meaning;
    }
    lexical
}
