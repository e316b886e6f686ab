//! What a person decides about an item that a run has, and what only a person can decide.

use super::{CHORE, outcomes, report_of};
use crate::env::TestEnv;

const DESK: &str = "../repo.sprag-run/W-1";

#[test]
fn a_box_that_no_agent_can_prove_waits_for_a_person_whose_correction_outlives_a_rejection() {
    let env = TestEnv::with_backlog(&[]);
    env.ok(&["config", "test", "true"]);
    env.add("W-1", &["--category", "maintenance", "--accept", "It is there (test: is_there)"]);
    env.commit("backlog");
    let report = env.night(1, &[]);
    assert_eq!(outcomes(&report), ["W-1 waiting 1"]);
    assert_eq!(env.ok(&["inbox"])["items"][0]["kind"], "question");

    let file = format!("{DESK}/docs/work/WORK-W-1-item-w-1.md");
    env.edit(&file, "It is there (test: is_there)", "It is there (run: `ls src/W-1.sh`)");
    env.ok(&["waive", "W-1", "boxes-kept", "--reason", "No names here"]);
    env.ok(&["answer", "W-1", "Keep it short"]);
    assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 2"]);

    env.ok(&["reject", "W-1", "--reason", "Wrong"]);
    assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 3"]);
    let brief = env.brief("W-1", 3);
    assert!(brief.contains("- [ ] It is there (run: `ls src/W-1.sh`)"), "{brief}");
    assert!(brief.contains("Keep it short"), "{brief}");
}

#[test]
fn the_checkout_knows_of_a_rejection_before_it_is_merged() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.night(0, &[]);
    env.git(&["merge", "-q", "sprag/landed"]);
    env.ok(&["reject", "W-1", "--reason", "Wrong"]);
    assert_eq!(env.ok(&["list"])["items"][0]["id"], "W-1");
    assert_eq!(env.ok(&["status"])["open_elsewhere"]["items"][0]["id"], "W-1");
    assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 2"]);
    assert_eq!(env.ok(&["list"])["total"], 0);
}

#[test]
fn status_shows_a_rejected_item_whose_work_was_never_merged() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.night(0, &[]);
    env.ok(&["reject", "W-1", "--reason", "Wrong"]);
    assert_eq!(env.ok(&["status"])["open_elsewhere"]["items"][0]["id"], "W-1");
}

#[test]
fn a_drop_stops_the_session_that_is_at_work() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.act("W-1", &format!("{CHORE}; touch \"$HOME/begun\"; sleep 100"));
    let run = env.begin_night(&[]);
    env.wait_for("begun");
    env.ok(&["drop", "W-1", "--reason", "Unwanted"]);
    assert_eq!(outcomes(&report_of(run)), [""; 0]);
    assert!(env.landed_file("docs/work/WORK-W-1-item-w-1.md").contains("status: archived"));
    assert_eq!(env.git(&["show", "refs/dropped/sprag/W-1:src/W-1.sh"]), "echo W-1");
}

#[test]
fn a_drop_holds_for_an_item_that_was_waiting_for_its_blocker() {
    let env = TestEnv::with_backlog(&["W-1", "W-2"]);
    env.act("W-2", &format!("{CHORE}; [ $n != 1 ] || sprag ask W-2 Why?"));
    env.night(1, &["W-2"]);
    env.ok(&["answer", "W-2", "Because"]);
    env.ok(&["link", "W-2", "--blocked-by", "W-1"]);
    env.night(1, &["W-2"]);
    env.ok(&["drop", "W-2", "--reason", "Unwanted"]);
    assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 1"]);
    assert!(env.landed_file("docs/work/WORK-W-2-item-w-2.md").contains("Unwanted"));
    assert_eq!(env.git(&["show", "refs/dropped/sprag/W-2:src/W-2.sh"]), "echo W-2");
}

