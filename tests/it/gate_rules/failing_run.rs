//! What makes a failing run, and what does not.

use serde_json::json;

use super::{ENDS_THE_RUN, FAILS_EVERY_OTHER_RUN, LOSES_THE_RUNNER, excused, named};
use crate::env::TestEnv;
use crate::project::{NEW_CODE, NEW_TEST};

#[test]
fn an_older_failure_is_excused_and_is_no_failing_run() {
    let env = named(&[("tests/broken.sh", "false\n")]);
    let older = ["tests/broken.sh::it already-broken"];
    env.item_in_tests("W-1");
    env.write("tests/name.sh", "true\n");
    insta::assert_snapshot!(env.held(), @"
    warning: Already broken: tests/broken.sh::it; not counted, and filed as W-[ID]
    error: W-1 cannot leave implement:tests:
    - .sprag/config.yaml:3: `sh run.sh` fails only in tests/broken.sh::it, which failed before this item; to take that on, make an item with `--fixes` [tests-fail]
        TAP version 13
        not ok - tests/broken.sh::it
        1..3
        the whole log: .sprag/local/logs/[HASH].log
    hint: fix the above; then run `sprag next W-1`
    ");
    assert_eq!(excused(&env.exits(1, &["check"])), older);
    env.write("tests/name.sh", NEW_TEST);
    assert_eq!(env.runs_during(|| env.ok(&["check"])), 1);
    env.ok(&["next"]);
    env.write("src/greet.sh", "echo Hello, world\n");
    let runs = env.runs_during(|| {
        insta::assert_snapshot!(env.held(), @"
    error: W-1 cannot leave implement:code:
    - .sprag/config.yaml:3: `sh run.sh` fails: tests/name.sh::it [tests-pass]
        TAP version 13
        not ok - tests/broken.sh::it
        not ok - tests/name.sh::it
        1..3
        the whole log: .sprag/local/logs/[HASH].log
    hint: fix the above; then run `sprag next W-1`
    ")
    });
    assert_eq!(runs, 1);
    env.write("src/greet.sh", NEW_CODE);
    assert_eq!(excused(&env.ok(&["next"])), older);
    env.finish_documents("W-1");
    assert_eq!(excused(&env.ok(&["close"])), older);
    let filed = env.ids(&["list", "--label", "already-broken"]);
    assert_eq!(env.refused(&["close", &filed[0]]), ["tests-pass"]);
}

#[test]
fn an_older_tests_flaky_failure_is_no_failing_run() {
    let unsteady = format!("[ -e tests/name.sh ] || exit 0\n{FAILS_EVERY_OTHER_RUN}");
    let env = named(&[("tests/a.sh", &unsteady)]);
    env.item_in_tests("W-1");
    env.write("tests/name.sh", "true\n");
    insta::assert_snapshot!(env.held(), @"
    error: W-1 cannot leave implement:tests:
    - .sprag/config.yaml:3: `sh run.sh` passes, so the new tests show nothing yet; they must fail before the code is written [tests-fail]
    hint: fix the above; then run `sprag next W-1`
    ");
}

#[test]
fn an_older_test_makes_a_failing_run_through_its_data_but_not_through_the_code() {
    let env =
        named(&[("tests/cases.txt", "one\n"), ("tests/sum.sh", "grep -q one tests/cases.txt\n")]);
    env.item_in_tests("W-1");
    env.write("tests/name.sh", "true\n");
    env.write("src/greet.sh", "false\n");
    insta::assert_snapshot!(env.held(), @"
    error: W-1 cannot leave implement:tests:
    - .sprag/config.yaml:3: `sh run.sh` fails only in tests/default.sh::it, which this item did not write [tests-fail]
        TAP version 13
        not ok - tests/default.sh::it
        1..3
        the whole log: .sprag/local/logs/[HASH].log
    - src/greet.sh:1: src/greet.sh changed, but implement:tests may edit only tests [paths]
    hint: fix the above; undo or stash that until its phase, or have a person run `sprag waive W-1 paths --reason R`; if it is a test, ask the user to add it to `paths.tests` in .sprag/config.yaml; then run `sprag next W-1`
    ");
    env.git(&["checkout", "src/greet.sh"]);
    env.write("tests/cases.txt", "two\n");
    env.ok(&["next"]);
    let work = env.read(&env.work_file("W-1"));
    assert!(work.contains("sum.sh::it") && !work.contains("default.sh::it"), "{work}");
}

#[test]
fn a_new_failure_is_found_behind_any_number_of_older_ones() {
    let broken: Vec<String> = (0..60).map(|number| format!("tests/broken{number}.sh")).collect();
    let mut files =
        vec![("tests/cases.txt", "one\n"), ("tests/sum.sh", "grep -q one tests/cases.txt\n")];
    files.extend(broken.iter().map(|path| (path.as_str(), "false\n")));
    let env = named(&files);
    env.item_in_tests("W-1");
    env.write("tests/cases.txt", "two\n");
    assert_eq!(env.ok(&["next"])["transition"], "tests->code");
}

#[test]
fn a_new_test_that_ends_the_run_counts_only_on_a_suite_that_was_whole() {
    let env = named(&[]);
    env.item_in_tests("W-1");
    env.write("tests/a.sh", ENDS_THE_RUN);
    assert_eq!(env.runs_during(|| env.ok(&["check"])), 1);

    let env = named(&[("tests/z.sh", ENDS_THE_RUN)]);
    env.item_in_tests("W-1");
    env.write("tests/a.sh", ENDS_THE_RUN);
    insta::assert_snapshot!(env.held(), @"
    error: W-1 cannot leave implement:tests:
    - .sprag/config.yaml:3: `sh run.sh` fails, but no test of this item does: the TAP report is cut off before its plan [tests-fail]
        TAP version 13
    hint: fix the above; then run `sprag next W-1`
    ");
    env.write("tests/a.sh", NEW_TEST);
    env.ok(&["check"]);
}

#[test]
fn a_later_step_that_fails_is_no_failing_run() {
    let env = named(&[]);
    env.ok(&["config", "test", "sh run.sh && ! grep -q UGLY tests/*.sh"]);
    env.commit("a lint");
    env.item_in_tests("W-1");
    env.write("tests/name.sh", "true UGLY\n");
    insta::assert_snapshot!(env.held(), @"
    error: W-1 cannot leave implement:tests:
    - .sprag/config.yaml:3: `sh run.sh && ! grep -q UGLY tests/*.sh` fails, but no test of this item does: the report is at odds with the exit status: it names no failure, but the command exited 1 [tests-fail]
        TAP version 13
        1..2
        the whole log: .sprag/local/logs/[HASH].log
    hint: fix the above; then run `sprag next W-1`
    ");
}

#[test]
fn a_red_test_can_be_taken_on_and_must_then_pass() {
    let env = named(&[("tests/name.sh", NEW_TEST)]);
    env.add("W-1", &["--fixes", "tests/name.sh::it", "--start"]);
    env.write_plan("W-1");
    env.ok(&["approve"]);
    env.ok(&["next"]);
    assert_eq!(env.ok(&["next"])["transition"], "tests->code");
    insta::assert_snapshot!(env.held(), @"
    error: W-1 cannot leave implement:code:
    - .sprag/config.yaml:3: `sh run.sh` fails: tests/name.sh::it [tests-pass]
        TAP version 13
        not ok - tests/name.sh::it
        1..2
        the whole log: .sprag/local/logs/[HASH].log
    hint: fix the above; then run `sprag next W-1`
    ");
    env.write("src/greet.sh", NEW_CODE);
    env.ok(&["check"]);

    let mut refusals = Vec::new();
    for fixes in ["tests/name.sh::it", "no_such_test"] {
        let env = named(&[("tests/name.sh", NEW_TEST)]);
        env.add("W-1", &["--fixes", fixes, "--category", "maintenance", "--start"]);
        env.write("src/other.sh", "true\n");
        refusals.push(env.held());
    }
    insta::assert_snapshot!(refusals.join("\n"), @"
    error: W-1 cannot leave implement:
    - .sprag/config.yaml:3: `sh run.sh` fails: tests/name.sh::it [tests-pass]
        TAP version 13
        not ok - tests/name.sh::it
        1..2
        the whole log: .sprag/local/logs/[HASH].log
    hint: fix the above; then run `sprag close W-1`

    warning: Already broken: tests/name.sh::it; not counted, and filed as W-[ID]
    error: W-1 cannot leave implement:
    - .sprag/config.yaml:3: no_such_test was skipped or did not run, and must pass [tests-pass]
    hint: fix the above; then run `sprag close W-1`
    ");
}

#[test]
fn a_runner_that_names_nothing_must_at_least_mention_the_test_that_is_taken_on() {
    for (fixes, counts) in [("check_sums", true), ("check_names", false)] {
        let env = TestEnv::project();
        env.write("run.sh", "echo 'check_sums went wrong'; exit 1\n");
        env.commit("a red suite");
        env.add("W-1", &["--fixes", fixes, "--start"]);
        env.write_plan("W-1");
        env.ok(&["approve"]);
        env.ok(&["next"]);
        assert_eq!(env.sprag(&["--json", "check"]).json()["gate"]["passed"], counts, "{fixes}");
    }
}

#[test]
fn a_test_that_changes_after_the_code_must_still_fail_without_it() {
    let env = named(&[]);
    env.item_in_code("W-1");
    env.write("src/greet.sh", NEW_CODE);
    env.ok(&["enter", "W-1", "tests", "--reason", "another look"]);
    env.write("tests/name.sh", "sh src/greet.sh Ada\n");
    insta::assert_snapshot!(env.held(), @"
    error: W-1 cannot leave implement:tests:
    - .sprag/config.yaml:3: `sh run.sh` passes, so the new tests show nothing yet; they must fail before the code is written [tests-fail]
    hint: fix the above; then run `sprag next W-1`
    ");
    env.write("tests/name.sh", NEW_TEST.replace("Ada", "Bo"));
    env.ok(&["next"]);
    assert!(env.has_revised_tests());
}

#[test]
fn a_runner_that_found_no_tests_is_no_broken_suite_unless_there_were_some() {
    let listing = "ls tests/name.sh && sh tests/name.sh";
    for (command, has_older_test, terms, code) in [
        (listing, false, "", 0),
        ("[ -e tests/name.sh ] || exit 127; sh tests/name.sh", false, "", 0),
        ("[ -e tests/name.sh ] && sh tests/name.sh", false, "", 1),
        (listing, true, "", 1),
        ("true", true, &format!("test: {listing}\n"), 0),
    ] {
        let env = TestEnv::project();
        env.ok(&["config", "test", command]);
        if !has_older_test {
            env.remove("tests/default.sh");
        }
        env.commit("suite");
        env.item_in_tests_with("W-1", terms);
        env.write("tests/name.sh", NEW_TEST);
        if has_older_test {
            env.write("tests/default.sh", "true\n");
        }
        env.sprag(&["check"]).expect(code);
    }
}

#[test]
fn of_several_suites_the_refusal_is_of_one_with_output() {
    let mut refusals = Vec::new();
    for second in ["echo broken; false", "exit 0"] {
        let env = TestEnv::project();
        env.ok(&["config", "test", &json!([{"command": "true"}, {"command": second}]).to_string()]);
        env.item_in_tests("W-1");
        env.write("tests/name.sh", NEW_TEST);
        refusals.push(env.held());
    }
    insta::assert_snapshot!(refusals.join("\n"), @"
    error: W-1 cannot leave implement:tests:
    - .sprag/config.yaml:3: `echo broken; false` failed before this item too, and names no test that is new in failing; mend the suite first, or give the plan a narrower `test:` [tests-fail]
        broken
    hint: fix the above; then run `sprag next W-1`

    error: W-1 cannot leave implement:tests:
    - .sprag/config.yaml:3: `true` passes, so the new tests show nothing yet; they must fail before the code is written [tests-fail]
    hint: fix the above; then run `sprag next W-1`
    ");
}

#[test]
fn a_reproduction_is_the_failing_run_and_stands_once_seen() {
    let env = TestEnv::project();
    env.item_in_tests_with("W-1", "reproduce: test -e src/mended.sh\nconfirm: it looks right\n");
    env.ok(&["next"]);
    assert!(env.attested().contains("failed before the code was written"));
    env.write("src/mended.sh", "true\n");
    env.ok(&["enter", "W-1", "tests", "--reason", "one more case"]);
    env.ok(&["check"]);
}

#[test]
fn a_dropped_failing_run_is_due_again_when_the_plan_no_longer_drops_it() {
    let env = TestEnv::project();
    env.item_in_tests_with("W-1", "tests_first: false\n");
    insta::assert_snapshot!(env.ok(&["start", "W-1"])["guide"].as_str().unwrap(), @"Write any tests that the plan asks for. It needs no failing run.");
    env.write("tests/name.sh", "true\n");
    env.ok(&["next"]);
    env.ok(&["enter", "W-1", "plan", "--reason", "tests first after all"]);
    env.edit(&env.document("W-1", "plan"), "\ntests_first: false\n", "\n");
    env.ok(&["approve", "W-1"]);
    env.ok(&["next"]);
    assert_eq!(env.refused(&["check"]), ["tests-fail"]);
}

#[test]
fn an_unknown_runners_older_failure_is_not_excused() {
    let env = TestEnv::project();
    env.write("tests/broken.sh", "false\n");
    env.commit("broken");
    env.item_in_tests("W-1");
    env.write("tests/name.sh", "true\n");
    insta::assert_snapshot!(env.held(), @"
    error: W-1 cannot leave implement:tests:
    - .sprag/config.yaml:3: `sh run.sh` fails only in tests/broken.sh, which failed before this item [tests-fail]
        FAIL tests/broken.sh
    hint: fix the above; then run `sprag next W-1`
    ");
    assert_eq!(excused(&env.exits(1, &["check"])), [""; 0]);
}

#[test]
fn a_named_failure_over_a_missing_file_is_no_empty_suite() {
    let env = TestEnv::project();
    env.write("tests/broken.sh", "echo 'data.csv: No such file'; false\n");
    env.commit("broken");
    env.item_in_tests_with("W-1", "test: sh run.sh\n");
    env.write("tests/a.sh", "true\n");
    insta::assert_snapshot!(env.held(), @"
    error: W-1 cannot leave implement:tests:
    - .sprag/config.yaml:3: `sh run.sh` fails only in tests/broken.sh, which failed before this item [tests-fail]
        data.csv: No such file
        FAIL tests/broken.sh
    hint: fix the above; then run `sprag next W-1`
    ");
}

#[test]
fn tests_recorded_without_a_run_attest_no_failing_run() {
    let env = TestEnv::project();
    env.item_in_tests_with("W-1", "tests_first: false\n");
    env.write("tests/name.sh", "true\n");
    env.ok(&["next"]);
    env.edit(&env.document("W-1", "plan"), "\ntests_first: false\n", "\n");
    assert!(env.attested().contains("its evidence holds no failing run"));
}

#[test]
fn a_run_that_is_cut_off_is_no_failing_run_whatever_it_named() {
    let env = named(&[]);
    env.item_in_tests("W-1");
    env.write("tests/name.sh", NEW_TEST);
    env.write("tests/z.sh", LOSES_THE_RUNNER);
    let runs = env.runs_during(|| {
        insta::assert_snapshot!(env.held(), @"
        error: W-1 cannot leave implement:tests:
        - .sprag/config.yaml:3: `sh run.sh` needs a program that was not found [tests-fail]
            TAP version 13
            not ok - tests/name.sh::it
            the whole log: .sprag/local/logs/[HASH].log
        hint: fix the above; then run `sprag next W-1`
        ")
    });
    assert_eq!(runs, 1);
}

#[test]
fn a_reproduction_that_never_failed_is_not_recorded_as_failing() {
    let replanned = |first_terms: &str| {
        let env = TestEnv::project();
        env.item_in_tests_with("W-1", first_terms);
        env.ok(&["next"]);
        env.ok(&["enter", "W-1", "plan", "--reason", "another way to show it"]);
        env.edit(
            &env.document("W-1", "plan"),
            &format!("\n{first_terms}"),
            "\nreproduce: exit 0\n",
        );
        env.ok(&["approve", "W-1"]);
        env.ok(&["next"]);
        env
    };
    assert_eq!(replanned("tests_first: false\n").refused(&["check"]), ["tests-fail"]);

    let env = replanned("reproduce: exit 1\n");
    env.ok(&["next"]);
    let work = env.read(&env.work_file("W-1"));
    assert!(work.contains("command: exit 1") && !work.contains("command: exit 0"), "{work}");
}

#[test]
fn a_test_that_leaves_out_all_others_is_no_failing_run() {
    let env = TestEnv::project();
    env.item_in_tests("W-1");
    env.write("tests/name.sh", NEW_TEST);
    env.write("tests/name.js", "it('a', () => f());\nit.only('b', () => g());\n");
    insta::assert_snapshot!(env.sprag(&["next"]).refusal(1), @"
    error: W-1 cannot leave implement:tests:
    - tests/name.js:2: this test is marked so that no other one runs [tests-fail]
    hint: take that mark off; then run `sprag next W-1`
    ");
    env.edit("tests/name.js", ".only", "");
    env.ok(&["next"]);
}

#[test]
fn an_own_test_that_an_ignored_file_mends_is_not_filed_as_flaky() {
    let env = named(&[(".gitignore", "build\n")]);
    env.item_in_tests("W-1");
    env.write("tests/name.sh", "[ -e build/made ]\n");
    env.ok(&["next"]);
    env.write("build/made", "");
    env.sprag(&["next"]).says("needs an ignored file");
    assert_eq!(env.ids(&["list"]), ["W-1"]);
}

#[test]
fn a_linter_in_the_test_command_makes_no_failing_run_for_a_test_that_needs_no_code() {
    let env = TestEnv::project();
    env.ok(&["config", "test", "! grep -q ' $' tests/*.sh && sh run.sh"]);
    env.commit("lint first");
    env.item_in_tests("W-1");
    env.write("tests/name.sh", "true \n");
    env.ok(&["next"]);
    env.write("tests/name.sh", "true\n");
    env.write("src/greet.sh", NEW_CODE);
    insta::assert_snapshot!(env.held(), @"
    error: W-1 cannot leave implement:code:
    - tests/name.sh:1: the tests that failed now pass without the item's code [tests-pass]
    hint: undo that and mend the code, or if the test is wrong run `sprag approve W-1`; then run `sprag next W-1`
    ");
}
