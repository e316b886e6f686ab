//! The client of a memory server: `POST /api/v1/memory`, with one deadline for all of its requests.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use ureq::http::Uri;

use super::http;
use crate::store::secrets;
use crate::store::text::clip;

const LARGEST_REPLY: u64 = 4 << 20;

/// A task summary on its way to the server.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Thought {
    /// The item's ID.
    pub topic: String,
    pub text: String,
}

pub struct Remote {
    url: String,
    key: Option<String>,
    agent: ureq::Agent,
    deadline: Instant,
}

/// The scheme, host and port of an HTTP address: what a key may be entrusted to.
pub fn origin(url: &str) -> Option<String> {
    let uri: Uri = url.trim().parse().ok()?;
    let default_port = [("http", 80), ("https", 443)]
        .into_iter()
        .find(|known| Some(known.0) == uri.scheme_str())?;
    Some(format!(
        "{}://{}:{}",
        default_port.0,
        uri.host()?.to_lowercase(),
        uri.port_u16().unwrap_or(default_port.1)
    ))
}

impl Remote {
    pub fn new(base: &str, key: Option<String>, allowed: Duration) -> Self {
        let deadline = Instant::now() + allowed;
        let base = base.trim().trim_end_matches('/');
        let url = format!("{}/api/v1/memory", base.trim_end_matches("/api/v1/memory"));
        // A redirect could carry the summary to a host that nobody chose.
        let agent = http::settings(&url).max_redirects(0).build().new_agent();
        Self { url, key, agent, deadline }
    }

    /// Stores the thought unless the server shows that it has it. The error is a reason to give.
    pub fn contribute(&self, thought: &Thought) -> Result<(), String> {
        // Under the contributor's own ID, this query would get the summary flagged as its echo.
        let known = self.post(&json!({
            "prompt": format!("task: {}", thought.topic),
            "agent_id": "system-query",
            "agent_name": "GARDENER",
            "read_only": true,
            "full_content": true,
        }))?;
        // The server stores before it answers, so an attempt that seemed to fail may have worked.
        let is_same = |source: &Value| {
            source["topic"] == thought.topic.as_str() && source["content"] == thought.text.as_str()
        };
        if known["result"]["sources"].as_array().is_some_and(|sources| sources.iter().any(is_same))
        {
            return Ok(());
        }
        let reply = self.post(&json!({
            "prompt": thought.text,
            "agent_id": "system",
            "agent_name": "GARDENER",
            "thought_category": "task_summary",
            "topic": thought.topic,
            // Left out, the server would guess it from the summary's words.
            "read_only": false,
            "context": "auto-garden on complete",
        }))?;
        if reply["trace"]["thoughts_contributed"] == 1 {
            Ok(())
        } else {
            Err("not stored: the server answered, but kept nothing".into())
        }
    }

    pub fn is_out_of_time(&self) -> bool {
        Instant::now() >= self.deadline
    }

    fn post(&self, body: &Value) -> Result<Value, String> {
        let left = self.deadline.checked_duration_since(Instant::now()).ok_or("timeout")?;
        let mut request = self
            .agent
            .post(&self.url)
            .config()
            .timeout_global(Some(left))
            .build()
            .content_type("application/json");
        if let Some(key) = &self.key {
            request = request.header("Authorization", format!("Bearer {key}"));
        }
        let failure = |cause| match cause {
            ureq::Error::Timeout(_) => "timeout".to_owned(),
            other => format!("brain error: {other}"),
        };
        let mut response = request.send(body.to_string()).map_err(failure)?;
        let text = response
            .body_mut()
            .with_config()
            .limit(LARGEST_REPLY)
            .read_to_vec()
            .map_err(failure)?;
        let reply = serde_json::from_slice::<Value>(&text);
        if response.status().is_success() {
            return reply.map_err(|_| "brain error: the reply is not JSON".into());
        }
        let error = reply.unwrap_or_default()["error"].take();
        let said = [&error["code"], &error["message"], &error]
            .into_iter()
            .filter_map(Value::as_str)
            .collect::<Vec<_>>()
            .join(": ");
        let said = self.key.as_ref().map_or(said.clone(), |key| said.replace(key, secrets::MASK));
        Err(clip(&format!("brain error: HTTP {} {said}", response.status().as_u16()), 200))
    }
}

#[cfg(test)]
mod tests {
    use super::origin;

    #[test]
    fn an_origin_is_the_scheme_host_and_port() {
        assert_eq!(origin("HTTPS://Brain.example/x").as_deref(), Some("https://brain.example:443"));
        assert_eq!(
            origin("http://brain.example@other.example:3200").as_deref(),
            Some("http://other.example:3200")
        );
        assert_eq!(origin("brain.example"), None);
    }
}
