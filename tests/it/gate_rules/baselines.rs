//! Where the base's ledger comes from, what it costs, and when it may excuse a failure.

use super::{excused, named};
use crate::env::TestEnv;
use crate::env::unquoted;
use crate::project::{NEW_CODE, NEW_TEST};

const BROKEN: (&str, &str) = ("tests/broken.sh", "false\n");
const STEADY: (&str, &str) = ("tests/steady.sh", "true\n");

#[test]
fn a_feature_costs_three_runs_and_a_fix_after_it_one() {
    let env = named(&[BROKEN]);
    env.item_in_close("W-1");
    env.ok(&["close"]);
    assert_eq!(env.runs(), 3);
    env.commit("feature");
    env.git(&["worktree", "add", "-q", "../other"]);
    let other = env.at("../other");
    other.start_maintenance("W-2");
    other.write("src/other.sh", "true\n");
    other.write("tests/other.sh", "sh src/other.sh\n");
    assert_eq!(excused(&other.ok(&["close"])), ["tests/broken.sh::it already-broken"]);
    assert_eq!(env.runs(), 4);
}

#[test]
fn nothing_is_excused_where_nothing_passes_and_few_items_are_filed() {
    let env = named(&[("tests/default.sh", "false\n"), BROKEN]);
    env.start_maintenance("W-1");
    env.write("src/other.sh", "true\n");
    insta::assert_snapshot!(env.held(), @"
    error: W-1 cannot leave implement:
    - .sprag/config.yaml:3: `sh run.sh` fails: tests/broken.sh::it, tests/default.sh::it; nothing is excused, since no test passes; it failed before this item too [tests-pass]
        TAP version 13
        not ok - tests/broken.sh::it
        not ok - tests/default.sh::it
        1..2
    hint: mend all of it, or have a person narrow it with `sprag config test 'COMMAND'`; then run `sprag close W-1`
    ");

    let paths: Vec<String> = (0..9).map(|n| format!("tests/{n}.sh")).collect();
    let env = named(&paths.iter().map(|path| (path.as_str(), "false\n")).collect::<Vec<_>>());
    env.start_maintenance("W-1");
    env.write("src/other.sh", "true\n");
    env.ok(&["check"]);
    assert_eq!(excused(&env.ok(&["close"])).len(), 9);
    assert_eq!(env.ids(&["list"]).len(), 3);
}

#[test]
fn a_scratch_checkout_excuses_only_once_it_is_built() {
    let built = (
        "tests/built.sh",
        "sh dist/out.sh || { echo \"# $(cat dist/out.sh)\" > \"$HOME/why\"; false; }\n",
    );
    let env = named(&[STEADY, built, (".gitignore", "dist\n"), ("src/out.sh", "true\n")]);
    let runner =
        env.read("run.sh").replace("::it\"; status=1", "::it\"; cat \"$HOME/why\"; status=1");
    env.write("run.sh", runner);
    env.write("dist/out.sh", "true\n");
    env.commit("a runner that says why");
    env.start_maintenance("W-1");
    env.forget_runs();
    for path in ["src/out.sh", "dist/out.sh"] {
        env.write(path, "false\n");
    }
    insta::assert_snapshot!(unquoted(&env.held()), @"
    error: W-1 cannot leave implement:
    - .sprag/config.yaml:3: `sh run.sh` fails: tests/built.sh::it; whether it did before is not judged: a scratch checkout is not built like this one (the same code gives other results there) [tests-pass]
    hint: if a fresh checkout needs a build or an install, have a person run `sprag config setup 'COMMAND'`; then run `sprag close W-1`
    ");
    env.ok(&["config", "setup", "mkdir -p dist && cp src/out.sh dist"]);
    insta::assert_snapshot!(env.held(), @"
    error: W-1 cannot leave implement:
    - .sprag/config.yaml:3: `sh run.sh` fails: tests/built.sh::it [tests-pass]
        tests/built.sh::it: false
        the whole log: .sprag/local/logs/[HASH].log
    hint: fix the above; then run `sprag close W-1`
    ");
}

#[test]
fn a_scratch_checkout_that_tests_the_users_code_excuses_nothing() {
    for (is_own, code) in [(true, 0), (false, 1)] {
        let env = named(&[STEADY, BROKEN]);
        let folder = if is_own { ".".into() } else { env.root.display().to_string() };
        env.write("tests/default.sh", format!("sh {folder}/src/greet.sh\n"));
        env.commit("a test that finds the code");
        env.start_maintenance("W-1");
        env.forget_runs();
        env.write("src/greet.sh", NEW_CODE);
        let said = env.sprag(&["check"]).expect(code);
        assert_eq!(said.stderr.contains("do not load its own code"), !is_own, "{}", said.stderr);
    }
}

#[test]
fn a_regression_is_not_shed_by_dropping_its_item_or_by_coming_first() {
    let by_dropping = |env: &TestEnv| {
        env.start_maintenance("W-0");
        env.write("src/greet.sh", "false\n");
        env.ok(&["drop", "W-0", "--reason", "stuck"]);
    };
    let and_committing = |env: &TestEnv| {
        by_dropping(env);
        env.commit("left over");
    };
    let before_any_item = |env: &TestEnv| env.write("src/greet.sh", "false\n");
    for breaks in [&by_dropping as &dyn Fn(&TestEnv), &and_committing, &before_any_item] {
        let env = named(&[STEADY]);
        breaks(&env);
        env.start_maintenance("W-1");
        env.write("src/other.sh", "true\n");
        insta::allow_duplicates! {
            insta::assert_snapshot!(env.held(), @"
            error: W-1 cannot leave implement:
            - .sprag/config.yaml:3: `sh run.sh` fails: tests/default.sh::it; it passed before src/greet.sh changed, which no closed item answers for [tests-pass]
                TAP version 13
                not ok - tests/default.sh::it
                1..2
                the whole log: .sprag/local/logs/[HASH].log
            hint: mend that, or undo those changes; then run `sprag close W-1`
            ");
        }
        env.write("src/greet.sh", NEW_CODE);
        env.ok(&["close"]);
    }
}

#[test]
fn a_file_that_is_edited_after_a_run_wrote_it_is_litter_no_longer() {
    let test = "[ -e query.sql ] || [ ! -e src/new.sh ] || echo good > query.sql\n! grep -qs bad query.sql\n";
    let env = named(&[("tests/query.sh", test)]);
    env.start_maintenance("W-1");
    env.write("src/new.sh", "true\n");
    env.ok(&["check"]);
    env.write("query.sql", "very bad\n");
    insta::assert_snapshot!(env.held(), @"
    error: W-1 cannot leave implement:
    - .sprag/config.yaml:3: `sh run.sh` fails: tests/query.sh::it [tests-pass]
        TAP version 13
        not ok - tests/query.sh::it
        1..2
        the whole log: .sprag/local/logs/[HASH].log
    hint: fix the above; then run `sprag close W-1`
    ");
}

#[test]
fn a_refusal_names_the_whole_log() {
    let env = named(&[]);
    env.start_maintenance("W-1");
    env.write("tests/name.sh", format!("seq 200\n{NEW_TEST}"));
    let said = env.sprag(&["check"]).expect(1).stderr;
    let log = said.split("the whole log: ").nth(1).unwrap().lines().next().unwrap();
    assert!(env.read(log).contains("\n100\n"));
}

#[test]
fn an_excused_failure_is_only_a_warning_in_verify() {
    let env = named(&[BROKEN]);
    env.git(&["switch", "-qc", "work"]);
    env.start_maintenance("W-1");
    env.write("src/greet.sh", NEW_CODE);
    env.ok(&["close"]);
    env.commit("work, and the item that was filed");
    for flags in [&[][..], &["--receipt"]] {
        let answer = env.ok(&[&["verify", "--since", "main"], flags].concat());
        assert_eq!(crate::verify::kinds(&answer, "warning"), ["already-broken"]);
    }
}

#[test]
fn an_amendment_may_not_break_what_was_built_on_its_item() {
    // The later item uses a file of the first, or also changes it.
    for later in ["echo one\n", "echo one\necho two\n", "echo one two\n"] {
        let env = named(&[]);
        env.start_maintenance("W-1");
        env.write("src/both.sh", "echo one\n");
        env.ok(&["close"]);
        env.commit("first");
        env.start_maintenance("W-2");
        env.write("src/both.sh", later);
        env.write("tests/later.sh", "sh src/both.sh | grep -q one\n");
        env.ok(&["close"]);
        env.commit("second");

        env.ok(&["amend", "W-1", "--reason", "Second thoughts"]);
        env.edit("src/both.sh", "one", "uno");
        insta::allow_duplicates!(insta::assert_snapshot!(unquoted(&env.held()), @"
        error: W-1 cannot leave implement:
        - .sprag/config.yaml:3: `sh run.sh` fails: tests/later.sh::it [tests-pass]
        hint: fix the above; then run `sprag close W-1`
        "));
        env.edit("src/both.sh", "uno", "one");
        assert_eq!(env.ok(&["close"]).get("warnings"), None, "{later}");
    }
}

#[test]
fn an_amendment_answers_only_for_the_tests_that_stop_running_after_it_began() {
    let runs_if = |word: &str| format!("grep -q {word} src/both.sh || exit 71\n");
    let env = named(&[
        ("src/both.sh", "# red\n# green\n"),
        ("tests/red.sh", &runs_if("red")),
        ("tests/green.sh", &runs_if("green")),
    ]);
    env.start_maintenance("W-1");
    env.write("src/both.sh", "# red\n# green\necho one\n");
    env.ok(&["close"]);
    env.commit("first");
    env.start_maintenance("W-2");
    env.edit("src/both.sh", "# red\n", "");
    env.exits(1, &["close"]);
    env.ok(&["approve", "W-2"]);
    env.ok(&["close"]);
    env.commit("second");

    env.ok(&["amend", "W-1", "--reason", "Second thoughts"]);
    env.edit("src/both.sh", "green", "blue");
    insta::assert_snapshot!(unquoted(&env.held()), @"
    error: W-1 cannot leave implement:
    - .sprag/config.yaml:1: tests/green.sh::it passed before, and was skipped or did not run [tests-pass]
    hint: undo that and mend the code, or if the test is wrong run `sprag approve W-1`; then run `sprag close W-1`
    ");
    env.edit("src/both.sh", "blue", "green");
    env.ok(&["close"]);
}
