//! Sets up the WordPiece or Unigram tokenizer that a `tokenizer.json` describes.
//!
//! The file gives the vocabulary and a few switches; the steps before it are the usual ones for its
//! kind. `tokenizers` could load the whole file, but panics on a damaged character map, and would
//! read a `[SEP]` in a note as the end of the text.

use serde::Deserialize;
use tokenizers::models::bpe::Vocab;
use tokenizers::models::unigram::Unigram;
use tokenizers::models::wordpiece::WordPiece;
use tokenizers::normalizers::{BertNormalizer, NFKC, Nmt, Sequence};
use tokenizers::pre_tokenizers::bert::BertPreTokenizer;
use tokenizers::pre_tokenizers::metaspace::Metaspace;

use super::Fault;
use crate::store::text::prefix;

/// Text without spaces is read this far, in bytes. That is more than a model's passages can hold.
const LONGEST_RUN: usize = 64 << 10;

#[derive(Deserialize)]
struct WordPieceFile {
    normalizer: Option<Switches>,
    model: WordPieceModel,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Switches {
    lowercase: bool,
    strip_accents: Option<bool>,
    handle_chinese_chars: Option<bool>,
}

#[derive(Deserialize)]
struct WordPieceModel {
    unk_token: String,
    continuing_subword_prefix: String,
    vocab: Vocab,
}

#[derive(Deserialize)]
struct UnigramFile {
    model: UnigramModel,
}

#[derive(Deserialize)]
struct UnigramModel {
    unk_id: usize,
    vocab: Vec<(String, f64)>,
}

pub struct Tokenizer {
    pipeline: tokenizers::Tokenizer,
    /// The tokens that open and close every input.
    pub frame: (u32, u32),
}

impl Tokenizer {
    pub fn parse(json: &str) -> Result<Self, Fault> {
        let pipeline = if let Ok(file) = serde_json::from_str(json) {
            word_piece(file)?
        } else if let Ok(file) = serde_json::from_str(json) {
            unigram(file)?
        } else {
            return Err(
                "tokenizer.json describes neither a WordPiece nor a Unigram tokenizer".into()
            );
        };
        let frame = [("<s>", "</s>"), ("[CLS]", "[SEP]")]
            .into_iter()
            .find_map(|(open, close)| {
                Some((pipeline.token_to_id(open)?, pipeline.token_to_id(close)?))
            })
            .ok_or("tokenizer.json has no tokens to open and close a text")?;
        Ok(Self { pipeline, frame })
    }

    /// The first `limit` tokens of a text, without the frame.
    pub fn encode(&self, text: &str, limit: usize) -> Result<Vec<u32>, Fault> {
        let mut tokens = Vec::new();
        // No token spans a space, so going word by word spares reading the rest of a long note.
        for word in text.split_whitespace() {
            if tokens.len() >= limit {
                break;
            }
            tokens.extend(self.pipeline.encode_fast(prefix(word, LONGEST_RUN), false)?.get_ids());
        }
        tokens.truncate(limit);
        Ok(tokens)
    }
}

fn word_piece(file: WordPieceFile) -> Result<tokenizers::Tokenizer, Fault> {
    if !file.model.vocab.contains_key(&file.model.unk_token) {
        return Err("tokenizer.json lacks its unknown token".into());
    }
    let model = WordPiece::builder()
        .vocab(file.model.vocab)
        .unk_token(file.model.unk_token)
        .continuing_subword_prefix(file.model.continuing_subword_prefix)
        .build()?;
    let switches = file.normalizer.unwrap_or_default();
    let mut normalizer = BertNormalizer::default();
    normalizer.lowercase = switches.lowercase;
    normalizer.strip_accents = switches.strip_accents;
    normalizer.handle_chinese_chars = switches.handle_chinese_chars.unwrap_or(true);
    let mut pipeline = tokenizers::Tokenizer::new(model);
    pipeline.with_normalizer(Some(normalizer))?;
    pipeline.with_pre_tokenizer(Some(BertPreTokenizer));
    Ok(pipeline)
}

fn unigram(file: UnigramFile) -> Result<tokenizers::Tokenizer, Fault> {
    let model = Unigram::from(file.model.vocab, Some(file.model.unk_id), false)
        .map_err(|_| "tokenizer.json lacks its unknown token")?;
    let mut pipeline = tokenizers::Tokenizer::new(model);
    // These two are what SentencePiece's default character map does.
    pipeline.with_normalizer(Some(Sequence::new(vec![Nmt.into(), NFKC.into()])))?;
    pipeline.with_pre_tokenizer(Some(Metaspace::default()));
    Ok(pipeline)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn word_piece_takes_the_longest_pieces() {
        let json = r###"{"normalizer": {"lowercase": true}, "model": {"unk_token": "[UNK]", "continuing_subword_prefix": "##",
            "vocab": {"[UNK]": 0, "[CLS]": 1, "[SEP]": 2, "cafe": 3, "ca": 4, "##s": 5, ",": 6, "水": 7}}}"###;
        assert_eq!(
            Tokenizer::parse(json).unwrap().encode("Cafés,cab 水水", 9).unwrap(),
            [3, 5, 6, 0, 7, 7]
        );
    }

    #[test]
    fn unigram_takes_the_likeliest_pieces() {
        let json = r#"{"model": {"unk_id": 0, "vocab":
            [["<unk>", 0], ["<s>", 0], ["</s>", 0], ["▁ab", -9], ["▁a", -2], ["bc", -2], ["c", -1]]}}"#;
        assert_eq!(Tokenizer::parse(json).unwrap().encode("abc abx", 9).unwrap(), [4, 5, 3, 0]);
    }
}
