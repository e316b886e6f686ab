//! The pre-commit hook, beside the hooks that a repository has.
#![cfg(unix)]

use std::os::unix::fs::{PermissionsExt, symlink};

use crate::env::{Outcome, SPRAG, TestEnv};
use crate::setup::snapshot;

/// The user's hook: it says that it ran, and refuses while the file `../veto` exists.
const THEIRS: &str = "echo theirs >> ../ran\n[ ! -e ../veto ] || exit 1\nexit 0\n";

fn script(env: &TestEnv, path: &str, text: &str) {
    env.write(path, text);
    std::fs::set_permissions(env.path(path), PermissionsExt::from_mode(0o755)).unwrap();
}

/// A repository in which each run of `sprag verify` is logged in `../ran`.
fn logged() -> TestEnv {
    let env = TestEnv::git_only();
    let shim =
        format!("#!/bin/sh\n[ \"$1\" != verify ] || echo ours >> ../ran\nexec '{SPRAG}' \"$@\"\n");
    script(&env, "../bin/sprag", &shim);
    let path = format!("{}:{}", env.outside("bin").display(), std::env::var("PATH").unwrap());
    env.with_var("PATH", &path)
}

fn commit(env: &TestEnv) -> Outcome {
    env.write("../ran", "");
    env.git(&["add", "-A"]);
    env.run("git", &["commit", "-q", "--allow-empty", "-m", "try"], "")
}

/// Each hook runs once, and each can stop a commit.
#[track_caller]
fn assert_both_run(env: &TestEnv) {
    commit(env).expect(0);
    assert_eq!(env.read("../ran"), "ours\ntheirs\n");
    env.write("../veto", "");
    commit(env).expect(1);
    env.remove("../veto");
    env.write("docs/work/WORK-W-1-broken.md", "---\nid: [\n---\n");
    commit(env).expect(1).says("WORK-W-1-broken.md");
    env.remove("docs");
}

#[track_caller]
fn assert_coexists(env: &TestEnv) {
    let before = snapshot(env);
    env.ok(&["init", "--git-hook"]);
    let installed = snapshot(env);
    env.ok(&["init", "--git-hook"]);
    assert_eq!(snapshot(env), installed);
    assert_both_run(env);
    env.ok(&["init", "--undo"]);
    assert_eq!(snapshot(env), before);
}

#[test]
fn a_shell_hook_keeps_running_wherever_git_looks_for_it() {
    for folder in [".git/hooks", ".githooks"] {
        let env = logged();
        script(&env, &format!("{folder}/pre-commit"), &format!("#!/bin/sh -e\n{THEIRS}"));
        if folder == ".githooks" {
            env.git(&["config", "core.hooksPath", folder]);
        }
        assert_coexists(&env);
    }
}

#[test]
fn a_hook_in_another_language_or_behind_a_link_is_chained() {
    let env = logged();
    let awk = env.run("sh", &["-c", "command -v awk"], "").stdout;
    let program = "BEGIN { exit system(\"sh ../theirs\") }";
    script(&env, ".git/hooks/pre-commit", &format!("#!{} -f\n{program}\n", awk.trim()));
    env.write("../theirs", THEIRS);
    assert_coexists(&env);

    script(&env, "scripts/check", &format!("#!/bin/sh\n{THEIRS}"));
    env.remove(".git/hooks/pre-commit");
    symlink("../../scripts/check", env.path(".git/hooks/pre-commit")).unwrap();
    assert_coexists(&env);
    assert!(env.path(".git/hooks/pre-commit").is_symlink());
}

#[test]
fn a_hook_that_is_switched_off_stays_off() {
    let env = logged();
    env.write(".git/hooks/pre-commit", format!("#!/bin/sh\n{THEIRS}"));
    env.ok(&["init", "--git-hook"]);
    commit(&env).expect(0);
    assert_eq!(env.read("../ran"), "ours\n");
}

/// It does nothing under another name, and finds its work by its folder and by its real path.
const BY_NAME: &str = r#"#!/bin/sh
[ "${0##*/}" = pre-commit ] && [ -f "$(dirname "$0")/$(readlink "$0")" ] || exit 0
echo made > "$(dirname "$0")/log"
exec sh "$(dirname "$0")/pre-commit.d/theirs"
"#;

fn with_hook_by_name(folder: &str, target: &str) -> TestEnv {
    let env = logged();
    env.git(&["config", "core.hooksPath", folder]);
    env.write(&format!("{folder}/pre-commit.d/theirs"), THEIRS);
    script(&env, &format!("{folder}/{target}"), BY_NAME);
    symlink(target, env.path(&format!("{folder}/pre-commit"))).unwrap();
    env
}

