//! What sprag prints is enough to go by: its advice is true, and its commands run as printed.

use serde_json::json;

use crate::env::TestEnv;
use crate::project::{NEW_CODE, NEW_TEST};

/// The commands in the hint of a refusal.
fn hinted(env: &TestEnv, args: &[&str]) -> Vec<String> {
    let hint = env.exits(1, args)["error"]["hint"].take();
    hint.as_str().unwrap().split('`').skip(1).step_by(2).map(str::to_owned).collect()
}

fn shell(env: &TestEnv, command: &str) {
    env.run("sh", &["-c", command], "").expect(0);
}

#[test]
fn both_ways_past_a_busy_worktree_run_as_printed() {
    for (way, folder) in [(0, "."), (1, "../W-2")] {
        let env = TestEnv::project();
        env.ok(&["init", "--git-hook"]);
        env.item_in_check("W-1");
        let agent = env.agent();
        let ways =
            hinted(&agent, &["new", "A quick fix", "--id", "W-2", "-c", "maintenance", "--start"]);
        shell(&agent, &ways[way]);
        let there = agent.at(folder);
        there.write("src/other.sh", "true\n");
        there.ok(&["close", "W-2"]);
        assert!(there.read("project-brain/tasks/TASK-W-2.md").contains("Changed src/other.sh."));
        env.finish_documents("W-1");
        env.ok(&["close", "W-1"]);
    }
}

#[test]
fn a_fix_is_not_invited_in_beside_failing_tests_that_would_count_against_it() {
    let env = TestEnv::project();
    env.item_in_code("W-1");
    let ways = hinted(&env, &["new", "A quick fix", "-c", "maintenance", "--start"]);
    assert!(matches!(&ways[..], [only] if only.contains("git worktree add")), "{ways:?}");
}

#[test]
fn one_close_does_from_the_last_working_phase() {
    let env = TestEnv::project();
    env.item_in_code("W-1");
    env.write("src/greet.sh", NEW_CODE);
    env.sprag(&["next"])
        .expect(0)
        .says("`sprag close W-1 --done --learned TEXT`; `--done` vouches: The result is");
    env.fill(&env.work_file("W-1"), "Demo", "It greeted me.\n\n- [ ] not part of the closure");
    env.tick(&env.document("W-1", "plan"));
    env.sprag(&["check"]).expect(0).says("holds; run `sprag close W-1 --done");
    env.ok(&["note", "W-1", "Should it shout?", "--kind", "question"]);
    assert_eq!(env.refused(&["close", "--done"]), ["memory-stored"]);
    env.sprag(&["close", "--done", "--learned", "Keep the default."])
        .expect(0)
        .says("Q-1 is not answered");
    assert_eq!(env.read(&env.work_file("W-1")).matches("[ ]").count(), 1);
}

#[test]
fn a_person_is_asked_only_once_the_document_is_finished() {
    let env = TestEnv::project();
    let agent = env.worktree_for("ann").agent();
    agent.add("W-1", &["--start"]);
    assert_eq!(hinted(&agent, &["next"]), ["sprag next W-1"]);
    agent.write_plan("W-1");
    shell(&env, &hinted(&agent, &["next"])[0]);
    agent.ok(&["next"]);
}

#[test]
fn a_blocked_item_can_be_planned_ahead_and_goes_no_further() {
    let env = TestEnv::project();
    env.add("W-1", &[]);
    env.add("W-2", &["--blocked-by", "W-1"]);
    env.add("W-3", &["--blocked-by", "W-1", "--category", "maintenance"]);
    shell(&env.agent(), hinted(&env, &["start", "W-2"]).last().unwrap());
    env.write_plan("W-2");
    assert_eq!(env.ok(&["approve", "W-2"])["warnings"], json!(null));
    assert_eq!(env.refused(&["next", "W-2"]), ["blockers"]);
    assert_eq!(env.refused(&["start", "W-3", "--ahead"]), ["blockers"]);
    assert!(!hinted(&env, &["start", "W-3"]).concat().contains("--ahead"));
}

