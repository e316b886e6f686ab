//! Gives a scratch checkout the ignored files that tests need: installed dependencies, and data such
//! as `.env` or a folder of samples. Each file or folder that git lists comes whole or not at all.

use std::path::{Path, PathBuf};

use super::copier::{Budget, Copier, Listing};
use super::kinds::{self, GeneratorInputs};
use super::{placing, yarn};
use crate::error::Result;
use crate::store::repo::{LOCAL_DIR, Repo};
use crate::store::{git, globs};

const DATA_BUDGET: Budget = Budget { bytes: 256 << 20, entries: 20_000 };

/// Returns the Python environments among what it copied.
pub fn copy_dependencies_and_data(
    origin: &Repo,
    root: &Path,
    copier: &mut Copier,
) -> Result<Vec<PathBuf>> {
    let inputs = GeneratorInputs::among(&git::tracked_files_matching(&origin.root, &[])?);
    let mut environments = Vec::new();
    let mut data = Vec::new();
    for path in outermost(origin, git::ignored_paths(&origin.root)?) {
        let source = origin.path(&path);
        let Some(target) = placing::inside(root, &path) else { continue };
        if target.symlink_metadata().is_ok() || globs::is_under(&path, LOCAL_DIR) {
            continue;
        }
        if kinds::is_virtual_environment(&source) {
            if copier.copy_dependencies(&source, &target) {
                environments.push(target);
            }
        } else if kinds::is_dependency(&path) {
            copier.copy_dependencies(&source, &target);
            yarn::relocate_map(&source, &target, &copier.relocation)?;
        } else if !kinds::is_named_as_output(&path) && !inputs.gave(&source) {
            data.extend(list_data(origin, &source, &target));
        }
    }

    // The smallest go first, so that one large folder does not crowd out `.env`.
    data.sort_by_key(|listing| listing.size.bytes);
    let mut left = DATA_BUDGET;
    for listing in data {
        if let Some(rest) = left.less(listing.size) {
            left = rest;
            copier.copy_data(&listing);
        }
    }
    Ok(environments)
}

/// The paths that are not in another of them. Git lists a folder beside its contents if it has
/// nothing but ignored ones, as a virtual environment has that ignores itself. A folder that only
/// holds dependencies, as a removed package does, gives way to them.
fn outermost(origin: &Repo, mut paths: Vec<String>) -> Vec<String> {
    paths.sort_by(|a, b| Path::new(a).cmp(Path::new(b)));
    let mut kept: Vec<String> = Vec::new();
    for path in paths {
        let outer = kept.last().filter(|outer| globs::is_under(&path, outer));
        match outer {
            None => kept.push(path),
            Some(outer) if is_installed(origin, &path) && !is_installed(origin, outer) => {
                kept.pop();
                kept.push(path);
            }
            Some(_) => {}
        }
    }
    kept
}

fn is_installed(origin: &Repo, path: &str) -> bool {
    kinds::is_dependency(path) || kinds::is_virtual_environment(&origin.path(path))
}

fn list_data(origin: &Repo, source: &Path, target: &Path) -> Option<Listing> {
    // Code in an ignored folder is presumed to be compiled from the project's, unless it is a clone.
    let is_clone = source.join(".git").is_dir();
    let is_unwanted = |path: &Path| {
        let is_worktree = path.join(".git").is_file();
        let is_compiled = path != source && !is_clone && kinds::is_code(path);
        is_worktree
            || is_compiled
            || path.ends_with(".git")
            || path.ends_with("node_modules")
            || path == origin.local_dir()
            || kinds::is_virtual_environment(path)
            || kinds::is_output(path)
    };
    Listing::of(source, target, DATA_BUDGET, &is_unwanted)
}
