//! What an `approve` of an item would act on, and in which worktree.

use crate::app::project::Project;
use crate::app::{gates, items};
use crate::cycle::approval::{self, Standing, WantedApproval};
use crate::cycle::checks::fitted;
use crate::cycle::gate::Gate;
use crate::cycle::inspection::Commands;
use crate::cycle::position::Position;
use crate::cycle::testing::delta::{TestDelta, file_of};
use crate::cycle::testing::expectations::Expectation;
use crate::cycle::testing::fitted::Fit;
use crate::error::Result;
use crate::store::document::Document;
use crate::work::item::Item;
use crate::work::records::{Approvable, place_and_mark};

/// What `approve` would act on.
pub fn approvables(project: &Project, item: &Item, position: Position<'_>) -> Vec<WantedApproval> {
    let documents = project.workspace.documents(position.route, item);
    let has_lapsed = |wanted: &WantedApproval| match &wanted.subject {
        Approvable::Document(kind) => {
            let document =
                documents.find(kind).and_then(|path| Document::load(&project.repo, &path).ok()?);
            document.is_some_and(|document| match approval::standing(item, kind, &document) {
                Standing::Holds(approval) => approval.provisional,
                Standing::Missing | Standing::Outdated(_) => true,
            })
        }
        Approvable::Changes => {
            item.approval(&Approvable::Changes).is_none_or(|given| !given.covers.is_empty())
        }
        Approvable::Confirmation
        | Approvable::Review
        | Approvable::Expectations
        | Approvable::Fitted => false,
    };
    let own = position
        .node()
        .criteria()
        .filter_map(|criterion| criterion.check.approvable(position.node()));
    let standing = position
        .standing(&item.history())
        .into_iter()
        .filter_map(|(node, criterion)| criterion.check.approvable(node));
    let mut wanted: Vec<WantedApproval> = own.chain(standing.filter(has_lapsed)).collect();
    wanted.dedup();
    if !position.has_reached_code(&item.history()) && !position.ends_work() {
        return wanted;
    }

    // The rest are of the code as it stands, so only the gate knows whether they are due.
    let gate =
        if is_in_tree(item) { gates::gate_at_hand(project, item, position).ok() } else { None };
    let unmet: Vec<&Approvable> =
        gate.iter().flat_map(Gate::unmet).filter_map(|it| it.approves.as_ref()).collect();
    let of_code = [
        Approvable::Confirmation,
        Approvable::Review,
        Approvable::Expectations,
        Approvable::Fitted,
    ];
    let mut due = Vec::from(of_code);
    due.retain(|subject| {
        unmet.contains(&subject) || item.approval(subject).is_some_and(|given| given.provisional)
    });
    // Whoever comes for those must not lift the limit on files unawares.
    if !due.is_empty() && !unmet.contains(&&Approvable::Changes) {
        wanted.retain(|other| other.subject != Approvable::Changes);
    }
    wanted.extend(due.into_iter().map(|subject| WantedApproval { subject, sets: String::new() }));
    wanted
}

/// The changed expectations that the item's gate waits for, or that an agent approved provisionally.
pub fn expectations_to_approve(project: &Project, item: &Item) -> Vec<Expectation> {
    let Some(position) =
        project.position(item).ok().filter(|at| at.has_reached_code(&item.history()))
    else {
        return Vec::new();
    };
    let Ok(inspection) = gates::inspect(project, item, position, Commands::AtHand) else {
        return Vec::new();
    };
    let mut waiting = Vec::new();
    if is_in_tree(item) {
        waiting.extend(inspection.gate().unmet().flat_map(|verdict| verdict.expectations.clone()));
    }
    let provisional = item.approval(&Approvable::Expectations).filter(|given| given.provisional);
    for key in provisional.into_iter().flat_map(|given| given.covers) {
        let delta = inspection.test_delta().ok();
        let mut known = delta.into_iter().flat_map(TestDelta::changes_to_older_tests);
        waiting.push(
            known.find(|changed| changed.key == key).cloned().unwrap_or_else(|| known_by_key(key)),
        );
    }
    waiting
}

/// A parked item's work is set aside, so its gate would take its tests to be removed.
fn is_in_tree(item: &Item) -> bool {
    item.is_open() && item.parking().is_none()
}

/// The fitted code that the item's gate waits for.
pub fn fitted_to_approve(project: &Project, item: &Item) -> Vec<Fit> {
    let found = || {
        let position = project.position(item)?;
        fitted::found(&gates::inspect(project, item, position, Commands::AtHand)?)
    };
    let (_, waiting) = fitted::split_by_approval(item, found().unwrap_or_default());
    waiting
}

/// An approved change as far as its key tells of it. Some only a run of the tests has shown.
pub fn known_by_key(key: String) -> Expectation {
    let (place, mark) = place_and_mark(&key);
    let what = match mark.split('-').next() {
        Some("needless") => "the tests that failed now pass without the item's code".to_owned(),
        Some("lost") if place.parse::<usize>().is_ok() => format!("{place} fewer tests pass"),
        Some("lost") => format!("{place} passed before, and was skipped or did not run"),
        Some("given") => format!("{place} had yet to pass, and was then given up"),
        Some("replaced") => format!("{place} has the name of an older test"),
        _ => format!("{place} was changed"),
    };
    let path = file_of(place).to_owned();
    Expectation { key, path, line: 1, test: None, what, lines: Vec::new() }
}

/// The other worktree in which a person's approval belongs. There is none if this one has another
/// version of the item's documents, which may be what the person read, or if they are not finished.
pub fn worktree_to_approve_in(project: &Project, id: &str) -> Result<Option<Project>> {
    let (item, view) = items::state_of(project, id)?;
    if project.caller.is_agent() {
        return Ok(None);
    }
    let Some(repo) = view.further.and_then(|copy| copy.worktree()) else { return Ok(None) };
    let there = Project::in_worktree(&repo, &project.caller)?;
    let documents = there.workspace.documents(there.position(&item)?.route, &item).all();
    let hash = |project: &Project, path: &str| {
        Some(approval::hash(&Document::load(&project.repo, path).ok()??))
    };
    let differs = |(_, path): &(_, String)| {
        hash(project, path).is_some_and(|own| Some(own) != hash(&there, path))
    };
    let gate = gates::gate_at_hand(&there, &item, there.position(&item)?)?;
    let is_draft = gate.unmet().any(|verdict| gate.is_of_draft(verdict));
    Ok(if is_draft || documents.iter().any(differs) { None } else { Some(there) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_tells_why_an_approval_was_needed() {
        for (key, what) in [
            ("t/a.rb@needless-1f", "the tests that failed now pass without the item's code"),
            ("t/a.rb#test_b@lost", "t/a.rb#test_b passed before, and was skipped or did not run"),
            ("test_b@given-up", "test_b had yet to pass, and was then given up"),
            ("2@lost", "2 fewer tests pass"),
            ("t/a.rb#test_b@replaced", "t/a.rb#test_b has the name of an older test"),
            ("t/a.rb#test_b@1f2e", "t/a.rb#test_b was changed"),
        ] {
            assert_eq!(known_by_key(key.into()).what, what);
        }
    }
}
