//! What a client of the memory API stored: one file among the task summaries, so that searches find
//! it and it counts toward neither backlinks nor vitality.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::compose::head;
use super::layout::{Layout, TASKS};
use super::lines::one_line;
use crate::error::{Code, Error, Result};
use crate::store::repo::Repo;
use crate::store::text::clip;
use crate::store::transaction::Transaction;

const ID_PREFIX: &str = "THOUGHT-";
const VERSION: &str = "1";
/// The comment that holds [`Facts`] as JSON, since a header's own fields are cut to one line.
const FACTS_START: &str = "<!-- thought: ";
const FACTS_END: &str = " -->";

#[derive(Debug, Clone)]
pub struct StoredThought {
    /// A UUID.
    pub id: String,
    pub content: String,
    pub facts: Facts,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Facts {
    pub contributor: String,
    pub category: Option<String>,
    pub topic: Option<String>,
    pub temporal_scope: Option<String>,
    pub refined_by: Option<String>,
    pub consolidated: bool,
    pub corrected: bool,
    /// The request's other fields, which are only kept.
    pub given: serde_json::Map<String, Value>,
}

/// The UUID in the ID that a search gives a thought's file.
pub fn uuid_of(document_id: &str) -> Option<&str> {
    document_id.strip_prefix(ID_PREFIX)
}

/// Sixteen bytes as a UUID of this version.
pub fn uuid(mut bytes: [u8; 16], version: u8) -> String {
    bytes[6] = bytes[6] & 0x0f | version << 4;
    bytes[8] = bytes[8] & 0x3f | 0x80;
    let hex = format!("{:032x}", u128::from_be_bytes(bytes));
    [&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-")
}

fn path(layout: &Layout, id: &str) -> String {
    layout.path(&format!("{TASKS}/{ID_PREFIX}{id}.md"))
}

impl StoredThought {
    /// The ID comes from the thought itself, so a client that tries again makes no second copy.
    pub fn new(content: String, facts: Facts) -> Self {
        let digest = blake3::hash(serde_json::json!([content, facts]).to_string().as_bytes());
        let id = uuid(std::array::from_fn(|at| digest.as_bytes()[at]), 8);
        Self { id, content, facts }
    }

    pub fn load(repo: &Repo, layout: &Layout, id: &str) -> Option<Self> {
        let is_uuid = id.len() == 36 && id.chars().all(|c| c.is_ascii_hexdigit() || c == '-');
        Self::parse(id, &repo.read(&path(layout, is_uuid.then_some(id)?)).ok()??)
    }

    fn parse(id: &str, text: &str) -> Option<Self> {
        let (line, rest) = text.split_once(&format!("\n{FACTS_START}"))?.1.split_once('\n')?;
        let facts = serde_json::from_str(line.trim_end().strip_suffix(FACTS_END)?).ok()?;
        Some(Self { id: id.to_owned(), content: rest.trim().to_owned(), facts })
    }

    pub fn save(&self, transaction: &mut Transaction, layout: &Layout, date: &str) -> Result<()> {
        transaction.write(&path(layout, &self.id), &self.render(date)?)
    }

    fn render(&self, date: &str) -> Result<String> {
        let facts = serde_json::to_string(&self.facts).map_err(|cause| {
            Error::environment(Code::Io, format!("cannot write a thought: {cause}"))
        })?;
        // With the topic in its title, a search for the topic finds it.
        let topic = self.facts.topic.iter().map(|topic| format!("{}: ", clip(topic, 80)));
        let opening = clip(self.content.lines().next().unwrap_or_default(), 100);
        let title = one_line(&topic.chain([opening]).collect::<String>());
        let fields = [("type", "TASK"), ("version", VERSION), ("created", date)];
        let head = head(&format!("{ID_PREFIX}{}", self.id), &title, &fields);
        let facts = facts.replace('>', "\\u003e");
        Ok(format!("{head}{FACTS_START}{facts}{FACTS_END}\n\n{}\n", self.content))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const AWKWARD: &str = "(<!-- thought: |-->|\n|\r\n|---|# |\"|\\\\|\\PC){0,30}";

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 64,
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn any_thought_reads_back(content in AWKWARD, topic in AWKWARD) {
            let facts = Facts { topic: Some(topic.clone()), ..Facts::default() };
            let thought = StoredThought::new(content.trim().to_owned(), facts);
            let read = StoredThought::parse(&thought.id, &thought.render("2026-01-05").unwrap());
            let read = read.unwrap();
            prop_assert_eq!((read.content, read.facts.topic), (thought.content, Some(topic)));
        }
    }
}
