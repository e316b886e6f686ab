//! What stops a run, and what is left afterwards.

#[cfg(target_os = "linux")]
use super::report_of;
use super::{CHORE, outcomes};
use crate::env::TestEnv;

/// Leaves a process behind in a session of its own, and waits for ever.
#[cfg(target_os = "linux")]
const HANG: &str = r#"setsid sh -c 'echo $$ > "$HOME/pid.new"; mv "$HOME/pid.new" "$HOME/pid"; exec sleep 300' & sleep 300"#;

#[cfg(target_os = "linux")]
fn is_left(env: &TestEnv) -> bool {
    let status =
        std::fs::read_to_string(format!("/proc/{}/status", env.read("../home/pid").trim()));
    status.is_ok_and(|status| !status.contains("zombie"))
}

#[test]
fn a_run_that_cannot_work_stops_before_any_session() {
    let cases = [
        ("setup", "echo no network; exit 4", "`setup` (`echo no network; exit 4`) exits 4"),
        ("test", "echo red; exit 1", "exits 1 in a fresh checkout"),
        ("test", "no-such-runner", "was not found"),
        ("test", "", "no test command is set"),
    ];
    for (key, value, cause) in cases {
        let env = TestEnv::with_backlog(&["W-1"]);
        env.ok(&["config", key, value]);
        let refused = env.sprag(&["run", "--command", "touch \"$HOME/began\""]).says(cause);
        assert!(refused.code != 0 && !env.outside("home/began").exists(), "{refused:?}");
        assert_eq!(env.git(&["worktree", "list"]).lines().count(), 1);
    }
    let env = TestEnv::with_backlog(&["W-1", "W-2"]);
    insta::assert_snapshot!(env.sprag(&["run"]).refusal(2), @"
    error: no agent is named
    hint: give `--agent claude|codex|gemini|opencode|copilot` or `--command CMD`, or set `run.agent`
    ");
    env.sprag(&["run", "--command", "true", "--jobs", "0"]).expect(2);
    env.sprag(&["run", "--command", "true", "--into", "a..b"]).expect(2);
    let report = env.exits(3, &["run", "--command", "no-such-agent"]);
    assert_eq!(outcomes(&report), ["W-1 waiting 0"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_session_that_hangs_is_ended_with_all_that_it_started() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.act("W-1", &format!("if [ $n = 1 ]; then {HANG}; else {CHORE}; fi"));
    assert_eq!(outcomes(&env.night(0, &["--session-time", "3s"])), ["W-1 landed 2"]);
    assert!(env.brief("W-1", 2).contains("took more than 3s") && !is_left(&env));
}

#[test]
fn a_session_that_is_cut_short_does_not_land_half_of_a_chore() {
    for end in ["exec sleep 600", "kill -9 $$"] {
        let env = TestEnv::with_backlog(&["W-1"]);
        env.act("W-1", &format!("echo $n > src/part-$n.sh; if [ $n = 1 ]; then {end}; fi"));
        assert_eq!(outcomes(&env.night(0, &["--session-time", "3s"])), ["W-1 landed 2"], "{end}");
        assert_eq!(env.landed_file("src/part-2.sh"), "2");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn an_interrupted_or_killed_run_is_carried_on_by_the_next() {
    for (signal, sessions) in [("INT", 1), ("KILL", 2)] {
        let env = TestEnv::with_backlog(&["W-1"]);
        env.act(
            "W-1",
            &format!("if [ $n = 1 ]; then echo half > src/half.sh; {HANG}; else {CHORE}; fi"),
        );
        let mut run = env.begin_night(&[]);
        env.wait_for("pid");
        env.night(1, &[]);
        env.run("sh", &["-c", &format!("kill -s {signal} {}", run.id())], "").expect(0);
        if signal == "INT" {
            assert_eq!(outcomes(&report_of(run)), ["W-1 waiting 0"]);
            assert!(!is_left(&env));
        } else {
            run.wait().unwrap();
        }
        let said = env.sprag(&["status"]).expect(0).stderr;
        assert_eq!(said.contains("the last run was killed"), signal == "KILL", "{said}");
        assert_eq!(env.landed(), [""; 0]);
        assert_eq!(outcomes(&env.night(0, &[])), [format!("W-1 landed {sessions}")]);
        assert!(env.brief("W-1", 2).contains("It was cut off before its end."));
        assert!(env.landed_file("src/half.sh") == "half" && !is_left(&env));
    }
}

#[test]
fn endless_output_is_cut_and_secrets_are_masked() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.act("W-1", &format!("echo \"it is $MY_TOKEN\"; {CHORE}; sprag close; cat /dev/zero"));
    let report = env.with_var("MY_TOKEN", "opensesame1").night(0, &[]);
    let log = env.read(&format!("{}/w-1-1.log", report["logs"].as_str().unwrap()));
    assert!(
        log.contains("it is [masked]")
            && log.ends_with("[the log is full]\n")
            && log.len() < 9 << 20
    );
}

#[test]
fn an_agent_cannot_move_the_branch() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.act(
        "W-1",
        &format!("{CHORE}; git add -A; git commit -qm mine; git branch -f sprag/landed"),
    );
    let report = env.night(1, &[]);
    assert_eq!(report["error"]["message"], "sprag/landed was moved, and not by a run");
    // A person's commit on top of it would pass for a verified one.
    env.add("W-2", &[]);
    assert_eq!(env.exits(1, &["reject", "W-2", "--reason", "No"])["error"], report["error"]);
    assert_eq!(env.night(1, &[])["error"], report["error"]);
}

#[test]
fn a_drop_is_undone_even_if_the_run_was_killed_before_it_saw_that() {
    let env = TestEnv::with_backlog(&["W-1"]);
    let drop = "sprag drop W-1 --reason Hard; touch \"$HOME/dropped\"; sleep 300";
    env.act("W-1", &format!("[ $n = 1 ] || exit; {CHORE}; {drop}"));
    let mut run = env.begin_night(&[]);
    env.wait_for("dropped");
    run.kill().unwrap();
    run.wait().unwrap();
    assert_eq!(outcomes(&env.night(1, &[])), ["W-1 parked 1"]);
    env.ok(&["answer", "W-1", "Yes"]);
    env.night(0, &[]);
    assert_eq!(env.landed_file("src/W-1.sh"), "echo W-1");
}

#[test]
fn a_run_takes_no_more_than_its_limit() {
    let env = TestEnv::with_backlog(&["W-1", "W-2", "W-3"]);
    assert_eq!(outcomes(&env.night(0, &["--limit", "1"])), ["W-1 landed 1"]);
    assert_eq!(outcomes(&env.night(0, &["W-3"])), ["W-3 landed 1"]);
}

#[test]
fn what_an_agent_does_to_work_files_is_undone_and_its_code_stays() {
    let env = TestEnv::with_backlog(&["W-1", "W-2", "W-3", "W-4", "W-5"]);
    let first = |harm: &str| format!("[ $n = 1 ] || exit; {CHORE}; {harm}");
    env.act("W-1", &first("sprag drop W-5 --reason Unwanted; echo A=1 > .env"));
    env.act("W-2", &first("rm docs/work/*W-2*"));
    env.act("W-3", &first("sed -i '2i ]: [' docs/work/*W-3* .sprag/config.yaml"));
    env.act("W-4", &first("sprag drop W-4 --reason 'Too hard'"));
    let expected = ["W-1 landed 1", "W-2 landed 2", "W-3 landed 2", "W-4 parked 1", "W-5 landed 1"];
    assert_eq!(outcomes(&env.night(1, &[])), expected);
    assert_eq!(env.read(".git/sprag-run/kept/w-1/.env"), "A=1\n");
    env.ok(&["answer", "W-4", "Yes"]);
    env.night(0, &[]);
    assert_eq!(env.landed_file("src/W-4.sh"), "echo W-4");
}

#[test]
fn an_agent_cannot_lighten_the_route_of_another_item() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.add("W-2", &["--category", "bugfix", "--blocked-by", "W-1"]);
    env.commit("a bug");
    env.act("W-1", &format!("{}; sprag set W-2 category=maintenance", super::CHORE));
    assert_eq!(outcomes(&env.night(1, &["--sessions", "1"])), ["W-1 landed 1", "W-2 parked 1"]);
}

#[test]
fn an_agent_cannot_take_the_proof_off_another_items_box() {
    let env = TestEnv::with_backlog(&["W-1"]);
    let proof = "It is logged (run: `test -f CHANGES`)";
    env.add("W-2", &["--category", "maintenance", "--blocked-by", "W-1", "--accept", proof]);
    env.commit("a box");
    let work = env.work_file("W-2");
    let edit = format!("grep -v CHANGES {work} > ../text; cat ../text > {work}");
    env.act("W-1", &format!("{}; {edit}", super::CHORE));
    assert_eq!(outcomes(&env.night(1, &["--sessions", "1"])), ["W-1 landed 1", "W-2 parked 1"]);
}

#[test]
fn old_work_cannot_be_made_to_stand_for_an_item() {
    let env = TestEnv::with_backlog(&["W-1", "W-2"]);
    env.night(0, &["W-1"]);
    env.git(&["merge", "-q", "sprag/landed"]);
    env.agent().fails_with(1, "person-only", &["link", "W-1", "--parent", "W-2"]);

    let work = env.work_file("W-1");
    let edit = format!(
        "awk '!/^parent:/; NR == 1 {{ print \"parent: W-2\" }}' {work} > ../text; cat ../text > {work}"
    );
    env.act("W-2", &format!("{edit}; sprag close W-2"));
    assert_eq!(outcomes(&env.night(1, &["--sessions", "1"])), ["W-2 parked 1"]);
}

#[test]
fn agents_that_only_hand_work_down_come_to_an_end() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.home("act", r#"sprag new Part -c maintenance --id "$SPRAG_ITEM.1" --parent "$SPRAG_ITEM""#);
    let report = env.night(1, &["--sessions", "2", "--limit", "8"]);
    assert_eq!(outcomes(&report).len(), 4, "{report}");
}

#[test]
fn an_empty_child_is_no_work() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.act("W-1", "sprag new Part --id W-2 -c maintenance --parent W-1 --start; sprag close W-2; sprag close W-1");
    env.act("W-2", "sprag close W-2");
    assert_eq!(outcomes(&env.night(1, &["--sessions", "1"])), ["W-1 waiting 1", "W-2 parked 1"]);
}

#[test]
fn a_run_that_ends_before_it_takes_a_ready_item_does_not_say_that_none_was_ready() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.ok(&["config", "setup", "sleep 1"]);
    let error = &env.night(1, &["--for", "1s"])["error"];
    assert_eq!(error["message"], "the run's time was up before it took an item");
}

