//! A run in repositories whose settings or shape change what git does.

use super::{CHORE, outcomes, report_of};
use crate::env::TestEnv;

fn add_submodule(env: &TestEnv, library: &TestEnv) {
    let address = library.root.to_str().unwrap();
    env.git(&["-c", "protocol.file.allow=always", "submodule", "add", "-q", address, "lib"]);
}

#[test]
fn the_users_git_settings_do_not_change_what_lands_or_is_rejected() {
    let env = TestEnv::with_backlog(&["W-1"]);
    add_submodule(&env, &TestEnv::project());
    env.commit("library");
    env.git(&["tag", "main"]);
    for (key, value) in [
        ("submodule.recurse", "true"),
        ("branch.main.mergeOptions", "--squash"),
        ("grep.patternType", "fixed"),
        ("trailer.separators", "#"),
        ("i18n.logOutputEncoding", "UTF-16"),
    ] {
        env.git(&["config", key, value]);
    }
    env.night(0, &["--into", "main"]);
    assert!(env.path("src/W-1.sh").exists());
    assert_eq!(env.git(&["status", "--porcelain"]), "");
    env.ok(&["reject", "W-1", "--into", "main", "--reason", "Wrong"]);
    assert!(!env.path("src/W-1.sh").exists());
}

#[test]
fn a_submodule_that_git_is_told_to_overlook_is_a_change_all_the_same() {
    let env = TestEnv::project();
    add_submodule(&env, &TestEnv::project());
    env.git(&["config", "-f", ".gitmodules", "submodule.lib.ignore", "all"]);
    env.ok(&["config", "verify.no_item", "error"]);
    env.commit("library");
    let base = env.git(&["rev-parse", "HEAD"]);
    env.at("lib").commit("unseen");
    env.git(&["update-index", "lib"]);
    let paths = |report: serde_json::Value| report["findings"][0]["path"].clone();
    assert_eq!(paths(env.exits(1, &["verify", "--staged"])), "lib");
    env.commit("move it");
    assert_eq!(paths(env.exits(1, &["verify", "--since", &base])), "lib");
}

#[test]
fn the_worktrees_of_a_submodule_share_their_claims() {
    let outer = TestEnv::git_only();
    add_submodule(&outer, &TestEnv::with_backlog(&["W-1", "W-2"]));
    let main = outer.at("lib");
    let linked = outer.at(outer.outside("linked"));
    main.git(&["worktree", "add", "-q", "--detach", linked.root.to_str().unwrap()]);
    main.ok(&["start", "W-1"]);
    linked.ok(&["start", "W-2"]);
    assert_eq!(linked.exits(1, &["start", "W-1"])["error"]["code"], "claimed");
    assert_eq!(main.exits(1, &["start", "W-2"])["error"]["code"], "claimed");
    assert_eq!(linked.item("W-1")["current_node"], "implement");
}

#[test]
fn staged_work_is_verified_in_a_sparse_checkout() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.git(&["sparse-checkout", "init", "--cone"]);
    env.git(&["sparse-checkout", "set", "src", "tests", ".sprag"]);
    env.write("README.md", "Hello\n");
    env.git(&["add", "README.md"]);
    env.ok(&["verify", "--staged"]);
}

#[test]
fn a_link_in_place_of_a_folder_and_code_with_the_name_of_a_secret_land() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.write("src/old/note.txt", "old\n");
    env.commit("old");
    env.act("W-1", "rm -r src/old; ln -s ../tests src/old; echo 'import os' > src/secrets.py");
    assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 1"]);
    assert_eq!(env.landed_file("src/old"), "../tests");
    assert_eq!(env.landed_file("src/secrets.py"), "import os");
}

#[test]
fn an_item_does_not_land_without_the_work_that_its_commit_cannot_hold() {
    let fetch = "git -c protocol.file.allow=always submodule update -q --init";
    let edit = format!("{fetch}; echo precious >> lib/run.sh");
    let hide = "echo : precious >> src/greet.sh; git update-index --assume-unchanged src/greet.sh";
    for (work, file, words) in [
        (edit.as_str(), "lib/run.sh", "The submodule lib"),
        (&format!("{edit}; git -C lib commit -qam more"), "lib/run.sh", "The submodule lib"),
        ("git init -q tools; echo precious > tools/a", "tools/a", "tools is a git repository"),
        (hide, "src/greet.sh", "told to overlook src/greet.sh"),
    ] {
        let (env, library) = (TestEnv::with_backlog(&["W-1"]), TestEnv::project());
        add_submodule(&env, &library);
        env.commit("library");
        env.act("W-1", &format!("{CHORE}; [ $n != 1 ] || {{ {work}; }}"));
        let report = env.night(1, &["--sessions", "2"]);
        assert!(report["items"][0]["reason"].as_str().unwrap().contains(words), "{report}");
        assert!(env.brief("W-1", 2).contains(words), "{}", env.brief("W-1", 2));
        let desk = format!("../repo.sprag-run/W-1/{file}");
        if work != hide {
            assert!(env.read(&desk).contains("precious"), "{work}");
            env.ok(&["drop", "W-1", "--reason", "No"]);
            env.night(0, &[]);
            assert!(env.read(&format!(".git/sprag-run/kept/w-1/{file}")).contains("precious"));
        }
    }
}

#[test]
fn an_edit_that_git_overlooks_outlives_a_drop() {
    let env = TestEnv::with_backlog(&["W-1"]);
    let hide = "echo : precious >> src/greet.sh; git update-index --assume-unchanged src/greet.sh";
    env.act("W-1", &format!("{hide}; sprag ask W-1 'Which?'"));
    env.night(1, &[]);
    env.ok(&["drop", "W-1", "--reason", "No"]);
    env.night(0, &[]);
    assert!(env.read(".git/sprag-run/kept/w-1/src/greet.sh").contains("precious"));
}

