//! Claims between clones, through a bare repository and through `git daemon` on loopback.

use std::collections::BTreeSet;

use super::crowd::{race_for, together};
use crate::env::TestEnv;

const REF: &str = "refs/sprag/claims/w-1";

fn clones<const N: usize>(ids: &[&str], names: [&str; N]) -> (TestEnv, [TestEnv; N]) {
    let env = TestEnv::with_chores(ids);
    let hub = env.hub();
    (env.at(&hub), names.map(|name| env.clone_for(name, &hub)))
}

fn record(hub: &TestEnv) -> serde_json::Value {
    serde_json::from_str(&hub.git(&["log", "-1", "--format=%B", REF])).unwrap()
}

fn unplug(clone: &TestEnv) {
    clone.git(&["remote", "set-url", "origin", clone.outside("gone.git").to_str().unwrap()]);
}

fn plug_in(clone: &TestEnv) {
    clone.git(&["remote", "set-url", "origin", clone.outside("hub.git").to_str().unwrap()]);
}

#[test]
fn one_clone_wins_and_a_release_passes_the_item_on() {
    let (_, actors) = clones(&["W-1"], ["ann", "bob", "cy", "dee"]);
    for _ in 0..3 {
        let winner = race_for(&actors, "W-1");
        let other = &actors[(winner + 1) % actors.len()];
        assert!(other.ids(&["ready"]).is_empty());
        assert_eq!(other.item("W-1")["claimed_by"], actors[winner].item("W-1")["owner"]);
        other.fails_with(1, "claimed", &["next", "W-1"]);
        actors[winner].ok(&["release", "W-1"]);
        assert_eq!(other.ids(&["ready"]), ["W-1"]);
    }
}

#[test]
fn clones_and_their_worktrees_each_get_another_item() {
    let (_, [ann, bob]) = clones(&["W-1", "W-2", "W-3", "W-4"], ["ann", "bob"]);
    let actors = [ann.worktree_for("ann2"), bob.worktree_for("bob2"), ann, bob];
    let items = together(&actors, |_, actor| actor.ok(&["start"])["slug"].to_string());
    assert_eq!(items.iter().collect::<BTreeSet<_>>().len(), 4, "{items:?}");
}

