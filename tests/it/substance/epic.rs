//! From a wish to a closed epic.

use insta::assert_snapshot;

use crate::env::{TestEnv, masked};
use crate::gate_rules::named;
use crate::project::{NEW_CODE, NEW_TEST};

const ACCEPTANCE: &str =
    "- [ ] A name is greeted (child: 2)\n- [ ] It is written down (run: `grep -q name README.md`)";
const CHILDREN: &str = "### 1. Describe it\n- category: maintenance\n- after: 2\n\n- [ ] It is there (run: `test -f README.md`)\n\n\
                        ### 2. Greet by name\n\nUse the first argument.\n\n- [ ] Ada is greeted (test: tests/name.sh::it)";

fn epic_with(acceptance: &str, children: &str) -> (TestEnv, String) {
    let env = named(&[]);
    env.git(&["switch", "-qc", "work"]);
    env.agent().add(
        "E-1",
        &["--category", "epic", "--body", "Greet people by name, and say so.", "--start"],
    );
    let breakdown = env.document("E-1", "breakdown");
    env.fill(&breakdown, "Out of Scope", "Other languages.");
    env.fill(&breakdown, "Open Questions", "- Keep the default? Assumed: yes.");
    env.fill(&breakdown, "Acceptance", acceptance);
    env.fill(&breakdown, "Children", children);
    (env, breakdown)
}

/// Starts the next item, and returns its ID.
fn start(env: &TestEnv) -> String {
    env.agent().ok(&["start"])["slug"].as_str().unwrap().to_owned()
}

fn greet_by_name(env: &TestEnv, id: &str) {
    let agent = env.agent();
    agent.ok(&["next", id]);
    env.write("tests/name.sh", NEW_TEST);
    agent.ok(&["next", id]);
    env.write("src/greet.sh", NEW_CODE);
    agent.ok(&["next", id]);
    agent.finish_documents(id);
    agent.ok(&["close", id]);
}

