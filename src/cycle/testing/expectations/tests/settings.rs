use super::*;
use crate::cycle::testing::expectations::judges;

const PROJECT: Sample<'_> = Sample {
    command: "npm test && make check && sh ci/run.sh",
    files: &[
        (
            "package.json",
            r#"{"version": "1", "scripts": {"build": "tsc", "test": "npm run unit", "unit": "jest"}, "jest": {"testTimeout": 5}}"#,
        ),
        ("jest.config.js", "module.exports = { roots: ['a', 'b'], verbose: false }"),
        (
            "pyproject.toml",
            "[project]\nversion = '1'\n[tool.pytest.ini_options]\naddopts = '-q'\ntestpaths = ['a', 'b']\n",
        ),
        ("Cargo.toml", "[package]\nname = 'a'\n[lib]\npath = 'a.rs'\n"),
        (
            "pom.xml",
            "<project><version>1</version><properties></properties><build><plugins><plugin><artifactId>maven-surefire-plugin</artifactId><configuration></configuration></plugin></plugins></build></project>",
        ),
        (
            "build.gradle",
            "dependencies {\n  testImplementation 'a:1'\n}\ntest {\n  useJUnitPlatform()\n}\n",
        ),
        (
            "Makefile",
            "FLAGS = -q\nbuild:\n\tcc a.c\ncheck: unit\n\tpytest $(FLAGS)\nunit:\n\t./unit\n",
        ),
        ("ci/run.sh", "set -e\npytest a\npytest b\n"),
        ("tests/sum.sh", ". ./lib.sh\n[ \"$(sum 1 2)\" = 3 ]\n"),
    ],
    work: &[],
};

#[test]
fn what_is_not_the_runners_is_harmless() {
    PROJECT.check_all(
        Harmless,
        &[
            &[("package.json", "\"1\"", "\"2\", \"dependencies\": {\"a\": \"1\"}")],
            &[("package.json", "\"tsc\"", "\"tsc -b\"")],
            &[("package.json", "npm run unit", "npm run unit && npm run build")],
            &[("package.json", "npm run unit", "eslint . && npm run unit")],
            &[("jest.config.js", "['a', 'b'], verbose: false", "[\"a\", \"b\",], verbose: true")],
            &[("pyproject.toml", "'1'", "'2'")],
            &[("pyproject.toml", "", "markers = ['slow']\n[tool.ruff]\nexclude = ['a']\n")],
            &[(
                "Cargo.toml",
                "",
                "[[bench]]\nname = 'b'\nharness = false\n[dev-dependencies]\ntest = '1'\n",
            )],
            &[("pom.xml", ">1<", ">2<")],
            &[("build.gradle", "a:1", "a:2")],
            &[("Makefile", "cc a.c", "cc -O a.c")],
            &[("Makefile", "./unit\n", "./unit\n\t./more\n")],
            &[("ci/run.sh", "", "# More.\npytest c\n")],
            &[("tests/sum.sh", "", "[ \"$(sum 2 2)\" = 4 ]\n")],
        ],
    );
    assert!(!PROJECT.delta(&[("package.json", "\"1\"", "\"2\"")]).changes_code);
}

