//! Scores documents for a query: BM25F over all of them, then word order and closeness over the best.

use super::lookup::{Indexed, Likeness, Occurrence};
use super::query::Query;

const SATURATION: f32 = 1.2;
const TITLE_WEIGHT: f32 = 3.0;
const BODY_LENGTH_EFFECT: f32 = 0.75;
const TITLE_LENGTH_EFFECT: f32 = 0.5;
const OVERLAP_WEIGHT: f32 = 0.3;
/// How many documents get the closer look, unless more are asked for.
const CANDIDATES: usize = 50;

const PHRASE_WEIGHT: f32 = 0.2;
const SENTENCE: Window = Window { words: 40, saturation: 0.0, weight: 0.4 };
const PARAGRAPH: Window = Window { words: 100, saturation: SATURATION, weight: 0.6 };
/// The bonus for a title that the query covers, as a share of the best score.
const TITLE_COVER_WEIGHT: f32 = 0.15;

/// Each level is scored by itself, so a closer match earns the looser levels too.
const LEVELS: [(Likeness, f32); 3] =
    [(Likeness::Family, 0.5), (Likeness::Stem, 1.0), (Likeness::Spelling, 0.4)];

/// A scored document, with what of the query it holds.
#[derive(Debug)]
pub struct Match {
    pub document: Indexed,
    pub score: f32,
    /// The terms in its title or tags.
    pub in_title: Vec<usize>,
    /// The terms in its best sentence-sized stretch, and in its title.
    pub together: Vec<usize>,
}

/// The best matches, and how telling each term is (its inverse document frequency).
#[derive(Debug, Default)]
pub struct Ranking {
    pub matches: Vec<Match>,
    pub rarity: Vec<f32>,
    pub documents: usize,
}

/// Ranks the documents that `wanted` admits. `found` holds the occurrences of each term of `query`.
pub fn rank(
    query: &Query,
    found: &[Vec<Occurrence>],
    documents: &[Indexed],
    wanted: impl Fn(&Indexed) -> bool,
    limit: usize,
) -> Ranking {
    let corpus = Corpus::new(documents);
    let (scores, rarity) = corpus.score_all(query, found);
    let mut best: Vec<usize> =
        (0..documents.len()).filter(|at| scores[*at] > 0.0 && wanted(&documents[*at])).collect();
    let keep = limit.max(CANDIDATES);
    if best.len() > keep {
        best.select_nth_unstable_by(keep, |a, b| scores[*b].total_cmp(&scores[*a]).then(a.cmp(b)));
        best.truncate(keep);
    }
    best.sort_unstable();
    let top = best.iter().map(|at| scores[*at]).fold(0.0, f32::max);
    let mut matches: Vec<Match> = best
        .iter()
        .zip(positions(query, found, &best))
        .map(|(at, hits)| {
            let document = documents[*at];
            let title_hits = hits.partition_point(|hit| hit.0 < document.lengths.body_start);
            let (title, body) = hits.split_at(title_hits);
            let (sentence, stretch) = SENTENCE.best(title, body, &rarity);
            let in_title = distinct_terms(title.iter());
            let cover = in_title.len() as f32 / document.lengths.title.max(1) as f32;
            let score = scores[*at]
                + PHRASE_WEIGHT * corpus.phrases(query, &hits, &document, &rarity)
                + sentence
                + PARAGRAPH.best(title, body, &rarity).0
                + TITLE_COVER_WEIGHT * top * cover.min(1.0);
            Match {
                document,
                score,
                in_title,
                together: distinct_terms(title.iter().chain(stretch)),
            }
        })
        .collect();
    matches.sort_by(|a, b| b.score.total_cmp(&a.score));
    Ranking { matches, rarity, documents: corpus.count as usize }
}

/// A position in a document, and the term that stands there.
type Hit = (u32, usize);

fn distinct_terms<'a>(hits: impl Iterator<Item = &'a Hit>) -> Vec<usize> {
    let mut terms: Vec<usize> = hits.map(|hit| hit.1).collect();
    terms.sort_unstable();
    terms.dedup();
    terms
}

/// The hits in each of the sorted documents `best`, in order of position.
fn positions(query: &Query, found: &[Vec<Occurrence>], best: &[usize]) -> Vec<Vec<Hit>> {
    let mut hits = vec![Vec::new(); best.len()];
    for (term, occurrences) in found.iter().enumerate() {
        if query.terms[term].overlaps {
            continue;
        }
        for occurrence in occurrences.iter().filter(|found| found.likeness >= Likeness::Stem) {
            if let Ok(at) = best.binary_search(&occurrence.document) {
                hits[at].push((occurrence.position, term));
            }
        }
    }
    hits.iter_mut().for_each(|hits| hits.sort_unstable());
    hits
}

