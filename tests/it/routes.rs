//! The other routes, and workflows and templates of the user's own.

use serde_json::json;

use crate::env::TestEnv;
use crate::project::NEW_CODE;

#[test]
fn maintenance_costs_two_commands() {
    let env = TestEnv::project();
    let agent = env.agent();
    let started = agent.ok(&["new", "Tidy", "--category", "maintenance", "--start"]);
    assert_eq!(started["transition"], "backlog->implement");
    assert_eq!(started["item"]["cycle_docs"], json!({}));
    env.write("src/greet.sh", NEW_CODE);
    assert_eq!(agent.ok(&["close"])["item"]["status"], "complete");
    assert_eq!(env.runs(), 2, "on entry and on closing");
}

#[test]
fn maintenance_is_small_and_keeps_its_tests() {
    let env = TestEnv::project();
    env.write("src/dirty-before.sh", "mine\n");
    env.start_maintenance("W-1");
    for path in ["src/a.sh", "src/b.sh", "src/c.sh", "README.md", "deps.lock", "tests/more.sh"] {
        env.write(path, "true\n");
    }
    env.ok(&["check"]);
    env.write("src/dirty-before.sh", "and now the item's\n");
    env.remove("tests/default.sh");
    assert_eq!(env.refused(&["close"]), ["tests-kept", "max-files"]);
    env.git(&["checkout", "tests/default.sh"]);
    env.agent().exits(1, &["approve", "W-1"]);
    env.ok(&["approve", "W-1"]);
    env.write("src/greet.sh", "exit 1\n");
    assert_eq!(env.refused(&["close"]), ["tests-pass"]);
    env.write("src/greet.sh", NEW_CODE);
    env.ok(&["close"]);
}

#[test]
fn undoing_what_was_uncommitted_at_the_start_is_a_change_unless_it_was_stashed() {
    let env = TestEnv::project();
    env.write("tests/uncommitted.sh", "true\n");
    env.start_maintenance("W-1");
    env.remove("tests/uncommitted.sh");
    assert_eq!(env.refused(&["close"]), ["tests-kept"]);
    env.write("tests/uncommitted.sh", "true\n");
    env.git(&["stash", "push", "-qu", "tests"]);
    env.ok(&["close"]);
}

