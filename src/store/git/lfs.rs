//! Git LFS, without the network and without writing to `.git`.

use std::fs;
use std::path::PathBuf;

use super::program::text;
use crate::error::Result;
use crate::store::files;
use crate::store::repo::Repo;

const MAX_POINTER_BYTES: usize = 1024;

/// What git stores in place of a large file.
pub(super) struct Pointer {
    sha256: String,
    size: usize,
}

impl Pointer {
    pub(super) fn parse(blob: &[u8]) -> Option<Self> {
        if blob.len() > MAX_POINTER_BYTES || !blob.starts_with(b"version https://") {
            return None;
        }
        let text = str::from_utf8(blob).ok()?;
        let value = |key: &str| text.lines().find_map(|line| line.strip_prefix(key));
        let sha256 = value("oid sha256:")?.to_owned();
        let is_hash = sha256.len() == 64 && sha256.bytes().all(|byte| byte.is_ascii_hexdigit());
        is_hash.then_some(Self { sha256, size: value("size ")?.parse().ok()? })
    }

    /// The file's contents, if they have been fetched.
    pub(super) fn contents(&self, repo: &Repo) -> Option<Vec<u8>> {
        let storage = text(&repo.root, &["config", "--path", "lfs.storage"]);
        let storage = repo.common_dir.join(storage.as_deref().unwrap_or("lfs"));
        let name = &self.sha256;
        let object: PathBuf = ["objects", &name[..2], &name[2..4], name].iter().collect();
        fs::read(storage.join(object)).ok().filter(|contents| contents.len() == self.size)
    }
}

/// Asks a question for which git may hash files. `ask` is given arguments to put first.
///
/// LFS keeps a copy in `.git` of each file that is hashed. If it fails, as it does where a sandbox
/// forbids that, the question is asked again with a temporary folder for the copies.
pub(super) fn even_if_read_only(ask: impl Fn(&[&str]) -> Result<Vec<u8>>) -> Result<Vec<u8>> {
    let error = match ask(&[]) {
        Err(error) if error.message.contains("lfs") => error,
        answer => return answer,
    };
    let Ok(folder) = files::temporary_folder() else { return Err(error) };
    ask(&["-c", &format!("lfs.storage={}", folder.path().display())])
}
