//! GitHub Copilot CLI. It runs Claude Code's hooks beside its own, with its own payloads.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Value, json};

use super::headless::{Headless, last_of, text_of};
use super::markers::{Markers, variable};
use super::meter::{Meter, sum_of};
use super::payload::{self, copy_field};
use super::replies::{self, Replies};
use super::terms::{Audience, Entry, McpCalls, Moment, Replacement, Subagents, Switch, Tool};
use super::wiring::hooks::{self, HookFile};
use super::wiring::parse;
use super::{Client, folder_in, user_home};
use crate::store::repo::Repo;

pub static CLIENT: Client = Client {
    name: "copilot",
    title: "Copilot CLI",

    markers: Markers {
        // The last is that of the agent in VS Code.
        shell: &["COPILOT_CLI", "COPILOT_AGENT_SESSION_ID", "COPILOT_AGENT"],
        shared: &[],
        session: &["COPILOT_AGENT_SESSION_ID"],
    },
    shell_knows_session: true,
    worker_outlives_shell: || true,
    project_variable: None,
    remote_obstacle: || None,

    events: EVENTS,
    hook_file: HookFile {
        handler: |name| json!({"type": "command", "bash": hooks::for_sh(name), "powershell": hooks::for_powershell(name)}),
        timeout: ("timeoutSec", 30),
        is_flat: true,
    },
    also_runs_hooks_of: Some("claude"),
    has_sent,
    to_shared_form,
    payloads: payload::PLAIN,
    replies: Replies {
        denial: |reason| json!({"permissionDecision": "deny", "permissionDecisionReason": reason}),
        context: |_, text| json!({"additionalContext": text}),
        ..replies::SHARED
    },
    tools: &[
        ("Bash", Tool::Shell { command: &["command"], folder: &[], waits: true }),
        ("powershell", Tool::Unforeseen),
        ("write_bash", Tool::Unforeseen),
        ("Write", Tool::Write { path: &["path"], content: &["file_text"] }),
        ("Edit", Tool::Replace(EDIT)),
        ("apply_patch", Tool::Patch { text: &["patch", "input"] }),
        (
            "Agent",
            Tool::Delegate { subagent: &["agent_type"], task: Some("prompt"), is_its_end: false },
        ),
        ("mcp__sprag__*", Tool::Sprag),
        ("mcp__*", Tool::Unforeseen),
    ],
    locate: |cwd, path| cwd.join(path),
    has_transcript_reader: false,
    headless: Headless {
        // Without all paths it refuses any command that names one outside the worktree.
        worker: "copilot --output-format json --trust-folder --allow-all-tools --allow-all-paths --no-ask-user",
        read_line,
        counts_in_transcript: true,
        // A denial outranks any permission in the user's own settings.
        read_only: "copilot --output-format json --available-tools=view,grep,rg,glob \
                    --deny-tool=write --deny-tool=shell --no-ask-user",
        read_only_policy: "",
        model_flag: "--model",
        answer,
    },
    mcp_calls: McpCalls::PLAIN,

    settings: &[
        (".github/hooks/sprag.json", Entry::Hooks, Audience::All),
        (".mcp.json", Entry::McpJsonHiding(".github/mcp.json"), Audience::All),
    ],
    off_switches: &[Switch { keys: &["disableAllHooks"], off: true }],
    switch_files: &[
        ".github/hooks/sprag.json",
        ".github/copilot/settings.local.json",
        ".github/copilot/settings.json",
        ".claude/settings.local.json",
        ".claude/settings.json",
    ],
    instruction_files: &["AGENTS.md", "CLAUDE.md", ".github/copilot-instructions.md"],
    instructions_override: None,
    subagents: Subagents {
        folder: ".github/agents",
        extension: "agent.md",
        render: |asset| asset.markdown(""),
    },
    skills_folder: ".github/skills",

    home,
    user_hooks: ".copilot/settings.json",
    lacks_trust,
    consent: "trust this folder; until then Copilot skips its hooks and MCP servers without a word",
    add_mcp_by_hand: "run `copilot mcp add sprag -- sprag mcp`",
    subfolder_warning: None,
};

/// Under these names, and not its own in camel case, its payloads say which event they are.
const EVENTS: &[(&str, Moment)] = &[
    ("SessionStart", Moment::SessionStart),
    ("UserPromptSubmit", Moment::Prompt),
    ("PreToolUse", Moment::BeforeTool),
    ("PostToolUse", Moment::AfterTool),
    ("PostToolUseFailure", Moment::AfterTool),
    ("SubagentStart", Moment::SubagentStart),
    ("SubagentStop", Moment::SubagentStop),
    ("Stop", Moment::Stop),
    ("SessionEnd", Moment::SessionEnd),
];

const EDIT: Replacement = Replacement {
    path: &["path"],
    list: None,
    old: "old_str",
    new: "new_str",
    is_for_all: |_| false,
    searches: false,
};

const TRANSCRIPT: &str = "events.jsonl";

/// Its marker alone would not do, since a client that it starts inherits that. Such a client
/// names a transcript of its own in every event.
fn has_sent(event: &Value) -> bool {
    let is_own_event = match event["hook_event_name"].as_str() {
        Some(name) => EVENTS.iter().any(|(own, _)| *own == name),
        None => event["agentName"].is_string(),
    };
    let transcript = event["transcript_path"].as_str();
    is_own_event
        && transcript.is_none_or(|path| path.ends_with(TRANSCRIPT))
        && (event.get("timestamp").is_some() || variable("COPILOT_CLI").is_some())
}

