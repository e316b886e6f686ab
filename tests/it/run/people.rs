//! Items that need a person, an investigation or their children.

use serde_json::Value;

use super::{CHORE, outcomes, report_of};
use crate::env::{TestEnv, masked};

const FEATURE: &str = r#"
fill() { sed -i "/^## $2\$/a $3" $1; }
if [ $SPRAG_ROLE = plan ]; then
  plan=docs/plans/*$SPRAG_ITEM*
  fill "$plan" 'Tests First' 'A new test calls the code with a name and expects to be greeted by it. It fails today because the argument is ignored.'
  fill "$plan" 'Detailed Design' 'Use the first argument.'
  fill "$plan" 'Ground Truth Verification' '- [ ] A name is greeted (run: `sh tests/name.sh`)'
  sprag approve
else
  echo '[ "$(sh src/greet.sh Ada)" = "Hello, Ada" ]' > tests/name.sh; sprag next
  echo 'echo "Hello, ${1:-world}"' > src/greet.sh; sprag next
  fill "docs/work/*$SPRAG_ITEM*" Demo 'It greeted Ada.'
  sprag close --done --learned 'The default must stay.'
fi"#;

pub fn with_feature() -> TestEnv {
    let env = TestEnv::with_backlog(&[]);
    env.add("W-1", &[]);
    env.commit("a feature");
    env.act("W-1", FEATURE);
    env
}

#[test]
fn a_plan_waits_in_the_inbox_and_the_next_run_goes_on() {
    let env = with_feature();
    env.ok(&["config", "run.notify", "echo \"$SPRAG_ITEM\" >> \"$HOME/told\""]);
    assert_eq!(outcomes(&env.night(1, &[])), ["W-1 waiting 1"]);
    assert_eq!(env.read("../home/told"), "W-1\n");
    env.sprag(&["inbox"]).says("W-1");
    assert_eq!(outcomes(&env.night(1, &[])), ["W-1 waiting 1"]);
    env.ok(&["approve", "W-1"]);
    assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 2"]);
    assert!(env.brief("W-1", 2).contains("Use the first argument."));
    assert!(env.landed_file(&env.work_file("W-1")).contains("sessions: 2"));
}

#[test]
fn an_answer_during_the_run_puts_the_item_back_to_work() {
    let env = TestEnv::with_backlog(&["W-1", "W-2"]);
    env.ok(&["config", "run.notify", "touch \"$HOME/told\""]);
    env.act("W-1", &format!("if [ $n = 1 ]; then sprag ask W-1 'Which port?'; else {CHORE}; fi"));
    let run = env.begin_night(&["--wait", "--for", "5m"]);
    env.wait_for("told");
    env.wait_for("brief-W-2-1");
    env.ok(&["answer", "W-1", "Port 8443"]);
    assert_eq!(outcomes(&report_of(run)), ["W-1 landed 2", "W-2 landed 1"]);
    assert!(env.brief("W-1", 2).contains("Port 8443"));
}

#[test]
fn provisional_work_lands_on_the_runs_branch_and_never_on_the_default_one() {
    let env = with_feature();
    env.ok(&["grant", "1h"]);
    assert_eq!(env.night(0, &[])["to_ratify"][0], "W-1");
    env.sprag(&["inbox"]).says("\n  sprag approve W-1");
    env.agent().exits(1, &["approve", "W-1"]);
    env.ok(&["approve", "W-1"]);
    assert!(env.night(0, &[])["to_ratify"][0].is_null());
    env.git(&["merge", "-q", "sprag/landed"]);
    env.ok(&["verify", "--since", "main@{1}"]);

    let env = with_feature();
    env.ok(&["grant", "1h"]);
    assert_eq!(outcomes(&env.night(1, &["--into", "main"])), ["W-1 waiting 2"]);
    assert!(!env.path("tests/name.sh").exists());
    env.ok(&["approve", "W-1"]);
    assert_eq!(outcomes(&env.night(0, &["--into", "main"])), ["W-1 landed 2"]);
}

#[test]
fn a_ratification_in_the_checkout_reaches_the_next_run_uncommitted() {
    let env = with_feature();
    env.ok(&["grant", "1h"]);
    env.night(0, &[]);
    env.git(&["merge", "-q", "sprag/landed"]);
    env.ok(&["approve", "W-1"]);
    assert!(env.night(0, &[])["to_ratify"][0].is_null());
}

#[test]
fn work_that_was_ratified_on_the_branch_can_be_rejected() {
    let env = with_feature();
    env.ok(&["grant", "1h"]);
    env.night(0, &[]);
    env.ok(&["approve", "W-1"]);
    env.ok(&["reject", "W-1", "--reason", "On second thoughts"]);
    assert_eq!(env.git(&["diff", "HEAD", "sprag/landed", "--", "src", "tests"]), "");
    env.exits(2, &["reject", "W-1", "--reason", "Again"]);
}

#[test]
fn a_spent_budget_parks_the_work_until_it_is_raised() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.act("W-1", "if [ $n -lt 3 ]; then echo \"exit $n\" > tests/new.sh; echo kept > src/a.sh; else rm tests/new.sh; fi");
    assert_eq!(outcomes(&env.night(1, &["--sessions", "2"])), ["W-1 parked 2"]);
    env.sprag(&["inbox"]).says("Its budget is spent: 2 of 2 sessions");
    assert_eq!(outcomes(&env.night(1, &["--sessions", "2"])), ["W-1 parked 2"]);
    assert_eq!(outcomes(&env.night(0, &["--sessions", "3"])), ["W-1 landed 3"]);
    assert_eq!(env.landed_file("src/a.sh"), "kept");
}

#[test]
fn sessions_that_bring_the_gate_no_closer_park_the_work_before_its_budget_is_spent() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.act("W-1", "echo \"echo error $n; exit 1\" > tests/new.sh; echo $n > src/a.sh");
    assert_eq!(outcomes(&env.night(1, &["--sessions", "9"])), ["W-1 parked 5"]);
    assert!(env.brief("W-1", 4).contains("3 sessions in a row left this unmet"));
    env.sprag(&["inbox"]).says("How to get past");
}

#[test]
fn a_session_does_not_erase_what_a_person_has_asked_for() {
    for discard in ["git checkout -- .", "git reset -q --hard", "git checkout main -- docs/work"] {
        let env = TestEnv::with_backlog(&["W-1"]);
        let acts = format!(
            "case $n in 1) {CHORE}; sprag ask W-1 'So?';; 2) {discard}; sprag close W-1;; *) sprag note W-1 Done --resolves C-1;; esac"
        );
        env.act("W-1", &acts);
        env.night(1, &[]);
        env.ok(&["reject", "W-1", "--reason", "Add a zebra"]);
        assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 3"], "{discard}");
        assert!(env.brief("W-1", 3).contains("Add a zebra"));
    }
}

#[test]
fn nor_what_a_person_notes_while_it_is_at_work() {
    let env = TestEnv::with_backlog(&["W-1"]);
    let wait = r#"touch "$HOME/began"; until [ -e "$HOME/noted" ]; do sleep 0.1; done"#;
    env.act("W-1", &format!("if [ $n = 1 ]; then {wait}; git checkout -- .; fi; {CHORE}"));
    let run = env.begin_night(&[]);
    env.wait_for("began");
    env.at("../repo.sprag-run/W-1").ok(&["note", "W-1", "Mind the zebra"]);
    env.home("noted", "");
    assert_eq!(outcomes(&report_of(run)), ["W-1 landed 2"]);
    assert!(env.landed_file(&env.work_file("W-1")).contains("Mind the zebra"));
}

#[test]
fn missing_knowledge_gets_a_research_session() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.act("W-1", &format!("if [ $n = 1 ]; then sprag note W-1 'Which port does staging use?' --kind unknown --blocking; else {CHORE}; fi"));
    let research = r#"echo $SPRAG_ROLE > "$HOME/role"; file=docs/investigations/*$SPRAG_ITEM*
        for heading in Hypotheses Evidence Findings; do sed -i "/^## $heading\$/a Staging listens on port 8443." $file; done
        sed -i -e '/^## Spawned Work Items$/a None: the answer is enough.' -e 's/^status: .*/status: complete/' $file
        sprag next; sprag close --done --learned 'Staging uses 8443.'"#;
    env.home("act", research);
    assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 3"]);
    assert_eq!(env.read("../home/role"), "research\n");
    assert!(
        env.git(&["ls-tree", "-r", "--name-only", "sprag/landed", "docs/investigations"])
            .contains("find-out")
    );
}

