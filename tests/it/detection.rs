//! What `init` finds in a repository, and what it says of it.
#![cfg(unix)]

use serde_json::{Value, json};

use crate::env::TestEnv;

const NODE_TESTS: &str = r#"{"scripts": {"test": "node --test"}}"#;

/// A repository made by `script`, in which `put PATH [TEXT]` writes a file.
fn repository(script: &str) -> TestEnv {
    let env = TestEnv::git_only();
    let put = r#"put() { mkdir -p -- "$(dirname -- "$1")"; printf '%s\n' "$2" > "$1"; }"#;
    env.run("sh", &["-ec", &format!("{put}\nNODE='{NODE_TESTS}'\n{script}")], "").expect(0);
    env
}

/// Each suite as `PATHS: COMMAND`, or the one command.
fn suites(test: &Value) -> Vec<String> {
    let Some(suites) = test.as_array() else {
        return test.as_str().map(str::to_owned).into_iter().collect();
    };
    let line = |suite: &Value| {
        let paths: Vec<&str> =
            suite["paths"].as_array().into_iter().flatten().filter_map(Value::as_str).collect();
        format!("{}: {}", paths.join(" "), suite["command"].as_str().unwrap())
    };
    suites.iter().map(line).collect()
}

#[track_caller]
fn check(cases: &[(&str, &[&str])]) {
    for (script, expected) in cases {
        assert_eq!(suites(&repository(script).ok(&["init"])["test"]), *expected, "{script}");
    }
}

#[test]
fn each_ecosystem_gets_its_command() {
    check(&[
        ("touch pom.xml build.gradle", &["mvn -B test"]),
        ("touch pom.xml mvnw; chmod +x mvnw", &["./mvnw -B test"]),
        ("touch settings.gradle.kts", &["gradle test"]),
        ("touch build.gradle gradlew", &["sh gradlew test"]),
        (
            "put CMakeLists.txt 'include (CTest)'",
            &[
                "cmake -S . -B build && cmake --build build && ctest --test-dir build --output-on-failure",
            ],
        ),
        (
            "put CMakeLists.txt 'enable_testing()'; put build/x; git add .",
            &["cmake -S . -B cmake-build-test && cmake --build cmake-build-test && \
               ctest --test-dir cmake-build-test --output-on-failure"],
        ),
        (
            "put CMakeLists.txt 'option(A_BUILD_TESTS \"\" OFF)\noption(A_FUZZ_TESTS \"\" OFF)'
             put test/CMakeLists.txt 'enable_testing()'",
            &["cmake -S . -B build -DA_BUILD_TESTS=ON && cmake --build build && \
               ctest --test-dir build/test --output-on-failure"],
        ),
        ("put CMakeLists.txt '# enable_testing()'", &[]),
        ("touch setup.py; put .venv/test_a.py", &[]),
        ("touch setup.py; put a/b/c_test.py", &["python3 -m pytest"]),
        ("put pytest.ini 'python_files = *.py'", &["python3 -m pytest"]),
        ("put test.py; put pytest.ini 'testpaths = test.py'", &["python3 -m pytest"]),
        ("put test_a.py; put .venv/Scripts/python.exe", &[".venv/Scripts/python.exe -m pytest"]),
        ("put A.sln; put tests/T/T.csproj Microsoft.NET.Test.Sdk", &["dotnet test"]),
        ("put 'A b.sln'; put A.Tests.csproj", &["dotnet test 'A b.sln'"]),
        ("put A.sln; put A/A.csproj", &[]),
        ("put Gemfile; put spec/a_spec.rb", &["bundle exec rspec"]),
        ("put Gemfile; put test/a_test.rb; put bin/rails", &["bundle exec rails test"]),
        ("put Rakefile Rake::TestTask; put test/test_a.rb", &["rake test"]),
        (
            "put Rakefile Rake::TestTask; put spec/a_spec.rb; put spec/spec_helper.rb minitest",
            &["rake test"],
        ),
        ("put Gemfile; put test/test_helper.rb", &[]),
        ("put composer.json '\"phpunit/phpunit\"'; put phpunit.xml.dist", &["vendor/bin/phpunit"]),
        ("put composer.json; put tests/ATest.php", &["phpunit tests"]),
    ]);
}