#[test]
fn a_drop_says_where_the_code_of_a_parked_item_is() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.act("W-1", &format!("{CHORE}; sprag park --question Why?"));
    env.night(1, &[]);
    env.ok(&["drop", "W-1", "--reason", "Unwanted"]);
    insta::assert_snapshot!(env.night(0, &[])["set_aside"][0].as_str().unwrap(), @"W-1 was dropped; what was done on it is kept as refs/dropped/sprag/W-1 (its parked code is in docs/investigations/PARKED-W-1.diff there)");
    let diff = env.git(&["show", "refs/dropped/sprag/W-1:docs/investigations/PARKED-W-1.diff"]);
    assert!(diff.contains("+echo W-1"), "{diff}");
}

#[test]
fn a_drop_names_the_items_that_leave_with_it() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.act("W-1", "sprag new Later --id W-2; sprag ask W-1 Why?");
    env.night(1, &[]);
    env.ok(&["drop", "W-1", "--reason", "Unwanted"]);
    insta::assert_snapshot!(env.night(0, &[])["set_aside"][0].as_str().unwrap(), @"W-1 was dropped; what was done on it is kept as refs/dropped/sprag/W-1, with the items that were filed there: W-2");
}

#[test]
fn an_epics_question_about_a_dropped_child_lapses_when_that_is_back() {
    let env = super::people::with_epic();
    env.night(1, &[]);
    env.ok(&["approve", "E-1"]);
    env.night(1, &["--limit", "1"]);
    let child = env.ids(&["list", "--parent", "E-1"]).pop().unwrap();
    env.ok(&["drop", &child, "--reason", "Too hard"]);
    env.night(1, &[]);
    assert_eq!(env.ok(&["inbox"])["items"][0]["id"], "E-1");
    env.ok(&["amend", &child, "--reason", "Wanted after all"]);
    assert_eq!(env.ok(&["inbox"])["total"], 0);
    env.night(0, &[]);
    assert_eq!(env.item("E-1")["status"], "complete");
}

