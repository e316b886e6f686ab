//! Approvals, a plan's terms, and a person's confirmation.

use super::{gated_by, started_on, verdict};
use crate::env::TestEnv;

const APPROVED_BY_FIELD: &str = "  plan:
    scaffold: [{type: plan}]
    exit_criteria: [{field: status, value: approved}]
  done:
";

#[test]
fn a_plans_terms_lapse_with_its_approval() {
    let env = TestEnv::project();
    env.item_in_tests("W-1");
    assert_eq!(env.refused(&["check"]), ["tests-fail"]);
    let plan = env.document("W-1", "plan");
    env.edit(&plan, "status: approved\n", "status: approved\ntests_first: false\n");
    assert_eq!(env.refused(&["check"]), ["tests-fail", "plan-approved"]);
}

#[test]
fn the_approver_is_told_the_plans_terms_and_no_others() {
    let env = TestEnv::project();
    env.add("W-1", &["--start"]);
    let plan = env.write_plan("W-1");
    let said = env.sprag(&["approve", "W-1"]).expect(0).stdout;
    assert!(!said.contains("may change") && !said.contains("no failing run"), "{said}");
    env.edit(&plan, "\ntitle:", "\nfiles: [src/a.sh]\ntests_first: false\ntitle:");
    env.sprag(&["approve", "W-1"]).says("only src/a.sh may change").says("no failing run");
    env.ok(&["next"]);
    env.ok(&["next"]);
    env.claude().tries_write("src/b.sh", "").denies("may edit only src/a.sh, tests");
}

