//! Scores documents for a query: BM25F over all of them, then word order and closeness over the best.

use super::query::Query;
use super::segment::{BODY_START, Posting, Slot};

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

/// How closely a word of a document matches a term.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub enum Likeness {
    Family,
    Stem,
    Spelling,
}

/// Each level is scored by itself, so a closer match earns the looser levels too.
const LEVELS: [(Likeness, f32); 3] =
    [(Likeness::Family, 0.5), (Likeness::Stem, 1.0), (Likeness::Spelling, 0.4)];

/// The postings of one word in one segment.
#[derive(Debug)]
pub struct Occurrences {
    pub likeness: Likeness,
    /// Where the segment starts among all slots.
    pub first_slot: usize,
    pub bytes: Vec<u8>,
}

impl Occurrences {
    fn postings(&self) -> impl Iterator<Item = (usize, Posting<'_>)> {
        Posting::decode_all(&self.bytes)
            .map(|posting| (self.first_slot.saturating_add(posting.slot), posting))
    }
}

/// A scored document, with what of the query it holds.
#[derive(Debug)]
pub struct Match {
    pub slot: Slot,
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

/// Ranks the slots that `wanted` admits. `found` holds the occurrences of each term of `query`.
pub fn rank(
    query: &Query,
    found: &[Vec<Occurrences>],
    slots: &[Slot],
    wanted: impl Fn(&Slot) -> bool,
    limit: usize,
) -> Ranking {
    let corpus = Corpus::new(slots);
    let (scores, rarity) = corpus.score_all(query, found);
    let mut best: Vec<usize> =
        (0..slots.len()).filter(|at| scores[*at] > 0.0 && wanted(&slots[*at])).collect();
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
            let (title, body) = hits.split_at(hits.partition_point(|hit| hit.0 < BODY_START));
            let (sentence, stretch) = SENTENCE.best(title, body, &rarity);
            let in_title = distinct_terms(title.iter());
            let cover = in_title.len() as f32 / f32::from(slots[*at].title_words.max(1));
            let score = scores[*at]
                + PHRASE_WEIGHT * corpus.phrases(query, &hits, &slots[*at], &rarity)
                + sentence
                + PARAGRAPH.best(title, body, &rarity).0
                + TITLE_COVER_WEIGHT * top * cover.min(1.0);
            Match {
                slot: slots[*at],
                score,
                in_title,
                together: distinct_terms(title.iter().chain(stretch)),
            }
        })
        .collect();
    matches.sort_by(|a, b| b.score.total_cmp(&a.score));
    Ranking { matches, rarity, documents: corpus.documents as usize }
}

/// A position in a document, and the term that stands there.
type Hit = (u32, usize);

fn distinct_terms<'a>(hits: impl Iterator<Item = &'a Hit>) -> Vec<usize> {
    let mut terms: Vec<usize> = hits.map(|hit| hit.1).collect();
    terms.sort_unstable();
    terms.dedup();
    terms
}

/// The hits in each of the sorted slots `best`, in order of position.
fn positions(query: &Query, found: &[Vec<Occurrences>], best: &[usize]) -> Vec<Vec<Hit>> {
    let mut hits = vec![Vec::new(); best.len()];
    for (term, lists) in found.iter().enumerate().filter(|(term, _)| !query.terms[*term].overlaps) {
        for list in lists.iter().filter(|list| list.likeness >= Likeness::Stem) {
            for (slot, posting) in list.postings() {
                if let Ok(at) = best.binary_search(&slot) {
                    hits[at].extend(posting.positions().map(|position| (position, term)));
                }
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
    slots: &'a [Slot],
    documents: f32,
    mean_title: f32,
    mean_body: f32,
}

impl<'a> Corpus<'a> {
    fn new(slots: &'a [Slot]) -> Self {
        let live = || slots.iter().filter(|slot| slot.row != 0);
        let documents = live().count().max(1) as f32;
        let mean = |words: u64| (words as f32 / documents).max(1.0);
        Self {
            slots,
            documents,
            mean_title: mean(live().map(|slot| u64::from(slot.title_words)).sum()),
            mean_body: mean(live().map(|slot| u64::from(slot.body_words)).sum()),
        }
    }

    /// Counts in the two fields as one count, in which a word of a short field is worth more.
    fn frequency(&self, slot: &Slot, in_title: u32, in_body: u32) -> f32 {
        let length = |words: f32, mean: f32, effect: f32| 1.0 - effect + effect * words / mean;
        TITLE_WEIGHT * in_title as f32
            / length(slot.title_words.into(), self.mean_title, TITLE_LENGTH_EFFECT)
            + in_body as f32 / length(slot.body_words as f32, self.mean_body, BODY_LENGTH_EFFECT)
    }

    /// The BM25F score of every slot, and the rarity of every term.
    fn score_all(&self, query: &Query, found: &[Vec<Occurrences>]) -> (Vec<f32>, Vec<f32>) {
        let mut scores = vec![0.0; self.slots.len()];
        let mut rarities = vec![0.0; found.len()];
        let mut frequencies = vec![0.0; self.slots.len()];
        let mut holders = Vec::new();
        for (term, lists) in found.iter().enumerate() {
            let term_weight = if query.terms[term].overlaps { OVERLAP_WEIGHT } else { 1.0 };
            // Closest first: each level adds its own occurrences to those counted so far.
            for (level, weight) in LEVELS.into_iter().rev() {
                for (at, posting) in lists
                    .iter()
                    .filter(|list| list.likeness == level)
                    .flat_map(Occurrences::postings)
                {
                    let Some(slot) = self.slots.get(at).filter(|slot| slot.row != 0) else {
                        continue;
                    };
                    if frequencies[at] == 0.0 {
                        holders.push(at);
                    }
                    frequencies[at] += self.frequency(slot, posting.in_title, posting.in_body);
                }
                let held = holders.len() as f32;
                let rarity = (1.0 + (self.documents - held + 0.5) / (held + 0.5)).ln();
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
    fn phrases(&self, query: &Query, hits: &[Hit], slot: &Slot, rarity: &[f32]) -> f32 {
        let mut counts = vec![0.0; query.pairs.len()];
        for neighbours in hits.windows(2).filter(|two| two[1].0 - two[0].0 == 1) {
            let pair = (neighbours[0].1, neighbours[1].1);
            if let Some(at) = query.pairs.iter().position(|known| *known == pair) {
                let in_title = neighbours[0].0 < BODY_START;
                counts[at] += self.frequency(slot, in_title.into(), (!in_title).into());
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
