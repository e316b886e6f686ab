//! sprag's own settings and state, and its entries in the files that wire its hooks.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;

use super::{Edit, Effect, Guard};
use crate::cycle::workflow::{BINDINGS_PATHS, WORKFLOW_PATH};
use crate::error::{Error, Result};
use crate::store::config::CONFIG_PATH;
use crate::store::repo::{LOCAL_DIR, SPRAG_DIR};
use crate::store::{files, globs, text};

/// Files that sprag shares with the user's other settings.
const WIRING: [&str; 8] = [
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".codex/hooks.json",
    ".codex/config.toml",
    ".gemini/settings.json",
    ".mcp.json",
    ".husky/pre-commit",
    ".pre-commit-config.yaml",
];
const SUBAGENTS: &str = "/.{claude,codex,gemini}/agents/sprag-*";
/// Settings that silence hooks without touching them, less their spaces.
const SWITCHES: [&str; 5] = [
    "/disableAllHooks=true",
    "/hooksConfig/enabled=false",
    "/hooks/enabled=false",
    "hooks=false",
    "codex_hooks=false",
];

/// The files whose change could switch a layer off.
pub fn paths() -> impl Iterator<Item = &'static str> {
    [CONFIG_PATH, WORKFLOW_PATH].into_iter().chain(BINDINGS_PATHS).chain(WIRING)
}

/// A digest of the part of a settings file that matters to sprag; empty where there is none.
pub fn digest(path: &str, source: &str) -> String {
    let is_shared = WIRING.contains(&path);
    let part = if is_shared { Vec::from_iter(wiring(source)).join("\n") } else { source.into() };
    if part.is_empty() { part } else { text::digest(part.replace("\r\n", "\n")) }
}

/// The entries that run sprag, and the switches that would silence them.
fn wiring(source: &str) -> BTreeSet<String> {
    let mut entries = BTreeSet::new();
    match serde_json::from_str::<Value>(source) {
        Ok(json) => collect("", &json, &mut entries),
        Err(_) => {
            let lines = source.lines().map(|line| line.replace([' ', '\t'], ""));
            entries.extend(lines.filter(|l| l.contains("sprag") || SWITCHES.contains(&l.as_str())));
        }
    }
    entries
}

fn collect(place: &str, value: &Value, entries: &mut BTreeSet<String>) {
    match value {
        Value::Array(values) => values.iter().for_each(|value| collect(place, value, entries)),
        Value::Object(fields) => {
            // What narrows a hook is part of it.
            let limits = ["matcher", "timeout", "if", "async"].map(|key| fields.get(key));
            let limits: String = limits.iter().flatten().map(|limit| limit.to_string()).collect();
            for (key, value) in fields.iter().filter(|(key, _)| *key != "permissions") {
                collect(&format!("{place}{limits}/{key}"), value, entries);
            }
        }
        leaf => {
            let entry = format!("{place}={leaf}");
            let runs_sprag = place.contains("/sprag/")
                || (place.contains("/hooks") && entry.contains("sprag hook"));
            if runs_sprag || SWITCHES.contains(&entry.as_str()) {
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
                || globs::matches(SUBAGENTS, path) =>
            {
                ("part of sprag's workflow", "ask the user to make that change")
            }
            _ if WIRING.contains(&path) => {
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
    let (old, after) = (wiring(before), effect.after(before));
    let new = after.as_deref().map(wiring).unwrap_or_default();
    if old.is_subset(&new) && new.difference(&old).all(|entry| !is_switch(entry)) {
        return Ok(());
    }
    let message = format!("this edit of {path} could change sprag's hooks or switch them off");
    Err(Error::refused("protected", message)
        .hint("edit its other entries with the edit tool, or ask the user to make the change"))
}

fn is_switch(entry: &str) -> bool {
    SWITCHES.contains(&entry) || entry.contains("/disabled=")
}