#[test]
fn an_epic_whose_child_is_dropped_asks_what_becomes_of_its_box() {
    let env = super::people::with_epic();
    env.home("act", &format!(
        "if grep -q '(Second)' \"$HOME/brief-$SPRAG_ITEM-$n\"; then sprag drop $SPRAG_ITEM --reason Hard; else {CHORE}; fi"
    ));
    env.night(1, &[]);
    env.ok(&["approve", "E-1"]);
    env.night(1, &[]);
    let parked = &env.ok(&["inbox"])["items"][0];
    assert!(parked["message"].as_str().unwrap().starts_with("Its agent would drop it: Hard."));
    let child = parked["id"].as_str().unwrap();
    env.ok(&["drop", child, "--reason", "Too hard"]);
    assert_eq!(outcomes(&env.night(1, &[])), ["E-1 waiting 1"]);
    let asked = env.ok(&["inbox"])["items"][0]["message"].as_str().unwrap().replace(child, "ID");
    insta::assert_snapshot!(asked, @"ID was dropped, and a box of E-1 needs it. Should that box go, or what should meet it instead? An agent then revises the breakdown, for your approval.");

    env.act("E-1", r#"sed -i 's/Both are there (child: 1, 2)/One is there (child: 1)/' $(grep -rl '^## Out of Scope' docs)
        sprag close --done --learned 'One is enough.'"#);
    env.ok(&["answer", "E-1", "One is enough"]);
    assert_eq!(outcomes(&env.night(1, &[])), ["E-1 waiting 2"]);
    assert_eq!(env.ok(&["inbox"])["items"][0]["kind"], "approve");
    assert_eq!(env.ok(&["list"])["items"][0]["status"], "active");
    env.ok(&["approve", "E-1"]);
    env.act("E-1", "sprag close --done --learned 'One is enough.'");
    env.night(0, &[]);
    assert_eq!(env.landed().last().unwrap(), "E-1");
}

/// An epic whose children are on the run's branch, and not begun.
fn with_children_filed() -> TestEnv {
    let env = super::people::with_epic();
    env.night(1, &[]);
    env.ok(&["approve", "E-1"]);
    env.night(1, &["--limit", "1"]);
    env
}

#[test]
fn the_approval_of_a_revised_breakdown_warns_of_no_further_one() {
    let env = with_children_filed();
    env.git(&["merge", "-q", "sprag/landed"]);
    env.act("E-1", "sed -i 's/All else/Anything else/' docs/plans/BREAKDOWN*");
    env.night(1, &[]);
    let approved = env.at("../repo.sprag-run/E-1").ok(&["approve", "E-1"]);
    assert!(approved["approved"][0].as_str().unwrap().contains("BREAKDOWN"));
    assert!(!approved["warnings"].to_string().contains("needs approval again"), "{approved}");
}

#[test]
fn a_person_changes_a_child_without_merging_it_first() {
    let env = with_children_filed();
    let child = env.ids(&["list"]).into_iter().find(|id| id != "E-1").unwrap();
    env.ok(&["set", &child, "priority=low"]);
    env.ok(&["note", &child, "Keep it short"]);
    env.night(0, &[]);
    assert_eq!(env.item(&child)["priority"], "low");
    assert!(env.brief(&child, 1).contains("Keep it short"));
}

#[test]
fn the_children_of_a_dropped_epic_wait_for_a_person() {
    let env = with_children_filed();
    let dropped = env.ok(&["drop", "E-1", "--reason", "Unwanted"]);
    assert_eq!(dropped["warnings"].as_array().unwrap().len(), 2, "{dropped}");
    let report = env.night(0, &[]);
    assert_eq!(env.landed(), [""; 0], "{report}");
    assert_eq!(env.ids(&["ready"]), [""; 0]);
    let asked = &env.ok(&["inbox"])["items"][0];
    let words = asked["message"].as_str().unwrap().replace(asked["id"].as_str().unwrap(), "ID");
    insta::assert_snapshot!(words, @"ID is part of E-1, which was dropped. Answer to keep it, or end it with `sprag drop ID --reason R`.");
}

#[test]
fn an_epic_that_is_dropped_and_taken_up_again_keeps_its_children() {
    let env = with_children_filed();
    env.ok(&["drop", "E-1", "--reason", "Unwanted"]);
    for asked in env.ok(&["inbox"])["items"].as_array().unwrap() {
        assert!(!asked.to_string().contains("git switch"), "{asked}");
        env.ok(&["answer", asked["id"].as_str().unwrap(), "Keep it"]);
    }
    assert_eq!(env.ok(&["inbox"])["items"], serde_json::json!([]));
    env.git(&["merge", "-q", "sprag/landed"]);
    env.ok(&["amend", "E-1", "--reason", "Wanted after all"]);
    env.night(1, &[]);
    env.ok(&["approve", "E-1"]);
    env.night(0, &[]);
    assert_eq!(env.landed().len(), 3);
}

#[test]
fn an_agent_cannot_settle_a_question_with_a_note() {
    let env = TestEnv::with_backlog(&["W-1"]);
    let settle = "sprag note W-1 Yes --resolves q1; sprag note W-1 Moot --invalidates Q-1";
    env.act("W-1", &format!("{CHORE}; sprag ask W-1 'Right?'; {settle}"));
    assert_eq!(outcomes(&env.night(1, &[])), ["W-1 waiting 1"]);
    assert_eq!(env.ok(&["inbox"])["items"][0]["message"], "Right?");
}

#[test]
fn an_agent_moves_no_item_but_its_own() {
    let env = TestEnv::with_backlog(&["W-1", "W-2"]);
    let other = "sprag close W-1; sprag start W-2 2> \"$HOME/refusal\"; sprag close W-2";
    env.act("W-1", &format!("{CHORE}; {other}"));
    assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 1", "W-2 landed 1"]);
    assert_eq!(env.landed_file("src/W-2.sh"), "echo W-2");
    insta::assert_snapshot!(env.read("../home/refusal"), @r"
    error: this session is for W-1 alone
    hint: leave W-2 to the run, which gives it a session of its own
    ");
}

#[test]
fn work_that_would_pass_the_gate_still_gets_a_session_for_an_answer() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.act("W-1", "echo \"echo $n\" > src/a.sh; [ $n = 2 ] || sprag ask W-1 'Is one right?'");
    env.night(1, &[]);
    env.ok(&["answer", "W-1", "No, two"]);
    assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 2"]);
    assert_eq!(env.landed_file("src/a.sh"), "echo 2");
}

#[test]
fn a_box_that_is_corrected_in_the_checkout_costs_no_session_before_it_is_waived() {
    let env = TestEnv::with_backlog(&[]);
    env.add("W-1", &["--category", "maintenance", "--accept", "It is there (run: `ls nowhere`)"]);
    env.commit("backlog");
    env.act("W-1", &format!("{CHORE}; [ $n != 1 ] || sprag ask W-1 'Is the box right?'"));
    env.night(1, &[]);
    let file = "docs/work/WORK-W-1-item-w-1.md";
    env.edit(file, "It is there (run: `ls nowhere`)", "It is there (run: `ls src`)");
    env.ok(&["answer", "W-1", "It is now"]);
    assert_eq!(outcomes(&env.night(1, &[])), ["W-1 waiting 1"]);
    env.ok(&["waive", "W-1", "boxes-kept", "--reason", "A slip"]);
    env.ok(&["answer", "W-1", "Waived"]);
    assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 2"]);
}

#[test]
fn what_an_item_has_come_to_ask_for_outlives_a_rejection() {
    let env = TestEnv::with_backlog(&[]);
    env.add("W-1", &["--category", "maintenance", "--body", "First wish"]);
    env.commit("backlog");
    env.act("W-1", &format!("{CHORE}; [ $n != 1 ] || sprag ask W-1 'Which?'"));
    env.night(1, &[]);
    let work = env.work_file("W-1");
    let boxes = "Second wish\n\n## Acceptance\n\n- [ ] It is there (run: `ls src/W-1.sh`)";
    env.edit(&format!("{DESK}/{work}"), "First wish", boxes);
    env.at(DESK).ok(&["set", "W-1", "priority=high", "team=core", "labels+=late"]);
    env.ok(&["answer", "W-1", "This"]);
    env.night(0, &[]);

    let warning = "the text of W-1 was edited during that attempt";
    env.sprag(&["reject", "W-1", "--reason", "Wrong"]).expect(0).says(warning);
    let kept = env.landed_file(&work);
    for line in ["priority: high", "team: core", "labels: [late]", "owner: null"] {
        assert!(kept.contains(line), "{kept}");
    }
    assert!(kept.trim_end().ends_with(boxes), "{kept}");
    assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 3"]);
    let again = env.sprag(&["reject", "W-1", "--reason", "Wrong"]).expect(0);
    assert!(!again.stderr.contains(warning));
}

#[test]
fn a_dropped_item_that_is_reopened_in_the_checkout_is_taken_by_the_next_run() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.ok(&["start", "W-1"]);
    env.ok(&["drop", "W-1", "--reason", "No"]);
    env.commit("dropped");
    insta::assert_snapshot!(env.sprag(&["set", "W-1", "status=active"]).refusal(1), @"
    error: `set` cannot change `status`
    hint: to reopen it, run `sprag amend W-1 --reason R`
    ");
    env.sprag(&["amend", "W-1", "--reason", "Yes"]).expect(0).says("archived -> backlog");
    assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 1"]);
}

#[test]
fn an_item_that_is_sent_back_no_longer_waits_on_its_question() {
    for stop in ["ask W-1", "park W-1 --question"] {
        let env = TestEnv::with_backlog(&["W-1"]);
        let answer = format!("{CHORE}; sprag note W-1 Done --resolves C-1");
        env.act("W-1", &format!("if [ $n = 1 ]; then sprag {stop} 'Which?'; else {answer}; fi"));
        env.night(1, &[]);
        env.ok(&["reject", "W-1", "--reason", "The short way"]);
        assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 2"], "{stop}");
    }
}

#[test]
fn a_run_goes_on_with_neither_a_deferred_item_nor_a_dropped_one() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.act("W-1", &format!("{CHORE}; [ $n != 1 ] || sprag ask W-1 'Which?'"));
    env.night(1, &[]);
    env.ok(&["answer", "W-1", "This"]);
    env.at(DESK).ok(&["set", "W-1", "status=deferred"]);
    assert_eq!(outcomes(&env.night(1, &[])), ["W-1 waiting 1"]);
    env.ok(&["drop", "W-1", "--reason", "No"]);
    assert_eq!(outcomes(&env.night(0, &["--dry-run"])), [""; 0]);
}

