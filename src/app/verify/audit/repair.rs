//! The repairs of `audit --fix`. Each only writes down what the files already show, and none
//! passes a gate.

use crate::app::notes::{self, Gardening};
use crate::app::project::Project;
use crate::app::{claims, items};
use crate::error::{Code, Error, Result};
use crate::store::time;
use crate::work::item::Item;
use crate::work::key::Key;

#[derive(Debug)]
pub enum Repair {
    /// Makes `current_node` name the node in force again.
    Mirror,
    /// Ends each earlier visit when the next began.
    EndVisits,
    ClosedDate,
    /// Gives this document of an item that has ended this status.
    Conclude(String, &'static str),
    Summary,
    Refile,
}

/// Makes one repair, and says what it did.
pub fn make_repair(project: &Project, id: &str, repair: &Repair) -> Result<String> {
    let mut edit = project.begin_edit()?;
    let mut item = claims::find_locked(&edit, id)?;
    let done = match repair {
        Repair::Mirror => {
            item.mirror_position()?;
            format!("set `current_node` back to {}", item.node().unwrap_or_default())
        }
        Repair::EndVisits => {
            item.end_earlier_visits()?;
            "ended each earlier visit when the next began".to_owned()
        }
        Repair::ClosedDate => {
            item.set(Key::Closed, item.finished_at().map(time::date))?;
            "set `closed` from its history".to_owned()
        }
        Repair::Conclude(path, status) => {
            items::set_document_status(&mut edit, path, status)?;
            edit.commit()?;
            return Ok(format!("set the document's status to {status}"));
        }
        Repair::Summary => {
            edit.commit()?;
            return write_missing_summary(project, &item);
        }
        Repair::Refile => {
            claims::refile(&mut edit, &mut item)?;
            edit.commit()?;
            return Ok(format!("moved to {}", item.path()));
        }
    };
    claims::save(&mut edit, &mut item)?;
    edit.commit()?;
    Ok(done)
}

fn write_missing_summary(project: &Project, item: &Item) -> Result<String> {
    match notes::garden(project, item) {
        Gardening::Ok { note, .. } => Ok(format!("wrote its summary, {}", note.path)),
        Gardening::Skipped { reason, note: Some(note) } => {
            project.warn(reason);
            Ok(format!("wrote its summary, {}", note.path))
        }
        Gardening::Skipped { reason, note: None } => Err(Error::environment(Code::Io, reason)),
    }
}
