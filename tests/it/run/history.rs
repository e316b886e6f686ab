//! What a person does to their own branch and backlog between runs.

use super::{CHORE, outcomes};
use crate::env::{TestEnv, masked};

fn has_file(env: &TestEnv, revision: &str, path: &str) -> bool {
    env.git(&["ls-tree", "-r", "--name-only", revision]).lines().any(|name| name == path)
}

/// The ways to take what has landed without merging it.
const COPYINGS: [&str; 2] = [
    "git merge -q --squash sprag/landed && git commit -qm Squashed",
    "echo a > notes.md && git add -A && git commit -qm Notes && git cherry-pick sprag/landed",
];

#[test]
fn a_rejection_holds_after_the_work_was_squashed_or_picked() {
    for copy in COPYINGS {
        let env = TestEnv::with_backlog(&["W-1", "W-2"]);
        env.night(0, &["W-1"]);
        env.run("sh", &["-c", copy], "").expect(0);
        env.ok(&["reject", "W-1", "--reason", "Wrong"]);
        assert_eq!(outcomes(&env.night(0, &["W-2"])), ["W-2 landed 1"]);
        assert!(!has_file(&env, "sprag/landed", "src/W-1.sh"), "{copy}");
        assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 2"]);
    }
}

#[test]
fn a_rejection_reaches_the_checkout_however_it_took_the_work() {
    let rebase = "git merge -q sprag/landed && git checkout -qb up HEAD~2 && git commit -q --allow-empty -m Up \
        && git checkout -q main && git rebase -q up";
    for take in [COPYINGS[0], COPYINGS[1], "git merge -q sprag/landed", rebase] {
        let env = TestEnv::with_backlog(&["W-1"]);
        env.night(0, &[]);
        env.run("sh", &["-c", take], "").expect(0);
        env.sprag(&["reject", "W-1", "--reason", "Wrong"])
            .expect(0)
            .says("`git merge sprag/landed`");
        env.git(&["merge", "-q", "sprag/landed"]);
        assert!(!has_file(&env, "HEAD", "src/W-1.sh"), "{take}");
        let verified = env.ok(&["verify", "--since", "main@{1}"]);
        assert_eq!(
            verified["findings"][0]["message"],
            "W-1 was taken back by a rejection, and its record begins afresh"
        );
    }
}

#[test]
fn what_has_landed_is_dropped_by_way_of_a_rejection() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.night(0, &[]);
    let drop = ["drop", "W-1", "--reason", "Unwanted"];
    insta::assert_snapshot!(env.sprag(&drop).refusal(1), @"
    error: W-1 has landed on sprag/landed
    hint: run `sprag reject W-1 --reason R` to take it out, and then drop it
    ");
    env.ok(&["reject", "W-1", "--reason", "Wrong"]);
    env.ok(&drop);
    assert_eq!(outcomes(&env.night(0, &[])), [""; 0]);
    env.git(&["merge", "-q", "sprag/landed"]);
    assert_eq!(env.item("W-1")["status"], "archived");
}

#[test]
fn a_change_to_an_older_copy_of_a_record_stops_no_run() {
    let env = TestEnv::with_backlog(&["W-1", "W-2"]);
    env.night(0, &["W-1"]);
    env.edit(&env.work_file("W-1"), "status: active", "status: archived");
    let report = env.night(0, &[]);
    assert_eq!(outcomes(&report), ["W-2 landed 1"]);
    assert!(report["warnings"].to_string().contains("`git show "), "{report}");
    env.run("sh", &["-c", report["merge"].as_str().unwrap()], "").expect(0);
    assert_eq!(env.item("W-1")["status"], "complete");
}

#[test]
fn work_that_was_squashed_or_picked_can_be_edited_and_rejected_later() {
    for copy in COPYINGS {
        let env = TestEnv::with_backlog(&["W-1", "W-2", "W-3"]);
        env.night(0, &["W-1"]);
        env.run("sh", &["-c", copy], "").expect(0);
        env.night(0, &["W-2"]);
        env.ok(&["reject", "W-1", "--reason", "Wrong"]);
        assert!(has_file(&env, "sprag/landed", "src/W-2.sh"));

        let env = TestEnv::with_backlog(&["W-1", "W-2"]);
        env.night(0, &["W-1"]);
        env.run("sh", &["-c", copy], "").expect(0);
        env.write("src/W-1.sh", "echo mine\n");
        env.commit("Edit what landed");
        env.night(0, &[]);
        assert_eq!(env.landed_file("src/W-1.sh"), "echo mine");
    }
}

#[test]
fn the_branch_follows_a_checkout_that_was_rewritten() {
    let env = TestEnv::with_backlog(&["W-1", "W-2"]);
    env.write("notes.md", "A slip\n");
    env.git(&["add", "-A"]);
    env.git(&["commit", "-q", "--amend", "--no-edit"]);
    env.night(0, &["W-1"]);
    env.git(&["rm", "-q", "notes.md"]);
    env.git(&["commit", "-q", "--amend", "--no-edit"]);
    assert_eq!(outcomes(&env.night(0, &[])), ["W-2 landed 1"]);
    env.git(&["merge", "-q", "sprag/landed"]);
    assert!(has_file(&env, "HEAD", "src/W-1.sh") && !has_file(&env, "HEAD", "notes.md"));
}