#[test]
fn what_an_agent_puts_off_or_asks_reaches_the_inbox_and_goes_on_once_it_is_sent_back() {
    for (first, asked) in [
        ("sprag set W-1 status=deferred", "It was deferred in the run's worktree."),
        ("sprag ask W-1 'Which year?'; sprag close W-1", "Which year?"),
    ] {
        let env = TestEnv::with_backlog(&["W-1"]);
        env.act(
            "W-1",
            &format!(
                "{CHORE}; if [ $n = 1 ]; then {first}; else sprag note W-1 Done --resolves C-1; fi"
            ),
        );
        assert_eq!(outcomes(&env.night(1, &[])), ["W-1 waiting 1"]);
        assert!(env.ok(&["inbox"])["items"][0]["message"].as_str().unwrap().starts_with(asked));
        env.ok(&["reject", "W-1", "--reason", "Do it"]);
        assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 2"]);
    }
}

#[test]
fn an_item_that_a_person_defers_in_the_checkout_asks_nothing() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.act("W-1", &format!("{CHORE}; [ $n != 1 ] || sprag ask W-1 'Which?'"));
    env.night(1, &[]);
    env.ok(&["answer", "W-1", "This"]);
    env.ok(&["set", "W-1", "status=deferred"]);
    assert_eq!(outcomes(&env.night(1, &[])), ["W-1 waiting 1"]);
    assert_eq!(env.ok(&["inbox"])["total"], 0);
    env.ok(&["set", "W-1", "status=active"]);
    assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 2"]);
}

