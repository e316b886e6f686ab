//! The importers, on small sources written here.

use serde_json::{Value, json};

use crate::env::TestEnv;

const BEADS: &str = ".beads/issues.jsonl";

fn with_beads(records: &[Value]) -> TestEnv {
    let env = TestEnv::with_default_config();
    write_beads(&env, records);
    env
}

fn write_beads(env: &TestEnv, records: &[Value]) {
    env.write(BEADS, records.iter().map(|record| format!("{record}\n")).collect::<String>());
}

fn bead(id: &str, edges: &[(&str, &str)]) -> Value {
    let edge = |(kind, other): &(&str, &str)| json!({"issue_id": id, "depends_on_id": other, "type": kind});
    json!({"id": id, "title": format!("Bead {id}"), "priority": 2, "dependencies": edges.iter().map(edge).collect::<Vec<_>>()})
}

/// Each problem as `kind:line`.
fn problems(report: &Value) -> Vec<String> {
    let problems = report["problems"].as_array().unwrap().iter();
    problems.map(|p| format!("{}:{}", p["kind"].as_str().unwrap(), p["line"])).collect()
}

#[test]
fn a_bead_arrives_with_all_that_it_had() {
    let env = with_beads(&[json!({
        "id": "bd-1", "title": "Auth: retry #2", "description": "Costs $HOME", "design": "A loop",
        "acceptance_criteria": "- [ ] retries", "status": "closed", "priority": 4, "issue_type": "bug",
        "assignee": "ada", "labels": ["api", "no"], "close_reason": "Shipped", "x_team": {"size": 3},
        "created_at": "2025-12-14T23:25:28.449968-08:00", "closed_at": "2025-12-16T10:00:00Z",
        "comments": [{"id": 1, "author": "bob", "text": "Two\nlines", "created_at": "2025-12-15T09:00:00Z"}],
    })]);
    env.ok(&["import", "beads"]);
    let shown = env.ok(&["show", "bd-1"]);
    let mut item = shown["item"].clone();
    item["imported"]["digest"].take();
    for (key, value) in json!({
        "title": "Auth: retry #2", "status": "complete", "priority": "low", "issue_type": "bug", "owner": "ada",
        "labels": ["api", "no"], "resolution": "Shipped", "created": "2025-12-15", "closed": "2025-12-16",
        "journal": [{"id": "P-1", "kind": "progress", "text": "Two\nlines", "by": "bob", "at": "2025-12-15T09:00:00.000Z"}],
        "imported": {
            "version": 1, "from": "beads", "id": "bd-1", "status": "closed", "finished": true, "digest": null,
            "created": "2025-12-15T07:25:28.449Z", "fields": {"x_team": {"size": 3}, "priority": 4},
        },
    }).as_object().unwrap() {
        assert_eq!(&item[key], value, "{key}");
    }
    let body = "# bd-1: Auth: retry #2\n\n## Context\n\nCosts $HOME\n\n## Design\n\nA loop\n\n## Acceptance Criteria\n\n- [ ] retries\n";
    assert_eq!(shown["body"], body);
}

#[test]
fn edges_keep_their_direction_and_a_dangling_one_blocks_nothing() {
    let env = with_beads(&[
        bead("bd-a", &[]),
        bead("bd-b", &[("blocks", "bd-a")]),
        bead("bd-c", &[("blocks", "bd-gone"), ("follows", "bd-b"), ("discovered-from", "bd-a")]),
        bead("bd-b.1", &[("parent-child", "bd-c"), ("parent-child", "bd-b")]),
        json!({"id": "bd-gone", "title": "Deleted", "status": "tombstone"}),
        json!({"id": "bd-mail", "title": "Hello", "issue_type": "message"}),
    ]);
    let report = env.ok(&["import", "beads"]);
    assert_eq!(report["links"], json!({"blocking": 1, "parent": 2, "other": 2, "dangling": 1}));
    assert_eq!(report["skipped"], json!([{"name": "bd-gone", "reason": "deleted"}]));
    assert_eq!(problems(&report), ["dangling:3", "second-parent:4"]);
    assert_eq!(env.ids(&["ready"]), ["bd-a", "bd-c"]);
    assert_eq!(
        env.item("bd-c")["imported"]["dangling"],
        json!([{"kind": "blocked_by", "target": "bd-gone"}])
    );
    assert_eq!(env.item("bd-c")["spawned_by"], "bd-a");
    assert_eq!(env.item("bd-b.1")["parent"], "bd-b");
    assert_eq!(env.item("bd-b.1")["related"], json!(["bd-c"]));
}

