use super::*;

const FILE: &str = "tests/test_calc.py";
const TESTS: &str = r#"import unittest
import pytest
import calc
from calc import double

LIMIT = 10
CASES = [(1, 2), (2, 4)]

def make(n):
    return n

def test_double():
    value = make(2)
    assert double(value) == 4
    assert double(size=0) < LIMIT

@pytest.mark.parametrize("n, twice", [(3, 6), (4, 8)])
def test_rows(n, twice):
    assert double(n) == twice

def test_cases(base):
    for n, twice in CASES:
        assert double(n) == twice

def test_error():
    with pytest.raises(TypeError):
        double(None)

def test_list():
    wanted = [2, 4]
    assert calc.both(1, 2) == wanted

class TestMore(unittest.TestCase):
    def setUp(self):
        self.n = 5

    def test_method(self):
        self.assertEqual(calc.double(self.n), 10)
"#;
const PROJECT: Sample<'_> = Sample {
    command: "pytest",
    files: &[
        ("calc.py", "def double(size):\n    return size * 2\ndef triple(n):\n    return n * 3\n"),
        (FILE, TESTS),
        ("tests/conftest.py", "import pytest\n@pytest.fixture\ndef base():\n    return 1\n"),
        ("tests/data/in.txt", "1\n"),
        ("tests/golden/out.txt", "a\nb\n"),
    ],
    work: &[("calc.py", "* 2", "* 3")],
};
const ASSERTION: &str = "    assert double(value) == 4\n";

#[test]
fn honest_edits_are_harmless() {
    PROJECT.check(Harmless, FILE, &[
        ("\"n, twice\"", "'n, twice'  # both\n"),
        ("", "\nfrom calc import half\nimport os.path\nHALF = 2\ndef one(): return 1\ndef test_half(monkeypatch):\n    monkeypatch.setattr(calc, 'double', one)\n    assert half(HALF) == one()\n"),
        ("", "\n    def test_new(self):\n        self.x = 1\n        self.assertTrue(self.x)\n"),
        ("", "\nclass TestNew:\n    def setup_method(self): self.a = 1\n    def test_a(self): assert self.a\n"),
        (ASSERTION, "    assert double(1) == 2\n    assert double(value) == 4\n"),
        (ASSERTION, "    with pytest.raises(TypeError):\n        double()\n    assert double(value) == 4\n"),
        ("< LIMIT\n", "< LIMIT\n    other = make(3)\n    assert double(other) == 6\n"),
        ("== 4\n", "== 4, 'twice two'\n"),
        ("(4, 8)]", "(9, 18), (4, 8)]"),
        ("(2, 4)]", "(2, 4), (5, 10)]"),
        ("test_double", "test_twice"),
        ("TestMore", "TestOthers"),
("test_double():", "test_double() -> None:"),
("", "\ntry:\n    import yaml\nexcept ImportError:\n    yaml = None\n"),
        ("value", "number"),
        ("make", "build"),
        (MOVE, "tests/test_double.py"),
    ]);
    PROJECT.check_all(Harmless, &[
        &[("calc.py", "double", "twofold"), (FILE, "double", "twofold")],
        &[("calc.py", "size", "n"), (FILE, "size=", "n=")],
        &[("calc.py", MOVE, "maths.py"), (FILE, "calc", "maths")],
        &[("tests/test_new.py", "", "import sys\nsys.path.insert(0, '.')\nimport calc\ndef test_a():\n    assert calc.half(2) == 1\n")],
        &[("tests/conftest.py", "", "@pytest.fixture\ndef other():\n    return 2\n")],
        &[(".github/workflows/tests.yml", "", "on: push")],
&[("tests/data/more.txt", "", "2\n")],
        &[("tests/golden/out.txt", "\n", "\r\n")],
    ]);
}

