//! Each rule of the gate at its edges: what it must refuse, beside the nearest thing that it must not.

use serde_json::{Value, json};

use crate::env::{Outcome, TestEnv};
use crate::project::{NEW_CODE, NEW_TEST};

/// Prints what cargo would, so that its names are trusted. A test's exit status picks its line.
const NAMING_RUNNER: &str = r#"echo run >> "$HOME/runs"
echo 'test result: below'
status=0
for test in tests/*.sh; do
  sh "$test"
  case $? in
    0) echo "test $test::it ... ok" ;;
    70) echo "test $test::it ... ignored" ;;
    71) ;;
    72) echo "test $test ... FAILED"; status=1 ;;
    73) exit 1 ;;
    74) echo 'error: could not compile'; exit 1 ;;
    75) exit 127 ;;
    *) echo "test $test::it ... FAILED"; status=1 ;;
  esac
done
exit $status
"#;
const SKIPPED: &str = "exit 70\n";
const LEFT_OUT: &str = "exit 71\n";
const FAILS_TO_LOAD: &str = "exit 72\n";
const ENDS_THE_RUN: &str = "exit 73\n";
const BREAKS_THE_BUILD: &str = "exit 74\n";
const LOSES_THE_RUNNER: &str = "exit 75\n";
const FAILS_EVERY_OTHER_RUN: &str = "rmdir \"$HOME/odd\" 2>&- || ! mkdir \"$HOME/odd\"\n";

/// A project with the naming runner and these files committed.
fn named(files: &[(&str, &str)]) -> TestEnv {
    let env = TestEnv::project();
    env.write("run.sh", NAMING_RUNNER);
    files.iter().for_each(|(path, text)| env.write(path, text));
    env.commit("a runner that names its tests");
    env
}

/// A project whose item W-1 has been started on a workflow of these nodes, after a backlog.
fn started_on(nodes: &str) -> TestEnv {
    let env = TestEnv::project();
    env.write(".sprag/workflow.yaml", format!("nodes:\n  backlog:\n{nodes}"));
    env.commit("workflow");
    env.add("W-1", &["--start"]);
    env
}

fn gated_by(criteria: &str) -> TestEnv {
    started_on(&format!("  work:\n    exit_criteria: [{criteria}]\n  done:\n"))
}

/// Expects a rule about the section `Notes` to take some bodies and refuse others.
#[track_caller]
fn assert_notes(rule: &str, taken: &[&str], refused: &[&str]) {
    let env = gated_by(&format!("{{section: Notes, {rule}}}"));
    env.add("W-2", &[]);
    env.add("X-3", &[]);
    let (path, text) = (env.work_file("W-1"), env.read(&env.work_file("W-1")));
    for (code, bodies) in [(0, taken), (1, refused)] {
        for body in bodies {
            env.write(&path, format!("{text}\n## Notes\n\n{body}\n"));
            assert_eq!(env.sprag(&["check"]).code, code, "{body}");
        }
    }
}

fn names(gate: &Value) -> Vec<&str> {
    gate["criteria"].as_array().unwrap().iter().map(|c| c["name"].as_str().unwrap()).collect()
}

fn verdict(env: &TestEnv, name: &str) -> Value {
    let answer = env.sprag(&["--json", "check", "W-1"]).json();
    let mut criteria = answer["gate"]["criteria"].as_array().unwrap().iter();
    criteria.find(|c| c["name"] == name).unwrap_or_else(|| panic!("{answer:#}")).clone()
}

fn excused(answer: &Value) -> Vec<String> {
    let all = answer["gate"]["excused"].as_array().into_iter().flatten();
    all.map(|e| format!("{} {}", e["test"], e["reason"]).replace('"', "")).collect()
}

impl TestEnv {
    #[track_caller]
    fn is_held(&self, why: &str) -> Outcome {
        self.sprag(&["check", "W-1"]).expect(1).says(why)
    }

    fn runs_during<T>(&self, step: impl FnOnce() -> T) -> usize {
        let before = self.runs();
        step();
        self.runs() - before
    }

    fn has_revised_tests(&self) -> bool {
        self.read(&self.work_file("W-1")).contains("revised: true")
    }

    fn attested(&self) -> String {
        self.commit("work");
        self.sprag(&["--json", "verify", "--since", "HEAD~"]).stdout
    }
}

#[test]
fn an_older_failure_is_excused_and_is_no_failing_run() {
    let env = named(&[("tests/broken.sh", "false\n")]);
    let older = ["tests/broken.sh::it already-broken"];
    env.item_in_tests("W-1");
    env.write("tests/name.sh", "true\n");
    env.is_held("fails only in tests/broken.sh::it, which failed before");
    assert_eq!(excused(&env.exits(1, &["check"])), older);
    env.write("tests/name.sh", NEW_TEST);
    assert_eq!(env.runs_during(|| env.ok(&["check"])), 2, "a named failure is seen twice");
    env.ok(&["next"]);
    env.write("src/greet.sh", "echo Hello, world\n");
    assert_eq!(env.runs_during(|| env.is_held("fails: tests/name.sh::it")), 1);
    env.write("src/greet.sh", NEW_CODE);
    assert_eq!(excused(&env.ok(&["next"])), older);
    env.finish_documents("W-1");
    assert_eq!(excused(&env.ok(&["close"])), older);
    let filed = env.ids(&["list", "--label", "already-broken"]);
    assert_eq!(env.refused(&["close", &filed[0]]), ["tests-pass"]);
}

#[test]
fn a_flaky_failure_is_no_failing_run() {
    let env = named(&[]);
    env.item_in_tests("W-1");
    env.write("tests/a.sh", FAILS_EVERY_OTHER_RUN);
    env.is_held("passes, so the new tests show nothing");
    env.write("tests/b.sh", "[ -d \"$HOME/odd\" ]\n");
    env.is_held("fails only in flaky tests");
    env.write("tests/b.sh", "false\n");
    assert_eq!(excused(&env.ok(&["check"])), ["tests/a.sh::it flaky"]);
}

#[test]
fn once_code_has_changed_only_the_items_own_test_makes_a_failing_run() {
    let case = |word: &str| format!("def test_sum():\n    assert {word}\n");
    let env = named(&[
        ("tests/cases.py", &case("one")),
        ("tests/test_sum.sh", "grep -q one tests/cases.py\n"),
        ("tests/broken.sh", "false\n"),
    ]);
    env.item_in_tests("W-1");
    env.write("tests/default.sh", "false\n");
    env.ok(&["check"]);
    env.write("package.json", "{}\n");
    env.is_held("fails only in tests/default.sh::it, which this item did not write");
    env.write("tests/cases.py", case("two"));
    env.ok(&["next"]);
    let work = env.read(&env.work_file("W-1"));
    assert!(work.contains("test_sum.sh::it") && !work.contains("default.sh::it"), "{work}");
}

#[test]
fn a_failure_with_no_name_counts_only_on_a_suite_that_passed() {
    let env = named(&[]);
    env.item_in_tests("W-1");
    env.write("tests/a.sh", ENDS_THE_RUN);
    env.write("package.json", "{}\n");
    assert_eq!(env.runs_during(|| env.ok(&["check"])), 1);

    let env = named(&[("tests/broken.sh", "false\n")]);
    env.item_in_tests("W-1");
    env.write("tests/a.sh", ENDS_THE_RUN);
    env.is_held("before this item too");

    let env = named(&[("tests/z.sh", ENDS_THE_RUN)]);
    env.item_in_tests("W-1");
    env.write("tests/default.sh", "false\n");
    env.is_held("before this item too");
    env.write("tests/name.sh", NEW_TEST);
    env.ok(&["check"]);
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
        env.is_held("tests/name.sh::it was skipped or did not run");
    }
    env.write("src/name.sh", "true\n");
    env.ok(&["check"]);
}

#[test]
fn a_run_that_lists_no_passes_or_other_tests_shows_only_a_skip() {
    let env = named(&[]);
    env.item_in_tests("W-1");
    env.write("tests/name.sh", "sh src/name.sh\n");
    env.ok(&["next"]);
    env.write("src/name.sh", LEFT_OUT);
    env.write("run.sh", "echo 'test result: ok'\n");
    env.ok(&["check"]);
    env.write("run.sh", "echo 'ok 1 - chance output'\n");
    env.ok(&["check"]);
    env.write("run.sh", "echo 'test result: ok'; echo 'test tests/name.sh::it ... ignored'\n");
    env.is_held("was skipped or did not run");
    env.write("run.sh", NAMING_RUNNER);
    env.ok(&["config", "test", "sh ./run.sh"]);
    env.ok(&["check"]);
}

#[test]
fn a_reported_module_that_failed_to_load_need_not_pass_by_that_name() {
    let env = TestEnv::project();
    let report = |cases: &str| env.write("src/cases.xml", format!("<suite>{cases}</suite>"));
    let suites = json!([{"command": "cp src/cases.xml report.xml", "junit": "report.xml"}]);
    env.ok(&["config", "test", &suites.to_string()]);
    env.ok(&["config", "paths.free", r#"["*.xml"]"#]);
    report("<testcase name='old'/>");
    env.commit("suite");
    env.item_in_tests("W-1");
    env.write("tests/cases.py", "def test_a():\n    pass\n");
    report(
        "<testcase name='test_a'><error/></testcase><testcase classname='m' name='test_a'><error/></testcase>",
    );
    env.ok(&["next"]);
    report("<testcase name='old'/>");
    env.is_held("m::test_a was skipped or did not run");
    report("<testcase classname='m' name='test_a'/>");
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
        env.runs_during(|| env.is_held("fails: tests/"))
    };
    assert_eq!(runs_after("src/part.sh", "one\n"), 3, "the run, its baseline and its repeat");
    assert_eq!(runs_after("src/part.sh", "two\n"), 1);
    assert_eq!(runs_after("src/greet.sh", "false\n"), 2, "another test fails now");
}

#[test]
fn older_failures_are_each_excused_once() {
    let env = named(&[("tests/a.sh", "false\n"), ("tests/b.sh", "false\n")]);
    env.start_maintenance("W-1");
    let older = ["tests/a.sh::it already-broken", "tests/b.sh::it already-broken"];
    let mut answer = Value::Null;
    assert_eq!(env.runs_during(|| answer = env.ok(&["check"])), 2, "with no change, by a repeat");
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
        assert_eq!(env.runs_during(|| env.is_held("[tests-pass]")), 1, "{code}");
    }
    env.write("run.sh", "echo 'test result: unknown'; exit 1\n");
    env.is_held("fails with exit status 1");

    let env = named(&[("run.sh", "echo 'FAIL tests/default.sh::it'; exit 1\n")]);
    env.start_maintenance("W-1");
    env.write("run.sh", NAMING_RUNNER);
    env.write("src/greet.sh", "false\n");
    env.is_held("fails: tests/default.sh::it");
}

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
    env.sprag(&["next"]).expect(1).says("still reproduces the bug");
}

#[test]
fn of_several_suites_the_refusal_is_of_one_with_output() {
    for (second, why) in
        [("echo broken; false", "before this item too"), ("exit 0", "`true` passes")]
    {
        let env = TestEnv::project();
        env.ok(&["config", "test", &json!([{"command": "true"}, {"command": second}]).to_string()]);
        env.item_in_tests("W-1");
        env.write("tests/name.sh", NEW_TEST);
        env.is_held(why);
    }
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
    env.is_held(".sprag/config.yaml:3: ");
    assert_eq!(verdict(&env, "tests-pass")["output"], "Hello, world");
    env.write("src/greet.sh", "true\n");
    assert!(verdict(&env, "tests-pass")["output"].is_null());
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
    env.write("tests/name.sh", "true\n");
    env.ok(&["next"]);
    env.ok(&["enter", "W-1", "plan", "--reason", "tests first after all"]);
    env.edit(&env.document("W-1", "plan"), "\ntests_first: false\n", "\n");
    env.ok(&["approve", "W-1"]);
    env.ok(&["next"]);
    assert_eq!(env.refused(&["check"]), ["tests-fail"]);
}

#[test]
fn a_plans_terms_lapse_with_its_approval() {
    let env = TestEnv::project();
    env.item_in_tests("W-1");
    assert_eq!(env.refused(&["check"]), ["tests-fail"]);
    let plan = env.document("W-1", "plan");
    env.edit(&plan, "status: approved\n", "status: approved\ntests_first: false\n");
    assert_eq!(env.refused(&["check"]), ["tests-fail", "plan-approved"]);
}

#[test]
fn the_approver_is_told_the_plans_terms_and_no_others() {
    let env = TestEnv::project();
    env.add("W-1", &["--start"]);
    let plan = env.write_plan("W-1");
    let said = env.sprag(&["approve", "W-1"]).expect(0).stdout;
    assert!(!said.contains("may change") && !said.contains("no failing run"), "{said}");
    env.edit(&plan, "\ntitle:", "\nfiles: [src/a.sh]\ntests_first: false\ntitle:");
    env.sprag(&["approve", "W-1"]).says("only src/a.sh may change").says("no failing run");
    env.ok(&["next"]);
    env.ok(&["next"]);
    env.claude().tries_write("src/b.sh", "").denies("may edit only src/a.sh, tests");
}

#[test]
fn tests_count_as_revised_from_the_first_real_change_on() {
    let env = TestEnv::project();
    env.item_in_code("W-1");
    let reopen = |change: &dyn Fn()| {
        env.ok(&["enter", "W-1", "tests", "--reason", "a second look"]);
        change();
        env.ok(&["next"]);
        env.has_revised_tests()
    };
    assert!(!reopen(&|| ()));
    assert!(!env.attested().contains("changed after that"));
    assert!(reopen(&|| env.remove("tests/default.sh")));
    assert!(reopen(&|| ()));
    env.git(&["reset", "-q", "HEAD~"]);
    assert!(env.attested().contains("the tests were changed after that"));
}

#[test]
fn an_amendment_that_leaves_the_tests_alone_does_not_revise_them() {
    let env = TestEnv::project();
    env.item_in_close("W-1");
    env.ok(&["close"]);
    env.ok(&["amend", "W-1", "--reason", "review"]);
    env.ok(&["close", "W-1"]);
    assert!(!env.has_revised_tests());
}

#[test]
fn a_lost_test_is_told_with_the_way_back_that_the_route_has() {
    let env = TestEnv::project();
    env.item_in_code("W-1");
    env.remove("tests/name.sh");
    env.is_held("was removed after the failing run").says("`sprag enter W-1 tests ");
    let env = TestEnv::project();
    env.start_maintenance("W-1");
    env.remove("tests/default.sh");
    env.is_held("`sprag waive W-1 tests-kept ");
}

#[test]
fn scaffolding_is_not_a_sections_own_text() {
    let taken = [
        "Todo lists sync",
        "```sh\n# install\n```\n### Then",
        "Sizes\n:-",
        "Sizes\n|",
        "Sizes\na | b-c",
        "See [the log]",
        "**Goal:**",
        "404",
        "a | b\n--|--\n1 | 2",
    ];
    let refused = [
        "TODO: write this later",
        "### Test 1",
        "```sh\n```",
        "~~~sh\n~~~",
        "1. [Describe it]",
        "{{NAME}}",
        "**Goal:** [One sentence]",
        "| File | Seen |\n|---|---|",
    ];
    assert_notes("source: work", &taken, &refused);
}

#[test]
fn a_templates_line_is_not_own_text_nor_are_six_of_its_words() {
    let env = gated_by("{section: Notes}");
    let template = "## Notes\nSay why.\n\n<!-- one two three four five six seven -->\n";
    env.write(".sprag/templates/work.md", template);
    let (path, text) = (env.work_file("W-1"), env.read(&env.work_file("W-1")));
    for (body, code) in
        [("Say why.", 1), ("one two three four five six", 1), ("one two three four five", 0)]
    {
        env.write(&path, format!("{text}\n## Notes\n\n{body}\n"));
        assert_eq!(env.sprag(&["check"]).code, code, "{body}");
    }
}

#[test]
fn a_section_needs_its_length_and_real_boxes() {
    assert_notes("min_length: 5", &["Five."], &["Four"]);
    assert_notes("has_boxes: true", &["- [ ] it runs"], &["It runs.", "- [ ] TODO"]);
    assert_notes("all_checked: true", &["- [x] it runs"], &["It runs.", "- [ ] it runs"]);
}

#[test]
fn spawned_items_exist_or_their_absence_is_explained() {
    let taken = [
        "W-2",
        "X-3",
        "None are needed",
        "- W-2 mends UTF-8",
        "UTF-8 is mended by W-2",
        "- follow-up in W-2",
        "不需要了",
    ];
    let refused = [
        "W-1",
        "W-2 and W-gone",
        "W-2\n- [x] Y-9 later",
        "We found many things",
        "None - needed",
        "None yet, more later",
        "Unnecessary work",
        "No improvements",
        "No — improvements",
        "无",
    ];
    assert_notes("names_items: true", &taken, &refused);
}

#[test]
fn a_field_with_no_wanted_value_must_hold_something() {
    let env = gated_by("{field: reviewer}");
    let (path, text) = (env.work_file("W-1"), env.read(&env.work_file("W-1")));
    for (value, code) in [("[]", 1), ("''", 1), ("Ada", 0)] {
        env.write(&path, text.replace("\npriority:", &format!("\nreviewer: {value}\npriority:")));
        assert_eq!(env.sprag(&["check"]).code, code, "{value}");
    }
}

const APPROVED_BY_FIELD: &str = "  plan:
    scaffold: [{type: plan}]
    exit_criteria: [{field: status, value: approved}]
  done:
";

#[test]
fn a_status_that_stands_for_approval_is_bound_to_the_approved_text() {
    let env = started_on(APPROVED_BY_FIELD);
    let plan = env.document("W-1", "plan");
    env.agent().is_held("ask the user to review it");
    env.edit(&plan, "status: draft", "status: complete");
    env.is_held("is complete, and must be approved");
    env.ok(&["approve", "W-1"]);
    env.ok(&["next"]);
    env.fill(&plan, "Detailed Design", "Another way.");
    env.is_held("the plan changed after");
}

#[test]
fn closing_takes_a_plan_past_approved_but_not_back_to_draft() {
    let env = started_on(APPROVED_BY_FIELD);
    let plan = env.document("W-1", "plan");
    env.ok(&["approve", "W-1"]);
    env.ok(&["close"]);
    assert!(env.read(&plan).contains("status: complete"));
    env.commit("work");
    env.ok(&["verify", "--since", "HEAD~"]);
    env.edit(&plan, "status: complete", "status: draft");
    env.commit("draft");
    env.exits(1, &["verify", "--since", "HEAD~2"]);
}

#[test]
fn only_the_status_field_stands_for_approval() {
    let env = started_on(&APPROVED_BY_FIELD.replace("status", "review"));
    assert!(verdict(&env, "review-approved")["fix"].is_null());
    assert_ne!(env.sprag(&["approve", "W-1"]).code, 0);
    env.edit(&env.document("W-1", "plan"), "status: draft", "review: approved");
    env.agent().ok(&["check"]);
}

#[test]
fn whoever_may_approve_is_told_to() {
    let env = TestEnv::project();
    env.add("W-1", &["--start"]);
    let asks = |env: &TestEnv| verdict(env, "plan-approved")["fix"].to_string().contains("ask the");
    assert!(asks(&env.agent()) && !asks(&env));
    env.ok(&["grant", "1h"]);
    assert!(!asks(&env.agent()));
}

#[test]
fn a_node_is_judged_by_the_one_of_its_documents_that_has_the_section() {
    let env = started_on(
        "  study:
    scaffold: [{type: plan}, {type: adr}]
    exit_criteria: [{section: Options}]
  show:
    scaffold: [{type: investigation}, {type: demo}]
    exit_criteria: [{section: Demo}]
  review:
    scaffold: [{type: investigation}]
    exit_criteria: [{section: Demo}]
",
    );
    env.fill(&env.document("W-1", "adr"), "Options", "Two of them.");
    env.ok(&["next"]);
    env.fill(&env.work_file("W-1"), "Demo", "It ran.");
    env.ok(&["next"]);
    env.is_held("there is no `Demo` section");
    env.remove(&env.document("W-1", "adr"));
    env.is_held("`sprag enter W-1 study --reason R`");
    env.remove(&env.document("W-1", "investigation"));
    env.is_held("`sprag enter W-1 review`");
}

#[test]
fn a_key_of_one_kind_of_criterion_is_refused_on_another() {
    let env = gated_by("{type: section_content, section: Notes}");
    for criterion in [
        "{field: a, min_length: 3}",
        "{field: a, all_checked: true}",
        "{field: a, type: section_content}",
    ] {
        let nodes = format!("nodes:\n  backlog:\n  work:\n    exit_criteria: [{criterion}]\n");
        env.write(".sprag/workflow.yaml", nodes);
        env.sprag(&["check"]).expect(2).says("goes only with `section`");
    }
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
    env.is_held("finish W-2 first");
    assert_eq!(env.runs(), 0);
    env.remove(&env.work_file("W-2"));
    env.is_held("restore W-2");
}

#[test]
fn prose_and_free_files_never_stray_and_an_open_phase_allows_anything() {
    let env =
        started_on("  study:\n    edit: [documents]\n  work:\n  review:\n    edit: [documents]\n");
    env.write("README.md", "Prose.\n");
    env.write("deps.lock", "1\n");
    env.ok(&["check"]);
    env.write("src/a.sh", "");
    assert_eq!(env.refused(&["check"]), ["paths"], "the backlog's missing list allows nothing");
    env.remove("src/a.sh");
    env.ok(&["next"]);
    env.claude().tries_write("src/a.sh", "").is_silent();
    env.sprag(&["prime"]).says("anything");
    env.write("src/a.sh", "");
    env.ok(&["next"]);
    env.ok(&["check"]);
}

#[test]
fn code_is_a_siblings_only_while_this_item_has_written_none() {
    let env = TestEnv::project();
    env.add("W-1", &["--start"]);
    env.write_plan("W-1");
    env.ok(&["approve", "W-1"]);
    env.start_maintenance("W-2");
    env.write("src/a.sh", "");
    env.ok(&["check", "W-1"]);

    let env = TestEnv::project();
    env.item_in_tests("W-1");
    env.ok(&["enter", "W-1", "plan", "--reason", "a second look"]);
    env.start_maintenance("W-2");
    env.write("src/a.sh", "");
    assert_eq!(env.refused(&["check", "W-1"]), ["paths"]);
}

#[test]
fn a_confirmation_is_due_after_code_and_at_the_end_and_outlasts_prose() {
    let env = started_on(
        "  plan:
    scaffold: [{type: plan}]
    exit_criteria: [{approval: plan}]
  work:
    edit: [code]
  review:
  done:
",
    );
    env.edit(&env.document("W-1", "plan"), "\ntitle:", "\nconfirm: it looks right\ntitle:");
    env.ok(&["approve", "W-1"]);
    env.ok(&["next"]);
    env.write("src/a.sh", "one\n");
    env.ok(&["approve", "W-1"]);
    env.write("README.md", "Prose.\n");
    env.ok(&["next"]);
    env.write("src/a.sh", "two\n");
    env.ok(&["next"]);
    assert_eq!(env.refused(&["close"]), ["confirmed"]);
    env.ok(&["approve", "W-1"]);
    env.ok(&["close"]);
    env.write("src/a.sh", "three\n");
    assert!(!env.attested().contains("the code changed after a person confirmed"));
}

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
    env.sprag(&["audit"]).expect(1).says("unknown node `work`");
    env.ok(&["drop", "W-1", "--reason", "not needed"]);
    env.ok(&["audit"]);
}

#[test]
fn a_reference_to_a_real_note_resolves() {
    let env = gated_by("{memory_refs: resolve}");
    env.write("project-brain/LEARN-1-retries.md", "---\nid: LEARN-1\ntitle: Retries\n---\n");
    env.ok(&["set", "W-1", "memory_refs=LEARN-1"]);
    env.ok(&["check"]);
}

#[test]
fn a_rule_on_boxes_is_named_apart_from_one_on_text() {
    let env = gated_by("{section: Notes}, {section: Notes, all_checked: true}");
    assert_eq!(env.refused(&["check"]), ["notes", "notes-ticked"]);
}
