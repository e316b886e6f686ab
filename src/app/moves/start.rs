//! `start`: which item the caller takes. `advance.rs` moves it.

use super::advance::advance;
use super::goal::Goal;
use super::transition::Transition;
use crate::app::claims::Claiming;
use crate::app::gates;
use crate::app::items::{self, Filter, NewItem};
use crate::app::project::Project;
use crate::error::{Code, Error, Result};

/// Claims the named item, or the best one that is ready.
pub fn start(
    project: &Project,
    name: Option<&str>,
    Starting { take, ahead }: Starting,
) -> Result<Transition> {
    let Some(name) = name else { return start_best(project).map_err(gates::with_gate) };
    let claiming = if take { Claiming::Take } else { Claiming::Named };
    advance(project, name, Goal::Start { claiming, ahead }).map_err(gates::with_gate)
}

/// `new --start`. If the start is refused, the item stays in the backlog and the error names it.
pub fn create_and_start(project: &Project, request: &NewItem) -> Result<Transition> {
    let item = items::create(project, request)?;
    let mut started = start(project, Some(&item.id), Starting::default()).map_err(|error| {
        let message = format!("{} was created but not started: {}", item.id, error.message);
        Error { message, ..error }.detail("item", items::view_of(project, &item).ok())
    })?;
    started.created.insert(0, started.item.summary.path.clone());
    Ok(started)
}

fn start_best(project: &Project) -> Result<Transition> {
    let mut last_refusal = None;
    for candidate in
        items::ready(project, &Filter { is_for_text: true, ..Filter::default() })?.items
    {
        if project.claims().live(&candidate.summary.id).is_some() {
            continue;
        }
        match advance(
            project,
            &candidate.summary.id,
            Goal::Start { claiming: Claiming::Free, ahead: false },
        ) {
            // Another caller got there between the listing and the lock.
            Err(error)
                if matches!(
                    error.code,
                    Code::Claimed | Code::Closed | Code::ClosedElsewhere | Code::Blocked
                ) => {}
            Err(error) if error.code == Code::UnknownNode => last_refusal = Some(error),
            outcome => return outcome,
        }
    }
    Err(last_refusal.unwrap_or_else(|| {
        Error::refused(Code::NothingReady, "no item is ready")
            .hint("run `sprag list` to see why, or `sprag new TITLE`")
    }))
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Starting {
    /// Take the item from whoever holds it.
    pub take: bool,
    /// Begin its documents although it is blocked.
    pub ahead: bool,
}
