//! The forward pass of a BERT or MPNet encoder on the CPU.

use ndarray::{Array1, Array2, ArrayViewMut1, s};
use serde::Deserialize;

use super::Fault;
use super::weights::Weights;

const WORDS: &str = "embeddings.word_embeddings.weight";
const POSITIONS: &str = "embeddings.position_embeddings.weight";
const TOKEN_TYPES: &str = "embeddings.token_type_embeddings.weight";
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
    layer_norm_eps: f32,
}

struct Linear {
    weight: Array2<f32>,
    bias: Array1<f32>,
}

struct Norm {
    scale: Array1<f32>,
    shift: Array1<f32>,
    epsilon: f32,
}

struct Layer {
    query: Linear,
    key: Linear,
    value: Linear,
    mix: Linear,
    mix_norm: Norm,
    widen: Linear,
    narrow: Linear,
    narrow_norm: Norm,
}

pub struct Encoder {
    config: Config,
    weights: Weights,
    first_position: usize,
    input_norm: Norm,
    /// MPNet's attention bias, by distance bucket and head.
    distance_bias: Option<Array2<f32>>,
    layers: Vec<Layer>,
}

impl Encoder {
    pub fn load(config: Config, weights: Weights) -> Result<Self, Fault> {
        let [query, key, value, mix, mix_norm] =
            match (config.model_type.as_str(), config.hidden_act.as_str()) {
                ("bert", "gelu") => {
                    ["self.query", "self.key", "self.value", "output.dense", "output.LayerNorm"]
                }
                ("mpnet", "gelu") => ["attn.q", "attn.k", "attn.v", "attn.o", "LayerNorm"],
                (kind, activation) => {
                    return Err(format!(
                    "it is a {kind} model with {activation}; bert and mpnet with gelu are supported"
                )
                .into());
                }
            };
        let (width, wide, heads) =
            (config.hidden_size, config.intermediate_size, config.num_attention_heads);
        if width == 0 || width.checked_rem(heads) != Some(0) {
            return Err("config.json: hidden_size is not a multiple of num_attention_heads".into());
        }
        let linear = |name: String, inputs, outputs| -> Result<Linear, Fault> {
            let weight = weights.matrix(&format!("{name}.weight"), outputs, inputs)?;
            Ok(Linear { weight, bias: weights.vector(&format!("{name}.bias"), outputs)? })
        };
        let norm = |name: String| -> Result<Norm, Fault> {
            let scale = weights.vector(&format!("{name}.weight"), width)?;
            Ok(Norm {
                scale,
                shift: weights.vector(&format!("{name}.bias"), width)?,
                epsilon: config.layer_norm_eps,
            })
        };
        let layer = |number| -> Result<Layer, Fault> {
            let attention = |part| format!("encoder.layer.{number}.attention.{part}");
            Ok(Layer {
                query: linear(attention(query), width, width)?,
                key: linear(attention(key), width, width)?,
                value: linear(attention(value), width, width)?,
                mix: linear(attention(mix), width, width)?,
                mix_norm: norm(attention(mix_norm))?,
                widen: linear(format!("encoder.layer.{number}.intermediate.dense"), width, wide)?,
                narrow: linear(format!("encoder.layer.{number}.output.dense"), wide, width)?,
                narrow_norm: norm(format!("encoder.layer.{number}.output.LayerNorm"))?,
            })
        };
        let is_mpnet = config.model_type == "mpnet";
        let distance_bias =
            || weights.matrix("encoder.relative_attention_bias.weight", DISTANCE_BUCKETS, heads);
        Ok(Self {
            first_position: if is_mpnet { 2 } else { 0 },
            input_norm: norm("embeddings.LayerNorm".into())?,
            distance_bias: is_mpnet.then(distance_bias).transpose()?,
            layers: (0..config.num_hidden_layers).map(layer).collect::<Result<_, _>>()?,
            config,
            weights,
        })
    }

    /// The most tokens that the model can read at once.
    pub fn capacity(&self) -> usize {
        self.config.max_position_embeddings.saturating_sub(self.first_position)
    }

