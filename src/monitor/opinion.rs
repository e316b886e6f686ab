//! A second opinion from a command of the user's. It is shown beside the verdict and never changes it.

use serde::{Deserialize, Serialize};

use super::quote;
use super::signal::ImpasseType;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Opinion {
    #[serde(rename = "type")]
    pub kind: ImpasseType,
    pub confidence: f64,
    #[serde(default)]
    pub rationale: String,
}

impl Opinion {
    /// Reads the command's reply, or says what is wrong with it.
    pub fn parse(reply: &str) -> Result<Self, String> {
        let opinion: Self =
            serde_json::from_str(reply).map_err(|cause| quote(&cause.to_string()))?;
        if !(0.0..=1.0).contains(&opinion.confidence) {
            return Err("its confidence is not between 0 and 1".into());
        }
        let confidence = (opinion.confidence * 100.0).round() / 100.0;
        Ok(Self { confidence, rationale: quote(&opinion.rationale), ..opinion })
    }
}