#[test]
fn each_package_of_a_monorepo_is_a_suite_unless_an_outer_one_tests_it() {
    check(&[
        (
            "put package.json \"$NODE\"; put api/go.mod; put 'my [app]/Cargo.toml'; put ./-x/go.mod",
            &[
                ": npm test",
                "/-x: cd ./-x && go test ./...",
                "/api: cd api && go test ./...",
                "/my \\[app\\]: cd 'my [app]' && cargo test",
            ],
        ),
        ("put examples/a/go.mod; put tests/b/go.mod; put vendor/c/go.mod; put .d/go.mod", &[]),
        (
            "put Cargo.toml '[workspace]\nexclude = [\"b\"]'; put a/Cargo.toml; put b/Cargo.toml",
            &[": cargo test --workspace", "/b: cd b && cargo test"],
        ),
        (
            "put pom.xml '<module>a</module>'; put a/pom.xml; put a/src/test/T.java",
            &["mvn -B test"],
        ),
        ("put package.json \"$NODE\"; put android/build.gradle", &["npm test"]),
        (
            r#"put package.json '{"workspaces": ["p/*"], "scripts": {"test": "npm test -ws"}}'
               put p/a/package.json "$NODE""#,
            &["npm test"],
        ),
        (
            r#"put package.json '{"workspaces": ["p/*"], "scripts": {"test": "turbo run test"}}'
               put turbo.json '"^build"'; put p/a/package.json '{"name": "a", "scripts": {"test": "x"}}'"#,
            &["cd p/a && (cd ../../ && npx --no -- turbo run build '--filter=a^...') && npm test"],
        ),
        (
            r#"put pnpm-workspace.yaml 'packages: [p/*]'; put pnpm-lock.yaml; put package.json {}
               put p/a/package.json '{"name": "@x/a", "scripts": {"test": "x"}}'
               put p/b/package.json '{"name": "b", "dependencies": {"@x/a": "*"}}'
               put p/c/package.json '{"dependencies": {"b": "*"}, "scripts": {"test": "x"}}'"#,
            &["/p/a: cd p/a && pnpm test", "/p/c /p/b /p/a: cd p/c && pnpm test"],
        ),
        (
            "put .venv/bin/python; put pyproject.toml; put test_a.py; put b/setup.py; put b/test_b.py",
            &[
                ": .venv/bin/python -m pytest --ignore=b",
                "/b: cd b && ../.venv/bin/python -m pytest",
            ],
        ),
        (
            r#"put A/A.csproj; put A.Tests/A.Tests.csproj '"..\A\A.csproj"'; put go/go.mod"#,
            &["/A.Tests /A: cd A.Tests && dotnet test", "/go: cd go && go test ./..."],
        ),
    ]);
}

