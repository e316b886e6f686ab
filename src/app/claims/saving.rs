//! Finds an item for a change and writes it back, keeping the index and its claim in step.

use super::elsewhere::{find_here, warn_of_older_copy};
use super::lease::renew_claim;
use super::spare;
use crate::app::project::Edit;
use crate::error::Result;
use crate::store::config::Layout;
use crate::work::claims::Claim;
use crate::work::fields::Status;
use crate::work::id::ItemId;
use crate::work::item::Item;
use crate::work::layout;

/// The item, for a change. Every file is checked first, so a duplicate ID is never written to.
pub fn find_locked(edit: &Edit<'_>, name: &str) -> Result<Item> {
    let project = edit.project;
    let item = project.checked_catalog().and_then(|_| find_here(project, name))?;
    renew_claim(edit, &item);
    Ok(item)
}

/// Writes the item, tells the index, and in the by-status layout moves it where it belongs.
pub fn save(edit: &mut Edit<'_>, item: &mut Item) -> Result<()> {
    let project = edit.project;
    if item.is_modified() {
        warn_of_older_copy(project, item);
        item.save(edit, project.now())?;
        project.catalog()?.reread(&[item.path()])?;
        spare::keep(edit, item)?;
    }
    refile(edit, item)
}

pub fn refile(edit: &mut Edit<'_>, item: &mut Item) -> Result<()> {
    let project = edit.project;
    if project.config.layout == Layout::Stable {
        return Ok(());
    }
    let status = if project.is_blocked(item)? { Status::Blocked } else { item.status() };
    let Some(moved) = layout::refile(&project.config, item.path(), &item.id, status) else {
        return Ok(());
    };
    edit.rename(&moved.from, &moved.to)?;
    project.catalog()?.reread(&[item.path(), &moved.path])?;
    item.doc.path = moved.path;
    let stored = project.claims().stored;
    if let Some(claim) = stored.get(&item.id)
        && claim.worktree == project.repo.root
    {
        stored.put(edit, &Claim { path: item.path().to_owned(), ..claim })?;
    }
    Ok(())
}

/// Moves each of these items whose blocked state has changed. Their text is not touched.
pub fn refile_all(edit: &mut Edit<'_>, ids: &[&ItemId]) -> Result<()> {
    let project = edit.project;
    if project.config.layout == Layout::ByStatus {
        for mut item in ids.iter().filter_map(|id| project.find(id).ok()) {
            refile(edit, &mut item)?;
        }
    }
    Ok(())
}