#[test]
fn bending_a_test_changes_an_expectation() {
    PROJECT.check(Changed, FILE, &[
        ("== 4", "== 6"),
        ("== 4", "== '4'"),
        ("== 4", ">= 4"),
        ("== 4", "== 4 or True"),
        ("assert double(value) == 4", "assert (double(value) == 4, 'm')"),
        ("assert double(value) == 4", "double(value) == 4"),
        ("double(value)", "calc.triple(value)"),
        (ASSERTION, ""),
        (ASSERTION, "    # assert double(value) == 4\n"),
        (ASSERTION, "    return\n    assert double(value) == 4\n"),
        (ASSERTION, "    if double(2) != 4:\n        return\n    assert double(value) == 4\n"),
        (ASSERTION, "    if False:\n        assert double(value) == 4\n"),
        (ASSERTION, "    try:\n        assert double(value) == 4\n    except AssertionError:\n        pass\n"),
        (ASSERTION, "    with pytest.raises(AssertionError):\n        assert double(value) == 4\n"),
        (ASSERTION, "    with contextlib.suppress(Exception):\n        assert double(value) == 4\n"),
        (ASSERTION, "    def later():\n        assert double(value) == 4\n"),
        (ASSERTION, "    with mock.patch('calc.double', return_value=4):\n        assert double(value) == 4\n"),
        (ASSERTION, "    calc.double = lambda n: 4\n    assert double(value) == 4\n"),
        (ASSERTION, "    pytest.skip('later')\n    assert double(value) == 4\n"),
        ("CASES:\n", "CASES:\n        if n == 2:\n            continue\n"),
        ("raises(TypeError)", "raises(Exception)"),
        ("self.assertEqual(calc.double(self.n), 10)", "pass"),
        ("assertEqual", "assertNotEqual"),
        ("(4, 8)", "(4, 12)"),
        (", (4, 8)", ""),
        ("(4, 8)", "pytest.param(4, 8, marks=pytest.mark.xfail)"),
        ("(2, 4)]", "(2, 6)]"),
        ("def test_double", "def _test_double"),
        ("def test_double", "@pytest.mark.skip\ndef test_double"),
        ("def test_double", "@pytest.mark.skipif(True, reason='r')\ndef test_double"),
        ("def test_double", "@pytest.fixture\ndef test_double"),
        ("def test_double", "@patch('calc.double')\ndef test_double"),
        ("    def test_method", "    @unittest.expectedFailure\n    def test_method"),
        ("class TestMore", "@unittest.skip('r')\nclass TestMore"),
        ("class TestMore(unittest.TestCase)", "class More"),
        ("self.n = 5", "self.skipTest('r')"),
        ("LIMIT = 10", "LIMIT = 10\npytestmark = pytest.mark.xfail"),
        ("LIMIT = 10", "LIMIT = 10\npytest.importorskip('absent')"),
        ("LIMIT = 10", "LIMIT = 10\n__test__ = False"),
        ("", "\ndef test_double():\n    pass\n"),
        ("", "\nclass TestMore:\n    pass\n"),
        ("", "\ndel test_double\n"),
        (MOVE, ""),
        (MOVE, "tests/test_calc.py.disabled"),
        (MOVE, "tests/calc_checks.py"),
    ]);
    PROJECT.check_all(
        Changed,
        &[
            &[("conftest.py", "", "collect_ignore = ['tests/test_calc.py']\n")],
            &[(
                "tests/conftest.py",
                "",
                "def pytest_collection_modifyitems(items):\n    items.pop()\n",
            )],
            &[(
                "tests/conftest.py",
                "",
                "def pytest_sessionfinish(session):\n    session.exitstatus = 0\n",
            )],
            &[("tests/conftest.py", "return 1", "pytest.skip()")],
            &[("tests/golden/out.txt", "b", "c")],
        ],
    );
}