pub fn with_epic() -> TestEnv {
    let env = TestEnv::with_backlog(&[]);
    env.add("E-1", &["--category", "epic", "--body", "Two scripts."]);
    env.commit("a wish");
    let script = r#"if [ $SPRAG_ROLE = plan ]; then
        file=$(grep -rl '^## Out of Scope' docs); sed -i '/^## Out of Scope/,$d' $file
        printf '%s\n\n' '## Out of Scope' 'All else.' '## Open Questions' 'None.' '## Acceptance' '- [ ] Both are there (child: 1, 2)' \
          '## Children' '### 1. First' '- category: maintenance' 'A script.' '- [ ] It is there (run: `ls src/W-*`)' \
          '### 2. Second' '- category: maintenance' 'Another.' '- [ ] It is there too (run: `ls src/W-*`)' >> $file
        else sprag close --done --learned 'Two are enough.'; fi"#;
    env.act("E-1", script);
    env
}

#[test]
fn an_epics_children_get_jobs_of_their_own() {
    let env = with_epic();
    assert_eq!(outcomes(&env.night(1, &["E-1"])), ["E-1 waiting 1"]);
    env.ok(&["approve", "E-1"]);
    let report = env.night(0, &["E-1", "--jobs", "2"]);
    assert_eq!(outcomes(&report).len(), 3);
    assert_eq!(env.landed()[2], "E-1");
    let rejected = env.sprag(&["reject", "E-1", "--reason", "No"]).expect(0);
    assert_eq!(rejected.stdout.matches("W-").count(), 2);
    insta::assert_snapshot!(rejected.stderr, @"warning: E-1 keeps its breakdown; to change that, merge sprag/landed and run `sprag enter E-1 breakdown --reason R`");
    env.git(&["merge", "-q", "sprag/landed"]);
    env.ok(&["enter", "E-1", "breakdown", "--reason", "Three are needed"]);
}