#[test]
fn a_status_that_stands_for_approval_is_bound_to_the_approved_text() {
    let env = started_on(APPROVED_BY_FIELD);
    let plan = env.document("W-1", "plan");
    insta::assert_snapshot!(env.agent().held(), @"
    error: W-1 cannot leave plan:
    - docs/plans/PLAN-W-1-item-w-1.md:5: `status` is draft, and must be approved [status-approved]
    hint: ask the user to review it and run `sprag approve W-1`; then run `sprag close W-1`
    ");
    env.edit(&plan, "status: draft", "status: complete");
    insta::assert_snapshot!(env.held(), @"
    error: W-1 cannot leave plan:
    - docs/plans/PLAN-W-1-item-w-1.md:5: `status` is complete, and must be approved [status-approved]
    hint: run `sprag approve W-1`; then run `sprag close W-1`
    ");
    env.ok(&["approve", "W-1"]);
    env.ok(&["next"]);
    env.fill(&plan, "Detailed Design", "Another way.");
    insta::assert_snapshot!(env.held(), @"
    error: W-1 cannot leave done:
    - docs/plans/PLAN-W-1-item-w-1.md:5: the plan changed after tester approved it [status-approved]
    hint: run `sprag approve W-1`; then run `sprag close W-1`
    ");
}

#[test]
fn the_inbox_shows_how_a_plan_has_changed_since_its_approval() {
    let env = TestEnv::project();
    env.add("W-1", &["--start"]);
    let plan = env.write_plan("W-1");
    env.write(&plan, env.read(&plan) + "\n- [ ] kept\n- [ ] hard\n");
    env.ok(&["approve", "W-1"]);
    env.edit(&plan, "- [ ] kept\n- [ ] hard", "- [x] kept\n- [ ] easy");
    insta::assert_snapshot!(env.sprag(&["inbox"]).stdout, @"
    approve W-1 Item W-1: the plan changed after tester approved it
        - - [ ] hard
        + - [ ] easy
      read docs/plans/PLAN-W-1-item-w-1.md
      sprag approve W-1
    ");
}

#[test]
fn closing_takes_a_plan_past_approved_but_not_back_to_draft() {
    let env = started_on(APPROVED_BY_FIELD);
    let plan = env.document("W-1", "plan");
    env.ok(&["approve", "W-1"]);
    env.ok(&["close"]);
    assert!(env.read(&plan).contains("status: complete"));
    env.commit("work");
    env.ok(&["verify", "--since", "HEAD~"]);
    env.edit(&plan, "status: complete", "status: draft");
    env.commit("draft");
    env.exits(1, &["verify", "--since", "HEAD~2"]);
}

#[test]
fn only_the_status_field_stands_for_approval() {
    let env = started_on(&APPROVED_BY_FIELD.replace("status", "review"));
    assert!(verdict(&env, "review-approved")["fix"].is_null());
    assert_ne!(env.sprag(&["approve", "W-1"]).code, 0);
    env.edit(&env.document("W-1", "plan"), "status: draft", "review: approved");
    env.agent().ok(&["check"]);
}

#[test]
fn whoever_may_approve_is_told_to() {
    let env = TestEnv::project();
    env.add("W-1", &["--start"]);
    let asks = |env: &TestEnv| verdict(env, "plan-approved")["fix"].to_string().contains("ask the");
    assert!(asks(&env.agent()) && !asks(&env));
    env.ok(&["grant", "1h"]);
    assert!(!asks(&env.agent()));
}

#[test]
fn a_confirmation_is_due_after_code_and_at_the_end_and_outlasts_prose() {
    let env = started_on(
        "  plan:
    scaffold: [{type: plan}]
    exit_criteria: [{approval: plan}]
  work:
    edit: [code]
  review:
  done:
",
    );
    env.edit(&env.document("W-1", "plan"), "\ntitle:", "\nconfirm: it looks right\ntitle:");
    env.ok(&["approve", "W-1"]);
    env.ok(&["next"]);
    env.write("src/a.sh", "one\n");
    env.ok(&["approve", "W-1"]);
    env.write("README.md", "Prose.\n");
    env.ok(&["next"]);
    env.write("src/a.sh", "two\n");
    env.ok(&["next"]);
    assert_eq!(env.refused(&["close"]), ["confirmed"]);
    env.ok(&["approve", "W-1"]);
    env.ok(&["close"]);
    env.write("src/a.sh", "three\n");
    assert!(!env.attested().contains("the code changed after a person confirmed"));
}

#[test]
fn a_record_in_the_visit_in_force_does_not_vouch_for_an_agents_status() {
    let env = started_on(APPROVED_BY_FIELD);
    env.edit(&env.document("W-1", "plan"), "status: draft", "status: approved");
    env.edit(&env.work_file("W-1"), "- node: plan\n", "- node: plan\n    gate: {passed: true}\n");
    insta::assert_snapshot!(env.agent().held(), @"
    error: W-1 cannot leave plan:
    - docs/plans/PLAN-W-1-item-w-1.md:5: the plan is not approved [status-approved]
    hint: ask the user to review it and run `sprag approve W-1`; then run `sprag close W-1`
    ");
}

#[test]
fn complete_is_past_approved_and_past_no_other_value() {
    let env = gated_by("{field: review, value: passed}");
    let work = env.work_file("W-1");
    env.edit(&work, "\npriority:", "\nreview: passed\npriority:");
    env.ok(&["close"]);
    env.edit(&work, "review: passed", "review: complete");
    assert!(env.attested().contains("`review` is complete, and must be passed"));
}

#[test]
fn nothing_is_confirmed_on_a_route_with_no_code() {
    let env = started_on(APPROVED_BY_FIELD);
    env.edit(&env.document("W-1", "plan"), "\ntitle:", "\nconfirm: it looks right\ntitle:");
    env.ok(&["approve", "W-1"]);
    env.ok(&["close"]);
}

#[test]
fn a_persons_own_word_in_the_last_node_verifies_for_anyone() {
    let env = started_on(APPROVED_BY_FIELD.trim_end_matches("  done:\n"));
    env.edit(&env.document("W-1", "plan"), "status: draft", "status: approved");
    env.ok(&["close", "W-1"]);
    env.agent().ok(&["verify"]);
}

#[test]
fn approve_takes_the_document_that_the_criterion_names() {
    let criterion = "{field: status, value: approved, pattern: 'docs/plans/PLAN-{id}-*.md'}";
    let scaffolds = "[{type: adr}, {type: plan}]";
    let env = started_on(&format!(
        "  work:\n    scaffold: {scaffolds}\n    exit_criteria: [{criterion}]\n  done:\n"
    ));
    env.ok(&["approve", "W-1"]);
    env.agent().ok(&["next", "W-1"]);
}

#[test]
fn going_back_keeps_an_approval_unless_told_to_withdraw_it() {
    let env = TestEnv::project();
    env.item_in_tests("W-1");
    env.ok(&["enter", "W-1", "plan", "--reason", "to read it again"]);
    env.ok(&["check"]);
    env.exits(2, &["enter", "W-1", "implement", "--unapprove"]);
    env.ok(&["enter", "W-1", "plan", "--unapprove"]);
    assert_eq!(env.refused(&["next"]), ["plan-approved"]);
    env.ok(&["approve"]);
    env.ok(&["next"]);
    env.ok(&["enter", "W-1", "plan", "--reason", "the design leaks", "--unapprove"]);
    assert_eq!(env.refused(&["next"]), ["plan-approved"]);
}
