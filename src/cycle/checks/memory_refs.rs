//! `memory_refs`: the notes that an item cites exist.

use schemars::JsonSchema;
use serde::Deserialize;

use super::CriterionFile;
use crate::cycle::criterion::{Check, Recheck};
use crate::cycle::gate::Verdict;
use crate::cycle::inspection::Inspection;
use crate::cycle::workflow::Node;
use crate::error::Result;
use crate::store::document::Document;
use crate::store::text;
use crate::work::key::Key;

#[derive(Debug, Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Resolve {
    /// Every note that `memory_refs` names exists.
    Resolve,
}

pub fn read(file: &CriterionFile) -> Option<Resolve> {
    file.memory_refs
}

impl Check for Resolve {
    fn default_name(&self) -> String {
        "memory refs".into()
    }

    /// A number points outside the project, and is taken as it is.
    fn judge(&self, inspection: &Inspection<'_>, _node: &Node, _line: usize) -> Result<Verdict> {
        let linked = inspection
            .documents()
            .all()
            .into_iter()
            .filter_map(|(_, path)| Document::load(&inspection.workspace.repo, &path).ok()?);
        for document in [inspection.item.doc.clone()].into_iter().chain(linked) {
            let refs = document.memory_refs();
            let mut ghosts = Vec::new();
            for id in refs.flat_map(|refs| refs.split(',')).map(str::trim) {
                if !id.bytes().all(|byte| byte.is_ascii_digit())
                    && !inspection.facts.has_note(id)?
                {
                    ghosts.push(id);
                }
            }
            if !ghosts.is_empty() {
                let message =
                    format!("`memory_refs` names {}, which is no note", text::some_of(&ghosts, 5));
                let fix = format!(
                    "remove it, or write the note with `sprag brain deposit --for {}`",
                    inspection.item.id
                );
                return Ok(Verdict::unmet(
                    &document.path,
                    document.line_of_key(Key::MemoryRefs.name()),
                    message,
                )
                .fix(fix));
            }
        }
        Ok(Verdict::met("`memory_refs` resolve"))
    }

    fn stands(&self) -> bool {
        false
    }

    fn recheck(&self) -> Recheck {
        Recheck::JudgeUnlessSettled
    }
}
