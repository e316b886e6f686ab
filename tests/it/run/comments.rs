//! Changes that a person asks of work that has landed.

use serde_json::json;

use super::people::with_feature;
use super::{CHORE, outcomes};
use crate::env::{TestEnv, masked};
use crate::web::Served;

fn comment(env: &TestEnv, id: &str, text: &str) {
    Served::start(env).perform(json!({"action": "object", "id": id, "text": text}));
}

#[test]
fn an_amended_items_diff_has_only_its_own_lines() {
    let env = TestEnv::with_backlog(&["W-1", "W-2"]);
    env.write("src/both.txt", "a\n\n\n\nb\n\n\n\nc\n");
    env.commit("shared");
    let answer = "sed -i s/c/C/ src/both.txt; sprag note W-1 Done --resolves C-1";
    env.act("W-1", &format!("if [ $n = 1 ]; then sed -i s/a/A/ src/both.txt; else {answer}; fi"));
    env.act("W-2", "sed -i s/b/B/ src/both.txt");
    env.night(0, &["W-1"]);
    env.night(0, &[]);
    comment(&env, "W-1", "And the last line");
    assert_eq!(env.ok(&["diff", "W-1"])["paths"], json!(["src/both.txt"]));
    assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 2"]);
    let diff = env.ok(&["diff", "W-1"])["diff"].take();
    let added = diff.as_str().unwrap().lines().filter(|it| it.starts_with('+') && it.len() == 2);
    assert_eq!(added.collect::<Vec<_>>(), ["+A", "+C"]);
}

#[test]
fn the_receipt_says_when_a_comment_was_answered_with_no_change() {
    for (work, expected) in [("true", true), ("sed -i 1s/A/AA/ src/both.txt", false)] {
        let env = TestEnv::with_backlog(&["W-1", "W-2"]);
        env.write("src/both.txt", "a\n\n\n\nb\n");
        env.commit("shared");
        env.act("W-1", "sed -i 1s/a/A/ src/both.txt");
        env.night(0, &["W-1"]);
        comment(&env, "W-1", "Twice");
        env.act("W-2", "sed -i s/b/B/ src/both.txt");
        env.night(0, &["W-2"]);
        env.act("W-1", &format!("sprag note W-1 Withdrawn. --resolves C-1; {work}"));
        let report = env.night(0, &[]);
        assert_eq!(report["items"][0]["bare_answers"] == json!(["Withdrawn."]), expected, "{work}");
        env.git(&["merge", "-q", "sprag/landed"]);
        let verified = env.ok(&["verify", "--since", "ORIG_HEAD", "--receipt"]);
        let items = verified["receipt"]["items"].as_array().unwrap();
        let request = &items.iter().find(|item| item["id"] == "W-1").unwrap()["requests"][0];
        assert_eq!(request["changed_nothing"], expected, "{work}");
    }
}

#[test]
fn a_comment_can_be_withdrawn_and_outlives_a_rejection() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.night(0, &[]);
    comment(&env, "W-1", "A slip");
    Served::start(&env).perform(json!({"action": "withdraw", "id": "W-1", "entry": "C-1"}));
    assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 1"]);
    comment(&env, "W-1", "Use printf");
    env.ok(&["reject", "W-1", "--reason", "Start again"]);
    env.act("W-1", &format!("{CHORE}; [ $n = 2 ] || sprag note W-1 Done --resolves C-1"));
    assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 3"]);
    assert!(env.brief("W-1", 2).contains("Use printf"));
}

