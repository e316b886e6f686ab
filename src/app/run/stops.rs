//! A person's wish to stop a run or one of its sessions, left as a file that the run looks for.

use std::path::Path;

use super::live::{State, live};
use super::shared::{Run, state_folder};
use crate::app::project::Project;
use crate::error::{Code, Error, Result};
use crate::store::state;
use crate::work::id::ItemId;

const FOLDER: &str = "stops";
/// No item's ID starts like this.
const WHOLE_RUN: &str = "stops/_run";

/// Stops the session of an item, which then waits for the next run; with none, the run, as Ctrl-C does.
pub fn stop(project: &Project, item: Option<&ItemId>) -> Result<()> {
    project.require_person("stop a run", "sprag serve")?;
    let Some(live) = live(&project.repo).filter(|live| live.state == State::Running) else {
        return Err(Error::refused(Code::RunStopped, "no run is at work"));
    };
    let file = match item {
        None => WHOLE_RUN.to_owned(),
        Some(id) if live.jobs.contains_key(id) => file_of(id),
        Some(id) => return Err(Error::refused(Code::RunStopped, format!("{id} has no session"))),
    };
    state::write(&state_folder(&project.repo), &file, &true)
}

/// Stops the session that the item may have.
pub fn stop_any_session(project: &Project, id: &ItemId) -> Result<()> {
    state::write(&state_folder(&project.repo), &file_of(id), &true)
}

pub fn is_asked_for(run: &Run<'_>, id: &ItemId) -> bool {
    run.state().join(file_of(id)).exists()
}

pub fn take_stop_of_run(folder: &Path) -> bool {
    std::fs::remove_file(folder.join(WHOLE_RUN)).is_ok()
}

/// A stop is for the run that was at work then.
pub fn forget_all(folder: &Path) {
    let _ = std::fs::remove_dir_all(folder.join(FOLDER));
}

fn file_of(id: &ItemId) -> String {
    format!("{FOLDER}/{}", id.file_name())
}
