//! `approval`: a document is approved as it stands.

use super::CriterionFile;
use super::source::{Source, find};
use crate::cycle::approval::{self, Standing, WantedApproval};
use crate::cycle::boxes::{self, Fact};
use crate::cycle::breakdown::Breakdown;
use crate::cycle::criterion::{Check, Recheck};
use crate::cycle::gate::Verdict;
use crate::cycle::inspection::Inspection;
use crate::cycle::plan::PlanTerms;
use crate::cycle::position;
use crate::cycle::workflow::Node;
use crate::error::Result;
use crate::store::document::Document;
use crate::store::text;
use crate::work::documents::DocumentKind;
use crate::work::records::{Approvable, Approval};

#[derive(Debug)]
pub struct Approved {
    kind: DocumentKind,
    /// The status that approving gives the document.
    sets: String,
}

pub fn read(file: &CriterionFile) -> Option<Approved> {
    let sets = file.sets.clone().unwrap_or_else(|| "approved".into());
    Some(Approved { kind: DocumentKind::parse(file.approval.as_ref()?), sets })
}

impl Check for Approved {
    fn default_name(&self) -> String {
        format!("{} approved", self.kind)
    }

    fn judge(&self, inspection: &Inspection<'_>, node: &Node, _line: usize) -> Result<Verdict> {
        let found = find(inspection, node, &Source::Kind(self.kind.clone()), &|_| true)?;
        Ok(approval_of(inspection, &self.kind, &found.document))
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

    fn approvable(&self, _node: &Node) -> Option<WantedApproval> {
        Some(WantedApproval {
            subject: Approvable::Document(self.kind.clone()),
            sets: self.sets.clone(),
        })
    }
}

pub fn approval_of(
    inspection: &Inspection<'_>,
    kind: &DocumentKind,
    document: &Document,
) -> Verdict {
    if let Some(given) = through_epic(inspection, kind, document) {
        return Verdict::met(format!("approved by {} with the breakdown of its epic", given.by));
    }
    let message = match approval::standing(inspection.item, kind, document) {
        Standing::Holds(approval) => return Verdict::met(format!("approved by {}", approval.by)),
        Standing::Outdated(approval) if approval.withdrawn => {
            format!("{} reopened the {kind}, so it needs approval again", approval.by)
        }
        Standing::Outdated(approval) if approval.through.is_some() => {
            match boxes::lost_from(document, &approval.covers).as_slice() {
                [] => format!("the {kind} changed, and its epic's approval does not cover that"),
                lost => format!("the {kind} has lost a box: {}", text::some_of(lost, 3)),
            }
        }
        Standing::Outdated(approval) => {
            format!("the {kind} changed after {} approved it", approval.by)
        }
        Standing::Missing => format!("the {kind} is not approved"),
    };
    needs_approval(
        inspection,
        &Approvable::Document(kind.clone()),
        Verdict::unmet(&document.path, document.status_line(), message),
    )
}

/// The approval that a plan lacks, if its epic's stands for it. That covers only the children that
/// the person read, and no plan that drops the failing run or a box that it had.
pub fn through_epic(
    inspection: &Inspection<'_>,
    kind: &DocumentKind,
    plan: &Document,
) -> Option<Approval> {
    let (item, terms) = (inspection.item, PlanTerms::read(plan));
    let is_needed = *kind == DocumentKind::Plan
        && !matches!(approval::standing(item, kind, plan), Standing::Holds(_));
    let own_checks = [&terms.test, &terms.reproduce, &terms.confirm];
    let loosens = terms.skips_failing_run || own_checks.iter().any(|it| it.is_some());
    // A plan that a person has read goes back to a person when it changes.
    let is_still_covered = item.approval(&Approvable::PLAN).is_none_or(|earlier| {
        earlier.through.is_some() && boxes::lost_from(plan, &earlier.covers).is_empty()
    });
    if !is_needed || loosens || !is_still_covered {
        return None;
    }
    let epic = inspection.facts.item(&item.parent()?)?;
    let documents =
        inspection.workspace.documents(position::route_of(inspection.workflow, &epic), &epic);
    let breakdown = documents.load(&DocumentKind::Breakdown).ok()??;
    let Standing::Holds(given) = approval::standing(&epic, &DocumentKind::Breakdown, &breakdown)
    else {
        return None;
    };
    let title = epic.evidence().children.into_iter().find(|made| made.id == item.id)?.title;
    let is_named = Breakdown::read(&breakdown).children.iter().any(|it| it.title == title);
    let is_covered = given.plans && !given.agent && is_named;
    is_covered.then(|| Approval {
        subject: Approvable::PLAN,
        hash: Some(approval::hash(plan)),
        covers: boxes::all_in(plan).iter().flat_map(Fact::promises).collect(),
        plans: false,
        through: Some(epic.id.clone()),
        ..given
    })
}

/// A verdict that an approval would mend.
pub fn needs_approval(
    inspection: &Inspection<'_>,
    subject: &Approvable,
    verdict: Verdict,
) -> Verdict {
    let (id, may) = (
        &inspection.item.id,
        inspection.facts.caller_may_approve(subject) || inspection.facts.caller_is_granted(subject),
    );
    let fix = if may {
        format!("run `sprag approve {id}`")
    } else {
        let repo = &inspection.workspace.repo;
        let sprag = if repo.is_linked_worktree() { repo.sprag_here() } else { "sprag".into() };
        format!("ask the user to review it and run `{sprag} approve {id}`")
    };
    Verdict { waits_for_person: !may, approves: Some(subject.clone()), ..verdict.fix(fix) }
}
