//! A note made before a call that may write anywhere, by which `after_tool` tells what the call did.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::app::gates;
use crate::app::project::Project;
use crate::clients::wiring::watched;
use crate::error::Result;
use crate::store::{state, text};

/// How things stood before a call that may write anywhere.
#[derive(Debug, Serialize, Deserialize)]
pub struct ToolStart {
    /// By the system's clock, to compare with files' times.
    pub at: Timestamp,
    pub settings: BTreeMap<String, String>,
}

pub fn note_tool_start(project: &Project) -> Result<()> {
    let digests =
        watched::paths().map(|path| (path.to_owned(), gates::settings_digest(project, path)));
    let start = ToolStart { at: Timestamp::now(), settings: digests.collect() };
    state::write(&project.repo.local_dir(), &tool_start_file(project), &start)
}

pub fn take_tool_start(project: &Project) -> Option<ToolStart> {
    let local = project.repo.local_dir();
    let name = tool_start_file(project);
    let start = state::read(&local, &name)?;
    state::remove(&local, &name).ok().and(start)
}

fn tool_start_file(project: &Project) -> String {
    format!("guard/call-{}.json", text::digest(project.caller.session().unwrap_or_default()))
}
