//! Who is asking: a person or an agent, and through which front end.

use std::io::IsTerminal;

use jiff::Timestamp;

use crate::clients::{self, ANY_AGENT_MARKER, Client};
use crate::store::{text, time};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Channel {
    Cli,
    Hook,
    Mcp,
    Web,
}

#[derive(Debug, Clone)]
pub struct Agent {
    /// `None` for one that sprag does not know, or that does not name itself.
    pub client: Option<&'static Client>,
    pub session: Option<String>,
}

#[derive(Debug, Clone)]
pub struct Caller {
    pub channel: Channel,
    /// `None` for a person.
    pub agent: Option<Agent>,
    /// From `--actor` or `SPRAG_ACTOR`. It is only a name and grants nothing.
    pub label: Option<String>,
    /// From `SPRAG_NOW`, which stops the clock for tests.
    pub fixed_time: Option<Timestamp>,
    /// From `--offline` or `SPRAG_OFFLINE`: go on without asking the remote that decides claims.
    pub offline: bool,
}

impl Caller {
    /// Reads the caller from the environment. Whatever comes by hook or MCP is an agent's.
    pub fn from_environment(channel: Channel) -> Self {
        let variable = |name: &str| std::env::var(name).ok().filter(|value| !value.is_empty());
        let first = |names: &[&str]| names.iter().find_map(|name| variable(name));
        let is_in_ide_terminal = || {
            let is_ide = variable("TERM_PROGRAM").is_some_and(|name| name == "vscode")
                || variable("TERMINAL_EMULATOR").is_some_and(|name| name.starts_with("JetBrains"));
            is_ide && std::io::stdin().is_terminal()
        };
        let marked = clients::by_precedence().find(|client| {
            first(client.shell_markers).is_some()
                || (first(client.shared_markers).is_some() && !is_in_ide_terminal())
        });
        let is_agent = marked.is_some()
            || variable(ANY_AGENT_MARKER).is_some()
            || matches!(channel, Channel::Hook | Channel::Mcp);
        let session = marked.and_then(|client| first(client.session_variables));
        Self {
            channel,
            agent: is_agent.then_some(Agent { client: marked, session }),
            label: variable("SPRAG_ACTOR"),
            fixed_time: variable("SPRAG_NOW").and_then(|now| time::parse(&now)),
            offline: variable("SPRAG_OFFLINE")
                .is_some_and(|value| !matches!(&*value, "0" | "false")),
        }
    }

    pub fn is_agent(&self) -> bool {
        self.agent.is_some()
    }

    pub fn session(&self) -> Option<&str> {
        self.agent.as_ref()?.session.as_deref()
    }
}

impl Agent {
    pub fn client_name(&self) -> &'static str {
        self.client.map_or("agent", |client| client.name)
    }

    /// Such as `claude-1f3a9c`. The session is hashed because some clients' IDs start with the time.
    pub fn name(&self) -> String {
        match &self.session {
            Some(session) => format!("{}-{}", self.client_name(), &text::digest(session)[..6]),
            None => self.client_name().to_owned(),
        }
    }
}
