//! Which project files may change, however the path is spelt.

use serde_json::json;

use super::client::{CLIENTS, patch_call};
use crate::env::TestEnv;
use crate::project::{NEW_CODE, NEW_TEST, OLD_CODE};

#[test]
fn each_phase_opens_its_paths_in_every_client() {
    let env = TestEnv::project();
    let clients = CLIENTS.map(|name| env.client(name, name));
    env.item_in_tests("W-1");
    for client in &clients {
        client.tries_write("tests/name.sh", NEW_TEST).is_silent();
        client.tries_edit("src/greet.sh", OLD_CODE, NEW_CODE).denies("`sprag next W-1`");
        client.tries("echo > src/greet.sh").denies("implement:tests");
    }
    env.write("tests/name.sh", NEW_TEST);
    env.ok(&["next", "W-1"]);
    for client in &clients {
        client.edits("src/greet.sh", &env.read("src/greet.sh"), NEW_CODE).is_silent();
        client.tries_edit("tests/name.sh", NEW_TEST, "true\n").denies("sprag enter W-1 tests");
        client.tries_edit("tests/name.sh", NEW_TEST, &format!("  {NEW_TEST}\n")).is_silent();
    }
    env.ok(&["enter", "W-1", "tests", "--reason", "the name was wrong"]);
    clients[0].tries_edit("tests/name.sh", NEW_TEST, "false\n").is_silent();
}

#[test]
fn ordinary_work_needs_no_item() {
    let env = TestEnv::project();
    env.write(".gitignore", "build/\n*.log\n");
    env.write("build/old.o", "");
    env.commit("ignore");
    env.write("scratch.py", "");
    let agent = env.claude();
    for path in ["README.md", "docs/use.md", "build/a.c", "Cargo.lock", "../elsewhere.py"] {
        agent.tries_write(path, "text\n").is_silent();
    }
    for command in [
        "cat src/greet.sh | grep -c Hello",
        "sh run.sh 2>&1 | tee test.log > /dev/null",
        "rm -rf build absent scratch.py && mkdir -p build/x",
        "cp src/greet.sh ../copy.sh",
        "git commit -am 'echo > src/greet.sh'",
        "rm -f .git/index.lock",
        "sprag approve --help; sprag config test; sprag pause off",
    ] {
        agent.tries(command).is_silent();
    }
    let read = json!({"tool_name": "Read", "tool_input": {"file_path": ".sprag/config.yaml"}});
    agent.send("PreToolUse", read).is_silent();
}

#[test]
fn the_policy_for_an_edit_with_no_item() {
    let env = TestEnv::project();
    let agent = env.claude();
    agent.tries_write("src/new.sh", "").denies("sprag new \"TITLE\" --start");
    env.ok(&["config", "guard.no_item", "warn"]);
    agent.edits("src/greet.sh", OLD_CODE, NEW_CODE).tells("src/greet.sh changed with no item");
    env.ok(&["config", "guard.no_item", "allow"]);
    agent.edits("run.sh", "status=0", "status=00").is_silent();
}

#[test]
fn a_write_after_a_move_in_the_same_line_is_judged_afterwards() {
    let env = TestEnv::project();
    let start = |flags| format!("sprag new Fix --start {flags} && echo 'echo hi' > src/greet.sh");
    env.claude().runs(&start("--category maintenance")).is_silent();
    let env = TestEnv::project();
    env.claude().runs(&start("")).tells("src/greet.sh changed, but plan may edit only");
}

#[cfg(unix)]
#[test]
fn dots_links_and_subfolders_are_resolved() {
    let env = TestEnv::project();
    env.item_in_tests("W-1");
    let link = |target: &str, name| std::os::unix::fs::symlink(env.path(target), name).unwrap();
    link("src/greet.sh", env.path("tests/link.sh"));
    link("src/absent.sh", env.path("tests/dangling.sh"));
    link("src", env.outside("door"));
    let agent = env.client("gemini", "g");
    for path in [
        "tests/../src/a.sh",
        "tests/new/../../src/a.sh",
        "tests/link.sh",
        "tests/dangling.sh",
        "../door/a.sh",
    ] {
        agent.tries_write(path, "").denies("not src/");
    }
    agent.tries("rm tests/link.sh").is_silent();
    env.at("tests").claude().tries("echo > ../src/a.sh").denies("not src/a.sh");
    env.at("src").claude().tries("echo > ../tests/a.sh").is_silent();
    env.at("..").claude().tries("cd repo/src && rm *.sh").denies("not src/greet.sh");
    let elsewhere = json!({"command": "touch a.sh", "dir_path": "src"});
    agent
        .send("PreToolUse", json!({"tool_name": "run_shell_command", "tool_input": elsewhere}))
        .denies("src/a.sh");
}