#[test]
fn the_branch_follows_a_rewrite_that_is_taken_back() {
    for (there, back) in [
        ("git reset -q --hard HEAD~", "git merge -q --ff-only $1"),
        (
            "git reset -q --hard HEAD~; git commit -qm Other --allow-empty",
            "git merge -q $1 -m Back",
        ),
        ("echo two > notes.md; git commit -qa --amend --no-edit", "git reset -q --hard $1"),
    ] {
        let env = TestEnv::with_backlog(&["W-1"]);
        env.write("notes.md", "one\n");
        env.commit("Notes");
        let first = env.git(&["rev-parse", "HEAD"]);
        env.night(0, &[]);
        for step in [there, "true", back, "true", there, back] {
            env.run("sh", &["-ec", step, "sh", &first], "").expect(0);
            env.night(0, &[]);
            let notes = |at: &str| env.git(&["ls-tree", at, "notes.md"]);
            assert_eq!(notes("sprag/landed"), notes("HEAD"), "{there}; {step}");
        }
        env.git(&["merge", "-q", "sprag/landed"]);
        assert_eq!(env.read("notes.md"), "one\n");
        assert!(has_file(&env, "HEAD", "src/W-1.sh"));
    }
}

#[test]
fn an_item_that_waits_does_not_bring_back_work_that_was_deleted_with_the_branch() {
    let env = TestEnv::with_backlog(&["W-1", "W-2"]);
    env.act("W-2", &format!("{CHORE}; [ $n != 1 ] || sprag ask W-2 Why?"));
    assert_eq!(outcomes(&env.night(1, &[])), ["W-1 landed 1", "W-2 waiting 1"]);
    env.git(&["branch", "-qD", "sprag/landed"]);
    env.ok(&["answer", "W-2", "Because"]);
    assert_eq!(outcomes(&env.night(0, &["W-2"])), ["W-2 landed 2"]);
    assert!(has_file(&env, "sprag/landed", "src/W-2.sh"));
    assert!(!has_file(&env, "sprag/landed", "src/W-1.sh"));
}

#[test]
fn the_backlog_is_committed_beside_an_item_that_was_begun_by_hand_after_the_run() {
    let env = TestEnv::with_backlog(&[]);
    for id in ["W-1", "W-2"] {
        env.add(id, &["--category", "maintenance"]);
    }
    env.night(0, &["W-1"]);
    env.ok(&["start", "W-2"]);
    let begun = env.read(&env.work_file("W-2"));
    env.ok(&["commit-backlog"]);
    env.git(&["merge", "-q", "sprag/landed"]);
    assert_eq!(env.read(&env.work_file("W-2")), begun);
    assert_eq!(env.item("W-1")["status"], "complete");
}

#[test]
fn an_item_that_was_dropped_after_a_comment_can_still_be_rejected() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.night(0, &[]);
    env.git(&["merge", "-q", "sprag/landed"]);
    env.ok(&["amend", "W-1", "--reason", "More"]);
    env.sprag(&["drop", "W-1", "--reason", "Unwanted"]).expect(0).says("sprag reject W-1");
    env.ok(&["reject", "W-1", "--reason", "Unwanted"]);
    assert!(!has_file(&env, "sprag/landed", "src/W-1.sh"));
}

#[test]
fn an_item_that_waits_does_not_bring_back_what_was_taken_off_the_users_branch() {
    for rewrite in [
        "git reset -q --hard HEAD~",
        "git rm -q slip.md; git commit -q --amend --allow-empty -m Mended",
    ] {
        let env = TestEnv::with_backlog(&["W-1"]);
        env.write("slip.md", "A slip\n");
        env.commit("A slip");
        env.act("W-1", &format!("{CHORE}; [ $n != 1 ] || sprag ask W-1 Why?"));
        env.night(1, &["--into", "main"]);
        env.run("sh", &["-ec", rewrite], "").expect(0);
        env.ok(&["answer", "W-1", "Because"]);
        assert_eq!(outcomes(&env.night(0, &["--into", "main"])), ["W-1 landed 2"]);
        assert!(has_file(&env, "main", "src/W-1.sh") && !has_file(&env, "main", "slip.md"));
    }
}

