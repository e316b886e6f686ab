//! Verifies one item: whether sprag could have gated it, and then its record and its gates.

use std::collections::BTreeSet;

use super::commands::Reruns;
use super::finding::Finding;
use super::history;
use super::range::Scope;
use super::report::{self, Verified};
use super::subject::Subject;
use super::verifier::Verifier;
use crate::cycle::gate_history;
use crate::cycle::position::{self, Position};
use crate::cycle::testing::delta::file_of;
use crate::cycle::workflow::Route;
use crate::error::Result;
use crate::store::text;
use crate::work::fields::Status;
use crate::work::item::Item;
use crate::work::key::Key;

impl Verifier<'_> {
    pub(super) fn verify_item(
        &self,
        subject: &Subject,
        verified: &mut Verified,
        reruns: &mut Reruns,
    ) -> Result<()> {
        let item = &subject.item;
        if subject.is_touched
            && let Some(past) = &subject.past
        {
            verified.findings.extend(history::losses(item, past));
        }
        if self.ended_before_sprag(subject) {
            verified.earlier += 1;
            return Ok(());
        }
        verified.list(subject);
        if item.status() == Status::Archived {
            verified.findings.extend(self.dropped_from_under_parent(subject));
            return Ok(());
        }
        verified.closed_at_base += usize::from(subject.is_settled());
        let findings = &mut verified.findings;
        let route = position::route_of(self.workflow, item);
        let is_tracked = gate_history::is_tracked(item);
        let has_moved = |past: &Item| past.text(Key::CurrentNode) != item.text(Key::CurrentNode);
        let is_own_doing = is_tracked || subject.past.as_ref().is_some_and(has_moved);
        findings.extend(
            position::node_problem(self.workflow, item)
                .map(|problem| Finding::from(problem).about(&item.id).error_if(is_own_doing)),
        );
        if !subject.is_settled() || self.range.scope == Scope::Everything {
            findings.extend(history::skipped_gates(route, item, self.first_gated(subject, route)));
        }
        findings.extend(history::route_changes(self.workflow, subject));
        findings.extend(report::unratified(&self.project.config, item, self.range.is_staged()));
        findings.extend(self.blocker_findings(subject)?);

        if !is_tracked {
            return Ok(());
        }
        let Ok(position) = self.project.position(item) else { return Ok(()) };
        let judged = self.judge_gates(subject, position)?;
        findings.extend(self.as_staging_fault(item, position, judged.findings));
        verified.attested.extend(judged.attested);
        let of_item = |record| report::Of { id: item.id.clone(), record };
        verified.expectations.extend(judged.expectations.into_iter().map(of_item));
        verified.fitted.extend(judged.fitted.into_iter().map(of_item));
        if self.range.is_staged() { Ok(()) } else { self.rerun(subject, position, reruns) }
    }

    /// The parent is as it was at the base, so nothing else judges it again.
    fn dropped_from_under_parent(&self, subject: &Subject) -> Option<Finding> {
        let item = &subject.item;
        subject.past.as_ref().filter(|past| past.status() == Status::Complete)?;
        let parent =
            self.project.find(&item.parent()?).ok().filter(|it| it.status() == Status::Complete)?;
        let message =
            format!("{} was dropped after its parent {} had closed on it", item.id, parent.id);
        let hint = format!("if it needs that work, run `sprag amend {} --reason R`", parent.id);
        Some(Finding::on("box-unproven", item, Key::Status, message).warning().hint(hint))
    }

    /// Where a work file is staged without the files that it speaks of, the item is sound and the
    /// commit is not. The gate's own advice would send it back a phase.
    fn as_staging_fault(
        &self,
        item: &Item,
        position: Position<'_>,
        findings: Vec<Finding>,
    ) -> Vec<Finding> {
        if !self.range.is_staged() || findings.is_empty() {
            return findings;
        }
        let documents = self
            .project
            .workspace
            .documents(position.route, item)
            .all()
            .into_iter()
            .map(|(_, path)| path);
        let tests = item.evidence().tests.unwrap_or_default().files;
        let left_out = documents.chain(tests.keys().map(|test| file_of(test).to_owned()));
        let left_out = left_out
            .filter(|path| self.project.repo.exists(path) && !self.range.files.contains_key(path));
        let paths: BTreeSet<String> = left_out.map(|path| text::shell_quote(&path)).collect();
        if paths.is_empty() {
            return findings;
        }
        let paths = Vec::from_iter(paths).join(" ");
        let finding = Finding::on(
            "gate-unmet",
            item,
            Key::CycleDocs,
            format!("{} is staged without {paths}", item.id),
        );
        vec![
            finding
                .hint(format!("run `git add {paths}`, or leave its work file out of this commit")),
        ]
    }

    /// Whether the item was finished where sprag could not have gated it.
    fn ended_before_sprag(&self, Subject { item, past, .. }: &Subject) -> bool {
        if item.status() != Status::Complete || gate_history::is_tracked(item) {
            return false;
        }
        match past {
            _ if !self.range.was_adopted => self.adoption.precedes(item),
            Some(past) if past.is_open() => {
                gate_history::is_as_imported(past)
                    && gate_history::import_mark(past) != gate_history::import_mark(item)
            }
            Some(past) if self.range.scope != Scope::Everything => !gate_history::is_tracked(past),
            Some(_) => self.adoption.precedes(item),
            None => gate_history::is_imported(item),
        }
    }

    /// The first node whose gate the item answers for. The base says where it stood, since the
    /// item's own history could have been cut.
    fn first_gated(&self, Subject { item, past, .. }: &Subject, route: &Route) -> usize {
        match past {
            _ if !self.range.was_adopted => gate_history::first_gated(route, item),
            Some(past) => gate_history::first_gated(route, past),
            None if gate_history::is_imported(item) => gate_history::first_gated(route, item),
            None => 0,
        }
    }
}
