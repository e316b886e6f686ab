//! How alike short texts are, measured by the words they share, in time linear in their number.

use std::collections::HashMap;

use super::search::words::{Word, each_token};

/// A word pairs a text with this many of its other holders on each side, so common words stay cheap.
const NEIGHBOURS: usize = 8;
const CANDIDATES: usize = 3;

/// The distinct stems of a text, as sorted numbers from one [`Vocabulary`].
#[derive(Debug, Clone, Default)]
pub struct WordSet(Vec<u32>);

/// Numbers the stems of many texts.
#[derive(Debug, Default)]
pub struct Vocabulary<'text> {
    written: HashMap<&'text str, Option<u32>>,
    stems: HashMap<String, u32>,
}

impl<'text> Vocabulary<'text> {
    pub fn words_of(&mut self, text: &'text str) -> WordSet {
        let mut words = Vec::new();
        each_token(text, |token| {
            if token.overlaps {
                return;
            }
            words.extend(*self.written.entry(&text[token.span]).or_insert_with_key(|written| {
                let next = self.stems.len() as u32;
                Some(*self.stems.entry(Word::new(written)?.stem).or_insert(next))
            }));
        });
        words.sort_unstable();
        words.dedup();
        WordSet(words)
    }
}

impl WordSet {
    pub fn without(&self, other: &Self) -> Self {
        Self(self.0.iter().copied().filter(|word| !other.has(word)).collect())
    }

    /// The cosine of the two sets: 0 with no word in common, 1 with all.
    pub fn likeness(&self, other: &Self) -> f64 {
        let shared = self.0.iter().filter(|word| other.has(word)).count();
        shared as f64 / ((self.0.len() * other.0.len()).max(1) as f64).sqrt()
    }

    fn has(&self, word: &u32) -> bool {
        self.0.binary_search(word).is_ok()
    }
}

/// For each set, the other one that is most like it, and how much. Beyond a few dozen sets this is an estimate.
pub fn nearest(sets: &[WordSet]) -> Vec<Option<(usize, f64)>> {
    let mut holders: HashMap<u32, Vec<usize>> = HashMap::new();
    for (at, set) in sets.iter().enumerate() {
        set.0.iter().for_each(|word| holders.entry(*word).or_default().push(at));
    }
    let mut shared = vec![0.0; sets.len()];
    let nearest_to = |(at, set): (usize, &WordSet)| {
        let mut met = Vec::new();
        for holders in set.0.iter().filter_map(|word| holders.get(word)) {
            let own = holders.partition_point(|holder| *holder < at);
            let start = own
                .saturating_sub(NEIGHBOURS)
                .min(holders.len().saturating_sub(2 * NEIGHBOURS + 1));
            for other in
                holders[start..].iter().take(2 * NEIGHBOURS + 1).filter(|other| **other != at)
            {
                if shared[*other] == 0.0 {
                    met.push(*other);
                }
                // Only some holders of a common word are visited, so it must not outweigh a rare one.
                shared[*other] += 1.0 / holders.len().max(2 * NEIGHBOURS) as f64;
            }
        }
        let promise =
            |other: usize| std::mem::take(&mut shared[other]) / (sets[other].0.len() as f64).sqrt();
        let mut met: Vec<(usize, f64)> =
            met.iter().copied().zip(met.iter().copied().map(promise)).collect();
        if met.len() > CANDIDATES {
            met.select_nth_unstable_by(CANDIDATES, |a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        }
        let measured =
            met.iter().take(CANDIDATES).map(|(other, _)| (*other, set.likeness(&sets[*other])));
        measured.max_by(|a, b| a.1.total_cmp(&b.1).then(b.0.cmp(&a.0)))
    };
    sets.iter().enumerate().map(nearest_to).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_a_twin_far_away_among_many() {
        let mut texts: Vec<String> =
            (0..500).map(|n| format!("kettle water {n} {}", n + 1000)).collect();
        texts.push("Kettles: water, 3 and 1003".into());
        let mut vocabulary = Vocabulary::default();
        let sets: Vec<_> = texts.iter().map(|text| vocabulary.words_of(text)).collect();
        let found = nearest(&sets);
        assert_eq!((found[3], found[4].unwrap().1), (Some((500, 1.0)), 0.5));
    }
}
