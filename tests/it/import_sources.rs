//! What is particular to each source: its settings, what it hides, and how it is fetched.

use serde_json::{Value, json};

use crate::env::TestEnv;

fn kinds(report: &Value) -> Vec<&str> {
    report["problems"].as_array().unwrap().iter().map(|it| it["kind"].as_str().unwrap()).collect()
}

#[test]
fn what_beads_hides_is_not_ready() {
    let env = TestEnv::with_default_config();
    let records = [
        json!({"id": "a-1", "defer_until": "2999-01-01T00:00:00Z"}),
        json!({"id": "a-2", "dependencies": [{"depends_on_id": "a-1", "type": "parent-child"}]}),
        json!({"id": "a-3", "pinned": true}),
        json!({"id": "a-4", "ephemeral": true}),
        json!({"id": "a-5", "status": "on_hold"}),
        json!({"id": "a-6", "defer_until": "2001-01-01T00:00:00Z", "pinned": false}),
    ];
    env.write("issues.jsonl", records.map(|record| format!("{record}\n")).concat());
    env.ok(&["import", "beads"]);
    assert_eq!(env.ids(&["ready"]), ["a-6"]);
}

#[test]
fn an_old_export_beside_a_database_is_reported() {
    let env = TestEnv::with_default_config();
    env.write(".beads/metadata.json", r#"{"backend": "dolt"}"#);
    insta::assert_snapshot!(env.sprag(&["import", "beads"]).refusal(2), @"
    error: [TMP]/repo holds no beads data
    hint: run `bd export -o .beads/issues.jsonl`, or give the path of another export
    ");
    env.write(".beads/issues.jsonl", r#"{"id": "a-1"}"#);
    assert!(kinds(&env.ok(&["import", "beads"])).is_empty());
    env.run("touch", &["-t", "200101010000", ".beads/issues.jsonl"], "").expect(0);
    assert_eq!(kinds(&env.ok(&["import", "beads"])), ["stale"]);
}

#[test]
fn a_source_over_the_limit_is_refused_unread() {
    let env = TestEnv::with_default_config();
    std::fs::File::create(env.path("big")).unwrap().set_len((1 << 30) + 1).unwrap();
    for format in ["beads", "taskmaster", "github"] {
        insta::allow_duplicates! {
            insta::assert_snapshot!(env.sprag(&["import", format, "big"]).refusal(2), @"
            error: big:1: is over the limit of 1024 MiB
            hint: mend big, then run the command again
            ");
        }
    }
}

#[test]
fn backlog_is_found_and_read_by_the_settings_at_its_root() {
    for statuses in ["statuses: [\"To Do\", Shipped]", "statuses:\r\n  - To Do\r\n  - Shipped"] {
        for given in [".", "plan/ning"] {
            let env = TestEnv::with_default_config();
            let rest = "default_editor: \"C:\\Windows\\e.exe\"\nbacklog_directory: 'plan/ning'\n";
            env.write("backlog.config.yml", format!("{statuses}\n{rest}"));
            env.write("plan/ning/tasks/a.md", "---\nid: TASK-1\nstatus: Shipped\n---\n");
            assert_eq!(env.ok(&["import", "backlog", given])["statuses"], json!({"complete": 1}));
        }
    }
}

fn issue(number: u32, more: Value) -> Value {
    let url = format!("https://github.com/o/r/issues/{number}");
    let mut issue = json!({"number": number, "title": "A", "state": "OPEN", "url": url});
    issue.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    issue
}

/// Like `gh`, it lists its fields when given none, and refuses one that it does not know.
fn with_gh(newer_fields: &str, issues: &Value) -> TestEnv {
    let env = TestEnv::with_default_config();
    env.write("../home/issues", issues.to_string());
    let script = format!(
        r#"#!/bin/sh
[ $# = 3 ] && {{ printf '  %s\n' body {newer_fields} >&2; exit 1; }}
case "$*" in *blockedBy*) [ -n '{newer_fields}' ] || {{ echo 'Unknown JSON field' >&2; exit 1; }} ;; esac
echo "$*" > "$HOME/asked"; cat "$HOME/issues""#
    );
    env.write("../bin/gh", script);
    env.run("chmod", &["+x", "../bin/gh"], "").expect(0);
    let path = std::env::var("PATH").unwrap();
    env.with_var("PATH", &format!("{}:{path}", env.outside("bin").display()))
}

#[test]
fn open_issues_come_from_gh_with_their_links() {
    let closed = issue(9, json!({"state": "CLOSED"}));
    let env = with_gh(
        "parent blockedBy",
        &json!([
            issue(1, json!({})),
            issue(2, json!({})),
            issue(
                3,
                json!({
                    "body": "It fails.\r\n", "labels": [{"name": "bug"}], "assignees": [{"login": "ada"}],
                    "milestone": {"title": "v1"}, "parent": issue(1, json!({})),
                    "blockedBy": {"nodes": [issue(2, json!({})), closed], "totalCount": 2},
                    "comments": [{"author": {"login": "bob"}, "body": "Here too"}],
                })
            ),
        ]),
    );
    assert!(kinds(&env.ok(&["import", "github"])).is_empty());
    assert!(env.read("../home/asked").ends_with(",parent,blockedBy\n"));
    let item = env.item("GH-3");
    let facts = ["labels", "owner", "milestone", "parent", "blocked_by"].map(|key| &item[key]);
    assert_eq!(json!(facts), json!([["bug"], "ada", "v1", "GH-1", ["GH-2"]]));
    assert_eq!(json!([item["imported"]["id"], item["journal"][0]["by"]]), json!(["o/r#3", "bob"]));
    assert_eq!(env.ok(&["import", "github"])["existing"], 3);
}

#[test]
fn an_older_gh_is_asked_for_less_and_a_failing_one_is_reported() {
    let env = with_gh("", &json!([issue(1, json!({}))]));
    assert_eq!(env.ok(&["import", "github"])["imported"], 1);
    env.remove("../home/issues");
    insta::assert_snapshot!(env.sprag(&["import", "github"]).refusal(3), @"
    error: `gh` failed: cat: [TMP]/home/issues: No such file or directory
    hint: install it and run `gh auth login`, or give a file from `gh issue list --json`
    ");
}

#[test]
fn pages_of_the_rest_api_are_read_too() {
    let env = TestEnv::with_default_config();
    let dropped =
        issue(1, json!({"state": "closed", "state_reason": "not_planned", "comments": 2}));
    let pages = [json!([dropped, issue(2, json!({"pull_request": {}}))]), json!([{"title": "?"}])];
    env.write("issues.json", format!("{}\n{}", pages[0], pages[1]));
    let report = env.exits(1, &["import", "github", "issues.json"]);
    assert_eq!(report["statuses"], json!({"archived": 1}));
    assert_eq!(report["skipped"], json!([{"name": "#2", "reason": "pull request"}]));
    assert_eq!(report["problems"][0]["line"], 2);
    env.write("issues.json", "");
    insta::assert_snapshot!(env.sprag(&["import", "github", "issues.json"]).refusal(2), @"
    error: issues.json:1: is empty, as a failed export leaves it
    hint: mend issues.json, then run the command again
    ");
}

#[test]
fn no_gate_runs_a_command_from_an_issue() {
    let env = TestEnv::project();
    let body = "## Acceptance\n\n- [ ] it works (run: `touch ../ran`)\n";
    env.write("../issues.json", issue(1, json!({"body": body})).to_string());
    assert_eq!(kinds(&env.ok(&["import", "github", "../issues.json"])), ["command"]);
    env.ok(&["set", "GH-1", "category=maintenance"]);
    env.ok(&["start", "GH-1"]);
    env.ok(&["close", "GH-1"]);
    assert!(!env.outside("ran").exists());
}

#[test]
fn a_spec_kit_feature_is_an_epic_of_its_phases_in_order() {
    let env = TestEnv::project();
    env.write(
        "specs/001-tea/tasks.md",
        "# Tasks: Brew tea\r\n\r\n## Phase 1: Kettle\r\n\r\n- [ ] T001 Boil\r\n\r\n## Phase 2: Cups\r\n\r\n\
         - [X] T002 Wash\r\n\r\n## Phase 3: Pour\r\n\r\n### Tests\r\n\r\n- [x] T003 [P] [US1] Taste\r\n  - [ ] T004 Again\r\n\r\n\
         ## Checklist\r\n\r\n- [ ] Every story has a test\r\n\r\n```\r\n- [ ] T009 An example\r\n```\r\n",
    );
    env.write("specs/002-toast/spec.md", "");
    let report = env.ok(&["import", "speckit"]);
    assert_eq!(report["statuses"], json!({"active": 3, "complete": 1}));
    assert_eq!(report["skipped"][0]["reason"], "no task list yet");
    let epic = env.ok(&["show", "SK-001-tea"]);
    assert_eq!(
        json!([epic["item"]["title"], epic["item"]["category"]]),
        json!(["Brew tea", "epic"])
    );
    assert!(epic["body"].as_str().unwrap().contains("Every story has a test"));
    assert_eq!(env.item("SK-001-tea.3")["blocked_by"], json!(["SK-001-tea.1"]));
    assert_eq!(env.ids(&["ready"]), ["SK-001-tea.1"]);
}

#[test]
fn an_openspec_change_closes_once_its_tasks_are_ticked() {
    let env = TestEnv::project();
    env.write("openspec/changes/add-tea/tasks.md", "## 1. Kettle\n\n- [ ] 1.1 Boil\n");
    env.write("openspec/changes/archive/2025-01-01-old/tasks.md", "- [x] 1.1 Done\n");
    env.write("openspec/changes/broken/tasks.md", "- [x] 1.1 A\n\n```\n- [ ] 1.2 B\n");
    let report = env.exits(1, &["import", "openspec"]);
    assert_eq!(json!([report["imported"], report["problems"][0]["line"]]), json!([2, 3]));
    env.commit("import");
    env.ok(&["set", "OS-add-tea.1", "category=maintenance"]);
    env.ok(&["start", "OS-add-tea.1"]);
    insta::assert_snapshot!(env.sprag(&["close", "OS-add-tea.1"]).refusal(1), @r#"
    warning: OS-add-tea.1 got as far as close
    error: OS-add-tea.1 cannot leave close:
    - docs/work/WORK-OS-add-tea.1-1-kettle.md:63: "1.1 Boil" is not ticked [boxes]
    hint: tick it once you have seen that it holds; then run `sprag close OS-add-tea.1`
    "#);
    env.tick(&env.work_file("OS-add-tea.1"));
    env.ok(&["close", "OS-add-tea.1"]);
    env.ok(&["start", "OS-add-tea"]);
    env.ok(&["close", "OS-add-tea", "--done", "--learned", "The kettle must be filled first."]);
    env.ok(&["verify", "--since", "HEAD~"]);
}
