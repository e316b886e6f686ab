//! The four targets under load: small in every test run, and at full size with `bench/stress.sh`.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::crash::project_files;
use super::crowd::{race_for, together};
use super::model::seed;
use crate::env::{SPRAG, TestEnv};

/// A project whose items `W-0`, `W-1`.. have this much more front matter.
fn project_of(items: usize, mut front: impl FnMut(usize) -> String) -> TestEnv {
    let env = TestEnv::with_chores(&[]);
    for n in 0..items {
        let text =
            format!("---\nid: W-{n}\ntitle: Item {n}\nstatus: active\n{}---\nThe end.\n", front(n));
        env.write(&format!("docs/work/WORK-W-{n}.md"), text);
    }
    env.commit("items");
    env
}

/// The claimants are spread over four worktrees.
fn one_winner(rounds: usize, claimants: usize) {
    let env = project_of(rounds, |_| String::new());
    let worktrees: Vec<TestEnv> = (0..4).map(|n| env.worktree_for(&format!("tree{n}"))).collect();
    let actors: Vec<TestEnv> =
        (0..claimants).map(|n| worktrees[n % 4].as_actor(&format!("agent{n}"))).collect();
    for round in 0..rounds {
        race_for(&actors, &format!("W-{round}"));
    }
}

fn no_change_is_lost(processes: usize, changes: usize) {
    const ITEMS: usize = 8;
    let env = project_of(ITEMS, |_| String::new());
    together(&vec![env.clone(); processes], |process, actor| {
        for change in (process..changes).step_by(processes) {
            actor.ok(&[
                "set",
                &format!("W-{}", change / processes % ITEMS),
                &format!("labels+=c{change}"),
            ]);
        }
    });
    let items = env.ok(&["list"])["items"].take();
    let labels =
        items.as_array().unwrap().iter().flat_map(|item| item["labels"].as_array().unwrap());
    let found: BTreeSet<String> = labels.map(|label| label.as_str().unwrap().to_owned()).collect();
    assert_eq!(found, (0..changes).map(|change| format!("c{change}")).collect());
}

/// Kills commands after a random delay; only those that died before their end are counted.
fn kills_damage_nothing(kills: usize, seed: u64) {
    let mut random = fastrand::Rng::with_seed(seed);
    let env = project_of(2, |_| String::new());
    env.ok(&["config", "layout", "by-status"]);
    env.commit("layout");
    let (mut killed, mut span) = (0, Duration::from_millis(20));
    for round in 0.. {
        if killed == kills {
            break;
        }
        if round % 10 == 0 {
            env.run("sh", &["-c", "git reset -q --hard && git clean -qfdx"], "").expect(0);
        }
        let child_id = format!("C-{round}");
        let commands: [&[&str]; 4] = [
            &["spawn", "W-0", "Child", "--blocking", "--id", &child_id],
            &["start", "W-1"],
            &["note", "W-1", "words"],
            &[
                "brain",
                "deposit",
                &child_id,
                "--tag",
                "t",
                "--body",
                &child_id,
                "--unanswered=Why?",
                "--for",
                "W-1",
            ],
        ];
        let mut child = env.command(SPRAG, random.choice(commands).unwrap()).spawn().unwrap();
        std::thread::sleep(span.mul_f64(0.3 + 0.7 * random.f64()));
        child.kill().unwrap();
        let was_killed = child.wait().unwrap().code().is_none();
        killed += usize::from(was_killed);
        // Keeps the kills near the end of a command, where it writes, on a machine of any speed.
        span = span.mul_f64(if was_killed { 1.05 } else { 0.85 });

        let listing = env.ok(&["list"]);
        assert_eq!(listing["problems"], serde_json::json!([]), "round {round}");
        let items = listing["items"].as_array().unwrap();
        let parent = items.iter().find(|item| item["id"] == "W-0").unwrap();
        assert_eq!(
            parent["blocked_by"].as_array().unwrap().len() + 2,
            items.len(),
            "round {round}"
        );
        for (path, text) in project_files(&env) {
            let is_whole = path.ends_with(".gitkeep") || text.ends_with('\n');
            assert!(is_whole && !path.ends_with(".tmp"), "round {round}: {path}");
        }
    }
}

/// Each agent merges main, takes any ready item, checks that its blockers' work is there, does it,
/// and hands its branch to main.
fn a_graph_is_drained(agents: usize, items: usize) {
    let mut random = fastrand::Rng::with_seed(seed());
    let mut pick = |n: usize| {
        (0..random.usize(..3))
            .filter(|_| n > 0)
            .map(|_| format!("W-{}", random.usize(..n)))
            .collect()
    };
    let blockers: BTreeMap<String, Vec<String>> =
        (0..items).map(|n| (format!("W-{n}"), pick(n))).collect();
    let env = project_of(items, |n| {
        format!("category: maintenance\nblocked_by: [{}]\n", blockers[&format!("W-{n}")].join(", "))
    });
    let actors: Vec<TestEnv> =
        (0..agents).map(|n| env.worktree_for(&format!("agent{n}"))).collect();
    let (done, landed) = (std::sync::Mutex::new(Vec::new()), std::sync::Condvar::new());
    together(&actors, |n, actor| {
        loop {
            let seen = done.lock().unwrap().len();
            if seen >= items {
                break;
            }
            actor.git(&["merge", "-q", "--no-edit", "main"]);
            let answer = actor.sprag(&["--json", "start"]).json();
            let Some(id) = answer["slug"].as_str() else {
                assert_eq!(answer["error"]["code"], "nothing-ready", "{answer:#}");
                let stall = Duration::from_secs(300);
                let waited = landed
                    .wait_timeout_while(done.lock().unwrap(), stall, |done| done.len() == seen);
                assert!(!waited.unwrap().1.timed_out(), "no agent makes progress");
                continue;
            };
            assert!(
                blockers[id].iter().all(|blocker| actor.path(&format!("done/{blocker}")).exists()),
                "{id}"
            );
            actor.write(&format!("done/{id}"), format!("by agent{n}\n"));
            actor.ok(&["close"]);
            actor.commit(id);
            let mut done = done.lock().unwrap();
            env.git(&["merge", "-q", "--no-edit", &format!("agent{n}")]);
            done.push(id.to_owned());
            landed.notify_all();
        }
    });
    let mut done = done.into_inner().unwrap();
    done.sort();
    assert!(done.iter().eq(blockers.keys()));
    assert_eq!(env.ids(&["list", "--status", "complete"]).len(), items);
    assert_eq!(env.git(&["branch", "--no-merged"]), "");
}

#[test]
fn small_claim_races() {
    one_winner(20, 8);
}

#[test]
fn small_concurrent_changes() {
    no_change_is_lost(8, 64);
}

#[test]
fn small_kills() {
    kills_damage_nothing(20, seed());
}

#[test]
fn small_graph() {
    a_graph_is_drained(4, 12);
}

#[test]
#[ignore = "needs minutes"]
fn full_size_claim_races() {
    one_winner(200, 16);
}

#[test]
#[ignore = "needs minutes"]
fn full_size_concurrent_changes() {
    no_change_is_lost(32, 2000);
}

#[test]
#[ignore = "needs minutes"]
fn full_size_kills() {
    std::thread::scope(|scope| {
        (0..8).for_each(|part| drop(scope.spawn(move || kills_damage_nothing(125, seed() + part))))
    });
}

#[test]
#[ignore = "needs minutes"]
fn full_size_graph() {
    a_graph_is_drained(20, 200);
}
