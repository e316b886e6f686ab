//! What the clients' own settings say: whether they trust this folder, and whether hooks are off.
//! The user's home is only read.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::app::setup::client::Client;
use crate::app::setup::piece::{parse_json, parse_toml};
use crate::store::files;
use crate::store::repo::Repo;

/// The client's folder of user-level settings.
fn home(client: Client) -> PathBuf {
    let variable =
        |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let moved = match client {
        Client::Claude => variable("CLAUDE_CONFIG_DIR"),
        Client::Codex => variable("CODEX_HOME"),
        Client::Gemini => variable("GEMINI_CLI_HOME").map(|home| home.join(".gemini")),
    };
    moved.unwrap_or_else(|| {
        std::env::home_dir().unwrap_or_default().join(format!(".{}", client.name()))
    })
}

fn text_of(path: &Path) -> String {
    files::read_text(path, "").ok().flatten().unwrap_or_default()
}

fn json_of(path: &Path) -> Value {
    parse_json("", &text_of(path)).unwrap_or_default()
}

/// Whether sprag's hook is among those that the client runs in every project.
pub fn has_hooks(client: Client) -> bool {
    let name = Path::new(client.user_hooks()).file_name().unwrap_or_default();
    json_of(&home(client).join(name))["hooks"].to_string().contains("sprag hook")
}

/// The setting that switches all hooks off, and its file. The nearest file that has it decides.
pub fn hooks_switch(repo: &Repo, client: Client) -> Option<(&'static str, PathBuf)> {
    let (setting, keys, off, names): (_, &[&str], _, &[&str]) = match client {
        Client::Claude => (
            "disableAllHooks",
            &["disableAllHooks"],
            true,
            &["settings.local.json", "settings.json"],
        ),
        Client::Codex => ("features.hooks", &["features", "hooks"], false, &["config.toml"]),
        Client::Gemini => {
            ("hooksConfig.enabled", &["hooksConfig", "enabled"], false, &["settings.json"])
        }
    };
    let value_in = |path: &Path| match client {
        Client::Codex => {
            let text = text_of(path);
            let config = parse_toml("", &text).ok()?;
            keys.iter().try_fold(config.as_item(), |item, key| item.get(key))?.as_bool()
        }
        _ => keys.iter().try_fold(&json_of(path), |value, key| value.get(key))?.as_bool(),
    };
    let folders = [repo.path(&format!(".{}", client.name())), home(client)];
    let mut paths = folders.iter().flat_map(|folder| names.iter().map(|name| folder.join(name)));
    let (value, path) = paths.find_map(|path| Some((value_in(&path)?, path)))?;
    (value == off).then_some((setting, path))
}

/// Whether the client is known to skip this project's hooks for want of trust.
pub fn lacks_trust(repo: &Repo, client: Client) -> bool {
    let home = home(client);
    match client {
        Client::Claude => false,
        Client::Codex => {
            let text = text_of(&home.join("config.toml"));
            let Ok(config) = parse_toml("", &text) else { return false };
            let level = |root: &Path| {
                config.get("projects")?.get(root.to_str()?)?.get("trust_level")?.as_str()
            };
            level(&repo.root).or_else(|| level(repo.common_dir.parent()?)) != Some("trusted")
        }
        Client::Gemini => {
            let settings = json_of(&home.join("settings.json"));
            let rules = json_of(&home.join("trustedFolders.json"));
            let covering = rules.as_object().into_iter().flatten().filter(|(folder, rule)| {
                let folder = Path::new(folder);
                let top = if *rule == "TRUST_PARENT" { folder.parent() } else { Some(folder) };
                top.is_some_and(|top| repo.root.starts_with(top))
            });
            let nearest = covering.max_by_key(|(folder, _)| folder.len());
            settings["security"]["folderTrust"]["enabled"] != false
                && nearest.is_none_or(|(_, rule)| rule == "DO_NOT_TRUST")
        }
    }
}
