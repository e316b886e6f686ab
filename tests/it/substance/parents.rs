//! Any parent waits for its children, and needs no plan for the work that they did.

use crate::env::TestEnv;

const CLOSE: [&str; 5] = ["close", "P-1", "--done", "--learned", "It came apart well."];

fn with_child(env: &TestEnv) {
    env.add_chore("W-1", &["--parent", "P-1"]);
}

fn project() -> TestEnv {
    let env = TestEnv::project();
    env.git(&["switch", "-qc", "work"]);
    env
}

#[test]
fn a_parent_is_handed_out_last_and_closes_with_no_plan() {
    let env = project();
    env.add("P-1", &["--priority", "high"]);
    with_child(&env);
    assert_eq!(env.ids(&["ready"]), ["W-1"]);
    insta::assert_snapshot!(env.sprag(&CLOSE).refusal(1), @"
    error: P-1 cannot leave backlog:
    - docs/work/WORK-P-1-item-p-1.md:15: P-1 is blocked by its child W-1 [blockers]
    hint: finish W-1 first, or merge the branch that did (`sprag show W-1`); then run `sprag close P-1 --learned TEXT`
    ");
    env.do_chore("W-1");
    assert_eq!(env.ok(&["start"])["transition"], "backlog->close");
    env.ok(&CLOSE);
    env.commit("done");
    assert_eq!(env.ok(&["verify", "--since", "main"])["findings"], serde_json::json!([]));
    assert_eq!(env.ok(&["audit"])["findings"], serde_json::json!([]));
}

#[test]
fn a_parent_that_was_started_first_closes_too() {
    for begin in
        [(|env| drop(env.add("P-1", &["--start"]))) as fn(&TestEnv), |env| env.item_in_tests("P-1")]
    {
        let env = project();
        begin(&env);
        with_child(&env);
        env.do_chore("W-1");
        env.ok(&CLOSE);
        env.commit("done");
        env.ok(&["verify", "--since", "main"]);
    }
}

#[test]
fn work_of_its_own_takes_the_whole_route() {
    let env = project();
    env.add("P-1", &[]);
    with_child(&env);
    env.do_chore("W-1");
    env.ok(&["start", "P-1"]);
    env.write("src/more.sh", "true\n");
    assert!(env.refused(&CLOSE).contains(&"children".to_owned()));
    env.remove("src/more.sh");
    env.ok(&["enter", "P-1", "plan", "--reason", "it needs glue"]);
    assert!(env.refused(&["next", "P-1"]).contains(&"plan-approved".to_owned()));
}

#[test]
fn an_epic_that_came_with_its_children_needs_no_breakdown() {
    let env = project();
    env.add("P-1", &["--category", "epic"]);
    with_child(&env);
    env.do_chore("W-1");
    env.ok(&CLOSE);
}

#[test]
fn a_dropped_child_has_done_nothing() {
    let env = project();
    env.add("P-1", &[]);
    with_child(&env);
    env.agent().ok(&["drop", "W-1", "--reason", "a way round the plan"]);
    assert_eq!(env.agent().ok(&["start", "P-1"])["transition"], "backlog->plan");
}

#[test]
fn a_chore_that_an_agent_puts_under_an_item_lifts_none_of_its_gates() {
    let ways: [&[&[&str]]; 3] = [
        &[
            &["new", "Chore", "--id", "W-1", "-c", "maintenance", "--parent", "P-1"],
            &["drop", "W-1", "--reason", "Not now"],
            &["amend", "W-1", "--reason", "Now"],
        ],
        &[&["new", "Chore", "--id", "W-1", "-c", "maintenance", "--parent", "P-1"]],
        &[
            &["new", "Chore", "--id", "W-1", "-c", "maintenance"],
            &["link", "W-1", "--parent", "P-1"],
        ],
    ];
    for commands in ways {
        let env = project();
        env.add("P-1", &["--category", "bugfix"]);
        for command in commands {
            env.agent().ok(command);
        }
        env.do_chore("W-1");
        assert_eq!(env.agent().refused(&CLOSE), ["tests-fail"]);

        env.agent().ok(&["release", "P-1"]);
        env.ok(&CLOSE);
        env.commit("done");
        let receipt = env.sprag(&["verify", "--since", "main", "--receipt"]);
        receipt.expect(0).says("**Gates left to its children:** `implement`");
    }
}

#[test]
fn verify_tells_of_a_child_that_is_dropped_after_its_parent_closed() {
    let env = project();
    env.add("P-1", &[]);
    with_child(&env);
    env.do_chore("W-1");
    env.ok(&CLOSE);
    env.commit("done");
    env.ok(&["amend", "W-1", "--reason", "Second thoughts"]);
    env.ok(&["drop", "W-1", "--reason", "Unwanted"]);
    assert_eq!(
        env.ok(&["verify", "--since", "HEAD"])["findings"][0]["message"],
        "W-1 was dropped after its parent P-1 had closed on it"
    );
}