fn to_shared_form(event: &mut Value) {
    if event["hook_event_name"].is_null() && event["agentName"].is_string() {
        event["hook_event_name"] = "SubagentStart".into();
        copy_field(event, "agent_id", "agent_session_id");
    }
    // A subagent has a session of its own, with its own prompt and stop.
    let is_subagents = event["parent_agent_id"].is_string();
    copy_field(event, "parent_agent_id", "session_id");
    match text_of(&event["hook_event_name"]).as_str() {
        "UserPromptSubmit" | "Stop" if is_subagents => event["hook_event_name"] = "".into(),
        "Stop" => add_turn_end(event),
        "SessionStart" => {
            let folder = home().join("session-state").join(text_of(&event["session_id"]));
            event["transcript_path"] = folder.join(TRANSCRIPT).to_string_lossy().into();
        }
        _ => {}
    }

    if event["tool_name"] == "Edit" {
        tell_editors_apart(event);
    }
    payload::name_mcp_tool(event, '-');
    if let Some(shown) = event["tool_result"]["text_result_for_llm"].as_str() {
        event["tool_response"] = with_plain_exit_code(shown).into();
    }
}

/// Three tools go by the name `Edit`: its own, `apply_patch`, and `str_replace_editor`, which also
/// reads and creates files.
fn tell_editors_apart(call: &mut Value) {
    if call["tool_input"].is_string() {
        call["tool_name"] = "apply_patch".into();
        call["tool_input"] = json!({"patch": call["tool_input"]});
    } else if call["tool_input"]["command"] == "view" {
        call["tool_name"] = "Read".into();
    } else if call["tool_input"]["command"] == "create" {
        call["tool_name"] = "Write".into();
    }
}

/// A command's output ends as `<shellId: 7 completed with exit code 1>`, with a new ID each time.
fn with_plain_exit_code(shown: &str) -> String {
    let parts = shown.rsplit_once("<shellId: ").and_then(|(output, ending)| {
        Some((output, ending.split_once(" with exit code ")?.1.strip_suffix('>')?))
    });
    match parts {
        Some((output, code)) => format!("{}\nExit code {code}", output.trim_end()),
        None => shown.to_owned(),
    }
}

/// Only the transcript has the last words and the mode, and it is written a moment after the event.
/// After a quick first turn it does not even exist yet.
fn add_turn_end(stop: &mut Value) {
    const TRIES: usize = 40;
    const TAIL_BYTES: u64 = 4 << 20;
    if stop["transcript_path"].is_null() {
        return;
    }
    for _ in 0..TRIES {
        let mut records = payload::latest_records(stop, "", TAIL_BYTES).unwrap_or_default();
        records.retain(|record| record["agentId"].is_null());
        let mode = records.iter().find_map(|record| match record["type"].as_str()? {
            "session.mode_changed" => record["data"]["newMode"].as_str(),
            "user.message" => record["data"]["agentMode"].as_str(),
            _ => None,
        });
        if mode == Some("plan") {
            return payload::mark_as_planning(stop);
        }
        let latest = records.iter().find(|record| {
            let kinds = ["user.message", "assistant.turn_start", "assistant.message"];
            kinds.iter().any(|kind| record["type"] == *kind)
        });
        if let Some(record) = latest
            && record["type"] == "assistant.message"
            && record["data"]["toolRequests"][0].is_null()
        {
            stop["last_assistant_message"] = record["data"]["content"].clone();
            return;
        }
        std::thread::sleep(Duration::from_millis(50));
    }
}

fn home() -> PathBuf {
    folder_in("COPILOT_HOME").unwrap_or_else(|| user_home().join(".copilot"))
}

/// The main worktree's trust covers a linked one.
fn lacks_trust(repo: &Repo) -> bool {
    let Some(config) = parse::file(&home().join("config.json")) else { return false };
    let trusted = config["trustedFolders"].as_array().into_iter().flatten();
    let covers =
        |folder: &Path| repo.root.starts_with(folder) || repo.common_dir.starts_with(folder);
    !trusted.filter_map(Value::as_str).map(Path::new).any(covers)
}

fn read_line(line: &Value, meter: &mut Meter) {
    let data = &line["data"];
    match line["type"].as_str().unwrap_or_default() {
        // The input includes what was cached.
        "session.usage_record" => meter
            .count_request(&line["id"], sum_of(&data["usage"], &["inputTokens", "outputTokens"])),
        "tool.execution_start" => meter.act(&data["toolName"], &data["arguments"]),
        // A subagent may fail, as on a model that the account lacks, while the session goes on.
        "session.error" if line["agentId"].is_null() => {
            let implied_status = match data["errorType"].as_str() {
                Some("authentication" | "authorization") => Some(401),
                Some("rate_limit") => Some(429),
                _ => None,
            };
            meter.fail(data["statusCode"].as_u64().or(implied_status), &text_of(&data["message"]));
        }
        _ => {}
    }
}

fn answer(lines: &[Value]) -> Result<String, String> {
    if last_of(lines, "result")?["exitCode"] != 0 {
        return Err(text_of(&last_of(lines, "session.error")?["data"]["message"]));
    }
    let said =
        lines.iter().rfind(|it| it["type"] == "assistant.message" && it["agentId"].is_null());
    Ok(said.map(|line| text_of(&line["data"]["content"])).unwrap_or_default())
}