#[test]
fn a_chained_hook_keeps_its_name_and_its_neighbours() {
    for (folder, target) in
        [(".git/hooks", "../../tools/hooks"), (".git/hooks", "all"), ("my hooks", "all")]
    {
        let env = with_hook_by_name(folder, target);
        env.ok(&["init", "--git-hook"]);
        assert_both_run(&env);
        assert_eq!(env.read(&format!("{folder}/log")), "made\n");
        env.run("sh", &["-c", "ls -d \"$0\".*", folder], "").says("No such file");
        env.ok(&["init", "--undo"]);
        assert!(env.path(&format!("{folder}/pre-commit")).is_symlink());
    }
}

#[test]
fn a_chain_of_the_first_release_is_reported_renewed_and_undone() {
    const RELEASED: &str = "#!/bin/sh\n# sprag:begin\nsprag verify --staged || exit 1\n\
        before=\"$(dirname \"$0\")/pre-commit.before-sprag\"\n\
        if [ -x \"$before\" ]; then \"$before\" \"$@\" || exit; fi\n# sprag:end\n";
    for is_renewed in [false, true] {
        let env = with_hook_by_name(".git/hooks", "all");
        let hook = env.path(".git/hooks/pre-commit");
        std::fs::rename(&hook, hook.with_extension("before-sprag")).unwrap();
        script(&env, ".git/hooks/pre-commit", RELEASED);
        env.ok(&["init"]);
        env.sprag(&["doctor"]).says("under another name");
        if is_renewed {
            env.ok(&["init", "--git-hook"]);
            assert!(!env.sprag(&["doctor"]).stdout.contains("under another name"));
            assert_both_run(&env);
        }
        env.ok(&["init", "--undo"]);
        assert!(hook.is_symlink());
    }
}

#[test]
fn a_chained_hook_outlives_undo_when_the_user_has_added_to_the_chain() {
    let env = with_hook_by_name(".git/hooks", "all");
    env.ok(&["init", "--git-hook"]);
    env.edit(".git/hooks/pre-commit", "# sprag:end\n", "# sprag:end\necho added >> ../ran\n");
    env.ok(&["init", "--undo"]);
    commit(&env).expect(0);
    assert_eq!(env.read("../ran"), "theirs\nadded\n");
    env.ok(&["init", "--git-hook"]);
    commit(&env).expect(0);
    assert_eq!(env.read("../ran"), "ours\ntheirs\nadded\n");
}

#[test]
fn hooks_that_are_not_ours_to_change_are_left_with_a_note() {
    let env = logged();
    script(&env, "../shared/pre-commit", THEIRS);
    env.git(&["config", "core.hooksPath", env.outside("shared").to_str().unwrap()]);
    env.sprag(&["init", "--git-hook"]).expect(0).says("have yours run `sprag verify --staged`");
    assert_eq!(env.read("../shared/pre-commit"), THEIRS);

    let env = logged();
    script(&env, ".githooks/pre-commit", THEIRS);
    env.git(&["config", "core.hooksPath", ".githooks"]);
    commit(&env).expect(0);
    env.sprag(&["init", "--local", "--git-hook"]).expect(0).says(".githooks/pre-commit is tracked");
    assert_eq!(env.git(&["status", "--porcelain"]), "");
}

#[test]
#[ignore = "needs husky"]
fn husky_runs_it_and_does_not_write_over_it() {
    let env = logged();
    env.run("husky", &[], "").expect(0);
    env.write(".husky/pre-commit", THEIRS);
    assert_coexists(&env);
    env.ok(&["init", "--git-hook"]);
    env.run("husky", &[], "").expect(0);
    assert_both_run(&env);
}

#[test]
#[ignore = "needs pre-commit"]
fn the_pre_commit_framework_runs_it_whichever_came_first() {
    let env = logged();
    let hook = "{id: a, name: a, entry: sh ../theirs, language: system, always_run: true, pass_filenames: false}";
    env.write(".pre-commit-config.yaml", format!("repos:\n- repo: local\n  hooks: [{hook}]\n"));
    env.write("../theirs", THEIRS);
    env.run("pre-commit", &["install"], "").expect(0);
    assert_coexists(&env);
    env.run("pre-commit", &["uninstall"], "").expect(0);
    env.ok(&["init", "--git-hook"]);
    env.run("pre-commit", &["install"], "").expect(0);
    env.ok(&["init", "--git-hook"]);
    assert_both_run(&env);
}
