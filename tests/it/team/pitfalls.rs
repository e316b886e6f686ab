//! Kinds of fault that users of other trackers have met. Those of set-up and MCP are tested there.

use serde_json::json;

use super::crowd::together;
use crate::env::{SPRAG, TestEnv};

const PATH: &str = "docs/work/WORK-w-1-another-name.md";
const HAND_WRITTEN: &str = "---\n# ask Ada first\nid: w-1\ntitle: 'Retry'\nx_team: core\nstatus: active\n\
    priority: low   # for now\nlabels: [a, b]\n---\n\nBody  with   spaces.\n";

#[test]
fn editing_one_field_changes_only_its_line() {
    let env = TestEnv::with_default_config();
    env.write(PATH, HAND_WRITTEN);
    env.ok(&["set", "W-1", "priority=high"]);
    assert_eq!(env.read(PATH), HAND_WRITTEN.replace("low", "high"));
}

#[test]
fn windows_line_ends_and_a_byte_order_mark_are_read_and_kept() {
    let env = TestEnv::with_default_config();
    env.write(PATH, HAND_WRITTEN);
    let twin = env.item("W-1");
    for mark in ["", "\u{feff}"] {
        let text = format!("{mark}{}", HAND_WRITTEN.replace('\n', "\r\n"));
        env.write(PATH, &text);
        assert_eq!(env.item("W-1"), twin);
        env.ok(&["set", "W-1", "status=deferred"]);
        assert_eq!(env.read(PATH), text.replace("active", "deferred"));
        env.ok(&["drop", "W-1", "--reason", "no need"]);
        let text = env.read(PATH);
        assert_eq!(
            (text.matches('\n').count(), text.matches("---").count()),
            (text.matches("\r\n").count(), 2)
        );
    }
}

#[test]
fn any_title_reads_back_the_same_and_gives_a_usable_file_name() {
    let env = TestEnv::with_default_config();
    for title in
        ["Auth: retry #2", "[wip] cache", "null", "2026-01-05", "修复登录", "Починить вход", "???"]
    {
        let id = env.ok(&["new", title])["item"]["id"].as_str().unwrap().to_owned();
        let (item, path) = (env.item(&id), env.work_file(&id));
        assert_eq!(item["title"], title);
        assert!(
            !path.contains("-.") && !path.contains("--") && !path.contains(['?', ':', '#']),
            "{path}"
        );
        let text = env.read(&path);
        let front: serde_json::Value =
            serde_saphyr::from_str(text.split("---\n").nth(1).unwrap()).unwrap();
        assert_eq!(front["title"], title);
    }
    assert_eq!(env.ids(&["list"]).len(), 7);
}

/// An item in a node whose gate is this one criterion, with this body.
fn gated(criterion: &str, body: &str) -> TestEnv {
    let env = TestEnv::with_default_config();
    env.write(
        ".sprag/workflow.yaml",
        format!("nodes:\n  write:\n    exit_criteria:\n      - {criterion}\n  done: {{}}\n"),
    );
    env.write(PATH, format!("---\nid: W-1\ncurrent_node: write\n---\n{body}"));
    env
}

