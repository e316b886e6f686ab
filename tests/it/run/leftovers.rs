//! What one run leaves unfinished, and what later ones make of it.

use std::os::unix::fs::PermissionsExt;

use super::{CHORE, outcomes};
use crate::env::TestEnv;

const BEGIN_AND_ASK: &str = r#"echo true > "src/$SPRAG_ITEM.sh"; sprag ask "$SPRAG_ITEM" Why?"#;

#[test]
fn a_landed_item_is_not_taken_for_one_whose_id_begins_with_its_own() {
    let env = TestEnv::with_backlog(&["W-1", "W-1-2"]);
    env.act("W-1-2", BEGIN_AND_ASK);
    assert_eq!(outcomes(&env.night(1, &[])), ["W-1 landed 1", "W-1-2 waiting 1"]);
    env.ok(&["reject", "W-1", "--reason", "Wrong"]);
    let item = env.item("W-1");
    assert_eq!(item["status"], "active");
    assert_eq!(item["held_in"]["branch"], "sprag/landed");
}

#[test]
fn the_branch_of_a_deleted_worktree_is_kept_while_it_alone_has_the_work() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.ok(&["config", "setup", r#"[ "$SPRAG_SLOT" = 0 ] || [ ! -e "$HOME/broken" ]"#]);
    env.act("W-1", BEGIN_AND_ASK);
    env.night(1, &[]);
    env.remove("../repo.sprag-run/W-1");
    let work_is_kept = || assert_eq!(env.git(&["show", "sprag/W-1:src/W-1.sh"]), "true");

    // The worktree cannot be made again, in a run that hands its drafts to other machines.
    env.git(&["clone", "-q", "--bare", ".", "../hub.git"]);
    env.ok(&["config", "claims.remote", env.outside("hub.git").to_str().unwrap()]);
    env.home("broken", "");
    env.night(3, &[]);
    work_is_kept();

    env.remove("../repo.sprag-run/W-1");
    env.edit(&env.work_file("W-1"), "status: active", "status: archived");
    let report = env.night(0, &[]);
    assert_eq!(
        report["set_aside"][0],
        "W-1 was dropped; what was done on it is kept as refs/dropped/sprag/W-1"
    );
    assert_eq!(env.git(&["show", "refs/dropped/sprag/W-1:src/W-1.sh"]), "true");
}

#[test]
fn an_item_catches_up_with_a_file_that_setup_has_written_too() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.ok(&["config", "setup", "echo installed >> tools.lock"]);
    env.write("tools.lock", "one\n");
    env.commit("lock");
    env.act("W-1", "echo 'echo mine' > src/W-1.sh; [ $n != 1 ] || sprag ask W-1 Why?");
    env.night(1, &[]);
    env.write("tools.lock", "two\n");
    env.write("src/W-1.sh", "echo theirs\n");
    env.commit("clash");
    env.at("../repo.sprag-run/W-1").ok(&["answer", "W-1", "Because"]);
    env.night(0, &[]);
    assert_eq!(env.landed_file("src/W-1.sh"), "echo mine");
    assert_eq!(env.landed_file("tools.lock"), "two");
}

/// It has a lapsed login to some other account, and fails to open anything while `down` exists.
const GH: &str = r#"#!/bin/sh
[ $1 = auth ] && exit 1
[ $1 = repo ] && exit
[ -e "$HOME/down" ] && exit 1
echo "$4 on $6 in ${GH_REPO##*/}" >> "$HOME/prs"
echo https://example.invalid/1
"#;

#[test]
fn a_pull_request_that_failed_is_opened_once_by_a_later_run_where_it_was_pushed() {
    let env = TestEnv::with_backlog(&["W-1"]);
    for remote in ["origin", "fork"] {
        let address = env.outside(&format!("{remote}.git")).display().to_string();
        env.git(&["clone", "-q", "--bare", ".", &address]);
        env.git(&["remote", "add", remote, &address]);
    }
    env.git(&["config", "remote.pushDefault", "fork"]);
    env.write("../bin/gh", GH);
    std::fs::set_permissions(env.outside("bin/gh"), PermissionsExt::from_mode(0o755)).unwrap();
    let path = env.run("sh", &["-c", "printf %s \"$PATH\""], "").stdout;
    let env = env.with_var("PATH", &format!("{}:{path}", env.outside("bin").display()));

    env.home("down", "");
    env.night(3, &["--pr"]);
    assert_eq!(env.landed(), ["W-1"]);
    env.remove("../home/down");
    for _ in 0..2 {
        env.night(0, &["--pr"]);
        assert_eq!(env.read("../home/prs"), "sprag/W-1 on main in fork.git\n");
    }
}

