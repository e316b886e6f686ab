//! How a gate's commands are run: limits, output, and long runs for agents.

use std::time::{Duration, Instant};

use crate::env::{SPRAG, TestEnv};
use crate::project::NEW_CODE;

/// Tells its process ID, and waits until the test lets it go on.
const HELD: &str =
    r#"echo $$ > "$HOME/pid"; while [ ! -e "$HOME/go" ]; do sleep 0.02; done; sh run.sh"#;

fn maintenance_with(test: &str) -> TestEnv {
    let env = TestEnv::project();
    env.ok(&["config", "test", test]);
    env.start_maintenance("W-1");
    env
}

#[track_caller]
fn wait_until(what: &str, holds: impl Fn() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(60), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

fn started_pid(env: &TestEnv) -> String {
    let read =
        || std::fs::read_to_string(env.outside("home/pid")).unwrap_or_default().trim().to_owned();
    wait_until("the command starts", || !read().is_empty());
    let pid = read();
    std::fs::remove_file(env.outside("home/pid")).unwrap();
    pid
}

fn is_alive(env: &TestEnv, pid: &str) -> bool {
    let is_zombie = std::fs::read_to_string(format!("/proc/{pid}/stat"))
        .is_ok_and(|stat| stat.contains(") Z "));
    env.run("sh", &["-c", &format!("kill -0 {pid}")], "").code == 0 && !is_zombie
}

fn let_go(env: &TestEnv) {
    std::fs::write(env.outside("home/go"), "").unwrap();
}

#[test]
fn a_timeout_kills_the_whole_group_and_is_no_result() {
    let env = maintenance_with(r#"sleep 600 & echo $! > "$HOME/pid"; wait"#);
    env.ok(&["config", "timeout", "1s"]);
    insta::assert_snapshot!(env.sprag(&["close"]).refusal(1), @r#"
    error: W-1 cannot leave implement:
    - .sprag/config.yaml:3: `sleep 600 & echo $! > "$HOME/pid"; wait` timed out after 1s [tests-pass]
    hint: fix the above; then run `sprag close W-1`
    "#);
    let pid = started_pid(&env);
    wait_until("the grandchild is gone", || !is_alive(&env, &pid));
}

#[test]
fn a_command_that_did_not_run_is_no_failing_run() {
    for command in ["no-such-program", "kill -9 $$"] {
        let env = TestEnv::project();
        env.item_in_tests("W-1");
        env.write("tests/name.sh", "false\n");
        env.ok(&["config", "test", command]);
        assert_eq!(env.refused(&["next"]), ["tests-fail"], "{command}");
    }
}

#[test]
fn a_failure_shows_its_useful_tail_without_secrets() {
    let env = maintenance_with("sh noisy.sh");
    env.write("noisy.sh", "i=0; while [ $i -lt 5000 ]; do echo step $i; i=$((i+1)); done\necho 'error: \x1b[31mno\x1b[0m DB_PASSWORD=hunter22'; exit 3\n");
    insta::assert_snapshot!(env.sprag(&["close"]).refusal(1), @"
    error: W-1 cannot leave implement:
    - .sprag/config.yaml:3: `sh noisy.sh` fails with exit status 3; it failed before this item too [tests-pass]
        step 4977
        step 4978
        step 4979
        step 4980
        step 4981
        step 4982
        step 4983
        step 4984
        step 4985
        step 4986
        step 4987
        step 4988
        step 4989
        step 4990
        step 4991
        step 4992
        step 4993
        step 4994
        step 4995
        step 4996
        step 4997
        step 4998
        step 4999
        error: no DB_PASSWORD=[masked]
        the whole log: .sprag/local/logs/[HASH].log
    hint: mend all of it, or have a person narrow it with `sprag config test 'COMMAND'`; then run `sprag close W-1`
    ");
}

#[test]
fn litter_is_no_change_but_an_edit_during_a_run_voids_it() {
    let env = maintenance_with("sh run.sh; for n in 1 2 3 4; do echo $$ > coverage-$n.dat; done");
    env.ok(&["check"]);
    env.ok(&["check"]);
    assert_eq!(env.runs(), 1);
    env.ok(&["config", "test", "sh run.sh; echo '# more' >> src/greet.sh"]);
    insta::assert_snapshot!(env.sprag(&["close"]).refusal(1), @"
    error: W-1 cannot leave implement:
    - .sprag/config.yaml:3: `sh run.sh; echo '# more' >> src/greet.sh` is void: src/greet.sh changed while it ran (if it writes them, add them to `paths.free`) [tests-pass]
    hint: fix the above; then run `sprag close W-1`
    ");
}

#[test]
fn the_lock_is_free_while_a_command_runs_and_the_item_is_checked_again_after() {
    let env = maintenance_with(HELD);
    let closing = env.command(SPRAG, &["close", "W-1"]).spawn().unwrap();
    started_pid(&env);
    env.ok(&["spawn", "W-1", "Found meanwhile", "--blocking"]);
    let_go(&env);
    assert!(
        String::from_utf8_lossy(&closing.wait_with_output().unwrap().stderr)
            .contains("is blocked by")
    );
}

#[test]
fn a_command_ends_with_the_sprag_that_started_it() {
    let env = maintenance_with(HELD);
    let mut closing = env.command(SPRAG, &["close", "W-1"]).spawn().unwrap();
    let pid = started_pid(&env);
    closing.kill().unwrap();
    closing.wait().unwrap();
    wait_until("the command is gone", || !is_alive(&env, &pid));
}

fn impatient_agent() -> (TestEnv, TestEnv) {
    let env = maintenance_with(HELD);
    // `start` has run the command too.
    let _ = std::fs::remove_file(env.outside("home/pid"));
    env.ok(&["config", "detach_after", "100ms"]);
    let agent = env.agent();
    assert_eq!(agent.refused(&["close"]), ["running"]);
    (env, agent)
}

fn outcome_of_close(agent: &TestEnv) -> serde_json::Value {
    let answer = std::cell::RefCell::new(serde_json::Value::Null);
    wait_until("the run ends", || {
        answer.replace(agent.sprag(&["--json", "close"]).json());
        answer.borrow()["error"]["code"] != "running"
    });
    answer.take()
}

#[test]
fn an_agents_long_run_is_detached_and_asking_again_reattaches() {
    let (env, agent) = impatient_agent();
    started_pid(&env);
    assert_eq!(agent.exits(1, &["next"])["running"], true);
    let_go(&env);
    assert_eq!(outcome_of_close(&agent)["item"]["status"], "complete");
    assert_eq!(env.runs(), 1);
}

#[test]
fn an_agents_verify_is_detached_too() {
    let env = TestEnv::project();
    env.ok(&["config", "test", HELD]);
    env.ok(&["config", "detach_after", "100ms"]);
    env.commit("a slow suite");
    env.write("src/greet.sh", NEW_CODE);
    let (agent, verify) = (env.agent(), ["--json", "verify", "--since", "HEAD"]);
    assert_eq!(agent.sprag(&verify).expect(1).json()["running"], true);
    started_pid(&env);
    let_go(&env);
    wait_until("it is verified", || agent.sprag(&verify).json()["success"] == true);
    assert_eq!(env.runs(), 1);
}

#[test]
fn an_edit_voids_a_detached_run() {
    let (env, agent) = impatient_agent();
    let first = started_pid(&env);
    env.write("src/greet.sh", "exit 1\n");
    insta::assert_snapshot!(agent.sprag(&["close"]).refusal(1), @"
    warning: files changed while the tests ran, so that run is void and they start again
    error: the tests of W-1 are still running ([TIME] so far)
    hint: run the same command again to wait for them; an edit meanwhile voids the run
    ");
    wait_until("the void run is gone", || !is_alive(&env, &first));
    let_go(&env);
    let outcome = outcome_of_close(&agent);
    assert!(
        outcome["gate"]["criteria"].to_string().contains("FAIL tests/default.sh"),
        "{outcome:#}"
    );
    env.write("src/greet.sh", NEW_CODE);
    assert_eq!(outcome_of_close(&agent)["success"], true);
}

#[cfg(target_os = "linux")]
#[test]
fn a_detached_run_that_dies_leaves_nothing_behind() {
    let (env, agent) = impatient_agent();
    let command = started_pid(&env);
    let stat = std::fs::read_to_string(format!("/proc/{command}/stat")).unwrap();
    let worker = stat.split(' ').nth(3).unwrap();
    env.run("sh", &["-c", &format!("kill -9 {worker}")], "").expect(0);
    wait_until("the command is gone", || !is_alive(&env, &command));
    assert_eq!(agent.refused(&["close"]), ["running"]);
    assert_eq!(env.runs(), 0);
    let_go(&env);
    assert_eq!(outcome_of_close(&agent)["success"], true);
}

#[test]
fn full_suites_queue_across_worktrees() {
    let env = TestEnv::project();
    env.ok(&["config", "test", r#"mkdir "$HOME/busy" && sleep 0.2 && rmdir "$HOME/busy""#]);
    env.commit("one run at a time");
    let worktrees = ["W-1", "W-2", "W-3"].map(|id| {
        env.git(&["worktree", "add", "-q", &format!("../{id}")]);
        let worktree = env.at(format!("../{id}"));
        worktree.start_maintenance(id);
        worktree
    });
    for closing in
        worktrees.each_ref().map(|worktree| worktree.command(SPRAG, &["close"]).spawn().unwrap())
    {
        let done = closing.wait_with_output().unwrap();
        assert!(done.status.success(), "{}", String::from_utf8_lossy(&done.stderr));
    }
}
