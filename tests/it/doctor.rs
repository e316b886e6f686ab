//! `doctor`.
#![cfg(unix)]

use serde_json::json;

use crate::env::TestEnv;
use crate::setup::WIRE_ALL;

/// The checks that are not ok, as `status name`.
#[track_caller]
fn faults(env: &TestEnv, code: i32) -> Vec<String> {
    let answer = env.exits(code, &["doctor"]);
    let faulty =
        answer["checks"].as_array().unwrap().iter().filter(|check| check["status"] != "ok");
    faulty
        .map(|check| {
            assert!(check["fix"].is_string(), "{check} has no fix");
            format!("{} {}", check["status"].as_str().unwrap(), check["name"].as_str().unwrap())
        })
        .collect()
}

fn start_session(env: &TestEnv, client: &str) {
    let event = json!({"hook_event_name": "SessionStart", "session_id": "s", "cwd": env.root});
    env.run("sprag", &["hook", client], &event.to_string()).expect(0);
}

fn healthy(client: &str) -> TestEnv {
    let env = TestEnv::project();
    env.ok(&["init", "--agent", client]);
    env.write(".github/workflows/ci.yml", "run: sprag verify --since main\n");
    start_session(&env, client);
    env
}

#[test]
fn each_layer_is_reported_until_it_is_seen_to_work() {
    let env = TestEnv::project();
    assert_eq!(faults(&env, 0), ["warning agents", "warning pre-commit", "warning ci"]);
    env.ok(&WIRE_ALL);
    env.write(".gitlab-ci.yml", "script: sprag verify --since main\n");
    env.sprag(&["doctor"]).says("codex hooks: are off: this folder is not trusted");
    env.write(
        "../home/.codex/config.toml",
        format!("[projects.{}]\ntrust_level = \"trusted\"\n", json!(env.root)),
    );
    env.write(
        "../home/.gemini/trustedFolders.json",
        json!({env.root.to_str().unwrap(): "TRUST_PARENT"}).to_string(),
    );
    env.sprag(&["doctor"]).says("codex hooks: have never run").says("gemini hooks: have never run");
    for client in ["claude", "codex", "gemini"] {
        start_session(&env, client);
    }
    assert_eq!(faults(&env, 0), [""; 0]);
    assert_eq!(faults(&env.at("src"), 0), ["warning gemini folder"]);
}

#[test]
fn what_switches_a_layer_off_is_found_and_init_mends_it() {
    let env = healthy("claude");
    env.remove(".claude/settings.local.json");
    env.sprag(&["doctor"]).expect(0).says("started in a subfolder");
    env.edit(".claude/settings.json", "PreToolUse", "Never");
    env.remove(".git/hooks/pre-commit");
    assert_eq!(faults(&env, 1), ["error claude files", "warning pre-commit"]);
    env.ok(&["init", "--agent", "claude"]);
    assert_eq!(faults(&env, 0), [""; 0]);

    env.write("../home/.claude/settings.json", r#"{"disableAllHooks": true}"#);
    assert_eq!(faults(&env, 1), ["error claude hooks"]);
}

#[test]
fn a_program_that_agents_cannot_find_is_an_error() {
    let env = healthy("gemini");
    let found = faults(&env.without_sprag(), 1);
    assert_eq!(found, ["error program", "error mcp", "error gemini guard"]);
}

#[test]
fn broken_files_are_named_and_the_rest_is_still_checked() {
    let env = healthy("codex");
    env.write(".sprag/config.yaml", "version: [\n");
    env.write(".codex/hooks.json", "{\n\"sprag hook\"");
    assert_eq!(faults(&env, 1), ["error config", "error codex files"]);
    env.sprag(&["doctor"]).says(".codex/hooks.json:2:");
    let report = TestEnv::git_only().sprag(&["doctor"]).refusal(1);
    insta::assert_snapshot!(report.split_once("\nok ").unwrap().0, @"
    error   config: [TMP]/repo has no .sprag/config.yaml
            fix: run `sprag init`
    ");
}

#[test]
fn codex_passes_the_server_its_variables_and_a_shorter_list_is_no_fault() {
    let env = healthy("codex");
    let more = r#", "SPRAG_OFFLINE", "BRAIN_API_KEY", "BRAIN_API_URL", "SSH_AUTH_SOCK""#;
    assert!(env.read(".codex/config.toml").contains(more));
    env.edit(".codex/config.toml", more, "");
    assert_eq!(faults(&env, 0), [""; 0]);
}

#[test]
fn an_override_that_hides_the_instructions_is_warned_of() {
    let env = healthy("codex");
    env.write("AGENTS.override.md", "Be brief.\n");
    assert_eq!(faults(&env, 0), ["warning codex instructions"]);
    env.write("AGENTS.override.md", format!("Be brief.\n{}", env.read("AGENTS.md")));
    assert_eq!(faults(&env, 0), [""; 0]);
}

#[test]
fn a_sparse_checkout_without_the_work_files_is_warned_of() {
    let env = TestEnv::project();
    env.add("W-1", &[]);
    env.commit("an item");
    let is_warned = || faults(&env, 0).contains(&"warning sparse checkout".into());
    env.git(&["sparse-checkout", "init", "--cone"]);
    env.git(&["sparse-checkout", "set", ".sprag", "src"]);
    assert!(is_warned());
    env.git(&["sparse-checkout", "add", "docs/work"]);
    assert!(!is_warned());
}
