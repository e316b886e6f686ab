//! The receipt tells a test that needs the change from one that does not, with real runners.

use serde_json::Value;

use crate::env::TestEnv;
use crate::project::{NEW_CODE, NEW_TEST};
use crate::verify::kinds;

/// Each row of an item's table, as `name base proof`.
fn rows(answer: &Value, item: usize) -> Vec<String> {
    let tests = answer["receipt"]["items"][item]["tests"].as_array().unwrap().iter();
    let row = |test: &Value| {
        let name = test["name"].as_str().or(test["file"].as_str());
        [name, test["base"].as_str(), test["proof"].as_str()].map(Option::unwrap).join(" ")
    };
    tests.map(row).collect()
}

impl TestEnv {
    fn with_files(files: &[(&str, &str)], test: &str) -> Self {
        let env = Self::git_only().with_toolchains();
        files.iter().for_each(|(path, text)| env.write(path, text));
        env.ok(&["init", "--test", test]);
        env.commit("start");
        env.git(&["switch", "-qc", "work"]);
        env
    }

    /// Writes files under a maintenance item, which asks for no failing run, and commits them.
    fn maintain(&self, id: &str, files: &[(&str, &str)]) {
        self.start_maintenance(id);
        files.iter().for_each(|(path, text)| self.write(path, text));
        self.ok(&["close", id]);
        self.commit(id);
    }

    #[track_caller]
    fn receipt(&self) -> Value {
        self.ok(&["verify", "--since", "main", "--receipt"])
    }
}

#[test]
fn the_receipt_shows_the_plan_the_proof_and_what_was_given_up() {
    let env = TestEnv::on_branch().with_var("SPRAG_NOW", "2030-01-02T03:04:05Z");
    env.item_in_code("W-1");
    env.ok(&["enter", "W-1", "tests", "--reason", "one more <b>case</b>"]);
    env.write("tests/quiet.sh", "sh src/greet.sh >/dev/null\n");
    env.remove("tests/default.sh");
    env.ok(&["next"]);
    env.write("src/greet.sh", NEW_CODE);
    env.write("run.sh", format!("echo ran\n{}", env.read("run.sh")));
    env.ok(&["next"]);
    env.ok(&["waive", "W-1", "demo", "--reason", "nothing to show"]);
    env.tick(&env.document("W-1", "plan"));
    env.ok(&["next"]);
    env.tick(&env.work_file("W-1"));
    env.ok(&["close", "--learned", "The default must stay."]);
    env.commit("work");

    let state = || {
        ["status --porcelain", "reflog", "worktree list", "stash list"]
            .map(|args| env.git(&args.split(' ').collect::<Vec<_>>()))
    };
    let (before, summary) = (state(), env.outside("summary.md"));
    let printed = env
        .with_var("GITHUB_STEP_SUMMARY", summary.to_str().unwrap())
        .sprag(&["verify", "--since", "main", "--receipt"])
        .expect(0);
    assert_eq!(state(), before, "the checkout is only read");
    assert_eq!(std::fs::read_to_string(summary).unwrap(), printed.stdout);
    printed
        .says("`docs/plans/PLAN-W-1-item-w-1.md`: plan approved by tester on 2030-01-02")
        .says("> Use the first argument, with a default.")
        .says("| `tests/name.sh` | fails | passes | proven |")
        .says("| `tests/quiet.sh` | no result | passes | **unproven**, not judged: ")
        .says("**Tests removed or skipped:** `tests/default.sh`")
        .says("**Waiver:** demo waived by tester: nothing to show")
        .says("one more &lt;b>case")
        .says("**Files changed:** `run.sh`, `src/greet.sh`, `tests/default.sh`")
        .says("**Only the exit status counts, since no test is named by:** `sh run.sh`")
        .says("**Test configuration changed:** `run.sh`");
}

#[test]
fn a_test_is_not_proven_by_an_earlier_items_change() {
    let env = TestEnv::with_closed_item();
    env.maintain(
        "W-2",
        &[("tests/again.sh", &NEW_TEST.replace("Ada", "Bo")), ("src/unused.sh", "true\n")],
    );
    let answer = env.receipt();
    assert_eq!(rows(&answer, 0), ["tests/name.sh fails proven"]);
    assert_eq!(rows(&answer, 1), ["tests/again.sh passes passes-without-change"]);
    assert_eq!(kinds(&answer, "warning"), ["unproven"]);
}

#[test]
fn a_runner_that_names_nothing_is_judged_by_its_exit_status() {
    let files = [("src/greet.sh", crate::project::OLD_CODE), ("tests/a.sh", "true\n")];
    let env = TestEnv::with_files(&files, "for t in tests/*.sh; do sh $t || exit 1; done");
    env.maintain("W-1", &[("tests/name.sh", NEW_TEST), ("src/greet.sh", NEW_CODE)]);
    assert_eq!(rows(&env.receipt(), 0), ["tests/name.sh fails proven"]);
}

