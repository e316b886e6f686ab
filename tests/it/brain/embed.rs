//! Semantic search, with a tiny model that knows two subjects.

use serde_json::json;

use super::server::Server;
use super::*;

const WIDTH: usize = 4;

/// The files of a one-layer BERT whose layer passes each word's vector through unchanged.
fn model_files() -> Vec<(&'static str, Vec<u8>)> {
    let (vehicle, drink, nothing) = ([1.0, -1.0, 0.0, 0.0], [0.0, 0.0, 1.0, -1.0], [0.0f32; WIDTH]);
    let words = [
        ("[UNK]", nothing),
        ("[CLS]", nothing),
        ("[SEP]", nothing),
        ("car", vehicle),
        ("automobile", vehicle),
        ("tea", drink),
    ];
    let mut tensors = vec![
        (
            "embeddings.word_embeddings.weight".to_owned(),
            vec![words.len(), WIDTH],
            words.map(|word| word.1).concat(),
        ),
        (
            "embeddings.position_embeddings.weight".to_owned(),
            vec![32, WIDTH],
            vec![0.0; 32 * WIDTH],
        ),
    ];
    let in_layer = |name| format!("encoder.layer.0.{name}");
    let linear = [
        "attention.self.query",
        "attention.self.key",
        "attention.self.value",
        "attention.output.dense",
        "intermediate.dense",
        "output.dense",
    ];
    let norms = [
        in_layer("attention.output.LayerNorm"),
        in_layer("output.LayerNorm"),
        "embeddings.LayerNorm".to_owned(),
    ];
    let linear = linear.map(|name| (in_layer(name), vec![WIDTH, WIDTH], vec![0.0; WIDTH * WIDTH]));
    for (name, shape, weights) in
        linear.into_iter().chain(norms.map(|name| (name, vec![WIDTH], vec![1.0; WIDTH])))
    {
        tensors.push((format!("{name}.weight"), shape, weights));
        tensors.push((format!("{name}.bias"), vec![WIDTH], nothing.to_vec()));
    }
    let (mut header, mut data) = (json!({}), Vec::new());
    for (name, shape, values) in tensors {
        header[name] = json!({"dtype": "F32", "shape": shape, "data_offsets": [data.len(), data.len() + 4 * values.len()]});
        data.extend(values.iter().flat_map(|value| value.to_le_bytes()));
    }
    let header = header.to_string().into_bytes();
    let config = json!({"model_type": "bert", "hidden_act": "gelu", "hidden_size": WIDTH, "intermediate_size": WIDTH,
        "num_attention_heads": 2, "num_hidden_layers": 1, "max_position_embeddings": 32, "layer_norm_eps": 1e-12});
    let vocab: Value = words.iter().zip(0..).map(|(word, id)| (word.0, id)).collect();
    let tokenizer = json!({"normalizer": {"lowercase": true}, "model": {"unk_token": "[UNK]", "continuing_subword_prefix": "##", "vocab": vocab}});
    vec![
        ("config.json", config.to_string().into_bytes()),
        ("tokenizer.json", tokenizer.to_string().into_bytes()),
        ("model.safetensors", [&(header.len() as u64).to_le_bytes()[..], &header, &data].concat()),
    ]
}

fn two_subjects() -> TestEnv {
    let env = empty_brain();
    note(&env, "LEARN-001", "Tea", "", "", "Let the tea steep.");
    note(&env, "LEARN-002", "Car", "", "", "The car needs oil.");
    env
}

#[test]
fn a_model_by_name_is_fetched_once_and_vectors_are_cached_by_content() {
    let hub = Server::start(|request| {
        let wanted =
            |name| request.head.starts_with(&format!("get /some/model/resolve/main/{name} "));
        Some(
            model_files()
                .into_iter()
                .find(|file| wanted(file.0))
                .map_or((404, Vec::new()), |file| (200, file.1)),
        )
    });
    let env = two_subjects().with_var("HF_ENDPOINT", &hub.url);
    assert!(found(&env, &["automobile"]).is_empty());
    assert!(hub.take_requests().is_empty());
    assert_eq!(brain(&env, &["embed", "--model", "some/model"])["embedded"], 2);
    assert_eq!(found(&env, &["automobile"]), ["LEARN-002"]);
    assert!(
        found(&env, &["automobile", "--lexical"]).is_empty()
            && found(&env, &["automobile", "--type", "rule"]).is_empty()
    );

    hub.take_requests();
    note(&env, "LEARN-002", "Car", "another-tag", "", "The car needs oil.");
    note(&env, "LEARN-003", "Parking", "", "", "Leave the car outside.");
    let before = brain(&env, &["search", "parking"]);
    assert_eq!(before["hits"][0]["id"], "LEARN-003", "a new note is found at once, by its words");
    assert_has(&before["warnings"], &["sprag brain embed"]);
    let again = brain(&env, &["embed"]);
    assert_eq!((&again["embedded"], &again["cached"]), (&json!(1), &json!(2)));
    assert!(hub.take_requests().is_empty());

    env.sprag(&["brain", "embed", "--model", "no/such"]).expect(3).says("404");
    env.exits(2, &["brain", "embed", "--model", "../../x"]);
    brain(&env, &["embed", "--off"]);
    assert!(found(&env, &["automobile"]).is_empty());
}

#[test]
fn a_damaged_model_is_refused_and_search_goes_on_by_words() {
    let env = two_subjects();
    model_files().iter().for_each(|(name, bytes)| env.write(&format!("model/{name}"), bytes));
    brain(&env, &["embed", "--model", "model"]);
    let weights = model_files().pop().unwrap().1;
    env.write("model/model.safetensors", &weights[..weights.len() - 8]);
    env.sprag(&["brain", "embed"]).expect(2).says("cut short");
    env.sprag(&["brain", "search", "oil"]).expect(0).says("by words alone").says("LEARN-002");
}

#[test]
#[ignore = "needs huggingface.co"]
fn the_default_model_finds_a_note_that_shares_no_word_with_the_query() {
    let outside = [
        "SSL_CERT_FILE",
        "SSL_CERT_DIR",
        "HF_ENDPOINT",
        "HTTPS_PROXY",
        "https_proxy",
        "XDG_CACHE_HOME",
    ];
    let env = outside.iter().fold(two_subjects(), |env, name| match std::env::var(name) {
        Ok(value) => env.with_var(name, &value),
        Err(_) => env,
    });
    assert_eq!(brain(&env, &["embed"])["model"], "sentence-transformers/all-MiniLM-L6-v2");
    assert_eq!(found(&env, &["vehicle maintenance"])[0], "LEARN-002");
}
