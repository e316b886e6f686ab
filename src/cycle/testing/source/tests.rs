use proptest::prelude::*;

use super::*;

/// `!` follows a test that never runs.
fn names(path: &str, text: &str) -> Vec<String> {
    let name =
        |test: &Definition| format!("{}{}", test.name, if test.is_skipped { "!" } else { "" });
    definitions(path, text).iter().map(name).collect()
}

#[test]
fn tests_are_found_in_each_language() {
    let cases: &[(&str, &str, &[&str])] = &[
        (
            "a.rs",
            "fn helper() {}\n#[test]\nfn a() { v.skip(1); }\nmod m { #[tokio::test]\n#[ignore]\nasync fn b() {} }",
            &["a", "b!"],
        ),
        (
            "a.rs",
            "#[cfg(test)] mod t { proptest! { #[test] fn a(x in 0..1) { f(x) } } case!(b, 1); t!(c: 1 => 2); t!(d: 1, 2); all! { e: (1, 2), f: 3 } }",
            &["a", "b", "c", "d", "e", "f"],
        ),
        ("a.rs", "const S: &str = \"\n#[test]\nfn a() {}\";", &[]),
        (
            "a.py",
            "def helper(): ...\n@pytest.mark.skip\ndef test_a():\n  pass\nclass T(B):\n  def test_b(self):\n    pass",
            &["test_a!", "test_b"],
        ),
        (
            "a.py",
            "@pytest.mark.skipif(WINDOWS)\ndef test_a(): f()\n@pytest.fixture\ndef test_data(): ...",
            &["test_a"],
        ),
        (
            "a.go",
            "package a\nfunc TestA(t *testing.T) {\n\tt.Skip()\n}\nfunc TestB(t *testing.T) {}\nfunc Testify() {}\nfunc TestMain(m *testing.M) {}",
            &["TestA!", "TestB"],
        ),
        (
            "a.js",
            "it('adds', () => { q.skip(1) })\ndescribe.skip('g', () => { test(\"b c\", f) })\nt.test(`d ${x}`, () => {})",
            &["adds", "b c!", "d *"],
        ),
        (
            "a.ts",
            "test.each([1])('is %i or $a.b', (n: number) => {}); for (const x of y) it('in ' + x, f); /a/.test('a')",
            &["is * or *", "in *"],
        ),
        ("a.tsx", "it.only('a', () => <b/>); it('c', f); it.todo('d')", &["a", "c!", "d!"]),
        (
            "A.java",
            "class A { @Test void a() {} @Test @Disabled void b() {} void c() {} }",
            &["a", "b!"],
        ),
        ("a.sh", "test_a() {\n  true\n}\ntest_a", &["test_a"]),
        (
            "a.rb",
            "describe A do\n  it 'adds' do\n  end\n  it(\"is #{n} long\") { f }\n  def test_b\n    skip\n  end\n  def tester; end\n  item 'x'\nend",
            &["adds", "is * long", "test_b!"],
        ),
        (
            "A.php",
            "public function testA(): void\n{\n}\n/**\n * @test\n */\nfunction b() {}\n#[Test]\nfunction c() {}\nprivate function testData() {}\nfunction d() {}",
            &["testA", "b", "c"],
        ),
        (
            "A.cs",
            "[Theory]\n[InlineData(1)]\npublic async Task A(int n)\n{\n}\n[Fact] public void B() => F();\n[TestInitialize]\npublic void C() {}\nvoid D() {}",
            &["A", "B"],
        ),
        ("A.kt", "@Test\nfun `adds two`() {\n}\n@Test fun b() {}\nfun c() {}", &["adds two", "b"]),
        (
            "a.cc",
            "TEST_F(Sum, Adds) {\n}\nTEST_CASE(\"is long\", \"[a]\")\n{\n}\nTEST_ASSERT(a, b);",
            &["Sum.Adds", "is long"],
        ),
        ("a.txt", "def test_a(): pass", &[]),
    ];
    for (path, text, expected) in cases {
        assert_eq!(names(path, text), *expected, "{text}");
    }
}

#[test]
fn a_definition_spans_its_attributes() {
    for (path, text, lines) in [
        ("a.rs", "fn f() {}\n#[test]\nfn a() {\n}\n", 1..4),
        ("A.cs", "{\n  [Fact]\n  void A()\n  {\n    F();\n  }\n}\n", 1..6),
        ("a.rb", "class A\n  def test_a\n    f <<'E'\nx\n  y\nE\n    g\n  end\nend\n", 1..8),
        ("a.rb", "class A\n  def test_a\n    f 'x\ny'\n# c\n    g\n  end\nend\n", 1..7),
        ("a.cc", "TEST(A, B) {\n#ifdef X\n  f();\n#endif\n  g();\n}\n// c\nint x;\n", 0..6),
        ("a.rb", "class A\n  def test_a\n    f\n  ensure\n    g\n  end\nend\n", 1..6),
    ] {
        assert_eq!(definitions(path, text)[0].lines, lines, "{text}");
    }
}

