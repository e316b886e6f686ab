//! Gives a new item its ID.

use crate::app::project::Edit;
use crate::error::{Code, Error, Result};
use crate::store::config::IdStyle;
use crate::store::{state, text};
use crate::work::id::ItemId;
use crate::work::numbering;

pub fn new_id(edit: &mut Edit<'_>, wanted: Option<&str>) -> Result<ItemId> {
    let project = edit.project;
    let catalog = project.catalog()?;
    let Some(id) = wanted else {
        if project.config.ids == IdStyle::Sequential {
            return next_numbered_id(edit, &project.config.id_prefix);
        }
        loop {
            let id = ItemId::new(format!("{}-{}", project.config.id_prefix, text::random_suffix()));
            if catalog.paths_of(&id)?.is_empty() {
                return Ok(id);
            }
        }
    };
    if !ItemId::is_valid(id) {
        return Err(Error::input(
            Code::BadValue,
            format!("`{}` cannot be an ID", text::clip(id, 80)),
        )
        .hint("use letters, digits, `-`, `_` and `.`, as in W-12"));
    }
    let id = ItemId::new(id);
    match catalog.paths_of(&id)?.first() {
        Some(path) => Err(Error::refused(Code::DuplicateId, format!("{id} is taken by {path}"))
            .hint("give another `--id`, or none")),
        None => Ok(id),
    }
}

/// One past the highest number that any worktree has given out, padded like the highest here.
pub fn next_numbered_id(edit: &mut Edit<'_>, id_prefix: &str) -> Result<ItemId> {
    let project = edit.project;
    let (highest, width) =
        numbering::highest(&project.catalog()?.ids()?, id_prefix).unwrap_or((0, 1));
    let counter = format!("numbers/{}.json", id_prefix.to_lowercase());
    let number = state::read::<u64>(&project.repo.shared_dir(), &counter)
        .unwrap_or(0)
        .max(highest.into())
        .saturating_add(1);
    if edit.write_state(&project.repo.shared_dir(), &counter, &number).is_err() {
        project
            .warn("other worktrees cannot be told of this number; `sprag audit` finds a collision");
    }
    Ok(ItemId::new(format!("{id_prefix}-{number:0width$}")))
}
