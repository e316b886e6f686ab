//! The WordPiece and Unigram tokenizers that a `tokenizer.json` describes.

use std::collections::HashMap;

use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::Fault;

const LONGEST_WORD: usize = 100;
const LONGEST_PIECE: usize = 16;
/// What Unigram charges for a character that it does not know.
const UNKNOWN_SCORE: f32 = -30.0;

#[derive(Deserialize)]
struct Described<Model> {
    normalizer: Option<Normalizer>,
    model: Model,
}

#[derive(Deserialize)]
struct Normalizer {
    #[serde(default)]
    lowercase: bool,
    strip_accents: Option<bool>,
}

#[derive(Deserialize)]
struct WordPieceModel {
    unk_token: String,
    #[serde(rename = "continuing_subword_prefix")]
    inner_prefix: String,
    vocab: HashMap<String, u32>,
}

#[derive(Deserialize)]
struct UnigramModel {
    unk_id: u32,
    vocab: Vec<(String, f32)>,
}

enum Method {
    WordPiece { lowercase: bool, strip_accents: bool, inner_prefix: String },
    Unigram { scores: Vec<f32> },
}

pub struct Tokenizer {
    method: Method,
    ids: HashMap<String, u32>,
    unknown: u32,
    /// The tokens that open and close every input.
    pub frame: (u32, u32),
}

impl Tokenizer {
    pub fn parse(json: &str) -> Result<Self, Fault> {
        let (method, ids, unknown) = match serde_json::from_str::<Described<WordPieceModel>>(json) {
            Ok(Described { normalizer, model }) => {
                let lowercase = normalizer.as_ref().is_some_and(|normalizer| normalizer.lowercase);
                let strip_accents =
                    normalizer.and_then(|normalizer| normalizer.strip_accents).unwrap_or(lowercase);
                let unknown = *model
                    .vocab
                    .get(&model.unk_token)
                    .ok_or("tokenizer.json lacks its unknown token")?;
                (
                    Method::WordPiece {
                        lowercase,
                        strip_accents,
                        inner_prefix: model.inner_prefix,
                    },
                    model.vocab,
                    unknown,
                )
            }
            Err(_) => {
                let Described::<UnigramModel> { model, .. } = serde_json::from_str(json).map_err(
                    |_| "tokenizer.json describes neither a WordPiece nor a Unigram tokenizer",
                )?;
                let (pieces, scores): (Vec<_>, Vec<_>) = model.vocab.into_iter().unzip();
                (Method::Unigram { scores }, pieces.into_iter().zip(0..).collect(), model.unk_id)
            }
        };
        let frame = [("<s>", "</s>"), ("[CLS]", "[SEP]")]
            .into_iter()
            .find_map(|(open, close)| Some((*ids.get(open)?, *ids.get(close)?)))
            .ok_or("tokenizer.json has no tokens to open and close a text")?;
        Ok(Self { method, ids, unknown, frame })
    }

    /// The first `limit` tokens of a text, without the frame.
    pub fn encode(&self, text: &str, limit: usize) -> Vec<u32> {
        let mut tokens = Vec::new();
        for word in text.split_whitespace() {
            if tokens.len() >= limit {
                break;
            }
            let visible = word.chars().filter(|c| !c.is_control() && !is_invisible(*c));
            match &self.method {
                Method::WordPiece { lowercase, strip_accents, inner_prefix } => {
                    let word: String = match strip_accents {
                        true => visible.nfd().filter(|c| !is_combining_mark(*c)).collect(),
                        false => visible.collect(),
                    };
                    let word = if *lowercase { word.to_lowercase() } else { word };
                    for part in split_at_punctuation(&word) {
                        tokens.extend(
                            self.longest_pieces(part, inner_prefix)
                                .unwrap_or_else(|| vec![self.unknown]),
                        );
                    }
                }
                Method::Unigram { scores } => {
                    let word: String = std::iter::once('▁')
                        .chain(visible.nfkc().take(limit * LONGEST_PIECE))
                        .collect();
                    tokens.extend(self.likeliest_pieces(&word, scores));
                }
            }
        }
        tokens.truncate(limit);
        tokens
    }

