//! One tool call: what it would write, and what came of it.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use serde_json::Value;

use super::{patch, shell};
use crate::app::guard::{Attempt, Effect, Reach, Write};
use crate::monitor::steps::Step;
use crate::monitor::transcript::text_of;

const SHELLS: [&str; 4] = ["Bash", "run_shell_command", "shell", "exec_command"];

pub struct Call<'a> {
    /// The event, or one entry of a batch.
    payload: &'a Value,
    pub tool: &'a str,
    input: &'a Value,
}

impl<'a> Call<'a> {
    pub fn of(payload: &'a Value) -> Self {
        let tool = payload["tool_name"].as_str().unwrap_or_default();
        Self { payload, tool, input: &payload["tool_input"] }
    }

    fn argument(&self, names: &[&str]) -> Option<&'a str> {
        names.iter().find_map(|name| self.input[*name].as_str())
    }

    pub fn is_shell(&self) -> bool {
        SHELLS.contains(&self.tool)
    }

    /// What the call does to files, as far as its arguments show.
    pub fn attempt(&self, cwd: &Path) -> Attempt {
        let file = |effect: Effect| {
            let path = self.argument(&["file_path", "notebook_path"]);
            Attempt::of(path.map(|path| Write::new(cwd.join(path), effect)).into_iter().collect())
        };
        match self.tool {
            _ if self.payload["tool_target_is_remote"] == true => Attempt::default(),
            "Write" | "write_file" => {
                file(self.argument(&["content"]).map_or_else(Effect::unknown, Effect::whole))
            }
            "Edit" | "replace" => file(replacements(vec![self.input.clone()])),
            "MultiEdit" => {
                file(replacements(self.input["edits"].as_array().cloned().unwrap_or_default()))
            }
            "NotebookEdit" => file(Effect::unknown()),
            "apply_patch" => {
                let text = self.argument(&["command", "input", "patch"]).or(self.input.as_str());
                Attempt::of(patch::writes(text.unwrap_or_default(), cwd))
            }
            _ if self.is_shell() => {
                let folder = self.argument(&["dir_path", "workdir"]).unwrap_or(".");
                shell::attempt(&self.command(), &cwd.join(folder))
            }
            tool if tool.starts_with("mcp__sprag__") || tool.starts_with("mcp_sprag_") => {
                Attempt::default()
            }
            tool if tool.starts_with("mcp_") || tool == "PowerShell" => {
                Attempt { reach: Reach::Anything, ..Attempt::default() }
            }
            _ => Attempt::default(),
        }
    }

    fn command(&self) -> String {
        match self.input["command"].as_array() {
            Some(words) => {
                let words = words.iter().filter_map(Value::as_str);
                words.map(crate::store::text::shell_quote).collect::<Vec<_>>().join(" ")
            }
            None => self.argument(&["command", "cmd"]).unwrap_or_default().to_owned(),
        }
    }

    /// The subagent that this call hands work to.
    pub fn subagent(&self) -> Option<&'a str> {
        match self.tool {
            "Agent" | "Task" => self.argument(&["subagent_type"]),
            "invoke_agent" => self.argument(&["agent_name"]),
            tool if tool.ends_with("spawn_agent") => self.argument(&["agent_type", "task_name"]),
            _ => None,
        }
    }

    /// The finished call as the monitor reads it.
    pub fn step(&self) -> Step {
        let (response, failure) = (&self.payload["tool_response"], self.payload["error"].as_str());
        let parts = ["llmContent", "stdout", "stderr", "content"].map(|key| &response[key]);
        let parts = parts.into_iter().chain([response, &response["file"]["content"]]).map(text_of);
        let mut shown: Vec<String> = parts.filter(|part| !part.is_empty()).collect();
        // A subagent started in the background has no answer yet, which is not an empty one.
        let status = response["status"].as_str().filter(|status| *status != "completed");
        shown.extend(status.map(str::to_owned));
        let step = Step {
            tool: self.tool.to_owned(),
            input: self.input.clone(),
            error: failure.is_some() || !response["error"].is_null(),
            ..Step::default()
        };
        let step = step.answered(failure.unwrap_or(&shown.join("\n")));
        // The clients that answer with an object mention an exit code only when it is not zero.
        let unsaid = (self.is_shell() && response.is_object() && !step.error).then_some(0);
        Step {
            exit_code: step.exit_code.or(unsaid).or_else(|| self.exit_code_in_rollout()),
            ..step
        }
    }

    /// Codex leaves a command's exit code out of the event, and writes it to its session file.
    fn exit_code_in_rollout(&self) -> Option<i64> {
        const TAIL_BYTES: u64 = 256 << 10;
        let is_codex_shell = self.is_shell() && self.payload["tool_response"].is_string();
        let id = self.payload["tool_use_id"].as_str().filter(|_| is_codex_shell)?;
        let path = Path::new(self.payload["transcript_path"].as_str()?);
        let length = path.metadata().ok().filter(|metadata| metadata.is_file())?.len();
        let (mut file, mut tail) = (File::open(path).ok()?, Vec::new());
        file.seek(SeekFrom::Start(length.saturating_sub(TAIL_BYTES))).ok()?;
        file.take(TAIL_BYTES).read_to_end(&mut tail).ok()?;
        String::from_utf8_lossy(&tail).lines().rev().filter(|l| l.contains(id)).find_map(|line| {
            let item = serde_json::from_str::<Value>(line).ok()?["payload"]["item"].clone();
            item["exit_code"].as_i64().filter(|_| item["id"] == id)
        })
    }
}

/// Text replacements, made in order. The result is unknown if one finds nothing to replace.
fn replacements(edits: Vec<Value>) -> Effect {
    let clue = edits.iter().flat_map(|edit| edit["new_string"].as_str()).collect();
    Effect::rewrite(clue, move |before| {
        edits.iter().try_fold(before.replace("\r\n", "\n"), |text, edit| {
            let [old, new] = ["old_string", "new_string"]
                .map(|key| edit[key].as_str().map(|text| text.replace("\r\n", "\n")));
            let (old, new) = (old?, new?);
            let is_all = edit["replace_all"] == true
                || edit["allow_multiple"] == true
                || edit["expected_replacements"].as_u64() > Some(1);
            match old.as_str() {
                "" => text.is_empty().then_some(new),
                _ if !text.contains(&old) => None,
                _ if is_all => Some(text.replace(&old, &new)),
                _ => Some(text.replacen(&old, &new, 1)),
            }
        })
    })
}
