//! The summary that closing writes, and the markers that it replaces.

use serde_json::json;

use super::*;

const SUMMARY: &str = "project-brain/tasks/TASK-W-1.md";

#[test]
fn closing_writes_a_searchable_summary_outside_the_index() {
    let env = TestEnv::project();
    let cited = deposit(&env, "Greetings", &[])["note"]["id"].take();
    let index = env.read(MASTER);
    env.item_in_close("W-1");
    env.ok(&["set", "W-1", &format!("memory_refs={}", cited.as_str().unwrap())]);
    env.ok(&["note", "W-1", "Tried a heredoc, with API_TOKEN=q8Zr2mLw9xKp4TnV"]);
    assert_eq!(found(&env, &["heredoc"]), ["W-1#P-1"]);

    let closed = env.ok(&["close", "W-1"]);
    let note = json!({"id": "TASK-W-1", "path": SUMMARY});
    assert_eq!(
        closed["gardening"],
        json!({"status": "ok", "summary_contributed": true, "note": note})
    );
    let summary = env.read(SUMMARY);
    let parts = [
        "## Outcome\n\ncompleted",
        "Use the first argument",
        "src/greet.sh",
        "plan approved by tester",
        "The default must stay.",
    ];
    assert_has(&summary, &parts);
    assert!(!summary.contains("q8Zr2"), "{summary}");
    assert_eq!(found(&env, &["heredoc"]), ["TASK-W-1"]);
    assert_eq!(brain(&env, &["show", "W-1"])["body"], summary);
    assert_eq!(brain(&env, &["maintain"])["quiet"], json!([cited]));
    assert_eq!(env.read(MASTER), index);
}

#[test]
fn a_summary_that_cannot_be_written_does_not_undo_the_close() {
    let env = TestEnv::project();
    env.write("project-brain/tasks", "a file where the folder should be");
    env.commit("in the way");
    env.start_maintenance("W-1");
    let closed = env.ok(&["close", "W-1", "--learned", "Nothing."]);
    assert_eq!(
        (&closed["item"]["status"], &closed["gardening"]["status"]),
        (&json!("complete"), &json!("skipped"))
    );
}

#[test]
fn markers_fade_unless_they_are_found() {
    let env = TestEnv::project();
    let at = |time: &str| env.with_var("SPRAG_NOW", time);
    let score =
        |time| brain(&at(time), &["search", "gasket"])["hits"][0]["score"].as_f64().unwrap();
    env.add("W-1", &[]);
    at("2026-03-01T00:00:00Z").ok(&["note", "W-1", "The gasket leaks"]);
    let (fresh, found_once) = (score("2026-03-01T00:00:00Z"), score("2026-03-01T00:10:00Z"));
    assert!((found_once / fresh - 1.05).abs() < 0.01, "{fresh} {found_once}");
    assert!((score("2027-03-01T00:00:00Z") / fresh - 0.1).abs() < 0.01);
    env.ok(&["drop", "W-1", "--reason", "No."]);
    assert!(found(&env, &["gasket"]).is_empty());
}

#[test]
fn only_completing_gardens_whichever_command_does_it() {
    let env = TestEnv::project();
    env.start_maintenance("W-1");
    assert_eq!(env.ok(&["next", "W-1"])["gardening"], Value::Null);
    assert_eq!(env.ok(&["next", "W-1"])["gardening"]["status"], "ok");
    env.add("W-2", &[]);
    assert_eq!(env.ok(&["drop", "W-2", "--reason", "No."])["gardening"], Value::Null);
}
