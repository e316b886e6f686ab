//! Makes a throwaway repository that borrows the objects of the user's, which is only read.

use std::fs;
use std::path::Path;

use super::program::{command, output, run};
use crate::error::Result;
use crate::store::files;

const SHA256_DIGITS: usize = 64;

/// Makes a repository at `root`, with nothing checked out, that reads the objects in the git folder
/// `origin`. The length of `commit`, which is one of them, tells which hash function they use.
pub fn clone_sharing_objects(origin: &Path, root: &Path, commit: Option<&str>) -> Result<()> {
    let parent = root.parent().unwrap_or(root);
    let Ok(shallow) = fs::read(origin.join("shallow")) else {
        let mut clone =
            command(parent, &["clone", "-q", "--shared", "--no-checkout", "--template=", "--"]);
        clone.arg(origin).arg(root);
        return output(clone, &[]).map(drop);
    };
    // `git clone` does not share the objects of a shallow repository, so it is done by hand.
    let format = if commit.is_some_and(|id| id.len() == SHA256_DIGITS) {
        "--object-format=sha256"
    } else {
        "--object-format=sha1"
    };
    let mut init = command(parent, &["init", "-q", "--template=", format, "--"]);
    init.arg(root);
    output(init, &[])?;
    files::write_disposable(
        &root.join(".git/objects/info/alternates"),
        origin.join("objects").as_os_str().as_encoded_bytes(),
    )?;
    files::write_disposable(&root.join(".git/shallow"), &shallow)
}

/// Checks out `commit` on no branch, without running the user's hooks.
pub fn check_out_detached(root: &Path, commit: &str) -> Result<()> {
    let args = ["-c", "core.hooksPath=/dev/null", "checkout", "-q", "--detach", commit, "--"];
    run(root, &args).map(drop)
}
