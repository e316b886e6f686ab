//! What a copy, or an edit tool's replacements, would make of a file.

use std::path::PathBuf;

use serde_json::Value;

use crate::clients::terms::Replacement;
use crate::guard::Effect;
use crate::store::files;

/// What `apply` makes of another file's text, which is read only if a rule asks for the result.
pub fn copy(from: PathBuf, apply: impl Fn(&str) -> Option<String> + Send + 'static) -> Effect {
    Effect::Replace(Box::new(move || apply(&files::read_text(&from, "").ok()??)))
}

/// Text replacements, made in order. The result is unknown if one finds nothing to replace.
pub fn replacements(form: &'static Replacement, input: &Value) -> Effect {
    let edits = match form.list {
        Some(list) => input[list].as_array().cloned().unwrap_or_default(),
        None => vec![input.clone()],
    };
    let clue = edits.iter().flat_map(|edit| edit[form.new].as_str()).collect();
    Effect::rewrite(clue, move |before| {
        edits.iter().try_fold(before.replace("\r\n", "\n"), |text, edit| {
            let old = edit[form.old].as_str()?.replace("\r\n", "\n");
            let new = edit[form.new].as_str()?.replace("\r\n", "\n");
            match old.as_str() {
                "" => text.is_empty().then_some(new),
                _ if !text.contains(&old) => None,
                _ if (form.is_for_all)(edit) => Some(text.replace(&old, &new)),
                _ => Some(text.replacen(&old, &new, 1)),
            }
        })
    })
}
