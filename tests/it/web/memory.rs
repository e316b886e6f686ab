//! The memory API, by hand and through sprag's own client.

use serde_json::{Value, json};

use super::{Reply, Served, get, post};
use crate::env::TestEnv;

const LESSON: &str = "The kettle trips the fuse whenever the toaster is on the same circuit.";

impl Served {
    /// A request with these fields beside the agent's.
    fn memory(&self, mut fields: Value) -> Reply {
        for name in ["agent_id", "agent_name"] {
            fields.as_object_mut().unwrap().entry(name).or_insert("tester".into());
        }
        let key = format!("Bearer {}", self.key);
        post(
            &format!("{}/api/v1/memory", self.base),
            &[("Authorization", &key)],
            &fields.to_string(),
        )
    }

    fn sources(&self, prompt: &str) -> Vec<Value> {
        let reply = self.memory(json!({"prompt": prompt, "read_only": true, "full_content": true}));
        reply.json(200)["result"]["sources"].as_array().unwrap().clone()
    }
}

fn stored(env: &TestEnv) -> usize {
    env.path("project-brain/tasks").read_dir().map_or(0, Iterator::count)
}

#[test]
fn a_thought_is_stored_once_and_found_by_both_searches() {
    let env = TestEnv::with_default_config();
    let served = Served::start(&env);
    let request = json!({"prompt": format!(" {LESSON}\n"), "thought_category": "principle",
        "topic": "fix-kettle", "session_id": "s-1", "unknown": 1});
    for _ in 0..2 {
        let reply = served.memory(request.clone()).json(200);
        assert_eq!(reply["trace"]["thoughts_contributed"], 1);
        assert_eq!(reply["trace"]["session_id"], "s-1");
        let source = &reply["result"]["sources"][0];
        assert_eq!((&source["content_preview"], source.get("content")), (&json!(LESSON), None));
    }
    assert_eq!(stored(&env), 1);
    let found = &served.sources("task: fix-kettle")[0];
    let facts = ["content", "topic", "contributor", "score"].map(|name| found[name].clone());
    assert_eq!(facts, [json!(LESSON), json!("fix-kettle"), json!("tester"), json!(1.3)]);
    assert_eq!(env.ok(&["brain", "search", "toaster"])["hits"].as_array().unwrap().len(), 1);
    assert_eq!(env.ok(&["brain", "status"])["problems"], json!([]));

    env.ok(&[
        "brain",
        "deposit",
        "Descale monthly",
        "--body",
        "Use vinegar.",
        "--unanswered",
        "How much?",
    ]);
    assert_eq!(served.sources("vinegar")[0]["thought_category"], "operational_learning");
}

#[test]
fn queries_and_follow_ups_are_answered_and_not_stored() {
    let env = TestEnv::with_default_config();
    let served = Served::start(&env);
    for fields in [
        json!({"prompt": LESSON, "read_only": true}),
        json!({"prompt": "🫖".repeat(25)}),
        json!({"prompt": LESSON.replace('.', "?")}),
        json!({"prompt": format!("BASED ON that: {LESSON}")}),
    ] {
        assert_eq!(served.memory(fields).json(200)["trace"]["thoughts_contributed"], 0);
    }
    assert_eq!(stored(&env), 0);
    served.memory(json!({"prompt": "🫖".repeat(26)})).json(200);
    assert_eq!(stored(&env), 1, "lengths are UTF-16 code units");
}

#[test]
fn bad_requests_get_the_protocols_errors() {
    let env = TestEnv::with_default_config();
    let served = Served::start(&env);
    for (fields, status, code) in [
        (json!({}), 400, "VALIDATION_ERROR"),
        (json!({"prompt": " "}), 400, "VALIDATION_ERROR"),
        (json!({"prompt": "🫖".repeat(5001)}), 400, "VALIDATION_ERROR"),
        (json!({"prompt": LESSON, "agent_id": ""}), 400, "VALIDATION_ERROR"),
        (json!({"prompt": LESSON, "context": "x".repeat(2001)}), 400, "VALIDATION_ERROR"),
        (
            json!({"prompt": LESSON, "refines": "a", "consolidates": ["b", "c"]}),
            400,
            "MUTUAL_EXCLUSION",
        ),
        (json!({"prompt": LESSON, "consolidates": []}), 400, "MIN_CONSOLIDATION"),
        (json!({"prompt": LESSON, "refines": "../../README"}), 404, "THOUGHT_NOT_FOUND"),
    ] {
        served.memory(fields).fails(status, code);
    }
    let keyless = post(&format!("{}/api/v1/memory", served.base), &[], "{}");
    assert!(keyless.json(401)["error"].is_string());
    assert_eq!(get(&format!("{}/api/v1/health", served.base), &[]).json(200)["status"], "ok");
    assert_eq!(stored(&env), 0);
}

#[test]
fn a_refinement_skips_the_threshold_and_outranks_the_old_thought() {
    let env = TestEnv::with_default_config();
    let served = Served::start(&env);
    served.memory(json!({"prompt": LESSON})).json(200);
    let old = served.sources("kettle")[0]["thought_id"].clone();
    served.memory(json!({"prompt": "The kettle alone trips it.", "refines": old})).json(200);
    let [new, refined] = &served.sources("kettle")[..] else { panic!("two sources") };
    assert_eq!((&refined["thought_id"], &refined["superseded"]), (&old, &json!(true)));
    assert_eq!(refined["refined_by"], new["thought_id"]);
}

#[test]
fn sprags_own_client_gardens_into_it() {
    let key = "the-teams-key";
    let shared = TestEnv::with_default_config();
    let mut served = Served::start(&shared.with_var("BRAIN_API_KEY", key));
    assert_eq!(served.key, "", "a key from the environment is not printed");
    served.key = key.into();

    let env = TestEnv::project().with_var("BRAIN_API_KEY", key);
    env.ok(&["config", "brain.remote", &served.base]);
    env.commit("name the brain");
    env.start_maintenance("W-1");
    let gardening = env.ok(&["close", "W-1", "--learned", LESSON])["gardening"].take();
    // On a busy machine the client's short patience runs out, and it sends again later.
    if gardening["reason"] == "timeout" {
        (0..5)
            .take_while(|_| stored(&shared) == 0)
            .for_each(|_| drop(env.ok(&["brain", "maintain"])));
    } else {
        assert_eq!(gardening["status"], "ok", "{gardening}");
    }
    let [summary] = &served.sources("task: W-1")[..] else { panic!("one source") };
    assert_eq!((&summary["topic"], &summary["contributor"]), (&json!("W-1"), &json!("GARDENER")));
    assert!(summary["content"].as_str().unwrap().contains(LESSON));
}

#[test]
fn a_recovery_query_is_read_only_unless_it_says_otherwise() {
    let env = TestEnv::with_default_config();
    let served = Served::start(&env);
    let prompts = [
        "Recovery protocol and role definition for the agent that tends the kettle",
        "Current task state of the kettle project, with its recent decisions",
        "TASK BLOCKED or TASK START markers that any agent left for the kettle",
    ];
    for prompt in prompts {
        served.memory(json!({"prompt": prompt})).json(200);
    }
    assert_eq!(stored(&env), 0);
    served.memory(json!({"prompt": prompts[0], "read_only": false})).json(200);
    assert_eq!(stored(&env), 1);
}
