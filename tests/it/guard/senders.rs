//! The clients that run Claude Code's hooks beside their own, with their own payloads and replies.

use serde_json::{Value, json};

use crate::env::{SPRAG, TestEnv};

/// The reply of the hook command that names `hook`; null for none.
#[track_caller]
fn send(env: &TestEnv, hook: &str, payload: &Value) -> Value {
    let outcome = env.run(SPRAG, &["hook", hook], &payload.to_string()).expect(0);
    if outcome.stdout.is_empty() { Value::Null } else { outcome.json() }
}

/// `time` tells an event from the next of its kind.
fn copilots(env: &TestEnv, name: &str, time: usize, mut fields: Value) -> Value {
    fields["hook_event_name"] = name.into();
    fields["session_id"] = "main".into();
    fields["timestamp"] = format!("2026-01-01T00:00:0{time}.000Z").into();
    fields["cwd"] = json!(env.root);
    fields
}

fn cursors(env: &TestEnv, name: &str, mut fields: Value) -> Value {
    fields["hook_event_name"] = name.into();
    fields["conversation_id"] = "main".into();
    fields["generation_id"] = "turn".into();
    fields["cursor_version"] = "3".into();
    fields["workspace_roots"] = json!([env.root]);
    fields
}

fn call(tool: &str, input: Value) -> Value {
    json!({"tool_name": tool, "tool_input": input})
}

#[test]
fn a_call_is_denied_in_its_senders_words_whichever_hook_gets_it() {
    let env = TestEnv::project();
    let patch = "*** Begin Patch\n*** Add File: src/new.sh\n+true\n*** End Patch";
    for call in [
        call("Write", json!({"path": "src/new.sh", "file_text": ""})),
        call("Edit", json!({"path": "src/greet.sh", "old_str": "echo", "new_str": ""})),
        call("Edit", json!(patch)),
        call("Bash", json!({"command": "rm src/greet.sh"})),
    ] {
        for hook in ["copilot", "claude", "claude"] {
            let reply = send(&env, hook, &copilots(&env, "PreToolUse", 0, call.clone()));
            assert_eq!(reply["permissionDecision"], "deny", "{call}");
            assert!(reply["permissionDecisionReason"].to_string().contains("no item"), "{reply}");
        }
    }
    for call in [
        call("Write", json!({"file_path": "src/new.sh", "content": ""})),
        call("Write", json!({"path": "src/greet.sh", "old_string": "echo", "new_string": ""})),
        call("Delete", json!({"file_path": "src/greet.sh"})),
        call("Shell", json!({"command": "rm greet.sh", "working_directory": "src"})),
    ] {
        for hook in ["cursor", "claude"] {
            // A hook of the user's own settings starts elsewhere.
            let reply = send(&env.at("../home"), hook, &cursors(&env, "preToolUse", call.clone()));
            assert_eq!(reply["permission"], "deny", "{call}");
            assert!(reply["agent_message"].to_string().contains("no item"), "{reply}");
        }
    }
}

#[test]
fn copilots_editor_is_judged_by_its_command() {
    let env = TestEnv::project();
    let reply_to =
        |input: Value| send(&env, "copilot", &copilots(&env, "PreToolUse", 0, call("Edit", input)));
    assert_eq!(reply_to(json!({"command": "view", "path": "src/greet.sh"})), Value::Null);
    let insert =
        json!({"command": "insert", "path": "src/greet.sh", "insert_line": 0, "new_str": "x"});
    assert_eq!(reply_to(insert)["permissionDecision"], "deny");
    let closed = "---\nid: W-1\ntitle: Done\nstatus: complete\n---\n";
    let create = json!({"command": "create", "path": "docs/work/WORK-W-1.md", "file_text": closed});
    assert_eq!(reply_to(create)["permissionDecision"], "deny");
}

#[test]
fn claude_inside_copilots_shell_is_still_answered_as_claude() {
    let env = TestEnv::project().with_var("COPILOT_CLI", "1");
    let mut write = call("Write", json!({"file_path": "src/new.sh", "content": ""}));
    write["transcript_path"] = "/home/me/.claude/projects/a/b.jsonl".into();
    env.claude().send("PreToolUse", write).denies("no item");
}