#[test]
#[cfg(target_os = "linux")]
fn a_hook_that_an_interrupt_ends_has_refused_nothing() {
    let env = TestEnv::with_backlog(&["W-1"]);
    let hook = r#"#!/bin/sh
[ -e "$HOME/hooked" ] && exit 0
touch "$HOME/hooked"
until [ -e "$HOME/signalled" ]; do sleep 0.1; done
sleep 1; exit 130
"#;
    env.write(".git/hooks/pre-commit", hook);
    env.run("chmod", &["+x", ".git/hooks/pre-commit"], "").expect(0);
    let run = env.begin_night(&[]);
    env.wait_for("hooked");
    env.run("sh", &["-c", &format!("kill -s INT {}", run.id())], "").expect(0);
    env.home("signalled", "");
    assert_eq!(outcomes(&report_of(run)), ["W-1 waiting 1"]);
    assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 1"]);
}

#[test]
#[cfg(target_os = "linux")]
fn what_a_hook_had_half_written_when_it_was_cut_off_does_not_land() {
    for signal in ["INT", "KILL"] {
        let env = TestEnv::with_backlog(&["W-1"]);
        let hook = r#"#!/bin/sh
[ -e "$HOME/hooked" ] && exit 0
: > src/W-1.sh; echo half > src/W-1.tmp
touch "$HOME/hooked"
until [ -e "$HOME/signalled" ]; do sleep 0.1; done
sleep 1; exit 130
"#;
        env.write(".git/hooks/pre-commit", hook);
        env.run("chmod", &["+x", ".git/hooks/pre-commit"], "").expect(0);
        let mut run = env.begin_night(&[]);
        env.wait_for("hooked");
        env.run("sh", &["-c", &format!("kill -s {signal} {}", run.id())], "").expect(0);
        env.home("signalled", "");
        run.wait().unwrap();
        assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 1"], "{signal}");
        assert_eq!(env.landed_file("src/W-1.sh"), "echo W-1");
        assert!(!env.git(&["ls-tree", "-r", "sprag/landed"]).contains("W-1.tmp"));
        assert_eq!(env.git(&["show", "refs/dropped/sprag/W-1:src/W-1.tmp"]), "half");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn an_interrupt_does_not_leave_half_a_landing_in_the_checkout() {
    use std::os::unix::process::CommandExt;

    let env = TestEnv::with_backlog(&["W-1"]);
    let hook = r#"#!/bin/sh
[ "$1" = prepared ] && grep -q ' refs/heads/main$' || exit 0
git rev-parse -q --verify sprag/W-1 > /dev/null || exit 0
touch "$HOME/hooked"
until [ -e "$HOME/signalled" ]; do sleep 0.1; done
"#;
    env.write(".git/hooks/reference-transaction", hook);
    env.run("chmod", &["+x", ".git/hooks/reference-transaction"], "").expect(0);
    let mut run = env.command(
        crate::env::SPRAG,
        &["--json", "run", "--command", super::AGENT, "--into", "main"],
    );
    let run = run.process_group(0).spawn().unwrap();
    env.wait_for("hooked");
    env.run("sh", &["-c", &format!("kill -s INT -- -{}", run.id())], "").expect(0);
    env.home("signalled", "");
    report_of(run);
    assert_eq!(env.git(&["status", "--porcelain"]), "");
    assert_eq!(env.git(&["show", "main:src/W-1.sh"]), "echo W-1");
}

#[test]
fn a_work_file_that_is_committed_without_its_code_is_not_verified_and_the_code_is_kept() {
    for is_worktree_deleted in [false, true] {
        let env = TestEnv::with_backlog(&["W-1"]);
        let base = env.git(&["rev-parse", "HEAD"]);
        env.write("src/W-1.sh", "in the way\n");
        env.night(1, &["--into", "main"]);
        env.remove("src/W-1.sh");
        env.git(&["checkout", "sprag/W-1", "--", "docs", "project-brain"]);
        env.commit("half of it");
        let verified = env.exits(1, &["verify", "--since", &base]);
        insta::allow_duplicates! {
            insta::assert_snapshot!(verified["findings"][0]["message"].as_str().unwrap(), @"W-1 closed with a change to src/W-1.sh that is not here");
        }
        if is_worktree_deleted {
            env.delete_worktree("W-1");
        }
        env.night(0, &["--into", "main"]);
        assert_eq!(env.git(&["show", "refs/dropped/sprag/W-1:src/W-1.sh"]), "echo W-1");
    }
}

#[test]
fn a_landing_that_was_killed_half_way_is_finished() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.write("src/W-1.sh", "in the way\n");
    env.night(1, &["--into", "main"]);
    env.remove("src/W-1.sh");
    // Git had written only the work file, and still held its lock.
    let file = env.work_file("W-1");
    env.write(&file, env.read(&format!("../repo.sprag-run/W-1/{file}")));
    env.write(".git/index.lock", "");
    env.sprag(&["run", "--command", super::AGENT, "--into", "main"]).says("index.lock");
    env.remove(".git/index.lock");
    env.night(0, &["--into", "main"]);
    assert_eq!(env.git(&["status", "--porcelain"]), "");
    assert_eq!(env.git(&["show", "main:src/W-1.sh"]), "echo W-1");
    assert_eq!(env.git(&["for-each-ref", "refs/dropped", "refs/heads/sprag"]), "");
}

#[test]
fn a_branch_that_git_cannot_move_is_not_blamed_on_the_users_edits() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.act("W-1", &format!("{CHORE}; touch \"$(git rev-parse --git-common-dir)/HEAD.lock\""));
    for _ in 0..2 {
        let said = env.sprag(&["run", "--command", super::AGENT, "--into", "main"]).refusal(3);
        assert!(said.contains("HEAD.lock") && !said.contains("your uncommitted"), "{said}");
    }
    env.remove(".git/HEAD.lock");
    env.night(0, &["--into", "main"]);
    assert_eq!(env.git(&["status", "--porcelain"]), "");
    assert_eq!(env.git(&["show", "main:src/W-1.sh"]), "echo W-1");
}