#[test]
fn a_line_in_a_code_fence_is_no_heading() {
    for fence in ["```", "~~~"] {
        let body = format!("## Plan\n\n{fence}\n# install\n## Findings\n{fence}\n\nThe prose.\n");
        insta::allow_duplicates! {
            insta::assert_snapshot!(gated("section: Findings", &body).sprag(&["check", "W-1"]).refusal(1), @"
            error: W-1 cannot leave write:
            - docs/work/WORK-w-1-another-name.md:12: there is no `Findings` section [findings]
            hint: fix the above; then run `sprag close W-1`
            ");
        }
        gated("{section: Plan, not_contains: The prose}", &body)
            .sprag(&["check", "W-1"])
            .expect(1)
            .says("The prose");
        gated("section: Plan", &body).ok(&["check", "W-1"]);
    }
}

#[test]
fn nested_boxes_are_counted() {
    let env = gated(
        "{section: Steps, all_checked: true}",
        "## Steps\n\n- [x] ship\n  - [ ] write the test\n",
    );
    insta::assert_snapshot!(env.sprag(&["check", "W-1"]).refusal(1), @"
    error: W-1 cannot leave write:
    - docs/work/WORK-w-1-another-name.md:8: `Steps` has 1 of 2 boxes ticked; open: write the test [steps-ticked]
    hint: fix the above; then run `sprag close W-1`
    ");
    env.tick(PATH);
    env.ok(&["check", "W-1"]);
}

#[test]
fn worktrees_and_clones_lose_no_item_to_a_shared_id() {
    let env = TestEnv::with_chores(&[]);
    let url = env.root.display().to_string();
    let actors = [
        env.worktree_for("a"),
        env.worktree_for("b"),
        env.clone_for("c", &url),
        env.clone_for("d", &url),
    ];
    actors.iter().for_each(|actor| drop(actor.ok(&["new", "Same title"])));
    for actor in &actors {
        actor.commit("new");
        env.git(&["pull", "-q", "--no-rebase", "--no-edit", actor.root.to_str().unwrap()]);
    }
    let ids = env.ids(&["list"]);
    assert_eq!(ids.len(), 4);
    let path = env.work_file(&ids[0]);
    env.write("docs/work/WORK-copy.md", env.read(&path));
    insta::assert_snapshot!(env.sprag(&["set", &ids[0], "priority=high"]).refusal(2), @"
    error: W-[ID] is the ID of docs/work/WORK-W-[ID]-same-title.md:3 and docs/work/WORK-copy.md:3
    hint: give one of the files another `id`, or run `sprag audit --fix`
    ");
}

#[test]
fn concurrent_writers_lose_no_label() {
    let env = TestEnv::with_chores(&["W-1"]);
    together(&vec![env.clone(); 20], |n, actor| {
        actor.ok(&["set", "W-1", &format!("labels+=l{n}")])
    });
    assert_eq!(env.item("W-1")["labels"].as_array().unwrap().len(), 20);
}

#[test]
fn the_child_of_a_blocked_parent_is_not_ready() {
    let env = TestEnv::with_chores(&["W-a"]);
    env.add("W-b", &["--blocked-by", "W-a"]);
    env.add("W-c", &["--parent", "W-b"]);
    assert_eq!(env.ids(&["ready"]), ["W-a"]);
    insta::assert_snapshot!(env.sprag(&["start", "W-c"]).refusal(1), @"
    error: W-c cannot leave backlog:
    - docs/work/WORK-W-c-item-w-c.md:16: W-c is blocked by W-a (through its parent W-b) [blockers]
    hint: finish W-a first, or merge the branch that did (`sprag show W-a`); then run `sprag start W-c`; to begin its documents meanwhile, run `sprag start W-c --ahead`
    ");
    env.do_chore("W-a");
    assert!(env.ids(&["ready"]).contains(&"W-c".to_owned()));
}

#[test]
fn a_subdirectory_uses_the_roots_store_and_nothing_starts_one_unasked() {
    let env = TestEnv::with_chores(&["W-1"]);
    env.write("packages/api/src/a.txt", "");
    let below = env.at("packages/api/src");
    below.add("W-2", &[]);
    assert_eq!(below.ids(&["list"]), ["W-1", "W-2"]);
    assert_eq!(std::fs::read_dir(&below.root).unwrap().count(), 1);
    let fresh = TestEnv::git_only();
    fresh.fails_with(2, "not-initialised", &["list"]);
    assert_eq!(std::fs::read_dir(&fresh.root).unwrap().count(), 1);
}

#[test]
fn a_lease_ends_at_the_same_instant_in_every_time_zone() {
    let env = TestEnv::with_chores(&["W-1"]);
    env.ok(&["config", "claims.lease", "1h"]);
    let zones = ["America/Denver", "Asia/Tokyo"];
    env.as_actor("ann").with_var("TZ", zones[0]).ok(&["start", "W-1"]);
    for zone in zones {
        let bob = env.as_actor("bob").with_var("TZ", zone);
        bob.fails_with(1, "claimed", &["start", "W-1"]);
        let later = jiff::Timestamp::now() + jiff::SignedDuration::from_mins(61);
        assert_eq!(bob.at_time(&later.to_string()).ids(&["ready"]), ["W-1"]);
    }
}

#[test]
fn long_text_is_stored_byte_for_byte_and_help_says_how_to_pass_it() {
    let env = TestEnv::with_default_config();
    let body = "Costs $HOME and a `tick\nin C:\\new";
    env.add("W-1", &["--body", body]);
    env.run(SPRAG, &["new", "Piped", "--id", "W-2", "--body", "-"], body).expect(0);
    for id in ["W-1", "W-2"] {
        assert!(env.read(&env.work_file(id)).contains(body));
    }
    for command in ["new", "spawn", "note", "close", "brain deposit"] {
        let help = env.sprag(&command.split(' ').chain(["--help"]).collect::<Vec<_>>()).stdout;
        let help = help.split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(help.contains("several lines"), "{help}");
    }
}

#[test]
fn a_file_renamed_over_a_note_is_seen_by_the_next_search() {
    let env = TestEnv::with_chores(&[]);
    let note = env.ok(&[
        "brain",
        "deposit",
        "Stripes",
        "--tag",
        "zoo",
        "--body",
        "A horse.",
        "--unanswered=Why?",
    ])["note"]
        .take();
    assert_eq!(env.ok(&["brain", "search", "zebra"])["hits"], json!([]));
    let path = note["path"].as_str().unwrap();
    env.write("draft", env.read(path).replace("horse", "zebra"));
    std::fs::rename(env.path("draft"), env.path(path)).unwrap();
    assert_eq!(env.ok(&["brain", "search", "zebra"])["hits"][0]["id"], note["id"]);
}

#[test]
fn no_command_stages_or_commits_other_work() {
    let env = TestEnv::with_chores(&["W-1"]);

    env.git(&["remote", "add", "origin", &env.hub()]);
    env.write("src/a.rs", "");
    env.git(&["add", "src/a.rs"]);
    env.add("W-2", &[]);
    let state = || [env.git(&["rev-parse", "HEAD"]), env.git(&["ls-files", "--stage"])];
    let before = state();
    env.ok(&["start", "W-1"]);
    env.ok(&["close", "W-1"]);
    assert_eq!(state(), before);
}
