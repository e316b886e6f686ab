//! Sets an item's changes aside as a patch, and brings them back.

use super::workspace::Workspace;
use crate::error::{Code, Error, Result};
use crate::store::transaction::Transaction;
use crate::store::tree::{self, ABSENT, Changes};
use crate::store::{files, git, scratch};

impl Workspace {
    /// Writes `changes` to `path` as a patch that `git apply` takes.
    pub fn save_diff(
        &self,
        transaction: &mut Transaction,
        changes: &Changes,
        path: &str,
    ) -> Result<()> {
        let folder = files::temporary_folder()?;
        let sides = ["a", "b"].map(|side| folder.path().join(side));
        for side in &sides {
            std::fs::create_dir(side).map_err(|cause| Error::io("create", side, &cause))?;
        }
        for (file, change) in changes {
            scratch::put(
                &sides[0],
                file,
                self.bytes_before(file, &change.before)?.as_deref(),
                tree::is_executable(&change.before),
            )?;
            scratch::put(
                &sides[1],
                file,
                std::fs::read(self.repo.path(file)).ok().as_deref(),
                tree::is_executable(&change.after),
            )?;
        }
        let patch = git::patch_from_a_to_b(folder.path())?;

        transaction.replace(path, &patch)
    }

    /// Puts each changed file back as it was. Save the diff first.
    pub fn restore(&self, transaction: &mut Transaction, changes: &Changes) -> Result<()> {
        if let Some(odd) = changes
            .keys()
            .find(|path| self.repo.path(path).is_symlink() || self.repo.path(path).is_dir())
        {
            return Err(Error::refused(
                Code::CannotRestore,
                format!("{odd} is a link or a submodule, which a saved diff cannot hold"),
            )
            .hint("undo that change yourself, then run the command again"));
        }
        for (path, change) in changes {
            match self.bytes_before(path, &change.before)? {
                Some(bytes) => {
                    transaction.replace(path, &bytes)?;
                    files::set_executable(
                        &self.repo.path(path),
                        tree::is_executable(&change.before),
                    )?;
                }
                None => transaction.remove(path)?,
            }
        }
        self.forget_tree();
        Ok(())
    }

    /// Applies the patch at `path`, whole or not at all.
    pub fn apply_diff(&self, transaction: &mut Transaction, path: &str) -> Result<()> {
        let root = &self.repo.root;
        let touched = git::paths_in_patch(root, path)?;
        transaction.replace_by(&touched, || git::apply_patch(root, path))?;
        self.forget_tree();
        Ok(())
    }

    /// A file as it was, in the line ends that a checkout would give it; `None` if there was none.
    pub(super) fn bytes_before(&self, path: &str, blob: &str) -> Result<Option<Vec<u8>>> {
        if blob == ABSENT {
            return Ok(None);
        }
        self.bytes_as_checked_out(path, blob).map(Some).ok_or_else(|| {
            let is_in_lfs =
                git::attribute(&self.repo.root, path, "filter").as_deref() == Some("lfs");
            Error::environment(
                Code::UnknownBase,
                format!("{path} as it was when the item started is lost"),
            )
            .hint(if is_in_lfs {
                "run `git lfs fetch --all`"
            } else {
                "commit your work, so that git holds it"
            })
        })
    }

    /// A blob as a checkout to `path` would write it, so the contents of a file in Git LFS and not
    /// its pointer. `None` for no file, and for one that this machine does not have.
    pub fn bytes_as_checked_out(&self, path: &str, blob: &str) -> Option<Vec<u8>> {
        let id = tree::object_id(blob);
        if id.is_empty() || !id.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return None;
        }
        self.kept_bytes(blob).or_else(|| git::blob_as_checked_out(&self.repo, id, path))
    }
}
