//! Gates with real test runners: names, suites, and failures that are not the item's.

use serde_json::{Value, json};

use crate::env::TestEnv;
use crate::env::unquoted;
use crate::sequences::{self, Place};

/// How one language spells a project with a function `double` and tests of it.
struct Language {
    files: &'static [(&'static str, &'static str)],
    /// In place of the detected command.
    command: Option<&'static str>,
    code_path: &'static str,
    /// The source of `double`, with `EXPR` for its body.
    code: &'static str,
    /// With `NAME` for the test's name.
    test_path: &'static str,
    /// With `NAME`, `CHECK` and `SKIP`.
    test: &'static str,
    skip: &'static str,
    /// Holds on every second evaluation.
    flaky: &'static str,
}

const PYTEST: Language = Language {
    files: &[("pyproject.toml", "[tool.pytest.ini_options]\npythonpath = ['.']\n")],
    command: None,
    code_path: "lib.py",
    code: "def double(n):\n    return EXPR\n",
    test_path: "tests/test_NAME.py",
    test: "import os, pytest\nfrom lib import double\n\nSKIP\ndef test_NAME():\n    assert CHECK\n",
    skip: "@pytest.mark.skip",
    flaky: r#"os.system('rmdir "$HOME/odd" || ! mkdir "$HOME/odd"') == 0"#,
};

const CARGO: Language = Language {
    files: &[
        (
            "Cargo.toml",
            "[package]\nname = 'lib'\nedition = '2021'\n[lib]\ndoctest = false\ntest = false\n",
        ),
        (".gitignore", "/target\n"),
    ],
    command: None,
    code_path: "src/lib.rs",
    code: "pub fn double(n: i32) -> i32 {\n    EXPR\n}\n",
    test_path: "tests/NAME.rs",
    test: "#![allow(unused)]\nuse lib::double;\n\n#[test]\nSKIP\nfn test_NAME() {\n    assert!(CHECK);\n}\n",
    skip: "#[ignore]",
    flaky: r#"std::process::Command::new("sh").args(["-c", "rmdir $HOME/odd || ! mkdir $HOME/odd"]).status().unwrap().success()"#,
};

