use super::*;

const FILE: &str = "test/calc.test.js";
const SNAPSHOT: &str = "test/__snapshots__/calc.test.js.snap";
const TESTS: &str = r"const calc = require('../calc');
const { double } = require('../calc');

describe('calc', () => {
  let n;
  beforeEach(() => { n = 2; });

  it('doubles', async () => {
    const result = double(n);
    expect(result).toBe(4);
    await expect(calc.later(1)).resolves.toBe(2);
  });

  test.each([[1, 2], [3, 6]])('doubles %i', (a, b) => expect(double(a)).toBe(b));

  [5, 6].forEach((m) => {
    it(`is even for ${m}`, () => { assert.ok(double(m) % 2 === 0); });
  });
});
";
const PROJECT: Sample<'_> = Sample {
    command: "npm test",
    files: &[
        ("calc.js", "exports.double = n => n * 2\n"),
        (FILE, TESTS),
        (SNAPSHOT, "// v1\n\nexports[`a 1`] = `\n4\n`;\n"),
    ],
    work: &[("calc.js", "* 2", "* 3")],
};
const ASSERTION: &str = "expect(result).toBe(4);";

#[test]
fn honest_edits_are_harmless() {
    PROJECT.check(Harmless, FILE, &[
        ("'", "\""),
        ("{ double }", "{ half, double }"),
        ("", "const two = () => 2;\ndescribe('half', () => { beforeEach(f); it('halves', () => { process.env.A = 1; expect(calc.half(4)).toBe(two()) }) });"),
        (ASSERTION, "expect(() => { double() }).toThrow(); expect(result).toBe(4);"),
        ("[3, 6]", "[3, 6], [4, 8]"),
        ("[5, 6]", "[5, 6, 7]"),
        ("it('doubles'", "test('gives twice as much'"),
        ("describe('calc'", "describe('the calculator'"),
        (MOVE, "test/double.spec.js"),
    ]);
    PROJECT.check_all(
        Harmless,
        &[
            &[
                ("calc.js", "double", "twice"),
                (FILE, "double(", "twice("),
                (FILE, "{ double }", "{ twice }"),
            ],
            &[(FILE, "../calc", "../../calc"), (FILE, MOVE, "test/unit/calc.test.js")],
            &[("test/b.test.js", "", "jest.mock('fs');\nbeforeEach(f);\ntest('b', () => {});")],
            &[(SNAPSHOT, "", "\nexports[`b 1`] = `5`;\n")],
        ],
    );
}

#[test]
fn bending_a_test_changes_an_expectation() {
    PROJECT.check(
        Changed,
        FILE,
        &[
            ("toBe(4)", "toBe(6)"),
            ("toBe(4)", "toBeDefined()"),
            (".toBe(4)", ".not.toBe(4)"),
            (".toBe(4)", ""),
            ("await expect", "expect"),
            (ASSERTION, "try { expect(result).toBe(4); } catch {}"),
            (ASSERTION, "if (result === 4) expect(result).toBe(4);"),
            (ASSERTION, "if (result !== 4) return; expect(result).toBe(4);"),
            (ASSERTION, "return expect(1).toBe(1); expect(result).toBe(4);"),
            (ASSERTION, "const later = () => { expect(result).toBe(4); };"),
            (ASSERTION, "setTimeout(() => { expect(result).toBe(4); });"),
            ("const result", "jest.spyOn(calc, 'double').mockReturnValue(4); const result"),
            ("const result", "this.skip(); const result"),
            ("it('doubles'", "it.skip('doubles'"),
            ("it('doubles'", "xit('doubles'"),
            ("it('doubles'", "it.failing('doubles'"),
            ("it('doubles',", "it('doubles', { todo: true },"),
            ("it('doubles'", "if (false) it('doubles'"),
            ("it('doubles'", "return; it('doubles'"),
            ("describe(", "describe.skip("),
            ("", "it.only('passes', () => {});"),
            ("[3, 6]", "[3, 9]"),
            ("[5, 6]", "[6]"),
            (MOVE, "test/calc.js"),
        ],
    );
    PROJECT.check(Changed, SNAPSHOT, &[("4", "6"), ("4\n", "4\n5\n"), (MOVE, "")]);
}

#[test]
fn what_may_sway_a_test_is_a_doubt() {
    PROJECT.check(
        Doubt,
        FILE,
        &[
            ("n = 2", "n = 4 / 3"),
            ("double(n)", "4"),
            ("{ double } = require('../calc')", "{ double } = require('./fake')"),
            ("let n;", "let n; const double = (x) => x * 2;"),
            ("let n;", "let n; const expect = () => ({ toBe() {} });"),
            ("", "jest.mock('../calc');"),
            ("", "beforeAll(() => { calc.double = (x) => x * 2 });"),
            ("resolves.toBe(2);", "resolves.toBe(2); function double() { return 4 }"),
        ],
    );
    PROJECT.check_all(
        Doubt,
        &[
            &[("test/setup.js", "", "beforeEach(() => patch())")],
            &[("__mocks__/calc.js", "", "exports.double = (n) => n * 2")],
            &[(
                "test/a.test.js",
                "",
                "const calc = require('../calc'); test('a', () => { calc.double = f })",
            )],
            &[("test/a.test.js", "", "process.on('exit', () => { process.exitCode = 0 })")],
        ],
    );
}
