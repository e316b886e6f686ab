//! What the gate stands on: scratch checkouts, the tree hash and an item's changes.
#![cfg(unix)]

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::env::{SPRAG, TestEnv};

/// Runs `$HOME/probe` where the code is the old one and the checkout is not the user's.
const PROBING_TEST: &str = r#"if grep -q old code.txt && [ "$(pwd -P)" != "$(cat "$HOME/origin")" ]; then
  sh "$HOME/probe" > "$HOME/seen" 2>&1
fi
true
"#;

impl TestEnv {
    #[track_caller]
    fn shell(&self, script: &str) -> String {
        self.run("sh", &["-ec", script], "").expect(0).stdout
    }

    /// A repository with these files, in which installers can reach their registries.
    fn holding(files: &[(&str, &str)]) -> Self {
        let mut env = Self::git_only().with_toolchains();
        for (name, value) in std::env::vars() {
            if ["CERT", "CA_BUNDLE", "_PROXY"].iter().any(|part| name.to_uppercase().contains(part))
            {
                env = env.with_var(&name, &value);
            }
        }
        for (path, text) in files {
            env.write(path, text);
        }
        env.with_var("POETRY_KEYRING_ENABLED", "false")
            .with_var("UV_PYTHON_DOWNLOADS", "never")
            .with_var("YARN_ENABLE_TELEMETRY", "0")
    }

    /// Commits what is there as the old code, and closes an item in which the script `change` ran.
    #[track_caller]
    fn close_item_that_runs(&self, change: &str) {
        self.write("code.txt", "old\n");
        self.write("tests/probing.sh", PROBING_TEST);
        self.write("run.sh", "for test in tests/*.sh; do sh $test || exit 1; done\n");
        self.ok(&["init", "--test", "sh run.sh"]);
        self.commit("start");
        self.git(&["switch", "-qc", "work"]);
        fs::write(self.outside("home/origin"), self.root.as_os_str().as_bytes()).unwrap();
        self.start_maintenance("W-1");
        self.write("code.txt", "new\n");
        self.write("tests/new.sh", "grep -q new code.txt\n");
        self.shell(change);
        self.ok(&["close"]);
        self.commit("the change");
    }

    /// What the script `probe` prints in a scratch checkout of the old code. The user's files must
    /// be the same afterwards.
    #[track_caller]
    fn seen_in_scratch(&self, probe: &str) -> String {
        fs::write(self.outside("home/probe"), probe).unwrap();
        let before = files_under(&self.root);
        self.ok(&["verify", "--since", "main", "--receipt"]);
        assert_unchanged(&self.root, &before);
        fs::read_to_string(self.outside("home/seen")).unwrap()
    }

    /// Closes W-1 and returns its work file, which lists its changes.
    #[track_caller]
    fn close_and_read(&self) -> String {
        self.ok(&["close", "W-1"]);
        self.read(&self.work_file("W-1"))
    }
}

/// The bytes of each file and the target of each link, less git's and sprag's own.
fn files_under(root: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = BTreeMap::new();
    let mut pending = vec![root.to_owned()];
    while let Some(path) = pending.pop() {
        if let Ok(target) = fs::read_link(&path) {
            files.insert(path, target.as_os_str().as_bytes().to_vec());
        } else if path.is_file() {
            files.insert(path.clone(), fs::read(path).unwrap());
        } else if !path.ends_with(".git") && !path.ends_with(".sprag") {
            pending.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        }
    }
    files
}

#[track_caller]
fn assert_unchanged(root: &Path, before: &BTreeMap<PathBuf, Vec<u8>>) {
    let after = files_under(root);
    let paths = before.keys().chain(after.keys());
    let changed: Vec<_> = paths.filter(|path| before.get(*path) != after.get(*path)).collect();
    assert!(changed.is_empty(), "{changed:#?}");
}

mod scratch {
    use super::*;

