//! `diff`: an item's own changes, wherever its furthest copy is.

use serde::Serialize;

use super::states::state_of;
use crate::app::project::Project;
use crate::error::{Code, Error, Result};
use crate::store::tree::Changes;
use crate::store::{git, text};
use crate::work::id::ItemId;
use crate::work::item::Item;

#[derive(Debug, Serialize)]
pub struct Diff {
    pub slug: ItemId,
    pub paths: Vec<String>,
    /// A unified diff, without the contents of binary files.
    pub diff: String,
}

pub fn diff(project: &Project, name: &str) -> Result<Diff> {
    let (item, view) = state_of(project, name)?;
    let Some(copy) = &view.further else { return diff_here(project, &item) };
    let Some(repo) = copy.worktree() else {
        // Either way its record has all of its changes.
        if !item.is_open() || (copy.has_landed() && item.evidence().base.is_none()) {
            return diff_here(project, &item);
        }
        return Err(Error::refused(Code::BegunElsewhere, format!("{} is {}", item.id, copy.place))
            .hint(format!("run `{} diff {}`", copy.sprag_there(), item.id)));
    };
    let there = Project::in_worktree(&repo, &project.caller)?;
    let found = diff_here(&there, &item);
    there.take_warnings().into_iter().for_each(|warning| project.warn(warning));
    found
}

fn diff_here(project: &Project, item: &Item) -> Result<Diff> {
    let (paths, patch) = match item.parking().and_then(|parking| parking.diff) {
        Some(saved) => {
            let patch = project.workspace.read_diff(&saved)?;
            (git::files_in_patch(&patch)?.into_iter().map(|file| file.path).collect(), patch)
        }
        None => {
            let changes = own_changes(project, item)?;
            (changes.keys().cloned().collect(), project.workspace.patch_for_reading(&changes)?)
        }
    };
    Ok(Diff { slug: item.id.clone(), paths, diff: String::from_utf8_lossy(&patch).into_owned() })
}

/// The item's own lines: as they are now, or as it recorded them when it ended.
pub fn own_changes(project: &Project, item: &Item) -> Result<Changes> {
    let own = if item.is_open() && item.evidence().base.is_some() {
        project.checked_catalog()?;
        project.own_changes(item)?
    } else {
        project.workspace.recorded_own_changes(item)
    };
    if !own.mixed.is_empty() {
        let mixed = Vec::from_iter(&own.mixed);
        project.warn(format!("the diff of {} has lines of others too", text::some_of(&mixed, 5)));
    }
    Ok(own.changes)
}
