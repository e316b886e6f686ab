//! The three clients' events under one set of names.

use std::path::PathBuf;

use serde_json::Value;

use crate::app::caller::{Agent, Caller, Channel};
use crate::app::observe::Observed;
use crate::app::sessions::CLIENTS;
use crate::store::text;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    SessionStart,
    SessionEnd,
    Prompt,
    BeforeTool,
    AfterTool,
    /// Claude Code's summary of a turn's calls, the only event for an edit that did not apply.
    AfterBatch,
    SubagentStart,
    SubagentStop,
    Stop,
    Other,
}

#[derive(Debug)]
pub struct Event {
    pub client: &'static str,
    pub payload: Value,
}

impl Event {
    pub fn parse(client: Option<&str>, bytes: &[u8]) -> Result<Self, String> {
        let source = String::from_utf8_lossy(bytes);
        let source = source.trim_start_matches('\u{feff}');
        let payload: Value = serde_json::from_str(source)
            .or_else(|_| serde_json::from_str(&without_surrogates(source)))
            .map_err(|cause| format!("the event is not JSON: {cause}"))?;
        if !payload["hook_event_name"].is_string() {
            return Err("the event has no `hook_event_name`".into());
        }
        let client = match client {
            Some(name) => CLIENTS.into_iter().find(|known| *known == name).ok_or_else(|| {
                format!("unknown client `{}`; use {}", text::clip(name, 40), CLIENTS.join(", "))
            })?,
            None if payload.get("timestamp").is_some() => "gemini",
            None if payload["transcript_path"].to_string().contains("rollout-") => "codex",
            None => "claude",
        };
        Ok(Self { client, payload })
    }

    pub fn name(&self) -> &str {
        self.text("hook_event_name").unwrap_or_default()
    }

    pub fn moment(&self) -> Moment {
        match self.name() {
            "SessionStart" => Moment::SessionStart,
            "SessionEnd" => Moment::SessionEnd,
            "UserPromptSubmit" | "BeforeAgent" => Moment::Prompt,
            "PreToolUse" | "BeforeTool" => Moment::BeforeTool,
            "PostToolUse" | "PostToolUseFailure" | "AfterTool" => Moment::AfterTool,
            "PostToolBatch" => Moment::AfterBatch,
            "SubagentStart" => Moment::SubagentStart,
            "SubagentStop" => Moment::SubagentStop,
            "Stop" | "AfterAgent" => Moment::Stop,
            _ => Moment::Other,
        }
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.payload[key].as_str().filter(|text| !text.is_empty())
    }

    /// Where the agent is. It moves with the agent, as the client's project variable does not.
    pub fn cwd(&self) -> PathBuf {
        std::path::absolute(self.text("cwd").unwrap_or(".")).unwrap_or_default()
    }

    pub fn caller(&self) -> Caller {
        let session = self.text("session_id").map(str::to_owned);
        let agent = Agent { client: self.client.to_owned(), session };
        Caller { agent: Some(agent), ..Caller::from_environment(Channel::Hook) }
    }

    pub fn observed(&self) -> Observed<'_> {
        Observed {
            session: self.text("session_id").unwrap_or(self.client),
            subagent: self.text("agent_id"),
        }
    }
}

/// JavaScript clients cut strings between the halves of a surrogate pair, which serde refuses.
fn without_surrogates(source: &str) -> String {
    let pattern = regex_lite::Regex::new(r"\\u[dD][89a-fA-F][0-9a-fA-F]{2}");
    pattern.map_or_else(|_| source.into(), |half| half.replace_all(source, r"\ufffd").into_owned())
}
