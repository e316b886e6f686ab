//! Weighs indicators into one impasse, with a confidence on the four-level scale.

use serde::Serialize;

use super::signal::{ImpasseType, Indicator};

/// Confidence from which an impasse is acted on.
const ACTION_THRESHOLD: f64 = 0.7;
const MAX_EVIDENCE: usize = 3;

/// How well the evidence supports an impasse.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Level {
    /// One weak indicator, or none.
    #[default]
    Uncertain,
    /// Several weak indicators.
    Possible,
    /// One strong indicator.
    Probable,
    /// Several strong indicators.
    Certain,
}

impl Level {
    pub fn name(self) -> &'static str {
        match self {
            Self::Uncertain => "UNCERTAIN",
            Self::Possible => "POSSIBLE",
            Self::Probable => "PROBABLE",
            Self::Certain => "CERTAIN",
        }
    }
}

/// What the evidence says.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Impasse {
    /// Whether the confidence is 0.7 or more.
    pub detected: bool,
    /// `none` unless detected.
    #[serde(rename = "type")]
    pub kind: ImpasseType,
    pub confidence: f64,
    pub level: Level,
    /// What was seen, strongest first.
    pub evidence: Vec<String>,
    /// The strongest indicator.
    #[serde(skip)]
    pub lead: Option<Indicator>,
}

impl Impasse {
    /// The type of highest priority that has a strong indicator wins. Weak ones never outrank it.
    pub fn judge(indicators: &[Indicator]) -> Self {
        let rank = |found: &Indicator| (found.is_strong(), found.signal.points_to());
        let mut signs: Vec<&Indicator> = indicators.iter().filter(|found| found.counts()).collect();
        signs.sort_by_key(|found| std::cmp::Reverse(rank(found)));
        let Some(&lead) = signs.first() else { return Self::default() };
        let kind = lead.signal.points_to();
        signs.retain(|found| found.signal.points_to() == kind);
        let (level, confidence) =
            match (signs.iter().filter(|f| f.is_strong()).count(), signs.len()) {
                (0, 1) => (Level::Uncertain, 0.3),
                (0, _) => (Level::Possible, 0.5),
                (1, 1) => (Level::Probable, 0.75),
                (1, _) => (Level::Probable, 0.8),
                _ => (Level::Certain, 0.95),
            };
        let detected = confidence >= ACTION_THRESHOLD;
        Self {
            detected,
            kind: if detected { kind } else { ImpasseType::None },
            confidence,
            level,
            evidence: signs.iter().take(MAX_EVIDENCE).map(|found| found.evidence.clone()).collect(),
            lead: Some(lead.clone()),
        }
    }

    /// The leading indicator, if the evidence is enough to act on.
    pub fn detected_lead(&self) -> Option<&Indicator> {
        if self.detected { self.lead.as_ref() } else { None }
    }
}