#[test]
fn each_fault_is_reported_and_the_good_records_arrive() {
    let env = with_beads(&[
        bead("bd-1", &[("blocks", "bd-2")]),
        bead("bd-2", &[("blocks", "bd-1")]),
        json!({"id": "BD-2", "title": "The same ID"}),
        json!({"id": "../../x y", "title": "Two\nlines", "description": "<<<<<<< a\nb\n>>>>>>> c"}),
        json!({"title": "No ID"}),
        json!([1]),
        bead("W-1", &[("parent-child", "W-1")]),
    ]);
    env.write(BEADS, [env.read(BEADS).as_bytes(), b"{\"id\": \"\xff\"}\n{\"id\": \"cut"].concat());
    env.add("W-1", &[]);
    let report = env.exits(1, &["import", "beads"]);
    let expected = [
        "cycle:1",
        "duplicate-id:3",
        "bad-id:4",
        "unreadable:5",
        "unreadable:6",
        "duplicate-id:7",
        "cycle:7",
        "unreadable:8",
        "unreadable:9",
    ];
    assert_eq!(problems(&report), expected);
    let listed = env.ok(&["list"]);
    assert_eq!((&listed["total"], &listed["problems"]), (&json!(6), &json!([])));
    assert_eq!(env.item("W-1")["title"], "Item W-1");
    assert_eq!(env.exits(1, &["import", "beads"])["imported"], 0);
}

#[test]
fn a_dry_run_reports_the_same_and_writes_nothing() {
    let env = with_beads(&[bead("bd-1", &[("blocks", "bd-9")])]);
    let mut dry = env.ok(&["import", "beads", "--dry-run"]);
    assert!(!env.path("docs").exists());
    dry["dry_run"] = false.into();
    assert_eq!(dry, env.ok(&["import", "beads"]));
}

#[test]
fn a_second_run_completes_the_first_and_keeps_local_edits() {
    let mut records =
        vec![bead("bd-1", &[]), bead("bd-2", &[("blocks", "bd-1")]), bead("bd-3", &[])];
    let env = with_beads(&records);
    env.ok(&["import", "beads"]);
    env.ok(&["set", "bd-1", "title=Mine"]);
    let (edited, lost, broken) =
        (env.work_file("bd-1"), env.work_file("bd-2"), env.work_file("bd-3"));
    let (edited_text, lost_text) = (env.read(&edited), env.read(&lost));
    env.remove(&lost);
    records[0]["title"] = "Theirs".into();
    write_beads(&env, &records);
    let report = env.ok(&["import", "beads"]);
    assert_eq!((&report["imported"], &report["existing"]), (&json!(1), &json!(2)));
    assert_eq!(problems(&report), ["changed:1"]);
    assert_eq!((env.read(&edited), env.read(&lost)), (edited_text, lost_text));

    env.edit(&broken, "related: []", "related: [");
    assert_eq!(env.exits(1, &["import", "beads"])["imported"], 0);
    assert!(env.read(&broken).contains("related: [\n"));
}

#[test]
fn an_imported_item_goes_through_the_gates_like_any_other() {
    let env = TestEnv::project();
    write_beads(
        &env,
        &[json!({"id": "bd-1", "title": "Greet", "description": "Like so:\n```sh\ngreet"})],
    );
    env.ok(&["import", "beads"]);
    env.commit("import");
    env.ok(&["set", "bd-1", "category=maintenance"]);
    env.ok(&["start", "bd-1"]);
    env.write("src/greet.sh", crate::project::NEW_CODE);
    env.ok(&["next", "bd-1"]);
    env.tick(&env.work_file("bd-1"));
    env.ok(&["close", "bd-1", "--learned", "The fence had to be closed."]);
}

#[test]
fn the_by_status_layout_is_followed() {
    let done = json!({"id": "bd-3", "title": "Done", "status": "closed"});
    let env = with_beads(&[bead("bd-1", &[]), bead("bd-2", &[("blocks", "bd-1")]), done]);
    env.write(".sprag/config.yaml", "version: 1\nlayout: by-status\n");
    env.ok(&["import", "beads"]);
    for (id, folder) in [("bd-1", "active"), ("bd-2", "blocked"), ("bd-3", "archive")] {
        assert!(env.work_file(id).starts_with(&format!("docs/work/{folder}/")), "{id}");
    }
}