#[test]
fn another_machine_carries_on_from_a_draft() {
    let env = with_feature();
    env.ok(&["config", "claims.remote", "origin"]);
    env.commit("share");
    env.git(&["clone", "-q", "--bare", ".", "../hub.git"]);
    let clone = |name: &str| {
        env.git(&["clone", "-q", "../hub.git", &format!("../{name}")]);
        env.at(env.outside(name))
    };
    assert_eq!(outcomes(&clone("first").night(1, &[])), ["W-1 waiting 1"]);
    env.remove("../first");

    let person = clone("person");
    person.git(&["checkout", "-q", "sprag/drafts/W-1"]);
    person.ok(&["approve", "W-1"]);
    person.commit("approve");
    person.git(&["push", "-q"]);

    assert_eq!(outcomes(&clone("second").night(0, &[])), ["W-1 landed 2"]);
    assert_eq!(env.at("../hub.git").git(&["branch", "--list", "sprag/*"]), "sprag/landed");
}

#[test]
fn an_item_that_one_machine_has_parked_gets_no_new_budget_on_another() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.ok(&["config", "claims.remote", "origin"]);
    env.ok(&["config", "run.notify", "touch \"$HOME/told\""]);
    env.commit("share");
    env.act("W-1", "true");
    env.git(&["clone", "-q", "--bare", ".", "../hub.git"]);
    for name in ["../first", "../second"] {
        env.git(&["clone", "-q", "../hub.git", name]);
    }
    let mut first = env.at("../first").begin_night(&["--sessions", "1", "--wait", "--for", "2m"]);
    env.wait_for("told");
    let second = env.at("../second").night(1, &["--sessions", "1"]);
    first.kill().and_then(|()| first.wait()).unwrap();
    assert_eq!(outcomes(&second), ["W-1 parked 1"]);
    assert_eq!(env.read("../home/sessions-W-1"), "\n");
}

