//! What `verify` checks again of a closed item's boxes, children and review.

use serde::Serialize;

use super::commands::Reruns;
use super::finding::Finding;
use super::subject::Subject;
use super::verifier::Verifier;
use crate::cycle::boxes::{self, Fact, Proof};
use crate::cycle::checks::boxes::{BOXES, BOXES_KEPT};
use crate::cycle::checks::children::CHILDREN;
use crate::cycle::checks::review::REVIEW;
use crate::cycle::checks::{self, children, review};
use crate::cycle::inspection::Inspection;
use crate::cycle::position::Position;
use crate::error::Result;
use crate::store::text;
use crate::work::item::Item;
use crate::work::key::Key;

#[derive(Debug, Serialize)]
pub struct BoxReceipt {
    pub path: String,
    pub line: usize,
    pub text: String,
    pub proof: BoxProof,
    /// The tests, commands or children that it names.
    pub by: Vec<Proof>,
    /// Whether it names tests of the item's own, and none of them is shown to need the item's change.
    pub has_only_unproven_tests: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum BoxProof {
    Test,
    Command,
    Child,
    /// It carries no proof, and somebody ticked it.
    Ticked,
    /// It carries no proof, and nobody did.
    Open,
    /// It carries one that does not hold.
    Unproven,
    /// It carries one that is not tried until its item closes.
    NotDue,
    /// It carries one that was not tried, since a person waived the item's boxes.
    Waived,
}

impl Verifier<'_> {
    /// All that needs no command.
    pub(super) fn judge_substance(
        &self,
        inspection: &Inspection<'_>,
        subject: &Subject,
    ) -> Result<Vec<Finding>> {
        let (item, mut findings) = (&subject.item, Vec::new());
        if subject.is_settled() {
            return Ok(findings);
        }
        for (name, verdict) in [
            (BOXES_KEPT, checks::boxes::kept(inspection)?),
            (CHILDREN, children::check(inspection)?),
        ] {
            if !verdict.passed && !is_waived(item, name) {
                findings.push(Finding::unmet("gate-unmet", item, &verdict.named(name)));
            }
        }
        let promised = subject
            .past
            .as_ref()
            .map(|past| boxes::promised_by(past, !past.evidence().boxes.is_empty()));
        let mut lost = boxes::lost_from(&item.doc, &promised.unwrap_or_default());
        lost.retain(|promise| !item.evidence().boxes.contains(promise));
        if !lost.is_empty() {
            let message = format!(
                "{} had these Acceptance boxes at the base, and has not now: {}",
                item.id,
                text::some_of(&lost, 5)
            );
            findings.push(Finding::on("box-removed", item, Key::Id, message).warning());
        }
        let changes = item.evidence().recorded_changes();
        let is_reviewed = review::acceptance(item, &self.project.config.paths, &changes).is_some();
        if !item.is_open()
            && !is_reviewed
            && !is_waived(item, REVIEW)
            && review::is_wanted(inspection)?
        {
            let message = format!("{} is complete, and no reviewer passed its change", item.id);
            let hint = format!(
                "run `sprag amend {0} --reason review`, and then `sprag close {0}`",
                item.id
            );
            findings.push(Finding::on("unreviewed", item, Key::Evidence, message).hint(hint));
        }
        Ok(findings)
    }

    /// Proves a closed item's boxes on the head.
    pub(super) fn rerun_boxes(
        &self,
        subject: &Subject,
        position: Position<'_>,
        reruns: &mut Reruns,
    ) -> Result<()> {
        let item = &subject.item;
        // Later work may rightly have outdated the proofs of what had closed at the base.
        let has_no_new_proof =
            |past: &Item| boxes::lost_from(&past.doc, &boxes::promised_by(item, false)).is_empty();
        let is_old = subject.is_settled() && subject.past.as_ref().is_some_and(has_no_new_proof);
        if item.is_open() || is_old || is_waived(item, BOXES) {
            return Ok(());
        }
        for verdict in checks::boxes::verdicts(&self.inspect_boxes(subject, position))? {
            if !verdict.passed {
                reruns.findings.push(Finding::unmet("box-unproven", item, &verdict.named(BOXES)));
            }
        }
        Ok(())
    }

    pub(super) fn box_receipts(&self, subject: &Subject) -> Result<Vec<BoxReceipt>> {
        let Ok(position) = self.project.position(&subject.item) else { return Ok(Vec::new()) };
        let inspection = self.inspect_boxes(subject, position);
        let are_waived = is_waived(&subject.item, BOXES);
        let is_due = !subject.item.is_open() && !are_waived && !self.range.is_staged();
        let mut receipts = Vec::new();
        for (document, facts) in checks::boxes::of_item(&inspection.documents())? {
            for fact in facts {
                let holds =
                    is_due && checks::boxes::judge(&inspection, &document.path, &fact)?.passed;
                let proof = match proof_of(&fact, holds) {
                    BoxProof::Unproven if are_waived => BoxProof::Waived,
                    BoxProof::Unproven if subject.item.is_open() => BoxProof::NotDue,
                    proof => proof,
                };
                receipts.push(BoxReceipt {
                    path: document.path.clone(),
                    line: fact.line,
                    text: fact.words,
                    proof,
                    by: fact.proofs,
                    has_only_unproven_tests: false,
                });
            }
        }
        Ok(receipts)
    }

    fn inspect_boxes<'b>(&'b self, subject: &'b Subject, position: Position<'b>) -> Inspection<'b> {
        self.inspect_and_run(&subject.item, position)
            .given(subject.changes.clone(), Default::default())
    }
}

/// A box with several proofs goes by the most direct.
fn proof_of(fact: &Fact, holds: bool) -> BoxProof {
    let has = |is_it: fn(&Proof) -> bool| fact.proofs.iter().any(is_it);
    if fact.proofs.is_empty() {
        if fact.is_ticked { BoxProof::Ticked } else { BoxProof::Open }
    } else if !holds {
        BoxProof::Unproven
    } else if has(|proof| matches!(proof, Proof::Test(_))) {
        BoxProof::Test
    } else if has(|proof| matches!(proof, Proof::Run(_))) {
        BoxProof::Command
    } else {
        BoxProof::Child
    }
}

fn is_waived(item: &Item, criterion: &str) -> bool {
    item.waivers_in_force()
        .iter()
        .any(|waiver| waiver.criterion == criterion && waiver.boxes.is_empty())
}
