//! Makes and applies git's patches, and merges texts line by line.

use std::path::Path;

use super::program::{command, list, run};
use crate::error::{Code, Error, Result};

/// The patch that turns the folder `a` in `parent` into the folder `b` beside it. Those names are
/// the prefixes that [`apply_patch`] strips.
pub fn patch_from_a_to_b(parent: &Path) -> Result<Vec<u8>> {
    // The user's settings for reading diffs would make this one lose or misplace changes.
    let args = "-c core.autocrlf=false -c core.attributesFile=/dev/null \
                diff --no-index --binary --no-prefix --no-color --no-ext-diff --no-renames \
                --no-textconv -U3 -O/dev/null a b";
    let done = command(parent, &args.split_whitespace().collect::<Vec<_>>())
        .env("GIT_CONFIG_GLOBAL", "/dev/null")
        .env("GIT_CONFIG_NOSYSTEM", "1")
        .env_remove("GIT_DIFF_OPTS")
        .output()
        .map_err(|cause| Error::io("run", Path::new("git"), &cause))?;
    // Status 1 only says that the two sides differ.
    if done.status.code().is_none_or(|code| code > 1) {
        let complaint = String::from_utf8_lossy(&done.stderr);
        return Err(Error::environment(
            Code::Git,
            format!("git diff failed: {}", complaint.trim()),
        ));
    }
    Ok(done.stdout)
}

/// The files that the patch in `patch_file` would write or remove.
pub fn paths_in_patch(root: &Path, patch_file: &str) -> Result<Vec<String>> {
    let mut paths = Vec::new();
    for entry in list(root, &["apply", "--numstat", "-z", "--", patch_file])? {
        // The counts of added and deleted lines come first.
        if let Some(path) = entry.splitn(3, '\t').nth(2) {
            paths.push(path.to_owned());
        }
    }
    Ok(paths)
}

/// Applies a patch to the working tree, whole or not at all.
pub fn apply_patch(root: &Path, patch_file: &str) -> Result<()> {
    run(root, &["apply", "--whitespace=nowarn", "--", patch_file]).map(drop)
}

pub struct MergedText {
    /// With markers around each conflict.
    pub text: String,
    pub has_conflicts: bool,
}

/// Merges what `ours` and `theirs` changed in `base`. It needs no repository.
pub fn merge_texts(ours: &str, base: &str, theirs: &str, marker_size: usize) -> Result<MergedText> {
    let merge = || {
        let folder = tempfile::tempdir()?;
        for (name, text) in [("ours", ours), ("base", base), ("theirs", theirs)] {
            std::fs::write(folder.path().join(name), text)?;
        }
        let size = format!("--marker-size={marker_size}");
        command(folder.path(), &["merge-file", "-p", &size, "ours", "base", "theirs"]).output()
    };
    let failed = |why: &str| Error::environment(Code::Git, format!("git merge-file failed: {why}"));
    let done = merge().map_err(|cause| failed(&cause.to_string()))?;
    // Its status is the number of conflicts.
    match done.status.code() {
        Some(conflicts @ 0..=127) => Ok(MergedText {
            text: String::from_utf8_lossy(&done.stdout).into(),
            has_conflicts: conflicts > 0,
        }),
        _ => Err(failed(String::from_utf8_lossy(&done.stderr).trim())),
    }
}
