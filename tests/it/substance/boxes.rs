//! Boxes that carry their proof.

use insta::assert_snapshot;

use crate::env::TestEnv;
use crate::gate_rules::named;
use crate::project::{NEW_CODE, NEW_TEST};

fn chore_with(env: &TestEnv, boxes: &[&str]) {
    let flags: Vec<&str> = boxes.iter().flat_map(|text| ["--accept", text]).collect();
    env.add("W-1", &[&["--category", "maintenance", "--start"], &flags[..]].concat());
}

#[test]
fn a_tick_proves_nothing_and_sprag_ticks_what_is_proven() {
    let env = named(&[]);
    env.git(&["switch", "-qc", "work"]);
    chore_with(
        &env,
        &[
            "Ada is greeted (test: tests/name.sh::it)",
            "it is noted (run: `test -f notes.txt`)",
            "it reads well",
        ],
    );
    let work = env.work_file("W-1");
    env.tick(&work);
    assert_snapshot!(env.unmet(&["close"]), @r#"
    WORK: "Ada is greeted" is not proven: no test is named tests/name.sh::it; the nearest are tests/default.sh::it [boxes]
    WORK: "it is noted" is not proven: `test -f notes.txt` exits 1 [boxes]
    "#);
    env.write(&work, env.read(&work).replace("[x]", "[ ]"));
    env.write("tests/name.sh", NEW_TEST);
    env.write("src/greet.sh", NEW_CODE);
    env.write("notes.txt", "");
    assert_snapshot!(env.unmet(&["close"]), @r#"WORK: "it reads well" is not ticked [boxes]"#);
    env.edit(&work, "[ ] it reads well", "[x] it reads well");
    env.ok(&["close"]);
    assert!(!env.read(&work).contains("[ ]"));

    env.commit("done");
    let receipt = env.sprag(&["verify", "--since", "main", "--receipt"]).expect(0).stdout;
    assert_snapshot!(receipt.lines().skip_while(|line| !line.starts_with("| Box")).take(5).collect::<Vec<_>>().join("\n"), @r"
    | Box | Proof |
    |---|---|
    | Ada is greeted | proven by a test `test: tests/name.sh::it` |
    | it is noted | proven by a command `run: test -f notes.txt` |
    | it reads well | merely ticked |
    ");
    env.remove("notes.txt");
    env.commit("undone");
    assert_snapshot!(env.sprag(&["verify", "--since", "main"]).refusal(1), @r#"
    W-1 complete: Item W-1
    ran: `sh run.sh` passes
    error[box-unproven]: docs/work/WORK-W-1-item-w-1.md:71: W-1: "it is noted" is not proven: `test -f notes.txt` exits 1 [boxes]
    warning[work-missing]: docs/work/WORK-W-1-item-w-1.md:5: W-1 closed with a change to notes.txt that is not here
      commit that change, or run `sprag amend W-1 --reason R`
    1 item checked against [HASH]: 1 error, 1 warning
    "#);
}

#[test]
fn only_a_pass_that_was_seen_proves_a_box() {
    for (test, proof, expected) in [
        ("exit 70\n", "test: tests/new.sh::it", "was skipped"),
        ("exit 1\n", "test: tests/new.sh::it", "tests/new.sh::it fails"),
        ("true\n", "run: `no-such-program`", "was not found"),
        ("true\n", "run: `kill -9 $$`", "killed"),
        ("true\n", "test: ", "its proof is empty"),
        ("true\n", "child: 1", "has no child 1"),
    ] {
        let env = named(&[]);
        chore_with(&env, &[&format!("it holds ({proof})")]);
        env.write("tests/new.sh", test);
        let unmet = env.unmet(&["close"]);
        assert!(
            unmet.lines().any(|line| line.contains(expected) && line.ends_with("[boxes]")),
            "{unmet}"
        );
    }
    let env = TestEnv::project();
    chore_with(&env, &["it holds (test: tests/default.sh)"]);
    assert_snapshot!(env.sprag(&["close"]).refusal(1), @r#"
    error: W-1 cannot leave implement:
    - docs/work/WORK-W-1-item-w-1.md:55: "it holds" is not proven: the test command names no test, so tests/default.sh is not seen to pass [boxes]
    hint: prove it by a command, as in (run: `COMMAND`); if the box is wrong, run `sprag ask W-1 QUESTION`, and a person may correct it and run `sprag waive W-1 boxes-kept --reason R`; then run `sprag close W-1`
    "#);
}

#[test]
fn a_box_cannot_be_taken_away_once_the_item_is_started() {
    let env = named(&[]);
    env.add("W-1", &["--category", "maintenance", "--accept", "it holds (run: `exit 2`)"]);
    let work = env.work_file("W-1");
    env.claude().tries_edit(&work, "holds (run: `exit 2`)", "holds").denies("out of Acceptance");
    env.edit(&work, "holds (run: `exit 2`)", "holds (run: `false`)");
    env.ok(&["start", "W-1"]);
    env.edit(&work, "holds (run: `false`)", "holds (run: `true`)");
    assert_snapshot!(env.unmet(&["close"]), @"WORK: its Acceptance has lost: run: `false` [boxes-kept]");
    env.ok(&["waive", "W-1", "boxes-kept", "--reason", "it was wrong"]);
    env.ok(&["close"]);
}

#[test]
fn a_waiver_lets_one_box_be_corrected_and_the_rest_still_bind() {
    let env = named(&[]);
    chore_with(&env, &["it runs (test: tests/defualt.sh::it)", "it holds (run: `false`)"]);
    let work = env.work_file("W-1");
    assert_snapshot!(env.sprag(&["close"]).refusal(1), @r#"
    error: W-1 cannot leave implement:
    - docs/work/WORK-W-1-item-w-1.md:55: "it runs" is not proven: no test is named tests/defualt.sh::it; the nearest are tests/default.sh::it [boxes]
    - docs/work/WORK-W-1-item-w-1.md:56: "it holds" is not proven: `false` exits 1 [boxes]
    hint: fix the above; give the test that name; if the box is wrong, run `sprag ask W-1 QUESTION`, and a person may correct it and run `sprag waive W-1 boxes-kept --reason R`; then run `sprag close W-1`
    "#);
    env.edit(&work, "runs (test: tests/defualt", "runs (test: tests/default");
    env.ok(&["waive", "W-1", "boxes-kept", "--reason", "a typo"]);
    assert_eq!(env.refused(&["close"]), ["boxes"]);
    env.edit(&work, "holds (run: `false`)", "holds");
    env.edit(&work, "runs (test: tests/default.sh::it)", "runs");
    assert_snapshot!(env.unmet(&["close"]), @"WORK: its Acceptance has lost: run: `false`, test: tests/default.sh::it [boxes-kept]");
}

#[test]
fn one_skipped_case_leaves_a_box_unproven() {
    let env = named(&[]);
    chore_with(&env, &["all cases hold (test: it)"]);
    env.write("tests/other.sh", "exit 70\n");
    assert_snapshot!(env.sprag(&["close"]).refusal(1), @r#"
    error: W-1 cannot leave implement:
    - docs/work/WORK-W-1-item-w-1.md:55: "all cases hold" is not proven: tests/other.sh::it was skipped, or is expected to fail [boxes]
    hint: make it run and pass; if the box is wrong, run `sprag ask W-1 QUESTION`, and a person may correct it and run `sprag waive W-1 boxes-kept --reason R`; then run `sprag close W-1`
    "#);
    env.write("tests/other.sh", "true\n");
    env.ok(&["close"]);
}

#[test]
fn a_plan_s_box_is_ticked_without_voiding_its_approval() {
    let env = named(&[]);
    env.add("W-1", &["--start"]);
    let plan = env.write_plan("W-1");
    env.edit(&plan, "a name is greeted", "a name is\n      greeted (test: tests/name.sh::it)");
    env.ok(&["approve", "W-1"]);
    env.ok(&["next"]);
    env.write("tests/name.sh", NEW_TEST);
    env.ok(&["next"]);
    env.write("src/greet.sh", NEW_CODE);
    env.fill(&env.work_file("W-1"), "Demo", "Ran it.");
    assert_eq!(
        env.runs_during(|| env.ok(&["close", "--done", "--learned", "Keep the default."])),
        1
    );
    assert!(env.read(&plan).contains("[x] a name is"));
}

#[test]
fn an_older_list_of_plain_boxes_binds_nobody() {
    let env = TestEnv::project();
    env.add(
        "W-1",
        &["--category", "maintenance", "--body", "## Acceptance Criteria\n\n- [ ] old habit"],
    );
    env.ok(&["close", "W-1"]);
    env.exits(2, &["new", "Two lines", "--accept", "one\n## two"]);
}

#[test]
fn only_a_child_of_the_item_proves_its_box() {
    let env = TestEnv::project();
    env.start_maintenance("W-0");
    env.ok(&["close", "W-0"]);
    chore_with(&env, &["it is done (child: W-0)"]);
    assert_snapshot!(env.unmet(&["close"]), @r#"WORK: "it is done" is not proven: W-1 has no child W-0 [boxes]"#);
    env.ok(&["link", "W-0", "--parent", "W-1"]);
    env.ok(&["close", "W-1"]);
}

#[test]
fn the_receipt_tells_a_box_that_was_not_tried_from_one_that_failed() {
    let env = named(&[]);
    chore_with(&env, &["it holds (run: `true`)", "it does not (run: `false`)"]);
    env.write("notes.md", "A note.\n");
    let rows = || {
        let receipt = env.sprag(&["verify", "--since", "HEAD", "--receipt"]).stdout;
        Vec::from_iter(receipt.lines().filter(|line| line.starts_with("| it "))).join("\n")
    };
    assert_snapshot!(rows(), @"
    | it holds | not tried until it closes `run: true` |
    | it does not | not tried until it closes `run: false` |
    ");
    env.ok(&["waive", "W-1", "boxes", "--reason", "It cannot hold here"]);
    env.ok(&["close"]);
    assert_snapshot!(rows(), @"
    | it holds | **waived**, and not tried `run: true` |
    | it does not | **waived**, and not tried `run: false` |
    ");
}

#[test]
fn the_receipt_tells_of_a_box_whose_test_does_not_need_the_change() {
    let env = named(&[]);
    env.git(&["switch", "-qc", "work"]);
    chore_with(
        &env,
        &["Ada is greeted (test: tests/name.sh::it)", "it is quick (test: tests/idle.sh)"],
    );
    env.write("tests/name.sh", NEW_TEST);
    env.write("tests/idle.sh", "test -f src/greet.sh\n");
    env.write("src/greet.sh", NEW_CODE);
    env.ok(&["close"]);
    env.commit("done");
    let receipt = env.sprag(&["verify", "--since", "main", "--receipt"]).expect(0).stdout;
    let rows = receipt.lines().skip_while(|line| !line.starts_with("| Box")).skip(2).take(2);
    assert_snapshot!(Vec::from_iter(rows).join("\n"), @"
    | Ada is greeted | proven by a test `test: tests/name.sh::it` |
    | it is quick | its test passes, but is **not shown to need the change**: `test: tests/idle.sh` |
    ");
}