#[test]
fn a_submodule_may_move_to_a_commit_that_its_remote_has() {
    let (env, library) = (TestEnv::with_backlog(&["W-1"]), TestEnv::project());
    add_submodule(&env, &library);
    env.commit("library");
    library.commit("later");
    env.act("W-1", "git -c protocol.file.allow=always submodule update -q --init --remote");
    assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 1"]);
    assert_eq!(env.git(&["rev-parse", "sprag/landed:lib"]), library.git(&["rev-parse", "HEAD"]));
}

#[test]
fn unfinished_work_follows_a_repository_that_is_moved_and_not_one_that_is_copied() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.act("W-1", &format!("[ $n != 1 ] || {{ {CHORE}; sprag ask W-1 'Which?'; }}"));
    env.night(1, &[]);
    env.run("cp", &["-a", ".", "../copy"], "").expect(0);
    insta::assert_snapshot!(env.at("../copy").sprag(&["run", "--command", "true"]).refusal(1), @"
    error: W-1 is unfinished in [TMP]/repo.sprag-run/W-1, which belongs to the repository that this is a copy of
    hint: run in that repository, or in a clone; if this copy replaces it, move it away first
    ");

    let moved = env.at("../copy");
    std::fs::rename(&env.root, env.outside("away")).unwrap();
    std::fs::create_dir(&env.root).unwrap();
    moved.sprag(&["inbox"]).expect(0).says("run `git worktree repair`");

    assert_eq!(outcomes(&moved.night(1, &[])), ["W-1 waiting 1"]);
    moved.ok(&["answer", "W-1", "This"]);
    assert_eq!(outcomes(&moved.night(0, &[])), ["W-1 landed 2"]);
    assert_eq!(moved.landed_file("src/W-1.sh"), "echo W-1");
}

#[test]
#[cfg(unix)]
fn a_run_that_is_stopped_in_its_first_tests_blames_nothing() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.ok(&["config", "test", r#"touch "$HOME/testing"; sleep 60"#]);
    let run = env.begin_night(&[]);
    env.wait_for("testing");
    env.run("sh", &["-c", &format!("kill -s INT {}", run.id())], "").expect(0);
    assert_eq!(report_of(run)["error"]["message"], "the run was stopped before it took an item");
}

#[test]
fn an_answer_in_a_copy_of_the_repository_leaves_the_original_alone() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.act("W-1", "sprag ask W-1 'Which?'");
    env.night(1, &[]);
    env.run("cp", &["-a", ".", "../copy"], "").expect(0);
    env.at(env.outside("copy")).sprag(&["answer", "W-1", "This"]).expect(1);
    assert_eq!(env.ok(&["inbox"])["total"], 1);

    env.run("mv", &["../repo", "../renamed"], "").expect(0);
    let env = env.at(env.outside("renamed"));
    env.ok(&["answer", "W-1", "This"]);
    assert_eq!(env.ok(&["inbox"])["total"], 0);
}

#[test]
fn an_answer_that_is_committed_to_the_branch_of_a_moved_worktree_stands() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.act("W-1", "echo $n > src/a.sh; [ $n != 1 ] || sprag ask W-1 'Which?'");
    env.night(1, &[]);
    env.run("sh", &["-c", "cd ..; mkdir moved; mv repo repo.sprag-run moved"], "").expect(0);
    let env = env.at(env.outside("moved/repo"));
    env.git(&["switch", "-q", "--ignore-other-worktrees", "sprag/W-1"]);
    env.ok(&["answer", "W-1", "The left one"]);
    env.commit("My answer");
    env.git(&["switch", "-q", "main"]);
    assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 2"]);
    assert!(env.brief("W-1", 2).contains("The left one"));
}

#[test]
fn a_checkout_with_another_history_is_told_so() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.night(0, &[]);
    env.git(&["checkout", "-q", "--orphan", "other"]);
    env.commit("Another beginning");
    insta::assert_snapshot!(env.sprag(&["run", "--command", "true"]).refusal(1), @"
    warning: an earlier run began from [HASH] on main, which your checkout lacks; merging sprag/landed brings that too
    error: your checkout shares no history with sprag/landed
    hint: switch back to the branch that it was made from, or give another `--into`
    ");
}

#[test]
fn a_generated_source_file_that_a_fresh_checkout_lacks_is_named() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.write(".gitignore", "version.py\n");
    env.write("src/version.py", "VERSION = 1\n");
    env.write("tests/version.sh", "[ -e src/version.py ]\n");
    env.commit("a version");
    insta::assert_snapshot!(env.night(3, &[])["error"]["hint"].as_str().unwrap(), @"git ignores src/version.py; if the tests need that, run `sprag config setup 'COMMAND'` with what makes it; or else commit a base whose tests pass, or correct the command with `sprag config test 'COMMAND'`");
}

#[test]
fn a_lockfile_that_setup_lacks_in_a_fresh_checkout_is_named() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.ok(&["config", "setup", "test -f package-lock.json"]);
    env.write("package-lock.json", "{}\n");
    insta::assert_snapshot!(env.sprag(&["run", "--command", "true"]).refusal(3), @"
    error: `setup` (`test -f package-lock.json`) exits 1 in a fresh checkout
    hint: git does not have package-lock.json; commit that if `setup` needs it; or else mend it, or run `sprag config setup 'COMMAND'`
    ");
}
