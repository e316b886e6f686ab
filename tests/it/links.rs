//! Links and committed state, as a clone of somebody else's repository may bring them.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::json;

use crate::env::TestEnv;
use crate::untouched::every_file;

const PRIVATE: &str = "made-up-private-text";

fn link(env: &TestEnv, path: &str, target: &str) {
    if env.path(path).exists() {
        env.remove(path);
    }
    fs::create_dir_all(env.path(path).parent().unwrap()).unwrap();
    symlink(env.path(target), env.path(path)).unwrap();
}

#[test]
fn no_link_in_local_state_leads_a_write_outside() {
    for (path, target) in [
        (".sprag/local", "../other"),
        (".sprag/local/claims", "../other"),
        (".sprag/local/work.sqlite", "../other/keep"),
        (".sprag/local/refusals.jsonl", "../other/keep"),
        (".sprag/local/undo.jsonl", "../other/keep"),
        (".sprag/local/claims/w-1.json", "../other/keep"),
        (".sprag/memory", "../other"),
        (".sprag/memory/W-1-memory-memory.md", "../other/keep"),
    ] {
        let env = TestEnv::project();
        env.write("../other/keep", PRIVATE);
        link(&env, path, target);
        env.git(&["add", "-f", path]);
        let before = every_file(&env.outside("other"));
        let agent = env.agent();
        env.claude().event("SessionStart");
        agent.add("W-1", &["--start"]);
        agent.exits(1, &["next", "W-1"]);
        agent.ok(&["assess", "W-1"]);
        env.ok(&["init", "--undo"]);
        assert_eq!(every_file(&env.outside("other")), before, "{path}");
    }
}

#[test]
fn a_linked_sprag_folder_is_read_and_never_written() {
    let env = TestEnv::project();
    fs::rename(env.path(".sprag"), env.outside("other")).unwrap();
    link(&env, ".sprag", "../other");
    env.write("../other/memory/W-1-memory-memory.md", PRIVATE);
    let before = every_file(&env.outside("other"));
    env.add("W-1", &["--start"]);
    insta::assert_snapshot!(env.sprag(&["list"]).expect(0).stderr, @"warning: .sprag/local is not used, because .sprag is a link; put a folder in its place");
    env.ok(&["init", "--undo"]);
    assert_eq!(every_file(&env.outside("other")), before);
}

#[test]
fn a_committed_journal_is_not_played_back() {
    let env = TestEnv::project();
    env.ok(&["list"]);
    let planted =
        json!({"write": {"place": {"project": "planted.sh"}, "before": "x", "after": null}});
    env.write(".sprag/local/undo.jsonl", format!("{{\"version\":1}}\n{planted}\n"));
    env.git(&["add", "-f", ".sprag/local/undo.jsonl"]);
    insta::assert_snapshot!(env.sprag(&["list"]).expect(0).stderr, @"warning: .sprag/local is not used, because git tracks files in it; run `git rm -rf .sprag/local` and commit");
    env.add("W-1", &[]);
    assert!(!env.path("planted.sh").exists());

    // The same journal is believed once it is this clone's own.
    env.git(&["rm", "-q", "--cached", ".sprag/local/undo.jsonl"]);
    env.ok(&["list"]);
    assert!(env.path("planted.sh").exists());
}

#[test]
fn a_committed_run_opens_no_gate() {
    let env = TestEnv::project();
    env.start_maintenance("W-1");
    env.write("README.md", "words\n");
    env.ok(&["check", "W-1"]);
    let runs = env.runs();
    env.ok(&["check", "W-1"]);
    assert_eq!(env.runs(), runs);
    env.git(&["add", "-f", ".sprag/local/runs"]);
    env.sprag(&["check", "W-1"]);
    assert!(env.runs() > runs);
}