#[test]
fn an_investigation_takes_its_phases_in_order() {
    let env = TestEnv::project();
    env.add("I-1", &["--category", "investigation", "--start"]);
    let report = env.document("I-1", "investigation");
    env.fill(&report, "Evidence", "The log shows two writes.");
    assert_eq!(env.refused(&["next"]), ["hypotheses"]);
    env.fill(&report, "Hypotheses", "The cache is stale.");
    assert_eq!(env.ok(&["next"])["transition"], "hypothesize->conclude");
    env.fill(&report, "Findings", "It is stale.");
    env.fill(&report, "Spawned Work Items", "None");
    env.ok(&["set", "I-1", "memory_refs=77243,LEARN-404"]);
    assert_eq!(env.refused(&["next"]), ["spawned-work-items", "memory-refs", "status-complete"]);
    env.edit(&report, "\nNone\n", "\n- W-99: never made\n");
    insta::assert_snapshot!(env.sprag(&["next"]).refusal(1), @r#"
    error: I-1 cannot leave discovery:conclude:
    - docs/investigations/INVESTIGATION-I-1-item-i-1.md:28: `Spawned Work Items` names W-99, which is no item [spawned-work-items]
    - docs/work/WORK-I-1-item-i-1.md:39: `memory_refs` names LEARN-404, which is no note [memory-refs]
    - docs/investigations/INVESTIGATION-I-1-item-i-1.md:5: `status` is active, and must be complete [status-complete]
    hint: fix the above; run `sprag new TITLE --spawned-by I-1` for each, or write "None" and why; remove it, or write the note with `sprag brain deposit --for I-1`; then run `sprag next I-1`
    "#);
    env.edit(&report, "- W-99: never made", "");
    let spawned = env.ok(&["spawn", "I-1", "Expire the cache"]);
    assert_eq!(spawned["item"]["spawned_by_investigation"], "I-1");
    env.ok(&["set", "I-1", "memory_refs-=LEARN-404"]);
    env.edit(&report, "status: active", "status: complete");
    assert_eq!(env.refused(&["close"]), ["dod-verified", "memory-stored"]);
    env.tick(&env.work_file("I-1"));
    env.ok(&["close", "--learned", "Caches need an expiry."]);
    assert_eq!(env.runs(), 0);
}

#[test]
fn a_decision_is_numbered_and_accepted_by_approval() {
    let env = TestEnv::project();
    env.write("docs/adr/ADR-041-older.md", "# Older\n");
    env.add("D-1", &["--category", "adr", "--start"]);
    let adr = env.document("D-1", "adr");
    assert_eq!(adr, "docs/adr/ADR-042-item-d-1.md");
    assert_eq!(
        env.refused(&["next"]),
        ["context", "options", "decision", "consequences", "adr-approved"]
    );
    for heading in ["Context", "Options", "Decision", "Consequences"] {
        env.fill(&adr, heading, "Something of our own.");
    }
    env.ok(&["approve", "D-1"]);
    assert!(env.read(&adr).contains("status: accepted"));
    assert_eq!(env.ok(&["next"])["transition"], "design->close");
}

#[test]
fn optional_nodes_are_taken_with_enter() {
    let env = TestEnv::project();
    env.add("W-1", &[]);
    assert_eq!(env.ok(&["enter", "W-1", "discovery"])["transition"], "backlog->discovery");
    assert_eq!(env.refused(&["enter", "W-1", "design"]), ["hypotheses"]);
    env.add("W-2", &["--start"]);
    assert_eq!(
        env.ok(&["enter", "W-2", "design"])["created"],
        json!(["docs/adr/ADR-001-item-w-2.md"])
    );
}

#[test]
fn scaffolding_never_replaces_a_document() {
    let env = TestEnv::project();
    env.write("docs/plans/PLAN-W-1-by-hand.md", "# Mine\n");
    env.add("W-1", &[]);
    assert_eq!(env.ok(&["start", "W-1"])["created"], json!([]));
    assert_eq!(env.document("W-1", "plan"), "docs/plans/PLAN-W-1-by-hand.md");
    assert_eq!(env.read("docs/plans/PLAN-W-1-by-hand.md"), "# Mine\n");
    env.remove("docs/plans/PLAN-W-1-by-hand.md");
    insta::assert_snapshot!(env.sprag(&["next"]).refusal(1), @"
    error: W-1 cannot leave plan:
    - docs/work/WORK-W-1-item-w-1.md:27: its plan document is missing [tests-first]
    - docs/work/WORK-W-1-item-w-1.md:27: its plan document is missing [detailed-design]
    - docs/work/WORK-W-1-item-w-1.md:27: its plan document is missing [ground-truth-verification]
    - docs/work/WORK-W-1-item-w-1.md:27: its plan document is missing [plan-approved]
    hint: restore it, or run `sprag enter W-1 plan` to scaffold it again; then run `sprag next W-1`
    ");
    assert_eq!(
        env.ok(&["enter", "W-1", "plan"])["created"],
        json!(["docs/plans/PLAN-W-1-item-w-1.md"])
    );
}

#[test]
fn a_configured_test_file_is_scaffolded_and_is_no_test_yet() {
    let env = TestEnv::project();
    env.ok(&["config", "paths.test_scaffold", "tests/{id_snake}.sh"]);
    env.item_in_tests("W-1");
    assert_eq!(env.document("W-1", "tests"), "tests/w_1.sh");
    insta::assert_snapshot!(env.sprag(&["next"]).refusal(1), @"
    error: W-1 cannot leave implement:tests:
    - docs/work/WORK-W-1-item-w-1.md:36: no test was added or changed (tests are in tests, test, __tests__, spec and 13 more, by `paths.tests`) [tests-fail]
    hint: fix the above; then run `sprag next W-1`
    ");
}

#[test]
fn a_template_can_be_overridden_and_its_words_do_not_count() {
    let env = TestEnv::project();
    let guidance = "Describe the design of {{ title }} here.";
    env.write(
        ".sprag/templates/plan.md",
        format!("# {{{{ id }}}}\n## Detailed Design\n{guidance}\n"),
    );
    env.add("W-1", &["--start"]);
    assert_eq!(
        env.read(&env.document("W-1", "plan")),
        "# W-1\n## Detailed Design\nDescribe the design of Item W-1 here.\n"
    );
    insta::assert_snapshot!(env.sprag(&["next"]).refusal(1), @"
    error: W-1 cannot leave plan:
    - docs/plans/PLAN-W-1-item-w-1.md:3: there is no `Tests First` section [tests-first]
    - docs/plans/PLAN-W-1-item-w-1.md:2: `Detailed Design` is empty [detailed-design]
    - docs/plans/PLAN-W-1-item-w-1.md:3: there is no `Ground Truth Verification` section [ground-truth-verification]
    - docs/plans/PLAN-W-1-item-w-1.md:1: the plan is not approved [plan-approved]
    hint: fix the above; then run `sprag next W-1`
    ");
    env.write(".sprag/templates/plan.md", "ok\n{{ titel }}\n");
    env.add("W-2", &[]);
    insta::assert_snapshot!(env.sprag(&["start", "W-2"]).refusal(2), @"
    error: .sprag/templates/plan.md:2: undefined value; a template has id, title, slug, date, number and body
    hint: mend line 2 of .sprag/templates/plan.md, then run the command again
    ");
    assert_eq!(env.place("W-2"), "backlog");
}

#[test]
fn users_define_nodes_routes_and_gates() {
    let env = TestEnv::project();
    env.write(
        ".sprag/workflow.yaml",
        r#"routes:
  release: [queue, notes, ship]
nodes:
  queue:
  notes:
    scaffold:
      - {type: notes, pattern: "releases/{id}.md"}
      - {type: stamp, pattern: "releases/{id}.txt", command: "printf %s {title} > releases/{id}.txt"}
    exit_criteria:
      - {section: Changes, source: notes, message: List what changed}
  ship:
    exit_criteria:
      - {name: tagged, command: "git tag | grep -q v1"}
"#,
    );
    let title = "It's $(touch pwned) \"v1\"";
    env.ok(&["new", title, "--id", "R-1", "--start"]);
    assert_eq!(env.read("releases/R-1.txt"), title);
    assert!(!env.path("pwned").exists());
    insta::assert_snapshot!(env.sprag(&["next"]).refusal(1), @"
    error: R-1 cannot leave notes:
    - releases/R-1.md:8: `Changes` is empty (List what changed) [changes]
    hint: fix the above; then run `sprag next R-1`
    ");
    env.fill("releases/R-1.md", "Changes", "Faster.");
    insta::assert_snapshot!(env.sprag(&["close"]).refusal(1), @"
    warning: R-1 got as far as ship
    error: R-1 cannot leave ship:
    - .sprag/workflow.yaml:13: `git tag | grep -q v1` exits 1, and must exit 0 [tagged]
    hint: fix the above; then run `sprag close R-1`
    ");
    env.git(&["tag", "v1"]);
    assert_eq!(env.ok(&["close"])["transition"], "ship->complete");
}

#[test]
fn a_bindings_file_runs_as_written() {
    let env = TestEnv::git_only();
    env.write(
        ".claude/config/node-cycle-bindings.yaml",
        r###"nodes:
  backlog: {cycle: null, scaffold: [], exit_criteria: []}  # by hand
  discovery:
    cycle: looking
    scaffold: [{type: investigation, command: "/new-investigation {id} \"{title}\"", pattern: "notes/LOOK-{id}-*.md"}]
    exit_criteria:
      - {field: status, value: complete, source: investigation_file}
      - {section: "## Spawned Work Items", not_contains: "None yet"}
  plan:
    scaffold: [{type: plan, command: "/new-plan {id}", pattern: "notes/{id}/PLAN.md"}]
    exit_criteria:
      - {type: file_status, pattern: "notes/{id}/PLAN.md", field: status, value: approved, message: Get it approved}
      - {section: "## Tests First", min_length: 100}
  implement:
    scaffold: [{type: test, command: "touch checks/{id}.sh", pattern: "checks/{id}*.sh"}]
    exit_criteria:
      - {command: "test -s checks/{id}.sh && sh checks/{id}*.sh", exit_code: 0}
      - {section: "## Ground Truth Verification", all_checked: true}
  close:
    exit_criteria: [{dod_verified: true}, {memory_stored: true}]
"###,
    );
    env.ok(&["init"]);
    assert!(!env.path(".sprag/workflow.yaml").exists());
    env.add("E2-1", &["--start"]);
    let report = "notes/LOOK-E2-1-item-e2-1.md";
    env.fill(report, "Spawned Work Items", "None yet");
    assert_eq!(env.refused(&["next"]), ["status-complete", "spawned-work-items"]);
    env.edit(report, "None yet", "Nothing follows.");
    env.edit(report, "status: active", "status: complete");
    env.ok(&["next"]);
    let plan = env.write_plan("E2-1");
    env.edit(&plan, "status: draft", "status: approved");
    assert_eq!(env.agent().refused(&["next"]), ["status-approved"]);
    assert_eq!(env.ok(&["next"])["created"], json!(["checks/E2-1.sh"]));
    assert_eq!(env.refused(&["next"]).len(), 2);
    env.write("checks/E2-1.sh", "true\n");
    env.tick(&plan);
    env.ok(&["next"]);
    env.tick(&env.work_file("E2-1"));
    env.write("checks/E2-1.sh", "false\n");
    assert_eq!(env.refused(&["close", "--learned", "It runs."]).len(), 1);
    env.write("checks/E2-1.sh", "true\n");
    env.agent().ok(&["close", "--learned", "It runs."]);
}

#[test]
fn a_fault_in_the_workflow_is_reported_at_its_line() {
    let env = TestEnv::project();
    env.add("W-1", &[]);
    let workflow = env.read(".sprag/workflow.yaml");
    let mut refusals = Vec::new();
    for (old, new) in [
        ("min_length: 100", "min_lenght: 100"),
        ("[backlog, design, close]", "[backlog, desing, close]"),
        ("- approval: plan", "- message: plan"),
        ("- tests: fail", "- tests: fails"),
        ("- dod_verified: true", "- {dod_verified: true, after: implemnt}"),
        ("- max_files: 3", "- {max_files: 3, min_length: 2}"),
    ] {
        env.write(".sprag/workflow.yaml", workflow.replace(old, new));
        let line = workflow.lines().position(|line| line.contains(old)).unwrap() + 1;
        let refusal = env.sprag(&["start", "W-1"]).refusal(2);
        refusals.push(refusal.replace(&format!(":{line}: "), ":[ITS LINE]: "));
        assert_eq!(env.ids(&["list"]), ["W-1"]);
    }
    insta::assert_snapshot!(refusals.join("\n"), @"
    error: .sprag/workflow.yaml:[ITS LINE]: unknown key `min_lenght`; did you mean `min_length`?
    hint: mend line 65 of .sprag/workflow.yaml, then run the command again

    error: .sprag/workflow.yaml:[ITS LINE]: there is no node `desing`; did you mean `design`?
    hint: mend line 9 of .sprag/workflow.yaml, then run the command again

    error: .sprag/workflow.yaml:[ITS LINE]: a criterion needs exactly one of `field`, `section`, `command`, `tests`, `approval`, `max_files`, `breakdown`, `memory_refs`, `dod_verified`, `memory_stored`
    hint: mend line 69 of .sprag/workflow.yaml, then run the command again

    error: .sprag/workflow.yaml:[ITS LINE]: unknown variant `fails`; did you mean `fail`?
    hint: mend line 93 of .sprag/workflow.yaml, then run the command again

    error: .sprag/workflow.yaml:[ITS LINE]: there is no node `implemnt`; did you mean `implement`?
    hint: mend line 140 of .sprag/workflow.yaml, then run the command again

    error: .sprag/workflow.yaml:[ITS LINE]: `min_length` goes only with `section`
    hint: mend line 117 of .sprag/workflow.yaml, then run the command again
    ");
}

#[test]
fn only_a_person_moves_a_started_item_to_a_lighter_route() {
    let env = TestEnv::project();
    let agent = env.agent();
    agent.add("W-1", &[]);
    agent.ok(&["set", "W-1", "category=maintenance"]);
    agent.ok(&["start", "W-1"]);
    agent.ok(&["set", "W-1", "category=implementation"]);
    assert_eq!(env.place("W-1"), "plan");
    agent.exits(1, &["set", "W-1", "category=maintenance"]);
    agent.exits(1, &["set", "W-1", "type=investigation"]);
    env.ok(&["set", "W-1", "category=maintenance"]);
    assert_eq!(env.place("W-1"), "implement");
}

/// A project whose one working node has this criterion.
fn gated_by(criterion: &str) -> TestEnv {
    let env = TestEnv::project();
    let work =
        format!("  work:\n    scaffold: [{{type: plan}}]\n    exit_criteria: [{criterion}]\n");
    env.write(".sprag/workflow.yaml", format!("nodes:\n  backlog:\n{work}  done:\n"));
    env
}

#[test]
fn one_items_pass_does_not_open_anothers_gate() {
    let env = gated_by("{command: 'grep -qF {title} notes.txt'}");
    env.write("notes.txt", "first\n");
    for (id, title) in [("W-1", "first"), ("W-2", "second")] {
        env.ok(&["new", title, "--id", id, "--start"]);
    }
    env.ok(&["next", "W-1"]);
    env.exits(1, &["next", "W-2"]);
}

#[test]
fn a_section_named_like_a_built_in_criterion_is_an_ordinary_one() {
    let env = gated_by("{section: Blockers}");
    env.add("W-1", &["--start"]);
    assert_eq!(env.exits(1, &["next"])["error"]["code"], "gate-unmet");
    env.ok(&["waive", "W-1", &env.refused(&["next"])[0], "--reason", "None."]);
    env.ok(&["next"]);
}

#[test]
fn an_approval_may_be_asked_for_in_any_letter_case() {
    let env = gated_by("{field: status, value: Approved}");
    env.add("W-1", &["--start"]);
    env.exits(1, &["next"]);
    env.ok(&["approve"]);
    env.agent().ok(&["next"]);
}

#[test]
fn a_dash_is_no_reason_for_spawning_nothing_but_another_language_may_be() {
    for (text, status) in [("Will file these — later", 1), ("Задач нет, всё сделано", 0)]
    {
        let env = gated_by("{section: Detailed Design, names_items: true}");
        env.add("W-1", &["--start"]);
        env.fill(&env.document("W-1", "plan"), "Detailed Design", text);
        env.exits(status, &["next"]);
    }
}
