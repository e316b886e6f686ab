//! TOUR

use crate::app::project::Project;
use crate::error::Result;
use crate::store::state;
use crate::work::item::Item;

/// An item with no history has only `current_node` to say where it was, so that is kept.
pub fn expect_hand_move(project: &Project, item: &Item) -> Result<()> {
    if !item.history().is_empty() {
        return Ok(());
    }
    let from = project.position(item)?.node().name.clone();
    state::write(&project.repo.local_dir(), &origin_file(item), &from)
}

pub fn origin_file(item: &Item) -> String {
    format!("guard/origin-{}.json", item.id.file_name())
}
