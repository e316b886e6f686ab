//! Git's settings. A local one belongs to the clone, and all its worktrees share it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::program::{command, list, output, run, text};
use crate::error::Result;
use crate::store::{names, paths};

pub fn user_name(root: &Path) -> Option<String> {
    text(root, &["config", "user.name"])
}

/// Whether git distrusts the executable bits on disk, as it does on a Windows drive.
pub fn ignores_file_modes(root: &Path) -> bool {
    text(root, &["config", "--bool", "core.fileMode"]).as_deref() == Some("false")
}

/// Whether git leaves some tracked files off the disk.
pub fn is_sparse(root: &Path) -> bool {
    text(root, &["config", "--bool", "core.sparseCheckout"]).as_deref() == Some("true")
}

/// The value that `.gitattributes` gives to an attribute of `path`.
pub fn attribute(root: &Path, path: &str, name: &str) -> Option<String> {
    let value = list(root, &["check-attr", "-z", name, "--", path]).ok()?.pop()?;
    (!matches!(value.as_str(), "unspecified" | "unset" | "set")).then_some(value)
}

/// The `filter` attribute of each of these paths. It is `unspecified` where there is none.
pub fn filters_of(root: &Path, paths: &[&str]) -> Result<HashMap<String, String>> {
    let asked: String = paths.iter().map(|path| format!("{path}\0")).collect();
    let ask = command(root, &["check-attr", "-z", "--stdin", "filter"]);
    let answer = output(ask, &names::to_bytes(&asked))?;
    let fields: Vec<_> = answer.split(|&byte| byte == 0).map(names::from_bytes).collect();
    // Each answer is a path, the attribute's name and its value.
    Ok(fields.chunks_exact(3).map(|it| (it[0].to_string(), it[2].to_string())).collect())
}

/// The folder that `core.hooksPath` names, which may be relative to the root; `None` if it is unset.
pub fn hooks_path(root: &Path) -> Result<Option<PathBuf>> {
    let mut ask = command(root, &["config", "--path", "--default=", "core.hooksPath"]);
    // Gemini's shell blanks `core.hooksPath` through these.
    ask.env_remove("GIT_CONFIG_COUNT").env_remove("GIT_CONFIG_PARAMETERS");
    Ok(match String::from_utf8_lossy(&output(ask, &[])?).trim() {
        "" => None,
        folder => Some(PathBuf::from(folder)),
    })
}

/// The main worktree of a submodule, given its git folder.
pub fn worktree_of(git_dir: &Path) -> Option<PathBuf> {
    let folder = text(git_dir, &["--git-dir=.", "config", "core.worktree"])?;
    paths::real(git_dir.join(folder)).ok()
}

pub fn remote_names(root: &Path) -> Vec<String> {
    text(root, &["remote"]).unwrap_or_default().lines().map(str::to_owned).collect()
}

/// The remote that `branch` is pushed to, or else `origin` if there is one.
pub fn push_remote(root: &Path, branch: &str) -> Option<String> {
    // `@{push}` has no answer for a branch that is pulled from one remote and pushed to another.
    let name = format!("refs/heads/{branch}");
    let own = text(root, &["for-each-ref", "--format=%(push:remotename)", &name]);
    let known = remote_names(root);
    own.into_iter().chain(["origin".to_owned()]).find(|remote| known.contains(remote))
}

pub fn push_url(root: &Path, remote: &str) -> Option<String> {
    text(root, &["remote", "get-url", "--push", "--", remote])
}

/// Every value of a setting, from the user's files as well as the clone's.
pub fn setting_values(root: &Path, key: &str) -> Vec<String> {
    let values = text(root, &["config", "--get-all", key]).unwrap_or_default();
    values.lines().map(str::to_owned).collect()
}

pub fn local_setting(root: &Path, key: &str) -> Option<String> {
    text(root, &["config", "--local", key])
}

/// Makes `value` the only local value of `key`.
pub fn set_local_setting(root: &Path, key: &str, value: &str) -> Result<()> {
    run(root, &["config", "--local", "--replace-all", key, value]).map(drop)
}

/// Fails if there is no such section.
pub fn remove_local_section(root: &Path, section: &str) -> Result<()> {
    run(root, &["config", "--local", "--remove-section", section]).map(drop)
}

pub fn remove_local_setting(root: &Path, key: &str) -> Result<()> {
    run(root, &["config", "--local", "--unset", key]).map(drop)
}