    /// One row of output for each token.
    pub fn encode(&self, tokens: &[u32]) -> Result<Array2<f32>, Fault> {
        let width = self.config.hidden_size;
        let mut states = Array2::zeros((tokens.len(), width));
        for (position, (token, mut state)) in tokens.iter().zip(states.rows_mut()).enumerate() {
            state += &self.weights.row(WORDS, *token as usize, width)?;
            state += &self.weights.row(POSITIONS, self.first_position + position, width)?;
        }
        if self.weights.has(TOKEN_TYPES) {
            states += &self.weights.row(TOKEN_TYPES, 0, width)?;
        }
        let mut states = self.input_norm.apply(states);
        for layer in &self.layers {
            states = layer.mix_norm.apply(layer.mix.apply(&self.attend(layer, &states)) + states);
            let widened = layer.widen.apply(&states).mapv_into(gelu);
            states = layer.narrow_norm.apply(layer.narrow.apply(&widened) + states);
        }
        Ok(states)
    }

    fn attend(&self, layer: &Layer, states: &Array2<f32>) -> Array2<f32> {
        let head_width = self.config.hidden_size / self.config.num_attention_heads;
        let queries = layer.query.apply(states) / (head_width as f32).sqrt();
        let (keys, values) = (layer.key.apply(states), layer.value.apply(states));
        let mut mixed = Array2::zeros(states.raw_dim());
        for head in 0..self.config.num_attention_heads {
            let columns = s![.., head * head_width..(head + 1) * head_width];
            let mut scores = queries.slice(columns).dot(&keys.slice(columns).t());
            if let Some(bias) = &self.distance_bias {
                scores
                    .indexed_iter_mut()
                    .for_each(|((from, to), score)| *score += bias[(bucket(from, to), head)]);
            }
            scores.rows_mut().into_iter().for_each(softmax);
            mixed.slice_mut(columns).assign(&scores.dot(&values.slice(columns)));
        }
        mixed
    }
}

impl Linear {
    fn apply(&self, states: &Array2<f32>) -> Array2<f32> {
        states.dot(&self.weight.t()) + &self.bias
    }
}

impl Norm {
    fn apply(&self, mut states: Array2<f32>) -> Array2<f32> {
        for mut state in states.rows_mut() {
            state -= state.mean().unwrap_or(0.0);
            state /= (state.dot(&state) / state.len() as f32 + self.epsilon).sqrt();
            state *= &self.scale;
            state += &self.shift;
        }
        states
    }
}

/// Half of the buckets look back and half ahead; beyond eight tokens they widen logarithmically up to 128.
fn bucket(from: usize, to: usize) -> usize {
    let distance = from.abs_diff(to);
    let step = if distance < 8 { distance } else { (distance * distance).ilog2() as usize + 2 };
    step.min(DISTANCE_BUCKETS / 2 - 1) + if to > from { DISTANCE_BUCKETS / 2 } else { 0 }
}

fn softmax(mut scores: ArrayViewMut1<f32>) {
    let highest =
        scores.fold(f32::MIN, |highest, score| if *score > highest { *score } else { highest });
    scores.mapv_inplace(|score| decay(score - highest));
    scores /= scores.sum();
}

/// `x·Φ(x)`, with the error function of Abramowitz and Stegun 7.1.26.
fn gelu(x: f32) -> f32 {
    let z = x.abs() * std::f32::consts::FRAC_1_SQRT_2;
    let t = 1.0 / (1.0 + 0.327_591_1 * z);
    let series = t
        * (0.254_829_6
            + t * (-0.284_496_74 + t * (1.421_413_7 + t * (-1.453_152 + t * 1.061_405_4))));
    0.5 * (x + x.abs() * (1.0 - series * decay(-z * z)))
}

/// `e^x` for `x <= 0`. Unlike `f32::exp` it vectorises, and a passage needs millions of these.
#[inline]
fn decay(x: f32) -> f32 {
    // Adding this rounds to a whole number, which then stands in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    // Going lower would only breed subnormal numbers, which are slow.
    let x = if x < -40.0 { -40.0 } else { x };
    let rounded = x * std::f32::consts::LOG2_E + ROUNDER;
    let r = x - (rounded - ROUNDER) * std::f32::consts::LN_2;
    let series =
        1.0 + r * (1.0 + r * (0.5 + r * (1.0 / 6.0 + r * (1.0 / 24.0 + r * (1.0 / 120.0)))));
    series * f32::from_bits(rounded.to_bits().wrapping_add(127) << 23)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn approximations_stay_close() {
        for x in (0..400).map(|step| step as f32 * -0.1) {
            assert!((decay(x) / x.exp() - 1.0).abs() < 1e-5, "{x}");
        }
        for (x, exact) in
            [(-3.0, -0.004_049_7), (-1.0, -0.158_655_3), (0.0, 0.0), (2.0, 1.954_499_7)]
        {
            assert!((gelu(x) - exact).abs() < 1e-5, "{x}");
        }
    }
}