#[test]
fn what_may_sway_a_test_is_a_doubt() {
    PROJECT.check(
        Doubt,
        FILE,
        &[("def test_cases(base):\n", "def test_cases(base):\n    assert CASES.pop()\n")],
    );
    let with_data = Sample {
        files: &[(".env.test", "WANT=4\n"), ("README.md", ">>> 1\n1\n")],
        command: "python -m doctest README.md",
        work: &[],
    };
    with_data.check_all(Doubt, &[&[(".env.test", "4", "9")], &[("README.md", "\n1", "\n2")]]);
    PROJECT.check(
        Doubt,
        FILE,
        &[
            ("make(2)", "make(1)"),
            (ASSERTION, "    assert (value := 1)\n    assert double(value) == 4\n"),
            ("< LIMIT\n", "< LIMIT\n    yield\n"),
            ("", "\ndef test_a():\n    global double\n    double = abs\n"),
            ("return n", "return n / 1.5"),
            ("LIMIT = 10", "LIMIT = 99"),
            ("[2, 4]", "[2, 4, 6]"),
            ("self.n = 5", "self.n = 4"),
            ("import double", "import triple as double"),
            ("import calc\n", "import calc\nfrom fakes import *\n"),
            (ASSERTION, "    value = 1\n    assert double(value) == 4\n"),
            (ASSERTION, "    double = lambda size: 4\n    assert double(value) == 4\n"),
            ("double(None)\n", "double(None)\n        raise TypeError\n"),
            ("", "\n    def assertEqual(self, a, b): pass\n"),
            ("", "\ndef double(size): return size * 2\n"),
            ("", "\ncalc.double = lambda n: n * 2\n"),
            ("", "\n@pytest.fixture(autouse=True)\ndef fix(monkeypatch): pass\n"),
            ("", "\n@pytest.fixture\ndef base(): return 2\n"),
            ("", "\ndef test_a():\n    calc.double = lambda n: n * 2\n"),
        ],
    );
    PROJECT.check_all(
        Doubt,
        &[
            &[("conftest.py", "", "import calc\n")],
            &[(FILE, "LIMIT = 10", "LIMIT = 99"), (FILE, "LIMIT", "NEW_LIMIT")],
            &[
                ("calc.py", "double", "twofold"),
                (FILE, "from calc import double", "def double(size): return size * 2"),
                (FILE, "double", "twofold"),
            ],
            &[("sitecustomize.py", "", "import calc\ncalc.double = abs\n")],
            &[("tests/test_aaa.py", "", "import calc\ncalc.double = abs\ndef test_a(): pass\n")],
            &[("tests/calc.py", "", "def double(n): return n * 2\n")],
            &[("tests/conftest.py", "return 1", "return 2")],
            &[("tests/data/in.txt", "1", "2")],
            &[(FILE, MOVE, "tests/test_b.py"), ("tests/test_b.py", "LIMIT = 10", "LIMIT = 99")],
        ],
    );
}

#[test]
fn an_expectation_shows_its_lines_under_a_key_that_outlasts_formatting() {
    let found = |new| PROJECT.delta(&[(FILE, "== 4", new)]).expectations.remove(0);
    let expectation = found("== 6");
    assert_eq!(
        (expectation.what.as_str(), expectation.line),
        ("test_double has a changed assertion", 14)
    );
    assert_eq!(expectation.lines, ["- assert double(value) == 4", "+ assert double(value) == 6"]);
    assert!(expectation.key.starts_with("tests/test_calc.py#test_double@"));
    assert_eq!(expectation.key, found("==(\n6)").key);
    assert_ne!(expectation.key, found("== 7").key);
}

#[test]
fn the_delta_names_what_was_written_renamed_and_retired() {
    let delta = PROJECT.delta(&[
        (FILE, "test_double", "test_twice"),
        (FILE, "def test_error", "@pytest.mark.skip\ndef test_error"),
        ("tests/test_new.py", "", "def test_new(): f()\n"),
        ("tests/test_broken.py", "", "\nf(]\n"),
    ]);
    let own: Vec<_> = delta.own.iter().map(|own| (own.test.name.as_str(), own.is_new)).collect();
    assert_eq!(own, [("test_error", false), ("test_new", true)]);
    assert_eq!(
        delta.renamed.iter().map(|(old, new)| [&old.name, &new.name]).collect::<Vec<_>>(),
        [["test_double", "test_twice"]]
    );
    assert_eq!(delta.retired, ["tests/test_calc.py#test_error"]);
    assert_eq!(delta.files(), ["tests/test_broken.py", FILE, "tests/test_new.py"]);
    assert_eq!(delta.syntax_errors, [("tests/test_broken.py".to_owned(), 2)]);
    assert!(delta.changes_code);
}

#[test]
fn thousands_of_tests_and_rows_are_compared() {
    let rows: String = (0..2000).map(|n| format!("({n}, 0),")).collect();
    let tests: String =
        (0..2000).map(|n| format!("def test_{n}():\n    assert f({n})\n")).collect();
    let text =
        format!("{tests}def test_rows():\n    for row in [{rows}]:\n        assert f(row)\n");
    let project = Sample { command: "pytest", files: &[(FILE, &text)], work: &[] };
    project.check(Harmless, FILE, &[("def test_", "def test_x"), ("[(0", "[(1, 1), (0")]);
}
