//! `node --test`, Jest, Vitest, Mocha and tape themselves, and the package managers around them.

use super::{Sample, first_failure};

const ODDS: &str =
    "?the report is at odds with the exit status: it names failures, but the command exited 0";
/// It needs `describe` and `it`.
const SUM: &str = "describe('sum', () => { it('adds', () => { throw new Error('no') }); \
                   it('twin', () => {}); it('twin', () => {}); it.skip('later', () => {}) })";
const NODE: &str = "const { describe, it, test } = require('node:test');";

fn with_node(body: &str) -> String {
    format!("{NODE}\n{body}")
}

#[test]
#[ignore = "needs node"]
fn node() {
    let wait = "await new Promise((go) => setTimeout(go, 200))";
    let nested = "test('outer', () => require('child_process').spawnSync('node', ['--test', 'a.js'], \
                  { env: { ...process.env, NODE_TEST_CONTEXT: undefined } }))";
    let project = Sample::new(&[
        ("a.js", &with_node(SUM)),
        ("sub.js", &with_node("test('p', (t) => t.test('s', () => { throw 1 }))")),
        ("exit.js", &with_node(&format!("test('x', async () => {{ {wait}; process.exit(0) }})"))),
        ("at_once.js", &with_node("test('x', () => process.exit(0))")),
        ("nested.js", &with_node(nested)),
        ("import.js", "require('./missing')"),
        ("syntax.js", "this is not ("),
        ("plain.js", "require('assert').equal(1, 2)"),
    ]);
    let all = "-adds; ~later; -sum; +twin; +twin #2";
    let unloaded = format!("{all}; !import.js WantsCode; !syntax.js Syntax");
    project.check(&[
        ("node --test a.js import.js syntax.js", &unloaded),
        (
            "env -u SPRAG_REPORTS node --test --test-reporter tap a.js import.js syntax.js",
            &unloaded,
        ),
        ("node --test --test-reporter dot a.js", all),
        ("NODE_OPTIONS=--no-warnings node --test a.js >/dev/null", all),
        ("node --test-reporter tap a.js", all),
        ("node --test a.js | tail -1", &format!("{all}; {ODDS}")),
        ("node --test sub.js plain.js", "-p; -plain.js; -s"),
        ("node --test nested.js", "+outer"),
        (
            "node --test exit.js",
            &format!(
                "+exit.js; -x; ?exit.js called process.exit(); ?exit.js stopped early; {ODDS}"
            ),
        ),
        ("node --test at_once.js", "+at_once.js; ?at_once.js called process.exit()"),
    ]);
    let files = [("t/a.js", &*with_node("test('a', () => { throw new Error(__filename) })"))];
    assert_eq!(first_failure(&files, "node --test t/a.js"), "t/a.js | a | Error: t/a.js");
}

#[test]
#[ignore = "needs npm, pnpm and yarn"]
fn package_managers() {
    let member =
        |name| format!(r#"{{"name": "{name}", "scripts": {{"test": "node --test t.js"}}}}"#);
    let project = Sample::new(&[
        (
            "package.json",
            r#"{"name": "root", "private": true, "workspaces": ["p/*"], "scripts": {
                "test": "node --test p/a/t.js", "all": "npm test && node check.js"}}"#,
        ),
        ("pnpm-workspace.yaml", "packages:\n  - p/*\n"),
        ("yarn.lock", ""),
        ("p/a/package.json", &member("a")),
        ("p/a/t.js", &with_node("test('a', () => { throw 1 })")),
        ("p/b/package.json", &member("b")),
        ("p/b/t.js", &with_node("test('b', () => {})")),
    ]);
    project.run("YARN_ENABLE_IMMUTABLE_INSTALLS=false YARN_ENABLE_TELEMETRY=0 yarn install");
    project.check(&[
        ("npm test >/dev/null", "-a"),
        ("yarn test >/dev/null", "-a"),
        ("npm run all", "-a; ?the step `node check.js` did not run"),
        ("npm test --workspaces", "-a; +b"),
        ("pnpm -r --workspace-concurrency=1 test", "-a; +b"),
        (
            "sh -c 'pnpm -r --workspace-concurrency=1 test'",
            "-a; ?the report of `node --test t.js` is missing",
        ),
    ]);
}