    #[test]
    fn it_has_ignored_data_and_no_build_output() {
        let copied = [".env", "data/deep/n.csv", "src/pkg/_version.py", "vendor/x/dist/x.js"];
        let left_out = [
            "dist/index.json",
            "lib/index.js",
            "src/main.js",
            "src/pkg/__pycache__/a.pyc",
            "data/.cache/answer",
            "mine/CMakeCache.txt",
            "node_modules/.vite/deps.js",
            "program",
        ];
        let ignored = ".env\ndata/\n_version.py\nvendor\ndist\n*.js\n__pycache__\nmine\nprogram\n\
                       node_modules\n";
        let env = TestEnv::holding(&[
            (".gitignore", ignored),
            ("src/main.ts", ""),
            ("src/pkg/__init__.py", ""),
        ]);
        for path in copied.iter().chain(&left_out) {
            env.write(path, "x");
        }
        env.write("program", "\x7fELF");
        env.close_item_that_runs("true");
        let paths = [&copied[..], &left_out].concat().join(" ");
        let seen = env.seen_in_scratch(&format!("for p in {paths}; do ls $p 2>/dev/null; done"));
        assert_eq!(seen.lines().collect::<Vec<_>>(), copied);
    }

    #[test]
    fn data_over_the_budget_is_left_out_whole() {
        let env = TestEnv::holding(&[(".gitignore", "many\nfew\n"), ("few/a", ""), ("many/a", "")]);
        env.close_item_that_runs("true");
        fs::File::create(env.path("many/big")).unwrap().set_len(300 << 20).unwrap();
        fs::write(env.outside("home/probe"), "ls -d few many 2>/dev/null").unwrap();
        env.ok(&["verify", "--since", "main", "--receipt"]);
        assert_eq!(fs::read_to_string(env.outside("home/seen")).unwrap(), "few\n");
    }

    #[test]
    fn nothing_is_written_through_to_the_users_files() {
        let env = TestEnv::holding(&[
            (".gitignore", "node_modules\ndata\n.env\n"),
            ("../elsewhere/tool/index.js", "tool"),
            ("data/db", "rows"),
        ]);
        env.shell("ln -s ../elsewhere node_modules; echo \"DB=$PWD/data/db\" > .env");
        env.close_item_that_runs("true");
        let before = files_under(&env.outside("elsewhere"));
        let probe = "cat node_modules/tool/index.js; echo x > node_modules/tool/index.js; \
                     echo x > node_modules/tool/cache; . ./.env; echo x >> $DB; cat data/db";
        assert_eq!(env.seen_in_scratch(probe), "toolrowsx\n");
        assert_unchanged(&env.outside("elsewhere"), &before);
    }

    #[test]
    fn variables_and_links_that_name_the_checkout_name_the_copy() {
        let env = TestEnv::holding(&[(".gitignore", "node_modules\n"), ("bin/say", "echo old")]);
        env.shell("chmod +x bin/say; mkdir node_modules; ln -s \"$PWD/bin\" node_modules/own");
        let path = format!("{}:{}", env.path("bin").display(), env.shell("echo $PATH").trim());
        let env = env.with_var("PATH", &path);
        env.close_item_that_runs("echo 'echo new' > bin/say");
        assert_eq!(env.seen_in_scratch("say; node_modules/own/say"), "old\nold\n");
    }

    #[test]
    fn it_has_the_tags_and_no_folder_that_only_the_new_code_has() {
        let env = TestEnv::holding(&[]);
        env.close_item_that_runs("mkdir -p new/pkg; touch new/pkg/a.py");
        env.git(&["tag", "-am", "one", "v1", "main"]);
        let seen =
            env.seen_in_scratch("git describe --abbrev=0; git remote; test -e new || echo no");
        assert_eq!(seen, "v1\nno\n");
    }

    #[test]
    fn it_has_a_file_whose_name_is_not_utf_8() {
        let env = TestEnv::holding(&[]);
        if fs::write(env.root.join(OsStr::from_bytes(b"caf\xe9")), "old\n").is_err() {
            return; // The file system has no such names.
        }
        env.close_item_that_runs("for f in caf*; do echo new > $f; done");
        assert_eq!(env.seen_in_scratch("cat caf*"), "old\n");
    }

    #[test]
    fn a_checkout_of_another_owner_serves_if_git_trusts_it() {
        let env = TestEnv::holding(&[]);
        env.close_item_that_runs("true");
        if env.run("chown", &["-R", "12345", "."], "").code != 0 {
            return; // Only root may give files away.
        }
        env.git(&["config", "--global", "safe.directory", env.root.to_str().unwrap()]);
        assert_eq!(env.seen_in_scratch("cat code.txt"), "old\n");
    }