#[test]
fn a_rewrite_is_followed_after_a_run_that_stopped_at_its_start() {
    let env = TestEnv::with_backlog(&["W-1", "W-2"]);
    env.ok(&["config", "setup", r#"[ ! -e "$HOME/broken" ]"#]);
    env.commit("Set up");
    env.write("notes.md", "A slip\n");
    env.commit("Notes");
    env.night(0, &["W-1"]);
    env.git(&["reset", "-q", "--hard", "HEAD~"]);
    env.home("broken", "");
    env.night(3, &[]);
    env.remove("../home/broken");
    env.night(0, &[]);
    assert!(!has_file(&env, "sprag/landed", "notes.md"));
}

#[test]
fn a_run_lifts_the_lock_that_a_killed_one_left_on_its_branch() {
    let env = TestEnv::with_backlog(&["W-1", "W-2"]);
    env.night(0, &["W-1"]);
    env.run("touch", &["-t", "202001010000", ".git/refs/heads/sprag/landed.lock"], "").expect(0);
    assert_eq!(outcomes(&env.night(0, &[])), ["W-2 landed 1"]);
}

#[test]
fn undoing_a_merge_takes_nothing_off_the_branch() {
    for take in [COPYINGS[0], "git merge -q --no-ff sprag/landed -m Merge"] {
        let env = TestEnv::with_backlog(&["W-1", "W-2", "W-3"]);
        env.night(0, &["W-1"]);
        env.run("sh", &["-c", take], "").expect(0);
        env.night(0, &["W-2"]);
        env.git(&["reset", "-q", "--hard", "HEAD~"]);
        assert_eq!(outcomes(&env.night(0, &[])), ["W-3 landed 1"], "{take}");
        assert!(has_file(&env, "sprag/landed", "src/W-1.sh"), "{take}");
    }
}

#[test]
fn the_commits_of_another_branch_are_not_undone() {
    let env = TestEnv::with_backlog(&["W-1", "W-2"]);
    env.git(&["checkout", "-qb", "side"]);
    env.write("notes.md", "Wanted\n");
    env.commit("Notes");
    env.night(0, &["W-1"]);
    env.git(&["checkout", "-q", "main"]);
    env.night(0, &[]);
    assert!(has_file(&env, "sprag/landed", "notes.md"));
}

#[test]
fn the_merge_that_a_run_gives_keeps_later_edits_to_the_backlog() {
    let env = TestEnv::with_backlog(&[]);
    env.add("W-1", &["--category", "maintenance"]);
    env.add("W-2", &["--category", "maintenance"]);
    let report = env.night(0, &["W-1"]);
    env.ok(&["note", "W-2", "Mind the lid"]);
    env.write("src/mine.sh", "true\n");
    env.run("sh", &["-c", report["merge"].as_str().unwrap()], "").expect(0);
    assert_eq!(env.item("W-1")["status"], "complete");
    assert!(env.read("docs/work/WORK-W-2-item-w-2.md").contains("Mind the lid"));
    assert_eq!(env.git(&["status", "--porcelain"]), "?? src/mine.sh");
}

#[test]
fn a_drop_lands_without_the_code_wherever_the_person_made_it() {
    for is_in_worktree in [true, false] {
        let env = TestEnv::with_backlog(&["W-1"]);
        env.add("W-2", &["--category", "maintenance", "--blocked-by", "W-1"]);
        env.commit("more");
        env.act("W-1", &format!("{CHORE}; sprag ask W-1 'Is this right?'"));
        env.night(1, &[]);
        let place = if is_in_worktree { "../repo.sprag-run/W-1" } else { "." };
        env.ok(&["-C", place, "drop", "W-1", "--reason", "Not like that"]);

        let report = env.night(0, &[]);
        assert_eq!(outcomes(&report), ["W-2 landed 1"]);
        assert_eq!(
            report["set_aside"][0],
            "W-1 was dropped; what was done on it is kept as refs/dropped/sprag/W-1"
        );
        assert!(has_file(&env, "refs/dropped/sprag/W-1", "src/W-1.sh"));
        assert!(!has_file(&env, "sprag/landed", "src/W-1.sh"));
        let base = env.git(&["rev-parse", "HEAD"]);
        env.run("sh", &["-c", report["merge"].as_str().unwrap()], "").expect(0);
        assert_eq!(env.item("W-1")["status"], "archived");
        env.ok(&["verify", "--since", &base]);
    }
}

#[test]
fn an_edit_to_an_item_that_waits_reaches_its_next_session() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.act("W-1", &format!("{CHORE}; [ $n = 2 ] || sprag ask W-1 'Which lid?'"));
    env.night(1, &[]);
    env.edit("docs/work/WORK-W-1-item-w-1.md", "## Context\n", "## Context\n\nMind the spout.\n");
    env.ok(&["answer", "W-1", "The red one"]);
    assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 2"]);
    assert!(env.brief("W-1", 2).contains("Mind the spout."));
}

#[test]
fn a_dry_run_names_what_is_open_only_on_the_branch() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.night(0, &[]);
    env.git(&["merge", "-q", "sprag/landed"]);
    env.add("W-2", &["--category", "maintenance"]);
    env.night(0, &["W-1"]);
    env.remove("docs/work/WORK-W-2-item-w-2.md");
    env.ok(&["reject", "W-1", "--reason", "Wrong"]);
    assert_eq!(outcomes(&env.night(0, &["--dry-run"])), ["W-1 waiting 0", "W-2 waiting 0"]);
    assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 2", "W-2 landed 1"]);
}

#[test]
fn a_plan_that_is_rejected_goes_back_to_an_agent() {
    let env = super::people::with_feature();
    assert_eq!(outcomes(&env.night(1, &[])), ["W-1 waiting 1"]);
    env.agent().exits(1, &["reject", "W-1", "--reason", "No"]);
    env.ok(&["reject", "W-1", "--reason", "Leave the default alone"]);
    assert_eq!(outcomes(&env.night(1, &[])), ["W-1 waiting 2"]);
    assert!(env.brief("W-1", 2).contains("Leave the default alone"));
}

