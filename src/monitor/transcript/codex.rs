//! Codex's rollout file. Calls made from inside its `exec` script show only as completed items.

use serde_json::{Value, json};

use super::{Reader, Step, string, text_of};
use crate::store::patch::{self, FilePatch, Operation};

/// The tool whose input is a script that calls the others.
const SCRIPT_TOOL: &str = "exec";

pub(super) fn take(reader: &mut Reader, record: &Value) {
    let payload = &record["payload"];
    let id = string(&payload["call_id"]);
    match string(&payload["type"]) {
        "message" if payload["role"] == "assistant" => {
            reader.add_agent_words(&text_of(&payload["content"]))
        }
        "user_message" => reader.prompt(string(&payload["message"])),
        "agent_message" if payload.get("author").is_some() => take_agent_message(reader, payload),
        "function_call" => {
            let arguments: Value =
                serde_json::from_str(string(&payload["arguments"])).unwrap_or_default();
            if payload["name"] == "spawn_agent" {
                let task = Step::delegation(string(&arguments["message"]), "");
                reader.pending.insert(string(&arguments["task_name"]).to_owned(), task);
            }
            reader.call(id, string(&payload["name"]), arguments);
        }
        "custom_tool_call" if payload["name"] == SCRIPT_TOOL => {
            let script = string(&payload["input"]);
            let step = Step {
                tool: "apply_patch".into(),
                input: json!({ "input": script }),
                ..Step::default()
            };
            // A patch that does not apply leaves no item, only a failed script.
            if script.contains("tools.apply_patch(") {
                reader.pending.insert(id.to_owned(), step);
            }
        }
        "custom_tool_call" => {
            reader.call(id, string(&payload["name"]), json!({ "input": payload["input"] }))
        }
        "function_call_output" | "custom_tool_call_output" => {
            let output = text_of(&payload["output"]);
            if output.starts_with("Script completed") {
                reader.pending.remove(id);
            }
            let failed = output.starts_with("Script failed")
                || output.starts_with("apply_patch verification failed");
            reader.result(id, &output, failed);
        }
        "item_completed" => take_item(reader, &payload["item"]),
        _ => {}
    }
}

fn take_item(reader: &mut Reader, item: &Value) {
    let (tool, input, output) = match string(&item["type"]) {
        "UserMessage" => return reader.prompt(&text_of(&item["content"])),
        "CommandExecution" => {
            ("shell", json!({ "command": item["command"] }), &item["aggregated_output"])
        }
        "FileChange" => {
            ("apply_patch", json!({ "input": as_patch(&item["changes"]) }), &item["stdout"])
        }
        "McpToolCall" => {
            (string(&item["tool"]), item["arguments"].clone(), &item["result"]["content"])
        }
        _ => return,
    };
    // A direct call has the item's id, and must not be counted again when its output follows.
    let direct = reader.pending.remove(string(&item["id"]));
    let message = direct.map_or_else(|| std::mem::take(&mut reader.message), |call| call.message);
    reader.finish(Step {
        tool: tool.to_owned(),
        input,
        output: text_of(output),
        error: item["status"] == "failed",
        exit_code: item["exit_code"].as_i64(),
        message,
        prompted: false,
    });
}

/// A task on its way to a subagent, or the answer coming back.
fn take_agent_message(reader: &mut Reader, payload: &Value) {
    let text = text_of(&payload["content"]);
    let Some((header, words)) = text.split_once("Payload:") else { return };
    if header.contains("FINAL_ANSWER") {
        let task_name = string(&payload["author"]).rsplit('/').next().unwrap_or_default();
        reader.result(task_name, words.trim(), false);
    } else {
        reader.prompt(words.trim());
    }
}

/// The changes of a `FileChange` item as a patch, so that its step looks like a direct call's.
fn as_patch(changes: &Value) -> String {
    let mut files = Vec::new();
    for (path, change) in changes.as_object().into_iter().flatten() {
        let (operation, lines) = if let Some(diff) = change["unified_diff"].as_str() {
            (Operation::Update { move_to: None }, diff.lines().map(str::to_owned).collect())
        } else if change["type"] == "add" {
            let content = string(&change["content"]);
            (Operation::Add, content.lines().map(|line| format!("+{line}")).collect())
        } else {
            (Operation::Delete, Vec::new())
        };
        files.push(FilePatch { path: path.clone(), operation, lines });
    }
    patch::render(&files)
}
