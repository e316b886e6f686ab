//! `field`: a front matter key is set, or has a value.

use super::CriterionFile;
use super::approval::{approval_of, needs_approval};
use super::source::{Found, Source, find};
use crate::cycle::approval::{Approvable, is_approved_status};
use crate::cycle::criterion::{Check, Recheck};
use crate::cycle::gate::Verdict;
use crate::cycle::inspection::Inspection;
use crate::cycle::workflow::{Node, Scaffold};
use crate::error::Result;
use crate::store::text;
use crate::work::fields::Status;

#[derive(Debug)]
pub struct Field {
    source: Source,
    key: String,
    value: Option<String>,
}

pub fn read(file: &CriterionFile) -> Option<Field> {
    Some(Field { key: file.field.clone()?, source: Source::of(file), value: file.value.clone() })
}

impl Field {
    /// How a bindings file asks for approval.
    fn asks_for_approval(&self) -> bool {
        self.key == "status" && self.value.as_deref().is_some_and(is_approved_status)
    }
}

impl Check for Field {
    fn default_name(&self) -> String {
        format!("{} {}", self.key, self.value.as_deref().unwrap_or(""))
    }

    fn judge(&self, look: &Inspection<'_>, node: &Node, _line: usize) -> Result<Verdict> {
        let (source, key, wanted) = (&self.source, self.key.as_str(), self.value.as_deref());
        let Found { kind, document } =
            find(look, node, source, &|document| document.fields().get(key).is_some())?;
        let unmet =
            |message: String| Verdict::unmet(&document.path, document.line_of_key(key), message);
        let Some(wanted) = wanted else {
            let is_set = document
                .fields()
                .get(key)
                .is_some_and(|value| !value.items().is_empty() && value.text() != Some(""));
            return Ok(if is_set {
                Verdict::met(format!("`{key}` is set"))
            } else {
                unmet(format!("`{key}` is not set"))
            });
        };
        let actual = document.field(key).unwrap_or("not set");
        let is_approval = self.asks_for_approval();
        // Closing an item marks its plan complete, which is past approved.
        let is_past = is_approval && look.item.status() == Status::Complete && actual == "complete";
        if !actual.eq_ignore_ascii_case(wanted) && !is_past {
            let verdict =
                unmet(format!("`{key}` is {}, and must be {wanted}", text::clip(actual, 60)));
            return Ok(if is_approval {
                needs_approval(look, kind.as_deref().unwrap_or_default(), verdict)
            } else {
                verdict
            });
        }
        // A person may write the word by hand, but an agent's own `status: approved` counts for nothing.
        let was_gated = crate::cycle::position::has_passed(&look.item.history(), &node.name)
            && (node.name != look.position.node().name || !look.item.is_open());
        match kind.filter(|_| is_approval) {
            Some(kind)
                if look.item.approval(&kind).is_some()
                    || !(was_gated || look.facts.caller_may_approve(&kind)) =>
            {
                Ok(approval_of(look, &kind, &document))
            }
            _ => Ok(Verdict::met(format!("`{key}` is {wanted}"))),
        }
    }

    fn stands(&self) -> bool {
        true
    }

    fn recheck(&self) -> Recheck {
        Recheck::Judge
    }

    fn approvable(&self, node: &Node) -> Option<Approvable> {
        let sets = self.value.clone().filter(|_| self.asks_for_approval())?;
        let kind = match &self.source {
            Source::Kind(kind) => kind,
            Source::Pattern(pattern) => {
                let is_named = |scaffold: &&Scaffold| {
                    scaffold.pattern.as_ref().map_or_else(
                        || pattern.to_lowercase().contains(scaffold.key()),
                        |own| own == pattern,
                    )
                };
                node.scaffolds.iter().find(is_named).or(node.scaffolds.first())?.key()
            }
            Source::Nearest | Source::WorkFile => node.scaffolds.first()?.key(),
        };
        Some(Approvable { kind: kind.to_owned(), sets })
    }
}
