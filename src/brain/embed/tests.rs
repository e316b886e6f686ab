//! Tiny models with seeded weights, against the vectors that PyTorch gives for them.
//!
//! `tests/reference_vectors.py` printed the expected numbers, with `BertModel` and `MPNetModel` of
//! transformers 4.57.6 on torch 2.13.0. It fills in the same weights, and is given the tokens ready cut.

use std::collections::HashMap;
use std::path::Path;

use candle_core::{DType, Device, Tensor};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::model::Model;

const VOCABULARY: [&str; 12] =
    ["[UNK]", "[PAD]", "[CLS]", "[SEP]", "cafe", "##s", ",", "tea", "水", "kettle", "boil", "lid"];
const WIDTH: usize = 8;
const INNER_WIDTH: usize = 16;
const HEADS: usize = 2;
const LAYERS: usize = 2;
const POSITIONS: usize = 160;

const SHORT_TEXT: &str = "Cafés, tea 水 zebra";
const BERT_SHORT: [f32; WIDTH] =
    [0.118174, 0.390407, -0.429699, 0.364616, -0.600328, -0.169236, 0.287037, -0.211204];
const BERT_SHORT_FIRST_TOKEN: [f32; WIDTH] =
    [-0.04181, 0.384536, -0.265247, 0.080119, -0.68829, -0.323408, 0.338565, 0.283985];
const BERT_LONG: [f32; WIDTH] =
    [0.072264, 0.118338, 0.0072, 0.64873, -0.382476, -0.193058, 0.156707, -0.593088];
const MPNET_SHORT: [f32; WIDTH] =
    [0.098082, 0.158723, -0.731758, 0.533511, -0.038965, 0.334787, -0.177203, 0.009];
const MPNET_LONG: [f32; WIDTH] =
    [0.207399, 0.225168, -0.707872, 0.454201, -0.170872, 0.271489, -0.246797, 0.187328];

/// Long enough to reach the widest of MPNet's distance buckets.
fn long_text() -> String {
    "tea kettles boil ".repeat(36)
}

/// Numbers that depend only on the tensor's name, and that F16 and BF16 hold exactly.
fn seeded(name: &str, shape: &[usize]) -> Tensor {
    let mut state = 0u32;
    for byte in name.bytes() {
        state = state.wrapping_mul(31).wrapping_add(byte.into());
    }
    let mut values = Vec::new();
    for _ in 0..shape.iter().product() {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        let value = (state >> 25) as f32 / 64.0 - 1.0;
        // Scales near one and small biases keep the input from being drowned out.
        values.push(if name.ends_with("LayerNorm.weight") {
            1.0 + value / 2.0
        } else if name.ends_with("bias") {
            value / 8.0
        } else {
            value
        });
    }
    Tensor::from_vec(values, shape, &Device::Cpu).unwrap()
}

/// The tensors of a `bert` or an `mpnet` model, under the names that transformers gives them.
fn tensors(kind: &str) -> HashMap<String, Tensor> {
    let mut tensors = HashMap::new();
    let mut add = |name: &str, shape: &[usize], has_bias: bool| {
        let (weight, bias) = (format!("{name}.weight"), format!("{name}.bias"));
        tensors.insert(weight.clone(), seeded(&weight, shape));
        if has_bias {
            tensors.insert(bias.clone(), seeded(&bias, &shape[..1]));
        }
    };
    add("embeddings.word_embeddings", &[VOCABULARY.len(), WIDTH], false);
    add("embeddings.position_embeddings", &[POSITIONS, WIDTH], false);
    add("embeddings.LayerNorm", &[WIDTH], true);
    let (projections, norm) = if kind == "bert" {
        add("embeddings.token_type_embeddings", &[2, WIDTH], false);
        (["self.query", "self.key", "self.value", "output.dense"], "output.LayerNorm")
    } else {
        add("encoder.relative_attention_bias", &[32, HEADS], false);
        (["attn.q", "attn.k", "attn.v", "attn.o"], "LayerNorm")
    };
    for number in 0..LAYERS {
        let layer = format!("encoder.layer.{number}");
        for projection in projections {
            add(&format!("{layer}.attention.{projection}"), &[WIDTH, WIDTH], true);
        }
        add(&format!("{layer}.attention.{norm}"), &[WIDTH], true);
        add(&format!("{layer}.intermediate.dense"), &[INNER_WIDTH, WIDTH], true);
        add(&format!("{layer}.output.dense"), &[WIDTH, INNER_WIDTH], true);
        add(&format!("{layer}.output.LayerNorm"), &[WIDTH], true);
    }
    tensors
}

fn model_folder(kind: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    let config = json!({"model_type": kind, "hidden_act": "gelu", "hidden_size": WIDTH,
        "intermediate_size": INNER_WIDTH, "num_attention_heads": HEADS, "num_hidden_layers": LAYERS,
        "max_position_embeddings": POSITIONS, "layer_norm_eps": 1e-5});
    let vocab: Value = VOCABULARY.into_iter().zip(0..).collect();
    let tokenizer = json!({"normalizer": {"lowercase": true},
        "model": {"unk_token": "[UNK]", "continuing_subword_prefix": "##", "vocab": vocab}});
    write(folder.path(), "config.json", config.to_string());
    write(folder.path(), "tokenizer.json", tokenizer.to_string());
    write_weights(folder.path(), &tensors(kind));
    folder
}