#[test]
fn a_worktree_that_is_removed_in_mid_session_is_named_as_the_cause() {
    for folder in ["$PWD", "$(dirname \"$PWD\")"] {
        let env = TestEnv::with_backlog(&["W-1"]);
        env.act("W-1", &format!("if [ $n = 1 ]; then rm -r \"{folder}\"; else {CHORE}; fi"));
        let report = env.night(3, &[]);
        assert!(!report.to_string().contains("install git"), "{report:#}");
        assert!(report["error"]["hint"].as_str().unwrap().contains("again"), "{report:#}");
        assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 2"]);
    }
}

#[test]
fn a_landed_item_that_is_named_again_is_reported_with_its_cost() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.night(0, &[]);
    assert_eq!(outcomes(&env.night(0, &["W-1"])), ["W-1 landed 1"]);
}

#[test]
fn an_item_with_no_change_stays_where_code_may_be_edited() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.act("W-1", &format!("if [ $n = 1 ]; then sprag close; else {CHORE}; fi"));
    assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 2"]);
    assert!(env.brief("W-1", 2).contains("is in implement"));
}

#[test]
fn an_agent_is_told_at_once_that_a_new_lockfile_alone_is_no_change() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.act("W-1", r#"echo 1 > a.lock; sprag close 2> "$HOME/refusal" || git add a.lock"#);
    assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 1"]);
    insta::assert_snapshot!(env.read("../home/refusal"), @"
    error: W-1 changed no file but new ones of `paths.free`, which count only after `git add`
    hint: do the work; if there is none, run `sprag drop W-1 --reason R`
    ");
    assert_eq!(env.landed_file("a.lock"), "1");
}

#[test]
fn an_item_keeps_its_start_and_its_failing_run_when_its_agent_discards_changes() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.act("W-1", &format!("[ $n != 1 ] || git reset -q --hard; {CHORE}"));
    env.add("W-2", &["--category", "bugfix"]);
    env.commit("a bug");
    let fix = "echo 'sh src/fixed.sh' > tests/fixed.sh; sprag next; git checkout .; echo true > src/fixed.sh";
    env.act("W-2", &format!("{fix}; sprag close --done --learned 'The script was missing.'"));
    assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 2", "W-2 landed 1"]);
}

