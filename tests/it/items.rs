//! Work files as people and other tools write them, `init`, and bad input.

use serde_json::json;

use crate::env::{SPRAG, TestEnv};

const HAND_WRITTEN: &str = "---
template: work_item
id: E2-014   # keep this
title: \"Descale the kettle \\u2014 and a title long enough to\\
  \\ fold\"
status: active
x_team: core
labels: [a, b]
priority: 'medium'
created: 2026-03-04
category: defect
spawned_by: Session 12 review
blocked_by: []
memory_refs:
- 77119
current_node: backlog    # a comment that must survive
node_history:
- node: backlog
  entered: 2026-03-04 09:15:00
  exited: null
cycle_docs: {}
---
# WORK-E2-014: Descale

## Context

Hard water.

---
";
const HAND_PATH: &str = "docs/work/active/E2-014/WORK.md";

#[test]
fn init_detects_each_kind_of_project() {
    for (manifest, text, command, test_path) in [
        ("Cargo.toml", "[package]", "cargo test", "tests"),
        ("test_a.py", "", "python3 -m pytest", "conftest.py"),
        ("package.json", r#"{"scripts": {"test": "node --test"}}"#, "npm test", "*.test.*"),
        ("go.mod", "module example", "go test ./...", "*_test.*"),
    ] {
        let env = TestEnv::git_only();
        env.write(manifest, text);
        env.sprag(&["init"]).expect(0).says(&format!("test command: {command}")).says(test_path);
        assert_eq!(env.ok(&["config", "test"])["value"], command);
    }
    let env = TestEnv::git_only();
    env.write(
        "package.json",
        r#"{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}"#,
    );
    env.sprag(&["init"]).expect(0).says("test command: none found");
}

#[test]
fn init_adopts_files_unchanged_and_can_be_run_twice() {
    let env = TestEnv::git_only();
    env.write(HAND_PATH, HAND_WRITTEN);
    env.write("docs/ADR/ADR-007-older.md", "# Older\n");
    env.commit("before");
    assert_eq!(env.agent().ok(&["init", "--test", "true"])["items"], 1);
    assert_eq!(env.git(&["diff", "--stat"]), "");
    env.commit("after");
    env.agent().ok(&["init", "--test", "true"]);
    assert_eq!(env.git(&["status", "--porcelain"]), "");
    env.agent().exits(1, &["init", "--test", "echo"]);
    let decision = env.ok(&["new", "Next", "--category", "adr", "--start"]);
    assert_eq!(decision["slug"], "E2-015");
    assert_eq!(decision["item"]["cycle_docs"]["adr"], "docs/ADR/ADR-008-next.md");
}

#[test]
fn a_new_file_has_every_field_of_the_schema() {
    let env = TestEnv::project();
    let item = env.ok(&["new", "Anything"])["item"].take();
    let id = item["id"].as_str().unwrap();
    assert!(id.len() == 8 && id.starts_with("W-") && !id.contains(['i', 'l', 'o', 'u']), "{id}");
    let text = env.read(item["path"].as_str().unwrap());
    let schema = "template id title status owner created closed milestone priority effort category spawned_by \
        spawned_by_investigation blocked_by blocks enables related current_node node_history cycle_docs memory_refs documents";
    for key in schema.split(' ') {
        assert!(text.contains(&format!("\n{key}:")) && item.get(key).is_some(), "{key}");
    }
    assert_eq!(env.item(&id[..5].to_lowercase())["id"], id);
}

#[test]
fn an_edit_changes_only_what_it_names() {
    let env = TestEnv::project();
    for (mark, newline) in [("", "\n"), ("\u{feff}", "\r\n")] {
        let original = format!("{mark}{}", HAND_WRITTEN.replace('\n', newline));
        env.write(HAND_PATH, &original);
        assert_eq!(
            env.item("e2-014")["title"],
            "Descale the kettle — and a title long enough to fold"
        );
        env.ok(&["set", "E2-014", "priority=high", "labels+=c"]);
        assert_eq!(
            env.read(HAND_PATH),
            original.replace("'medium'", "'high'").replace("[a, b]", "[a, b, c]")
        );
        env.ok(&["start", "E2-014"]);
        let moved = env.read(HAND_PATH);
        assert!(moved.contains("current_node: plan    # a comment that must survive"), "{moved}");
        assert_eq!(moved.matches(newline).count(), moved.matches('\n').count());
        assert!(
            moved.starts_with(mark) && moved.contains(&format!("{newline}- node: plan{newline}"))
        );
    }
}

#[test]
fn other_spellings_read_like_a_clean_file() {
    let env = TestEnv::project();
    env.add("A-1", &[]);
    let odd = "---\nID: b-1\nTitle: 2026-01-05\nStatus: In Progress\nPriority: HIGH\nType: Investigation\nCreated: 14 March 2026\nBlocked-By: a-1\nCurrent_Node: BACKLOG\n---\n";
    env.write("docs/work/b-1/work.md", odd);
    let item = env.item("B-1");
    for (key, value) in [
        ("title", json!("2026-01-05")),
        ("status", json!("blocked")),
        ("priority", json!("high")),
        ("category", json!("investigation")),
        ("created", json!("2026-03-14")),
        ("blocked_by", json!(["A-1"])),
        ("current_node", json!("backlog")),
    ] {
        assert_eq!(item[key], value, "{key}");
    }
    assert_eq!(env.ok(&["list"])["problems"], json!([]));
    env.edit("docs/work/b-1/work.md", "14 March 2026", "01/02/2026");
    env.sprag(&["list"])
        .expect(0)
        .says("docs/work/b-1/work.md:7: `created: 01/02/2026` is not one clear date");
}

#[test]
fn any_title_and_body_come_back_as_given() {
    let env = TestEnv::project();
    for title in [
        "Auth: retry #2",
        "[wip] cache",
        "null",
        "2026-01-05",
        "修复登录",
        "Починить вход",
        "???",
        "{{ x }} '\"\\",
        "../../up",
    ] {
        let item = env.ok(&["new", title, "--start"])["item"].take();
        let path = item["path"].as_str().unwrap();
        assert!(path.starts_with("docs/work/WORK-") && !path.ends_with("-.md"), "{path}");
        assert_eq!(env.item(item["id"].as_str().unwrap())["title"], title);
    }
    let body = "first $HOME `id` {{ title }}\n- C:\\new";
    env.ok(&["new", "Quoted", "--id", "B-1", "--body", body]);
    env.run(SPRAG, &["new", "Piped", "--id", "B-2", "--body", "-"], body).expect(0);
    for id in ["B-1", "B-2"] {
        assert!(env.ok(&["show", id])["body"].as_str().unwrap().contains(body));
    }
    env.exits(2, &["new", "  "]);
    env.exits(2, &["new", "Escape", "--id", "../x"]);
}

#[test]
fn an_unreadable_file_is_reported_kept_and_goes_on_blocking() {
    let env = TestEnv::project();
    env.add("A-1", &[]);
    env.add("B-1", &["--blocked-by", "A-1"]);
    env.add("C-1", &[]);
    let path = env.work_file("A-1");
    let sound = env.read(&path);
    let mut refusals = Vec::new();
    for broken in [
        sound.replace("owner: null", "owner: [unclosed"),
        sound.replace("owner: null", "<<<<<<< HEAD\nowner: a\n=======\nowner: b\n>>>>>>> other"),
        sound.replace("owner: null", "owner: a\nowner: b"),
        sound.replace("id: A-1", "id: {{BACKLOG_ID}}"),
        String::new(),
    ] {
        env.write(&path, &broken);
        refusals.push(env.sprag(&["set", "A-1", "priority=low"]).refusal(2));
        let ready = env.ok(&["ready"]);
        assert_eq!((&ready["total"], &ready["problems"][0]["path"]), (&json!(1), &json!(path)));
        assert_eq!(env.refused(&["start", "B-1"]), ["blockers"]);
        env.exits(1, &["new", "Again", "--id", "a-1"]);
        assert_eq!(env.read(&path), broken);
    }
    insta::assert_snapshot!(refusals.join("\n"), @"
    error: docs/work/WORK-A-1-item-a-1.md:7: invalid YAML: illegal placement of ':' indicator
    hint: mend line 7 of docs/work/WORK-A-1-item-a-1.md, then run the command again

    error: docs/work/WORK-A-1-item-a-1.md:6: an unresolved merge conflict
    hint: mend line 6 of docs/work/WORK-A-1-item-a-1.md, then run the command again

    error: docs/work/WORK-A-1-item-a-1.md:7: the key `owner` appears twice
    hint: mend line 7 of docs/work/WORK-A-1-item-a-1.md, then run the command again

    error: docs/work/WORK-A-1-item-a-1.md:3: a key must be text; is this an unfilled `{{placeholder}}`?
    hint: mend line 3 of docs/work/WORK-A-1-item-a-1.md, then run the command again

    error: docs/work/WORK-A-1-item-a-1.md:1: a work file must open with `---` and front matter
    hint: mend docs/work/WORK-A-1-item-a-1.md, then run the command again
    ");
}

#[test]
fn duplicate_and_ambiguous_ids_name_their_files() {
    let env = TestEnv::project();
    env.add("W-10", &[]);
    env.add("W-11", &[]);
    insta::assert_snapshot!(env.sprag(&["show", "W-1"]).refusal(2), @"
    error: `W-1` could be W-10 (docs/work/WORK-W-10-item-w-10.md), W-11 (docs/work/WORK-W-11-item-w-11.md)
    hint: give more of the ID
    ");
    insta::assert_snapshot!(env.sprag(&["show", "W-100"]).refusal(2), @"
    error: there is no item `W-100`
    hint: did you mean W-10?
    ");
    env.write("docs/work/WORK-copy.md", env.read(&env.work_file("W-10")));
    insta::assert_snapshot!(env.sprag(&["set", "W-10", "priority=low"]).refusal(2), @"
    error: W-10 is the ID of docs/work/WORK-W-10-item-w-10.md:3 and docs/work/WORK-copy.md:3
    hint: give one of the files another `id`, or run `sprag audit --fix`
    ");
    assert_eq!(env.ok(&["list"])["problems"].as_array().unwrap().len(), 2);
    env.ok(&["start", "W-11"]);
}

#[test]
fn an_unknown_node_is_reported_and_can_be_mended() {
    let env = TestEnv::project();
    env.write(HAND_PATH, HAND_WRITTEN.replace("current_node: backlog ", "current_node: CHAIN "));
    insta::assert_snapshot!(env.sprag(&["next", "E2-014"]).refusal(2), @"
    error: docs/work/active/E2-014/WORK.md:16: unknown node `chain`; the implementation route has backlog, discovery, design, plan, implement, close
    hint: run `sprag enter E2-014 backlog` to put it back
    ");
    assert_eq!(env.ok(&["list"])["problems"][0]["kind"], "unknown-node");
    env.write(HAND_PATH, HAND_WRITTEN.replace("backlog", "CHAIN"));
    env.exits(2, &["enter", "E2-014", "close"]);
    env.ok(&["enter", "E2-014", "backlog"]);
    env.ok(&["start", "E2-014"]);
}

#[test]
fn set_cannot_do_what_a_gate_guards() {
    let env = TestEnv::project();
    env.add("W-1", &["--start"]);
    let before = env.read(&env.work_file("W-1"));
    for assignment in [
        "status=done",
        "Current-Node=close",
        "current_phase=check",
        "node_history=",
        "approvals+=x",
        "evidence=",
        "id=W-2",
        "closed=2026-01-01",
        "cycle_docs=",
    ] {
        assert_eq!(
            env.exits(1, &["set", "W-1", "priority=low", assignment])["error"]["code"],
            "guarded-field"
        );
    }
    env.exits(2, &["set", "W-1", "priority=soon"]);
    assert_eq!(env.read(&env.work_file("W-1")), before);
}

#[test]
fn notes_are_numbered_and_refer_to_each_other() {
    let env = TestEnv::project();
    env.add("W-1", &[]);
    assert_eq!(
        env.ok(&["note", "W-1", "Which port?", "--kind", "unknown", "--blocking"])["entry"]["id"],
        "U-1"
    );
    assert_eq!(
        env.ok(&["note", "W-1", "8443\n## Learned\n---", "--resolves", "u1"])["entry"]["resolves"],
        "U-1"
    );
    env.exits(2, &["note", "W-1", "x", "--resolves", "U-2"]);
    assert_eq!(env.item("W-1")["journal"][1]["text"], "8443\n## Learned\n---");
}

#[test]
fn the_root_is_found_from_below_and_nothing_is_made_without_one() {
    let env = TestEnv::project();
    env.at("src").add("W-1", &[]);
    assert_eq!(env.at("..").ok(&["-C", "repo/tests", "list"])["total"], 1);
    insta::assert_snapshot!(env.at("..").sprag(&["list"]).refusal(2), @"
    error: [TMP] is not in a git repository
    hint: change to your project, or run `git init` and then `sprag init`
    ");
    let bare = TestEnv::git_only();
    insta::assert_snapshot!(bare.sprag(&["new", "Anything"]).refusal(2), @"
    error: [TMP]/repo has no .sprag/config.yaml
    hint: run `sprag init`
    ");
    assert!(!bare.path(".sprag").exists());
    assert_eq!(env.exits(2, &["list", "--no-such-flag"])["error"]["code"], "usage");
}

#[test]
fn the_index_is_disposable_and_never_stale() {
    let env = TestEnv::project();
    env.add("W-1", &[]);
    let path = env.work_file("W-1");
    for title in ["Item X-1", "Item Y-1", "Item Z-1"] {
        let modified = env.path(&path).metadata().unwrap().modified().unwrap();
        let old = env.ok(&["list"])["items"][0]["title"].as_str().unwrap().to_owned();
        env.edit(&path, &old, title);
        std::fs::File::options()
            .write(true)
            .open(env.path(&path))
            .unwrap()
            .set_modified(modified)
            .unwrap();
        assert_eq!(env.ok(&["list"])["items"][0]["title"], title);
    }
    env.ok(&["start", "W-1"]);
    env.remove(".sprag/local");
    assert!(env.refused(&["next"]).contains(&"plan-approved".into()));
}

#[test]
fn show_reads_no_other_item() {
    let env = TestEnv::project();
    env.add("W-1", &[]);
    env.add("W-2", &[]);
    let other = env.work_file("W-2");
    env.write(&other, "---\nid: [\n");
    assert!(env.ok(&["show", "W-1"]).get("warnings").is_none());
    let index = rusqlite::Connection::open(env.path(".sprag/local/work.sqlite")).unwrap();
    let problems = || {
        index.query_row("SELECT count(*) FROM problems", [], |row| row.get::<_, i64>(0)).unwrap()
    };
    assert_eq!(problems(), 0, "had it been read, the index would know it as broken");
    env.ok(&["list"]);
    assert_eq!(problems(), 1);
}

#[test]
fn config_edits_one_line_and_checks_the_value() {
    let env = TestEnv::project();
    env.edit(".sprag/config.yaml", "ids: random", "ids: random # why");
    let before = env.read(".sprag/config.yaml");
    env.ok(&["config", "ids", "sequential"]);
    assert_eq!(env.read(".sprag/config.yaml"), before.replace("random #", "sequential #"));
    assert_eq!(env.ok(&["new", "First"])["item"]["id"], "W-1");
    insta::assert_snapshot!(env.sprag(&["config", "layuot", "stable"]).refusal(2), @"
    error: there is no setting `layuot`
    hint: did you mean `layout`?
    ");
    env.exits(2, &["config", "layout", "sideways"]);
    env.exits(2, &["config", "paths.work", "../outside"]);
    env.write(".sprag/config.yaml", "version: 1\naproval: agent\n");
    insta::assert_snapshot!(env.sprag(&["list"]).refusal(2), @"
    error: .sprag/config.yaml:2: unknown key `aproval`; did you mean `approval`?
    hint: mend line 2 of .sprag/config.yaml, then run the command again
    ");
}

#[test]
fn the_demo_runs_from_an_agents_shell_and_shows_a_refusal() {
    let env = TestEnv::git_only();
    env.agent()
        .sprag(&["demo"])
        .expect(0)
        .says("error: W-1 cannot leave plan")
        .says("FAIL tests/default.sh")
        .says("W-1 is complete")
        .says("2 landed, 1 parked");
    assert_eq!(env.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_note_that_was_edited_by_hand_is_read_and_keeps_its_id() {
    let env = TestEnv::project();
    env.add("W-1", &[]);
    let path = env.work_file("W-1");
    env.ok(&["ask", "W-1", "Which port?"]);
    env.edit(&path, "kind: question", "kind: Question");
    assert_eq!(env.ok(&["questions"])["questions"][0]["text"], "Which port?");
    assert_eq!(env.ok(&["list"])["problems"], json!([]));

    env.edit(&path, "kind: Question", "kind: query");
    let line = env.read(&path).lines().position(|line| line.contains("kind: query")).unwrap() + 1;
    let problem = &env.ok(&["list"])["problems"][0];
    assert_eq!((&problem["kind"], &problem["line"]), (&json!("bad-value"), &json!(line)));
    assert_eq!(env.ok(&["ask", "W-1", "Which host?"])["entry"]["id"], "Q-2");
    assert!(env.read(&path).contains("kind: query"));
}