#[test]
fn a_plans_reproduction_stands_for_a_test() {
    let env = TestEnv::on_branch();
    env.item_in_tests_with("W-1", "reproduce: sh src/greet.sh Ada | grep Ada\n");
    env.ok(&["next"]);
    env.write("src/greet.sh", NEW_CODE);
    env.ok(&["next"]);
    env.finish_documents("W-1");
    env.ok(&["close"]);
    assert_eq!(rows(&env.receipt(), 0), ["sh src/greet.sh Ada | grep Ada fails proven"]);
}

#[test]
#[ignore = "needs pytest"]
fn with_pytest() {
    let table = "import pytest\nfrom lib import double\nROWS = [2]\n@pytest.mark.parametrize('n', ROWS)\ndef test_rows(n):\n    assert double(n) == n + n\n";
    let files = [
        ("pyproject.toml", "[tool.pytest.ini_options]\npythonpath = ['src']\n"),
        ("src/lib.py", "def double(n):\n    return n * n\n"),
        ("tests/test_table.py", table),
    ];
    let env = TestEnv::with_files(&files, "pytest -q");
    env.maintain("W-1", &[
        ("src/lib.py", "def double(n):\n    return n + n\ndef half(n):\n    return n / 2\n"),
        ("tests/test_a.py", "from lib import double\ndef test_three():\n    assert double(3) == 6\ndef test_zero():\n    assert double(0) == 0\n"),
        ("tests/test_b.py", "from lib import half\ndef test_half():\n    assert half(4) == 2\ndef test_odd():\n    print('to do: half of 3')\n"),
        ("tests/test_table.py", &table.replace("[2]", "[2, 5]")),
    ]);
    assert_eq!(
        rows(&env.receipt(), 0),
        [
            "test_three fails proven",
            "test_zero passes passes-without-change",
            "test_half does-not-build proven",
            "test_odd does-not-build unproven",
            "tests/test_table.py::test_rows[5] fails proven",
        ]
    );
}

#[test]
#[ignore = "needs pytest"]
fn a_test_that_another_item_added_meanwhile_is_not_an_amendments_own() {
    let old = "import lib\ndef test_old():\n    assert lib\n";
    let first = format!("{old}def test_one():\n    assert lib.ONE == 1\n");
    let both = format!("{first}def test_two():\n    assert lib.TWO == 2\n");
    let env = TestEnv::with_files(&[("lib.py", ""), ("test_lib.py", old)], "pytest -q");
    env.add("W-1", &["--category", "bugfix", "--start"]);
    env.write("test_lib.py", &first);
    env.ok(&["next"]);
    env.write("lib.py", "ONE = 1\n");
    env.ok(&["close", "--learned", "It was missing."]);
    env.commit("W-1");
    env.maintain("W-2", &[("lib.py", "ONE = 1\nTWO = 2\n"), ("test_lib.py", &both)]);

    env.ok(&["amend", "W-1", "--reason", "Explain it"]);
    env.edit("test_lib.py", "lib.TWO == 2", "lib.TWO");
    assert_eq!(env.refused(&["close"]), ["tests-kept"]);
    env.write("test_lib.py", &both);
    env.edit("lib.py", "ONE = 1", "# The least.\nONE = 1");
    env.ok(&["close"]);
    env.commit("amended");
    let answer = env.receipt();
    assert_eq!(rows(&answer, 1), ["test_one fails proven"]);
    assert_eq!(answer["receipt"]["items"][1]["changed_after_failing"], serde_json::json!([]));
    let since_first = env.ok(&["verify", "--since", "HEAD~2", "--receipt"]);
    assert_eq!(rows(&since_first, 1), [""; 0]);
}

