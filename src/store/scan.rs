//! Lists a folder's files with a stamp that changes whenever a file does, without reading any.

use std::fs::{self, DirEntry, Metadata};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

/// Below this many, starting threads costs more than it saves.
const PARALLEL_FROM: usize = 256;

#[derive(Debug, Clone)]
pub struct Scanned {
    /// Relative to the repository root.
    pub path: String,
    /// A hash of the path, size, inode and both times. It is never 0.
    pub stamp: i64,
    /// When the file last changed, by the file system's clock, in nanoseconds.
    pub changed_at: i128,
}

/// The files at any depth under `folder` whose path `wanted` accepts, in no order. Names that start
/// with a dot and links to folders are passed over.
pub fn scan(root: &Path, folder: &str, wanted: impl Fn(&str) -> bool) -> Vec<Scanned> {
    let mut found = Vec::new();
    let mut pending = vec![folder.to_owned()];
    while let Some(folder) = pending.pop() {
        let mut files: Vec<(String, DirEntry)> = Vec::new();
        for entry in fs::read_dir(root.join(&folder)).into_iter().flatten().flatten() {
            let name = entry.file_name();
            let Some(name) = name.to_str().filter(|name| !name.starts_with('.')) else { continue };
            let path = [&folder, "/", name].concat();
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                pending.push(path);
            } else if wanted(&path) {
                files.push((path, entry));
            }
        }
        let stamps = in_parallel(&files, |(path, entry)| {
            let is_link = entry.file_type().is_ok_and(|kind| kind.is_symlink());
            let metadata = if is_link { fs::metadata(entry.path()) } else { entry.metadata() };
            metadata.ok().filter(Metadata::is_file).map(|m| (stamp(path, &m), changed_at(&m)))
        });
        found.extend(files.into_iter().zip(stamps).filter_map(|((path, _), stamp)| {
            stamp.map(|(stamp, changed_at)| Scanned { path, stamp, changed_at })
        }));
    }
    found
}

/// One file, if it exists.
pub fn one(root: &Path, path: &str) -> Option<Scanned> {
    let metadata = fs::metadata(root.join(path)).ok()?;
    Some(Scanned {
        path: path.to_owned(),
        stamp: stamp(path, &metadata),
        changed_at: changed_at(&metadata),
    })
}

/// Maps `inputs` in order, on all cores when there are many.
pub fn in_parallel<T: Sync, U: Send>(inputs: &[T], map: impl Fn(&T) -> U + Sync) -> Vec<U> {
    let run = |part: &[T]| part.iter().map(&map).collect::<Vec<U>>();
    if inputs.len() < PARALLEL_FROM {
        return run(inputs);
    }
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    let mut parts = inputs.chunks(inputs.len().div_ceil(threads));
    let own_part = parts.next().unwrap_or_default();
    std::thread::scope(|scope| {
        let workers: Vec<_> = parts.map(|part| scope.spawn(|| run(part))).collect();
        let mut outputs = run(own_part);
        for worker in workers {
            outputs.extend(worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        outputs
    })
}

/// A value that differs whenever the file at `path` has been written. It is never 0.
pub fn stamp(path: &str, metadata: &Metadata) -> i64 {
    let mut hasher = DefaultHasher::new();
    (path, metadata.len(), metadata.modified().ok(), changed_at(metadata)).hash(&mut hasher);
    #[cfg(unix)]
    std::os::unix::fs::MetadataExt::ino(metadata).hash(&mut hasher);
    hasher.finish().cast_signed() | 1
}

/// The inode's change time, which unlike the modification time no program can set back.
#[cfg(unix)]
pub fn changed_at(metadata: &Metadata) -> i128 {
    use std::os::unix::fs::MetadataExt;
    i128::from(metadata.ctime()) * 1_000_000_000 + i128::from(metadata.ctime_nsec())
}

#[cfg(not(unix))]
pub fn changed_at(metadata: &Metadata) -> i128 {
    let since_epoch =
        metadata.modified().ok().and_then(|t| t.duration_since(std::time::UNIX_EPOCH).ok());
    since_epoch.map_or(i128::MAX, |age| age.as_nanos().cast_signed())
}
