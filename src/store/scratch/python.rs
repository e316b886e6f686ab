//! Makes Python import the scratch checkout's code, and keeps its installers inside.
//!
//! A virtual environment that knows the user's checkout is copied, wherever it is, and `copier`
//! rewrites its scripts and editable installs. Any other Python, such as the system's or Conda's,
//! is told by `own_code` as it starts.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::copier::Copier;
use super::environment::{Variables, set, value_of};
use super::relocation::as_in_url;
use super::{Purpose, kinds, placing};
use crate::error::Result;
use crate::store::own_code::{self, PYTHON_MANIFESTS};
use crate::store::process::{self, Ending, Job};
use crate::store::progress::Silent;
use crate::store::repo::Repo;
use crate::store::{git, globs, names};

const PACKAGES: &str = if cfg!(windows) { "Lib/site-packages" } else { "lib/*/site-packages" };
const UV_ENVIRONMENT: &str = "UV_PROJECT_ENVIRONMENT";
const POETRY_PATIENCE: Duration = Duration::from_secs(30);

/// Copies the environments that are not in the user's checkout but serve it, and returns the copies.
pub fn copy_outside_environments(
    origin: &Repo,
    root: &Path,
    aside: &Path,
    copier: &mut Copier,
) -> Vec<PathBuf> {
    let mut wanted = Vec::new();
    for (number, environment) in environments_in_use(origin, copier.purpose).into_iter().enumerate()
    {
        wanted.push((environment, aside.join(format!("venv-{number}"))));
    }
    // Poetry names an environment after the project's path, so only `.venv` serves at another.
    for lockfile in poetry_lockfiles(origin) {
        let venv = lockfile.replace("poetry.lock", ".venv");
        if let Some(copy) = placing::inside(root, &venv).filter(|copy| !copy.exists())
            && let Some(environment) = origin.path(&venv).parent().and_then(poetry_environment)
        {
            wanted.push((environment, copy));
        }
    }
    let mut copies = Vec::new();
    for (environment, copy) in wanted {
        if !copier.relocation.covers(&environment)
            && kinds::is_virtual_environment(&environment)
            && copier.copy_dependencies(&environment, &copy)
        {
            copies.push(copy);
        }
    }
    copies
}

/// Those that the variables choose. One that only supplies tools can be used where it is, unless an
/// installer will run.
fn environments_in_use(origin: &Repo, purpose: Purpose) -> Vec<PathBuf> {
    let variable = |name| std::env::var_os(name).unwrap_or_default();
    let mut found = vec![PathBuf::from(variable("VIRTUAL_ENV"))];
    let python = which::which(if cfg!(windows) { "python" } else { "python3" });
    found.extend(python.ok().and_then(|python| Some(python.parent()?.parent()?.to_owned())));
    found.retain(|environment| environment.is_absolute());
    found.retain(|environment| kinds::is_virtual_environment(environment));
    if purpose == Purpose::Tests {
        found.retain(|environment| !installs_from(environment, &origin.root).is_empty());
    }
    found.extend([PathBuf::from(variable(UV_ENVIRONMENT))].into_iter().filter(|p| p.is_absolute()));
    found
}

/// Where each Poetry project has its lockfile, which need not be tracked.
fn poetry_lockfiles(origin: &Repo) -> Vec<String> {
    let manifests =
        git::tracked_files_matching(&origin.root, &PYTHON_MANIFESTS[..1]).unwrap_or_default();
    let lockfiles = manifests.iter().map(|path| path.replace("pyproject.toml", "poetry.lock"));
    lockfiles.filter(|path| path.ends_with("poetry.lock") && origin.exists(path)).collect()
}

fn poetry_environment(project: &Path) -> Option<PathBuf> {
    let command = "poetry env info --path";
    let job = Job { command, folder: project, env: &[], timeout: POETRY_PATIENCE, input: Some("") };
    let run = process::run(&job, &Silent);
    let answer = run.output.lines().last()?;
    (run.ending == Ending::Exited(0)).then(|| PathBuf::from(answer.trim()))
}

/// A package that was installed from a folder of the project.
struct Install {
    /// Its `.dist-info` folder.
    record: PathBuf,
    is_editable: bool,
}

