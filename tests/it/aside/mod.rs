//! Setting work aside with `park` and `spike`, and bringing it back.

mod lines;
mod private;
mod property;
mod returning;

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use crate::env::{Outcome, TestEnv};

const PARK: [&str; 4] = ["park", "W-1", "--question", "Which way?"];
const DIFF: &str = "docs/investigations/PARKED-W-1.diff";

/// `set_line N TEXT` changes a line of `a.txt`, and `save` commits everything.
const HELPERS: &str = r#"
set_line() { sed "$1s/.*/$2/" a.txt > ../edited; cat ../edited > a.txt; }
save() { git add -A; git commit -qm step --allow-empty; }
start() { sprag new Item --id W-1 -c maintenance --start; }
"#;

#[track_caller]
fn sh(env: &TestEnv, script: &str) -> String {
    env.run("sh", &["-ec", &format!("{HELPERS}{script}")], "").expect(0).stdout
}

/// A project in which `a.txt` has the lines 1 to 30, after `script`.
#[track_caller]
fn project_after(script: &str) -> TestEnv {
    let env = TestEnv::git_only();
    sh(&env, &format!("seq 30 > a.txt; sprag init --test true; save; {script}"));
    env
}

/// The permissions and bytes of each file, or 0 and the target of a link.
type Snapshot = BTreeMap<PathBuf, (u32, Vec<u8>)>;

/// All that is on the disk, ignored or not, but for git's and sprag's own.
fn snapshot(root: &Path) -> Snapshot {
    let mut found = Snapshot::new();
    let mut pending = vec![root.to_owned()];
    while let Some(folder) = pending.pop() {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            let name = path.strip_prefix(root).unwrap().to_owned();
            let metadata = path.symlink_metadata().unwrap();
            if [".git", ".sprag", "docs", "project-brain"].iter().any(|own| name == Path::new(own))
            {
                continue;
            } else if metadata.is_dir() {
                pending.push(path);
            } else if metadata.is_symlink() {
                let target = fs::read_link(path).unwrap().into_os_string();
                found.insert(name, (0, target.into_encoded_bytes()));
            } else {
                let permissions = metadata.permissions().mode() & 0o777;
                found.insert(name, (permissions, fs::read(path).unwrap()));
            }
        }
    }
    found
}

/// The index, less sprag's documents.
fn index(env: &TestEnv) -> String {
    env.git(&["ls-files", "--stage", "--", ".", ":!docs"])
}

/// Expects `command` to fail and to change no file, nor the index.
#[track_caller]
fn refuses(env: &TestEnv, command: &[&str]) -> Outcome {
    let state = || (snapshot(&env.root), snapshot(&env.path("docs")), index(env));
    let before = state();
    let outcome = env.sprag(command);
    assert_ne!(outcome.code, 0, "{outcome:#?}");
    assert_eq!(state(), before, "{outcome:#?}");
    outcome
}

#[test]
fn every_kind_of_change_goes_and_comes_back_through_a_commit() {
    let cases = [
        ("", r"printf 'a\r\nb' > new; : > empty; printf '\0\377' > a.txt"),
        ("", "mv a.txt 'b \"c\".txt'; echo x > own; chmod 600 own; ln -s nowhere dangling"),
        ("ln -s a.txt link; save", "rm link a.txt; echo x > link; ln -s link a.txt"),
        ("ln -s a.txt link", "rm link; ln -s .git link"),
        ("mkdir d e; echo 1 > d/f; echo 1 > e/f; save", "rm -r d; ln -s e d"),
        ("mkdir d; echo 1 > d/f; save", "rm -r d a.txt; echo x > d; mkdir a.txt; echo y > a.txt/y"),
        ("echo '* text=auto' > .gitattributes; save", r"printf 'a\r\nb\n' > new; set_line 3 x"),
        (
            "echo '* text eol=crlf' > .gitattributes; save; rm a.txt; git checkout a.txt",
            "echo x > new",
        ),
        ("git config core.autocrlf true; rm a.txt; git checkout a.txt", "set_line 3 mixed"),
        ("git config core.fileMode false; chmod +x a.txt", "set_line 3 x"),
        ("git config apply.whitespace fix; git config diff.noprefix true", "set_line 3 'x  '"),
        ("git config diff.external false; echo '* -diff' > .gitattributes; save", "set_line 3 x"),
        (
            "for way in clean smudge; do git config filter.f.$way 'tr 0-9 5-90-4'; done
             echo 'a.txt filter=f' > .gitattributes; git add --renormalize .; save",
            "set_line 3 x",
        ),
        ("echo '*.diff' > .gitignore; save", "set_line 3 x"),
        (
            "seq 300000 > big; for n in $(seq 510); do echo $n > f$n; done",
            "echo x | tee -a big f99",
        ),
        ("git init -q inner; echo x > inner/x; echo inner >> .git/info/exclude", "set_line 3 x"),
    ];
    for (earlier, work) in cases {
        let env = project_after(&format!("mkdir -p .git/info\n{earlier}"));
        let before = snapshot(&env.root);
        sh(&env, &format!("start; {work}"));
        let working = snapshot(&env.root);
        env.ok(&PARK);
        assert_eq!(snapshot(&env.root), before, "{work}");
        sh(&env, &format!("git add docs; git commit -qm parked; rm {DIFF}; git checkout docs"));
        sh(&env, "rm -r .sprag/local; sprag start W-1");
        assert_eq!(snapshot(&env.root), working, "{earlier}; {work}");
        assert!(!env.path(DIFF).exists());
    }
}

