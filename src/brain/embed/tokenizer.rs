//! Sets up the WordPiece or Unigram tokenizer that a `tokenizer.json` describes.
//!
//! The file gives the vocabulary and a few switches, and the steps are the usual ones for its kind.
//! `tokenizers::Tokenizer` could load the whole file, but it panics on a damaged character map, and
//! it links a regex engine whose tables slow the start of every command, hooks included.

use serde::Deserialize;
use tokenizers::models::bpe::Vocab;
use tokenizers::models::unigram::Unigram;
use tokenizers::models::wordpiece::WordPiece;
use tokenizers::normalizers::{BertNormalizer, NFKC, Nmt};
use tokenizers::pre_tokenizers::bert::BertPreTokenizer;
use tokenizers::pre_tokenizers::metaspace::Metaspace;
use tokenizers::pre_tokenizers::whitespace::WhitespaceSplit;
use tokenizers::{
    Model, Normalizer, OffsetReferential, OffsetType, PreTokenizedString, PreTokenizer,
};

use super::Fault;
use crate::store::text::prefix;

/// Text without spaces is read this far, in bytes. That is more than a model's passages can hold.
const LONGEST_RUN: usize = 64 << 10;
const NO_UNKNOWN_TOKEN: &str = "tokenizer.json lacks its unknown token";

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

/// A vocabulary, and the way in which text is prepared for it.
enum Method {
    WordPiece(WordPiece, BertNormalizer),
    Unigram(Unigram),
}

pub struct Tokenizer {
    method: Method,
    /// The tokens that open and close every input.
    pub frame: (u32, u32),
}

impl Tokenizer {
    pub fn parse(json: &str) -> Result<Self, Fault> {
        let method = if let Ok(file) = serde_json::from_str(json) {
            Method::word_piece(file)?
        } else if let Ok(file) = serde_json::from_str(json) {
            Method::unigram(file)?
        } else {
            return Err(
                "tokenizer.json describes neither a WordPiece nor a Unigram tokenizer".into()
            );
        };
        let frame = [("<s>", "</s>"), ("[CLS]", "[SEP]")]
            .into_iter()
            .find_map(|(open, close)| Some((method.id_of(open)?, method.id_of(close)?)))
            .ok_or("tokenizer.json has no tokens to open and close a text")?;
        Ok(Self { method, frame })
    }

    /// The first `limit` tokens of a text, without the frame.
    pub fn encode(&self, text: &str, limit: usize) -> Result<Vec<u32>, Fault> {
        let mut ids = Vec::new();
        // No token spans a space, so going word by word spares reading the rest of a long note.
        for word in text.split_whitespace() {
            if ids.len() >= limit {
                break;
            }
            let parts = self.method.tokenize(prefix(word, LONGEST_RUN))?;
            for (_, _, tokens) in parts.get_splits(OffsetReferential::Normalized, OffsetType::None)
            {
                ids.extend(tokens.iter().flatten().map(|token| token.id));
            }
        }
        ids.truncate(limit);
        Ok(ids)
    }
}

impl Method {
    fn word_piece(file: WordPieceFile) -> Result<Self, Fault> {
        if !file.model.vocab.contains_key(&file.model.unk_token) {
            return Err(NO_UNKNOWN_TOKEN.into());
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
        Ok(Self::WordPiece(model, normalizer))
    }

    fn unigram(file: UnigramFile) -> Result<Self, Fault> {
        let model = Unigram::from(file.model.vocab, Some(file.model.unk_id), false);
        Ok(Self::Unigram(model.map_err(|_| NO_UNKNOWN_TOKEN)?))
    }

    fn id_of(&self, token: &str) -> Option<u32> {
        match self {
            Self::WordPiece(model, _) => model.token_to_id(token),
            Self::Unigram(model) => model.token_to_id(token),
        }
    }

    fn tokenize(&self, word: &str) -> Result<PreTokenizedString, Fault> {
        let mut parts = PreTokenizedString::from(word);
        match self {
            Self::WordPiece(model, normalizer) => {
                parts.normalize(|part| normalizer.normalize(part))?;
                BertPreTokenizer.pre_tokenize(&mut parts)?;
                parts.tokenize(|part| model.tokenize(part.get()))?;
            }
            Self::Unigram(model) => {
                // These two stand in for SentencePiece's default character map.
                parts.normalize(|part| Nmt.normalize(part))?;
                parts.normalize(|part| NFKC.normalize(part))?;
                WhitespaceSplit.pre_tokenize(&mut parts)?;
                Metaspace::default().pre_tokenize(&mut parts)?;
                parts.tokenize(|part| model.tokenize(part.get()))?;
            }
        }
        Ok(parts)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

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

    proptest! {
        #[test]
        fn any_text_can_be_cut(text in "(.|[ \\x00\\x01\u{301}\u{200B}\u{FFFD}İﷺ水▁]){0,30}") {
            let word_piece = r###"{"normalizer": {"lowercase": true}, "model": {"unk_token": "[UNK]",
                "continuing_subword_prefix": "##", "vocab": {"[UNK]": 0, "[CLS]": 1, "[SEP]": 2, "": 3}}}"###;
            let unigram = r#"{"model": {"unk_id": 0, "vocab": [["<unk>", 0], ["<s>", 0], ["</s>", 0], ["", 0]]}}"#;
            for json in [word_piece, unigram] {
                prop_assert!(Tokenizer::parse(json).unwrap().encode(&text, 99).is_ok());
            }
        }
    }
}