    #[test]
    fn rust_is_built_from_its_own_code_each_time() {
        let env = TestEnv::holding(&[
            (".gitignore", "/target\nCargo.lock\n"),
            ("Cargo.toml", "[package]\nname = \"demo\"\nedition = \"2021\"\n"),
            ("src/main.rs", "fn main() { println!(\"old\") }\n"),
        ]);
        env.close_item_that_runs("sed -i.bak s/old/new/ src/main.rs; rm src/*.bak");
        let builds_other_code = "sed -i.bak s/old/other/ src/main.rs; cargo run -q";
        assert_eq!(env.seen_in_scratch(builds_other_code), "other\n");
        let probe = "ls target/debug/demo 2>/dev/null; cargo build -q; target/debug/demo";
        assert_eq!(env.seen_in_scratch(probe), "old\n");
    }

    #[test]
    #[ignore = "needs git-lfs"]
    fn it_has_the_contents_of_files_in_lfs() {
        let env = TestEnv::holding(&[("same.bin", "same\n"), ("model.bin", "v1\n")]);
        env.shell("git lfs install; git lfs track '*.bin'");
        env.close_item_that_runs("true");
        assert_eq!(env.seen_in_scratch("cat same.bin model.bin"), "same\nv1\n");

        env.start_maintenance("W-2");
        env.write("model.bin", "v2\n");
        env.ok(&["park", "W-2", "--question", "Which model?"]);
        assert_eq!(env.read("model.bin"), "v1\n");
    }
}

mod python {
    use super::*;

    const SETUPTOOLS: &str = "requires = ['setuptools']\nbuild-backend = 'setuptools.build_meta'";
    const HATCHLING: &str =
        "requires = ['hatchling', 'editables']\nbuild-backend = 'hatchling.build'";
    const POETRY: &str = "requires = ['poetry-core']\nbuild-backend = 'poetry.core.masonry.api'";
    /// Makes setuptools use a finder, since no folder on `sys.path` would do.
    const RENAMED: &str =
        "[tool.setuptools]\npackages = ['demo']\npackage-dir = { demo = 'lib/code' }";

    /// The command `demo` prints `old`, and whether the module that the item adds can be found.
    fn project(folder: &str, backend: &str, more: &str) -> TestEnv {
        let manifest = format!(
            "[project]\nname = 'demo'\nversion = '1'\nrequires-python = '>=3.9'\n\
             dependencies = ['six']\nscripts = {{ demo = 'demo:main' }}\n\
             [build-system]\n{backend}\n{more}\n"
        );
        let code = "import importlib.util, six\n\
                    def main(): print('old', bool(importlib.util.find_spec('demo.added')))\n";
        TestEnv::holding(&[
            (".gitignore", "__pycache__\n*.egg-info\nbuild\n"),
            ("pyproject.toml", &manifest),
            (&format!("{folder}/__init__.py"), code),
        ])
    }

    fn change(folder: &str) -> String {
        format!("cd {folder}; sed -i.bak s/old/new/ __init__.py; rm *.bak; touch added.py")
    }

    #[test]
    #[ignore = "needs uv"]
    fn each_kind_of_install_runs_the_scratch_checkouts_code() {
        let exact = "[tool.hatch.build]\ndev-mode-exact = true";
        for (folder, backend, more, install) in [
            ("src/demo", SETUPTOOLS, "", "-e ."),
            ("lib/code", SETUPTOOLS, RENAMED, "-e ."),
            ("src/demo", HATCHLING, exact, "-e . editables"),
            ("src/demo", SETUPTOOLS, "", "."),
        ] {
            let env = project(folder, backend, more);
            let install = format!("uv pip install -q --reinstall-package demo {install}");
            env.shell(&format!("uv venv -q; {install}"));
            env.close_item_that_runs(&format!("({}); {install}", change(folder)));
            assert_eq!(env.seen_in_scratch(".venv/bin/demo"), "old False\n", "{more} {install}");
        }
    }

    #[test]
    #[ignore = "needs uv"]
    fn uv_leaves_the_users_environment_alone_wherever_it_is() {
        for is_outside in [false, true] {
            let mut env = project("src/demo", HATCHLING, "");
            let outside = env.outside("venv");
            fs::create_dir(&outside).unwrap();
            if is_outside {
                env = env.with_var("UV_PROJECT_ENVIRONMENT", outside.to_str().unwrap());
            }
            env.shell("uv sync -q");
            env.close_item_that_runs(&change("src/demo"));
            let before = files_under(&outside);
            let seen = env.seen_in_scratch("uv run --offline demo; uv sync -q; uv run demo");
            assert_eq!(seen, "old False\nold False\n");
            assert_unchanged(&outside, &before);
        }
    }