fn write(folder: &Path, name: &str, content: impl AsRef<[u8]>) {
    let path = folder.join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, content).unwrap();
}

fn write_weights(folder: &Path, tensors: &HashMap<String, Tensor>) {
    candle_core::safetensors::save(tensors, folder.join("model.safetensors")).unwrap();
}

#[track_caller]
fn check(folder: &Path, text: &str, expected: [f32; WIDTH]) {
    let vector = Model::load(folder).unwrap().embed_query(text).unwrap();
    assert_eq!(vector.len(), WIDTH);
    for (value, wanted) in vector.iter().zip(expected) {
        assert!((value - wanted).abs() < 5e-6, "{vector:?} is not {expected:?}");
    }
}

#[test]
fn bert_gives_the_reference_vectors() {
    let folder = model_folder("bert");
    check(folder.path(), SHORT_TEXT, BERT_SHORT);
    check(folder.path(), &long_text(), BERT_LONG);
    write(folder.path(), "1_Pooling/config.json", r#"{"pooling_mode_cls_token": true}"#);
    check(folder.path(), SHORT_TEXT, BERT_SHORT_FIRST_TOKEN);
}

#[test]
fn mpnet_gives_the_reference_vectors() {
    let folder = model_folder("mpnet");
    check(folder.path(), SHORT_TEXT, MPNET_SHORT);
    check(folder.path(), &long_text(), MPNET_LONG);
}

#[test]
fn weights_may_be_halves_and_have_a_prefix() {
    for (kind, dtype, expected) in
        [("bert", DType::F16, BERT_SHORT), ("mpnet", DType::BF16, MPNET_SHORT)]
    {
        let folder = model_folder(kind);
        let mut changed = HashMap::new();
        for (name, tensor) in tensors(kind) {
            changed.insert(format!("{kind}.{name}"), tensor.to_dtype(dtype).unwrap());
        }
        write_weights(folder.path(), &changed);
        check(folder.path(), SHORT_TEXT, expected);
    }
}

/// Why the model cannot be used, once `damage` is done to its folder.
fn fault(damage: impl FnOnce(&Path)) -> String {
    let folder = model_folder("bert");
    damage(folder.path());
    let vector = Model::load(folder.path()).and_then(|model| model.embed_query(SHORT_TEXT));
    vector.unwrap_err().to_string()
}

fn fault_with_file(name: &str, content: &str) -> String {
    fault(|folder| write(folder, name, content))
}

fn fault_with_setting(key: &str, value: Value) -> String {
    fault(|folder| {
        let config = std::fs::read(folder.join("config.json")).unwrap();
        let mut config: Value = serde_json::from_slice(&config).unwrap();
        config[key] = value;
        write(folder, "config.json", config.to_string());
    })
}

fn fault_with_word_table(shape: &[usize], dtype: DType) -> String {
    let mut changed = tensors("bert");
    let table = Tensor::ones(shape, dtype, &Device::Cpu).unwrap();
    changed.insert("embeddings.word_embeddings.weight".into(), table);
    fault(|folder| write_weights(folder, &changed))
}

#[test]
fn a_bad_model_is_refused_in_plain_words() {
    let unigram_without_unknown = r#"{"model": {"unk_id": 9, "vocab": [["a", 0]]}}"#;
    let faults = [
        fault_with_file("model.safetensors", ""),
        fault_with_file("model.safetensors", "version https://git-lfs.github.com/spec/v1"),
        fault_with_file("model.safetensors", "\x01\0\0\0\0\0\0\0{"),
        fault_with_file("tokenizer.json", r#"{"model": {"type": "BPE", "vocab": {}}}"#),
        fault_with_file("tokenizer.json", unigram_without_unknown),
        fault_with_setting("model_type", json!("roberta")),
        fault_with_setting("model_type", json!("mpnet")),
        fault_with_setting("num_attention_heads", json!(0)),
        fault_with_setting("num_hidden_layers", json!(u64::MAX)),
        fault_with_setting("intermediate_size", json!(u64::MAX)),
        fault_with_word_table(&[3, WIDTH], DType::F32),
        fault_with_word_table(&[12, 4], DType::F32),
        fault_with_word_table(&[12, WIDTH], DType::U8),
    ];
    insta::assert_snapshot!(faults.join("\n"), @r"
    model.safetensors is cut short, or longer than its header says
    model.safetensors is not a safetensors file (a Git LFS pointer?)
    model.safetensors: invalid JSON in header: EOF while parsing an object at line 1 column 1
    tokenizer.json describes neither a WordPiece nor a Unigram tokenizer
    tokenizer.json lacks its unknown token
    it is a roberta model with gelu; bert and mpnet with gelu are supported
    model.safetensors has no tensor encoder.relative_attention_bias.weight
    config.json: hidden_size is not a multiple of num_attention_heads
    model.safetensors has no tensor encoder.layer.2.attention.self.query.weight
    the tensor encoder.layer.0.intermediate.dense.weight does not have the shape that config.json gives
    the tensor embeddings.word_embeddings.weight is cut short
    the tensor embeddings.word_embeddings.weight does not have the shape that config.json gives
    the tensor embeddings.word_embeddings.weight is U8; F32, F16 and BF16 are supported
    ");
}