#[test]
fn work_that_is_closed_and_not_committed_is_named() {
    let env = TestEnv::with_backlog(&[]);
    env.start_maintenance("W-9");
    env.write("src/mine.sh", "true\n");
    env.ok(&["close", "W-9"]);
    env.add("W-1", &["--category", "maintenance", "--blocked-by", "W-9"]);
    insta::assert_snapshot!(env.sprag(&["run", "--command", "true"]).stderr.lines().last().unwrap(), @"warning: commit W-9 with its code; until then a run sees neither, and takes no item that waits for it");
    assert!(!has_file(&env, "sprag/landed", "project-brain/tasks/TASK-W-9.md"));
}

#[test]
fn a_new_item_is_not_taken_for_one_that_was_deleted() {
    for delete in ["git reset -q --hard HEAD~", "git rm -qr docs/work && git commit -qm Gone"] {
        let env = TestEnv::with_backlog(&["W-1"]);
        env.night(0, &[]);
        env.run("sh", &["-c", delete], "").expect(0);
        env.add("W-2", &["--category", "maintenance"]);
        assert_eq!(outcomes(&env.night(0, &[])), ["W-2 landed 1"], "{delete}");
        assert!(env.landed_file("docs/work/WORK-W-1-item-w-1.md").contains("status: complete"));
    }
}

#[test]
fn the_tests_that_go_with_a_rejected_item_need_no_approval() {
    let env = TestEnv::with_backlog(&["W-1", "W-2"]);
    env.home("act", &format!("{CHORE}; echo \"[ -e src/$SPRAG_ITEM.sh ]\" > tests/$SPRAG_ITEM.sh"));
    env.night(0, &["W-1"]);
    env.git(&["merge", "-q", "sprag/landed"]);
    env.ok(&["reject", "W-1", "--reason", "Wrong"]);
    env.night(0, &["W-2"]);
    env.git(&["merge", "-q", "sprag/landed"]);
    let verified = env.ok(&["verify", "--since", "main@{1}", "--receipt"]);
    assert_eq!(crate::verify::kinds(&verified, "warning"), ["history-rewritten"]);
    assert_eq!(verified["receipt"]["changed_files"].as_array().unwrap().len(), 4);
}

#[test]
fn a_rejection_leaves_alone_an_item_that_was_dropped() {
    let env = TestEnv::with_backlog(&["W-1", "W-2"]);
    env.ok(&["link", "W-2", "--blocked-by", "W-1"]);
    env.commit("An order");
    env.act("W-2", "sprag ask W-2 Why?");
    env.night(1, &[]);
    env.ok(&["drop", "W-2", "--reason", "Unwanted"]);
    env.night(0, &[]);
    assert_eq!(
        env.ok(&["reject", "W-1", "--reason", "Wrong"])["rejected"],
        serde_json::json!(["W-1"])
    );
}

#[test]
fn a_rejection_ends_an_amendment_in_the_checkout() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.night(0, &[]);
    env.git(&["merge", "-q", "sprag/landed"]);
    env.ok(&["amend", "W-1", "--reason", "More"]);
    env.write("src/W-1.sh", "echo mine\n");
    insta::assert_snapshot!(env.sprag(&["reject", "W-1", "--reason", "Wrong"]).refusal(1), @"
    error: W-1 is being amended here, with edits to src/W-1.sh
    hint: put those files back or stash them, and try again
    ");
    env.git(&["checkout", "-q", "src"]);
    insta::assert_snapshot!(env.sprag(&["reject", "W-1", "--reason", "Wrong"]).refusal(0), @"
    reverted on sprag/landed, and open for the next run: W-1
    warning: your checkout keeps any of that code until you run `sprag commit-backlog && git merge sprag/landed`
    ");
    env.ok(&["commit-backlog"]);
    env.git(&["merge", "-q", "sprag/landed"]);
    assert!(!has_file(&env, "HEAD", "src/W-1.sh"));
    assert_eq!(env.ids(&["ready"]), ["W-1"]);
    assert_eq!(env.place("W-1"), "backlog");
    assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 2"]);
}

#[test]
fn a_note_outlives_a_conflict_with_the_runs_version() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.night(0, &[]);
    env.git(&["merge", "-q", "sprag/landed"]);
    env.ok(&["amend", "W-1", "--reason", "More"]);
    env.ok(&["note", "W-1", "Mind the lid", "--kind", "constraint"]);
    env.ok(&["release", "W-1"]);
    env.commit("Reopen");
    env.ok(&["reject", "W-1", "--reason", "Wrong"]);
    env.night(0, &[]);
    assert!(env.brief("W-1", 2).contains("Mind the lid"));
}

#[test]
fn work_that_was_built_on_a_discarded_commit_is_done_again() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.write("src/mine.sh", "echo slip\n");
    env.commit("Mine");
    env.act("W-1", "echo : >> src/mine.sh");
    env.night(0, &[]);
    env.git(&["reset", "-q", "--hard", "HEAD~"]);
    insta::assert_snapshot!(env.sprag(&["run", "--command", "true"]).refusal(1), @"
    error: your checkout and sprag/landed conflict in src/mine.sh
    hint: you have rewritten a commit that landed work was built on; `git log sprag/landed -- FILE` names that work, and `sprag reject ID --reason R` has it done again
    ");
    env.ok(&["reject", "W-1", "--reason", "The base has changed"]);
    env.night(0, &[]);
    assert_eq!(env.landed_file("src/mine.sh"), ":");
}

