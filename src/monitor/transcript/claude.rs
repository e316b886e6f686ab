//! Claude Code's transcript: messages whose content is a list of typed blocks.

use serde_json::Value;

use super::{Reader, string, text_of};

pub(super) fn take(reader: &mut Reader, record: &Value) {
    let content = &record["message"]["content"];
    let blocks = content.as_array().map(Vec::as_slice).unwrap_or_default();
    match string(&record["type"]) {
        "assistant" => {
            reader.add_agent_words(&text_of(content));
            for call in blocks.iter().filter(|block| block["type"] == "tool_use") {
                reader.call(string(&call["id"]), string(&call["name"]), call["input"].clone());
            }
        }
        "user" if blocks.iter().any(|block| block["type"] == "tool_result") => {
            // A subagent's own words are kept apart from the notes added for its parent.
            let answer = Some(&record["toolUseResult"]).filter(|r| r.get("agentId").is_some());
            for result in blocks {
                let content = answer.and_then(|a| a.get("content")).unwrap_or(&result["content"]);
                reader.result(
                    string(&result["tool_use_id"]),
                    &text_of(content),
                    result["is_error"] == true,
                );
            }
        }
        "user" if record["isMeta"] != true => reader.prompt(&text_of(content)),
        _ => {}
    }
}