    fn longest_pieces(&self, word: &str, inner_prefix: &str) -> Option<Vec<u32>> {
        if word.chars().count() > LONGEST_WORD {
            return None;
        }
        let (mut pieces, mut rest) = (Vec::new(), word);
        while !rest.is_empty() {
            let prefix = if pieces.is_empty() { "" } else { inner_prefix };
            let mut candidate = format!("{prefix}{rest}");
            while !self.ids.contains_key(&candidate) {
                candidate.pop().filter(|_| candidate.len() > prefix.len())?;
            }
            pieces.push(self.ids[&candidate]);
            rest = &rest[candidate.len() - prefix.len()..];
        }
        Some(pieces)
    }

    fn likeliest_pieces(&self, word: &str, scores: &[f32]) -> Vec<u32> {
        let cuts: Vec<usize> = word.char_indices().map(|(at, _)| at).chain([word.len()]).collect();
        // For each cut: the best score up to it, the cut before, and the piece between the two.
        let mut best = vec![(0.0, 0, self.unknown)];
        for end in 1..cuts.len() {
            let unknown = (best[end - 1].0 + UNKNOWN_SCORE, end - 1, self.unknown);
            let known = (end.saturating_sub(LONGEST_PIECE)..end).filter_map(|start| {
                let id = *self.ids.get(&word[cuts[start]..cuts[end]])?;
                Some((best[start].0 + scores[id as usize], start, id))
            });
            best.push(known.fold(unknown, |a, b| if b.0 > a.0 { b } else { a }));
        }
        let (mut pieces, mut end) = (Vec::new(), cuts.len() - 1);
        while end > 0 {
            pieces.push(best[end].2);
            end = best[end].1;
        }
        pieces.reverse();
        pieces
    }
}

fn is_invisible(c: char) -> bool {
    matches!(c, '\u{AD}' | '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2060}' | '\u{FEFF}' | '\u{FFFD}')
}

/// BERT makes a word of each punctuation mark and each Chinese character.
fn split_at_punctuation(mut word: &str) -> impl Iterator<Item = &str> {
    let stands_alone = |c: char| {
        c.is_ascii_punctuation()
            || matches!(c, '¡' | '§' | '«' | '¶' | '·' | '»' | '¿' | '\u{2010}'..='\u{2027}' | '\u{2030}'..='\u{205E}'
                | '\u{3001}'..='\u{3003}' | '\u{3008}'..='\u{3011}' | '\u{FF01}'..='\u{FF0F}' | '：' | '；' | '？'
                | '\u{3400}'..='\u{9FFF}' | '\u{F900}'..='\u{FAFF}' | '\u{20000}'..='\u{2FA1F}')
    };
    std::iter::from_fn(move || {
        let first = word.chars().next()?;
        let end = word.find(stands_alone).unwrap_or(word.len()).max(first.len_utf8());
        let (part, rest) = word.split_at(end);
        word = rest;
        Some(part)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn word_piece_takes_the_longest_pieces() {
        let json = r###"{"normalizer": {"lowercase": true}, "model": {"unk_token": "[UNK]", "continuing_subword_prefix": "##",
            "vocab": {"[UNK]": 0, "[CLS]": 1, "[SEP]": 2, "cafe": 3, "ca": 4, "##s": 5, ",": 6, "水": 7}}}"###;
        assert_eq!(Tokenizer::parse(json).unwrap().encode("Cafés,cab 水水", 9), [3, 5, 6, 0, 7, 7]);
    }

    #[test]
    fn unigram_takes_the_likeliest_pieces() {
        let json = r#"{"model": {"unk_id": 0, "vocab":
            [["<unk>", 0], ["<s>", 0], ["</s>", 0], ["▁ab", -9], ["▁a", -2], ["bc", -2], ["c", -1]]}}"#;
        assert_eq!(Tokenizer::parse(json).unwrap().encode("abc abx", 9), [4, 5, 3, 0]);
    }
}