#[test]
fn what_the_tests_write_is_no_work_of_an_agent_that_ran_them() {
    let env = TestEnv::with_backlog(&["W-1", "W-2"]);
    let build = "[ -e built ] || date > built";
    env.ok(&["config", "test", build]);
    env.commit("a build");
    env.act("W-1", build);
    env.act("W-2", &format!("{build}; {}", super::CHORE));
    assert_eq!(outcomes(&env.night(1, &["--sessions", "1"])), ["W-1 parked 1", "W-2 landed 1"]);
    assert_eq!(env.git(&["ls-tree", "sprag/landed", "built"]), "");
}

#[test]
fn a_run_warns_of_source_code_that_the_tests_write() {
    let env = TestEnv::with_backlog(&[]);
    env.ok(&["config", "test", "echo 'x = 1' > made.py"]);
    env.commit("a build");
    let said = env.sprag(&["run", "--command", "true"]).stderr;
    insta::assert_snapshot!(said.lines().next().unwrap(), @"warning: the tests write made.py; have git ignore that or add it to `paths.free`, or it counts as an agent's work");
}

#[test]
fn a_parked_item_lands_no_diff_of_what_was_staged() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.act("W-1", "echo 1 > src/a.sh; git add src; echo 2 > src/a.sh; [ $n = 2 ] || sprag park W-1 --question Why?");
    env.night(1, &[]);
    env.ok(&["answer", "W-1", "Because"]);
    env.night(0, &[]);
    assert_eq!(env.git(&["ls-tree", "-r", "sprag/landed", "docs/investigations"]), "");
}

#[test]
fn a_question_can_be_answered_after_its_worktree_has_gone() {
    let desk = "../repo.sprag-run/W-1";
    for is_answered_on_branch in [true, false] {
        let env = TestEnv::with_backlog(&["W-1"]);
        env.act("W-1", &format!("[ $n != 1 ] || {{ {CHORE}; sprag ask W-1 'Which?'; }}"));
        env.night(1, &[]);
        if is_answered_on_branch {
            env.git(&["worktree", "remove", "--force", desk]);
            env.git(&["switch", "-q", "sprag/W-1"]);
            env.ok(&["answer", "W-1", "The left one"]);
            env.commit("answer");
            env.fails_with(1, "run-stopped", &["run", "--command", "true"]);
            env.git(&["switch", "-q", "main"]);
        } else {
            std::fs::remove_dir_all(env.path(desk)).unwrap();
            env.ok(&["inbox"]);
            env.night(1, &[]);
            env.at(desk).fails_with(1, "run-stopped", &["run", "--command", "true"]);
            env.ok(&["answer", "W-1", "The left one"]);
        }
        assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 2"]);
        assert!(env.brief("W-1", 2).contains("The left one"));
        assert_eq!(env.landed_file("src/W-1.sh"), "echo W-1");
    }
}

#[test]
fn what_is_written_in_a_worktree_while_its_commit_lands_is_kept() {
    let env = TestEnv::with_backlog(&["W-1"]);
    // Only the queue has slot 0 and the item's file at once.
    let late = r#"[ "$SPRAG_SLOT" != 0 ] || [ ! -e src/W-1.sh ] || echo late > ../W-1/notes.txt"#;
    env.ok(&["config", "setup", late]);
    let report = env.night(0, &[]);
    insta::assert_snapshot!(report["set_aside"][0].as_str().unwrap(), @"W-1 had edits in its worktree after its commit; they are kept as refs/dropped/sprag/W-1");
    assert_eq!(env.git(&["show", "refs/dropped/sprag/W-1:notes.txt"]), "late");
}

