//! A temporary checkout in which a project's commands can run on other code than the user's. The
//! user's checkout and repository are only read.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::repo::{Repo, is_plain_relative};
use super::{files, git};
use crate::error::Result;

/// Ignored folders that hold installed dependencies, and are lent as they are.
const LENT_FOLDERS: [&str; 5] = [".venv", "venv", "vendor", ".tox", ".bundle"];
const MAX_COPIED_BYTES: u64 = 256 << 10;

pub struct Scratch {
    _folder: TempDir,
    pub root: PathBuf,
    origin: Repo,
}

impl Scratch {
    /// A checkout of `commit`, with the dependencies and small ignored files of the user's.
    pub fn at(origin: &Repo, commit: Option<&str>) -> Result<Self> {
        let folder = files::temporary_folder()?;
        let root = folder.path().join(origin.root.file_name().unwrap_or("checkout".as_ref()));
        git::clone_sharing_objects(&origin.common_dir, &root, commit)?;
        if let Some(commit) = commit {
            git::check_out_detached(&root, commit)?;
        }
        let scratch = Self { _folder: folder, root, origin: origin.clone() };
        scratch.borrow_ignored()?;
        scratch.borrow_what_clones_lack()?;
        Ok(scratch)
    }

    /// Makes `path` hold `bytes`, or removes it.
    pub fn put(&self, path: &str, bytes: Option<&[u8]>, executable: bool) -> Result<()> {
        put(&self.root, path, bytes, executable)
    }

    /// `command`, with the user's checkout named in it replaced by this one.
    pub fn localise(&self, command: &str) -> String {
        let own = self.origin.root.to_string_lossy();
        let mut parts = command.split(&*own);
        let first = parts.next().unwrap_or_default().to_owned();
        parts.fold(first, |command, rest| {
            // `/w/app-venv` is not in `/w/app`.
            let is_another = rest.starts_with(|c: char| c.is_alphanumeric() || "-_.".contains(c));
            command + &if is_another { own.clone() } else { self.root.to_string_lossy() } + rest
        })
    }

    /// Points tools at this checkout: an editable Python install would import the user's code, and
    /// a shared cargo target folder would leave the user with builds of the wrong code.
    pub fn environment(&self) -> Vec<(String, String)> {
        let patterns = ["*pyproject.toml", "*setup.py", "*setup.cfg"];
        let manifests = git::tracked_files_matching(&self.root, &patterns).unwrap_or_default();
        let packages =
            manifests.iter().filter_map(|path| Some(self.root.join(path).parent()?.to_owned()));
        let mut folders: Vec<PathBuf> = packages
            .flat_map(|package| [package.join("src"), package])
            .filter(|p| p.is_dir())
            .collect();
        let inherited = std::env::var_os("PYTHONPATH").unwrap_or_default();
        folders.extend(
            std::env::split_paths(&inherited).filter(|folder| !folder.as_os_str().is_empty()).map(
                |folder| {
                    folder
                        .strip_prefix(&self.origin.root)
                        .map_or(folder.clone(), |inside| self.root.join(inside))
                },
            ),
        );
        let python = std::env::join_paths(folders).unwrap_or_default();
        let target = self.origin.local_dir().join("cargo-target");
        [("PYTHONPATH", python.as_os_str()), ("CARGO_TARGET_DIR", target.as_os_str())]
            .map(|(name, value)| (name.to_owned(), value.to_string_lossy().into_owned()))
            .into()
    }

    /// The files of submodules, and those that a filter of the user's own decodes.
    fn borrow_what_clones_lack(&self) -> Result<()> {
        let mut paths = git::files_with_filter(&self.origin.root)?;
        paths.extend(git::files_in_submodules(&self.origin.root)?);
        for path in paths {
            let source = self.origin.path(&path);
            if let Some(metadata) = source.symlink_metadata().ok().filter(fs::Metadata::is_file) {
                self.put(
                    &path,
                    fs::read(&source).ok().as_deref(),
                    super::tree::has_executable_bit(&metadata),
                )?;
            }
        }
        Ok(())
    }

    fn borrow_ignored(&self) -> Result<()> {
        for path in &git::ignored_paths(&self.origin.root)? {
            let (source, target) = (self.origin.path(path), self.root.join(path));
            let name = path.rsplit('/').next().unwrap_or(path);
            let is_small = source
                .metadata()
                .is_ok_and(|metadata| metadata.is_file() && metadata.len() <= MAX_COPIED_BYTES);
            // Each is only an aid: if the tests need what is missing, they will say so.
            let _ = match name {
                _ if target.exists() || !target.parent().is_some_and(Path::exists) => Ok(()),
                "node_modules" => mirror_packages(&source, &target),
                _ if LENT_FOLDERS.contains(&name) => link(&source, &target),
                _ if is_small && !name.ends_with(".pyc") => fs::copy(&source, &target).map(drop),
                _ => Ok(()),
            };
        }
        Ok(())
    }
}

/// Makes `path` under `root` hold `bytes`, or removes it. Nothing outside `root` is touched.
pub fn put(root: &Path, path: &str, bytes: Option<&[u8]>, executable: bool) -> Result<()> {
    let target = root.join(path);
    let real_folder = target.ancestors().skip(1).find_map(|folder| fs::canonicalize(folder).ok());
    let is_inside = real_folder
        .zip(fs::canonicalize(root).ok())
        .is_some_and(|(real, root)| real.starts_with(root));
    if !is_plain_relative(path) || !is_inside || target.is_dir() {
        return Ok(());
    }
    files::remove(&target)?;
    bytes.map_or(Ok(()), |bytes| files::write_disposable(&target, bytes))?;
    #[cfg(unix)]
    if executable {
        let _ = fs::set_permissions(&target, std::os::unix::fs::PermissionsExt::from_mode(0o755));
    }
    #[cfg(not(unix))]
    let _ = executable;
    Ok(())
}

/// Links each package, keeping a workspace's own links relative so that they lead into the scratch.
fn mirror_packages(source: &Path, target: &Path) -> std::io::Result<()> {
    fs::create_dir_all(target)?;
    for entry in fs::read_dir(source)?.flatten() {
        let inner = target.join(entry.file_name());
        match fs::read_link(entry.path()) {
            Ok(relative) => link(&relative, &inner)?,
            Err(_) if entry.file_name().to_string_lossy().starts_with('@') => {
                mirror_packages(&entry.path(), &inner)?
            }
            Err(_) if entry.file_name() == ".cache" || entry.file_name() == ".vite" => {}
            Err(_) => link(entry.path(), &inner)?,
        }
    }
    Ok(())
}

#[cfg(unix)]
use std::os::unix::fs::symlink as link;
#[cfg(windows)]
use std::os::windows::fs::symlink_dir as link;
