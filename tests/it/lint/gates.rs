//! Where checks gate, and the ways on.

use super::{OLD, linted};
use crate::env::unquoted;
use crate::project::{NEW_CODE, NEW_TEST};

#[test]
fn only_a_new_finding_blocks() {
    let env = linted(&[OLD]);
    let agent = env.agent();
    agent.start_maintenance("W-1");
    env.write("src/old.sh", format!(": BAD new\n{}", OLD.1));
    insta::assert_snapshot!(agent.sprag(&["close"]).expect(1).stderr, @"
    error: W-1 cannot leave implement:
    - .sprag/config.yaml:27: `sh lint.sh` has 1 new finding [check-lint]
        src/old.sh:1: BAD new
    hint: mend that, or have a person run `sprag waive W-1 check-lint --reason R`; then run `sprag close W-1`
    ");
    env.edit("src/old.sh", "BAD new", "new");
    env.git(&["mv", "src/old.sh", "src/moved.sh"]);
    let closed = agent.sprag(&["--json", "close"]).expect(0);
    closed.says("`sh lint.sh` finds nothing new (1 old finding)");
}

#[test]
fn a_clean_check_costs_one_run_and_a_known_base_none() {
    for files in [&[][..], &[OLD]] {
        let env = linted(files);
        for (id, runs) in [("W-1", 2), ("W-2", 3)] {
            env.start_maintenance(id);
            env.write("src/other.sh", format!(": {id}\n"));
            env.ok(&["check"]);
            env.ok(&["close"]);
            assert_eq!(env.lints(), runs);
        }
    }
}

#[test]
fn the_tests_phase_is_free_and_the_final_tree_is_held() {
    let env = linted(&[]);
    env.item_in_tests("W-1");
    env.write("tests/name.sh", format!("{NEW_TEST}# BAD\n"));
    env.ok(&["next"]);
    env.write("src/greet.sh", NEW_CODE);
    assert_eq!(env.refused(&["next"]), ["check-lint"]);
    env.write("tests/name.sh", NEW_TEST);
    env.ok(&["next"]);

    let env = linted(&[]);
    env.item_in_close("W-1");
    env.write("src/greet.sh", format!("{NEW_CODE}# BAD\n"));
    insta::assert_snapshot!(env.held(), @"
    error: W-1 cannot leave close:
    - .sprag/config.yaml:27: `sh lint.sh` has 1 new finding [check-lint]
        src/greet.sh:2: # BAD
    hint: run `sprag enter W-1 implement:check --reason R` and mend that, or have a person run `sprag waive W-1 check-lint --reason R`; then run `sprag close W-1`
    ");
    env.ok(&["enter", "W-1", "implement:check", "--reason", "lint"]);
    env.write("src/greet.sh", NEW_CODE);
    env.ok(&["close"]);
}

#[test]
fn any_workflow_that_edits_code_has_them() {
    let mut said = String::new();
    for nodes in [
        "  work:\n  done:\n    edit: [documents]\n",
        "  work:\n  done:\n",
        "  red:\n    edit: [tests/**]\n  green:\n    edit: [tests/**, src/**]\n",
        "  red:\n    edit: [code, tests]\n    exit_criteria: [{command: 'false', exit_code: 1}]\n  \
             green:\n    edit: [code]\n    exit_criteria: [{command: 'false', exit_code: 1}]\n",
    ] {
        let env = linted(&[(".sprag/workflow.yaml", &format!("nodes:\n  backlog:\n{nodes}"))]);
        env.add("W-1", &["--start"]);
        env.write("tests/new.sh", ": BAD\n");
        said += &env.sprag(&["close"]).refusal(1);
        env.write("tests/new.sh", ":\n");
        env.ok(&["close"]);
    }
    insta::assert_snapshot!(said, @"
    error: W-1 cannot leave work:
    - .sprag/config.yaml:27: `sh lint.sh` has 1 new finding [check-lint]
        tests/new.sh:1: BAD
    hint: mend that, or have a person run `sprag waive W-1 check-lint --reason R`; then run `sprag close W-1`
    warning: W-1 got as far as done
    error: W-1 cannot leave done:
    - .sprag/config.yaml:27: `sh lint.sh` has 1 new finding [check-lint]
        tests/new.sh:1: BAD
    hint: mend that, or have a person run `sprag waive W-1 check-lint --reason R`; then run `sprag close W-1`
    warning: W-1 got as far as green
    error: W-1 cannot leave green:
    - .sprag/config.yaml:27: `sh lint.sh` has 1 new finding [check-lint]
        tests/new.sh:1: BAD
    hint: mend that, or have a person run `sprag waive W-1 check-lint --reason R`; then run `sprag close W-1`
    warning: W-1 got as far as green
    error: W-1 cannot leave green:
    - .sprag/config.yaml:27: `sh lint.sh` has 1 new finding [check-lint]
        tests/new.sh:1: BAD
    hint: mend that, or have a person run `sprag waive W-1 check-lint --reason R`; then run `sprag close W-1`
    ");
}

#[test]
fn a_check_that_cannot_be_read_is_unmet_though_the_base_is_the_same() {
    let mut refusals = Vec::new();
    for command in [
        "no-such-linter",
        "echo waiting; sleep 600",
        "echo nonsense; exit 3",
        "sh lint.sh; echo 'fatal: lost'; exit 1",
        "sh lint.sh && sh run.sh",
        "sh lint.sh; test -e src/new.sh && exit 2; exit 1",
        "date >> src/old.sh",
    ] {
        let env = linted(&[OLD]);
        env.start_maintenance("W-1");
        env.ok(&["config", "checks.lint", command]);
        if command.contains("sleep") {
            env.ok(&["config", "timeout", "1s"]);
        }
        env.write("src/new.sh", ":\n");
        // Each shell has its own words for a missing program.
        refusals.push(if command == "no-such-linter" { unquoted(&env.held()) } else { env.held() });
    }
    insta::assert_snapshot!(refusals.join("\n"), @"
    error: W-1 cannot leave implement:
    - .sprag/config.yaml:27: `no-such-linter` needs a program that was not found [check-lint]
    hint: mend that, or have a person run `sprag waive W-1 check-lint --reason R`; then run `sprag close W-1`

    error: W-1 cannot leave implement:
    - .sprag/config.yaml:27: `echo waiting; sleep 600` timed out after 1s [check-lint]
        waiting
    hint: mend that, or have a person run `sprag waive W-1 check-lint --reason R`; then run `sprag close W-1`

    error: W-1 cannot leave implement:
    - .sprag/config.yaml:27: `echo nonsense; exit 3` exits 3, and names no finding [check-lint]
        nonsense
    hint: mend that, or have a person run `sprag waive W-1 check-lint --reason R`; then run `sprag close W-1`

    error: W-1 cannot leave implement:
    - .sprag/config.yaml:27: `sh lint.sh; echo 'fatal: lost'; exit 1` stopped early: fatal: lost [check-lint]
        src/old.sh:2:: BAD old
        fatal: lost
    hint: mend that, or have a person run `sprag waive W-1 check-lint --reason R`; then run `sprag close W-1`

    error: W-1 cannot leave implement:
    - .sprag/config.yaml:27: `sh lint.sh && sh run.sh` ends at the first of its steps that fails, so each needs a check of its own [check-lint]
        src/old.sh:2:: BAD old
    hint: mend that, or have a person run `sprag waive W-1 check-lint --reason R`; then run `sprag close W-1`

    error: W-1 cannot leave implement:
    - .sprag/config.yaml:27: `sh lint.sh; test -e src/new.sh && exit 2; exit 1` exits 2 where the base exits 1, and no finding says why [check-lint]
        src/old.sh:2:: BAD old
    hint: mend that, or have a person run `sprag waive W-1 check-lint --reason R`; then run `sprag close W-1`

    error: W-1 cannot leave implement:
    - .sprag/config.yaml:3: `sh run.sh` has not run on this tree [tests-pass]
    - .sprag/config.yaml:27: `date >> src/old.sh` is void: src/old.sh changed while it ran (if it writes them, add them to `paths.free`) [check-lint]
    hint: fix the above; mend that, or have a person run `sprag waive W-1 check-lint --reason R`; then run `sprag close W-1`
    ");
}

#[test]
fn only_a_person_waives_or_changes_a_check() {
    let env = linted(&[]);
    env.ok(&["config", "checks.other", "! grep -rn BAD src"]);
    env.start_maintenance("W-1");
    env.write("src/new.sh", ": BAD\n");
    for args in [
        &["config", "checks.lint", "true"][..],
        &["config", "checks.lint", ""],
        &["config", "checks", ""],
        &["waive", "W-1", "check-lint", "--reason", "noise"],
    ] {
        env.agent().exits(1, args);
    }
    env.ok(&["waive", "W-1", "check-lint", "--reason", "noise"]);
    assert_eq!(env.refused(&["close"]), ["check-other"]);
    env.ok(&["config", "checks.other", ""]);
    env.ok(&["close"]);
}

#[test]
fn a_check_is_not_passed_by_its_own_settings() {
    let mut refusals = Vec::new();
    for (path, text) in [(".lintignore", "vendor\nsrc/new\n"), ("lint.sh", "exit 0\n")] {
        let env = linted(&[OLD]);
        env.start_maintenance("W-1");
        env.write("src/new.sh", ": BAD\n");
        env.write(path, text);
        refusals.push(env.held());
        env.write("src/new.sh", ":\n");
        env.ok(&["close"]);
    }
    insta::assert_snapshot!(refusals.join("\n"), @"
    error: W-1 cannot leave implement:
    - .sprag/config.yaml:27: `sh lint.sh` holds only because .lintignore changed; without that it has 1 new finding [check-lint]
        src/new.sh:1: BAD
    hint: mend what it finds under the old settings, or have a person run `sprag waive W-1 check-lint --reason R`; then run `sprag close W-1`

    error: W-1 cannot leave implement:
    - .sprag/config.yaml:27: `sh lint.sh` holds only because lint.sh changed; without that it has 1 new finding [check-lint]
        src/new.sh:1: BAD
    hint: mend what it finds under the old settings, or have a person run `sprag waive W-1 check-lint --reason R`; then run `sprag close W-1`
    ");
}

#[test]
fn a_check_is_told_what_changed() {
    let env = linted(&[OLD, ("src/gone.sh", ":\n")]);
    let tell = r#"{ echo "$SPRAG_BASE"; cat "$SPRAG_CHANGED" "$SPRAG_DIFF"; } > "$HOME/told""#;
    env.ok(&["config", "checks.tell", tell]);
    env.ok(&["config", "checks.lint", r#"! xargs grep -Hn BAD < "$SPRAG_CHANGED""#]);
    env.start_maintenance("W-1");
    env.edit("src/old.sh", "two", "three");
    env.write("src/new.sh", ": new\n");
    env.remove("src/gone.sh");
    env.sprag(&["--json", "check"]).expect(0).says("(1 old finding)");
    let told = env.read("../home/told");
    let head = env.git(&["rev-parse", "HEAD"]);
    let diff = told.strip_prefix(&format!("{head}\nsrc/new.sh\nsrc/old.sh\n")).expect(&told);
    env.run("git", &["apply", "--reverse"], diff).expect(0);
    assert_eq!(env.git(&["status", "--porcelain", "src"]), "");
}

#[test]
fn findings_in_sprags_own_files_are_not_the_items() {
    let env = linted(&[]);
    env.ok(&["config", "checks.lint", "! grep -rsn 'Item W' docs"]);
    env.start_maintenance("W-1");
    env.write("src/new.sh", ":\n");
    env.ok(&["close"]);
}