#[test]
fn a_worktree_that_was_moved_with_its_repository_keeps_its_work() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.act("W-1", "[ $n != 1 ] || sprag ask W-1 Why?");
    env.night(1, &[]);
    env.ok(&["answer", "W-1", "Because"]);
    env.write("../repo.sprag-run/W-1/src/by-hand.sh", "true\n");
    let script = "cd ..; mkdir moved; mv repo repo.sprag-run moved";
    env.run("sh", &["-c", script], "").expect(0);
    let env = env.at(env.outside("moved/repo"));
    env.night(0, &[]);
    assert_eq!(env.landed_file("src/by-hand.sh"), "true");
}

#[test]
fn an_item_that_waits_gets_the_settings_that_have_changed_meanwhile() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.ok(&["config", "checks.doc", "test ! -e src/W-1.sh"]);
    assert_eq!(outcomes(&env.night(1, &["--sessions", "1"])), ["W-1 parked 1"]);
    env.ok(&["config", "checks.doc", ""]);
    env.night(0, &["--sessions", "2"]);
    assert_eq!(env.landed_file("src/W-1.sh"), "echo W-1");
}

#[test]
fn an_item_whose_only_work_is_named_like_a_secret_lands_once_that_is_added() {
    for name in [".npmrc", ".env"] {
        let env = TestEnv::with_backlog(&["W-1"]);
        env.act("W-1", &format!("if [ $n = 1 ]; then echo a=b > {name}; else git add {name}; fi"));
        assert_eq!(outcomes(&env.night(1, &["--sessions", "1"])), ["W-1 parked 1"]);
        assert_eq!(outcomes(&env.night(0, &["--sessions", "2"])), ["W-1 landed 2"]);
        assert!(env.brief("W-1", 2).contains(&format!("stays out of the commit: {name}")));
        assert_eq!(env.landed_file(name), "a=b");
    }
}

#[test]
fn a_setup_that_moves_gits_hooks_leaves_the_users_where_they_were() {
    for own in ["", "my-hooks"] {
        let env = TestEnv::with_backlog(&["W-1"]);
        env.ok(&["config", "setup", "git config core.hooksPath \"$PWD/hooks\""]);
        if !own.is_empty() {
            env.git(&["config", "core.hooksPath", own]);
        }
        env.night(0, &[]);
        assert_eq!(env.run("git", &["config", "core.hooksPath"], "").stdout.trim(), own);
    }
}

#[test]
fn work_that_git_ignores_is_named_when_it_comes_back() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.write(".gitignore", "build\n");
    env.commit("Ignore");
    let work =
        "mkdir src/build; mv src/greet.sh src/build; echo '. src/build/greet.sh' > src/greet.sh";
    env.act("W-1", &format!("if [ $n = 1 ]; then {work}; else git add -f src/build; fi"));
    assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 2"]);
    assert!(env.brief("W-1", 2).contains("Git ignores src/build, so no commit has that."));
}

