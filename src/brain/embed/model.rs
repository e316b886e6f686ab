//! A sentence-transformers model in a folder: text in, unit vectors out.

use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::Fault;
use super::encoder::Encoder;
use super::tokenizer::Tokenizer;
use super::weights::Weights;
use crate::brain::search::words::without_link_targets;

pub const REQUIRED_FILES: [&str; 3] = ["config.json", "tokenizer.json", "model.safetensors"];
pub const OPTIONAL_FILES: [&str; 4] = [
    "modules.json",
    "sentence_bert_config.json",
    "config_sentence_transformers.json",
    "1_Pooling/config.json",
];

/// A long note is read this far. Its remainder is still found by its words.
const MOST_PASSAGES: usize = 4;
/// Attention grows with the square of this, and longer passages blur their subject.
const MOST_TOKENS: usize = 256;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Settings {
    max_seq_length: Option<usize>,
    pooling_mode_cls_token: bool,
    prompts: Prompts,
}

/// Words that some models expect before a query or a passage.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Prompts {
    query: String,
    #[serde(alias = "passage")]
    document: String,
}

#[derive(Deserialize)]
struct Module {
    r#type: String,
}

pub struct Model {
    tokenizer: Tokenizer,
    encoder: Encoder,
    prompts: Prompts,
    /// Tokens of text in one input, the frame aside.
    room: usize,
    pools_first_token: bool,
}

impl Model {
    pub fn load(folder: &Path) -> Result<Self, Fault> {
        if let Some(missing) = REQUIRED_FILES.iter().find(|name| !folder.join(name).is_file()) {
            return Err(format!("it has no {missing}").into());
        }
        let modules: Vec<Module> = optional(folder, "modules.json")?;
        let is_known = |module: &&Module| {
            ["Transformer", "Pooling", "Normalize"]
                .iter()
                .any(|known| module.r#type.ends_with(known))
        };
        if let Some(module) = modules.iter().find(|module| !is_known(module)) {
            return Err(format!("its module {} is not supported", module.r#type).into());
        }
        let config = serde_json::from_slice(&std::fs::read(folder.join("config.json"))?).map_err(
            |error| format!("config.json is not that of a bert or mpnet model: {error}"),
        )?;
        let encoder = Encoder::load(config, Weights::open(&folder.join("model.safetensors"))?)?;
        let trained_on = optional::<Settings>(folder, "sentence_bert_config.json")?.max_seq_length;
        let room = trained_on
            .unwrap_or(MOST_TOKENS)
            .min(MOST_TOKENS)
            .min(encoder.capacity())
            .saturating_sub(2);
        Ok(Self {
            tokenizer: Tokenizer::parse(&std::fs::read_to_string(folder.join("tokenizer.json"))?)?,
            prompts: optional::<Settings>(folder, "config_sentence_transformers.json")?.prompts,
            pools_first_token: optional::<Settings>(folder, "1_Pooling/config.json")?
                .pooling_mode_cls_token,
            room: room.max(1),
            encoder,
        })
    }

    pub fn embed_query(&self, text: &str) -> Result<Vec<f32>, Fault> {
        self.embed(&self.tokenizer.encode(&format!("{}{text}", self.prompts.query), self.room)?)
    }

    /// A vector for each passage of a document. Every passage opens with the title.
    pub fn embed_document(&self, title: &str, body: &str) -> Result<Vec<Vec<f32>>, Fault> {
        let title =
            self.tokenizer.encode(&format!("{}{title}", self.prompts.document), self.room / 4)?;
        let room = self.room - title.len();
        let body = self.tokenizer.encode(&without_link_targets(body), room * MOST_PASSAGES)?;
        // A short remainder would be mostly title, and adds little to the passage before it.
        let passages = body
            .chunks(room)
            .enumerate()
            .filter(|(at, passage)| *at == 0 || passage.len() > room / 3);
        let vectors: Vec<_> = passages
            .map(|(_, passage)| self.embed(&[&title, passage].concat()))
            .collect::<Result<_, _>>()?;
        Ok(if vectors.is_empty() { vec![self.embed(&title)?] } else { vectors })
    }

    fn embed(&self, tokens: &[u32]) -> Result<Vec<f32>, Fault> {
        let (open, close) = self.tokenizer.frame;
        let states = self.encoder.encode(&[&[open], tokens, &[close]].concat())?;
        let pooled = if self.pools_first_token { states.get(0)? } else { states.sum(0)? };
        let pooled: Vec<f32> = pooled.to_vec1()?;
        let square: f32 = pooled.iter().map(|value| value * value).sum();
        let length = square.sqrt().max(f32::MIN_POSITIVE);
        Ok(pooled.iter().map(|value| value / length).collect())
    }
}

/// A hash of everything that decides what the model in this folder computes.
pub fn fingerprint(folder: &Path) -> Result<String, Fault> {
    let mut hasher = blake3::Hasher::new();
    for file in REQUIRED_FILES
        .iter()
        .chain(&OPTIONAL_FILES)
        .filter_map(|name| std::fs::File::open(folder.join(name)).ok())
    {
        hasher.update_reader(file)?;
    }
    Ok(hasher.finalize().to_hex()[..16].to_owned())
}

fn optional<T: DeserializeOwned + Default>(folder: &Path, name: &str) -> Result<T, Fault> {
    match std::fs::read(folder.join(name)) {
        Ok(bytes) => {
            Ok(serde_json::from_slice(&bytes).map_err(|error| format!("{name}: {error}"))?)
        }
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(T::default()),
        Err(error) => Err(format!("{name}: {error}").into()),
    }
}
