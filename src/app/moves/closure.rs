//! TOUR

use crate::app::project::Project;
use crate::app::{claims, items};
use crate::cycle::checks::section::{LEARNED_HEADING, open_done_boxes};
use crate::cycle::position::Position;
use crate::error::Result;

/// What `close` may write into the Closure section first.
#[derive(Debug, Clone, Copy, Default)]
pub struct Closure<'a> {
    pub learned: Option<&'a str>,
    /// The caller vouches for the Definition of Done.
    pub done: bool,
}

/// Writes `closure` into the work file, where it stays even if the close is then refused.
pub fn fill_closure(
    project: &Project,
    name: &str,
    Closure { learned, done }: Closure<'_>,
) -> Result<()> {
    if learned.is_none() && !done {
        return Ok(());
    }
    let lock = project.lock()?;
    let mut item = claims::find_locked(project, &lock, name)?;
    let position = items::position_to_move_from(project, &item)?;
    claims::require_access(project, &item)?;
    items::scaffolder(project, position).add_closure(&mut item)?;
    let outline = item.doc.outline();
    let written = outline
        .section(LEARNED_HEADING)
        .map(|section| outline.visible(section.body).replace('\r', ""))
        .unwrap_or_default();
    // Before the last node of work there is nothing yet to vouch for.
    let done = done
        && Position { phase_index: position.node().phases.len() - 1, ..position }.verb() == "close";
    let open = if done { open_done_boxes(&outline) } else { Vec::new() };
    for mark in open.iter().map(|found| found.mark).rev().collect::<Vec<_>>() {
        let length = item.doc.text()[mark..].find(']').unwrap_or(0);
        item.doc.splice(mark..mark + length, "x");
    }
    if let Some(learned) = learned.map(str::trim).filter(|learned| !written.contains(learned)) {
        item.doc.append_to_section(LEARNED_HEADING, learned);
    }
    claims::save(project, &lock, &mut item)
}