#[test]
fn items_that_took_turns_on_the_same_lines_are_rejected_together() {
    let env = TestEnv::with_backlog(&["W-1", "W-2"]);
    let before = env.read("src/greet.sh");
    env.home(
        "act",
        "echo \": $SPRAG_ITEM\" >> src/greet.sh; sprag note $SPRAG_ITEM Done --resolves C-1; true",
    );
    env.night(0, &["W-1"]);
    env.night(0, &[]);
    comment(&env, "W-1", "One more line");
    env.night(0, &[]);
    let refusal = env.exits(1, &["reject", "W-1", "--reason", "No"]);
    insta::assert_snapshot!(refusal["error"]["hint"].as_str().unwrap(), @"to take out the later work on those files too, run `sprag reject W-1 --with W-2 --reason R`");
    let done = env.ok(&["reject", "W-1", "--with", "W-2", "--reason", "No"]);
    assert_eq!(done["rejected"], json!(["W-1", "W-2"]));
    assert_eq!(env.landed_file("src/greet.sh"), before.trim_end());
}

#[test]
fn a_rejection_takes_back_the_lesson_without_a_warning() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.act("W-1", &format!("{CHORE}; sprag close --learned 'One script is enough.'"));
    env.night(0, &[]);
    assert_eq!(env.ok(&["reject", "W-1", "--reason", "Wrong"])["warnings"], json!(null));
    assert!(!env.landed_file("docs/work/WORK-W-1-item-w-1.md").contains("is enough"));
}

#[test]
fn a_rejection_says_where_it_keeps_what_no_commit_holds() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.night(0, &[]);
    comment(&env, "W-1", "One more line");
    env.act("W-1", "echo A=1 > .env; sprag ask W-1 'Which line?'");
    env.night(1, &[]);
    env.sprag(&["reject", "W-1", "--reason", "Wrong"]).expect(0).says(".env was not committed");
    assert_eq!(env.read(".git/sprag-run/kept/w-1/.env"), "A=1\n");
}

#[test]
fn a_comment_on_merged_work_reaches_the_next_run_uncommitted() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.night(0, &[]);
    env.git(&["merge", "-q", "sprag/landed"]);
    comment(&env, "W-1", "Use printf");
    env.act("W-1", "echo printf > src/W-1.sh; sprag note W-1 Done --resolves C-1");
    assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 2"]);
    assert_eq!(env.landed_file("src/W-1.sh"), "printf");
}

#[test]
fn a_revised_plan_gets_a_session_for_its_code() {
    let env = with_feature();
    env.ok(&["grant", "1h"]);
    env.night(0, &[]);
    let request = json!({"action": "object", "id": "W-1", "document": "plan", "text": "Say more"});
    Served::start(&env).perform(request);
    assert!(!env.landed_file("docs/plans/PLAN-W-1-item-w-1.md").contains("[x]"));
    env.act("W-1", "[ $n != 3 ] || echo More. >> $(ls docs/plans/PLAN-W-1-*)");
    assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 4"]);
    assert!(env.brief("W-1", 4).contains("is in implement"));
}

#[test]
fn a_blocker_that_an_agent_reopens_is_worked_on_there() {
    let env = TestEnv::with_backlog(&["W-1", "W-2"]);
    env.ok(&["link", "W-2", "--blocked-by", "W-1"]);
    env.act("W-2", &format!("{CHORE}; [ $n != 1 ] || {{ sprag release W-2; sprag amend W-1; }}"));
    assert_eq!(outcomes(&env.night(0, &["--for", "3m"]))[1], "W-2 landed 2");
}

#[test]
fn an_item_that_is_reopened_in_the_checkout_does_not_answer_for_a_rejected_one() {
    let env = TestEnv::with_backlog(&["W-1", "W-2"]);
    env.act(
        "W-1",
        &format!(
            "{CHORE}; [ $n = 1 ] || {{ echo : >> src/W-1.sh; sprag note W-1 Done --resolves C-1; }}"
        ),
    );
    env.act("W-2", &format!("{CHORE}; echo '[ 1 = 1 ]' > tests/two.sh"));
    env.night(0, &[]);
    env.git(&["merge", "-q", "sprag/landed"]);
    env.ok(&["reject", "W-2", "--reason", "Wrong"]);
    comment(&env, "W-1", "One more line");
    assert_eq!(outcomes(&env.night(0, &["W-1"])), ["W-1 landed 2"]);
}