    #[test]
    #[ignore = "needs uv"]
    fn an_activated_environment_outside_the_checkout_is_copied() {
        let env = project("lib/code", SETUPTOOLS, RENAMED);
        let venv = env.outside("venv");
        let path = format!("{}/bin:{}", venv.display(), env.shell("echo $PATH").trim());
        env.shell("uv venv -q ../venv");
        let env = env.with_var("VIRTUAL_ENV", venv.to_str().unwrap()).with_var("PATH", &path);
        env.shell("uv pip install -q -e .");
        env.close_item_that_runs(&change("lib/code"));
        let before = files_under(&venv);
        let seen = env.seen_in_scratch("demo; uv pip install -q -e .; demo");
        assert_eq!(seen, "old False\nold False\n");
        assert_unchanged(&venv, &before);
    }

    #[test]
    #[ignore = "needs uv"]
    fn a_python_that_is_not_copied_is_redirected() {
        let env = project("lib/code", SETUPTOOLS, RENAMED);
        env.shell("uv venv -q ../other; uv pip install -q -p ../other -e .");
        env.close_item_that_runs(&change("lib/code"));
        assert_eq!(env.seen_in_scratch("$HOME/../other/bin/demo"), "old False\n");
    }

    #[test]
    #[ignore = "needs poetry"]
    fn poetry_has_its_packages_and_leaves_no_environment_behind() {
        let env = project("src/demo", POETRY, "");
        env.shell("poetry install -q");
        env.close_item_that_runs(&change("src/demo"));
        let environments = PathBuf::from(env.shell("poetry config virtualenvs.path").trim());
        let before = files_under(&environments);
        let seen = env.seen_in_scratch("poetry run demo; poetry install -q; poetry run demo");
        assert_eq!(seen, "old False\nold False\n");
        assert_unchanged(&environments, &before);
    }
}

mod node {
    use super::*;

    /// `lib` is a workspace with a command. `use-sync-external-store` is there for having a peer.
    fn workspace_runs_its_own_code(version: &str, install: &str, run: &str) {
        let dependencies =
            json!({"lib": version, "react": "18.3.1", "use-sync-external-store": "1.2.2"});
        let show = "node -r use-sync-external-store/shim -p \"require('lib')\" && lib";
        let manifest = json!({
            "name": "app", "private": true, "workspaces": ["packages/*"],
            "dependencies": dependencies, "scripts": {"show": show},
        });
        let env = TestEnv::holding(&[
            (".gitignore", "node_modules\n.yarn\n.pnp.*\n"),
            ("package.json", &manifest.to_string()),
            ("pnpm-workspace.yaml", "packages:\n  - packages/*\n"),
            (
                "packages/lib/package.json",
                r#"{"name": "lib", "version": "1.0.0", "bin": "cli.js"}"#,
            ),
            ("packages/lib/cli.js", "#!/usr/bin/env node\nconsole.log(require('./index.js'))\n"),
            ("packages/lib/index.js", "module.exports = 'old'\n"),
        ]);
        env.shell(install);
        env.close_item_that_runs("echo \"module.exports = 'new'\" > packages/lib/index.js");
        assert_eq!(env.seen_in_scratch(run), "old\nold\n");
    }

    #[test]
    #[ignore = "needs npm"]
    fn an_npm_workspace_runs_its_own_code() {
        workspace_runs_its_own_code("*", "npm install --no-audit", "npm run -s show");
    }

    #[test]
    #[ignore = "needs pnpm"]
    fn a_pnpm_workspace_runs_its_own_code() {
        workspace_runs_its_own_code("workspace:*", "pnpm install", "pnpm --silent run show");
    }

    #[test]
    #[ignore = "needs Yarn 4"]
    fn a_plug_and_play_workspace_runs_its_own_code() {
        let install = "touch yarn.lock; yarn install";
        workspace_runs_its_own_code("workspace:*", install, "yarn run show");
        let in_project = format!("echo 'enableGlobalCache: false' > .yarnrc.yml; {install}");
        workspace_runs_its_own_code("workspace:*", &in_project, "yarn run show");
    }
}

mod tree_hash {
    use super::*;

    fn passing_while(test: &str, files: &[(&str, &str)]) -> TestEnv {
        let env = TestEnv::holding(files);
        env.ok(&["init", "--test", test]);
        env.commit("start");
        env
    }