#[test]
fn a_lock_that_a_session_leaves_does_not_stop_the_run() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.act("W-1", &format!("{CHORE}; touch \"$(git rev-parse --git-dir)/index.lock\""));
    assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 1"]);
}

#[test]
fn a_test_command_that_git_ignores_is_named() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.write(".gitignore", "venv\n");
    env.write("venv/test.sh", "true\n");
    env.ok(&["config", "test", "sh venv/test.sh"]);
    let error = &env.night(3, &[])["error"];
    insta::assert_snapshot!(error["hint"].as_str().unwrap(), @"git does not have venv/test.sh; if it is a program, put its folder on your PATH and only its name in `test`, or else run `sprag config setup 'COMMAND'` with what makes it");
}

#[test]
fn a_run_says_that_a_worktree_was_deleted_and_goes_on_from_its_branch() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.act("W-1", &format!("[ $n != 1 ] || {{ {CHORE}; sprag ask W-1 'Right?'; }}"));
    env.night(1, &[]);
    env.delete_worktree("W-1");
    env.sprag(&["run", "--command", super::AGENT]).says("W-1 is gone, so it goes on from");
    env.ok(&["answer", "W-1", "Yes"]);
    env.night(0, &[]);
    assert_eq!(env.landed_file("src/W-1.sh"), "echo W-1");
}