fn installs_from(environment: &Path, checkout: &Path) -> Vec<Install> {
    let address = format!("file:///{}", as_in_url(checkout).trim_start_matches('/'));
    let mut installs = Vec::new();
    for file in globs::expand(environment, &format!("{PACKAGES}/*.dist-info/direct_url.json")) {
        let file = environment.join(file);
        let source: serde_json::Value =
            serde_json::from_slice(&fs::read(&file).unwrap_or_default()).unwrap_or_default();
        if source["url"].as_str().is_some_and(|url| globs::is_under(url, &address))
            && source["dir_info"].is_object()
            && let Some(record) = file.parent()
        {
            let is_editable = source["dir_info"]["editable"] == true;
            installs.push(Install { record: record.to_owned(), is_editable });
        }
    }
    installs
}

/// Removes the modules of an install that is not editable, which are a copy of the user's code. Its
/// scripts and metadata stay, and `PYTHONPATH` supplies the modules.
fn remove_modules(install: &Install) -> Result<()> {
    let Some(packages) = install.record.parent() else { return Ok(()) };
    for line in fs::read_to_string(install.record.join("RECORD")).unwrap_or_default().lines() {
        let path = line.split(',').next().unwrap_or_default();
        if !path.contains(".dist-info/") {
            placing::put(packages, path, None, false)?;
        }
    }
    Ok(())
}

pub struct Python {
    /// The folder of `sitecustomize.py`.
    startup: PathBuf,
    /// Whether environments were copied, and lack nothing that the user's have.
    is_installed: bool,
    purpose: Purpose,
}

impl Python {
    /// Finishes the copied `environments`.
    pub fn prepare(
        root: &Path,
        aside: &Path,
        environments: &[PathBuf],
        purpose: Purpose,
    ) -> Result<Self> {
        let startup = aside.join("python");
        own_code::write_python_startup(&startup)?;
        let mut is_installed = !environments.is_empty();
        for environment in environments {
            for install in installs_from(environment, root) {
                if !install.is_editable {
                    remove_modules(&install)?;
                    is_installed = false;
                }
            }
        }
        Ok(Self { startup, is_installed, purpose })
    }

    pub fn set_variables(&self, origin: &Repo, root: &Path, variables: &mut Variables) {
        let mut folders = vec![self.startup.clone()];
        folders.extend(package_folders(root));
        let inherited = value_of(variables, "PYTHONPATH");
        folders.extend(std::env::split_paths(&inherited));
        set(variables, "PYTHONPATH", &own_code::joined(folders.into_iter()));
        variables.extend(own_code::for_python_startup(origin, root));

        // An environment that is made here must go with the checkout.
        set(variables, "POETRY_VIRTUALENVS_IN_PROJECT", "true");
        let is_uv_outside = Path::new(&value_of(variables, UV_ENVIRONMENT)).is_absolute()
            && !variables.contains_key(UV_ENVIRONMENT);
        if is_uv_outside {
            set(variables, UV_ENVIRONMENT, ".venv");
        }
        if self.purpose == Purpose::Setup {
            // The system's Python and Conda's are not copied, so nothing may be installed in them.
            set(variables, "PIP_REQUIRE_VIRTUALENV", "true");
            set(variables, "POETRY_VIRTUALENVS_CREATE", "true");
            set(variables, "UV_SYSTEM_PYTHON", "false");
            set(variables, "CONDA_PREFIX", "");
        } else if self.is_installed && has_same_uv_lock(origin, root) {
            // `uv run` would build the project again for its new path, which may need the network.
            set(variables, "UV_NO_SYNC", "true");
        }
    }
}

/// Where the project's own packages may be.
fn package_folders(root: &Path) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for manifest in git::tracked_files_matching(root, &PYTHON_MANIFESTS).unwrap_or_default() {
        if let Some(project) = root.join(names::to_os(&manifest)).parent() {
            folders.extend([project.join("src"), project.to_owned()]);
        }
    }
    folders.retain(|folder| folder.is_dir());
    folders
}

fn has_same_uv_lock(origin: &Repo, root: &Path) -> bool {
    match (fs::read(origin.path("uv.lock")), fs::read(root.join("uv.lock"))) {
        (Ok(users), Ok(own)) => users == own,
        _ => false,
    }
}
