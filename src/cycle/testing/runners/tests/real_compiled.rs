//! cargo, nextest, go and CTest themselves.

use super::{Files, Sample, first_failure};

const CRATE: Files<'static> = &[
    ("Cargo.toml", "[package]\nname = \"a\"\nversion = \"0.1.0\"\nedition = \"2021\"\n"),
    ("src/lib.rs", "/// ```\n/// a::f();\n/// ```\npub fn f() {}\n#[test] #[ignore] fn slow() {}"),
    ("tests/t.rs", "mod m { #[test] fn bad() { assert_eq!(1, 2) } }\n#[test] fn same() {}"),
    ("tests/u.rs", "#[test] fn same() { print!(\"test fake ... FAILED\") }"),
];
const CRASHES: Files<'static> = &[
    ("tests/exit.rs", "#[test] fn leaves() { std::process::exit(0) }"),
    ("tests/abort.rs", "#[test] fn aborts() { std::process::abort() }"),
];

#[test]
#[ignore = "needs cargo"]
fn cargo() {
    let project = Sample::new(CRATE);
    let all = "-m::bad; +same; +same; ~slow; +src/lib.rs - f";
    project.check(&[
        ("cargo test", all),
        ("set -e; cargo test -q", all),
        (
            "cargo test --test t 2>&1 | tail -1",
            "-m::bad; +same; ?the report is at odds with the exit status: it names failures, but \
             the command exited 0",
        ),
        (
            "sh -c 'cargo test'",
            "-m::bad; +same; ~slow; \
             ?cargo stopped at the first target that failed (it lacks `--no-fail-fast`)",
        ),
        ("cargo test --lib && cargo test --test t", "-m::bad; +same; ~slow"),
        (
            "cargo test --test t && cargo test --lib",
            "-m::bad; +same; ?the step `cargo test --lib` did not run",
        ),
    ]);
    project.write(CRASHES);
    project.check(&[
        (
            "cargo test --test exit --test t -- --test-threads 2",
            "-m::bad; +same; ?the test program tests/exit.rs (exit) stopped before its totals",
        ),
        (
            "cargo test --test abort -- --test-threads 1",
            "-aborts; ?the test program tests/abort.rs (abort) stopped before its totals",
        ),
    ]);
    for (source, cause) in [
        ("#[test] fn t() { a::missing() }", "WantsCode"),
        ("fn (", "Syntax"),
        ("#![deny(warnings)] fn unused() {}", "Other"),
    ] {
        project.write(&[("tests/x.rs", source)]);
        let expected =
            format!("!a (test \"x\") {cause}; ?the build failed, so its tests did not run");
        project.check(&[("cargo test --test x", &expected)]);
    }
    assert_eq!(
        first_failure(CRATE, "cargo test --test t -- --test-threads 1"),
        "- | bad | assertion `left == right` failed\nleft: 1\nright: 2"
    );
}

#[test]
#[ignore = "needs cargo-nextest"]
fn nextest() {
    let project = Sample::new(CRATE);
    project.write(CRASHES);
    let all = "-aborts; +leaves; -m::bad; +same; +same; ~slow";
    project.check(&[
        ("cargo nextest run", all),
        ("cargo nextest run --retries 1", all),
        (
            "cargo nextest run && cargo test --doc",
            &format!("{all}; ?the step `cargo test --doc` did not run"),
        ),
        ("cargo nextest run --fail-fast -j1 --test t", "-m::bad; ?nextest stopped early"),
        ("cargo nextest run --lib", "~slow"),
    ]);
    let (ledger, _) = project.run("cargo nextest run --test t bad");
    assert!(ledger.tests.iter().any(|test| test.detail.starts_with("assertion `left")));
    project.write(&[("tests/x.rs", "#[test] fn t() { a::missing() }")]);
    project.check(&[(
        "cargo nextest run",
        "!a (test \"x\") WantsCode; ?the build failed, so its tests did not run",
    )]);
}

#[test]
#[ignore = "needs go"]
fn go() {
    let package = |name, body| format!("package {name}\nimport \"testing\"\n{body}\n");
    let a = package(
        "a",
        "func TestSum(t *testing.T) { t.Run(\"sub\", func(t *testing.T) { t.Error(\"bad\") }) }\n\
         func TestOk(t *testing.T) { t.Parallel() }\nfunc TestLater(t *testing.T) { t.Skip() }",
    );
    let panics = package("p", "func TestP(t *testing.T) { panic(1) }\nfunc TestQ(t *testing.T) {}");
    let project = Sample::new(&[
        ("go.mod", "module ex\ngo 1.19\n"),
        ("a/a_test.go", &a),
        ("b/b_test.go", &package("b", "func TestOk(t *testing.T) {}")),
        ("p/p_test.go", &panics),
        ("w/w_test.go", &package("w", "func TestW(t *testing.T) { missing() }")),
        ("v/v_test.go", &package("v", "func TestV(t *testing.T) { t.Logf(\"%d\", \"\") }")),
        ("n/n_test.go", &package("n", "func TestN(t *testing.T) { print(\"no line end\") }")),
        ("none/none.go", "package none\n"),
    ]);
    let all = "~TestLater; +TestOk; +TestOk; -TestSum; -TestSum/sub; !ex/v Other; !ex/w WantsCode";
    project.check(&[
        ("go test ./a ./b ./v ./w ./none", all),
        ("sh -c 'go test ./a ./b ./v ./w ./none'", all),
        ("go test ./p", "-TestP; ?the tests of ex/p stopped early"),
        ("sh -c 'go test ./p'", "-TestP; ?the tests of ex/p stopped early"),
        ("go test -failfast ./a", "-TestSum; -TestSum/sub; ?go stopped early"),
        ("go test ./n", "+TestN"),
        ("sh -c 'go test ./n'", "+TestN"),
        ("go test ./none", "no tests"),
    ]);
    let (ledger, output) = project.run("go test -run Sum ./a");
    assert_eq!(
        (&*ledger.tests[1].written_as, &*ledger.tests[1].detail),
        ("TestSum", "a_test.go: bad")
    );
    assert!(output.contains("\n--- FAIL: TestSum") && !output.contains("Action"), "{output}");
}

#[test]
#[ignore = "needs cmake"]
fn ctest() {
    let lists = "cmake_minimum_required(VERSION 3.10)\nproject(a NONE)\nenable_testing()\n\
                 add_test(NAME bad COMMAND sh -c \"echo 1..1; echo not ok 1 inner; exit 1\")\n\
                 add_test(NAME crash COMMAND sh -c \"kill -SEGV $$\")\n\
                 add_test(NAME ok COMMAND true)\nadd_test(NAME off COMMAND true)\n\
                 set_tests_properties(off PROPERTIES DISABLED 1)\n";
    Sample::new(&[("CMakeLists.txt", lists)]).check(&[
        ("cmake -B b . && ctest --test-dir b", "-bad; -crash; ~off; +ok"),
        ("cd b && ctest --stop-on-failure", "-bad; ?ctest stopped early"),
        ("cd b && ctest -R nothing", "no tests"),
    ]);
}