#[test]
fn an_item_closed_in_one_clone_stays_closed_in_all() {
    let (hub, [ann, bob]) = clones(&["W-1"], ["ann", "bob"]);
    ann.do_chore("W-1");
    assert_eq!(record(&hub)["state"], "closed");
    let much_later = bob.at_time("2099-01-01T00:00:00Z");
    assert!(much_later.ids(&["ready"]).is_empty());
    insta::assert_snapshot!(much_later.sprag(&["start", "W-1"]).refusal(1), @"
    error: W-1 was closed by ann on branch main in another clone
    hint: pull that work once it is pushed; if it was abandoned, run `sprag start W-1 --take`
    ");
    bob.ok(&["start", "W-1", "--take"]);
}

#[test]
fn a_refused_start_gives_the_claim_back() {
    let (hub, [ann]) = clones(&["W-1", "W-2"], ["ann"]);
    ann.ok(&["link", "W-1", "--blocked-by", "W-2"]);
    ann.fails_with(1, "blocked", &["start", "W-1"]);
    assert_eq!(record(&hub)["state"], "released");
}

#[test]
fn skewed_clocks_neither_cut_a_lease_short_nor_make_it_endless() {
    let mut refusals = Vec::new();
    for (anns_clock, bobs_day) in [("2030-01-01T00:00:00Z", "01"), ("2031-06-01T00:00:00Z", "05")] {
        let (_, [ann, bob]) = clones(&["W-1"], ["ann", "bob"]);
        let bob_at = |hour: &str| bob.at_time(&format!("2030-01-{bobs_day}T{hour}:00Z"));
        let ann_at = |hour: &str| ann.at_time(&anns_clock.replace("T00", &format!("T{hour}")));
        ann_at("00").ok(&["start", "W-1"]);
        bob_at("14:00").fails_with(1, "claimed", &["start", "W-1"]);
        ann_at("01").ok(&["check", "W-1"]);
        bob_at("16:30").fails_with(1, "claimed", &["start", "W-1"]);
        bob_at("18:29").fails_with(1, "claimed", &["start", "W-1"]);
        bob_at("18:31").ok(&["start", "W-1"]);
        refusals.push(ann_at("02").sprag(&["close", "W-1"]).refusal(1));
        assert_eq!(ann.item("W-1")["status"], "active");
    }
    insta::assert_snapshot!(refusals.join("\n"), @"
    error: W-1 is held by bob in another clone on [HOST]
    hint: run `sprag start` for another item; if that holder has stopped, wait 2h or run `sprag start W-1 --take`

    error: W-1 is held by bob in another clone on [HOST]
    hint: its lease has run out; `sprag start W-1` takes it
    ");
}

#[test]
fn a_new_clone_takes_a_claim_that_is_older_than_any_skew() {
    let (_, [ann, bob]) = clones(&["W-1"], ["ann", "bob"]);
    ann.at_time("2030-01-01T00:00:00Z").ok(&["start", "W-1"]);
    bob.at_time("2030-01-02T02:01:00Z").ok(&["start", "W-1"]);
}

#[test]
fn an_item_taken_while_its_tests_run_does_not_move() {
    let (_, [ann, bob]) = clones(&["W-1"], ["ann", "bob"]);
    // The clock stands still, since the hint says how much of the lease is left.
    let ann = ann.at_time("2030-01-01T00:00:00Z");
    ann.ok(&["start", "W-1"]);
    let take = format!("sprag -C '{}' --actor bob start W-1 --take", bob.root.display());
    ann.ok(&["config", "test", &take]);
    insta::assert_snapshot!(ann.sprag(&["close", "W-1"]).refusal(1), @"
    error: W-1 is held by bob in another clone on [HOST]
    hint: run `sprag start` for another item; if that holder has stopped, wait 2h or run `sprag start W-1 --take`
    ");
    assert_eq!(ann.place("W-1"), "implement");
}

#[test]
fn an_unreachable_remote_is_refused_until_the_caller_says_offline() {
    let (hub, [ann, bob]) = clones(&["W-1", "W-2"], ["ann", "bob"]);
    unplug(&ann);
    let error = ann.fails_with(3, "remote-unreachable", &["start", "W-1"]);
    assert!(error["hint"].as_str().unwrap().contains("--offline"));
    assert_eq!(ann.git(&["status", "--porcelain"]), "");
    ann.sprag(&["ready"]).expect(0).says("as last heard");
    ann.sprag(&["start", "W-1", "--offline"]).expect(0).says("offline");
    ann.with_var("SPRAG_OFFLINE", "1").ok(&["close", "W-1"]);
    ann.ok(&["start", "W-2", "--offline"]);

    bob.ok(&["start", "W-2"]);
    plug_in(&ann);
    ann.fails_with(1, "claimed", &["next", "W-2"]);
    ann.ok(&["ready"]);
    assert_eq!(record(&hub)["state"], "closed");
}

#[test]
fn a_record_of_a_newer_version_is_left_alone() {
    let (hub, [ann]) = clones(&["W-1"], ["ann"]);
    let commit = hub.git(&["commit-tree", "-m", r#"{"version": 2}"#, "main^{tree}"]);
    hub.git(&["update-ref", REF, &commit]);
    ann.fails_with(2, "newer-format", &["start", "W-1", "--take"]);
    assert_eq!(hub.git(&["rev-parse", REF]), commit);
}

#[test]
fn a_shallow_clone_claims_an_id_that_is_no_ref_name_without_running_push_hooks() {
    let env = TestEnv::with_chores(&["W-1.lock"]);
    let url = format!("file://{}", env.hub());
    env.git(&["clone", "-q", "--depth=1", &url, "../ann"]);
    let ann = env.at("../ann").as_actor("ann");
    ann.write(".git/hooks/pre-push", "#!/bin/sh\nexit 1\n");
    ann.run("chmod", &["+x", ".git/hooks/pre-push"], "").expect(0);
    ann.ok(&["start", "W-1.lock"]);
    ann.remove(".sprag/local");
    ann.ok(&["start", "W-1.lock"]);
    env.clone_for("bob", &url).fails_with(1, "claimed", &["start", "W-1.lock"]);
}

#[test]
fn no_hook_asks_the_remote() {
    let (_, [ann]) = clones(&["W-1", "W-2"], ["ann"]);
    ann.ok(&["start", "W-1"]);
    // Git runs this in place of the remote's side of any exchange that reads it.
    ann.git(&["config", "remote.origin.uploadpack", "touch \"$HOME/asked\"; git-upload-pack"]);
    for event in ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"] {
        let payload = serde_json::json!({
            "hook_event_name": event, "session_id": "s", "cwd": ann.root,
            "tool_name": "Write", "tool_input": {"file_path": ann.path("a.txt"), "content": ""},
        });
        ann.run(crate::env::SPRAG, &["hook", "claude"], &payload.to_string()).expect(0);
    }
    assert!(!ann.outside("home/asked").exists());
    ann.ok(&["ready"]);
    assert!(ann.outside("home/asked").exists());
}

#[cfg(unix)]
mod daemon {
    use std::collections::VecDeque;
    use std::io::{Read, Write};
    use std::net::{Shutdown, TcpListener, TcpStream};
    use std::os::fd::OwnedFd;
    use std::process::Stdio;
    use std::sync::{Arc, Mutex};

    use super::*;

    /// What happens to one connection.
    #[derive(Clone, Copy)]
    enum Line {
        Sound,
        Dropped,
        Silent,
        /// The request is carried out, and its answer lost.
        CutAfterGreeting,
    }

    /// Hands each connection to `git daemon --inetd`, as the script says, and later ones soundly.
    struct Daemon {
        url: String,
        script: Arc<Mutex<VecDeque<Line>>>,
    }

    impl Daemon {
        fn serve(env: &TestEnv) -> Self {
            env.hub();
            let listener = TcpListener::bind("127.0.0.1:0").unwrap();
            let url = format!("git://{}/hub.git", listener.local_addr().unwrap());
            let script = Arc::new(Mutex::new(VecDeque::new()));
            let lines = script.clone();
            let base = format!("--base-path={}", env.outside("").display());
            let path = std::env::var("PATH").unwrap();
            std::thread::spawn(move || {
                for socket in listener.incoming().flatten() {
                    let line = lines.lock().unwrap().pop_front().unwrap_or(Line::Sound);
                    let mut git = std::process::Command::new("git");
                    git.args(["daemon", "--inetd", "--export-all", "--enable=receive-pack", &base]);
                    git.arg("--log-destination=none").env_clear().env("PATH", &path);
                    std::thread::spawn(move || answer(socket, line, git));
                }
            });
            Self { url, script }
        }

        fn then(&self, lines: &[Line]) {
            *self.script.lock().unwrap() = lines.iter().copied().collect();
        }
    }

    fn answer(mut socket: TcpStream, line: Line, mut git: std::process::Command) {
        let end = || Stdio::from(OwnedFd::from(socket.try_clone().unwrap()));
        git.stdin(end()).stderr(Stdio::null());
        match line {
            Line::Sound => drop(git.stdout(end()).status()),
            Line::Dropped => {}
            Line::Silent => drop(socket.read_to_end(&mut Vec::new())),
            Line::CutAfterGreeting => {
                let mut child = git.stdout(Stdio::piped()).spawn().unwrap();
                let (mut output, mut greeting) = (child.stdout.take().unwrap(), Vec::new());
                let mut byte = [0];
                while !greeting.ends_with(b"\n0000") && output.read_exact(&mut byte).is_ok() {
                    greeting.push(byte[0]);
                }
                socket.write_all(&greeting).unwrap();
                output.read_to_end(&mut Vec::new()).unwrap();
                child.wait().unwrap();
            }
        }
        let _ = socket.shutdown(Shutdown::Both);
    }

    #[test]
    fn one_clone_wins_over_the_network() {
        let env = TestEnv::with_chores(&["W-1"]);
        let daemon = Daemon::serve(&env);
        race_for(&["ann", "bob", "cy", "dee"].map(|name| env.clone_for(name, &daemon.url)), "W-1");
    }

    #[test]
    fn a_broken_connection_never_leaves_a_claim_in_doubt() {
        use Line::{CutAfterGreeting, Dropped, Silent, Sound};
        let env = TestEnv::with_chores(&["W-1"]);
        let daemon = Daemon::serve(&env);
        let [ann, bob] = ["ann", "bob"].map(|name| env.clone_for(name, &daemon.url));

        daemon.then(&[Dropped]);
        ann.fails_with(3, "remote-unreachable", &["start", "W-1"]);

        // The push is lost, or only its answer; a second look tells which.
        for push in [Dropped, CutAfterGreeting] {
            daemon.then(&[Sound, push]);
            ann.ok(&["start", "W-1"]);
            bob.fails_with(1, "claimed", &["start", "W-1"]);
            ann.ok(&["release", "W-1"]);
        }

        // The push landed and the line stayed down: the next contact gives the claim back.
        daemon.then(&[Sound, CutAfterGreeting, Dropped]);
        ann.fails_with(3, "remote-unreachable", &["start", "W-1"]);
        bob.fails_with(1, "claimed", &["start", "W-1"]);
        ann.ok(&["ready"]);
        bob.ok(&["start", "W-1"]);

        bob.ok(&["config", "claims.timeout", "300ms"]);
        daemon.then(&[Silent]);
        bob.sprag(&["next", "W-1"]).expect(3).says("timed out");
    }
}
