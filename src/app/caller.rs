//! Who is asking: a person or an agent, and through which front end.

use jiff::Timestamp;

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
    /// `claude`, `codex`, `gemini`, or `agent` for any other.
    pub client: String,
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

/// The variables that mark each client's shell, and those that hold its session.
pub const AGENT_MARKERS: [(&str, &[&str], &[&str]); 4] = [
    ("codex", &["CODEX_SESSION_ID", "CODEX_THREAD_ID"], &["CODEX_SESSION_ID", "CODEX_THREAD_ID"]),
    ("gemini", &["GEMINI_CLI", "GEMINI_CLI_IN_SHELL"], &["GEMINI_SESSION_ID"]),
    ("claude", &["CLAUDECODE", "CLAUDE_CODE_SESSION_ID"], &["CLAUDE_CODE_SESSION_ID"]),
    ("agent", &["AI_AGENT"], &[]),
];

impl Caller {
    /// Reads the caller from the environment. Whatever comes by hook or MCP is an agent's.
    pub fn from_environment(channel: Channel) -> Self {
        let variable = |name: &str| std::env::var(name).ok().filter(|value| !value.is_empty());
        let marked = AGENT_MARKERS.iter().find_map(|(client, markers, sessions)| {
            markers.iter().find_map(|name| variable(name))?;
            let session = sessions.iter().find_map(|name| variable(name));
            Some(Agent { client: (*client).to_owned(), session })
        });
        let unmarked = matches!(channel, Channel::Hook | Channel::Mcp)
            .then(|| Agent { client: "agent".into(), session: None });
        Self {
            channel,
            agent: marked.or(unmarked),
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
    /// Such as `claude-1f3a9c`. The session is hashed because some clients' IDs start with the time.
    pub fn name(&self) -> String {
        match &self.session {
            Some(session) => format!("{}-{}", self.client, &text::digest(session)[..6]),
            None => self.client.clone(),
        }
    }
}
