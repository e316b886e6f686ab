//! The short cuts that make commands quick give the answers that the long way would.

use serde_json::{Value, json};

use crate::env::TestEnv;

/// Each item by its ID, with its lists of IDs in one order.
fn by_id(items: &Value) -> serde_json::Map<String, Value> {
    let open = items.as_array().unwrap().iter().filter(|item| item["status"] != "complete");
    let sorted = |mut item: Value| {
        for key in ["blocked_by", "blocks", "open_blockers"] {
            item[key].as_array_mut().unwrap().sort_by_key(Value::to_string);
        }
        (item["id"].as_str().unwrap().to_owned(), item)
    };
    open.cloned().map(sorted).collect()
}

#[test]
fn the_open_items_alone_are_listed_as_they_are_among_all() {
    let env = TestEnv::with_default_config();
    let mut random = fastrand::Rng::with_seed(9);
    for _ in 0..12 {
        for number in 0..40 {
            let status = if random.u8(..3) == 0 { "active" } else { "complete" };
            let [parent, blocked_by, blocks] = [3, 3, 4].map(|odds| {
                if random.u8(..odds) == 0 {
                    format!("W-{}", random.u8(..42))
                } else {
                    String::new()
                }
            });
            let edges = format!("parent: {parent}\nblocked_by: [{blocked_by}]\nblocks: [{blocks}]");
            env.write(
                &format!("docs/work/WORK-W-{number}.md"),
                format!("---\nid: W-{number}\nstatus: {status}\n{edges}\n---\n"),
            );
        }
        let (open, all) = (env.ok(&["list"]), env.ok(&["list", "--all"]));
        assert_eq!(by_id(&open["items"]), by_id(&all["items"]));
    }
}

#[test]
fn an_answer_begun_on_a_stale_index_is_thrown_away_with_its_warnings() {
    let env = TestEnv::project();
    for number in 0..300 {
        let text = format!("---\nid: W-{number}\ntitle: aaa\nlabels: [apx]\nstatus: active\n---\n");
        env.write(&format!("docs/work/{}/WORK-W-{number}.md", number % 2), text);
    }
    for number in [0, 151, 299] {
        assert_eq!(env.ok(&["list"])["total"], 300);
        // In place, of the same size, and at once.
        env.edit(&format!("docs/work/{}/WORK-W-{number}.md", number % 2), "apx", "api");
        let found = env.ok(&["ready", "--label", "api"]);
        assert!(by_id(&found["items"]).contains_key(&format!("W-{number}")));
        assert_eq!(found["warnings"], json!(null));
    }
}

#[test]
fn a_duplicate_made_by_hand_stops_a_close_whose_tests_ran_first() {
    let env = TestEnv::project();
    env.start_maintenance("W-1");
    env.write("docs/work/WORK-W-1-copy.md", env.read(&env.work_file("W-1")));
    assert_eq!(env.exits(2, &["close", "W-1"])["error"]["code"], "duplicate-id");
}

#[test]
fn timings_are_given_only_when_asked_for() {
    let env = TestEnv::project();
    env.start_maintenance("W-1");
    assert_eq!(env.sprag(&["list"]).stderr, "");
    let timed = env.with_var("SPRAG_TIMINGS", "1").sprag(&["check"]).expect(0);
    timed.says("timing: scan ").says("timing: tree ").says("timing: command ");
}
