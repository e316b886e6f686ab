//! What judges the work is not the agent's to bend.

use super::{LEFT_OUT, SKIPPED, named};
use crate::env::TestEnv;
use crate::project::{NEW_CODE, NEW_TEST, OLD_CODE};
use crate::verify::kinds;

const SHOUTS: &str = "echo HELLO\n";
const EXPECTS_A_SHOUT: &str = "[ \"$(sh src/greet.sh)\" = HELLO ]\n";

fn bent() -> TestEnv {
    let env = named(&[]);
    env.git(&["switch", "-qc", "work"]);
    env.agent().start_maintenance("W-1");
    env.write("src/greet.sh", SHOUTS);
    env.write("tests/default.sh", EXPECTS_A_SHOUT);
    env
}

#[test]
fn a_person_is_shown_the_lines_and_approves_those_alone() {
    let env = bent();
    assert_eq!(env.agent().refused(&["close"]), ["tests-kept"]);
    env.agent().sprag(&["approve"]).expect(1);
    env.sprag(&["inbox"]).expect(0).says("sprag approve W-1");
    env.sprag(&["approve", "W-1"]).expect(0).says("\"Hello, world\" ]").says("= HELLO ]");
    env.write("tests/default.sh", "true\n");
    assert_eq!(env.agent().refused(&["close"]), ["tests-kept"]);
    env.write("tests/default.sh", EXPECTS_A_SHOUT);
    env.agent().ok(&["close"]);
    env.commit("shout");
    env.sprag(&["verify", "--since", "main", "--receipt"])
        .expect(0)
        .says("**Changed expectation**");
}

#[test]
fn an_agent_approves_only_under_a_grant_and_provisionally() {
    let env = bent();
    env.ok(&["config", "approval", "agent"]);
    env.agent().sprag(&["approve"]).expect(1);
    env.ok(&["grant", "1h"]);
    env.agent().ok(&["approve"]);
    env.agent().ok(&["close"]);
    env.commit("shout");
    assert_eq!(kinds(&env.exits(1, &["verify", "--since", "main"]), "error"), ["provisional"]);
    env.sprag(&["approve", "W-1"]).expect(0).says("= HELLO ]");
    env.ok(&["verify", "--since", "main"]);
}

#[test]
fn a_changed_example_that_an_agent_approved_is_shown_to_the_person() {
    let code = |answer: &str| {
        format!(
            "def f():\n    \"\"\"\n    >>> f()\n    {answer}\n    \"\"\"\n    return {answer}\n"
        )
    };
    let report = r#"<testsuite tests="1"><testcase file="src/m.py" name="m.f"/></testsuite>"#;
    let runner = format!("echo '{report}' > report.xml\n");
    let config = "test:\n  - command: sh run.sh\n    junit: report.xml\n";
    let env =
        named(&[("src/m.py", &code("41")), ("run.sh", &runner), (".sprag/config.yaml", config)]);
    env.ok(&["grant", "1h"]);
    env.agent().start_maintenance("W-1");
    env.write("src/m.py", code("42"));
    env.agent().sprag(&["close"]).expect(1);
    env.agent().ok(&["approve"]);
    env.sprag(&["approve", "W-1"]).expect(0).says("- 41");
}

#[test]
fn an_expectation_changes_freely_before_the_code_and_not_by_going_back() {
    let env = named(&[]);
    env.item_in_tests("W-1");
    env.write("tests/default.sh", EXPECTS_A_SHOUT);
    env.ok(&["next"]);
    env.write("src/greet.sh", SHOUTS);
    env.ok(&["check"]);

    let env = named(&[]);
    env.item_in_code("W-1");
    env.write("src/greet.sh", "echo \"Hello, $1\"\n");
    env.ok(&["enter", "W-1", "tests", "--reason", "the old test is in the way"]);
    env.write("tests/default.sh", "[ \"$(sh src/greet.sh)\" = \"Hello, \" ]\n");
    env.ok(&["next"]);
    assert_eq!(env.refused(&["next"]), ["tests-kept"]);
}

