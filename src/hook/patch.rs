//! The writes that a patch in the form of `apply_patch` would make.

use std::path::Path;

use super::effects;
use crate::guard::{Effect, Write};
use crate::store::patch::{self, Operation};

pub fn writes(patch: &str, cwd: &Path) -> Vec<Write> {
    let mut writes = Vec::new();
    for file in patch::parse(patch) {
        let path = cwd.join(&file.path);
        match &file.operation {
            Operation::Add => writes.push(Write::new(path, Effect::whole(&file.added_text()))),
            Operation::Delete => writes.push(Write::new(path, Effect::Remove)),
            Operation::Update { move_to: None } => {
                let effect = Effect::rewrite(file.added_text(), move |old| file.apply(old));
                writes.push(Write::new(path, effect));
            }
            Operation::Update { move_to: Some(target) } => {
                let target = cwd.join(target);
                writes.push(Write::new(path.clone(), Effect::Remove));
                writes.push(Write::new(target, effects::copy(path, move |old| file.apply(old))));
            }
        }
    }
    writes
}
