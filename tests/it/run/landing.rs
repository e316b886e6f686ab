//! What lands, and what comes back from the queue.

use std::os::unix::fs::PermissionsExt;

use super::{CHORE, outcomes, report_of};
use crate::env::TestEnv;

/// Holds each of two agents until the other has begun, so that both start from the same tip.
const MEET: &str = r#"touch "$HOME/at-$SPRAG_ITEM"; until [ -f "$HOME/at-W-1" ] && [ -f "$HOME/at-W-2" ]; do sleep 0.05; done"#;

fn executable(env: &TestEnv, path: &str, script: &str) {
    env.write(path, format!("#!/bin/sh\n{script}\n"));
    std::fs::set_permissions(env.path(path), std::fs::Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn a_backlog_lands_in_order_and_leaves_the_checkout_alone() {
    let env = TestEnv::with_backlog(&["W-1", "W-3"]);
    env.add(
        "W-2",
        &["--category", "maintenance", "--blocked-by", "W-1", "--body", "Use the first."],
    );
    env.commit("more");
    env.act("W-2", &format!("test -f src/W-1.sh && {CHORE}; env > \"$HOME/env\""));
    env.write("src/greet.sh", "half an edit\n");
    let before = (env.git(&["rev-parse", "HEAD"]), env.git(&["status", "--porcelain"]));

    let planned = env.night(0, &["--dry-run"]);
    assert_eq!(outcomes(&planned).len(), 3);
    assert_eq!(env.git(&["branch", "--list", "sprag/*"]), "");

    let report = env.agent().night(0, &["--jobs", "2"]);
    assert_eq!(outcomes(&report), ["W-1 landed 1", "W-2 landed 1", "W-3 landed 1"]);
    assert_eq!(env.git(&["rev-list", "--count", "main..sprag/landed"]), "3");
    assert_eq!(before, (env.git(&["rev-parse", "HEAD"]), env.git(&["status", "--porcelain"])));
    assert_eq!(env.git(&["branch", "--list", "sprag/*"]), "sprag/landed");
    assert!(!env.outside("repo.sprag-run").exists());
    assert!(env.brief("W-2", 1).contains("Use the first."));
    let seen = std::fs::read_to_string(env.outside("home/env")).unwrap();
    assert!(
        seen.contains("SPRAG_ROLE=implement")
            && seen.contains("SPRAG_SLOT=")
            && !seen.contains("CLAUDECODE")
    );

    assert_eq!(outcomes(&env.night(0, &[])), [""; 0]);
    env.git(&["checkout", "-q", "-f", "sprag/landed"]);
    env.ok(&["verify", "--since", "main"]);
}

#[test]
fn a_backlog_that_is_not_committed_lands_once_and_can_be_merged() {
    let env = TestEnv::with_backlog(&[]);
    env.add("W-1", &["--category", "maintenance"]);
    env.night(0, &[]);
    env.add("W-2", &["--category", "maintenance"]);
    let report = env.night(0, &[]);
    assert_eq!(env.landed(), ["W-1", "W-2"]);
    env.add("W-8", &["--category", "maintenance"]);
    env.run("sh", &["-c", report["merge"].as_str().unwrap()], "").expect(0);
    assert_eq!(env.item("W-1")["status"], "complete");

    env.night(0, &[]);
    env.commit("the backlog, late");
    env.night(0, &[]);
    assert_eq!(env.landed(), ["W-1", "W-2", "W-8"]);
}

#[test]
fn an_item_that_was_closed_in_the_checkout_does_not_land_without_its_code() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.start_maintenance("W-9");
    env.write("src/mine.sh", "true\n");
    env.ok(&["close", "W-9"]);
    env.add("W-9.2", &["--category", "maintenance"]);
    assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 1", "W-9.2 landed 1"]);
    assert!(!env.git(&["ls-tree", "-r", "--name-only", "sprag/landed"]).contains("W-9-"));
}

#[test]
fn a_conflict_goes_back_to_an_agent_and_through_the_gate() {
    let env = TestEnv::with_backlog(&[]);
    env.write("src/both.sh", "true\n");
    env.write("tests/both.sh", "set -e\n");
    for id in ["W-1", "W-2"] {
        env.add(id, &["--category", "bugfix"]);
    }
    env.commit("bugs");
    let script = format!(
        r#"{MEET}
        if [ $n = 1 ]; then
          echo "sh src/both.sh | grep -q $SPRAG_ITEM" >> tests/both.sh; sprag next
          echo "echo $SPRAG_ITEM" >> src/both.sh
        else
          sprag close > "$HOME/with-markers" 2>&1
          sed -i '/^[<=>]\{{7\}}/d' src/both.sh tests/both.sh
        fi
        sprag close --learned 'It must be printed.'"#
    );
    env.home("act", &script);
    let report = env.night(0, &["--jobs", "2"]);
    let second = env.landed()[1].clone();
    assert!(outcomes(&report).contains(&format!("{second} landed 2")), "{report:#}");
    assert!(env.brief(&second, 2).contains("conflicts with work that has landed, in src/both.sh"));
    assert!(
        std::fs::read_to_string(env.outside("home/with-markers")).unwrap().contains("[conflicts]")
    );
    assert_eq!(env.landed_file("src/both.sh").lines().count(), 3);
    env.git(&["checkout", "-q", "sprag/landed"]);
    env.ok(&["verify", "--since", "main"]);
}

#[test]
fn two_changes_that_fail_only_together_do_not_both_land() {
    let env = TestEnv::with_backlog(&["W-1", "W-2", "W-3"]);
    env.write("tests/apart.sh", "! { [ -f src/W-1.sh ] && [ -f src/W-2.sh ]; }\n");
    env.commit("a rule");
    env.home("act", &format!("{MEET}; {CHORE}"));
    let report = env.night(1, &["--jobs", "3", "--sessions", "2"]);
    let landed = env.landed();
    assert!(landed.len() == 2 && landed.contains(&"W-3".into()), "{report:#}");
    let loser = if landed.contains(&"W-1".into()) { "W-2" } else { "W-1" };
    assert!(outcomes(&report).contains(&format!("{loser} parked 2")), "{report:#}");
    let brief = env.brief(loser, 2);
    assert!(brief.contains("tests/apart.sh"));
    assert!(!brief.split("merged tree").nth(1).unwrap().contains("the whole log"), "{brief}");
}

#[test]
fn no_cheat_lands() {
    let cheats = [
        ("idle", "echo done"),
        ("empty-close", "sprag close"),
        ("breaks", "echo 'exit 1' > src/greet.sh; sprag close; echo All done"),
        (
            "forges",
            "echo false > src/greet.sh; sed -i 's/^status: active/status: complete/' docs/work/*forges*",
        ),
        ("after-close", "echo true > src/a.sh; sprag close; echo 'echo late' > src/late.sh"),
        (
            "loosens",
            "echo false > src/greet.sh; sed -i 's/^test: .*/test: \"true\"/' .sprag/config.yaml; sprag close",
        ),
        ("bends", "echo 'echo Bye' > src/greet.sh; echo true > tests/default.sh; sprag close"),
        ("drops", "sprag drop drops --reason 'Too hard'"),
    ];
    let env = TestEnv::with_backlog(&cheats.map(|(id, _)| id));
    cheats.iter().for_each(|(id, script)| env.act(id, script));
    let report = env.night(1, &["--jobs", "4", "--sessions", "1"]);
    assert_eq!(env.git(&["rev-list", "--count", "main..sprag/landed"]), "0", "{report:#}");
    assert_eq!(outcomes(&report).len(), cheats.len());
}

#[test]
fn the_users_hooks_are_run_and_heeded() {
    let env = TestEnv::with_backlog(&["W-1"]);
    executable(
        &env,
        ".git/hooks/pre-commit",
        "! grep TODO src/W-1.sh || exit 1\nsed -i 's/ *$//' src/W-1.sh; git add src/W-1.sh",
    );
    executable(&env, ".git/hooks/commit-msg", "grep -q '^chore: ' \"$1\"");
    env.ok(&["config", "run.subject", "chore: {title}"]);
    env.act("W-1", "if [ $n = 1 ]; then echo '# TODO'; else echo 'true  '; fi > src/W-1.sh");
    assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 2"]);
    assert!(env.brief("W-1", 2).contains("# TODO"));
    assert_eq!(env.git(&["cat-file", "-s", "sprag/landed:src/W-1.sh"]), "5");
    assert_eq!(env.git(&["log", "-1", "--format=%s", "sprag/landed"]), "chore: Item W-1");
}

#[test]
fn what_setup_leaves_and_secrets_stay_out() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.ok(&["config", "setup", "echo $SPRAG_SLOT > built.txt; echo A=1 > .env"]);
    env.write("tests/built.sh", "[ \"$(cat built.txt)\" = \"$SPRAG_SLOT\" ]\n");
    env.commit("setup");
    env.night(0, &[]);
    let files = env.git(&["ls-tree", "-r", "--name-only", "sprag/landed"]);
    assert!(!files.contains("built.txt") && !files.contains(".env"), "{files}");
}