#[test]
fn going_ahead_opens_no_code_and_frees_no_blocker() {
    let env = TestEnv::project();
    env.add("W-1", &[]);
    env.add("W-2", &["--blocked-by", "W-1"]);
    env.add("I-1", &["--category", "investigation", "--parent", "W-2"]);
    env.commit("items");
    let (agent, elsewhere) = (env.agent(), env.worktree_for("side").agent());
    agent.ok(&["start", "I-1", "--ahead"]);
    agent.ok(&["spike", "I-1"]);
    let write = json!({
        "hook_event_name": "PreToolUse", "session_id": "session-1", "cwd": env.root,
        "tool_name": "Write", "tool_input": {"file_path": env.path("src/new.sh"), "content": "true"},
    });
    agent.run("sprag", &["hook", "claude"], &write.to_string()).says("I-1 waits for W-1");
    assert_eq!(
        elsewhere.exits(1, &["drop", "W-1", "--reason", "No."])["error"]["code"],
        "person-only"
    );
    for node in ["{edit: ['*.sh']}", "{}"] {
        env.write(
            ".sprag/workflow.yaml",
            format!("nodes:\n  backlog:\n  build: {node}\n  done:\n"),
        );
        assert_eq!(env.refused(&["start", "W-2", "--ahead"]), ["blockers"]);
    }
}

#[test]
fn nothing_is_vouched_for_before_the_work_is_begun() {
    let env = TestEnv::project();
    env.add("W-1", &["--start"]);
    env.exits(1, &["close", "--done"]);
    assert!(!env.read(&env.work_file("W-1")).contains("[x]"));
}

