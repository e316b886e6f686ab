//! Reads a recorded run as steps: sprag's own format, or a client's transcript.
//!
//! Start with [`read`]. It recognises each line by its shape and hands it to `claude`, `codex` or
//! `gemini`, which tell the `Reader` here of calls, results and messages. A line that cannot be read
//! is counted and passed over.

mod claude;
mod codex;
mod gemini;

use std::collections::{HashMap, HashSet};
use std::io::{self, BufRead};

use serde_json::Value;

use super::steps::Step;
use crate::store::text::without_bom;

/// What could not be read of a recording.
#[derive(Debug, Default, PartialEq)]
pub struct UnreadableLines {
    pub lines: usize,
    pub first_line: usize,
}

/// Hands each step of a recording to `each`, in order.
pub fn read(mut source: impl BufRead, mut each: impl FnMut(Step)) -> io::Result<UnreadableLines> {
    let mut reader = Reader::default();
    let mut damage = UnreadableLines::default();
    let mut bytes = Vec::new();
    for number in 1.. {
        bytes.clear();
        if source.read_until(b'\n', &mut bytes)? == 0 {
            break;
        }
        let line = String::from_utf8_lossy(&bytes);
        let line = without_bom(&line).trim();
        let record = serde_json::from_str::<Value>(line).ok().filter(Value::is_object);
        if let Some(record) = record {
            reader.take(&record);
        } else if !line.is_empty() {
            damage.lines += 1;
            damage.first_line = if damage.lines == 1 { number } else { damage.first_line };
        }
        reader.ready.drain(..).for_each(&mut each);
    }
    reader.end_turn();
    reader.ready.drain(..).for_each(&mut each);
    Ok(damage)
}

/// The task that opens a subagent's transcript, as far as its first lines show it.
pub fn opening_prompt(source: impl BufRead) -> Option<String> {
    const LINES: usize = 40;
    let mut reader = Reader::default();
    for line in source.lines().take(LINES).map_while(Result::ok) {
        reader.take(&serde_json::from_str(&line).unwrap_or_default());
        if reader.last_prompt.is_some() {
            break;
        }
    }
    reader.last_prompt
}

/// Pairs calls with their results, and gives each the words said before it.
#[derive(Default)]
struct Reader {
    ready: Vec<Step>,
    /// Calls that await their result, by id.
    pending: HashMap<String, Step>,
    /// Ids already taken, for a client that writes a record again as it grows.
    seen_ids: HashSet<String>,
    message: String,
    prompted: bool,
    last_prompt: Option<String>,
}

impl Reader {
    fn take(&mut self, record: &Value) {
        if record.get("tool").is_some() {
            self.ready.push(plain_step(record));
        } else if let Some(steps) = record["steps"].as_array() {
            self.ready.extend(steps.iter().map(plain_step));
        } else if record["payload"].is_object() {
            codex::take(self, record);
        } else if record["message"].is_object() {
            claude::take(self, record);
        } else {
            gemini::take(self, record);
        }
    }

    fn call(&mut self, id: &str, tool: &str, input: Value) {
        let message = std::mem::take(&mut self.message);
        self.pending
            .insert(id.to_owned(), Step { tool: tool.into(), input, message, ..Step::default() });
    }

    fn result(&mut self, id: &str, output: &str, error: bool) {
        if let Some(call) = self.pending.remove(id) {
            self.finish(Step { error, ..call }.answered(output));
        }
    }

    fn finish(&mut self, step: Step) {
        self.ready.push(Step { prompted: std::mem::take(&mut self.prompted), ..step });
    }

    fn add_agent_words(&mut self, words: &str) {
        if !words.is_empty() {
            self.message.extend([words, "\n"]);
        }
    }

    fn prompt(&mut self, words: &str) {
        self.end_turn();
        self.prompted = true;
        self.last_prompt = Some(words.to_owned());
    }

    /// Words that no call followed are a step of their own.
    fn end_turn(&mut self) {
        let message = std::mem::take(&mut self.message);
        if !message.is_empty() {
            self.finish(Step { message, ..Step::default() });
        }
    }
}

fn plain_step(record: &Value) -> Step {
    Step {
        tool: string(&record["tool"]).to_owned(),
        input: record["input"].clone(),
        output: text_of(&record["output"]),
        error: record["error"] == true,
        message: text_of(&record["message"]),
        exit_code: record["exit_code"].as_i64(),
        prompted: record["prompted"] == true,
    }
}

fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The text of a string, or of a list of `{text}` parts.
pub fn text_of(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(parts) => {
            let texts: Vec<&str> = parts.iter().filter_map(|part| part["text"].as_str()).collect();
            texts.join("\n")
        }
        _ => String::new(),
    }
}

impl Step {
    /// Sets the output to what a client showed its model, less the client's own wrapping.
    ///
    /// The wrapping holds process ids and times, which would make every result look new.
    pub fn answered(mut self, shown: &str) -> Self {
        const EXIT_PREFIXES: &[&str] =
            &["Exit code ", "Exit Code: ", "Exit code: ", "Process exited with code "];
        const WRAPPING: &[&str] = &[
            "<untrusted_context>",
            "</untrusted_context>",
            "Process Group PGID:",
            "Chunk ID:",
            "Wall time",
            "Original token count:",
            "Output: (empty)",
            "(Bash completed with no output)",
            "Script failed",
            "Script completed",
            "Script error:",
            "Termination Reason:",
            "agentId:",
        ];
        self.error |= shown.starts_with("<tool_use_error>");
        let shown =
            shown.trim_start_matches("<tool_use_error>").trim_end_matches("</tool_use_error>");
        let mut kept = Vec::new();
        for line in shown.lines().filter(|line| !WRAPPING.iter().any(|mark| line.starts_with(mark)))
        {
            let code =
                EXIT_PREFIXES.iter().find_map(|prefix| line.strip_prefix(prefix)?.parse().ok());
            match code {
                Some(code) => self.exit_code = Some(code),
                None if kept.is_empty() => {
                    kept.push(line.trim_start_matches("Output:").trim_start())
                }
                None => kept.push(line),
            }
        }
        self.output = kept.join("\n");
        if let Some((_, answer)) = self.output.split_once("' finished.\nResult:\n") {
            self.output = answer.to_owned();
        }
        self
    }
}
