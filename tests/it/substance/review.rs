//! Review by a command, and `diff`.

use insta::assert_snapshot;

use crate::env::TestEnv;
use crate::project::NEW_CODE;

const PASS: &str = r#"echo '{"verdict": "pass", "findings": []}'"#;
const CHANGES: &str = r#"echo '{"verdict": "changes", "findings": [{"path": "src/greet.sh", "line": 1, "message": "an empty name"}, {"message": "no docs"}]}'"#;

/// A chore that has changed the code. The reviewer keeps each brief, and then runs `script`.
fn reviewed_by(script: &str) -> TestEnv {
    let env = TestEnv::project();
    env.write("README.md", "# Use\n\nRun it.\n\n# Names\n\n`salute` leaves a name as it is.\n");
    env.ok(&["config", "review.command", r#"cat >> "$HOME/briefs"; . "$HOME/reviewer""#]);
    env.commit("review");
    env.git(&["switch", "-qc", "work"]);
    answer_with(&env, script);
    env.agent().add("W-1", &["--category", "maintenance", "--body", "Greet by name.", "--start"]);
    env.write("src/greet.sh", format!("salute() {{ {}; }}\nsalute \"$@\"\n", NEW_CODE.trim()));
    env.agent()
}

fn answer_with(env: &TestEnv, script: &str) {
    std::fs::write(env.outside("home/reviewer"), script).unwrap();
}

fn reviews(env: &TestEnv) -> usize {
    let briefs = std::fs::read_to_string(env.outside("home/briefs")).unwrap_or_default();
    briefs.matches("You are reviewing").count()
}

fn revise(env: &TestEnv) {
    env.write("src/greet.sh", env.read("src/greet.sh") + "# again\n");
}

fn person(agent: &TestEnv) -> TestEnv {
    agent.with_var("CLAUDECODE", "").with_var("CLAUDE_CODE_SESSION_ID", "")
}

#[test]
fn findings_come_back_as_criteria_and_asking_again_changes_nothing() {
    let agent = reviewed_by(CHANGES);
    assert_snapshot!(agent.unmet(&["close"]), @r"
    src/greet.sh:1: an empty name [review]
    WORK: no docs [review]
    ");
    answer_with(&agent, PASS);
    assert_snapshot!(agent.sprag(&["close"]).refusal(1), @"
    error: W-1 cannot leave implement:
    - src/greet.sh:1: an empty name [review]
    - docs/work/WORK-W-1-item-w-1.md:27: no docs [review]
    hint: mend what the reviewer found (round 1 of 3); if it is wrong, a test and the specification disagree, or a service or secret is missing, run `sprag ask W-1 QUESTION`; then run `sprag close W-1`
    ");
    assert_eq!(agent.exits(1, &["review"])["findings"][0]["line"], 1);
    assert_eq!(reviews(&agent), 1);

    agent.write("NOTES.md", "It takes a name.\n");
    agent.ok(&["next"]);
    agent.write("NOTES.md", "It takes one name.\n");
    agent.ok(&["close"]);
    assert_eq!(reviews(&agent), 2);
    agent.commit("done");
    agent.sprag(&["verify", "--since", "main", "--receipt"]).expect(0).says("passed it in round 2");
    assert_eq!(reviews(&agent), 2);
    agent.edit(&agent.work_file("W-1"), "verdict: pass", "verdict: changes");
    assert_snapshot!(agent.sprag(&["verify", "--since", "main"]).refusal(1), @"
    W-1 complete: Item W-1
    ran: `sh run.sh` passes
    error[unreviewed]: docs/work/WORK-W-1-item-w-1.md:50: W-1 is complete, and no reviewer passed its change
      run `sprag amend W-1 --reason review`, and then `sprag close W-1`
    1 item checked against [HASH]: 1 error, 0 warnings
    ");
}

#[test]
fn a_pass_is_of_the_code_that_was_read() {
    let agent = reviewed_by(PASS);
    agent.ok(&["review"]);
    revise(&agent);
    answer_with(&agent, CHANGES);
    assert_eq!(agent.refused(&["close"]), ["review", "review"]);
}

#[test]
fn after_three_rounds_a_person_decides() {
    let agent = reviewed_by(CHANGES);
    person(&agent).ok(&["config", "approval", "agent"]);
    for _ in 0..4 {
        revise(&agent);
        agent.exits(1, &["close"]);
    }
    assert_eq!(reviews(&agent), 3);
    agent.sprag(&["inbox"]).says("so a person decides: src/greet.sh:1: an empty name");
    agent.fails_with(1, "person-only", &["approve", "W-1"]);
    person(&agent).sprag(&["approve", "W-1"]).expect(0).says("an empty name");
    agent.ok(&["close"]);
}

#[test]
fn anything_but_a_clear_pass_is_unmet_with_its_output_and_costs_no_round() {
    let agent = reviewed_by(PASS);
    person(&agent).ok(&["config", "review.timeout", "2s"]);
    for (script, expected) in [
        (format!("{PASS}; echo boom >&2; exit 3"), "exits 3 [review]\nboom"),
        ("echo LGTM".into(), "[review]\nLGTM"),
        ("cat \"$HOME/briefs\"".into(), "did not answer"),
        ("echo thinking; sleep 60".into(), "timed out after 2s [review]\nthinking"),
        ("no-such-reviewer".into(), "was not found"),
        (format!("echo '# mended' >> src/greet.sh; {PASS}"), "files changed while it ran"),
        ("sprag waive W-1 review --reason mine".into(), "only a person may"),
    ] {
        answer_with(&agent, &script);
        let unmet = agent.unmet(&["review"]);
        assert!(unmet.contains(expected), "{script}: {unmet}");
    }
    assert_snapshot!(agent.sprag(&["close"]).refusal(1), @r#"
    error: W-1 cannot leave implement:
    - docs/work/WORK-W-1-item-w-1.md:27: the reviewer `cat >> "$HOME/briefs"; . "$HOME/reviewer"` exits 1 [review]
        error: only a person may waive a criterion
        hint: ask the user to run `sprag waive W-1 review --reason R` in their own terminal
    hint: fix the above; then run `sprag close W-1`
    "#);
    answer_with(&agent, PASS);
    agent.ok(&["close"]);
}

#[test]
fn a_reviewer_that_edits_is_named_beside_the_evidence_that_it_made_stale() {
    let agent = reviewed_by(&format!("echo '# mended' >> src/greet.sh; {PASS}"));
    assert_snapshot!(agent.sprag(&["close"]).refusal(1), @"
    error: W-1 cannot leave implement:
    - .sprag/config.yaml:3: `sh run.sh` has not run on this tree [tests-pass]
    - docs/work/WORK-W-1-item-w-1.md:27: the reviewer gave a void verdict: files changed while it ran [review]
        src/greet.sh
    hint: fix the above; if the reviewer made those edits, undo them and have a person set one that only reads (`sprag config review.command COMMAND`); then run `sprag close W-1`
    ");
}

#[test]
fn the_reviewer_waits_for_the_tests() {
    let agent = reviewed_by(PASS);
    agent.write("src/greet.sh", "exit 1\n");
    assert_eq!((agent.refused(&["close"]), reviews(&agent)), (vec!["tests-pass".to_owned()], 0));
}

#[test]
fn the_brief_has_the_item_the_rules_the_docs_and_the_diff() {
    let agent = reviewed_by(PASS);
    agent.ok(&[
        "brain",
        "deposit",
        "Quote variables",
        "--type",
        "RULE",
        "--body",
        "Always.",
        "--unanswered",
        "Why?",
    ]);
    person(&agent).ok(&["config", "review.command", ""]);
    agent.write("Cargo.lock", "generated\n");
    agent.git(&["add", "Cargo.lock"]);
    let brief = agent.sprag(&["review"]).expect(0).stdout;
    let parts = [
        "do what the item says",
        "Greet by name.",
        "Quote variables",
        "README.md:5",
        "Cargo.lock",
        "+salute \"$@\"",
    ];
    let places =
        parts.map(|part| brief.find(part).unwrap_or_else(|| panic!("no {part}:\n{brief}")));
    assert!(
        places.is_sorted() && !brief.contains("Run it.") && !brief.contains("+generated"),
        "{brief}"
    );
}

#[test]
fn a_diff_is_the_item_s_own_open_parked_or_closed_and_from_any_worktree() {
    let env = TestEnv::with_chores(&["W-1"]);
    let ann = env.worktree_for("ann");
    ann.write("theirs.txt", "before the start\n");
    ann.ok(&["start", "W-1"]);
    ann.write("own.txt", "one\r\n\x0c\n");
    let applies = || {
        assert_eq!(env.ok(&["diff", "W-1"])["paths"], serde_json::json!(["own.txt"]));
        env.run("sh", &["-c", "sprag diff W-1 | git apply"], "").expect(0);
        assert_eq!(env.read("own.txt"), "one\r\n\x0c\n");
        env.remove("own.txt");
    };
    applies();
    ann.ok(&["park", "W-1", "--question", "Why?"]);
    applies();
    ann.ok(&["start", "W-1"]);
    ann.ok(&["close"]);
    applies();
    ann.commit("done");
    ann.write("own.txt", "later\n");
    applies();
}

#[test]
fn calling_an_item_a_spike_does_not_spare_its_code_the_review() {
    let agent = reviewed_by(CHANGES);
    agent.ok(&["set", "W-1", "spike=true"]);
    assert_eq!(agent.refused(&["close"]), ["review", "review"]);
}
