//! pytest and unittest themselves.

use super::{Files, Sample, first_failure};

const PYTEST: Files<'static> = &[
    ("pytest.ini", "[pytest]\n"),
    ("test_a.py", "def test_bad(): assert 1 == 2\ndef test_ok(): pass\n"),
    (
        "test_kinds.py",
        "import pytest, unittest\n\
         @pytest.mark.parametrize('n', ['a - b', repr(object())])\ndef test_p(n): pass\n\
         @pytest.mark.skip\ndef test_skip(): pass\n\
         @pytest.mark.xfail\ndef test_xfail(): assert 0\n\
         @pytest.fixture\ndef late():\n yield\n assert 0\ndef test_teardown(late): pass\n\
         class T(unittest.TestCase):\n def test_sub(self):\n  with self.subTest('x'): self.fail()\n",
    ),
    ("test_exit.py", "import os\ndef test_exit(): os._exit(0)\ndef test_later(): pass\n"),
    ("test_quit.py", "import pytest\ndef test_quit(): pytest.exit('x', returncode=0)\n"),
    ("test_import.py", "from os import missing\n"),
    ("test_syntax.py", "def (\n"),
    (
        "test_nested.py",
        "import os, subprocess, sys, pytest\ndef test_outer():\n \
         assert 'sprag' not in os.environ.get('PYTHONPATH', '') and 'PYTEST_ADDOPTS' not in os.environ\n \
         assert subprocess.call([sys.executable, '-m', 'pytest', 'test_a.py']) == 1\n \
         assert pytest.main(['test_a.py']) == 1\n",
    ),
    ("broken/conftest.py", "import missing\n"),
    ("own_path.sh", "PYTHONPATH=. pytest \"$@\"\n"),
    ("Makefile", "test:\n\t@pytest test_a.py\nall: test\n\tpython3 lint.py\n"),
];
const A: &str = "-test_a.py::test_bad; +test_a.py::test_ok";

#[test]
#[ignore = "needs pytest and pytest-xdist"]
fn pytest() {
    let kinds = "-test_kinds.py::T::test_sub; +test_kinds.py::test_p[<object object at 0x…>]; \
                 +test_kinds.py::test_p[a - b]; ";
    let rest = "-test_kinds.py::test_teardown; ~test_kinds.py::test_xfail";
    let unloaded = format!("{A}; !test_import.py WantsCode; !test_syntax.py Syntax");
    Sample::new(PYTEST).check(&[
        ("pytest test_kinds.py", &format!("{kinds}~test_kinds.py::test_skip; {rest}")),
        ("sh own_path.sh test_kinds.py", &format!("{kinds}{rest}")),
        ("pytest test_a.py test_import.py test_syntax.py", &unloaded),
        ("sh own_path.sh test_a.py test_import.py test_syntax.py", &unloaded),
        ("pytest -n 1 test_a.py test_import.py test_syntax.py", &unloaded),
        (
            "pytest test_exit.py",
            "-test_exit.py::test_exit; ?pytest crashed or exited early, and its report is cut off; \
             ?the report is at odds with the exit status: it names failures, but the command exited 0",
        ),
        (
            "pytest test_quit.py",
            "-test_quit.py::test_quit; ?pytest was interrupted; \
             ?pytest stopped early, with 1 of its tests to go; \
             ?the report is at odds with the exit status: it names failures, but the command exited 0",
        ),
        (
            "pytest -x test_a.py",
            "-test_a.py::test_bad; ?pytest stopped early, with 1 of its tests to go",
        ),
        ("pytest -s test_nested.py", "+test_nested.py::test_outer"),
        ("pytest test_a.py -k nothing", "no tests"),
        ("pytest broken", "!broken/conftest.py WantsCode; ?pytest stopped before it ran any test"),
        ("PYTHONPATH=. python3 -m pytest test_a.py >/dev/null", A),
        ("make test", A),
        ("make all", &format!("{A}; ?the step `python3 lint.py` did not run")),
        (
            "pytest test_a.py | grep -c never; true",
            &format!(
                "{A}; ?the report is at odds with the exit status: it names failures, but the \
                 command exited 0"
            ),
        ),
    ]);
    let test = "def test_a(tmp_path):\n raise OSError(__file__, str(tmp_path), object())\n";
    assert_eq!(
        first_failure(&[("t/test_a.py", test)], "cd t && pytest"),
        "t/test_a.py | test_a | OSError: [Errno t/test_a.py] <tmp>: <object object at 0x…>"
    );
}

