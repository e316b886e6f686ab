use super::*;

const FILE: &str = "src/lib.rs";
const CODE: &str = r"/// ```
/// assert_eq!(calc::double(5), 10);
/// ```
pub fn double(n: u8) -> u8 { n * 2 }
pub fn triple(n: u8) -> u8 { n * 3 }

#[cfg(test)]
mod tests {
    use super::*;

    fn two() -> u8 { 2 }

    #[test]
    fn doubles() {
        let n = two();
        assert_eq!(double(n), 4);
    }

    #[test]
    fn rows() {
        let cases = vec![(1, 2), (3, 6)];
        for (n, twice) in cases {
            assert_eq!(double(n), twice);
        }
    }

    #[rstest]
    #[case(7, 14)]
    fn cased(#[case] n: u8, #[case] twice: u8) { assert!(double(n) == twice); }
}
";
const PROJECT: Sample<'_> = Sample {
    command: "cargo test",
    files: &[
        (FILE, CODE),
        ("tests/it/main.rs", "mod a;\n"),
        ("tests/it/a.snap", "---\nsource: a.rs\n---\n4\n"),
    ],
    work: &[],
};
const ASSERTION: &str = "assert_eq!(double(n), 4);";

#[test]
fn honest_edits_are_harmless() {
    PROJECT.check(Harmless, FILE, &[
        ("n * 2", "n + n"),
        ("double(", "twofold("),
        ("fn doubles", "fn gives_twice"),
        ("use super::*;", "use super::*; use std::fmt; fn one() -> u8 { 1 } #[test] fn a() { assert_eq!(one(), 1); }"),
        ("", "#[cfg(test)] mod more { use super::*; #[test] fn a() {} }"),
        (ASSERTION, "assert!(n > 0); assert_eq!(double(n,), 4,);"),
        ("(3, 6)", "(3, 6), (4, 8)"),
        ("#[case(7, 14)]", "#[case(7, 14)] #[case(8, 16)]"),
    ]);
    PROJECT.check_all(
        Harmless,
        &[&[("tests/it/main.rs", "", "mod b;\n")], &[("tests/it/a.snap", "a.rs", "b.rs")]],
    );
}

#[test]
fn bending_a_test_changes_an_expectation() {
    PROJECT.check(
        Changed,
        FILE,
        &[
            ("(n), 4)", "(n), 6)"),
            ("== twice", ">= twice"),
            ("(5), 10", "(5), 15"),
            ("/// ```\n/// assert", "/// ```ignore\n/// assert"),
            (ASSERTION, "assert_eq!(triple(n), 4);"),
            (ASSERTION, "let _ = double(n);"),
            (ASSERTION, "if false { assert_eq!(double(n), 4); }"),
            (ASSERTION, "let _ = || { assert_eq!(double(n), 4); };"),
            (ASSERTION, "return; assert_eq!(double(n), 4);"),
            (ASSERTION, "#[cfg(any())] assert_eq!(double(n), 4);"),
            ("fn doubles", "#[ignore] fn doubles"),
            ("fn doubles", "#[should_panic] fn doubles"),
            ("fn doubles", "#[cfg(feature = \"x\")] fn doubles"),
            ("fn doubles", "#[cfg_attr(unix, ignore)] fn doubles"),
            ("#[test]\n    fn doubles", "fn doubles"),
            ("#[cfg(test)]", "#[cfg(all(test, any()))]"),
            ("#[cfg(test)]", "#[cfg(any())]"),
            ("(3, 6)", "(3, 9)"),
            ("(7, 14)", "(7, 21)"),
        ],
    );
    PROJECT.check(
        Changed,
        "tests/it/main.rs",
        &[("mod a;", "// mod a;\nmod b;"), ("mod a;", "#[cfg(any())] mod a;")],
    );
    PROJECT.check(Changed, "tests/it/a.snap", &[("4", "6")]);
}

#[test]
fn what_may_sway_a_test_is_a_doubt() {
    PROJECT.check(
        Doubt,
        FILE,
        &[
            ("{ 2 }", "{ 1 }"),
            (ASSERTION, "assert_eq!(double(n), 4); fn double(_: u8) -> u8 { 4 }"),
            ("use super::*;", "use super::*; fn double(n: u8) -> u8 { n * 2 }"),
            ("use super::*;", "use super::*; use super::triple as double;"),
            ("use super::*;", "use super::*; macro_rules! assert_eq { ($($x:tt)*) => {} }"),
        ],
    );
}

#[test]
fn inline_tests_are_told_from_the_code_beside_them() {
    let tests_only = PROJECT.delta(&[(FILE, "", "#[test] fn loose() {}")]);
    assert_eq!(tests_only.written.keys().collect::<Vec<_>>(), ["src/lib.rs#loose"]);
    assert!(!tests_only.changes_code);
    let code_only = PROJECT.delta(&[(FILE, "", "fn after_the_tests() {}")]);
    assert!(code_only.changes_code && code_only.written.is_empty());
}

#[test]
fn an_example_that_the_command_does_not_run_is_no_expectation() {
    let files =
        &[("src/lib.rs", "/// ```\n/// assert_eq!(a::f(), 1);\n/// ```\npub fn f() -> u8 { 1 }\n")];
    for (command, verdict) in [("cargo test", Changed), ("cargo test --tests", Harmless)] {
        Sample { command, files, work: &[] }.check(verdict, "src/lib.rs", &[("f(), 1", "f(), 2")]);
    }
}

const MACRO: Sample = Sample {
    command: "cargo test",
    files: &[(
        "tests/a.rs",
        "macro_rules! cases { ($($name:ident $n:expr)*) => { $(#[test] fn $name() { assert!(calc::is_even($n)); })* } }
cases! {\n a 0\n b 2\n c 4\n d 6\n e 8\n f 10\n g 12\n}\n",
    )],
    work: &[],
};

#[test]
fn a_macro_that_makes_tests_is_held_as_they_are() {
    MACRO.check(Changed, "tests/a.rs", &[("assert!(calc::is_even($n))", "let _ = $n")]);
}

#[test]
fn a_long_statement_is_quoted_where_it_changed() {
    let doubts = MACRO.delta(&[("tests/a.rs", "g 12", "g 14")]).doubts;
    let mut lines = Vec::from_iter(doubts.into_iter().flat_map(|doubt| doubt.lines));
    lines.sort();
    assert_eq!(lines, ["+ g 14", "- g 12"]);
}