#[test]
fn an_item_that_is_marked_complete_by_hand_goes_through_its_gate() {
    let env = TestEnv::with_backlog(&["W-1"]);
    let by_hand = "sed -i 's/^status: active/status: complete/' docs/work/*";
    env.act("W-1", &format!("if [ $n = 1 ]; then echo false > src/greet.sh; else git checkout src; {CHORE}; fi; {by_hand}"));
    assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 2"]);
    assert!(env.brief("W-1", 2).contains("by hand, which closes nothing"));
}

#[test]
fn a_drop_that_has_landed_is_taken_back_without_a_merge() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.night(0, &[]);
    env.ok(&["reject", "W-1", "--reason", "No"]);
    env.ok(&["drop", "W-1", "--reason", "No"]);
    insta::assert_snapshot!(env.agent().sprag(&["amend", "W-1"]).refusal(1), @"
    error: W-1 was dropped on branch sprag/landed, which is not merged here
    hint: run `sprag commit-backlog && git merge sprag/landed` first
    ");
    insta::assert_snapshot!(env.sprag(&["amend", "W-1", "--reason", "Yes"]).refusal(0), @"W-1: archived -> backlog");
    assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 2"]);
}

#[test]
fn a_parked_item_names_its_real_obstacle_and_the_budget_to_raise() {
    let env = TestEnv::with_backlog(&[]);
    env.add("W-1", &["--accept", "It is there (run: `ls zebra`)"]);
    env.add("W-2", &["--parent", "W-1"]);
    env.ok(&["set", "W-2", "category=maintenance"]);
    env.commit("backlog");
    env.act("W-1", "sprag close W-1 --done --learned 'Children do the work.'");
    env.night(1, &["--sessions", "2"]);
    let parked = &env.ok(&["inbox"])["items"][0];
    assert!(parked["message"].as_str().unwrap().contains("ls zebra"), "{parked}");
    assert_eq!(parked["command"], "sprag run --sessions N");
}

#[test]
fn an_agents_drop_reaches_the_inbox_whatever_else_has_happened() {
    for before in
        ["sprag new Later --id W-2 --parent W-1", "git clean -qfdX", "rm -r \"$SPRAG_STATE/spare\""]
    {
        let env = TestEnv::with_backlog(&["W-1"]);
        env.act("W-1", &format!("{before}; sprag drop W-1 --reason 'Too hard'"));
        env.night(1, &[]);
        let asked = &env.ok(&["inbox"])["items"][0]["message"];
        assert_eq!(
            asked,
            "Its agent would drop it: Too hard. Any answer keeps it, and `sprag drop W-1 --reason R` ends it.",
            "{before}"
        );
    }
}