#[test]
fn a_change_that_is_undone_after_closing_does_not_land() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.act("W-1", &format!("{CHORE}; sprag close; [ $n != 1 ] || rm src/W-1.sh"));
    assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 2"]);
    assert!(env.brief("W-1", 2).contains("src/W-1.sh was undone after it closed"));
    assert_eq!(env.landed_file("src/W-1.sh"), "echo W-1");
}

#[test]
fn an_agent_does_not_answer_for_a_person() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.act("W-1", &format!("{CHORE}; sprag ask W-1 'May I?'; sprag answer W-1 Yes"));
    assert_eq!(outcomes(&env.night(1, &[])), ["W-1 waiting 1"]);
}

#[test]
fn a_rejection_that_was_killed_half_way_is_finished_when_it_is_repeated() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.night(0, &["--into", "main"]);
    // Git has written the files when it comes to move the branch.
    let hook = "#!/bin/sh\n[ $1 != prepared ] || ! grep -q ' refs/heads/main$'\n";
    env.write(".git/hooks/reference-transaction", hook);
    env.run("chmod", &["+x", ".git/hooks/reference-transaction"], "").expect(0);
    let reject = ["reject", "W-1", "--into", "main", "--reason", "Wrong"];
    env.exits(3, &reject);
    env.remove(".git/hooks/reference-transaction");
    assert_eq!(env.exits(2, &reject)["error"]["message"], "W-1 is rejected already");
    assert_eq!(env.git(&["status", "--porcelain"]), "");
    assert_eq!(env.ids(&["ready"]), ["W-1"]);
}

