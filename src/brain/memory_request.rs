//! A request to the memory API, and the rules for what is valid and what is worth storing.

use serde::Deserialize;
use serde_json::{Map, Value};

use super::thought::Facts;
use crate::error::{Code, Error, Result};
use crate::store::secrets::mask;

/// A prompt this short or shorter is only a query.
const SHORT: usize = 50;

const FOLLOW_UPS: [&str; 5] =
    ["based on", "you said", "you told me", "regarding your", "about your response"];

/// What agents ask on starting a session. A line with all the parts of one makes a prompt a query.
const RECOVERY_QUERIES: [&[&str]; 3] = [
    &["recovery protocol and role definition"],
    &["current task state", "recent decisions"],
    &["task start", "task blocked"],
];

/// The fields that are stored and mean nothing to the search.
const KEPT: [&str; 5] =
    ["space", "alternatives_considered", "source_ref", "corrected_fact", "correct_fact"];

#[derive(Debug, Deserialize)]
pub struct MemoryRequest {
    pub prompt: String,
    agent_id: String,
    agent_name: String,
    pub context: Option<String>,
    read_only: Option<bool>,
    pub full_content: Option<bool>,
    thought_category: Option<String>,
    topic: Option<String>,
    temporal_scope: Option<String>,
    pub session_id: Option<String>,
    pub refines: Option<String>,
    pub consolidates: Option<Vec<String>>,
    #[serde(default, deserialize_with = "ids")]
    supersedes: Vec<String>,
    #[serde(flatten)]
    others: Map<String, Value>,
}

fn ids<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    match Value::deserialize(deserializer)? {
        Value::Null => Ok(Vec::new()),
        Value::String(id) => Ok(vec![id]),
        list => serde_json::from_value(list).map_err(serde::de::Error::custom),
    }
}

/// The protocol counts as JavaScript does.
fn length(text: &str) -> usize {
    text.encode_utf16().count()
}

impl MemoryRequest {
    pub fn parse(body: &[u8]) -> Result<Self> {
        let invalid = |message: String| Error::input(Code::ValidationError, message);
        let request: Self =
            serde_json::from_slice(body).map_err(|cause| invalid(cause.to_string()))?;
        for (name, text, most, is_required) in [
            ("prompt", &*request.prompt, 10_000, true),
            ("agent_id", &request.agent_id, 100, true),
            ("agent_name", &request.agent_name, 200, true),
            ("context", request.context.as_deref().unwrap_or_default(), 2000, false),
        ] {
            if is_required && text.trim().is_empty() {
                return Err(invalid(format!("{name} is blank")));
            }
            if length(text) > most {
                return Err(invalid(format!("{name} is over {most} characters")));
            }
        }
        let space = request.others.get("space").filter(|space| !space.is_null());
        if space.is_some_and(|space| space != "private" && space != "shared") {
            return Err(invalid("space must be private or shared".into()));
        }
        match (&request.refines, &request.consolidates) {
            (Some(_), Some(_)) => {
                Err(Error::input(Code::MutualExclusion, "give refines or consolidates, not both"))
            }
            (_, Some(ids)) if ids.len() < 2 => {
                Err(Error::input(Code::MinConsolidation, "consolidates needs two or more thoughts"))
            }
            _ => Ok(request),
        }
    }

    fn meets_threshold(&self) -> bool {
        let prompt = self.prompt.trim();
        let is_question = prompt.ends_with('?') && !prompt.contains(['.', '!']);
        let lowered = prompt.to_lowercase();
        let is_follow_up = FOLLOW_UPS.iter().any(|start| lowered.starts_with(start));
        length(prompt) > SHORT && !is_question && !is_follow_up
    }

    fn is_read_only(&self) -> bool {
        let recovers = |line: &str| {
            RECOVERY_QUERIES.iter().any(|parts| parts.iter().all(|part| line.contains(part)))
        };
        self.read_only.unwrap_or_else(|| self.prompt.to_lowercase().lines().any(recovers))
    }

    pub fn is_to_be_stored(&self) -> bool {
        let builds_on_others = self.refines.is_some() || self.consolidates.is_some();
        !self.is_read_only() && (builds_on_others || self.meets_threshold())
    }

    /// The thoughts that this one corrects.
    pub fn corrects(&self) -> &[String] {
        if self.thought_category.as_deref() == Some("correction") { &self.supersedes } else { &[] }
    }

    pub fn facts(&self) -> Facts {
        let mut given = self.others.clone();
        given.retain(|name, _| KEPT.contains(&name.as_str()));
        given.extend([
            ("agent_id".to_owned(), self.agent_id.as_str().into()),
            ("context".to_owned(), self.context.clone().into()),
            ("refines".to_owned(), self.refines.clone().into()),
            ("consolidates".to_owned(), self.consolidates.clone().into()),
            ("supersedes".to_owned(), Some(self.corrects()).filter(|ids| !ids.is_empty()).into()),
        ]);
        given.retain(|_, value| !value.is_null());
        given.values_mut().for_each(mask_within);
        Facts {
            contributor: self.agent_name.clone(),
            category: self.thought_category.clone(),
            topic: self.topic.clone(),
            temporal_scope: self.temporal_scope.clone(),
            given,
            ..Facts::default()
        }
    }
}

/// The thought ends up in git.
fn mask_within(value: &mut Value) {
    match value {
        Value::String(text) => *text = mask(text).into_owned(),
        Value::Array(values) => values.iter_mut().for_each(mask_within),
        Value::Object(values) => values.values_mut().for_each(mask_within),
        _ => {}
    }
}
