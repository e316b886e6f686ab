//! What the hook notices, and keeps in step, once a tool has run.

use serde_json::json;

use crate::env::TestEnv;
use crate::project::{NEW_CODE, OLD_CODE};

#[test]
fn a_stray_is_told_once_and_can_be_undone() {
    let env = TestEnv::project();
    env.item_in_tests("W-1");
    let agent = env.claude();
    agent.runs("sh run.sh").is_silent();
    agent.overwrites_by_script("src/greet.sh", NEW_CODE).tells("src/greet.sh changed");
    agent.runs("sh run.sh").is_silent();
    agent.runs_script("touch src/new.sh").tells("src/new.sh");
    agent.tries_edit("src/greet.sh", NEW_CODE, "echo other\n").denies("implement:tests");
    agent.edits("src/greet.sh", NEW_CODE, OLD_CODE);
    agent.runs("rm src/new.sh").is_silent();
    assert_eq!(env.refused(&["check", "W-1"]), ["tests-fail"]);
}

#[test]
fn what_was_dirty_before_the_call_is_not_the_agents() {
    let env = TestEnv::project();
    env.write("src/greet.sh", NEW_CODE);
    std::thread::sleep(std::time::Duration::from_millis(30));
    env.claude().runs("sh run.sh").is_silent();
    env.claude().runs_script("touch src/a.sh").tells("src/a.sh changed with no item");
}

#[test]
fn a_forged_record_fails_the_gate_until_undone_or_waived() {
    let env = TestEnv::project();
    env.start_maintenance("W-1");
    let (agent, work) = (env.claude(), env.work_file("W-1"));
    let forge = || {
        let approval = "approvals: [{document: changes, by: me, at: now}]\npriority:";
        agent.overwrites_by_script(&work, &env.read(&work).replacen("priority:", approval, 1))
    };
    let honest = env.read(&work);
    forge().tells("behind the guard");
    assert_eq!(env.refused(&["check", "W-1"]), ["guard"]);
    agent.edits(&work, &env.read(&work), &honest).is_silent();
    agent.runs_script("sprag next W-1").is_silent();

    forge().tells("sprag waive W-1 guard ");
    env.ok(&["waive", "W-1", "guard", "--reason", "I asked for it"]);
    env.ok(&["check", "W-1"]);
    agent.runs_script("echo '# changed' >> .sprag/config.yaml").tells("guard-2");
    assert_eq!(env.refused(&["check", "W-1"]), ["guard-2"]);
    agent.runs_script("git checkout .sprag/config.yaml").is_silent();
    env.ok(&["close", "W-1"]);
}

#[test]
fn what_a_person_or_git_changed_is_no_breach() {
    let env = TestEnv::project();
    env.git(&["checkout", "-qb", "side"]);
    env.ok(&["config", "timeout", "5m"]);
    env.commit("shorter");
    env.git(&["checkout", "-q", "main"]);
    env.start_maintenance("W-1");
    let agent = env.claude();
    agent.runs_script("git merge -q side").is_silent();
    env.ok(&["config", "timeout", "6m"]);
    agent.runs("sh run.sh").is_silent();
    agent.runs("git stash -q && sh run.sh").is_silent();
    agent.runs("git stash pop -q && sh run.sh").is_silent();
    env.ok(&["check", "W-1"]);
}

#[test]
fn a_scripted_move_is_made_real_or_taken_back() {
    let env = TestEnv::project();
    env.add("W-1", &[]);
    let (agent, work) = (env.claude(), env.work_file("W-1"));
    let set = |from: &str, to: &str| {
        let [from, to] = [from, to].map(|node| format!("current_node: {node}"));
        agent.overwrites_by_script(&work, &env.read(&work).replace(&from, &to))
    };
    set("backlog", "plan").tells("backlog -> plan");
    set("plan", "implement").tells("was taken back").tells("`Tests First` is empty");
    assert!(env.read(&work).contains("current_node: plan"));
}

#[test]
fn timestamps_and_linked_documents_follow_an_edit() {
    let env = TestEnv::project().with_var("SPRAG_NOW", "2030-01-02T03:04:05Z");
    env.add("W-1", &["--category", "investigation", "--start"]);
    let (work, paper) = (env.work_file("W-1"), env.document("W-1", "investigation"));
    env.edit(&paper, "date:", "last_updated: 2020-01-01 # kept\ndate:");
    env.claude().edits(&paper, "## Findings", "## Findings\n\nNone.").is_silent();
    let line =
        env.read(&paper).lines().find(|line| line.starts_with("last_up")).unwrap().to_owned();
    assert!(line.contains("2030-01-02T03:04:05") && line.ends_with("# kept"), "{line}");

    let (done, old) = ("docs/work/WORK-X-1-done.md", "docs/investigations/INVESTIGATION-X-1-a.md");
    env.write(done, "---\nid: X-1\nstatus: complete\n---\nTypo\n");
    env.write(old, "---\nbacklog_id: X-1\nstatus: active\n---\n");
    env.claude().edits(done, "Typo", "Mended").is_silent();
    assert!(env.read(old).contains("status: complete"));
    assert!(!env.read(&work).contains("last_updated"));
}

#[test]
fn the_monitor_hears_of_failures_in_every_dialect() {
    let env = TestEnv::project();
    env.start_maintenance("W-1");
    let error = "error: cannot find module 'left-pad'";
    let rollout = env.outside("rollout.jsonl");
    std::fs::write(
        &rollout,
        json!({"payload": {"item": {"id": "call-1", "exit_code": 1}}}).to_string(),
    )
    .unwrap();
    let unapplied = json!({
        "tool_name": "Edit",
        "tool_input": {"file_path": "src/greet.sh", "old_string": "absent", "new_string": "x"},
        "tool_response": "<tool_use_error>String to replace not found in file.</tool_use_error>",
    });
    for (name, event, result) in [
        ("claude", "PostToolUseFailure", json!({"error": format!("Exit code 1\n{error}")})),
        ("claude", "PostToolBatch", json!({"tool_calls": [unapplied]})),
        (
            "codex",
            "PostToolUse",
            json!({"tool_response": error, "tool_use_id": "call-1", "transcript_path": rollout}),
        ),
        (
            "gemini",
            "PostToolUse",
            json!({"tool_response": {"llmContent": format!("Output: {error}\nExit Code: 1")}}),
        ),
    ] {
        let client = env.client(name, &format!("{name}-{event}"));
        let mut call = client.shell_call("make");
        call.as_object_mut().unwrap().extend(result.as_object().unwrap().clone());
        client.send(event, call.clone()).is_silent();
        let is_told = (0..6).any(|_| !client.send(event, call.clone()).context().is_empty());
        assert!(is_told, "{name} {event}");
    }
}

#[test]
fn an_error_that_a_closed_item_overcame_is_recalled() {
    let env = TestEnv::project();
    env.write("build.sh", "sh src/greet.sh a | grep -q ', a' || { echo \"error: cannot find module 'left-pad'\"; exit 1; }\n");
    env.commit("build");
    env.start_maintenance("W-1");
    let first = env.claude();
    first.runs("sh build.sh");
    first.edits("src/greet.sh", OLD_CODE, NEW_CODE);
    first.runs("sh build.sh");
    env.ok(&["close", "W-1", "--learned", "The greeting must take a name."]);
    env.write("src/greet.sh", OLD_CODE);
    env.client("claude", "later").runs("sh build.sh").tells("W-1");
}
