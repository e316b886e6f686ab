//! Runs a command in a scratch copy of the worktree, some of whose files are other than the user's.

use std::collections::BTreeMap;

use super::{CommandRun, Invocation};
use crate::cycle::inspection::Facts;
use crate::cycle::workspace::Workspace;
use crate::error::Result;
use crate::store::progress::Progress;
use crate::store::scratch::Scratch;
use crate::store::text;
use crate::store::tree::{self, Changes};

#[derive(Debug, Clone)]
pub struct File {
    /// `None` for a file that must be absent.
    pub bytes: Option<Vec<u8>>,
    pub is_executable: bool,
}

pub type Files = BTreeMap<String, File>;

/// How the copy differs from the worktree.
#[derive(Clone, Copy)]
pub enum Variant<'a> {
    Same,
    Without(&'a Changes),
    With(&'a Files),
    /// These files hold text that no compiler accepts.
    Spoiled(&'a [String]),
}

pub const SPOILED: &[u8] =
    b")} this file is spoiled on purpose, to see that the tests load it {(\n";

impl Workspace {
    /// What a scratch run is remembered by: a key, and a name for the copy's contents. Neither is
    /// ever that of a run in the worktree.
    pub fn scratch_address(
        &self,
        invocation: &Invocation,
        variant: Variant<'_>,
    ) -> Result<(String, String)> {
        let tree = self.tree()?;
        let contents = match variant {
            Variant::Same => tree.hash(),
            Variant::Without(changes) => tree.hash_without(changes),
            Variant::With(files) => {
                let digests: Vec<_> = files
                    .iter()
                    .map(|(path, file)| (path, file.bytes.as_ref().map(text::digest)))
                    .collect();
                text::digest(format!("{} with {digests:?}", tree.hash()))
            }
            Variant::Spoiled(paths) => text::digest(format!("{} spoiled {paths:?}", tree.hash())),
        };
        let setup = self.config.setup_for(Some(&invocation.command)).unwrap_or_default();
        Ok((format!("scratch {setup}\n{}", invocation.key), format!("scratch-{contents}")))
    }

    pub fn run_in_scratch(
        &self,
        invocation: &Invocation,
        variant: Variant<'_>,
        facts: &dyn Facts,
        progress: &dyn Progress,
    ) -> Result<CommandRun> {
        let (key, tree) = self.scratch_address(invocation, variant)?;
        let _turn = invocation.queues.then(|| self.wait_for_turn(invocation, progress));
        let in_copy = Invocation { key: key.clone(), ..invocation.clone() };
        // A copy that cannot be made is no evidence, and no reason to stop the gate either.
        let record = self.run_in_copy(&in_copy, variant, progress).unwrap_or_else(|error| {
            let fault = format!("could not be run: {}", error.message);
            CommandRun { fault: Some(fault), ..CommandRun::default() }
        });
        facts.look_again();
        Ok(self.remember(&key, CommandRun { tree, ..record }))
    }

    fn run_in_copy(
        &self,
        invocation: &Invocation,
        variant: Variant<'_>,
        progress: &dyn Progress,
    ) -> Result<CommandRun> {
        let setup = self.config.setup_for(Some(&invocation.command));
        progress.begin("copying the checkout and its dependencies", None);
        let scratch = self.copy_of_worktree(setup.as_deref());
        progress.end();
        let scratch = scratch?;
        match variant {
            Variant::Same | Variant::Spoiled(_) => {}
            Variant::Without(changes) => {
                for (path, change) in changes {
                    let bytes = self.bytes_before(path, &change.before)?;
                    scratch.put(path, bytes.as_deref(), tree::is_executable(&change.before))?;
                }
            }
            Variant::With(files) => {
                for (path, file) in files {
                    scratch.put(path, file.bytes.as_deref(), file.is_executable)?;
                }
            }
        }
        if let Variant::Spoiled(paths) = variant {
            for path in paths {
                scratch.put(path, Some(SPOILED), true)?;
            }
        }
        if let Some(setup) = setup {
            let setup = Invocation {
                command: setup,
                is_tests: false,
                is_check: false,
                ..invocation.clone()
            };
            let run = self.execute_in(&scratch, &setup, progress);
            if !run.passed() {
                let fault = format!("did not run, since `setup` (`{}`) failed", setup.command);
                return Ok(CommandRun { exit: None, fault: Some(fault), ..run });
            }
        }
        Ok(self.execute_in(&scratch, invocation, progress))
    }

    fn copy_of_worktree(&self, setup: Option<&str>) -> Result<Scratch> {
        let tree = self.tree()?;
        let scratch = match setup {
            Some(_) => Scratch::for_setup(&self.repo, tree.head.as_deref())?,
            None => Scratch::at(&self.repo, tree.head.as_deref())?,
        };
        for path in tree.dirty.keys() {
            scratch.put_from_worktree(path)?;
        }
        Ok(scratch)
    }

    fn execute_in(
        &self,
        scratch: &Scratch,
        invocation: &Invocation,
        progress: &dyn Progress,
    ) -> CommandRun {
        let command = scratch.localise(&invocation.command);
        let env = [invocation.env.clone(), scratch.environment()].concat();
        self.execute(&Invocation { command, env, ..invocation.clone() }, &scratch.root, progress)
    }
}