#[test]
fn a_request_that_is_not_committed_holds_for_more_than_one_run() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.night(0, &[]);
    env.git(&["merge", "-q", "sprag/landed"]);
    comment(&env, "W-1", "One more line");
    env.act("W-1", "sprag ask W-1 'Which line?'");
    assert_eq!(outcomes(&env.night(1, &[])), ["W-1 waiting 2"]);
    env.ok(&["answer", "W-1", "Any"]);
    env.act("W-1", "echo : >> src/W-1.sh; sprag note W-1 Done --resolves C-1");
    assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 3"]);
}

#[test]
fn landed_code_that_was_commented_on_leaves_only_by_a_rejection() {
    for is_at_desk in [false, true] {
        let env = TestEnv::with_backlog(&["W-1"]);
        env.night(0, &[]);
        comment(&env, "W-1", "One more line");
        if is_at_desk {
            env.act("W-1", "echo : >> src/W-1.sh; sprag ask W-1 'Which line?'");
            assert_eq!(
                env.night(1, &[])["warnings"][0],
                "W-1 has code on sprag/landed that a person has asked to change, and a merge brings it as it is"
            );
            env.ok(&["answer", "W-1", "The last one"]);
        }
        env.git(&["worktree", "add", "-q", "--detach", "../look", "sprag/landed"]);
        let verified = env.at("../look").exits(1, &["verify", "--since", "main"]);
        assert_eq!(crate::verify::kinds(&verified, "error"), ["unfinished"]);
        env.git(&["worktree", "remove", "--force", "../look"]);

        env.exits(1, &["drop", "W-1", "--reason", "Unwanted"]);
        assert_eq!(env.ok(&["reject", "W-1", "--reason", "Unwanted"])["rejected"][0], "W-1");
        if is_at_desk {
            assert_eq!(env.git(&["show", "refs/dropped/sprag/W-1:src/W-1.sh"]), "echo W-1\n:");
            assert!(env.landed_file("docs/work/WORK-W-1-item-w-1.md").contains("The last one"));
        }
        env.ok(&["drop", "W-1", "--reason", "Unwanted"]);
        assert_eq!(outcomes(&env.night(0, &[])), [""; 0]);
        assert_eq!(env.git(&["diff", "HEAD", "sprag/landed", "--", "src"]), "");
    }
}

#[test]
fn an_item_that_was_amended_gets_a_session() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.night(0, &[]);
    env.git(&["merge", "-q", "sprag/landed"]);
    env.ok(&["amend", "W-1", "--reason", "Use printf"]);
    env.ok(&["release", "W-1"]);
    env.commit("Reopen");
    env.act("W-1", "echo printf > src/W-1.sh");
    assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 2"]);
    assert!(env.brief("W-1", 2).contains("Use printf"));
}

#[test]
fn a_second_attempt_is_not_merged_just_because_the_first_was() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.night(0, &[]);
    env.git(&["merge", "-q", "sprag/landed"]);
    env.ok(&["reject", "W-1", "--reason", "Wrong"]);
    env.night(0, &[]);
    comment(&env, "W-1", "Still wrong");
    env.exits(1, &["drop", "W-1", "--reason", "Unwanted"]);
}

#[test]
fn a_comment_on_code_that_is_not_written_yet_waits_for_that_code() {
    let env = with_feature();
    comment(&env, "W-1", "Use printf");
    assert_eq!(outcomes(&env.night(1, &[])), ["W-1 waiting 1"]);
    assert_eq!(env.ok(&["inbox"])["items"][0]["kind"], "approve");
    env.ok(&["approve", "W-1"]);
    env.night(1, &["--sessions", "2"]);
    assert!(env.brief("W-1", 2).contains("Use printf"));
    env.sprag(&["inbox"]).says("asks for a change (C-1)");
}