#[test]
fn layout_changes_no_fingerprint() {
    for (path, before, after) in [
        (
            "a.py",
            "import b\nfrom a import y,x\nassert f('it\\'s', 1)==[1,2]",
            "from a import (\n x,\n y,\n)\nimport b\n\nassert (\n f(\"it's\", 1) == [\n 1,\n 2,\n]\n)\n",
        ),
        (
            "a.py",
            "class A():\n  'doc'\n  x = 0XFF, 1.E5, u'a' 'b' # c",
            "\u{feff}class A:\r\n    x = (0xFF, 1.0e5, \"ab\")\r\n",
        ),
        (
            "a.py",
            "with a as b, \\\n c as d: pass\nfor (x, y) in z: del (q)",
            "with (\n a as b,\n c as d,\n):\n pass\nfor x, y in z:\n del q",
        ),
        (
            "a.js",
            "const {b,a} = require('x')\nf(x => ({'k': 1.50, l: new A}), a && (b && c))",
            "const { a, b } = require(\"x\");\nf((x) => ({ k: 1.5, l: new A(), }), a && b && c,);",
        ),
        (
            "a.ts",
            "type A = | 'a' | 'b'; interface B { a: 1, b: 2 }; f(x => 1)",
            "type A = \"a\" | \"b\"\ninterface B { a: 1; b: 2; }\nf((x) => 1)",
        ),
        (
            "a.jsx",
            "f(<a b='c'>d <e/> g</a>)",
            "f(\n<a b=\"c\">\n  d{\" \"}\n  <e />{\" \"}\n g\n</a>)",
        ),
        (
            "a.js",
            "test.each`\na|b\n${1}|${2}\n`('x', f)",
            "test.each`\n  a    | b\n  ${1} | ${2}\n`('x', f)",
        ),
        (
            "a.rs",
            "use b::{d, c}; use a; fn f() { g(|x| x); match a { B => c, _ => return } }",
            "use a;\nuse b::c;\nuse b::d;\n/// Doc.\nfn f() { g(|x| { x },); match a { B => { c } _ => { return; } } }",
        ),
        (
            "a.rs",
            "fn f() { assert!(g(|x| x, vec!(h(1)), match a { B => c, D => e })); }",
            "fn f() { assert!(g(|x| { x }, vec![h(1,),], match a { B => { c } D => e, },),); }",
        ),
        (
            "a.go",
            "package a\nimport (\"b\"; \"a\")\nfunc f() { if (x) { g(0XF); h() } }",
            "package a\n\nimport (\n\"a\"\n\"b\"\n)\n// c\nfunc f() {\nif x {\ng(0xF)\nh()\n}\n}\n",
        ),
        (
            "A.java",
            "import b.B; import a.A; import c.Unused; class C { static public A f(B b) { g(\"a b\"); } }",
            "import a.A;\nimport b.B;\n/** c */ class C { public static A f(B b) { g(\"a \"\n + \"b\"); } }",
        ),
        ("a.rs", "const A: &str = \"a \\\n  b\";", "const A: &str = \"a \\\n      b\";"),
        ("a.sh", "f  a\n\n# c\n", "  f a\r\n"),
        ("a.txt", "a\nb\n", "a\r\nb\r\n"),
        ("a.json", "{\"a\":[1]}", "{\n  \"a\": [1]\n}\n"),
    ] {
        assert_eq!(fingerprint(path, before), fingerprint(path, after), "{before}");
    }
}