#[test]
fn the_copies_of_an_event_count_once() {
    let env = TestEnv::project();
    env.start_maintenance("W-1");
    let mut warned = Vec::new();
    for time in 0..3 {
        let mut failed = call("Bash", json!({"command": "sh build.sh"}));
        let output = format!("error: no kettle\n<shellId: {time} completed with exit code 2>");
        failed["tool_result"] = json!({"text_result_for_llm": output});
        for hook in ["copilot", "claude", "claude"] {
            let reply = send(&env, hook, &copilots(&env, "PostToolUse", time, failed.clone()));
            if reply["additionalContext"].to_string().contains("impasse") {
                warned.push((time, hook));
            }
        }
    }
    assert_eq!(warned, [(2, "copilot")]);

    let start = cursors(&env, "sessionStart", json!({}));
    assert!(send(&env, "claude", &start)["additional_context"].to_string().contains("W-1"));
    assert_eq!(send(&env, "cursor", &start), Value::Null);
}

#[test]
fn cursors_stop_is_refused_only_after_a_completed_turn() {
    for (fields, is_refused) in [
        (json!({"status": "completed", "loop_count": 0}), true),
        (json!({"status": "completed", "loop_count": 1}), false),
        (json!({"status": "aborted", "loop_count": 0}), false),
    ] {
        let env = TestEnv::project();
        env.item_in_tests("W-1");
        let reply = send(&env, "cursor", &cursors(&env, "stop", fields.clone()));
        assert_eq!(reply["followup_message"].is_string(), is_refused, "{fields}");
    }
}

#[test]
fn copilots_mode_and_last_words_are_read_from_its_transcript() {
    for (mode, words, is_refused) in
        [("interactive", "Done.", true), ("plan", "Done.", false), ("interactive", "Which?", false)]
    {
        let env = TestEnv::project();
        env.item_in_tests("W-1");
        let prompt = json!({"type": "user.message", "data": {"agentMode": mode}});
        let said = json!({"type": "assistant.message", "data": {"content": words}});
        env.write("../events.jsonl", format!("cut short\n{prompt}\n{said}\n"));
        let stop = json!({"transcript_path": env.outside("events.jsonl")});
        let reply = send(&env, "copilot", &copilots(&env, "Stop", 0, stop));
        assert_eq!(reply["decision"] == "block", is_refused, "{mode} {words}");
    }
}

#[test]
fn copilots_transcript_may_be_made_after_the_stop() {
    let env = TestEnv::project();
    env.item_in_tests("W-1");
    let transcript = env.outside("events.jsonl");
    let stop = copilots(&env, "Stop", 0, json!({"transcript_path": transcript}));
    let writer = std::thread::spawn(move || {
        std::thread::sleep(std::time::Duration::from_millis(300));
        let prompt = json!({"type": "user.message", "data": {"agentMode": "plan"}});
        std::fs::write(transcript, format!("{prompt}\n")).unwrap();
    });
    assert_ne!(send(&env, "copilot", &stop)["decision"], "block");
    writer.join().unwrap();
}

#[test]
fn a_subagent_of_copilot_works_on_its_parents_item_and_a_stranger_does_not() {
    let env = TestEnv::project();
    let shell = |session| env.with_var("COPILOT_AGENT_SESSION_ID", session);
    send(&env, "copilot", &copilots(&env, "SessionStart", 0, json!({})));
    shell("main").start_maintenance("W-1");
    let start = json!({"sessionId": "main", "timestamp": 1, "cwd": env.root, "agentName": "task",
        "agent_type": "task", "agent_id": "child", "parent_agent_id": "main"});
    assert!(send(&env, "claude", &start)["additionalContext"].to_string().contains("W-1"));
    shell("stranger").exits(1, &["release", "W-1"]);
    shell("child").ok(&["release", "W-1"]);
}

#[test]
fn doctor_credits_a_hook_to_the_client_that_ran_it() {
    let env = TestEnv::wired("claude");
    send(&env, "claude", &copilots(&env, "SessionStart", 0, json!({})));
    env.sprag(&["doctor"])
        .says("claude hooks: have never run")
        .says("copilot hooks: last ran")
        .says("those of Claude Code");
    let within_copilot = env.with_var("COPILOT_CLI", "1").sprag(&["doctor"]).stdout;
    assert!(!within_copilot.contains("let a trial edit"), "{within_copilot}");
}