#[test]
fn an_item_is_shown_as_it_stands_in_the_worktree_that_holds_it() {
    let env = TestEnv::project();
    env.add("W-1", &[]);
    env.add("W-2", &["--blocked-by", "W-1"]);
    env.commit("items");
    let ann = env.worktree_for("ann");
    ann.ok(&["start", "W-1"]);
    let there = ann.root.display().to_string();
    assert_eq!(env.item("W-1")["held_in"], json!({"worktree": there, "place": "plan"}));
    assert_eq!(ann.item("W-1").get("held_in"), None);
    env.sprag(&["status"])
        .expect(0)
        .says("W-1  plan")
        .says(&format!("held by ann in {there}"))
        .says("next: `sprag list`");
    insta::assert_snapshot!(env.sprag(&["start", "W-2"]).refusal(1), @"
    warning: W-1 is in plan in [TMP]/ann
    error: W-2 cannot leave backlog:
    - docs/work/WORK-W-2-item-w-2.md:15: W-2 is blocked by W-1 [blockers]
    hint: finish W-1 first, or merge the branch that did (`sprag show W-1`); then run `sprag start W-2`; to begin its documents meanwhile, run `sprag start W-2 --ahead`
    ");
    env.sprag(&["prime"]).expect(0).says("Blocked: W-2");
    env.run("sh", &["-c", &hinted(&env, &["next", "W-1"])[0]], "").says("cannot leave plan");
    env.sprag(&["check", "W-1"])
        .expect(0)
        .says("older copy")
        .says(&format!("run `sprag -C {there} check W-1`"));
    env.sprag(&["note", "W-1", "A thought"])
        .expect(0)
        .says(&format!("older copy of W-1; its work is in {there}"));
}

#[test]
fn a_blocker_that_closed_elsewhere_says_what_is_left_to_do() {
    let env = TestEnv::project();
    env.add("W-1", &["--category", "maintenance"]);
    env.add("W-2", &["--blocked-by", "W-1"]);
    env.commit("items");
    let ann = env.worktree_for("ann");
    ann.ok(&["close", "W-1"]);
    insta::assert_snapshot!(env.sprag(&["next", "W-2"]).refusal(1), @"
    warning: W-1 was closed by ann on branch ann in [TMP]/ann, which is not merged here; once it is committed there, run `git merge ann`
    error: W-2 cannot leave backlog:
    - docs/work/WORK-W-2-item-w-2.md:15: W-2 is blocked by W-1 [blockers]
    hint: finish W-1 first, or merge the branch that did (`sprag show W-1`); then run `sprag next W-2`
    ");
    env.sprag(&["status"])
        .expect(0)
        .says("Not merged here\n  W-1  complete")
        .says("ann, not merged here");
    ann.commit("done");
    insta::assert_snapshot!(env.sprag(&["next", "W-2"]).refusal(1), @"
    warning: W-1 was closed by ann on branch ann in [TMP]/ann, which is not merged here; run `git merge ann`
    error: W-2 cannot leave backlog:
    - docs/work/WORK-W-2-item-w-2.md:15: W-2 is blocked by W-1 [blockers]
    hint: finish W-1 first, or merge the branch that did (`sprag show W-1`); then run `sprag next W-2`
    ");
}

#[test]
fn going_back_asks_for_a_revision_and_recalls_nothing_twice() {
    let env = TestEnv::project();
    let decision =
        "## Options\n\nGreet by name with a template.\n\n## Decision\n\nUse the first argument.\n";
    env.write(
        "docs/adr/ADR-001-greeting.md",
        format!("# ADR-001: Greet people by name\n\n{decision}"),
    );
    env.sprag(&["new", "Greet people by name", "--id", "W-1", "--start"])
        .says("greeting.md): Use the first argument.");
    env.write_plan("W-1");
    env.ok(&["approve"]);
    assert!(!env.sprag(&["next"]).expect(0).stdout.contains("recalled"));
    env.write("tests/name.sh", NEW_TEST);
    env.ok(&["next"]);
    env.exits(1, &["next"]);
    env.sprag(&["assess"])
        .expect(0)
        .says("The gate says: ")
        .says("`sprag enter W-1 plan --reason R`");
    env.sprag(&["enter", "W-1", "plan", "--reason", "Wrong design."]).says("Revise docs/plans/");
    let again = env.ok(&["next"]);
    assert!(again["guide"].as_str().unwrap().starts_with("Revise the tests"));
    assert_eq!(again["recalled"][0]["id"], "ADR-001");
}

#[test]
fn a_guessed_id_that_starts_another_is_pointed_out() {
    let env = TestEnv::project();
    env.add("W-2dh2j2", &[]);
    env.sprag(&["new", "Later", "--blocked-by", "W-2"])
        .expect(0)
        .says("`W-2` is taken to mean W-2dh2j2");
    assert_eq!(env.sprag(&["show", "W-2dh"]).expect(0).stderr, "");
}

#[test]
fn a_summary_marks_what_proved_wrong() {
    let env = TestEnv::project();
    env.start_maintenance("W-1");
    env.ok(&["note", "W-1", "The port is 80", "--kind", "assumption"]);
    env.ok(&["note", "W-1", "It is 8443", "--invalidates", "A-1"]);
    env.sprag(&["close"]).expect(0).says("W-1 changed no file");
    assert!(
        env.read("project-brain/tasks/TASK-W-1.md").contains("wrong assumption: The port is 80")
    );
}

#[test]
fn a_work_file_staged_without_its_plan_is_told_so_once() {
    let env = TestEnv::project();
    env.item_in_code("W-1");
    env.git(&["add", "docs/work"]);
    let findings = env.exits(1, &["verify", "--staged"])["findings"].take();
    assert_eq!(findings.as_array().unwrap().len(), 1, "{findings:#}");
    shell(&env, findings[0]["hint"].as_str().unwrap().split('`').nth(1).unwrap());
    env.ok(&["verify", "--staged"]);
}

#[test]
fn a_clean_merge_of_two_closed_items_is_theirs_and_a_later_edit_is_not() {
    let env = TestEnv::project();
    env.write("src/list.sh", "one\n2\n3\n4\n5\n6\nseven\n");
    env.commit("a list");
    let base = env.git(&["rev-parse", "HEAD"]);
    let sides =
        [("W-1", "one"), ("W-2", "seven")].map(|(id, word)| (env.worktree_for(word), id, word));
    for (side, id, word) in &sides {
        side.start_maintenance(id);
        side.edit("src/list.sh", word, &word.to_uppercase());
        side.ok(&["close"]);
        side.commit(id);
        env.git(&["merge", "-q", "--no-edit", word]);
    }
    assert_eq!(env.ok(&["verify", "--since", &base])["findings"], json!([]));
    env.edit("src/list.sh", "4", "four");
    assert_eq!(env.ok(&["verify", "--since", &base])["findings"][0]["kind"], "no-item");
}
