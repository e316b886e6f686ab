//! The one form of reply that all clients read alike. A call passes by silence, because
//! saying "allow" would skip the user's own permission prompt.

use serde_json::{Value, json};

use crate::error::Error;
use crate::store::text;

/// Clients cut context at 10,000 bytes.
const MAX_BYTES: usize = 9_000;

#[derive(Debug, Default)]
pub struct Answer {
    /// Why the tool call or the stop is refused.
    pub refusal: Option<String>,
    /// The event's name, and what to tell the model.
    pub context: Option<(String, String)>,
    /// What to tell the user.
    pub warning: Option<String>,
}

impl Answer {
    pub fn refuse(reason: String) -> Self {
        Self { refusal: Some(reason), ..Self::default() }
    }

    pub fn tell(event: &str, lines: &[String]) -> Self {
        let context = (!lines.is_empty()).then(|| (event.to_owned(), lines.join("\n")));
        Self { context, ..Self::default() }
    }

    pub fn unguarded(cause: &str) -> Self {
        Self { warning: Some(format!("sprag: the guard is off: {cause}")), ..Self::default() }
    }

    pub fn to_json(&self) -> Option<Value> {
        let fit = |words: &str| text::printable(text::prefix(words, MAX_BYTES));
        // Codex ignores a refusal that has any other key.
        if let Some(reason) = &self.refusal {
            return Some(json!({"decision": "block", "reason": fit(reason)}));
        }
        let mut object = serde_json::Map::new();
        if let Some((event, words)) = &self.context {
            let context = json!({"hookEventName": event, "additionalContext": fit(words)});
            object.insert("hookSpecificOutput".into(), context);
        }
        if let Some(warning) = &self.warning {
            object.insert("systemMessage".into(), fit(warning).into());
        }
        (!object.is_empty()).then_some(Value::Object(object))
    }
}

/// An error and its hint as one passage.
pub fn words(error: &Error) -> String {
    match &error.hint {
        Some(hint) => format!("{}\nhint: {hint}", error.message),
        None => error.message.clone(),
    }
}