#[test]
#[ignore = "needs node"]
fn with_node() {
    let test = |import: &str, cases: &[(&str, &str)]| {
        let cases = cases
            .iter()
            .map(|(name, check)| format!("test('{name}', () => {{\n  assert({check});\n}});\n"));
        format!(
            "import test from 'node:test';\nimport assert from 'node:assert';\nimport {{{import}}} from '../lib.js';\n{}",
            cases.collect::<String>()
        )
    };
    let files = [
        ("package.json", r#"{"type": "module"}"#),
        ("lib.js", "export const double = (n) => n * n;\n"),
    ];
    let env = TestEnv::with_files(&files, "node --test");
    env.maintain(
        "W-1",
        &[
            ("lib.js", "export const double = (n) => n + n;\nexport const half = (n) => n / 2;\n"),
            (
                "test/a.test.js",
                &test(
                    "double",
                    &[("doubles", "double(0) === 0"), ("doubles three", "double(3) === 6")],
                ),
            ),
            ("test/b.test.js", &test("half", &[("halves", "half(4) === 2")])),
        ],
    );
    assert_eq!(
        rows(&env.receipt(), 0),
        [
            "doubles passes passes-without-change",
            "doubles three fails proven",
            "halves does-not-build proven",
        ]
    );
}

#[test]
#[ignore = "needs cargo"]
fn with_cargo() {
    let files = [
        ("Cargo.toml", "[package]\nname = 'lib'\nedition = '2021'\n[lib]\ndoctest = false\n"),
        (".gitignore", "/target\nCargo.lock\n"),
        ("src/lib.rs", "pub fn double(n: i32) -> i32 {\n    n * n\n}\n"),
    ];
    let env = TestEnv::with_files(&files, "cargo test --offline");
    let test = |name: &str, check: &str| {
        format!("    #[test]\n    fn {name}() {{\n        assert!({check});\n    }}\n")
    };
    let inline =
        [test("three", "super::double(3) == 6"), test("zero", "super::double(0) == 0")].concat();
    let mended = format!(
        "pub fn double(n: i32) -> i32 {{\n    n + n\n}}\n#[cfg(test)]\nmod tests {{\n{inline}}}\n"
    );
    env.maintain("W-1", &[("src/lib.rs", &mended)]);
    let halving = format!("pub fn half(n: i32) -> i32 {{\n    n / 2\n}}\n{mended}");
    env.maintain(
        "W-2",
        &[("src/lib.rs", &halving), ("tests/half.rs", &test("halves", "lib::half(4) == 2"))],
    );
    env.maintain("W-3", &[("src/lib.rs", &format!("{halving}{}", test("loose", "half(2) == 1")))]);
    let answer = env.receipt();
    assert_eq!(rows(&answer, 0), ["three fails proven", "zero passes passes-without-change"]);
    assert_eq!(rows(&answer, 1), ["halves does-not-build proven"]);
    assert_eq!(rows(&answer, 2), ["loose passes passes-without-change"]);
}

#[test]
fn only_the_tests_that_changed_or_went_after_failing_are_named() {
    let env = TestEnv::project();
    env.add("W-1", &["--category", "bugfix", "--start"]);
    for name in ["easy", "edited", "hard"] {
        env.write(&format!("tests/{name}.sh"), format!("test -f src/{name}.sh\n"));
    }
    env.ok(&["next"]);
    env.ok(&["enter", "W-1", "tests", "--reason", "Too hard"]);
    env.remove("tests/hard.sh");
    env.write("tests/edited.sh", "test -s src/easy.sh\n");
    env.ok(&["next"]);
    env.write("src/easy.sh", "true\n");
    env.ok(&["close", "--learned", "One script was missing."]);
    env.commit("W-1");
    let answer = env.ok(&["verify", "--since", "HEAD~", "--receipt"]);
    let named = &answer["receipt"]["items"][0]["changed_after_failing"];
    assert_eq!(*named, serde_json::json!(["tests/edited.sh", "tests/hard.sh"]));
    env.sprag(&["verify", "--since", "HEAD~", "--receipt"])
        .says("**Tests changed or removed after they failed:** `tests/edited.sh`, `tests/hard.sh`");
}

#[test]
fn the_receipt_quotes_what_an_item_no_longer_asks_for() {
    let env = TestEnv::on_branch();
    let body = "Rename it everywhere.\n\nKeep the rest.";
    env.add("W-1", &["--category", "maintenance", "--body", body]);
    env.commit("backlog");
    env.ok(&["start", "W-1"]);
    env.edit(&env.work_file("W-1"), "Rename it everywhere.", "Add a line.");
    env.edit(&env.work_file("W-1"), "Keep the rest.", "Keep the\nrest. And more.");
    env.ok(&["set", "W-1", "title=Easier"]);
    env.write("src/line.sh", "true\n");
    env.ok(&["close"]);
    env.commit("done");
    for base in ["HEAD~", "main"] {
        let receipt = env.sprag(&["verify", "--since", base, "--receipt"]).expect(0).stdout;
        let line = receipt.lines().find(|line| line.contains("no longer"));
        assert_eq!(line, Some("- **It no longer says:** Item W-1 … Rename it everywhere."));
    }
}

#[test]
fn a_helper_does_not_make_up_for_a_test_that_needs_no_change() {
    let test = "import lib, unittest\nclass T(unittest.TestCase):\n    def test_a(self): pass\n";
    let files =
        [("lib.py", "X = 0\n"), (".gitignore", "__pycache__\n"), ("tests/test_old.py", test)];
    let env = TestEnv::with_files(&files, "python3 -m unittest discover -s tests");
    let new = test.replace("test_a", "test_b").replace("pass", "self.assertTrue(1)");
    let helper = ("tests/test_helper.rb", "HELP = 1\n");
    let written = [("lib.py", "X = 1\n"), ("tests/test_new.py", &new), helper];
    env.maintain("W-1", &written);
    let answer = env.receipt();
    assert_eq!(rows(&answer, 0).len(), 2);
    assert_eq!(kinds(&answer, "warning"), ["unproven"]);
}