#[test]
fn each_worktree_is_judged_by_its_own_item() {
    let env = TestEnv::project();
    env.git(&["worktree", "add", "-q", ".claude/worktrees/side"]);
    let side = env.at(".claude/worktrees/side");
    side.start_maintenance("W-1");
    side.claude().tries_write("src/a.sh", "").is_silent();
    env.claude().tries_write(".claude/worktrees/side/src/a.sh", "").is_silent();
    side.claude().tries_write("../../../src/a.sh", "").denies("no item is started");
    env.claude().tries_write(".claude/worktrees/side/.sprag/config.yaml", "").denies("config");

    let other = TestEnv::project();
    env.claude().tries_write(other.path("src/a.sh").to_str().unwrap(), "").is_silent();
}

#[test]
fn every_file_of_a_patch_counts() {
    let env = TestEnv::project();
    env.item_in_tests("W-1");
    let codex = env.client("codex", "c");
    let send = |rest: &str| {
        codex.send("PreToolUse", patch_call(&format!("*** Add File: tests/a.sh\n+a\n{rest}")))
    };
    send("").is_silent();
    send("*** Delete File: src/greet.sh\n").denies("src/greet.sh");
    send("*** Update File: tests/default.sh\n*** Move to: src/moved.sh\n").denies("src/moved.sh");
}

#[test]
fn a_test_beside_code_is_frozen_and_its_code_is_not() {
    let env = TestEnv::project();
    env.item_in_tests("W-1");
    env.write("tests/name.sh", NEW_TEST);
    env.write(
        "src/lib.rs",
        "fn two() -> u8 { 1 }\n#[test]\nfn is_two() {\n    assert_eq!(two(), 2);\n}\n",
    );
    env.ok(&["next", "W-1"]);
    env.claude().tries_edit("src/lib.rs", "{ 1 }", "{ 2 }").is_silent();
    env.claude().tries("sed -i 's/two(), 2/two(), 1/' src/lib.rs").denies("src/lib.rs#is_two");
}

#[test]
fn an_amendment_may_change_its_tests_and_a_spike_its_code() {
    let env = TestEnv::project();
    env.item_in_close("W-1");
    env.ok(&["close", "W-1"]);
    env.ok(&["amend", "W-1", "--reason", "review"]);
    env.claude().tries_write("tests/name.sh", "sh src/greet.sh Bo\n").is_silent();
    env.claude().tries("rm tests/name.sh").denies("frozen");

    let env = TestEnv::project();
    env.add("W-1", &["--category", "investigation", "--start"]);
    env.claude().tries_write("src/greet.sh", NEW_CODE).denies("W-1 is in discovery");
    env.ok(&["spike", "W-1"]);
    env.claude().edits("src/greet.sh", OLD_CODE, NEW_CODE).is_silent();
}

#[test]
fn conflicted_files_are_editable_with_no_item() {
    for operation in ["merge", "rebase", "cherry-pick"] {
        let env = TestEnv::project();
        env.git(&["checkout", "-qb", "side"]);
        env.write("src/greet.sh", "echo side\n");
        env.commit("side");
        env.git(&["checkout", "-q", "main"]);
        env.write("src/greet.sh", "echo main\n");
        env.commit("main");
        let agent = env.claude();
        agent.runs(&format!("git {operation} side || sh -n run.sh")).is_silent();
        agent.tries_write("run.sh", "").denies("no item");
        agent.runs("echo 'echo both' > src/greet.sh && git add src").is_silent();
        agent.tries_write("src/greet.sh", "echo again\n").is_silent();
        env.with_var("GIT_EDITOR", "true").git(&[operation, "--continue"]);
        agent.tries_write("src/greet.sh", "echo later\n").denies("no item");
    }
}

#[test]
fn the_guard_is_off_during_a_pause() {
    let env = TestEnv::project();
    let at = |time: &str| env.with_var("SPRAG_NOW", &format!("2030-01-01T{time}:00Z"));
    at("10:00").ok(&["pause", "1h"]);
    let agent = at("10:30").claude();
    agent.edits("src/greet.sh", OLD_CODE, NEW_CODE).is_silent();
    agent.event("SessionStart").tells("paused");
    agent.tries("env -u CLAUDECODE sprag pause 9h").denies("only a person");
    at("11:01").claude().tries_write("src/a.sh", "").denies("no item");
}
