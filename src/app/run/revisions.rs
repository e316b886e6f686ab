//! An epic whose breakdown is being revised goes before its children, which the revision may change
//! or remove.

use crate::app::project::Project;
use crate::cycle::position::Position;
use crate::error::Result;
use crate::work::catalog::Selection;
use crate::work::item::Item;

/// Whether the item has made children, and has since gone back to before the gate that makes them.
pub fn is_being_revised(project: &Project, item: &Item) -> bool {
    let will_make_children = |at: Position<'_>| {
        std::iter::successors(Some(at), Position::following).any(|it| it.phase().makes_children())
    };
    item.is_open()
        && !item.evidence().children.is_empty()
        && project.position(item).is_ok_and(will_make_children)
}

pub fn all(project: &Project) -> Result<Vec<Item>> {
    let (catalog, mut epics) = (project.checked_catalog()?, Vec::new());
    let graph = catalog.graph()?;
    for summary in catalog.summaries(Selection::Open)? {
        if summary.has_records && !graph.descendants(&summary.id).is_empty() {
            epics.extend(project.find(&summary.id).ok().filter(|it| is_being_revised(project, it)));
        }
    }
    Ok(epics)
}
