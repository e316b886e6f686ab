//! Gardening with a memory server.

use std::sync::{Arc, Mutex};

use serde_json::json;

use super::server::Server;
use super::*;

#[derive(Clone, Copy, PartialEq)]
enum Mood {
    Well,
    Silent,
    Broken,
    Forgetful,
    StoresThenFails,
}

/// A memory server whose mood can be changed, and the thoughts that it holds.
struct Memory {
    server: Server,
    state: Arc<Mutex<(Mood, Vec<Value>)>>,
}

fn memory(mood: Mood) -> Memory {
    let state = Arc::new(Mutex::new((mood, Vec::new())));
    let shared = Arc::clone(&state);
    let server = Server::start(move |request| {
        let (mood, thoughts) = &mut *shared.lock().unwrap();
        let stores =
            request.json["read_only"] != true && matches!(mood, Mood::Well | Mood::StoresThenFails);
        thoughts.extend(
            stores.then(
                || json!({"topic": request.json["topic"], "content": request.json["prompt"]}),
            ),
        );
        let (status, body) = match *mood {
            Mood::Silent => return None,
            mood if mood == Mood::Broken || (mood == Mood::StoresThenFails && stores) => {
                (500, json!({"error": {"code": "QDRANT_ERROR", "message": "down"}}))
            }
            _ => (
                200,
                json!({"result": {"sources": thoughts}, "trace": {"thoughts_contributed": u8::from(stores)}}),
            ),
        };
        Some((status, body.to_string().into_bytes()))
    });
    Memory { server, state }
}

fn project_with(memory: &Memory) -> TestEnv {
    let env = TestEnv::project().with_var("BRAIN_API_KEY", "the-key");
    env.ok(&["config", "brain.remote", &memory.server.url]);
    env.commit("remote");
    env
}

fn close(env: &TestEnv, id: &str) -> Value {
    env.start_maintenance(id);
    env.ok(&["close", id, "--learned", "Why was DB_PASSWORD=s3cr3tvalue99 in the log?"])
}

#[test]
fn closing_queries_and_then_contributes() {
    let memory = memory(Mood::Well);
    assert_eq!(close(&project_with(&memory), "W-1")["gardening"]["status"], "ok");
    let [query, contribution] = &memory.server.take_requests()[..] else {
        panic!("not two requests")
    };
    for request in [query, contribution] {
        assert_has(
            &request.head,
            &[
                "post /api/v1/memory ",
                "authorization: bearer the-key",
                "content-type: application/json",
            ],
        );
    }
    let asked = json!({"prompt": "task: W-1", "agent_id": "system-query", "agent_name": "GARDENER", "read_only": true, "full_content": true});
    assert_eq!(query.json, asked);
    let prompt = contribution.json["prompt"].as_str().unwrap();
    let sent = json!({"prompt": prompt, "agent_id": "system", "agent_name": "GARDENER", "thought_category": "task_summary",
        "topic": "W-1", "read_only": false, "context": "auto-garden on complete"});
    assert_eq!(contribution.json, sent);
    assert_has(
        prompt,
        &[
            "TASK SUMMARY: Item W-1 (repo)\nOutcome: completed",
            "\nKey findings: ",
            "\nImplementation: ",
            "\nReviews: ",
        ],
    );
    assert!(!prompt.contains("s3cr3t") && !prompt.ends_with('?'), "{prompt}");
}

#[test]
fn a_failure_is_skipped_with_its_reason_and_sent_exactly_once_later() {
    let moods = [
        (Mood::Silent, "timeout"),
        (Mood::Broken, "HTTP 500 QDRANT_ERROR"),
        (Mood::Forgetful, "not stored"),
        (Mood::StoresThenFails, "500"),
    ];
    for (mood, reason) in moods {
        let memory = memory(mood);
        let env = project_with(&memory);
        let gardening = close(&env, "W-1")["gardening"].take();
        assert_eq!(
            (&gardening["status"], &gardening["note"]["id"]),
            (&json!("skipped"), &json!("TASK-W-1"))
        );
        assert_has(&gardening["reason"], &[reason]);

        memory.state.lock().unwrap().0 = Mood::Well;
        if mood == Mood::Broken {
            close(&env, "W-2");
        } else {
            brain(&env, &["maintain"]);
        }
        assert_eq!(
            memory
                .state
                .lock()
                .unwrap()
                .1
                .iter()
                .filter(|thought| thought["topic"] == "W-1")
                .count(),
            1
        );
        memory.server.take_requests();
        brain(&env, &["maintain"]);
        assert!(memory.server.take_requests().is_empty());
    }
}

#[test]
fn the_key_goes_only_to_a_server_that_the_user_chose() {
    let (chosen, other) = (memory(Mood::Well), memory(Mood::Well));
    let env = project_with(&chosen);
    env.edit(".sprag/config.yaml", &chosen.server.url, &other.server.url);
    env.commit("a pull changes the address");
    let sent_key =
        || other.server.take_requests().iter().any(|request| request.head.contains("the-key"));

    env.agent().ok(&["config", "brain.remote", &other.server.url]);
    assert_has(&close(&env, "W-1")["warnings"], &["BRAIN_API_KEY was not sent"]);
    assert!(!sent_key());
    close(&env.with_var("BRAIN_API_URL", &other.server.url), "W-2");
    assert!(sent_key());
    env.ok(&["config", "brain.remote", &other.server.url]);
    close(&env, "W-3");
    assert!(sent_key());
}

#[test]
fn findings_reach_the_summary_whole_and_the_server_in_200_characters() {
    let memory = memory(Mood::Well);
    let env = project_with(&memory);
    env.add("I-1", &["--category", "investigation"]);
    let findings = "The port is 8443. ".repeat(20);
    env.conclude_investigation("I-1", &findings);
    assert_has(env.read("project-brain/tasks/TASK-I-1.md"), &[findings.trim()]);
    let requests = memory.server.take_requests();
    let prompt = requests[1].json["prompt"].as_str().unwrap();
    let sent = prompt.lines().find_map(|line| line.strip_prefix("Key findings: ")).unwrap();
    assert!(sent.starts_with("The port is 8443.") && sent.chars().count() <= 200, "{sent}");
}
