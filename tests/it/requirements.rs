//! CONTRIBUTING.md names only tests that exist. Here too are those that no other module holds.

use std::path::Path;

use serde_json::json;

use crate::env::TestEnv;

#[test]
fn the_page_names_only_tests_that_exist() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let page = std::fs::read_to_string(root.join("CONTRIBUTING.md")).unwrap();
    let (_, page) = page.split_once("## Guarantees and their tests").unwrap();
    let mut absent = Vec::new();
    let rows = page.lines().filter(|line| line.starts_with("| ") && !line.contains("| Held by |"));
    for row in rows {
        let (_, cell) = row.trim_end_matches(" |").rsplit_once(" | ").unwrap();
        for name in cell.split(", ").map(|name| name.trim_matches('`')) {
            let (module, function) =
                name.rsplit_once("::").unwrap_or_else(|| panic!("no test in {row}"));
            let file = if module.ends_with(".rs") {
                module.to_owned()
            } else {
                format!("tests/it/{}.rs", module.replace("::", "/"))
            };
            let source = std::fs::read_to_string(root.join(file)).unwrap_or_default();
            let source: String = source.split_whitespace().collect();
            if !source.contains(&format!("]fn{function}(")) {
                absent.push(name);
            }
        }
    }
    assert!(absent.is_empty(), "CONTRIBUTING.md names tests that do not exist: {absent:#?}");
}

#[test]
fn tests_first_needs_a_hundred_characters() {
    let env = TestEnv::project();
    env.add("W-1", &["--start"]);
    let plan = env.document("W-1", "plan");
    env.fill(&plan, "Tests First", &"x".repeat(99));
    insta::assert_snapshot!(env.sprag(&["check"]).refusal(1), @"
    error: W-1 cannot leave plan:
    - docs/plans/PLAN-W-1-item-w-1.md:13: `Tests First` needs 100 characters of its own, and has 99 [tests-first]
    - docs/plans/PLAN-W-1-item-w-1.md:19: `Detailed Design` is empty [detailed-design]
    - docs/plans/PLAN-W-1-item-w-1.md:23: `Ground Truth Verification` has no boxes; add lines such as `- [ ] the fact to confirm` [ground-truth-verification]
    - docs/plans/PLAN-W-1-item-w-1.md:5: the plan is not approved [plan-approved]
    hint: fix the above; then run `sprag next W-1`
    ");
    env.edit(&plan, "xx", "xxx");
    assert!(!env.refused(&["check"]).contains(&"tests-first".into()));
}

#[test]
fn an_item_records_its_cycle_documents_edges_and_closing_date() {
    let env = TestEnv::project().with_var("SPRAG_NOW", "2026-03-04T10:00:00Z");
    env.add("W-1", &[]);
    assert_eq!(env.ok(&["start", "W-1"])["cycle"], "plan-cycle");
    assert_eq!(env.item("W-1")["documents"]["plans"], json!([env.document("W-1", "plan")]));
    env.add("W-2", &[]);
    env.ok(&["link", "W-2", "--enables", "W-1", "--related", "W-1"]);
    let linked = env.item("W-2");
    assert_eq!((&linked["enables"], &linked["related"]), (&json!(["W-1"]), &json!(["W-1"])));
    env.start_maintenance("W-3");
    assert_eq!(env.ok(&["close", "W-3"])["item"]["closed"], "2026-03-04");
}

#[test]
fn an_investigation_needs_evidence_and_findings() {
    let env = TestEnv::project();
    env.add("I-1", &["--category", "investigation", "--start"]);
    let report = env.document("I-1", "investigation");
    env.fill(&report, "Hypotheses", "The cache is stale.");
    env.ok(&["next"]);
    assert_eq!(env.refused(&["next"]), ["evidence"]);
    env.fill(&report, "Evidence", "The log shows two writes.");
    env.ok(&["next"]);
    assert_eq!(env.refused(&["next"]), ["findings", "spawned-work-items", "status-complete"]);
}

#[test]
fn an_edit_may_not_give_a_document_a_used_id() {
    let env = TestEnv::project();
    env.add("W-1", &["--category", "investigation", "--start"]);
    let path = "docs/investigations/INV-2.md";
    env.write(path, "---\nbacklog_id: W-2\n---\nText.\n");
    env.claude().tries_edit(path, "W-2", "W-1").denies("already the investigation of");
    env.claude().tries_edit(path, "W-2", "W-3").is_silent();
    env.write(path, "Text.\n");
    env.claude().tries_write(path, "---\nbacklog_id: W-1\n---\n").denies("already the");
    env.write(path, "---\nbacklog_id: W-1\n---\nText.\n");
    env.claude().tries_edit(path, "Text", "A twin that is there may be mended").is_silent();
}