#[test]
fn folders_stay_the_users_and_keep_their_permissions() {
    let env = project_after(
        "mkdir -p uploads/new old; echo x > old/x; save; start; git mv old moved
         mkdir -m 700 own; echo x | tee uploads/new/x own/x",
    );
    env.ok(&PARK);
    sh(&env, "test -d uploads/new; test ! -e own; test ! -e moved; sprag start W-1");
    assert_eq!(env.path("own").metadata().unwrap().permissions().mode() & 0o777, 0o700);
}

#[test]
fn the_index_is_left_as_it_was_at_the_start() {
    let cases = [
        ("", "set_line 3 x; echo n > new; git add a.txt new"),
        ("", "echo n > new; git add -N new; git mv a.txt b.txt"),
        ("", "git rm -q --cached a.txt"),
        ("set_line 1 user; git add a.txt; set_line 9 user", "set_line 20 x"),
        ("set_line 1 user; git add a.txt; set_line 9 user", "set_line 20 x; git add a.txt"),
        ("echo .env > .gitignore; save; echo x > .env", ": > .gitignore; git add .env .gitignore"),
    ];
    for (earlier, work) in cases {
        let env = project_after(earlier);
        let before = (snapshot(&env.root), index(&env));
        sh(&env, &format!("start; {work}"));
        env.ok(&PARK);
        assert_eq!((snapshot(&env.root), index(&env)), before, "{work}");
    }
}

#[test]
fn a_version_that_only_the_index_has_is_saved() {
    let env = project_after("start; set_line 3 staged; git add a.txt; set_line 3 3");
    env.sprag(&PARK).expect(0).says("saved in docs/investigations/STAGED-W-1.diff");
    assert_eq!(env.git(&["status", "--porcelain", "a.txt"]), "");
    env.git(&["apply", "docs/investigations/STAGED-W-1.diff"]);
    assert!(env.read("a.txt").contains("\nstaged\n"));
}

#[test]
fn an_index_that_cannot_be_written_stops_only_the_parking_of_staged_work() {
    let env = project_after("start; set_line 3 x; git add a.txt; : > .git/index.lock");
    // The rest is in git's words.
    refuses(&env, &PARK).expect(1).says("cannot unstage a.txt");
    sh(&env, "rm .git/index.lock; git reset -q; : > .git/index.lock");
    let working = snapshot(&env.root);
    env.ok(&PARK);
    env.ok(&["start", "W-1"]);
    assert_eq!(snapshot(&env.root), working);
}

#[test]
fn what_git_ignored_at_the_start_is_never_the_items() {
    for work in [
        ": > .gitignore",
        "rm .gitignore; save",
        "git add -f notes.txt; echo '# more' >> .gitignore",
        ": > .gitignore; rm -r .sprag/local",
    ] {
        let env = project_after(
            r"printf 'notes.txt\nout/\n' > .gitignore; save; mkdir out src
              for file in notes.txt src/notes.txt out/1 out/2; do echo private > $file; done",
        );
        let before = snapshot(&env.root);
        sh(&env, &format!("start; echo x > src/new; {work}; sprag check W-1"));
        assert_eq!(env.ok(&PARK)["restored"], serde_json::json!([".gitignore", "src/new"]));
        assert_eq!(snapshot(&env.root), before, "{work}");
    }
}