#[test]
fn a_node_that_an_agent_makes_up_stops_nothing() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.act(
        "W-1",
        &format!("{CHORE}; sed -i 's/^current_node:.*/current_node: done/' docs/work/*"),
    );
    assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 1"]);
}

#[test]
fn an_answer_brings_back_a_worktree_that_was_deleted() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.act("W-1", "echo $n > src/a.sh; [ $n != 1 ] || sprag ask W-1 'Which port?'");
    env.night(1, &[]);
    env.delete_worktree("W-1");
    assert_eq!(env.ok(&["inbox"])["items"][0]["command"], "sprag answer W-1 TEXT --question Q-1");
    env.ok(&["answer", "W-1", "The usual one", "--question", "Q-1"]);
    assert_eq!(env.git(&["status", "--short", "--branch"]).trim(), "## main");
    assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 2"]);
    assert!(env.brief("W-1", 2).contains("The usual one"));
}

#[test]
fn a_check_that_crashes_on_the_base_stops_the_run_and_one_with_old_findings_does_not() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.ok(&["config", "checks.lint", "echo cannot find its settings; exit 2"]);
    insta::assert_snapshot!(env.sprag(&["run", "--command", "touch \"$HOME/began\""]).refusal(3), @"
    error: in a fresh checkout, the check lint (`echo cannot find its settings; exit 2`) exits 2, and names no finding
    cannot find its settings
    hint: mend it, or turn it off with `sprag config checks.lint ''`; if a fresh checkout needs a build or an install, have a person run `sprag config setup 'COMMAND'`
    ");
    assert!(!env.outside("home/began").exists());

    env.write("src/old.sh", "true # TODO\n");
    env.commit("Add old code");
    env.ok(&["config", "checks.lint", "! grep -rn TODO src"]);
    assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 1"]);
}

