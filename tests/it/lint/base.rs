//! Where the base's findings come from, and when they are believed.

use super::{LINTER, OLD, linted};
use crate::env::TestEnv;

/// An item that has changed a file, and for which no run on the base is stored.
fn started(env: &TestEnv) {
    env.start_maintenance("W-1");
    env.forget_runs();
    env.write("src/new.sh", ":\n");
}

#[test]
fn a_scratch_checkout_gives_the_base() {
    let env = linted(&[OLD]);
    started(&env);
    env.ok(&["check"]);
    env.write("src/new.sh", ": BAD\n");
    insta::assert_snapshot!(env.held(), @"
    error: W-1 cannot leave implement:
    - .sprag/config.yaml:27: `sh lint.sh` has 1 new finding [check-lint]
        src/new.sh:1: BAD
    hint: mend that, or have a person run `sprag waive W-1 check-lint --reason R`; then run `sprag close W-1`
    ");
}

#[test]
fn a_flood_from_an_unbuilt_checkout_excuses_nothing() {
    let flooding =
        format!("[ -e dist ] || {{ grep -n . src/* | sed s/fine/BAD/; exit 1; }}\n{LINTER}");
    let env = linted(&[("lint.sh", &flooding), (".gitignore", "dist\n"), ("src/a.sh", ": fine\n")]);
    env.write("dist/out", "");
    started(&env);
    env.write("src/a.sh", ": BAD\n");
    insta::assert_snapshot!(env.held(), @r#"
    error: W-1 cannot leave implement:
    - .sprag/config.yaml:27: `sh lint.sh` has findings, and whether they are new is not judged: a scratch checkout is not built like this one (the same code gives other findings) [check-lint]
        src/a.sh:1: BAD
        in the scratch checkout:
        src/a.sh:1:: BAD
        src/greet.sh:1:echo "Hello, world"
        src/new.sh:1::
    hint: if a fresh checkout needs a build or an install, have a person run `sprag config setup 'COMMAND'`, or have a person run `sprag waive W-1 check-lint --reason R`; then run `sprag close W-1`
    "#);
    env.ok(&["config", "setup", "mkdir dist"]);
    insta::assert_snapshot!(env.held(), @"
    error: W-1 cannot leave implement:
    - .sprag/config.yaml:27: `sh lint.sh` has 1 new finding [check-lint]
        src/a.sh:1: BAD
    hint: mend that, or have a person run `sprag waive W-1 check-lint --reason R`; then run `sprag close W-1`
    ");
}

#[test]
fn a_scratch_checkout_that_checks_the_users_code_excuses_nothing() {
    let env = linted(&[OLD]);
    env.write("lint.sh", format!("cd {}\n{LINTER}", env.root.display()));
    env.commit("a script that goes home");
    started(&env);
    env.edit("src/old.sh", "two", "BAD new");
    insta::assert_snapshot!(env.held(), @"
    error: W-1 cannot leave implement:
    - .sprag/config.yaml:27: `sh lint.sh` has findings, and whether they are new is not judged: a scratch checkout does not check its own code [check-lint]
        src/old.sh:2: BAD old
        src/old.sh:3: BAD new
    hint: if a fresh checkout needs a build or an install, have a person run `sprag config setup 'COMMAND'`, or have a person run `sprag waive W-1 check-lint --reason R`; then run `sprag close W-1`
    ");
}

#[test]
fn what_an_upgraded_tool_finds_in_old_code_is_old() {
    let env = linted(&[OLD]);
    env.ok(&["config", "checks.lint", r#"! grep -rnf "$HOME/rules" src"#]);
    env.write("../home/rules", "BAD\n");
    env.start_maintenance("W-1");
    env.write("../home/rules", "BAD\ntwo\n");
    env.write("src/new.sh", ":\n");
    env.sprag(&["--json", "close"]).expect(0).says("(2 old findings)");
}

#[test]
fn a_base_that_cannot_be_read_excuses_nothing() {
    let stopping = format!("[ -e src/broken.sh ] && {{ echo no; exit 2; }}\n{LINTER}");
    let env = linted(&[OLD, ("lint.sh", &stopping), ("src/broken.sh", "")]);
    env.start_maintenance("W-1");
    env.remove("src/broken.sh");
    insta::assert_snapshot!(env.held(), @"
    error: W-1 cannot leave implement:
    - .sprag/config.yaml:27: `sh lint.sh` has findings, and whether they are new is not judged: on the base it exits 2, and names no finding [check-lint]
        src/old.sh:2: BAD old
    hint: mend that, or have a person run `sprag waive W-1 check-lint --reason R`; then run `sprag close W-1`
    ");
    env.edit("src/old.sh", "BAD ", "");
    env.ok(&["close"]);
}

#[test]
fn an_amendment_answers_for_a_finding_in_work_that_was_built_on_its_item() {
    let lacks = "[ -e src/user.sh ] && ! grep -qs name src/lib.sh && echo 'src/user.sh:1: no name' && exit 1; exit 0";
    let env = linted(&[("lint.sh", lacks)]);
    for (id, path) in [("W-1", "src/lib.sh"), ("W-2", "src/user.sh")] {
        env.start_maintenance(id);
        env.write(path, ": name\n");
        env.ok(&["close"]);
        env.commit(id);
    }
    env.ok(&["amend", "W-1", "--reason", "Second thoughts"]);
    env.write("src/lib.sh", ": other\n");
    insta::assert_snapshot!(env.held(), @"
    error: W-1 cannot leave implement:
    - .sprag/config.yaml:27: `sh lint.sh` has 1 new finding [check-lint]
        src/user.sh:1: no name
    hint: mend that, or have a person run `sprag waive W-1 check-lint --reason R`; then run `sprag close W-1`
    ");
}
