//! Turns tokens into one vector each, with candle's BERT layers.
//!
//! candle has no MPNet, but MPNet has the same layers. It only counts positions from 2, and adds a
//! bias for the distance between two tokens to their attention score.

use candle_core::{DType, Device, Module, Tensor};
use candle_nn::LayerNorm;
use candle_transformers::models::bert::{self, BertEncoder};
use serde::Deserialize;

use super::Fault;
use super::weights::Weights;

const WORDS: &str = "embeddings.word_embeddings.weight";
const POSITIONS: &str = "embeddings.position_embeddings.weight";
const TOKEN_TYPES: &str = "embeddings.token_type_embeddings.weight";
const DISTANCE_BIAS: &str = "encoder.relative_attention_bias.weight";
const DISTANCE_BUCKETS: usize = 32;

/// The part of a model's `config.json` that shapes the computation.
#[derive(Debug, Deserialize)]
pub struct Config {
    model_type: String,
    hidden_act: String,
    hidden_size: usize,
    intermediate_size: usize,
    num_attention_heads: usize,
    num_hidden_layers: usize,
    max_position_embeddings: usize,
    layer_norm_eps: f64,
}

impl Config {
    fn check(&self) -> Result<(), Fault> {
        let (kind, activation) = (self.model_type.as_str(), self.hidden_act.as_str());
        if !matches!((kind, activation), ("bert" | "mpnet", "gelu")) {
            let supported = "bert and mpnet with gelu are supported";
            return Err(format!("it is a {kind} model with {activation}; {supported}").into());
        }
        if self.hidden_size == 0 || !self.hidden_size.is_multiple_of(self.num_attention_heads) {
            return Err("config.json: hidden_size is not a multiple of num_attention_heads".into());
        }
        Ok(())
    }

    fn of_layers(&self) -> bert::Config {
        bert::Config {
            hidden_act: bert::HiddenAct::Gelu,
            hidden_size: self.hidden_size,
            intermediate_size: self.intermediate_size,
            num_attention_heads: self.num_attention_heads,
            num_hidden_layers: self.num_hidden_layers,
            layer_norm_eps: self.layer_norm_eps,
            ..bert::Config::default()
        }
    }
}

pub struct Encoder {
    config: Config,
    weights: Weights,
    first_position: u32,
    input_norm: LayerNorm,
    /// MPNet's attention bias, by distance bucket and head.
    distance_bias: Option<Tensor>,
    layers: BertEncoder,
}

impl Encoder {
    pub fn load(config: Config, weights: Weights) -> Result<Self, Fault> {
        config.check()?;
        let tensors = weights.builder();
        let is_mpnet = config.model_type == "mpnet";
        let distance_bias = if is_mpnet {
            Some(tensors.get((DISTANCE_BUCKETS, config.num_attention_heads), DISTANCE_BIAS)?)
        } else {
            None
        };
        let input_norm = candle_nn::layer_norm(
            config.hidden_size,
            config.layer_norm_eps,
            tensors.pp("embeddings.LayerNorm"),
        )?;
        let layers = BertEncoder::load(tensors.pp("encoder"), &config.of_layers())?;
        drop(tensors);
        let first_position = if is_mpnet { 2 } else { 0 };
        Ok(Self { config, weights, first_position, input_norm, distance_bias, layers })
    }

    /// The most tokens that the model can read at once.
    pub fn capacity(&self) -> usize {
        self.config.max_position_embeddings.saturating_sub(self.first_position as usize)
    }

    /// One row of output for each token.
    pub fn encode(&self, tokens: &[u32]) -> candle_core::Result<Tensor> {
        let batch_of_one = self.look_up(tokens)?.unsqueeze(0)?;
        self.layers.forward(&batch_of_one, &self.attention_bias(tokens.len())?)?.squeeze(0)
    }

    /// What the first layer reads: for each token, the sum of the vectors of its word and its position.
    fn look_up(&self, tokens: &[u32]) -> candle_core::Result<Tensor> {
        let width = self.config.hidden_size;
        let positions: Vec<u32> = (self.first_position..).take(tokens.len()).collect();
        let words = self.weights.rows(WORDS, tokens, width)?;
        let mut sum = words.add(&self.weights.rows(POSITIONS, &positions, width)?)?;
        if self.weights.has(TOKEN_TYPES) {
            sum = sum.broadcast_add(&self.weights.rows(TOKEN_TYPES, &[0], width)?)?;
        }
        self.input_norm.forward(&sum)
    }

    /// What is added to the attention scores, by head and pair of tokens. candle calls it the mask.
    fn attention_bias(&self, length: usize) -> candle_core::Result<Tensor> {
        let Some(by_bucket) = &self.distance_bias else {
            return Tensor::zeros((length, length), DType::F32, &Device::Cpu);
        };
        let mut buckets = Vec::new();
        for from in 0..length {
            buckets.extend((0..length).map(|to| bucket(from, to) as u32));
        }
        let by_pair = by_bucket.index_select(&Tensor::new(buckets, &Device::Cpu)?, 0)?;
        by_pair.t()?.reshape((self.config.num_attention_heads, length, length))
    }
}

/// Half of the buckets look back and half ahead; beyond eight tokens they widen logarithmically up to 128.
fn bucket(from: usize, to: usize) -> usize {
    let distance = from.abs_diff(to);
    let step = if distance < 8 { distance } else { (distance * distance).ilog2() as usize + 2 };
    step.min(DISTANCE_BUCKETS / 2 - 1) + if to > from { DISTANCE_BUCKETS / 2 } else { 0 }
}