#[test]
fn backlog_tasks_are_read_as_backlog_reads_them() {
    let env = TestEnv::with_default_config();
    let task = |path: &str, front: &str, body: &str| {
        env.write(&format!("backlog/{path}.md"), format!("---\n{front}\n---\n\n{body}\n"));
    };
    env.write("backlog/config.yml", "statuses: [Idea, Shipped]\ntask_prefix: app\n");
    env.write("backlog/tasks/readme.md", "Tasks live here.\n");
    task("milestones/m-1", "id: m-1\ntitle: First release", "");
    task("archive/tasks/old", "id: APP-4\ntitle: Old\nstatus: Idea\ncreated_date: 2025-01-01", "");
    task("tasks/new", "id: APP-4\ntitle: New\nstatus: shipped\nassignee: @ada\nmilestone: m-1", "");
    task("drafts/draft", "id: DRAFT-8\ntitle: Draft\nstatus: Idea", "");
    let criteria = "## Acceptance Criteria\n<!-- AC:BEGIN -->\n- [x] #1 works\n<!-- AC:END -->";
    let comments = "## Comments\n\n<!-- COMMENTS:BEGIN -->\nauthor: @bob\ncreated: 2025-02-03 10:00\n---\nLooks fine\n---\n<!-- COMMENTS:END -->";
    let front =
        "id: APP-4.10\ntitle: Part\nparent_task_id: task-04\ndependencies: [task-8]\nordinal: 7";
    task("tasks/part", front, &format!("{criteria}\n\n{comments}"));

    let report = env.ok(&["import", "backlog"]);
    assert_eq!(problems(&report), ["duplicate-id:2", "dangling:2"]);
    assert_eq!(
        report["statuses"],
        json!({"active": 1, "archived": 1, "complete": 1, "deferred": 1})
    );
    let (new, part) = (env.item("APP-4"), env.ok(&["show", "APP-4.10"]));
    assert_eq!([&new["title"], &new["owner"], &new["milestone"]], ["New", "@ada", "First release"]);
    assert_eq!(env.item("APP-4-2")["title"], "Old");
    assert_eq!(part["item"]["parent"], "APP-4");
    assert_eq!(part["item"]["imported"]["fields"], json!({"ordinal": 7}));
    assert_eq!(part["item"]["journal"][0]["text"], "Looks fine");
    assert_eq!(part["body"], format!("# APP-4.10: Part\n\n{criteria}\n"));

    // The ID is given out a third time, to a task that must not be taken for either of the two.
    task("tasks/another", "id: APP-4\ntitle: Third\ncreated_date: 2025-06-01", "");
    assert_eq!(env.ok(&["import", "backlog"])["imported"], 1);
    assert_eq!(env.item("APP-4-3")["title"], "Third");
}

#[test]
fn task_master_numbers_are_read_within_their_tag_and_task() {
    let env = TestEnv::with_default_config();
    let tags = json!({
        "master": {"tasks": [
            {"id": 1, "title": "One", "status": "cancelled"},
            {"id": "2", "title": "Two", "priority": "high", "dependencies": ["1"], "subtasks": [
                {"id": 1, "title": "First", "testStrategy": null, "parentId": "undefined"},
                {"id": 2, "title": "Second", "dependencies": [1, 7]},
            ]},
        ]},
        "next": {"tasks": [{"id": 1, "title": "Other", "details": "How"}, {"title": "No ID"}]},
    });
    env.write("old/tasks.json", format!("{tags:#}"));
    let report = env.exits(1, &["import", "taskmaster", "old"]);
    assert_eq!(problems(&report), ["dangling:23", "unreadable:42"]);
    assert_eq!(env.item("TM-1")["status"], "archived");
    let second = env.item("TM-2.2");
    assert_eq!(
        [&second["parent"], &second["priority"], &second["blocked_by"][0]],
        ["TM-2", "high", "TM-2.1"]
    );
    assert_eq!(env.ids(&["list", "--milestone", "next"]), ["TM-next-1"]);

    env.write("bare.json", json!({"tasks": [{"id": 3, "title": "Three"}]}).to_string());
    env.ok(&["import", "taskmaster", "bare.json"]);
    assert_eq!(env.item("TM-3")["title"], "Three");
}

#[test]
fn the_wrong_source_is_an_error_that_says_what_to_give() {
    let env = TestEnv::with_default_config();
    env.write("notes.txt", "not data\n");
    insta::assert_snapshot!(env.sprag(&["import", "beads"]).refusal(2), @"
    error: [TMP]/repo holds no beads data
    hint: run `bd export -o .beads/issues.jsonl`, or give the path of another export
    ");
    insta::assert_snapshot!(env.sprag(&["import", "baeds"]).refusal(2), @"
    error: there is no format `baeds`
    hint: did you mean `beads`?
    ");
    insta::assert_snapshot!(env.sprag(&["import", "beads", "notes.txt"]).refusal(2), @"
    error: no record can be read; notes.txt:1: not a JSON object: expected ident
    hint: check that this is beads data
    ");
    insta::assert_snapshot!(env.sprag(&["import", "taskmaster", "notes.txt"]).refusal(2), @"
    error: notes.txt:1: not a Task Master file: expected ident
    hint: mend notes.txt, then run the command again
    ");
    insta::assert_snapshot!(env.sprag(&["import", "backlog", "notes.txt"]).refusal(2), @"
    error: ./notes.txt holds no backlog data
    hint: give the path of `backlog`, or of the project that has it
    ");
}
