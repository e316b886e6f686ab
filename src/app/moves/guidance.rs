//! What an agent is told where its item stands: what to do there, and the command that follows.

use crate::app::items;
use crate::app::project::Project;
use crate::cycle::checks::section::open_done_boxes;
use crate::cycle::checks::tests::Want;
use crate::cycle::position::Position;
use crate::store::text;
use crate::work::item::Item;

/// The workflow's guide, unless the item has been here before and it would no longer be true.
pub fn guide_for(project: &Project, item: &Item, at: Position<'_>) -> Option<String> {
    let wants_failure =
        at.phase().criteria.iter().any(|criterion| criterion.wants_tests(Want::Fail));
    if wants_failure && item.evidence().tests.is_some_and(|tests| tests.command.is_some()) {
        return Some("Revise the tests. The earlier failing run stands, so they may pass.".into());
    }
    let was_passed =
        item.history().iter().any(|visit| visit.node == at.node().name && visit.gate.passed);
    let documents = project.workspace.documents(at.route, item);
    let document =
        at.node().scaffolds.iter().find_map(|scaffold| documents.linked(&scaffold.key()));
    match document.filter(|_| was_passed && !at.node().edits_code()) {
        Some(path) => {
            let is_approved = at
                .node()
                .criteria()
                .any(|criterion| criterion.check.approvable(at.node()).is_some());
            let again = if is_approved { ", and have it approved again" } else { "" };
            Some(format!("Revise {path}{again}; the work done so far stays."))
        }
        None => at.phase().guide.clone(),
    }
}

/// The command that follows the work of this phase. Where only the closure is left after it, that
/// says what closing vouches for, so that one `close` does.
pub fn next_command(project: &Project, item: &Item, at: Position<'_>) -> String {
    let run = format!("run `sprag {} {}", at.verb(), item.id);
    let closure = at.following().filter(|_| at.verb() == "close");
    match closure.map(|last| left_to_vouch_for(project, item, last)).filter(|open| !open.is_empty())
    {
        Some(open) => {
            format!("{run} --done --learned TEXT`; `--done` vouches: {}", open.join("; "))
        }
        None => run + "`",
    }
}

fn left_to_vouch_for(project: &Project, item: &Item, last: Position<'_>) -> Vec<String> {
    let mut item = item.clone();
    let _ = items::scaffolder(project, last).add_closure(&mut item);
    open_done_boxes(&item.doc.outline())
        .iter()
        .map(|found| text::clip(found.label(), 100))
        .collect()
}