#[test]
fn private_text_is_never_copied_into_a_file_for_git() {
    let mut said = String::new();
    for (path, target) in [
        (".sprag/templates/plan.md", "../other/plan.md"),
        (".sprag/templates", "../other"),
        (".sprag/templates/plan.md", ".git/private"),
        (".sprag/templates/plan.md", ".env"),
    ] {
        let env = TestEnv::project();
        env.write(".gitignore", ".env\n");
        for private in ["../other/plan.md", ".git/private", ".env"] {
            env.write(private, PRIVATE);
        }
        link(&env, path, target);
        said += &env.sprag(&["new", "Greet", "--start"]).refusal(2);
        env.run("git", &["grep", "--untracked", PRIVATE], "").expect(1);
    }
    insta::assert_snapshot!(said, @"
    error: W-[ID] was created but not started: .sprag/templates/plan.md:1: leads out of the repository, so it is not read; put the file itself there
    hint: mend .sprag/templates/plan.md, then run the command again
    error: W-[ID] was created but not started: .sprag/templates/plan.md:1: leads out of the repository, so it is not read; put the file itself there
    hint: mend .sprag/templates/plan.md, then run the command again
    error: W-[ID] was created but not started: .sprag/templates/plan.md:1: leads out of the repository, so it is not read; put the file itself there
    hint: mend .sprag/templates/plan.md, then run the command again
    error: W-[ID] was created but not started: .sprag/templates/plan.md:1: is a link to a file that git ignores, so it is not read; put the file itself there
    hint: mend .sprag/templates/plan.md, then run the command again
    ");

    let env = TestEnv::project();
    env.write(
        "../note.md",
        format!("# LEARN-001 — {PRIVATE}\n<!-- type: LEARN -->\n\n{PRIVATE}\n"),
    );
    env.write("../item.md", format!("---\nid: W-9\ntitle: {PRIVATE}\n---\n"));
    link(&env, "project-brain/learnings/LEARN-001_a.md", "../note.md");
    link(&env, "docs/work/WORK-W-9-a.md", "../item.md");
    env.sprag(&["brain", "maintain"]).says("LEARN-001_a.md:1: leads out of the repository");
    env.run("git", &["grep", "--untracked", PRIVATE], "").expect(1);
    assert!(!env.sprag(&["export"]).expect(1).stdout.contains(PRIVATE));

    link(&env, "backlog/tasks/task-1.md", "../item.md");
    env.sprag(&["import", "backlog"]).says("leads out of the source's folder");
    env.run("git", &["grep", "--untracked", PRIVATE], "").expect(1);
}

#[test]
fn a_link_to_a_file_of_the_project_is_read() {
    let env = TestEnv::project();
    env.write("docs/plan-template.md", "# Ours\n");
    link(&env, ".sprag/templates/plan.md", "docs/plan-template.md");
    env.add("W-1", &["--start"]);
    assert!(env.read(&env.document("W-1", "plan")).contains("# Ours"));
}

#[test]
fn a_generated_file_is_not_written_through_a_link() {
    for path in [
        "project-brain/tasks/TASK-W-1.md",
        "project-brain/.content-hashes.json",
        ".sprag/memory/W-1-memory-memory.md",
    ] {
        let env = TestEnv::project();
        env.write("notes.md", PRIVATE);
        link(&env, path, "notes.md");
        env.start_maintenance("W-1");
        env.ok(&["assess", "W-1"]);
        env.ok(&["close", "W-1"]);
        env.sprag(&["brain", "deposit", "Kettles", "--body", "Scale.", "--unanswered", "Why"]);
        assert_eq!(env.read("notes.md"), PRIVATE, "{path}");
    }
}

#[test]
fn a_linked_folder_that_is_passed_over_is_named() {
    let env = TestEnv::project();
    env.write("../shared/RULE-050_zebra.md", "# RULE-050 — Zebra\n");
    link(&env, "project-brain/shared", "../shared");
    link(&env, "docs/plans", "../shared");
    env.sprag(&["brain", "status"]).says("project-brain/shared:1: is a link to a folder");
    env.sprag(&["doctor"]).says("project-brain/shared is a link").says("docs/plans leads out");
}

#[test]
fn a_folder_that_its_owner_keeps_elsewhere_is_read_until_a_commit_brings_the_link() {
    let env = TestEnv::project();
    env.write("../items/WORK-W-1.md", "---\nid: W-1\n---\n");
    link(&env, "docs/work", "../items");
    assert_eq!(env.ids(&["list"]), ["W-1"]);
    env.commit("link");
    env.remove(".sprag/local");
    assert!(env.ids(&["list"]).is_empty());
}
