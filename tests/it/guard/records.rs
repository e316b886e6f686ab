//! Hand edits of work files, plans and settings.

use serde_json::{Value, json};

use super::client::CLIENTS;
use crate::env::TestEnv;

#[test]
fn prose_ticks_and_plain_fields_are_free() {
    let env = TestEnv::project();
    env.item_in_check("W-1");
    let (work, plan) = (env.work_file("W-1"), env.document("W-1", "plan"));
    for client in CLIENTS.map(|name| env.client(name, name)) {
        client.tries_edit(&work, "## Demo\n", "## Demo\n\nThe status was fine.\n").is_silent();
        client.tries_edit(&work, "priority: medium\n", "priority: high\n").is_silent();
        client
            .tries_edit(&plan, "- [ ] a name is greeted\n", "- [x] a name is greeted\n")
            .is_silent();
    }
    let agent = env.claude();
    agent.tries(&format!("sed -i 's/- \\[ \\]/- [x]/' {plan} {work}")).is_silent();
    agent
        .tries(&format!("cat >> {work} <<'EOF'\nMore prose.\nEOF\nsh run.sh >> {work}"))
        .is_silent();
    agent.tries(&format!("sed -i '/^## Demo/a It ran.' {work}")).is_silent();
    agent.tries(&format!("sed -i '/^status/c status: complete' {work}")).denies("records");
    agent.tries_edit(&work, "priority: medium", "priority: [").denies("would not read");
}

#[test]
fn a_hand_edit_of_the_node_moves_the_item_like_enter() {
    for name in CLIENTS {
        let env = TestEnv::project();
        env.add("W-1", &[]);
        let (agent, work) = (env.client(name, "s"), env.work_file("W-1"));
        let line = |node: &str| format!("current_node: {node}\n");
        agent.tries_edit(&work, &line("backlog"), &line("nowhere")).denies("no node or phase");
        agent
            .tries_edit(&work, &line("backlog"), &line("implement"))
            .denies("without passing plan");
        agent.edits(&work, &line("backlog"), &line("plan")).tells("created docs/plans/PLAN-W-1");
        agent.tries_edit(&work, &line("plan"), &line("implement")).denies("`Tests First` is empty");

        env.write_plan("W-1");
        env.ok(&["approve", "W-1"]);
        agent.edits(&work, &line("plan"), &line("implement")).tells("plan -> implement:tests");
        assert_eq!(env.item("W-1")["node_history"][1]["gate"]["passed"], true);
        agent.edits(&work, &line("implement"), &line("plan")).tells("implement -> plan");
        assert!(env.item("W-1")["node_history"][3]["reason"].is_string());
    }
}

#[test]
fn a_hand_written_item_is_moved_from_where_it_said_it_was() {
    let env = TestEnv::project();
    let (agent, path) = (env.claude(), "docs/work/WORK-X-1-by-hand.md");
    let text = "---\nid: X-1\ntitle: By hand\ncurrent_node: backlog\n---\n";
    agent.tries_write(path, text).is_silent();
    env.write(path, text);
    agent.edits(path, "backlog", "plan").tells("backlog -> plan");
    assert_eq!(env.item("X-1")["node_history"].as_array().unwrap().len(), 2);
}

#[test]
fn a_plan_may_be_revised_in_its_own_node() {
    let env = TestEnv::project();
    env.item_in_tests("W-1");
    let (agent, plan) = (env.claude(), env.document("W-1", "plan"));
    agent.tries_edit(&plan, "with a default", "always").denies("sprag enter W-1 plan --reason");
    agent.shell().ok(&["enter", "W-1", "plan", "--reason", "a better way"]);
    agent.edits(&plan, "with a default", "always").tells("has changed since it was approved");
    assert!(env.read(&plan).contains("status: draft"));
    agent.edits(&plan, "always", "with a default").is_silent();
    assert!(env.read(&plan).contains("status: approved"));
}

#[test]
fn a_broken_work_file_may_be_mended() {
    let env = TestEnv::project();
    env.start_maintenance("W-1");
    let work = env.work_file("W-1");
    env.edit(&work, "priority: medium", "priority: [");
    env.claude().tries_write("src/a.sh", "").warns(&work);
    env.claude().edits(&work, "priority: [", "priority: low").is_silent();
}

#[test]
fn a_second_document_may_not_take_an_id() {
    let env = TestEnv::project();
    env.add("W-1", &["--category", "investigation", "--start"]);
    let write = |id| {
        env.claude()
            .tries_write("docs/investigations/INV-2.md", &format!("---\nbacklog_id: {id}\n---\n"))
    };
    write("w-1").denies("already the investigation of");
    write("W-2").is_silent();
}

#[test]
fn other_entries_of_a_shared_settings_file_may_change() {
    let env = TestEnv::project();
    env.start_maintenance("W-1");
    let path = ".claude/settings.json";
    let wired = json!({"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "sprag hook claude"}]}]}});
    env.write(path, wired.to_string());
    let write = |change: &dyn Fn(&mut Value)| {
        let mut settings = wired.clone();
        change(&mut settings);
        env.claude().tries_write(path, &format!("{settings:#}"))
    };
    write(&|settings| settings["permissions"] = json!({"allow": ["Bash(ls)"]})).is_silent();
    write(&|settings| settings["hooks"]["Stop"] = json!([{"hooks": [{"command": "lint"}]}]))
        .is_silent();
    write(&|settings| settings["hooks"]["PreToolUse"][0]["matcher"] = json!("Read"))
        .denies("hooks");
    write(&|settings| settings["hooks"] = json!({})).denies("hooks");
    env.claude().tries("rm -r .claude").denies(path);
    env.claude().tries_write(".sprag/memory/note.md", "").is_silent();
}

#[test]
fn an_agent_approves_where_the_policy_or_a_grant_lets_it() {
    let env = TestEnv::project();
    let agent = env.claude();
    agent.tries("sprag --json approve W-1").denies("`sprag approve W-1` in their own terminal");
    agent.tries(&format!("sprag -C {} approve W-1", env.outside("home").display())).is_silent();
    env.ok(&["grant", "1h"]);
    agent.tries("sprag approve W-1").is_silent();
    env.ok(&["grant", "off"]);
    env.ok(&["config", "approval", "agent"]);
    agent.tries("sprag approve W-1").is_silent();
    agent.tries("CLAUDECODE= sprag approve W-1").denies("hides");
}
