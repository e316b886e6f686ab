//! The importers on four real projects, against counts that were made without sprag.

use serde_json::{Value, json};

use crate::env::TestEnv;

/// Imports an archive twice and compares the report, and then the files, with `expected`.
fn check(format: &str, archive: &str, expected: &Value) -> TestEnv {
    let shared = std::env::var("SPRAG_SHARED").unwrap_or_else(|_| "../shared".into());
    let packed = std::fs::canonicalize(format!("{shared}/imports/{archive}.tar.gz")).unwrap();
    let env = TestEnv::with_default_config();
    env.run("tar", &["xzf", packed.to_str().unwrap(), "-C", ".."], "").expect(0);
    let source = format!("../{archive}");
    let mut report = env.ok(&["import", format, &source]);
    let mut kinds = json!({});
    for problem in report["problems"].as_array().unwrap() {
        let count = &mut kinds[problem["kind"].as_str().unwrap()];
        *count = (count.as_u64().unwrap_or(0) + 1).into();
    }
    report["problems"] = kinds;
    report["skipped"] = report["skipped"].as_array().unwrap().len().into();
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(&report[key], value, "{key}");
    }

    let listed = env.ok(&["list", "--all"]);
    let items = listed["items"].as_array().unwrap();
    let blocking: usize =
        items.iter().map(|item| item["blocked_by"].as_array().unwrap().len()).sum();
    let parents = items.iter().filter(|item| item["parent"].is_string()).count() as u64;
    let second_parents = expected["problems"]["second-parent"].as_u64().unwrap_or(0);
    assert_eq!(listed["problems"], json!([]));
    assert_eq!(items.len(), expected["imported"]);
    assert_eq!(blocking, expected["links"]["blocking"]);
    assert_eq!(parents + second_parents, expected["links"]["parent"]);

    env.commit("import");
    let again = env.ok(&["import", format, &source]);
    assert_eq!((&again["existing"], &again["problems"]), (&expected["imported"], &json!([])));
    assert_eq!(env.git(&["status", "--porcelain"]), "");
    env
}

#[test]
#[ignore = "needs the archives in the shared folder"]
fn beads_2025_12() {
    check(
        "beads",
        "beads-2025-12",
        &json!({
            "imported": 413, "skipped": 99, "problems": {"second-parent": 3},
            "source_statuses": {"closed": 321, "open": 82, "deferred": 6, "pinned": 3, "in_progress": 1},
            "links": {"blocking": 122, "parent": 139, "other": 30, "dangling": 0},
        }),
    );
}

#[test]
#[ignore = "needs the archives in the shared folder"]
fn beads_2026_01() {
    check(
        "beads",
        "beads-2026-01",
        &json!({
            "imported": 485, "comments": 10, "problems": {"dangling": 6},
            "source_statuses": {"closed": 360, "open": 121, "hooked": 4},
            "links": {"blocking": 62, "parent": 102, "other": 14, "dangling": 6},
        }),
    );
}

#[test]
#[ignore = "needs the archives in the shared folder"]
fn backlog_md() {
    let env = check(
        "backlog",
        "backlog-md",
        &json!({
            "imported": 674, "problems": {"dangling": 6, "duplicate-id": 10},
            "source_statuses": {"Done": 578, "To Do": 85, "Won't Do": 6, "In Progress": 3, "To do": 1, "Draft": 1},
            "links": {"blocking": 99, "parent": 137, "other": 0, "dangling": 6},
        }),
    );
    let children = |id: &str| env.ids(&["list", "--all", "--where", &format!("parent={id}")]).len();
    assert_eq!(children("BACK-41") + children("BACK-76"), 11);
}

#[test]
#[ignore = "needs the archives in the shared folder"]
fn taskmaster() {
    check(
        "taskmaster",
        "taskmaster",
        &json!({
            "imported": 348, "problems": {"dangling": 2},
            "source_statuses": {"done": 191, "pending": 157},
            "links": {"blocking": 356, "parent": 270, "other": 0, "dangling": 2},
        }),
    );
}
