//! Makes a throwaway repository that borrows the objects of the user's, which is only read.

use std::fs;
use std::path::Path;

use super::program::{command, output, run, text};
use crate::error::Result;
use crate::store::files;
use crate::store::repo::Repo;

/// Makes a repository at `root`, with nothing checked out, that has the commits, branches and tags of
/// `origin`, and no remote.
///
/// `git clone` would not do. It does not share the objects of a shallow repository, and it refuses
/// one of another owner even if `safe.directory` names its worktree.
pub fn clone_sharing_objects(origin: &Repo, root: &Path) -> Result<()> {
    let hash = text(&origin.root, &["rev-parse", "--show-object-format"]);
    let hash = format!("--object-format={}", hash.as_deref().unwrap_or("sha1"));
    let parent = root.parent().unwrap_or(root);
    let mut init = command(parent, &["init", "-q", "--template=", &hash, "--"]);
    init.arg(root).env("GIT_DEFAULT_REF_FORMAT", "files");
    output(init, &[])?;

    let write = |name: &str, bytes: &[u8]| files::write_disposable(&root.join(name), bytes);
    let objects = origin.common_dir.join("objects");
    write(".git/objects/info/alternates", objects.as_os_str().as_encoded_bytes())?;
    if let Ok(shallow) = fs::read(origin.common_dir.join("shallow")) {
        write(".git/shallow", &shallow)?;
    }
    // Builds take their version from tags.
    let format = "--format=%(objectname) %(refname)";
    let refs = ["for-each-ref", format, "refs/heads", "refs/remotes", "refs/tags"];
    write(".git/packed-refs", &run(&origin.root, &refs)?)
}

/// Checks out `commit` on no branch. It runs none of the user's hooks, and no filter: that of Git LFS
/// would go to the network.
pub fn check_out_unfiltered(root: &Path, commit: &str) -> Result<()> {
    let overrides = root.join(".git/info/attributes");
    files::write_disposable(&overrides, b"* -filter\n")?;
    let settings = ["-c", "core.hooksPath=/dev/null", "-c", "submodule.recurse=false"];
    run(root, &[&settings[..], &["checkout", "-q", "--detach", commit, "--"]].concat())?;
    files::remove(&overrides)
}