#[test]
fn secrets_and_newly_ignored_files_stay_out_of_the_diff() {
    let env = project_after(
        "start; echo private > .env; echo private > out; echo out > .gitignore
         echo '-----BEGIN PRIVATE KEY----- private' > deploy; echo x > .env.example; git add -A",
    );
    insta::assert_snapshot!(env.sprag(&PARK).expect(0).stderr, @r"
    warning: git no longer ignores out; keep that out of your next commit
    warning: left .env, deploy in place: a diff would carry secrets into git
    ");
    assert!(!env.read(DIFF).contains("private"));
    assert_eq!(sh(&env, "cat .env out; git ls-files .env* deploy"), "private\nprivate\n");
}

#[test]
fn nothing_moves_while_git_is_half_way() {
    let cases = [
        "git merge side",
        "git rebase side",
        "git cherry-pick side",
        "git revert --no-commit HEAD",
        "git format-patch -1 --stdout side | git am",
        "git bisect start",
        "git cherry-pick --no-commit side",
    ];
    let mut said = String::new();
    for half_way in cases {
        let env = project_after(
            "git switch -qc side; set_line 1 theirs; save; git switch -q main
             sprag new Other --id W-2 -c maintenance --start; echo x > new
             sprag park W-2 --question Why; start; set_line 1 mine; sprag release W-1; save
             echo x > later; save",
        );
        sh(&env, &format!("{half_way} || true"));
        said += &refuses(&env, &PARK).refusal(1);
        said += &refuses(&env, &["start", "W-2"]).refusal(1);
    }
    insta::assert_snapshot!(said, @"
    error: `git merge` is under way in this worktree
    hint: finish it or run `git merge --abort`, then run the command again
    error: `git merge` is under way in this worktree
    hint: finish it or run `git merge --abort`, then run the command again
    error: `git rebase` is under way in this worktree
    hint: finish it or run `git rebase --abort`, then run the command again
    error: `git rebase` is under way in this worktree
    hint: finish it or run `git rebase --abort`, then run the command again
    error: `git cherry-pick` is under way in this worktree
    hint: finish it or run `git cherry-pick --abort`, then run the command again
    error: `git cherry-pick` is under way in this worktree
    hint: finish it or run `git cherry-pick --abort`, then run the command again
    error: `git revert` is under way in this worktree
    hint: finish it or run `git revert --abort`, then run the command again
    error: `git revert` is under way in this worktree
    hint: finish it or run `git revert --abort`, then run the command again
    error: `git am` is under way in this worktree
    hint: finish it or run `git am --abort`, then run the command again
    error: `git am` is under way in this worktree
    hint: finish it or run `git am --abort`, then run the command again
    error: `git bisect` is under way in this worktree
    hint: finish it or run `git bisect reset`, then run the command again
    error: `git bisect` is under way in this worktree
    hint: finish it or run `git bisect reset`, then run the command again
    error: git has a conflict in a.txt
    hint: resolve it and `git add` the file, then run the command again
    error: git has a conflict in a.txt
    hint: resolve it and `git add` the file, then run the command again
    ");
}

#[test]
fn what_a_diff_cannot_hold_is_refused() {
    let inner = "git init -q lib; git -C lib commit -q --allow-empty -m lib";
    let env = project_after(&format!("start; set_line 1 x; {inner}; git add lib"));
    insta::assert_snapshot!(refuses(&env, &PARK).stderr, @r"
    error: lib is a submodule, which a saved diff cannot hold
    hint: take the item's changes there out yourself, or leave all of them in place with `sprag ask` and `sprag release`
    ");
    let env = project_after("start; rm a.txt; git init -q a.txt/inner");
    assert!(!refuses(&env, &PARK).stderr.contains("undid"));
    refuses(&env, &PARK).says("is in the way of the file a.txt");
    let env = project_after("set_line 1 user; start; set_line 9 x; rm -r .sprag/local");
    insta::assert_snapshot!(refuses(&env, &PARK).expect(1).stderr, @r"
    error: a.txt as it was when the item started is lost
    hint: take the item's changes there out yourself, or leave all of them in place with `sprag ask` and `sprag release`
    ");
    let env = project_after("for n in $(seq 60); do : > f$n; done; start; rm -r .sprag/local");
    refuses(&env, &PARK).says("uncommitted when the item started");
}

#[test]
fn another_worktree_gives_up_nothing_of_its_own() {
    let env = project_after(
        "git worktree add -q ../w; cd ../w; start; set_line 1 item; git add docs
         git commit -qm started; sprag release W-1; cd ../repo; git merge -q w; set_line 9 user",
    );
    let before = snapshot(&env.root);
    env.sprag(&PARK).expect(0).says("was worked on elsewhere");
    assert_eq!(snapshot(&env.root), before);
}

#[test]
fn a_diff_is_merged_into_a_tree_that_has_moved_on_or_is_kept() {
    for earlier in ["", "set_line 12 user"] {
        let env = project_after(&format!("{earlier}\nstart; set_line 10 item; echo x > new"));
        env.ok(&PARK);
        sh(&env, "set_line 8 later; chmod +x a.txt; save; sprag start W-1; test -x a.txt");
        assert!(env.read("a.txt").contains("later\n9\nitem\n") && !env.path(DIFF).exists());
    }
    for later in ["set_line 10 later", "echo y > new", "mkdir new; : > new/y", "ln -s .. d"] {
        let env = project_after("start; set_line 10 item; mkdir d; echo x | tee new d/new");
        env.ok(&PARK);
        sh(&env, later);
        let before = snapshot(&env.root);
        env.sprag(&["start", "W-1"]).expect(0).says("no longer apply");
        assert!(snapshot(&env.root) == before && env.path(DIFF).exists(), "{later}");
    }
}

#[test]
fn a_diff_in_the_form_of_the_first_release_comes_back() {
    for settings in ["", "git config core.autocrlf true; rm a.txt; git checkout a.txt"] {
        let env = project_after("echo x > gone; save; start; echo x > placeholder");
        env.ok(&PARK);
        sh(
            &env,
            &format!(
                r"mkdir ../a ../b; cp a.txt gone ../a; sed s/^3$/x/ a.txt > ../b/a.txt
                  printf '\0\1' > ../b/new; chmod +x ../b/new; cd ..
                  git diff --no-index --binary --no-prefix --no-renames a b > repo/{DIFF} || cd repo
                  {settings}"
            ),
        );
        let expected = env.read("a.txt").replacen("3", "x", 1);
        sh(&env, "sprag start W-1; test -x new; test ! -e gone");
        assert_eq!((env.read("a.txt"), env.read("new")), (expected, "\0\u{1}".into()));
    }
}

/// That release saved the bytes on the disk, past any filter, and a rename as two files.
#[test]
fn a_first_release_diff_with_a_moved_and_a_filtered_file_comes_back() {
    let env = project_after(
        "for way in clean smudge; do git config filter.f.$way 'tr a-z n-za-m'; done
         echo '*.big filter=f' > .gitattributes; echo old > o.big; echo x > run; save
         start; echo x > placeholder",
    );
    env.ok(&PARK);
    sh(
        &env,
        &format!(
            "mkdir ../a ../b; cp a.txt o.big run ../a; cp a.txt ../b/moved.txt; cp run ../b; cd ..
             echo changed > b/o.big; echo new > b/n.big; : > b/empty; chmod +x b/run
             git diff --no-index --binary --no-prefix --no-renames a b > repo/{DIFF} || cd repo
             sprag start W-1; test ! -e a.txt; test -x run
             for file in moved.txt o.big n.big empty; do cmp $file ../b/$file; done"
        ),
    );
}

#[test]
fn no_experiment_of_a_spike_erases_another() {
    let env = project_after(
        "sprag new Try --id W-1 --spike --start; echo first > try; sprag check W-1 || true
         sprag spike W-1 --restore; echo second > try; sprag check W-1 || true
         echo third > try; sprag spike W-1 --restore",
    );
    insta::assert_snapshot!(sh(&env, "cd docs/investigations; LC_ALL=C; grep '^+[a-z]' *.diff | sort"), @r"
    SPIKE-W-1.2.diff:+second
    SPIKE-W-1.3.diff:+third
    SPIKE-W-1.diff:+first
    ");
    assert!(env.document("W-1", "spike").ends_with(".3.diff") && !env.path("try").exists());
}
