//! Gemini CLI's session file: a message is written again each time one of its calls moves on.

use serde_json::Value;

use super::{Reader, string, text_of};

pub(super) fn take(reader: &mut Reader, record: &Value) {
    let words = text_of(&record["content"]);
    let is_new = !words.is_empty() && reader.seen_ids.insert(string(&record["id"]).to_owned());
    match string(&record["type"]) {
        "user" if is_new => reader.prompt(&words),
        "gemini" => {
            if is_new {
                reader.add_agent_words(&words);
            }
            for call in record["toolCalls"].as_array().into_iter().flatten() {
                take_call(reader, call);
            }
        }
        _ => {}
    }
}

fn take_call(reader: &mut Reader, call: &Value) {
    let id = string(&call["id"]);
    let response = &call["result"][0]["functionResponse"]["response"];
    if response.is_object() && reader.seen_ids.insert(id.to_owned()) {
        let error = response.get("error");
        reader.call(id, string(&call["name"]), call["args"].clone());
        reader.result(id, &text_of(error.unwrap_or(&response["output"])), error.is_some());
    }
}