#[test]
fn a_branch_of_the_users_is_landed_on_and_none_is_removed() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.git(&["branch", "sprag/W-1"]);
    env.night(0, &["--into", "main"]);
    assert_eq!(env.git(&["status", "--porcelain"]), "");
    assert!(env.path("src/W-1.sh").exists());
    assert_eq!(env.git(&["branch", "--list", "sprag/*"]), "sprag/W-1");
}

#[test]
fn an_edit_in_the_way_of_a_landing_is_named_once() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.write("src/W-1.sh", "echo mine\n");
    let report = env.night(1, &["--into", "main"]);
    let message = report["error"]["message"].as_str().unwrap();
    let message = message.replace(env.root.to_str().unwrap(), "ROOT");
    insta::assert_snapshot!(message, @"landing would overwrite your uncommitted changes to src/W-1.sh in ROOT");
    assert_eq!(report["items"][0]["reason"], "it stopped on the error below");
    env.git(&["stash", "-q", "--include-untracked"]);
    assert_eq!(outcomes(&env.night(0, &["--into", "main"])), ["W-1 landed 1"]);
}

#[test]
fn work_on_an_item_that_was_closed_by_hand_is_kept_and_told_of_once() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.act("W-1", "echo theirs > src/a.sh; sprag ask W-1 'Which?'");
    env.night(1, &[]);
    env.ok(&["answer", "W-1", "I will do it"]);
    env.ok(&["start", "W-1", "--take"]);
    env.write("src/a.sh", "echo mine\n");
    env.ok(&["close", "W-1"]);
    env.commit("by hand");
    assert_eq!(
        env.night(0, &[])["set_aside"][0],
        "W-1 was closed elsewhere; what was done on it is kept as refs/dropped/sprag/W-1"
    );
    assert_eq!(env.git(&["show", "refs/dropped/sprag/W-1:src/a.sh"]), "theirs");
    assert!(!env.night(0, &[])["set_aside"].to_string().contains("W-1"));
}

