//! TOUR

use super::elsewhere::warn_of_older_copy;
use super::lease::renew_claim;
use crate::app::project::Project;
use crate::error::Result;
use crate::store::lock::Lock;
use crate::work::fields::Status;
use crate::work::item::Item;
use crate::work::layout;

/// The item, for a change. Every file is checked first, so a duplicate ID is never written to.
pub fn find_locked(project: &Project, lock: &Lock, name: &str) -> Result<Item> {
    let item = project.checked_catalog().and_then(|_| project.find(name))?;
    renew_claim(project, lock, &item);
    Ok(item)
}

/// Writes the item, tells the index, and in the by-status layout moves it where it belongs.
pub fn save(project: &Project, lock: &Lock, item: &mut Item) -> Result<()> {
    if item.is_modified() {
        warn_of_older_copy(project, item);
        item.save(&project.repo, project.now())?;
        project.catalog()?.reread(&[item.path()])?;
    }
    refile(project, lock, item)
}

pub fn refile(project: &Project, _lock: &Lock, item: &mut Item) -> Result<()> {
    if project.config.layout == crate::store::config::Layout::Stable {
        return Ok(());
    }
    let status = if project.is_blocked(item)? { Status::Blocked } else { item.status() };
    let Some(moved) = layout::refile(&project.config, item.path(), &item.id, status) else {
        return Ok(());
    };
    project.repo.rename(&moved.from, &moved.to)?;
    project.catalog()?.reread(&[item.path(), &moved.path])?;
    item.doc.path = moved.path;
    match project.claims().stored.get(&item.id).filter(|claim| claim.worktree == project.repo.root)
    {
        Some(claim) => project
            .claims()
            .stored
            .put(&crate::work::claims::Claim { path: item.path().to_owned(), ..claim })
            .map(drop),
        None => Ok(()),
    }
}

/// Moves each of these items whose blocked state has changed. Their text is not touched.
pub fn refile_all(project: &Project, lock: &Lock, ids: &[impl AsRef<str>]) -> Result<()> {
    if project.config.layout == crate::store::config::Layout::ByStatus {
        for mut item in ids.iter().filter_map(|id| project.find(id.as_ref()).ok()) {
            refile(project, lock, &mut item)?;
        }
    }
    Ok(())
}
