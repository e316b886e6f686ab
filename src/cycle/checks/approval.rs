//! `approval`: a document is approved as it stands.

use super::CriterionFile;
use super::source::{Source, find};
use crate::cycle::approval::{self, Approvable, Standing};
use crate::cycle::criterion::{Check, Recheck};
use crate::cycle::gate::Verdict;
use crate::cycle::inspection::Inspection;
use crate::cycle::workflow::Node;
use crate::error::Result;
use crate::store::document::Document;

pub fn read(file: &CriterionFile) -> Option<Approvable> {
    let sets = file.sets.clone().unwrap_or_else(|| "approved".into());
    Some(Approvable { kind: file.approval.clone()?, sets })
}

impl Check for Approvable {
    fn default_name(&self) -> String {
        format!("{} approved", self.kind)
    }

    fn judge(&self, look: &Inspection<'_>, node: &Node, _line: usize) -> Result<Verdict> {
        let found = find(look, node, &Source::Kind(self.kind.clone()), &|_| true)?;
        Ok(approval_of(look, &self.kind, &found.document))
    }

    fn stands(&self) -> bool {
        true
    }

    fn recheck(&self) -> Recheck {
        Recheck::Judge
    }

    fn finding_kind(&self) -> &'static str {
        "approval"
    }

    fn approvable(&self, _node: &Node) -> Option<Approvable> {
        Some(self.clone())
    }
}

pub fn approval_of(look: &Inspection<'_>, kind: &str, document: &Document) -> Verdict {
    let message = match approval::standing(look.item, kind, document) {
        Standing::Holds(approval) => return Verdict::met(format!("approved by {}", approval.by)),
        Standing::Outdated(approval) => {
            format!("the {kind} changed after {} approved it", approval.by)
        }
        Standing::Missing => format!("the {kind} is not approved"),
    };
    needs_approval(
        look,
        kind,
        Verdict::unmet(&document.path, document.line_of_key("status"), message),
    )
}

/// A verdict that an approval would mend.
pub fn needs_approval(look: &Inspection<'_>, kind: &str, verdict: Verdict) -> Verdict {
    let (id, may) =
        (&look.item.id, look.facts.caller_may_approve(kind) || look.facts.caller_is_granted(kind));
    let fix = if may {
        format!("run `sprag approve {id}`")
    } else {
        let repo = &look.workspace.repo;
        let sprag = if repo.is_linked_worktree() { repo.sprag_here() } else { "sprag".into() };
        format!("ask the user to review it and run `{sprag} approve {id}`")
    };
    Verdict { waits_for_person: !may, approves: Some(kind.to_owned()), ..verdict.fix(fix) }
}