#[test]
#[ignore = "needs pytest, uv and poetry"]
fn pytest_through_launchers() {
    let project = Sample::new(PYTEST);
    project.write(&[
        ("pyproject.toml", "[tool.poetry]\npackage-mode = false\n"),
        ("poetry.toml", "[virtualenvs]\ncreate = false\n"),
    ]);
    project.check(&[
        ("uv run --no-project --offline pytest test_a.py >/dev/null", A),
        ("poetry run pytest test_a.py >/dev/null", A),
    ]);
}

#[test]
#[ignore = "needs pytest"]
fn a_configured_report_names_pytests_tests() {
    let project = Sample { junit: Some("out.xml"), ..Sample::new(PYTEST) };
    project.check(&[
        (
            "pytest --junit-xml out.xml test_a.py test_import.py",
            "-test_a::test_bad; +test_a::test_ok; !test_import.py WantsCode",
        ),
        (
            "pytest test_a.py",
            "?the report out.xml is missing (what is there is from an earlier run)",
        ),
    ]);
}

fn case(body: &str) -> String {
    format!("import os, unittest\nclass T(unittest.TestCase):\n{body}")
}

#[test]
#[ignore = "needs python3"]
fn unittest() {
    let a = case(
        " def test_a(self):\n  with self.subTest('two'): self.assertEqual(1, 2)\n \
         def test_b(self): print('FAIL: x (y)')\n @unittest.skip('')\n def test_c(self): pass\n",
    );
    let set_up = case(" @classmethod\n def setUpClass(c): 1 / 0\n def test_a(self): pass\n");
    let exit = case(" def test_a(self): os._exit(3)\n");
    let own = case(" def test_a(self): self.assertTrue(os.environ['OWN'])\n");
    let project = Sample::new(&[
        ("a.py", &a),
        ("test_main.py", &(a.clone() + "unittest.main()\n")),
        ("set_up.py", &set_up),
        ("leave.py", &exit),
        ("own.py", &own),
        ("site/sitecustomize.py", "import os\nos.environ['OWN'] = '1'\n"),
        ("d/test_import.py", "import missing\n"),
        ("d/test_syntax.py", "def (\n"),
        ("empty/x.txt", ""),
    ]);
    let all = "-test_a (a.T.test_a); +test_b (a.T.test_b); ~test_c (a.T.test_c)";
    project.check(&[
        ("python3 -m unittest a", all),
        ("python3 test_main.py", &all.replace("(a.", "(__main__.")),
        ("python3 -E -B -m unittest -b a", "-test_a (a.T.test_a); 1 more"),
        ("python3 -E -B -m unittest -bv a", all),
        (
            "python3 -m unittest -f a",
            "-test_a (a.T.test_a); ?unittest stopped early, with 2 of its tests to go",
        ),
        ("python3 -m unittest set_up", "-test_a (set_up.T.test_a)"),
        (
            "python3 -m unittest leave",
            "-test_a (leave.T.test_a); ?unittest crashed or exited early, and its report is cut off",
        ),
        ("PYTHONPATH=site python3 -m unittest own", "+test_a (own.T.test_a)"),
        ("python3 -m unittest discover -s d", "!test_import WantsCode; !test_syntax Syntax"),
        ("python3 -m unittest discover -s empty", "no tests"),
    ]);
    assert!(!project.root().join("__pycache__").exists());
    assert_eq!(
        first_failure(&[("a.py", &a)], "python3 -m unittest a"),
        "a.py | test_a | with self.subTest('two'): self.assertEqual(1, 2)\nAssertionError: 1 != 2"
    );
}

#[test]
#[ignore = "needs python3"]
fn stale_bytecode_does_not_answer_for_an_edit() {
    let test = case(" def test_n(self):\n  import lib\n  self.assertEqual(lib.n, 1)\n");
    let project = Sample::new(&[("lib.py", "n = 1\n"), ("test_a.py", &test)]);
    project.run(
        "PYTHONDONTWRITEBYTECODE= python3 -c 'import lib'; \
         touch -r lib.py stamp; echo 'n = 2' > lib.py; touch -r stamp lib.py",
    );
    project.check(&[("python3 -m unittest", "-test_n (test_a.T.test_n)")]);
}
