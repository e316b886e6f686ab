//! Keeps an agent at work while a person is away and has left a grant.

use crate::app::claims;
use crate::app::gates::{self, GRANT};
use crate::app::items::{self, Filter};
use crate::app::project::Project;
use crate::error::Result;
use crate::store::text;

/// Under a grant, what an agent that is about to stop could do instead: park the item that it
/// leaves unfinished, or start the next one. Nothing is said twice.
pub fn overnight_offer(project: &Project) -> Result<Option<String>> {
    if !gates::is_granted(project) {
        return Ok(None);
    }
    let mut edit = project.begin_edit()?;
    let Some(mut grant) =
        gates::live_grant(project).filter(|grant| grant.offered.len() < grant.budget)
    else {
        return Ok(None);
    };
    let ready = items::ready(project, &Filter::default())?.items;
    let Some(next) =
        ready.iter().map(|item| &item.summary).find(|item| !grant.offered.contains(&item.id))
    else {
        return Ok(None);
    };
    let current = claims::current_items(project)?
        .into_iter()
        .find(|item| !project.is_blocked(item).unwrap_or(false));
    let offer = match current {
        Some(item) if grant.advised.contains(&item.id) => return Ok(None),
        Some(item) => {
            grant.advised.push(item.id.clone());
            format!(
                "Nobody is here to ask. If {0} is stuck, run `sprag park {0} --question 'what you need to know'`, then `sprag start`.",
                item.id
            )
        }
        None => {
            grant.offered.push(next.id.clone());
            format!(
                "The user asked for work to go on. Next is {0} ({1}): run `sprag start {0}`.",
                next.id,
                text::clip(&next.title, 100)
            )
        }
    };
    edit.write_state(&project.repo.shared_dir(), GRANT, &grant)?;
    edit.commit()?;
    Ok(Some(offer))
}
