//! What an agent is told where its item stands: what to do there, and the command that follows.

use super::children::way_past_own_work;
use super::goal::Goal;
use crate::app::items;
use crate::app::project::Project;
use crate::cycle::checks::section::{LEARNED_HEADING, open_done_boxes};
use crate::cycle::checks::tests::Want;
use crate::cycle::plan::PlanTerms;
use crate::cycle::position::Position;
use crate::cycle::scope::EditScope;
use crate::cycle::sections::text_of;
use crate::store::text;
use crate::work::item::Item;

/// The workflow's guide, unless the item has been here before and it would no longer be true.
pub fn guide_for(project: &Project, item: &Item, at: Position<'_>) -> Option<String> {
    if let Some(guide) = guide_for_parent(project, item, at) {
        return Some(guide);
    }
    let documents = project.workspace.documents(at.route, item);
    let wants_failure = at.phase().wants_tests(Want::Fail);
    if wants_failure && PlanTerms::of(&documents).skips_failing_run {
        return Some("Write any tests that the plan asks for. It needs no failing run.".into());
    }
    if wants_failure && item.evidence().tests.is_some_and(|tests| tests.command.is_some()) {
        return Some("Revise the tests. They must still fail without the item's code.".into());
    }
    let was_passed =
        item.history().iter().any(|visit| visit.node == at.node().name && visit.gate.passed);
    let node = at.node();
    if was_passed
        && !node.edits_code()
        && let Some(path) = node.scaffolds.iter().find_map(|it| documents.linked(&it.key()))
    {
        let is_approved = node.criteria().any(|it| it.check.approvable(node).is_some());
        let again = if is_approved { ", and have it approved again" } else { "" };
        return Some(format!("Revise {path}{again}; the work done so far stays."));
    }
    let mut guide = at.phase().guide.clone()?;
    if writes_code(at) {
        guide += &format!(
            " If a test and the specification disagree, or a service or secret is missing, run `sprag ask {} QUESTION`.",
            item.id
        );
    }
    Some(guide)
}

/// Whether it is the first phase of its node that may edit code.
fn writes_code(at: Position<'_>) -> bool {
    at.node().phases.iter().position(|phase| phase.edit.contains(&EditScope::Code))
        == Some(at.phase_index)
}

fn guide_for_parent(project: &Project, item: &Item, at: Position<'_>) -> Option<String> {
    if waits_for_children(project, item, at) {
        return Some("It waits for its children.".into());
    }
    way_past_own_work(project, item, at, Goal::Next).ok()??;
    Some("Its children have done the work, so it needs no plan of its own.".into())
}

fn waits_for_children(project: &Project, item: &Item, at: Position<'_>) -> bool {
    if at.phase().makes_children() {
        return false;
    }
    let graph = project.catalog().and_then(|catalog| catalog.surroundings(item));
    graph.is_ok_and(|graph| graph.open_blockers(&item.id).iter().any(|blocker| blocker.child))
}

/// The command that follows the work of this phase. Where only the closure is left after it, that
/// says what closing vouches for, so that one `close` does.
pub fn next_command(project: &Project, item: &Item, at: Position<'_>) -> String {
    if waits_for_children(project, item, at) {
        return "run `sprag start` for the first of them".into();
    }
    let run = format!("run `sprag {} {}", at.verb(), item.id);
    let last = match at.following() {
        Some(last) if at.verb() == "close" => last,
        _ => return run + "`",
    };
    let open = left_to_vouch_for(project, item, last);
    if !open.is_empty() {
        return format!("{run} --done --learned TEXT`; `--done` vouches: {}", open.join("; "));
    }
    let wants_lesson =
        last.phase().reads_closure() && text_of(&item.doc, LEARNED_HEADING).is_empty();
    run + if wants_lesson { " --learned TEXT`" } else { "`" }
}

fn left_to_vouch_for(project: &Project, item: &Item, last: Position<'_>) -> Vec<String> {
    let mut item = item.clone();
    let _ = items::scaffolder(project, last).add_closure(&mut item);
    open_done_boxes(&item.doc.outline())
        .iter()
        .map(|found| text::clip(found.label(), 100))
        .collect()
}