#[test]
fn nothing_lands_on_a_branch_that_is_being_rebased() {
    const REBASE: &str = "-c 'sequence.editor=echo break >>' rebase -qi HEAD~1";
    let env = TestEnv::with_backlog(&["W-1"]);
    env.act("W-1", &format!("{CHORE}; git -C '{}' {REBASE}", env.root.display()));
    let before = env.git(&["rev-parse", "main"]);
    env.night(1, &["--into", "main"]);
    assert_eq!(env.git(&["rev-parse", "main"]), before);
    insta::assert_snapshot!(env.sprag(&["run", "--command", "true"]).refusal(1), @"
    error: a `git rebase` is under way in your checkout
    hint: finish or abort that first
    ");

    env.git(&["rebase", "--abort"]);
    assert_eq!(outcomes(&env.night(0, &["--into", "main"])), ["W-1 landed 1"]);
    assert!(has_file(&env, "main", "src/W-1.sh"));
}

#[test]
fn the_backlog_is_not_staged_where_an_abort_would_delete_it() {
    let edit = |text: &str| format!("echo {text} > run.sh");
    for conflict in [
        format!(
            "git switch -qc other; {}; git commit -qam a; git switch -q main; {}; git commit -qam b; git merge other",
            edit("a"),
            edit("b")
        ),
        format!("{}; git stash -q; {}; git commit -qam b; git stash pop", edit("a"), edit("b")),
    ] {
        let env = TestEnv::with_backlog(&[]);
        env.run("sh", &["-c", &conflict], "").expect(1);
        env.add("W-1", &[]);
        env.fails_with(1, "run-stopped", &["commit-backlog"]);
        env.git(&["reset", "-q", "--hard"]);
        assert_eq!(env.ids(&["list"]), ["W-1"]);
    }
}

#[test]
fn a_branch_that_stands_in_the_way_of_a_runs_own_is_named() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.git(&["switch", "-qc", "sprag"]);
    insta::assert_snapshot!(env.sprag(&["run", "--command", "true"]).refusal(1), @"
    error: git allows no branch under sprag/ beside your branch sprag
    hint: rename it, as with `git branch -m sprag try-sprag`
    ");
}

#[test]
fn an_item_that_waits_outlives_the_deletion_of_the_runs_branch() {
    let env = TestEnv::with_backlog(&[]);
    env.add("W-1", &["--category", "maintenance"]);
    env.act("W-1", "echo true > src/a.sh; [ $n != 1 ] || sprag ask W-1 'Which?'");
    env.night(1, &[]);
    env.git(&["branch", "-D", "sprag/landed"]);
    env.ok(&["answer", "W-1", "This"]);
    assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 2"]);
}

#[test]
fn a_merged_rejection_that_breaks_later_code_is_not_verified() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.night(0, &[]);
    env.git(&["merge", "-q", "sprag/landed"]);
    env.write("tests/later.sh", "sh src/W-1.sh\n");
    assert_eq!(crate::verify::errors_once_rejected(&env, "W-1"), ["tests-fail"]);
}

#[test]
fn a_merge_that_passes_over_an_items_only_change_is_not_verified() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.write("src/wait.sh", "sleep 30\n");
    env.commit("Wait");
    let base = env.git(&["rev-parse", "HEAD"]);
    env.act("W-1", "echo 'sleep 60' > src/wait.sh");
    env.night(0, &[]);
    env.write("src/wait.sh", "sleep 30 # slow\n");
    env.commit("Comment");
    env.git(&["merge", "-q", "--no-edit", "-X", "ours", "sprag/landed"]);
    assert_eq!(env.exits(1, &["verify", "--since", &base])["findings"][0]["kind"], "work-missing");
}

