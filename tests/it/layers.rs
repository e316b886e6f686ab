//! The compiler does not check the direction of dependencies inside one package, so this does.

use std::path::{Path, PathBuf};

/// A module may use only those in the layers before its own.
const LAYERS: [&[&str]; 9] = [
    &["error"],
    &["store"],
    &["work"],
    &["cycle"],
    &["monitor", "brain", "import"],
    &["app"],
    &["view"],
    &["hook", "mcp", "web"],
    &["cli"],
];
const FRONT_END_CRATES: [&str; 4] = [" clap::", " tokio::", " axum::", " rmcp::"];

fn sources(path: PathBuf) -> Vec<PathBuf> {
    match std::fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| sources(entry.unwrap().path())).collect(),
        Err(_) => vec![path.with_extension("rs")],
    }
}

#[test]
fn dependencies_point_one_way() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut faults = Vec::new();
    for (depth, layer) in LAYERS.iter().enumerate() {
        for module in *layer {
            let others = LAYERS[depth..]
                .iter()
                .flat_map(|layer| layer.iter())
                .filter(|other| *other != module);
            let mut forbidden: Vec<String> =
                others.map(|other| format!("crate::{other}::")).collect();
            forbidden.extend(
                FRONT_END_CRATES
                    .iter()
                    .filter(|_| depth < LAYERS.len() - 2)
                    .map(|name| (*name).to_owned()),
            );
            for file in sources(source.join(module)) {
                let text = std::fs::read_to_string(&file).unwrap();
                faults.extend(
                    forbidden
                        .iter()
                        .filter(|name| text.contains(*name))
                        .map(|name| format!("{} uses {name}", file.display())),
                );
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
