//! Runs one tool call in the worktree that it is meant for, and words the result.

use std::path::PathBuf;

use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::{Map, Value};

use super::origin::Origin;
use super::tool::{DIR, Entry};
use crate::app::project::Project;
use crate::error::{Code, Error, Result};
use crate::store::progress::Silent;
use crate::store::repo::Repo;
use crate::store::text;

/// A refusal is a tool's result and no protocol error, so that the model reads it.
pub fn answer(entry: &Entry, origin: Origin, mut arguments: Map<String, Value>) -> CallToolResult {
    let (folder, caller) = origin.resolve();
    let dir = arguments.shift_remove(DIR);
    let folder = worktree(folder, dir.as_ref());
    let is_found = folder.is_ok();
    let mut lines = Vec::new();
    let outcome = folder.and_then(|folder| {
        let project = Project::open(&folder, caller, Box::new(Silent))?;
        let outcome = (entry.call)(&project, arguments.into());
        for warning in project.take_warnings() {
            lines.push(format!("warning: {warning}"));
        }
        outcome
    });
    let result = if outcome.is_ok() { CallToolResult::success } else { CallToolResult::error };
    match outcome {
        Ok(text) => lines.push(text),
        Err(error) => {
            lines.push(error.message);
            lines.extend(error.hint.map(|hint| format!("hint: {hint}")));
        }
    }
    let names_next_call = lines.last().is_some_and(|last| last.contains("run `sprag "));
    if is_found
        && names_next_call
        && let Some(Value::String(dir)) = dir
    {
        lines.push(format!("Give `dir: {dir}` again."));
    }
    result(vec![ContentBlock::text(text::printable(lines.join("\n").trim_end()))])
}

/// The folder that `dir` names, which must be a worktree of the repository that the server is for.
fn worktree(own: PathBuf, dir: Option<&Value>) -> Result<PathBuf> {
    let refuse = |why: String| {
        Error::input(Code::Usage, why).hint("give as `dir` a path that `git worktree list` shows")
    };
    let dir = match dir {
        None | Some(Value::Null) => return Ok(own),
        Some(Value::String(dir)) => dir,
        Some(_) => return Err(refuse("`dir` is not a path".into())),
    };
    let here = Repo::discover(&own)?;
    let there = Repo::discover(&here.root.join(dir))
        .ok()
        .filter(|there| there.common_dir == here.common_dir);
    there.map(|there| there.root).ok_or_else(|| {
        refuse(format!("{} is no worktree of this repository", text::clip(dir, 200)))
    })
}
