//! Short texts that stand for the state of an item. The monitor compares them to see progress.

use crate::app::project::Project;
use crate::monitor::session::Session;
use crate::store::text;
use crate::work::item::Item;
use crate::work::journal::EntryKind;

/// Stands for where an item is and what has been decided. Evidence from before a change is spent.
pub fn progress_mark(item: &Item) -> String {
    let decisions = item.journal().iter().filter(|entry| entry.kind == EntryKind::Decision).count();
    format!("{} {:?} {:?} {decisions}", item.history().len(), item.node(), item.phase())
}

/// Stands for all that a gate judges: the tree, the item's text and its documents.
pub fn gate_state(project: &Project, item: &Item) -> String {
    let tree = project.workspace.tree().map(|tree| tree.hash()).unwrap_or_default();
    let mut state =
        format!("{} {tree} {:?} {}", progress_mark(item), item.blocked_by(), item.doc.body());
    if let Ok(position) = project.position(item) {
        let documents = project.workspace.documents(position.route, item).all();
        let others = documents.iter().filter(|(_, path)| path != item.path());
        state.extend(others.filter_map(|(_, path)| project.repo.read(path).ok()?));
    }
    text::digest(state)
}

/// The run that last worked on the item, unless the item has moved on since.
pub fn latest_session(project: &Project, item: &Item) -> Option<Session> {
    let session = Session::of_item(&project.repo.local_dir(), &item.id).next()?;
    (session.standing == progress_mark(item)).then_some(session)
}
