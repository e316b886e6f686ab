//! The tests in a run's worktree judge that worktree's code, and not the checkout's.

use super::{AGENT, outcomes};
use crate::env::TestEnv;

fn with_files(files: &[(&str, &str)], test: &str) -> TestEnv {
    let env = TestEnv::with_backlog(&["W-1"]);
    files.iter().for_each(|(path, text)| env.write(path, text));
    env.ok(&["config", "test", test]);
    env.commit("the project");
    env
}

#[test]
fn a_run_stops_if_its_tests_reach_back_to_the_checkout() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.ok(&["config", "test", "cd \"$PROJECT\" && sh run.sh"]);
    let env = env.with_var("PROJECT", env.root.to_str().unwrap());
    insta::assert_snapshot!(env.sprag(&["run", "--command", AGENT]).refusal(1), @r#"
    error: `cd "$PROJECT" && sh run.sh` passes in a run's worktree with all of its code broken, so it tests another copy of the project
    hint: take your checkout's path out of `test`, `setup` and your variables; if the tests need a build or an install, put that first in `test`
    "#);
}

#[test]
fn a_suite_that_loads_no_code_does_not_stop_a_run() {
    let env = with_files(&[], "test -d src");
    assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 1"]);
}

#[test]
fn an_editable_install_of_the_checkout_follows_each_worktree() {
    let test = "import unittest, demo\nclass T(unittest.TestCase):\n    def test_two(self): self.assertEqual(demo.TWO, 2)\n";
    let files = [
        ("pyproject.toml", ""),
        (".gitignore", "__pycache__\n"),
        ("src/demo.py", "TWO = 2\n"),
        ("tests/test_demo.py", test),
    ];
    let env = with_files(&files, "python3 -B -m unittest discover -s tests");
    // This is what `pip install --user -e .` leaves.
    let site = env.run("python3", &["-m", "site", "--user-site"], "").stdout;
    let site = std::path::Path::new(site.trim());
    std::fs::create_dir_all(site).unwrap();
    std::fs::write(site.join("demo.pth"), env.path("src").to_str().unwrap()).unwrap();

    let look = "python3 -B -c 'import demo; print(demo.TWO)' > \"$HOME/seen-$n\"";
    env.act("W-1", &format!("echo \"TWO = 4 - $n\" > src/demo.py; {look}"));
    assert_eq!(outcomes(&env.night(0, &[])), ["W-1 landed 2"]);
    assert_eq!(env.read("../home/seen-1"), "3\n");
    assert_eq!(env.landed_file("src/demo.py"), "TWO = 4 - 2");
}

#[test]
fn a_worktree_is_not_judged_by_a_build_that_another_left_in_a_shared_folder() {
    let manifest = "[package]\nname = 'demo'\nversion = '0.1.0'\nedition = '2021'\n";
    let test = "#[test]\nfn two() { assert_eq!(demo::TWO, 2); }\n";
    let files = [
        ("Cargo.toml", manifest),
        (".gitignore", "Cargo.lock\n"),
        ("src/lib.rs", "pub const TWO: u8 = 2;\n"),
        ("tests/two.rs", test),
    ];
    let env = with_files(&files, "cargo test --tests").with_toolchains();
    let env = env.with_var("CARGO_TARGET_DIR", env.outside("target").to_str().unwrap());
    env.git(&["worktree", "add", "-q", "../side"]);
    let side = env.at(env.outside("side"));
    side.ok(&["start", "W-1"]);
    side.write("src/lib.rs", "pub const TWO: u8 = 3;\n");
    env.write("src/lib.rs", "pub const TWO: u8 = 1 + 1;\n");
    env.run("cargo", &["test", "--tests"], "").expect(0);
    assert_eq!(side.refused(&["close"]), ["tests-pass"]);
}