#[test]
fn a_feature_that_was_reopened_in_the_checkout_begins_afresh_when_it_is_rejected() {
    let env = with_feature();
    env.ok(&["grant", "1h"]);
    env.night(0, &[]);
    env.git(&["merge", "-q", "sprag/landed"]);
    comment(&env, "W-1", "One more line");
    env.act("W-1", "echo : >> src/greet.sh; sprag note W-1 Done --resolves C-1; sprag close --done --learned 'No more.'");
    env.night(0, &[]);
    env.ok(&["reject", "W-1", "--reason", "Unwanted"]);
    assert_eq!(
        env.git(&["diff", "main@{1}", "sprag/landed", "--", "src", "tests", "docs/plans"]),
        ""
    );
    assert_eq!(env.item("W-1")["node_history"].as_array().unwrap().len(), 1);
}

/// A feature that has landed, with its plan confirmed.
fn with_landed_feature() -> TestEnv {
    let env = with_feature();
    env.ok(&["grant", "1h"]);
    env.night(0, &[]);
    env.ok(&["approve", "W-1"]);
    env
}

#[test]
fn a_rejection_after_a_comment_in_the_checkout_merges_cleanly() {
    for is_committed in [false, true] {
        let env = with_landed_feature();
        env.git(&["merge", "-q", "sprag/landed"]);
        comment(&env, "W-1", "One more line");
        if is_committed {
            env.commit("a comment");
        }
        env.ok(&["reject", "W-1", "--reason", "Unwanted"]);
        env.ok(&["commit-backlog"]);
        env.git(&["merge", "-q", "sprag/landed"]);
        assert_eq!(env.place("W-1"), "backlog");
        assert!(!env.path("tests/name.sh").exists());
        assert!(env.read(&env.work_file("W-1")).contains("One more line"));
    }
}

#[test]
fn work_that_was_reopened_on_the_branch_closes_in_the_checkout_without_a_start() {
    let env = with_landed_feature();
    let base = env.git(&["rev-parse", "HEAD"]);
    comment(&env, "W-1", "Add a script");
    env.git(&["merge", "-q", "sprag/landed"]);
    env.write("src/more.sh", "true\n");
    env.ok(&["note", "W-1", "Added", "--resolves", "C-1"]);
    env.ok(&["close", "W-1", "--done"]);
    env.commit("one more script");
    let verified = env.ok(&["verify", "--since", &base, "--receipt"]);
    assert_eq!(verified["findings"], json!([]));
    let requests = &verified["receipt"]["items"][0]["requests"];
    assert_eq!(
        *requests,
        json!([{"text": "Add a script", "answer": "Added", "changed_nothing": false}])
    );
}

#[test]
fn work_that_only_the_runs_branch_has_takes_a_note_and_shows_in_a_dry_run() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.act("W-1", &format!("{CHORE}; sprag new Later -c maintenance --id W-2"));
    env.night(0, &["W-1"]);
    let note = json!({"action": "note", "id": "W-2", "kind": "decision", "text": "Keep it short"});
    Served::start(&env).perform(note);
    comment(&env, "W-1", "Use printf");
    assert_eq!(outcomes(&env.night(0, &["--dry-run"])), ["W-1 waiting 0", "W-2 waiting 0"]);
    env.night(0, &["W-2"]);
    assert!(env.brief("W-2", 1).contains("Keep it short"));
}

#[test]
fn an_amendment_that_was_parked_in_the_checkout_still_has_its_tests_in_a_run() {
    let env = with_feature();
    env.ok(&["grant", "1h"]);
    env.night(0, &[]);
    env.ok(&["approve", "W-1"]);
    env.git(&["merge", "-q", "sprag/landed"]);
    env.ok(&["amend", "W-1", "--reason", "A comment"]);
    env.write("src/greet.sh", env.read("src/greet.sh") + "# A comment.\n");
    env.ok(&["park", "W-1", "--question", "Sure?"]);
    env.ok(&["answer", "W-1", "Yes"]);
    env.ok(&["start", "W-1"]);
    env.ok(&["release", "W-1"]);
    let report = env.sprag(&["run", "--command", "true"]).expect(0).stdout;
    let not_taken = report.lines().find(|line| line.starts_with("Not taken")).unwrap();
    insta::assert_snapshot!(masked(not_taken), @"Not taken: open only in [TMP]/repo: W-1; commit it there, and run again");
    env.commit("amended");
    env.act("W-1", "true");
    assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 3"]);
}