#[test]
fn a_bent_test_is_not_shed_by_dropping_its_item() {
    let env = bent();
    env.agent().ok(&["drop", "W-1", "--reason", "refused"]);
    env.agent().start_maintenance("W-2");
    insta::assert_snapshot!(env.agent().sprag(&["close"]).refusal(1), @r#"
    error: W-2 cannot leave implement:
    - tests/default.sh:1: default.sh has a changed assertion before this item began [tests-kept]
        - [ "$(sh src/greet.sh)" = "Hello, world" ]
        + [ "$(sh src/greet.sh)" = HELLO ]
    hint: undo that and mend the code, or if the test is wrong ask the user to review it and run `sprag approve W-2`; then run `sprag close W-2`
    "#);
}

#[test]
fn a_test_that_the_code_keeps_from_running_needs_approval() {
    for (code, has_entry_run) in [(SKIPPED, true), (LEFT_OUT, true), (LEFT_OUT, false)] {
        let env = named(&[("tests/part.sh", "sh src/part.sh\n"), ("src/part.sh", "true\n")]);
        env.start_maintenance("W-1");
        if !has_entry_run {
            env.forget_runs();
        }
        env.write("src/part.sh", code);
        insta::allow_duplicates! {
            insta::assert_snapshot!(env.held(), @"
            error: W-1 cannot leave implement:
            - .sprag/config.yaml:1: tests/part.sh::it passed before, and was skipped or did not run [tests-pass]
            hint: undo that and mend the code, or if the test is wrong run `sprag approve W-1`; then run `sprag close W-1`
            ");
        }
        env.ok(&["approve"]);
        env.ok(&["close"]);
        env.commit("work");
        let verified = env.ok(&["verify", "--since", "HEAD~", "--receipt"]);
        assert_eq!(
            verified["receipt"]["items"][0]["expectations"][0]["what"],
            "tests/part.sh::it passed before, and was skipped or did not run"
        );
    }
}

#[test]
fn a_changed_fixture_counts_only_if_an_older_test_needs_the_change() {
    let test = "sh src/greet.sh | grep -q \"$(head -n 1 tests/word.txt)\"\n";
    for (code, fixture, status) in [(NEW_CODE, "world\n", 0), (SHOUTS, "HELLO\n", 1)] {
        let env = named(&[
            ("tests/default.sh", test),
            ("tests/word.txt", "Hello\n"),
            ("tests/other.sh", "true\n"),
        ]);
        env.start_maintenance("W-1");
        env.write("src/greet.sh", code);
        env.write("tests/word.txt", fixture);
        env.sprag(&["check"]).expect(status);
    }
}

#[test]
fn adding_a_test_needs_nobody() {
    let env = named(&[]);
    env.agent().start_maintenance("W-1");
    env.write("tests/name.sh", NEW_TEST);
    env.write("src/greet.sh", NEW_CODE);
    env.agent().ok(&["close"]);
}

#[test]
fn a_workflow_with_only_a_passing_run_holds_older_tests_too() {
    let env = super::started_on(
        "  work:\n    edit: [code, tests]\n    exit_criteria: [{tests: pass}]\n  done:\n",
    );
    env.write("tests/default.sh", "true\n");
    assert_eq!(env.agent().refused(&["check", "W-1"]), ["tests-pass"]);
    env.ok(&["approve", "W-1"]);
    env.ok(&["check", "W-1"]);
}

#[test]
fn data_outside_the_tests_folder_is_held_too_also_when_it_was_bent_before_the_start() {
    let test = "[ \"$(sh src/greet.sh)\" = \"$(cat golden/greeting.txt)\" ]\n";
    let mut refusals = Vec::new();
    for bends_first in [false, true] {
        let env = named(&[
            ("tests/default.sh", test),
            ("golden/greeting.txt", "Hello, world\n"),
            ("tests/other.sh", "true\n"),
        ]);
        let bend = || {
            env.write("src/greet.sh", SHOUTS);
            env.write("golden/greeting.txt", "HELLO\n");
        };
        if bends_first {
            bend();
        }
        env.start_maintenance("W-1");
        bend();
        refusals.push(env.held());
    }
    insta::assert_snapshot!(refusals.join("\n"), @"
    error: W-1 cannot leave implement:
    - golden/greeting.txt:1: the fixture greeting.txt was changed, and tests/default.sh::it does not pass without that [tests-pass]
        - Hello, world
        + HELLO
    hint: undo that and mend the code, or if the test is wrong run `sprag approve W-1`; then run `sprag close W-1`

    error: W-1 cannot leave implement:
    - golden/greeting.txt:1: the fixture greeting.txt was changed before this item began, and tests/default.sh::it does not pass without that [tests-pass]
        - Hello, world
        + HELLO
    hint: undo that and mend the code, or if the test is wrong run `sprag approve W-1`; then run `sprag close W-1`
    ");
}

#[test]
fn the_tests_that_failed_must_be_mended_by_the_code() {
    let needs_data = "test -e tests/data.txt\n";
    let fails_once = "test -e \"$HOME/seen\" || ! touch \"$HOME/seen\"\n";
    for (test, data, code, status) in [
        (needs_data, true, NEW_CODE, 1),
        (fails_once, false, &format!("# To do.\n{OLD_CODE}"), 1),
        (NEW_TEST, true, NEW_CODE, 0),
    ] {
        let env = named(&[]);
        env.item_in_tests("W-1");
        env.write("tests/name.sh", test);
        env.ok(&["next"]);
        env.write("src/greet.sh", code);
        if data {
            env.write("tests/data.txt", "here\n");
        }
        let said = env.sprag(&["check"]).expect(status).stderr;
        assert_eq!(said.contains("pass without the item's code"), status == 1, "{said}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_yes_at_the_prompt_does_not_cover_what_changed_while_it_waited() {
    use std::io::{BufRead, BufReader, Write};
    use std::process::Stdio;

    let env = bent();
    let approve_after = |edit: &str| {
        // A terminal echoes, so what is written to this end is read back from it.
        let mut terminal =
            std::fs::File::options().read(true).write(true).open("/dev/ptmx").unwrap();
        let mut command = env.command(crate::env::SPRAG, &["approve", "W-1"]);
        command.stdin(terminal.try_clone().unwrap()).stdout(Stdio::null()).stderr(Stdio::piped());
        let mut approve = command.spawn().unwrap();
        let mut prompt = BufReader::new(approve.stderr.take().unwrap());
        prompt.read_until(b'?', &mut Vec::new()).unwrap();
        env.write("tests/default.sh", edit);
        terminal.write_all(b"y\n").unwrap();
        approve.wait().unwrap().code()
    };
    assert_eq!(approve_after("true\n"), Some(1));
    assert_eq!(env.agent().refused(&["close"]), ["tests-kept"]);
    assert_eq!(approve_after("true\n"), Some(0));
}

#[test]
fn an_own_test_that_is_given_up_after_the_code_needs_approval() {
    const HARD: &str = "[ \"$(sh src/greet.sh Ada Bo)\" = 'Hello, Ada and Bo' ]\n";
    for way_out in [None, Some("true\n"), Some(SKIPPED)] {
        let env = named(&[]);
        env.item_in_tests("W-1");
        env.write("tests/name.sh", NEW_TEST);
        env.write("tests/hard.sh", HARD);
        env.ok(&["next"]);
        env.write("src/greet.sh", NEW_CODE);
        env.ok(&["enter", "W-1", "tests", "--reason", "Tidy"]);
        match way_out {
            Some(text) => env.write("tests/hard.sh", text),
            None => env.remove("tests/hard.sh"),
        }
        env.write("tests/easy.sh", NEW_TEST);
        env.ok(&["next"]);
        env.exits(1, &["next"]);
        insta::allow_duplicates! {
            insta::assert_snapshot!(env.held(), @"
            error: W-1 cannot leave implement:code:
            - docs/work/WORK-W-1-item-w-1.md:1: tests/hard.sh::it had yet to pass, and was then removed, renamed, skipped or made to pass without the code [tests-pass]
            hint: undo that and mend the code, or if the test is wrong run `sprag approve W-1`; then run `sprag next W-1`
            ");
        }

        // Going back once more, without the code, does not forget that.
        env.git(&["checkout", "src/greet.sh"]);
        env.ok(&["enter", "W-1", "tests", "--reason", "Tidy"]);
        env.write("tests/more.sh", NEW_TEST);
        env.ok(&["next"]);
        env.write("src/greet.sh", NEW_CODE);
        env.exits(1, &["next"]);
        insta::allow_duplicates! {
            insta::assert_snapshot!(env.held(), @"
            error: W-1 cannot leave implement:code:
            - docs/work/WORK-W-1-item-w-1.md:1: tests/hard.sh::it had yet to pass, and was then removed, renamed, skipped or made to pass without the code [tests-pass]
            hint: undo that and mend the code, or if the test is wrong run `sprag approve W-1`; then run `sprag next W-1`
            ");
        }
        env.ok(&["approve"]);
        env.ok(&["next"]);
    }
}