#[test]
fn a_commit_that_a_worktree_has_left_is_not_lost() {
    for is_left_by_agent in [false, true] {
        let env = TestEnv::with_backlog(&["W-1"]);
        env.act("W-1", "sprag ask W-1 'Which port?'");
        env.night(1, &[]);
        env.ok(&["answer", "W-1", "Any"]);
        let leave =
            "echo mine > mine.md; git add -A; git commit -qm Mine; git switch -q --detach HEAD~";
        if is_left_by_agent {
            env.act("W-1", &format!("[ $n != 2 ] || {{ {leave}; }}; {CHORE}"));
            env.night(0, &[]);
            assert_eq!(env.git(&["show", "refs/dropped/sprag/W-1:mine.md"]), "mine");
            continue;
        }
        let there = |script: &str| {
            env.run("sh", &["-c", &format!("cd ../repo.sprag-run/W-1; {script}")], "").expect(0)
        };
        there(leave);
        env.act("W-1", CHORE);
        let report = env.night(1, &[]);
        let reason = report["items"][0]["reason"].as_str().unwrap();
        insta::assert_snapshot!(reason.split("\nIts worktree is").next().unwrap(), @"
        its worktree has left the branch sprag/W-1
        run `git switch sprag/W-1` there, and run again
        ");
        there("git switch -q sprag/W-1");
        env.night(0, &[]);
        assert_eq!(env.landed_file("mine.md"), "mine");
    }
}

#[test]
fn an_item_that_is_helped_on_gets_what_was_committed_meanwhile() {
    for lacks in ["sprag ask W-1 'Where is the tool?'", "true"] {
        let env = TestEnv::with_backlog(&["W-1"]);
        env.act("W-1", &format!("if [ -e tool.sh ]; then sh tool.sh; else {lacks}; fi"));
        env.night(1, &["--sessions", "1"]);
        env.write("tool.sh", "echo true > src/made.sh\n");
        env.commit("Add the tool");
        if lacks != "true" {
            env.ok(&["answer", "W-1", "I have committed it"]);
        }
        assert_eq!(outcomes(&env.night(0, &["--sessions", "2"])), ["W-1 landed 2"]);
    }
}

/// The agent of W-1 does a part, and files the rest with `flags`.
fn with_rest_filed(flags: &str) -> TestEnv {
    let env = TestEnv::with_backlog(&["W-1"]);
    let files = format!("sprag new Rest --id W-2 --category maintenance {flags}");
    env.act("W-1", &format!("echo $n >> src/part.sh; [ $n != 1 ] || {files}"));
    env
}

#[test]
fn a_larger_budget_reaches_a_child_that_was_parked_at_its_parents_desk() {
    let env = with_rest_filed("--parent W-1");
    assert_eq!(outcomes(&env.night(1, &["--sessions", "1"])), ["W-1 parked 1"]);
    assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 3"]);
}

#[test]
fn a_rejection_names_the_item_that_was_finished_in_the_same_commit() {
    let env = with_rest_filed("--parent W-1");
    env.night(0, &[]);
    insta::assert_snapshot!(env.sprag(&["reject", "W-2", "--reason", "No"]).refusal(1), @"
    error: W-2 landed within the commit of W-1
    hint: run `sprag reject W-1 --reason R` to take out both
    ");
    insta::assert_snapshot!(env.sprag(&["reject", "W-1", "--reason", "No"]).refusal(0), @"
    reverted on sprag/landed, and open for the next run: W-1
    warning: W-2 was filed and ended within the work on W-1, and goes with it; `git show [HASH]:docs/work/WORK-W-2-rest.md` has it
    ");
}

#[test]
fn a_rejection_keeps_the_follow_up_that_its_attempt_filed() {
    for (taken, rejected, landed) in [
        (&["W-1"][..], &["W-1"][..], &["W-1 landed 2", "W-2 landed 1"][..]),
        (&[], &["W-1", "--with", "W-2"], &["W-1 landed 2", "W-2 landed 2"]),
        (&[], &["W-1"], &["W-1 landed 2"]),
    ] {
        let env = with_rest_filed("--spawned-by W-1");
        env.night(0, taken);
        env.ok(&[&["reject", "--reason", "No"], rejected].concat());
        assert_eq!(outcomes(&env.night(0, &[])), landed);
        assert_eq!(env.landed_file("src/W-2.sh"), "echo W-2");
    }
}

#[test]
fn nothing_lands_from_the_middle_of_a_rebase() {
    let stops_halfway =
        "for f in a b; do echo true > src/$f.sh; git add -A; git commit -qm $f; done
        git -c sequence.editor='sed -i 1s/pick/edit/' rebase -q -i HEAD~2";
    let env = TestEnv::with_backlog(&["W-1"]);
    env.act("W-1", &format!("if [ $n = 1 ]; then {stops_halfway}; else git rebase --abort; fi"));
    assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 2"]);
    assert_eq!(env.landed_file("src/b.sh"), "true");

    let env = TestEnv::with_backlog(&["W-1"]);
    let closes = "echo true > src/a.sh; sprag close; git add -A; git commit -qm a";
    let stops = "git -c sequence.editor='sed -i 1s/pick/edit/' rebase -q -i HEAD~";
    env.act("W-1", &format!("{closes}; {stops}"));
    assert_eq!(outcomes(&env.night(1, &[])), ["W-1 waiting 1"]);
}

#[test]
fn an_item_that_is_taken_over_brings_what_was_filed_for_it() {
    let env = TestEnv::with_backlog(&["W-1"]);
    let files = "sprag new Rest --id W-2 -c maintenance --spawned-by W-1; sprag ask W-1 Why";
    env.act("W-1", &format!("{CHORE}; if [ $n = 1 ]; then {files}; fi"));
    env.night(1, &[]);
    env.ok(&["start", "W-1", "--take"]);
    env.ok(&["release", "W-1"]);
    env.commit("taken over");
    // Its code is committed, so the answer is backlog like any other.
    env.ok(&["answer", "W-1", "Because"]);
    assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 2", "W-2 landed 1"]);
}

#[test]
fn a_link_to_a_child_that_the_run_has_is_led_to_the_merge() {
    let env = super::people::with_epic();
    env.home("act", "sprag ask $SPRAG_ITEM Why");
    env.night(1, &[]);
    env.ok(&["approve", "E-1"]);
    env.night(1, &[]);
    let child = env.ids(&["inbox"]).remove(0);
    insta::assert_snapshot!(env.sprag(&["new", "More", "--blocked-by", &child]).refusal(2), @"
    error: W-[ID] is not in this checkout, but in [TMP]/repo.sprag-run/W-[ID]
    hint: work there, as in `sprag -C [TMP]/repo.sprag-run/W-[ID] show W-[ID]`; or run `sprag commit-backlog && git merge sprag/landed`
    ");
    env.ok(&["commit-backlog"]);
    env.git(&["merge", "-q", "sprag/landed"]);
    env.ok(&["new", "More", "--blocked-by", &child]);
}

#[test]
fn an_item_that_was_given_up_half_done_gets_a_session() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.ok(&["start", "W-1"]);
    env.write("src/half.sh", "true\n");
    env.ok(&["release", "W-1"]);
    env.commit("half");
    assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 1"]);
}

#[test]
fn a_stash_that_a_session_left_is_named() {
    let env = TestEnv::with_backlog(&["W-1"]);
    let stashes = "echo true > src/half.sh; git stash push -qu src; sprag ask W-1 Why";
    env.act("W-1", &format!("if [ $n = 1 ]; then {stashes}; else {CHORE}; fi"));
    env.night(1, &[]);
    env.ok(&["answer", "W-1", "Because"]);
    let words = "A session of W-1 left changes in stash@{0}, which no commit has.";
    assert_eq!(env.night(0, &[])["set_aside"][0], words);
    assert!(env.brief("W-1", 2).contains(words));
}

#[test]
fn commits_that_only_the_worktree_knew_are_kept() {
    let detaches = "git checkout -q --detach; git commit -qam Mine; git checkout -q -";
    let rebases = "git commit -qm One --allow-empty
        git -c sequence.editor='sed -i 1s/pick/edit/' rebase -q --autostash -i HEAD~";
    for strays in [detaches, rebases] {
        let env = TestEnv::with_backlog(&["W-1"]);
        env.act("W-1", &format!("echo '# Precious' >> run.sh; {strays}; sprag ask W-1 Why"));
        env.night(1, &["--sessions", "1"]);
        env.ok(&["drop", "W-1", "--reason", "No"]);
        env.night(0, &[]);
        let kept = env.git(&["log", "--glob=refs/dropped", "-m", "-p", "--", "run.sh"]);
        assert!(kept.contains("+# Precious"), "{strays}");
    }
}

#[test]
fn words_in_a_work_file_that_is_put_back_are_kept() {
    let env = TestEnv::with_backlog(&[]);
    env.add("W-1", &["-c", "maintenance", "--accept", "It is there (run: `true`)"]);
    let file = env.work_file("W-1");
    let damages = format!("echo Found out. >> {file}; sed -i '/  boxes:/d' {file}");
    env.act("W-1", &format!("if [ $n = 1 ]; then {damages}; else {CHORE}; fi"));
    env.night(0, &[]);
    env.run("sh", &["-c", "grep -r 'Found out' $(find .git .sprag -name replaced)"], "").expect(0);
}

#[test]
fn with_one_job_an_item_starts_from_the_one_before() {
    let env = TestEnv::with_backlog(&["W-1", "W-2", "W-3"]);
    env.home("act", "echo $SPRAG_ITEM >> NEWS.md");
    assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 1", "W-2 landed 1", "W-3 landed 1"]);
}
