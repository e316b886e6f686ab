//! The plain criteria, and which of them a gate lists and goes on holding.

use serde_json::json;

use super::{gated_by, names, started_on};
use crate::env::TestEnv;

#[test]
fn a_field_with_no_wanted_value_must_hold_something() {
    let env = gated_by("{field: reviewer}");
    let (path, text) = (env.work_file("W-1"), env.read(&env.work_file("W-1")));
    for (value, code) in [("[]", 1), ("''", 1), ("Ada", 0)] {
        env.write(&path, text.replace("\npriority:", &format!("\nreviewer: {value}\npriority:")));
        assert_eq!(env.sprag(&["check"]).code, code, "{value}");
    }
}

#[test]
fn a_reference_to_a_real_note_resolves() {
    let env = gated_by("{memory_refs: resolve}");
    env.write("project-brain/LEARN-1-retries.md", "---\nid: LEARN-1\ntitle: Retries\n---\n");
    env.ok(&["set", "W-1", "memory_refs=LEARN-1"]);
    env.ok(&["check"]);
}

#[test]
fn a_key_of_one_kind_of_criterion_is_refused_on_another() {
    let env = gated_by("{type: section_content, section: Notes}");
    let mut said = String::new();
    for criterion in [
        "{field: a, min_length: 3}",
        "{field: a, all_checked: true}",
        "{field: a, type: section_content}",
    ] {
        let nodes = format!("nodes:\n  backlog:\n  work:\n    exit_criteria: [{criterion}]\n");
        env.write(".sprag/workflow.yaml", nodes);
        said += &env.sprag(&["check"]).refusal(2);
    }
    insta::assert_snapshot!(said, @"
    error: .sprag/workflow.yaml:4: `min_length` goes only with `section`
    hint: mend line 4 of .sprag/workflow.yaml, then run the command again
    error: .sprag/workflow.yaml:4: `all_checked` goes only with `section`
    hint: mend line 4 of .sprag/workflow.yaml, then run the command again
    error: .sprag/workflow.yaml:4: this type goes only with `section`
    hint: mend line 4 of .sprag/workflow.yaml, then run the command again
    ");
}

#[test]
fn fields_sections_and_the_file_limit_go_on_holding_and_the_rest_do_not() {
    let env = started_on(
        "  work:
    exit_criteria:
      - {field: priority, value: medium}
      - {section: Context}
      - {max_files: 1}
      - {memory_refs: resolve}
      - {name: early, command: test ! -e a.sh}
  review:
    exit_criteria: [{name: late, command: test ! -e b.sh}, {tests: pass}]
  done:
",
    );
    let work = env.work_file("W-1");
    env.fill(&work, "Context", "Needed.");
    env.ok(&["next"]);
    env.edit(&work, "\nNeeded.\n", "\n");
    env.ok(&["set", "W-1", "priority=low", "memory_refs=LEARN-404"]);
    env.write("a.sh", "");
    env.write("c.sh", "");
    assert_eq!(env.refused(&["check"]), ["priority-medium", "context", "max-files"]);
}

#[test]
fn a_gate_lists_each_criterion_once_and_earlier_ones_only_if_unmet_or_waived() {
    let env = started_on(
        "  work:
    edit: [documents]
    exit_criteria: [{section: Context}, {field: priority}, {field: absent, after: review}]
  review:
    edit: [documents]
    exit_criteria: [{section: Context}]
",
    );
    let work = env.work_file("W-1");
    env.fill(&work, "Context", "Needed.");
    env.ok(&["next"]);
    assert_eq!(names(&env.ok(&["check"])["gate"]), ["context"]);
    env.edit(&work, "\nNeeded.\n", "\n");
    env.write("src/a.sh", "");
    env.ok(&["waive", "W-1", "paths", "--reason", "agreed"]);
    assert_eq!(names(&env.exits(1, &["check"])["gate"]), ["context", "paths"]);
}

#[test]
fn closing_shows_the_criteria_of_every_gate_that_it_passed_once() {
    let env = TestEnv::project();
    env.start_maintenance("W-1");
    assert_eq!(names(&env.ok(&["close"])["gate"]), ["tests-kept", "max-files", "tests-pass"]);
}

#[test]
fn a_blocked_item_runs_nothing_and_no_waiver_frees_it() {
    let env = TestEnv::project();
    env.start_maintenance("W-1");
    env.ok(&["spawn", "W-1", "First", "--id", "W-2", "--blocking"]);
    let waiver = "waivers: [{criterion: blockers, reason: r, by: me, at: now, visit: 2}]";
    env.edit(&env.work_file("W-1"), "\npriority:", &format!("\n{waiver}\npriority:"));
    env.write("src/greet.sh", "false\n");
    let runs = env.runs_during(|| insta::assert_snapshot!(env.held(), @"
    error: W-1 cannot leave implement:
    - .sprag/config.yaml:3: `sh run.sh` has not run on this tree [tests-pass]
    - docs/work/WORK-W-1-item-w-1.md:16: W-1 is blocked by W-2 [blockers]
    hint: fix the above; finish W-2 first, or merge the branch that did (`sprag show W-2`); then run `sprag close W-1`
    "));
    assert_eq!(runs, 0);
    env.remove(&env.work_file("W-2"));
    insta::assert_snapshot!(env.held(), @"
    error: W-1 cannot leave implement:
    - .sprag/config.yaml:3: `sh run.sh` has not run on this tree [tests-pass]
    - docs/work/WORK-W-1-item-w-1.md:16: W-1 is blocked by W-2 (no such item) [blockers]
    hint: fix the above; restore W-2, or run `sprag link W-1 --blocked-by W-2 --remove`; then run `sprag close W-1`
    ");
}

#[test]
fn going_ahead_lifts_the_blockers_and_nothing_else() {
    let env = TestEnv::project();
    let backlog = "  backlog:\n    exit_criteria: [{field: reviewer}]\n";
    env.write(
        ".sprag/workflow.yaml",
        format!("nodes:\n{backlog}  study:\n    edit: [documents]\n"),
    );
    env.add("W-1", &[]);
    env.add("W-2", &["--blocked-by", "W-1"]);
    assert_eq!(env.refused(&["start", "W-2", "--ahead"]), ["reviewer"]);
    env.edit(&env.work_file("W-2"), "\npriority:", "\nreviewer: Ada\npriority:");
    env.ok(&["start", "W-2", "--ahead"]);
}

#[test]
fn a_subagent_is_due_only_in_its_own_phase() {
    let env = started_on("  work:\n    subagent: reviewer\n  done:\n");
    let agent = env.claude();
    agent.event("SessionStart");
    assert_eq!(agent.shell().refused(&["check", "W-1"]), ["subagent"]);
    agent.send("SubagentStart", json!({"agent_type": "reviewer", "agent_id": "a1"}));
    agent.shell().ok(&["next", "W-1"]);
    agent.shell().ok(&["check", "W-1"]);
}

#[test]
fn a_moves_gate_has_passed_and_any_refusals_has_not() {
    let env = gated_by("");
    assert_eq!(env.ok(&["close"])["gate"]["passed"], true);
    assert_eq!(env.exits(1, &["next", "W-1"])["gate"]["passed"], false);
}
