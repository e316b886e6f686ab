//! Where an item stands by its history, and what an odd one counts for.

use super::{gated_by, names, started_on};
use crate::env::TestEnv;
use crate::project::NEW_CODE;

#[test]
fn a_visit_from_before_sprag_counts_as_made_in_full() {
    let env = TestEnv::project();
    let write = |nodes: &[&str]| {
        let visit = |node: &&str| {
            format!("  - {{node: {node}, entered: 2020-01-01, exited: 2020-01-02}}\n")
        };
        let history = nodes.iter().map(visit).collect::<String>();
        let fields = "id: W-1\ntitle: Old\ncurrent_node: close";
        env.write(
            "docs/work/WORK-W-1.md",
            format!("---\n{fields}\nnode_history:\n{history}  - {{node: close}}\n---\n"),
        );
        env.exits(1, &["check", "W-1"])["gate"].take()
    };
    assert!(!names(&write(&["backlog"])).contains(&"tests-pass"));
    let gate = write(&["backlog", "implement"]);
    assert!(names(&gate).contains(&"tests-pass") && !names(&gate).contains(&"route"), "{gate:#}");
    env.ok(&["start", "W-1"]);
    env.write("src/greet.sh", NEW_CODE);
    assert!(!env.refused(&["check", "W-1"]).contains(&"paths".into()));
}

#[test]
fn a_phase_may_be_entered_by_its_label() {
    let env = TestEnv::project();
    env.item_in_check("W-1");
    env.ok(&["enter", "W-1", "implement:code", "--reason", "a second look"]);
    assert_eq!(env.place("W-1"), "implement:code");
}

#[test]
fn a_node_that_the_workflow_lost_is_a_problem_only_for_an_open_item() {
    let env = gated_by("");
    env.write(".sprag/workflow.yaml", "nodes:\n  backlog:\n  done:\n");
    insta::assert_snapshot!(env.sprag(&["audit"]).refusal(1), @"
    error[unknown-node]: docs/work/WORK-W-1-item-w-1.md:27: unknown node `work`; the implementation route has backlog, done
    1 item audited: 1 error, 0 warnings
    ");
    env.ok(&["drop", "W-1", "--reason", "not needed"]);
    env.ok(&["audit"]);
}

#[test]
fn a_visit_from_before_sprag_with_no_end_opens_only_its_first_phase() {
    let env = TestEnv::project();
    let history = "node_history: [{node: implement}, {node: close}]";
    env.write("docs/work/WORK-W-1.md", format!("---\nid: W-1\ntitle: Old\n{history}\n---\n"));
    env.ok(&["start", "W-1"]);
    env.write("src/greet.sh", NEW_CODE);
    assert!(env.refused(&["check", "W-1"]).contains(&"paths".into()));
}

#[test]
fn a_visit_left_in_a_phase_since_renamed_opens_no_later_one() {
    let env = started_on(
        "  study:
    edit: [documents]
  work:
    phases:
      - {name: red, edit: [tests], exit_criteria: [{field: absent}]}
      - {name: green, edit: [code]}
",
    );
    env.ok(&["next"]);
    env.ok(&["enter", "W-1", "study", "--reason", "a second look"]);
    env.edit(".sprag/workflow.yaml", "name: red", "name: failing");
    env.write("src/a.sh", "");
    assert_eq!(env.refused(&["check"]), ["paths"]);
}

#[test]
fn a_refusal_offers_close_only_when_a_closure_is_all_that_is_left() {
    let mut refusals = Vec::new();
    for later in ["  done:\n", "  review:\n  done:\n", "  done:\n    scaffold: [{type: plan}]\n"] {
        let env = started_on(&format!("  work:\n    exit_criteria: [{{field: absent}}]\n{later}"));
        refusals.push(env.held());
    }
    insta::assert_snapshot!(refusals.join("\n"), @"
    error: W-1 cannot leave work:
    - docs/work/WORK-W-1-item-w-1.md:1: `absent` is not set [absent]
    hint: fix the above; then run `sprag close W-1`

    error: W-1 cannot leave work:
    - docs/work/WORK-W-1-item-w-1.md:1: `absent` is not set [absent]
    hint: fix the above; then run `sprag next W-1`

    error: W-1 cannot leave work:
    - docs/work/WORK-W-1-item-w-1.md:1: `absent` is not set [absent]
    hint: fix the above; then run `sprag next W-1`
    ");
}