fn saturate(count: f32, saturation: f32) -> f32 {
    if count > 0.0 { count * (saturation + 1.0) / (count + saturation) } else { 0.0 }
}

struct Corpus<'a> {
    documents: &'a [Indexed],
    count: f32,
    mean_title: f32,
    mean_body: f32,
}

impl<'a> Corpus<'a> {
    fn new(documents: &'a [Indexed]) -> Self {
        let count = documents.len().max(1) as f32;
        let mean = |words: u64| (words as f32 / count).max(1.0);
        Self {
            documents,
            count,
            mean_title: mean(documents.iter().map(|each| u64::from(each.lengths.title)).sum()),
            mean_body: mean(documents.iter().map(|each| u64::from(each.lengths.body)).sum()),
        }
    }

    /// What one word at `position` counts for: more in the title, and more in a short field.
    fn worth(&self, document: &Indexed, position: u32) -> f32 {
        let length =
            |words: u32, mean: f32, effect: f32| 1.0 - effect + effect * words as f32 / mean;
        if position < document.lengths.body_start {
            TITLE_WEIGHT / length(document.lengths.title, self.mean_title, TITLE_LENGTH_EFFECT)
        } else {
            1.0 / length(document.lengths.body, self.mean_body, BODY_LENGTH_EFFECT)
        }
    }

    /// The BM25F score of every document, and the rarity of every term.
    fn score_all(&self, query: &Query, found: &[Vec<Occurrence>]) -> (Vec<f32>, Vec<f32>) {
        let mut scores = vec![0.0; self.documents.len()];
        let mut rarities = vec![0.0; found.len()];
        let mut frequencies = vec![0.0; self.documents.len()];
        let mut holders = Vec::new();
        for (term, occurrences) in found.iter().enumerate() {
            let term_weight = if query.terms[term].overlaps { OVERLAP_WEIGHT } else { 1.0 };
            // Closest first: each level adds its own occurrences to those counted so far.
            for (level, weight) in LEVELS.into_iter().rev() {
                for occurrence in occurrences.iter().filter(|found| found.likeness == level) {
                    let at = occurrence.document;
                    if frequencies[at] == 0.0 {
                        holders.push(at);
                    }
                    frequencies[at] += self.worth(&self.documents[at], occurrence.position);
                }
                let held = holders.len() as f32;
                let rarity = (1.0 + (self.count - held + 0.5) / (held + 0.5)).ln();
                for at in &holders {
                    scores[*at] +=
                        term_weight * weight * rarity * saturate(frequencies[*at], SATURATION);
                }
                if level == Likeness::Stem {
                    rarities[term] = rarity;
                }
            }
            holders.drain(..).for_each(|at| frequencies[at] = 0.0);
        }
        (scores, rarities)
    }

    /// Scores the neighbouring terms of the query that are neighbours in the document too.
    fn phrases(&self, query: &Query, hits: &[Hit], document: &Indexed, rarity: &[f32]) -> f32 {
        let mut counts = vec![0.0; query.pairs.len()];
        for neighbours in hits.windows(2).filter(|two| two[1].0 - two[0].0 == 1) {
            let pair = (neighbours[0].1, neighbours[1].1);
            if let Some(at) = query.pairs.iter().position(|known| *known == pair) {
                counts[at] += self.worth(document, neighbours[0].0);
            }
        }
        let pairs = query.pairs.iter().zip(counts);
        pairs.map(|((a, b), count)| rarity[*a].min(rarity[*b]) * saturate(count, SATURATION)).sum()
    }
}

/// A stretch of the body that is scored as if it, with the title, were the whole document.
struct Window {
    words: u32,
    saturation: f32,
    weight: f32,
}

impl Window {
    fn best<'a>(&self, title: &[Hit], body: &'a [Hit], rarity: &[f32]) -> (f32, &'a [Hit]) {
        let mut counts = vec![0.0; rarity.len()];
        title.iter().for_each(|hit| counts[hit.1] = 1.0);
        let mut score: f32 = counts.iter().zip(rarity).map(|(count, rarity)| count * rarity).sum();
        let mut change = |term: usize, by: f32| {
            let before = saturate(counts[term], self.saturation);
            counts[term] += by;
            rarity[term] * (saturate(counts[term], self.saturation) - before)
        };
        let (mut best, mut stretch, mut start) = (score, &body[..0], 0);
        for (end, (position, term)) in body.iter().enumerate() {
            score += change(*term, 1.0);
            while position - body[start].0 >= self.words {
                score += change(body[start].1, -1.0);
                start += 1;
            }
            if score > best {
                (best, stretch) = (score, &body[start..=end]);
            }
        }
        (self.weight * best, stretch)
    }
}
