//! Settings and shapes of a user's git repository that change what git says or does.

use serde_json::json;

use crate::env::TestEnv;
use crate::project::{NEW_CODE, NEW_TEST};

#[test]
fn settings_for_reading_diffs_do_not_damage_parked_work() {
    let env = TestEnv::project();
    let lines: String = (1..=20).map(|n| format!("line {n}\n")).collect();
    env.write("src/long.sh", &lines);
    env.write("src/logo.bin", b"\0old");
    env.commit("more");
    std::fs::write(env.outside("home/attributes"), "*.bin diff=blind\n").unwrap();
    for (key, value) in [
        ("diff.context", "0"),
        ("diff.blind.textconv", "true"),
        ("diff.orderFile", "run.sh"),
        ("core.attributesFile", "~/attributes"),
    ] {
        env.git(&["config", "--global", key, value]);
    }
    env.start_maintenance("W-1");
    let edited = lines.replace("line 10\n", "line 10\ninserted\n");
    env.write("src/long.sh", &edited);
    env.write("src/logo.bin", b"\0new");
    env.ok(&["park", "--question", "Later?"]);
    env.ok(&["start", "W-1"]);
    assert_eq!((env.read("src/long.sh"), env.read("src/logo.bin")), (edited, "\0new".into()));
}

/// A project whose tests need a file of its submodule.
fn with_submodule() -> TestEnv {
    let (env, library) = (TestEnv::project(), TestEnv::git_only());
    library.write("check.sh", "true\n");
    library.commit("library");
    env.git(&[
        "-c",
        "protocol.file.allow=always",
        "submodule",
        "add",
        "-q",
        library.root.to_str().unwrap(),
        "lib",
    ]);
    env.git(&["config", "-f", ".gitmodules", "submodule.lib.ignore", "dirty"]);
    env.write("tests/library.sh", "sh lib/check.sh\n");
    env.commit("use it");
    env
}

#[test]
fn an_edit_in_a_submodule_that_git_is_told_to_overlook_voids_a_pass() {
    let env = with_submodule();
    env.start_maintenance("W-1");
    env.ok(&["check"]);
    env.write("lib/check.sh", "false\n");
    assert_eq!(env.refused(&["close"]), ["tests-pass"]);
}

#[test]
fn a_scratch_checkout_has_submodules_and_works_in_a_shallow_detached_worktree() {
    let origin = TestEnv::project();
    origin.commit("history");
    let shallow = origin.outside("shallow");
    origin.git(&[
        "clone",
        "-q",
        "--depth=1",
        &format!("file://{}", origin.root.display()),
        shallow.to_str().unwrap(),
    ]);
    origin.at(&shallow).git(&["worktree", "add", "-q", "--detach", "../linked"]);
    for env in [with_submodule(), origin.at(origin.outside("linked"))] {
        let base = env.git(&["rev-parse", "HEAD"]);
        env.item_in_close("W-1");
        env.ok(&["close"]);
        env.commit("done");
        env.ok(&["verify", "--since", &base, "--receipt"]);
    }
}

#[cfg(unix)]
#[test]
fn modes_that_git_distrusts_and_odd_pathspec_variables_change_nothing() {
    let env = TestEnv::project();
    env.git(&["config", "core.fileMode", "false"]);
    let base = env.git(&["rev-parse", "HEAD"]);
    env.start_maintenance("W-1");
    env.write("src/greet.sh", NEW_CODE);
    env.write("tests/name.sh", NEW_TEST);
    env.run("chmod", &["+x", "src/greet.sh", "tests/name.sh"], "").expect(0);
    env.ok(&["close"]);
    env.commit("done");
    let odd = env.with_var("GIT_ICASE_PATHSPECS", "1");
    assert_eq!(odd.ok(&["verify", "--since", &base])["findings"], json!([]));
}

#[test]
fn verify_finds_a_default_branch_of_any_usual_name() {
    let env = TestEnv::project();
    env.git(&["branch", "-m", "trunk"]);
    env.git(&["checkout", "-qb", "feature"]);
    env.write("src/greet.sh", NEW_CODE);
    env.commit("with no item");
    assert_eq!(env.ok(&["verify"])["findings"][0]["kind"], "no-item");
}

#[test]
fn a_cherry_pick_is_known_where_refs_are_in_a_table() {
    let env = TestEnv::git_only();
    env.remove(".git");
    if env.run("git", &["init", "-q", "--ref-format=reftable"], "").code != 0 {
        return; // Git before 2.45 has no such repositories.
    }
    env.write("code.sh", "base\n");
    env.ok(&["init", "--test", "true"]);
    env.commit("start");
    for (branch, start) in [("theirs", "main"), ("ours", "main")] {
        env.git(&["checkout", "-qb", branch, start]);
        env.write("code.sh", format!("{branch}\n"));
        env.commit(branch);
    }
    env.add("W-1", &["--start"]);
    env.commit("planning");
    env.run("git", &["cherry-pick", "theirs"], "").expect(1);
    env.write("code.sh", "both\n");
    env.git(&["add", "code.sh"]);
    assert_eq!(env.ok(&["verify", "--staged"])["findings"], json!([]));
}

#[cfg(unix)]
#[test]
fn a_command_that_uses_the_terminal_is_not_stopped_for_good() {
    let env = TestEnv::project();
    // What the system sends to a background group that reads or sets up the terminal.
    env.ok(&["config", "test", "kill -s TTIN 0; kill -s TTOU 0"]);
    env.start_maintenance("W-1");
    env.ok(&["close"]);
}
