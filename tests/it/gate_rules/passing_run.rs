//! What must pass, and which failures are excused.

use serde_json::{Value, json};

use super::{
    BREAKS_THE_BUILD, FAILS_EVERY_OTHER_RUN, FAILS_TO_LOAD, LEFT_OUT, LOSES_THE_RUNNER,
    NAMING_RUNNER, SKIPPED, excused, named,
};
use crate::env::TestEnv;
use crate::project::{NEW_CODE, NEW_TEST};

#[test]
fn the_failing_test_must_be_seen_to_pass() {
    let env = named(&[]);
    env.item_in_tests("W-1");
    env.write("tests/name.sh", "sh src/name.sh\n");
    env.write("tests/part.sh", format!("[ -e src/name.sh ] || {FAILS_TO_LOAD}"));
    env.ok(&["next"]);
    env.ok(&["enter", "W-1", "tests", "--reason", "a second look"]);
    env.ok(&["next"]);
    for code in [SKIPPED, LEFT_OUT] {
        env.write("src/name.sh", code);
        insta::allow_duplicates! {
            insta::assert_snapshot!(env.held(), @"
            error: W-1 cannot leave implement:code:
            - .sprag/config.yaml:3: tests/name.sh::it was skipped or did not run, and must pass [tests-pass]
            hint: fix the above; then run `sprag next W-1`
            ");
        }
    }
    env.write("src/name.sh", "true\n");
    env.ok(&["check"]);
}

#[test]
fn a_run_that_names_no_test_is_no_pass_of_one_that_failed_by_name() {
    let env = named(&[("src/gate.sh", "")]);
    env.ok(&["config", "test", ". ./src/gate.sh; sh run.sh"]);
    env.commit("a suite that the code can end");
    env.item_in_code("W-1");
    env.write("src/gate.sh", "exit 0\n");
    assert_eq!(env.refused(&["next"]), ["tests-pass"]);
}

#[test]
fn a_reported_test_that_failed_must_be_reported_to_pass() {
    let env = TestEnv::project();
    let report = |cases: &str| env.write("src/cases.xml", format!("<suite>{cases}</suite>"));
    let suites = json!([{"command": "cp src/cases.xml report.xml", "junit": "report.xml"}]);
    env.ok(&["config", "test", &suites.to_string()]);
    env.ok(&["config", "paths.free", r#"["*.xml"]"#]);
    report("<testcase name='old'/>");
    env.commit("suite");
    env.item_in_tests("W-1");
    env.write("tests/cases.py", "def test_a():\n    pass\n");
    report("<testcase name='old'/><testcase classname='m' name='test_a'><error/></testcase>");
    env.ok(&["next"]);
    report("<testcase name='old'/>");
    insta::assert_snapshot!(env.held(), @"
    error: W-1 cannot leave implement:code:
    - .sprag/config.yaml:3: m::test_a was skipped or did not run, and must pass [tests-pass]
    hint: fix the above; then run `sprag next W-1`
    ");
    report("<testcase name='old'/><testcase classname='m' name='test_a'/>");
    env.ok(&["check"]);
}

#[test]
fn a_flaky_test_is_excused_and_a_steady_failure_is_not_run_twice_again() {
    let unsteady = format!("[ -e src/new.sh ] || exit 0\n{FAILS_EVERY_OTHER_RUN}");
    let env = named(&[("tests/unsteady.sh", &unsteady)]);
    env.start_maintenance("W-1");
    env.write("src/new.sh", "true\n");
    assert_eq!(excused(&env.ok(&["check"])), ["tests/unsteady.sh::it flaky"]);

    let env = named(&[("tests/part.sh", "[ ! -e src/part.sh ]\n")]);
    env.start_maintenance("W-1");
    let runs_after = |path: &str, text: &str| {
        env.write(path, text);
        env.runs_during(|| assert_eq!(env.refused(&["check"]), ["tests-pass"]))
    };
    assert_eq!(runs_after("src/part.sh", "one\n"), 2, "the run and its repeat");
    assert_eq!(runs_after("src/part.sh", "two\n"), 1);
    env.remove("src/part.sh");
    env.write("tests/other.sh", "true\n");
    assert_eq!(runs_after("src/greet.sh", "false\n"), 2, "another test fails now");
}

#[test]
fn older_failures_are_each_excused_once() {
    let env = named(&[("tests/a.sh", "false\n"), ("tests/b.sh", "false\n")]);
    env.start_maintenance("W-1");
    let older = ["tests/a.sh::it already-broken", "tests/b.sh::it already-broken"];
    let mut answer = Value::Null;
    assert_eq!(
        env.runs_during(|| answer = env.ok(&["check"])),
        1,
        "with no change, it repeats the run on entry"
    );
    assert_eq!(excused(&answer), older);
    env.write("src/other.sh", "true\n");
    assert_eq!(env.runs_during(|| answer = env.ok(&["close"])), 1);
    assert_eq!(excused(&answer), older);
}

#[test]
fn failures_that_take_turns_are_both_flaky() {
    let env = named(&[
        ("tests/a.sh", &format!("[ -e src/new.sh ] || exit 0\n{FAILS_EVERY_OTHER_RUN}")),
        ("tests/b.sh", "[ ! -e src/new.sh ] || [ -d \"$HOME/odd\" ]\n"),
    ]);
    env.start_maintenance("W-1");
    env.write("src/new.sh", "true\n");
    assert_eq!(excused(&env.ok(&["check"])), ["tests/a.sh::it flaky", "tests/b.sh::it flaky"]);
}

#[test]
fn nothing_is_excused_in_a_run_that_ended_early_or_names_nothing() {
    let env =
        named(&[("tests/broken.sh", "false\n"), ("tests/z.sh", "sh src/z.sh\n"), ("src/z.sh", "")]);
    env.start_maintenance("W-1");
    for code in [BREAKS_THE_BUILD, LOSES_THE_RUNNER] {
        env.write("src/z.sh", code);
        let runs = env.runs_during(|| assert_eq!(env.refused(&["check"]), ["tests-pass"]));
        assert_eq!(runs, 1, "{code}");
    }
    env.write("run.sh", "echo 'test result: unknown'; exit 1\n");
    insta::assert_snapshot!(env.held(), @r#"
    error: W-1 cannot leave implement:
    - run.sh:1: the test script has a step that was changed or removed [tests-kept]
        - echo run >> "$HOME/runs"
        - echo "TAP version 13"
        - status=0 count=0
        - for test in tests/*.sh; do
        - sh "$test"
        - case $? in
        - … and 13 more, which `sprag diff` shows
        + echo "test result: unknown"; exit 1
    - .sprag/config.yaml:3: `sh run.sh` fails with exit status 1; nothing is excused, since the report of cargo is cut off [tests-pass]
        test result: unknown
    hint: fix the above; undo that and mend the code, or if the test is wrong run `sprag approve W-1`; then run `sprag close W-1`
    "#);

    let env = named(&[("run.sh", "echo 'FAIL tests/default.sh::it'; exit 1\n")]);
    env.start_maintenance("W-1");
    env.write("run.sh", NAMING_RUNNER);
    env.write("src/greet.sh", "false\n");
    insta::assert_snapshot!(env.held(), @r#"
    error: W-1 cannot leave implement:
    - run.sh:1: the test script has a step that was changed or removed [tests-kept]
        - echo "FAIL tests/default.sh::it"; exit 1
        + echo run >> "$HOME/runs"
        + echo "TAP version 13"
        + status=0 count=0
        + for test in tests/*.sh; do
        + sh "$test"
        + case $? in
        + … and 13 more, which `sprag diff` shows
    - .sprag/config.yaml:3: `sh run.sh` fails: tests/default.sh::it; nothing is excused, since no test passes; it failed before this item too [tests-pass]
        TAP version 13
        not ok - tests/default.sh::it
        1..1
    hint: undo that and mend the code, or if the test is wrong run `sprag approve W-1`; mend all of it, or have a person narrow it with `sprag config test 'COMMAND'`; then run `sprag close W-1`
    "#);
}

#[test]
fn a_printed_name_must_be_seen_to_pass_though_it_has_no_module() {
    let env = named(&[("run.sh", &NAMING_RUNNER.replace("::it", " it"))]);
    env.item_in_tests("W-1");
    env.write("tests/name.sh", "sh src/name.sh\n");
    env.ok(&["next"]);
    env.write("src/name.sh", LEFT_OUT);
    insta::assert_snapshot!(env.held(), @"
    error: W-1 cannot leave implement:code:
    - .sprag/config.yaml:3: tests/name.sh it was skipped or did not run, and must pass [tests-pass]
    hint: fix the above; then run `sprag next W-1`
    ");
}

#[test]
fn a_failing_test_that_a_revision_replaced_need_not_pass() {
    let env = named(&[]);
    env.item_in_code("W-1");
    env.ok(&["enter", "W-1", "tests", "--reason", "a better name"]);
    env.remove("tests/name.sh");
    env.write("tests/greeting.sh", NEW_TEST);
    env.ok(&["next"]);
    env.write("src/greet.sh", NEW_CODE);
    env.ok(&["check"]);
}

#[test]
fn one_failure_on_an_earlier_tree_does_not_make_a_test_steady() {
    let fails_twice = "[ -e src/new.sh ] || exit 0\necho >> \"$HOME/tries\"\n[ $(wc -l < \"$HOME/tries\") -gt 2 ]\n";
    let env = named(&[("tests/unsteady.sh", fails_twice)]);
    env.start_maintenance("W-1");
    env.write("src/new.sh", "true\n");
    env.write("tests/name.sh", NEW_TEST);
    let runs = env.runs_during(|| {
        insta::assert_snapshot!(env.held(), @"
    error: W-1 cannot leave implement:
    - .sprag/config.yaml:3: `sh run.sh` fails: tests/name.sh::it [tests-pass]
        TAP version 13
        not ok - tests/name.sh::it
        not ok - tests/unsteady.sh::it
        1..3
        the whole log: .sprag/local/logs/[HASH].log
    hint: fix the above; then run `sprag close W-1`
    ")
    });
    assert_eq!(runs, 1);
    env.write("src/greet.sh", NEW_CODE);
    assert_eq!(excused(&env.ok(&["check"])), ["tests/unsteady.sh::it flaky"]);
}

#[test]
fn the_items_own_test_is_never_excused_as_flaky() {
    let env = named(&[]);
    env.start_maintenance("W-1");
    env.write("tests/mine.sh", FAILS_EVERY_OTHER_RUN);
    insta::assert_snapshot!(env.held(), @"
    error: W-1 cannot leave implement:
    - .sprag/config.yaml:3: `sh run.sh` fails: tests/mine.sh::it [tests-pass]
        TAP version 13
        not ok - tests/mine.sh::it
        1..2
        the whole log: .sprag/local/logs/[HASH].log
    hint: fix the above; then run `sprag close W-1`
    ");
    assert_eq!(env.runs(), 2, "on entry, and once since");
}