#[test]
fn a_wish_becomes_a_closed_epic_with_one_approval() {
    let (env, breakdown) = epic_with(ACCEPTANCE, CHILDREN);
    let agent = env.agent();
    assert_eq!(agent.refused(&["next"]), ["breakdown-approved"]);
    env.sprag(&["approve", "E-1", "--plans"])
        .expect(0)
        .says("2 children; their future plans too; as it assumes: Keep the default?");
    assert_eq!(agent.ok(&["next"])["created"].as_array().unwrap().len(), 2);
    assert_eq!(agent.refused(&["close", "E-1", "--done", "--learned", "x"]), ["blockers"]);

    let first = start(&env);
    assert_eq!(env.item(&first)["title"], "Greet by name");
    env.write_plan(&first);
    assert_eq!(env.ok(&["inbox"])["total"], 0);
    greet_by_name(&env, &first);
    start(&env);
    env.write("README.md", "It greets.\n");
    assert_eq!(agent.ok(&["close"])["unblocked"][0], "E-1");

    assert_eq!(start(&env), "E-1");
    let close = ["close", "--done", "--learned", "Two parts were enough."];
    assert_eq!(agent.refused(&close), ["boxes"]);
    env.write("README.md", "It greets by name.\n");
    // What a child proved must still hold on the merged code.
    env.write("src/greet.sh", crate::project::OLD_CODE);
    insta::assert_snapshot!(masked(&agent.unmet(&close)), @r#"
    src/greet.sh:1: src/greet.sh changed, but close may edit only its documents, docs [paths]
    docs/plans/BREAKDOWN-E-1-item-e-1.md:28: "A name is greeted" is not proven: in W-[ID], tests/name.sh::it fails [boxes]
    "#);
    env.write("src/greet.sh", NEW_CODE);
    agent.ok(&close);
    assert!(
        env.read(&breakdown).contains("- [x] A name is greeted (child: 2)\n- [x] It is written")
    );

    env.commit("done");
    let verified = env.sprag(&["verify", "--since", "main", "--receipt"]).expect(0);
    verified.says("left to a child, which closed").says("unread, with the breakdown of E-1");
    env.ok(&["audit"]);
}

#[test]
fn the_gate_names_every_fault_of_a_breakdown() {
    let children = "### 1. A\n- after: 2\n- [ ] a\n### 2. B\n- after: 1, 9\n- category: chore\n### 3. B\n- [ ] c\n- after: E-1";
    let (env, _) = epic_with("- [ ] bare\n- [ ] lost (child: 7)", children);
    env.ok(&["approve", "E-1"]);
    assert_snapshot!(env.unmet(&["next"]), @r#"
    docs/plans/BREAKDOWN-E-1-item-e-1.md:28: "bare" has no child and no proof; end it in (child: N), (test: NAME) or (run: `COMMAND`) [breakdown]
    line 29: "lost" names child 7, and there is none
    line 42: child 2 has no box that says when it is done
    line 42: child 2 has the category `chore`; use one of: implementation, investigation, adr, maintenance, bugfix, epic
    line 42: child 2 comes after `9`, which is no child's number and no item
    line 45: child 3 has the number or the title of another
    line 45: child 3 comes after its own epic, which is a cycle
    line 39: the order has a cycle among children 1, 2
    "#);
    assert_eq!(env.ids(&["list"]), ["E-1"]);
}

#[test]
fn the_approval_stands_only_for_plans_that_the_person_could_expect() {
    let (env, breakdown) = epic_with(ACCEPTANCE, CHILDREN);
    let agent = env.agent();
    env.ok(&["approve", "E-1"]);
    agent.ok(&["next"]);
    let child = start(&env);
    let plan = env.write_plan(&child);
    let waits = |id: &str| agent.sprag(&["check", id]).code == 1;
    assert!(waits(&child));
    env.ok(&["approve", "E-1", "--plans"]);
    assert!(!waits(&child));

    for term in ["tests_first: false\n", "test: sh check.sh\n"] {
        env.edit(&plan, "status: draft\n", &format!("status: draft\n{term}"));
        assert!(waits(&child), "{term}");
        env.edit(&plan, term, "");
    }
    agent.add("W-9", &["--parent", "E-1", "--start"]);
    env.write_plan("W-9");
    assert!(waits("W-9"));
    env.edit(&breakdown, "Other languages.", "Nothing.");
    assert!(waits(&child));
    env.edit(&breakdown, "Greet by name", "Greet by title");
    env.ok(&["approve", "E-1", "--plans"]);
    assert!(waits(&child));
    agent.fails_with(1, "person-only", &["link", "W-9", "--parent", "E-1", "--remove"]);
    agent.fails_with(1, "person-only", &["drop", &child, "--reason", "hard"]);
}

#[test]
fn a_revised_breakdown_makes_only_the_new_children() {
    let (env, breakdown) = epic_with(ACCEPTANCE, CHILDREN);
    env.ok(&["approve", "E-1"]);
    env.ok(&["next"]);
    env.ok(&["enter", "E-1", "breakdown", "--reason", "one more"]);
    env.edit(&breakdown, "### 2.", "### 3. Wave\n- after: 1\n- [ ] it waves\n\n### 2.");
    assert_eq!(env.refused(&["next", "E-1"]), ["breakdown-approved"]);
    env.ok(&["approve", "E-1"]);
    assert_eq!(env.ok(&["next", "E-1"])["created"].as_array().unwrap().len(), 1);
    assert_eq!(env.ids(&["list"]).len(), 4);
}

const CHORES: &str = "### 1. Alpha\n- category: maintenance\n- [ ] a (run: `test -f a.txt`)\n\n\
                      ### 2. Beta\n- category: maintenance\n- [ ] b (run: `test -f b.txt`)";
const CLOSE: [&str; 5] = ["close", "E-1", "--done", "--learned", "Two parts were enough."];

/// An approved epic, its breakdown's path, and the IDs of its two children by title.
fn made_from(children: &str) -> (TestEnv, String, [String; 2]) {
    let (env, breakdown) = epic_with("- [ ] It is done (child: 1)", children);
    env.ok(&["approve", "E-1", "--plans"]);
    env.agent().ok(&["next"]);
    let mut ids = env.ids(&["list"]);
    ids.retain(|id| id != "E-1");
    ids.sort_by_key(|id| env.item(id)["title"].to_string());
    (env, breakdown, ids.try_into().unwrap())
}

fn do_chore(env: &TestEnv, id: &str, file: &str) {
    env.agent().ok(&["start", id]);
    env.write(file, "done\n");
    env.agent().ok(&["close", id]);
}

fn revise(env: &TestEnv, breakdown: &str, edits: &[(&str, &str)]) {
    env.agent().ok(&["enter", "E-1", "breakdown", "--reason", "more is known"]);
    edits.iter().for_each(|(old, new)| env.edit(breakdown, old, new));
    env.ok(&["approve", "E-1"]);
}

#[test]
fn a_child_that_a_revision_removes_waits_for_a_person_and_is_asked_about_once() {
    let (env, breakdown, [_, beta]) = made_from(CHORES);
    let entry = &CHORES[CHORES.find("### 2.").unwrap()..];
    revise(&env, &breakdown, &[(entry, "")]);
    env.agent().ok(&["next", "E-1"]);
    let asked = env.ok(&["inbox"])["items"][0]["message"].as_str().unwrap().replace(&beta, "ID");
    insta::assert_snapshot!(asked, @"ID is no longer in the breakdown of E-1. Answer to keep it, or end it with `sprag drop ID --reason R`.");

    env.ok(&["answer", &beta, "Keep it"]);
    revise(&env, &breakdown, &[("Other languages.", "Nothing.")]);
    env.agent().ok(&["next", "E-1"]);
    assert_eq!(env.ok(&["inbox"])["items"], serde_json::json!([]));
}

#[test]
fn new_words_for_a_box_reach_the_child_though_its_proof_is_the_same() {
    let (env, breakdown, [_, beta]) = made_from(CHORES);
    revise(&env, &breakdown, &[("- [ ] b (run:", "- [ ] b is a number (run:")]);
    env.agent().ok(&["next", "E-1"]);
    let text = env.read(&env.work_file(&beta));
    let boxes = Vec::from_iter(text.lines().filter(|line| line.starts_with("- [ ]")));
    assert_eq!(boxes, ["- [ ] b is a number (run: `test -f b.txt`)"]);
}

#[test]
fn the_question_on_a_child_lapses_when_its_epic_wants_it_again() {
    let (env, breakdown, _) = made_from(CHORES);
    let questions = || env.ok(&["questions"])["questions"].as_array().unwrap().len();
    let (whole, entry) = (env.read(&breakdown), &CHORES[CHORES.find("### 2.").unwrap()..]);
    for _ in 0..2 {
        revise(&env, &breakdown, &[(entry, "")]);
        env.agent().ok(&["next", "E-1"]);
        assert_eq!(questions(), 1);
        revise(&env, &breakdown, &[(&env.read(&breakdown), &whole)]);
        env.agent().ok(&["next", "E-1"]);
        assert_eq!(questions(), 0);
    }
    env.ok(&["drop", "E-1", "--reason", "Unwanted"]);
    assert_eq!(questions(), 2);
    env.ok(&["amend", "E-1", "--reason", "Wanted after all"]);
    assert_eq!(questions(), 0);
}

#[test]
fn to_reopen_a_child_says_that_its_parent_stays_closed() {
    let (env, _, [alpha, beta]) = made_from(CHORES);
    do_chore(&env, &alpha, "a.txt");
    do_chore(&env, &beta, "b.txt");
    env.agent().ok(&CLOSE);
    let amended = env.ok(&["amend", &beta, "--reason", "Once more"]);
    insta::assert_snapshot!(amended["warnings"][0].as_str().unwrap(), @"its parent E-1 stays closed; to have that one's proofs tried again, reopen it too");
}

#[test]
fn a_child_s_boxes_bind_from_its_creation() {
    let (env, _, [alpha, beta]) = made_from(CHORES);
    let (work, line) = (env.work_file(&beta), "- [ ] b (run: `test -f b.txt`)");
    env.edit(&work, line, "gone");
    assert_eq!(env.agent().refused(&["start", &beta]), ["boxes-kept"]);
    env.commit("without the box");
    let verified = env.exits(1, &["verify", "--since", "main"]);
    insta::assert_snapshot!(masked(verified["findings"][0]["message"].as_str().unwrap()), @"W-[ID]: its Acceptance has lost: run: `test -f b.txt` [boxes-kept]");

    env.edit(&work, "gone", line);
    do_chore(&env, &alpha, "a.txt");
    do_chore(&env, &beta, "b.txt");
    env.edit(&env.work_file(&beta), "b (run: `test -f b.txt`)", "b");
    insta::assert_snapshot!(masked(&env.agent().unmet(&CLOSE)), @r#"docs/plans/BREAKDOWN-E-1-item-e-1.md:42: child 2 is W-[ID], which closed without "b (run: `test -f b.txt`)"; move that box to a new child, after `sprag enter E-1 breakdown --reason R` [breakdown]"#);
}

#[test]
fn a_revision_reaches_the_open_children() {
    let (env, breakdown, [alpha, beta]) =
        made_from(&CHORES.replace("Beta\n", "Beta\n- after: 1\n"));
    let agent = env.agent();
    revise(
        &env,
        &breakdown,
        &[
            ("- after: 1\n", "Mind the gap.\n\n- [ ] c (run: `test -f c.txt`)\n"),
            ("Alpha\n- category: maintenance", "Alpha\n- category: bugfix\n- after: 2"),
            ("test -f b.txt", "test -f b.md"),
        ],
    );
    agent.ok(&["next", "E-1"]);
    assert_eq!(env.ids(&["ready"]), [beta.as_str()]);
    assert_eq!(env.item(&alpha)["category"], "bugfix");
    assert!(env.read(&env.work_file(&beta)).contains("Mind the gap."));
    agent.ok(&["start", &beta]);
    assert_snapshot!(agent.unmet(&["close", &beta]), @r#"
    WORK: "c" is not proven: `test -f c.txt` exits 1 [boxes]
    WORK: "b" is not proven: `test -f b.md` exits 1 [boxes]
    "#);
}

#[test]
fn a_revision_cannot_add_a_box_to_a_complete_child() {
    let (env, breakdown, [alpha, _]) = made_from(CHORES);
    do_chore(&env, &alpha, "a.txt");
    revise(&env, &breakdown, &[("- [ ] a (", "- [ ] more\n- [ ] a (")]);
    assert_snapshot!(env.agent()
        .sprag(&["next", "E-1"]).refusal(1), @r#"
        error: E-1 cannot leave breakdown:
        - docs/plans/BREAKDOWN-E-1-item-e-1.md:38: child 1 is W-[ID], which closed without "more"; move that box to a new child, after `sprag enter E-1 breakdown --reason R` [breakdown]
        hint: fix the above; then run `sprag next E-1`
        "#);
}

#[test]
fn a_child_keeps_its_approved_route_and_order() {
    let (env, _, [describe, greet]) = made_from(CHILDREN);
    let agent = env.agent();
    agent.fails_with(1, "person-only", &["set", &greet, "category=maintenance"]);
    agent.fails_with(1, "person-only", &["link", &describe, "--blocked-by", &greet, "--remove"]);
    env.edit(&env.work_file(&greet), "category: implementation", "category: maintenance");
    assert_eq!(agent.ok(&["start", &greet])["transition"], "backlog->plan");

    let (env, _, [_, greet]) = made_from(CHILDREN);
    env.ok(&["set", &greet, "category=maintenance"]);
    assert_eq!(env.agent().ok(&["start", &greet])["transition"], "backlog->implement");
}

#[test]
fn a_covered_plan_may_change_but_not_lose_a_box() {
    let (env, _, [_, greet]) = made_from(CHILDREN);
    let agent = env.agent();
    agent.ok(&["start", &greet]);
    let plan = env.write_plan(&greet);
    env.edit(&plan, "a name is greeted", "a name is greeted (test: tests/hard.sh::it)");
    agent.ok(&["next", &greet]);
    env.write("tests/name.sh", NEW_TEST);
    env.edit(&plan, "with a default", "or else the world");
    agent.ok(&["check", &greet]);
    env.edit(&plan, " (test: tests/hard.sh::it)", "");
    insta::assert_snapshot!(masked(&agent.unmet(&["next", &greet])), @"docs/plans/PLAN-W-[ID]-greet-by-name.md:5: the plan has lost a box: test: tests/hard.sh::it [plan-approved]");
    env.ok(&["approve", &greet]);
    agent.ok(&["next", &greet]);
}

#[test]
fn an_epic_takes_no_code_of_its_own_whether_or_not_it_is_started() {
    for is_started in [false, true] {
        let (env, _, [alpha, beta]) = made_from(CHORES);
        env.write("scratch.sh", "# here before the children\n");
        do_chore(&env, &alpha, "a.txt");
        do_chore(&env, &beta, "b.txt");
        env.write("src/more.sh", "true\n");
        if is_started {
            env.agent().ok(&["start", "E-1"]);
        }
        insta::allow_duplicates! {
            insta::assert_snapshot!(env.agent().sprag(&CLOSE).refusal(1), @"
            error: E-1 cannot leave close:
            - src/more.sh:1: src/more.sh changed, but close may edit only its documents, docs [paths]
            hint: undo or stash that and do it under a new child (`sprag new TITLE --parent E-1 --start`), or have a person run `sprag waive E-1 paths --reason R`; scratch files may go in .sprag/local/scratch/; then run `sprag close E-1 --done --learned TEXT`
            ");
        }
        env.remove("src/more.sh");
        env.agent().ok(&CLOSE);
    }
}

#[test]
fn checks_run_on_what_the_children_made_together() {
    let (env, _, [alpha, beta]) = made_from(CHORES);
    // It has one old finding, and one more where both files are.
    env.write(
        "lint.sh",
        "[ -f a.txt ] && grep -sHn done b.txt\ngrep -Hn Hello src/greet.sh\nexit 1\n",
    );
    env.commit("children");
    do_chore(&env, &alpha, "a.txt");
    do_chore(&env, &beta, "b.txt");
    env.ok(&["config", "checks.lint", "sh lint.sh"]);
    env.commit("merged");
    assert_snapshot!(env.agent().sprag(&CLOSE).refusal(1), @"
    error: E-1 cannot leave close:
    - .sprag/config.yaml:27: `sh lint.sh` has 1 new finding [check-lint]
        b.txt:1: done
    hint: mend it under a new child: `sprag new TITLE --parent E-1 --start`, or have a person run `sprag waive E-1 check-lint --reason R`; then run `sprag close E-1 --done --learned TEXT`
    ");
    env.agent().add("W-9", &["--category", "maintenance", "--parent", "E-1", "--start"]);
    env.write("b.txt", "mended\n");
    env.agent().ok(&["close", "W-9"]);
    env.agent().ok(&CLOSE);
}

#[test]
fn a_dropped_child_is_replaced_as_the_refusal_says() {
    let (env, breakdown, [alpha, beta]) = made_from(CHORES);
    env.ok(&["drop", &alpha, "--reason", "not needed"]);
    do_chore(&env, &beta, "b.txt");
    assert_snapshot!(env.agent().sprag(&CLOSE).refusal(1), @r#"
    error: E-1 cannot leave close:
    - docs/plans/BREAKDOWN-E-1-item-e-1.md:28: "It is done" is not proven: W-[ID] was dropped [boxes]
    hint: reopen it with `sprag amend W-[ID] --reason R`, or run `sprag enter E-1 breakdown --reason R`, remove this box or name another child in it, and have that approved; then run `sprag close E-1 --done --learned TEXT`
    "#);
    revise(&env, &breakdown, &[("It is done (child: 1)", "It is done (child: 2)")]);
    env.agent().ok(&["next", "E-1"]);
    env.agent().ok(&CLOSE);
}

#[test]
fn approve_takes_several_items_wherever_they_are() {
    let env = TestEnv::project();
    ["W-1", "W-2", "W-3"].iter().for_each(|id| drop(env.add(id, &[])));
    env.commit("items");
    let ann = env.worktree_for("ann");
    for (tree, id) in [(&env, "W-1"), (&ann, "W-2")] {
        tree.ok(&["start", id]);
        tree.write_plan(id);
    }
    env.fails_with(2, "not-found", &["approve", "W-1", "W-77"]);
    assert_eq!(env.ok(&["inbox"])["total"], 2);
    let answer = env.exits(1, &["approve", "W-1", "W-3", "W-2"]);
    assert_eq!(
        (&answer["error"]["code"], answer["approvals"].as_array().unwrap().len()),
        (&"nothing-to-approve".into(), 2)
    );
    ann.ok(&["next"]);

    // The plan that is here may be the one that was read.
    let plan = ann.document("W-2", "plan");
    env.write(&plan, ann.read(&plan));
    ann.edit(&plan, "first argument", "second argument");
    env.fails_with(1, "claimed", &["approve", "W-2"]);
}