#[cfg(unix)]
#[test]
fn a_hook_that_refuses_alike_twice_waits_for_a_person() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.write(
        ".git/hooks/commit-msg",
        "#!/bin/sh\ngrep -q '^chore' \"$1\" || { echo no type; exit 1; }\n",
    );
    env.run("chmod", &["+x", ".git/hooks/commit-msg"], "").expect(0);
    let report = env.night(1, &[]);
    assert_eq!(outcomes(&report), ["W-1 waiting 2"]);
    insta::assert_snapshot!(report["items"][0]["reason"].as_str().unwrap(), @"
    A git hook refused its commit. git commit failed: no type
    Mend the cause and run again. If it is the message, see `run.subject`.
    ");
    env.ok(&["config", "run.subject", "chore: {title}"]);
    assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 2"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_session_is_not_counted_if_a_second_interrupt_ends_the_run_at_once() {
    let env = TestEnv::with_backlog(&["W-1"]);
    let is_slow = "trap 'touch $HOME/asked' INT; touch $HOME/began; while sleep 0.1; do :; done";
    env.act("W-1", &format!("if [ $n = 1 ]; then {is_slow}; else {CHORE}; fi"));
    let mut run = env.begin_night(&[]);
    for sign in ["began", "asked"] {
        env.wait_for(sign);
        env.run("sh", &["-c", &format!("kill -s INT {}", run.id())], "");
    }
    run.wait().unwrap();
    assert_eq!(outcomes(&env.night(0, &["--sessions", "1"])), ["W-1 landed 1"]);
}

#[test]
fn work_that_twice_cannot_be_committed_waits_for_a_person() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.act("W-1", &format!("{CHORE}; git init -q vendor; echo true > vendor/a.sh"));
    let report = env.night(1, &[]);
    assert_eq!(outcomes(&report), ["W-1 waiting 2"]);
    insta::assert_snapshot!(report["items"][0]["reason"].as_str().unwrap(), @"
    vendor is a git repository of its own, which no commit can hold. Delete its `.git` to keep its files, or delete the folder.
    Mend that in its worktree, and run again.
    ");
    env.remove("../repo.sprag-run/W-1/vendor/.git");
    env.act("W-1", "true");
    env.night(0, &[]);
    assert_eq!(env.landed_file("vendor/a.sh"), "true");
}

#[test]
fn parked_work_that_a_persons_edit_keeps_out_is_named_as_the_cause() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.act("W-1", "[ $n != 1 ] || { echo half > src/a.sh; sprag park W-1 --question 'So?'; }");
    env.night(1, &[]);
    env.write("../repo.sprag-run/W-1/src/a.sh", "mine\n");
    env.ok(&["answer", "W-1", "Yes"]);
    let report = env.night(1, &["--sessions", "2"]);
    let reason = report["items"][0]["reason"].as_str().unwrap();
    assert!(reason.contains("PARKED-W-1.diff, has not been brought back"), "{reason}");
}

#[cfg(unix)]
#[test]
fn an_item_does_not_land_without_a_file_that_a_hook_unstages() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.write(".git/hooks/pre-commit", "#!/bin/sh\ngit reset -q -- extra.txt\n");
    env.run("chmod", &["+x", ".git/hooks/pre-commit"], "").expect(0);
    env.act("W-1", &format!("{CHORE}; echo more > extra.txt"));
    insta::assert_snapshot!(env.night(1, &[])["items"][0]["reason"].as_str().unwrap(), @"
    A git hook left extra.txt out of its commit.
    Mend the hook, and run again.
    ");
    env.remove(".git/hooks/pre-commit");
    env.night(0, &[]);
    assert_eq!(env.landed_file("extra.txt"), "more");
}