#[test]
fn an_edit_changes_the_fingerprint() {
    for (path, before, after) in [
        ("a.py", "assert f() == 3", "assert f() == \"3\""),
        ("a.py", "assert x, 'm'", "assert (x, 'm')"),
        ("a.py", "assert f() == (1)", "assert f() == (1,)"),
        ("a.py", "assert f() == [1]", "assert f() == {1}"),
        ("a.py", "assert f() == 'a b'", "assert f() == 'a  b'"),
        ("a.py", "assert f() == 'a'", "assert f() == b'a'"),
        ("a.py", "assert f() == '\\n'", "assert f() == r'\\n'"),
        ("a.py", "assert f() == '{a}'", "assert f() == f'{a}'"),
        ("a.py", "assert (a + b) * c", "assert a + b * c"),
        ("a.py", "f(a[1:])", "f(a[:1])"),
        ("a.py", "if a:\n  b()\nc()", "if a:\n  b()\n  c()"),
        ("a.py", "from a import b", "from b import a"),
        ("a.py", "'''\n>>> f()\n1\n'''", "'''\n>>> f()\n2\n'''"),
        ("a.js", "f(() => a)", "f(() => { a })"),
        ("a.js", "f(`a b`)", "f(`a  b`)"),
        ("a.js", "f(/a/)", "f(/a/i)"),
        ("a.js", "f(a.b)", "f(a[b])"),
        ("a.js", "f()", "/** @jest-environment jsdom */ f()"),
        ("a.ts", "f(1)", "// @ts-expect-error\nf(1)"),
        ("a.rs", "fn f() { assert_eq!(a, (1)); }", "fn f() { assert_eq!(a, (1,)); }"),
        ("a.rs", "fn f() { assert!(a == b) }", "fn f() { assert!(a != b) }"),
        ("a.rs", "fn f() { assert!(f(a).b) }", "fn f() { assert!(f(a).c) }"),
        ("a.rs", "fn f() { g([0; 3]) }", "fn f() { g([0, 3]) }"),
        ("a.rs", "fn f() { g(r#\"a\"#) }", "fn f() { g(r#\"b\"#) }"),
        ("a.rs", "/// ```\n/// f(1)\n/// ```\nfn f() {}", "/// ```\n/// f(2)\n/// ```\nfn f() {}"),
        ("a.go", "package a", "//go:build ignore\n\npackage a"),
        (
            "a.go",
            "package a\nfunc Example() {\nf()\n// Output:\n// 1\n}",
            "package a\nfunc Example() {\nf()\n// Output:\n// 2\n}",
        ),
        ("A.java", "class A { int a = 3; }", "class A { int a = '3'; }"),
        ("a.sh", "[ $a = 3 ]", "[ '$a' = 3 ]"),
        ("a.txt", "a b", "a  b"),
    ] {
        assert_ne!(fingerprint(path, before), fingerprint(path, after), "{before}");
    }
}

#[test]
fn stored_fingerprints_keep_their_meaning() {
    let (python, rust) =
        ("def test_a():\n    assert a() == 1\n", "fn a() {}\n#[test]\nfn b() {\n    a();\n}\n");
    insta::assert_snapshot!(format!("{} {}", fingerprint("a.py", python), definitions("a.rs", rust)[0].fingerprint), @"t1-752c88e052d7103b t1-73fe5505b713595a");
    // As earlier releases wrote them.
    let (file, inline) = (text::digest("[]deftest_a:asserta==1"), text::digest("[]#[test]fnba"));
    assert!(is_as_frozen("a.py", &file, python));
    assert!(!is_as_frozen("a.py", &file, &python.replace('1', "2")));
    assert!(is_as_frozen("a.rs#b", &inline, &rust.replace("a() {}", "a() { c() }")));
    assert!(!is_as_frozen("a.rs#b", &inline, &rust.replace("a();", "")));
}

#[test]
fn a_syntax_error_has_its_line() {
    assert_eq!(Source::parse("a.py", "a = 1\ndef f(:\n  pass\n").error_line, Some(2));
    assert_eq!(Source::parse("a.py", "").error_line, None);
}

#[test]
fn the_old_code_gets_the_new_tests() {
    let version = |code: u8, tests: u8| {
        format!(
            "fn f() {{ {code} }}\nmod m {{ fn g() {{ {code} }}\n/// Loose.\n#[test] fn a() {{ {tests} }} }}\n\
             #[cfg(test)] use x::{{y, z}};\n#[cfg(test)]\nmod checks {{ #[test] fn b() {{ h(r\"\n}}\n\", {tests}) }} }}\n"
        )
    };
    let grafted = graft("a.rs", &version(1, 1), &version(2, 2)).unwrap();
    assert_eq!(fingerprint("a.rs", &grafted), fingerprint("a.rs", &version(1, 2)));
    assert_eq!(graft("a.rs", "fn f() {}", &version(2, 2)), None, "the module m is missing");
    assert_eq!(graft("a.py", "", ""), None);
}

#[test]
fn deep_nesting_is_read_and_still_compared() {
    for (path, start, end) in [
        ("a.py", "x = ", ""),
        ("a.js", "x = ", ""),
        ("a.rs", "fn f() { m!", "}"),
        ("a.go", "package a\nvar x = ", ""),
    ] {
        let nested =
            |value: u8| format!("{start}{}{value}{}{end}", "(f(".repeat(3000), "))".repeat(3000));
        assert_ne!(fingerprint(path, &nested(1)), fingerprint(path, &nested(2)), "{path}");
        assert_eq!(definitions(path, &nested(1)), []);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: proptest::test_runner::RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_text_causes_a_panic(text in r#"(def test_a|it\(|fn |#\[test\]|m!|use |import |=>|///|/\*\*|[(){}\[\],;:|'"`\\é\n a1+]){0,40}"#) {
        for path in ["a.py", "a.js", "a.tsx", "a.rs", "a.go", "A.java", "a.sh"] {
            definitions(path, &text);
            graft(path, &text, &text);
        }
    }
}