#[test]
fn init_in_a_package_says_where_it_wrote_and_what_it_chose() {
    let env = repository(
        "put web/package.json \"$NODE\"; put web/package-lock.json; put api/go.mod; put ml/setup.py",
    );
    let said = env.at("web").sprag(&["init"]).expect(0).stdout;
    let root = env.root.canonicalize().unwrap().display().to_string();
    let said: Vec<&str> = said.lines().take_while(|line| !line.starts_with("test paths")).collect();
    insta::assert_snapshot!(said.join("\n").replace(&root, "ROOT"), @r"
    in the repository's root, ROOT:
    created .sprag/config.yaml
    created .sprag/workflow.yaml
    created .sprag/.gitignore
    project: Go, Python, Node
    test commands:
      cd api && go test ./...
        for: /api
      cd web && npm test
        for: /web
        setup: cd web && (npm ls >/dev/null 2>&1 || npm ci)
    no tests found in: ml; add their suites to `test` in .sprag/config.yaml
    ");
}

#[test]
fn a_workspace_is_installed_from_its_top_and_built_if_its_packages_load_output() {
    for (main, setup) in [
        ("index.js", "yarn install --frozen-lockfile"),
        ("dist/index.js", "yarn install --frozen-lockfile && yarn run build"),
    ] {
        let env = repository(&format!(
            r#"put package.json '{{"workspaces": ["p/*"], "scripts": {{"build": "x"}}}}'; put yarn.lock
               put p/a/package.json '{{"main": "{main}", "scripts": {{"test": "x"}}}}'; put p/a/index.js"#
        ));
        assert_eq!(env.ok(&["init"])["setup"], setup);
    }
}

#[test]
fn a_command_of_the_users_own_gets_no_setup() {
    for (command, has_setup) in [("npm test", true), ("make check", false)] {
        let env = repository("put package.json \"$NODE\"; put package-lock.json");
        assert_eq!(env.ok(&["init", "--test", command])["setup"].is_string(), has_setup);
    }
}

#[test]
fn an_ignored_lock_file_of_npm_is_not_relied_on() {
    let script = r#"put package.json '{"scripts": {"test": "mocha"}, "devDependencies": {"mocha": "5"}}'
        put package-lock.json; put .gitignore package-lock.json"#;
    let setup = repository(script).ok(&["init"])["setup"].take();
    assert_eq!(setup, "npm ls >/dev/null 2>&1 || npm install --no-package-lock");
}

#[test]
fn the_tests_of_any_language_are_tests_and_code_called_spec_is_not() {
    let env = repository("put Cargo.toml; put src/spec/old.rs; put src/main/java/test/Old.java");
    env.ok(&["init", "--test", "true"]);
    env.commit("start");
    env.ok(&["new", "A bug", "--id", "W-1", "--category", "bugfix", "--start"]);
    for (path, is_test) in [
        ("api/a_test.go", true),
        ("api/test_a.py", true),
        ("lib/a_spec.rb", true),
        ("App.Core/SumTests.cs", true),
        ("src/spec/a.test.js", true),
        ("src/main/java/test/AbTest.java", false),
        ("api/latest.go", false),
    ] {
        env.write(path, "x\n");
        let refusal = env.sprag(&["next"]).expect(1);
        assert_eq!(!refusal.stderr.contains("[paths]"), is_test, "{path}: {refusal:?}");
        env.remove(path);
    }
    let patterns = env.ok(&["config", "paths.tests"])["value"].take();
    assert!(patterns.as_array().unwrap().contains(&json!("!/src/spec/**/*.rs")), "{patterns}");
}

#[test]
fn code_that_no_suite_covers_runs_them_all_if_that_is_set() {
    for (uncovered, changed, ran) in [
        ("all-suites", "shared/x.sh", "a\nb\n"),
        ("all-suites", "a/x.sh", "a\n"),
        ("all-suites", "CHANGELOG.md", ""),
        ("no-suite", "shared/x.sh", ""),
    ] {
        let env = TestEnv::git_only();
        env.ok(&["init"]);
        let suite = |name| json!({"paths": name, "command": format!("echo {name} >> $HOME/log")});
        env.ok(&["config", "test", &json!([suite("a"), suite("b")]).to_string()]);
        env.ok(&["config", "uncovered", uncovered]);
        env.commit("start");
        env.start_maintenance("W-1");
        env.write(changed, "true\n");
        env.ok(&["close"]);
        let log = std::fs::read_to_string(env.outside("home/log")).unwrap_or_default();
        assert_eq!(log, ran, "{uncovered} {changed}");
    }
}

#[test]
fn a_scratch_checkout_gets_the_setup_of_its_own_suite_alone() {
    let env = repository("put a/old.sh true; put a/code.txt old; put b/code.txt old");
    env.ok(&["init"]);
    let run = "cd a && for test in *.sh; do sh $test || exit 1; done";
    let suites = json!([
        {"paths": "a", "command": run, "setup": "echo a >> $HOME/log"},
        {"paths": "b", "command": "true", "setup": "echo b >> $HOME/log; false"},
    ]);
    env.ok(&["config", "test", &suites.to_string()]);
    env.commit("start");
    env.ok(&["new", "A bug", "--id", "W-1", "--category", "bugfix", "--start"]);
    env.write("a/new_test.sh", "grep -q new code.txt\n");
    env.ok(&["next"]);
    assert_eq!(std::fs::read_to_string(env.outside("home/log")).unwrap(), "a\n");
}

#[test]
fn the_suites_run_only_when_asked_and_what_is_red_is_said() {
    let env = repository(
        "put tap '#!/bin/sh\necho 1..2; echo ok 1 - adds; echo not ok 2 - divides; exit 1'; chmod +x tap",
    );
    env.ok(&["init"]);
    let suites = json!([
        {"command": "touch $HOME/ran"},
        {"command": "./tap"},
        {"command": "echo no compiler; exit 2", "setup": "make tools"},
    ]);
    env.ok(&["config", "test", &suites.to_string()]);
    env.sprag(&["init", "--yes"]).expect(0);
    assert!(!env.outside("home/ran").exists());
    let said = env.sprag(&["init", "--run-tests"]).expect(0).stdout;
    insta::assert_snapshot!(&said[said.find("green").unwrap()..], @r#"
    green: `touch $HOME/ran`: it names no tests, so only its exit status counts
    red: `./tap`: 1 passed, 1 failed: divides
      gates excuse these as already broken; to mend one, run `sprag new TITLE --fixes TEST`
    red: `echo no compiler; exit 2`: it exits 2, and names no test
      | no compiler
      gates cannot excuse this: run `make tools`, mend it or change `test` in .sprag/config.yaml, then run `sprag init --run-tests`
    "#);
    assert_eq!(env.ok(&["init", "--run-tests"])["runs"][1]["failures"], json!(["divides"]));
}
