//! sprag's own settings and state, and its entries in the files that wire its hooks.

use std::path::Path;

use super::attempt::Effect;
use super::{Edit, Guard};
use crate::clients;
use crate::clients::wiring::watched::{is_shared, is_switch, wiring};
use crate::cycle::workflow::BINDINGS_PATHS;
use crate::error::{Code, Error, Result};
use crate::store::config::CONFIG_PATH;
use crate::store::repo::{LOCAL_DIR, SPRAG_DIR};
use crate::store::{files, globs};

impl Guard<'_> {
    pub(super) fn settings(&self, edit: &Edit<'_>) -> Result<()> {
        let (path, paths) = (edit.path, &self.project.config.paths);
        let is_under = |folder: &str| globs::is_under(path, folder);
        let (what, step) = match path {
            CONFIG_PATH => ("sprag's config", "ask the user to run `sprag config KEY VALUE`"),
            _ if is_under(LOCAL_DIR) => ("sprag's local state", "use sprag's commands"),
            _ if is_under(&paths.memory) => return Ok(()),
            _ if is_under(SPRAG_DIR)
                || is_under(&paths.templates)
                || BINDINGS_PATHS.contains(&path)
                || clients::ALL.iter().any(|client| client.subagents.has(path)) =>
            {
                ("part of sprag's workflow", "ask the user to make that change")
            }
            _ if is_shared(path) => {
                return keep_wiring(path, &self.before(edit).unwrap_or_default(), edit.effect);
            }
            _ => return Ok(()),
        };
        let message = format!("{path} is {what}, which an agent may not change");
        Err(Error::refused(Code::Protected, message).hint(step))
    }

    /// Git's folder is git's, but for sprag's commit hook and its state in a bare repository.
    pub(super) fn git_file(&self, inside: &str, path: &Path, effect: &Effect) -> Result<()> {
        let hook = match inside {
            "" | "hooks" if effect.removes() => {
                self.project.repo.common_dir.join("hooks/pre-commit")
            }
            "hooks/pre-commit" => path.to_owned(),
            _ if globs::is_under(inside, "sprag") => {
                return self.settings(&Edit { path: LOCAL_DIR, effect });
            }
            _ => return Ok(()),
        };
        let before = files::read_text(&hook, inside).ok().flatten().unwrap_or_default();
        keep_wiring(".git/hooks/pre-commit", &before, effect)
    }
}

fn keep_wiring(path: &str, before: &str, effect: &Effect) -> Result<()> {
    let (old, after) = (wiring(path, before), effect.after(before));
    let new = after.as_deref().map(|after| wiring(path, after)).unwrap_or_default();
    if old.is_subset(&new) && new.difference(&old).all(|entry| !is_switch(entry)) {
        return Ok(());
    }
    let message = format!("this edit of {path} could change sprag's hooks or switch them off");
    Err(Error::refused(Code::Protected, message)
        .hint("edit its other entries with the edit tool, or ask the user to make the change"))
}
