//! Python trusts cached bytecode by its source's size and second, and so can miss a quick edit.

use std::fs::Metadata;
use std::io::Read;
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use super::setup::Setup;

/// Has Python look for bytecode in an empty folder. It then compiles every library afresh, which is
/// slow, so this is done only where a cached file could mislead.
pub fn distrust_if_stale(setup: &mut Setup<'_>) {
    setup.set("PYTHONDONTWRITEBYTECODE", "1");
    let is_kept_elsewhere = setup.variable("PYTHONPYCACHEPREFIX").is_some();
    if let Some(private) = setup.private
        && (is_kept_elsewhere || has_stale_bytecode(setup.root))
    {
        setup.set("PYTHONPYCACHEPREFIX", &private.join("bytecode").to_string_lossy());
    }
}

fn has_stale_bytecode(root: &Path) -> bool {
    let mut pending = vec![root.to_owned()];
    while let Some(folder) = pending.pop() {
        for entry in std::fs::read_dir(&folder).into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            if !entry.file_type().is_ok_and(|kind| kind.is_dir()) || is_foreign(&name) {
                continue;
            }
            if name != "__pycache__" {
                pending.push(entry.path());
                continue;
            }
            let mut cached = std::fs::read_dir(entry.path()).into_iter().flatten().flatten();
            if cached.any(|file| could_mislead(&file.path(), &folder) == Some(true)) {
                return true;
            }
        }
    }
    false
}

fn is_foreign(name: &str) -> bool {
    name.starts_with('.') || matches!(name, "node_modules" | "site-packages" | "target")
}

/// Whether Python would accept `cached` although its source has changed since it was written.
fn could_mislead(cached: &Path, sources: &Path) -> Option<bool> {
    let module = cached.file_name()?.to_str()?.split('.').next()?;
    let source = sources.join(format!("{module}.py")).metadata().ok()?;
    let written = cached.metadata().ok()?.modified().ok()?.duration_since(UNIX_EPOCH).ok()?;
    if last_change(&source)? < written {
        return Some(false);
    }
    // The header holds a magic number, flags, and the source's second and size.
    let mut header = [0; 12];
    std::fs::File::open(cached).ok()?.read_exact(&mut header).ok()?;
    let second = source.modified().ok()?.duration_since(UNIX_EPOCH).ok()?.as_secs();
    Some(header[8..] == second.to_le_bytes()[..4])
}

/// Unlike the time of modification, no tool can set this one back.
#[cfg(unix)]
fn last_change(file: &Metadata) -> Option<Duration> {
    use std::os::unix::fs::MetadataExt;
    Some(Duration::new(file.ctime().try_into().ok()?, file.ctime_nsec().try_into().ok()?))
}

#[cfg(not(unix))]
fn last_change(file: &Metadata) -> Option<Duration> {
    file.modified().ok()?.duration_since(UNIX_EPOCH).ok()
}