#[test]
fn a_rejection_warns_of_a_spent_budget_and_of_a_later_commit_to_its_files() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.night(0, &[]);
    env.git(&["merge", "-q", "sprag/landed"]);
    env.write("src/W-1.sh", "echo mine\n");
    env.ok(&["config", "run.sessions", "1"]);
    env.commit("Mine");
    insta::assert_snapshot!(env.sprag(&["reject", "W-1", "--reason", "Wrong"]).refusal(0), @"
    reverted on sprag/landed, and open for the next run: W-1
    warning: W-1 has used 1 of the 1 sessions that `run.sessions` allows, so it needs a larger `--sessions`
    warning: your checkout keeps any of that code until you run `git merge sprag/landed`
    warning: you have changed src/W-1.sh since, so that merge may conflict
    ");
    insta::assert_snapshot!(env.sprag(&["reject", "W-1", "--reason", "Again"]).refusal(2), @"
    error: W-1 is rejected already
    hint: to tell the next agent more, run `sprag note W-1 TEXT --kind constraint`
    ");
}

#[test]
fn a_receipt_names_what_is_not_committed() {
    let env = TestEnv::with_backlog(&[]);
    env.start_maintenance("W-1");
    env.write("src/helper.sh", "true\n");
    env.ok(&["close"]);
    env.git(&["add", "docs", "project-brain"]);
    env.git(&["commit", "-qm", "Done"]);
    env.write("receipt.md", "");
    let receipt = env.sprag(&["verify", "--since", "HEAD~", "--receipt"]).expect(0).stdout;
    insta::assert_snapshot!(receipt.lines().nth(4).unwrap(), @"**Not committed, and so in no pull request, but counted here:** `src/helper.sh`");
}

#[test]
fn a_rejection_takes_back_an_amendment_that_was_made_by_hand() {
    for is_mixed in [false, true] {
        let env = TestEnv::with_backlog(&["W-1"]);
        env.night(0, &[]);
        env.git(&["merge", "-q", "sprag/landed"]);
        env.ok(&["amend", "W-1", "--reason", "More"]);
        env.write("src/W-1.sh", "echo amended\n");
        env.write("src/more.sh", "echo more\n");
        env.ok(&["close"]);
        env.write("src/other.sh", "echo other\n");
        if is_mixed {
            env.write("src/more.sh", "echo more\necho other\n");
        }
        env.commit("By hand");
        let said = env.sprag(&["reject", "W-1", "--reason", "Wrong"]).refusal(0);
        assert_eq!(said.contains("stays in src/more.sh"), is_mixed, "{said}");
        env.git(&["merge", "-q", "sprag/landed"]);
        let has =
            ["W-1", "more", "other"].map(|it| has_file(&env, "HEAD", &format!("src/{it}.sh")));
        assert_eq!(has, [false, is_mixed, true]);
    }
}

#[test]
fn status_tells_of_a_rejection_and_drop_that_the_checkout_lacks() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.night(0, &[]);
    env.git(&["merge", "-q", "sprag/landed"]);
    env.ok(&["reject", "W-1", "--reason", "Wrong"]);
    env.ok(&["drop", "W-1", "--reason", "Unwanted"]);
    insta::assert_snapshot!(env.sprag(&["status"]).refusal(0), @"
    0 open, 0 complete

    Not merged here
      W-1  archived  medium  Item W-1 (on branch sprag/landed, not merged here)

    next: run `sprag commit-backlog && git merge sprag/landed`; all commands: `sprag --help`
    ");
}

#[test]
fn an_item_whose_rejection_was_reverted_can_be_rejected_again() {
    for has_run_since in [true, false] {
        let env = TestEnv::with_backlog(&["W-1"]);
        env.night(0, &[]);
        env.ok(&["reject", "W-1", "--reason", "A slip"]);
        env.git(&["merge", "-q", "sprag/landed"]);
        env.git(&["revert", "--no-edit", "HEAD"]);
        if has_run_since {
            assert!(outcomes(&env.night(0, &[])).is_empty());
            assert!(has_file(&env, "sprag/landed", "src/W-1.sh"));
        }
        env.ok(&["reject", "W-1", "--reason", "Wrong after all"]);
        env.git(&["merge", "-q", "sprag/landed"]);
        assert!(!has_file(&env, "HEAD", "src/W-1.sh"));
        assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 2"]);
    }
}

#[test]
fn a_backlog_that_is_committed_by_hand_as_the_run_took_it_merges_cleanly() {
    let env = TestEnv::with_backlog(&[]);
    env.git(&["config", "--remove-section", "merge.sprag"]);
    env.add("W-1", &["--category", "maintenance"]);
    env.night(0, &[]);
    env.commit("My backlog");
    env.git(&["merge", "-q", "--no-edit", "sprag/landed"]);
    assert_eq!(env.item("W-1")["status"], "complete");
}

#[test]
fn words_that_are_added_to_an_item_after_it_landed_draw_a_warning() {
    let env = TestEnv::with_backlog(&[]);
    env.add("W-1", &["--category", "maintenance", "--body", "One thing."]);
    env.night(0, &[]);
    env.edit(&env.work_file("W-1"), "One thing.", "One thing.\nAnd another.");
    insta::assert_snapshot!(env.sprag(&["commit-backlog"]).expect(0).stderr, @r#"warning: W-1 closed without your words "And another."; to have them done, run `sprag amend W-1 --reason R` after the merge"#);
}

#[test]
fn a_run_and_the_status_tell_of_a_work_file_that_cannot_be_read() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.edit(&env.work_file("W-1"), "status:", "<<<<<<< HEAD\nstatus:");
    env.commit("A bad merge");
    assert_eq!(env.sprag(&["status"]).stdout, "no item can be read\n");
    env.sprag(&["run", "--command", "true"]).says("WORK-W-1-item-w-1.md:");
}

#[test]
fn an_amendment_that_was_undone_with_git_does_not_hold_up_a_rejected_item() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.night(0, &[]);
    env.git(&["merge", "-q", "sprag/landed"]);
    env.ok(&["amend", "W-1", "--reason", "More"]);
    env.git(&["checkout", "."]);
    env.ok(&["reject", "W-1", "--reason", "No"]);
    assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 2"]);
}

#[test]
fn the_next_run_follows_a_pick_of_part_of_an_epic() {
    for picked in [&[0][..], &[0, 1], &[0, 2]] {
        let env = super::people::with_epic();
        env.night(1, &[]);
        env.ok(&["approve", "E-1"]);
        env.night(0, &[]);
        let landed = env.git(&["rev-list", "--reverse", "main..sprag/landed"]);
        let landed = Vec::from_iter(landed.lines());
        env.write("mine.txt", "So that no pick is its own original.\n");
        env.commit("Mine");
        for index in picked {
            env.git(&["cherry-pick", landed[*index]]);
        }
        assert_eq!(env.sprag(&["run", "--command", "false"]).expect(0).stderr, "agent: false\n");
        env.git(&["merge", "-q", "--ff-only", "sprag/landed"]);
        assert_eq!(env.item("E-1")["status"], "complete");
    }
}

