//! What `close --learned` and `--done` write into the work file. It is written only with the move
//! whose gate reads it, so a refused close leaves none of it behind.

use super::children::way_past_own_work;
use super::goal::Goal;
use crate::app::project::Project;
use crate::app::{claims, items};
use crate::cycle::boxes;
use crate::cycle::checks::section::{LEARNED_HEADING, open_done_boxes};
use crate::cycle::gate::Gate;
use crate::cycle::position::Position;
use crate::error::Result;
use crate::work::item::Item;

#[derive(Debug, Clone, Copy, Default)]
pub struct Closure<'a> {
    pub learned: Option<&'a str>,
    /// The caller vouches for the Definition of Done.
    pub done: bool,
}

impl Closure<'_> {
    /// Without `done` if the item has yet to reach its last node of work, since there is nothing
    /// to vouch for before that.
    pub(super) fn as_it_applies_to(self, project: &Project, name: &str) -> Result<Self> {
        if !self.done {
            return Ok(self);
        }
        let item = claims::find_here(project, name)?;
        // An item that has no position is refused by its first step.
        let Ok(here) = project.position(&item) else { return Ok(self) };
        project.checked_catalog()?;
        if way_past_own_work(project, &item, here, Goal::Close(self))?.is_some() {
            return Ok(self);
        }
        let end_of_node = Position { phase_index: here.node().phases.len() - 1, ..here };
        Ok(Self { done: end_of_node.verb() == "close", ..self })
    }

    /// The flags for the next try, each after a space: those that were given, since none is kept, and
    /// those that `gate` still wants.
    pub(super) fn flags(self, gate: &Gate) -> String {
        let wants = |criterion: &str| gate.unmet().any(|verdict| verdict.name == criterion);
        let done = if self.done || wants("dod-verified") { " --done" } else { "" };
        let wants_lesson = self.learned.is_some() || wants("memory-stored");
        format!("{done}{}", if wants_lesson { " --learned TEXT" } else { "" })
    }

    /// Changes the item in memory only.
    pub(super) fn write_into(
        self,
        project: &Project,
        item: &mut Item,
        here: Position<'_>,
    ) -> Result<()> {
        if self.learned.is_none() && !self.done {
            return Ok(());
        }
        if self.learned == Some("TEXT") {
            project.warn("`TEXT` only stands for your own words, and counts as nothing");
        }
        items::scaffolder(project, here).add_closure(item)?;
        if self.done {
            let marks: Vec<usize> =
                open_done_boxes(&item.doc.outline()).iter().map(|open| open.mark).collect();
            for mark in marks.into_iter().rev() {
                boxes::set_tick(&mut item.doc, mark, true);
            }
        }
        if let Some(learned) = self.learned.map(str::trim) {
            let outline = item.doc.outline();
            let section = outline.section(LEARNED_HEADING);
            let written = section.map(|section| outline.visible(section.body)).unwrap_or_default();
            if !written.replace('\r', "").contains(learned) {
                item.doc.append_to_section(LEARNED_HEADING, learned);
            }
        }
        Ok(())
    }
}
