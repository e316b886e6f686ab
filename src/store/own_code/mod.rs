//! Makes a command in a linked worktree use that worktree's code. Two tools would quietly use
//! another's: Python through an editable install, and Cargo through a shared folder for builds.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::process::{self, Job};
use super::progress::Silent;
use super::repo::Repo;
use super::{files, git, names};
use crate::error::Result;

pub const PYTHON_MANIFESTS: [&str; 3] = ["*pyproject.toml", "*setup.py", "*setup.cfg"];
const CARGO_PATIENCE: Duration = Duration::from_secs(30);

type Variables = Vec<(String, String)>;

/// The variables for a command in `repo`. The main checkout needs none.
pub fn environment(repo: &Repo) -> Variables {
    if !repo.is_linked_worktree() {
        return Vec::new();
    }
    [for_python(repo), for_cargo(repo)].into_iter().flatten().flatten().collect()
}

fn for_python(repo: &Repo) -> Option<Variables> {
    git::tracked_files_matching(&repo.root, &PYTHON_MANIFESTS).ok()?.first()?;
    let startup = repo.local_dir().join("python");
    write_python_startup(&startup).ok()?;
    let inherited = std::env::var_os("PYTHONPATH").unwrap_or_default();
    let mut variables = for_python_startup(repo, &repo.root);
    let folders = [startup].into_iter().chain(std::env::split_paths(&inherited));
    variables.push(("PYTHONPATH".into(), joined(folders)));
    Some(variables)
}

/// Python runs the file as it starts, if `folder` is on `PYTHONPATH`.
pub fn write_python_startup(folder: &Path) -> Result<()> {
    // pytest collects nothing from what looks like a virtual environment, whatever its settings.
    files::write_disposable(&folder.join("pyvenv.cfg"), b"")?;
    files::write_disposable(&folder.join("sitecustomize.py"), include_bytes!("sitecustomize.py"))
}

/// Tells that file to take from `root` what was installed from any worktree of `repo`.
pub fn for_python_startup(repo: &Repo, root: &Path) -> Variables {
    let worktrees = repo.all_roots().into_iter().chain([repo.root.clone()]);
    vec![
        ("SPRAG_WORKTREES".into(), joined(worktrees)),
        ("SPRAG_CHECKOUT".into(), root.to_string_lossy().into_owned()),
    ]
}

/// As a search path. An empty entry would stand for the working directory.
pub fn joined(folders: impl Iterator<Item = PathBuf>) -> String {
    let folders = folders.filter(|folder| !folder.as_os_str().is_empty());
    std::env::join_paths(folders).unwrap_or_default().to_string_lossy().into_owned()
}

/// Cargo takes a build for fresh if it is newer than the sources, whichever checkout it came from.
fn for_cargo(repo: &Repo) -> Option<Variables> {
    let manifests = git::tracked_files_matching(&repo.root, &["*Cargo.toml"]).ok()?;
    let manifest = repo.root.join(names::to_os(manifests.iter().min_by_key(|path| path.len())?));
    let command = "cargo metadata --no-deps --offline --format-version 1";
    let folder = manifest.parent()?;
    let job = Job { command, folder, env: &[], timeout: CARGO_PATIENCE, input: Some("") };
    let output = process::run(&job, &Silent).output;
    let answer = output.lines().find(|line| line.starts_with('{'))?;
    let metadata: serde_json::Value = serde_json::from_str(answer).ok()?;
    let is_shared =
        |key: &str| metadata[key].as_str().is_some_and(|it| !Path::new(it).starts_with(&repo.root));
    if !is_shared("target_directory") && !is_shared("build_directory") {
        return None;
    }
    let own = repo.local_dir().join("own-target").to_string_lossy().into_owned();
    Some(vec![("CARGO_TARGET_DIR".into(), own.clone()), ("CARGO_BUILD_BUILD_DIR".into(), own)])
}