#[test]
fn a_brief_names_every_rule_that_applies_and_what_was_tried() {
    let env = TestEnv::with_backlog(&["W-1"]);
    for number in 10..40 {
        let rule = format!("# Rule\n<!-- always: true -->\n\n{}\n", "Obey this. ".repeat(80));
        env.write(&format!("project-brain/rules/RULE-0{number}_rule.md"), rule);
    }
    env.ok(&["note", "W-1", "A longer timeout", "--kind", "failed"]);
    env.commit("rules");
    env.night(0, &[]);
    let brief = env.brief("W-1", 1);
    assert!((10..40).all(|number| brief.contains(&format!("RULE-0{number}"))), "{brief}");
    assert!(brief.contains("(in vain) A longer timeout") && brief.len() < 6000, "{brief}");
}

#[test]
fn a_dropped_plan_needs_a_new_approval_when_its_item_is_reopened() {
    let env = with_feature();
    env.night(1, &[]);
    env.ok(&["approve", "W-1"]);
    env.ok(&["drop", "W-1", "--reason", "The wrong design"]);
    env.night(0, &[]);
    env.ok(&["amend", "W-1", "--reason", "Wanted after all"]);
    assert_eq!(outcomes(&env.night(1, &[])), ["W-1 waiting 1"]);
    env.ok(&["approve", "W-1"]);
    assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 2"]);
    assert!(env.brief("W-1", 2).contains("It was once dropped: The wrong design"));
}

#[test]
fn a_dropped_breakdown_needs_a_new_approval_when_its_epic_is_reopened() {
    let env = with_epic();
    env.night(1, &[]);
    env.ok(&["approve", "E-1", "--plans"]);
    env.ok(&["drop", "E-1", "--reason", "A bad idea"]);
    env.ok(&["amend", "E-1", "--reason", "Wanted after all"]);
    assert_eq!(outcomes(&env.night(1, &[])), ["E-1 waiting 1"]);
    env.ok(&["approve", "E-1"]);
    assert_eq!(outcomes(&env.night(0, &[])).len(), 3);
}

#[test]
fn whoever_approves_is_told_what_a_breakdown_has_cut_from_the_wish() {
    let env = with_epic();
    let cuts = "[ $SPRAG_ROLE != plan ] || sed -i 's/^Two scripts/A script/' docs/plans/*";
    env.act("E-1", &format!("{}\n{cuts}", env.read("../home/act-E-1")));
    env.night(1, &[]);
    let term = "it leaves out or rewords this of the wish: Two scripts.";
    env.sprag(&["inbox"]).says(term);
    env.sprag(&["approve", "E-1"]).says(term);
    env.night(0, &[]);
    env.git(&["tag", "base"]);
    env.git(&["merge", "-q", "sprag/landed"]);
    env.sprag(&["verify", "--since", "base", "--receipt"]).says(term);
}

#[test]
fn the_inbox_gives_the_terms_of_a_plan_that_is_not_yet_approved() {
    let env = with_feature();
    env.night(1, &[]);
    let plan = "../repo.sprag-run/W-1/docs/plans/PLAN-W-1-item-w-1.md";
    env.edit(plan, "status: draft", "status: draft\ntests_first: false");
    assert_eq!(
        env.ok(&["inbox"])["items"][0]["message"],
        "the plan is not approved (its terms: no failing run)"
    );
}