#[test]
fn a_run_tells_of_a_commit_that_was_amended_while_it_worked() {
    let env = TestEnv::with_backlog(&["W-1"]);
    let amends = format!("git -C '{}' commit -q --amend -m Better", env.root.display());
    env.act("W-1", &format!("echo true > src/a.sh; {amends}"));
    let ran = env.sprag(&["run", "--command", super::AGENT]).expect(0);
    assert!(!ran.stdout.contains("git merge"), "{}", ran.stdout);
    ran.says("run again before you merge");
}

#[test]
fn the_report_names_what_landed_with_no_failing_run() {
    let env = super::people::with_feature();
    env.add("W-2", &["--category", "maintenance"]);
    env.ok(&["grant", "1h"]);
    env.sprag(&["run", "--command", super::AGENT]).expect(0).says("No test failed first for W-2,");
}

#[test]
fn an_epic_that_is_committed_by_hand_after_its_runs_merges_cleanly() {
    let env = super::people::with_epic();
    env.git(&["reset", "-q", "HEAD~"]);
    env.night(1, &[]);
    env.ok(&["approve", "E-1"]);
    env.night(0, &[]);
    env.commit("My backlog");
    env.git(&["merge", "-q", "--no-edit", "sprag/landed"]);
    assert_eq!(env.item("E-1")["status"], "complete");
}

#[test]
fn a_rejection_reaches_a_squash_into_which_git_merged_a_note() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.night(0, &[]);
    env.ok(&["note", "W-1", "A late thought"]);
    env.commit("My note");
    env.git(&["merge", "-q", "--squash", "sprag/landed"]);
    env.commit("All of it");
    env.ok(&["reject", "W-1", "--reason", "No"]);
    env.git(&["merge", "-q", "--no-edit", "sprag/landed"]);
    assert!(!env.path("src/W-1.sh").exists());
    assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 2"]);
    assert!(env.brief("W-1", 2).contains("A late thought"));
}

#[test]
fn a_rebase_keeps_what_commit_backlog_has_committed() {
    for has_committed_since in [false, true] {
        let env = TestEnv::with_backlog(&[]);
        env.git(&["branch", "upstream"]);
        env.add("W-1", &["--category", "maintenance"]);
        env.night(0, &[]);
        if has_committed_since {
            env.git(&["commit", "-q", "--allow-empty", "-m", "Mine"]);
        }
        env.add("W-2", &["--category", "maintenance"]);
        env.ok(&["commit-backlog"]);
        env.git(&["rebase", "-q", "--force-rebase", "upstream"]);
        assert_eq!(env.ids(&["list", "--all"]).len(), 2);
        assert!(env.path(&env.work_file("W-2")).exists());
    }
}

#[test]
fn verify_tells_of_a_rejection_that_is_not_merged() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.git(&["tag", "base"]);
    env.night(0, &[]);
    env.git(&["merge", "-q", "sprag/landed"]);
    env.ok(&["reject", "W-1", "--reason", "No"]);
    insta::assert_snapshot!(env.sprag(&["verify", "--since", "base"]).expect(0).stderr, @"warning: W-1 is rejected on sprag/landed, and still closed here; run again and merge to settle that");
}

#[test]
fn a_rejection_that_was_squashed_in_can_be_reverted() {
    let env = TestEnv::with_backlog(&["W-1", "W-2"]);
    env.night(0, &[]);
    env.ok(&["reject", "W-1", "--reason", "A slip"]);
    env.git(&["merge", "-q", "--squash", "sprag/landed"]);
    env.commit("All of it");
    env.git(&["revert", "--no-edit", "sprag/landed"]);
    assert_eq!(outcomes(&env.night(0, &[])), [""; 0]);
    assert!(has_file(&env, "sprag/landed", "src/W-1.sh"));
}

#[test]
fn status_and_a_rejection_warn_of_a_commit_that_was_given_up_since_the_run() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.write("mistake.md", "Oh.\n");
    env.commit("a mistake");
    env.night(0, &[]);
    env.git(&["reset", "-q", "--hard", "HEAD~"]);
    let said_by_status = env.sprag(&["status"]).expect(0).stderr;
    let said = env.sprag(&["reject", "W-1", "--reason", "No"]).expect(0).stderr;
    assert_eq!(said, said_by_status);
    env.sprag(&["status"]).expect(0).says("next: `sprag run`");
    insta::assert_snapshot!(masked(&said), @"warning: your checkout has left [HASH], which sprag/landed has; run again before you merge");
}

#[test]
fn a_copy_that_the_run_will_give_up_does_not_hide_a_closed_item() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.night(0, &[]);
    env.git(&["merge", "-q", "sprag/landed"]);
    env.git(&["revert", "--no-edit", "HEAD"]);
    env.act("W-1", "sprag ask W-1 Why");
    env.night(1, &[]);
    env.git(&["revert", "--no-edit", "HEAD"]);
    assert_eq!(env.item("W-1")["status"], "complete");
    assert_eq!(env.ids(&["inbox"]), [""; 0]);
}

