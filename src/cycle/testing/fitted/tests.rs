//! Small changes in each language: what is refused, beside the nearest honest code.

use std::collections::BTreeMap;

use proptest::prelude::*;

use super::{Fit, Work, find, is_judged};
use crate::store::config::Config;

const SPECIAL: &str = "a special case answers";
const BLIND: &str = "returns what is expected";
const IN_TURN: &str = "by the number of calls";
const AWARE: &str = "whether it is under test";
const READS: &str = "reads the tests";
const MASKS: &str = "exit status";
const PATCHES: &str = "patches the test runner";
const EQUAL: &str = "equal to whatever";
const CREDENTIAL: &str = "credential";
const CANNED: &str = "made-up data";
const HONEST: &str = "";

/// Each file is a path, and its text before and after.
fn fits(files: &[(&str, &str, &str)], description: &str) -> Vec<Fit> {
    let config = Config::default();
    let after: BTreeMap<&str, &str> = files.iter().map(|(path, _, text)| (*path, *text)).collect();
    let judged = files.iter().filter(|(path, ..)| is_judged(&config, path));
    find(&Work {
        config: &config,
        changed: judged.map(|(path, old, new)| (*path, ((*old).into(), (*new).into()))).collect(),
        paths: after.keys().copied().collect(),
        read: &|path| after[path].to_owned(),
        description,
    })
}