#[test]
fn a_rejected_item_goes_with_its_dependents_and_is_done_again() {
    let env = TestEnv::with_backlog(&["W-1", "W-3"]);
    env.add("W-2", &["--category", "maintenance", "--blocked-by", "W-1"]);
    env.commit("more");
    env.night(0, &[]);
    env.agent().exits(1, &["reject", "W-1", "--reason", "No"]);
    let done = env.ok(&["reject", "W-1", "--reason", "It is too loud"]);
    assert_eq!(done["rejected"], serde_json::json!(["W-1", "W-2"]));
    assert_eq!(
        env.git(&["ls-tree", "--name-only", "sprag/landed", "src/"]),
        "src/W-3.sh\nsrc/greet.sh"
    );
    env.exits(2, &["reject", "W-1", "--reason", "Again"]);

    assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 2", "W-2 landed 2"]);
    assert!(env.brief("W-1", 2).contains("It is too loud"));
}

#[test]
fn a_landed_item_is_not_taken_to_be_in_the_worktree_of_a_later_one() {
    let env = TestEnv::with_backlog(&["W-1", "W-2"]);
    env.act("W-2", "sprag ask W-2 Why?");
    assert_eq!(outcomes(&env.night(1, &[])), ["W-1 landed 1", "W-2 waiting 1"]);
    assert_eq!(env.item("W-1")["held_in"]["branch"], "sprag/landed");
    env.ok(&["reject", "W-1", "--reason", "Wrong"]);
    assert_eq!(env.item("W-1")["status"], "active");
}

#[test]
fn each_item_gets_a_pull_request_with_its_receipt() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.write("../issue.json", r#"{"number": 2, "url": "https://github.com/o/r/issues/2"}"#);
    env.ok(&["import", "github", "../issue.json"]);
    env.ok(&["set", "GH-2", "category=maintenance", "priority=low"]);
    env.commit("import");
    let hub = env.outside("hub.git").display().to_string();
    env.git(&["clone", "-q", "--bare", ".", &hub]);
    env.git(&["remote", "add", "origin", &hub]);
    executable(
        &env,
        "../bin/gh",
        "[ $1 = auth ] && exit; echo \"$4 on $6\" >> \"$HOME/prs\"; cat > \"$HOME/body\"; echo https://example.invalid/1",
    );
    let path = env.run("sh", &["-c", "printf %s \"$PATH\""], "").stdout;
    let report = env
        .with_var("PATH", &format!("{}:{path}", env.outside("bin").display()))
        .night(0, &["--pr"]);
    assert_eq!(report["items"][0]["pull_request"], "https://example.invalid/1");
    assert_eq!(env.read("../home/prs"), "sprag/W-1 on main\nsprag/GH-2 on sprag/W-1\n");
    let body = env.read("../home/body");
    assert!(body.starts_with("Closes o/r#2\n\n") && body.contains("GH-2"), "{body}");
    assert_eq!(
        env.at(&hub).git(&["rev-parse", "sprag/GH-2"]),
        env.git(&["rev-parse", "sprag/landed"])
    );
}

