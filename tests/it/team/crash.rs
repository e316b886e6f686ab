//! Commands that are killed, or whose disk fails, at each of their writes.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::env::{SPRAG, TestEnv};

type Files = BTreeMap<String, String>;

/// Every file that git would offer to commit.
pub fn project_files(env: &TestEnv) -> Files {
    let listed = env.git(&["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
    let present = listed.split('\0').filter(|path| env.path(path).is_file());
    present.map(|path| (path.to_owned(), env.read(path))).collect()
}

/// A project with a stopped clock and numbered IDs, so that two runs write the same bytes.
fn steady_project(layout: &str) -> TestEnv {
    let env = TestEnv::with_chores(&[]).at_time("2030-01-01T12:00:00Z");
    env.ok(&["config", "ids", "sequential"]);
    env.ok(&["config", "layout", layout]);
    env.add("W-1", &[]);
    env.add("W-2", &["--blocked-by", "W-1"]);
    env
}

/// Breaks `command` at each of its writes in each way. After the next command, the files that
/// `matter` must be as before or, if `is_one_step`, as after; running it again must give the latter.
#[track_caller]
fn break_everywhere(env: &TestEnv, command: &[&str], is_one_step: bool, matter: fn(&str) -> bool) {
    let files =
        || project_files(env).into_iter().filter(|(path, _)| matter(path)).collect::<Files>();
    let shell = |script: &str| drop(env.at("..").run("sh", &["-c", script], "").expect(0));
    env.commit("before");
    shell("rm -rf saved && cp -a repo saved");
    let before = files();
    env.ok(command);
    let after = files();
    assert_ne!(before, after);
    let mut points = usize::MAX;
    for action in ["kill", "error", "full"] {
        // The two kinds of failure take turns; the loop of kills finds how many points there are.
        let turns = (1..points)
            .filter(move |point| action == "kill" || (point % 2 == 0) == (action == "full"));
        for point in turns {
            shell("rm -rf repo && cp -a saved repo");
            let plan = format!("{action}:{point}");
            let outcome = env.with_var("SPRAG_FAIL_POINT", &plan).sprag(command);
            if action == "kill" && outcome.code == 0 {
                points = point;
                break;
            }
            assert!([-1, 0, 3].contains(&outcome.code), "{plan}: {outcome:#?}");
            if outcome.code == 0 && outcome.stderr.contains("warning") {
                continue;
            }
            assert_eq!(env.ok(&["list"])["problems"], serde_json::json!([]), "{plan}");
            let found = files();
            if found != after {
                assert_ne!(outcome.code, 0, "{plan} reported success");
                assert!(!is_one_step || found == before, "{plan} left half a step: {found:#?}");
                env.ok(command);
                assert_eq!(files(), after, "{plan}");
            }
        }
    }
    assert!(points > 3, "the command has only {points} fail points");
}

fn outside_the_brain(path: &str) -> bool {
    !path.starts_with("project-brain/")
}

#[test]
fn spawn_writes_child_and_parent_or_neither() {
    break_everywhere(
        &steady_project("by-status"),
        &["spawn", "W-1", "Child", "--blocking"],
        true,
        |_| true,
    );
}

#[test]
fn start_leaves_no_claim_or_plan_without_its_move() {
    let env = steady_project("stable");
    break_everywhere(&env, &["start", "W-1"], true, |_| true);
    env.add("W-3", &[]);
    env.as_actor("ann").with_var("SPRAG_FAIL_POINT", "kill:3").sprag(&["start", "W-3"]).expect(-1);
    env.as_actor("bob").ok(&["start", "W-3"]);
}

#[test]
fn approve_marks_plan_and_item_or_neither() {
    let env = steady_project("stable");
    env.ok(&["start", "W-1"]);
    env.write_plan("W-1");
    break_everywhere(&env, &["approve", "W-1"], true, |_| true);
}

#[test]
fn drop_moves_the_item_and_its_dependents_or_none() {
    let command = ["drop", "W-1", "--reason", "no need"];
    break_everywhere(&steady_project("by-status"), &command, true, outside_the_brain);
}

#[test]
fn close_is_finished_by_running_it_again() {
    let env = steady_project("stable");
    env.add_chore("W-3", &["--start"]);
    break_everywhere(&env, &["close", "W-3"], false, outside_the_brain);
}

#[test]
fn a_deposit_writes_note_index_and_item_or_none() {
    let command = [
        "brain",
        "deposit",
        "Limescale",
        "--tag",
        "kettle",
        "--body",
        "It grows.",
        "--unanswered=Why?",
        "--for",
        "W-1",
    ];
    break_everywhere(&steady_project("stable"), &command, true, |_| true);
}

#[test]
fn recovery_keeps_a_file_that_was_edited_after_the_crash() {
    let env = steady_project("stable");
    let child = "docs/work/WORK-W-9-child.md";
    let spawn = ["spawn", "W-1", "Child", "--blocking", "--id", "W-9"];
    env.with_var("SPRAG_FAIL_POINT", "kill:2").sprag(&spawn).expect(-1);
    env.write(child, env.read(child) + "Words of my own.\n");
    env.sprag(&["list"]).expect(0).says("was edited since");
    assert!(env.read(child).ends_with("Words of my own.\n"));
}

#[test]
fn a_hand_edit_made_while_sprag_writes_is_not_overwritten() {
    let env = steady_project("stable");
    let path = env.work_file("W-1");
    let mut set =
        env.with_var("SPRAG_FAIL_POINT", "wait:1").command(SPRAG, &["set", "W-1", "priority=high"]);
    let mut child = set.stdin(Stdio::piped()).spawn().unwrap();
    let mut said = BufReader::new(child.stderr.take().unwrap()).lines();
    assert_eq!(said.next().unwrap().unwrap(), "waiting");
    let edited = env.read(&path) + "Words of my own.\n";
    env.write(&path, &edited);
    assert_eq!(child.wait().unwrap().code(), Some(1));
    assert!(said.next().unwrap().unwrap().contains("changed meanwhile"));
    assert_eq!(env.read(&path), edited);
}

#[test]
fn a_disk_that_takes_no_bytes_damages_nothing() {
    let env = steady_project("stable");
    let before = project_files(&env);
    for (command, status) in
        [("start W-1", 3), ("new Another", 3), ("note W-1 words", 3), ("list", 0)]
    {
        env.run("sh", &["-c", &format!("trap '' XFSZ; ulimit -f 0; sprag {command}")], "")
            .expect(status);
        assert_eq!(project_files(&env), before, "{command}");
    }
    env.ok(&["start", "W-1"]);
}

#[test]
fn a_read_only_folder_is_named_and_the_step_undone() {
    let env = steady_project("stable");
    let before = project_files(&env);
    env.run("chmod", &["a-w", "docs/work"], "").expect(0);
    // Permissions do not bind root; `error` fail points cover the same path for it.
    if std::fs::write(env.path("docs/work/probe"), "").is_err() {
        env.sprag(&["start", "W-1"]).expect(3).says("docs/work");
        assert_eq!(project_files(&env), before);
        assert_eq!(env.ids(&["ready"]), ["W-1"]);
    }
    env.run("chmod", &["u+w", "docs/work"], "").expect(0);
    env.ok(&["start", "W-1"]);
}

#[test]
fn a_corrupt_cut_deleted_or_newer_index_changes_no_answer() {
    let env = steady_project("stable");
    let (index, expected) = (".sprag/local/work.sqlite", env.ok(&["list"]));
    let damages: [fn(&mut Vec<u8>); 5] = [
        |bytes| bytes.fill(7),
        |bytes| bytes[4096..].fill(7),
        |bytes| bytes.truncate(5000),
        |bytes| bytes.clear(),
        // The header's `user_version`.
        |bytes| bytes[63] = 99,
    ];
    for damage in damages {
        let mut bytes = std::fs::read(env.path(index)).unwrap();
        damage(&mut bytes);
        env.write(index, bytes);
        assert_eq!(env.item("W-2")["status"], "blocked");
        assert_eq!(env.ok(&["list"]), expected);
    }
    env.remove(".sprag/local");
    assert_eq!(env.ok(&["list"]), expected);
}
