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
fn an_edit_in_place_among_many_files_is_seen_at_once() {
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
    env.write("src/other.sh", "true\n");
    assert_eq!(env.sprag(&["list"]).stderr, "");
    let timed = env.with_var("SPRAG_TIMINGS", "1").sprag(&["check"]).expect(0);
    timed.says("timing: scan ").says("timing: tree ").says("timing: command ");
}

/// Runs `close` while the lock is held, and makes an edit once it is waiting for that lock.
#[cfg(target_os = "linux")]
fn close_with_an_edit_during_the_wait(
    env: &TestEnv,
    before_locking: impl FnOnce(),
    edit: impl FnOnce(),
    locks_first: bool,
) -> Value {
    let lock = std::fs::File::open(env.path(".sprag/local/lock")).unwrap();
    locks_first.then(|| lock.lock().unwrap());
    let close = env.command(crate::env::SPRAG, &["--json", "close", "W-1"]).spawn().unwrap();
    before_locking();
    lock.lock().unwrap();
    std::fs::write(env.outside("home/go"), "").unwrap();
    let waiter = format!(" {} ", close.id());
    let is_waiting = || {
        std::fs::read_to_string("/proc/locks")
            .unwrap()
            .lines()
            .any(|line| line.contains("->") && line.contains(&waiter))
    };
    wait_until(is_waiting);
    edit();
    drop(lock);
    serde_json::from_slice(&close.wait_with_output().unwrap().stdout).unwrap()
}

#[cfg(target_os = "linux")]
fn wait_until(holds: impl Fn() -> bool) {
    let pause = |_| std::thread::sleep(std::time::Duration::from_millis(5));
    assert!((0..12_000).map(pause).any(|()| holds()), "it never happened");
}

#[cfg(target_os = "linux")]
#[test]
fn code_that_breaks_while_a_close_waits_for_the_lock_is_seen() {
    let env = TestEnv::project();
    env.start_maintenance("W-1");
    env.ok(&["check"]);
    let answer = close_with_an_edit_during_the_wait(
        &env,
        || (),
        || env.write("src/greet.sh", "false\n"),
        true,
    );
    assert_eq!(answer["error"]["code"], "gate-unmet", "{answer:#}");
}

#[cfg(target_os = "linux")]
#[test]
fn a_blocker_that_is_written_while_a_close_waits_for_the_lock_is_seen() {
    let env = TestEnv::project();
    env.ok(&["config", "test", "touch ~/ran; until [ -e ~/go ]; do sleep 0.01; done"]);
    env.start_maintenance("W-1");
    env.add("W-2", &[]);
    let other = env.work_file("W-2");
    let tests_run = || wait_until(|| env.outside("home/ran").exists());
    let answer = close_with_an_edit_during_the_wait(
        &env,
        tests_run,
        || env.edit(&other, "blocks: []", "blocks: [W-1]"),
        false,
    );
    assert_eq!(answer["error"]["code"], "blocked", "{answer:#}");
}