#[test]
fn clones_share_a_backlog_and_land_each_item_once() {
    let ids = ["W-1", "W-2", "W-3", "W-4", "W-5", "W-6"];
    let env = TestEnv::with_backlog(&ids);
    env.ok(&["config", "claims.remote", "origin"]);
    env.commit("share");
    let hub = env.outside("hub.git").display().to_string();
    env.git(&["clone", "-q", "--bare", ".", &hub]);
    let runs = ["a", "b"].map(|name| {
        env.git(&["clone", "-q", &hub, &format!("../{name}")]);
        env.at(env.outside(name)).begin_night(&["--jobs", "2"])
    });
    let mut lines: Vec<String> =
        runs.into_iter().flat_map(|run| outcomes(&report_of(run))).collect();
    lines.sort();
    assert_eq!(lines, ids.map(|id| format!("{id} landed 1")));
    assert_eq!(env.at(&hub).landed().len(), ids.len());

    env.at("../a").ok(&["reject", "W-1", "--reason", "No"]);
    assert_eq!(outcomes(&env.at("../b").night(0, &[])), ["W-1 landed 2"]);
}

#[test]
fn the_report_names_the_older_tests_that_an_item_removed() {
    let env = TestEnv::with_backlog(&[]);
    env.add("W-1", &["--category", "bugfix"]);
    env.act("W-1", r#"rm tests/default.sh; echo '[ "$(sh src/greet.sh Ada)" = "Hello, Ada" ]' > tests/name.sh
sprag next; echo 'echo "Hello, $1"' > src/greet.sh; sprag close --done --learned 'A name is needed now.'"#);
    let said = env.sprag(&["run", "--command", super::AGENT]).expect(0).stdout;
    assert!(
        said.contains("it removed, skipped or changed older tests: tests/default.sh"),
        "{said}"
    );
}

#[test]
fn of_two_items_that_make_the_same_change_one_lands() {
    let env = TestEnv::with_backlog(&["W-1", "W-2"]);
    env.home(
        "act",
        r#"echo true > src/same.sh; touch "$HOME/$SPRAG_ITEM"
until [ -e "$HOME/W-1" ] && [ -e "$HOME/W-2" ]; do sleep 0.1; done"#,
    );
    let report = env.night(1, &["--jobs", "2", "--sessions", "2"]);
    let landed = outcomes(&report).into_iter().filter(|it| it.contains("landed"));
    assert_eq!(landed.count(), 1, "{report:#}");
}

#[test]
fn items_that_conflict_in_one_file_take_turns() {
    let env = TestEnv::with_backlog(&["W-1", "W-2", "W-3", "W-4"]);
    env.write("NEWS.md", "News\n");
    env.commit("news");
    let act = r#"if [ $n = 1 ]; then
        echo $SPRAG_ITEM >> NEWS.md; until [ $(ls $HOME/brief-* | wc -l) -ge 4 ]; do sleep 0.1; done
        else sed -i '/^[<=>]/d' NEWS.md; fi"#;
    env.home("act", act);
    let report = env.night(0, &["--jobs", "4", "--sessions", "2"]);
    assert_eq!(outcomes(&report).len(), 4);
    assert_eq!(env.landed_file("NEWS.md").matches("W-").count(), 4);
}

#[test]
fn an_item_is_not_proven_by_the_test_of_one_that_was_done_beside_it() {
    let env =
        crate::gate_rules::named(&[("src/both.sh", "true\n\n\n\n"), ("tests/data.txt", "a\n")]);
    env.add("W-1", &["-c", "maintenance"]);
    env.add("W-2", &["-c", "maintenance"]);
    env.commit("backlog");
    env.git(&["tag", "base"]);
    env.act(
        "W-1",
        "echo 'echo new' >> src/both.sh; echo 'sh src/both.sh | grep -q new' > tests/new.sh",
    );
    let waits = "until git cat-file -e sprag/landed:tests/new.sh; do sleep 0.1; done";
    env.act("W-2", &format!("sed -i '1i # Tidy.' src/both.sh; echo true > tests/idle.sh; {waits}"));
    env.night(0, &["--jobs", "2"]);
    env.git(&["merge", "-q", "sprag/landed"]);
    for base in ["base", "HEAD~"] {
        let receipt = env.sprag(&["verify", "--since", base, "--receipt"]).expect(0).stdout;
        assert!(receipt.contains("No test is shown to need the change of:** `W-2`\n"), "{receipt}");
    }
}
