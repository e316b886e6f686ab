//! What commands leave alone: everything, if they only read; and edits that git has no copy of.
#![cfg(unix)]

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::env::{SPRAG, TestEnv};

/// Each file under `folder`, with its bytes and time. An empty folder counts too.
pub fn every_file(folder: &Path) -> BTreeMap<PathBuf, Option<(Vec<u8>, SystemTime)>> {
    let mut found = BTreeMap::new();
    for entry in fs::read_dir(folder).into_iter().flatten().map(Result::unwrap) {
        let (path, metadata) = (entry.path(), entry.metadata().unwrap());
        if metadata.is_dir() {
            found.extend(every_file(&path));
            found.insert(path, None);
        } else {
            let bytes = fs::read(&path).unwrap_or_default();
            found.insert(path, Some((bytes, metadata.modified().unwrap())));
        }
    }
    found
}

#[test]
fn a_command_that_reads_writes_only_caches() {
    const CACHES: [&str; 5] =
        [".sqlite", "git-index.json", "trails.json", "branches.json", "copies-2.json"];
    let env = TestEnv::project();
    fs::create_dir(env.outside("tmp")).unwrap();
    let env = env.with_var("TMPDIR", env.outside("tmp").to_str().unwrap());
    env.ok(&["init", "--agent", "claude"]);
    env.ok(&["brain", "deposit", "Kettles", "--body", "Scale.", "--unanswered", "Why"]);
    env.add("W-2", &[]);
    env.commit("more");
    env.git(&["worktree", "add", "-q", "../side"]);
    env.item_in_code("W-1");
    // Git would note this file's new time in its index, if it were let.
    env.write("run.sh", env.read("run.sh"));
    env.git(&["add", "docs"]);
    let mut written = Vec::new();
    for line in [
        "status",
        "list",
        "ready",
        "show W-1",
        "inbox",
        "questions",
        "timeline W-1",
        "flow",
        "graph",
        "export",
        "prime",
        "audit",
        "doctor",
        "config",
        "verify --staged",
        "brain status",
        "brain search kettles",
        "completions bash",
    ] {
        let before = every_file(&env.outside(""));
        let outcome = env.sprag(&line.split(' ').collect::<Vec<_>>());
        assert!(outcome.code < 2, "{outcome:#?}");
        let after = every_file(&env.outside(""));
        for path in
            before.keys().chain(after.keys()).filter(|path| before.get(*path) != after.get(*path))
        {
            let path = path.to_str().unwrap();
            let is_cache = path.contains(".sprag/local")
                && [".sprag/local", "local/.gitignore"]
                    .iter()
                    .chain(&CACHES)
                    .any(|end| path.ends_with(end));
            if !is_cache {
                written.push(format!("{line}: {path}"));
            }
        }
    }
    assert!(written.is_empty(), "{written:#?}");
}

#[test]
fn a_scratch_checkout_goes_with_a_sprag_that_is_killed() {
    for signal in ["INT", "TERM", "HUP", "KILL"] {
        let env = TestEnv::project();
        let temporary = env.outside("tmp");
        fs::create_dir(&temporary).unwrap();
        env.write(".gitignore", ".env\n");
        env.write(".env", "KEY=made-up\n");
        // In a scratch checkout, the tests make a read-only folder and signal the sprag that runs them.
        let kill = format!(
            "case $PWD in */sprag-tmp-*) [ -f .env ] && mkdir -p a/b && chmod a-w a && kill -s {signal} $(cat ~/pid) && sleep 60;; esac\n"
        );
        env.write("run.sh", kill + &env.read("run.sh"));
        env.commit("base");
        env.git(&["switch", "-qc", "work"]);
        env.start_maintenance("W-1");
        env.write("tests/new.sh", "true\n");
        env.ok(&["close", "W-1"]);
        env.commit("work");
        // Tests that were started in the background, or under `nohup`, would pass on an ignored signal.
        let heed = if cfg!(target_os = "linux") { "env --default-signal" } else { "" };
        let script =
            format!("echo $$ > ~/pid; exec {heed} '{SPRAG}' verify --since main --receipt");
        env.with_var("TMPDIR", temporary.to_str().unwrap())
            .run("sh", &["-c", &script], "")
            .expect(-1);
        let is_empty = || fs::read_dir(&temporary).unwrap().next().is_none();
        for _ in 0..600 {
            if !is_empty() {
                std::thread::sleep(Duration::from_millis(50));
            }
        }
        assert!(is_empty(), "{signal}");
    }
}

#[test]
fn undo_asks_before_it_deletes_an_edit_that_is_not_committed() {
    for is_committed in [false, true] {
        for (path, old, new) in [
            (".sprag/config.yaml", "version: 1", "timeout: 5m\nversion: 1"),
            (".sprag/.gitignore", "/local/", "/local/\n/mine/"),
            (".claude/agents/sprag-research.md", "name:", "model: mine\nname:"),
            ("CLAUDE.md", "<!-- sprag:end", "Mine.\n<!-- sprag:end"),
        ] {
            let env = TestEnv::git_only();
            env.ok(&["init", "--agent", "claude", "--test", "true", "--unattended"]);
            if is_committed {
                env.commit("init");
            }
            env.edit(path, old, new);
            let edited = env.read(path);
            env.ok(&["init", "--agent", "claude"]);
            let refusal = env.exits(1, &["init", "--undo"]);
            let question =
                format!("not confirmed: delete the edits to {path} that are not committed?");
            assert_eq!(refusal["error"]["message"], question);
            assert_eq!(env.read(path), edited);
            env.commit("edit");
            env.ok(&["init", "--undo"]);
        }
    }
}

#[test]
fn undo_asks_before_it_deletes_scratch_files() {
    let env = TestEnv::project();
    env.write(".sprag/local/scratch/try.sh", "mine");
    assert_eq!(env.exits(1, &["init", "--undo"])["error"]["code"], "unconfirmed");
    assert_eq!(env.read(".sprag/local/scratch/try.sh"), "mine");
    env.ok(&["init", "--undo", "--yes"]);
}

#[test]
fn undo_keeps_a_persons_files_among_the_assessments() {
    let env = TestEnv::project();
    env.add("W-1", &["--start"]);
    env.ok(&["assess", "W-1"]);
    env.write(".sprag/memory/notes.md", "mine");
    env.ok(&["init", "--undo"]);
    assert_eq!(env.read(".sprag/memory/notes.md"), "mine");
    assert!(!env.path(".sprag/memory/W-1-memory-memory.md").exists());
}

#[test]
fn a_branch_from_before_init_is_offered_no_state() {
    let env = TestEnv::git_only();
    env.commit("old");
    env.git(&["branch", "old"]);
    env.ok(&["init"]);
    env.add("W-1", &["--start"]);
    env.ok(&["assess", "W-1"]);
    env.commit("new");
    env.git(&["switch", "-q", "old"]);
    assert_eq!(env.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_local_document_that_changed_in_two_worktrees_keeps_both_texts() {
    let env = TestEnv::git_only();
    env.commit("first");
    env.ok(&["init", "--local", "--test", "true"]);
    env.add("W-1", &["--category", "maintenance"]);
    env.git(&["worktree", "add", "-q", "../side"]);
    let side = env.at("../side");
    side.ok(&["start", "W-1"]);
    let path = env.work_file("W-1");
    env.write(&path, env.read(&path) + "\nThought of later.\n");
    side.sprag(&["close", "W-1"]).expect(0).says("that text is kept as");
    env.run("grep", &["-r", "Thought of later", "sprag-local"], "").expect(0);
}
