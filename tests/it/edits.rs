//! A command that is refused or fails leaves every file as it was.

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;

use crate::env::TestEnv;
use crate::env::unquoted;

const BINARY: &[u8] = b"\x00\xff\xfe only copy";

/// The bytes and mode of every file that git would offer to commit.
fn files(env: &TestEnv) -> BTreeMap<String, (Vec<u8>, u32)> {
    let listed = env.git(&["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
    let read = |path: &str| {
        let mode = env.path(path).metadata().ok()?.permissions().mode() & 0o777;
        Some((path.to_owned(), (std::fs::read(env.path(path)).ok()?, mode)))
    };
    listed.split('\0').filter_map(read).collect()
}

/// An item in its code phase, with a changed file, a new binary one and a new script.
fn half_done() -> TestEnv {
    let env = TestEnv::project().at_time("2030-01-01T12:00:00Z");
    env.item_in_code("W-1");
    env.write("src/greet.sh", "half done\n");
    env.write("src/logo.bin", BINARY);
    env.write("src/tool.sh", "true\n");
    std::fs::set_permissions(env.path("src/tool.sh"), PermissionsExt::from_mode(0o755)).unwrap();
    env
}

#[test]
fn a_start_that_fails_on_a_template_leaves_the_item_parked_with_its_diff() {
    let env = half_done();
    let working = files(&env);
    env.ok(&["park", "W-1", "--question", "Is it wanted?"]);
    env.write(".sprag/templates/demo.md", "## Demo {{ nonsense }}\n");
    let parked = files(&env);

    insta::assert_snapshot!(env.sprag(&["start", "W-1"]).refusal(2), @"
    error: .sprag/templates/demo.md:1: undefined value; a template has id, title, slug, date, number and body
    hint: mend .sprag/templates/demo.md, then run the command again
    ");
    assert_eq!(files(&env), parked);

    env.remove(".sprag/templates/demo.md");
    env.ok(&["start", "W-1"]);
    let resumed = files(&env);
    for path in ["src/greet.sh", "src/logo.bin", "src/tool.sh"] {
        assert_eq!(resumed[path], working[path], "{path}");
    }
}

#[test]
fn a_park_that_is_cut_short_gives_back_bytes_and_modes() {
    let env = half_done();
    let before = files(&env);
    let mut undone = 0;
    for point in 1.. {
        let action = if point % 2 == 0 { "kill" } else { "error" };
        let broken = env.with_var("SPRAG_FAIL_POINT", &format!("{action}:{point}"));
        broken.sprag(&["park", "W-1", "--question", "Is it wanted?"]);
        if env.item("W-1")["status"] == "deferred" {
            break;
        }
        assert_eq!(files(&env), before, "{action}:{point}");
        undone += 1;
    }
    assert!(undone > 5, "only {undone} points were tried");
    assert!(!env.path(".sprag/local/undo").exists());
}

#[test]
fn a_refused_close_keeps_neither_its_lesson_nor_its_ticks() {
    let env = TestEnv::project();
    env.item_in_close("W-1");
    env.write("src/greet.sh", "broken\n");
    let before = files(&env);
    insta::assert_snapshot!(unquoted(&env.sprag(&["close", "--done", "--learned", "A lesson too early."]).refusal(1)), @"
    error: W-1 cannot leave close:
    - .sprag/config.yaml:3: `sh run.sh` fails: tests/default.sh, tests/name.sh [tests-pass]
    hint: fix the above; then run `sprag close W-1 --done --learned TEXT`
    ");
    assert_eq!(files(&env), before);
}

#[test]
fn the_moves_before_a_refusal_stand_without_the_lesson() {
    let env = TestEnv::project();
    env.item_in_check("W-1");
    env.fill(&env.work_file("W-1"), "Demo", "It greeted me.");
    env.tick(&env.document("W-1", "plan"));
    assert_eq!(env.refused(&["close", "--learned", "First thought."]), ["dod-verified"]);
    assert_eq!(env.place("W-1"), "close");

    env.ok(&["close", "--done", "--learned", "Second thought."]);
    let text = env.read(&env.work_file("W-1"));
    assert_eq!(
        (text.matches("First thought.").count(), text.matches("Second thought.").count()),
        (0, 1)
    );
}

#[test]
fn the_hint_of_a_refused_close_has_every_flag_that_the_next_try_needs() {
    let env = TestEnv::project();
    env.item_in_check("W-1");
    env.fill(&env.work_file("W-1"), "Demo", "It greeted me.");
    env.tick(&env.document("W-1", "plan"));
    let mut refusals = Vec::new();
    for flags in [&["--done"][..], &["--learned", "Keep the default."], &[]] {
        refusals.push(env.sprag(&[&["close"], flags].concat()).refusal(1));
    }
    insta::assert_snapshot!(refusals.join("\n"), @"
    warning: W-1 got as far as close
    error: W-1 cannot leave close:
    - docs/work/WORK-W-1-item-w-1.md:95: `Learned` is empty [memory-stored]
    hint: fix the above; then run `sprag close W-1 --done --learned TEXT`

    error: W-1 cannot leave close:
    - docs/work/WORK-W-1-item-w-1.md:91: `Definition of Done` has 0 of 3 boxes ticked; open: The result is what the item asked for, Docs that it outdates are rewritten, Work left over is filed as items [dod-verified]
    hint: fix the above; then run `sprag close W-1 --done --learned TEXT`

    error: W-1 cannot leave close:
    - docs/work/WORK-W-1-item-w-1.md:91: `Definition of Done` has 0 of 3 boxes ticked; open: The result is what the item asked for, Docs that it outdates are rewritten, Work left over is filed as items [dod-verified]
    - docs/work/WORK-W-1-item-w-1.md:95: `Learned` is empty [memory-stored]
    hint: fix the above; then run `sprag close W-1 --done --learned TEXT`
    ");
}

#[test]
fn a_list_holds_each_value_once() {
    let env = TestEnv::project();
    assert_eq!(env.add("W-1", &["-l", "a,b,a"])["item"]["labels"], serde_json::json!(["a", "b"]));
    assert_eq!(env.ok(&["set", "W-1", "labels=c,c"])["item"]["labels"], serde_json::json!(["c"]));
}

#[test]
fn a_drop_that_is_undone_leaves_a_draft_plan_and_no_old_question() {
    let env = TestEnv::project();
    env.add("W-1", &["--start"]);
    let (plan, status) = (env.document("W-1", "plan"), |text: String| {
        text.lines().find(|it| it.starts_with("status")).unwrap().to_owned()
    });
    env.agent().ok(&["ask", "W-1", "Is it wanted?"]);
    env.ok(&["drop", "W-1", "--reason", "No"]);
    assert_eq!(status(env.read(&plan)), "status: abandoned");
    env.ok(&["amend", "W-1", "--reason", "Yes"]);
    assert_eq!(status(env.read(&plan)), "status: draft");
    assert_eq!(env.ok(&["inbox"])["total"], 0);
}

#[test]
fn what_a_person_adds_to_a_summary_outlasts_the_next_close() {
    let (env, summary) = (TestEnv::project(), "project-brain/tasks/TASK-W-1.md");
    env.start_maintenance("W-1");
    env.write("src/a.sh", "true\n");
    env.ok(&["close"]);
    env.write(summary, env.read(summary) + "My own lesson.\n");
    env.ok(&["amend", "W-1", "--reason", "More"]);
    env.ok(&["close"]);
    assert!(env.read(summary).ends_with("## Kept from an edited version\n\nMy own lesson.\n"));
}

#[test]
fn a_drop_names_the_children_that_stay_open() {
    let env = TestEnv::project();
    env.add("W-1", &[]);
    env.add("W-2", &["--parent", "W-1"]);
    insta::assert_snapshot!(env.sprag(&["drop", "W-1", "--reason", "No"]).expect(0).stderr, @"warning: the items below it stay open: W-2");
}