    #[test]
    fn an_edit_of_a_file_whose_name_is_not_utf_8_is_seen() {
        let env = passing_while("grep -q good caf*", &[]);
        let file = env.root.join(OsStr::from_bytes(b"caf\xe9"));
        if fs::write(&file, "good").is_err() {
            return; // The file system has no such names.
        }
        env.commit("a Latin-1 name");
        env.start_maintenance("W-1");
        fs::write(&file, "good too").unwrap();
        env.ok(&["check"]);
        fs::write(&file, "bad").unwrap();
        assert_eq!(env.refused(&["close"]), ["tests-pass"]);
        env.ok(&["park", "W-1", "--question", "Is it good?"]);
        assert_eq!(fs::read_to_string(&file).unwrap(), "good");
    }

    #[test]
    fn a_file_that_git_is_told_to_overlook_hides_no_edit() {
        for flag in ["--assume-unchanged", "--skip-worktree"] {
            for edit in ["echo bad > a.txt", "rm a.txt", "echo bad > a.txt; git add a.txt"] {
                let env = passing_while("grep -qs good a.txt", &[("a.txt", "good\n")]);
                env.start_maintenance("W-1");
                env.ok(&["check"]);
                env.shell(&format!("{edit}; git update-index {flag} a.txt"));
                assert_eq!(env.refused(&["close"]), ["tests-pass"], "{flag}: {edit}");
                env.ok(&["config", "test", "true"]);
                assert!(env.close_and_read().contains("a.txt"), "{flag}: {edit}");
            }
        }
    }

    #[test]
    fn what_a_sparse_checkout_leaves_out_is_no_change() {
        let env = passing_while("true", &[("far/a.txt", "a\n")]);
        env.git(&["sparse-checkout", "set", "docs", ".sprag", "project-brain"]);
        env.start_maintenance("W-1");
        assert!(!env.close_and_read().contains("far/a.txt"));
    }

    #[test]
    fn a_clean_filter_that_cannot_run_stops_no_gate() {
        let files = [(".gitattributes", "*.dat filter=own\n"), ("a.dat", "good\n")];
        let env = passing_while("grep -q good a.dat", &files);
        env.shell("touch -t 200001010000 a.dat; git add a.dat");
        env.start_maintenance("W-1");
        env.shell("git config filter.own.clean false; git config filter.own.required true");
        env.write("a.dat", "good too\n");
        env.ok(&["check"]);
        env.write("a.dat", "very bad\n");
        assert_eq!(env.refused(&["close"]), ["tests-pass"]);
    }

    #[test]
    #[ignore = "needs git-lfs and bwrap"]
    fn a_file_in_lfs_is_hashed_where_git_is_read_only() {
        let env = passing_while("true", &[]);
        env.shell("git lfs install; git lfs track '*.bin'; echo v1 | tee a.bin b.bin touched.bin");
        env.commit("models");
        env.start_maintenance("W-1");
        env.shell("echo v2 > a.bin; echo longer > b.bin; touch -t 203001010000 touched.bin");
        let git = env.path(".git");
        let git = git.to_str().unwrap();
        let args = ["--dev-bind", "/", "/", "--ro-bind", git, git, SPRAG, "close"];
        env.run("bwrap", &args, "").expect(0);
        let work = env.read(&env.work_file("W-1"));
        let id = env.git(&["hash-object", "a.bin"]);
        assert!(work.contains(&id[..12]) && work.contains("b.bin"), "{work}");
        assert!(!work.contains("touched.bin"), "{work}");
    }
}

mod changes {
    use super::*;

    /// W-1 has committed an edit at the top of `shared.txt` on `side`. In another worktree, the
    /// branch `theirs` has a commit that adds `theirs.txt`, and then one that edits the bottom.
    fn with_own_commit() -> TestEnv {
        let env = TestEnv::holding(&[("shared.txt", "top\n1\n2\n3\n4\n5\nbottom\n")]);
        env.ok(&["init", "--test", "true"]);
        env.commit("start");
        env.git(&["worktree", "add", "-qb", "theirs", "../theirs"]);
        let theirs = env.at("../theirs");
        theirs.write("theirs.txt", "theirs\n");
        theirs.commit("a teammate's file");
        theirs.edit("shared.txt", "bottom", "their bottom");
        theirs.commit("a teammate's edit");
        env.start_maintenance("W-1");
        env.git(&["switch", "-qc", "side"]);
        env.edit("shared.txt", "top", "own top");
        env.git(&["commit", "-qam", "own work"]);
        env
    }

