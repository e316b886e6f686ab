//! Input past the stated limits, and text that tries to leave the repository or steer the terminal.

use crate::env::{Outcome, TestEnv};

/// Runs a shell line with 256 MiB of memory and a 1 MiB stack.
fn capped(env: &TestEnv, line: &str) -> Outcome {
    env.run("sh", &["-c", &format!("ulimit -d 262144; ulimit -s 1024; {line}")], "")
}

fn alias_bomb() -> String {
    let level = |n: usize| format!("x{n}: &x{n} [{}]\n", format!("*x{}, ", n - 1).repeat(9));
    format!("x0: &x0 [lol]\n{}", (1..12).map(level).collect::<String>())
}

#[test]
fn a_work_file_past_a_limit_is_refused_and_the_others_still_load() {
    let env = TestEnv::with_chores(&["W-1"]);
    let anchors: String = (0..60).map(|n| format!("&a{n} [")).collect();
    for (front, complaint) in [
        (format!("x: {}\n", "y".repeat(9 << 20)), "8 MiB"),
        (format!("x: {}{}\n", "[".repeat(200), "]".repeat(200)), "64 deep"),
        (format!("x:\n{}y\n", "- ".repeat(100_000)), "64 deep"),
        (alias_bomb(), "aliases"),
        (format!("x: {anchors}{}{}\n", "y,".repeat(90_000), "]".repeat(60)), "aliases"),
        (format!("x:\n{}", "- y\n".repeat(1_500_000)), "values"),
    ] {
        env.write("docs/work/WORK-W-2.md", format!("---\nid: W-2\n{front}---\n"));
        capped(&env, "sprag list").expect(0).says("W-1").says("WORK-W-2.md:").says(complaint);
    }
}