#[test]
fn a_category_that_is_changed_in_the_checkout_changes_the_gates_of_an_item_that_waits() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.act("W-1", &format!("if [ $n = 1 ]; then sprag ask W-1 'Which?'; else {CHORE}; fi"));
    env.night(1, &[]);
    env.ok(&["set", "W-1", "category=bugfix"]);
    env.ok(&["answer", "W-1", "It is a bug"]);
    assert_eq!(outcomes(&env.night(1, &["--sessions", "2"])), ["W-1 parked 2"]);
    assert!(env.brief("W-1", 2).contains("is in implement:tests"));
    env.sprag(&["inbox"]).says("/repo.sprag-run/W-1/docs/investigations/PARKED-W-1.diff");
}

#[test]
fn an_approval_is_not_withdrawn_in_an_older_copy() {
    let env = super::people::with_feature();
    env.night(1, &[]);
    env.ok(&["approve", "W-1"]);
    let withdrawn = env.sprag(&["enter", "W-1", "plan", "--reason", "Too soon", "--unapprove"]);
    insta::assert_snapshot!(withdrawn.refusal(1), @"
    error: W-1 is held by sprag-run in [TMP]/repo.sprag-run/W-1
    hint: to send it back, run `sprag reject W-1 --reason R`; to work on it yourself, `sprag start W-1 --take`
    ");
}

#[test]
fn a_question_in_the_checkout_lapses_when_the_item_is_dropped_in_the_run() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.act("W-1", &format!("{CHORE}; sprag ask W-1 'Which?'"));
    env.night(1, &[]);
    env.ok(&["ask", "W-1", "Is it wanted?"]);
    assert_eq!(env.ok(&["inbox"])["total"], 2);
    env.ok(&["drop", "W-1", "--reason", "No"]);
    assert_eq!(env.ok(&["inbox"])["total"], 0);
}

#[test]
fn a_proof_that_is_replaced_all_through_the_work_file_is_put_back() {
    let env = TestEnv::with_backlog(&[]);
    env.add("W-1", &["--category", "maintenance", "--accept", "It is there (run: `ls src/zork`)"]);
    env.commit("backlog");
    let lazy = format!("{CHORE}; sed -i s/zork/W-1.sh/g docs/work/*; sprag close");
    env.act("W-1", &format!("if [ $n = 1 ]; then {lazy}; else echo a > src/zork; fi"));
    assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 2"]);
    assert_eq!(env.landed_file("src/zork"), "a");
}

#[test]
fn a_waiting_parent_sees_the_child_that_was_filed_to_mend_it() {
    let env = TestEnv::with_backlog(&[]);
    let proof = "It is there (run: `ls src/W-3.sh`)";
    env.add("W-1", &["--category", "maintenance", "--accept", proof]);
    env.add("W-2", &["--category", "maintenance", "--parent", "W-1"]);
    env.commit("backlog");
    env.act("W-1", "true");
    assert_eq!(outcomes(&env.night(1, &["--sessions", "1"])), ["W-1 parked 1", "W-2 landed 1"]);
    env.add("W-3", &["--category", "maintenance", "--parent", "W-1"]);
    env.night(0, &["W-3"]);
    env.night(0, &["--sessions", "2"]);
    assert_eq!(env.landed(), ["W-2", "W-3", "W-1"]);
}

#[test]
fn a_parked_item_that_is_dropped_and_reopened_starts_afresh() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.act("W-1", &format!("{CHORE}; [ $n != 1 ] || sprag park W-1 --question 'Which?'"));
    env.night(1, &[]);
    env.ok(&["drop", "W-1", "--reason", "No"]);
    env.night(0, &[]);
    env.git(&["merge", "-q", "sprag/landed"]);
    env.ok(&["amend", "W-1", "--reason", "Yes"]);
    assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 2"]);
}

#[test]
fn an_item_whose_blocker_was_rejected_gets_no_session_before_it() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.add("W-2", &["--category", "maintenance", "--blocked-by", "W-1"]);
    env.act("W-2", &format!("{CHORE}; [ $n != 1 ] || sprag ask W-2 'Which?'"));
    env.night(1, &[]);
    env.ok(&["answer", "W-2", "This"]);
    env.ok(&["reject", "W-1", "--reason", "Wrong"]);
    assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 2", "W-2 landed 2"]);
}

