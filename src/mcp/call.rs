//! Runs one tool call in the worktree that it is meant for, and words the result.

use std::path::PathBuf;

use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::{Map, Value};

use super::answer::strings_in;
use super::hints;
use super::origin::Origin;
use super::tool::{DIR, Entry};
use crate::app::claims::spare;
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
    let found_dir = dir.as_ref().and_then(Value::as_str).filter(|_| folder.is_ok());
    let arguments = Value::Object(arguments);
    let mut quoted = strings_in(&arguments);
    let mut lines = Vec::new();
    let outcome = folder.and_then(|folder| {
        let project = Project::open(&folder, caller, Box::new(Silent))?;
        spare::restore_if_erased(&project)?;
        let outcome = (entry.call)(&project, arguments);
        for warning in project.take_warnings() {
            lines.push(format!("warning: {warning}"));
        }
        outcome
    });
    let is_done = outcome.as_ref().is_ok_and(|answer| !answer.is_refusal);
    let result = if is_done { CallToolResult::success } else { CallToolResult::error };
    match outcome {
        Ok(answer) => {
            lines.push(answer.text);
            quoted.extend(answer.quoted);
        }
        Err(error) => {
            lines.push(error.message);
            lines.extend(error.hint.map(|hint| format!("hint: {hint}")));
        }
    }
    let reworded = hints::for_tools(&lines.join("\n"), &quoted, found_dir);
    result(vec![ContentBlock::text(text::printable(reworded.trim_end()))])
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