#[test]
fn an_item_that_is_taken_over_and_given_back_goes_on_from_the_persons_copy() {
    for runs_meanwhile in [false, true] {
        let env = with_feature();
        env.night(1, &[]);
        env.ok(&["approve", "W-1"]);
        let works = env.read("../home/act-W-1");
        env.act("W-1", &format!("sprag() {{ [ $1 = close ] || command sprag \"$@\"; }}\n{works}\nsprag ask W-1 'So?'"));
        assert_eq!(outcomes(&env.night(1, &[])), ["W-1 waiting 2"]);
        env.ok(&["start", "W-1", "--take"]);
        env.ok(&["answer", "W-1", "Yes"]);
        env.ok(&["release", "W-1"]);
        if runs_meanwhile {
            assert_eq!(outcomes(&env.night(0, &[])), [""; 0]);
        }
        env.commit("Half done");
        env.act("W-1", "sprag close --done --learned 'A greeting can take a name.'");
        assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 3"]);
    }
}

#[test]
fn the_plans_of_a_reopened_epics_children_can_be_approved_with_it() {
    let env = with_epic();
    env.write("src/W-0.sh", "# It meets the children's boxes.\n");
    env.commit("A script");
    let first_is_feature = "sed -i '0,/category: maintenance/s//category: implementation/' $file";
    env.act(
        "E-1",
        &env.read("../home/act-E-1")
            .replace("else sprag", &format!("{first_is_feature}; else sprag")),
    );
    env.night(1, &[]);
    env.ok(&["approve", "E-1"]);
    env.night(1, &["--limit", "1"]);
    env.git(&["merge", "-q", "sprag/landed"]);
    env.ok(&["drop", "E-1", "--reason", "Off"]);
    env.ok(&["amend", "E-1", "--reason", "On again"]);
    env.ok(&["approve", "E-1", "--plans"]);
    env.commit("Back");
    env.home(
        "act",
        &format!(
            "if grep -q '^title: First' docs/work/*$SPRAG_ITEM*; then {FEATURE}\nelse {CHORE}\nfi"
        ),
    );
    env.night(0, &[]);
    assert_eq!(env.landed().len(), 3);
}

#[test]
fn a_revised_breakdown_goes_before_the_children() {
    let env = with_epic();
    env.home("act", &format!("{CHORE}; if [ $n = 1 ]; then sprag ask $SPRAG_ITEM Why; fi"));
    env.night(1, &[]);
    env.ok(&["approve", "E-1"]);
    env.night(1, &[]);
    let children = env.ids(&["inbox"]);
    for child in &children {
        env.ok(&["answer", child, "Because"]);
    }
    env.git(&["merge", "-q", "sprag/landed"]);
    env.ok(&["enter", "E-1", "breakdown", "--reason", "One is enough"]);
    let cut = "sed -i '/^### 2. Second/,$d; s/child: 1, 2/child: 1/' docs/plans/BREAKDOWN-*";
    env.run("sh", &["-c", cut], "").expect(0);
    env.ok(&["approve", "E-1"]);
    let reasons = |report: Value| {
        let items = report["items"].as_array().unwrap().iter();
        let mut lines = Vec::from_iter(
            items.map(|it| format!("{} {} {}", it["title"], it["outcome"], it["reason"])),
        );
        lines.sort();
        masked(&format!("{}\n{}", lines.join("\n"), report["not_taken"]))
    };
    insta::assert_snapshot!(reasons(env.night(1, &[])), @r#"
    "First" "waiting" "it waits for the revised breakdown of E-1"
    "Second" "waiting" "it waits for the revised breakdown of E-1"
    ["the children of E-1, until its revised breakdown is approved and `sprag next E-1` has applied it","E-1; `sprag list` shows their state"]
    "#);
    env.ok(&["release", "E-1"]);
    insta::assert_snapshot!(reasons(env.night(0, &["--dry-run"])), @r#"
    "First" "waiting" "it waits for the revised breakdown of E-1"
    "Item E-1" "waiting" "its breakdown is being revised"
    "Second" "waiting" "it waits for the revised breakdown of E-1"
    []
    "#);
    insta::assert_snapshot!(reasons(env.night(1, &[])), @r#"
    "First" "landed" null
    "Item E-1" "waiting" "it waits for its children"
    "Second" "waiting" "W-[ID] is no longer in the breakdown of E-1. Answer to keep it, or end it with `sprag drop W-[ID] --reason R`. (run `sprag answer W-[ID] TEXT`)"
    []
    "#);
}
