//! Who made a tool call, and from which worktree. One server outlives a session and serves its
//! subagents too, so its own folder and environment are only the last resort.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::app::agent::Announced;
use crate::app::project::{Agent, Caller, Channel};
use crate::clients::codex;
use crate::store::repo::Repo;

pub struct Origin {
    /// Where the server was started.
    pub folder: PathBuf,
    pub label: Option<String>,
    /// The name that the client gave itself.
    pub client: String,
    /// The call's `_meta`.
    pub meta: Value,
}

impl Origin {
    pub fn resolve(self) -> (PathBuf, Caller) {
        let mut caller =
            Caller { label: self.label.clone(), ..Caller::from_environment(Channel::Mcp) };
        let repo = Repo::discover(&self.folder).ok();
        let call = self.meta["claudecode/toolUseId"].as_str();
        let announced =
            repo.as_ref().zip(call).and_then(|(repo, call)| Announced::take(repo, call));
        let (worktree, session) = match announced {
            Some(Announced { worktree, session }) => (Some(worktree), session),
            None => (
                repo.and_then(|repo| self.codex_workspace(&repo)),
                self.meta["sessionId"].as_str().map(str::to_owned),
            ),
        };
        if let Some(agent) = &mut caller.agent {
            // Codex scrubs its servers' environment, so only its name tells it.
            if self.client.starts_with(codex::CLIENT.name) {
                *agent = Agent { client: Some(&codex::CLIENT), session: None };
            }
            agent.session = session.or(agent.session.take());
        }
        (worktree.unwrap_or(self.folder), caller)
    }

    /// Another worktree of this repository, if the calling turn works there and not here.
    fn codex_workspace(&self, repo: &Repo) -> Option<PathBuf> {
        let workspaces = self.meta["x-codex-turn-metadata"]["workspaces"].as_object()?.keys();
        let found = workspaces.filter_map(|root| Repo::discover(Path::new(root)).ok());
        let siblings = found.filter(|other| other.common_dir == repo.common_dir);
        siblings.map(|sibling| sibling.root).min_by_key(|root| *root != repo.root)
    }
}