#[test]
fn a_rejection_reopens_an_item_whose_first_commit_was_picked_after_a_comment() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.home("act", "echo \"echo $n\" > src/W-1.sh; sprag note W-1 Done --resolves C-1");
    env.night(0, &[]);
    comment(&env, "W-1", "More");
    let later = env.with_var("GIT_COMMITTER_DATE", "2099-01-01T00:00:00Z");
    later.git(&["cherry-pick", "sprag/landed~"]);
    env.night(0, &[]);
    env.ok(&["reject", "W-1", "--reason", "No"]);
    assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 3"]);
}

#[test]
fn an_amendment_that_changed_nothing_is_not_said_to_stay() {
    let env = TestEnv::with_backlog(&["W-1", "W-2"]);
    env.write("src/both.txt", "a\n\n\n\nb\n");
    env.commit("shared");
    env.act("W-1", "sed -i s/a/A/ src/both.txt");
    env.act("W-2", "sed -i s/b/B/ src/both.txt");
    env.night(0, &[]);
    env.git(&["merge", "-q", "sprag/landed"]);
    env.ok(&["amend", "W-1", "--reason", "Hmm"]);
    env.ok(&["close", "W-1"]);
    env.commit("As it was");
    let said = env.sprag(&["reject", "W-1", "--reason", "No"]).expect(0).stderr;
    insta::assert_snapshot!(said, @"warning: your checkout keeps any of that code until you run `git merge sprag/landed`");
    assert_eq!(env.landed_file("src/both.txt"), "a\n\n\n\nB");
}

#[test]
fn what_was_done_for_a_comment_that_is_withdrawn_does_not_land() {
    for ending in ["true", "sprag ask W-1 'Like this?'", "sprag park W-1 --question 'Like this?'"] {
        let env = TestEnv::with_backlog(&["W-1"]);
        env.night(0, &[]);
        comment(&env, "W-1", "Say more");
        env.act("W-1", &format!("echo 'echo more' > src/more.sh; {ending}"));
        env.night(1, &[]);
        Served::start(&env).perform(json!({"action": "withdraw", "id": "W-1", "entry": "C-1"}));
        env.act("W-1", "touch \"$HOME/asked-again\"");
        env.sprag(&["run", "--command", super::AGENT])
            .expect(0)
            .says("kept as refs/dropped/sprag/W-1");
        assert!(!env.outside("home/asked-again").exists(), "{ending}");
        assert_eq!(env.landed_file("src/W-1.sh"), "echo W-1");
        assert!(!env.git(&["diff", "main", "sprag/landed"]).contains("echo more"), "{ending}");
        assert!(env.git(&["diff", "main", "refs/dropped/sprag/W-1"]).contains("echo more"));
        assert_eq!(env.ok(&["inbox"])["total"], 0);
    }
}

#[test]
fn a_reopened_feature_keeps_its_landed_work_when_the_branch_moves_on_meanwhile() {
    let env = with_feature();
    env.ok(&["grant", "1h"]);
    env.night(0, &[]);
    env.ok(&["approve", "W-1"]);
    comment(&env, "W-1", "Say why");
    env.act("W-1", "echo 'A note.' > why.md; sprag ask W-1 'Enough?'");
    env.add("W-2", &["--category", "maintenance"]);
    assert_eq!(outcomes(&env.night(1, &[])), ["W-1 waiting 3", "W-2 landed 1"]);
    env.ok(&["answer", "W-1", "Yes"]);
    env.act(
        "W-1",
        "sprag note W-1 Done --resolves C-1; sprag next; sprag close --done --learned Why.",
    );
    assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 4"]);
    let work_file = env.landed_file(&env.work_file("W-1"));
    assert!(work_file.contains("src/greet.sh: ") && work_file.contains("why.md: "), "{work_file}");
}
