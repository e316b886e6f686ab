//! Who gets an answer, and who may approve.

use serde_json::json;

use super::{Served, get, post, send};
use crate::env::TestEnv;

const CREATE: &str = r#"{"action": "create", "title": "Unwanted"}"#;

#[test]
fn every_file_of_the_page_is_served_under_the_token_and_a_strict_policy() {
    let served = Served::start(&TestEnv::with_default_config());
    assert!(served.board.starts_with("http://127.0.0.1:"));
    let page = get(&served.board, &[]);
    let policy = page.headers["content-security-policy"].to_str().unwrap();
    assert!(policy.starts_with("default-src 'none'") && !policy.contains("unsafe"), "{policy}");
    assert_eq!(page.headers["referrer-policy"], "no-referrer");

    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/web");
    let mut pending = vec![root.clone()];
    while let Some(path) = pending.pop() {
        let name = path.strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/");
        if path.is_dir() {
            pending.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if name != "lib/types.js" {
            assert_eq!(get(&format!("{}{name}", served.board), &[]).status, 200, "{name}");
            get(&format!("{}/{name}", served.base), &[]).fails(401, "bad-token");
        }
    }
    get(&format!("{}..%2f.sprag%2fconfig.yaml", served.board), &[]).fails(404, "not-found");
}

#[test]
fn the_memory_key_and_the_token_each_open_only_their_own_routes() {
    let env = TestEnv::with_default_config();
    let served = Served::start(&env);
    let (base, key) = (&served.base, &served.key);
    let bearer = format!("Bearer {key}");
    for url in [format!("{base}/api/actions"), format!("{base}/{key}/api/actions")] {
        post(&url, &[("Authorization", &bearer)], CREATE).fails(401, "bad-token");
    }
    post(&format!("{base}/api/v1/actions"), &[("Authorization", &bearer)], CREATE)
        .fails(404, "not-found");
    let token = format!("Bearer {}", served.board.rsplit('/').nth(1).unwrap());
    assert_eq!(
        post(&format!("{base}/api/v1/memory"), &[("Authorization", &token)], "{}").status,
        401
    );
    assert!(env.ids(&["list"]).is_empty());

    let memory_only = Served::with_flags(&env, &["--memory-only"]);
    assert_eq!(memory_only.board, "");
    get(&format!("{}/", memory_only.base), &[]).fails(401, "bad-token");
}

#[test]
fn a_strange_host_origin_or_body_changes_nothing() {
    let env = TestEnv::with_default_config();
    let served = Served::with_flags(&env, &["--allow-host", "board.test"]);
    let url = format!("{}api/actions", served.board);
    post(&url, &[("Host", "other.test")], CREATE).fails(403, "bad-host");
    for origin in ["http://other.test", "http://127.0.0.1:1", "null"] {
        post(&url, &[("Origin", origin)], CREATE).fails(403, "bad-origin");
    }
    send("POST", &url, &[("Content-Type", "text/plain")], CREATE).fails(400, "usage");
    post(&url, &[], "{").fails(400, "usage");
    post(&url, &[], &" ".repeat((2 << 20) + 1)).fails(413, "too-large");
    let stranger = TestEnv::with_default_config();
    post(&format!("{url}?worktree={}", stranger.root.display()), &[], CREATE)
        .fails(404, "not-found");
    assert!(env.ids(&["list"]).is_empty() && stranger.ids(&["list"]).is_empty());

    post(&url, &[("Host", "board.test"), ("Origin", "https://board.test")], CREATE).json(200);
    post(&url, &[("Origin", &served.base)], CREATE).json(200);
}

#[test]
fn a_server_that_an_agent_started_cannot_speak_for_a_person() {
    let env = TestEnv::project();
    env.ok(&["config", "approval", "agent"]);
    env.add("W-1", &["--start"]);
    env.write_plan("W-1");
    let note = env.ok(&["brain", "deposit", "Old", "--unanswered", "Why?"])["note"]["id"].take();
    let served = Served::start(&env.agent());
    assert_eq!(served.read("project")["is_agent"], true);
    let hash = &served.read("item?id=W-1")["papers"][1]["hash"];
    for action in [
        json!({"action": "approve", "id": "W-1", "read": [hash]}),
        json!({"action": "waive", "id": "W-1", "criterion": "Tests First", "reason": "no"}),
        json!({"action": "retire", "id": note, "reason": "old"}),
    ] {
        served.act(action).fails(403, "person-only");
    }
    assert!(env.item("W-1")["approvals"].is_null());
}

#[test]
fn a_port_that_is_taken_is_reported() {
    let env = TestEnv::with_default_config();
    let served = Served::start(&env);
    let port = served.base.rsplit(':').next().unwrap();
    env.sprag(&["serve", "--port", port]).expect(3).says("cannot listen").says("--port 0");
}
