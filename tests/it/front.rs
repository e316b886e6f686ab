//! Where commands overlap, the one that is taught does the whole job.

use serde_json::json;

use crate::env::TestEnv;

#[test]
fn new_does_what_spawn_does() {
    let env = TestEnv::project();
    env.add("W-1", &[]);
    let made = env.add("W-2", &["--spawned-by", "W-1", "--blocking"]);
    env.ok(&["spawn", "W-1", "The old way", "--id", "W-3", "--blocking"]);
    assert_eq!(env.item("W-2")["spawned_by"], "W-1", "{made}");
    assert_eq!(env.item("W-1")["blocked_by"], json!(["W-2", "W-3"]));
    env.exits(2, &["new", "Blocks nothing", "--blocking"]);
}

#[test]
fn a_new_work_file_has_no_empty_field_that_the_format_does_not_promise() {
    let env = TestEnv::project();
    env.add("W-1", &[]);
    let text = env.read(&env.work_file("W-1"));
    let is_empty = |value: &str| matches!(value, "null" | "[]" | "{}");
    let fields = text.lines().filter_map(|line| line.split_once(": "));
    let empty: Vec<&str> =
        fields.filter(|(_, value)| is_empty(value)).map(|(key, _)| key.trim()).collect();
    assert_eq!(
        empty.join(" "),
        "owner closed milestone spawned_by spawned_by_investigation blocked_by blocks enables \
         related exited cycle_docs memory_refs investigations adrs plans checkpoints"
    );
    let item = env.item("W-1");
    let left_out = ["labels", "parent", "current_phase"].map(|key| item.get(key).cloned());
    assert_eq!(left_out, [Some(json!([])), Some(json!(null)), Some(json!(null))]);
}

#[test]
fn a_field_that_was_left_out_is_added_where_plain_git_merges_it_with_a_move() {
    let env = TestEnv::project();
    env.add("W-1", &["--category", "bugfix"]);
    env.add("W-2", &[]);
    let path = env.work_file("W-1");
    let base = env.read(&path);
    env.write("../base.md", &base);
    env.ok(&["set", "W-1", "labels+=api"]);
    env.ok(&["link", "W-1", "--parent", "W-2"]);
    env.write("../labelled.md", env.read(&path));
    env.write(&path, &base);
    env.ok(&["start", "W-1"]);

    env.git(&["merge-file", &path, "../base.md", "../labelled.md"]);
    let item = env.item("W-1");
    assert_eq!(
        json!([item["labels"], item["parent"], item["current_phase"]]),
        json!([["api"], "W-2", "tests"])
    );
}

#[test]
fn status_shows_all_that_is_ready_and_inbox_a_whole_question() {
    let env = TestEnv::project();
    for number in 1..=6 {
        env.add(&format!("W-{number}"), &[]);
    }
    env.sprag(&["status"]).expect(0).says("and 1 more").says("`sprag status --all`");
    assert_eq!(env.ok(&["status", "--all"])["ready"]["items"], env.ok(&["ready"])["items"]);

    let question = format!("{}or the last?", "This way, ".repeat(60));
    env.ok(&["ask", "W-1", &question]);
    env.sprag(&["inbox"]).expect(0).says(&question).says("sprag answer W-1 TEXT --question Q-1");
}

#[test]
fn verify_warns_of_what_audit_and_doctor_find() {
    let env = TestEnv::project();
    env.add("W-1", &[]);
    env.add("W-2", &["--blocked-by", "W-1"]);
    env.commit("items");
    assert_eq!(env.ok(&["verify"]).get("warnings"), None);

    env.edit(&env.work_file("W-1"), "related: []", "related: [W-9]");
    env.commit("a link to nothing");
    env.sprag(&["verify"]).expect(0).says("`sprag audit` finds 1 more").says("W-9");
    insta::assert_snapshot!(env.sprag(&["verify", "--since", "HEAD"]).expect(0).stderr, @"warning: the base is your current commit, so there was nothing to compare");

    env.edit(&env.work_file("W-1"), "blocked_by: []", "blocked_by: [W-2]");
    env.commit("a cycle");
    env.sprag(&["verify", "--since", "HEAD"]).expect(0).says("`sprag audit` finds");
    assert_eq!(env.ok(&["verify", "--staged"]).get("warnings"), None);

    env.ok(&["init", "--agent", "claude"]);
    env.edit(".claude/settings.json", "{", r#"{"disableAllHooks": true,"#);
    env.sprag(&["verify"]).says("`sprag doctor` finds the set-up broken: claude hooks");
    assert!(!env.with_var("CI", "true").sprag(&["verify"]).stderr.contains("doctor"));
}
