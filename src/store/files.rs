//! Whole-file reads and atomic writes. A reader never sees half a file, even after a crash.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use crate::error::{Error, Problem, Result};

/// The largest document that sprag reads.
pub const MAX_DOCUMENT_BYTES: u64 = 8 << 20;

/// Reads a user's text file; `None` if there is none. `shown` is its name in a problem.
pub fn read_text(path: &Path, shown: &str) -> Result<Option<String>, Problem> {
    read_text_within(path, shown, MAX_DOCUMENT_BYTES)
}

/// As [`read_text`], for a file that may hold up to `limit` bytes.
pub fn read_text_within(path: &Path, shown: &str, limit: u64) -> Result<Option<String>, Problem> {
    let unreadable = |message: String| Problem::unreadable(shown, 1, message);
    let size = match fs::metadata(path) {
        Ok(metadata) if metadata.is_file() => metadata.len(),
        Ok(_) => return Err(unreadable("is not a regular file".into())),
        Err(cause) if is_absent(&cause) => return Ok(None),
        Err(cause) => return Err(unreadable(cause.to_string())),
    };
    if size > limit {
        return Err(unreadable(format!("is over the limit of {} MiB", limit >> 20)));
    }
    let mut bytes = Vec::with_capacity(size as usize + 1);
    match File::open(path).and_then(|file| file.take(limit).read_to_end(&mut bytes)) {
        Ok(_) => decode(bytes, shown).map(Some),
        Err(cause) if is_absent(&cause) => Ok(None),
        Err(cause) => Err(unreadable(cause.to_string())),
    }
}

fn is_absent(cause: &io::Error) -> bool {
    matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

fn decode(bytes: Vec<u8>, shown: &str) -> Result<String, Problem> {
    if bytes.starts_with(&[0xff, 0xfe]) || bytes.starts_with(&[0xfe, 0xff]) {
        return Err(Problem::unreadable(shown, 1, "is saved as UTF-16; save it as UTF-8"));
    }
    String::from_utf8(bytes).map_err(|cause| {
        let valid = &cause.as_bytes()[..cause.utf8_error().valid_up_to()];
        let line = valid.iter().filter(|&&byte| byte == b'\n').count() + 1;
        Problem::unreadable(shown, line, "is not UTF-8; save it as UTF-8")
    })
}

/// Replaces or creates `path` in one step, keeping its permissions, and syncs it to the disk.
pub fn write_atomic(path: &Path, bytes: &[u8]) -> Result<()> {
    replace(path, bytes, true).map_err(|cause| Error::io("write", path, &cause))
}

/// As [`write_atomic`], without waiting for the disk: for state that can be lost.
pub fn write_disposable(path: &Path, bytes: &[u8]) -> Result<()> {
    replace(path, bytes, false).map_err(|cause| Error::io("write", path, &cause))
}

fn replace(path: &Path, bytes: &[u8], durable: bool) -> io::Result<()> {
    // A rename would replace a link with a plain file, so write where it points.
    let target = if path.is_symlink() { fs::canonicalize(path)? } else { path.to_owned() };
    let folder = target.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    // `File::create_new` honours the umask, where tempfile's default mode would be 0600.
    let mut draft = tempfile::Builder::new()
        .prefix(".sprag-")
        .suffix(".tmp")
        .make_in(folder, |draft| File::create_new(draft))?;
    draft.write_all(bytes)?;
    if let Ok(existing) = fs::metadata(&target) {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    if durable {
        draft.as_file().sync_data()?;
    }
    draft.persist(&target).map(drop).map_err(|failed| failed.error)
}

/// Moves a file or folder, making the target's parent. It never replaces anything.
pub fn rename(from: &Path, to: &Path) -> Result<()> {
    let moved = if to.symlink_metadata().is_ok() {
        Err(io::Error::new(io::ErrorKind::AlreadyExists, "it exists already"))
    } else {
        to.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::rename(from, to))
    };
    moved.map_err(|cause| Error::io("move a file to", to, &cause))
}

/// Deletes a file if it is there.
pub fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(cause) if !is_absent(&cause) => Err(Error::io("delete", path, &cause)),
        _ => Ok(()),
    }
}
