//! Which commands a gate runs, and when.

use serde_json::json;

use super::{gated_by, started_on, verdict};
use crate::env::TestEnv;

#[test]
fn phases_run_the_focused_command_and_closing_the_suites_that_are_touched() {
    let env = TestEnv::project();
    let suites = json!([
        {"paths": ["src", "tests"], "command": "sh run.sh", "focused": "sh {files}"},
        {"paths": "web", "command": "false"},
    ]);
    env.ok(&["config", "test", &suites.to_string()]);
    env.commit("suites");
    env.item_in_check("W-1");
    assert_eq!(env.runs(), 0);
    env.finish_documents("W-1");
    env.ok(&["close"]);
    assert_eq!(env.runs(), 1);
    env.commit("done");

    env.start_maintenance("W-2");
    env.write("elsewhere.sh", "true\n");
    env.sprag(&["--json", "close"]).expect(0).says("the changes touch no suite");
    env.commit("done");
    env.item_in_tests_with("W-3", "reproduce: test -e mended.sh\n");
    env.ok(&["next"]);
    env.write("unrelated.sh", "true\n");
    insta::assert_snapshot!(env.sprag(&["next"]).refusal(1), @"
    error: W-3 cannot leave implement:code:
    - .sprag/config.yaml:3: `test -e mended.sh` still reproduces the bug [tests-pass]
    hint: fix the above; then run `sprag next W-3`
    ");
}

#[test]
fn with_no_suite_the_plans_command_serves_to_the_end() {
    let env = TestEnv::git_only();
    env.ok(&["init"]);
    env.commit("start");
    env.item_in_tests_with("W-1", "test: sh tests/name.sh\ntests_first: false\n");
    env.write("tests/name.sh", "true\n");
    env.ok(&["next"]);
    env.finish_documents("W-1");
    env.ok(&["close"]);
    assert!(env.attested().contains("the approved plan drops the failing run"));
}

#[test]
fn a_failing_command_is_placed_at_its_setting_and_shows_only_real_output() {
    let env = TestEnv::project();
    env.write(".sprag/config.yaml", "version: 1\n\ntest: sh src/greet.sh && false\n");
    env.start_maintenance("W-1");
    insta::assert_snapshot!(env.held(), @"
    error: W-1 cannot leave implement:
    - .sprag/config.yaml:3: `sh src/greet.sh && false` fails with exit status 1 [tests-pass]
        Hello, world
    hint: fix the above; then run `sprag close W-1`
    ");
    assert_eq!(verdict(&env, "tests-pass")["output"], "Hello, world");
    env.write("src/greet.sh", "true\n");
    assert!(verdict(&env, "tests-pass")["output"].is_null());
}

#[test]
fn only_the_last_gates_own_passing_commands_are_run_again_at_the_end() {
    let env = started_on(
        "  work:
    exit_criteria: [{name: early, command: test ! -e a.sh}]
  review:
    exit_criteria:
      - {name: late, command: test ! -e a.sh}
      - {name: red, command: test -e a.sh, exit_code: 1}
      - {tests: pass}
  done:
",
    );
    env.ok(&["next"]);
    env.write("a.sh", "");
    assert_eq!(env.refused(&["check"]), ["late", "red"]);
    env.remove("a.sh");
    env.ok(&["next"]);
    env.write("a.sh", "");
    env.write("src/greet.sh", "false\n");
    assert_eq!(env.refused(&["check"]), ["late"]);
}

#[test]
fn a_waived_command_is_not_run_and_a_met_criterion_is_not_waived() {
    let env = gated_by(
        "{name: own, command: sh run.sh && false}, {tests: pass}, {section: Context, message: say why}",
    );
    for name in ["own", "tests-pass", "context"] {
        env.ok(&["waive", "W-1", name, "--reason", "agreed"]);
    }
    env.fill(&env.work_file("W-1"), "Context", "Needed.");
    assert_eq!(verdict(&env, "own")["waived"], true);
    assert_eq!(
        verdict(&env, "context"),
        json!({"name": "context", "passed": true, "message": "`Context` is filled"})
    );
    env.ok(&["next"]);
    assert_eq!(env.runs(), 0);
    let gate = env.item("W-1")["node_history"][1]["gate"].take();
    assert_eq!(
        [&gate["met"], &gate["waived"]],
        [&json!(["context"]), &json!(["own", "tests-pass"])]
    );
}

#[test]
fn a_waived_command_is_not_run_beside_one_that_is_due() {
    let env = gated_by("{name: own, command: sh run.sh}, {tests: pass}, {command: exit 0}");
    for name in ["own", "tests-pass"] {
        env.ok(&["waive", "W-1", name, "--reason", "agreed"]);
    }
    assert_eq!(env.runs_during(|| env.ok(&["check"])), 0);
}