#[test]
fn an_item_that_waits_goes_on_when_a_person_undoes_their_deferral() {
    for place in [".", "../repo.sprag-run/W-1"] {
        let env = super::people::with_feature();
        env.night(1, &[]);
        env.ok(&["-C", place, "set", "W-1", "status=deferred"]);
        env.sprag(&["run", "--command", super::AGENT]);
        env.ok(&["-C", place, "set", "W-1", "status=active"]);
        env.ok(&["approve", "W-1"]);
        assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 2"]);
    }
}

#[test]
fn the_receipt_has_each_question_with_its_answer() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.act("W-1", &format!("{CHORE}; if [ $n = 1 ]; then sprag ask W-1 'Is half enough?'; fi"));
    env.git(&["tag", "base"]);
    env.night(1, &[]);
    env.ok(&["answer", "W-1", "No"]);
    env.night(0, &[]);
    env.git(&["merge", "-q", "sprag/landed"]);
    let receipt = env.sprag(&["verify", "--since", "base", "--receipt"]).expect(0).stdout;
    let line = receipt.lines().find(|line| line.contains("Question")).unwrap();
    insta::assert_snapshot!(line, @"- Question: Is half enough? **tester answered:** No");
}

#[test]
fn a_drop_that_is_undone_before_the_next_run_sets_the_old_code_aside() {
    let env = TestEnv::with_backlog(&["W-1"]);
    let first = "echo true > src/old.sh; echo 'sh src/old.sh' > tests/old.sh; sprag ask W-1 Why";
    env.act("W-1", &format!("if [ $n = 1 ]; then {first}; else {CHORE}; fi"));
    env.night(1, &[]);
    env.ok(&["drop", "W-1", "--reason", "Wrong"]);
    let said = env.sprag(&["amend", "W-1", "--reason", "Again"]).expect(0).stderr;
    insta::assert_snapshot!(said, @"warning: its older code here makes way, and is kept in docs/investigations/OLDER-W-1.diff");
    assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 2"]);
    let files = env.git(&["diff", "--name-only", "main", "sprag/landed"]);
    insta::assert_snapshot!(files, @"
    docs/investigations/OLDER-W-1.diff
    docs/work/WORK-W-1-item-w-1.md
    project-brain/tasks/TASK-W-1.md
    src/W-1.sh
    ");
    assert!(env.landed_file(&env.work_file("W-1")).contains("by: sprag\n"));
}

#[test]
fn the_report_names_a_waiver() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.act("W-1", "echo 'echo Bye' > src/greet.sh; if [ $n = 1 ]; then sprag ask W-1 Why; fi");
    env.night(1, &[]);
    env.ok(&["answer", "W-1", "Because"]);
    env.ok(&["waive", "W-1", "tests-pass", "--reason", "Meh"]);
    assert_eq!(env.night(0, &[])["items"][0]["waived"], serde_json::json!(["tests-pass"]));
}

#[test]
fn an_epic_that_a_person_sends_back_gets_a_session_that_hears_why() {
    let ways: [&[&[&str]]; 3] = [
        &[&["amend", "E-1", "--reason", "Add a third"]],
        &[
            &["reject", "E-1", "--reason", "No"],
            &["enter", "E-1", "breakdown", "--reason", "Add a third"],
        ],
        &[
            &["reject", "E-1", "--reason", "No"],
            &["enter", "E-1", "breakdown", "--reason", "Add a third", "--unapprove"],
        ],
    ];
    for commands in ways {
        let env = with_children_filed();
        env.night(0, &[]);
        for command in commands {
            env.git(&["merge", "-q", "sprag/landed"]);
            env.ok(command);
        }
        env.ok(&["release", "E-1"]);
        env.act("E-1", "cp \"$HOME/brief-E-1-$n\" \"$HOME/heard\"; sprag ask E-1 'Which third?'");
        assert!(
            outcomes(&env.night(1, &[])).iter().all(|it| !it.contains("landed")),
            "{commands:?}"
        );
        let heard = std::fs::read_to_string(env.outside("home/heard")).unwrap();
        assert!(heard.contains("no session has seen to that: Add a third"), "{heard}");
    }
}