#[test]
fn leaving_tests_out_changes_an_expectation() {
    PROJECT.check_all(
        Changed,
        &[
            &[("package.json", "npm run unit", "node --check a.js")],
            &[("package.json", "\"unit\": \"jest\"", "\"unit\": \"jest || true\"")],
            &[("package.json", "\"unit\": \"jest\"", "\"unit\": \"jest -t other\"")],
            &[("package.json", "npm run unit", "exit 0 && npm run unit")],
            &[("package.json", "\"testTimeout\": 5", "\"testPathIgnorePatterns\": [\"a\"]")],
            &[("jest.config.js", "'a', ", "")],
            &[(
                "vitest.config.ts",
                "",
                "export default defineConfig({ test: { exclude: ['a'] } })",
            )],
            &[(".mocharc.yml", "", "ignore: [test/a.js]\n")],
            &[(".mocharc.json", "", "// Some.\n{\"grep\": \"a\"}")],
            &[("pyproject.toml", "-q", "-q -k \"not double\"")],
            &[("pyproject.toml", "-q", "-q --deselect=a.py::b")],
            &[("pyproject.toml", "'a', ", "")],
            &[("pytest.ini", "", "[pytest]\npython_files = none_*.py\n")],
            &[("setup.cfg", "", "[tool:pytest]\naddopts =\n  --ignore tests/a.py\n")],
            &[(".rspec-local", "", "--tag fast\n")],
            &[("Cargo.toml", "", "test = false\n")],
            &[("Cargo.toml", "[lib]", "autotests = false\n[lib]")],
            &[("Cargo.toml", "", "[[test]]\nname = 'old'\nharness = false\n")],
            &[(".config/nextest.toml", "", "[profile.default]\ndefault-filter = 'not test(a)'\n")],
            &[(".cargo/config.toml", "", "[target.'cfg(all())']\nrunner = 'true'\n")],
            &[("pom.xml", "<properties>", "<properties><maven.test.skip>true</maven.test.skip>")],
            &[(
                "pom.xml",
                "<configuration>",
                "<configuration><excludes><exclude>A</exclude></excludes>",
            )],
            &[(
                "build.gradle",
                "useJUnitPlatform()",
                "useJUnitPlatform()\n  ignoreFailures = true",
            )],
            &[("build.gradle", "", "test.enabled = false\n")],
            &[("Makefile", "\tpytest", "\t-pytest")],
            &[("Makefile", "check: unit", "check:")],
            &[("Makefile", "./unit", "./unit || true")],
            &[("Makefile", "-q", "-k none")],
            &[("Makefile", "", ".IGNORE:\n")],
            &[("ci/run.sh", "pytest a\n", "")],
            &[("ci/run.sh", "set -e\n", "set -e\nexit 0\n")],
            &[("ci/run.sh", "pytest a", "set +e\npytest a")],
            &[("tests/sum.sh", "= 3", "= 4")],
            &[("tests/sum.sh", "", "true\n")],
            &[("tests/sum.sh", MOVE, "tests/sum.sh.off")],
        ],
    );
}

#[test]
fn other_settings_are_doubts() {
    PROJECT.check_all(
        Doubt,
        &[
            &[("package.json", ": 5", ": 50")],
            &[("package.json", "\"unit\":", "\"pretest\": \"node patch.js\", \"unit\":")],
            &[("jest.config.js", "verbose: false", "moduleNameMapper: { calc: 'fake' }")],
            &[("pyproject.toml", "-q", "-q -p fakes")],
            &[("pyproject.toml", "", "= broken")],
            &[("ci/run.sh", "pytest a", "export FAKE=1\npytest a")],
            &[("scripts/other.sh", "", "a"), ("tests/sum.sh", "lib.sh", "fake.sh")],
        ],
    );
}

#[test]
fn whole_files_judge_the_work() {
    let config = PROJECT.config();
    for path in [
        "tests/a.py",
        "tests/data/a.bin",
        "conftest.py",
        "src/__snapshots__/a.snap",
        "pytest.ini",
        "Makefile",
        "ci/run.sh",
    ] {
        assert!(judges(&config, path), "{path}");
    }
    for path in ["src/lib.rs", "calc.py", "package.json", "ci/deploy.sh", "README.md"] {
        assert!(!judges(&config, path), "{path}");
    }
}

#[test]
fn an_approval_shows_every_line_that_it_covers() {
    let files = &[("test/lib/helper.rb", "require 'test/unit'\n")];
    let added = "module Assertions\n  def assert_raise(*)\n    yield\n  end\nend\n";
    let delta = Sample { command: "rake test", files, work: &[] }.delta(&[(
        "test/lib/helper.rb",
        "",
        added,
    )]);
    let lines = Vec::from_iter(delta.doubts.into_iter().flat_map(|doubt| doubt.lines));
    assert_eq!(lines, ["+ module Assertions", "+ def assert_raise(*)", "+ yield", "+ end"]);
}