    #[test]
    fn an_items_own_commit_stays_its_change_however_it_travels() {
        for way in [
            "git switch -q main; git cherry-pick theirs~1 side",
            "git switch -q main; git merge -q theirs; git cherry-pick side",
            "git cherry-pick theirs~1 theirs",
            "git rebase -q theirs; git switch -q main; git merge -q side",
            "git switch -q main; git merge -q theirs; git merge -q --no-edit side",
            "git switch -q main; git merge -q theirs; git merge -q --squash side; git commit -qm all",
            "(cd ../theirs; git cherry-pick side); git switch -q main; git merge -q theirs",
            "(cd ../theirs; git merge -q --squash side; git commit -qm 'Squashed (#1)')
             git switch -q main; git merge -q theirs",
        ] {
            let env = with_own_commit();
            env.shell(way);
            let work = env.close_and_read();
            assert!(work.contains("shared.txt") && !work.contains("theirs.txt"), "{way}:\n{work}");
        }
    }

    #[test]
    fn a_teammates_commit_is_not_its_change_however_it_travels() {
        for way in [
            "git switch -q main; git cherry-pick theirs~1; git rebase -qf HEAD~1",
            "git switch -q main; git merge -q --no-ff --no-edit theirs",
        ] {
            let env = with_own_commit();
            env.shell(way);
            let work = env.close_and_read();
            assert!(!work.contains("shared.txt") && !work.contains("theirs.txt"), "{way}:\n{work}");
        }
    }

    #[test]
    fn an_item_does_not_close_on_a_conflict() {
        let env = with_own_commit();
        env.edit("shared.txt", "bottom", "own bottom");
        env.git(&["commit", "-qam", "more"]);
        env.run("git", &["merge", "theirs"], "").expect(1);
        insta::allow_duplicates! {
            insta::assert_snapshot!(env.sprag(&["close"]).refusal(1), @"
            error: W-1 cannot leave implement:
            - shared.txt:1: a merge left shared.txt in conflict [conflicts]
            hint: resolve that, then run `git add shared.txt`; then run `sprag close W-1`
            ");
        }
        env.git(&["commit", "-qam", "with its markers"]);
        assert_eq!(env.refused(&["close"]), ["conflicts"]);
        env.sprag(&["close"]).says("shared.txt:7: shared.txt gained conflict markers");
        env.write("shared.txt", "Both\n=======\n");
        env.ok(&["close"]);
    }

    #[test]
    fn markers_that_are_meant_are_no_conflict() {
        let sample = "<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n";
        let env = TestEnv::holding(&[("old.txt", sample)]);
        env.ok(&["init", "--test", "true"]);
        env.commit("start");
        env.start_maintenance("W-1");
        env.write("old.txt", format!("A conflict:\n{sample}"));
        env.ok(&["check"]);
        env.write("new.txt", sample);
        assert_eq!(env.refused(&["close"]), ["conflicts"]);
        env.write(".gitattributes", "new.txt conflict-marker-size=32\n");
        env.ok(&["close"]);
    }
}

#[test]
#[ignore = "needs bwrap"]
fn a_gate_runs_in_the_foreground_in_claude_codes_sandbox() {
    let env = TestEnv::project();
    env.ok(&["config", "test", "sleep 1"]);
    env.ok(&["config", "detach_after", "100ms"]);
    env.commit("a slow suite");
    let agent = env.agent().with_var("SANDBOX_RUNTIME", "1");
    agent.start_maintenance("W-1");
    let args = ["--dev-bind", "/", "/", "--unshare-pid", "--die-with-parent", SPRAG, "close"];
    agent.run("bwrap", &args, "").expect(0);
}

#[test]
fn java_build_output_is_free_and_a_package_of_its_name_is_not() {
    for (manifest, output) in [("pom.xml", "target"), ("build.gradle", "build")] {
        let env = TestEnv::holding(&[(manifest, "")]);
        env.ok(&["init", "--test", "true"]);
        env.commit("start");
        env.start_maintenance("W-1");
        env.write(&format!("core/{output}/classes/Made.class"), "");
        env.write(&format!("src/main/java/{output}/Written.java"), "");
        let work = env.close_and_read();
        assert!(work.contains("Written.java") && !work.contains("Made.class"), "{work}");
    }
}