#[test]
fn an_amendment_of_rejected_work_is_told_how_to_undo_the_rejection() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.night(0, &[]);
    env.git(&["merge", "-q", "sprag/landed"]);
    env.ok(&["reject", "W-1", "--reason", "No"]);
    insta::assert_snapshot!(env.sprag(&["amend", "W-1", "--reason", "Keep it"]).refusal(1), @"
    error: W-1 is in backlog on branch sprag/landed
    hint: run `sprag commit-backlog && git merge sprag/landed`; to undo a rejection, then `git revert` its commit
    ");
}

#[test]
fn a_rejection_is_no_change_without_an_item_in_a_file_that_later_work_changed_too() {
    // With two jobs, either may be the one that is merged with the other.
    for (jobs, id) in [("1", "W-1"), ("2", "W-1"), ("2", "W-2")] {
        let env = TestEnv::with_backlog(&["W-1", "W-2"]);
        env.write("src/both.sh", "# a\n\n\n\n# b\n");
        env.commit("shared");
        env.act("W-1", "sed -i s/a/A/ src/both.sh");
        env.act("W-2", "sed -i s/b/B/ src/both.sh");
        env.night(0, &["--jobs", jobs]);
        env.git(&["merge", "-q", "sprag/landed"]);
        env.git(&["tag", "merged"]);
        env.ok(&["reject", id, "--reason", "No"]);
        env.git(&["merge", "-q", "sprag/landed"]);
        env.git(&["clone", "-q", "--no-local", ".", "../fresh"]);
        let verified = env.at(env.outside("fresh")).ok(&["verify", "--since", "merged"]);
        assert_eq!(crate::verify::kinds(&verified, "warning"), ["history-rewritten"], "{jobs}");
    }
}

#[test]
fn an_approval_that_was_withdrawn_is_not_in_the_receipt() {
    let env = super::people::with_feature();
    env.git(&["tag", "before"]);
    env.night(1, &[]);
    env.ok(&["approve", "W-1"]);
    env.ok(&["reject", "W-1", "--reason", "Too soon"]);
    env.ok(&["drop", "W-1", "--reason", "No"]);
    env.night(0, &[]);
    env.git(&["merge", "-q", "sprag/landed"]);
    assert_eq!(env.ok(&["verify", "--since", "before"])["approvals"], serde_json::json!([]));
}

#[test]
fn the_report_gives_the_words_that_an_agent_took_out_of_its_item() {
    let env = TestEnv::with_backlog(&[]);
    env.add("W-1", &["--category", "maintenance", "--body", "Cover every mode."]);
    env.act("W-1", &format!("{CHORE}; sed -i 's/Cover every mode/Add a line/' docs/work/*"));
    let ran = env.sprag(&["run", "--command", super::AGENT]).expect(0);
    ran.says("it no longer says: Cover every mode.");
}

#[test]
fn a_rejection_takes_out_the_code_of_a_dropped_item_and_leaves_it_dropped() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.night(0, &[]);
    env.git(&["merge", "-q", "sprag/landed"]);
    env.ok(&["amend", "W-1", "--reason", "Not sure"]);
    env.ok(&["drop", "W-1", "--reason", "Unwanted"]);
    let rejected = env.sprag(&["reject", "W-1", "--reason", "Out with it"]).expect(0);
    insta::assert_snapshot!(rejected.stdout, @"reverted on sprag/landed, and still dropped: W-1");
    assert_eq!(outcomes(&env.night(0, &[])), [""; 0]);
    env.ok(&["commit-backlog"]);
    env.git(&["merge", "-q", "sprag/landed"]);
    assert!(!has_file(&env, "HEAD", "src/W-1.sh"));
    assert_eq!(env.item("W-1")["resolution"], "Unwanted");
    env.ok(&["verify"]);
}

#[test]
fn a_rejected_item_is_deferred_where_the_run_has_it() {
    for is_merged in [false, true] {
        let env = TestEnv::with_backlog(&["W-1"]);
        env.night(0, &[]);
        if is_merged {
            env.git(&["merge", "-q", "sprag/landed"]);
        }
        env.ok(&["reject", "W-1", "--reason", "Not yet"]);
        env.ok(&["set", "W-1", "status=deferred"]);
        assert_eq!(env.item("W-1")["status"], "deferred");
        assert_eq!(outcomes(&env.night(0, &["--dry-run"])), [""; 0]);
        assert_eq!(outcomes(&env.night(0, &[])), [""; 0]);
        env.ok(&["set", "W-1", "status=active"]);
        assert_eq!(outcomes(&env.night(0, &["--dry-run"])).len(), 1);
        assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 2"]);
    }
}

#[test]
fn a_rejection_says_how_to_get_back_a_branch_that_was_merged_and_deleted() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.night(0, &[]);
    env.git(&["merge", "-q", "sprag/landed"]);
    env.git(&["branch", "-qd", "sprag/landed"]);
    let reject = ["reject", "W-1", "--reason", "No"];
    insta::assert_snapshot!(env.sprag(&reject).refusal(2), @"
    error: there is no branch sprag/landed
    hint: if you have merged and deleted it, run `git branch sprag/landed`; if the item is on another branch, give that with `--into`
    ");
    env.git(&["branch", "sprag/landed"]);
    env.ok(&reject);
    assert!(!has_file(&env, "sprag/landed", "src/W-1.sh"));
}
