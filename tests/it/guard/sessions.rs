//! A session's start and end, `prime`, subagents and the stop hook.

use serde_json::json;

use super::client::CLIENTS;
use crate::env::TestEnv;

#[test]
fn prime_gives_the_item_its_phase_and_the_next_command() {
    let env = TestEnv::project();
    env.add("W-2", &[]);
    env.claude().event("SessionStart").tells("Ready: W-2").tells("sprag start ID");
    env.item_in_tests("W-1");
    let reply = env.claude().send("SessionStart", json!({"source": "compact"}));
    reply.tells("W-1 (Item W-1) is in implement:tests").tells("Editable: tests");
    reply.tells("Unmet:").tells("sprag next W-1");
    assert_eq!(reply.0["hookSpecificOutput"]["hookEventName"], "SessionStart");
    assert_eq!(env.ok(&["prime"])["item"]["place"], "implement:tests");
}

#[test]
fn prime_fits_2000_bytes_and_recalls_notes() {
    let env = TestEnv::project();
    let body = "Retry the payment webhook with backoff, since the gateway drops bursts.";
    env.ok(&[
        "brain",
        "deposit",
        "Payment webhook retries need backoff",
        "--type",
        "LEARN",
        "--unanswered",
        "How long?",
        "--tag",
        "payments",
        "--body",
        body,
    ]);
    env.ok(&["new", "Payment webhook retries", "--id", "W-1", "--start"]);
    env.sprag(&["prime"]).says("Recalled: LEARN-");

    let long = "長い".repeat(60);
    env.ok(&["set", "W-1", &format!("title={long}")]);
    env.ok(&["note", "W-1", &long.repeat(20)]);
    let sections: String = (0..40).map(|n| format!("      - section: {long}{n}\n")).collect();
    let plan =
        format!("  plan:\n    guide: {long}\n    edit: [{long}]\n    exit_criteria:\n{sections}");
    env.write(".sprag/workflow.yaml", format!("nodes:\n  backlog:\n{plan}"));
    let text = env.sprag(&["prime"]).expect(0).says("sprag close W-1").stdout;
    assert!(text.len() <= 2000, "{} bytes", text.len());
}

#[test]
fn a_new_session_carries_on_whether_the_last_ended_or_crashed() {
    for (name, has_ended) in [("claude", true), ("gemini", true), ("codex", false)] {
        let env = TestEnv::project();
        let (old, new) = (env.claude(), env.client(name, "new"));
        old.event("SessionStart");
        old.shell().start_maintenance("W-1");
        new.tries_write("src/a.sh", "").denies("sprag start W-1 --take");
        if has_ended {
            old.event("SessionEnd").is_silent();
        }
        new.event("SessionStart").tells("W-1 (Item W-1) is in implement");
        new.tries_write("src/a.sh", "").is_silent();
        if has_ended {
            new.shell().ok(&["start", "W-1"]);
        }
        new.shell().ok(&["close"]);
    }
}

#[test]
fn two_agents_in_one_worktree_are_each_guarded_by_their_own_item() {
    let env = TestEnv::project();
    let (coder, planner) = (env.claude(), env.client("codex", "other"));
    coder.shell().start_maintenance("W-1");
    planner.event("SessionStart");
    planner.shell().add("W-2", &["--start"]);
    coder.tries_write("src/a.sh", "").is_silent();
    planner.tries_write("src/a.sh", "").denies("W-2 is in plan");
}

#[test]
fn deleting_local_state_does_not_lock_the_agent_out() {
    let env = TestEnv::project();
    env.agent().start_maintenance("W-1");
    env.remove(".sprag/local");
    env.claude().tries_write("src/a.sh", "").is_silent();
}

#[test]
fn activity_renews_the_lease() {
    let env = TestEnv::project();
    let at = |hour: &str| env.with_var("SPRAG_NOW", &format!("2030-01-01T{hour}:00:00Z"));
    at("10").agent().start_maintenance("W-1");
    at("11").claude().runs("ls");
    assert!(at("13").item("W-1")["claimed_by"].is_string());
    assert!(at("14").item("W-1")["claimed_by"].is_null());
}

#[test]
fn a_required_subagent_must_run_in_its_phase() {
    let subagent = "sprag-investigation";
    for name in CLIENTS {
        let env = TestEnv::project();
        let ending = if name == "codex" { "toml" } else { "md" };
        env.write(&format!(".{name}/agents/{subagent}.{ending}"), "");
        env.commit("subagent");
        let agent = env.client(name, "s");
        let delegate = |to: &str| match name {
            "gemini" => agent.send(
                "PostToolUse",
                json!({"tool_name": "invoke_agent", "tool_input": {"agent_name": to}}),
            ),
            _ => agent.send("SubagentStart", json!({"agent_type": to, "agent_id": "a1"})),
        };
        agent.shell().add("W-1", &["--category", "investigation", "--start"]);
        let paper = env.document("W-1", "investigation");
        env.fill(&paper, "Hypotheses", "The cache is stale.");
        agent.shell().ok(&["next"]);
        env.fill(&paper, "Evidence", "The log shows an old key.");
        agent.shell().ok(&["check"]); // No hook has run, so none could have seen a subagent.

        agent.event("SessionStart");
        delegate("general-purpose");
        assert_eq!(agent.shell().refused(&["check"]), ["subagent"], "{name}");
        env.ok(&["check", "W-1"]);
        delegate(subagent);
        agent.shell().ok(&["next"]);
        agent.shell().ok(&["enter", "W-1", "explore", "--reason", "more to see"]);
        assert_eq!(agent.shell().refused(&["check"]), ["subagent"], "{name}");
    }
}

#[test]
fn a_stop_is_refused_once_for_each_phase() {
    for name in CLIENTS {
        let env = TestEnv::project();
        let agent = env.client(name, "s");
        agent.event("Stop").is_silent();
        agent.shell().add("W-1", &["--start"]);
        agent.send("Stop", json!({"stop_hook_active": true})).is_silent();
        agent.event("Stop").denies("`Tests First` is empty").denies("sprag next W-1");
        agent.event("Stop").is_silent();
    }
}

#[test]
fn a_stop_is_never_refused_while_a_person_is_awaited() {
    let env = TestEnv::project();
    let agent = env.claude();
    env.add("W-1", &["--start"]);
    agent
        .send("Stop", json!({"last_assistant_message": "Which greeting do you want?"}))
        .is_silent();
    agent.send("Stop", json!({"background_tasks": [{"id": "build"}]})).is_silent();
    env.write_plan("W-1");
    agent.event("Stop").is_silent();
    env.ok(&["approve", "W-1"]);
    env.ok(&["note", "W-1", "Which name?", "--kind", "question"]);
    agent.event("Stop").is_silent();
    env.ok(&["note", "W-1", "Ada", "--kind", "decision", "--resolves", "Q-1"]);
    agent.event("Stop").denies("run `sprag next W-1`");
}

#[test]
fn under_a_grant_the_next_item_is_offered_within_the_budget() {
    let env = TestEnv::project();
    env.add("W-1", &[]);
    env.add("W-2", &[]);
    env.claude().event("Stop").is_silent();
    env.ok(&["grant", "8h", "--budget", "1"]);
    env.claude().event("Stop").denies("sprag start W-1");
    env.claude().event("Stop").is_silent();
}
