//! The bugfix route, and bringing the newer routes to an older project.

use crate::env::TestEnv;
use crate::project::{NEW_CODE, NEW_TEST};

const RELEASED: &str = include_str!("../../samples/v1/project/.sprag/workflow.yaml");

fn fix_a_bug(agent: &TestEnv) {
    agent.add("W-1", &["--category", "bugfix", "--start"]);
    assert_eq!(agent.refused(&["next"]), ["tests-fail"]);
    agent.write("tests/name.sh", NEW_TEST);
    agent
        .sprag(&["next"])
        .expect(0)
        .says("sprag ask W-1 QUESTION")
        .says("`sprag close W-1 --learned TEXT`");
    agent.write("src/greet.sh", NEW_CODE);
}

#[test]
fn a_bug_takes_a_failing_test_and_a_lesson_and_no_person() {
    let env = TestEnv::project();
    env.git(&["switch", "-qc", "work"]);
    let agent = env.agent();
    fix_a_bug(&agent);
    assert_eq!(agent.refused(&["close"]), ["memory-stored"]);
    agent.ok(&["close", "--learned", "The argument was never read."]);
    env.commit("done");
    env.sprag(&["verify", "--since", "main", "--receipt"]).expect(0).says("| proven |");
}

#[test]
fn an_upgrade_adds_the_routes_and_keeps_every_edit() {
    for line_end in ["\n", "\r\n"] {
        let env = TestEnv::project();
        let own =
            RELEASED.replace("  adr: [backlog, design, close]\n", "  # We take no decisions.\n");
        let own = own.replace("          - tests: kept\n          - tests: pass\n      - name", "          - tests: kept\n          - command: test -f linted\n          - tests: pass\n      - name");
        let own = own.replace('\n', line_end);
        env.write(".sprag/workflow.yaml", &own);
        insta::allow_duplicates! {
            insta::assert_snapshot!(env.sprag(&["new", "Bug", "--category", "bugfix"]).refusal(2), @"
            error: there is no category `bugfix`
            hint: a person adds that route with `sprag init --upgrade`
            ");
        }
        env.agent().fails_with(1, "person-only", &["init", "--upgrade"]);

        let shown = env.sprag(&["init", "--upgrade"]).expect(0).says("+  bugfix:").stdout;
        assert!(
            !shown.lines().any(|line| line.starts_with('-') && !line.starts_with("---")),
            "{shown}"
        );
        let upgraded = env.read(".sprag/workflow.yaml");
        assert!(
            !upgraded.contains("adr: [")
                && upgraded.matches('\n').count() == upgraded.matches(line_end).count()
        );
        env.sprag(&["init", "--upgrade"]).expect(0).says("nothing to upgrade");
        env.commit("upgrade");

        fix_a_bug(&env.agent());
        assert_eq!(env.refused(&["close", "--learned", "x"]), ["command-test-f-linted"]);
        assert_eq!(
            env.add("E-1", &["--category", "epic", "--start"])["transition"],
            "backlog->breakdown"
        );
    }
}

#[test]
fn a_workflow_with_no_routes_keeps_its_order_as_the_default() {
    let env = TestEnv::project();
    env.remove(".sprag/workflow.yaml");
    let bindings = "nodes:\n  backlog:\n  build:\n    cycle: ours\n";
    env.write(".claude/config/node-cycle-bindings.yaml", bindings);
    env.ok(&["init", "--upgrade"]);
    assert_eq!(env.read(".claude/config/node-cycle-bindings.yaml"), bindings);
    env.commit("upgrade");
    assert_eq!(env.add("W-2", &["--start"])["transition"], "backlog->build");
    fix_a_bug(&env.agent());
    env.ok(&["close", "W-1", "--learned", "The argument was never read."]);
}

#[test]
fn the_receipt_tells_of_a_lighter_route_and_of_no_change() {
    let env = TestEnv::project();
    env.add("W-1", &["--category", "bugfix"]);
    env.commit("a bug");
    for command in [&["set", "W-1", "category=maintenance"][..], &["start", "W-1"], &["close"]] {
        env.agent().ok(command);
    }
    let receipt = env.sprag(&["verify", "--since", "HEAD", "--receipt"]).expect(0);
    receipt
        .says("W-1 was moved from the bugfix route to the lighter maintenance before its start")
        .says("- **Its route was changed** from bugfix\n- **It closed with no change on its record**\n");
}
