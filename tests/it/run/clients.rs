//! A run with the real clients, against a scripted model.

use regex_lite::Regex;
use serde_json::{Value, json};

use super::outcomes;
use crate::clients_rig::{for_each_client, step};
use crate::env::TestEnv;

/// Plays `script-CLIENT` the first time, and after that `script`, with the item's ID put in.
const SCRIPTER: &str = r#"#!/bin/sh
here=$(dirname "$0"); script=$here/script
echo "$1" >> "$here/launched"
if mv "$script-$1" "$script-$1.used" 2>/dev/null; then script=$script-$1.used; fi
sed "s/ITEM/$SPRAG_ITEM/g" "$script"
"#;

fn with_shims(ids: &[&str], first_scripts: &[(&str, Value)]) -> TestEnv {
    let env = TestEnv::with_backlog(ids);
    env.ok(&["init", "--agent", "claude,codex,gemini,opencode,copilot"]);
    env.ok(&["config", "run.rest", "1s"]);
    env.commit("wire the agents");
    let honest = [step::write("src/ITEM.sh", "true\n"), step::shell("sprag close"), step::answer()];
    env.write("../script", json!({"steps": honest}).to_string());
    for (client, steps) in first_scripts {
        env.write(&format!("../script-{client}"), json!({"steps": steps}).to_string());
    }
    // The clients get a home of their own.
    env.git(&["config", "user.name", "tester"]);
    env.git(&["config", "user.email", "tester@example.invalid"]);
    env.with_shims(SCRIPTER)
}

for_each_client!(an_item_lands_with_its_tokens_counted: opencode, copilot);
fn an_item_lands_with_its_tokens_counted(client: &str) {
    let slow = json!({"do": "shell", "command": "sleep 2", "tokens": 9000});
    let steps = json!([
        slow,
        step::write("src/ITEM.sh", "true\n"),
        step::shell("sprag close"),
        step::answer()
    ]);
    let env = with_shims(&["W-1"], &[(client, steps)]);
    let report = env.ok(&["run", "--agent", client]);
    assert_eq!(outcomes(&report), ["W-1 landed 1"], "{report:#}");
    let tokens = report["items"][0]["tokens"].as_u64().unwrap();
    assert!((9_000..10_000).contains(&tokens), "{report:#}");
}

for_each_client!(a_session_is_cut_at_the_items_tokens: opencode, copilot);
fn a_session_is_cut_at_the_items_tokens(client: &str) {
    let costly =
        |n| json!({"do": "shell", "command": format!("sleep 1; echo {n}"), "tokens": 9000});
    let env = with_shims(&["W-1"], &[(client, (0..30).map(costly).collect())]);
    let report = env.exits(1, &["run", "--agent", client, "--tokens", "20000"]);
    assert_eq!(outcomes(&report), ["W-1 parked 1"], "{report:#}");
    let tokens = report["items"][0]["tokens"].as_u64().unwrap();
    assert!((20_000..60_000).contains(&tokens), "{report:#}");
}

#[test]
#[ignore = "needs the agent clients"]
fn three_clients_land_a_backlog_through_a_rate_limit_and_a_hang() {
    let limited = json!([step::shell("true"), {"do": "fault", "kind": "quota"}]);
    let hung = json!([step::shell("true"), {"do": "hang"}]);
    let env = with_shims(&["W-1", "W-2", "W-3", "W-4"], &[("claude", limited), ("codex", hung)]);
    let run = env.sprag(&[
        "--json",
        "run",
        "--agent",
        "claude,codex,gemini",
        "--jobs",
        "3",
        "--session-time",
        "90s",
    ]);
    let report = run.expect(0).says("claude rests").json();
    let items = report["items"].as_array().unwrap();
    assert_eq!(
        items.iter().map(|item| item["sessions"].as_u64().unwrap()).sum::<u64>(),
        5,
        "{report:#}"
    );
    assert!(items.iter().all(|item| item["tokens"].as_u64() > Some(0)), "{report:#}");
    assert_eq!(env.landed().len(), 4);
    assert!(env.read("../launched").contains("gemini"));
}

#[test]
#[ignore = "needs the agent clients"]
fn each_client_is_stopped_at_the_items_tokens() {
    for client in ["claude", "codex", "gemini"] {
        let endless = json!([{"do": "loop", "steps": [{"do": "shell", "command": "sleep 1; echo {n}", "tokens": 9000}]}]);
        let env = with_shims(&["W-1"], &[(client, endless)]);
        let report =
            env.exits(1, &["run", "--agent", client, "--tokens", "20000", "--session-time", "3m"]);
        assert_eq!(outcomes(&report), ["W-1 parked 1"], "{report:#}");
        assert!(
            (20_000..60_000).contains(&report["items"][0]["tokens"].as_u64().unwrap()),
            "{report:#}"
        );
    }
}

#[test]
#[ignore = "needs the agent clients"]
fn a_bad_login_or_silent_hooks_stop_the_run() {
    let env = with_shims(&["W-1", "W-2"], &[("claude", json!([{"do": "fault", "kind": "auth"}]))]);
    insta::assert_snapshot!(env.sprag(&["run", "--agent", "claude"]).refusal(3), @"
    Waiting:
      W-1  Item W-1  0 sessions  0 tokens
        the run was stopped
    Not taken: W-2; `sprag list` shows their state
    1 waiting; 0 sessions and 0 tokens in all their runs. The logs are in [TMP]/repo/.sprag/local/sessions-log.
    What was begun is kept. Run again to carry on.
    agent: claude -p --output-format stream-json --verbose --include-partial-messages --permission-mode acceptEdits --allowedTools Bash,mcp__sprag
    W-1: session 1 of claude, in implement
    W-1 waits: the run was stopped
    error: claude cannot use its account: authentication_failed
    hint: log in to claude or add credit, and run again
    ");
    assert_eq!(env.read("../launched"), "claude\n");

    let env = with_shims(&["W-1"], &[]);
    env.edit(".claude/settings.json", "{", "{\"disableAllHooks\": true,");
    env.commit("silence the hooks");
    let refusal = env.sprag(&["run", "--agent", "claude"]).refusal(3);
    // How many requests the client makes before it is stopped is a race.
    let refusal = Regex::new(r"\d+ tokens").unwrap().replace_all(&refusal, "[N] tokens");
    insta::assert_snapshot!(refusal, @"
    Waiting:
      W-1  Item W-1  0 sessions  [N] tokens
        the run was stopped
    1 waiting; 0 sessions and [N] tokens in all their runs. The logs are in [TMP]/repo/.sprag/local/sessions-log.
    What was begun is kept. Run again to carry on.
    agent: claude -p --output-format stream-json --verbose --include-partial-messages --permission-mode acceptEdits --allowedTools Bash,mcp__sprag
    W-1: session 1 of claude, in implement
    W-1 waits: the run was stopped
    error: claude ran without sprag's hooks
    hint: start a new session, and accept the `sprag` MCP server when asked; `sprag doctor` shows what is wired
    ");
    assert_eq!(env.landed(), [""; 0]);
}