#[test]
fn settings_past_a_limit_are_refused() {
    let mut said = String::new();
    for path in [".sprag/config.yaml", ".sprag/workflow.yaml"] {
        let env = TestEnv::with_chores(&["W-1"]);
        for text in [alias_bomb(), format!("test: {}", "[".repeat(100_000)), "#".repeat(9 << 20)] {
            env.write(path, text);
            said += &capped(&env, "sprag start W-1").refusal(2);
        }
    }
    insta::assert_snapshot!(said, @"
    error: .sprag/config.yaml:1: unknown key `x0`, expected one of `version`, `test`, `uncovered`, `checks`, `setup`, `timeout`, `detach_after`, `approval`, `layout`, `ids`, `id_prefix`, `paths`, `review`, `run`, `brain`, `claims`, `monitor`, `guard`, `audit`, `verify`
    hint: mend .sprag/config.yaml, then run the command again
    error: .sprag/config.yaml:1: recursion limit exceeded
    hint: mend .sprag/config.yaml, then run the command again
    error: .sprag/config.yaml:1: is over the limit of 8 MiB
    hint: mend .sprag/config.yaml, then run the command again
    error: .sprag/workflow.yaml:1: unknown key `x0`, expected one of `version`, `routes`, `nodes`
    hint: mend .sprag/workflow.yaml, then run the command again
    error: .sprag/workflow.yaml:1: unknown key `test`, expected one of `version`, `routes`, `nodes`
    hint: mend .sprag/workflow.yaml, then run the command again
    error: .sprag/workflow.yaml:1: is over the limit of 8 MiB
    hint: mend .sprag/workflow.yaml, then run the command again
    ");
}

#[test]
fn endless_input_and_output_are_cut_off() {
    let env = TestEnv::with_chores(&["W-1"]);
    insta::assert_snapshot!(capped(&env, "yes | sprag new Big --body -").refusal(2), @"
    error: the text is over 4 MiB
    hint: keep it in a file of its own and link to that
    ");
    capped(&env, "head -c 100000000 /dev/zero | sprag hook claude").expect(0);
    env.ok(&["start", "W-1"]);
    env.ok(&["config", "test", "yes a line of output"]);
    env.ok(&["config", "timeout", "300ms"]);
    let refusal = capped(&env, "sprag next").says("timed out");
    assert!(refusal.stderr.len() < 16 << 10);
}

#[test]
fn a_chain_of_ten_thousand_blockers_needs_no_deep_stack() {
    let env = TestEnv::with_default_config();
    env.write("docs/work/WORK-W-0.md", "---\nid: W-0\n---\n");
    for n in 1..=10_000 {
        env.write(
            &format!("docs/work/WORK-W-{n}.md"),
            format!("---\nid: W-{n}\nblocked_by: W-{}\n---\n", n - 1),
        );
    }
    assert_eq!(capped(&env, "sprag ready --json").expect(0).json()["total"], 1);
    insta::assert_snapshot!(capped(&env, "sprag link W-0 --blocked-by W-10000").refusal(1), @"
    error: that would make a cycle: W-0 -> W-10000 -> W-9999 -> W-9998 -> W-9997 -> W-9996 -> … -> W-3 -> W-2 -> W-1 -> W-0
    hint: remove one of its links first, with `sprag link --remove`
    ");
    insta::assert_snapshot!(capped(&env, "sprag start W-10000").refusal(1), @"
    error: W-10000 cannot leave backlog:
    - docs/work/WORK-W-10000.md:3: W-10000 is blocked by W-9999 [blockers]
    hint: finish W-9999 first, or merge the branch that did (`sprag show W-9999`); then run `sprag start W-10000`; to begin its documents meanwhile, run `sprag start W-10000 --ahead`
    ");
}

#[test]
fn ids_titles_and_paths_cannot_write_outside_the_repository() {
    let env = TestEnv::with_chores(&[]);
    std::fs::create_dir(env.outside("loot")).unwrap();
    let loot = env.outside("loot").display().to_string();
    for id in ["../../../loot/x", &format!("{loot}/x"), "a/b", ".git", "a\\b"] {
        env.exits(2, &["new", "Title", "--id", id]);
    }
    let item = env.ok(&["new", "../../../loot/x", "--start"]);
    assert!(
        item["created"]
            .as_array()
            .unwrap()
            .iter()
            .all(|path| path.as_str().unwrap().starts_with("docs/"))
    );
    let mut refusals = Vec::new();
    for folder in ["../loot", &loot, ".git/hooks", "docs/../../loot"] {
        env.write(".sprag/config.yaml", format!("paths:\n  work: {folder}\n"));
        refusals.push(env.sprag(&["new", "Title"]).refusal(2));
    }
    insta::assert_snapshot!(refusals.join("\n"), @"
    error: .sprag/config.yaml:2: `paths.work` must be a folder inside the repository
    hint: mend line 2 of .sprag/config.yaml, then run the command again

    error: .sprag/config.yaml:2: `paths.work` must be a folder inside the repository
    hint: mend line 2 of .sprag/config.yaml, then run the command again

    error: .sprag/config.yaml:2: `paths.work` must be a folder inside the repository
    hint: mend line 2 of .sprag/config.yaml, then run the command again

    error: .sprag/config.yaml:2: `paths.work` must be a folder inside the repository
    hint: mend line 2 of .sprag/config.yaml, then run the command again
    ");
    env.run("ln", &["-s", &loot, "linked"], "").expect(0);
    env.write(".sprag/config.yaml", "paths:\n  work: linked/work\n");
    env.fails_with(2, "outside-repository", &["new", "Title"]);
    let forged = r#"{"write":{"place":{"project":"../loot/x"},"before":"x","after":null}}"#;
    env.write(".sprag/local/undo.jsonl", format!("{{\"version\":1}}\n{forged}\n"));
    env.ok(&["list"]);
    assert_eq!(std::fs::read_dir(&loot).unwrap().count(), 0);
}

#[test]
fn control_characters_do_not_reach_the_terminal() {
    let env = TestEnv::with_chores(&[]);
    env.write(
        "docs/work/WORK-W-1.md",
        "---\nid: W-1\ntitle: \"a\\e]0;x\\a\\e[2J\\x9b\\r\\u202eb\"\n---\n",
    );
    let holder = env.as_actor("ann\u{1b}[2J");
    for (actor, command) in [
        (&env, "list"),
        (&env, "ready"),
        (&env, "show W-1"),
        (&holder, "start W-1"),
        (&env, "start W-1"),
        (&env, "prime"),
    ] {
        let outcome = actor.sprag(&command.split(' ').collect::<Vec<_>>());
        let said = outcome.stdout + &outcome.stderr;
        assert!(said.contains("W-1"), "{command}: {said}");
        assert!(
            !said.contains(['\u{1b}', '\u{7}', '\u{9b}', '\r', '\u{202e}']),
            "{command}: {said:?}"
        );
    }
}
