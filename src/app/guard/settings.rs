//! sprag's own settings and state, and its entries in the files that wire its hooks.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;

use super::{Edit, Effect, Guard};
use crate::app::client::{self, Switch};
use crate::app::setup::parse;
use crate::cycle::workflow::{BINDINGS_PATHS, WORKFLOW_PATH};
use crate::error::{Error, Result};
use crate::store::config::CONFIG_PATH;
use crate::store::repo::{LOCAL_DIR, SPRAG_DIR};
use crate::store::{files, globs, text};

const COMMIT_HOOKS: [&str; 2] = [".husky/pre-commit", ".pre-commit-config.yaml"];
/// Ends the entry of a setting that silences hooks without touching them.
const OFF: &str = " is off";

/// Files that sprag shares with the user's other settings.
fn shared_files() -> impl Iterator<Item = &'static str> {
    client::ALL.iter().flat_map(|client| client.wiring_files()).chain(COMMIT_HOOKS)
}

fn is_shared(path: &str) -> bool {
    shared_files().any(|shared| shared == path)
}

/// The files whose change could switch a layer off.
pub fn paths() -> impl Iterator<Item = &'static str> {
    [CONFIG_PATH, WORKFLOW_PATH]
        .into_iter()
        .chain(BINDINGS_PATHS)
        .chain(BTreeSet::from_iter(shared_files()))
}

/// A digest of the part of a settings file that matters to sprag; empty where there is none.
pub fn digest(path: &str, source: &str) -> String {
    let part = match is_shared(path) {
        true => Vec::from_iter(wiring(path, source)).join("\n"),
        false => source.into(),
    };
    if part.is_empty() { part } else { text::digest(part.replace("\r\n", "\n")) }
}

/// The entries that run sprag, and the switches that would silence them.
fn wiring(path: &str, source: &str) -> BTreeSet<String> {
    let readers = client::ALL.iter().filter(|client| client.wiring_files().any(|own| own == path));
    let switches: Vec<&Switch> = readers.clone().flat_map(|client| client.off_switches).collect();
    let mut entries = BTreeSet::new();
    match (readers.count() > 0).then(|| parse::settings(path, source)) {
        Some(Ok(settings)) => collect("", &settings, &switches, &mut entries),
        _ => {
            let lines = source.lines().filter(|line| line.contains("sprag"));
            entries.extend(lines.map(|line| line.replace([' ', '\t'], "")));
        }
    }
    entries
}

fn collect(place: &str, value: &Value, switches: &[&Switch], entries: &mut BTreeSet<String>) {
    match value {
        Value::Array(values) => {
            values.iter().for_each(|value| collect(place, value, switches, entries));
        }
        Value::Object(fields) => {
            // A switch counts at any depth, since a profile can hold one.
            let off = switches.iter().filter(|switch| switch.is_off_in(value) == Some(true));
            entries.extend(off.map(|switch| format!("{place}/{}{OFF}", switch.name())));
            // What narrows a hook is part of it.
            let limits = ["matcher", "timeout", "if", "async"].map(|key| fields.get(key));
            let limits: String = limits.iter().flatten().map(|limit| limit.to_string()).collect();
            for (key, value) in fields.iter().filter(|(key, _)| *key != "permissions") {
                collect(&format!("{place}{limits}/{key}"), value, switches, entries);
            }
        }
        leaf => {
            let entry = format!("{place}={leaf}");
            let runs_sprag = place.contains("/sprag/")
                || (place.contains("/hooks") && entry.contains("sprag hook"));
            if runs_sprag {
                entries.insert(entry);
            }
        }
    }
}

impl Guard<'_> {
    pub(super) fn settings(&self, edit: &Edit<'_>) -> Result<()> {
        let (path, paths) = (edit.path, &self.app.config.paths);
        let is_under = |folder: &str| globs::is_under(path, folder);
        let (what, step) = match path {
            CONFIG_PATH => ("sprag's config", "ask the user to run `sprag config KEY VALUE`"),
            _ if is_under(LOCAL_DIR) => ("sprag's local state", "use sprag's commands"),
            _ if is_under(&paths.memory) => return Ok(()),
            _ if is_under(SPRAG_DIR)
                || is_under(&paths.templates)
                || BINDINGS_PATHS.contains(&path)
                || client::ALL.iter().any(|client| client.subagents.has(path)) =>
            {
                ("part of sprag's workflow", "ask the user to make that change")
            }
            _ if is_shared(path) => {
                return keep_wiring(path, &self.before(edit).unwrap_or_default(), edit.effect);
            }
            _ => return Ok(()),
        };
        let message = format!("{path} is {what}, which an agent may not change");
        Err(Error::refused("protected", message).hint(step))
    }

    /// Git's folder is git's, but for sprag's commit hook and its state in a bare repository.
    pub(super) fn git_file(&self, inside: &str, path: &Path, effect: &Effect) -> Result<()> {
        let hook = match inside {
            "" | "hooks" if effect.removes() => self.app.repo.common_dir.join("hooks/pre-commit"),
            "hooks/pre-commit" => path.to_owned(),
            _ if globs::is_under(inside, "sprag") => {
                return self.settings(&Edit { path: LOCAL_DIR, effect });
            }
            _ => return Ok(()),
        };
        let before = files::read_text(&hook, inside).ok().flatten().unwrap_or_default();
        keep_wiring(".git/hooks/pre-commit", &before, effect)
    }
}

fn keep_wiring(path: &str, before: &str, effect: &Effect) -> Result<()> {
    let (old, after) = (wiring(path, before), effect.after(before));
    let new = after.as_deref().map(|after| wiring(path, after)).unwrap_or_default();
    if old.is_subset(&new) && new.difference(&old).all(|entry| !is_switch(entry)) {
        return Ok(());
    }
    let message = format!("this edit of {path} could change sprag's hooks or switch them off");
    Err(Error::refused("protected", message)
        .hint("edit its other entries with the edit tool, or ask the user to make the change"))
}

fn is_switch(entry: &str) -> bool {
    entry.ends_with(OFF) || entry.ends_with("/sprag/enabled=false") || entry.contains("/disabled=")
}