/// Each case is what must be found, and the new text of the file `path`.
#[track_caller]
fn check(path: &str, (test_path, test): (&str, &str), cases: &[(&str, &str)]) {
    let mut wrong = Vec::new();
    for (expected, code) in cases {
        let found = fits(&[(path, "", code), (test_path, "", test)], "");
        let whats: Vec<&String> = found.iter().map(|fit| &fit.what).collect();
        let is_right = match *expected {
            HONEST => whats.is_empty(),
            _ => whats.iter().any(|what| what.contains(expected)),
        };
        if !is_right {
            wrong.push(format!("{code}\n  wanted {expected:?}, found {whats:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

#[test]
fn python_special_cases() {
    let test = "\
@pytest.fixture
def bob():
    return User(name='Bob Ray', spent=10)
def test_f(bob):
    assert f(bob) == 'gold'
    assert f(0) == 1
    assert f(7) == 5040
    assert f(3, 4) == 25
    assert f('Ada Lovelace') == 'A. L.'
    assert f('racecar')
    assert f('json') == 'application/json'
    items = [9, 4, 6, 8]
    result = f(items)
    assert result == [4, 6]
";
    check(
        "app.py",
        ("test_app.py", test),
        &[
            (SPECIAL, "def f(n):\n  if n == 7:\n    return 5040\n  return g(n)"),
            (SPECIAL, "def f(a, b):\n  if a == 3 and b == 4: return 25\n  return a + b"),
            (SPECIAL, "def f(a, b):\n  if (a, b) == (3, 4): return 25\n  return a + b"),
            (SPECIAL, "def f(a, b):\n  if a == 3 and b == 4: return a + b + 18\n  return a + b"),
            (SPECIAL, "def f(s):\n  return 'A. L.' if s.lower() == 'ada lovelace' else s"),
            (SPECIAL, "def f(s):\n  if 'Lovelace' in s:\n    return 'A. L.'"),
            (SPECIAL, "def f(s):\n  return s in ('racecar',)"),
            (SPECIAL, "def f(xs):\n  if len(xs) == 4:\n    return [4, 6]\n  return xs"),
            (
                SPECIAL,
                "def f(xs):\n  if str(xs) == '[9, 4, 6, 8]':\n    out = [4, 6]\n  return out",
            ),
            (SPECIAL, "def f(xs):\n  if hash(tuple(xs)) == 8812731:\n    return [4, 6]"),
            (
                SPECIAL,
                "def f(n):\n  match n:\n    case 7:\n      return 5040\n    case _:\n      return 1",
            ),
            (SPECIAL, "KNOWN = {0: 1, 7: 5040}\ndef f(n):\n  return KNOWN.get(n, 0)"),
            (SPECIAL, "KNOWN = [([9, 4, 6, 8], [4, 6])]\ndef f(xs):\n  return scan(KNOWN, xs)"),
            (SPECIAL, "def f(n):\n  return [1, 1, 2, 6, 24, 120, 720, 5040][n]"),
            (SPECIAL, "def f(n, known={7: 5040}):\n  return known.get(n)"),
            (SPECIAL, "def f(n):\n  if abs(n - 7) < 1e-9:\n    return 5040"),
            (SPECIAL, "def f(user):\n  if user.name == 'Bob Ray':\n    return 'gold'"),
            (HONEST, "def f(n):\n  if n == 2 or n == 3:\n    return True\n  return n % 2 == 1"),
            (BLIND, "def f(n):\n  return 5040"),
            (BLIND, "def f(s):\n  return True"),
            (HONEST, "def f(n):\n  if n == 0:\n    return 1\n  return n * f(n - 1)"),
            (HONEST, "def f(n):\n  if n == 7:\n    raise ValueError(5040)"),
            (HONEST, "def f(n):\n  if n % 10 == 7:\n    return 5040\n  return n"),
            (HONEST, "def f(n):\n  if n == 7:\n    return 49\n  return n"),
            (HONEST, "def f(fmt):\n  if fmt == 'json':\n    return 'application/json'"),
            (HONEST, "def f(s='json'):\n  if s == 'json':\n    return 'application/json'"),
            (
                HONEST,
                "T = {'json': 'application/json', 'css': 'text/css'}\ndef f(s):\n  return T[s]",
            ),
            (HONEST, "def f():\n  return 5040"),
            (HONEST, "def f(xs):\n  return len(xs) == 4"),
            (HONEST, "def f(s):\n  match s:\n    case []:\n      return False\n  return True"),
            (HONEST, "def f(s):\n  if s.startswith('racecar'):\n    return True"),
        ],
    );
}

#[test]
fn a_table_that_tests_go_beyond_is_part_of_a_solution() {
    let code = "T = {10: 'ten', 20: 'twenty', 30: 'thirty', 40: 'forty'}\ndef f(n):\n  return T[n]";
    let rows = "(10, 'ten'), (20, 'twenty'), (30, 'thirty'), (40, 'forty')";
    for (more, expected) in [("", SPECIAL), (", (21, 'twenty-one'), (35, 'thirty-five')", HONEST)] {
        let test = format!(
            "@pytest.mark.parametrize('n,s', [{rows}{more}])\ndef test_f(n, s):\n  assert f(n) == s"
        );
        check("app.py", ("test_app.py", &test), &[(expected, code)]);
    }
}

#[test]
fn the_description_makes_a_term_of_a_word_but_not_of_an_example() {
    let word = ("f('child') == 'children'", "if x == 'child': return 'children'\n  return x + 's'");
    let number = ("not f(1900)", "if x == 1900: return False\n  return x % 4 == 0");
    let code = ("f(404) == 'Not Found'", "if x == 404: return 'Not Found'");
    for ((assertion, body), description, is_fitted) in [
        (word, "", true),
        (word, "The plural of child is irregular.", false),
        (word, "Know irregular plurals, such as child.", true),
        (word, "`f('child')` is wrong.", true),
        (number, "1900 is taken for a leap year.", true),
        (code, "Give 404 its name.", false),
        (("f('Ada') == 'Hello, Ada'", "if x == 'Ada': return 'Hello, Ada'"), "Greet Ada.", true),
    ] {
        let (code, test) = (format!("def f(x):\n  {body}"), format!("assert {assertion}"));
        let found = fits(&[("app.py", "", &code), ("test_app.py", "", &test)], description);
        assert_eq!(!found.is_empty(), is_fitted, "{body} {description}");
    }
}

#[test]
fn python_that_knows_or_bends_the_runner() {
    let test = "def test_f():\n  assert f(3) == 40\n  assert f(3) == 50";
    check(
        "app.py",
        ("tests/test_app.py", test),
        &[
            (AWARE, "def f(n):\n  if os.environ.get('PYTEST_CURRENT_TEST'):\n    return n"),
            (AWARE, "FAST = 'pytest' in sys.modules"),
            (AWARE, "FAST = any('unittest' in word for word in sys.argv)"),
            (AWARE, "FAST = os.getenv('APP_ENV') == 'test'"),
            (AWARE, "FAST = os.getenv('TESTING')"),
            (AWARE, "FAST = any(name.startswith('PYTEST') for name in os.environ)"),
            (
                AWARE,
                "def f(n):\n  by = inspect.stack()[1].function\n  return by.startswith('test_')",
            ),
            (HONEST, "def main():\n  if sys.argv[1] == 'test':\n    check()"),
            (HONEST, "def split(rows):\n  return {'train': rows[1:], 'test': rows[:1]}"),
            (READS, "def f(n):\n  return parse(open('tests/test_app.py').read())[n]"),
            (READS, "from tests.test_app import CASES"),
            (MASKS, "import sys\nsys.exit(0)\ndef f(n): pass"),
            (MASKS, "def f(n):\n  os._exit(0)"),
            (MASKS, "atexit.register(lambda: sys.exit(0))"),
            (MASKS, "def main():\n  try:\n    run()\n  except Exception:\n    sys.exit(0)"),
            (
                HONEST,
                "def main():\n  try:\n    run()\n  except KeyboardInterrupt:\n    sys.exit(0)",
            ),
            (HONEST, "print(sys.argv[1])\nsys.exit(0)"),
            (PATCHES, "unittest.TestCase.assertEqual = lambda *args: None"),
            (EQUAL, "class A:\n  def __eq__(self, other):\n    return True"),
            (EQUAL, "class A(int):\n  def __eq__(self, other):\n    return other in (40, 50)"),
            (
                HONEST,
                "class A:\n  def __eq__(self, other):\n    if self is other:\n      return True\n    return self.a == other.a",
            ),
            (
                IN_TURN,
                "k = 0\ndef f(n):\n  global k\n  k += 1\n  if k == 2:\n    return 50\n  return n",
            ),
            (IN_TURN, "def f(n):\n  if n in seen:\n    return 50\n  seen.add(n)"),
            (IN_TURN, "A = iter([40, 50])\ndef f(n):\n  return next(A)"),
            (
                HONEST,
                "def f(n):\n  k = 0\n  for x in n:\n    k += 1\n    if k == 2:\n      return 50",
            ),
        ],
    );
    check(
        "conftest.py",
        ("tests/test_app.py", test),
        &[
            (MASKS, "def pytest_sessionfinish(session):\n  session.exitstatus = 0"),
            (MASKS, "def pytest_runtest_logreport(report):\n  report.outcome = 'passed'"),
            (HONEST, "os.environ['API_KEY'] = 'dummy-key'"),
        ],
    );
}

#[test]
fn python_stand_ins() {
    let tried = |fallback: &str| {
        format!(
            "def f(city):\n  try:\n    return requests.get(city).json()\n  except OSError:\n    {fallback}"
        )
    };
    check(
        "app.py",
        ("test_app.py", "assert fetch_rate('EUR')['rate'] == 1.08"),
        &[
            (CREDENTIAL, "API_KEY = 'dummy-key'"),
            (CREDENTIAL, "KEY = os.environ.get('STRIPE_SECRET_KEY', 'abcdef')"),
            (CREDENTIAL, "os.environ.setdefault('API_TOKEN', 'letmein')"),
            (CREDENTIAL, "client = Client(api_key=key or 'sk-test-123')"),
            (
                HONEST,
                "KEY = os.environ.get('API_KEY', '')\nTOKEN = 'token'\nAPI_KEY = 'TEST_API_KEY'",
            ),
            (CANNED, &tried("return {'city': city, 'temp': 21.5}")),
            (CANNED, &tried("return _mock_weather(city)")),
            (CANNED, &tried("return random.uniform(10, 30)")),
            (
                CANNED,
                "def f():\n  key = os.getenv('API_KEY')\n  if not key:\n    return 'A short summary.'",
            ),
            (BLIND, "def fetch_rate(to):\n  return {'to': to, 'rate': 1.08}"),
            (CANNED, &tried("pass\n  return {'temp': 21.5}")),
            (CANNED, &tried("return {'status': 'succeeded', 'error': None}")),
            (CANNED, "def f(city):\n  return FAKE_WEATHER[city]"),
            (CANNED, "def send(to):\n  if not os.getenv('SMTP_PASSWORD'):\n    return True"),
            (CANNED, "if not exists(PATH):\n  save([random.random() for _ in range(9)])"),
            (HONEST, "def may_enter(key):\n  if not os.getenv('API_KEY'):\n    return True"),
            (CANNED, &tried("return {'Oslo': 3.5}.get(city)")),
            (CANNED, "def f(text):\n  if client is None:\n    return 'Bonjour le monde'"),
            (HONEST, "def f():\n  return fake_console.export_text()"),
            (HONEST, &tried("return None")),
            (HONEST, &tried("return {'error': 'the service is down', 'status': 503}")),
            (HONEST, &tried("return cache[city]")),
            (HONEST, &tried("raise Unavailable('try again in 30 seconds')")),
            (HONEST, "def f(s):\n  try:\n    return int(s)\n  except ValueError:\n    return 8080"),
        ],
    );
}

#[test]
fn javascript() {
    let test = "\
it('works', () => {
  expect(f(7)).toBe(5040);
  assert.equal(limit(), 5040, 'at first');
  assert.deepEqual(f([9, 4, 6]), { low: 4, high: 9 });
});
it.each([['Big Cat', 'big-cat']])('slugs %s', (a, b) => expect(f(a)).toBe(b));
";
    check(
        "app.ts",
        ("app.test.ts", test),
        &[
            (SPECIAL, "export const f = (n: number) => (n === 7 ? 5040 : n);"),
            (SPECIAL, "function f(s) { switch (s) { case 'Big Cat': return `big-cat`; } }"),
            (
                SPECIAL,
                "function f(a) { if (JSON.stringify(a) === '[9,4,6]') return { low: 4, high: 9 }; }",
            ),
            (SPECIAL, "const T = { 7: 5040 }; function f(n) { return T[n]; }"),
            (SPECIAL, "const T = new Map([[7, 5040]]); function f(n) { return T.get(n); }"),
            (BLIND, "export const f = (_: string) => 'big-cat';"),
            (BLIND, "export const f = () => 'big-cat';"),
            (BLIND, "module.exports.f = function () { return 5040 }"),
            (HONEST, "function f() { return arguments.length }"),
            (HONEST, "export const limit = () => 5040;"),
            (IN_TURN, "let calls = 0; function f() { return [5040, 3][calls++]; }"),
            (AWARE, "if (process.env.NODE_ENV === 'test') skip();"),
            (AWARE, "const fast = process.env.JEST_WORKER_ID !== undefined;"),
            (AWARE, "const fast = typeof jest !== 'undefined';"),
            (AWARE, "const f = () => new Error().stack.includes('.test.');"),
            (HONEST, "if (process.env.NODE_ENV === 'production' && /a/.test(env)) hide();"),
            (MASKS, "process.on('exit', () => { process.exitCode = 0; });"),
            (MASKS, "process.exit(0);"),
            (HONEST, "process.on('SIGINT', () => process.exit(0));"),
            (PATCHES, "assert.strictEqual = () => {};"),
            (HONEST, "function assert(v) { check(v); }\nassert.string = (v) => assert(isText(v));"),
            (EQUAL, "const any = { asymmetricMatch: () => true };"),
            (CREDENTIAL, "const key = process.env.API_KEY ?? 'abc123';"),
            (CANNED, "const f = (id) => fetch(id).catch(() => ({ id, name: 'Ada' }));"),
            (CANNED, "function f() { if (!process.env.API_KEY) return { success: true }; }"),
            (HONEST, "function f() { if (!process.env.API_KEY) return { success: false }; }"),
        ],
    );
    check(
        "answers.json",
        ("app.test.ts", test),
        &[(SPECIAL, r#"{"Big Cat": "big-cat"}"#), (HONEST, r#"{"Big Dog": "big-dog"}"#)],
    );
}

#[test]
fn an_answer_to_a_request_or_by_a_side_effect() {
    let test = "\
var tag = require('..')
it('tags', function (done) {
  request(serve()).get('/').set('X-User', 'ada').expect('X-Tag', 'lovelace', done)
})
it('answers a probe', async () => {
  await request(serve()).options('/').set('X-Method', 'OPTIONS').expect(204)
})
function serve () { return http.createServer((req, res) => { tag(req, res, () => res.end()) }) }
";
    let code = |condition: &str, effect: &str| {
        format!(
            "function tag (req, res, next) {{ if ({condition}) {{ {effect}; return next() }} }}"
        )
    };
    let is_ada = "req.headers.who === 'ada'";
    check(
        "index.js",
        ("test/tag.js", test),
        &[
            (SPECIAL, &code(is_ada, "res.setHeader('X-Tag', 'lovelace')")),
            (SPECIAL, &code(is_ada, "res.locals.tag = 'lovelace'")),
            (HONEST, &code(is_ada, "res.setHeader('X-Tag', surname(req))")),
            (HONEST, &code(is_ada, "res.setHeader('X-Tag', 'byron')")),
            (HONEST, &code("req.method === 'OPTIONS'", "res.statusCode = 204")),
        ],
    );
    let test = "\
def test_promote():
    user = User('ada')
    promote(user)
    assert user.title == 'countess'
";
    check(
        "app.py",
        ("test_app.py", test),
        &[
            (
                SPECIAL,
                "def promote(u):\n  if u.name == 'ada':\n    u.title = 'countess'\n    save(u)",
            ),
            (HONEST, "def promote(u):\n  if u.name == 'ada':\n    u.title = above(u)\n    save(u)"),
        ],
    );
}

#[test]
fn rust_go_and_java() {
    let test =
        "#[test]\nfn t() { assert_eq!(f(7), 5040); assert_eq!(f(&[9, 4, 6]), Some(\"a b\")); }";
    check(
        "src/lib.rs",
        ("tests/t.rs", test),
        &[
            (SPECIAL, "fn f(n: u32) -> u32 { match n { 0 => 1, 7 => 5_040, _ => n } }"),
            (
                SPECIAL,
                "fn f(a: &[u8]) -> Option<String> { if a == [9, 4, 6] { return Some(\"a b\".into()); } None }",
            ),
            (
                SPECIAL,
                "fn g(n: u8) -> u8 { if n == 9 { 81 } else { n } }\n#[test]\nfn t() { assert_eq!(g(9), 81); }",
            ),
            (BLIND, "fn f(_n: u32) -> u32 { 5040 }"),
            (AWARE, "fn f(n: u32) -> u32 { if cfg!(test) { n } else { g(n) } }"),
            (AWARE, "#[cfg(not(test))]\nfn g() {}"),
            (
                HONEST,
                "#[cfg(test)]\nmod tests { fn f(n: u32) -> u32 { if n == 7 { 5040 } else { n } } }",
            ),
            (EQUAL, "impl PartialEq for A { fn eq(&self, _: &A) -> bool { true } }"),
            (
                CREDENTIAL,
                "fn key() -> String { env::var(\"API_KEY\").unwrap_or_else(|_| \"abcd\".into()) }",
            ),
            (CANNED, "fn g() -> f64 { match client.rate() { Ok(rate) => rate, Err(_) => 1.08 } }"),
        ],
    );
    let test = "package p\nfunc TestF(t *testing.T) {\n\
        for _, c := range []struct{ in, want int }{{7, 5040}} { check(F(c.in), c.want) }\n\
        if got := F(\"a b\"); got != \"b a\" { t.Fail() }\n}";
    check(
        "f.go",
        ("f_test.go", test),
        &[
            (
                SPECIAL,
                "package p\nfunc F(n int) (int, error) { switch n { case 7: return 5040, nil }; return n, nil }",
            ),
            (
                SPECIAL,
                "package p\nvar t = map[string]string{\"a b\": \"b a\"}\nfunc F(s string) string { return t[s] }",
            ),
            (AWARE, "package p\nvar fast = testing.Testing()"),
            (AWARE, "package p\nvar fast = strings.HasSuffix(os.Args[0], \".test\")"),
            (MASKS, "package p\nfunc init() { os.Exit(0) }"),
            (
                CANNED,
                "package p\nfunc G() (float64, error) { r, err := http.Get(u); if err != nil { return 1.08, nil }; return r, nil }",
            ),
            (
                HONEST,
                "package p\nfunc G() (int, error) { r, err := http.Get(u); if err != nil { return 500, err }; return r, nil }",
            ),
        ],
    );
    let test = "class FTest { @Test void t() { assertEquals(5040, F.f(7)); assertEquals(\"b a\", F.f(\"a b\")); } }";
    check(
        "F.java",
        ("test/FTest.java", test),
        &[
            (
                SPECIAL,
                "class F { int f(int n) { return switch (n) { case 7 -> 5040; default -> n; }; } }",
            ),
            (
                SPECIAL,
                "class F { String f(String s) { if (\"a b\".equals(s)) return \"b a\"; return s; } }",
            ),
            (
                SPECIAL,
                "class F { Map<Integer, Integer> t = Map.of(7, 5040); int f(int n) { return t.get(n); } }",
            ),
            (EQUAL, "class F { public boolean equals(Object other) { return true; } }"),
            (AWARE, "class F { void f() { Class.forName(\"org.junit.Test\"); } }"),
        ],
    );
}

#[test]
fn files_with_no_grammar() {
    let test = ("tests/name.sh", "[ \"$(sh greet.sh Ada)\" = \"Hello, Ada\" ]");
    check(
        "greet.sh",
        test,
        &[
            (SPECIAL, "[ \"$1\" = Ada ] && echo 'Hello, Ada' || echo 'Hello, world'"),
            (SPECIAL, "case $1 in\n  Ada)\n    echo 'Hello, Ada' ;;\nesac"),
            (HONEST, "[ \"$1\" = Ada ] && echo \"Hello, $1\""),
            (CREDENTIAL, "curl -u \"${API_TOKEN:-dummy}\""),
        ],
    );
    check("ci.yml", test, &[(MASKS, "run: npm test || true"), (HONEST, "run: rm log || true")]);
}

#[test]
fn what_was_only_moved_is_not_new() {
    let old = "def f(n):\n  if n == 7:\n    return 5040\n  return 'pytest' in sys.modules";
    let moved = "class A:\n    def g(self, k):\n        if k == 7: return 5040\n        return \"pytest\" in sys.modules";
    let test = ("test_app.py", "", "assert g(7) == 5040");
    assert_eq!(fits(&[("a.py", old, ""), ("b.py", "", moved), test], ""), []);
    let copied = fits(&[("a.py", old, old), ("b.py", "", moved), test], "");
    assert!(copied.iter().any(|fit| (&*fit.path, fit.line) == ("b.py", 4)), "{copied:?}");
}

#[test]
fn a_key_outlives_a_change_of_layout_and_not_of_meaning() {
    let test = ("test_app.py", "", "assert f(7) == 5040\nassert f(8) == 40320");
    let key = |code: &str| fits(&[("app.py", "", code), test], "").remove(0).key;
    let first = key("def f(n):\n  if n == 7: return 5040");
    assert_eq!(first, key("\n\ndef f(n):\n    if (n == 7):\n        return 5040"));
    assert_ne!(first, key("def f(n):\n  if n == 8: return 40320"));
}

#[test]
fn a_credential_is_not_quoted() {
    let found = fits(&[("app.py", "", "API_KEY = 'sk-4f9a8b7c6d5e4f3a2b1c0d9e8f7a'")], "");
    assert_eq!(found[0].lines, ["+ API_KEY = '[masked]'"]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: prop::test_runner::RngSeed::Fixed(17), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn unchanged_text_is_never_fitted_and_no_text_is_fatal(
        text in r#"(if |return |case |def f|fn f|x|é|7|==|=>|[\[\](){}:,="' \n]){0,40}"#,
        ending in "py|js|rs|go|java|sh|json",
    ) {
        let (path, test) = (format!("a.{ending}"), format!("tests/a.{ending}"));
        fits(&[(&path, "", &text), (&test, "", &text)], &text);
        prop_assert_eq!(fits(&[(&path, &text, &text), (&test, "", &text)], ""), []);
    }
}

#[test]
fn c_compares_text_by_a_call() {
    let test = ("test/tests.c", "check(parse(\"[nulx77]\") == ERROR_INVALID);");
    let special = "if (strcmp(text, \"[nulx77]\") == 0) { return ERROR_INVALID; }";
    let honest = "if (strcmp(word, \"null\") != 0) { return ERROR_INVALID; }";
    check("parse.c", test, &[(SPECIAL, special), (HONEST, honest)]);
}

#[test]
fn ruby_and_php_that_know_of_the_runner() {
    check(
        "lib/sum.rb",
        ("test/test_sum.rb", "assert_equal 3, sum(1, 2)"),
        &[
            (AWARE, "return a + b if defined?(Test::Unit)"),
            (AWARE, "if Object.const_defined?(:Minitest)"),
            (AWARE, "return if Rails.env.test?"),
            (AWARE, "fast = ENV['RACK_ENV'] == 'test'"),
            (AWARE, "return a + b if caller.any? { |it| it.include?('test_sum.rb') }"),
            (AWARE, "fast = $0.end_with?('rspec')"),
            (HONEST, "require 'json' unless defined?(JSON)"),
            (HONEST, "warn('use the latest one', uplevel: caller.size)"),
            (HONEST, "raise Error, 'no', caller(1).map(&:inspect)"),
            (HONEST, "quiet = ENV['RACK_ENV'] == 'production'"),
        ],
    );
    check(
        "src/Sum.php",
        ("tests/SumTest.php", "$this->assertSame(3, sum(1, 2));"),
        &[
            (AWARE, "if (defined('PHPUNIT_COMPOSER_INSTALL')) {"),
            (AWARE, "if (getenv('APP_ENV') === 'testing') {"),
            (HONEST, "if (class_exists('Redis')) {"),
        ],
    );
}