#[test]
#[ignore = "needs jest"]
fn jest() {
    let reporter = "module.exports = class { onRunComplete() { console.log('own reporter') } }";
    let project = Sample::new(&[
        ("package.json", "{}"),
        ("a.test.js", SUM),
        ("import.test.js", "require('./missing')"),
        ("syntax.test.js", "this is not ("),
        ("exit.test.js", "it('x', () => process.exit(0))"),
        ("reporter.js", reporter),
    ]);
    let all = "-sum › adds; ~sum › later; +sum › twin; +sum › twin #2";
    let unloaded = "!import.test.js WantsCode; !syntax.test.js Syntax";
    project.check(&[
        ("jest -i a.test import syntax", &format!("{all}; {unloaded}")),
        (
            "env -u SPRAG_REPORTS jest -i a.test import syntax",
            &format!("-sum › adds; {unloaded}; 2 more"),
        ),
        ("NODE_OPTIONS=--experimental-vm-modules jest --watchAll a.test", all),
        ("jest exit", "?jest crashed or exited early, and its report is cut off"),
        (
            "jest -i --no-cache --bail a.test import",
            &format!("{all}; ?jest stopped early, with 1 of its files to go"),
        ),
        ("jest nothing", "no tests"),
    ]);
    let (ledger, output) = project.run("jest --reporters ./reporter.js -- a.test");
    assert!(ledger.is_whole() && output.trim() == "own reporter", "{output}");
    let files = [("package.json", "{}"), ("t/a.test.js", "it('a', () => expect(1).toBe(2))")];
    assert_eq!(
        first_failure(&files, "jest"),
        "t/a.test.js | a | Error: expect(received).toBe(expected) // Object.is equality\n\
         Expected: 2\nReceived: 1"
    );
}

#[test]
#[ignore = "needs vitest"]
fn vitest() {
    let project = Sample::new(&[
        ("package.json", "{}"),
        ("vitest.config.mjs", "export default { test: { globals: true } }"),
        ("own.config.mjs", "export default { test: { globals: true, reporters: ['junit'] } }"),
        ("a.test.js", SUM),
        ("import.test.js", "import './missing'"),
        ("syntax.test.js", "this is not ("),
        (
            "hook.test.js",
            "describe('g', () => { beforeAll(() => { throw 1 }); it('x', () => {}) })",
        ),
        ("stray.test.js", "it('x', () => { Promise.reject(new Error('late')) })"),
    ]);
    let all = "-a.test.js > sum > adds; ~a.test.js > sum > later; +a.test.js > sum > twin; \
               +a.test.js > sum > twin #2";
    let unloaded = "!import.test.js WantsCode; !syntax.test.js Syntax";
    project.check(&[
        (
            "vitest --watch a.test import syntax hook",
            &format!("{all}; -hook.test.js > g > x; {unloaded}"),
        ),
        (
            "env -u SPRAG_REPORTS vitest a.test import syntax",
            &format!("-a.test.js > sum > adds; {unloaded}; 2 more"),
        ),
        (
            "vitest run stray",
            "+stray.test.js > x; ?vitest caught an error outside any test (Error: late)",
        ),
        ("vitest run nothing", "no tests"),
    ]);
    let (ledger, _) = project.run("vitest run --bail 1 a.test");
    assert_eq!(ledger.gaps, ["vitest stopped early"]);
    let (ledger, output) = project.run("vitest run -c own.config.mjs a.test");
    assert!(ledger.is_whole() && output.contains("<testsuites"), "{output}");
}

#[test]
#[ignore = "needs mocha"]
fn mocha() {
    let project = Sample::new(&[
        ("a.js", SUM),
        ("import.js", "require('./missing')"),
        ("exit.js", "it('x', () => process.exit(2))"),
        ("retry.js", "let n = 0; it('x', function () { this.retries(1); if (!n++) throw 1 })"),
        ("hook.js", "describe('g', () => { before(() => { throw Error() }); it('x', () => {}) })"),
    ]);
    let all = "-sum adds; ~sum later; +sum twin; +sum twin #2";
    let unloaded = "!a test file WantsCode; ?mocha stopped before it ran any test";
    project.check(&[
        ("mocha --reporter dot a.js retry.js", &format!("{all}; +x")),
        ("mocha --parallel --jobs 2 a.js", all),
        ("mocha --no-warnings a.js", all),
        ("mocha --bail a.js", "-sum adds; ?mocha stopped early, with 3 of its tests to go"),
        ("mocha exit.js", "-x; ?mocha crashed or exited early, and its report is cut off"),
        ("mocha import.js", unloaded),
        (
            "mocha hook.js",
            "!g \"before all\" hook for \"x\" Other; ?mocha stopped early, with 1 of its tests to go",
        ),
        (
            "env -u SPRAG_REPORTS mocha a.js",
            "-sum adds; 2 more; ?mocha's output does not tell whether every test ran",
        ),
        ("env -u SPRAG_REPORTS mocha import.js", unloaded),
        ("mocha", "no tests"),
    ]);
}

#[test]
#[ignore = "needs tape, on NODE_PATH"]
fn tape() {
    let tests = "const test = require('tape');\n\
                 test('adds', (t) => { t.ok(1); t.equal(1, 2); t.end() });\n\
                 test('halves', (t) => { t.ok(1); t.end() });\n";
    let crash = format!("{tests}test('x', () => {{ throw new Error() }})");
    Sample::new(&[("test.js", tests), ("crash.js", &crash)]).check(&[
        ("tape test.js", "-adds; +halves"),
        ("node test.js", "-adds; +halves"),
        ("tape crash.js", "-adds; +halves; ?the TAP report is cut off before its plan"),
    ]);
}