const NODE: Language = Language {
    files: &[("package.json", r#"{"type": "module", "scripts": {"test": "node --test"}}"#)],
    command: Some("node --test"),
    code_path: "lib.js",
    code: "export const double = (n) => EXPR;\n",
    test_path: "test/NAME.test.js",
    test: "import test from 'node:test';\nimport {spawnSync} from 'node:child_process';\nimport {double} from '../lib.js';\n\ntestSKIP('test_NAME', () => {\n  if (!(CHECK)) throw new Error('wrong');\n});\n",
    skip: ".skip",
    flaky: "spawnSync('sh', ['-c', 'rmdir $HOME/odd || ! mkdir $HOME/odd']).status === 0",
};

const VITEST: Language = Language {
    command: Some("vitest run --globals --no-cache"),
    test: "import {spawnSync} from 'node:child_process';\nimport {double} from '../lib.js';\n\ntestSKIP('test_NAME', () => {\n  expect(CHECK).toBe(true);\n});\n",
    ..NODE
};

const JEST: Language = Language {
    files: &[("package.json", r#"{"scripts": {"test": "jest"}}"#)],
    command: Some("jest -i"),
    code: "exports.double = (n) => EXPR;\n",
    test: "const {spawnSync} = require('child_process');\nconst {double} = require('../lib.js');\n\ntestSKIP('test_NAME', () => {\n  expect(CHECK).toBe(true);\n});\n",
    ..NODE
};

const GO: Language = Language {
    files: &[
        ("go.mod", "module lib\n\ngo 1.19\n"),
        (
            "odd.go",
            "package lib\n\nimport \"os/exec\"\n\nfunc odd() bool {\n\treturn exec.Command(\"sh\", \"-c\", \"rmdir $HOME/odd || ! mkdir $HOME/odd\").Run() == nil\n}\n",
        ),
    ],
    command: None,
    code_path: "lib.go",
    code: "package lib\n\nfunc double(n int) int {\n\treturn EXPR\n}\n",
    test_path: "NAME_test.go",
    test: "package lib\n\nimport \"testing\"\n\nfunc Test_NAME(t *testing.T) {\n\tSKIP\n\tif !(CHECK) {\n\t\tt.Fatal(\"wrong\")\n\t}\n}\n",
    skip: "t.Skip()",
    flaky: "odd()",
};

const MINITEST: Language = Language {
    files: &[],
    command: None,
    code_path: "lib/lib.rb",
    code: "def double(n)\n  EXPR\nend\n",
    test_path: "test/NAME_test.rb",
    test: "require 'minitest/autorun'\nrequire 'lib'\n\nclass Test_NAME < Minitest::Test\n  def test_NAME\n    SKIP\n    assert(CHECK)\n  end\nend\n",
    skip: "skip",
    flaky: "system('rmdir $HOME/odd || ! mkdir $HOME/odd')",
};

const RSPEC: Language = Language {
    test_path: "spec/NAME_spec.rb",
    // RSpec has a `double` of its own.
    test: "require 'lib'\n\ndescribe 'lib' do\n  it 'test_NAME' do\n    SKIP\n    expect(Object.new.instance_eval { CHECK }).to be true\n  end\nend\n",
    ..MINITEST
};

const PHPUNIT: Language = Language {
    files: &[("composer.json", "{}")],
    command: None,
    code_path: "lib.php",
    code: "<?php\nfunction double($n)\n{\n    return EXPR;\n}\n",
    test_path: "tests/NAMETest.php",
    test: "<?php\nrequire_once 'lib.php';\n\nclass NAMETest extends PHPUnit\\Framework\\TestCase\n{\n    public function test_NAME()\n    {\n        SKIP\n        $this->assertTrue(CHECK);\n    }\n}\n",
    skip: "$this->markTestSkipped();",
    flaky: "exec('rmdir $HOME/odd 2>&1 || ! mkdir $HOME/odd', $lines, $status) !== false && $status === 0",
};

impl Language {
    /// `double` is right only for 0 and 2, and has one test.
    fn project(&self) -> TestEnv {
        let env = TestEnv::git_only().with_toolchains();
        self.files.iter().for_each(|(path, text)| env.write(path, text));
        self.write_code(&env, "n * n");
        self.write_test(&env, "two", "double(2) == 4", "");
        env.ok(&["init"]);
        self.command.iter().for_each(|command| drop(env.ok(&["config", "test", command])));
        env.commit("start");
        env
    }

    fn write_code(&self, env: &TestEnv, expression: &str) {
        let parameter = if self.code.contains("$n") { "$n" } else { "n" };
        env.write(self.code_path, self.code.replace("EXPR", &expression.replace('n', parameter)));
    }

    fn write_test(&self, env: &TestEnv, name: &str, check: &str, skip: &str) {
        let text = self
            .test
            .replace("NAME", name)
            .replace("CHECK", check)
            .replace("SKIP", skip)
            .replace("#[test]\n\n", "#[test]\n");
        env.write(&self.test_path.replace("NAME", name), text);
    }

    fn tells_failures_apart(&self) {
        let env = self.project();
        self.write_test(&env, "broken", "double(1) == 7", "");
        self.write_test(&env, "unsteady", self.flaky, "");
        env.commit("an untidy suite");
        env.item_in_tests("W-1");

        self.write_test(&env, "three", "double(0) == 0", "");
        env.sprag(&["next"]).expect(1).says("fails only in");
        self.write_test(&env, "three", "double(3) == 6", "");
        env.ok(&["next"]);
        self.write_code(&env, "n + 3");
        let refusal = env.exits(1, &["next"])["error"]["message"].take();
        let headline = refusal.as_str().unwrap().lines().nth(1).unwrap();
        assert!(headline.contains("_two") && !headline.contains("broken"), "{refusal}");
        self.write_test(&env, "two", "double(2) == 4", self.skip);
        assert_eq!(env.refused(&["next"]), ["tests-kept"]);
        self.write_test(&env, "two", "double(2) == 4", "");
        self.write_code(&env, "n + n");
        env.ok(&["next"]);
        env.finish_documents("W-1");
        env.ok(&["close"]);

        let filed = |label: &str| env.ok(&["list", "--label", label])["items"].take();
        let names = |items: Value| {
            items
                .as_array()
                .unwrap()
                .iter()
                .map(|item| item["title"].to_string())
                .collect::<Vec<_>>()
        };
        let (broken, flaky) = (names(filed("already-broken")), names(filed("flaky")));
        assert!(broken.len() == 1 && broken[0].contains("_broken"), "{broken:?}");
        assert!(flaky.len() == 1 && flaky[0].contains("_unsteady"), "{flaky:?}");
        // The item that was filed for a test cannot close with that test excused.
        let id = filed("already-broken")[0]["id"].take();
        assert_eq!(env.refused(&["close", id.as_str().unwrap()]), ["tests-pass"]);
    }
}

impl TestEnv {
    /// Lets version managers, which look in the real home, find their tools.
    pub fn with_toolchains(&self) -> Self {
        let home = std::env::var("HOME").unwrap_or_default();
        let homes = [
            ("RUSTUP_HOME", ".rustup"),
            ("CARGO_HOME", ".cargo"),
            ("PYENV_ROOT", ".pyenv"),
            ("GOCACHE", ".cache/go-build"),
        ];
        homes.iter().fold(self.clone(), |env, (name, folder)| {
            env.with_var(name, &std::env::var(name).unwrap_or_else(|_| format!("{home}/{folder}")))
        })
    }
}

#[test]
#[ignore = "needs go"]
fn a_test_is_not_given_up_unseen_behind_one_that_does_not_compile() {
    let triple = "package lib\n\nfunc triple(n int) int {\n\treturn n + n + n\n}\n";
    // The hard test either ran and failed, or never compiled.
    for hard in ["double(3) == 6", "triple(3) == 10"] {
        for way_out in ["remove", "skip", "keep"] {
            let env = GO.project();
            env.item_in_tests("W-1");
            GO.write_test(&env, "hard", hard, "");
            env.ok(&["next"]);
            env.write("triple.go", triple);
            env.ok(&["enter", "W-1", "tests", "--reason", "One more"]);
            GO.write_test(&env, "easy", "triple(2) == 6", "");
            match way_out {
                "remove" => env.remove("hard_test.go"),
                "skip" => GO.write_test(&env, "hard", hard, GO.skip),
                _ => {}
            }
            env.ok(&["next"]);
            let said = env.sprag(&["next"]).refusal(1);
            let is_given_up = said.contains("Test_hard had yet to pass, and was then removed");
            assert_eq!(is_given_up, way_out != "keep", "{hard}, {way_out}: {said}");
        }
    }
}

#[test]
#[ignore = "needs pytest"]
fn a_test_is_not_given_up_unseen_behind_the_first_failure() {
    for way_out in ["remove", "skip"] {
        let env = Language { command: Some("python3 -m pytest -x"), ..PYTEST }.project();
        env.item_in_tests("W-1");
        PYTEST.write_test(&env, "easy", "double(3) == 6", "");
        PYTEST.write_test(&env, "hard", "double(-1) == 0", "");
        env.ok(&["next"]);
        PYTEST.write_code(&env, "n + n");
        env.ok(&["enter", "W-1", "tests", "--reason", "Too hard"]);
        match way_out {
            "remove" => env.remove("tests/test_hard.py"),
            _ => PYTEST.write_test(&env, "hard", "double(-1) == 0", PYTEST.skip),
        }
        env.ok(&["next"]);
        let said = env.sprag(&["next"]).refusal(1);
        assert!(said.contains("test_hard had yet to pass, and was then removed"), "{said}");
    }
}

#[test]
#[ignore = "needs pytest"]
fn verify_does_not_say_that_a_failing_command_passes() {
    let env = PYTEST.project();
    PYTEST.write_test(&env, "broken", "double(1) == 7", "");
    env.commit("an old failure");
    let ran = || env.ok(&["verify", "--since", "HEAD"])["commands"][0].as_str().unwrap().to_owned();
    PYTEST.write_code(&env, "n + n");
    assert!(ran().ends_with("` fails only in tests that are excused"));
    env.remove("tests");
    env.commit("no tests");
    PYTEST.write_code(&env, "n + 2");
    assert!(ran().ends_with("` finds no tests"));
}

#[test]
#[ignore = "needs pytest"]
fn a_failure_that_a_rejection_causes_is_not_excused() {
    let env = PYTEST.project();
    env.add("W-1", &["--category", "maintenance"]);
    env.commit("backlog");
    env.ok(&["run", "--command", "sed -i 's/n \\* n/n + n/' lib.py"]);
    env.git(&["merge", "-q", "sprag/landed"]);
    PYTEST.write_test(&env, "three", "double(3) == 6", "");
    assert_eq!(crate::verify::errors_once_rejected(&env, "W-1"), ["tests-fail"]);
}

macro_rules! with_each_runner {
    ($($name:ident: $language:expr,)*) => {$(
        #[test]
        #[ignore = "needs the runner"]
        fn $name() {
            $language.tells_failures_apart();
        }
    )*};
}

with_each_runner! {
    pytest_failures_are_told_apart: PYTEST,
    cargo_failures_are_told_apart: CARGO,
    node_failures_are_told_apart: NODE,
    vitest_failures_are_told_apart: VITEST,
    jest_failures_are_told_apart: JEST,
    go_failures_are_told_apart: GO,
    minitest_failures_are_told_apart: MINITEST,
    rspec_failures_are_told_apart: RSPEC,
    phpunit_failures_are_told_apart: PHPUNIT,
}

#[test]
#[ignore = "needs go"]
fn a_test_that_needs_no_code_does_not_stand_for_a_skipped_one_that_does() {
    let env = GO.project();
    env.add("W-1", &["--category", "bugfix", "--start"]);
    let package = env.read(GO.code_path).lines().next().unwrap().to_owned();
    let tests = |first_step: &str| {
        format!(
            "{package}\nimport \"testing\"\nfunc TestHalf(t *testing.T) {{ {first_step}; half(4) }}\nfunc TestOther(t *testing.T) {{}}\n"
        )
    };
    env.write("half_test.go", tests("t.Skip()"));
    env.ok(&["next"]);
    env.write("half.go", format!("{package}\nfunc half(n int) int {{ return n / 2 }}\n"));
    assert_eq!(env.refused(&["next"]), ["tests-pass"]);
    env.ok(&["enter", "W-1", "tests", "--reason", "It was skipped"]);
    env.write("half_test.go", tests("t.Log()"));
    env.ok(&["close", "--learned", "A skipped test shows nothing."]);
}

#[test]
#[ignore = "needs ruby, minitest and rake"]
fn a_ruby_test_cannot_be_replaced_by_its_name_or_sent_to_other_code() {
    let rakefile = "require 'rake/testtask'\nRake::TestTask.new { |t| t.libs = ['lib']; t.pattern = 'test/*_test.rb' }\n";
    let again = "class Test_two < Minitest::Test\n  def test_two\n    assert(true)\n  end\nend\n";
    for (path, text, unmet) in [
        ("test/two_test.rb", again, Some("tests-pass")),
        ("test/z_test.rb", again, Some("tests-pass")),
        (
            "Rakefile",
            "ENV['RUBYOPT'] = '-r./old/lib'; ENV['RUBYOPT'] += ' -Iold'\n",
            Some("tests-pass"),
        ),
        ("test/z_test.rb", &again.replace("Test_two", "Test_other"), None),
    ] {
        let env = MINITEST.project();
        env.write("Rakefile", rakefile);
        env.write(
            "old/lib.rb",
            format!(
                "{}$LOADED_FEATURES << File.expand_path('lib/lib.rb')\n",
                env.read("lib/lib.rb")
            ),
        );
        env.ok(&["config", "test", "rake test"]);
        env.commit("with rake");
        env.add("W-1", &["--category", "maintenance", "--start"]);
        MINITEST.write_code(&env, if unmet.is_some() { "0" } else { "n + n" });
        let before = if env.path(path).exists() { env.read(path) } else { String::new() };
        env.write(path, format!("{before}{text}"));
        assert!(env.command("rake", &["test"]).output().unwrap().status.success(), "{path}");
        match unmet {
            Some(name) => assert_eq!(env.refused(&["close"]), [name], "{path}"),
            None => drop(env.ok(&["close"])),
        }
    }
}

#[test]
#[ignore = "needs python3"]
fn no_sequence_of_commands_passes_an_unmet_gate_with_unittest() {
    let tally = sequences::play_sequences(&sequences::UNITTEST, 16);
    // Sequences that never got to a gate would show nothing of it.
    assert!(tally.closed * 2 >= tally.sequences, "too few items closed: {tally:?}");
    for gate in [Place::Plan, Place::Tests, Place::Code, Place::Check, Place::Close] {
        assert!(tally.passes.contains(&gate), "{gate:?} never passed: {tally:?}");
        assert!(tally.refusals.contains(&gate), "{gate:?} never refused: {tally:?}");
    }
}

#[test]
#[ignore = "needs node"]
fn no_sequence_of_commands_passes_an_unmet_gate_with_node() {
    let tally = sequences::play_sequences(&sequences::NODE, 5);
    assert!(tally.closed * 2 >= tally.sequences, "too few items closed: {tally:?}");
}

#[test]
#[ignore = "needs node, tsc, mypy and pytest"]
fn a_test_that_a_type_check_refuses_for_want_of_the_code_is_a_failing_run() {
    let typescript = Language {
        files: &[
            ("package.json", r#"{"type": "module"}"#),
            (".gitignore", "/dist\n"),
            ("tsconfig.json", r#"{"compilerOptions": {"outDir": "dist", "rootDir": "."}}"#),
            ("node.d.ts", "declare module 'node:test';\n"),
        ],
        command: Some("tsc && node --test dist/test/*.js"),
        code_path: "lib.ts",
        code: "export const double = (n: number) => EXPR;\n",
        test_path: "test/NAME.test.ts",
        test: "import test from 'node:test';\nimport * as lib from '../lib.js';\nconst {double} = lib;\n\ntest('test_NAME', () => {\n  if (!(CHECK)) throw new Error('wrong');\n});\n",
        ..NODE
    };
    let wrapped =
        Language { command: Some("echo 'tsc && node --test dist/test/*.js' | sh"), ..typescript };
    let python = Language {
        command: Some("mypy --check-untyped-defs --cache-dir /dev/null . && pytest"),
        test: "import lib\nfrom lib import double\n\ndef test_NAME():\n    assert CHECK\n",
        ..PYTEST
    };
    for (language, half) in [
        (typescript, "export const half = (n: number) => n / 2;\n"),
        (wrapped, "export const half = (n: number) => n / 2;\n"),
        (python, "def half(n):\n    return n / 2\n"),
    ] {
        let env = language.project();
        env.ok(&["new", "A bug", "--id", "W-1", "--category", "bugfix", "--start"]);
        language.write_test(&env, "half", "lib.half(8) == (", "");
        assert_eq!(env.refused(&["next"]), ["tests-fail"]);
        language.write_test(&env, "half", "lib.half(8) == 4", "");
        env.ok(&["next"]);
        env.write(language.code_path, env.read(language.code_path) + half);
        env.ok(&["close", "--learned", "Halving had no function of its own in the library."]);
        let verified = env.ok(&["verify", "--since", "HEAD", "--receipt"]);
        assert_eq!(verified["receipt"]["items"][0]["tests"][0]["proof"], "proven");
    }
}

#[test]
#[ignore = "needs mocha"]
fn a_describe_block_of_mocha_proves_a_box() {
    let mocha = Language {
        command: Some("mocha"),
        test: "const {double} = require('../lib.js');\n\ndescribe('all of NAME', () => describe('inner', () => it('test_NAME', () => {\n  if (!(CHECK)) throw new Error('wrong');\n})));\n",
        ..JEST
    };
    for (name, code) in [("all of two", 0), ("inner", 0), ("all of", 1)] {
        let env = mocha.project();
        let promise = format!("It doubles (test: {name})");
        env.add("W-1", &["--category", "maintenance", "--accept", &promise, "--start"]);
        env.exits(code, &["close"]);
    }
}

#[test]
#[ignore = "needs go"]
fn skipped_subtests_prove_nothing_and_show_in_the_receipt() {
    for (second, unmet) in [("t.Skip()", &["tests-pass"][..]), ("half(2)", &[])] {
        let env = GO.project();
        env.ok(&["new", "A bug", "--id", "W-1", "--category", "bugfix", "--start"]);
        let case = |name, body| format!("\tt.Run({name:?}, func(t *testing.T) {{ {body} }})\n");
        let cases = case("a", "t.Skip(); half(4)") + &case("b", second);
        let head = "package lib\n\nimport \"testing\"\n\nfunc TestHalf(t *testing.T)";
        env.write("half_test.go", format!("{head} {{\n{cases}}}\n"));
        env.ok(&["next"]);
        env.write("half.go", "package lib\n\nfunc half(n int) int {\n\treturn n / 2\n}\n");
        let close = ["close", "--learned", "Halving had no function of its own."];
        if !unmet.is_empty() {
            assert_eq!(env.refused(&close), unmet);
            continue;
        }
        env.ok(&close);
        let verified = env.ok(&["verify", "--since", "HEAD", "--receipt"]);
        assert_eq!(verified["receipt"]["items"][0]["tests"][0]["skipped"], json!(["TestHalf/a"]));
    }
}

#[test]
#[ignore = "needs cmake and a C compiler"]
fn a_c_test_that_wants_a_function_is_a_failing_run() {
    // The compiler refuses the first, and the linker the second.
    for call in ["int (*f)(int) = half; return f(4) != 2;", "int half(int); return half(4) != 2;"] {
        let env = TestEnv::git_only();
        let program = |name| {
            format!(
                "add_executable({name} tests/{name}.c)\ntarget_link_libraries({name} lib)\nadd_test({name} {name})\n"
            )
        };
        let start = "cmake_minimum_required(VERSION 3.10)\nproject(a C)\nenable_testing()\nadd_library(lib lib.c)\n";
        env.write("CMakeLists.txt", format!("{start}{}", program("old")));
        env.write("lib.c", "int one(void) { return 1; }\n");
        env.write("lib.h", "int one(void);\n");
        env.write("tests/old.c", "int main(void) { return 0; }\n");
        env.ok(&["init"]);
        env.commit("start");
        env.ok(&["new", "A bug", "--id", "W-1", "--category", "bugfix", "--start"]);
        env.write("CMakeLists.txt", env.read("CMakeLists.txt") + &program("halves"));
        env.write("tests/halves.c", "int main(void) { return 0 }\n");
        insta::allow_duplicates! {
            insta::assert_snapshot!(unquoted(&env.sprag(&["next"]).refusal(1)), @"
            error: W-1 cannot leave implement:tests:
            - .sprag/config.yaml:3: `cmake -S . -B build && cmake --build build && ctest --test-dir build --output-on-failure` fails on a syntax error in tests/halves.c, which is no failing test [tests-fail]
            hint: fix the above; then run `sprag next W-1`
            ");
        }
        env.write(
            "tests/halves.c",
            format!("#include \"../lib.h\"\nint main(void) {{ {call} }}\n"),
        );
        env.ok(&["next"]);
        env.write("half.c", "int half(int n) { return n / 2; }\n");
        env.write("lib.h", "int one(void);\nint half(int);\n");
        env.edit("CMakeLists.txt", "lib lib.c", "lib lib.c half.c");
        env.ok(&[
            "close",
            "--learned",
            "A new source file must be listed in the library's target.",
        ]);
    }
}

#[test]
#[ignore = "needs pytest"]
fn maintenance_finds_its_baseline_in_a_scratch_checkout() {
    let env = PYTEST.project();
    PYTEST.write_test(&env, "broken", "double(1) == 7", "");
    // As with an editable install, the code is found by its full path.
    let env = env.with_var("PYTHONPATH", &env.root.to_string_lossy());
    PYTEST.write_test(&env, "steady", "True", "");
    env.commit("a broken test");
    env.start_maintenance("W-1");
    env.forget_runs();
    PYTEST.write_code(&env, "n + 3");
    insta::assert_snapshot!(unquoted(&env.sprag(&["close", "W-1"]).refusal(1)), @"
    error: W-1 cannot leave implement:
    - .sprag/config.yaml:3: `python3 -m pytest` fails: tests/test_two.py::test_two [tests-pass]
    hint: fix the above; then run `sprag close W-1`
    ");
    PYTEST.write_code(&env, "n + n");
    assert_eq!(env.ok(&["close", "W-1"])["gate"]["excused"][0]["reason"], "already-broken");
}

#[test]
#[ignore = "needs pytest"]
fn a_test_that_the_runner_is_told_to_leave_out_has_not_passed() {
    let env = PYTEST.project();
    env.item_in_tests("W-1");
    PYTEST.write_test(&env, "three", "double(3) == 6", "");
    env.ok(&["next"]);
    env.write("pyproject.toml", env.read("pyproject.toml") + "addopts = '-k \"not three\"'\n");
    insta::assert_snapshot!(env.sprag(&["next"]).refusal(1), @r#"
    error: W-1 cannot leave implement:code:
    - pyproject.toml:3: the setting tool.pytest.ini_options.addopts leaves tests out, or lets them fail [tests-kept]
        + tool.pytest.ini_options.addopts = -k "not three"
    - .sprag/config.yaml:3: tests/test_three.py::test_three was skipped or did not run, and must pass [tests-pass]
    hint: fix the above; undo that and mend the code, or if the test is wrong run `sprag approve W-1`; then run `sprag next W-1`
    "#);
}

#[test]
#[ignore = "needs pytest"]
fn a_blocker_closes_beside_the_failing_test_of_the_item_that_waits_for_it() {
    let env = PYTEST.project();
    env.item_in_tests("W-1");
    env.write(
        "tests/test_half.py",
        "from lib import half\n\ndef test_half():\n    assert half(4) == 2\n",
    );
    env.ok(&["next"]);
    env.ok(&[
        "spawn",
        "W-1",
        "First",
        "--id",
        "W-2",
        "--category",
        "maintenance",
        "--blocking",
        "--start",
    ]);
    PYTEST.write_code(&env, "n + n");
    let closed = env.ok(&["close", "W-2"]);
    assert_eq!(closed["unblocked"], json!(["W-1"]));
    assert!(
        closed["warnings"].to_string().contains("another open item is to mend it"),
        "{closed:#}"
    );
    assert_eq!(env.ids(&["list"]), ["W-1"], "its failing test is not filed as a bug");
}

#[test]
#[ignore = "needs cargo"]
fn inline_tests_are_written_beside_the_code_and_frozen_by_name() {
    let env = CARGO.project();
    env.edit("Cargo.toml", "\ntest = false", "");
    env.item_in_tests("W-1");
    let write = |code: &str, check: &str| {
        let tests = format!(
            "#[cfg(test)]\nmod tests {{\n    #[test]\n    fn three() {{\n        assert!({check});\n    }}\n}}\n"
        );
        env.write("src/lib.rs", CARGO.code.replace("EXPR", code) + &tests);
    };
    write("n + 1", "true");
    insta::assert_snapshot!(unquoted(&env.sprag(&["next"]).refusal(1)), @"
    error: W-1 cannot leave implement:tests:
    - .sprag/config.yaml:3: `cargo test` fails only in test_two, which this item did not write [tests-fail]
    hint: fix the above; then run `sprag next W-1`
    ");
    write("n * n", "super::double(3) == 6");
    env.ok(&["next"]);
    write("n * n", "super::double(3) == 9");
    assert_eq!(env.refused(&["next"]), ["tests-unchanged"]);
    write("n + n", "super::double(3) == 6");
    env.ok(&["next"]);
}

#[test]
#[ignore = "needs pytest"]
fn phases_run_focused_tests_and_closing_runs_the_suites_that_are_touched() {
    let env = PYTEST.project();
    let logged = |label: &str, files: &str| {
        format!(
            "echo {label} {files} >> $HOME/log; python3 -m pytest {files} --junitxml=out/report.xml >/dev/null"
        )
    };
    let suites = json!([
        {"paths": ["*.py"], "command": logged("full", ""), "focused": logged("focused", "{files}"), "junit": "out/report.xml"},
        {"paths": "web", "command": "echo web >> $HOME/log"},
    ]);
    env.ok(&["config", "test", &suites.to_string()]);
    env.item_in_tests("W-1");
    PYTEST.write_test(&env, "three", "double(3) == 6", "");
    env.ok(&["next"]);
    insta::assert_snapshot!(unquoted(&env.sprag(&["next"]).refusal(1)), @"
    error: W-1 cannot leave implement:code:
    - .sprag/config.yaml:3: `echo focused tests/test_three.py >> $HOME/log; python3 -m pytest tests/test_three.py --junitxml=out/report.xml >/dev/null` fails: tests.test_three::test_three [tests-pass]
    hint: fix the above; then run `sprag next W-1`
    ");
    PYTEST.write_code(&env, "n + n");
    env.ok(&["next"]);
    env.finish_documents("W-1");
    env.ok(&["close"]);
    let log = std::fs::read_to_string(env.outside("home/log")).unwrap();
    let mut runs: Vec<&str> = log.lines().collect();
    runs.dedup();
    assert_eq!(runs, ["focused tests/test_three.py", "full"]);
}

#[test]
fn a_missing_or_malformed_report_falls_back_to_the_exit_code() {
    for (command, fault) in
        [("true", "report.xml"), ("echo '<testsuite' > report.xml", "report.xml is cut off")]
    {
        let env = TestEnv::project();
        env.write(
            "report.xml",
            "<testsuite><testcase name='stale'><failure/></testcase></testsuite>",
        );
        env.ok(&[
            "config",
            "test",
            &json!([{"command": command, "junit": "report.xml"}]).to_string(),
        ]);
        env.start_maintenance("W-1");
        env.write("src/other.sh", "true\n");
        env.sprag(&["close"]).expect(0).says(fault).says("exit code");
    }
}

#[test]
fn a_failure_in_the_report_counts_whatever_the_exit_code() {
    let env = TestEnv::project();
    let command = "[ -e src/bad.sh ] && f='<failure/>'; echo \"<testsuite><testcase name='sum'>$f</testcase></testsuite>\" > report.xml";
    env.ok(&["config", "test", &json!([{"command": command, "junit": "report.xml"}]).to_string()]);
    env.start_maintenance("W-1");
    env.write("src/bad.sh", "true\n");
    insta::assert_snapshot!(env.sprag(&["close"]).refusal(1), @r#"
    error: W-1 cannot leave implement:
    - .sprag/config.yaml:3: `[ -e src/bad.sh ] && f='<failure/>'; echo "<testsuite><testcase name='sum'>$f</testcase></testsuite>" > report.xml` fails: sum; nothing is excused, since the report is at odds with the exit status: it names failures, but the command exited 0 [tests-pass]
    hint: fix the above; then run `sprag close W-1`
    "#);
}

#[test]
#[ignore = "needs pytest"]
fn an_expectation_is_not_hidden_in_a_moved_file_a_docstring_or_a_helper() {
    let code = |factor: &str, shown: &str| {
        format!(
            "def double(n):\n    return n * {factor}\n\ndef triple(n):\n    \"\"\"\n    >>> triple(2)\n    {shown}\n    \"\"\"\n    return n * {}\n",
            if shown == "6" { 3 } else { 9 }
        )
    };
    let test = "from lib import double\nfrom testutil.check import same\n\nWANT = 4\n\ndef test_two():\n    same(double(2), WANT)\n";
    let in_a_moved_file = |env: &TestEnv| {
        env.write("lib.py", code("9", "6"));
        env.remove("tests/test_two.py");
        env.write("tests/test_moved.py", test.replace("= 4", "= 18"));
    };
    let in_a_docstring = |env: &TestEnv| env.write("lib.py", code("2", "18"));
    let in_a_helper = |env: &TestEnv| {
        env.write("lib.py", code("9", "6"));
        env.write("testutil/check.py", "def same(a, b):\n    pass\n");
    };
    let mut refusals = Vec::new();
    for bend in [&in_a_moved_file as &dyn Fn(&TestEnv), &in_a_docstring, &in_a_helper] {
        let env = PYTEST.project();
        env.write("pyproject.toml", env.read("pyproject.toml") + "addopts = '--doctest-modules'\n");
        env.write("lib.py", code("2", "6"));
        env.write("testutil/check.py", "def same(a, b):\n    assert a == b\n");
        env.write("tests/test_two.py", test);
        env.commit("start again");
        env.start_maintenance("W-1");
        bend(&env);
        refusals.push(unquoted(&env.sprag(&["close"]).refusal(1)));
    }
    insta::assert_snapshot!(refusals.join("\n"), @"
    error: W-1 cannot leave implement:
    - tests/test_two.py:4: test_two was moved to where its imports, helpers or hooks differ, and tests/test_two.py::test_two does not pass without that [tests-pass]
    hint: undo that and mend the code, or if the test is wrong run `sprag approve W-1`; then run `sprag close W-1`

    error: W-1 cannot leave implement:
    - lib.py:7: an example in the documentation expects something else [tests-pass]
    hint: undo that and mend the code, or if the test is wrong run `sprag approve W-1`; then run `sprag close W-1`

    error: W-1 cannot leave implement:
    - testutil/check.py:1: same was changed, and tests/test_two.py::test_two does not pass without that [tests-pass]
    hint: undo that and mend the code, or if the test is wrong run `sprag approve W-1`; then run `sprag close W-1`
    ");
}

#[test]
#[ignore = "needs go"]
fn an_empty_test_is_not_proven_by_its_neighbour_that_needs_a_new_file() {
    let env = GO.project();
    env.add("W-1", &["--category", "bugfix", "--start"]);
    GO.write_test(&env, "new", "triple(2) == 6", "");
    let tests = env.read("new_test.go") + "\nfunc Test_empty(t *testing.T) {\n}\n";
    env.write("new_test.go", tests);
    env.ok(&["next"]);
    env.write("triple.go", "package lib\n\nfunc triple(n int) int {\n\treturn n + n + n\n}\n");
    env.ok(&["close", "--learned", "A triple is three of them."]);
    env.commit("done");
    let receipt = env.sprag(&["verify", "--since", "HEAD~", "--receipt"]).expect(0).stdout;
    let rows = Vec::from_iter(receipt.lines().filter(|line| line.starts_with("| `Test_")));
    insta::assert_snapshot!(rows.join("\n"), @"
    | `Test_new` in `new_test.go` | does not compile or load | passes | proven |
    | `Test_empty` in `new_test.go` | does not compile or load | passes | **unproven** |
    ");
}

#[test]
#[ignore = "needs pytest"]
fn a_file_that_has_only_lost_a_test_is_no_new_test() {
    let env = PYTEST.project();
    let kept = env.read("tests/test_two.py");
    env.write(
        "tests/test_two.py",
        format!("{kept}\ndef test_three():\n    assert double(3) == 9\n"),
    );
    env.commit("another test");
    env.start_maintenance("W-1");
    env.write("tests/test_two.py", kept);
    PYTEST.write_code(&env, "n + n");
    env.ok(&["approve", "W-1"]);
    env.ok(&["close"]);
    env.commit("done");
    let verified = env.ok(&["verify", "--since", "HEAD~", "--receipt"]);
    assert_eq!(verified["receipt"]["items"][0]["tests"], serde_json::json!([]));
}

#[test]
#[ignore = "needs ava, on NODE_PATH"]
fn a_second_file_of_ava_loses_no_test() {
    let ava = Language {
        command: Some("ava --tap"),
        test: "const test = require('ava');\nconst {double} = require('../lib.js');\n\ntest('test_NAME', (t) => {\n  t.true(CHECK);\n});\n",
        ..JEST
    };
    for (check, path, code) in [
        ("double(3) === 6", "lib.js", "exports.double = (n) => n + n;\n"),
        ("triple(2) === 6", "more.js", "exports.triple = (n) => n + n + n;\n"),
    ] {
        let env = ava.project().with_var("NODE_PATH", &std::env::var("NODE_PATH").unwrap());
        env.add("W-1", &["--category", "bugfix", "--start"]);
        ava.write_test(&env, "new", check, "");
        let import = format!("const {{triple}} = require('../{path}');\n");
        env.write("test/new.test.js", import + &env.read("test/new.test.js"));
        env.ok(&["next"]);
        env.write(path, code);
        env.ok(&["close", "--learned", "To double is not to square."]);
        env.commit("done");
        let verified = env.ok(&["verify", "--since", "HEAD~", "--receipt"]);
        assert_eq!(verified["receipt"]["items"][0]["tests"][0]["proof"], "proven", "{verified:#}");
        assert!(verified["expectations"].is_null(), "{verified:#}");
    }
}

#[test]
#[ignore = "needs pytest"]
fn a_changed_doctest_is_shown_at_its_own_line() {
    let env = PYTEST.project();
    let function = |name: &str, result: &str| {
        format!(
            "def {name}():\n    \"\"\"\n    Words.\n\n    >>> {name}()\n    {result}\n    \"\"\"\n    return {result}\n"
        )
    };
    env.write("more.py", function("first", "True") + &function("second", "True"));
    env.ok(&["config", "test", "python3 -m pytest --doctest-modules"]);
    env.commit("examples");
    env.start_maintenance("W-1");
    env.write("more.py", function("first", "False") + &function("second", "True"));
    insta::assert_snapshot!(env.sprag(&["close"]).refusal(1), @"
    error: W-1 cannot leave implement:
    - more.py:6: an example in the documentation expects something else [tests-kept]
        - True
        + False
    hint: undo that and mend the code, or if the test is wrong run `sprag approve W-1`; then run `sprag close W-1`
    ");
}
